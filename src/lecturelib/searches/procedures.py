"""One face for everything that can be cross-validated: functions and estimators, ours or not."""

import inspect
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone, is_classifier

from ..inputs.arguments import listing, suggestion
from ..inputs.problem import Design, Problem
from ..inputs.response import MOST_CLASSES, Response
from ..models import generative, linear, logistic, neighbours, spline
from ..models.base import Model
from ..models.decisions import Prediction
from .losses import Loss

_ESTIMATORS: dict[Any, type[Model]] = {
    linear.ols: linear.OLS,
    spline.spline: spline.SmoothingSpline,
    logistic.logistic: logistic.Logistic,
    neighbours.knn: neighbours.KNN,
    neighbours.knn_regression: neighbours.KNNRegression,
    generative.lda: generative.LDA,
    generative.qda: generative.QDA,
    generative.naive_bayes: generative.NaiveBayes,
}
_SELECT_INSIDE = (
    "Pass a function that searches and selects, so that both are redone in each fold, such as "
    "lambda formula, data: ll.lasso(formula, data).select('1se')."
)


class Procedure:
    """A way to fit a model to rows. `how` is an estimator or a function of (formula, data)."""

    def __init__(self, how: Any) -> None:
        function, options = (how.func, how.keywords) if isinstance(how, partial) else (how, {})
        if inspect.isfunction(function) and function in _ESTIMATORS:
            how = _ESTIMATORS[function](**options)  # as an estimator, it has shortcuts
        elif isinstance(how, type):
            how = how()
        if getattr(how, "selected_by_", None):
            raise ValueError(f"This model's variables were chosen using all rows. {_SELECT_INSIDE}")
        if not hasattr(how, "fit") and not callable(how):
            raise ValueError(
                "The first argument must be a procedure, such as ll.ols or a scikit-learn "
                f"estimator, followed by the formula and the data. It is a {type(how).__name__}."
            )
        self.how, self.is_estimator = how, hasattr(how, "fit")
        self.own = how if isinstance(how, Model) else None
        self.design: Design | None = None

    def with_options(self, options: dict[str, Any]) -> "Procedure":
        """The procedure with some of its keywords fixed."""
        for name in options:
            self.check_parameter(name)
        if not options:
            return self
        if self.is_estimator:
            return Procedure(clone(self.how).set_params(**options))
        return Procedure(partial(self.how, **options))

    def read(self, first: Any, second: Any) -> Problem:
        """The problem, with the estimator's own formula if the call gives none."""
        return Problem.read(first, second, self.own.formula if self.own else None)

    def check_parameter(self, name: str) -> None:
        """Raise unless the procedure takes this keyword."""
        if self.is_estimator:
            known = list(self.how.get_params())
        else:
            parameters = inspect.signature(self.how).parameters
            open_ended = any(p.kind is p.VAR_KEYWORD for p in parameters.values())
            known = [name] if open_ended else list(parameters)[2:]
        if name not in known:
            hint = suggestion(name, known) if known else f"It should take (formula, data, {name})."
            raise ValueError(f"The procedure has no parameter {name!r}. {hint}")

    def response(self, problem: Problem, loss: Any, setting: dict[str, Any]) -> Response:
        """The checked response, as classes if that is what the procedure predicts."""
        if self.own:
            self.design = self.own._design(problem)
            return self.design.y
        if self.is_estimator and is_classifier(self.how):
            return problem.checked_response(classes=True)
        values = problem.response
        classes = problem.has_classes
        if pd.api.types.is_numeric_dtype(values) and 1 < values.nunique() <= MOST_CLASSES:
            # A few numbers may be labels or amounts. Only a fitted model can say which.
            whole = classes or not (values % 1).any()
            classes = whole and (
                (isinstance(loss, str) and loss == "error")
                or hasattr(self.fit(problem, setting), "classes_")
            )
        return problem.checked_response(classes)

    def fit(self, problem: Problem, setting: dict[str, Any]) -> Any:
        """The model fitted to these rows, with these values of its parameters."""
        if self.own:
            model = self.own._with(**setting | {"formula": problem.formula})
            return model._fit_design(self.design or model._design(problem))
        if self.is_estimator:
            estimator = clone(self.how).set_params(**setting)
            if problem.formula is not None:
                return Encoded(estimator, problem)
            try:
                return estimator.fit(*problem.arguments())
            except ValueError as error:
                problem.design(is_classifier(estimator))  # says more, if the table is at fault
                if problem.table.select_dtypes(exclude=["number", "bool"]).shape[1]:
                    error.add_note("Give a formula in place of X to have text columns coded.")
                raise
        model = self.how(*problem.arguments(), **setting)
        if not hasattr(model, "predict"):
            hint = _SELECT_INSIDE if hasattr(model, "select") else "Return the fitted model."
            raise ValueError(f"The procedure gave a {type(model).__name__}, not a model. {hint}")
        return model

    def predictions(
        self,
        problem: Problem,
        y: Response,
        loss: Loss,
        settings: list[dict[str, Any]],
        train: np.ndarray,
        test: np.ndarray,
    ) -> Iterator[Prediction]:
        """Fit to the rows `train` with each setting, and predict the rows `test`."""
        name = next(iter(settings[0]), "formula")
        if self.own and self.design:  # our models need not go back to the table for each fold
            part, X = problem.split(self.design, train, test, self.own._unpenalised)
            yield from self.own._over_grid(part, X, name, [s.get(name) for s in settings])
            return
        training = problem.take(train)
        new = problem.table.take(test) if problem.formula else problem.take(test).arguments()[0]
        for setting in settings:
            yield _predict(self.fit(training, setting), new, y, loss)


class Encoded:
    """A scikit-learn estimator fitted through a formula; it predicts from the table's columns."""

    def __init__(self, estimator: Any, problem: Problem) -> None:
        design = problem.design(is_classifier(estimator))
        self.encoder_ = design.encoder
        self.estimator = estimator.fit(self._named(design.X), design.y.labels)

    def _named(self, X: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(X, columns=self.encoder_.names)

    def __getattr__(self, name: str) -> Any:
        found = getattr(self.__dict__.get("estimator"), name) if name[0] != "_" else None
        if found is None:
            raise AttributeError(name)
        if name.startswith(("predict", "decision_function")):
            return lambda new: found(self._named(self.encoder_.transform(new)))
        return found

    def __repr__(self) -> str:
        return f"{self.estimator!r} on {self.encoder_.formula}"


def _predict(model: Any, new: Any, y: Response, loss: Loss) -> Prediction:
    """Any model's predictions, with classes in the response's order."""
    values = np.asarray(model.predict(new)).ravel()
    if len(values) != len(new):
        raise ValueError(f"The model gave {len(values)} predictions for {len(new)} rows.")
    if y.classes is None:
        values = values.astype(float)
        if not np.isfinite(values).all():
            raise ValueError("The model predicted NaN or infinity. Check for missing values.")
        return Prediction(values)

    order = pd.Index(y.classes)
    codes = order.get_indexer(values.astype(bool) if y.classes.dtype == bool else values)
    if (codes < 0).any():
        raise ValueError(
            f"The model predicted {listing(pd.unique(values[codes < 0]), 3)}, which are not "
            f"classes of {y.name!r}. Use a classifier."
        )
    if not loss.needs_probabilities:
        return Prediction(codes)
    if not hasattr(model, "predict_proba"):
        raise ValueError(f"The {loss.name} needs a model with predict_proba. Use loss='error'.")
    proba = np.zeros((len(values), len(order)))
    proba[:, order.get_indexer(model.classes_)] = model.predict_proba(new)
    return Prediction(codes, proba)
