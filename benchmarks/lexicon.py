"""Learns what the words in tags, classes and ids say."""

from collections import Counter, defaultdict

import numpy as np
from scipy import optimize, sparse, special

from batchscraper.extract.content.model import Lexicon
from benchmarks.examples import Example

MIN_SITES = 5  # a word that fewer sites use would only memorise those sites
CONTENT_PENALTY = 0.25
TYPE_PENALTY = 1.0


def fit_lexicon(examples: list[Example]) -> Lexicon:
    by_site = defaultdict(set)
    for example in examples:
        by_site[example.site] |= {*example.blocks.names.words, *example.hint_words}
    sites = Counter(word for words in by_site.values() for word in words)
    words = sorted(word for word, count in sites.items() if count >= MIN_SITES and word != "\0")
    blank = Lexicon({word: row for row, word in enumerate(words, 1)}, np.zeros(0), np.zeros(0))
    content, page_type = _content_weights(examples, blank), _type_weights(examples, blank)
    content[0] = page_type[0] = 0
    return Lexicon(blank.rows, content.astype(np.float32), page_type.astype(np.float32))


def _content_weights(examples: list[Example], lexicon: Lexicon) -> np.ndarray:
    """A logistic regression, in which a block's score is the sum of its ancestors' words."""
    size = len(lexicon.rows) + 1
    name_words = []
    for example in examples:
        names = example.blocks.names
        rows = lexicon.look_up(names.words)
        cells = (names.word_share * (rows > 0), (names.word_name, rows))
        name_words.append(sparse.csr_matrix(cells, shape=(names.count, size)))
    words = sparse.vstack(name_words).tocsr()
    paths = sparse.block_diag([example.paths for example in examples], format="csr")
    weight = np.concatenate([np.bincount(e.path_of_block, e.weight) for e in examples])
    wanted = np.concatenate([np.bincount(e.path_of_block, e.weight * e.label) for e in examples])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        score = paths @ (words @ weights)
        value = (weight * np.logaddexp(0, score) - wanted * score).sum()
        slope = words.T @ (paths.T @ (weight * special.expit(score) - wanted))
        penalty = CONTENT_PENALTY * weights
        return value + (penalty * weights).sum() / 2, slope + penalty

    options = {"maxiter": 50}
    return optimize.minimize(loss, np.zeros(size), jac=True, method="L-BFGS-B", options=options).x


def _type_weights(examples: list[Example], lexicon: Lexicon) -> np.ndarray:
    """A ridge regression from the words that a page uses to its type."""
    uses = np.zeros((len(examples), len(lexicon.rows) + 1), np.float32)
    for row, example in zip(uses, examples, strict=True):
        for words in (example.blocks.names.words, example.hint_words):
            known = np.setdiff1d(lexicon.look_up(words), [0])
            row[known] = 1 / np.sqrt(len(known) + 1)
    types = np.array([example.page_type for example in examples])
    is_type = types[:, None] == np.unique(types)
    return uses.T @ np.linalg.solve(uses @ uses.T + TYPE_PENALTY * np.eye(len(uses)), is_type)
