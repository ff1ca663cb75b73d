"""The wording of walls in many languages, and where a text uses it.

Each file in phrases/ is one kind of wall, of headline that speaks against one, or of filler.
Its tables are tiers, from the most telling down:

    says     counts anywhere in a sentence
    titles   counts when it makes up a headline or a line of its own
    labels   like titles, but real pages have such lines too
    hints    only supports other evidence

A phrase is a row of words, compared without case, accents or punctuation. `(a|b c)` is a choice,
`[a|b]` an optional one, `word*` any ending, `*` any word, and `...` a gap of a few words.
"""

import re
import tomllib
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from batchscraper.extract.verdict.vendors import DATA, signatures

# Thai, kana, Han and Hangul: each character is treated as a word.
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_ACCENTS = re.compile("[\u0300-\u036f\u064b-\u065f\xad]")
_WORD = re.compile(r"(?:[^\W_]|[\u0900-\u0963\u0981-\u0d7f\u0e00-\u0e7f])+")
_STROKES = str.maketrans("ıłđø", "ildo")
_ASCII_WORDS = bytes(code if chr(code).isalnum() else ord(" ") for code in range(256))
_SLOT = re.compile(r"\([^)]*\)|\[[^\]]*\]|\S+")
_GAP = "(?:.{0,60}? )??"
_KEY_LENGTH = 4


def plain_words(text: str) -> str:
    """The text's words, without case, accents or punctuation."""
    text = text.casefold()
    if text.isascii():
        return " ".join(text.encode().translate(_ASCII_WORDS).decode().split())
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).translate(_STROKES)
    text = _UNSPACED.sub(r" \g<0> ", unicodedata.normalize("NFC", bare))
    return " ".join(_WORD.findall(text))


def size_of(text: str) -> int:
    """Length in characters, with those that stand for a whole syllable counted twice."""
    return len(text) if text.isascii() else len(text) + _UNSPACED.subn("", text)[1]


@dataclass(frozen=True)
class Phrase:
    """A row of words, in the syntax above."""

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
        rarest = max(map(_longest_words, self._required()), key=lambda words: min(map(len, words)))
        return {word[:_KEY_LENGTH] for word in rarest}

    @cached_property
    def needs(self) -> list[frozenset[str]]:
        """More such sets. They rule out most texts before the pattern is compiled or run."""
        return [
            frozenset(word[:_KEY_LENGTH] for word in words)
            for slot in self._required()
            for words in [_longest_words(slot)]
            if "*" not in slot or min(map(len, words)) >= _KEY_LENGTH
        ]

    def _required(self) -> list[str]:
        slots = _SLOT.findall(self.written)
        return [slot for slot in slots if slot[0] != "[" and slot not in ("...", "*")]


class Match(NamedTuple):
    """One use of a phrase in a text."""

    phrase: Phrase
    words: range  # positions among the words of the text


def find_phrases(plain: str, kind: str | None = None) -> list[Match]:
    """Every use in `plain_words` of the phrases of one kind, or of all but filler."""
    phrases, index = _index(kind)
    keys = {word[:_KEY_LENGTH] for word in plain.split()}
    if index.keys().isdisjoint(keys):
        return []
    padded = f" {plain} "
    matches = []
    for number in sorted({n for key in index.keys() & keys for n in index[key]}):
        phrase = phrases[number]
        if any(map(keys.isdisjoint, phrase.needs)):
            continue
        for found in phrase.pattern.finditer(padded):
            start = padded.count(" ", 1, found.start())
            matches.append(Match(phrase, range(start, start + found[0].count(" "))))
    return matches


def all_phrases() -> list[Phrase]:
    names = sorted(file.name for file in (DATA / "phrases").iterdir())
    kinds = [name.removesuffix(".toml") for name in names if name.endswith(".toml")]
    vendors = [Phrase(s.kind, "says", says, s.vendor) for s in signatures() for says in s.says]
    return [*vendors, *(phrase for kind in kinds for phrase in _phrases_of(kind))]


@cache
def _phrases_of(kind: str) -> list[Phrase]:
    tiers = tomllib.loads((DATA / "phrases" / f"{kind}.toml").read_text(encoding="utf-8"))
    return [
        Phrase(kind, tier, written)
        for tier, languages in tiers.items()
        for phrases in languages.values()
        for written in phrases
    ]


@cache
def _index(kind: str | None) -> tuple[list[Phrase], dict[str, list[int]]]:
    # Filler is in nearly every sentence, and seldom needed.
    phrases = _phrases_of(kind) if kind else [p for p in all_phrases() if p.kind != "filler"]
    index = defaultdict(list)
    for number, phrase in enumerate(phrases):
        for key in phrase.index_keys():
            index[key].append(number)
    return phrases, dict(index)


def _longest_words(slot: str) -> list[str]:
    return [max(plain_words(choice).split(), key=len) for choice in slot.strip("()").split("|")]


def _expression(choice: str) -> str:
    return " ".join(plain_words(word) + r"\S{0,24}" * word.endswith("*") for word in choice.split())
