"""Logistic regression with weights, and labels between 0 and 1."""

import numpy as np
from scipy import optimize, special


def fit_logistic(table, label: np.ndarray, weight: np.ndarray, penalty: float) -> np.ndarray:
    """`table`, dense or sparse, has a row per case."""

    def loss(factors: np.ndarray) -> tuple[float, np.ndarray]:
        score = table @ factors
        value = weight @ (np.logaddexp(0, score) - label * score) + penalty * factors @ factors / 2
        return value, table.T @ (weight * (special.expit(score) - label)) + penalty * factors

    start = np.zeros(table.shape[1])
    return optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 40}).x
