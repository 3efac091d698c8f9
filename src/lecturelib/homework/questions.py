"""A question with its right answers and usual mistakes, and the verdict on an attempt at it."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from lecturelib.homework.compare import Tolerance, agrees, difference
from lecturelib.homework.observe import Outcome
from lecturelib.homework.values import Plain


@dataclass(frozen=True)
class Mistake:
    """A usual wrong way: its message, its ``chapter#Heading``, and what it gives on each test."""

    message: str
    see: str
    values: dict[str, Plain]


@dataclass(frozen=True)
class Verdict:
    """What an attempt earned. `message` is Markdown; `detail` is text from the student's code."""

    kind: Literal["right", "blank", "mistake", "wrong", "error", "unchecked"]
    share: float = 0.0
    message: str = ""
    see: str = ""
    detail: str = ""


@dataclass(frozen=True)
class Question:
    """A question about the variable `name`. `right` maps each test to the value it should give."""

    name: str
    points: float
    right: dict[str, Plain]
    hidden: list[str] = field(default_factory=list)
    mistakes: list[Mistake] = field(default_factory=list)
    hints: list[str] = field(default_factory=list)
    tolerance: Tolerance = Tolerance()

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Question":
        """The reverse of ``dataclasses.asdict``."""
        mistakes = [Mistake(**mistake) for mistake in stored["mistakes"]]
        return replace(cls(**stored), mistakes=mistakes, tolerance=Tolerance(**stored["tolerance"]))

    @property
    def visible(self) -> list[str]:
        """The tests that a student's own check runs."""
        return [test for test in self.right if test not in self.hidden]

    def for_students(self) -> "Question":
        """The question with every trace of its hidden tests removed."""
        mistakes = [
            replace(mistake, values={test: mistake.values[test] for test in self.visible})
            for mistake in self.mistakes
            if self.visible
        ]
        right = {test: self.right[test] for test in self.visible}
        return replace(self, right=right, hidden=[], mistakes=mistakes)

    def judge(self, outcomes: dict[str, Outcome]) -> Verdict:
        """Give each test an equal share of the points, and explain the first that failed."""

        def gives(test: str, values: dict[str, Plain]) -> bool:
            outcome = outcomes[test]
            return "value" in outcome and agrees(outcome["value"], values[test], self.tolerance)

        failed = [test for test in self.visible + self.hidden if not gives(test, self.right)]
        share = 1 - len(failed) / len(self.right)
        if not failed:
            return Verdict("right", share)
        for mistake in self.mistakes:
            telling = self.visible or self.hidden
            if failed[0] in telling and all(gives(test, mistake.values) for test in telling):
                return Verdict("mistake", share, mistake.message, mistake.see)

        test, outcome = failed[0], outcomes[failed[0]]
        if "blank" in outcome:
            return Verdict("blank", share)
        if test == self.name:
            subject = f"`{test}`"
        elif test in self.hidden:
            subject = "The result of a hidden test, on other inputs,"
        else:
            subject = f"The result of `{test}`"
        if "error" in outcome:
            message = f"{subject} could not be checked."
            return Verdict("error", share, message, detail=str(outcome["error"]))
        remark = difference(outcome["value"], self.right[test], self.tolerance)
        return Verdict("wrong", share, f"{subject} is not right. {remark}")
