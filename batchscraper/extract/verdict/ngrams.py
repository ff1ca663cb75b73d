"""Hashed character n-grams: how the verdict's model reads wording in any script."""

import re
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from batchscraper.extract.dom.outline import Array

BUCKETS = 1 << 19
_SHORTEST, _LONGEST = 3, 7
# An odd multiplier for each place in an n-gram. The hash is the top bits of the sum of products.
_MIX = np.array([[pow(0x9E3779B1, place + 1, 1 << 32)] for place in range(_LONGEST)], np.uint32)
_SHIFT = 32 - (BUCKETS - 1).bit_length()
STEPS = 16  # weights are bytes, in steps of a sixteenth
_NUMBER = re.compile(r"\b(?![45]\d\d\b)\d+")  # only a status code means anything


class Ngrams(NamedTuple):
    """The n-grams of some lines, by the character that they start at."""

    buckets: Array  # [length, character]; bucket 0 takes those that run past their line
    starts: Array  # the first character of each line
    lengths: Array  # of each line, in characters

    @classmethod
    def of(cls, lines: list[str]) -> "Ngrams":
        """`lines` come from `plain_words`, and there is at least one."""
        text = _NUMBER.sub("0", "".join(f" {line} \n" for line in lines))
        codes = (text + "\n" * _LONGEST).encode("utf-32-le")
        # Each row is the text, one character further on.
        windows = np.ndarray((_LONGEST, len(text)), np.uint32, codes, strides=(4, 4))
        hashes, whole = windows * _MIX, windows != ord("\n")
        for row in range(1, _LONGEST):
            hashes[row] += hashes[row - 1]
            whole[row] &= whole[row - 1]
        bounds = np.array([0, *accumulate(len(line) + 1 for line in text.split("\n")[:-1])])
        buckets = (hashes[_SHORTEST - 1 :] >> _SHIFT) * whole[_SHORTEST - 1 :]
        return cls(buckets, bounds[:-1], bounds[1:] - bounds[:-1])

    def scores(self, weights: Array) -> Array:
        """For each line, its n-grams' rows of `weights`, summed, over the root of its length.

        A table with fewer rows than there are buckets shares each among several.
        """
        rows = weights.take(self.buckets & (len(weights) - 1), axis=0).sum(axis=0, dtype=np.float32)
        sums = np.add.reduceat(rows, self.starts)
        return np.asarray(sums / (STEPS * np.sqrt(self.lengths))[:, None])
