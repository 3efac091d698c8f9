"""Turn a table into a matrix of numbers, and later rows into the same columns."""

import copy
import re
from keyword import iskeyword
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from . import columns
from .arguments import listing, suggestion
from .formula import Formula, Side
from .tables import as_table, has_names, require_columns

_ROW_BY_ROW = {"I", "C", "Q", "abs", "exp", "log", "log2", "log10", "log1p", "sqrt", "sin", "cos"}
_REMEMBERING = {"poly", "ns", "bs", "cr", "cc", "center", "scale"}


class Encoder:
    """What was learnt from the training table: its levels, knots and column names.

    Attributes
    ----------
    inputs : list of str
        The table's columns that the predictors were built from.
    levels : dict
        The levels of each categorical input. The first is the baseline, and has no column.
    names, terms : list of str
        For each column of the matrix, its name and the term of the formula that it belongs to.
    """

    def __init__(
        self,
        side: Side,
        formula: Formula | None,
        named: bool,
        levels: dict[str, list[Any]] | None = None,
    ) -> None:
        self.inputs = self.needed = side.columns
        self.spec, self.intercept = side.terms, side.intercept
        self.formula, self.named = formula, named
        self.levels = dict(levels or {})
        self.commonest: dict[str, int] = {}
        self.categorical = set(self.levels)  # the terms whose columns are 0/1 levels
        self.names: list[str] = []
        self.terms: list[str] = []
        self.only_rows: np.ndarray | None = None  # set if the formula cannot encode others
        self.kept: Any = slice(None)  # which of the columns built from `needed` are wanted

    def fit(self, table: pd.DataFrame) -> np.ndarray:
        """Learn the coding from the training table, and return its matrix."""
        values = self._read(table, learn=True)
        if self.spec is None:
            self.names, self.terms = self._plain_names(self.inputs)
            return self._with_dummies(values)

        X, self.spec = self._through_formula(values, table.columns)
        built = [(name, str(s.term)) for s in self.spec.structure for name in s.columns]
        self.kept = slice(int(self.intercept), None)
        self.names = [name for name, _ in built[self.kept]]
        self.terms = [term for _, term in built[self.kept]]
        self.categorical |= {term for term in set(self.terms) if self._is_categorical(term, X)}
        if self._unfamiliar(_ROW_BY_ROW | _REMEMBERING) and not self._row_by_row(values, X):
            self.only_rows = values
        return X[:, self.kept]

    def transform(self, new: Any, keywords: dict[str, Any] | None = None) -> np.ndarray:
        """The matrix for the rows of a call such as predict(new) or predict(balance=[1000])."""
        if unknown := [name for name in keywords or () if name not in self.inputs]:
            raise ValueError(
                f"{unknown[0]}= is neither a predictor nor an option. "
                + suggestion(unknown[0], [*self.needed, "cutoff", "loss"])
            )
        if keywords and new is not None:
            raise ValueError("Give a table of new rows or column=[values], not both.")
        return self.encode(self.match(keywords or new))

    def encode(self, table: pd.DataFrame) -> np.ndarray:
        """The matrix for a table that is known to have the needed columns."""
        values = self._read(table)
        if self.only_rows is not None and not np.array_equal(values, self.only_rows):
            raise ValueError(
                f"A term of {self.formula!r} depends on all the rows at once, as x - x.mean() "
                "does, so it would mean something else on new rows. Use center(x) or scale(x), "
                "which remember the training rows, or compute the column beforehand."
            )
        X = self._with_dummies(values) if self.spec is None else self._through_formula(values)[0]
        return X[:, self.kept]

    def match(self, new: Any) -> pd.DataFrame:
        """`new` as a table with the needed columns: by name if both have names."""
        if new is None:
            raise ValueError("Say what to predict for: a table of rows, or column=[values].")
        table = as_table([new] if np.isscalar(new) else new, "new")
        if isinstance(new, pd.Series) and self.needed and set(self.needed) <= set(new.index):
            table = new.to_frame().T.infer_objects()  # one row, as from data.iloc[0]
        elif has_names(new) and (self.named or set(self.inputs) <= set(table.columns)):
            pass
        elif self.formula is not None and len(self.inputs) > 1:
            raise ValueError(
                "The new rows have no column names, so their order would be a guess. Pass a "
                f"DataFrame or a dict with the columns {listing(self.needed)}."
            )
        elif self.inputs:
            if table.shape[1] != len(self.inputs):
                raise ValueError(
                    f"The model cannot use these rows: X has {table.shape[1]} features, but it is "
                    f"expecting {len(self.inputs)} features as input. Reshape your data to have a "
                    "row for each case and a column for each predictor; one case is [[a, b, ...]]."
                )
            table = table.set_axis(self.inputs, axis=1)
        require_columns(self.needed, table, "The model")
        return table

    def subset(self, chosen: list[int]) -> "Encoder":
        """The encoder for some of the matrix's columns, which needs only their inputs."""
        part = copy.copy(self)
        part.names, part.terms = [self.names[j] for j in chosen], [self.terms[j] for j in chosen]
        if self.spec is None:
            part.needed = list(dict.fromkeys(part.terms))
            built = self._plain_names(part.needed)[0]
        else:
            built = list(self.spec.column_names)
        part.kept = [built.index(name) for name in part.names]
        return part

    def dummies(self) -> dict[str, list[int]]:
        """The positions of the 0/1 columns of each categorical term."""
        groups: dict[str, list[int]] = {}
        for j, term in enumerate(self.terms):
            if term in self.categorical:
                groups.setdefault(term, []).append(j)
        return groups

    @property
    def learns(self) -> bool:
        """Whether a row's columns may depend on the other rows, as with poly() or scale()."""
        return self._unfamiliar(_ROW_BY_ROW)

    @property
    def has_knots(self) -> bool:
        """Whether even the model that the columns span may depend on which rows were seen."""
        additive = self.intercept and not any(":" in term for term in self.terms)
        return self._unfamiliar(_ROW_BY_ROW | {"poly"}) if additive else self.learns

    def _unfamiliar(self, functions: set[str]) -> bool:
        """Whether the terms do anything but arithmetic and these of the built-in functions."""
        if self.spec is None or self.formula is None:
            return False
        text = " ".join(self.terms).replace("np.", "")
        calls = set(re.findall(r"(\w+)\(", text))
        indexes = re.search(r"[^\W\d]\w*\.[^\W\d]|[\w)]\[", text)  # such as x.iloc or x[0]
        return bool(indexes or calls - functions or calls & set(self.formula.names))

    def _is_categorical(self, term: str, X: np.ndarray) -> bool:
        """Whether one of formulaic's terms is a factor's 0/1 columns, or a comparison."""
        places = [j for j, other in enumerate(self.terms) if other == term]
        if re.fullmatch(r"I\(.*[<>=].*\)", term):
            return bool(np.isin(X[:, self.kept][:, places], [0, 1]).all())
        names = [self.names[j] for j in places]
        return ":" not in term and all(name.startswith(f"{term}[T.") for name in names)

    def _plain_names(self, inputs: list[str]) -> tuple[list[str], list[str]]:
        if not self.levels:
            return inputs, inputs
        pairs = [
            (column, name)
            for name in inputs
            for column in [f"{name}[T.{level}]" for level in self.levels.get(name, [])[1:]]
            or [name]
        ]
        return [column for column, _ in pairs], [name for _, name in pairs]

    def _read(self, table: pd.DataFrame, learn: bool = False) -> np.ndarray:
        """A column for each needed input: its numbers, or the positions of its levels."""
        values = np.empty((len(table), len(self.needed)), order="F")
        singly: Any = range(len(self.needed))
        if len(self.needed) > 10:  # taking columns one by one from pandas is slow
            used, present = table, table.columns.tolist()
            if present != self.needed:
                place = {name: j for j, name in enumerate(present)}
                used = table.take([place[name] for name in self.needed], axis=1)
            dtypes = used.dtypes.to_numpy()
            easy = {d for d in set(dtypes) if isinstance(d, np.dtype) and d.kind in "fiu"}
            if not self.levels and len(easy) == len(set(dtypes)):
                return columns.check_finite(used.to_numpy(dtype=float), self.needed)
            plain = np.array([d in easy for d in dtypes]) & ~used.columns.isin(list(self.levels))
            values[:, plain] = used.iloc[:, plain].to_numpy(dtype=float)
            singly = np.flatnonzero(~plain)
        for j in singly:
            values[:, j] = self._read_column(table[self.needed[j]], learn)
        return columns.check_finite(values, self.needed)

    def _read_column(self, column: pd.Series, learn: bool) -> np.ndarray:
        name = str(column.name)
        if name in self.levels:
            return columns.level_codes(column, self.levels[name], self.commonest.get(name, 0))
        if learn and not columns.holds_numbers(column):
            codes, self.levels[name] = columns.predictor_levels(column, name in self._declared())
            self.commonest[name] = int(np.bincount(codes).argmax())
            self.categorical.add(name)
            return codes
        if learn and infer_dtype(column) == "boolean":
            self.categorical.add(name)
        return columns.floats(column)

    def _declared(self) -> list[str]:
        """The columns that the formula calls categorical, with C() or factor()."""
        found = re.findall(r"(?:\bC|factor)\(\s*`?([^`,)]+)", self.formula or "")
        return [name.strip() for name in found]

    def _with_dummies(self, values: np.ndarray) -> np.ndarray:
        if not self.levels:
            return values
        blocks, start = [], 0
        for j, name in enumerate(self.needed):
            if name in self.levels:
                # A single level gives one column of zeros, and so acts as any constant does.
                others = np.arange(1, max(len(self.levels[name]), 2))
                blocks += [values[:, start:j], values[:, j, None] == others]
                start = j + 1
        return np.hstack([*blocks, values[:, start:]])

    def _through_formula(self, values: np.ndarray, known: Any = ()) -> tuple[np.ndarray, Any]:
        from .transforms import evaluate

        assert self.formula is not None
        clean: dict[str, Any] = dict(zip(self.needed, values.T, strict=True))
        for name, levels in self.levels.items():
            clean[name] = pd.Categorical.from_codes(clean[name].astype(int), levels)
        clean |= {f"{name}_": clean[name] for name in filter(iskeyword, self.needed)}
        table = pd.DataFrame(clean, index=pd.RangeIndex(len(values)))
        return evaluate(self.spec, table, self.formula, known)

    def _row_by_row(self, values: np.ndarray, X: np.ndarray) -> bool:
        """Whether telling rows, each on its own, are encoded as they were among the rest."""
        used = values[:, :4]
        try:
            return all(
                np.allclose(self._through_formula(values[[i]])[0], X[i], rtol=1e-9, atol=1e-300)
                for i in {len(X) // 2, *used.argmin(axis=0), *used.argmax(axis=0)}
            )
        except ValueError:
            return False
