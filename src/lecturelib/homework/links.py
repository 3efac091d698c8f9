"""Links to a section of the book, which is named as ``chapter#Heading``."""

import re
from pathlib import Path
from urllib.parse import quote

# Where the chapters are, seen from a notebook in or beside a course folder.
NEARBY = ("..", ".", "book", "../book")


def section_name(see: str) -> str:
    """The section in words, for a reader who has no link to follow.

    Examples
    --------
    >>> section_name("04-bootstrap#Resample whole rows")
    '“Resample whole rows” in chapter 4'
    """
    chapter, _, heading = see.partition("#")
    number = re.match(r"\d+", chapter)
    return f"“{heading}” in " + (f"chapter {int(number[0])}" if number else chapter)


def site_address(see: str, site: str) -> str:
    """The section's address on the built site, whose top folder is at `site`.

    Examples
    --------
    >>> site_address("01-cv#Why K = 10?", "https://example.org/course/")
    'https://example.org/course/book/01-cv.html#why-k-10'
    """
    chapter, _, heading = see.partition("#")
    # Sphinx makes an id from the heading's letters and digits, starting at the first letter.
    anchor = re.sub(r"[^a-z0-9]+", "-", heading.lower()).lstrip("-0123456789").rstrip("-")
    return f"{site.rstrip('/')}/book/{chapter}.html" + (f"#{anchor}" if anchor else "")


def section_link(see: str, site: str = "") -> str:
    """Markdown that leads to the chapter's notebook if it is nearby, or else to the site."""
    chapter, _, heading = see.partition("#")
    for folder in NEARBY:
        path = Path(folder, f"{chapter}.ipynb")
        # A homework may share its chapter's file name, so look for the book's front page too.
        if path.is_file() and path.with_name("index.md").is_file():
            anchor = quote(heading.replace(" ", "-"))  # as JupyterLab names headings
            return f"[{section_name(see)}]({quote(path.as_posix())}#{anchor})"
    return f"[{section_name(see)}]({site_address(see, site)})" if site else section_name(see)
