import numpy as np

from batchscraper.extract.verdict.ngrams import BUCKETS, Ngrams

WEIGHTS = np.random.default_rng(1).normal(size=(BUCKETS, 2)).astype(np.float32)
WEIGHTS[0] = 0


def scores(*lines):
    return Ngrams.of(list(lines)).scores(WEIGHTS)


def test_a_line_scores_the_same_beside_any_others():
    lines = ["page not found", "", "a", "页 面 未 找 到"]
    assert np.allclose(scores(*lines), [scores(line)[0] for line in lines], atol=1e-5)


def test_of_numbers_only_status_codes_count():
    assert np.array_equal(scores("item 17"), scores("item 20391"))
    assert not np.array_equal(scores("item 17"), scores("item 404"))
