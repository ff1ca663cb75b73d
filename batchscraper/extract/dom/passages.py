"""All the text of a page as passages, each with its zone, hidden ones too."""

import re
from collections.abc import Container, Iterator
from typing import NamedTuple

import numpy as np
from turbohtml import Element

from batchscraper.extract.dom.document import Dom
from batchscraper.extract.dom.hidden import SCREEN_READER_ONLY
from batchscraper.extract.dom.outline import Array
from batchscraper.extract.dom.tags import HEADING_TAGS, INLINE_TAGS
from batchscraper.extract.dom.zones import ZONES, Zone, zones_of

_LEVELS = {tag: level for level, tag in enumerate(HEADING_TAGS, 1)}
_CONTROL, _CITED = 1, 2
_MARKS = {
    **dict.fromkeys(("a", "button", "label"), _CONTROL),
    **dict.fromkeys(("code", "kbd", "samp", "q", "blockquote"), _CITED),
}
_FOR_SCREEN_READERS = [name.strip(". ") for name in SCREEN_READER_ONLY.split(",")]
_LETTER = re.compile(r"[^\W_]")


class Passage(NamedTuple):
    """Text in one zone that only inline tags interrupt. It has a letter or a digit."""

    text: str  # on one line
    zone: Zone
    heading: int  # its level, or 0
    control: bool  # nothing but links, buttons or labels
    cited: bool  # holds code or a quotation
    holder: Element  # the document's element that it starts in
    end: int  # the number of the piece after it


class Passages:
    """The passages of a body or of one element, without menus."""

    def __init__(self, dom: Dom, root: Element | None = None) -> None:
        self._dom, self._outline = dom, dom.outline
        first = dom.number_of(root) if root else 0
        self._zones = zones_of(dom, first)
        self._zones[:first] = self._zones[dom.outline.end[first] :] = Zone.MENU

    def __iter__(self) -> Iterator[Passage]:
        outline, elements = self._outline, self._dom.elements
        zones = self._zones[outline.piece_parent]
        # A run of pieces ends with its segment or its zone.
        runs = outline.segments(self._breaks())
        runs[1:] += (zones[1:] != zones[:-1]).cumsum()
        shown = np.flatnonzero(zones != Zone.MENU).tolist()
        lettered = np.array([at for at in shown if _LETTER.search(outline.strings[at])], np.intp)
        if not len(lettered):
            return
        numbers, firsts = np.unique(runs[lettered], return_index=True)
        starts, ends = runs.searchsorted(numbers), runs.searchsorted(numbers, "right")
        holders = outline.piece_parent[lettered]
        marks = outline.inherited(outline.by_tag(_MARKS, 0))[holders]
        levels = outline.by_tag(_LEVELS, 0)
        columns = (
            *(starts, ends, zones[starts], levels[outline.nearest(levels > 0)[holders[firsts]]]),
            np.bitwise_and.reduceat(marks, firsts) & _CONTROL > 0,
            np.bitwise_or.reduceat(marks, firsts) & _CITED > 0,
            outline.piece_parent[starts],
        )
        strings = outline.spaced_strings
        rows = zip(*(column.tolist() for column in columns), strict=True)
        for start, end, zone, level, control, cited, holder in rows:
            text = " ".join("".join(strings[start:end]).split())
            yield Passage(text, ZONES[zone], level, control, cited, elements[holder], end)

    def elements_in_body(self, tags: Container[str]) -> list[tuple[int, Element]]:
        """The elements with these tags in the body zone, each with the first piece from it on."""
        numbers = np.flatnonzero(self._outline.tagged(tags) & (self._zones == Zone.BODY))
        pieces = self._outline.piece_opened.searchsorted(numbers).tolist()
        elements = map(self._dom.elements.__getitem__, numbers.tolist())
        return list(zip(pieces, elements, strict=True))

    def _breaks(self) -> Array:
        outline = self._outline
        breaks = ~outline.tagged(INLINE_TAGS)
        # A style sheet takes text for screen readers out of its line.
        if names := set(filter(outline.has_name, _FOR_SCREEN_READERS)):
            is_apart = [not names.isdisjoint(classes.split()) for _, classes in outline.shapes]
            breaks |= np.take(is_apart, outline.shape)
        return breaks
