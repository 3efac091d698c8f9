"""Fit every subset up to a size, by adding one column at a time to the subset before.

This needs no inverse, so it serves where branch and bound cannot: wide or very collinear data.
"""

from collections.abc import Iterator

import numpy as np

from .jit import kernel


def search(
    G: np.ndarray,
    c: np.ndarray,
    tss: float,
    terms: np.ndarray,
    best: np.ndarray,
    members: np.ndarray,
) -> Iterator[int]:
    """Improve `best` (RSS by size) and `members` in place, yielding now and then the models seen.

    G is X'X and c is X'y. `terms` gives each column's term, whose columns go in together.
    """
    most = len(best) - 1
    # Row d describes what is left of each column, and of y, once d columns are in the model.
    cross, length, basis = (np.zeros((most + 1, len(G))) for _ in range(3))
    cross[0], length[0] = c, np.diag(G)
    rss, chosen = np.full(most + 1, tss), np.full(most + 1, -1, dtype=np.int64)
    depth, budget = 0, 2_000_000
    while depth >= 0:
        depth = _explore(G, terms, best, members, cross, length, basis, rss, chosen, depth, budget)
        yield budget


@kernel
def _explore(
    G: np.ndarray,
    terms: np.ndarray,
    best: np.ndarray,
    members: np.ndarray,
    cross: np.ndarray,
    length: np.ndarray,
    basis: np.ndarray,
    rss: np.ndarray,
    chosen: np.ndarray,
    d: int,
    budget: int,
) -> int:
    p = len(G)
    while d >= 0 and budget > 0:
        chosen[d] += 1
        j, last = chosen[d], chosen[d - 1] if d > 0 else -1
        unfinished = 0 <= last < p - 1 and terms[last + 1] == terms[last]
        if j == p or (unfinished and j > last + 1):
            d -= 1
            continue
        budget -= 1
        if length[d, j] <= 1e-12 * G[j, j] or (j > last + 1 and terms[j - 1] == terms[j]):
            continue  # the column adds nothing, or is the middle of a term that was skipped

        rss[d + 1] = rss[d] - cross[d, j] ** 2 / length[d, j]
        if rss[d + 1] < best[d + 1] and (j == p - 1 or terms[j + 1] != terms[j]):
            best[d + 1] = rss[d + 1]
            members[d + 1, :] = False
            for level in range(d + 1):
                members[d + 1, chosen[level]] = True

        if d + 2 < len(best):
            root = np.sqrt(length[d, j])
            for m in range(j + 1, p):
                overlap = G[j, m]
                for level in range(d):
                    overlap -= basis[level, j] * basis[level, m]
                basis[d, m] = overlap / root
                length[d + 1, m] = length[d, m] - basis[d, m] ** 2
                cross[d + 1, m] = cross[d, m] - basis[d, m] * cross[d, j] / root
            d += 1
            chosen[d] = j
    return d
