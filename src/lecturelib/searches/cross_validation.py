"""K-fold cross-validation."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..display import Report
from ..inputs.accidents import despite_accidents
from ..inputs.arguments import whole_number
from ..inputs.folds import Folds, deal, make_folds
from ..inputs.problem import Problem
from ..inputs.response import Response
from ..models.base import Model
from ..parallel import run
from .losses import Loss
from .procedures import Procedure
from .search import describe_folds, standard_error


def cross_validate(
    procedure: Any,
    formula: Any,
    data: Any,
    *,
    cv: Any = 10,
    loss: Any = None,
    n_jobs: int = 1,
    random_state: Any = 0,
    **options: Any,
) -> "CrossValidation":
    """Estimate a procedure's test error: hold out each fold in turn, and average the errors.

    CV = mean(error_k), and SE = SD(error_k) / sqrt(K).

    Parameters
    ----------
    procedure
        A function of (formula, data) that returns a fitted model, such as `ols`; or a
        scikit-learn estimator. Everything that it does is redone in each fold.
    formula, data
        A formula and a table, or the predictors X and the response y.
    cv
        A number of folds (shuffled, and stratified for classes), "loo" to leave out one row at a
        time, a fold label for each row, or a scikit-learn splitter.
    loss
        "mse" (the default for numbers), "error" (for classes), "deviance", a K x K matrix of
        costs, or a function of the true and the predicted values (for classes, labels).
    n_jobs : int
        How many folds joblib fits at once; -1 uses every core. It changes no result.
    random_state : int
        The seed of the shuffle.
    **options
        Passed on to the procedure, such as `k=3` for `knn`.

    Examples
    --------
    >>> import lecturelib as ll
    >>> auto = ll.load("auto")
    >>> loo = ll.cross_validate(ll.ols, "mpg ~ poly(horsepower, 2)", auto, cv="loo")
    >>> round(loo.error, 2)
    19.25
    """
    method = Procedure(procedure).with_options(options)
    problem = method.read(formula, data)
    errors, scorer = held_out_errors(method, problem, [{}], cv, loss, n_jobs, random_state)
    return CrossValidation(errors[:, 0], scorer.name, len(problem))


def held_out_errors(
    method: Procedure,
    problem: Problem,
    settings: list[dict[str, Any]],
    cv: Any,
    loss: Any,
    n_jobs: int,
    random_state: Any,
) -> tuple[np.ndarray, Loss]:
    """The held-out error of each setting (columns) in each fold (rows)."""
    y = method.response(problem, loss, settings[0])
    scorer, folds = Loss.read(loss, y), make_folds(cv, problem, y, random_state)
    if folds.leave_one_out and (errors := _shortcut(method, problem, settings, y, scorer)):
        return np.transpose(errors)[np.ravel(folds.tests)], scorer
    task = partial(_one_fold, method, problem, settings, y, scorer)
    return over_folds(task, folds, n_jobs), scorer


def over_folds(task: Callable[..., Any], folds: Folds, n_jobs: int = 1) -> np.ndarray:
    """The results of task(train, test), a row for each fold."""
    return np.array(run(task, folds, len(folds), n_jobs, unit="fold"), dtype=float)


def _one_fold(
    method: Procedure,
    problem: Problem,
    settings: list[dict[str, Any]],
    y: Response,
    loss: Loss,
    train: np.ndarray,
    test: np.ndarray,
) -> list[np.ndarray]:
    def score() -> list[np.ndarray]:
        guesses = method.predictions(problem, y, loss, settings, train, test)
        held_out = y.take(test)
        return [loss.mean(held_out, guess) for guess in guesses]

    return despite_accidents(score, lambda: [method.fit(problem, s) for s in settings])


def _shortcut(
    method: Procedure, problem: Problem, settings: list[dict[str, Any]], y: Response, loss: Loss
) -> list[np.ndarray]:
    """Leave-one-out errors from one fit for each setting; [] if the model has no such formula."""
    if method.own is None or type(method.own)._left_out is Model._left_out:
        return []
    guesses = [method.fit(problem, setting)._left_out() for setting in settings]
    return [] if any(g is None for g in guesses) else [loss.each(y, g) for g in guesses]


class CrossValidation(Report):
    """The result of `cross_validate`.

    Attributes
    ----------
    error, se : float
        The mean of the fold errors, and their sample SD over the root of their number.
    fold_errors : array
        The error on each fold.
    """

    def __init__(self, fold_errors: np.ndarray, loss: str, n: int) -> None:
        self.fold_errors, self.loss, self.n = fold_errors, loss, n
        self.error, self.se = float(fold_errors.mean()), float(standard_error(fold_errors))

    def _report(self) -> tuple[list[str], pd.DataFrame | None]:
        title = describe_folds(len(self.fold_errors), self.n).capitalize()
        return [title, f"{self.loss.capitalize()} {self.error:.5g} (SE {self.se:.3g})"], None


def fold_labels(n: int, n_folds: int = 10, *, random_state: Any = 0) -> np.ndarray:
    """The fold, from 0, that `cv=n_folds` gives each of n rows with a numeric response.

    Examples
    --------
    >>> import lecturelib as ll
    >>> sorted(ll.fold_labels(7, 3).tolist())
    [0, 0, 0, 1, 1, 2, 2]
    """
    strata = np.zeros(whole_number("n", n), dtype=np.int8)
    return deal(strata, whole_number("n_folds", n_folds, least=2), random_state)
