"""Figures. Each function takes `ax=` and returns it."""

from .boundaries import plot_boundary, plot_classes
from .fits import plot_fit, plot_term
from .searches import plot_path
from .shares import plot_conditional_density, plot_stacked_histogram
from .style import BLUE, GREEN, GREY, INK, MARKERS, ORANGE, PALETTE, PURPLE, RED, SKY, use_style

__all__ = [
    "BLUE", "GREEN", "GREY", "INK", "MARKERS", "ORANGE", "PALETTE", "PURPLE", "RED", "SKY",
    "plot_boundary", "plot_classes", "plot_conditional_density", "plot_fit", "plot_path",
    "plot_stacked_histogram", "plot_term", "use_style",
]  # fmt: skip
