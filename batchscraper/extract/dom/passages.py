"""All the text of a page as passages, each with its zone, hidden ones too."""

import re
from collections.abc import Container, Iterator
from typing import NamedTuple

import numpy as np
from turbohtml import Element

from batchscraper.extract.dom.document import Dom
from batchscraper.extract.dom.hidden import SCREEN_READER_ONLY
from batchscraper.extract.dom.tags import HEADING_TAGS, INLINE_TAGS
from batchscraper.extract.dom.zones import Zone, zone_of

_LEVELS = {tag: level for level, tag in enumerate(HEADING_TAGS, 1)}
_CONTROLS = frozenset({"a", "button", "label"})
_CITATIONS = frozenset({"code", "kbd", "samp", "q", "blockquote"})
_CONTENT = frozenset({"main", "article"})
_MARKING = _CONTROLS | _CITATIONS | _CONTENT | _LEVELS.keys()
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


class _Context(NamedTuple):
    """What an element inherits from its ancestors."""

    zone: Zone = Zone.BODY
    heading: int = 0
    control: bool = False
    cited: bool = False
    in_content: bool = False


class Passages:
    """The passages of a body or of one element, without menus. Zones are worked out lazily."""

    def __init__(self, dom: Dom, root: Element | None = None) -> None:
        self._dom, self._outline = dom, dom.outline
        first = dom.number_of(root) if root else 0
        self._numbers = range(first, dom.outline.end[first])
        self._parent: list[int] = dom.outline.parent.tolist()
        self._contexts = {first: _Context(in_content=dom.outline.tags[first] in _CONTENT)}

    def __iter__(self) -> Iterator[Passage]:
        outline = self._outline
        holders = outline.piece_parent
        pieces = np.flatnonzero((holders >= self._numbers.start) & (holders < self._numbers.stop))
        breaks = ~outline.tagged(INLINE_TAGS)
        # A style sheet takes text for screen readers out of its line.
        breaks[list(map(self._dom.number_of, self._dom.body.select(SCREEN_READER_ONLY)))] = True
        segments = outline.segments(breaks)[pieces].tolist()
        run: list[tuple[int, _Context]] = []
        last = None
        for piece, holder, segment in zip(
            pieces.tolist(), holders[pieces].tolist(), segments, strict=True
        ):
            context = self._context(holder)
            if run and (segment != last or context.zone is not run[0][1].zone):
                yield from self._passage(run)
                run = []
            if context.zone is not Zone.MENU:
                run.append((piece, context))
                last = segment
        yield from self._passage(run)

    def elements_in_body(self, tags: Container[str]) -> list[tuple[int, Element]]:
        """The elements with these tags in the body zone, each with the first piece from it on."""
        outline = self._outline
        numbers = [
            number
            for number in self._numbers
            if outline.tags[number] in tags and self._context(number).zone is Zone.BODY
        ]
        pieces = outline.piece_opened.searchsorted(numbers).tolist()
        return list(zip(pieces, map(self._dom.elements.__getitem__, numbers), strict=True))

    def _passage(self, run: list[tuple[int, _Context]]) -> Iterator[Passage]:
        outline = self._outline
        contexts = [context for piece, context in run if _LETTER.search(outline.strings[piece])]
        if contexts:
            first, end = run[0][0], run[-1][0] + 1
            yield Passage(
                " ".join("".join(outline.spaced_strings[first:end]).split()),
                contexts[0].zone,
                contexts[0].heading,
                all(context.control for context in contexts),
                any(context.cited for context in contexts),
                self._dom.elements[outline.piece_parent[first]],
                end,
            )

    def _context(self, number: int) -> _Context:
        path = []
        while number not in self._contexts:
            path.append(number)
            number = self._parent[number]
        context = self._contexts[number]
        for number in reversed(path):
            context = self._contexts[number] = self._context_within(number, context)
        return context

    def _context_within(self, number: int, outer: _Context) -> _Context:
        tag, hidden = self._outline.tags[number], number in self._outline.hidden
        element = self._dom.elements[number]
        zone = zone_of(element, outer.zone, hidden=hidden, in_content=outer.in_content)
        if zone is outer.zone and tag not in _MARKING:
            return outer
        return _Context(
            zone,
            _LEVELS.get(tag, outer.heading),
            outer.control or tag in _CONTROLS,
            outer.cited or tag in _CITATIONS,
            outer.in_content or tag in _CONTENT,
        )
