"""The wording of walls in many languages, and where a text uses it.

Each file in phrases/ is one kind of wall, or of headline that speaks against one.
Its tables are tiers, from the most telling down:

    says     counts anywhere in a sentence
    titles   counts when it makes up a headline or a line of its own
    labels   like titles, but real pages have such headlines too
    hints    only supports other evidence

A phrase is a row of words, compared without case, accents or punctuation. `(a|b c)` is a choice,
`[a|b]` an optional one, `word*` any ending, `*` any word, and `...` a gap of a few words.
"""

import re
import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from batchscraper.extract.verdict.vendors import DATA, signatures

# Thai, kana, Han and Hangul: each character is treated as a word.
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_ACCENTS = re.compile("[\u0300-\u036f\u064b-\u065f\xad]")
_WORD = re.compile(r"(?:[^\W_]|[\u0900-\u0963\u0981-\u0d7f\u0e00-\u0e7f])+")
_SLOT = re.compile(r"\([^)]*\)|\[[^\]]*\]|\S+")
_GAP = "(?:.{0,60}? )??"
_KEY_LENGTH = 4


def fold(text: str) -> str:
    """The text's words, without case, accents or punctuation."""
    text = text.casefold()
    if not text.isascii():
        bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).replace("ı", "i")
        text = _UNSPACED.sub(r" \g<0> ", unicodedata.normalize("NFC", bare))
    return " ".join(_WORD.findall(text))


def size_of(text: str) -> int:
    """Length in characters, with those that stand for a whole syllable counted twice."""
    return len(text) if text.isascii() else len(text) + _UNSPACED.subn("", text)[1]


@dataclass(frozen=True)
class Phrase:
    kind: str
    tier: str
    written: str
    vendor: str | None = None

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """Compiled on first use. Every repeat is bounded, so matching time is linear."""
        parts = []
        for slot in _SLOT.findall(self.written):
            choices = "|".join(map(_expression, slot.strip("()[]").split("|")))
            parts.append(_GAP if slot == "..." else f"(?:(?:{choices}) ){'?' * (slot[0] == '[')}")
        return re.compile(f"(?<= ){''.join(parts)}")

    def index_keys(self) -> set[str]:
        """Beginnings of words, one of which every matching text has."""
        slots = [
            [max(fold(choice).split(), key=len) for choice in slot.strip("()").split("|")]
            for slot in _SLOT.findall(self.written)
            if slot[0] != "[" and slot not in ("...", "*")
        ]
        rarest = max(slots, key=lambda words: min(map(len, words)))
        return {word[:_KEY_LENGTH] for word in rarest}


class Match(NamedTuple):
    phrase: Phrase
    words: range  # positions among the words of the folded text


def find_phrases(folded: str) -> list[Match]:
    """Every use of a phrase in a folded text, in the order of the phrasebook."""
    phrases, index = _phrasebook()
    candidates = {n for word in folded.split() for n in index.get(word[:_KEY_LENGTH], ())}
    padded = f" {folded} "
    return [
        Match(phrases[n], range(start, start + found[0].count(" ")))
        for n in sorted(candidates)
        for found in phrases[n].pattern.finditer(padded)
        for start in [padded.count(" ", 1, found.start())]
    ]


def all_phrases() -> Iterator[Phrase]:
    for signature in signatures():
        for written in signature.says:
            yield Phrase(signature.kind, "says", written, signature.vendor)
    files = [file for file in (DATA / "phrases").iterdir() if file.name.endswith(".toml")]
    for file in sorted(files, key=lambda file: file.name):
        kind = file.name.removesuffix(".toml")
        for tier, languages in tomllib.loads(file.read_text(encoding="utf-8")).items():
            for phrases in languages.values():
                yield from (Phrase(kind, tier, written) for written in phrases)


@cache
def _phrasebook() -> tuple[list[Phrase], dict[str, list[int]]]:
    phrases = list(all_phrases())
    index = defaultdict(list)
    for number, phrase in enumerate(phrases):
        for key in phrase.index_keys():
            index[key].append(number)
    return phrases, dict(index)


def _expression(choice: str) -> str:
    return " ".join(fold(word) + r"\S{0,24}" * word.endswith("*") for word in choice.split())
