"""What all models share: fitting through the input layer, and predicting by column name."""

from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import column_or_1d

from ..display import Report
from ..inputs.arguments import listing
from ..inputs.problem import Design, Problem
from .decisions import Decisions, Prediction

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Model(BaseEstimator, Report):
    """A scikit-learn estimator that reads its input through `Problem`.

    Every model takes `formula=`, whose right-hand side says how `fit(X, y)` is to use X.
    """

    formula: str | None
    _title: str
    _unpenalised = False  # a linear model whose fit depends only on what its columns span

    @property
    def _name(self) -> str:
        """What the method is called."""
        return self._title

    def fit(self, X: Any, y: Any) -> Self:
        """Fit to (X, y) or (formula, data), as scikit-learn's tools expect."""
        if isinstance(X, np.ndarray) and X.ndim == 1:
            raise ValueError("X must have rows and columns. Reshape your data with X[:, None].")
        if isinstance(y, np.ndarray) and y.shape[1:] == (1,):
            y = column_or_1d(y, warn=True)
        design = self._design(Problem.read(X, y, self.formula))
        return self._fit_design(replace(design, y=design.y.sorted()))

    def _fitted(self, first: Any, second: Any) -> Self:
        """Fit on behalf of a function such as `ols`, and keep the formula for `clone`."""
        problem = Problem.read(first, second)
        self.formula = problem.formula
        return self._fit_design(self._design(problem))

    def _design(self, problem: Problem) -> Design:
        design = problem.design(isinstance(self, Classifier), getattr(self, "positive", None))
        return design if self._unpenalised else design.require_intercept(self._name)

    def _fit_design(self, design: Design) -> Self:
        if len(design.X) < 2:
            raise ValueError("There is only one row (1 sample), and a model needs at least two.")
        self._learn(design)
        self.design_, self.encoder_ = design, design.encoder
        self.n_features_in_ = len(design.encoder.inputs)
        if design.encoder.named:
            self.feature_names_in_ = np.array(design.encoder.inputs, dtype=object)
        if design.y.classes is not None:
            self.classes_, self._positive = design.y.classes, design.y.positive
        return self

    def _with(self, **parameters: Any) -> Self:
        """A copy to fit afresh: `clone` and `set_params`, without their cost in every fold."""
        model = copy(self)
        for name, value in parameters.items():
            setattr(model, name, value)
        return model

    def _matrix(self, new: Any, columns: dict[str, Any] | None = None) -> np.ndarray:
        if not hasattr(self, "design_"):
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call .fit first.")
        return self.encoder_.transform(new, columns)

    def _learn(self, design: Design) -> None:
        """Estimate the parameters."""
        raise NotImplementedError

    def _prediction(self, X: np.ndarray) -> Prediction:
        """Predictions for encoded rows."""
        raise NotImplementedError

    def _over_grid(
        self, design: Design, X: np.ndarray, name: str, grid: list[Any]
    ) -> Iterator[Prediction]:
        """Predictions at X for each value of one parameter. Some models have a shortcut."""
        for value in grid:
            yield self._with(**{name: value})._fit_design(design)._prediction(X)

    def _left_out(self) -> Prediction | None:
        """Each row's prediction by the fit to all other rows, if that needs no refitting."""
        return None

    def _details(self) -> tuple[list[str], pd.DataFrame | None]:
        """What the repr says after the title."""
        return [], None

    def _report(self) -> tuple[list[str], pd.DataFrame | None]:
        if not hasattr(self, "design_"):
            return [f"{BaseEstimator.__repr__(self)}, not fitted"], None
        y, (n, p) = self.design_.y, self.design_.X.shape
        lines = [f"{self._name} of {y.name}: {n:,} rows, {p:,} predictor{'s' * (p != 1)}"]
        if y.classes is not None and len(y.classes) == 2:
            lines.append(f"Models {y.describe()}: the positive class is {y.classes[y.positive]}.")
        elif y.classes is not None:
            lines.append(f"Classes: {listing(y.classes)}.")
        details, table = self._details()
        return lines + details, table

    def __repr__(self, N_CHAR_MAX: int = 700) -> str:
        fitted = hasattr(self, "design_")
        return Report.__repr__(self) if fitted else BaseEstimator.__repr__(self, N_CHAR_MAX)

    _repr_html_ = Report._repr_html_

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        return {"text/plain": repr(self), "text/html": self._repr_html_()}

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the training rows and the fitted curve, for a model with one numeric predictor."""
        from ..plots.fits import plot_fit

        return plot_fit(self, ax=ax)


class Regressor(RegressorMixin, Model):
    """A model that predicts numbers."""

    def predict(self, new: Any = None, **columns: Any) -> np.ndarray:
        """Predictions for a table of new rows, or for values given as `column=[...]`."""
        return self._prediction(self._matrix(new, columns)).values


class Classifier(ClassifierMixin, Decisions, Model):
    """A model that gives class probabilities."""


def leverage_shortcut(y: np.ndarray, fitted: np.ndarray, leverage: np.ndarray) -> Prediction | None:
    """For a linear smoother, leaving a row out divides its residual by 1 - leverage."""
    if leverage.max() > 1 - 1e-7:  # such a row is fitted by a parameter of its own
        return None
    return Prediction(y - (y - fitted) / (1 - leverage))
