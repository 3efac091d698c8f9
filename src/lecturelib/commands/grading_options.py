"""What the release and grade commands share."""

import argparse
import re
from importlib.util import find_spec
from pathlib import Path


def require_grading_extra() -> None:
    """Students do not install what these commands need, so say how to get it."""
    if not all(map(find_spec, ["nbgrader", "latex2mathml", "mdit_py_plugins", "psutil"])):
        raise ValueError(
            "this command needs the grading extra. In the project's folder, run: "
            'python -m pip install ".[grading]"'
        )


def address(text: str) -> str:
    """The site's address, which will be written into links."""
    if not re.fullmatch(r"https?://[^\s()<>\"]+", text):
        raise argparse.ArgumentTypeError(f"must start with https:// or http://, unlike {text!r}")
    return text


def add_shared_arguments(parser: argparse.ArgumentParser) -> None:
    """The master, the output folder and the site."""
    parser.add_argument("master", type=Path, metavar="MASTER", help="a notebook in homework/")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="where to write")
    parser.add_argument(
        "--site", type=address, metavar="URL", help="where you publish the book, for links to it"
    )
