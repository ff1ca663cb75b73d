"""The measures of a page's blocks that the model and the rules share."""

from itertools import count

import numpy as np

from batchscraper.extract.content import words
from batchscraper.extract.content.characters import Characters
from batchscraper.extract.content.folds import Folds
from batchscraper.extract.content.hints import Hints
from batchscraper.extract.content.names import ROLE_ROW, ROLES, Names, role_bits
from batchscraper.extract.dom.outline import Array, Outline
from batchscraper.extract.dom.tags import HEADING_TAGS

_TAG_ORDER = (
    *HEADING_TAGS,
    "summary",
    "dt",
    "th",
    "td",
    "dd",
    "li",
    "pre",
    "blockquote",
    "p",
    "div",
)
TAG_RANK = {tag: rank for rank, tag in enumerate(_TAG_ORDER)}
_OPENING = 60  # characters of a block whose words are looked up
# "has-sidebar" or "modal-open" on a wrapper of the page says nothing of what is in it.
_NOT_OF_WRAPPERS = role_bits(
    *("nav", "header", "footer", "aside", "form", "button", "dialog", "share", "related"),
    *("crumbs", "filter", "byline", "author", "member", "note", "formula", "quote"),
)
_SECTION_SIZE = 600


class Blocks:
    """The sizes, roles, tags and groups of a page's blocks, as arrays with a column per block.

    The outline must have one block or more.
    """

    def __init__(self, outline: Outline, hints: Hints) -> None:
        self.outline, self.hints = outline, hints
        self.number = np.arange(len(outline))
        self.folds = Folds(outline)
        self.names = Names(outline, self.folds)
        self.characters = Characters(outline.strings)
        self.size = self.total(self.characters.size)
        self.kinds = self.total(self.characters.counts)
        self.last_kind = self.characters.last_kind[np.append(outline.first_piece[1:], 0) - 1]

        by_element = np.bincount(outline.piece_parent, self.characters.size, len(outline.own))
        self.element_size = outline.below(by_element)
        self.is_wrapper = self.element_size > max(self.element_size[0] * 0.7, _SECTION_SIZE)
        bits = self.names.roles & ~(self.is_wrapper * _NOT_OF_WRAPPERS)
        bits = outline.inherited(bits)[outline.piece_parent]
        # A block has the roles that all of its text has, but is a link by degrees.
        self._role_bits = np.bitwise_and.reduceat(bits, outline.first_piece)
        role_bytes = self._role_bits.astype("<u8").view(np.uint8).reshape(-1, 8)
        self.roles = np.unpackbits(role_bytes, 1, len(ROLES), "little").T.view(bool)
        self.link_share = (
            self.total((bits >> ROLE_ROW["link"] & 1) * self.characters.size) / self.size
        )

        self.tag = outline.by_tag(TAG_RANK, len(TAG_RANK))[outline.owner]
        self.is_heading = self.tag < len(HEADING_TAGS)
        seen: dict[str, int] = {}
        self.texts = outline.texts()
        self.first_copy = np.fromiter(map(seen.setdefault, self.texts, count()), int, len(outline))
        self.words, self.word_block = words.split([text[:_OPENING] for text in self.texts])

        in_title = self.total(self.characters.shared_with(hints.title))
        self.title_share = in_title / self.total(self.characters.lengths)
        self.title_match = self.title_share * np.minimum(in_title / (len(hints.title) + 1), 1)
        # The page's own heading: an h1 that the title repeats, or the best that there is.
        score = self.title_match + 0.6 * (self.tag == 0) + 0.25 * self.is_heading
        score *= 1 - 0.3 * self.have("nav", "hidden", "dialog", "unseen", "crumbs", "footer")
        self.headline = int(score.argmax())
        self.has_headline = bool(score[self.headline] >= 0.55 and self.is_heading[self.headline])

        self.levels = self._levels()
        # Blocks at the end of the same path of shapes play the same part, as the posts of a thread.
        codes = np.floor(np.sin(np.arange(self.names.shape_count)) * 1e9)
        paths = outline.above(codes[self.names.shape])[outline.holder]
        self.group = np.sort(paths).searchsorted(paths)

    def total(self, by_piece: Array) -> Array:
        return np.asarray(np.add.reduceat(by_piece, self.outline.first_piece, axis=-1))

    def have(self, *roles: str) -> Array:
        """Whether each block has any of these roles."""
        return (self._role_bits & role_bits(*roles)).astype(bool)

    def block_of(self, elements: Array) -> Array:
        """The block of each element's first text. The elements must have text."""
        return np.asarray(
            self.outline.piece_block[self.outline.piece_opened.searchsorted(elements)]
        )

    def neighbours(self, values: Array, *steps: int) -> Array:
        """The values of the blocks that are `steps` away, or of the first or last block."""
        return values.take(np.add.outer(steps, self.number), axis=-1, mode="clip")

    def _levels(self) -> Array:
        """Four elements around each block, from its closest container to a part of the page."""
        outline = self.outline
        parent, blocks = outline.parent, outline.block_count
        size = self.element_size
        outermost = outline.nearest(blocks[parent] > blocks)  # wrappers add nothing
        up = outermost[parent]
        first = up[outermost[outline.holder]]
        section = outline.nearest((size >= _SECTION_SIZE) & (blocks > 1))[outline.holder]
        region = outline.nearest((size >= size[0] / 5) & (blocks > 1))[outline.holder]
        return np.array([first, up[first], outermost[section], outermost[region]])
