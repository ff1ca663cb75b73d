"""Rebuilds the main-content model in the package: python -m benchmarks.train WCXB"""

import argparse
from collections.abc import Callable
from pathlib import Path

import numpy as np

from batchscraper.extract import content
from batchscraper.extract.content.classifier import FILE_NAME, Model
from batchscraper.extract.content.context_features import context_features
from benchmarks import wcxb
from benchmarks.boosting import fit_forest
from benchmarks.examples import Example, examples_of
from benchmarks.lexicon import fit_lexicon
from benchmarks.regression import fit_logistic

TREES = {"trees": 144, "rate": 0.12}
SMOOTHING_PENALTY = 1.0
_INNER_FOLDS = 4


def train(examples: list[Example]) -> Model:
    """Each stage learns from what the one before makes of sites that it has not seen."""
    learned = _held_out(
        examples,
        lambda pages: fit_lexicon([examples[page] for page in pages]),
        lambda lexicon, page: lexicon.features(examples[page].blocks),
    )
    features = [
        np.concatenate([e.features, more]) for e, more in zip(examples, learned, strict=True)
    ]
    scores = _held_out(
        examples,
        lambda pages: fit_forest(
            [examples[p] for p in pages], [features[p] for p in pages], **TREES
        ),
        lambda forest, page: forest.score(features[page]),
    )
    forest = fit_forest(examples, features, **TREES)
    return Model(fit_lexicon(examples), forest, fit_smoothing(examples, scores))


def fit_smoothing(examples: list[Example], scores: list[np.ndarray]) -> np.ndarray:
    rows = [
        context_features(example.blocks, score)
        for example, score in zip(examples, scores, strict=True)
    ]
    label = np.concatenate([example.label for example in examples])
    weight = np.concatenate([example.weight for example in examples])
    return fit_logistic(np.concatenate(rows, axis=1).T, label, weight, SMOOTHING_PENALTY)


def _held_out(examples: list[Example], fit: Callable, apply: Callable) -> list[np.ndarray]:
    """For each page, `apply(fitted, page)` with something fitted on pages of other sites."""
    folds = [example.sample.fold(_INNER_FOLDS, "inner") for example in examples]
    fitted = [
        fit([page for page, fold in enumerate(folds) if fold != held_out])
        for held_out in range(_INNER_FOLDS)
    ]
    return [apply(fitted[fold], page) for page, fold in enumerate(folds)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wcxb", type=Path, help="a WCXB folder, which holds dev/")
    parser.add_argument("--out", type=Path, default=Path(content.__file__).with_name(FILE_NAME))
    arguments = parser.parse_args()
    examples = examples_of(wcxb.load(arguments.wcxb))
    train(examples).save(arguments.out)
    print(f"Trained on {sum(not e.is_bare for e in examples)} pages; wrote {arguments.out}.")


if __name__ == "__main__":
    main()
