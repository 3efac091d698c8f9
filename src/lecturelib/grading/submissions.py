"""Find each student's notebook: in a folder each, in a flat folder, or in a zip from Canvas.

Files are only ever read, and a zip is never unpacked to disk.
"""

import contextlib
import hashlib
import re
import unicodedata
import zipfile
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

MOST_MEGABYTES = 50
CANVAS = re.compile(
    r"(?P<name>.+?)_(?P<late>LATE_|late_)?(?P<user>\d+)_(?P<upload>\d+)_"
    r"(?P<file>.+?)(?:-(?P<copy>\d+))?(?:\.\w+)*"
)
CLUTTER = ("__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")
# The call in a template's first cell, as it looks inside the notebook's JSON.
ORIGIN = re.compile(
    rb"""homework\.start\([^\w]*?\\?["']([^"']+?)\\?["'],[\\n",\s]*seed=(\d{1,10})\b"""
)


@dataclass(frozen=True)
class Upload:
    """One file that was handed in. A larger `order` is more recent."""

    path: PurePosixPath
    order: tuple[float, ...]
    open: Callable[[], IO[Any]]
    late: bool = False

    def read(self) -> bytes:
        try:
            with self.open() as file:
                content = file.read(MOST_MEGABYTES * 2**20 + 1)
        except Exception as error:  # a damaged zip raises errors of many kinds
            raise ValueError(f"the file cannot be read ({error})") from None
        if len(content) > MOST_MEGABYTES * 2**20:
            raise ValueError(f"the file is larger than {MOST_MEGABYTES} MB")
        return content


@dataclass
class Submission:
    """The upload that counts for one student, and what its first cell says that it is."""

    student: str
    canvas_id: str
    upload: Upload
    assignment: str | None = None
    seed: int | None = None
    digest: str = ""
    problem: str = ""
    notes: list[str] = field(default_factory=list)

    @property
    def id(self) -> str:
        """Stays the same when the student uploads again, and is safe in a file's name."""
        return hashlib.sha256((self.canvas_id or self.student).encode()).hexdigest()[:8]


def _path(name: str) -> PurePosixPath:
    # macOS stores "é" as two characters, and a file's name need not be valid text at all.
    text = unicodedata.normalize("NFC", name).encode(errors="replace").decode()
    return PurePosixPath(text.replace("\\", "/").lstrip("/"))


def _zipped(archive: zipfile.ZipFile) -> list[Upload]:
    uploads = []
    for entry in archive.infolist():
        name = entry.filename
        if not entry.flag_bits & 0x800:  # macOS writes UTF-8 names without saying so
            with contextlib.suppress(UnicodeError):
                name = name.encode("cp437").decode()
        if not entry.is_dir():
            uploads.append(Upload(_path(name), entry.date_time, partial(archive.open, entry)))
    return uploads


def _listed(folder: Path) -> list[Upload]:
    """Every file, and every student's folder even if it is empty. Links are not followed."""
    uploads = []
    for file in sorted(folder.rglob("*")):
        path = _path(file.relative_to(folder).as_posix())
        if file.is_symlink() or file.is_dir():
            if file.parent != folder:
                continue
            path = path / "(nothing)" if file.is_dir() else path.with_suffix(".link")
        elif not file.is_file():
            continue
        uploads.append(Upload(path, (file.lstat().st_mtime,), partial(open, file, "rb")))
    return uploads


def _is_notebook(upload: Upload) -> bool:
    # Some browsers add an ending of their own to a download.
    return upload.path.name.lower().endswith((".ipynb", ".ipynb.txt", ".ipynb.json"))


def _from_canvas(names: list[str]) -> bool:
    """Whether the numbers in these names are ids. A date in their place would merge students."""
    found = [match for name in names if (match := CANVAS.fullmatch(name))]

    def distinct(*fields: str) -> int:
        return len({match.group(*fields) for match in found})

    one_name_each = distinct("user") == distinct("user", "name")
    return one_name_each and distinct("user", "upload") == distinct("user", "upload", "file")


def _by_student(uploads: list[Upload], zipped: bool) -> dict[tuple[str, str], list[Upload]]:
    """Group files by name and Canvas id."""
    uploads = [
        upload
        for upload in uploads
        if not any(part.startswith(".") or part in CLUTTER for part in upload.path.parts)
    ]
    paths = [upload.path.parts for upload in uploads if _is_notebook(upload)]
    # Zipping or unzipping often wraps the class in one more folder. On disk, a lone folder with
    # only a few notebooks is more likely one student's.
    inside = len({path[1:2] for path in paths})
    wrapped = len({path[0] for path in paths}) == 1 and inside > (1 if zipped else 3)
    from_canvas = _from_canvas([path[-1] for path in paths if len(path) == 1 + wrapped])
    groups = defaultdict(list)
    for upload in uploads:
        parts = upload.path.parts[wrapped:] or upload.path.parts
        if len(parts) > 1:
            groups[parts[0], ""].append(upload)
        elif from_canvas and (canvas := CANVAS.fullmatch(parts[0])):
            order = (int(canvas["upload"]), int(canvas["copy"] or 0))
            numbered = Upload(upload.path, order, upload.open, late=bool(canvas["late"]))
            groups[canvas["name"], canvas["user"]].append(numbered)
        else:
            groups[re.sub(r"(?i)(\.ipynb)?\.\w+$", "", parts[0]), ""].append(upload)
    return groups


def _choose(student: str, canvas_id: str, uploads: list[Upload], assignment: str) -> Submission:
    """The latest notebook, preferring those that are not some other notebook altogether."""
    candidates = []
    for upload in filter(_is_notebook, uploads):
        candidate = Submission(student, canvas_id, upload)
        candidates.append(candidate)
        try:
            content = upload.read()
        except ValueError as error:
            candidate.problem = f"unreadable: {error}"
            continue
        candidate.digest = hashlib.sha256(content).hexdigest()
        if origin := ORIGIN.search(content):
            candidate.assignment = origin[1].decode(errors="replace")
            candidate.seed = int(origin[2])
    if not candidates:
        names = ", ".join(sorted({upload.path.name for upload in uploads} - {"(nothing)"})[:3])
        problem = f"no notebook: found {names or 'an empty folder'}"
        return Submission(student, canvas_id, uploads[-1], problem=problem)

    def preference(candidate: Submission) -> tuple:
        # Copying a folder changes its files' times, so there an untouched template beside the
        # student's work may look newer. Canvas's own numbering can be trusted.
        blanks = 0
        if not canvas_id and len(candidates) > 1 and not candidate.problem:
            blanks = len(re.findall(rb"NotImplementedError|= \.\.\.", candidate.upload.read()))
        return candidate.assignment == assignment, -blanks, candidate.upload.order

    chosen = max(candidates, key=preference)
    if len(candidates) > 1:
        chosen.notes.append(f"{len(candidates)} notebooks: marked {chosen.upload.path.name}")
    return chosen


def find_submissions(
    place: Path, assignment: str, open_files: contextlib.ExitStack
) -> list[Submission]:
    """One submission for each student, in order of name. A zip is kept open in `open_files`."""
    if place.is_dir():
        uploads = _listed(place)
    elif zipfile.is_zipfile(place):
        uploads = _zipped(open_files.enter_context(zipfile.ZipFile(place)))
    elif place.suffix == ".ipynb" and place.is_file():
        uploads = [Upload(_path(place.name), (), partial(open, place, "rb"))]
    else:
        state = "is not a folder or a complete zip" if place.exists() else "does not exist"
        raise ValueError(f"{place} {state}. Give the folder or the zip that holds the notebooks.")
    groups = _by_student(uploads, zipped=not place.is_dir())
    if not any(_is_notebook(upload) for group in groups.values() for upload in group):
        raise ValueError(f"{place} holds no .ipynb file. If it holds a zip, give the zip itself.")
    found = [_choose(*who, group, assignment) for who, group in groups.items()]
    namesakes = Counter(submission.student for submission in found)
    for submission in found:
        if namesakes[submission.student] > 1 and submission.canvas_id:
            submission.student += f"_{submission.canvas_id}"
    return sorted(found, key=lambda submission: submission.student.casefold())
