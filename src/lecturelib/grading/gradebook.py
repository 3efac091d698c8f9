"""grades.csv: automatic points and entered marks, added up."""

import shutil
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from lecturelib.grading.marks import CHANGED, Marks
from lecturelib.grading.master import Assignment
from lecturelib.grading.results import Result, write_whole
from lecturelib.grading.sheets import read_sheet, sheet_bytes
from lecturelib.grading.submissions import Submission

WAITING = "waiting"


@dataclass
class Grade:
    """One student's standing. In `points`, a written answer that awaits its mark is None."""

    submission: Submission
    result: Result
    points: dict[str, float | None]
    comments: dict[str, str]
    notes: list[str]

    @property
    def score(self) -> float:
        return float(sum(self.points[name] or 0 for name in self.result.verdicts))

    @property
    def total(self) -> float:
        return float(sum(points or 0 for points in self.points.values()))

    @property
    def waiting(self) -> int:
        return sum(points is None for points in self.points.values())

    @property
    def status(self) -> str:
        return "; ".join(self.notes) or "ok"


def add_up(submission: Submission, result: Result, marks: Marks) -> Grade:
    """An entered mark counts for a written answer, and overrides an automatic one."""
    points = {name: marks.mark(submission, name) for name in [*result.verdicts, *marks.written]}
    notes = result.notes + submission.notes + ["late"] * submission.upload.late
    for name, verdict in result.verdicts.items():
        if points[name] is None:
            points[name] = round(float(verdict.share * marks.points[name]), 4)
        else:
            notes.append(f"{name} set in marks.csv")
    for name in marks.written:
        if marks.text(submission, name, "note") == CHANGED:
            notes.append(f"{name}: {CHANGED}")
    comments = {name: marks.text(submission, name, "comment") for name in points}
    return Grade(submission, result, points, comments, notes)


def write_grades(path: Path, as_written: Path, assignment: Assignment, grades: list[Grade]) -> None:
    """Write grades.csv, and a copy against which the next run will look for edits."""
    automatic = float(sum(question.points for question in assignment.questions))
    written = float(sum(question.points for question in assignment.written))
    canvas = any(grade.submission.canvas_id for grade in grades)
    rows: list[dict[str, Any]] = [
        {"student": g.submission.student, "score": g.score, "max_score": automatic}
        | {"status": g.status}
        | {name: WAITING if points is None else points for name, points in g.points.items()}
        | {"total": g.total, "max_total": automatic + written}
        | ({"canvas_id": g.submission.canvas_id} if canvas else {})
        for g in grades
    ]
    for target in (path, as_written):
        write_whole(target, sheet_bytes(list(rows[0]), rows))


def rescue_edits(
    path: Path, as_written: Path, submissions: list[Submission], marks: Marks
) -> list[str]:
    """Before grades.csv is replaced, take the marks typed into it, and copy what would be lost."""
    if not path.exists():
        return []
    before = read_sheet(as_written, ["student"]).values() if as_written.exists() else []
    original = {row["student"]: row for row in before}
    students = {submission.student.strip(): submission for submission in submissions}
    absent = []
    for number, row in read_sheet(path, ["student"]).items():
        if row["student"] not in students:
            absent.append(row["student"])
            continue
        for name in marks.written:
            typed = row.get(name.lower(), "")
            if typed not in ("", WAITING, original.get(row["student"], {}).get(name.lower())):
                marks.enter(students[row["student"]], name, typed, f"{path}, row {number}")

    remarks = []
    if absent:
        names = ", ".join(absent[:5]) + (f" and {len(absent) - 5} more" if absent[5:] else "")
        remarks.append(f"grades.csv no longer lists {names}: no submission has that name.")
    if not as_written.exists() or as_written.read_bytes() != path.read_bytes():
        remarks.append("grades.csv had been edited. Only marks for written answers are taken over.")
    if remarks:
        copies = (path.with_name(f"grades-earlier-{i}.csv") for i in count(1))
        copy = next(c for c in copies if not c.exists() or c.read_bytes() == path.read_bytes())
        shutil.copy(path, copy)
        remarks.append(f"The earlier file is kept as {copy.name}.")
    return remarks
