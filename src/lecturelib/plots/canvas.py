"""Small pieces that the plots share."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from .style import MARKERS, PALETTE


def axes(ax: Axes | None) -> Axes:
    """The given axes, or new ones."""
    return plt.subplots(layout="constrained")[1] if ax is None else ax


def text(label: Any) -> str:
    """A user's label, safe from being typeset as a formula or hidden from a legend."""
    plain = str(label).replace("$", r"\$")
    return f" {plain}" if plain.startswith("_") else plain


def look(k: int) -> dict[str, Any]:
    """The colour and marker of the k-th class or curve."""
    return {"color": PALETTE[k % len(PALETTE)], "marker": MARKERS[k % len(MARKERS)]}


def label_line_ends(ax: Axes, ends: list[tuple[float, str, str]]) -> None:
    """Write (height, label, colour) in the right margin, nudged apart so that none overlap."""
    if not ends:
        return
    ends = sorted(ends)
    low, high = ax.get_ylim()
    wanted = (np.array([height for height, _, _ in ends]) - low) / (high - low)
    gaps = 0.065 * np.arange(len(ends))
    upward = np.maximum.accumulate(wanted - gaps)
    downward = np.minimum.accumulate((wanted - gaps)[::-1])[::-1]
    places = np.clip((upward + downward) / 2, 0, 1 - gaps[-1]) + gaps
    for (_, label, colour), height, place in zip(ends, wanted, places, strict=True):
        ax.annotate(
            text(label),
            (0.955, height),
            (1.0, place),
            xycoords="axes fraction",
            va="center",
            fontsize="small",
            arrowprops={"arrowstyle": "-", "color": colour, "lw": 1, "relpos": (0, 0.5)},
        )
