"""A page's tree as flat arrays, cut into blocks of text.

Elements are numbered in document order, so a subtree is a range of numbers and sums over
subtrees or ancestors are running sums. That keeps the work in numpy and out of Python loops.
"""

from itertools import compress, count, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from turbohtml import Element, Text

from batchscraper.extract.tags import BLOCK_TAGS

Array = NDArray[Any]


def _flags(values: list[bool]) -> Array:
    """The quickest way from Python's booleans to numpy's."""
    return np.frombuffer(bytearray(values), bool)


class Outline:
    """A block is a run of text that no block-level tag interrupts: a paragraph, a cell."""

    def __init__(self, body: Element) -> None:
        """`body` holds elements and text only: see `visible_body`."""
        nodes: list[Any] = [body, *body.descendants]
        are_elements = [type(node) is Element for node in nodes]
        is_element = _flags(are_elements)

        # By element.
        self.elements: list[Element] = list(compress(nodes, are_elements))
        self.number: dict[Element, int] = dict(zip(self.elements, count()))
        self.tags: list[str] = [element.tag for element in self.elements]
        self.parent = np.concatenate([[0], self._parents(self.elements[1:])])
        self.own = np.arange(len(self.elements))
        self.end = self._subtree_ends()
        self.is_block = _flags([tag in BLOCK_TAGS for tag in self.tags])

        # By piece: a text node that is not blank.
        texts = compress(nodes, (~is_element).tobytes())
        strings = list(map(str.strip, body.strings))
        self.pieces: list[Text] = list(compress(texts, strings))
        self.strings: list[str] = list(filter(None, strings))
        self.piece_parent = self._parents(self.pieces)
        # Its place among all text nodes.
        self.piece_rank = np.fromiter(compress(count(), strings), np.intp, len(self.strings))
        # The last element opened before it.
        self.piece_opened = is_element.cumsum()[~is_element][self.piece_rank] - 1
        owner = self.nearest(self.is_block)[self.piece_parent]
        blocks_opened = self.is_block.cumsum()[self.piece_opened]
        starts = np.ones(len(owner), bool)
        starts[1:] = (owner[1:] != owner[:-1]) | (blocks_opened[1:] != blocks_opened[:-1])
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
