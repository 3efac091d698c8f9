"""Least squares through the triangular factor of the data.

If [Z y] = QR with Q orthonormal, then |y - Zb| = |R[:, -1] - R[:, :-1] b| for every b. So the
small triangle R stands in for all n rows, for any subset of the columns.
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import lapack

DEPENDENT = 1e-11  # the share of a column's length left unexplained, below which it adds nothing


def standardise(X: np.ndarray, centred: bool = True) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Z = (X - centre) / scale, with the population SD; a constant column becomes zeros."""
    # Subtracting the first row first removes a large offset exactly.
    first = X[0] if centred else np.zeros(X.shape[1])
    Z = X - first
    shift = np.ones(len(X)) @ Z / len(X) if centred else first
    Z -= shift
    scale = np.sqrt(np.einsum("ij,ij->j", Z, Z) / len(X))
    extreme = np.flatnonzero((scale < 1e-140) | (scale > 1e140))  # their squares leave the floats
    if len(extreme):
        size = np.abs(Z[:, extreme]).max(axis=0)
        scale[extreme] = size * np.sqrt(((Z[:, extreme] / (size + (size == 0))) ** 2).mean(axis=0))
    constant = scale <= 4 * np.finfo(float).eps * np.abs(first)
    scale[constant] = 1.0
    Z *= ~constant / scale
    return Z, first + shift, scale


def r_factor(A: np.ndarray) -> np.ndarray:
    """The R of A = QR, by Householder reflections."""
    return np.asarray(np.linalg.qr(A, mode="r"))


def triangle(Z: np.ndarray, y: np.ndarray | None = None) -> np.ndarray:
    """The factor R of Z, or of [Z y]."""
    extra = np.empty((len(Z), 0)) if y is None else y[:, None]
    width = Z.shape[1] + extra.shape[1]
    if len(Z) > 4 * width > 0:
        cross = Z.T @ extra
        gram = np.block([[Z.T @ Z, cross], [cross.T, extra.T @ extra]])
        R, failed = lapack.dpotrf(gram)
        # Cholesky is several times quicker than QR but loses twice the digits, so it is
        # kept only where few are lost.
        if not failed and lapack.dtrcon(R / np.sqrt(np.diag(gram)))[0] > 1e-2 / np.sqrt(width):
            return R
    R, step = np.empty((0, width)), max(4096, 8 * width)
    for i in range(0, len(Z), step):
        rows = np.hstack([Z[i : i + step], extra[i : i + step]])
        R = r_factor(np.vstack([R, rows]))
    return R


def invert(R: np.ndarray) -> np.ndarray:
    """The inverse of an upper triangle."""
    return lapack.dtrtri(R)[0] if R.size else R


def first_dependency(
    R: np.ndarray, columns: Sequence[int], tolerance: float = DEPENDENT
) -> list[int]:
    """The first of `columns` that earlier ones explain, listed after them; [] if there is none."""
    part = R[:, columns]
    T = part if list(columns) == list(range(len(columns))) else r_factor(part)
    left = np.zeros(len(columns))
    left[: min(T.shape)] = np.abs(np.diag(T))
    lengths = np.linalg.norm(part, axis=0)
    explained = left <= tolerance * lengths
    if not explained.any():
        return []
    j = int(explained.argmax())
    shares = np.abs(invert(T[:j, :j]) @ T[:j, j]) * lengths[:j]
    return [columns[i] for i in np.flatnonzero(shares > 1e-6 * lengths[j]).tolist()] + [columns[j]]


def independent(R: np.ndarray, columns: Sequence[int], tolerance: float = DEPENDENT) -> list[int]:
    """Those of `columns` that earlier ones do not explain."""
    kept = [j for j in columns if R[:, j].any()]
    while dependency := first_dependency(R, kept, tolerance):
        kept.remove(dependency[-1])
    return kept


def rounding_tolerance(centre: np.ndarray, scale: np.ndarray) -> float:
    """The tolerance for dependence, widened where a large offset has cost a column digits."""
    offset = np.max(np.abs(centre) / scale, initial=0)
    return min(DEPENDENT + 8 * np.finfo(float).eps * offset, 1e-5)


def fit_subsets(R: np.ndarray, subsets: list[list[int]]) -> tuple[np.ndarray, np.ndarray]:
    """Slopes (a row for each subset) and RSS, where R's last column is the response."""
    slopes, rss = np.zeros((len(subsets), R.shape[1] - 1)), np.empty(len(subsets))
    start = 0
    for end in range(1, len(subsets) + 1):
        if end < len(subsets) and set(subsets[end - 1]) <= set(subsets[end]):
            continue
        # One factorisation serves a whole run of nested subsets.
        order = list(dict.fromkeys(j for subset in subsets[start:end] for j in subset))
        m = len(order)
        T = r_factor(R[:, [*order, -1]])
        inverse, z = invert(T[:m, :m]), T[:, m]
        for i in range(start, end):
            k = len(subsets[i])
            slopes[i, order[:k]], rss[i] = inverse[:k, :k] @ z[:k], z[k:] @ z[k:]
        start = end
    return slopes, rss
