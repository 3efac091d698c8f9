"""Score the subsets that a search found: criteria, cross-validation, and the chosen model."""

from collections.abc import Callable
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from ..inputs.accidents import ThinDataError, forgiving
from ..inputs.arguments import choice
from ..inputs.folds import make_folds
from ..inputs.problem import Design, Problem
from ..kernels import least_squares as ls
from ..models.decisions import Prediction
from ..models.linear import OLS
from ..models.logistic import Logistic, class_probabilities
from .cross_validation import over_folds
from .losses import Loss
from .search import CRITERIA, Search


class Rows:
    """The rows that one run of a search sees: all of them, or a training fold."""

    def __init__(self, design: Design) -> None:
        self.design, self.numeric = design, design.y.classes is None
        self.n, self.p = design.X.shape
        self.Z, self.centre, self.scale = ls.standardise(design.X)
        self.tolerance = ls.rounding_tolerance(self.centre, self.scale)
        y = design.y.values.astype(float)
        self.y, self.mean = y - y.mean(), y.mean()
        if self.numeric:  # R has the cross-products of [Z y], and no more rows than it needs
            tall = self.n > self.p
            self.R = ls.triangle(self.Z, self.y) if tall else np.column_stack([self.Z, self.y])
            del self.Z

    @cached_property
    def noise_variance(self) -> float:
        """s2: the full model's RSS over its residual degrees of freedom."""
        if self.p >= self.n - 1:
            return np.nan
        full = ls.independent(self.R, range(self.p), self.tolerance)
        return ls.fit_subsets(self.R, [full])[1][0] / (self.n - len(full) - 1)

    def criterion(self, name: str, misfit: np.ndarray, k: np.ndarray) -> np.ndarray:
        """A criterion, lower being better, for models of k columns with this RSS or deviance."""
        n = self.n
        price = np.log(n) if name.endswith("bic") else 2
        if name in ("cp", "bic"):
            return (misfit + price * k * self.noise_variance) / n
        if name == "adj_r2":
            return misfit / (n - k - 1) / (self.y @ self.y / (n - 1)) - 1
        # An exact fit leaves only rounding error, which must not decide between sizes.
        floor = 1e-24 * (self.y @ self.y) + 1e-300
        fit = n * np.log(np.maximum(misfit, floor) / n) if self.numeric else misfit
        return fit + price * (k + 1)

    def fit(self, subsets: list[list[int]]) -> tuple[np.ndarray, np.ndarray]:
        """For each subset: a row of coefficients, intercept first; and the RSS or deviance."""
        if self.numeric:
            slopes, rss = ls.fit_subsets(self.R, subsets)
            slopes /= self.scale
            return np.column_stack([self.mean - slopes @ self.centre, slopes]), rss
        coefs, deviance = np.zeros((len(subsets), self.p + 1)), np.empty(len(subsets))
        for i, subset in enumerate(subsets):
            model = Logistic()._fit_design(self.design.subset(subset))
            coefs[i, [0, *(j + 1 for j in subset)]], deviance[i] = model.coefs_, model.deviance_
        return coefs, deviance


# Finds subsets in some rows. In a fold, it is told the largest size that is wanted.
Finder = Callable[[Rows, int | None], list[list[int]]]


class Subsets(Search):
    """The result of `best_subset` and `stepwise`: the best subset found of each size."""

    def __init__(
        self,
        title: str,
        problem: Problem,
        design: Design,
        find: Finder,
        by: str,
        most: int,
        cv: Any,
        loss: Any,
        random_state: Any,
    ) -> None:
        folds = None if cv is None else make_folds(cv, problem, design.y, random_state)
        scorer, rows = Loss.read(loss, design.y), Rows(design)
        self._design, self._by_term = design, by == "term"
        visited, self._separation = _until_separated(rows, find(rows, None))
        self._visited = visited
        self._subsets, self._coefficients, misfit = _best_of_each_size(rows, visited, most)

        sizes = np.array([len(subset) for subset in self._subsets])
        table: dict[str, Any] = {"size": sizes, "variables": list(map(self._names, self._subsets))}
        if rows.numeric:
            table |= {"rss": misfit, "r2": np.where(sizes, 1 - misfit / (rows.y @ rows.y), 0)}
            table["adj_r2"] = np.where(sizes, -rows.criterion("adj_r2", misfit, sizes), 0)
            table |= {name: rows.criterion(name, misfit, sizes) for name in ("cp", "bic")}
        else:
            table["deviance"] = misfit
        table |= {name: rows.criterion(name, misfit, sizes) for name in CRITERIA[-2:]}

        def fold_errors(train: np.ndarray, test: np.ndarray) -> np.ndarray:
            with forgiving():
                fitting, X = problem.split(design, train, test)
                part = Rows(fitting)
                found, coefs, _ = _best_of_each_size(part, find(part, sizes[-1]), most)
            # A fold that cannot reach a size is judged by the largest one that it can.
            nearest = np.searchsorted([len(subset) for subset in found], sizes, side="right") - 1
            coefs = coefs[np.maximum(nearest, 0)]
            eta = coefs[:, :1] + coefs[:, 1:] @ X.T
            guess = (
                Prediction(eta)
                if rows.numeric
                else class_probabilities(eta[None], design.y.positive)
            )
            return scorer.mean(design.y.take(test), guess)

        errors = None if folds is None else over_folds(fold_errors, folds)
        title = f"{title} for {design.y.describe()}"
        super().__init__(title, table, errors, scorer.name, rows.n)
        if self._separation:
            self._notes.append("The search ends early: its next model separates the classes.")

    @property
    def moves(self) -> list[str]:
        """How each subset differs from the one found before it, such as "+ Income"."""
        return [self._move(*pair) for pair in pairwise(self._visited)]

    def _names(self, columns: Any) -> list[str]:
        encoder = self._design.encoder
        names = encoder.terms if self._by_term else encoder.names
        return list(dict.fromkeys([names[j] for j in sorted(columns)]))

    def _move(self, before: list[int], after: list[int]) -> str:
        added = [f"+ {name}" for name in self._names(set(after) - set(before))]
        return " ".join(added + [f"- {name}" for name in self._names(set(before) - set(after))])

    def row(self, rule: str) -> int:
        return super().row(canonical(rule, self._design))

    def _obstacle(self, rule: str) -> str:
        if rule not in CRITERIA:
            return super()._obstacle(rule)
        if reason := obstacle(rule, self._design):
            return reason
        if self._separation and self.table[rule].argmin() == len(self.table) - 1:
            return f"it is still improving where the search has to end. {self._separation}"
        n, p = self._design.X.shape
        scores = self.table[rule] * (-1 if rule == "adj_r2" else 1)
        if p >= n - 1 and self.table["size"].iloc[scores.argmin()] >= n / 2:
            return (
                "with more columns than rows it keeps improving until the model fits the noise "
                "exactly. Run the search with cv=10, and select '1se' or 'min'."
            )
        return ""

    def _refit(self, value: Any, rule: str) -> Any:
        sizes = self.table["size"].tolist()
        subset = sorted(self._subsets[sizes.index(choice("size", value, sizes))])
        model = OLS() if self._design.y.classes is None else Logistic()
        model.selected_by_, model.by_term_ = rule, self._by_term
        return model._fit_design(self._design.subset(subset))

    def _coefs(self) -> pd.DataFrame:
        return pd.DataFrame(self._coefficients, columns=["Intercept", *self._design.encoder.names])


def _until_separated(rows: Rows, visited: list[list[int]]) -> tuple[list[list[int]], str]:
    """The models visited before the first that has no fit, and why it has none."""
    for i, subset in enumerate([] if rows.numeric else visited):
        try:
            rows.fit([subset])
        except ThinDataError as error:
            if i < 2:
                raise
            return visited[:i], str(error)
    return visited, ""


def _best_of_each_size(
    rows: Rows, subsets: list[list[int]], most: int
) -> tuple[list[list[int]], np.ndarray, np.ndarray]:
    """The best subset of each size, smallest first, with its coefficients and its misfit."""
    subsets = sorted((subset for subset in subsets if len(subset) <= most), key=len)
    coefs, misfit = rows.fit(subsets)
    worst_first = np.argsort(-misfit, kind="stable").tolist()
    best = [i for _, i in sorted({len(subsets[i]): i for i in worst_first}.items())]
    return [subsets[i] for i in best], coefs[best], misfit[best]


def canonical(rule: str, design: Design) -> str:
    """For classes there is one AIC and one BIC. For numbers, the lecture's AIC is Cp."""
    if design.y.classes is not None and rule in ("aic", "bic"):
        return f"loglik_{rule}"
    return "cp" if rule == "aic" else rule


def too_wide(n: int, p: int) -> str:
    """Why the full model cannot be fitted, and what to use."""
    return (
        f"{p:,} predictors leave none of the {n:,} rows to spare. Use forward ll.stepwise with "
        "cv=10, ll.lasso or ll.ridge."
    )


def obstacle(rule: str, design: Design) -> str:
    """Why a criterion cannot be computed for this design, or "" if it can."""
    n, p = design.X.shape
    if design.y.classes is not None and not rule.startswith("loglik"):
        return "it is for least squares. For classes use 'loglik_aic' or 'loglik_bic'."
    if rule in ("cp", "bic") and p >= n - 1:
        return f"it needs the full model's estimate of the noise, but {too_wide(n, p)}"
    return ""
