"""What the homework masters hold that nothing published may."""

import html
import json
import re

from lecturelib.grading.release import notebook
from masters import COURSE, PRACTICE, ROOT, assignment_of, secrets


def readable(name, content):
    text = content.decode(errors="replace")
    if name.endswith(".ipynb"):
        return "\n".join("".join(cell["source"]) for cell in json.loads(text)["cells"])
    return html.unescape(re.sub("<[^>]*>", "", text)) if name.endswith(".html") else text


def private_lines():
    """The masters' secrets, less the ordinary lines of code that the course itself teaches."""
    book = ROOT / "book"
    taught = [*book.glob("*.ipynb"), *book.glob("appendices/*.*"), *(ROOT / "src").rglob("*.py")]
    public = "\n".join(readable(path.name, path.read_bytes()) for path in taught)
    assignments = [assignment_of(path) for path in [PRACTICE, *COURSE]]
    public += "\n".join(cell.source for a in assignments for cell in notebook(a).cells)
    found = {secret for a in assignments for secret in secrets(a) if secret not in public}
    assert "mean_se(rng.exponential(size=17))" in found
    return found
