"""Print the built site as one PDF: python tools/make_pdf.py _build/html _build/book.pdf"""

import argparse
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

from chromium import CHROMIUM, NO_CHROMIUM
from pdf.document import HOME, pages_of
from pdf.printing import print_book


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", type=Path)
    parser.add_argument("out", type=Path)
    args = parser.parse_args()
    if not (args.site / HOME).is_file():
        parser.error(f"{args.site} has no {HOME}: run `make book` first")
    if CHROMIUM is None:
        sys.exit(NO_CHROMIUM)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page()
        print_book(page, args.site, pages_of(args.site), args.out)
    print(f"Wrote {args.out}")


if __name__ == "__main__":
    main()
