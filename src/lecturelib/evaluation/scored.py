"""A classifier's predictions for some rows, beside their true classes."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..inputs.arguments import choice, listing
from ..inputs.columns import labels
from ..inputs.problem import Problem
from ..inputs.response import looks_like_classes
from ..inputs.tables import as_table, as_vector, require_columns
from ..models.decisions import Prediction

_SCORES_FIRST = (
    "Give a fitted classifier and its rows. Or, for two classes, give the positive class's "
    "probabilities, such as predict_proba(X)[:, 1], and then the true classes. To compare two "
    "sets of labels, use pd.crosstab(truth, predicted)."
)


def classify(model: Any, new: Any) -> Prediction:
    """The positions of the predicted classes, and the probabilities if the model has them."""
    if not hasattr(model, "classes_"):
        raise ValueError(
            f"The first argument must be a fitted classifier, such as ll.logistic(...) returns, "
            f"not a {type(model).__name__}. After a search, call .select first."
        )
    if hasattr(model, "_prediction"):
        return model._prediction(model._matrix(new))
    if hasattr(model, "feature_names_in_") and isinstance(new, pd.DataFrame):
        require_columns(model.feature_names_in_, new, "The model")
        new = new[model.feature_names_in_]
    elif not hasattr(model, "encoder_"):
        new = np.asarray(new)
    proba = model.predict_proba(new) if hasattr(model, "predict_proba") else None
    return Prediction(pd.Index(model.classes_).get_indexer(model.predict(new)), proba)


def positive_position(model: Any, positive: Any) -> int:
    """Where the positive class stands in `classes_`."""
    classes = np.asarray(model.classes_).tolist()
    if positive is None:
        return getattr(model, "_positive", 1)
    return classes.index(choice("positive", positive, classes))


def true_classes(model: Any, data: Any, y: Any) -> pd.Series:
    """The response: `y`, the column that it names, or else the one that the model was fitted to."""
    table = as_table(data, "data")
    if y is not None and not isinstance(y, str):
        return as_vector(y, "y", table, by_label=isinstance(data, pd.DataFrame | pd.Series))
    formula = getattr(getattr(model, "encoder_", None), "formula", None)
    if y is None and formula is not None:
        return Problem.read(formula, table).response
    if y is None:
        y = model.design_.y.name if hasattr(model, "design_") else "y"
        if y not in table.columns:
            raise ValueError(
                "Give the true classes too: as y, their values or their column's name."
            )
    require_columns([y], table, "y")
    return table[y]


def class_positions(truth: pd.Series, classes: np.ndarray) -> np.ndarray:
    """Where each row's true class stands among the model's."""
    codes, found = labels(truth)
    position = {label: k for k, label in enumerate(classes.tolist())}
    if unknown := [label for label in found if label not in position]:
        raise ValueError(
            f"The true classes include {listing(unknown)}, but the model knows only "
            f"{listing(classes)}. Spell the labels as they were when it was fitted."
        )
    return np.array([position[label] for label in found])[codes]


class Scored(NamedTuple):
    """`truth` holds positions in `classes`."""

    truth: np.ndarray
    prediction: Prediction
    classes: np.ndarray
    positive: int

    @classmethod
    def of(
        cls, model: Any, data: Any, y: Any, positive: Any = None, ranks: bool = False
    ) -> "Scored":
        """Apply the model to `data`; or read (scores, true classes) in their place.

        `ranks` says that only the scores' order matters, so that they may be labels too.
        """
        if y is None and isinstance(model, list | np.ndarray | pd.Series | pd.DataFrame):
            return cls._of_scores(model, data, positive, ranks)
        named = isinstance(y, str) and isinstance(data, pd.DataFrame) and y in data.columns
        prediction = classify(model, data.drop(columns=y) if named else data)
        classes = np.asarray(model.classes_)
        truth = class_positions(true_classes(model, data, y), classes)
        return cls(truth, prediction, classes, positive_position(model, positive))

    @classmethod
    def _of_scores(cls, scores: Any, truth: Any, positive: Any, ranks: bool) -> "Scored":
        table = as_table(scores, "scores")
        if table.shape[1] > 1 or (
            looks_like_classes(table.iloc[:, 0])
            and not (ranks and len(pd.unique(np.ravel(truth))) == 2)
        ):
            raise ValueError(_SCORES_FIRST)
        design = Problem.read(scores, truth).design(classes=True, positive=positive)
        y, p = design.y, design.X
        if y.classes is None or len(y.classes) != 2 or p.shape[1] > 1:
            raise ValueError(_SCORES_FIRST)
        proba = np.where(np.arange(2) == y.positive, p, 1 - p)
        return cls(y.values, Prediction.likeliest(proba, y.positive), y.classes, y.positive)

    def probable(self) -> "Scored":
        """The same, once it is certain that the scores are probabilities."""
        proba = self.prediction.proba
        if proba is not None and (proba.min() < -1e-9 or proba.max() > 1 + 1e-9):
            raise ValueError("The scores must be probabilities, from 0 to 1.")
        return self

    def binary(self, what: str) -> tuple[np.ndarray, np.ndarray]:
        """Whether each row is positive, and its predicted probability of being so."""
        if len(self.classes) != 2:
            raise ValueError(
                f"{what} is for two classes, not {len(self.classes)}. Fit one against the rest."
            )
        if self.prediction.proba is None:
            raise ValueError(f"{what} needs probabilities, and this model has no predict_proba.")
        return self.truth == self.positive, self.prediction.proba[:, self.positive]
