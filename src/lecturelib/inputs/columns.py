"""Decide whether a column holds numbers or labels, and refuse it where that is unsafe."""

import re
from collections import Counter
from typing import Any
from unicodedata import category, normalize

import numpy as np
import pandas as pd
from pandas.api import types

from .accidents import refuse
from .arguments import listing

_NUMBER_KINDS = {"integer", "floating", "mixed-integer-float", "decimal", "boolean"}
_MISSING_MARKERS = {"?", "nan", "n/a", "#n/a", "null", "<na>"}
_NUMBER_LIKE = re.compile(r"[\s$€£(+−-]*[\d.,][\d\s.,']*(e[+-]?\d+)?[\s%$€£)]*", re.IGNORECASE)


def holds_numbers(values: pd.Series) -> bool:
    """Whether the column holds numbers or booleans, whatever its storage."""
    if values.dtype.kind in "fiub" or isinstance(values.dtype, pd.CategoricalDtype):
        return values.dtype.kind != "O"
    kind = types.infer_dtype(values)
    if kind == "complex":
        raise ValueError(f"Complex data not supported: keep the real part of {values.name!r}.")
    if kind.startswith(("date", "time", "period")):
        raise ValueError(
            f"Column {values.name!r} holds dates or times. Turn it into a number first, such as "
            "the days since the first date, or leave it out."
        )
    return kind in _NUMBER_KINDS


def refuse_missing(counts: dict[str, int], n: int) -> None:
    """Raise if any column has missing or infinite values; `counts` says how many each has."""
    found = [f"{count:,} in {name!r}" for name, count in counts.items() if count]
    if found:
        more = f", and some in {len(found) - 5:,} more columns" if len(found) > 5 else ""
        name, count = next(item for item in counts.items() if item[1])
        mend = f"data.drop(columns={name!r})" if count == n else f"data.dropna(subset=[{name!r}])"
        raise ValueError(
            f"There are missing or infinite values (NaN, inf or blank) among the {n:,} rows: "
            f"{', '.join(found[:5])}{more}. Nothing is dropped silently: fill them in, or drop "
            f"them yourself, as with {mend} once any inf or blank is NaN."
        )


def check_finite(X: np.ndarray, names: list[str]) -> np.ndarray:
    """Return the matrix X if every entry is finite."""
    # One sum is finite only if every entry is, and needs no n x p array of flags.
    with np.errstate(over="ignore", invalid="ignore"):
        suspect = not np.isfinite(X.sum())
    if suspect:
        refuse_missing(dict(zip(names, (~np.isfinite(X)).sum(axis=0), strict=True)), len(X))
    return X


def numbers(values: pd.Series) -> np.ndarray:
    """The column as finite floats."""
    return check_finite(floats(values)[:, None], [str(values.name)])[:, 0]


def floats(values: pd.Series) -> np.ndarray:
    """The column as floats, with NaN for missing values."""
    if not holds_numbers(values):
        refuse_missing({str(values.name): int(values.isna().sum())}, len(values))
        distinct = list(values.unique())
        refuse_numbers_as_text(str(values.name), distinct)
        raise ValueError(
            f"Column {values.name!r} must hold numbers, but has {listing(distinct, 3)}."
        )
    if isinstance(values.dtype, np.dtype) and values.dtype.kind != "O":
        return np.asarray(values.array, dtype=float)
    return values.to_numpy(dtype=float, na_value=np.nan)


def labels(values: pd.Series) -> tuple[np.ndarray, list[Any]]:
    """Code a column of labels: each row's position among the levels, and the levels in order.

    Levels are sorted, or in a categorical's own order. Unused ones are dropped.
    """
    name = str(values.name)
    try:
        codes, found = pd.factorize(values, sort=True)
    except TypeError:
        raise ValueError(
            f"Column {name!r} holds lists or other containers. Give each cell one value."
        ) from None
    levels = found.tolist()
    absent = [i for i, level in enumerate(levels) if str(level).strip() in ("", "inf", "-inf")]
    refuse_missing({name: sum(int((codes == i).sum()) for i in [-1, *absent])}, len(values))

    spellings = [_spelling(str(level)) for level in levels]
    repeats = Counter(spellings)
    clashes = [level for level, s in zip(levels, spellings, strict=True) if repeats[s] > 1]
    if clashes:
        raise ValueError(
            f"Column {name!r} has labels that differ only in case, spaces or type: "
            f"{listing(clashes)}. Spell each one way, as with "
            f"data[{name!r}].astype(str).str.strip().str.lower()."
        )
    return codes, levels


def _spelling(label: str) -> str:
    """What a label looks like, whatever its case, spaces and invisible characters."""
    if not label.isascii():
        label = "".join(c for c in normalize("NFC", label) if category(c) != "Cf")
    return " ".join(label.casefold().split())


def refuse_numbers_as_text(name: str, levels: list[Any]) -> None:
    """Raise if a text column looks like numbers or dates, or marks missing values with text."""
    if not any(isinstance(level, str) for level in levels):
        return
    looks = [bool(_NUMBER_LIKE.fullmatch(str(level))) for level in levels]
    if len(levels) > 10:  # so many labels that start with a digit are amounts with units, or dates
        looks = [bool(re.match(r"\W*\d", str(level))) for level in levels]
    if 2 * sum(looks) >= len(levels):
        unreadable = pd.to_numeric(pd.Series(levels, dtype=object), errors="coerce").isna()
        culprits = [level for level, bad in zip(levels, unreadable, strict=True) if bad]
        raise ValueError(
            f"Column {name!r} looks like numbers or dates but is stored as text, with values such "
            f"as {listing(culprits or levels, 4)}. Read the file again with pd.read_csv's "
            "na_values=, thousands= or decimal=, or remove any units and use pd.to_numeric. If "
            f"the values are labels, say so with data[{name!r}].astype('category')."
        )
    if markers := [level for level in levels if _spelling(str(level)) in _MISSING_MARKERS]:
        raise ValueError(
            f"Column {name!r} has {listing(markers)}, which usually marks a missing value. If so, "
            "read the file again with pd.read_csv's na_values=. If it is a label like the others, "
            f"say so with data[{name!r}].astype('category')."
        )


def predictor_levels(values: pd.Series, declared: bool) -> tuple[np.ndarray, list[Any]]:
    """`labels` for a categorical predictor; `declared` says that the user called it one."""
    name, n = str(values.name), len(values)
    codes, levels = labels(values)
    if not declared and not isinstance(values.dtype, pd.CategoricalDtype):
        refuse_numbers_as_text(name, levels)
    if len(levels) == n > 2 or len(levels) > max(10, n / 2):
        refuse(
            f"Column {name!r} has {len(levels):,} different labels in {n:,} rows, so it looks like "
            f"an identifier, which cannot predict new rows. Leave it out: end the formula with "
            f"'- {name}', or use data.drop(columns={name!r})."
        )
    return codes, levels


def level_codes(values: pd.Series, levels: list[Any], stand_in: int) -> np.ndarray:
    """Each row's position among the training levels; in a fold, a new level gets `stand_in`."""
    codes, found = labels(values)
    position = {level: i for i, level in enumerate(levels)}
    unseen = [level for level in found if level not in position]
    if unseen:
        refuse(
            f"Column {values.name!r} has {listing(unseen)}, which the model never saw: it was "
            f"fitted on {listing(levels)}. Check the spelling, or refit with rows of that level."
        )
    return np.array([position.get(level, stand_in) for level in found], dtype=int)[codes]
