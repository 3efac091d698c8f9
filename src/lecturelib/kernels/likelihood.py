"""The logistic log-likelihood and its derivatives, for two classes or more.

Arrays have a column for each observation. Y holds 0/1 indicators and eta the linear predictors,
with a row for each modelled class. With `baseline`, one more class has eta = 0 and no row.
"""

import numpy as np


def softmax(eta: np.ndarray, baseline: bool) -> tuple[np.ndarray, np.ndarray]:
    """The probabilities exp(eta) / total, and log(total)."""
    if len(eta) == 1:
        small = np.exp(-np.abs(eta))
        total = 1 + small
        return np.where(eta > 0, 1, small) / total, np.maximum(eta[0], 0) + np.log(total[0])
    top = eta.max(axis=0, initial=0 if baseline else -np.inf)  # keeps exp from overflowing
    weights = np.exp(eta - top)
    total = weights.sum(axis=0) + (np.exp(-top) if baseline else 0)
    return weights / total, top + np.log(total)


def log_likelihood(eta: np.ndarray, Y: np.ndarray, baseline: bool) -> tuple[float, np.ndarray]:
    """sum(y eta - log(total)), and the probabilities."""
    P, log_total = softmax(eta, baseline)
    return float(np.vdot(Y, eta) - log_total.sum()), P


def information(A: np.ndarray, P: np.ndarray) -> np.ndarray:
    """Minus the Hessian, A diag(p (1 - p)) A', ordered by predictor and then by class."""
    K, m = len(P), len(A)
    H = np.empty((m, K, m, K))
    for k in range(K):
        for other in range(k + 1):
            weighted = A * np.sqrt(P[k] * (1 - P[k] if other == k else P[other]))
            block = weighted @ weighted.T
            H[:, k, :, other] = H[:, other, :, k] = block if other == k else -block
    return H.reshape(m * K, m * K)
