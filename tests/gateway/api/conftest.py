"""Headless Chromium, for the tests of the web page."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    """For one module only, since Playwright's event loop would be in the way of other tests."""
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def open_page(browser):
    """Opens the page in a new profile, by default as narrow as a phone.

    It may raise no error, ask nothing of another site, and be no wider than its window.
    """
    pages, faults = [], []

    def open_(address, hash="", *, width=390, locale="en", color_scheme="light"):
        context = browser.new_context(
            viewport={"width": width, "height": 800}, locale=locale, color_scheme=color_scheme
        )
        page, home = context.new_page(), f"http://{address}/"
        own = (home, f"blob:{home}")
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("request", lambda r: r.url.startswith(own) or faults.append(r.url))
        page.goto(f"{home}#{hash.lstrip('#')}" if hash else home)
        page.get_by_role("tab", selected=True).wait_for()
        pages.append(page)
        return page

    yield open_
    for page in pages:
        if not page.is_closed() and page.evaluate(
            "document.documentElement.scrollWidth > innerWidth"
        ):
            faults.append("the page scrolls sideways")
        page.context.close()
    assert not faults
