"""The two ways to state a problem, (formula, data) and (X, y), brought to one form."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from .arguments import choice
from .encoder import Encoder
from .formula import Formula, Side, capture, read_left, read_right, sides
from .response import Response, class_response, looks_like_classes, numeric_response
from .tables import as_table, as_vector, has_names, snapshot


@dataclass(frozen=True)
class Design:
    """What a model is fitted to: finite predictors X with no intercept column, and a response."""

    X: np.ndarray
    y: Response
    encoder: Encoder
    table: pd.DataFrame  # what X was built from, for plots and for folds that learn their own knots

    def subset(self, chosen: list[int]) -> "Design":
        """The design with only some of its columns."""
        return replace(self, X=self.X[:, chosen], encoder=self.encoder.subset(chosen))

    def require_intercept(self, method: str) -> "Design":
        """Return the design unless its formula removes the intercept."""
        if not self.encoder.intercept:
            raise ValueError(
                f"{method} cannot leave out the intercept. Remove '- 1' or '0 +' from the formula."
            )
        return self


@dataclass(frozen=True)
class Problem:
    """A table, its response, and which columns predict it; nothing is learnt from the rows yet."""

    table: pd.DataFrame
    response: pd.Series
    predictors: Side
    formula: Formula | None
    named: bool

    @classmethod
    def read(cls, first: Any, second: Any, formula: str | None = None) -> "Problem":
        """Read (formula, data) or (X, y). With the latter, `formula` says how to use X."""
        if isinstance(second, str) and not isinstance(first, str):
            raise ValueError(
                f"The second argument is the text {second!r}. Give the formula first and the "
                "table second, as in ('y ~ a + b', data), or pass (X, y) with the values of y."
            )
        if isinstance(first, str):
            return cls._from_formula(first, second)
        if second is None:
            raise ValueError(
                "Fitting requires y to be passed, but the target y is None. "
                "Pass (X, y) or (formula, data)."
            )
        table = snapshot(as_table(first, "X"))
        response = as_vector(
            second, "y", table, by_label=isinstance(first, pd.DataFrame | pd.Series)
        )
        if formula is not None:
            formula = capture(formula, table)
            text = sides(formula)[0]
            left = [c for c in table.columns if c == text or c in re.split(r"[`(),]", text)]
            if left and left != [text.strip("`")] and np.array_equal(table[left[0]], response):
                raise ValueError(
                    f"The formula's response is {text}, but y is {left[0]!r} untransformed. Pass "
                    "the transformed values as y, or give the formula in place of X."
                )
            return cls(table, response, read_right(formula, table, left), formula, True)
        if not table.shape[1]:
            raise ValueError(
                f"X has 0 feature(s) (shape={table.shape}) while a minimum of 1 is required. "
                "For a model with no predictors, use the formula 'y ~ 1'."
            )
        if response.name in table.columns and np.array_equal(table[response.name], response):
            raise ValueError(
                f"X contains the response {response.name!r}, so the model would be told the "
                f"answer. Pass X.drop(columns={response.name!r})."
            )
        return cls(table, response, Side(table.columns.tolist()), None, has_names(first))

    @classmethod
    def _from_formula(cls, text: str, data: Any) -> "Problem":
        table = snapshot(as_table(data, "data"))
        formula = capture(text, table)
        left = read_left(formula, table)
        if left.terms is None:
            response = table[left.columns[0]]
        else:
            response = _computed_response(left, formula, table)
        return cls(table, response, read_right(formula, table, left.columns), formula, True)

    def __len__(self) -> int:
        return len(self.table)

    @cached_property
    def has_classes(self) -> bool:
        """Whether the response is text, booleans, categories, or only 0 and 1."""
        return looks_like_classes(self.response)

    def is_logistic(self, family: str | None) -> bool:
        """Whether `family`, or else the look of the response, calls for logistic regression."""
        if family is None:
            return self.has_classes
        from_r = {"binomial": "logistic", "multinomial": "logistic"}.get(family, family)
        return choice("family", from_r, ["gaussian", "logistic"]) == "logistic"

    def checked_response(self, classes: bool, positive: Any = None) -> Response:
        """The response as classes or as numbers."""
        if classes:
            return class_response(self.response, positive)
        if positive is not None:
            raise ValueError("positive= is for classes. Add family='logistic', or leave it out.")
        return numeric_response(self.response)

    def design(self, classes: bool, positive: Any = None) -> Design:
        """Check and encode the rows."""
        y = self.checked_response(classes, positive)
        if "Unnamed: 0" in self.predictors.columns:
            raise ValueError(
                "Column 'Unnamed: 0' holds the row labels of a saved table, which cannot predict "
                "new rows. Read the file with pd.read_csv(path, index_col=0)."
            )
        if "Intercept" in self.predictors.columns:
            raise ValueError(
                "A column is named 'Intercept', but models add their own. Drop or rename it."
            )
        encoder = Encoder(self.predictors, self.formula, self.named)
        return Design(encoder.fit(self.table), y, encoder, self.table)

    def arguments(self) -> tuple[Any, Any]:
        """The problem in the form that it was given: (formula, data) or (X, y)."""
        if self.formula is not None:
            return self.formula, self.table
        if self.named:
            return self.table, self.response.set_axis(self.table.index)
        return self.table.to_numpy(), self.response.to_numpy()

    def split(
        self, design: Design, train: np.ndarray, test: np.ndarray, span_only: bool = False
    ) -> tuple[Design, np.ndarray]:
        """A fold's training design and held-out matrix, with the same columns as `design`.

        Knots and other learnt transformations come from the training rows alone. `span_only`
        says that the model depends only on what the columns span, which poly() never changes.
        """
        part = replace(design, X=design.X[train], y=design.y.take(train))
        if design.encoder.has_knots if span_only else design.encoder.learns:
            encoder = Encoder(self.predictors, self.formula, self.named, design.encoder.levels)
            X = encoder.fit(design.table.take(train))
            if encoder.names == design.encoder.names:  # unless a thin fold lost a knot
                return replace(part, X=X, encoder=encoder), encoder.encode(design.table.take(test))
        return part, design.X[test]

    def take(self, rows: np.ndarray) -> "Problem":
        """The same problem on some of the rows, by position."""
        return replace(self, table=self.table.take(rows), response=self.response.take(rows))


def _computed_response(left: Side, formula: Formula, table: pd.DataFrame) -> pd.Series:
    """A response such as log(y) or I(y > 0)."""
    encoder = Encoder(left, formula, named=True)
    values = encoder.fit(table)
    if len(left.terms) == 1 and len(left.columns) == 1 and encoder.terms[0].startswith("C("):
        return table[left.columns[0]].astype("category")
    if values.shape[1] != 1:
        raise ValueError(
            f"The formula {formula!r} must have one response to the left of the ~. "
            "Fit each on its own."
        )
    return pd.Series(values[:, 0], index=table.index, name=sides(formula)[0])
