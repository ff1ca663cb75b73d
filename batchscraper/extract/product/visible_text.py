"""The visible text around a product's heading, without what belongs to other products."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property

from turbohtml import Element, Node, Text

from batchscraper.extract.currency_signs import LEADING_SYMBOLS, TRAILING_SYMBOLS
from batchscraper.extract.dom.text import BLOCKS, CENTS_MARK, NOT_TEXT, is_cents, set_of, text_of
from batchscraper.extract.fields.context import PageContext
from batchscraper.extract.product.related_products import RelatedProducts

MAX_NODES = 20_000

_UNSEEN_TAGS = NOT_TEXT | set_of("head nav footer select dialog textarea iframe pre")
_SPACES = re.compile(r"[\s\u200b-\u200f]+")
_HAS_CENTS = re.compile(rf"[.,{CENTS_MARK}]\d\d?$")
_LONE_SIGN = re.compile(rf"\n[{LEADING_SYMBOLS}] ?\n\Z")
_ENDS_IN_NUMBER = re.compile(r"\d[.,]? ?\n\Z")
_REST_OF_PRICE = re.compile(rf" ?(?:[.,{CENTS_MARK}]\d\d(?!\d)|/ ?[^\W\d]|[{TRAILING_SYMBOLS}] ?$)")
_HIDING_STYLE = re.compile(r"display:\s*none|visibility:\s*hidden")
_HIDING_CLASSES = frozenset({"hidden", "hide", "d-none", "is-hidden", "ng-hide", "aok-hidden"})
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:sm|md|lg|xl)[:-](?:block|flex|inline|grid)")


def is_hidden(element: Element) -> bool:
    style = element.attr("style")
    if element.attr("hidden") is not None or (style and _HIDING_STYLE.search(style)):
        return True
    classes = element.attr("class") or ""
    return not _HIDING_CLASSES.isdisjoint(classes.split()) and not _SHOWN_WHEN_WIDE.search(classes)


def _continues_price(before: str, text: str) -> bool:
    """Layouts put a price's sign, its cents or its "/month" into blocks of their own."""
    if text.lstrip()[:1].isdigit():
        return bool(_LONE_SIGN.search("\n" + before))
    return bool(_REST_OF_PRICE.match(text) and _ENDS_IN_NUMBER.search(before))


def _is_blank(element: Element) -> bool:
    """Galleries, icons and swatches make up much of a shop's page, and need no visit."""
    if element.tag == "input" or next(element.stripped_strings, None):
        return False
    return not (len(element) and element.select_one('input[type="submit"], input[type="button"]'))


def _shortened(text: str) -> str:
    """A long description is no reason to stop short of the price below it."""
    if text.isspace():
        return " "
    text = _SPACES.sub(" ", text)
    if len(text) <= 250:
        return text
    # Cut at spaces, so that no half of a number is left.
    return f"{text[:150].rpartition(' ')[0]} … {text[-60:].partition(' ')[2]}"


class VisibleText:
    """The text around the heading, a line for each block, with the element of each part."""

    def __init__(self, context: PageContext, related: RelatedProducts, reach: int) -> None:
        """`reach` is the number of characters to read below the heading."""
        heading = related.heading
        self.related = related
        self.nearest_elements = self.related.nearest_elements
        self._nodes_left = MAX_NODES
        self.heading = heading
        self._parts: list[str] = []
        self._starts: list[int] = []
        self._elements: list[Element] = []
        self._length = self.heading_end = 0
        if heading:
            for run in reversed(list(self._runs(heading, reach // 4, backwards=True))):
                self._add(*run)
            self._add("\n", heading)
        self.heading_end = self._length
        # Classified ads put the price into the heading.
        for tag in heading.select('[class*="price" i]')[:4] if heading else ():
            if not tag.select_one('[class*="price" i]') and not any(
                map(is_hidden, self.nearest_elements(tag, 4))
            ):
                self._add(_shortened(text_of(tag, as_price=True)) + " ", tag)
                self._add("\n", tag)
        # Without a heading there is nothing to be near to, so more of the page is read.
        start = heading or next(iter(context.select("head")), None)
        for run in self._runs(start, reach if heading else 10_000) if start else ():
            self._add(*run)
        self.text = "".join(self._parts)

    def element_at(self, position: int) -> Element:
        return self._elements[max(0, bisect_right(self._starts, position) - 1)]

    def shows(self, element: Element) -> bool:
        return any(inner in self._elements for inner in [element, *element.find_all(limit=5)])

    @cached_property
    def lines(self) -> list[tuple[int, str]]:
        return [(line.start(), line[0].strip()) for line in re.finditer(r"\S[^\n]*", self.text)]

    def _add(self, text: str, element: Element) -> None:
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
        if text:
            self._parts.append(text)
            self._starts.append(self._length)
            self._elements.append(element)
            self._length += len(text)

    def _runs(
        self, start: Element, budget: int, *, backwards: bool = False
    ) -> Iterator[tuple[str, Element]]:
        """Texts and line breaks from `start` outwards, each with its element."""
        for level in [start, *start.ancestors]:
            if not isinstance(level.parent, Element) or (backwards and level.matches("main")):
                return
            siblings = level.previous_siblings if backwards else level.next_siblings
            stack: list[tuple[Element, Iterator[Node]]] = [(level.parent, siblings)]
            while stack:
                parent, children = stack[-1]
                node = next(children, None)
                self._nodes_left -= 1
                if budget <= 0 or self._nodes_left <= (MAX_NODES * 0.7 if backwards else 0):
                    return
                if node is None:
                    stack.pop()
                    if parent.tag in BLOCKS:
                        yield "\n", parent
                elif isinstance(node, Text):
                    text = _shortened(node.data)
                    budget -= len(text) - 1
                    if text:
                        yield text, parent
                elif not isinstance(node, Element) or node.tag in _UNSEEN_TAGS:
                    continue
                elif _is_blank(node):
                    if node.text or node.tag in BLOCKS:
                        yield "\n" if node.tag in BLOCKS and not is_hidden(node) else " ", node
                elif self._is_seen(node, backwards):
                    if len(node) == 1 and is_cents(node):
                        yield CENTS_MARK + node.text.strip(), node
                    else:
                        if node.tag in BLOCKS:
                            yield "\n", node
                        if node.tag == "input" and node.attr("type") in ("submit", "button"):
                            yield f"\n{node.attr('value') or ''}\n", node
                        stack.append((node, reversed(node.children) if backwards else iter(node)))

    def _is_seen(self, element: Element, is_above_heading: bool) -> bool:
        if is_above_heading and element.tag in ("header", "aside"):
            return False
        return not (is_hidden(element) or self.related.starts_at(element))
