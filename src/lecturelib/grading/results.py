"""Mark one submission, and keep the result on disk so that an interrupted run can resume."""

import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path

from nbformat import NotebookNode

from lecturelib.grading.master import Assignment
from lecturelib.grading.restore import read_cells, resembles, restore
from lecturelib.grading.sandbox import Run, Sandbox
from lecturelib.grading.submissions import Submission
from lecturelib.homework.questions import Question, Verdict

FORMAT = 1


@dataclass
class Result:
    """A verdict for each question. `notes` make the status; `problems` are for the feedback."""

    verdicts: dict[str, Verdict]
    notes: list[str] = field(default_factory=list)
    problems: list[tuple[str, str, str]] = field(default_factory=list)
    answers: dict[str, str] = field(default_factory=dict)


def unmarked(assignment: Assignment, why: str) -> Result:
    """The result of a submission that could not be run."""
    return Result({question.name: Verdict("blank") for question in assignment.questions}, [why])


def _verdict(question: Question, run: Run) -> Verdict:
    """The better of the answer at its check and, if it was defined again, at the end."""
    attempts = [run.outcomes.get(question.name, {})]
    if question.name in run.later:
        attempts.append(run.later[question.name])
    stopped = {"error": "The test was stopped at a limit, or the notebook never reached it."}
    verdicts = [question.judge(dict.fromkeys(question.right, stopped) | a) for a in attempts]
    return max(verdicts, key=lambda verdict: (verdict.share, verdict.kind != "blank"))


def mark(
    submission: Submission, assignment: Assignment, template: NotebookNode, sandbox: Sandbox
) -> Result:
    """Run a submission on the term's data, and compare its values with the master's."""
    if submission.problem:
        return unmarked(assignment, submission.problem)
    try:
        cells, notes = read_cells(submission.upload.read())
    except ValueError as error:
        return unmarked(assignment, f"unreadable: {error}")
    recognised = submission.assignment == assignment.source.name or resembles(cells, template)
    if submission.assignment and not recognised:
        return unmarked(assignment, f"wrong assignment: this is {submission.assignment[:60]}")
    damaged = bool(notes)
    if submission.seed not in (None, assignment.seed):
        notes.append(f"wrong seed: made for seed {submission.seed}, marked on {assignment.seed}")

    restored = restore(cells, template)
    tests = {question.name: question.visible + question.hidden for question in assignment.questions}
    run = sandbox.run(restored.steps, tests, assignment.seed)
    verdicts = {question.name: _verdict(question, run) for question in assignment.questions}

    blank = all(verdict.kind == "blank" for verdict in verdicts.values())
    if blank and not recognised and not notes:
        return unmarked(assignment, "wrong assignment: it is not this template")
    places: dict[str, list[str]] = {}
    failures = [(v.kind, name) for name, v in verdicts.items() if v.kind == "error"]
    for kind, where, _ in run.problems:
        places.setdefault(kind, []).append(where)
    for kind, name in failures:
        if not any(f"the check of {name}" in found for found in places.values()):
            places.setdefault(kind, []).append(f"the check of {name}")
    for kind, found in places.items():
        first, *others = dict.fromkeys(found)
        notes.append(f"{kind} in {first}" + (f" and {len(others)} more" if others else ""))
    notes += [] if damaged else restored.notes
    if blank and not notes:
        notes.append("not answered")
    return Result(verdicts, notes, run.problems[:20], restored.answers)


def write_whole(path: Path, content: bytes) -> None:
    """Write a file such that an interruption leaves either the old one or the new."""
    partial = path.with_name(f".{path.name}.partial")
    partial.write_bytes(content)
    try:
        os.replace(partial, path)
    except PermissionError:
        partial.unlink()
        raise ValueError(
            f"{path} cannot be replaced. Close it in your spreadsheet and run the command again: "
            "the marking is saved."
        ) from None


def save(result: Result, path: Path, fingerprint: str) -> None:
    """Store a result with a fingerprint of everything that it depends on."""
    stored = {"format": FORMAT, "fingerprint": fingerprint, "result": asdict(result)}
    write_whole(path, json.dumps(stored).encode())


def recall(path: Path, fingerprint: str) -> Result | None:
    """The stored result, unless the submission has to be run again."""
    try:
        stored = json.loads(path.read_bytes())
        if (stored["format"], stored["fingerprint"]) != (FORMAT, fingerprint):
            return None
        verdicts = {name: Verdict(**v) for name, v in stored["result"]["verdicts"].items()}
        return Result(**stored["result"] | {"verdicts": verdicts})
    except (OSError, ValueError, KeyError):
        return None
