"""The cubic smoothing spline in time linear in the number of knots.

The minimiser of sum w (y - f(x))^2 + lam * integral f''^2 is also the best prediction of f when
f is a straight line plus an integrated random walk of intensity 1 / lam, and y has variance 1 / w
(Wahba, 1978). A Kalman filter and smoother compute that prediction. Unlike the usual banded
equations, they never divide by the gap between knots, so nearly tied x do no harm.
"""

import numpy as np

from .jit import kernel


def smooth(x: np.ndarray, y: np.ndarray, w: np.ndarray, lam: float) -> tuple[np.ndarray, ...]:
    """Fitted values and leverages at the increasing knots x, with weights w."""
    u, diagonal, products = _solve(x, np.array([np.ones(len(x)), x, y]), w, 1 / lam)
    # The line is unpenalised, so generalised least squares takes it out.
    (a, b), (_, d) = products[:2, :2]
    line = np.array([[d, -b], [-b, a]]) @ u[:2] / (a * d - b * b)
    residual = (u[2] - products[2, :2] @ line) / w
    return y - residual, 1 - (diagonal - (line * u[:2]).sum(axis=0)) / w


@kernel
def _solve(x: np.ndarray, series: np.ndarray, w: np.ndarray, q: float) -> tuple[np.ndarray, ...]:
    """With V the covariance of walk plus noise: V^-1 series, diag V^-1, series' V^-1 series."""
    m = len(x)
    u, gains, diagonal = np.empty((3, m)), np.empty((m, 2)), np.empty(m)
    state, products = np.zeros((3, 2)), np.zeros((3, 3))
    level = cross = slope = 0.0  # the covariance of the walk's level and slope
    for i in range(m):
        h = x[i] - x[max(i - 1, 0)]
        level += 2 * h * cross + h * h * slope + q * h * h * h / 3
        cross += h * slope + q * h * h / 2
        slope += q * h
        precision = 1 / (level + 1 / w[i])
        diagonal[i], gains[i, 0], gains[i, 1] = precision, level * precision, cross * precision
        for s in range(3):
            surprise = series[s, i] - state[s, 0] - h * state[s, 1]
            state[s, 0] += h * state[s, 1] + gains[i, 0] * surprise
            state[s, 1] += gains[i, 1] * surprise
            u[s, i] = surprise * precision
            for t in range(s + 1):
                products[s, t] += surprise * u[t, i]
                products[t, s] = products[s, t]
        slope -= cross * cross * precision
        level, cross = level * precision / w[i], cross * precision / w[i]

    state = np.zeros((3, 2))
    level = cross = slope = 0.0  # now the information that later knots carry
    for i in range(m - 1, -1, -1):
        h = x[min(i + 1, m - 1)] - x[i]
        slope += 2 * h * cross + h * h * level
        cross += h * level
        for s in range(3):
            state[s, 1] += h * state[s, 0]
            u[s, i] -= gains[i, 0] * state[s, 0] + gains[i, 1] * state[s, 1]
            state[s, 0] += u[s, i]
        first = level * gains[i, 0] + cross * gains[i, 1]
        second = cross * gains[i, 0] + slope * gains[i, 1]
        diagonal[i] += gains[i, 0] * first + gains[i, 1] * second
        level, cross = level + diagonal[i] - 2 * first, cross - second
    return u, diagonal, products
