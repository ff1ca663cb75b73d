"""Turns captured and synthetic pages into training examples."""

import pickle
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from random import Random

import numpy as np
from scipy import sparse

from batchscraper.extract.dom import Dom
from batchscraper.extract.dom.outline import Array
from batchscraper.extract.loader import load_page
from batchscraper.extract.page import Page
from batchscraper.extract.verdict.addresses import Route
from batchscraper.extract.verdict.evidence import evidence_of
from batchscraper.extract.verdict.features import Lines
from batchscraper.extract.verdict.glance import LONGEST_WALL
from batchscraper.extract.verdict.ngrams import BUCKETS, Ngrams
from batchscraper.extract.verdict.pages import searched_markup, thin_page
from batchscraper.extract.verdict.phrasebook import plain_words
from batchscraper.extract.verdict.statements import ThinPage
from batchscraper.model.capture import Capture
from batchscraper.model.outcomes import PageError
from benchmarks.verdict.cuts import SHELLS, cuts_of
from benchmarks.verdict.parts import Donor, frame_of
from benchmarks.verdict.samples import FOLDS, ORDINARY, SHORT, Sample
from benchmarks.verdict.synthetic import Composer
from benchmarks.verdict.texts import REAL, written

CACHE_HELP = "a file that keeps the examples; delete it when texts or evidence change"
ROUNDS = 3  # pages made of each written text
# How many lines of a real page are taken as lines that give no notice.
_LINES = {SHORT: 60, ORDINARY: 12}
_CUTS = {SHORT: 4, ORDINARY: 1}
# The labels that differ from the model's kinds.
KIND_OF_LABEL = {
    **dict.fromkeys(("coming_soon", "suspended", "default_page"), "parked"),
    "challenge": "bot_challenge",
    "js_shell": "needs_browser",
}


@dataclass
class Example:
    kind: str
    fold: int
    lines: Lines
    sample: Sample | None = None  # None if it is synthetic


@dataclass
class Examples:
    pages: list[Example]
    plain_lines: list[tuple[int, str]]  # a fold, and a plain line of a real page

    def without(self, fold: int) -> "Examples":
        return Examples(
            [page for page in self.pages if page.fold != fold],
            [line for line in self.plain_lines if line[0] != fold],
        )


def development_examples(samples: list[Sample], cache: Path | None) -> Examples:
    """The examples of the sites that are not set aside."""
    if cache and cache.exists():
        return pickle.loads(cache.read_bytes())
    examples = examples_of([sample for sample in samples if not sample.is_set_aside])
    if cache:
        cache.write_bytes(pickle.dumps(examples))
    return examples


def examples_of(samples: list[Sample]) -> Examples:
    examples = Examples([], [])
    donors: list[list[Donor]] = [[] for _ in range(FOLDS)]
    for sample in samples:
        capture = sample.capture()
        try:
            page = load_page(capture, capture.body).page
        except PageError:
            continue
        if not page.dom or not (thin := thin_page(page, page.dom, 10**5)):
            continue
        kind = KIND_OF_LABEL.get(sample.kind, sample.kind) if sample.is_junk else REAL
        if kind not in ("paywall", "needs_browser"):  # rules find those
            examples.pages += _example(kind, sample.fold, page, thin, sample)
        if kind == REAL:
            rest = Random(sample.name).sample(thin.body, min(len(thin.body), _LINES[sample.kind]))
            lines = (*thin.title, *thin.lead, *rest)
            examples.plain_lines += [(sample.fold, line.plain[:150]) for line in lines]
            donors[sample.fold] += _donor(page.dom, thin)
            for sort, cut in cuts_of(page, thin, f"train {sample.name}", _CUTS[sample.kind]):
                if sort not in SHELLS:
                    examples.pages += _made(REAL, sample.fold, cut)
    for fold in range(FOLDS):
        composer = Composer([text for text in written() if text.fold == fold], donors[fold], fold)
        for kind, capture in composer.pages(ROUNDS):
            examples.pages += _made(kind, fold, capture)
        examples.plain_lines += [(fold, plain_words(line)) for line in composer.topics]
    return examples


def _made(kind: str, fold: int, capture: Capture) -> list[Example]:
    source = capture.body.decode()
    page = Page(capture, "html", source, dom := Dom(source), capture.url, None, "")
    # A frame that keeps much text of its own would make a wall a real page.
    thin = thin_page(page, dom, LONGEST_WALL if kind == REAL else 1500)
    return _example(kind, fold, page, thin) if thin else []


def _example(
    kind: str, fold: int, page: Page, thin: ThinPage, sample: Sample | None = None
) -> list[Example]:
    if thin.size > LONGEST_WALL:
        return []
    evidence = evidence_of(thin, page.dom, Route(page.capture), searched_markup(thin, page.dom))
    return [Example(kind, fold, Lines(evidence), sample)] if evidence.lines else []


def _donor(dom: Dom, thin: ThinPage) -> list[Donor]:
    if not thin.heading or not thin.title:
        return []
    after = [line for line in thin.body if line.position > thin.lead[0].position]
    sentences = [line.text[:300] for line in after if line.size > 30 and not line.block.heading]
    name = min((part.text for part in thin.title), key=len)[:40]
    return [Donor(frame_of(dom), name, thin.heading.text[:150], sentences[:12])] * bool(sentences)


def matrix_of(ngrams: Ngrams) -> sparse.csr_matrix:
    """A row for each line, whose product with weights is what `Ngrams.scores` gives."""
    line = np.repeat(np.arange(len(ngrams.lengths)), ngrams.lengths)
    inside = ngrams.buckets > 0
    rows = np.broadcast_to(line, inside.shape)[inside]
    values = (1 / np.sqrt(ngrams.lengths)).astype(np.float32)[rows]
    return sparse.csr_matrix((values, (rows, ngrams.buckets[inside])), (line[-1] + 1, BUCKETS))


def summing(weights: list[Array]) -> sparse.csr_matrix:
    """The matrix that sums the lines of each page, given the weights of each page's lines."""
    bounds = np.cumsum([0, *map(len, weights)])
    matrix = sparse.csr_matrix((np.concatenate(weights), np.arange(bounds[-1]), bounds))
    matrix.eliminate_zeros()
    return matrix


def by_page(values: Array, pages: list[Example]) -> list[Array]:
    """A value for each line of all the pages, cut into an array for each page."""
    bounds = np.cumsum([0, *(len(page.lines.role) for page in pages)])
    return [values[start:end] for start, end in pairwise(bounds)]
