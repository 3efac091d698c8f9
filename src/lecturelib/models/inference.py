"""What least squares and logistic regression share: full-rank columns, and Wald inference."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri, stdtr, stdtrit

from ..display import Table
from ..inputs.accidents import refuse
from ..inputs.arguments import listing, number
from ..inputs.problem import Design
from ..kernels import least_squares as ls

if TYPE_CHECKING:
    from matplotlib.axes import Axes

OPTIMISTIC = (
    "These variables were selected using the same rows, so the p-values and intervals are "
    "optimistic: too small and too narrow."
)
_T_COLUMNS = pd.Index(["estimate", "se", "t", "p", "ci_low", "ci_high"])
_Z_COLUMNS = pd.Index(["estimate", "se", "z", "p", "ci_low", "ci_high"])


class Basis(NamedTuple):
    """Orthonormal columns that span a design: [1, X] @ to_coefs, with a mean square of one."""

    Z: np.ndarray  # the standardised predictors
    kept: list[int]  # those that carry information
    R: np.ndarray  # their triangular factor, then any response's column
    to_coefs: np.ndarray  # turns coefficients of the basis into those of [1, X]


def full_rank_basis(design: Design, y: np.ndarray | None = None) -> Basis:
    """Factorise the predictors, refusing columns whose coefficients the rows cannot determine."""
    (n, p), intercept, names = design.X.shape, design.encoder.intercept, design.encoder.names
    if p + intercept > n:
        refuse(
            f"There are {p + intercept:,} coefficients but only {n:,} rows, so the fit is not "
            "unique. Use ll.lasso, ll.ridge or forward ll.stepwise, which work with more columns "
            "than rows."
        )
    Z, centre, scale = ls.standardise(design.X, centred=intercept)
    R, tolerance = ls.triangle(Z, y), ls.rounding_tolerance(centre, scale)
    kept = list(range(p))
    if constant := [names[j] for j in kept if not R[:, j].any()]:
        refuse(
            f"These predictors have one value in every row, so their effects cannot be estimated: "
            f"{listing(constant)}. Drop them, or use ll.lasso or ll.ridge."
        )
    if dependency := ls.first_dependency(R, kept, tolerance):
        *others, last = (names[j] for j in dependency)
        refuse(
            f"The predictor {last!r} is a copy or a combination of {listing(others)} (they are "
            "collinear), so their effects cannot be told apart. Drop one, or use ll.lasso or "
            "ll.ridge."
        )
        kept = ls.independent(R, kept, tolerance)
        R = ls.r_factor(R[:, kept + list(range(p, R.shape[1]))])

    m = len(kept)
    to_coefs = np.zeros((p + 1, m + 1))
    to_coefs[[j + 1 for j in kept], 1:] = ls.invert(R[:m, :m]) * np.sqrt(n) / scale[kept, None]
    to_coefs[0] = np.append(1.0, -centre @ to_coefs[1:, 1:])
    return Basis(Z, kept, R, to_coefs if intercept else to_coefs[:, 1:])


def with_intercept(coefs: np.ndarray, X: np.ndarray) -> np.ndarray:
    """[1, X] @ coefs."""
    return coefs[0] + X @ coefs[1:]


class Inference:
    """Coefficients with standard errors. `coefs_` and `covariance_` always include an intercept."""

    design_: Design
    coefs_: np.ndarray
    covariance_: np.ndarray
    df_residual_: int | None = None  # of the t distribution; None for the normal
    selected_by_: str | None = None  # the rule, if a search chose the columns
    by_term_ = False  # whether it chose whole terms

    @property
    def variables(self) -> list[str]:
        """The predictors in the model."""
        encoder = self.design_.encoder
        return list(dict.fromkeys(encoder.terms if self.by_term_ else encoder.names))

    def _by_name(self, values: np.ndarray) -> Any:
        """Label an array whose first axis is the intercept and then the columns."""
        names, first = self._names()
        return pd.Series(values[first:], index=names, name="estimate")

    def _names(self) -> tuple[pd.Index, int]:
        """The coefficients' names, and where in `coefs_` they start."""
        first = int(not self.design_.encoder.intercept)
        return pd.Index(["Intercept", *self.design_.encoder.names][first:], dtype=object), first

    def _quantile(self, level: float) -> float:
        """How many standard errors an interval reaches on each side."""
        q = (1 + confidence(level)) / 2
        return ndtri(q) if self.df_residual_ is None else stdtrit(self.df_residual_, q)

    def _wald(self, names: pd.Index, estimate: np.ndarray, se: np.ndarray, level: float) -> Table:
        df, margin = self.df_residual_, self._quantile(level) * se
        with np.errstate(divide="ignore", invalid="ignore"):  # an exact fit has se = 0
            ratio = estimate / se
        p = 2 * (ndtr(-np.abs(ratio)) if df is None else stdtr(df, -np.abs(ratio)))
        values = np.array([estimate, se, ratio, p, estimate - margin, estimate + margin]).T
        columns = _Z_COLUMNS if df is None else _T_COLUMNS
        return Table(values, names, columns.copy()).noted(OPTIMISTIC if self.selected_by_ else "")

    def _statsmodels_design(self) -> pd.DataFrame:
        X = pd.DataFrame(self.design_.X, columns=self.design_.encoder.names)
        if self.design_.encoder.intercept:
            X.insert(0, "Intercept", 1.0)
        return X

    def plot_term(self, term: str, *, level: float = 0.95, ax: "Axes | None" = None) -> "Axes":
        """Draw one predictor's additive effect, centred on its mean, with a confidence band."""
        from ..plots.fits import plot_term

        return plot_term(self, term, level=level, ax=ax)


def confidence(level: Any) -> float:
    """Check a confidence level."""
    if not 0 < number("level", level) < 1:
        raise ValueError(f"level must lie between 0 and 1, such as 0.95, not {level!r}.")
    return float(level)
