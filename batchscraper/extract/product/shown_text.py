"""A stretch of a page's visible text, in which a price reads as one amount."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice

from turbohtml import Element, Node

from batchscraper.extract.currency_signs import LEADING_SYMBOLS, TRAILING_SYMBOLS
from batchscraper.extract.dom.runs import BREAK
from batchscraper.extract.dom.text import CENTS_MARK, is_cents
from batchscraper.extract.product import weights

MAX_ELEMENTS = 10_000  # looked at, and runs read, in each direction

Run = tuple[str, Element]
_INVISIBLE = re.compile("[\u200b-\u200f]")
_HAS_CENTS = re.compile(rf"[.,{CENTS_MARK}]\d\d?$")
_LONE_SIGN = re.compile(rf"\n[{LEADING_SYMBOLS}] ?\n\Z")
_SENTENCE_END = re.compile(rf"(?:[^\W\d]|[.{TRAILING_SYMBOLS}])\.\Z")
_ENDS_IN_NUMBER = re.compile(r"\d[.,]? ?\n\Z")
_REST_OF_PRICE = re.compile(rf" ?(?:[.,{CENTS_MARK}]\d\d(?!\d)|/ ?[^\W\d]|[{TRAILING_SYMBOLS}] ?$)")


class ShownText:
    """Visible text, a line for each block, with the element of each part.

    `heading_end` is the place of the product's heading in it, if it has one.
    """

    heading: Element | None = None

    def __init__(self, outside: set[Node]) -> None:
        """`outside` has the elements whose names say nothing about a part of this text."""
        self._outside = outside
        self._parts: list[str] = []
        self._starts: list[int] = []
        self._elements: list[Element] = []
        self._length = self.heading_end = 0

    @cached_property
    def text(self) -> str:
        return "".join(self._parts)

    def nearest_elements(self, element: Element, levels: int) -> list[Element]:
        return nearest_elements(element, levels, self._outside)

    def element_at(self, position: int) -> Element:
        """The element that holds the text at this position."""
        return self._elements[max(0, bisect_right(self._starts, position) - 1)]

    def shows(self, element: Element) -> bool:
        """Whether some of the element's text is part of this text."""
        return any(inner in self._elements for inner in [element, *element.find_all(limit=5)])

    @cached_property
    def lines(self) -> list[tuple[int, str]]:
        """Each line with its position."""
        return [(line.start(), line[0].strip()) for line in re.finditer(r"\S[^\n]*", self.text)]

    def add(self, text: str, element: Element) -> None:
        if text in " \n" and self._parts and self._parts[-1][-1] in (text, "\n"):
            return  # most runs are the white space between tags
        tail = "".join(self._parts[-3:])[-20:] or "\n"
        if tail[-1] == "\n" and self._length > self.heading_end and _continues_price(tail, text):
            self._length -= len(self._parts.pop())  # the line break
            del self._starts[-1], self._elements[-1]
            tail = tail[:-1]
        if tail[-1] in " \n":
            text = text.lstrip(" " + tail[-1])
        elif tail[-1].isdigit() and text[0].isdigit():
            # Two numbers in neighbouring tags: a price and its cents, or two things.
            is_price = re.fullmatch(r"\d\d ?", text) and not _HAS_CENTS.search(tail)
            text = (CENTS_MARK if is_price else " | ") + text
        elif _are_apart(tail, text):
            text = " " + text
        if text:
            self._parts.append(text)
            self._starts.append(self._length)
            self._elements.append(element)
            self._length += len(text)


def nearest_elements(element: Element, levels: int, outside: set[Node]) -> list[Element]:
    """The element and its nearest ancestors, short of those in `outside`."""
    found: list[Element] = []
    node: Node | None = element
    while isinstance(node, Element) and len(found) < levels and node not in outside:
        found.append(node)
        node = node.parent
    return found


def within_reach(runs: Iterable[Run], reach: int) -> Iterator[Run]:
    """The first `reach` characters of the runs, with cents marked and buttons' labels added."""
    for text, element in islice(runs, MAX_ELEMENTS):
        if reach <= 0:
            return
        if not text:
            if element.attr("type") in ("submit", "button"):
                yield f"\n{element.attr('value') or ''}\n", element
        elif text in (BREAK, " "):
            yield text, element
        elif cents := _cents_element(text, element):
            yield CENTS_MARK + text.strip(), cents
        else:
            shortened = shorten(text)
            reach -= len(shortened) - 1
            yield shortened, element


def _cents_element(text: str, holder: Element) -> Element | None:
    """The element that sets this text, and nothing else, as the cents of a price."""
    found = None
    node: object = holder if text.lstrip()[:2].isdigit() else None
    # len(node) would count all the children of a long list, for each of them.
    while isinstance(node, Element) and node[0].next_sibling is None:
        if is_cents(node):
            found = node
        node = node.parent
    return found


def _are_apart(before: str, text: str) -> bool:
    """Whether only a style sheet parts a sentence from a number, or a label from a sign as Rs."""
    if text[0].isdigit():
        return before[-1] == "." and bool(_SENTENCE_END.search(before))
    return before[-1].isalpha() and text[0].isupper() and not (before[-1] + text[:2]).isupper()


def _continues_price(before: str, text: str) -> bool:
    """Whether the text is the rest of a price whose sign, cents or "/month" has its own block."""
    if text.lstrip()[:1].isdigit():
        return bool(_LONE_SIGN.search("\n" + before))
    return bool(_REST_OF_PRICE.match(text) and _ENDS_IN_NUMBER.search(before))


def shorten(text: str) -> str:
    """The text with its middle cut if it is long, so that the price below it is within reach."""
    if not text.isascii():
        text = _INVISIBLE.sub(" ", text)
    text = " ".join(f".{text}.".split())[1:-1]  # the dots keep a space at either end
    if len(text) <= weights.LONG_RUN:
        return text
    # Cut at spaces, so that no half of a number is left.
    start, end = text[: weights.RUN_START], text[-weights.RUN_END :]
    return f"{start.rpartition(' ')[0]} … {end.partition(' ')[2]}"
