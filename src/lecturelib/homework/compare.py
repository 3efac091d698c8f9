"""Whether two plain values agree, and what can be said of the difference if they do not.

In an expected value, a Monte Carlo number is ``{"centre": c, "margin": m}``.
"""

import math
from dataclasses import dataclass, replace

from lecturelib.homework.values import Plain, is_container, leaves, scaled, shape, transposed


@dataclass(frozen=True)
class Tolerance:
    """A number agrees if it is within ``atol + rtol * |expected|``. Integers get no `rtol`."""

    rtol: float = 1e-4
    atol: float = 1e-8


def agrees(given: Plain, expected: Plain, tolerance: Tolerance) -> bool:
    """Compare by label where both sides have the same labels, and otherwise by position.

    Examples
    --------
    >>> agrees({"items": ["b", "A"]}, {"items": ["a", "b"], "unordered": True}, Tolerance())
    True
    >>> agrees(0.53, {"centre": 0.5, "margin": 0.02}, Tolerance())
    False
    """
    if not is_container(expected):
        if is_container(given):
            return len(given["items"]) == 1 and agrees(given["items"][0], expected, tolerance)
        return _same_leaf(given, expected, tolerance)
    if expected.get("unordered"):
        return _strays(given, expected, tolerance) == (0, 0)
    if not is_container(given):
        return False
    items = _in_order(given, expected)
    return len(items) == len(expected["items"]) and all(
        agrees(mine, theirs, tolerance)
        for mine, theirs in zip(items, expected["items"], strict=True)
    )


def _same_leaf(given: Plain, expected: Plain, tolerance: Tolerance) -> bool:
    if isinstance(given, str) or isinstance(expected, str):
        both_text = isinstance(given, str) and isinstance(expected, str)
        return both_text and given.strip().casefold() == expected.strip().casefold()
    if isinstance(given, int) and given.bit_length() > 1000:  # too large to become a float
        return given == expected
    margin = tolerance.atol
    if isinstance(expected, dict):
        expected, margin = expected["centre"], margin + expected["margin"]
    if not math.isfinite(expected):
        return str(given) == str(expected)
    if isinstance(expected, float):
        margin += tolerance.rtol * abs(expected)
    return abs(given - expected) <= margin


def _labels(value: Plain) -> list[str]:
    labels = value.get("labels", []) if is_container(value) else []
    return [label.strip().casefold() for label in labels]


def _in_order(given: Plain, expected: Plain) -> list[Plain]:
    """The given items, in the order of the expected ones."""
    mine, theirs = _labels(given), _labels(expected)
    if not mine or len(set(mine)) < len(mine):
        return given["items"]
    if set(mine) == set(theirs):
        by_label = dict(zip(mine, given["items"], strict=True))
        return [by_label[label] for label in theirs]
    if len(shape(given)) == 2 == len(shape(expected)):
        columns = set(_labels(expected["items"][0]))
        if set(mine) == columns != set(_labels(given["items"][0])):  # a dict of columns
            return _in_order(transposed(given), expected)
    return given["items"]


def _strays(given: Plain, expected: Plain, tolerance: Tolerance) -> tuple[int, int]:
    """How many members of the expected set are missing, and how many given ones are extra."""
    mine, theirs = given["items"] if is_container(given) else [given], expected["items"]
    missing = sum(not any(agrees(a, b, tolerance) for a in mine) for b in theirs)
    extra = sum(not any(agrees(a, b, tolerance) for b in theirs) for a in mine)
    return missing, extra


def _describe(value: Plain) -> str:
    size = shape(value)
    if len(size) > 1:
        return f"a table of {' by '.join(map(str, size))} values"
    return f"{size[0]:,} values" if size else "a single value"


def difference(given: Plain, expected: Plain, tolerance: Tolerance) -> str:
    """Say how a wrong answer differs from the right one, without giving the right one away."""
    if is_container(expected) and expected.get("unordered"):
        missing, extra = _strays(given, expected, tolerance)
        return f"Compared with the right set, it lacks {missing} and has {extra} too many."
    if len(shape(given)) == 2 and agrees(transposed(given), expected, tolerance):
        return "Its rows and columns are the wrong way round."
    if shape(given) != shape(expected):
        return f"It is {_describe(given)}, but the question asks for {_describe(expected)}."
    mine, theirs = leaves(given), leaves(expected)
    has_text, wants_text = (any(isinstance(v, str) for v in side) for side in (mine, theirs))
    if has_text and not wants_text:
        return "It holds text, but the question asks for numbers."
    if wants_text and not has_text:
        return "It holds numbers, but the question asks for labels, written in quotes."
    if any(isinstance(v, float) and not math.isfinite(v) for v in mine):
        return (
            "It holds NaN or infinity. Look for a division by zero, the logarithm of zero, "
            "or arithmetic on two Series with different indexes."
        )
    if 1 < len(mine) <= 200 and agrees(
        {"items": sorted(mine, key=_rank)}, {"items": sorted(theirs, key=_rank)}, tolerance
    ):
        return "It has the right values, in another order."
    random = any(isinstance(v, dict) for v in theirs)
    for factor, remark in [
        (-1, "Check its sign."),
        (0.01, "It is 100 times too large. Is it a percentage?"),
        (100, "It is 100 times too small. Does the question ask for a percentage?"),
    ]:
        # A Monte Carlo interval that nears zero holds almost anything once it is rescaled.
        if (factor == -1 or not random) and agrees(given, scaled(expected, 1 / factor), tolerance):
            return remark
    if random:
        return (
            "It is further from the right value than another random stream would explain. "
            "Check the method, and the number of repetitions."
        )
    if agrees(given, expected, replace(tolerance, rtol=0.01)):
        return "It is within 1%. Keep every digit, and look for a count that is off by one."
    return (
        "It is not one of the usual mistakes. Try each step on a case small enough to do by hand."
    )


def _rank(leaf: Plain) -> tuple[bool, Plain]:
    return isinstance(leaf, str), leaf["centre"] if isinstance(leaf, dict) else leaf
