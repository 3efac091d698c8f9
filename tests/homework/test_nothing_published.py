"""No solution or hidden test reaches the wheel. tests/book checks the site in the same way."""

import subprocess
import sys
import zipfile

from book_checks.solutions import private_lines, readable
from masters import COURSE, ROOT


def test_the_wheel_has_no_solution(tmp_path):
    command = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(command, cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        names = [name for name in wheel.namelist() if not name.endswith(".csv")]
        text = "\n".join(readable(name, wheel.read(name)) for name in names)
    assert {f"lecturelib/course/book/homework/{path.name}" for path in COURSE} <= set(names)
    assert [secret for secret in private_lines() if secret in text] == []
