"""Data to learn on: the course's tables, simulators whose truth is known, and real HIV tables."""

from lecturelib.datasets.bundled import load

__all__ = ["load"]
