"""The one walk of a page: its tree as flat arrays, cut into blocks of text.

Elements are numbered in document order, so a subtree is a range of numbers and sums over
subtrees or ancestors are running sums. That keeps the work in numpy and out of Python loops.
"""

from collections.abc import Container, Mapping
from functools import cached_property
from itertools import compress, count, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from turbohtml import Element, ProcessingInstruction, Text

from batchscraper.extract.dom.arrays import flags, follow, integers, numbering
from batchscraper.extract.dom.hidden import MAY_BE_HIDDEN, hiding_classes, is_hidden
from batchscraper.extract.dom.tags import BLOCK_TAGS, FIELD_TAGS, LINE_TAGS

Array = NDArray[Any]


class Outline:
    """A body's elements, pieces of text and blocks, each numbered in document order.

    A piece is a text node that is not blank. A block is a run of pieces that no block-level tag
    interrupts, such as a paragraph or a cell.
    """

    def __init__(self, body: Element) -> None:
        """`body` comes from `Dom.copy_body`. Its form fields are numbered and then taken out."""
        nodes: list[Any] = [body, *body.descendants]
        are_elements = bytearray([type(node) is Element for node in nodes])
        self.raw_strings = list(body.strings)  # of all text nodes, as written
        if are_elements.count(True) + len(self.raw_strings) < len(nodes):  # a stray <?php ... ?>
            nodes = [node for node in nodes if type(node) is not ProcessingInstruction]
            are_elements = bytearray([type(node) is Element for node in nodes])
        self._add_elements(list(compress(nodes, are_elements)))
        self._add_pieces(nodes, np.frombuffer(are_elements, bool))
        self._add_blocks()

    def _add_elements(self, elements: list[Element]) -> None:
        self.elements = elements
        self.own = np.arange(len(elements))
        self.number: dict[Element, int] = dict(zip(elements, count()))
        self.parent = np.concatenate([[0], self._parents(elements[1:])])
        self.end = self._subtree_ends()  # the number after its last descendant
        # A shape is a tag with a class attribute. Pages repeat them, so each is looked at once.
        shapes = numbering()
        self.shape = integers([shapes[each.tag, each.attr("class") or ""] for each in elements])
        self.shapes: list[tuple[str, str]] = list(shapes)
        self._tag_numbers = numbering()
        self._tag = integers([self._tag_numbers[tag] for tag, _ in self.shapes]).take(self.shape)
        self.tags: list[str] = np.array([*self._tag_numbers], object).take(self._tag).tolist()
        self.hidden = self._hidden()  # the elements that hide themselves
        self.ids = self.attribute("id")
        self.roles = self.attribute("role")
        self.fields: list[int] = np.flatnonzero(self.tagged(FIELD_TAGS)).tolist()
        for field in self.fields:
            elements[field].extract()

    def _add_pieces(self, nodes: list[Any], is_element: Array) -> None:
        strings = list(map(str.strip, self.raw_strings))
        self.strings: list[str] = list(filter(None, strings))
        # Its place among all text nodes, and among all nodes.
        self.piece_rank = np.fromiter(compress(count(), strings), np.intp, len(self.strings))
        places = (~is_element).nonzero()[0][self.piece_rank]
        self.pieces: list[Text] = [nodes[place] for place in places.tolist()]
        self.piece_parent = self._parents(self.pieces)
        self.piece_opened = places - self.piece_rank - 1  # the last element opened before it

    def _add_blocks(self) -> None:
        is_block = self.tagged(BLOCK_TAGS)
        self.block_around = self.nearest(is_block)  # by element
        owner = self.block_around[self.piece_parent]
        starts = self._starts(is_block, owner)
        self.piece_block = starts.cumsum() - 1
        # By block.
        self.first_piece = np.flatnonzero(starts)
        self.owner = owner[self.first_piece]  # the block-level element around it
        self.holder = self.piece_parent[self.first_piece]  # the element around its first piece
        self.opened = self.piece_opened[self.first_piece]
        # By element: the range of blocks that start inside it.
        self.first_block = np.bincount(self.opened + 1, minlength=len(self.own) + 1).cumsum()[:-1]
        self.block_count = self.below(np.bincount(self.holder, minlength=len(self.elements)))
        self.last_block = self.first_block + self.block_count

    def __len__(self) -> int:
        return len(self.owner)

    def texts(self) -> list[str]:
        """The text of each block."""
        bounds = pairwise([*self.first_piece.tolist(), len(self.strings)])
        strings = self.strings
        return [strings[a] if b == a + 1 else " ".join(strings[a:b]) for a, b in bounds]

    @cached_property
    def piece_count(self) -> Array:
        """For each element, the number of pieces inside it."""
        return self.below(np.bincount(self.piece_parent, minlength=len(self.own)))

    @cached_property
    def hrefs(self) -> dict[int, str]:
        """The target of each link with text, by its number."""
        links, elements = self.with_tag("a"), self.elements
        with_text = links[self.piece_count[links] > 0].tolist()
        return {link: elements[link].attr("href") or "" for link in with_text}

    @cached_property
    def piece_line(self) -> Array:
        """For each piece, the number of its line: a block, cut at line breaks and buttons."""
        return self.segments(self.tagged(LINE_TAGS))

    @cached_property
    def spaced_strings(self) -> list[str]:
        """The pieces as written, after a space where a blank text or a new line comes before."""
        ranks = self.piece_rank
        is_apart = (np.diff(ranks, prepend=0) > 1) | (np.diff(self.piece_line, prepend=0) > 0)
        written = map(self.raw_strings.__getitem__, ranks.tolist())
        return [
            f" {s}" if apart else s for s, apart in zip(written, is_apart.tolist(), strict=True)
        ]

    def tagged(self, tags: Container[str]) -> Array:
        """For each element, whether it has one of these tags."""
        return np.asarray(flags([tag in tags for tag in self._tag_numbers]).take(self._tag))

    def with_tag(self, tag: str) -> Array:
        """The numbers of the elements with this tag."""
        if tag not in self._tag_numbers:
            return self.own[:0]
        return np.asarray((self._tag == self._tag_numbers[tag]).nonzero()[0])

    def by_tag(self, values: Mapping[str, int], default: int) -> Array:
        """For each element, the value of its tag."""
        return integers([values.get(tag, default) for tag in self._tag_numbers]).take(self._tag)

    def attribute(self, name: str) -> dict[int, str]:
        """The values of an attribute, by the number of each element that has it."""
        found = self.elements[0].select(f"[{name}]")
        return {self.number[element]: element.attr(name) or "" for element in found}

    def has_name(self, part: str) -> bool:
        """Whether any element's class or id has this in it."""
        return part in self._names

    @cached_property
    def _names(self) -> str:
        return " ".join([classes for _, classes in self.shapes] + list(self.ids.values()))

    def segments(self, breaks: Array) -> Array:
        """For each piece, the number of its segment, if the text is cut around marked elements."""
        return np.asarray(self._starts(breaks, self.nearest(breaks)[self.piece_parent]).cumsum())

    def nearest(self, marked: Array) -> Array:
        """For each element, the closest marked one among itself and its ancestors, or the body."""
        return follow(np.where(marked, self.own, self.parent))

    def below(self, values: Array) -> Array:
        """For each element, the sum over its subtree."""
        running = values.cumsum()
        return np.asarray(running[self.end - 1] - running + values)

    def above(self, values: Array) -> Array:
        """For each element, the sum over itself and its ancestors."""
        closed = np.bincount(self.end, values, len(values) + 1)[:-1]
        return np.asarray((values - closed).cumsum())

    def inherited(self, bits: Array) -> Array:
        """For each element, the bits that it or an ancestor has. The body must have none."""
        jump = self.parent
        while jump.any():
            bits, jump = bits | bits.take(jump), jump.take(jump)
        return bits

    def within(self, values: Array, elements: Array) -> Array:
        """For each of `elements`, the sums over its blocks. `values` has a column per block."""
        running = np.zeros((len(values), len(self) + 1))
        values.cumsum(axis=1, out=running[:, 1:])
        ends = running.take(self.last_block[elements], axis=1)
        return np.asarray(ends - running.take(self.first_block[elements], axis=1))

    def _hidden(self) -> set[int]:
        by_class = flags([hiding_classes(classes) for _, classes in self.shapes]).take(self.shape)
        by_attribute = map(self.number.__getitem__, self.elements[0].select(MAY_BE_HIDDEN))
        candidates = {*np.flatnonzero(by_class).tolist(), *by_attribute}
        return {number for number in candidates if is_hidden(self.elements[number])}

    def _starts(self, breaks: Array, owner: Array) -> Array:
        opened = breaks.cumsum()[self.piece_opened]
        starts = np.ones(len(owner), bool)
        starts[1:] = (owner[1:] != owner[:-1]) | (opened[1:] != opened[:-1])
        return starts

    def _parents(self, nodes: list[Any]) -> Array:
        number = self.number
        return integers([number[node.parent] for node in nodes])

    def _subtree_ends(self) -> Array:
        last_child = self.own.copy()
        np.maximum.at(last_child, self.parent, self.own)
        return np.asarray(follow(last_child) + 1)
