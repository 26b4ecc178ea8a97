"""The Translate and Explain tabs, in headless Chromium."""

import re

import httpx
import pytest
from playwright.sync_api import expect

from support.corrections import FIRST, SECOND, THIRD
from support.page import held, text_file, translate, use_memory
from support.toy_corpus import TEST

MACHINE, REMEMBERED = "学生购买花。", "医生看见书。"  # of SECOND and THIRD
OTHER, OTHER_MACHINE = TEST[0]


@pytest.fixture
def memory(request):
    return request.node.name[:60]


@pytest.fixture
def page(open_page, page_server, memory):
    page = open_page(page_server)
    use_memory(page, memory)
    return page


@pytest.fixture
def stored(page_server, memory):
    def listed():
        reply = httpx.get(f"http://{page_server}/corrections", params={"memory": memory})
        return [(each["source"], each["target"]) for each in reply.json()["corrections"]]

    return listed


def draft(page, text):
    page.get_by_text("Correct this translation").click()
    page.get_by_role("textbox", name="Correct this translation").fill(text)


def set_terms(page, terms):
    page.locator("#terms").evaluate("details => { details.open = true; }")
    page.locator("#glossary").fill(terms)
    page.locator("#glossary").blur()


def test_an_example_is_translated_with_terms_and_copied(page):
    output = page.get_by_role("status", name="Translation")
    page.get_by_role("button", name=SECOND).click()
    expect(output).to_have_text(MACHINE)
    expect(page.locator("#input")).to_have_css("direction", "rtl")
    assert page.evaluate("document.fonts.ready.then(f => [...f][0].status)") == "loaded"
    expect(page.locator(".match").first).to_contain_text("% · from the memory")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == MACHINE
    set_terms(page, "گۈل = <img src=x>")
    expect(output).to_contain_text("<img src=x>")


def test_only_the_edited_sentence_is_stored_and_it_can_be_withdrawn(page, stored):
    output = translate(page, f"{OTHER} {SECOND}\n\n{FIRST}\n{TEST[1][0]}")
    shown = output.text_content()
    draft(page, re.sub("学生.*?。", "学员买了花。", shown, count=1))
    page.get_by_role("button", name="Save").click()
    expect(output).to_contain_text("学员买了花。")
    assert stored() == [(SECOND, "学员买了花。")]
    expect(page.get_by_text("Approved translation")).to_be_hidden()
    page.get_by_role("button", name="Withdraw").click()
    expect(output).to_have_text(shown)
    assert stored() == []


def test_a_correction_stays_in_the_memory_that_is_named(page):
    output = translate(page, SECOND)
    draft(page, "学员买了花。")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Approved translation")).to_be_visible()
    use_memory(page, "another")
    expect(output).to_have_text(MACHINE)


def test_a_draft_is_never_saved_for_another_text(page, stored):
    translate(page, SECOND)
    draft(page, "草稿。")
    routes = held(page, "**/page/explain")
    with page.expect_request("**/page/explain"):
        page.locator("#input").fill(OTHER)
    expect(page.get_by_role("button", name="Save")).to_be_disabled()
    routes[0].abort()
    expect(page.locator("#input + [role=alert]")).to_have_text("The server did not answer.")
    expect(page.locator("#correction")).to_be_hidden()
    page.unroute("**/page/explain")
    page.get_by_role("button", name="Try again").click()
    expect(page.locator("#correction")).to_have_value(OTHER_MACHINE)
    translate(page, SECOND)
    expect(page.locator("#correction")).to_have_value("草稿。")
    assert stored() == []


def test_drafts_outlast_terms_languages_and_a_reload(page, stored):
    output, box = translate(page, f"{SECOND}\n{OTHER}"), page.locator("#correction")
    edited = f"学员买了花。\n{OTHER_MACHINE}"
    draft(page, edited)
    set_terms(page, "دوست = 伙伴")
    expect(output).to_contain_text("伙伴")
    page.get_by_role("button", name="中文").click()
    expect(box).to_have_value(edited)
    page.locator("#target").select_option("zh-Hant")
    expect(box).not_to_have_value(edited)
    page.locator("#target").select_option("zh")
    page.reload()
    expect(box).to_have_value(edited)
    expect(page.locator("#glossary")).to_have_value("دوست = 伙伴")
    page.locator("#save").click()
    expect(output).to_contain_text("学员")
    assert stored() == [(SECOND, "学员买了花。")]


def test_a_sentence_of_the_memory_leaves_the_others_their_marks(page):
    output = translate(page, f"{SECOND} {THIRD} {OTHER}")
    expect(output.locator(".remembered")).to_have_text([REMEMBERED])
    assert "".join(output.locator(".word").all_text_contents()) == MACHINE + OTHER_MACHINE


def test_alternatives_are_single_sentences_with_their_differences(page):
    output = translate(page, f"{SECOND}\n{OTHER}")
    chosen = []
    expect(page.locator("#alternatives .choices")).to_have_count(2)
    for group in page.locator("#alternatives .choices").all():
        button = group.get_by_role("button").first
        expect(button.locator("ins, del").first).to_be_visible()
        button.click()
        chosen.append(button.get_attribute("aria-label"))
    assert chosen[0] != MACHINE and chosen[1] != OTHER_MACHINE
    assert output.text_content() == "\n".join(chosen)
    expect(page.locator("#correction")).to_have_value("\n".join(chosen))
    button.click()
    assert output.text_content() == f"{chosen[0]}\n{OTHER_MACHINE}"


def test_a_second_upload_waits_for_the_first_and_a_bad_file_stops_no_other(page):
    downloads = []
    page.on("download", lambda download: downloads.append(download))  # noqa: PLW0108
    routes = held(page, "**/translate_file")
    with page.expect_request("**/translate_file"):
        page.locator("#file").set_input_files(text_file("a.txt", SECOND))
    later = {"b.docx": "x", "c.json": f'["{SECOND}", "#fff"]'}
    page.locator("#file").set_input_files([text_file(*each) for each in later.items()])
    expect(page.locator(".file .badge")).to_have_text(["Waiting", "Waiting", "Translating…"])
    with page.expect_download(lambda download: download.suggested_filename == "c_zh.json"):
        routes[0].continue_()
        page.unroute("**/translate_file")
    contents = [each.path().read_text(encoding="utf-8") for each in downloads]
    assert contents == [MACHINE, f'["{MACHINE}", "#fff"]']
    expect(page.locator(".file", has_text="b.docx").get_by_role("alert")).to_contain_text("damaged")
    expect(page.locator(".file", has_text="c.json")).to_contain_text("Kept: not text (1)")


def test_explaining_by_keyboard_with_a_key_to_the_marks(page):
    translate(page, SECOND)
    page.get_by_role("tab", name="Explain").click()
    expect(page.locator(".views tr")).to_have_count(4)
    expect(page.locator(".systems tr")).to_have_count(5)
    chosen = page.locator(".network .chosen text:not(.share)").all_text_contents()
    assert "".join(chosen).replace("ε", "") == MACHINE
    page.locator(".voted .word").first.focus()
    for _ in MACHINE[2:]:
        page.keyboard.press("ArrowRight")
    expect(page.locator(".linked", has_text="گۈلنى").first).to_be_visible()
    for key in ("ε means no word", "Dotted underline", "Wavy underline"):
        expect(page.get_by_role("tabpanel")).to_contain_text(key)


def test_explain_keeps_spaces_and_says_what_came_from_the_memory(page):
    translate(page, SECOND)
    draft(page, "学员买了花。")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Approved translation")).to_be_visible()
    page.get_by_role("tab", name="Explain").click()
    output = translate(page, f"{SECOND}\nدوست iPhone زەپمۇ 15 ئالدى.")
    first, second = page.locator(".sentence").nth(0), page.locator(".sentence").nth(1)
    expect(first).to_contain_text("comes from the memory, and not from the vote:学员买了花。")
    expect(second).not_to_contain_text("memory")
    assert " " in second.locator(".voted").text_content()
    assert second.locator(".voted").text_content() == output.text_content().split("\n")[1]
