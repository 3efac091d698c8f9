import csv

import nbformat
import pytest

from lecturelib.grading.release import notebook
from masters import PRACTICE, assignment_of


@pytest.fixture(scope="session")
def hand_in():
    """Make a submission: the solved practice notebook, with cells replaced or (None) deleted."""

    def make(changes=(), *, seed=None, solved=True):
        content = notebook(assignment_of(PRACTICE, seed), solved=solved)
        for start, source in dict(changes).items():
            (cell,) = [c for c in content.cells if c.source.startswith(start)]
            if source is None:
                content.cells.remove(cell)
            else:
                cell.source = source.replace("{same}", cell.source)
        return nbformat.writes(content).encode()

    return make


@pytest.fixture(scope="session")
def rows_of():
    """Read a sheet into a dictionary, by student."""

    def read(path):
        with path.open(encoding="utf-8-sig", newline="") as file:
            return {row["student"]: row for row in csv.DictReader(file)}

    return read
