"""The words in class names and ids, each as a number: its first eight letters.

That is a crude stem, and lets numpy split and look up a page's thousand words at once.
"""

import string
from collections.abc import Iterable

import numpy as np

from batchscraper.extract.dom.outline import Array

_KEY_BYTES = 8
HASH_BITS = 16
_HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)
_MASKS = np.array([(1 << 8 * length) - 1 for length in range(_KEY_BYTES + 1)], np.uint64)
_SMALL = np.uint64(0x2020202020202020)  # the bit that capitals lack
# "<" starts the words that stand for tags.
_LETTERS = bytes(c if chr(c) in f"<{string.ascii_letters}" else 0 for c in range(256))


def keys_of(words: Iterable[str]) -> Array:
    return np.array([word.encode() for word in words], f"S{_KEY_BYTES}").view("<u8")


def split(names: list[str]) -> tuple[Array, Array]:
    """The words of all `names`, also of camelCase ones, and the name that each came from."""
    joined = " ".join(["", *names, " " * _KEY_BYTES]).encode("ascii", "replace").translate(_LETTERS)
    codes = np.frombuffer(joined, np.uint8)
    is_letter, is_small = codes > 0, codes >= ord("a")
    continues = is_letter[:-1] & is_letter[1:] & (is_small[1:] | ~is_small[:-1])
    # Each word of two letters or more is a run of these.
    edges = (continues[1:] != continues[:-1]).nonzero()[0] + 1
    starts = edges[::2]
    windows: Array = np.ndarray(len(joined) - _KEY_BYTES, "<u8", joined, strides=(1,))
    keys = (windows[starts] | _SMALL) & _MASKS.take(edges[1::2] - starts + 1, mode="clip")
    spans = np.fromiter(map(len, names), np.intp, len(names)) + 1
    return keys, np.arange(len(names)).repeat(spans).take(starts)


def shares(name_of_word: Array) -> Array:
    """The weight of each word. A name of many, as utility classes make, says no more than a few."""
    return np.asarray((np.maximum(np.bincount(name_of_word), 1) ** -0.5).take(name_of_word))


class Vocabulary:
    """A hash table of keys. Of two that fall on one slot, only the later one is known."""

    def __init__(self, known: Array) -> None:
        """`known` starts with 0, which stands for unknown words."""
        self._known = known
        self._places = np.zeros(1 << HASH_BITS, np.uint16)
        self._places[hashes(known)] = np.arange(len(known))

    def look_up(self, keys: Array) -> Array:
        """The place of each key among the known ones, or 0."""
        places = self._places.take(hashes(keys)).astype(np.intp)
        return np.asarray(places * (self._known.take(places) == keys))


def hashes(keys: Array) -> Array:
    """A number of HASH_BITS for each 64-bit key."""
    mixed = keys * _HASH_FACTOR
    mixed >>= 64 - HASH_BITS
    return mixed.view(np.int64)
