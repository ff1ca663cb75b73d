"""The words in class names and ids, each as a number: its first eight letters.

That is a crude stem, and lets numpy split and look up a page's thousand words at once.
"""

import string
from collections.abc import Iterable

import numpy as np

from batchscraper.extract.dom.outline import Array

_KEY_BYTES = 8
_MASKS = np.array([(1 << 8 * length) - 1 for length in range(_KEY_BYTES + 1)], np.uint64)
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
    starts = np.flatnonzero(is_letter[1:] & ~continues) + 1
    lengths = np.flatnonzero(is_letter[:-1] & ~continues) + 1 - starts
    is_word = lengths > 1
    starts, lengths = starts[is_word], lengths[is_word]
    windows: Array = np.ndarray(len(joined) - _KEY_BYTES, "<u8", joined.lower(), strides=(1,))
    name_ends = (np.fromiter(map(len, names), np.intp, len(names)) + 1).cumsum()
    return windows[starts] & _MASKS.take(lengths, mode="clip"), name_ends.searchsorted(starts)


def shares(name_of_word: Array) -> Array:
    """The weight of each word. A name of many, as utility classes make, says no more than a few."""
    return np.asarray((np.maximum(np.bincount(name_of_word), 1) ** -0.5).take(name_of_word))


def look_up(known: Array, keys: Array) -> Array:
    """The place of each key in `known`, which is sorted and starts with 0 for unknown words."""
    places = known.searchsorted(keys, "right") - 1
    return np.asarray(places * (known[places] == keys))
