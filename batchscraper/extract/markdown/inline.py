"""Spaces, exponents, formulas and emphasis within a line."""

import re

from turbohtml import Element, Text

_PLAIN_SPACES = {
    **dict.fromkeys("\xa0\u2002\u2003\u2007\u2009\u200a\u2028\u2029\u202f", " "),
    **dict.fromkeys("\xad\u200b\ufeff", ""),
}
_RAISED = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
_EXPONENT = re.compile(r"[+−-]?[0-9]{1,3}")
_FOR_SCREEN_READERS = ".sr-only, .screen-reader-text, .visually-hidden, .visuallyhidden"
_REDUNDANT_EMPHASIS = ":is(b, strong, h1, h2, h3, h4, h5, h6) :is(b, strong), :is(i, em) :is(i, em)"


def tidy_inline(body: Element) -> None:
    text = body.text
    for odd, plain in _PLAIN_SPACES.items():
        if odd in text:
            _replace(body, odd, plain)
    for aside in body.select(_FOR_SCREEN_READERS):
        # "Opens in a new window" helps nobody here, but a tick's only label does.
        if aside.tag == "span" and _has_visible_neighbour(aside):
            aside.replace_with(Text(" "))
    for element in list(body.iter_elements(("sup", "math", "code"))):
        if element.tag == "sup":
            _raise(element)
        elif element.tag == "code":
            _join_code(element)
        elif (wrapper := element.closest(".katex, .mwe-math-element")) and wrapper.parent:
            wrapper.replace_with(element)  # it holds the formula a second time, drawn
    body.strip_tags(_REDUNDANT_EMPHASIS)


def formula(element: Element, content: str) -> str:
    source = element.select_one('annotation[encoding="application/x-tex"]')
    tex = " ".join((source.text if source else element.attr("alttext") or "").split())
    # TeX goes out unescaped, so it must not be able to open a tag, a link or code.
    tex = tex.replace("<", "< ").replace("](", "] (").replace("`", "'")
    return f"${tex}$" if tex else content


def _replace(body: Element, odd: str, plain: str) -> None:
    for node in body.descendants:
        if type(node) is Text and odd in node.data:
            node.data = node.data.replace(odd, plain)


def _has_visible_neighbour(element: Element) -> bool:
    sides = (element.previous_sibling, element.next_sibling)
    beyond = (sides[0] and sides[0].previous_sibling, sides[1] and sides[1].next_sibling)
    return any(node and node.text.strip() for node in (*sides, *beyond))


def _raise(exponent: Element) -> None:
    """Markdown has no superscript, and without one a million would read "106"."""
    if len(exponent) == 1 and isinstance(exponent[0], Text) and _EXPONENT.fullmatch(exponent.text):
        exponent.text = exponent.text.translate(_RAISED)


def _join_code(code: Element) -> None:
    """Backticks cannot end one span of code and start another at the same place."""
    after = code.next_sibling
    while isinstance(after, Element) and after.tag == "code":
        code.extend(list(after))
        after.extract()
        after = code.next_sibling
