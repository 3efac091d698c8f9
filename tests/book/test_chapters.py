"""The committed notebooks, read without running them. Select one with, say, `-k 03`."""

import nbformat
import pytest

from book_checks import NOTEBOOKS, TEACHING_CHAPTERS, quoted_numbers, structure


def each(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.stem)


@each(NOTEBOOKS)
def test_follows_the_conventions(path):
    faults = structure.faults(nbformat.read(path, as_version=4))
    assert not faults, "\n".join(faults)


@each(NOTEBOOKS)
def test_quotes_only_numbers_that_it_computes(path):
    faults = quoted_numbers.faults(nbformat.read(path, as_version=4))
    assert not faults, "\n".join(faults)


@each(TEACHING_CHAPTERS)
def test_has_a_slider_a_quiz_and_exercises(path):
    missing = structure.missing_parts(nbformat.read(path, as_version=4))
    assert not missing, "\n".join(missing)
