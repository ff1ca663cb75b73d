"""Learns what the words in tags, classes and ids say, and those that open a text."""

import numpy as np
from scipy import sparse

from batchscraper.extract.content.lexicon import PAGE_TYPES, Lexicon
from batchscraper.extract.content.words import Vocabulary, keys_of
from benchmarks.examples import Example
from benchmarks.regression import fit_logistic

MIN_SITES = 5  # a word that fewer sites use would only memorise those sites
CONTENT_PENALTY = 0.8
TYPE_PENALTY = 1.0
TEXT_SITES = 8
TEXT_PENALTY = 0.15
_HEAVIEST_TEXT = {"wcxb": 0.03, "articles": 0.1}  # or the words of long paragraphs would rule


def fit_lexicon(examples: list[Example]) -> Lexicon:
    whole = [example for example in examples if not example.is_bare]
    words = _common([(e.site, keys) for e in whole for keys in _evidence(e)], MIN_SITES)
    text_words = _common([(e.site, e.blocks.words) for e in whole], TEXT_SITES)
    return Lexicon(
        words,
        _content_weights(examples, words).astype(np.float32),
        _type_weights(whole, words).astype(np.float32),
        text_words,
        _text_weights(whole, text_words).astype(np.float32),
    )


def _common(uses: list[tuple[str, np.ndarray]], fewest_sites: int) -> np.ndarray:
    by_site: dict[str, list[np.ndarray]] = {}
    for site, keys in uses:
        by_site.setdefault(site, []).append(keys)
    used = np.concatenate([np.unique(np.concatenate(keys)) for keys in by_site.values()])
    keys, sites = np.unique(used, return_counts=True)
    # The commonest come last, where a vocabulary prefers them.
    order = sites.argsort(kind="stable")
    return np.concatenate([keys_of([""]), keys[order][sites[order] >= fewest_sites]])


def _text_weights(examples: list[Example], words: np.ndarray) -> np.ndarray:
    """A logistic regression of what a block's words add to its length and links."""
    tables, forms, vocabulary = [], [], Vocabulary(words)
    for blocks in (example.blocks for example in examples):
        places, block = vocabulary.look_up(blocks.words), blocks.word_block
        cells = ((places > 0) * np.bincount(block)[block] ** -0.5, (block, places))
        tables.append(sparse.csr_matrix(cells, (len(blocks.size), len(words))))
        forms.append([np.ones(len(blocks.size)), np.log(blocks.size + 1) - 4, blocks.link_share])
    table = sparse.hstack([sparse.vstack(tables), np.concatenate(forms, axis=1).T], "csr")
    label = np.concatenate([e.label for e in examples])
    weight = np.concatenate([e.weight.clip(0, _HEAVIEST_TEXT[e.sample.source]) for e in examples])
    used = weight > 0
    return fit_logistic(table[used], label[used], weight[used], TEXT_PENALTY)[: len(words)]


def _evidence(example: Example) -> tuple[np.ndarray, np.ndarray]:
    return example.blocks.names.words, keys_of(example.blocks.hints.words)


def _content_weights(examples: list[Example], words: np.ndarray) -> np.ndarray:
    """A logistic regression, in which a block's score is the sum of its ancestors' words."""
    path_words, vocabulary = [], Vocabulary(words)
    for example in examples:
        names = example.blocks.names
        places = vocabulary.look_up(names.words)
        cells = (names.word_share * (places > 0), (names.word_name, places))
        path_words.append(example.paths @ sparse.csr_matrix(cells, (names.count, len(words))))
    weight = np.concatenate([np.bincount(e.path_of_block, e.weight) for e in examples])
    wanted = np.concatenate([np.bincount(e.path_of_block, e.weight * e.label) for e in examples])
    used = weight > 0
    table = sparse.vstack(path_words, "csr")[used]
    return fit_logistic(table, wanted[used] / weight[used], weight[used], CONTENT_PENALTY)


def _type_weights(examples: list[Example], words: np.ndarray) -> np.ndarray:
    """A ridge regression from the words that a page uses to its type."""
    examples = [e for e in examples if e.sample.source == "wcxb"]
    uses, vocabulary = np.zeros((len(examples), len(words)), np.float32), Vocabulary(words)
    for row, example in zip(uses, examples, strict=True):
        for keys in _evidence(example):
            used = np.setdiff1d(vocabulary.look_up(keys), [0])
            row[used] += 1 / np.sqrt(len(used) + 1)
    types = np.array([example.page_type for example in examples])
    is_type = types[:, None] == np.array(PAGE_TYPES)
    return uses.T @ np.linalg.solve(uses @ uses.T + TYPE_PENALTY * np.eye(len(uses)), is_type)
