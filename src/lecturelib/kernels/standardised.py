"""Standardised predictors, for all rows or for a training fold, without copying for each fold."""

from functools import cached_property

import numpy as np

from .least_squares import standardise


class Standardised:
    """The matrix Z = (X - centre) / scale, the response's rows Y, and their products."""

    def __init__(self, X: np.ndarray, Y: np.ndarray) -> None:
        self.X, self.Y = X, Y
        self.Z, self.centre, self.scale = standardise(X)
        self.n, self.p = X.shape

    @cached_property
    def gram(self) -> np.ndarray:
        """Z'Z / n."""
        return self.Z.T @ self.Z / self.n

    @cached_property
    def cross(self) -> np.ndarray:
        """(Y - its means) Z / n."""
        return self.correlate(self.Y - self.Y.mean(axis=1, keepdims=True))

    @cached_property
    def varies(self) -> np.ndarray:
        """Which columns are not constant."""
        varies = self.Z[0] != 0
        varies[~varies] = self.Z[:, ~varies].any(axis=0)
        return varies

    def columns(self, which: np.ndarray | slice) -> np.ndarray:
        """Some columns of Z."""
        return self.Z[:, which]

    def correlate(self, residuals: np.ndarray) -> np.ndarray:
        """residuals @ Z / n, for rows of residuals that each sum to zero."""
        return (residuals / self.n) @ self.Z

    def held_out_mse(self, slopes: np.ndarray) -> np.ndarray | None:
        """Each row of slopes' error on a fold's held-out rows, if there is a quick way."""
        return None

    def fold(self, train: np.ndarray, test: np.ndarray) -> "Standardised":
        """The rows `train`, standardised anew."""
        if (np.bincount(np.append(train, test), minlength=self.n) == 1).all():
            fold = _Fold(self, train, test)
            if fold.accurate:
                return fold
        return Standardised(self.X[train], self.Y[:, train])


class _Fold(Standardised):
    """Each sum over the training rows is the whole's sum less the held-out rows'."""

    def __init__(self, whole: Standardised, train: np.ndarray, test: np.ndarray) -> None:
        self.whole, self.train, self.held_out = whole, train, whole.Z[test]
        self.n, self.p, self.Y, self.test = len(train), whole.p, whole.Y.take(train, 1), test
        self.mean = -(np.ones(len(test)) @ self.held_out) / self.n
        squares = whole.n * whole.varies - np.einsum("ij,ij->j", self.held_out, self.held_out)
        variance = squares / self.n - self.mean**2

        # Where little variance is left, subtraction has cancelled the digits. That is harmless
        # only if the column is constant in this fold.
        flat = variance < 1e-4
        rows = whole.X[np.ix_(train, np.flatnonzero(flat & whole.varies))]
        self.accurate = bool((rows == rows[:1]).all())
        sd = np.sqrt(np.where(flat, 1.0, variance))
        self.stretch = ~flat / sd
        self.centre, self.scale = whole.centre + whole.scale * self.mean, whole.scale * sd

    @cached_property
    def held_out_gram(self) -> np.ndarray:
        return self.held_out.T @ self.held_out

    @cached_property
    def held_out_y(self) -> np.ndarray:
        """Measured from the training mean."""
        return self.whole.Y[:, self.test] - self.Y.mean(axis=1, keepdims=True)

    @cached_property
    def held_out_cross(self) -> np.ndarray:
        return self.held_out_y @ self.held_out

    def held_out_mse(self, slopes: np.ndarray) -> np.ndarray | None:
        """Expanding |y - (Z - mean) b|^2 needs only sums that the fold has already."""
        m, y = len(self.test), self.held_out_y[0]
        if m < 4 * self.p or slopes.shape[1] < self.p:
            return None
        b = slopes * self.whole.scale
        shift = b @ self.mean  # the held-out rows of Z sum to -n mean
        squares = ((b @ self.held_out_gram) * b).sum(axis=1) + (2 * self.n + m) * shift**2
        rss = y @ y - 2 * (b @ self.held_out_cross[0] - shift * y.sum()) + squares
        # A nearly perfect fit, or huge slopes that cancel, would lose too many digits.
        size = y @ y + b**2 @ self.held_out_gram.diagonal()
        return rss / m if (rss > 1e-6 * size).all() else None

    @cached_property
    def gram(self) -> np.ndarray:
        G = self.whole.gram * self.whole.n
        G -= self.held_out_gram
        G -= np.outer(self.n * self.mean, self.mean)
        G *= np.outer(self.stretch / self.n, self.stretch)
        return G

    @cached_property
    def cross(self) -> np.ndarray:
        return (self.whole.cross * self.whole.n - self.held_out_cross) * self.stretch / self.n

    def columns(self, which: np.ndarray | slice) -> np.ndarray:
        Z = self.whole.Z[:, which][self.train]
        Z -= self.mean[which]
        Z *= self.stretch[which]
        return Z

    def correlate(self, residuals: np.ndarray) -> np.ndarray:
        padded = np.zeros((len(residuals), self.whole.n))
        padded[:, self.train] = residuals / self.n
        products = padded @ self.whole.Z
        products *= self.stretch
        return products
