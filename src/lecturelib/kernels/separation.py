"""Find a direction along which the logistic likelihood rises for ever."""

import numpy as np
from scipy.optimize import linprog


def separating_direction(A: np.ndarray, Y: np.ndarray) -> np.ndarray | None:
    """Which predictors (rows of A) separate the classes.

    The classes are separated if some coefficients score no observation's own class below another
    class, and some above (Albert and Anderson, 1984). A linear programme finds the smallest such
    coefficients, so that few predictors are named. Returns None if there are none.
    """
    K, n = Y.shape
    own = np.vstack([1 - Y.sum(axis=0), Y])  # with the baseline's row
    total = (A @ ((K + 1) * Y - 1).T).ravel() / n  # the mean margin, as a linear function
    watched = np.zeros((K + 1, n), dtype=bool)
    watched[:, :: max(1, n // 200)] = True
    while True:
        rival, row = np.nonzero(watched & (own == 0))
        contrast = Y[:, row].T - np.eye(K + 1)[rival, 1:]
        margins = (A[:, row].T[:, :, None] * contrast[:, None, :]).reshape(len(row), -1)
        bounds = np.vstack([margins, total])
        result = linprog(
            np.ones(2 * len(total)),
            A_ub=np.hstack([-bounds, bounds]),
            b_ub=np.append(np.zeros(len(row)), -1),
            options={"primal_feasibility_tolerance": 1e-9},
        )
        if not result.success:
            return None
        b = np.subtract(*np.split(result.x, 2)).reshape(len(A), K)
        scores = np.vstack([np.zeros(n), b.T @ A])
        margin = np.where(own == 1, np.inf, (own * scores).sum(axis=0) - scores)
        # Only the observations that this direction gets most wrong join the programme.
        wrong = np.flatnonzero((margin < -1e-9) & ~watched)
        if not len(wrong):
            return np.abs(b).max(axis=1) > 1e-7 * np.abs(b).max()
        watched.flat[wrong[np.argsort(margin.flat[wrong])[:200]]] = True
