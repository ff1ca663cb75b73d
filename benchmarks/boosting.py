"""Trains boosted trees with LightGBM, and rewrites them as the arrays that the reader uses."""

import lightgbm
import numpy as np

from batchscraper.extract.content.forest import LEAVES, Forest
from benchmarks.examples import Example

SEED = 1
# Blocks lighter than this are sampled. Most are menu entries, and all of those teach the same.
_FULL_WEIGHT = 0.008
_PARAMETERS = {
    "objective": "cross_entropy",
    "num_leaves": LEAVES,
    "max_bin": 63,
    "feature_fraction": 0.3,
    "bagging_fraction": 0.6,
    "bagging_freq": 1,
    "min_sum_hessian_in_leaf": 0.4,
    "lambda_l2": 2.0,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "seed": SEED,
    "verbose": -1,
}


def fit_forest(
    examples: list[Example], features: list[np.ndarray], trees: int, rate: float
) -> Forest:
    weight = np.concatenate([example.weight for example in examples])
    label = np.concatenate([example.label for example in examples])
    chosen = np.random.default_rng(SEED).random(len(weight)) < weight / _FULL_WEIGHT
    table = np.concatenate(features, axis=1)[:, chosen].T.astype(np.float32)
    data = lightgbm.Dataset(table, label[chosen], weight=weight[chosen].clip(_FULL_WEIGHT))
    return as_forest(lightgbm.train(_PARAMETERS | {"learning_rate": rate}, data, trees))


def as_forest(booster: lightgbm.Booster) -> Forest:
    trees = booster.dump_model()["tree_info"]
    shape = (LEAVES - 1, len(trees))
    forest = Forest(
        feature=np.zeros(shape, np.intp),
        threshold=np.zeros(shape, np.uint8),
        left_leaves=np.zeros(shape, np.uint16),
        value=np.zeros((len(trees), LEAVES), np.float32),
    )

    def place(node: dict, tree: int, first_leaf: int) -> int:
        """Numbers the leaves under `node` from the left, and returns the next free number."""
        if "leaf_value" in node:
            forest.value[tree, first_leaf] = node["leaf_value"]
            return first_leaf + 1
        middle = place(node["left_child"], tree, first_leaf)
        split = (node["split_index"], tree)
        forest.feature[split] = node["split_feature"]
        forest.threshold[split] = int(node["threshold"])
        forest.left_leaves[split] = (1 << middle) - (1 << first_leaf)
        return place(node["right_child"], tree, middle)

    for number, tree in enumerate(trees):
        place(tree["tree_structure"], number, 0)
    return forest
