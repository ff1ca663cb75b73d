"""Lines of text that have a label without belonging to a page."""

from collections.abc import Iterator
from itertools import accumulate
from random import Random
from typing import NamedTuple

import wordfreq

from batchscraper.extract.verdict.phrasebook import plain_words
from batchscraper.extract.verdict.statements import title_parts
from benchmarks.verdict.samples import bucket
from benchmarks.verdict.texts import REAL, phrase_instances, written

ALWAYS = -1  # the fold of a line that is never left out
_COMMON_WORDS = 12_000
_LINES_A_LANGUAGE = 500


class Line(NamedTuple):
    fold: int
    text: str  # as plain words
    kind: str
    weight: float


def labelled_lines(seed: int, of_real_pages: list[tuple[int, str]]) -> list[Line]:
    random = Random(seed)
    plain = (Line(fold, text, REAL, 1.0) for fold, text in of_real_pages)
    return sorted({*_written(), *_phrases(random), *_common_words(random), *plain})


def _written() -> Iterator[Line]:
    """A third are left out with their fold, so that the trees also meet wording that is new."""
    for text in written():
        number = text.fold if bucket(text.heading, 3) == 0 else ALWAYS
        for line in (text.heading, *text.paragraphs):
            yield from (Line(number, part.plain, text.kind, 2.0) for part in title_parts(line))


def _phrases(random: Random) -> Iterator[Line]:
    """Instances of the phrasebook's patterns."""
    for kind, _, text in phrase_instances(random):
        yield Line(ALWAYS, plain_words(text), kind, 0.5)


def _common_words(random: Random) -> Iterator[Line]:
    """Words drawn by frequency. Without them, a language seen mostly in notices sounds like one."""
    for language in sorted(wordfreq.available_languages("small")):
        frequencies = wordfreq.get_frequency_dict(language, "small")
        words = list(frequencies)[:_COMMON_WORDS]
        weights = list(accumulate(frequencies[word] ** 0.8 for word in words))
        for _ in range(_LINES_A_LANGUAGE):
            count = random.choice((1, 2, 2, 3, 4, 6, 9))
            text = " ".join(random.choices(words, cum_weights=weights, k=count))
            yield Line(ALWAYS, plain_words(text), REAL, 1.0)
