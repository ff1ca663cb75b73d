"""Boosted trees, evaluated for all blocks of a page at once."""

from dataclasses import dataclass

import numpy as np

from batchscraper.extract.dom.outline import Array

LEAVES = 16  # so that a set of leaves is one uint16
_BLOCKS_AT_ONCE = 256  # keeps the intermediate arrays in the processor's cache


@dataclass(frozen=True)
class Forest:
    """Boosted decision trees, scored in the manner of QuickScorer (Lucchese and others, 2015).

    Every split is tested. One that sends a block right rules out the leaves on its left, and
    the block's leaf is the leftmost that remains.
    """

    feature: Array  # [split, tree]
    threshold: Array  # [split, tree]: a greater value goes right
    left_leaves: Array  # [split, tree]: a bit per leaf
    value: Array  # [tree, leaf]

    def score(self, features: Array) -> Array:
        """The log-odds of each block, given a row of bytes per feature."""
        starts = range(0, features.shape[1], _BLOCKS_AT_ONCE)
        parts = [self._score(features[:, at : at + _BLOCKS_AT_ONCE]) for at in starts]
        return np.concatenate(parts, dtype=float)

    def _score(self, features: Array) -> Array:
        goes_right = features.take(self.feature, axis=0) > self.threshold[..., None]
        by_split = goes_right.astype(np.uint16)
        by_split *= self.left_leaves[..., None]
        ruled_out = np.bitwise_or.reduce(by_split, axis=0)
        leaf = np.bitwise_count(ruled_out & ~(ruled_out + 1))  # its trailing ones
        first_leaf = np.arange(0, self.value.size, LEAVES)[:, None]
        return np.asarray(self.value.take(first_leaf + leaf).sum(axis=0))


def logistic(score: Array) -> Array:
    """Log-odds as probabilities."""
    return np.asarray(1 / (1 + np.exp(-score.clip(-30, 30))))
