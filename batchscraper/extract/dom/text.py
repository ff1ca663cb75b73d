"""The text of elements, as a reader would see it."""

import re

from turbohtml import Element, Node, Text


def set_of(names: str) -> frozenset[str]:
    return frozenset(names.split())


BLOCKS = set_of("""
    address article aside blockquote br button caption dd details div dl dt fieldset figcaption
    figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol option p pre section
    summary table td th tr ul
""")
NOT_TEXT = frozenset({"script", "style", "template", "noscript", "svg"})
# Stands for the decimal point that a shop draws by setting the cents small: 19<sup>99</sup>.
CENTS_MARK = "\u2396"

_CENTS_CLASS = re.compile(r"cents?\b|fraction|decimal|penn(?:y|ies)|pence|\bsup", re.IGNORECASE)
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f]|[^\W_\u3040-\u9fff]+")


def squeeze(text: str) -> str:
    return " ".join(text.split())


def words(text: str) -> set[str]:
    """In scripts that use no spaces, each character counts as a word."""
    return set(_WORD.findall(text[:500].casefold()))


def is_cents(element: Element) -> bool:
    return (
        element.tag in ("sup", "small") or bool(_CENTS_CLASS.search(element.attr("class") or ""))
    ) and bool(re.fullmatch(r"\d\d\s?[^\w\s%]?", element.text.strip()))


def text_of(node: Node, *, as_price: bool = False) -> str:
    """With a space between blocks. A price leaves out what is struck through, and marks cents."""
    if not isinstance(node, Element) or node.tag in NOT_TEXT:
        return squeeze(node.text)
    parts: list[str] = []
    stack: list[Node | str] = list(reversed(node.children))
    while stack:
        child = stack.pop()
        if isinstance(child, str):
            parts.append(child)
        elif isinstance(child, Text):
            parts.append(child.data)
        elif isinstance(child, Element) and child.tag not in NOT_TEXT:
            if as_price and child.tag in ("del", "s", "strike"):
                parts.append(" ")
                continue
            if as_price and is_cents(child):
                parts.append(CENTS_MARK)
            elif child.tag in BLOCKS:
                parts.append(" ")
                stack.append(" ")
            stack.extend(reversed(child.children))
    return squeeze("".join(parts))
