import pytest
from playwright.sync_api import sync_playwright

from chromium import CHROMIUM, NO_CHROMIUM


# Playwright holds an event loop open, so it must close before another module starts a kernel.
@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None:
        pytest.skip(NO_CHROMIUM)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        yield context.new_page()
