"""Data to learn on: the course's tables, simulators whose truth is known, and real HIV tables."""

from lecturelib.datasets.bundled import load
from lecturelib.datasets.hiv_like import hiv_like_effects, simulate_hiv
from lecturelib.datasets.hivdb import read_hivdb
from lecturelib.datasets.simulators import (
    linear_effects,
    simulate_curve,
    simulate_linear,
    simulate_returns,
    true_curve,
)

__all__ = [
    "hiv_like_effects",
    "linear_effects",
    "load",
    "read_hivdb",
    "simulate_curve",
    "simulate_hiv",
    "simulate_linear",
    "simulate_returns",
    "true_curve",
]
