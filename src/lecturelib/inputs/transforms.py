"""Evaluate a formula's transformations with formulaic, without its silent failures."""

import re
import warnings
from typing import Any

import formulaic
import numpy as np
import pandas as pd
from formulaic.errors import DataMismatchWarning, FormulaicError
from formulaic.transforms import TRANSFORMS, basis_spline, natural_cubic_spline, poly
from formulaic.utils.stateful_transforms import stateful_transform

from .accidents import refuse
from .arguments import suggestion, whole_number
from .columns import check_finite
from .formula import Formula


@stateful_transform
def ns(x: Any, df: Any = None, knots: Any = None, _state: Any = None) -> dict[int, np.ndarray]:
    """R's natural cubic spline basis: knots at quantiles of x, and linear beyond the data."""
    x = np.asarray(x, dtype=float)
    if not _state:
        if knots is None:
            knots = np.quantile(x, np.linspace(0, 1, whole_number("df", df) + 1)[1:-1])
        knots = sorted(set(knots) - {x.min(), x.max()})
    basis = natural_cubic_spline(x, knots=knots, _state=_state)
    # The columns sum to one, so the first says nothing that the intercept does not.
    return {j: column for j, column in enumerate(basis.values()) if j > 0}


@stateful_transform
def cr(x: Any, df: Any = None, _state: Any = None, **options: Any) -> Any:
    """statsmodels' natural cubic spline, less the column that repeats the intercept."""
    basis = natural_cubic_spline(np.asarray(x, dtype=float), df, _state=_state, **options)
    return basis if options.get("constraints") else dict(list(basis.items())[1:])


@stateful_transform
def bs(x: Any, df: Any = None, _state: Any = None, **options: Any) -> Any:
    """A B-spline basis that continues its end pieces beyond the data, as R's does."""
    return basis_spline(x, df, _state=_state, **{"extrapolation": "extend", **options})


@stateful_transform
def polynomial(x: Any, degree: int = 1, raw: bool = False, _state: Any = None) -> Any:
    """formulaic's poly(), refusing a degree that the data cannot carry."""
    x, degree = np.asarray(x, dtype=float), whole_number("degree", degree)
    if raw:
        return {power: x**power for power in range(1, degree + 1)}
    if not _state and degree >= len(np.unique(x)):
        raise ValueError(f"the degree must be less than the {len(np.unique(x))} distinct values")
    return poly(x, degree, _state=_state)


_FUNCTIONS = {"ns": ns, "cr": cr, "bs": bs, "poly": polynomial}
_FUNCTIONS |= {name: getattr(np, name) for name in ("sqrt", "sin", "cos", "log1p")}


def evaluate(
    terms: Any, table: pd.DataFrame, formula: Formula, known: list[str]
) -> tuple[np.ndarray, Any]:
    """The matrix for `terms`, and the specification that rebuilds it on new rows.

    `known` holds the column names to offer in place of a misspelt one.
    """
    # Only a function of the user's may take the place of a built-in name such as `scale`.
    built_in = TRANSFORMS | _FUNCTIONS
    own = {k: v for k, v in formula.names.items() if callable(v) or k not in built_in}
    # Values that come out as NaN are counted and reported below, by column.
    with warnings.catch_warnings(record=True) as caught, np.errstate(all="ignore"):
        warnings.simplefilter("always", DataMismatchWarning)
        try:
            matrix = formulaic.model_matrix(
                terms, table, context=_FUNCTIONS | own, na_action="ignore", output="numpy"
            )
            X = np.asarray(matrix, dtype=float)
        except (FormulaicError, ValueError, TypeError) as error:
            raise ValueError(_explain(error, formula, known)) from None
    for warning in caught:
        if issubclass(warning.category, DataMismatchWarning):
            levels = re.search(r"\{.*\}", str(warning.message))
            refuse(
                f"A C() term of {formula!r} has levels that the model never saw: "
                f"{levels[0] if levels else ''}. Refit with rows of those levels."
            )
        else:
            warnings.warn(warning.message, stacklevel=2)
    return check_finite(X, list(matrix.model_spec.column_names)), matrix.model_spec


def _explain(error: Exception, formula: Formula, columns: list[str]) -> str:
    cause = error.__cause__ or error
    if isinstance(cause, NameError):
        return (
            f"The formula {formula!r} uses {cause.name!r}, which is neither a column of the data "
            "nor a function. Values that belong to the rows must be columns. "
            + suggestion(cause.name, [*columns, *_FUNCTIONS, "log", "exp"])
        )
    factor = re.search(r"factor `(.*)`\.", str(error))
    return (
        f"The term {factor[1] if factor else formula} cannot be computed: "
        f"{str(cause).rstrip('.')}. Check its arguments, and that its columns hold numbers."
    )
