"""The text that a page shows, run by run, outwards from one of its elements."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator

from turbohtml import Element

from batchscraper.extract.dom.document import Dom

BREAK = "\n"


class Runs:
    """Reads a page's visible text as pairs of a text and the document's element that holds it.

    A text is a text node as written, a lone space, or BREAK between two lines. A form field comes
    as an empty text. Hidden parts and <noscript> are left out.
    """

    def __init__(self, dom: Dom, revealed: Iterable[int] = ()) -> None:
        """`revealed` has the numbers of hidden elements that are to be read all the same."""
        self._dom = dom
        outline = dom.outline
        self._unread = set(outline.hidden).difference(revealed)
        self._unread.update(outline.with_tag("noscript").tolist())
        self._parent: list[int] = outline.parent.tolist()
        self._lines: list[int] = outline.piece_line.tolist()
        self._ranks: list[int] = outline.piece_rank.tolist()
        # In document order: the last element opened, the piece (-1 for a field), and its element.
        opened, holders = outline.piece_opened.tolist(), outline.piece_parent.tolist()
        self._items = sorted(
            [
                *zip(opened, range(len(opened)), holders, strict=True),
                *((field, -1, field) for field in outline.fields),
            ]
        )

    def after(
        self, start: Element | None, skip: Callable[[Element], bool]
    ) -> Iterator[tuple[str, Element]]:
        """What follows the end of `start`; the whole body for None.

        `skip` says which elements to leave out with all that they hold. It is asked once at most
        about each, outermost first, and never about one without text or one around `start`.
        """
        number = self._dom.number_of(start) if start else 0
        first = self._first_in(number)
        if number:
            end = self._dom.outline.end[number]
            while first < len(self._items) and number <= self._items[first][2] < end:
                first += 1
        return self._read(range(first, len(self._items)), number, skip)

    def before(
        self, start: Element, skip: Callable[[Element], bool], within: Element | None = None
    ) -> Iterator[tuple[str, Element]]:
        """What precedes `start`, nearest first, back to the start of `within` or of the body."""
        number = self._dom.number_of(start)
        limit = self._first_in(self._dom.number_of(within)) if within else 0
        return self._read(range(self._first_in(number) - 1, limit - 1, -1), number, skip)

    def _first_in(self, number: int) -> int:
        return bisect_left(self._items, (number,))

    def _read(
        self, items: range, start: int, skip: Callable[[Element], bool]
    ) -> Iterator[tuple[str, Element]]:
        elements, texts = self._dom.elements, self._dom.outline.raw_strings
        lines, ranks, parents, unread = self._lines, self._ranks, self._parent, self._unread
        shown = {0: True}
        while start:
            shown[start], start = True, parents[start]
        last = None
        for _, piece, number in map(self._items.__getitem__, items):
            path, outer = [], number
            while outer not in shown:
                path.append(outer)
                outer = parents[outer]
            is_shown = shown[outer]
            while path:
                outer = path.pop()
                is_shown = is_shown and outer not in unread and not skip(elements[outer])
                shown[outer] = is_shown
            if not is_shown:
                continue
            element = elements[number]
            if piece < 0:
                yield "", element
                continue
            if last is not None and lines[piece] != lines[last]:
                yield BREAK, element
            elif last is not None and abs(ranks[piece] - ranks[last]) > 1:
                yield " ", element
            yield texts[ranks[piece]], element
            last = piece
