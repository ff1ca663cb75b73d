"""What kinds of characters a text has. No word of any language is looked at."""

import unicodedata
from functools import cache

import numpy as np

from batchscraper.extract.content.outline import Array

KINDS = 12
OTHER, LETTER, CAPITAL, WIDE, DIGIT, SPACE, STOP, COMMA, COLON, ASKS, MONEY, MARK = range(KINDS)

_PUNCTUATION = {
    STOP: ".!。！।۔።։",
    COMMA: ",;，、；،؛",
    COLON: ":：",
    ASKS: "?？؟",
    MARK: "|©·•»›→…",  # these join the parts of menus, teasers and footers
}
_CATEGORIES = {"Ll": LETTER, "Lo": LETTER, "Mn": LETTER, "Mc": LETTER, "Lu": CAPITAL}
_CATEGORIES |= {"Nd": DIGIT, "Sc": MONEY}
_WIDE = ((0x3040, 0xA000), (0xAC00, 0xD7B0))  # kana, Han and Hangul
_WIDE_WORTH = 3  # letters that it takes to say as much as one wide character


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


def count_kinds(strings: list[str]) -> tuple[Array, Array, Array]:
    """A row of counts per kind with a column per string, and each string's first and last kind."""
    lengths = np.fromiter(map(len, strings), np.intp, len(strings))
    codes = np.frombuffer("".join(strings).encode("utf-32-le"), np.uint32)
    kinds = _table().take(codes, mode="clip")
    cells = np.arange(0, len(strings) * KINDS, KINDS).repeat(lengths) + kinds
    counts = np.bincount(cells, minlength=len(strings) * KINDS).reshape(-1, KINDS).T
    ends = lengths.cumsum()
    return counts, kinds[ends - lengths], kinds[ends - 1]


def size(counts: Array) -> Array:
    """How much each string says, in letters."""
    letters = counts[LETTER] + counts[CAPITAL] + counts[DIGIT]
    return np.asarray(letters + _WIDE_WORTH * counts[WIDE], float)
