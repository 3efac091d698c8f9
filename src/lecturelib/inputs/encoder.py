"""Turn a table into a matrix of numbers, and later rows into the same columns."""

import copy
import re
from typing import Any

import numpy as np
import pandas as pd

from . import columns
from .arguments import listing
from .formula import Formula, Side
from .tables import as_table, has_names, require_columns

_ROW_BY_ROW = {"I", "C", "Q", "abs", "exp", "log", "log2", "log10", "log1p", "sqrt", "sin", "cos"}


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
        self.booleans: set[str] = set()
        self.names: list[str] = []
        self.terms: list[str] = []
        self.kept: Any = slice(None)  # which of the columns built from `needed` are wanted

    def select(self, table: pd.DataFrame) -> pd.DataFrame:
        """The columns that are needed, in order."""
        return table if table.columns.tolist() == self.needed else table[self.needed]

    def fit(self, used: pd.DataFrame, known: Any) -> np.ndarray:
        """Learn the coding from the selected columns; `known` names all, for suggestions."""
        self.booleans = set(used.columns[[dtype.kind == "b" for dtype in used.dtypes]])
        for name in _not_plain(used):
            if name not in self.levels and not columns.holds_numbers(used[name]):
                declared = re.search(rf"(\bC|factor)\(\s*`?{re.escape(name)}", self.formula or "")
                self.levels[name] = columns.predictor_levels(used[name], bool(declared))
                self.commonest[name] = int(np.bincount(columns.labels(used[name])[0]).argmax())
        if self.spec is None:
            self.names, self.terms = self._plain_names(self.inputs)
            return self._plain_matrix(used)

        X, self.spec = self._formula_matrix(used, list(known))
        built = [(name, str(s.term)) for s in self.spec.structure for name in s.columns]
        self.kept = slice(int(self.intercept), None)
        self.names = [name for name, _ in built[self.kept]]
        self.terms = [term for _, term in built[self.kept]]
        return X[:, self.kept]

    def transform(self, new: Any) -> np.ndarray:
        """The matrix for new rows."""
        return self.encode(self.match(new))

    def encode(self, table: pd.DataFrame) -> np.ndarray:
        """The matrix for a table that is known to have the needed columns."""
        used = self.select(table)
        X = self._plain_matrix(used) if self.spec is None else self._formula_matrix(used, [])[0]
        return X[:, self.kept]

    def match(self, new: Any) -> pd.DataFrame:
        """The columns of `new` that the model needs: by name if both have names."""
        table = as_table(new, "new")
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
                    f"X has {table.shape[1]} features, but the model is expecting "
                    f"{len(self.inputs)} features as input. Reshape your data to have a row for "
                    "each case and a column for each predictor; one case is [[a, b, ...]]."
                )
            table = table.set_axis(self.inputs, axis=1)
        require_columns(self.needed, table, "The model")
        return self.select(table)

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
        for j, (name, term) in enumerate(zip(self.names, self.terms, strict=True)):
            if name.startswith(f"{term}[T.") or term in self.booleans:
                groups.setdefault(term, []).append(j)
        return groups

    @property
    def learns(self) -> bool:
        """Whether a row's columns may depend on the other rows, as with poly() or scale()."""
        return self._calls_beyond(_ROW_BY_ROW)

    @property
    def has_knots(self) -> bool:
        """Whether even the model that the columns span may depend on which rows were seen."""
        return self._calls_beyond(_ROW_BY_ROW | {"poly"})

    def _calls_beyond(self, functions: set[str]) -> bool:
        if self.spec is None:
            return False
        return not functions.issuperset(re.findall(r"(\w+)\(", " ".join(self.terms)))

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

    def _codes(self, values: pd.Series) -> np.ndarray:
        name = str(values.name)
        return columns.level_codes(values, self.levels[name], self.commonest.get(name, 0))

    def _plain_matrix(self, used: pd.DataFrame) -> np.ndarray:
        special = set(_not_plain(used)) | set(self.levels)
        if not special:
            return columns.check_finite(used.to_numpy(dtype=float), self.needed)
        blocks: list[np.ndarray] = []
        for name, values in used.items():
            if name in self.levels:
                # A single level gives one column of zeros, and so acts as any constant does.
                others = np.arange(1, max(len(self.levels[name]), 2))
                blocks.extend(self._codes(values) == others[:, None])
            else:
                blocks.append(columns.numbers(values))
        return np.array(blocks, dtype=float).reshape(-1, len(used)).T

    def _formula_matrix(self, used: pd.DataFrame, known: list[str]) -> tuple[np.ndarray, Any]:
        from .transforms import evaluate

        assert self.formula is not None
        clean = {
            name: pd.Categorical.from_codes(self._codes(values), self.levels[name])
            if name in self.levels
            else columns.numbers(values)
            for name, values in used.items()
        }
        # C(x) names its columns after x's values, which should read 4 and not 4.0.
        for name in re.findall(r"(?:\bC|factor)\(\s*`?([^`,)]+)", self.formula):
            if name in clean and name not in self.levels and not (clean[name] % 1).any():
                clean[name] = clean[name].astype(np.int64)
        table = pd.DataFrame(clean, index=pd.RangeIndex(len(used)))
        return evaluate(self.spec, table, self.formula, known)


def _not_plain(table: pd.DataFrame) -> list[str]:
    """The columns that are not NumPy numbers, and so need a closer look."""
    dtypes = table.dtypes.to_numpy()
    odd = {d for d in set(dtypes) if not (isinstance(d, np.dtype) and columns.is_plain_number(d))}
    return [name for name, d in zip(table.columns, dtypes, strict=True) if d in odd] if odd else []
