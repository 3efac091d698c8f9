"""Find the browser that prints the PDF and runs the browser tests."""

import os
import shutil

NAMES = ["chromium", "chromium-browser", "google-chrome"]
CHROMIUM = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, NAMES)), None)
NO_CHROMIUM = "Chromium is not on the PATH: install it or Chrome, or set CHROMIUM to its program"
