"""Learned weights for the words in class names and ids."""

from dataclasses import dataclass

import numpy as np

from batchscraper.extract.content.blocks import Blocks
from batchscraper.extract.content.features import FeatureTable
from batchscraper.extract.content.words import keys_of, look_up
from batchscraper.extract.dom.outline import Array


@dataclass(frozen=True)
class Lexicon:
    """For each known word, how strongly it points to main content and to each type of page."""

    words: Array  # sorted keys; the first is 0 and stands for unknown words
    content: Array  # [word]
    page_type: Array  # [word, type]

    def features(self, blocks: Blocks) -> Array:
        outline, names = blocks.outline, blocks.names
        words = look_up(self.words, names.words)
        by_name = np.bincount(names.word_name, self.content[words] * names.word_share, names.count)
        own = by_name[names.shape] + by_name[names.rest]
        path = outline.above(own)
        score = path[outline.holder]
        scores = [
            score,
            score - (score * blocks.size).sum() / blocks.size.sum(),
            score - score[blocks.headline],
            *(score - path[blocks.levels[:2]]),
        ]
        types = np.zeros(self.page_type.shape[1])
        for evidence in (words, look_up(self.words, keys_of(blocks.hints.words))):
            used = np.flatnonzero(np.bincount(evidence, minlength=1)[1:]) + 1
            types += self.page_type[used].sum(axis=0) / np.sqrt(len(used) + 1)
        table = FeatureTable(len(score))
        table.codes.append(np.array(scores) * 16 + 128)
        table.shares.append(table.for_all(*types))
        return table.as_bytes()
