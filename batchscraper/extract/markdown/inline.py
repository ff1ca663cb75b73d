"""Normalises spaces, code and emphasis within a line."""

from turbohtml import Element, Text

from batchscraper.extract.dom.hidden import SCREEN_READER_ONLY

_PLAIN_SPACES = {
    **dict.fromkeys("\xa0\u2002\u2003\u2007\u2009\u200a\u2028\u2029\u202f", " "),
    **dict.fromkeys("\xad\u200b\ufeff", ""),
}
_BOLD, _ITALIC = "b, strong, h1, h2, h3, h4, h5, h6", "i, em"
# By tag, the ancestors that give its emphasis already.
_EMPHASIS = {"b": _BOLD, "strong": _BOLD, "i": _ITALIC, "em": _ITALIC}


def tidy_inline(body: Element) -> None:
    _replace_odd_spaces(body)
    for label in body.select(f"span[class]:is({SCREEN_READER_ONLY})"):
        # "Opens in a new window" helps nobody here, but a tick's only label does.
        if _has_visible_neighbour(label):
            label.replace_with(Text(" "))
    for code in list(body.iter_elements("code")):
        _join_code(code)
    _unwrap_nested_emphasis(body)


def _replace_odd_spaces(body: Element) -> None:
    text = body.text
    if found := [odd for odd in _PLAIN_SPACES if odd in text]:
        for node in body.descendants:
            if type(node) is Text and not (data := node.data).isascii():
                for odd in found:
                    if odd in data:
                        node.data = data = data.replace(odd, _PLAIN_SPACES[odd])


def _unwrap_nested_emphasis(body: Element) -> None:
    for element in list(body.iter_elements(_EMPHASIS)):
        if (parent := element.parent) and parent.closest(_EMPHASIS[element.tag]):
            element.unwrap()


def _has_visible_neighbour(element: Element) -> bool:
    sides = (element.previous_sibling, element.next_sibling)
    beyond = (sides[0] and sides[0].previous_sibling, sides[1] and sides[1].next_sibling)
    return any(node and node.text.strip() for node in (*sides, *beyond))


def _join_code(code: Element) -> None:
    """Backticks cannot end one span of code and start another at the same place."""
    after = code.next_sibling
    while isinstance(after, Element) and after.tag == "code":
        code.extend(list(after))
        after.extract()
        after = code.next_sibling
