"""Repairs the words of a PDF that its line ends, kerning and accents took apart."""

import re
import unicodedata
from collections.abc import Iterable

BROKEN = "\ufdd0"  # stands for a hyphen at the end of a line; Unicode reserves it for such use

_WORD = re.compile(r"\w+(?:-\w+)*")
_BROKEN_WORD = re.compile(rf"(?<![\w-])([\w-]*+){BROKEN}(\w*+)")
_COMBINING = "\u0301\u0300\u0308\u0302\u0303\u030c\u0306\u030a\u0307\u030b\u0304\u0327"
_ACCENTS = dict(zip("´`¨ˆ˜ˇ˘˚˙˝¯¸", _COMBINING, strict=True))
# A grave accent is also a backtick, and an acute one an apostrophe: "it´s".
_LOOSE_ACCENT = re.compile(
    r"([¨ˆ˜ˇ˘˚˙˝¯¸]|´(?!(?:s|t|d|m|ll|re|ve)\b)|(?<=[^\W\d_])`(?=[aeiouıAEIOU])| `(?=a\b))"
    r"([^\W\d_])"
)


class Vocabulary:
    """The words that a document spells out in full, which decide what a line's last hyphen is."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._words: set[str] = set()
        for line in lines:
            whole = _BROKEN_WORD.sub("", line) if BROKEN in line else line
            self._words.update(_WORD.findall(whole.lower()))

    def joined(self, text: str) -> str:
        """The text with each broken word in one piece."""
        if BROKEN not in text:
            return text
        return _BROKEN_WORD.sub(lambda word: self.join(word[1], word[2]), text).replace(BROKEN, "")

    def join(self, start: str, end: str) -> str:
        """Only a plain word loses the hyphen: not AB-1234, non-EU or state-of-the-art."""
        is_plain = start.isalpha() and end.isalpha() and start.isupper() == end.isupper()
        if f"{start}-{end}".lower() in self._words:
            return f"{start}-{end}"
        if (start + end).lower() in self._words or (is_plain and not end[0].isupper()):
            return start + end
        return f"{start}-{end}"


def with_accents(text: str) -> str:
    """Put each accent that was drawn on its own on the letter after it."""
    return _LOOSE_ACCENT.sub(_accented, text)


def _accented(match: re.Match[str]) -> str:
    space, accent = match[1][:-1], _ACCENTS[match[1][-1]]
    letter = unicodedata.normalize("NFC", match[2].replace("ı", "i") + accent)
    return space + letter if len(letter) == 1 else match[0]
