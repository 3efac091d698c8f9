"""The pages: feedback for each student, the class report, and the written answers to mark.

nbgrader's own feedback page shows a notebook's HTML as HTML, and loads scripts from the
network. These pages escape everything that a student wrote, and allow no script at all.
"""

import contextlib
import re
from collections import Counter
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markupsafe import Markup, escape
from mdit_py_plugins.dollarmath import dollarmath_plugin

from lecturelib.grading.gradebook import Grade
from lecturelib.grading.master import Assignment
from lecturelib.grading.release import notebook
from lecturelib.grading.restore import Cell, read_cells
from lecturelib.homework.links import section_name, site_address


def _maths(latex: str, options: dict[str, Any]) -> str:
    try:
        return convert(latex, display="block" if options["display_mode"] else "inline")
    except Exception:  # the converter's errors share no base class
        return f"<code>{escape(latex)}</code>"


_markdown = MarkdownIt("js-default").disable("image").use(dollarmath_plugin, renderer=_maths)


@cache
def _prose(text: str) -> Markup:
    """The master's Markdown as HTML. A student's text never comes here."""
    text = re.sub(r"\[([^\]]*)\]\((?!https?:)[^)]*\)", r"\1", text)  # no book lies beside a page
    text = re.sub(r"</?(div|details|summary|p)\b[^>]*>", "", text)
    return Markup(_markdown.render(text))


_pages = Environment(
    loader=PackageLoader("lecturelib.grading", "pages"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_pages.filters.update(
    prose=_prose, section=section_name, address=site_address, number=lambda x: f"{round(x, 2):g}"
)


def page_names(grades: list[Grade]) -> dict[str, str]:
    """A file name for each student's page that is legal, and distinct, on every system."""
    names = {g.submission.id: re.sub(r"[^\w-]+", "_", g.submission.student)[:60] for g in grades}
    taken = Counter(name.casefold() for name in names.values())
    taken.update(["con", "prn", "aux", "nul"])
    return {
        who: f"{name}.html" if taken[name.casefold()] == 1 else f"{name}-{who}.html"
        for who, name in names.items()
    }


def _cells(grade: Grade) -> list[Cell]:
    with contextlib.suppress(ValueError):
        return [] if grade.submission.problem else read_cells(grade.submission.upload.read())[0]
    return []


def _class_figures(assignment: Assignment, grades: list[Grade], most: float) -> dict[str, Any]:
    scores = [grade.score for grade in grades]
    tenths = Counter(min(int(round(10 * score / most, 6)), 9) for score in scores)
    kinds = {
        question.name: Counter(grade.result.verdicts[question.name].kind for grade in grades)
        for question in assignment.questions
    }
    means = {name: np.mean([grade.points[name] or 0 for grade in grades]) for name in kinds}
    mistakes = Counter(
        (name, verdict.message, verdict.see)
        for grade in grades
        for name, verdict in grade.result.verdicts.items()
        if verdict.kind == "mistake"
    )
    return {
        "quartiles": np.quantile(scores, [0.25, 0.5, 0.75]),
        "mean": np.mean(scores),
        "histogram": [tenths[i] for i in range(10)],
        "kinds": kinds,
        "means": means,
        "mistakes": mistakes.most_common(),
    }


def write_pages(out: Path, assignment: Assignment, grades: list[Grade], site: str = "") -> None:
    """Write report.html, written.html and feedback/STUDENT.html."""
    most = sum(question.points for question in assignment.questions)
    shared = {
        "assignment": assignment,
        "most": most,
        "most_total": most + sum(question.points for question in assignment.written),
        "pages": (pages := page_names(grades)),
        "site": site,
    }

    def write(page: str, path: Path, **values: Any) -> None:
        html = _pages.get_template(page).render(shared | values)
        path.write_text(html, encoding="utf-8", errors="replace")

    (out / "feedback").mkdir(exist_ok=True)
    given = {cell.source for cell in notebook(assignment).cells}
    for grade in grades:
        path = out / "feedback" / pages[grade.submission.id]
        write("feedback.html", path, grade=grade, cells=_cells(grade), given=given)
    figures = _class_figures(assignment, grades, most)
    write("report.html", out / "report.html", grades=grades, **figures)
    write("written.html", out / "written.html", grades=grades)
