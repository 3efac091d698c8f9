"""Multiple-choice questions that explain each option when it is chosen."""

import re
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from hashlib import sha256
from html import escape
from string import ascii_lowercase

from lecturelib.teaching.markup import KEEP_KEYS, styled, to_html

Option = tuple[str, str]


@dataclass(frozen=True)
class Question:
    """A question with one right option, and an explanation for every option.

    Any text may hold ``$maths$`` and backquoted code. Everything else is shown as typed.

    Parameters
    ----------
    prompt : str
        The question.
    right : (str, str)
        The right option, and why it is right.
    wrong : list of (str, str)
        Each wrong option, and what is wrong with it.

    Examples
    --------
    >>> question = Question("Folds in LOOCV?", right=("$n$", "One a row."),
    ...     wrong=[("10", "No.")])
    >>> len(question.options)
    2
    """

    prompt: str
    _: KW_ONLY
    right: Option
    wrong: Sequence[Option]

    def __post_init__(self) -> None:
        if not self.wrong:
            raise ValueError(f"wrong is empty in {self.prompt!r}: give at least one wrong option.")
        for option in [self.right, *self.wrong]:
            is_pair = isinstance(option, tuple | list) and len(option) == 2
            if not (is_pair and all(isinstance(text, str) and text.strip() for text in option)):
                raise ValueError(
                    f"The option {option!r} of {self.prompt!r} is not a pair of texts. Write "
                    "right=(option, explanation) and wrong=[(option, explanation), ...]."
                )
        if len({text for text, _ in self.options}) < len(self.options):
            raise ValueError(f"Two options of {self.prompt!r} are the same: reword one.")

    @property
    def options(self) -> list[Option]:
        """All options, in an order that is the same on every run and gives nothing away."""
        return sorted(
            [self.right, *self.wrong],
            key=lambda option: sha256((self.prompt + option[0]).encode()).digest(),
        )


@dataclass(frozen=True, repr=False)
class Quiz:
    """What `quiz` returns. Its HTML is interactive; its text leaves the answers out."""

    questions: tuple[Question, ...]

    def __repr__(self) -> str:
        lines = ["Quiz"]
        for number, question in enumerate(self.questions, start=1):
            lines.append(f"{number}. {question.prompt}")
            for letter, (text, _) in zip(ascii_lowercase, question.options, strict=False):
                lines.append(f"   ({letter}) {text}")
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        numbered = enumerate(self.questions, start=1)
        return styled("quiz", "".join(_question_html(*pair) for pair in numbered))


def quiz(*questions: Question) -> Quiz:
    """A quiz to display as the last line of a notebook cell.

    Choosing an option says whether it is right, and why. It needs no kernel and no script.

    Parameters
    ----------
    *questions : Question
        The questions, in order.

    Examples
    --------
    >>> quiz(Question("Folds in LOOCV?", right=("$n$", "One a row."),
    ...     wrong=[("10", "No.")]))
    Quiz
    1. Folds in LOOCV?
       (a) $n$
       (b) 10
    """
    if not questions or not all(isinstance(question, Question) for question in questions):
        raise ValueError(
            "questions must be one or more Question objects: call quiz(Question(...), ...), "
            "or quiz(*questions) for a list."
        )
    return Quiz(questions)


def _question_html(number: int, question: Question) -> str:
    options = "".join(_option_html(option, option is question.right) for option in question.options)
    # A form keeps each question's radio buttons apart with no need for unique names, and
    # method="dialog" stops the Enter key from reloading the page.
    return (
        '<form method="dialog" autocomplete="off"><fieldset>'
        f"<legend>{number}. {to_html(question.prompt)}</legend>{options}</fieldset></form>"
    )


def _option_html(option: Option, is_right: bool) -> str:
    text, why = map(to_html, option)
    kind, verdict = ("ll-right", "Right.") if is_right else ("ll-wrong", "Not quite.")
    # Typeset maths is not text, so an option that is only maths would leave its button nameless.
    maths = re.fullmatch(r"\$([^$]+)\$", option[0].strip())
    attributes = KEEP_KEYS + (f' aria-label="{escape(maths[1])}"' if maths else "")
    return (
        f'<div class="ll-option {kind}">'
        f'<label><input type="radio" name="answer" {attributes}><span>{text}</span></label>'
        f'<div aria-live="polite"><p class="ll-why"><strong>{verdict}</strong> {why}</p></div>'
        "</div>"
    )
