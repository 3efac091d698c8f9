"""Releasing and grading homework. Needs the ``grading`` extra; see docs/instructors.md."""
