"""Choose one parameter of any procedure by cross-validation."""

from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ..inputs.arguments import choice, listing
from ..inputs.problem import Problem
from ..models.base import Model
from .cross_validation import held_out_errors
from .procedures import Procedure
from .search import Search

_SIMPLER = {
    "k": "larger",
    "lam": "larger",
    "df": "smaller",
    "size": "smaller",
    "max_size": "smaller",
}


def tune(
    procedure: Any,
    formula: Any,
    data: Any,
    *,
    cv: Any = 10,
    loss: Any = None,
    simpler: str | None = None,
    n_jobs: int = 1,
    random_state: Any = 0,
    **grid: Any,
) -> Search:
    """Cross-validate each value of one parameter, on the same folds.

    Parameters
    ----------
    procedure, formula, data, cv, loss, n_jobs, random_state
        As for `cross_validate`. The procedure takes the parameter as a keyword.
    simpler : "smaller" or "larger"
        Which values give simpler models, for the 1-SE rule. Known for k, df, lam and size.
    **grid
        The parameter and the values to try, such as `k=range(1, 51)`. Any other keyword, with a
        single value, is passed on unchanged.

    Examples
    --------
    >>> import lecturelib as ll
    >>> search = ll.tune(ll.spline, "mpg ~ horsepower", ll.load("auto"), df=[2, 4, 30])
    >>> search.select("1se").df
    4
    """
    name, values, fixed = _read_grid(grid)
    method = Procedure(procedure).with_options(fixed)
    method.check_parameter(name)
    problem = method.read(formula, data)
    if simpler is None:
        simpler = _which_is_simpler(method, problem, name, values[0])
    values = sorted(values, reverse=choice("simpler", simpler, ["smaller", "larger"]) == "larger")

    settings = [{name: value} for value in values]
    errors, scorer = held_out_errors(method, problem, settings, cv, loss, n_jobs, random_state)
    return _Tuning(method, problem, {name: values}, errors, scorer.name)


class _Tuning(Search):
    def __init__(
        self, method: Procedure, problem: Problem, table: dict[str, Any], errors: Any, loss: str
    ) -> None:
        title = f"Tuning {next(iter(table))} for {problem.response.name}"
        super().__init__(title, table, errors, loss, len(problem))
        self._method, self._problem = method, problem

    def _refit(self, value: Any, rule: str) -> Any:
        return self._method.fit(self._problem, {self.parameter: value})

    def _coefs(self) -> pd.DataFrame:
        models = (self._refit(value, "") for value in self.table[self.parameter].tolist())
        rows = [getattr(model, "coefs", None) for model in models]
        if not isinstance(rows[0], pd.Series):
            raise AttributeError("This search has no coefs: its models are not linear.")
        return pd.DataFrame(rows, index=self.table.index).fillna(0.0)


def _read_grid(grid: dict[str, Any]) -> tuple[str, list[Any], dict[str, Any]]:
    """The parameter to tune, its distinct values, and the keywords with one fixed value."""
    fixed = {
        k: v for k, v in grid.items() if isinstance(v, str | dict) or not hasattr(v, "__iter__")
    }
    names = [name for name in grid if name not in fixed]
    if len(names) != 1:
        raise ValueError(
            "tune needs exactly one parameter with a list of values, such as k=range(1, 51), "
            f"but has {listing(names) or 'none'}."
        )
    values = [v.item() if isinstance(v, np.generic) else v for v in grid[names[0]]]
    kinds = {str if isinstance(v, str) else isinstance(v, Real) and v == v for v in values}
    if kinds not in ({str}, {True}):
        raise ValueError(f"{names[0]} must list numbers, or else names, not {values}.")
    return names[0], list(dict.fromkeys(values)), fixed


def _which_is_simpler(method: Procedure, problem: Problem, name: str, value: Any) -> str:
    """The direction for one of the library's parameters. Another's k may run either way."""
    step, _, bare = name.rpartition("__")
    if method.is_estimator:
        ours = isinstance(method.how.get_params()[step] if step else method.how, Model)
    else:
        ours = bare != "k" or getattr(method.fit(problem, {name: value}), "k", None) == value
    if not ours or bare not in _SIMPLER:
        raise ValueError(
            f"The 1-SE rule needs to know which values of {name} give simpler models. "
            "Pass simpler='smaller' or simpler='larger'."
        )
    return _SIMPLER[bare]
