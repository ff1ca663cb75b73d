"""Comparing the words of an address with those of a page, whatever their accents and endings."""

import re
import string
import unicodedata
from collections.abc import Sequence

from batchscraper.extract.identity.vocabulary import FILLER

HALF = 0.5  # the share of words that decides whether two names agree
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
# In scripts without spaces, each pair of characters stands for a word.
_WORD = re.compile(rf"[{_UNSPACED}]{{1,2}}|\d+|[^\W\d_{_UNSPACED}]+")
_ACCENTS = re.compile("[\u0300-\u036f]")
_PLAIN_LETTERS = {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "a", "œ": "o"}
_DIGITS, _LETTERS = frozenset(string.digits), frozenset(string.ascii_lowercase)
_BOTH = _DIGITS | _LETTERS
_STEM = 5
_SHORTEST_PART = 4  # of a compound


def fold(text: str) -> str:
    """In lower case, and without accents."""
    text = text.casefold()
    if text.isascii():
        return text
    text = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    for letter, plain in _PLAIN_LETTERS.items():  # many times faster than translate()
        text = text.replace(letter, plain)
    return text


def keywords(text: str) -> list[str]:
    """The distinct words and numbers of a slug or title that can tell it from another."""
    found = dict.fromkeys(_WORD.findall(fold(text)))
    return [
        word
        for word in found
        if word not in FILLER and (len(word) > 2 or word.isdigit() or not word.isascii())
    ]


class Text:
    """A text in which words are looked up."""

    def __init__(self, *parts: str) -> None:
        self._text = _without_umlauts(fold(" ".join(parts)))

    def has(self, word: str) -> bool:
        word = _without_umlauts(word)
        if word.isdigit():
            return _stands_apart(word, self._text, _DIGITS, _DIGITS)
        if len(word) >= _SHORTEST_PART or not word.isascii():
            return word[: max(_STEM, len(word) - 3)] in self._text
        return _stands_apart(word, self._text, _LETTERS, frozenset())

    def has_code(self, code: str) -> bool:
        """Whether an id stands in it whole."""
        return _stands_apart(_without_umlauts(code), self._text, _BOTH, _BOTH)

    def share_of(self, words: Sequence[str]) -> float:
        return sum(map(self.has, words)) / len(words) if words else 0.0


def _stands_apart(part: str, text: str, before: frozenset[str], after: frozenset[str]) -> bool:
    """Whether it occurs without these neighbours. A pattern would be compiled for every id."""
    start = text.find(part)
    while start >= 0:
        end = start + len(part)
        if text[start - 1 : start] not in before and text[end : end + 1] not in after:
            return True
        start = text.find(part, start + 1)
    return False


def _without_umlauts(text: str) -> str:
    """Slugs spell ü as u or as ue."""
    return text.replace("ae", "a").replace("oe", "o").replace("ue", "u")
