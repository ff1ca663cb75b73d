"""Writes superscripts and subscripts, which Markdown lacks. Left plain, a million reads "106"."""

import re

from turbohtml import Element, Text

_RAISED = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_WHOLE_NUMBER = re.compile(r"[+−–-]?[0-9]{1,4}[+−–-]?|[+−–]")
_TERM = re.compile(r"[+−–-]?(?:\d+(?:[.,]\d+)?|[^\W\d])")
# Ordinals, trade marks, cents with their point, and the marks of notes.
_NO_EXPONENT = re.compile(
    r"(?i)st|nd|rd|th|[eè]re?s?|[eè]?mes?|nde|lle|tm|sm|m[cd]|[ºª]|\W*|\[.*\]|\.\d\d"
)
_LONGEST = 24  # characters; a longer one is small print


def tidy_scripts(body: Element) -> None:
    for script in reversed(list(body.iter_elements(("sup", "sub")))):
        text = script.text.strip()
        if not 0 < len(text) <= _LONGEST or script.closest("pre"):
            continue
        before, after = _neighbour(script, -1), _neighbour(script, 0)
        if script.tag == "sup":
            _raise(script, text, before, after)
        elif not text.isdecimal():
            if before.isalnum() and not re.fullmatch(r"\W*", text):
                _mark(script, "_", text, after)
        elif before.isdigit() or before in ("/", "⁄") or after.isdigit():  # CO2 stays searchable
            _translate(script, _LOWERED)


def _raise(script: Element, text: str, before: str, after: str) -> None:
    is_note = script.select_one("a") or script.closest("a[href^='#']")
    is_ordinal = before.isdigit() and text in ("e", "o", "a")
    if _WHOLE_NUMBER.fullmatch(text) or (is_note and re.fullmatch(r"[\d, –-]+", text)):
        _translate(script, _RAISED)
    elif before.strip() and not (is_note or is_ordinal or _NO_EXPONENT.fullmatch(text)):
        _mark(script, "^", text, after)


def _neighbour(script: Element, side: int) -> str:
    """The last character before it (`side` is -1) or the first after it (0)."""
    for node in (script, script.parent):
        if node and (beside := node.previous_sibling if side else node.next_sibling):
            return beside.text[-1:] if side else beside.text[:1]
        if not isinstance(script.parent, Element) or script.parent.tag in ("p", "td", "li", "div"):
            break
    return ""


def _translate(script: Element, table: dict[int, int]) -> None:
    for node in script.descendants:
        if isinstance(node, Text):
            node.data = node.data.translate(table)


def _mark(script: Element, sign: str, text: str, after: str) -> None:
    is_one_term = (_TERM.fullmatch(text) or text.isalpha()) and not after.isalnum()
    space = " " * script.text[-1].isspace()
    script.text = f"{sign}{text}{space}" if is_one_term else f"{sign}({text}){space}"
