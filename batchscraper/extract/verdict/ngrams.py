"""Hashed character n-grams: how the verdict's model reads wording in any script."""

import re
from typing import NamedTuple

import numpy as np

from batchscraper.extract.dom.outline import Array

BUCKETS = 1 << 19
_SHORTEST, _LONGEST = 3, 5
_MIX = np.uint32(0x9E3779B1)
_SHIFT = 32 - (BUCKETS - 1).bit_length()
_NUMBER = re.compile(r"\b(?![45]\d\d\b)\d+")  # only a status code means anything


class Ngrams(NamedTuple):
    """The n-grams of some lines, by the character that they start at."""

    buckets: Array  # [length, character]; bucket 0 takes those that run past their line
    starts: Array  # the first character of each line
    lengths: Array  # of each line, in characters

    @classmethod
    def of(cls, lines: list[str]) -> "Ngrams":
        """`lines` are folded, and there is at least one."""
        text = _NUMBER.sub("0", "".join(f" {line} \n" for line in lines))
        codes = np.frombuffer((text + "\n" * _LONGEST).encode("utf-32-le"), np.uint32)
        inside = codes != ord("\n")
        size = len(text)
        ends = np.flatnonzero(~inside[:size]) + 1
        hashes, whole, rows = np.zeros(size, np.uint32), inside[:size], []
        for offset in range(_LONGEST):
            hashes = (hashes ^ codes[offset : size + offset]) * _MIX
            whole = whole & inside[offset : size + offset]
            if offset + 1 >= _SHORTEST:
                rows.append((hashes >> _SHIFT) * whole)
        starts = np.concatenate([[0], ends[:-1]])
        return cls(np.array(rows), starts, ends - starts)

    def scores(self, weights: Array) -> Array:
        """For each line, its n-grams' rows of `weights`, summed, over the root of its length.

        A table with fewer rows than there are buckets shares each among several.
        """
        rows = weights.take(self.buckets & (len(weights) - 1), axis=0).sum(axis=0, dtype=np.float32)
        return np.asarray(np.add.reduceat(rows, self.starts) / np.sqrt(self.lengths)[:, None])
