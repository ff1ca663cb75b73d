"""The one walk of a page: its tree as flat arrays, cut into blocks of text.

Elements are numbered in document order, so a subtree is a range of numbers and sums over
subtrees or ancestors are running sums. That keeps the work in numpy and out of Python loops.
"""

from collections.abc import Container
from functools import cached_property
from itertools import compress, count, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from turbohtml import Element, Text

from batchscraper.extract.dom.hidden import MAY_BE_HIDDEN, hiding_classes, is_hidden
from batchscraper.extract.dom.tags import BLOCK_TAGS, FIELD_TAGS, LINE_TAGS

Array = NDArray[Any]


def _flags(values: list[bool]) -> Array:
    """The quickest way from Python's booleans to numpy's."""
    return np.frombuffer(bytearray(values), bool)


class Outline:
    """A body's elements, pieces of text and blocks, each numbered in document order.

    A piece is a text node that is not blank. A block is a run of pieces that no block-level tag
    interrupts, such as a paragraph or a cell.
    """

    def __init__(self, body: Element) -> None:
        """`body` comes from `Dom.copy_body`. Its form fields are numbered and then taken out."""
        nodes: list[Any] = [body, *body.descendants]
        are_elements = [type(node) is Element for node in nodes]
        is_element = _flags(are_elements)

        # By element.
        self.elements: list[Element] = list(compress(nodes, are_elements))
        self.number: dict[Element, int] = dict(zip(self.elements, count()))
        self.tags: list[str] = [element.tag for element in self.elements]
        # A shape is a tag with a class attribute. Pages repeat them, so each is looked at once.
        shapes = zip(
            self.tags, [element.attr("class") or "" for element in self.elements], strict=True
        )
        first_use: dict[tuple[str, str], int] = {}
        uses = np.fromiter(map(first_use.setdefault, shapes, count()), np.intp, len(self.tags))
        self.shapes = list(first_use)
        self.own = np.arange(len(self.elements))
        self.shape = (uses == self.own).cumsum()[uses] - 1
        self.parent = np.concatenate([[0], self._parents(self.elements[1:])])
        self.end = self._subtree_ends()
        self.is_block = self.tagged(BLOCK_TAGS)
        self.hidden = self._hidden()  # the elements that hide themselves
        self.fields: list[int] = np.flatnonzero(self.tagged(FIELD_TAGS)).tolist()
        for field in self.fields:
            self.elements[field].extract()

        # By piece.
        texts = compress(nodes, (~is_element).tobytes())
        self.raw_strings = list(body.strings)  # of all text nodes, as written
        strings = list(map(str.strip, self.raw_strings))
        self.pieces: list[Text] = list(compress(texts, strings))
        self.strings: list[str] = list(filter(None, strings))
        self.piece_parent = self._parents(self.pieces)
        # Its place among all text nodes.
        self.piece_rank = np.fromiter(compress(count(), strings), np.intp, len(self.strings))
        # The last element opened before it.
        self.piece_opened = is_element.cumsum()[~is_element][self.piece_rank] - 1
        self.block_around = self.nearest(self.is_block)  # by element
        owner = self.block_around[self.piece_parent]
        starts = self._starts(self.is_block, owner)
        self.piece_block = starts.cumsum() - 1

        # By block.
        self.first_piece = np.flatnonzero(starts)
        self.owner = owner[self.first_piece]  # the block-level element around it
        self.holder = self.piece_parent[self.first_piece]  # the element around its first piece
        self.opened = self.piece_opened[self.first_piece]

        # By element again: the range of blocks that start inside it.
        holds = np.bincount(self.holder, minlength=len(self.elements))
        self.first_block = np.searchsorted(self.opened, self.own)
        self.block_count = self.below(holds)
        self.last_block = self.first_block + self.block_count

    def __len__(self) -> int:
        return len(self.owner)

    def texts(self) -> list[str]:
        """The text of each block."""
        bounds = pairwise([*self.first_piece.tolist(), len(self.strings)])
        strings = self.strings
        return [strings[a] if b == a + 1 else " ".join(strings[a:b]) for a, b in bounds]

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
        return _flags([tag in tags for tag, _ in self.shapes]).take(self.shape)

    def segments(self, breaks: Array) -> Array:
        """For each piece, the number of its segment, if the text is cut around marked elements."""
        return np.asarray(self._starts(breaks, self.nearest(breaks)[self.piece_parent]).cumsum())

    def nearest(self, marked: Array) -> Array:
        """For each element, the closest marked one among itself and its ancestors, or the body."""
        return _follow(np.where(marked, self.own, self.parent))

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
        by_class = _flags([hiding_classes(classes) for _, classes in self.shapes]).take(self.shape)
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
        return np.fromiter([number[node.parent] for node in nodes], np.intp, len(nodes))

    def _subtree_ends(self) -> Array:
        last_child = self.own.copy()
        np.maximum.at(last_child, self.parent, self.own)
        return _follow(last_child) + 1


def _follow(links: Array) -> Array:
    """Where each chain of links ends. Every pass doubles the distance covered."""
    while True:
        links = links.take(links)
        links = links.take(links)
        further = links.take(links)
        if further.tobytes() == links.tobytes():
            return links
        links = further
