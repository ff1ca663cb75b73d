"""Model-written notices and short real texts. No figure is ever measured on them.

Each file in written/ is a language. Under each kind of wall, and under `real`, a line is one text:

    Heading | A paragraph. | [A link or a button]
"""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random

from batchscraper.extract.verdict.classifier import KINDS
from batchscraper.extract.verdict.phrasebook import all_phrases
from benchmarks.verdict.samples import FOLDS, bucket

REAL = "real"
_CHOICE = re.compile(r"[(\[]([^)\]]*)[)\]]")

# Pages that people write to try something out. They speak of pages and sites, as notices do.
_THING = "(page|page|site|website|web page|domain|server|document|content|text|file|link|item|post)"
_WHICH = "(||||test|example|sample|demo|first|second|other|new|old|main|real|plain|local|small)"
_TRIAL_HEADINGS = (
    f"{_WHICH} {_THING} (|||1|2|17|one|A|B)",
    "(Hello|Hi|Welcome|Home|Start|Test|Title|Heading|Example|Index|Info|OK|One|A|X|Foo|Notes)",
)
_TRIAL_TEXTS = (
    f"(This is|Here is|Welcome to|You are on|You have reached) (the|a|my|our) {_WHICH} {_THING}.",
    f"(This|The|Our) {_THING} (is|is here|exists|is used|is meant) for (tests|examples|you|use).",
    f"(This|The) {_THING} (has|holds|shows|is about) (some text|a list|a few words|our prices).",
    f"(Text|Body|Content|Some words|The text|More) (of|on|for) (the|this|) {_THING} (|3).",
    f"{_WHICH} {_THING} (|4|here|follows)",
    "",
)
_TRIALS = 250


@dataclass(frozen=True)
class Written:
    kind: str
    language: str
    heading: str
    parts: tuple[str, ...]

    @property
    def fold(self) -> int:
        return bucket(f"{self.heading} {self.parts}", FOLDS)

    @property
    def paragraphs(self) -> list[str]:
        return [part for part in self.parts if not part.startswith("[")]


def written() -> list[Written]:
    texts = []
    for path in sorted(Path(__file__).with_name("written").glob("*.toml")):
        for kind, lines in tomllib.loads(path.read_text(encoding="utf-8")).items():
            for line in lines.splitlines():
                heading, *parts = (part.strip() for part in line.split("|"))
                texts.append(Written(kind, path.stem, heading, tuple(parts)))
    return texts + list(_trial_pages())


def phrase_instances(random: Random) -> Iterator[tuple[str, str, str]]:
    """Texts that fit the patterns of walls, each after its kind and its tier."""
    for phrase in all_phrases():
        if phrase.kind in KINDS and phrase.tier in ("says", "titles"):
            for _ in range(min(2 * phrase.written.count("|") + 1, 40)):
                text = instance_of(phrase.written, random).replace("... ", "").replace("*", "")
                yield phrase.kind, phrase.tier, text


def instance_of(pattern: str, random: Random) -> str:
    """A text in which one choice stands for each `(a|b)` and `[a|b]`."""
    return " ".join(_CHOICE.sub(lambda group: random.choice(group[1].split("|")), pattern).split())


def _trial_pages() -> Iterator[Written]:
    random = Random(0)
    for _ in range(_TRIALS):
        heading, text = (
            instance_of(random.choice(patterns), random).capitalize()
            for patterns in (_TRIAL_HEADINGS, _TRIAL_TEXTS)
        )
        yield Written(REAL, "en", heading, (text,) if text else ())
