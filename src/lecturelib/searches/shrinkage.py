"""The lasso, ridge and the elastic net, along a path of penalties."""

from typing import Any

import numpy as np
import pandas as pd

from ..inputs.accidents import forgiving
from ..inputs.arguments import number
from ..inputs.folds import make_folds
from ..inputs.problem import Problem
from ..kernels.standardised import Standardised
from ..models import penalised
from ..models.decisions import Prediction
from ..models.logistic import class_probabilities
from .cross_validation import over_folds
from .losses import Loss
from .search import Search


def lasso(
    formula: Any,
    data: Any,
    *,
    lams: Any = None,
    cv: Any = 10,
    family: str | None = None,
    loss: Any = None,
    positive: Any = None,
    random_state: Any = 0,
) -> "PenaltyPath":
    """Minimise `RSS / (2n) + lam |b|_1`, or `-loglik / n + lam |b|_1`, for many values of lam.

    The predictors are standardised for the fit, anew in each fold, and the intercept is not
    penalised. Coefficients are reported in the data's units. lam is on glmnet's scale: the
    lambda of `RSS + lambda |b|_1` is 2n times as large.

    Parameters
    ----------
    formula, data
        A formula and a table, or the predictors X and the response y.
    lams : list of float, optional
        The penalties. By default glmnet's grid: up to 100, evenly spaced in the logarithm, from
        the least that zeroes every slope down to 1e-4 of that (1e-2 with more columns than rows).
    cv, loss, random_state
        As for `cross_validate`; `cv=None` skips it. For classes the default loss is deviance.
    family : "gaussian" or "logistic", optional
        By default logistic if the response is text, booleans, categories or only 0 and 1.
    positive : optional
        The class, of two, whose probability is modelled.

    Examples
    --------
    >>> import lecturelib as ll
    >>> path = ll.lasso("Balance ~ .", ll.load("credit"))
    >>> path.select(lam=100).variables
    ['Limit', 'Rating', 'Student[T.Yes]']
    """
    return PenaltyPath(formula, data, 1.0, lams, cv, family, loss, positive, random_state)


def ridge(
    formula: Any,
    data: Any,
    *,
    lams: Any = None,
    cv: Any = 10,
    family: str | None = None,
    loss: Any = None,
    positive: Any = None,
    random_state: Any = 0,
) -> "PenaltyPath":
    """As `lasso`, with the penalty `lam |b|^2 / 2`.

    No penalty zeroes a ridge slope, so the default grid runs from one that all but does to one
    that changes almost nothing. Unlike glmnet's, this lam does not depend on the units of y:
    for least squares, glmnet's lambda is lam times the SD of y.

    Examples
    --------
    >>> import lecturelib as ll
    >>> path = ll.ridge([-1, 1, -1, 1], [9, 11, 9, 11], lams=[1], cv=None)
    >>> path.select(lam=1).coefs.round(6).tolist()
    [10.0, 0.5]
    """
    return PenaltyPath(formula, data, 0.0, lams, cv, family, loss, positive, random_state)


def elastic_net(
    formula: Any,
    data: Any,
    *,
    l1_ratio: float = 0.5,
    lams: Any = None,
    cv: Any = 10,
    family: str | None = None,
    loss: Any = None,
    positive: Any = None,
    random_state: Any = 0,
) -> "PenaltyPath":
    """As `lasso`, with the penalty `lam (l1_ratio |b|_1 + (1 - l1_ratio) |b|^2 / 2)`.

    The default grid is the lasso's over `l1_ratio`. If y is in large units, its smallest penalty
    would still shrink every slope by a tenth or more; the grid is then stretched to go lower.

    Examples
    --------
    >>> import lecturelib as ll
    >>> path = ll.elastic_net([-1, 1, -1, 1], [9, 11, 9, 11], lams=[1], cv=None)
    >>> path.select(lam=1).coefs.round(4).tolist()
    [10.0, 0.3333]
    """
    l1_ratio = number("l1_ratio", l1_ratio, 0, 1)
    return PenaltyPath(formula, data, l1_ratio, lams, cv, family, loss, positive, random_state)


def default_grid(rows: Standardised, l1_ratio: float, logistic: bool) -> np.ndarray:
    """100 penalties, falling evenly in the logarithm."""
    top, wide, Y = penalised.zeroing_penalty(rows), rows.p > rows.n, rows.Y
    if top <= 1e-14 * Y.std() or not np.ptp(Y):
        raise ValueError(
            "No predictor is correlated with the response (is it, or are they all, constant?), "
            "so every slope is zero at every penalty. Check the columns, or give lams."
        )
    if l1_ratio == 0:
        top *= 1000 * max(1, rows.p / rows.n) / (1 if logistic else Y.std())
        return top * np.geomspace(1, 1e-6 if wide else 1e-8, 100)
    top, depth = top / max(l1_ratio, 1e-3), 1e-2 if wide else 1e-4
    if top * depth * (1 - l1_ratio) > 0.1 * max(1, rows.p / rows.n):
        depth /= top * (1 - l1_ratio)
    return top * np.geomspace(1, depth, 100)


def _given_grid(lams: Any) -> np.ndarray:
    values = [number("each of lams", lam, low=0) for lam in np.ravel(np.array(lams, dtype=object))]
    if not values:
        raise ValueError("lams is empty. Give at least one penalty, or leave it out.")
    return np.unique(values)[::-1].copy()


class PenaltyPath(Search):
    """The result of `lasso`, `ridge` and `elastic_net`: a fit for each penalty, largest first."""

    def __init__(
        self,
        formula: Any,
        data: Any,
        l1_ratio: float,
        lams: Any,
        cv: Any,
        family: str | None,
        loss: Any,
        positive: Any,
        random_state: Any,
    ) -> None:
        from ..kernels.paths import fit_path

        problem, name = Problem.read(formula, data), penalised.method_name(l1_ratio)
        logistic = problem.is_logistic(family)
        design = problem.design(logistic, positive).require_intercept(name)
        scorer = Loss.read(loss, design.y, default_for_classes="deviance")
        folds = None if cv is None else make_folds(cv, problem, design.y, random_state)
        grid = np.ones(1) if lams is None else _given_grid(lams)
        penalised.check_problem(design, grid)

        whole = Standardised(design.X, penalised.response_rows(design.y))
        grid = default_grid(whole, l1_ratio, logistic) if lams is None else grid
        path = fit_path(whole, grid, l1_ratio, logistic, stop_early=lams is None and l1_ratio > 0)
        grid = grid[: len(path.coefs)]

        def fold_errors(train: np.ndarray, test: np.ndarray) -> np.ndarray:
            if design.encoder.learns:
                with forgiving():
                    part, X = problem.split(design, train, test)
                rows = Standardised(part.X, whole.Y[:, train])
            else:
                rows, X = whole.fold(train, test), None
            fits = fit_path(rows, grid, l1_ratio, logistic)
            if not logistic and not callable(scorer.rule):
                quick = rows.held_out_mse(fits.coefs[:, 0, 1:])
                if quick is not None:
                    return quick
            eta = fits.linear_predictor(design.X[test] if X is None else X).swapaxes(0, 1)
            guess = class_probabilities(eta, design.y.positive) if logistic else Prediction(eta[0])
            return scorer.mean(design.y.take(test), guess)

        self._design, self._formula, self._path = design, problem.formula, path
        self.l1_ratio, self._positive = l1_ratio, positive
        table = {"lam": grid, "nonzero": path.coefs[..., 1:].any(axis=1).sum(axis=1)}
        errors = None if folds is None else over_folds(fold_errors, folds)
        title = f"{name} path for {design.y.describe()}"
        super().__init__(title, table, errors, scorer.name, len(problem))

    def _refit(self, value: Any, rule: str) -> Any:
        options: dict[str, Any] = {"l1_ratio": self.l1_ratio, "formula": self._formula}
        model: Any = (
            penalised.PenalisedLinear(value, **options)
            if self._design.y.classes is None
            else penalised.PenalisedLogistic(value, positive=self._positive, **options)
        )
        on_grid = np.flatnonzero(self.table["lam"].to_numpy() == number("lam", value, low=0))
        if len(on_grid):
            one = self._path._replace(coefs=self._path.coefs[on_grid])
            model._known = one.dense(self._design.X.shape[1])[0]
        return model._fit_design(self._design)

    def _coefs(self) -> pd.DataFrame:
        coefs, names = self._path.dense(self._design.X.shape[1]), self._design.encoder.names
        columns = pd.Index(["Intercept", *names])
        if coefs.shape[1] > 1:
            columns = pd.MultiIndex.from_product([self._design.y.classes, columns])
        return pd.DataFrame(coefs.reshape(len(coefs), -1), columns=columns)
