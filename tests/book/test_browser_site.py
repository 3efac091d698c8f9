"""The real site in Chromium. It is built once, from the folder that `lecturelib init` writes."""

import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import expect

from book_checks import NOTEBOOKS, ROOT, TEACHING_CHAPTERS, keyboard
from lecturelib.cli import main

PAGES = sorted(path.stem for path in [*NOTEBOOKS, *(ROOT / "book").glob("*.md")])
UNFOLD = "document.querySelectorAll('article details').forEach(fold => fold.open = true)"


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *args):
        pass


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    course = tmp_path_factory.mktemp("course")
    assert main(["init", str(course)]) == 0
    jupyter_book = "from jupyter_book.cli.main import main; main()"
    build = subprocess.run(
        [sys.executable, "-c", jupyter_book, "build", "-W", "--keep-going", course],
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    assert build.returncode == 0, build.stdout[-3000:] + build.stderr[-3000:]
    return course / "_build" / "html"


@pytest.fixture(scope="module")
def address(site):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=site)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def visit(page, address, name):
    page.goto(f"{address}/book/{name}.html")
    page.evaluate("MathJax.startup.promise.then(() => document.fonts.ready).then(() => null)")


def test_the_site_builds_with_warnings_fatal(site):
    assert sorted(path.stem for path in (site / "book").glob("*.html")) == PAGES
    assert "book/index.html" in (site / "index.html").read_text(encoding="utf-8")
    assert not (site / "homework").exists()


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_self_contained_and_fits_a_phone(page, address, name):
    faults = []

    def refuse(route):
        faults.append(f"outside request: {route.request.url}")
        route.abort()

    page.route(lambda url: not url.startswith(address), refuse)
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("response", lambda reply: reply.status < 400 or faults.append(f"missing: {reply.url}"))
    page.set_viewport_size({"width": 390, "height": 844})
    visit(page, address, name)
    page.evaluate(UNFOLD)

    assert faults == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    expect(page.locator("article .math:not(:has(mjx-container))")).to_have_count(0)
    # MathJax sets an unknown command in red, and reports other mistakes as merror.
    assert page.locator("mjx-merror, mjx-mtext[style*=red]").all_text_contents() == []
    expect(page.locator("article img:is(:not([alt]), [alt=''], [alt*='_images'])")).to_have_count(0)


@pytest.mark.parametrize("path", TEACHING_CHAPTERS, ids=lambda path: path.stem)
def test_a_chapter_works_by_keyboard(page, address, path):
    visit(page, address, path.stem)
    expect(page.locator("article mjx-container:visible").first).to_be_visible()

    expect(page.locator(".ll-slider").first).to_be_visible()
    for slider in page.locator(".ll-slider:visible").all():
        keyboard.move_slider(slider)
    keyboard.answer_question(page.locator(".ll-quiz fieldset").first)

    solution = page.locator("details.solution:has(.cell_output)").first
    expect(solution.locator(".cell_output").first).to_be_hidden()
    solution.locator("summary").first.press("Enter")
    expect(solution.locator(".cell_output").first).to_be_visible()

    page.get_by_label("Download this page").press("Enter")
    with page.expect_download() as download:
        page.locator("a.btn-download-source-button[href$='.ipynb']").press("Enter")
    assert Path(download.value.path()).read_bytes() == path.read_bytes()
