"""Ridge along the principal axes of the predictors.

The penalty |b|^2 is unchanged by rotation. Along an axis of variance v, ridge multiplies the least
squares slope by v / (v + lam), so one decomposition serves every lam. There are at most n axes,
however many columns.
"""

import numpy as np

from .likelihood import null_fit
from .penalised_logistic import logistic_steps
from .standardised import Standardised


def ridge_path(rows: Standardised, lams: np.ndarray, logistic: bool) -> np.ndarray:
    """Coefficients of the standardised columns, as (penalty, row of Y, intercept and slopes)."""
    Y, n = rows.Y, rows.n
    coefs = np.tile(null_fit(Y, rows.p, logistic), (len(lams), 1, 1))
    if rows.p <= n:
        variances, axes = _principal(rows.gram)
        shrunk = rows.cross @ axes / (variances + lams[:, None])
        coefs[:, 0, 1:] = shrunk @ axes.T * rows.gram.any(axis=0)
        return coefs

    Z = rows.columns(slice(None))
    variances, left = _principal(Z @ Z.T / n)
    lengths = np.sqrt(n * variances)
    scores = left * lengths  # the rows, in the coordinates of the axes
    if logistic:
        fits = logistic_steps(scores, Y, lams, 0.0, null_fit(Y, len(variances), logistic))
        rotated = np.array([b for b, _ in fits])
        coefs[..., 0], shrunk = rotated[..., 0], rotated[..., 1:]
    else:
        shrunk = (Y - Y.mean()) @ scores / n / (variances + lams[:, None])
    weights = (shrunk / lengths).reshape(-1, len(lengths)) @ left.T
    np.matmul(weights, Z, out=coefs.reshape(len(weights), -1)[:, 1:])
    return coefs


def _principal(products: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The eigenvalues that are not rounding error, and their eigenvectors."""
    values, vectors = np.linalg.eigh(products)
    real = values > 1e-13 * values[-1]
    return values[real], vectors[:, real]
