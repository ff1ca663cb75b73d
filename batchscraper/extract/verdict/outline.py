"""A page as a visitor meets it: blocks of text, each in its part of the page."""

import re
from bisect import bisect_left
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from turbohtml import Document, Element, Node, Text

from batchscraper.extract.verdict.phrasebook import size_of
from batchscraper.extract.verdict.zones import Zone, is_menu, zone_of

_MAX_NODES = 12_000
_MAX_BLOCK = 20_000
_WRAPPERS = 6

_UNSEEN = frozenset(
    "head title script style template svg select iframe object canvas video audio "  # noqa: SIM905
    "noframes datalist".split()
)
_INLINE = frozenset(
    "a abbr b bdi br cite code em font i kbd mark q s samp small span strong sub sup time tt u "  # noqa: SIM905
    "var wbr".split()
)
_HEADINGS = {"h1": 1, "h2": 2, "h3": 3, "h4": 4, "h5": 5, "h6": 6}
_CONTROLS = frozenset({"a", "button", "label", "textarea"})
_CITATIONS = frozenset({"code", "kbd", "samp", "q", "blockquote"})
_PARTS = frozenset({"a", "img", "form", "input", "textarea"})
_CONTENT = frozenset({"main", "article"})
_MARKING = _CONTROLS | _CITATIONS | _CONTENT | _HEADINGS.keys()
_LETTER = re.compile(r"[^\W_]")
_NOSCRIPT_TAG = re.compile(r"</?noscript", re.IGNORECASE)


class Block(NamedTuple):
    text: str
    zone: Zone
    heading: int = 0  # its level
    control: bool = False  # nothing but links, buttons or labels
    cited: bool = False  # holds code or a quotation

    @property
    def size(self) -> int:
        return size_of(self.text)


@dataclass(slots=True)
class Outline:
    title: str = ""
    blocks: list[Block] = field(default_factory=list)
    fields: list[Element] = field(default_factory=list)  # the inputs in the body
    # The body's links, images, forms and inputs, each after how many blocks it comes.
    parts: list[tuple[int, Element]] = field(default_factory=list)
    starts: list[Text] = field(default_factory=list)  # the node that each block starts with
    whole: bool = True  # False if the page was too large to walk to its end

    def within(self, *zones: Zone) -> list[Block]:
        return [block for block in self.blocks if block.zone in zones]

    def drop(self, zone: Zone) -> None:
        kept = [at for at, block in enumerate(self.blocks) if block.zone is not zone]
        self.blocks, self.starts = (
            [self.blocks[at] for at in kept],
            [self.starts[at] for at in kept],
        )
        self.parts = [(bisect_left(kept, at), part) for at, part in self.parts]

    def names_around(self, block: Block) -> str:
        """The ids and classes of the elements that hold a block."""
        around = islice(self.starts[self.blocks.index(block)].ancestors, _WRAPPERS)
        return " ".join(
            f"{element.attr('id') or ''} {element.attr('class') or ''}"[:300]
            for element in around
            if isinstance(element, Element) and element.tag not in ("html", "body")
        ).lower()


class _Place(NamedTuple):
    zone: Zone = Zone.BODY
    heading: int = 0
    control: bool = False
    cited: bool = False
    in_content: bool = False


def outline_of(
    document: Document, source: str, *, rendered: bool, max_text: int, only: Element | None = None
) -> Outline:
    """Walks the page, or `only` one part, until its body has shown `max_text` characters."""
    title = document.select_one("title:not(svg title)")
    outline = Outline(" ".join(title.text[:300].split()) if title else "")
    run: list[tuple[str, _Place]] = []
    top = only or document.root
    stack: list[tuple[Node | None, _Place]] = [(top, _Place())]
    for _ in range(_MAX_NODES):
        if not stack or max_text < 0:
            break
        node, place = stack.pop()
        if node is None:  # the end of a block
            if run:
                max_text -= _close(run, outline)
            continue
        if node is not top and (sibling := node.next_sibling) is not None:
            stack.append((sibling, place))
        if isinstance(node, Text):
            text = node.data
            if not run:
                if text.isspace():
                    continue
                outline.starts[len(outline.blocks) :] = [node]
            run.append((text[:_MAX_BLOCK], place))
        elif isinstance(node, Element):
            tag = node.tag
            if tag in _UNSEEN or (rendered and tag == "noscript"):
                continue
            inner = _place_within(node, place)
            if tag == "br" and run:
                run.append((" ", place))
            elif tag not in _INLINE or inner.zone is not place.zone:
                if run:
                    max_text -= _close(run, outline)
                stack.append((None, place))
            if tag in _PARTS and inner.zone is Zone.BODY:
                outline.parts.append((len(outline.blocks), node))
                if tag in ("input", "textarea"):
                    outline.fields.append(node)
            if len(node) and not (inner.zone is not place.zone and is_menu(node, inner.zone)):
                stack.append((node[0], inner))
    _close(run, outline)
    outline.whole = not stack
    if outline.whole and (spilled := _spilled_noscript(document, source)):
        for at, block in enumerate(outline.blocks[:4]):
            if block.text[:20] in spilled:
                outline.blocks[at] = block._replace(zone=Zone.NOSCRIPT)
        if rendered:
            outline.drop(Zone.NOSCRIPT)
    return outline


def _spilled_noscript(document: Document, source: str) -> str:
    """Text in a noscript element ends the head, and the parser moves it into the body."""
    head = document.find("head")
    count = len(head.find_all("noscript")) if head else 0
    tags = list(islice(_NOSCRIPT_TAG.finditer(source), 2 * count))
    if len(tags) < 2:
        return ""
    return " ".join(source[tags[-2].end() : tags[-1].start()][:_MAX_BLOCK].split())


def _close(run: list[tuple[str, _Place]], outline: Outline) -> int:
    """Ends the block in hand, and returns how much text it adds to the body."""
    text = " ".join("".join([piece for piece, _ in run]).split())
    places = [place for piece, place in run if _LETTER.search(piece)]
    run.clear()
    if not places:
        return 0
    control, cited = True, False
    for place in places:
        control, cited = control and place.control, cited or place.cited
    block = Block(text, places[0].zone, places[0].heading, control, cited)
    outline.blocks.append(block)
    return block.size if block.zone is Zone.BODY and not control else 0


def _place_within(element: Element, outer: _Place) -> _Place:
    tag = element.tag
    zone = zone_of(element, outer.zone, in_content=outer.in_content)
    if zone is outer.zone and tag not in _MARKING:
        return outer
    return _Place(
        zone,
        _HEADINGS.get(tag, outer.heading),
        outer.control or tag in _CONTROLS,
        outer.cited or tag in _CITATIONS,
        outer.in_content or tag in _CONTENT,
    )
