"""The masters under test, and ways to use them without starting a kernel."""

import functools
import re
from pathlib import Path

import matplotlib.pyplot as plt

from lecturelib.grading.cells import furnish, statements
from lecturelib.grading.master import read_master, run_master, scratch_session
from lecturelib.grading.regions import checks_in
from lecturelib.homework.observe import observe

ROOT = Path(__file__).resolve().parents[1]
COURSE = sorted((ROOT / "homework").glob("*.ipynb"))
PRACTICE = ROOT / "tests" / "grading" / "practice.ipynb"


@functools.cache
def assignment_of(path, seed=None):
    return run_master(read_master(path), seed)


def work_through(notebook, assignment):
    """Run a notebook as a student would, any error being fatal. Give its verdicts and output."""
    namespace, verdicts = furnish({}), {}
    questions = {question.name: question for question in assignment.questions}
    with scratch_session(assignment.source.files) as printed:
        for cell in notebook.cells:
            if cell.cell_type == "code":
                for statement in statements(cell.source, cell.id):
                    exec(statement, namespace)
                for name in checks_in(cell.source):
                    outcomes = {t: observe(name, t, namespace) for t in questions[name].right}
                    verdicts[name] = questions[name].judge(outcomes)
                plt.close("all")
    return verdicts, printed.getvalue()


def secrets(assignment):
    """Each line of a solution, model answer or hidden region that is long enough to recognise."""
    text = "\n".join(cell.source for cell in assignment.source.cells)
    region = re.compile(r"### BEGIN (?:SOLUTION|HIDDEN TESTS)\n(.*?)### END", re.DOTALL)
    public = region.sub("", text)
    lines = {line.strip() for inside in region.findall(text) for line in inside.splitlines()}
    lines |= {test for question in assignment.questions for test in question.hidden}
    return {line for line in lines if len(line) >= 20 and line not in public}
