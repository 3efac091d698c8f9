"""marks.csv: the marks that a person gives. A run adds rows to it, and never drops a mark."""

import contextlib
import hashlib
from pathlib import Path

from lecturelib.grading.master import Assignment
from lecturelib.grading.results import Result, write_whole
from lecturelib.grading.sheets import read_sheet, sheet_bytes
from lecturelib.grading.submissions import Submission

COLUMNS = ["student", "question", "mark", "out_of", "comment", "note", "answer", "id"]
CHANGED = "answer changed since it was marked"
LONGEST_ANSWER = 5000  # a spreadsheet's cell is not endless, and the pages have the whole text


class Marks:
    """The sheet, brought up to date with the submissions.

    A row's ``id`` names the student and the answer that was marked. Unlike a name such as
    ``00123``, it comes back from a spreadsheet unchanged.
    """

    def __init__(self, path: Path, assignment: Assignment) -> None:
        self.path = path
        self.written = [question.name for question in assignment.written]
        self.points = {q.name: q.points for q in assignment.written}
        self.points |= {q.name: q.points for q in assignment.questions}
        self.sheet = read_sheet(path, COLUMNS[:3]) if path.exists() else {}
        self.rows: dict[tuple[str, str], dict[str, str]] = {}
        self.strays: list[dict[str, str]] = []

    def match(self, submissions: list[Submission]) -> None:
        """Find whose each row is, and refuse a mark that cannot be meant."""
        ids = {submission.student.casefold(): submission.id for submission in submissions}
        ids |= {submission.student: submission.id for submission in submissions}
        questions = {name.casefold(): name for name in self.points}
        for number, row in self.sheet.items():
            row = dict.fromkeys(COLUMNS, "") | row
            where = f"{self.path}, row {number}"
            # The name comes first, since an added row is often a copy of another's.
            name = row["student"]
            who = ids.get(name) or ids.get(name.casefold()) or row["id"][2:10].lower()
            question = questions.get(row["question"].casefold())
            if who not in ids.values() or question is None:
                self.strays += [row] if row["mark"] or row["comment"] else []
                continue
            _number(row["mark"], self.points[question], where)
            earlier = self.rows.get((who, question))
            if earlier and earlier["mark"] and row["mark"] not in ("", earlier["mark"]):
                raise ValueError(f"{where} marks {name}'s {question} again. Keep one.")
            if not earlier or not earlier["mark"]:
                self.rows[who, question] = row

    def enter(self, submission: Submission, question: str, mark: str, where: str) -> None:
        """Take a mark that was typed somewhere else."""
        number = _number(mark, self.points[question], where)
        row = self.rows.setdefault((submission.id, question), dict.fromkeys(COLUMNS, ""))
        row.update(student=submission.student, question=question, mark=f"{number:g}")

    def update(self, submissions: list[Submission], results: dict[str, Result]) -> None:
        """Add a row for each new written answer, flag those that changed, and save."""
        for question in self.written:
            for submission in submissions:
                answer = results[submission.id].answers.get(question, "")
                stamp = f"id{submission.id}x{hashlib.sha256(answer.encode()).hexdigest()[:6]}"
                row = self.rows.setdefault((submission.id, question), dict.fromkeys(COLUMNS, ""))
                if row["mark"] and row["id"][:10] == stamp[:10] and row["id"] != stamp:
                    row["note"] = CHANGED
                row.update(student=submission.student, question=question, id=stamp)
                row.update(out_of=f"{self.points[question]:g}", answer=answer[:LONGEST_ANSWER])
        order = {question: i for i, question in enumerate(self.points)}
        keys = sorted(self.rows, key=lambda k: (order[k[1]], self.rows[k]["student"].casefold()))
        rows = [self.rows[key] for key in keys] + self.strays
        columns = list(dict.fromkeys([*COLUMNS, *(name for row in rows for name in row)]))
        write_whole(self.path, sheet_bytes(columns, rows))

    def mark(self, submission: Submission, question: str) -> float | None:
        """The mark that was entered, if one was."""
        return _number(self.text(submission, question, "mark"), self.points[question], "")

    def text(self, submission: Submission, question: str, column: str) -> str:
        """A cell of the sheet."""
        return self.rows.get((submission.id, question), {}).get(column, "")


def _number(mark: str, points: float, where: str) -> float | None:
    if not mark:
        return None
    with contextlib.suppress(ValueError):
        if 0 <= (number := float(mark.replace(",", "."))) <= points:
            return number
    raise ValueError(
        f"{where}: the mark {mark!r} must be a number from 0 to {points:g}, or left empty."
    )
