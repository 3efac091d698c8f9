"""Read a formula against a table's columns.

Formulas that only add and remove columns are read here, in time linear in their length.
Anything richer goes to formulaic, after R's spellings are translated.
"""

import importlib
import inspect
import keyword
import re
from collections.abc import Iterator
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import pandas as pd

from .arguments import suggestion
from .tables import require_columns

_QUOTED = r"`[^`]*`|'[^']*'|\"[^\"]*\""
_INNERMOST = r"[\w.]+\((?:[^()]|\([^()]*\))*\)|\{[^{}]*\}"  # a call, or {arithmetic}
_SIGNED_TERM = re.compile(r"([+-])((?:`[^`]*`|[^+`-])*)")
_LIBRARIES = ("lecturelib.", "sklearn.", "joblib.")  # the frames between the user and us
_EXAMPLE = "such as 'y ~ a + b', or 'y ~ .' for all other columns"


class Formula(str):
    """A formula's text, with the functions and constants of the user's that it names."""

    names: dict[str, Any]

    def __new__(cls, text: str, names: dict[str, Any]) -> "Formula":
        formula = super().__new__(cls, text)
        formula.names = names
        return formula

    def __reduce__(self) -> tuple[Any, ...]:
        modules = {k: v.__name__ for k, v in self.names.items() if isinstance(v, ModuleType)}
        others = {k: v for k, v in self.names.items() if k not in modules}
        return _restore, (str(self), others, modules)


def _restore(text: str, names: dict[str, Any], modules: dict[str, str]) -> Formula:
    return Formula(text, names | {k: importlib.import_module(v) for k, v in modules.items()})


def capture(text: str, table: pd.DataFrame) -> Formula:
    """Attach what the formula's calls refer to in the code that called lecturelib."""
    if isinstance(text, Formula):
        return text
    if not re.search(r"[({]", text):
        return Formula(text, {})
    from .transforms import BUILT_IN

    frame = inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").startswith(_LIBRARIES):
        frame = frame.f_back
    scope = {**frame.f_globals, **frame.f_locals} if frame else {}
    words = set(re.findall(r"(?<![\w.])[^\W\d]\w*", text)) - set(table.columns)
    # A variable with a value for each row would not follow the rows into a fold.
    found = {w: scope[w] for w in words & set(scope) if not _per_row(scope[w], table)}
    # A name such as log is the formula's, unless the user wrote a function of that name.
    home = scope.get("__name__")
    mine = {w for w, v in found.items() if inspect.isfunction(v) and v.__module__ == home}
    return Formula(text, {w: v for w, v in found.items() if w in mine or w not in BUILT_IN})


def _per_row(value: Any, table: pd.DataFrame) -> bool:
    if isinstance(value, list | tuple):
        return len(value) == len(table)
    return not isinstance(value, ModuleType | type) and getattr(value, "shape", ())[:1] == (
        len(table),
    )


@dataclass(frozen=True)
class Side:
    """One side of a formula: the columns it uses, and formulaic's terms if it transforms them."""

    columns: list[str]
    terms: Any = None
    intercept: bool = True


def sides(formula: str) -> tuple[str, str]:
    """The text to the left and to the right of the ~."""
    parts = [part.strip() for part in re.split(r"~(?=[^`]*(?:`[^`]*`[^`]*)*$)", formula)]
    if len(parts) != 2 or not all(parts):
        raise ValueError(
            f"The formula {formula!r} must have a response, one ~ and the predictors, {_EXAMPLE}."
        )
    return parts[0], parts[1]


def read_left(formula: Formula, table: pd.DataFrame) -> Side:
    """The response's side."""
    text = sides(formula)[0]
    if text.strip("`") in table.columns or re.fullmatch(r"[\w. ]+|`[^`]*`", text):
        require_columns([text.strip("`")], table, "The formula")
        return Side([text.strip("`")])
    # As in R, this side is arithmetic: 1/y and y - x must not be read as formula operators.
    categorical = re.match(r"(C|(as\.)?factor)\(", text)
    return _parse(f"0 + {text}" if categorical else f"0 + I({text})", formula, table, [])


def read_right(formula: Formula, table: pd.DataFrame, response: list[str]) -> Side:
    """The predictors' side; a dot stands for every column outside `response`."""
    text = sides(formula)[1]
    others = [name for name in table.columns.tolist() if name not in response]
    side = _plain(text, table, others) or _parse(text, formula, table, others)
    if len(response) == 1 and response[0] in side.columns:
        raise ValueError(
            f"The response {response[0]!r} is also among the predictors in {formula!r}, so the "
            "model would be told the answer. Take it out of the right-hand side."
        )
    return side


def _plain(text: str, table: pd.DataFrame, others: list[str]) -> Side | None:
    """Read a right-hand side made of column names, dots, + and -; None for any other."""
    if text in table.columns and text not in ("0", "1"):
        return Side([text])
    chosen: dict[str, None] = {}
    for sign, term in _SIGNED_TERM.findall("+" + text):
        term = term.strip()
        if (sign, term) == ("+", "1"):
            continue
        if term != "." and (term.isdigit() or term.strip("`") not in table.columns):
            return None
        for name in others if term == "." else [term.strip("`")]:
            if sign == "+":
                chosen[name] = None
            else:
                chosen.pop(name, None)
    return Side(list(chosen))


def _translate(text: str, table: pd.DataFrame) -> str:
    """Quote awkward column names, and respell R's ^, factor() and TRUE for formulaic."""
    awkward = [
        name
        for name in sorted(table.columns, key=len, reverse=True)
        if (not name.isidentifier() or keyword.iskeyword(name))
        and re.search(r"[^\W\d]", name)
        and name in text
    ]
    spelling = {"^": "**", "TRUE": "True", "FALSE": "False", "as.factor(": "C(", "factor(": "C("}
    spelling |= {name: f"`{name}`" for name in awkward}
    words = "|".join([*map(re.escape, awkward), "TRUE", "FALSE"])
    pattern = rf"{_QUOTED}|(?<![\w.])(?:{words})(?![\w.])|(?<![\w.])(?:as\.)?factor\(|\^"
    text = re.sub(pattern, lambda match: spelling.get(match[0], match[0]), text)
    # Inside a call, formulaic's backquotes cannot protect a keyword such as `class`,
    # so the encoder also offers the column as class_.
    return re.sub(rf"(\w\([^()]*)`({'|'.join(keyword.kwlist)})`", r"\1\2_", text)


def _names_in(code: str) -> Iterator[str]:
    """The words of a Python term that could be columns, as the table spells them."""
    for word in re.findall(rf"{_QUOTED}|(?<![\w.])[^\W\d]\w*(?![\w(]|\s*=[^=])", code):
        name = word.strip("`'\"" if "Q(" in code else "`")
        yield name[:-1] if name.endswith("_") and keyword.iskeyword(name[:-1]) else name


def _parse(text: str, formula: Formula, table: pd.DataFrame, others: list[str]) -> Side:
    import formulaic

    translated = outside_calls = _translate(text, table)
    while (shorter := re.sub(_INNERMOST, "_", outside_calls)) != outside_calls:
        outside_calls = shorter
    if power := re.search(r"(`[^`]*`|\w+)\s*\*\*\s*(\d+)", outside_calls):
        base = "x" if power[1] == "_" else power[1]
        raise ValueError(
            f"In a formula, {base}^{power[2]} asks for interactions and is just {base} again. "
            f"For a power write I({base}**{power[2]}), or poly({base}, {power[2]})."
        )
    try:
        terms = formulaic.Formula(
            translated, _context={"__formulaic_variables_available__": others}
        )
    except (formulaic.errors.FormulaicError, SyntaxError) as error:
        cause = str(error).splitlines()[0].rstrip(".")
        raise ValueError(
            f"The formula {formula!r} cannot be read: {cause}. Join terms with +, {_EXAMPLE}, "
            "close every bracket, and put arithmetic inside I(), as in I(a / b)."
        ) from None
    if not isinstance(terms, formulaic.SimpleFormula):
        raise ValueError(f"The formula {formula!r} has a |, which is not supported. Use + or *.")

    used: dict[str, None] = {}
    for factor in (factor for term in terms for factor in term.factors):
        if factor.eval_method.value == "lookup":
            used[factor.expr] = None
        elif factor.eval_method.value == "python":
            used |= dict.fromkeys(n for n in _names_in(factor.expr) if n in table.columns)
    require_columns(used, table, "The formula")
    # A removed term never reaches the list above, so its misspelling would go unnoticed.
    for removed in re.findall(r"-\s*(`[^`]*`|[^\W\d][\w.]*)\s*(?=[+-]|$)", outside_calls):
        if removed != "_" and removed.strip("`") not in table.columns:
            raise ValueError(
                f"The formula removes {removed!r}, which is not a column. "
                f"{suggestion(removed, table.columns)}"
            )
    return Side(list(used), terms, intercept="1" in [str(term) for term in terms])
