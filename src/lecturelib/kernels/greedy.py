"""Stepwise selection: take the single best move, again and again.

A move adds or drops one group of columns. `walk` is the algorithm; the two classes price its
moves, for least squares and for logistic regression.
"""

from collections.abc import Callable, Iterator

import numpy as np

from .least_squares import independent, invert
from .newton import maximise

Criterion = Callable[[np.ndarray, np.ndarray], np.ndarray]  # of (RSS or deviance, size)


def walk(
    model: "LeastSquares",
    add: bool,
    drop: bool,
    criterion: Criterion,
    stop: bool,
    most: int,
    needs: np.ndarray | None = None,
) -> Iterator[list[int]]:
    """Yield the columns of each model visited; with `stop`, end when no move helps.

    needs[a, b] says that group a may be in the model only with group b.
    """
    while True:
        yield list(model.columns)
        size, inside = len(model.columns), model.inside()
        misfit, sizes = np.full(len(inside), np.inf), np.full(len(inside), size)
        if add and size < most and not model.perfect():
            with_each, gained = model.additions(inside)
            allowed = ~inside & (gained > 0) & (size + gained <= most)
            misfit[allowed], sizes[allowed] = with_each[allowed], size + gained[allowed]
        if drop and size:
            without_each, lost = model.removals()
            misfit[inside], sizes[inside] = without_each[inside], size - lost[inside]
        if needs is not None:
            misfit[np.where(inside, inside @ needs, needs @ ~inside)] = np.inf
        if np.isinf(misfit).all():
            return
        scores = criterion(misfit, sizes)
        # Of moves that tie up to rounding, as duplicated columns do, take the first.
        move = int(np.argmax(scores <= scores.min() + 1e-12 * abs(scores.min())))
        now = criterion(np.array(model.misfit), np.array(size))
        if stop and size <= most and scores[move] >= now - 1e-12 * abs(now):
            return
        model.drop(move) if inside[move] else model.add(move)


class LeastSquares:
    """The current model, and the RSS after each possible move.

    Z and y are centred, or are any rotation of such. `terms` numbers each column's group.
    A column adds nothing if the model leaves less than `tolerance` of its length.
    """

    Q: np.ndarray  # an orthonormal basis of the model's columns
    residual: np.ndarray  # what the model leaves of y
    left: np.ndarray  # the sum of squares that it leaves of each column
    cross: np.ndarray  # each column's product with the residual

    def __init__(
        self, Z: np.ndarray, y: np.ndarray, terms: np.ndarray, full: bool, tolerance: float
    ) -> None:
        self.Z, self.y, self.terms, self.tolerance = Z, y, terms, tolerance
        self.starts = np.flatnonzero(np.diff(terms, prepend=-1))
        self.widths = np.diff(self.starts, append=len(terms))
        self.squares = np.einsum("ij,ij->j", Z, Z)
        self.columns = independent(Z, range(len(terms)), tolerance) if full else []
        self.inverse: np.ndarray | None = None
        self._project()

    def inside(self) -> np.ndarray:
        """Which groups are in the model."""
        return np.bincount(self.terms[self.columns], minlength=len(self.starts)) > 0

    def perfect(self) -> bool:
        """Whether nothing is left to explain."""
        return bool(self.misfit <= 1e-24 * (self.y @ self.y))

    def additions(self, inside: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each group: the RSS with it added, and how many columns it would bring."""
        if self.stale:
            self._project()
        # The running totals lose their digits as they near zero, so those are found afresh.
        worn = (self.left < 1e-8 * self.squares) & (self.squares > 0) & ~inside[self.terms]
        if worn.any():
            rest = self.Z[:, worn] - self.Q @ (self.Q.T @ self.Z[:, worn])
            self.left[worn], self.cross[worn] = (rest**2).sum(axis=0), self.residual @ rest
        useful = self.left > self.tolerance**2 * self.squares
        gain = (useful * self.cross**2 / np.where(useful, self.left, 1))[self.starts]
        gained = useful[self.starts].astype(int)
        for group in np.flatnonzero((self.widths > 1) & ~inside).tolist():
            new, Q = self._directions(group)
            gain[group], gained[group] = np.sum((self.residual @ Q) ** 2), len(new)
        return np.maximum(self.misfit - gain, 0), gained

    def add(self, group: int) -> None:
        """Take the group's part out of the residual and of every other column."""
        new, Q = self._directions(group)
        if not new:  # only rounding made it look useful
            self.squares[self.terms == group] = self.left[self.terms == group] = 0
        overlap, along = Q.T @ self.Z, self.residual @ Q
        self.left -= np.einsum("ij,ij->j", overlap, overlap)
        self.cross -= along @ overlap
        self.residual = self.residual - Q @ along
        self.Q, self.misfit = np.hstack([self.Q, Q]), self.residual @ self.residual
        self.columns, self.inverse = self.columns + new, None

    def removals(self) -> tuple[np.ndarray, np.ndarray]:
        """For each group: the RSS with it dropped, and how many columns it would take."""
        if self.inverse is None:
            root = invert(np.triu(self.Q.T @ self.Z[:, self.columns]))
            self.inverse, self.slopes = root @ root.T, root @ (self.y @ self.Q)
        terms, groups = self.terms[self.columns], len(self.starts)
        lost = np.bincount(terms, minlength=groups)
        cost = np.bincount(terms, self.slopes**2 / np.diag(self.inverse), minlength=groups)
        for group in np.flatnonzero(lost > 1):
            part = terms == group
            block = self.inverse[np.ix_(part, part)]
            cost[group] = self.slopes[part] @ np.linalg.solve(block, self.slopes[part])
        return self.misfit + cost, lost

    def drop(self, group: int) -> None:
        """Update the slopes and the inverse of Z'Z for the columns that stay."""
        assert self.inverse is not None
        before = self.inverse.diagonal()[self.terms[self.columns] != group]
        for j in [j for j in self.columns if self.terms[j] == group]:
            i = self.columns.index(j)
            stay = np.arange(len(self.columns)) != i
            ratio = self.inverse[i] / self.inverse[i, i]
            self.misfit += self.slopes[i] ** 2 / self.inverse[i, i]
            self.slopes = (self.slopes - ratio * self.slopes[i])[stay]
            self.inverse = (self.inverse - ratio[:, None] * self.inverse[i])[stay][:, stay]
            self.columns.remove(j)
        self.stale = True
        # Dropping a nearly dependent column cancels huge entries, and their digits with them.
        if not (self.inverse.diagonal() > 1e-5 * before).all():
            self.inverse = None
            self._project()

    def _project(self) -> None:
        """From scratch: a basis Q of the model, and what it leaves of y and of each column."""
        self.Q = np.linalg.qr(self.Z[:, self.columns])[0]
        overlap = self.Q.T @ self.Z
        self.residual = self.y - self.Q @ (self.y @ self.Q)
        self.left = self.squares - np.einsum("ij,ij->j", overlap, overlap)
        self.cross, self.misfit = self.residual @ self.Z, self.residual @ self.residual
        self.stale = False

    def _directions(self, group: int) -> tuple[list[int], np.ndarray]:
        """The group's columns that add something, and an orthonormal basis of what they add."""
        new: list[int] = []
        Q = np.empty((len(self.Z), 0))
        for j in range(self.starts[group], self.starts[group] + self.widths[group]):
            v = self.Z[:, j]
            for _ in range(2):  # the second pass removes the rounding error of the first
                v = v - self.Q @ (v @ self.Q) - Q @ (v @ Q)
            if v @ v > self.tolerance**2 * self.squares[j]:
                new, Q = [*new, j], np.column_stack([Q, v / np.sqrt(v @ v)])
        return new, Q


class Logistic(LeastSquares):
    """The same moves priced by deviance. Least squares only tracks which columns add anything."""

    def __init__(
        self, Z: np.ndarray, Y: np.ndarray, terms: np.ndarray, full: bool, tolerance: float
    ) -> None:
        self.A, self.Y = np.vstack([np.ones(len(Z)), Z.T]), Y
        self.coefs = np.zeros((len(self.A), 1))
        super().__init__(Z, Y[0] - Y.mean(), terms, full, tolerance)
        self._refit()

    def perfect(self) -> bool:
        return bool(self.misfit < 1e-6)

    def additions(self, inside: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        deviance, gained = np.full(len(self.starts), np.inf), np.zeros(len(self.starts), dtype=int)
        for group in np.flatnonzero(~inside).tolist():
            if new := self._directions(group)[0]:
                deviance[group], gained[group] = self._fit(self.columns + new)[0], len(new)
        return deviance, gained

    def removals(self) -> tuple[np.ndarray, np.ndarray]:
        lost = np.bincount(self.terms[self.columns], minlength=len(self.starts))
        deviance = np.full(len(lost), np.inf)
        for group in np.flatnonzero(lost):
            deviance[group] = self._fit([j for j in self.columns if self.terms[j] != group])[0]
        return deviance, lost

    def add(self, group: int) -> None:
        super().add(group)
        self._refit()

    def drop(self, group: int) -> None:
        self.columns = [j for j in self.columns if self.terms[j] != group]
        self._project()
        self._refit()

    def _refit(self) -> None:
        self.misfit, self.coefs = self._fit(self.columns)

    def _fit(self, columns: list[int]) -> tuple[float, np.ndarray]:
        """The deviance, and coefficients that neighbouring models can start from."""
        rows, coefs = [0, *(j + 1 for j in columns)], np.zeros(self.coefs.shape)
        fit = maximise(self.A[rows], self.Y, self.coefs[rows])
        if not fit.converged and self.coefs.any():  # the start may have been a poor one
            fit = maximise(self.A[rows], self.Y)
        coefs[rows] = fit.coefs if fit.converged else 0
        return -2 * fit.loglik, coefs
