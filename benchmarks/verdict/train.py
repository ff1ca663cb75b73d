"""Builds the verdict's model: python -m benchmarks.verdict.train DATA. It is seeded."""

import warnings
from argparse import ArgumentParser
from pathlib import Path

import lightgbm
import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from batchscraper.extract.content.forest import LEAVES
from batchscraper.extract.dom.outline import Array
from batchscraper.extract.verdict import classifier
from batchscraper.extract.verdict.classifier import KINDS, Model
from batchscraper.extract.verdict.evidence import Role
from batchscraper.extract.verdict.ngrams import STEPS, Ngrams
from benchmarks.boosting import as_forest
from benchmarks.verdict.examples import (
    CACHE_HELP,
    Example,
    Examples,
    by_page,
    development_examples,
    matrix_of,
    summing,
)
from benchmarks.verdict.lines import ALWAYS, labelled_lines
from benchmarks.verdict.samples import SHORT, load
from benchmarks.verdict.texts import REAL

SEED = 1
_REFUSAL_COST = 3  # in walls passed, since the data has fewer short real pages than the web
_LINE_C, _OPENING_C, _KIND_C = 6.0, 3.0, 10.0
_SYNTHETIC_WEIGHT, _SYNTHETIC_OPENING_WEIGHT = 0.03, 0.48
_SCARCE_WEIGHT = 3
_SELDOM_CAPTURED = ("login_wall", "consent_wall", "captcha")
_KIND_BUCKETS = 1 << 16
_TREES = 600
_PARAMETERS = {
    "objective": "binary",
    "num_leaves": LEAVES,
    "learning_rate": 0.03,
    "feature_fraction": 0.4,
    "min_data_in_leaf": 15,
    "lambda_l2": 0.5,
    "monotone_constraints_method": "intermediate",
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "seed": SEED,
    "verbose": -1,
}
_RISING, _FALLING = 10, 3  # the first features of Lines.features
_FOR = ("phrase", "status", "marked", "trace", "passwords", "captcha", "noindex")
_AGAINST = ("url agrees", "explains", "price", "dated", "takes a message")


class Trainer:
    """Fits a model. The trees learn from wording scores that did not see the page's site."""

    def __init__(self, examples: Examples) -> None:
        self.pages = pages = examples.pages
        self.fold = np.array([page.fold for page in pages])
        self.junk = np.array([page.kind != REAL for page in pages])
        self.captured = np.array([page.sample is not None for page in pages])
        self.weight = np.where(self.captured, 1, _SYNTHETIC_WEIGHT)
        # Few short pages with a subject were captured, and they are the first that anyone tries.
        titled = np.array([bool(page.lines.evidence.facts["title agrees"]) for page in pages])
        self.weight[titled & ~self.junk & ~self.captured] *= _SCARCE_WEIGHT
        few = np.array([page.kind in _SELDOM_CAPTURED for page in pages])
        self.weight[few & ~self.captured] *= _SCARCE_WEIGHT
        self.lines = _matrix([line.plain for page in pages for line in page.lines.evidence.lines])
        self.openings = summing([page.lines.opening() for page in pages]) @ self.lines
        known = labelled_lines(SEED, examples.plain_lines)
        folds, texts, kinds, weights = zip(*known, strict=True)
        self.known = _matrix(list(texts))
        self.known_fold, self.known_kind, self.known_weight = map(np.array, (folds, kinds, weights))
        rough = self._rough_scores()
        self.in_notice = np.concatenate(list(map(_lines_of_notice, pages, rough)))
        # A wall that was made without a notice teaches nothing about wording.
        self.worded = self.captured | ~self.junk | np.array([scores.max() > 0 for scores in rough])

    def fit(self) -> Model:
        table = self.table()
        scores = self.held_out_scores(table)
        wording, bias = self._wording(left_out=None)
        kind_wording, kind_facts = self._kinds(self.lines @ wording[:, 0] + bias[0])
        forest = as_forest(self._trees(table, self.fold >= 0))
        return Model(_rounded(wording), bias, kind_wording, kind_facts, self.cutoff(scores), forest)

    def table(self) -> Array:
        """The features of each page."""
        rows = {}
        for left_out in np.unique(self.fold):
            wording, bias = self._wording(left_out)
            scores = by_page(self.lines @ wording[:, 0] + bias[0], self.pages)
            openings = self.openings @ wording[:, 1] + bias[1]
            for at in np.flatnonzero(self.fold == left_out):
                rows[at] = self.pages[at].lines.features(scores[at], openings[at])
        return np.array([rows[at] for at in sorted(rows)], np.float32)

    def held_out_scores(self, table: Array) -> Array:
        scores = np.zeros(len(table))
        for left_out in np.unique(self.fold):
            out = self.fold == left_out
            scores[out] = self._trees(table, ~out).predict(table[out], raw_score=True)
        return scores

    def cutoff(self, scores: Array) -> Array:
        """The one whose errors cost least. Near misses count in part."""
        short = [bool(page.sample and page.sample.kind == SHORT) for page in self.pages]
        cutoffs = np.arange(-1, 3, 0.05)
        refused = expit((scores[:, None] - cutoffs) * 2)
        passed = (1 - refused[self.junk & self.captured]).sum(axis=0)
        return np.array(cutoffs[(passed + _REFUSAL_COST * refused[short].sum(axis=0)).argmin()])

    def _rough_scores(self) -> list[Array]:
        """The scores of each page's lines, from a model that saw no page."""
        known = self.known_fold == ALWAYS
        notice, weight = self.known_kind[known] != REAL, self.known_weight[known]
        model = _regression(self.known[known], notice, weight, _LINE_C)
        return by_page(model.decision_function(self.lines), self.pages)

    def _wording(self, left_out: int | None) -> tuple[Array, Array]:
        """The weights and biases for a line and for an opening."""
        pages, known = (self.fold != left_out) & self.worded, self.known_fold != left_out
        picked = self.in_notice & np.repeat(pages, [len(page.lines.role) for page in self.pages])
        added = np.ones(picked.sum())
        line = _regression(
            sparse.vstack([self.known[known], self.lines[picked]]),
            np.append(self.known_kind[known] != REAL, added),
            np.append(self.known_weight[known], added),
            _LINE_C,
        )
        weight = np.where(self.captured, 1, _SYNTHETIC_OPENING_WEIGHT)
        opening = _regression(self.openings[pages], self.junk[pages], weight[pages], _OPENING_C)
        fitted = (line, opening)
        return np.concatenate([m.coef_ for m in fitted]).T, np.ravel([m.intercept_ for m in fitted])

    def _trees(self, table: Array, chosen: Array) -> lightgbm.Booster:
        facts = [
            (name.startswith(_FOR)) - (name in _AGAINST)
            for name in self.pages[0].lines.evidence.facts
        ]
        directions = [1] * _RISING + [-1] * _FALLING + facts
        data = lightgbm.Dataset(table[chosen], self.junk[chosen], weight=self.weight[chosen])
        return lightgbm.train(_PARAMETERS | {"monotone_constraints": directions}, data, _TREES)

    def _kinds(self, line_scores: Array) -> tuple[Array, Array]:
        scores = by_page(line_scores, self.pages)
        telling = [page.lines.telling(s) for page, s in zip(self.pages, scores, strict=True)]
        known = self.known_kind != REAL
        wording = sparse.vstack([(summing(telling) @ self.lines)[self.junk], self.known[known]])
        wording = wording.tocsr()
        shape = (wording.shape[0], _KIND_BUCKETS)
        wording = sparse.csr_matrix(
            (wording.data, wording.indices % shape[1], wording.indptr), shape
        )
        wording.sum_duplicates()
        facts = np.array([page.lines.kind_facts()[1:] for page in self.pages])[self.junk]
        facts = np.pad(facts, ((0, known.sum()), (0, 0)))
        kinds = [*(page.kind for page in self.pages if page.kind != REAL), *self.known_kind[known]]
        weight = np.append(np.where(self.captured, 1, 0.5)[self.junk], self.known_weight[known] / 2)
        rows, labels = sparse.hstack([wording, facts]).tocsr(), np.array(kinds)
        fitted = [_regression(rows, labels == kind, weight, _KIND_C) for kind in KINDS]
        weights = np.array([[*m.coef_[0], m.intercept_[0]] for m in fitted]).T
        return _rounded(weights[:_KIND_BUCKETS]), np.roll(weights[_KIND_BUCKETS:], 1, axis=0)


def _lines_of_notice(page: Example, scores: Array) -> Array:
    """Which lines of a captured wall give its notice. The label is only on the page."""
    shown = (page.lines.role <= Role.BODY) & bool(page.sample and page.kind != REAL)
    return shown & (scores >= min(scores[shown].max(initial=-2), 0.5))


def _matrix(lines: list[str]) -> sparse.csr_matrix:
    parts = (lines[at : at + 2000] for at in range(0, len(lines), 2000))
    return sparse.vstack([matrix_of(Ngrams.of(part)) for part in parts], "csr")


def _regression(rows, labels: Array, weight: Array, c: float) -> LogisticRegression:
    model = LogisticRegression(C=c, solver="liblinear", dual=True, max_iter=10, random_state=SEED)
    # Ten passes are enough.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return model.fit(rows, labels, weight)


def _rounded(weights: Array) -> Array:
    """As bytes. Bucket 0 stands for no n-gram."""
    rounded = np.round(weights * STEPS).clip(-127, 127)
    rounded[0] = 0
    return np.ascontiguousarray(rounded, np.int8)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds junk/, walls/, wcxb/, articles/, products/")
    parser.add_argument("--cache", type=Path, help=CACHE_HELP)
    options = parser.parse_args()
    model = Trainer(development_examples(load(options.data), options.cache)).fit()
    model.save(target := Path(classifier.__file__).with_name(classifier.FILE_NAME))
    print(f"Wrote {target}, {target.stat().st_size / 1e6:.1f} MB, cut-off {model.cutoff:.2f}")


if __name__ == "__main__":
    main()
