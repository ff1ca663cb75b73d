"""Rebuilds the main-content model in the package: python -m benchmarks.train WCXB"""

import argparse
from collections.abc import Callable
from pathlib import Path

import numpy as np

from batchscraper.extract import content
from batchscraper.extract.content.model import FILE_NAME, Lexicon, Model
from benchmarks import wcxb
from benchmarks.boosting import fit_forest
from benchmarks.examples import Example, example_of
from benchmarks.lexicon import fit_lexicon

FIRST = {"trees": 60, "rate": 0.15}
SECOND = {"trees": 80, "rate": 0.07}
_INNER_FOLDS = 4


def train(examples: list[Example]) -> Model:
    """Each stage learns from what the one before makes of sites that it has not seen."""

    def plain_features(lexicon: Lexicon, page: int) -> np.ndarray:
        example = examples[page]
        learned = lexicon.features(example.blocks, example.hint_words)
        return np.concatenate([example.features, learned])

    def fit_first(pages: list[int]):
        return fit_forest([examples[p] for p in pages], [plain[p] for p in pages], **FIRST)

    plain = _held_out(
        examples, lambda pages: fit_lexicon([examples[p] for p in pages]), plain_features
    )
    context = _held_out(
        examples, fit_first, lambda first, p: examples[p].blocks.context(first.belief(plain[p]))
    )
    both = [np.concatenate(pair) for pair in zip(plain, context, strict=True)]
    return Model(
        fit_lexicon(examples),
        fit_forest(examples, plain, **FIRST),
        fit_forest(examples, both, **SECOND),
    )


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
    examples = list(filter(None, map(example_of, wcxb.load(arguments.wcxb))))
    train(examples).save(arguments.out)
    print(f"Trained on {len(examples)} pages; wrote {arguments.out}.")


if __name__ == "__main__":
    main()
