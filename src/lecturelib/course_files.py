"""Where the course's files are: inside the installed package, or in the checkout."""

from pathlib import Path


def course_root() -> Path:
    """The folder that holds ``data/``, ``book/``, ``_config.yml`` and ``_toc.yml``.

    A wheel carries them in ``lecturelib/course``. An editable install has no such folder, and
    uses the checkout that it points to.
    """
    package = Path(__file__).resolve().parent
    shipped = package / "course"
    return shipped if shipped.is_dir() else package.parents[1]


def course_files() -> list[Path]:
    """The files that a student gets, relative to `course_root`."""
    root = course_root()
    paths = [root / name for name in ["_config.yml", "_toc.yml", "LICENSE", "LICENSE-TEXT"]]
    paths += [*(root / "book").rglob("*"), *(root / "data").rglob("*")]
    names = [path.relative_to(root) for path in paths if path.is_file()]
    return sorted(
        name
        for name in names
        if not any(part.startswith((".", "__pycache__", "ruff.toml")) for part in name.parts)
    )
