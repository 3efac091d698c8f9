"""Write the course (notebooks, data and the site's settings) into a folder.

A file that is already there is never overwritten, so it is safe to run this again.
"""

import argparse
from pathlib import Path

from lecturelib.course_files import course_files, course_root


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="created if it does not exist")


def run(args: argparse.Namespace) -> int:
    folder = args.folder.expanduser()
    if folder.is_file():
        raise ValueError(f"{folder} is a file. Give the name of a folder.")
    written, kept = 0, []
    for name in course_files():
        content, target = (course_root() / name).read_bytes(), folder / name
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with target.open("xb") as file:
                file.write(content)
            written += 1
        except FileExistsError:
            if target.read_bytes() != content:
                kept.append(name)

    print(f"Wrote {written} {'file' if written == 1 else 'files'} to {folder}")
    if kept:
        print("Kept your version of:", *kept, sep="\n  ")
        print("To get the course's version of a file, rename yours and run this again.")
    print("In that folder, `jupyter lab book` opens the notebooks (with the notebooks extra),")
    print("and `jupyter-book build .` builds the site (with the book extra).")
    return 0
