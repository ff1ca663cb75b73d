"""Normalises code blocks: keeps their lines and language, and removes a highlighter's additions."""

import re
from itertools import islice

from turbohtml import Element, Text

_LANGUAGE = re.compile(
    r"(?:^|\s)(?:language-|lang-|highlight-source-|highlight-|brush:\s*|sourceCode\s+)([\w+#.-]{1,20})"
)
_NO_LANGUAGE = frozenset({"default", "none", "plain", "plaintext", "text", "undefined", "auto"})
_PROSE = re.compile(r"(?=(?:\S+ ){15})[^\n{}=<>|\\_]+[.!?…”]")
_LINES = "span.line, span.token-line, span[class$=code-line]"
_GUTTERS = ".linenos, .lineno, .gutter, .rouge-gutter"
_DECORATION = (
    "button, .linenos, .lineno, .line-number, .line-numbers-rows, .linenumber, .lnt, .ln, .gutter"
)
_BUTTONS = "button, [role=button], clipboard-copy"
_BUTTON_LABEL = re.compile(
    r"(?:(?:copy|copied|expand|collapse|(?:show|see|view) (?:more|less|all))"
    r"(?: code| snippet| lines| to clipboard)*\W*){1,3}",
    re.IGNORECASE,
)


def tidy_code(body: Element) -> None:
    if blocks := list(body.iter_elements("pre")):
        _drop_buttons(body)
    for block in blocks:
        if block.tag != "pre":
            continue
        for inner in list(block.iter_elements("pre")):
            inner.tag = "div"
        language = _language(block)
        block.remove(_DECORATION)
        for line in block.select(_LINES):
            _end_line(line)
        if not block.text.strip() or _is_gutter(block):
            block.extract()
            continue
        if not language and not block.select_one("code") and _PROSE.fullmatch(block.text.strip()):
            block.tag = "p"  # some site builders offer <pre> as a paragraph style
            continue
        for code in block.select("code"):
            code.attrs.clear()
        block.attrs.clear()
        if language:
            block.attrs["class"] = f"language-{language}"


def _drop_buttons(body: Element) -> None:
    """Copy and Show more go, unless a sentence points them out."""
    for button in body.select(_BUTTONS):
        neighbours = (button.previous_sibling, button.next_sibling)
        is_in_sentence = any(isinstance(each, Text) and each.text.strip() for each in neighbours)
        if not is_in_sentence and _BUTTON_LABEL.fullmatch(" ".join(button.text.split())):
            button.extract()


def _end_line(line: Element) -> None:
    """Some highlighters leave it to the style sheet to break a line."""
    after = line.next_sibling
    if after is None or line.text.endswith("\n") or line.select_one("br"):
        return
    is_break = isinstance(after, Element) and after.tag == "br"
    if not is_break and not after.text.startswith("\n"):
        line.append(Text("\n"))


def _is_gutter(block: Element) -> bool:
    """Some highlighters put the line numbers in a block of their own, beside the code."""
    return block.closest(_GUTTERS) is not None and "".join(block.text.split()).isdecimal()


def _language(block: Element) -> str | None:
    for element in (block.select_one("code"), block, *islice(block.ancestors, 2)):
        if isinstance(element, Element):
            named = _LANGUAGE.search(element.attr("class") or "")
            name = named[1] if named else element.attr("data-language") or element.attr("data-lang")
            if name and re.fullmatch(r"[\w+#.-]{1,20}", name) and name not in _NO_LANGUAGE:
                return name.lower()
    return None
