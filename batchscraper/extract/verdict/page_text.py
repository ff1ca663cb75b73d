"""What the verdict reads of a page: its title, its passages of text and its forms."""

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from turbohtml import Document, Element

from batchscraper.extract.dom import Dom
from batchscraper.extract.dom.passages import Passage, Passages
from batchscraper.extract.dom.tags import FIELD_TAGS
from batchscraper.extract.dom.zones import Zone
from batchscraper.extract.verdict.phrasebook import size_of

_MAX_BLOCKS = 3000
_MAX_BLOCK = 20_000
_WRAPPERS = 6

_PARTS = frozenset({"a", "img", "form", *FIELD_TAGS})
_NOSCRIPT_TAG = re.compile(r"</?noscript", re.IGNORECASE)


class Block(NamedTuple):
    """A passage of a page, or a line of a text."""

    text: str
    zone: Zone
    heading: int = 0  # its level
    control: bool = False  # nothing but links, buttons or labels
    cited: bool = False  # holds code or a quotation

    @property
    def size(self) -> int:
        return size_of(self.text)


@dataclass(slots=True)
class PageText:
    """All the text of a thin page, with the elements that the rules ask about."""

    title: str = ""
    blocks: list[Block] = field(default_factory=list)
    fields: list[Element] = field(default_factory=list)  # the inputs in the body
    # The body's links, images, forms and inputs, each after how many blocks it comes.
    parts: list[tuple[int, Element]] = field(default_factory=list)
    holders: list[Element] = field(default_factory=list)  # the element that each block starts in

    def within(self, *zones: Zone) -> list[Block]:
        return [block for block in self.blocks if block.zone in zones]

    def names_around(self, block: Block) -> str:
        """The ids and classes of the elements that hold a block."""
        holder = self.holders[self.blocks.index(block)]
        return " ".join(
            f"{element.attr('id') or ''} {element.attr('class') or ''}"[:300]
            for element in (holder, *islice(holder.ancestors, _WRAPPERS - 1))
            if isinstance(element, Element) and element.tag not in ("html", "body")
        ).lower()


def page_text_of(
    dom: Dom, *, rendered: bool, max_text: int, only: Element | None = None
) -> PageText | None:
    """The page, or `only` one part. None if its body shows more than `max_text` characters."""
    reader = Passages(dom, only)
    passages: list[Passage] = []
    for passage in reader:
        passages.append(passage)
        if passage.zone is Zone.BODY and not passage.control:
            max_text -= size_of(passage.text[:_MAX_BLOCK])
        if max_text < 0 or len(passages) > _MAX_BLOCKS:
            return None
    if spilled := _spilled_noscript(dom.document, dom.source):
        for at, passage in enumerate(passages[:4]):
            if passage.text[:20] in spilled:
                passages[at] = passage._replace(zone=Zone.NOSCRIPT)
    if rendered:
        passages = [passage for passage in passages if passage.zone is not Zone.NOSCRIPT]
    ends = [passage.end for passage in passages]
    parts = [(bisect_right(ends, at), part) for at, part in reader.elements_in_body(_PARTS)]
    return PageText(
        dom.title[:300],
        [Block(p.text[:_MAX_BLOCK], p.zone, p.heading, p.control, p.cited) for p in passages],
        [part for _, part in parts if part.tag in FIELD_TAGS],
        parts,
        [passage.holder for passage in passages],
    )


def _spilled_noscript(document: Document, source: str) -> str:
    """Text in a noscript element ends the head, and the parser moves it into the body."""
    head = document.find("head")
    count = len(head.find_all("noscript")) if head else 0
    tags = list(islice(_NOSCRIPT_TAG.finditer(source), 2 * count))
    if len(tags) < 2:
        return ""
    return " ".join(source[tags[-2].end() : tags[-1].start()][:_MAX_BLOCK].split())
