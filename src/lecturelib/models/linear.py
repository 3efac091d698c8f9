"""Least squares regression."""

from typing import Any

import numpy as np
import pandas as pd

from ..inputs.problem import Design
from ..kernels.least_squares import standardise
from .base import Regressor, leverage_shortcut
from .decisions import Prediction
from .inference import Inference, full_rank_basis, with_intercept


def ols(formula: Any, data: Any) -> "OLS":
    """Fit a linear model by least squares: minimise `RSS = sum (y - b0 - x'b)^2`.

    Parameters
    ----------
    formula, data
        A formula and a table, or the predictors X and the response y.

    Examples
    --------
    >>> import lecturelib as ll
    >>> fit = ll.ols("mpg ~ horsepower", ll.load("auto"))
    >>> fit.coefs.round(3).to_dict()
    {'Intercept': 39.936, 'horsepower': -0.158}
    >>> fit.predict(horsepower=[100]).round(2)
    array([24.15])
    """
    return OLS()._fitted(formula, data)


class OLS(Inference, Regressor):
    """Least squares as a scikit-learn estimator; see `ols`.

    Attributes
    ----------
    rss_, r2_, sigma_ : float
        The residual sum of squares, R^2, and the residual standard error.
    """

    _title = "Least squares regression"
    _unpenalised = True

    def __init__(self, *, formula: str | None = None) -> None:
        self.formula = formula

    def _learn(self, design: Design) -> None:
        n, intercept = len(design.X), design.encoder.intercept
        y, (mean,), (sd,) = standardise(design.y.values[:, None], centred=intercept)
        basis = full_rank_basis(design, y[:, 0])
        # On orthonormal columns each coefficient is a plain projection, which R's last
        # column holds, followed by the length of the residual.
        projections, residual = np.split(basis.R[:, -1] * sd, [len(basis.kept)])
        along = np.append([mean] if intercept else [], projections / np.sqrt(n))
        self.coefs_, self._to_coefs = basis.to_coefs @ along, basis.to_coefs

        df = self.df_residual_ = n - len(along)
        self.rss_ = float(residual @ residual)
        self.r2_ = 1 - self.rss_ / (n * sd**2)
        self.sigma_ = np.sqrt(self.rss_ / df) if df > 0 else np.nan
        self.covariance_ = basis.to_coefs @ basis.to_coefs.T * self.sigma_**2 / n

    def _prediction(self, X: np.ndarray) -> Prediction:
        return Prediction(with_intercept(self.coefs_, X))

    @property
    def coefs(self) -> pd.Series:
        """The coefficients in the data's units, the intercept first."""
        return self._by_name(self.coefs_)

    @property
    def leverage(self) -> np.ndarray:
        """Each training row's weight in its own fitted value (the hat matrix's diagonal)."""
        basis = with_intercept(self._to_coefs, self.design_.X)
        return np.einsum("ij,ij->i", basis, basis) / len(basis)

    def summary(self, *, level: float = 0.95) -> pd.DataFrame:
        """Each coefficient with its standard error, t statistic, p-value and interval."""
        if np.isnan(self.sigma_):
            raise ValueError(
                "There are as many coefficients as rows, so nothing is left to estimate the noise "
                "from. Use fewer predictors or more rows."
            )
        names, first = self._names()
        se = np.sqrt(self.covariance_.diagonal())
        return self._wald(names, self.coefs_[first:], se[first:], level)

    def to_statsmodels(self) -> Any:
        """The same fit as statsmodels results, for diagnostics. They hold no formula."""
        from statsmodels.regression.linear_model import OLS as Reference

        y = pd.Series(self.design_.y.values, name=self.design_.y.name)
        return Reference(y, self._statsmodels_design()).fit(method="qr")

    def _left_out(self) -> Prediction | None:
        if self.encoder_.has_knots:
            return None
        fitted = self._prediction(self.design_.X).values
        return leverage_shortcut(self.design_.y.values, fitted, self.leverage)

    def _details(self) -> tuple[list[str], pd.DataFrame | None]:
        lines = [f"R² {self.r2_:.4f}, residual standard error {self.sigma_:.4g}."]
        if self.selected_by_:
            lines.append(f"Variables selected by {self.selected_by_}.")
        return lines, self.coefs.to_frame()
