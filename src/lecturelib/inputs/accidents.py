"""Faults that splitting the rows can cause in data that is sound as a whole.

A rare level or mutation may be missing from one training fold. That is an accident of the
split, so cross-validation carries on, where the same fault in the user's table is an error.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
_FORGIVING = ContextVar("forgiving", default=False)


class ThinDataError(ValueError):
    """The rows at hand cannot support a column or level."""


def refuse(message: str) -> None:
    """Raise `ThinDataError`, except inside `forgiving`, where the caller goes on to cope."""
    if not _FORGIVING.get():
        raise ThinDataError(message)


@contextmanager
def forgiving() -> Iterator[None]:
    """Let models drop dependent columns and treat unseen levels as the commonest one."""
    token = _FORGIVING.set(True)
    try:
        yield
    finally:
        _FORGIVING.reset(token)


def despite_accidents(on_part: Callable[[], T], on_whole: Callable[[], object]) -> T:
    """Run `on_part`. If it fails, a fault in `on_whole` is the one to report, or there is none."""
    try:
        return on_part()
    except ValueError as error:
        fault = error
    on_whole()
    if not isinstance(fault, ThinDataError):
        fault.add_note("This arose in one fold of cross-validation, which has fewer rows.")
        raise fault
    with forgiving():
        return on_part()
