"""Learns what the words in tags, classes and ids say."""

import numpy as np
from scipy import sparse

from batchscraper.extract.content.lexicon import Lexicon
from batchscraper.extract.content.words import keys_of, look_up
from benchmarks.examples import Example
from benchmarks.regression import fit_logistic

MIN_SITES = 5  # a word that fewer sites use would only memorise those sites
CONTENT_PENALTY = 0.8
TYPE_PENALTY = 1.0


def fit_lexicon(examples: list[Example]) -> Lexicon:
    by_site: dict[str, list[np.ndarray]] = {}
    for example in examples:
        by_site.setdefault(example.site, []).extend(_evidence(example))
    used = np.concatenate([np.unique(np.concatenate(keys)) for keys in by_site.values()])
    keys, sites = np.unique(used, return_counts=True)
    words = np.concatenate([keys_of([""]), keys[sites >= MIN_SITES]])
    content, page_type = _content_weights(examples, words), _type_weights(examples, words)
    return Lexicon(words, content.astype(np.float32), page_type.astype(np.float32))


def _evidence(example: Example) -> tuple[np.ndarray, np.ndarray]:
    return example.blocks.names.words, keys_of(example.blocks.hints.words)


def _content_weights(examples: list[Example], words: np.ndarray) -> np.ndarray:
    """A logistic regression, in which a block's score is the sum of its ancestors' words."""
    path_words = []
    for example in examples:
        names = example.blocks.names
        places = look_up(words, names.words)
        cells = (names.word_share * (places > 0), (names.word_name, places))
        path_words.append(example.paths @ sparse.csr_matrix(cells, (names.count, len(words))))
    weight = np.concatenate([np.bincount(e.path_of_block, e.weight) for e in examples])
    wanted = np.concatenate([np.bincount(e.path_of_block, e.weight * e.label) for e in examples])
    used = weight > 0
    table = sparse.vstack(path_words, "csr")[used]
    return fit_logistic(table, wanted[used] / weight[used], weight[used], CONTENT_PENALTY)


def _type_weights(examples: list[Example], words: np.ndarray) -> np.ndarray:
    """A ridge regression from the words that a page uses to its type."""
    examples = [e for e in examples if e.sample.source == "wcxb" and not e.is_bare]
    uses = np.zeros((len(examples), len(words)), np.float32)
    for row, example in zip(uses, examples, strict=True):
        for keys in _evidence(example):
            used = np.setdiff1d(look_up(words, keys), [0])
            row[used] += 1 / np.sqrt(len(used) + 1)
    types = np.array([example.page_type for example in examples])
    is_type = types[:, None] == np.unique(types)
    return uses.T @ np.linalg.solve(uses @ uses.T + TYPE_PENALTY * np.eye(len(uses)), is_type)
