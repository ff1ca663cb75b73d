"""The lines around an article's heading and after its text, where its author and date stand."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

from turbohtml import Element

from batchscraper.extract.dom.runs import BREAK
from batchscraper.extract.dom.text import squeeze
from batchscraper.extract.fields.context import PageContext
from batchscraper.model.markdown import plain_text

EDGE = "\u2063"  # stands between the texts of two elements of a line
PROSE = 160  # characters: a longer line is a paragraph

_OTHER_TAGS = frozenset({"nav", "blockquote", "figcaption", "label", "select", "dialog"})
_OTHER_NAME = re.compile(
    r"(?<![a-z])(?:comment(?:s|list)?|kommentare?|respond|related|recommended|popular|trending"
    r"|sidebar|testimonials?|cookies?|newsletter)(?![a-z])"
)
_STATE = re.compile(r"\b(?:has|with|no|category|tag)-\S*")  # has-sidebar is no sidebar


class Line(NamedTuple):
    """A line of the page, with EDGE where an element begins or ends, and its first element."""

    text: str
    element: Element

    @property
    def plain(self) -> str:
        return squeeze(self.text.replace(EDGE, " "))


class Credits:
    """The parts of a page that speak of its article, and not of a comment or another article."""

    def __init__(self, context: PageContext, heading: Element | None) -> None:
        self._context = context
        self.heading = heading
        self._around = {heading, *heading.ancestors} if heading else set()

    def is_other(self, element: Element) -> bool:
        """Whether the element is a comment, a quotation, a sidebar or the like."""
        if element in self._around or element.tag in ("body", "html", "main"):
            return False
        named = _is_other_name(f"{element.attr('id') or ''} {element.attr('class') or ''}"[:300])
        return named or element.tag in _OTHER_TAGS

    def nearest(self, selector: str, within: int = 10**6) -> list[Element]:
        """The article's own matches: just above the heading, or `within` so many elements after."""
        dom = self._context.page.dom
        found = self._context.select(selector)[:300]
        if not dom or not found:
            return []
        start = dom.number_of(self.heading) if self.heading else 0
        distances = {each: dom.number_of(each) - start for each in found}
        ranked = sorted(found, key=lambda each: max(distances[each], -3 * distances[each]))
        own = (each for each in ranked if -60 < distances[each] < within and self.is_own(each))
        return list(islice(own, 12))

    def is_own(self, element: Element) -> bool:
        """Whether the element lies in no comment, sidebar or card of another article."""
        for outer in (element, *element.ancestors):
            if outer in self._around or not isinstance(outer, Element):
                break
            if self.is_other(outer) or self._is_teaser(outer):
                return False
        return True

    def _is_teaser(self, element: Element) -> bool:
        """Whether it is the card of another article, whose heading links to it."""
        if not self.heading or element.tag not in ("article", "li", "a"):
            return False
        if element.tag == "a":
            return len(element.text) > 80 and bool(element.select_one("h2, h3, h4"))
        link = element.select_one(":is(h2, h3, h4) > a[href], a[href] > :is(h2, h3, h4)")
        return bool(link and len(link.text.split()) > 3 and len(element.text) < 1500)

    @cached_property
    def opening(self) -> list[Line]:
        """The short lines from the heading down to the text, and then those just above it."""
        runs = self._context.runs
        if not runs or not self.heading:
            return self.lead_in
        below = _until(_lines(runs.after(self.heading, self.is_other)), 700, 30)
        above = _lines(runs.before(self.heading, self.is_other), backwards=True)
        return [*below, *_until(above, 200, 5)]

    @cached_property
    def lead_in(self) -> list[Line]:
        """The short lines just above the first paragraph, wherever the heading is."""
        number = self._line_of(self._paragraphs[0]) if self._paragraphs else None
        return _until(reversed(self._lines[:number]), 300, 5) if number else []

    @cached_property
    def closing(self) -> list[Line]:
        """The short lines that follow the last paragraph."""
        number = self._line_of(self._paragraphs[-1]) if self._paragraphs else None
        return [] if number is None else _until(iter(self._lines[number + 1 :]), 500, 12)

    @cached_property
    def _paragraphs(self) -> list[str]:
        lines = self._context.page.markdown.split("\n")
        return [line for line in lines if len(line) > PROSE and line[0].isalnum()]

    @cached_property
    def _lines(self) -> list[Line]:
        runs = self._context.runs
        return list(islice(_lines(runs.after(self.heading, self.is_other)), 600)) if runs else []

    def _line_of(self, paragraph: str) -> int | None:
        start = _letters(plain_text(paragraph[:1000])[:60])[:30]
        long = ((number, line.text) for number, line in enumerate(self._lines) if line.text[80:])
        return next((n for n, text in long if _letters(text[:90]).startswith(start)), None)


@lru_cache(maxsize=2048)
def _is_other_name(names: str) -> bool:
    return bool(_OTHER_NAME.search(_STATE.sub("", names.lower())))


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text))


def _lines(runs: Iterable[tuple[str, Element]], *, backwards: bool = False) -> Iterator[Line]:
    pieces: list[tuple[str, Element]] = []
    for text, element in runs:
        if text == BREAK and pieces:
            yield _line(pieces[::-1] if backwards else pieces)
            pieces = []
        elif text.strip():
            pieces.append((text, element))
    if pieces:
        yield _line(pieces[::-1] if backwards else pieces)


def _line(pieces: list[tuple[str, Element]]) -> Line:
    return Line(EDGE.join(squeeze(text) for text, _ in pieces), pieces[0][1])


def _until(lines: Iterator[Line], characters: int, count: int) -> list[Line]:
    """The short ones among the first lines."""
    found = []
    for line in islice(lines, count):
        if len(line.text) < PROSE:
            found.append(line)
        if (characters := characters - min(len(line.text), 300)) < 0:
            break
    return found
