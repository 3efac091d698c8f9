"""Evaluate a formula's transformations with formulaic, without its silent failures."""

import re
import warnings
from typing import Any

import formulaic
import numpy as np
import pandas as pd
from formulaic.errors import DataMismatchWarning, FormulaicError
from formulaic.transforms import TRANSFORMS, C, basis_spline, natural_cubic_spline, poly
from formulaic.utils.stateful_transforms import stateful_transform

from .accidents import ThinDataError
from .arguments import suggestion, whole_number
from .columns import labels, level_codes
from .formula import Formula


@stateful_transform
def ns(x: Any, df: Any = None, knots: Any = None, _state: Any = None) -> dict[int, np.ndarray]:
    """R's natural cubic spline basis: knots at quantiles of x, and linear beyond the data."""
    x = np.asarray(x, dtype=float)
    if not _state:
        if knots is None:
            knots = np.quantile(x, np.linspace(0, 1, whole_number("df", df) + 1)[1:-1])
        _state["straight"] = not (knots := sorted(set(knots) - {x.min(), x.max()}))
    if _state["straight"]:
        return {1: x}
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


@stateful_transform
def factor(x: Any, *contrasts: Any, levels: Any = None, _state: Any = None, **options: Any) -> Any:
    """formulaic's C(), with the input layer's check for levels that the model never saw."""
    column = pd.Series(x, name=getattr(x, "name", None) or "in C()")
    if column.dtype.kind == "f" and not (column % 1).any():
        column = column.astype(np.int64)  # so that a level reads 4, not 4.0
    if not _state:
        _state["levels"] = labels(column)[1] if levels is None else list(levels)
    codes = level_codes(column, _state["levels"], stand_in=0)
    return C(pd.Series(pd.Categorical.from_codes(codes, _state["levels"])), *contrasts, **options)


_FUNCTIONS = {"C": factor, "ns": ns, "cr": cr, "bs": bs, "poly": polynomial}
_FUNCTIONS |= {name: getattr(np, name) for name in ("sqrt", "sin", "cos", "log1p")}
BUILT_IN = {*TRANSFORMS, *_FUNCTIONS}
_IN_R_ONLY = {
    "c": "Write a list, as in knots=[10, 20]",
    "cut": "Make the column beforehand with pd.cut",
    "ifelse": "Use np.where(test, a, b)",
    "relevel": "Use C(x, Treatment('baseline'))",
    "s": "Use a natural spline, as in ns(x, df=4)",
}


def evaluate(
    terms: Any, table: pd.DataFrame, formula: Formula, known: Any
) -> tuple[np.ndarray, Any]:
    """The matrix for `terms`, and the specification that rebuilds it on new rows.

    `known` holds the column names to offer in place of a misspelt one.
    """
    # Values that come out as NaN are counted and reported below, by column.
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("error", DataMismatchWarning)
        try:
            matrix = formulaic.model_matrix(
                terms, table, context=_FUNCTIONS | formula.names, na_action="ignore", output="numpy"
            )
            X = np.asarray(matrix, dtype=float)
        except (FormulaicError, DataMismatchWarning, ValueError, TypeError) as error:
            if isinstance(error.__cause__, ThinDataError):
                raise error.__cause__ from None
            raise ValueError(_explain(error, formula, known)) from None
    undefined = (~np.isfinite(X)).sum(axis=0)
    if undefined.any():
        raise ValueError(
            f"The term {matrix.model_spec.column_names[undefined.argmax()]} is NaN or infinite in "
            f"{undefined.max():,} of the {len(X):,} rows, as the log of zero or of a negative "
            "number is. Shift the column, or use another transformation."
        )
    return X, matrix.model_spec


def _explain(error: Exception, formula: Formula, columns: Any) -> str:
    cause = error.__cause__ or error
    if isinstance(cause, NameError) and cause.name in _IN_R_ONLY:
        return f"R's {cause.name}() is not available in a formula. {_IN_R_ONLY[cause.name]}."
    if isinstance(cause, NameError):
        return (
            f"The formula {formula!r} uses {cause.name!r}, which is neither a column of the data "
            "nor a function. Values that belong to the rows must be columns, named bare. "
            + suggestion(cause.name, [*columns, *_FUNCTIONS, "log", "exp", "scale"])
        )
    term = re.search(r"factor `(.*)`\.", str(error))
    return (
        f"The term {term[1] if term else formula} cannot be computed: "
        f"{str(cause).rstrip('.')}. Check its arguments, and that its columns hold numbers."
    )
