"""Best subset and stepwise selection: which predictors to keep."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..inputs.arguments import choice, whole_number
from ..inputs.problem import Design, Problem
from ..kernels import greedy
from .search import CRITERIA
from .subset_table import Rows, Subsets, canonical, obstacle, too_wide


def best_subset(
    formula: Any,
    data: Any,
    *,
    max_size: int | None = None,
    cv: Any = None,
    by: str = "column",
    loss: Any = None,
    random_state: Any = 0,
) -> "Subsets":
    """For each size k, find the k predictors with the least RSS. The search is exact.

    The table holds Cp = (RSS + 2 k s2) / n and BIC = (RSS + log(n) k s2) / n, where s2 is the
    full model's estimate of the noise variance; and R's n log(RSS / n) + 2 (k + 1) and
    n log(RSS / n) + log(n) (k + 1), as `loglik_aic` and `loglik_bic`.

    Parameters
    ----------
    formula, data
        A formula and a table, or the predictors X and the response y.
    max_size : int, optional
        The largest size to search. Needed beyond 80 columns.
    cv, loss, random_state
        As for `cross_validate`. The whole search is repeated in each fold.
    by : "column" or "term"
        Whether a factor's columns are chosen one by one, or together. Size always counts columns.

    Examples
    --------
    >>> import lecturelib as ll
    >>> ll.best_subset("Balance ~ .", ll.load("credit")).select("bic").variables
    ['Income', 'Limit', 'Cards', 'Student[T.Yes]']
    """
    from ..kernels.exact_subsets import best_of_each_size

    problem = Problem.read(formula, data)
    design = problem.design(classes=False).require_intercept("Subset selection")
    terms, most = _terms(design, by), _largest_size(design, max_size)

    def find(rows: Rows, reach: int | None) -> list[list[int]]:
        return best_of_each_size(rows.R, terms, min(most, rows.n - 2), rows.tolerance)

    return Subsets("Best subset selection", problem, design, find, by, most, cv, loss, random_state)


def stepwise(
    formula: Any,
    data: Any,
    *,
    direction: str = "forward",
    criterion: str | None = None,
    start: str | None = None,
    max_size: int | None = None,
    cv: Any = None,
    by: str = "column",
    loss: Any = None,
    family: str | None = None,
    positive: Any = None,
    random_state: Any = 0,
) -> "Subsets":
    """Add or drop one predictor at a time, always making the move that fits best.

    A response with two classes is fitted by logistic regression, and deviance replaces RSS.
    If a later model separates the classes, the table ends before it. With `by="term"`, an
    interaction is in the model only with its main effects, as in R.

    Parameters
    ----------
    formula, data, max_size, cv, by, loss, random_state
        As for `best_subset`.
    direction : "forward", "backward" or "both"
        Whether moves may add, drop, or do either.
    criterion : str, optional
        Stop, as R's `step` does, when no move improves this: "cp", "bic", "adj_r2", "loglik_aic"
        or "loglik_bic". By default forward and backward run through every size, and "both" uses
        "loglik_aic".
    start : "null" or "full", optional
        Where "both" begins; by default with no predictors.
    family, positive
        As for `lasso`.

    Examples
    --------
    >>> import lecturelib as ll
    >>> ll.stepwise("Balance ~ .", ll.load("credit")).moves[:4]
    ['+ Rating', '+ Income', '+ Student[T.Yes]', '+ Limit']
    """
    problem = Problem.read(formula, data)
    design = problem.design(problem.is_logistic(family), positive)
    design.require_intercept("Subset selection")
    (n, p), classes = design.X.shape, design.y.classes
    terms, most = _terms(design, by), _largest_size(design, max_size)

    choice("direction", direction, ["forward", "backward", "both"])
    starts = {"forward": ["null"], "backward": ["full"], "both": ["null", "full"]}[direction]
    full = choice("start", start or starts[0], starts) == "full"
    if full and p >= n - 1:
        raise ValueError(f"Backward selection starts from the full model, but {too_wide(n, p)}")
    if classes is not None and len(classes) > 2:
        raise ValueError(
            f"Stepwise selection handles two classes, and {design.y.name!r} has {len(classes)}. "
            "Use ll.lasso."
        )
    rule = choice("criterion", criterion or "loglik_aic", ["aic", *CRITERIA])
    rule = canonical(rule, design)
    if (criterion or direction == "both") and (reason := obstacle(rule, design)):
        raise ValueError(f"criterion={rule!r} cannot be used: {reason}")

    needs = None
    if by == "term" and design.encoder.spec is not None:
        factors = {str(term): set(term.factors) for term in design.encoder.spec.terms}
        parts = [factors[term] for term in dict.fromkeys(design.encoder.terms)]
        needs = np.array([[other < part for other in parts] for part in parts])

    def find(rows: Rows, reach: int | None) -> list[list[int]]:
        if classes is None:
            model = greedy.LeastSquares(rows.R[:, :-1], rows.R[:, -1], terms, full, rows.tolerance)
        else:
            model = greedy.Logistic(rows.Z, rows.design.y.indicators(), terms, full, rows.tolerance)
        score = partial(rows.criterion, rule)
        stop = direction == "both" or (reach is None and criterion is not None)
        add, drop = direction != "backward", direction != "forward"
        limit = min(reach if direction == "forward" and reach else most, len(rows.design.X) - 2)
        return list(greedy.walk(model, add, drop, score, stop, limit, needs))

    title = {"both": "Both-way"}.get(direction, direction.capitalize()) + " stepwise selection"
    return Subsets(title, problem, design, find, by, most, cv, loss, random_state)


def _terms(design: Design, by: str) -> np.ndarray:
    """For each column, the number of the group that it moves with."""
    if not design.X.shape[1]:
        raise ValueError("The formula has no predictors, so there is nothing to select.")
    if len(design.X) < 3:
        raise ValueError(f"Selection needs at least three rows, and there are {len(design.X)}.")
    if design.y.classes is None and not np.ptp(design.y.values):
        raise ValueError(
            f"The response {design.y.name!r} is constant: there is nothing to explain."
        )
    if choice("by", by, ["column", "term"]) == "column":
        return np.arange(design.X.shape[1])
    return pd.factorize(pd.Index(design.encoder.terms))[0]


def _largest_size(design: Design, max_size: int | None) -> int:
    n, p = design.X.shape
    return min(p if max_size is None else whole_number("max_size", max_size, least=0), p, n - 2)
