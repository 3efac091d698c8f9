"""Access to reference files that may not be redistributed, for the tests that can use them."""

from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


def shared(name):
    """The path of a file under ../shared; skips the calling test where it is absent."""
    path = SHARED / name
    if not path.exists():
        pytest.skip(f"../shared/{name} is not here: it may not be redistributed with the project")
    return path
