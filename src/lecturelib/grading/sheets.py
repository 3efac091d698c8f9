"""CSV files that go to a spreadsheet and come back."""

import csv
import io
import unicodedata
from itertools import zip_longest
from pathlib import Path
from typing import Any


def _as_text(value: Any) -> Any:
    """Stop a spreadsheet from taking a student's words for a formula."""
    if isinstance(value, float):
        return f"{round(value, 4):g}"
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return value


def sheet_bytes(columns: list[str], rows: list[dict[str, Any]]) -> bytes:
    """Rows as CSV, with the byte-order mark without which Excel garbles accents."""
    text = io.StringIO()
    csv.writer(text).writerow(columns)
    # Quoted throughout, or a spreadsheet that splits at semicolons would find new cells.
    writer = csv.DictWriter(text, columns, quoting=csv.QUOTE_ALL)
    writer.writerows({key: _as_text(value) for key, value in row.items()} for row in rows)
    return text.getvalue().encode("utf-8-sig")


def read_sheet(path: Path, needed: list[str]) -> dict[int, dict[str, str]]:
    """The rows under the header that has the `needed` columns, by their number in a spreadsheet.

    Column names come back in lower case.
    """
    try:
        text = path.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError(f'{path} is not UTF-8. Save it again as "CSV UTF-8".') from None
    for delimiter in ",;\t":
        try:
            rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))
        except csv.Error:
            continue
        for top, row in enumerate(rows):
            header = [name.strip().lower() for name in row]
            if all(header.count(name) == 1 for name in needed):
                return _under(header, rows[top + 1 :], top + 2, path)
    raise ValueError(f"{path} needs a header row with each of {', '.join(needed)}. Put it back.")


def _under(
    header: list[str], rows: list[list[str]], first: int, path: Path
) -> dict[int, dict[str, str]]:
    found = {}
    for number, row in enumerate(rows, first):
        cells = [_unguarded(unicodedata.normalize("NFC", cell).strip()) for cell in row]
        if any(cells[len(header) :]):
            raise ValueError(
                f"{path}, row {number} has more cells than the header. "
                "Put quotes round a cell that holds a comma."
            )
        if any(cells) and [cell.lower() for cell in cells] != header:
            named = enumerate(zip_longest(header, cells[: len(header)], fillvalue=""), 1)
            found[number] = {name or f"column {i}": c for i, (name, c) in named if name or c}
    return found


def _unguarded(cell: str) -> str:
    return cell[1:] if _as_text(cell[1:]) == cell else cell
