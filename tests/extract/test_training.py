import numpy as np
import pytest

from batchscraper.extract.content.forest import logistic

lightgbm = pytest.importorskip("lightgbm", reason="needs the bench extra")

from benchmarks.boosting import as_forest  # noqa: E402
from benchmarks.labels import label  # noqa: E402
from benchmarks.scores import f1  # noqa: E402


def test_the_forest_agrees_with_lightgbm():
    random = np.random.default_rng(0)
    table = random.integers(0, 256, (700, 6), np.uint8)
    wanted = (table[:, 0] > table[:, 1]) ^ (table[:, 2] == 0) ^ (table[:, 3] > 200)
    options = {"objective": "binary", "num_leaves": 16, "num_threads": 1, "verbose": -1}
    booster = lightgbm.train(options, lightgbm.Dataset(table.astype(float), wanted), 20)
    expected = booster.predict(table.astype(float), num_threads=1)
    assert logistic(as_forest(booster).score(table.T.copy())) == pytest.approx(expected, abs=1e-5)


def test_a_menu_entry_gets_no_credit_for_repeating_a_heading():
    blocks = ["Care", "Shop", "Care", "Rinse it and dry it well.", "it"]
    sizes, matched = label(blocks, "Care\n\nRinse it and dry it well.")
    assert (matched / sizes).tolist() == [0, 0, 1, 1, 0]


def test_the_score_counts_words_but_no_images_targets_or_tags():
    assert f1("![a b](c) [Dry](https://d.example) <b>it</b> it", "dry it now well") == 4 / 7
