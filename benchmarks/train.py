"""Rebuilds the main-content model in the package: python -m benchmarks.train DATA"""

import argparse
from pathlib import Path

import numpy as np

from batchscraper.extract import content
from batchscraper.extract.content.classifier import FILE_NAME, Model
from batchscraper.extract.content.lexicon import Lexicon
from benchmarks import articles, wcxb
from benchmarks.boosting import fit_forest
from benchmarks.examples import Example, examples_of
from benchmarks.lexicon import fit_lexicon

TREES = {"trees": 110, "rate": 0.13}
_INNER_FOLDS = 4


def train(examples: list[Example]) -> Model:
    """The trees learn from what a lexicon makes of sites that it has not seen."""
    folds = [example.sample.fold(_INNER_FOLDS, "inner") for example in examples]
    lexicons = [
        fit_lexicon([e for e, fold in zip(examples, folds, strict=True) if fold != unseen])
        for unseen in range(_INNER_FOLDS)
    ]
    features = [
        _features(example, lexicons[fold]) for example, fold in zip(examples, folds, strict=True)
    ]
    return Model(fit_lexicon(examples), fit_forest(examples, features, **TREES))


def _features(example: Example, lexicon: Lexicon) -> np.ndarray:
    of_words = lexicon.features(example.blocks, lexicon.page_types(example.blocks))
    return np.concatenate([example.features, of_words])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds wcxb/ and articles/")
    parser.add_argument("--out", type=Path, default=Path(content.__file__).with_name(FILE_NAME))
    arguments = parser.parse_args()
    samples = wcxb.load(arguments.data / "wcxb") + articles.load(arguments.data / "articles")
    examples = examples_of(samples)
    train(examples).save(arguments.out)
    print(f"Trained on {sum(not e.is_bare for e in examples)} pages; wrote {arguments.out}.")


if __name__ == "__main__":
    main()
