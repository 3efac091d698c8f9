"""Build a site as a user would."""

import subprocess
import sys


def build(course):
    """The exit status and the messages of `jupyter-book build`."""
    jupyter_book = "from jupyter_book.cli.main import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", jupyter_book, "build", "-W", "--keep-going", course],
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    return done.returncode, done.stdout + done.stderr
