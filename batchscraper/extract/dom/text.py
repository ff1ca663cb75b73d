"""The text of one element, and small helpers for text.

A page's text is read through its outline. `text_of` is for what a selector picked, which the
outline may lack: an option, the title, a link in a menu, an element of an XML file.
"""

import copy
import re

from turbohtml import Element, Node, Text

from batchscraper.extract.dom.tags import LINE_TAGS

_SPACED_TAGS = (*LINE_TAGS, "option")
_CODE_TAGS = ("script", "style", "template", "noscript", "svg")
# Stands for the decimal point that a shop draws by setting the cents small: 19<sup>99</sup>.
CENTS_MARK = "\u2396"

_CENTS_CLASS = re.compile(r"cents?\b|fraction|decimal|penn(?:y|ies)|pence|\bsup", re.IGNORECASE)
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f]|[^\W_\u3040-\u9fff]+")


def set_of(names: str) -> frozenset[str]:
    """The words of a table that is written as one string."""
    return frozenset(names.split())


def squeeze(text: str) -> str:
    """The text on one line, with single spaces."""
    return " ".join(text.split())


def words(text: str) -> set[str]:
    """The distinct words of a text. In scripts without spaces, each character is a word."""
    return set(_WORD.findall(text[:500].casefold()))


def is_cents(element: Element) -> bool:
    """Whether the element holds the cents of a price, set small or raised."""
    return (
        element.tag in ("sup", "small") or bool(_CENTS_CLASS.search(element.attr("class") or ""))
    ) and bool(re.fullmatch(r"\d\d\s?[^\w\s%]?", element.text.strip()))


def text_of(node: Node, *, as_price: bool = False) -> str:
    """The text, with a space between blocks. A price omits what is struck, and marks cents."""
    if not isinstance(node, Element) or node.tag in _CODE_TAGS:
        return squeeze(node.text)
    if next(node.iter_elements(None if as_price else _CODE_TAGS + _SPACED_TAGS), None):
        node = copy.deepcopy(node).remove(", ".join(_CODE_TAGS))
        if as_price:
            _mark_price(node)
        for block in list(node.iter_elements(_SPACED_TAGS)):
            block.insert_before(Text(" "))
            block.insert_after(Text(" "))
    return squeeze(node.text)


def _mark_price(price: Element) -> None:
    for struck in list(price.iter_elements(("del", "s", "strike"))):
        struck.replace_with(Text(" "))
    for cents in list(filter(is_cents, price.iter_elements())):
        cents.replace_with(Text(CENTS_MARK + cents.text))
