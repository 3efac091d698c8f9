"""Print the joined document in Chromium, and give it page numbers and bookmarks."""

import tempfile
from io import BytesIO
from pathlib import Path

from playwright.sync_api import Page
from pypdf import PdfReader, PdfWriter
from pypdf.generic import Destination, Fit

from pdf.document import Entry, join

NUMBER = """numbers => document.querySelectorAll("#contents b")
    .forEach((slot, i) => (slot.textContent = numbers[i]))"""


def print_pages(page: Page) -> PdfReader:
    return PdfReader(BytesIO(page.pdf(prefer_css_page_size=True, print_background=True)))


def locate(pdf: PdfReader, entries: list[Entry]) -> list[tuple[int, Destination]]:
    """Each entry's page, counted from 0, and its place there."""
    named = pdf.named_destinations
    pages = {page.indirect_reference: number for number, page in enumerate(pdf.pages)}
    places = [named[f"/{entry.anchor}"] for entry in entries]
    return [(pages[place.raw_get("/Page")], place) for place in places]


def with_bookmarks(pdf: PdfReader, entries: list[Entry]) -> PdfWriter:
    writer = PdfWriter(pdf, incremental=True)
    writer.add_outline_item(title="Contents", page_number=1)
    chapter = None
    for entry, (number, place) in zip(entries, locate(pdf, entries), strict=True):
        if entry.is_chapter:
            chapter = writer.add_outline_item(title=entry.title, page_number=number, is_open=False)
        else:
            top = Fit.xyz(top=place.top)
            writer.add_outline_item(title=entry.title, page_number=number, parent=chapter, fit=top)
    writer.page_mode = "/UseOutlines"
    return writer


def print_book(page: Page, site: Path, pages: dict[str, str], out: Path) -> None:
    """Write `pages` of the built `site` to `out`."""
    html, entries = join(site.resolve(), pages)
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, "book.html")
        source.write_text(html, encoding="utf-8")
        page.emulate_media(media="print")
        page.goto(source.as_uri(), timeout=0)
        page.evaluate(Path(__file__).with_name("fit.js").read_text(encoding="utf-8"))
        # Chromium cannot refer to a page's number, so a first printing finds them all.
        places = locate(print_pages(page), entries)
        page.evaluate(NUMBER, [number + 1 for number, _ in places])
        with_bookmarks(print_pages(page), entries).write(out)
