"""The web page, in headless Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from support.toy_corpus import TEST

NEW, MACHINE = "ئوقۇغۇچى گۈلنى ئالدى.", "学生购买花。"

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser, site):
    """As narrow as a phone. It may ask nothing of another site, and may raise no error."""
    with browser.new_context(viewport={"width": 390, "height": 800}, locale="en") as context:
        page, home, faults = context.new_page(), f"http://{site['http']}/", []
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("request", lambda r: r.url.startswith(home) or faults.append(r.url))
        page.goto(home)
        page.get_by_role("button", name=NEW).wait_for()
        yield page
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        assert not faults


def test_translating_an_example_a_glossary_and_a_correction(page):
    output = page.get_by_role("status", name="Translation")
    page.get_by_role("button", name=NEW).click()
    expect(output).to_have_text(MACHINE)
    expect(page.locator("#input")).to_have_css("direction", "rtl")
    assert page.evaluate("document.fonts.ready.then(f => [...f][0].status)") == "loaded"
    expect(page.locator("#remarks button")).to_have_count(3)
    expect(page.locator(".match").first).to_contain_text("% · from the memory")

    page.get_by_text("Glossary").click()
    page.locator("#glossary").fill("گۈل = <img src=x>")
    page.locator("#glossary").blur()
    expect(output).to_contain_text("<img src=x>")

    page.locator("#input").fill("ئىشچى نان")
    expect(output).to_contain_text("工人")
    page.get_by_text("Correct this translation").click()
    page.locator("#correction").fill("工人的馕")
    page.locator("#save").click()
    expect(page.get_by_text("Approved translation")).to_be_visible()
    expect(output).to_have_text("工人的馕")


def test_explaining_by_keyboard_and_in_chinese(page):
    page.locator("#input").fill(NEW)
    page.get_by_role("tab", name="Translate").press("ArrowRight")
    expect(page.locator(".views tr")).to_have_count(4)
    expect(page.locator(".systems tr")).to_have_count(5)
    chosen = page.locator(".network .chosen text:not(.share)").all_text_contents()
    assert "".join(chosen).replace("ε", "") == MACHINE
    page.locator(".voted .word").first.focus()
    for _ in MACHINE[2:]:
        page.keyboard.press("ArrowRight")
    expect(page.locator(".linked", has_text="گۈلنى").first).to_be_visible()
    page.get_by_role("button", name="中文").click()
    expect(page.get_by_role("tab", selected=True)).to_have_text("解析")


def test_a_file_comes_back_and_a_bad_one_is_explained(page):
    def upload(name):
        file = {"name": name, "mimeType": "text/plain", "buffer": NEW.encode()}
        page.locator("#file").set_input_files(file)

    with page.expect_download() as download:
        upload("a.txt")
    assert download.value.path().read_text(encoding="utf-8") == MACHINE
    upload("a.docx")
    expect(page.get_by_role("alert")).to_contain_text("not a docx file")


def test_several_files_are_translated_and_summed_up(page):
    texts = {"a.pdf": "", "b.json": f'["{NEW}", "#fff"]'}
    files = [{"name": n, "mimeType": "text/plain", "buffer": t.encode()} for n, t in texts.items()]
    with page.expect_download() as download:
        page.locator("#file").set_input_files(files)
    assert download.value.path().read_text(encoding="utf-8") == f'["{MACHINE}", "#fff"]'
    expect(page.locator("#file-status")).to_contain_text("By machine: 1Kept: not text 1")
    expect(page.get_by_role("alert")).to_contain_text("a.pdf: only these kinds")


def test_predicting_and_evaluating(page):
    page.get_by_role("tab", name="Predict").click()
    page.locator("#prefix").fill("医生看见面")
    expect(page.locator("#predictions h2")).to_have_text(["format-2 · TCN", "neural · TCN"])
    likeliest = page.locator("#predictions .bars").last.get_by_role("button").first
    expect(likeliest).to_have_text("包")
    likeliest.click()
    expect(page.locator("#prefix")).to_have_value("医生看见面包")

    page.get_by_role("tab", name="Evaluate").click()
    text = "\n".join(target for _, target in TEST * 3).encode()
    page.locator("#test-file").set_input_files(
        {"name": "a.txt", "mimeType": "text/plain", "buffer": text}
    )
    expect(page.locator("progress")).to_have_attribute("value", "1")
    assert 1 < float(page.locator("#evaluation .bars span").nth(3).inner_text()) < 5


def test_a_correction_stays_in_the_memory_that_is_named(page):
    output, memory = page.get_by_role("status", name="Translation"), page.locator("#memory")
    memory.fill("acme")
    page.get_by_role("button", name=NEW).click()
    expect(output).to_have_text(MACHINE)
    page.get_by_text("Correct this translation").click()
    page.locator("#correction").fill("学员买了花。")
    page.locator("#save").click()
    expect(output).to_have_text("学员买了花。")
    memory.clear()
    memory.blur()
    expect(output).to_have_text(MACHINE)
