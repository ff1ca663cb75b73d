"""Comparing the words of an address with those of a page, whatever their accents and endings."""

import re
import unicodedata
from collections.abc import Sequence

from batchscraper.extract.identity.vocabulary import FILLER

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
# In scripts without spaces, each pair of characters stands for a word.
_WORD = re.compile(rf"[{_UNSPACED}]{{1,2}}|\d+|[^\W\d_{_UNSPACED}]+")
_ACCENTS = re.compile("[\u0300-\u036f]")
_PLAIN_LETTERS = {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "a", "œ": "o"}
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


def telling_words(text: str) -> list[str]:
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
            return word in self._text and bool(re.search(rf"(?<!\d){word}(?!\d)", self._text))
        if len(word) >= _SHORTEST_PART or not word.isascii():
            return word[: max(_STEM, len(word) - 3)] in self._text
        return word in self._text and bool(re.search(rf"(?<![a-z]){word}", self._text))

    def has_code(self, code: str) -> bool:
        """Whether an id stands in it whole."""
        pattern = rf"(?<![a-z\d]){re.escape(_without_umlauts(code))}(?![a-z\d])"
        return _without_umlauts(code) in self._text and bool(re.search(pattern, self._text))

    def share_of(self, words: Sequence[str]) -> float:
        return sum(map(self.has, words)) / len(words) if words else 0.0


def _without_umlauts(text: str) -> str:
    """Slugs spell ü as u or as ue."""
    return text.replace("ae", "a").replace("oe", "o").replace("ue", "u")
