"""Learned weights for the words in class names and ids, and for those that open a text."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from batchscraper.extract.content.blocks import Blocks
from batchscraper.extract.content.features import FeatureTable
from batchscraper.extract.content.words import Vocabulary, keys_of, shares
from batchscraper.extract.dom.outline import Array

PAGE_TYPES = ("article", "collection", "documentation", "forum", "listing", "product", "service")


@dataclass(frozen=True)
class Lexicon:
    """For each known word, how strongly it points to main content and to each type of page."""

    words: Array  # of names, as keys; the first is 0 and stands for unknown words
    content: Array  # [word]
    page_type: Array  # [word, type]
    text_words: Array  # of texts, such as "Share" or "Foto", in the same form
    text_content: Array  # [text word]

    @cached_property
    def _names(self) -> Vocabulary:
        return Vocabulary(self.words)

    @cached_property
    def _texts(self) -> Vocabulary:
        return Vocabulary(self.text_words)

    def features(self, blocks: Blocks, page_types: Array) -> Array:
        """Rows of bytes for the trees. `page_types` is what the method of that name gave."""
        table = FeatureTable(len(blocks.size))
        table.codes.append(self._name_scores(blocks) * 16 + 128)
        table.codes.append(self._text_scores(blocks) * 32 + 128)
        table.shares.append(table.for_all(*page_types))
        return table.as_bytes()

    def page_types(self, blocks: Blocks) -> Array:
        """How much the page's markup is like that of each of PAGE_TYPES, from about 0 to 1."""
        types = np.zeros(len(PAGE_TYPES))
        for evidence in filter(len, (blocks.names.words, keys_of(blocks.hints.words))):
            is_used = np.zeros(len(self.words), bool)
            is_used[self._names.look_up(evidence)] = True
            used = self.page_type[1:].compress(is_used[1:], axis=0)
            types += used.sum(axis=0) / (len(used) + 1) ** 0.5
        return types

    def _name_scores(self, blocks: Blocks) -> Array:
        outline, names = blocks.outline, blocks.names
        weights = self.content.take(self._names.look_up(names.words))
        by_name = np.bincount(names.word_name, weights * names.word_share, names.count)
        path = outline.above(by_name[names.shape] + by_name[names.rest])
        score = path[outline.holder]
        mean = (score * blocks.size).sum() / blocks.size.sum()
        inner = score - path[blocks.levels[:2]]
        return np.array([score, score - mean, score - score[blocks.headline], *inner])

    def _text_scores(self, blocks: Blocks) -> Array:
        outline, block, around = blocks.outline, blocks.word_block, blocks.levels[:2]
        weights = self.text_content[self._texts.look_up(blocks.words)]
        score = np.bincount(block, weights * shares(block), len(outline))
        of_heading = score[np.maximum.accumulate(blocks.number * blocks.is_heading)]
        means = outline.within(score[None], around)[0] / (outline.block_count[around] + 0.01)
        return np.array([score, of_heading, *means])
