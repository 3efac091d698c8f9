"""Read a student's notebook, however it was damaged, and put the template's checks back."""

import base64
import contextlib
import json
import re
from dataclasses import dataclass, field
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell
from nbgrader.preprocessors import ClearHiddenTests
from nbgrader.utils import is_grade, is_locked

from lecturelib.grading.regions import PLACEHOLDER, checks_in, without_markers

MOST_CHARACTERS = 5000


@dataclass
class Cell:
    """A submitted cell. `names` are the ids by which it may be found in the template."""

    kind: str
    source: str
    names: list[str] = field(default_factory=list)
    text: str = ""
    images: list[str] = field(default_factory=list)


@dataclass
class Restored:
    """What to run, in order, and the written answers.

    A step is ``{"cell": number, "code": source}`` or ``{"check": name}``.
    """

    steps: list[dict[str, Any]]
    answers: dict[str, str]
    notes: list[str]


def read_cells(content: bytes) -> tuple[list[Cell], list[str]]:
    """A notebook's cells, with a note if only some of them could be recovered."""
    text, notes = content.decode("utf-8-sig", errors="replace"), []
    try:
        stored = json.loads(text)["cells"]
    except (ValueError, TypeError, KeyError, RecursionError):
        stored = _complete_cells(text)
        notes.append(f"truncated or damaged file: recovered {len(stored)} cells")
    if not isinstance(stored, list) or not any(isinstance(cell, dict) for cell in stored):
        raise ValueError("it holds no complete notebook cell" if text else "the file is empty")
    return [_cell(cell) for cell in stored if isinstance(cell, dict)], notes


def _complete_cells(text: str) -> list[Any]:
    cells, decoder = [], json.JSONDecoder()
    gap = re.search(r'"cells"\s*:\s*\[\s*', text)
    with contextlib.suppress(ValueError, RecursionError):
        while gap:
            cell, end = decoder.raw_decode(text, gap.end())
            cells.append(cell)
            gap = re.compile(r"\s*,\s*").match(text, end)
    return cells


def _text(stored: Any, *keys: str) -> str:
    """The text under `keys`, or "" if the file has anything else there."""
    for key in keys:
        stored = stored.get(key) if isinstance(stored, dict) else None
    lines = stored if isinstance(stored, list) else [stored]
    text = "".join(line for line in lines if isinstance(line, str))
    return text.encode(errors="replace").decode().replace("\r\n", "\n")


def _cell(stored: dict[str, Any]) -> Cell:
    names = [_text(stored, "metadata", "nbgrader", "grade_id"), _text(stored, "id")]
    names.append(_text(stored, "metadata", "id"))  # where Colab keeps it
    cell = Cell(_text(stored, "cell_type"), _text(stored, "source"), names)
    outputs = stored.get("outputs")
    for output in outputs if isinstance(outputs, list) else []:
        if image := _text(output, "data", "image/png"):
            with contextlib.suppress(ValueError):
                cell.images.append(base64.b64encode(base64.b64decode(image)).decode())
        elif len(cell.text) < MOST_CHARACTERS:
            shown = _text(output, "text") or _text(output, "data", "text/plain")
            cell.text += (shown or _text(output, "evalue")).rstrip("\n") + "\n"
    cell.text = cell.text[:MOST_CHARACTERS]
    return cell


def resembles(cells: list[Cell], template: NotebookNode) -> bool:
    """Whether a notebook has most of the template's prose."""
    prose = {cell.source for cell in template.cells if cell.cell_type == "markdown"}
    return 2 * len(prose & {cell.source.strip() for cell in cells}) > len(prose)


def _places(cells: list[Cell], template: NotebookNode) -> list[int | None]:
    """Each submitted cell's position in the template. None for a cell that the student added."""
    known: dict[tuple[str, str], int] = {}
    sources = [cell.source for cell in template.cells]
    for i, cell in enumerate(template.cells):
        if sources.count(cell.source) == 1:
            known["source", cell.source] = i
        if "nbgrader" in cell.metadata:  # other ids move when a master is corrected
            known["name", cell.metadata.nbgrader.grade_id] = i
        known |= {("check", name): i for name in checks_in(cell.source)}
        if is_grade(cell) and not is_locked(cell):  # students also type into the prompt above
            known["opening", _opening(sources[i - 1])] = i - 1
    places = []
    for cell in cells:
        clues = [("source", cell.source.strip()), *(("name", name) for name in cell.names)]
        clues += [("check", name) for name in checks_in(cell.source)]
        clues.append(("opening", _opening(cell.source)))
        places.append(next((known[clue] for clue in clues if clue in known), None))
    return places


def _opening(source: str) -> str:
    return source.strip().partition("\n")[0]


def _written_answer(cells: list[Cell], places: list[int | None], place: int, prompt: str) -> str:
    """The answer's own cell, with any text that the student added in or after the prompt."""
    parts, latest = [], None
    for cell, found in zip(cells, places, strict=True):
        latest = latest if found is None else found
        if found == place or (latest in (place - 1, place) and cell.kind != "code"):
            lines = without_markers(cell.source).replace(PLACEHOLDER, "").split("\n")
            for line in prompt.split("\n") if found == place - 1 else []:
                if line in lines:
                    lines.remove(line)
            parts.append("\n".join(lines).strip())
    return "\n\n".join(dict.fromkeys(filter(None, parts)))  # a copied cell counts once


def restore(cells: list[Cell], template: NotebookNode) -> Restored:
    """Keep all the student's code, and run each check where the template has it.

    An edited check cell is run too, since students put real work in odd places. It cannot
    affect the check itself, which comes from the master.
    """
    places = _places(cells, template)
    checks_before: list[list[str]] = [[] for _ in range(len(cells) + 1)]
    answers, changed = {}, []
    for place, original in enumerate(template.cells):
        if not is_grade(original):
            continue
        if not is_locked(original):
            name, prompt = original.metadata.nbgrader.grade_id, template.cells[place - 1].source
            answers[name] = _written_answer(cells, places, place, prompt)
            continue
        names = checks_in(original.source)
        copies = [i for i, found in enumerate(places) if found == place]
        if copies:
            position = copies[-1] + 1
        else:
            later = (i for i, found in enumerate(places) if found is not None and found > place)
            position = next(later, len(cells))
        checks_before[position] += names
        if not any(_code(cells[i].source) == _code(original.source) for i in copies):
            changed += names

    steps: list[dict[str, Any]] = []
    for i, names in enumerate(checks_before):
        steps += [{"check": name} for name in names]
        if i < len(cells) and cells[i].kind == "code":
            steps.append({"cell": i + 1, "code": _without_declarations(cells[i].source)})
    notes = [f"edited or deleted checks restored: {', '.join(changed)}"] if changed else []
    return Restored(steps, answers, notes)


def _code(source: str) -> str:
    return re.sub(r"#.*|\s", "", _without_declarations(source)).replace("'", '"')


def _without_declarations(source: str) -> str:
    """So that the master itself can be handed in, as a trial."""
    if "END HIDDEN TESTS" in source:
        with contextlib.suppress(RuntimeError):
            clear = ClearHiddenTests(enforce_metadata=False)
            return clear.preprocess_cell(new_code_cell(source), {}, 0)[0].source
    return source
