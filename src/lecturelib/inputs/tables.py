"""Turn whatever the user passed as a table or a vector into pandas, without copying."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .arguments import listing, suggestion


def has_names(table: Any) -> bool:
    """Whether the table's columns have names, as opposed to only positions."""
    if isinstance(table, pd.Series):
        return isinstance(table.name, str)
    return isinstance(table, Mapping) or hasattr(table, "columns")


def as_table(table: Any, argument: str) -> pd.DataFrame:
    """A DataFrame with distinct text column names; an array's are x1, x2 and so on."""
    if sparse.issparse(table):
        raise ValueError(f"{argument} is sparse, which is not supported. Pass its .toarray().")
    if table is None or isinstance(table, str) or callable(table) or np.isscalar(table):
        raise ValueError(
            f"{argument} must be a table, such as a DataFrame or an array, not {table!r:.60}. "
            "Read a file with pd.read_csv, or one of the book's with ll.load."
        )
    if isinstance(table, pd.Series):
        table = table.to_frame(table.name if has_names(table) else "x1")
    elif isinstance(table, Mapping):
        table = _from_columns(table, argument)
    elif isinstance(table, list) and table and isinstance(table[0], Mapping):
        table = pd.DataFrame(table)
    elif hasattr(table, "to_pandas"):
        table = table.to_pandas()
    elif not isinstance(table, pd.DataFrame):
        table = _from_array(table, argument)

    if table.columns.inferred_type != "string":
        table = table.set_axis([str(name) for name in table.columns], axis=1)
    if table.columns.has_duplicates:
        repeated = listing(table.columns[table.columns.duplicated()].unique())
        raise ValueError(f"{argument} has several columns named {repeated}. Rename or drop them.")
    if not len(table):
        raise ValueError(f"{argument} has no rows. Check the filter that produced it.")
    return table


def _from_columns(columns: Mapping[Any, Any], argument: str) -> pd.DataFrame:
    lengths = {name: len(values) for name, values in columns.items() if np.ndim(values)}
    if len(set(lengths.values())) > 1:
        raise ValueError(f"The columns of {argument} must be equally long, not {lengths}.")
    return pd.DataFrame(dict(columns), index=None if lengths else [0])


def _from_array(table: Any, argument: str) -> pd.DataFrame:
    if np.ma.isMA(table):
        table = np.ma.filled(table.astype(float), np.nan)
    try:
        array = np.asarray(table)
    except ValueError:
        raise ValueError(f"The rows of {argument} differ in length. Fill in the gaps.") from None
    if array.dtype.names:
        return pd.DataFrame(array)
    if array.dtype.kind in "US":  # NumPy would turn the numbers of a mixed list into text
        array = np.asarray(table, dtype=object)
    if array.ndim not in (1, 2):
        raise ValueError(f"{argument} must have rows and columns, not the shape {array.shape}.")
    array = array[:, None] if array.ndim == 1 else array
    return pd.DataFrame(array, columns=_by_position(array.shape[1]), copy=False)


@lru_cache(maxsize=8)
def _by_position(p: int) -> pd.Index:
    """x1, x2 and so on. Building this takes longer than a small fit, so it is kept."""
    return pd.Index([f"x{j + 1}" for j in range(p)], dtype=object)


def snapshot(table: pd.DataFrame) -> pd.DataFrame:
    """The table as it is now, so that a later `select` or `plot` does not see the user's edits.

    Beyond a million cells the values are shared, since a copy would double the memory.
    """
    return table.copy(deep=table.size <= 1_000_000)


def as_vector(values: Any, argument: str, table: pd.DataFrame, by_label: bool) -> pd.Series:
    """One value for each row of the table; `by_label` says that its index is the user's own."""
    if isinstance(values, pd.DataFrame) and values.shape[1] == 1:
        values = values.iloc[:, 0]
    ready = type(values) is np.ndarray and values.ndim == 1 and values.dtype.kind in "fiub"
    if not ready and not isinstance(values, pd.Series | pd.api.extensions.ExtensionArray):
        column = _from_array(values, argument) if np.asarray(values).ndim else None
        if column is None or column.shape[1] != 1:
            raise ValueError(
                f"{argument} should be a 1d array or one column, with a value for each row, but "
                f"has the shape {np.asarray(values).shape}. Check the order of the arguments."
            )
        values = column["x1"].infer_objects().array
    if len(values) != len(table):
        raise ValueError(
            f"{argument} has {len(values):,} values but the table has {len(table):,} rows. "
            "Take both from the same rows."
        )
    if by_label and isinstance(values, pd.Series) and not values.index.equals(table.index):
        raise ValueError(
            f"{argument} and the table have different indexes, so their rows may not line up: was "
            f"one sorted or filtered alone? Match them by label with {argument}.loc[X.index], or "
            f"by position with {argument}.to_numpy()."
        )
    name = getattr(values, "name", None)
    return pd.Series(values, name=argument if name is None else str(name), copy=True)


def require_columns(names: Any, table: pd.DataFrame, user: str) -> None:
    """Raise unless the table has all these columns; `user` says what needs them."""
    absent = [name for name in names if name not in table.columns]
    if absent:
        if table.shape[1] == 1 and (mark := re.search(r"[;\t|]", table.columns[0])):
            raise ValueError(
                f"{user} needs {listing(absent)}, but has one column, {table.columns[0]!r}. "
                f"Read the file again with pd.read_csv(path, sep={mark[0]!r})."
            )
        raise ValueError(
            f"{user} needs the column{'s' * (len(absent) > 1)} {listing(absent)}, which the data "
            f"does not have. {suggestion(absent[0], table.columns, otherwise='It has')}"
        )
