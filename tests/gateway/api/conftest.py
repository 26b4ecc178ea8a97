"""Headless Chromium, for the tests of the web page."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from support.corrections import SECOND
from support.processes import run, serving

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    """For one module only, since Playwright's event loop would be in the way of other tests."""
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="session")
def page_server(fixed_model, tmp_path_factory):
    """The HTTP address of the toy model, with an example and a language model of words."""
    folder = tmp_path_factory.mktemp("page")
    lines = ["yes , the doctor sees bread .", "医生 看见 面包 。", "学生 购买 葡萄 。"]
    (folder / "text").write_text("\n".join(lines * 150), encoding="utf-8")
    (folder / "examples").write_text(f"{SECOND}\n", encoding="utf-8")
    words = folder / "words_of_a_model_whose_name_is_far_too_long_for_one_line_of_a_phone"
    texts = ("--train", folder / "text", "--dev", folder / "text", "--sentences")
    run("lm", "train", "--arch", "tcn", "--unit", "word", "--epochs", 6, *texts, "--out", words)
    options = ("--state", folder, "--examples", folder / "examples", "--http-port", 0)
    with serving("--model", fixed_model, "--lm-model", words, *options) as (_, addresses):
        yield addresses["http"]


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
