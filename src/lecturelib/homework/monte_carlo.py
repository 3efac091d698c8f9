"""The tolerance of a Monte Carlo answer, measured by repeating it on other random streams."""

import numpy as np

from lecturelib.homework.values import Plain, is_container, leaves, shape

# The chance that a right answer is refused, if its Monte Carlo error is normal.
FALSE_ALARM = 1e-4


def width(repeats: int, numbers: int) -> float:
    """Half the width, in SDs, of a t prediction interval for all of an answer's numbers.

    Examples
    --------
    >>> round(width(repeats=20, numbers=1), 1)
    5.0
    """
    from scipy.stats import t  # slow to import, and only a master needs it

    return float(t.isf(FALSE_ALARM / 2 / numbers, repeats - 1) * np.sqrt(1 + 1 / repeats))


def pool(draws: list[Plain], sds: float) -> Plain:
    """The draws as one expected value: each number becomes its mean, give or take `sds` SDs."""
    first = draws[0]
    if all(draw == first for draw in draws) and not is_container(first):
        return first
    if len({(shape(draw), len(leaves(draw))) for draw in draws}) > 1 or any(
        isinstance(draw, str) for draw in draws
    ):
        raise ValueError("its labels or its length change with the random stream")
    if is_container(first):
        columns = zip(*(draw["items"] for draw in draws), strict=True)
        return first | {"items": [pool(list(column), sds) for column in columns]}
    return {"centre": float(np.mean(draws)), "margin": sds * float(np.std(draws, ddof=1))}
