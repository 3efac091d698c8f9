"""Penalised logistic regression: Newton's method, with a lasso problem for each step."""

from collections.abc import Iterator

import numpy as np
from scipy.special import xlogy

from .active_set import Quadratic
from .likelihood import information, log_likelihood


def logistic_steps(
    Z: np.ndarray, Y: np.ndarray, lams: np.ndarray, l1_ratio: float, start: np.ndarray
) -> Iterator[tuple[np.ndarray, float]]:
    """For each lam, the coefficients (intercepts first) and the share of deviance explained.

    Near the current coefficients, -loglik / n is close to a quadratic, whose penalised minimum
    is the next guess. Its matrix is costly, so it is renewed only when progress slows.
    """
    K, n = Y.shape
    A = np.vstack([np.ones(n), Z.T])
    shares = Y.mean(axis=1)
    null = n * (xlogy(shares, shares).sum() + (xlogy(1 - shares, 1 - shares)[0] if K == 1 else 0))
    b, quadratic = start.T.ravel(), None

    def evaluate(b: np.ndarray) -> tuple[np.ndarray, float, np.ndarray]:
        eta = b.reshape(-1, K).T @ A
        return eta, *log_likelihood(eta, Y, baseline=K == 1)

    def objective(b: np.ndarray, loglik: float) -> float:
        return -loglik / n + l1 * np.abs(b[K:]).sum() + l2 / 2 * (b[K:] @ b[K:])

    eta, loglik, P = evaluate(b)
    for lam in lams:
        l1, l2 = lam * l1_ratio, lam * (1 - l1_ratio)
        moved = np.inf
        for _ in range(200):
            if quadratic is None:
                H = information(A, P) / n
                if K > 1:  # adding a constant to every intercept changes nothing: pin their sum
                    H[:K, :K] += 1 / K
                quadratic = Quadratic(H, free=K)
            gradient = (A @ (Y - P).T).ravel() / n
            new = quadratic.minimise(gradient + quadratic.G @ b, l1, l2, b)
            ceiling, before, slow = objective(b, loglik) + 1e-13, eta, False
            for _ in range(50):
                eta, loglik, P = evaluate(new)
                if objective(new, loglik) <= ceiling:
                    break
                new, slow = (new + b) / 2, True
            b, last, moved = new, moved, np.abs(eta - before).max()
            if moved < 1e-6 and not slow:
                break
            if slow or moved > 0.1 * last:
                quadratic = None
        else:
            raise ValueError(
                f"The logistic fit did not converge at lam={lam:g}. The classes are probably "
                "separated, and this penalty is too small to matter. Give larger values in lams."
            )
        yield b.reshape(-1, K).T, 1 - loglik / null
