"""Counts of letters, digits and punctuation in texts, which work in any language."""

import unicodedata
from functools import cache

import numpy as np

from batchscraper.extract.content.words import HASH_BITS, hashes
from batchscraper.extract.dom.outline import Array

KINDS = 12
OTHER, LETTER, CAPITAL, WIDE, DIGIT, SPACE, STOP, COMMA, COLON, QUESTION, MONEY, MARK = range(KINDS)

_PUNCTUATION = {
    STOP: ".!。！।۔።։",
    COMMA: ",;，、；،؛",
    COLON: ":：",
    QUESTION: "?？؟",
    MARK: "|©·•»›→…",  # these join the parts of menus, teasers and footers
}
_CATEGORIES = {"Ll": LETTER, "Lo": LETTER, "Mn": LETTER, "Mc": LETTER, "Lu": CAPITAL}
_CATEGORIES |= {"Nd": DIGIT, "Sc": MONEY}
_WIDE = ((0x3040, 0xA000), (0xAC00, 0xD7B0))  # kana, Han and Hangul
_WIDE_WEIGHT = 3  # letters that it takes to say as much as one wide character


@cache
def _table() -> Array:
    table = np.zeros(0x10000, np.uint8)
    table[:0x2100] = [_CATEGORIES.get(unicodedata.category(chr(c)), OTHER) for c in range(0x2100)]
    for start, end in _WIDE:
        table[start:end] = WIDE
    table[[ord(" "), 0xA0]] = SPACE
    for kind, characters in _PUNCTUATION.items():
        table[list(map(ord, characters))] = kind
    return table


class Characters:
    """Character counts of several strings, none of them empty."""

    def __init__(self, strings: list[str]) -> None:
        lengths = np.fromiter(map(len, strings), np.intp, len(strings))
        ends = lengths.cumsum()
        self._starts = ends - lengths
        codes = _codes("".join(strings))
        self._runs = _runs(codes)
        kinds = _table().take(codes, mode="clip")
        self.last_kind = kinds[ends - 1]
        cells = np.arange(0, len(strings) * KINDS, KINDS).repeat(lengths) + kinds
        self.counts = np.bincount(cells, minlength=len(strings) * KINDS).reshape(-1, KINDS).T
        self.lengths = lengths
        letters = self.counts[LETTER] + self.counts[CAPITAL] + self.counts[DIGIT]
        self.size = (
            letters + _WIDE_WEIGHT * self.counts[WIDE] + 0.01
        )  # how much it says, in letters

    def shared_with(self, text: str) -> Array:
        """For each string, how many of its runs of four characters `text` has too."""
        has = np.zeros(1 << HASH_BITS, bool)
        has[_runs(_codes(text))] = True
        return np.asarray(np.add.reduceat(has.take(self._runs), self._starts, dtype=np.int32))


def _codes(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)


def _runs(codes: Array) -> Array:
    """A hash of the four characters from each position on, blind to Latin capitals."""
    small = np.zeros(len(codes) + 3, np.uint16)
    np.bitwise_or(codes, 0x20, out=small[:-3], casting="unsafe")
    return hashes(np.ndarray(len(codes), "<u8", small, strides=(2,)))
