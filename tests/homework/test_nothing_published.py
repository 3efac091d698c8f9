"""No solution or hidden test reaches the wheel or the site, though the masters lie beside both."""

import html
import json
import re
import shutil
import subprocess
import sys
import zipfile

import pytest
import yaml

from lecturelib.grading.release import notebook, write_notebook
from masters import COURSE, PRACTICE, ROOT, assignment_of, secrets


def readable(name, content):
    text = content.decode(errors="replace")
    if name.endswith(".ipynb"):
        return "\n".join("".join(cell["source"]) for cell in json.loads(text)["cells"])
    return html.unescape(re.sub("<[^>]*>", "", text)) if name.endswith(".html") else text


def python(*arguments, **options):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, **options)
    assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")[-3000:]


@pytest.fixture(scope="module")
def private():
    """The masters' secrets, less the ordinary lines of code that the course itself teaches."""
    taught = [*(ROOT / "book").glob("*.ipynb"), *(ROOT / "src").rglob("*.py")]
    public = "\n".join(readable(path.name, path.read_bytes()) for path in taught)
    assignments = [assignment_of(path) for path in [PRACTICE, *COURSE]]
    public += "\n".join(cell.source for a in assignments for cell in notebook(a).cells)
    found = {secret for a in assignments for secret in secrets(a) if secret not in public}
    assert "mean_se(rng.exponential(size=17))" in found
    return found


def test_the_wheel_has_no_solution(private, tmp_path):
    python("-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=ROOT)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        names = [name for name in wheel.namelist() if not name.endswith(".csv")]
        text = "\n".join(readable(name, wheel.read(name)) for name in names)
    assert {f"lecturelib/course/book/homework/{path.name}" for path in COURSE} <= set(names)
    assert [secret for secret in private if secret in text] == []


def test_the_site_has_no_solution(private, tmp_path):
    """Built with the real settings, but to save time without chapters and without running cells."""
    assert not re.search(r"(file|glob|root): *(?!book/)\S", (ROOT / "_toc.yml").read_text("utf-8"))
    shutil.copytree(ROOT / "book", tmp_path / "book")
    (tmp_path / "homework").mkdir()
    for master in [PRACTICE, *COURSE]:
        shutil.copy(master, tmp_path / "homework")
    (tmp_path / "book" / "homework").mkdir(exist_ok=True)
    write_notebook(notebook(assignment_of(PRACTICE)), tmp_path / "book/homework/practice.ipynb")
    config = yaml.safe_load((ROOT / "_config.yml").read_text("utf-8"))
    config["execute"]["execute_notebooks"] = "off"
    toc = {"format": "jb-book", "root": "book/index", "chapters": [{"glob": "book/homework/*"}]}
    (tmp_path / "_config.yml").write_text(yaml.safe_dump(config), "utf-8")
    (tmp_path / "_toc.yml").write_text(yaml.safe_dump(toc), "utf-8")
    python("-c", "from jupyter_book.cli.main import main; main()", "build", tmp_path)

    site = tmp_path / "_build" / "html"
    files = [p for p in site.rglob("*") if p.is_file() and "_static" not in p.parts]
    text = "\n".join(readable(path.name, path.read_bytes()) for path in files)
    assert 'hw.check("mean_se")' in text
    assert [secret for secret in private if secret in text] == []
    # The index keeps single words, such as this name from inside a solution.
    index = (site / "searchindex.js").read_text("utf-8")
    assert "mean_s" in index and "resampled_s" not in index
    assert "homework.start" not in readable(
        ".html", (site / "book/homework/practice.html").read_bytes()
    )
    assert "homework.start" in (site / "_sources/book/homework/practice.ipynb").read_text("utf-8")
