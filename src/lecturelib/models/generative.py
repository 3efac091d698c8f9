"""Generative classifiers: estimate each class's density, then apply Bayes' rule."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..inputs.accidents import refuse
from ..inputs.arguments import listing, number
from ..inputs.problem import Design
from ..kernels import least_squares as ls
from .base import Classifier
from .bayes import checked_prior, posterior
from .decisions import Prediction

Prior = Mapping[Any, float] | None


def lda(formula: Any, data: Any, *, prior: Prior = None, positive: Any = None) -> "LDA":
    """Linear discriminant analysis: normal classes with one covariance, of divisor n - K.

    Parameters
    ----------
    formula, data
        A formula and a table, or the predictors X and the response y.
    prior : dict, optional
        Each class's probability. By default its share of the rows.
    positive : optional
        The class, of two, that a cutoff refers to.

    Examples
    --------
    >>> import lecturelib as ll
    >>> ll.lda([0, 2, 4, 6], ["a", "a", "b", "b"]).predict_proba([3])
    array([[0.5, 0.5]])
    """
    return LDA(prior=prior, positive=positive)._fitted(formula, data)


def qda(formula: Any, data: Any, *, prior: Prior = None, positive: Any = None) -> "QDA":
    """Quadratic discriminant analysis: as `lda`, but each class has its own covariance.

    Examples
    --------
    >>> import lecturelib as ll
    >>> fit = ll.qda([-1, 1, -9, 9], ["narrow", "narrow", "wide", "wide"])
    >>> fit.predict([0, 7]).tolist()
    ['narrow', 'wide']
    """
    return QDA(prior=prior, positive=positive)._fitted(formula, data)


def naive_bayes(
    formula: Any, data: Any, *, prior: Prior = None, laplace: float = 0, positive: Any = None
) -> "NaiveBayes":
    """Naive Bayes: within a class, f(x) = f_1(x_1) f_2(x_2) ... f_p(x_p).

    A numeric predictor is normal within each class, with the sample SD. A text, boolean or
    categorical one takes each level with its observed frequency.

    Parameters
    ----------
    formula, data, prior, positive
        As for `lda`.
    laplace : float
        A count added to every level, so that one never seen in a class does not rule it out.

    Examples
    --------
    >>> import lecturelib as ll
    >>> fit = ll.naive_bayes("default ~ student", ll.load("default"))
    >>> fit.probabilities(student="Yes")["Yes"].round(4).item()  # 127 / 2944
    0.0431
    """
    return NaiveBayes(prior=prior, laplace=laplace, positive=positive)._fitted(formula, data)


class _Generative(Classifier):
    """Each class is normal in the numeric columns; subclasses say with what covariance."""

    def __init__(
        self, *, prior: Prior = None, positive: Any = None, formula: str | None = None
    ) -> None:
        self.prior, self.positive, self.formula = prior, positive, formula

    def _learn(self, design: Design) -> None:
        y, classes = design.y.values, design.y.classes
        assert classes is not None
        shares = np.bincount(y) / len(y)
        self.prior_ = shares if self.prior is None else checked_prior(self.prior, classes)

        Z, self._centre, self._scale = ls.standardise(design.X)
        self._numeric = self._numeric_columns(design, Z)
        means, deviations = [], []
        for k in range(len(classes)):
            rows = Z.compress(y == k, axis=0)
            means.append(np.ones(len(rows)) @ rows / len(rows))
            rows -= means[-1]
            deviations.append(rows if len(self._numeric) == Z.shape[1] else rows[:, self._numeric])
        self._means = np.array(means)
        names = [design.encoder.names[j] for j in self._numeric]
        self._whiteners = self._whiten(deviations, names, classes.tolist())

    def _numeric_columns(self, design: Design, Z: np.ndarray) -> list[int]:
        """Constant and repeated columns say nothing about the class, and are left out."""
        (n, p), tolerance = Z.shape, ls.rounding_tolerance(self._centre, self._scale)
        if p >= n:
            raise ValueError(
                f"{self._title} cannot estimate a covariance of {p:,} predictors from {n:,} rows. "
                "Use ll.naive_bayes, ll.lasso or ll.ridge."
            )
        return ls.independent(ls.triangle(Z), range(p), tolerance)

    def _whiten(self, deviations: list[np.ndarray], names: list[str], classes: list) -> list:
        """For each class, a triangle W with W W' the inverse of its covariance."""
        raise NotImplementedError

    def _log_densities(self, X: np.ndarray) -> np.ndarray:
        Z = ((X - self._centre) / self._scale)[:, self._numeric]
        logs = []
        for mean, W in zip(self._means[:, self._numeric], self._whiteners, strict=True):
            white = (Z - mean) @ W if W.ndim == 2 else (Z - mean) * W
            log_determinant = np.log(np.abs(np.diag(W) if W.ndim == 2 else W)).sum()
            logs.append(log_determinant - np.einsum("ij,ij->i", white, white) / 2)
        return np.array(logs)

    def _prediction(self, X: np.ndarray) -> Prediction:
        return posterior(self._log_densities(X), self.prior_, self._positive)

    @property
    def means(self) -> pd.DataFrame:
        """Each predictor's mean in each class; for a level, its share."""
        means = self._means * self._scale + self._centre
        return pd.DataFrame(means, index=self.classes_, columns=self.encoder_.names)

    def _details(self) -> tuple[list[str], pd.DataFrame | None]:
        prior = pd.DataFrame([self.prior_], index=["(prior)"], columns=self.classes_)
        return ["Priors, and the means within each class:"], pd.concat([prior, self.means.T])


def _whitener(groups: list[np.ndarray], names: list[str], where: str) -> np.ndarray:
    """The inverse root of the covariance that these groups of deviations share."""
    n = sum(map(len, groups))
    if n - len(groups) < len(names):
        refuse(
            f"There are too few rows {where} ({n}) to estimate a covariance of {len(names)} "
            "predictors. Use fewer predictors, or a simpler model such as ll.ridge."
        )
    R = ls.r_factor(np.vstack([*map(ls.triangle, groups), np.zeros((len(names), len(names)))]))
    R /= np.sqrt(max(n - len(groups), 1))
    flat = np.flatnonzero(np.abs(np.diag(R)) < 1e-9)
    if len(flat):
        refuse(
            f"{names[flat[0]]!r} is constant, or a combination of other predictors, {where}, so "
            "it has no normal density there. Drop it, or use ll.ridge or ll.knn."
        )
        R = ls.r_factor(np.vstack([R, _FLOOR * np.eye(len(names))]))
    return ls.invert(R)


_FLOOR = 1e-3  # the SD, in standard units, given to a column that one fold happens to flatten


class LDA(_Generative):
    """Linear discriminant analysis as a scikit-learn estimator; see `lda`."""

    _title = "Linear discriminant analysis"

    def _whiten(self, deviations: list[np.ndarray], names: list[str], classes: list) -> list:
        return [_whitener(deviations, names, "within the classes")] * len(classes)


class QDA(_Generative):
    """Quadratic discriminant analysis as a scikit-learn estimator; see `qda`."""

    _title = "Quadratic discriminant analysis"

    def _whiten(self, deviations: list[np.ndarray], names: list[str], classes: list) -> list:
        return [
            _whitener([rows], names, f"in class {name!r}")
            for rows, name in zip(deviations, classes, strict=True)
        ]


class NaiveBayes(_Generative):
    """Naive Bayes as a scikit-learn estimator; see `naive_bayes`."""

    _title = "Naive Bayes classifier"

    def __init__(
        self,
        *,
        prior: Prior = None,
        laplace: float = 0,
        positive: Any = None,
        formula: str | None = None,
    ) -> None:
        super().__init__(prior=prior, positive=positive, formula=formula)
        self.laplace = laplace

    def _learn(self, design: Design) -> None:
        super()._learn(design)
        laplace, self._tables = number("laplace", self.laplace, low=0), []
        for columns in design.encoder.dummies().values():
            counts = np.full((len(self.prior_), len(columns) + 1), laplace)
            np.add.at(counts, (design.y.values, _levels(design.X, columns)), 1)
            shares = counts / counts.sum(axis=1, keepdims=True)
            shares[:, ~counts.any(axis=0)] = 1  # a level that this fold lacks is no evidence
            with np.errstate(divide="ignore"):  # one seen only in other classes rules a class out
                self._tables.append((columns, np.log(shares)))

    def _numeric_columns(self, design: Design, Z: np.ndarray) -> list[int]:
        categorical = {j for columns in design.encoder.dummies().values() for j in columns}
        return [j for j in np.flatnonzero(Z.any(axis=0)).tolist() if j not in categorical]

    def _whiten(self, deviations: list[np.ndarray], names: list[str], classes: list) -> list:
        """The covariances are diagonal, so each is kept as a vector of 1 / SD."""
        whiteners = []
        for rows, name in zip(deviations, classes, strict=True):
            sd = np.sqrt(np.einsum("ij,ij->j", rows, rows) / max(len(rows) - 1, 1))
            if flat := [names[j] for j in np.flatnonzero(sd < 1e-9)]:
                refuse(
                    f"In class {name!r} there is only one value of {listing(flat)}, so there is no "
                    "normal density to fit. If the values are labels, convert them with "
                    ".astype('category'); otherwise drop them."
                )
            whiteners.append(1 / np.where(sd < 1e-9, _FLOOR, sd))
        return whiteners

    def _log_densities(self, X: np.ndarray) -> np.ndarray:
        by_level = [table[:, _levels(X, columns)] for columns, table in self._tables]
        return sum(by_level, super()._log_densities(X))


def _levels(X: np.ndarray, columns: list[int]) -> np.ndarray:
    """Each row's level, from a term's 0/1 columns; the baseline is 0."""
    return (X[:, columns] @ np.arange(1, len(columns) + 1)).astype(int)
