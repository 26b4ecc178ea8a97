"""The Workbench, Corrections and Glossary tabs, in headless Chromium."""

import re
import signal
import socket

import httpx
import pytest
from playwright.sync_api import expect

from cluster import Cluster

FIRST, SECOND = "دوختۇر بازاردا كىتابلارنى ئالدى.", "ئوقۇغۇچى گۈلنى ئالدى."
FIRST_BY_MACHINE, SECOND_BY_MACHINE = "医生在市场购买这些书。", "学生购买花。"
PAIR = {"source": "ug", "target": "zh"}


@pytest.fixture(scope="module")
def services(small_model, tmp_path_factory):
    """The gateway keeps its HTTP port when it is started again."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = [f"--state={tmp_path_factory.mktemp('state')}", f"--http-port={port}"]
    with Cluster(small_model, gateway=options) as cluster:
        yield cluster


@pytest.fixture
def address(services):
    return services["gateway"].addresses["http"]


@pytest.fixture
def memory(request):
    return request.node.name[:60]


@pytest.fixture
def open_tab(open_page, address, memory):
    def open_(tab, width=1300):
        page = open_page(address, tab, width=width)
        page.get_by_label("Memory", exact=True).fill(memory)
        page.keyboard.press("Enter")
        return page

    return open_


@pytest.fixture
def open_document(open_tab):
    def open_(content, name="a.txt", width=1300):
        page = open_tab("workbench", width)
        file = {"name": name, "mimeType": "text/plain", "buffer": content.encode()}
        page.get_by_label("Open a file").set_input_files(file)
        expect(field(page, 1)).not_to_have_value("")
        return page

    return open_


def field(page, number):
    return page.get_by_role("textbox", name=f"Translation of row {number}", exact=True)


def row(page, number):
    return page.get_by_role("row").filter(has=field(page, number))


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def saved(page):
    expect(page.get_by_text("Saved", exact=True)).to_be_visible()


def downloaded(page, *answers):
    with page.expect_download() as download:
        for name in ("Download", *answers):
            button(page, name).click()
    return download.value.path().read_text("utf-8")


def test_finishing_a_text_by_keyboard(open_tab):
    page = open_tab("workbench")
    page.get_by_label("Or paste a text").fill(
        f"{FIRST} {SECOND}\n{FIRST}\nئىشچى نان زەپمۇ\n{FIRST}"
    )
    button(page, "Open the text").click()
    expect(field(page, 1)).to_have_value(FIRST_BY_MACHINE)
    expect(row(page, 1).locator(".wb-source")).to_have_css("direction", "rtl")
    expect(row(page, 4)).to_contain_text("Unknown word: زەپمۇ")
    field(page, 5).fill("我的")

    field(page, 1).focus()
    page.keyboard.press("Alt+Delete")
    page.keyboard.type("医")
    ghost = page.locator(".wb-ghost")
    expect(ghost).to_have_text(FIRST_BY_MACHINE[1:])
    page.keyboard.press("Control+ArrowRight")
    expect(field(page, 1)).to_have_value("医生")
    page.keyboard.press("Tab")
    expect(field(page, 1)).to_have_value(FIRST_BY_MACHINE)
    page.keyboard.press("Control+z")
    expect(ghost).to_be_visible()
    field(page, 1).fill("<大夫>买了书。")
    page.keyboard.press("Control+Enter")
    expect(field(page, 2)).to_be_focused()
    expect(row(page, 1)).to_contain_text("Confirmed")
    expect(field(page, 3)).to_have_value("<大夫>买了书。")
    expect(field(page, 5)).to_have_value("我的")
    page.keyboard.press("Tab")
    expect(field(page, 3)).to_be_focused()
    page.keyboard.press("Escape")
    expect(button(page, "All 5")).to_be_focused()

    button(page, "Doubtful 1").click()
    expect(page.get_by_role("textbox", name="Translation of row")).to_have_count(1)
    page.reload()
    expect(page.get_by_text("Confirmed: 1 of 5")).to_be_visible()
    assert downloaded(page).startswith(f"<大夫>买了书。{SECOND_BY_MACHINE}\n<大夫>买了书。\n")


def test_a_confirmed_row_reaches_a_similar_one_and_the_side_panel(open_document):
    page = open_document(f"{FIRST[:-1]} 30.\n{FIRST[:-1]} 45.\n{SECOND}")
    field(page, 1).fill("大夫买了30本书。")
    page.keyboard.press("Control+Enter")
    expect(field(page, 2)).to_have_value("大夫买了45本书。")
    matches = page.get_by_role("region", name="Near matches")
    expect(matches.locator("del")).to_have_text("30")
    expect(matches.locator("ins")).to_have_text("45")
    page.keyboard.press("Control+1")
    expect(field(page, 2)).to_have_value("大夫买了30本书。")
    expect(row(page, 2)).to_contain_text("A number of the source is missing")

    field(page, 2).evaluate("area => area.setSelectionRange(0, 2)")
    page.keyboard.press("Control+k")
    expect(page.get_by_role("region", name="Concordance").locator("mark")).to_have_text("大夫")
    page.keyboard.press("Escape")
    expect(page.get_by_role("region", name="Concordance").locator("mark")).to_have_count(0)
    expect(field(page, 2)).to_be_focused()

    row(page, 3).locator(".wb-source").select_text()
    row(page, 3).locator(".wb-source").press("Control+e")
    expect(page.get_by_label("Term", exact=True)).to_have_value(SECOND)
    page.get_by_label("Term", exact=True).select_text()
    for text, key in (("گۈل", "Tab"), ("玫瑰", "Enter")):
        page.keyboard.insert_text(text)
        page.keyboard.press(key)
    expect(field(page, 3)).to_have_value("学生购买玫瑰。")
    expect(page.get_by_role("region", name="Terms")).to_contain_text("گۈلنى玫瑰")


def test_offers_that_begin_alike_are_shown_from_where_they_differ(open_document):
    page = open_document(FIRST)
    offers = ["buys the books", "buys the bread", "sells books"]
    page.route("**/complete", lambda route: route.fulfill(json={"completions": offers}))
    field(page, 1).fill("He ")
    expect(page.locator(".wb-offer")).to_have_text(["buys the books", "…bread", "sells books"])
    button(page, "…bread").click()
    expect(field(page, 1)).to_have_value("He buys the bread")


def test_long_offers_can_be_read_on_a_phone(open_document):
    page = open_document(FIRST, width=390)
    offers = [f"{verb} the books at the market " * 3 for verb in ("buys", "sells", "reads")]
    page.route("**/complete", lambda route: route.fulfill(json={"completions": offers}))
    field(page, 1).fill("He ")
    expect(page.locator(".wb-offer")).to_have_count(3)
    widths = page.locator(".wb-offer").evaluate_all("all => all.map(one => one.offsetWidth)")
    assert all(200 < width < 390 for width in widths)


def test_nothing_fires_while_an_input_method_composes(open_document):
    page = open_document(f"{FIRST}\n{SECOND}")
    field(page, 1).fill("医生")
    expect(page.locator(".wb-ghost")).to_be_visible()
    saved(page)
    calls = []
    page.on("request", lambda request: calls.append(request.post_data or ""))
    browser = page.context.new_cdp_session(page)
    browser.send("Input.imeSetComposition", {"text": "zai", "selectionStart": 3, "selectionEnd": 3})
    expect(page.locator(".wb-ghost")).to_have_count(0)
    for key in ({"key": "Enter", "ctrlKey": True}, {"key": "Tab"}, {"key": "Escape"}):
        field(page, 1).dispatch_event("keydown", key | {"isComposing": True})
    expect(field(page, 1)).to_be_focused()
    browser.send("Input.insertText", {"text": "在"})
    expect(page.locator(".wb-ghost")).to_have_text(FIRST_BY_MACHINE[3:])
    saved(page)
    expect(row(page, 1)).to_contain_text("Edited")
    assert calls
    assert not any("zai" in call for call in calls)


def test_tags_on_a_phone(open_document):
    page = open_document("<p>ئوقۇغۇچى <b>گۈلنى</b> ئالدى.</p>", "a.html", width=390)
    expect(field(page, 1)).to_have_value("学生购买⟦1›花‹1⟧。")
    field(page, 1).focus()
    for key in ("End", "ArrowLeft", "Backspace"):
        page.keyboard.press(key)
    expect(field(page, 1)).to_have_value("学生购买⟦1›花。")
    expect(row(page, 1)).to_contain_text("Tags are missing: ‹1⟧")
    assert downloaded(page, "Download anyway") == "<p>学生购买花。<b></b></p>"

    field(page, 1).focus()
    button(page, "Start afresh").click()
    button(page, "Take all").click()
    expect(field(page, 1)).to_have_value(SECOND_BY_MACHINE)
    field(page, 1).evaluate("area => area.setSelectionRange(0, 2)")
    button(page, "Insert tag").click()
    button(page, "Confirm").click()
    expect(page.get_by_text("All rows are confirmed")).to_be_visible()
    assert downloaded(page) == "<p><b>学生</b>购买花。</p>"


def test_a_lost_placeholder_stops_the_confirmation(open_document):
    page = open_document(f"%s {SECOND}\n{FIRST}")
    field(page, 1).fill("买花")
    page.keyboard.press("Control+Enter")
    expect(row(page, 1).get_by_role("alert")).to_contain_text("placeholders")
    expect(field(page, 1)).to_be_focused()
    page.keyboard.press("F8")
    page.keyboard.press("Control+Enter")
    expect(row(page, 1)).to_contain_text("Confirmed")
    expect(field(page, 1)).to_have_value("买花%s")


def test_a_row_with_reordered_placeholders_says_so_and_keeps_the_focus(open_document):
    page = open_document(f"%s %d {SECOND}\n{FIRST}")
    field(page, 1).fill("%d 买花 %s")
    page.keyboard.press("Control+Enter")
    expect(row(page, 1).get_by_role("alert")).to_contain_text("order")
    expect(row(page, 1).locator(".wb-problem")).to_have_text([re.compile(r"all: %1\$s %2\$d")])
    expect(field(page, 1)).to_be_focused()
    button(page, "Download").click()
    expect(page.get_by_role("dialog").locator("p")).to_have_text([re.compile("placeholder: 1")])
    button(page, "Cancel").click()
    field(page, 1).fill("%2$d 买花 %1$s")
    expect(button(page, "Insert tag")).to_be_hidden()
    page.keyboard.press("Control+Enter")
    expect(row(page, 1)).to_contain_text("Confirmed")
    expect(field(page, 2)).to_be_focused()


def test_the_download_tells_waiting_rows_from_empty_ones(open_document):
    page = open_document("".join(f"{SECOND[:-1]} {number}\n" for number in range(2000)))
    page.route("**/documents/translate", lambda route: route.abort())
    field(page, 1).fill("")
    button(page, "Download").click()
    lines = [re.compile("has yet to translate"), re.compile(r"no translation: 1\.")]
    expect(page.get_by_role("dialog").locator("p")).to_have_text(lines)


def test_a_row_that_was_edited_after_its_confirmation_can_be_unconfirmed(open_document):
    page = open_document(FIRST)
    field(page, 1).fill("大夫买书。")
    page.keyboard.press("Control+Enter")
    matches = page.get_by_role("region", name="Near matches")
    expect(matches).to_contain_text("大夫买书。")
    for key in ("a", "Backspace", "Control+Shift+Enter"):
        page.keyboard.press(key)
    expect(button(page, "Unconfirm")).to_be_hidden()
    page.get_by_role("tab", name="Corrections").click()
    expect(page.get_by_text("This memory has no corrections")).to_be_visible()


def test_a_row_shows_its_note_and_why_its_match_is_doubted(open_document):
    message = f'msgid "{FIRST}"\nmsgstr ""\n'
    page = open_document(f'{message}\n#. A <b>button\nmsgctxt "verb"\n{message}', "a.po")
    expect(row(page, 2)).to_contain_text("Note: A <b>button")
    field(page, 1).fill("大夫买书。")
    page.keyboard.press("Control+Enter")
    expect(row(page, 2)).to_contain_text("It was made for another context.")


def test_edits_outlast_the_server_and_the_tab(open_document, open_page, services, address):
    page = open_document(f"{FIRST}\n{SECOND}")
    services["gateway"].end(signal.SIGKILL)
    try:
        field(page, 1).fill("离线。")
        page.keyboard.press("Control+Enter")
        expect(page.get_by_text("Not saved yet")).to_be_visible()
        context, url = page.context, page.url
        page.close()
    finally:
        services["gateway"].start_again()
    context.new_page().goto(url)
    elsewhere = open_page(address, url.partition("#")[2], width=1300)
    expect(field(elsewhere, 1)).to_have_value("离线。")
    expect(row(elsewhere, 1)).to_contain_text("Confirmed")


def test_two_people_do_not_overwrite_each_other(open_document, open_page, address):
    first = open_document(FIRST)
    second = open_page(address, first.url.partition("#")[2], width=1300)
    expect(field(second, 1)).to_have_value(FIRST_BY_MACHINE)
    second.context.set_offline(True)
    field(second, 1).fill("乙")
    field(first, 1).fill("甲")
    saved(first)
    second.context.set_offline(False)
    expect(row(second, 1).get_by_role("alert")).to_contain_text("甲")
    expect(field(second, 1)).to_have_value("乙")
    button(second, "Keep mine").click()
    expect(field(first, 1)).to_have_value("乙")


def test_rows_from_an_outage_are_marked_and_translated_again(open_document, services):
    services["combiner"].end()
    try:
        page = open_document(FIRST)
        expect(row(page, 1)).to_contain_text("combiner")
    finally:
        services["combiner"].start_again()
    expect(row(page, 1)).not_to_contain_text("combiner")


def test_a_long_document_has_few_rows_on_the_page(open_document):
    page = open_document("".join(f"{SECOND[:-1]} {number}\n" for number in range(1, 5001)))
    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    expect(field(page, 5000)).to_have_value(re.compile("5000"))
    assert page.get_by_role("row").count() < 100
    page.get_by_label("Find in the document").fill("4321")
    expect(field(page, 4321)).to_have_value(re.compile("4321"))
    expect(page.get_by_role("row")).to_have_count(2)
    page.get_by_role("link", name="Documents").click()
    button(page, "Delete a.txt").click()
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(page.get_by_text("This memory has no documents yet.")).to_be_visible()


def test_a_jump_to_the_end_reaches_it_although_the_rows_are_tall(open_document):
    page = open_document("".join(f"{FIRST[:-1]} {number}\n" for number in range(300)), width=390)
    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    expect(field(page, 300)).to_be_in_viewport()


def test_corrections_are_paged_edited_and_withdrawn(open_tab, address, memory):
    def translated():
        asked = PAIR | {"q": "گۈل 7", "memory": memory}
        return http.post("/translate", json=asked).json()["translatedText"]

    with httpx.Client(base_url=f"http://{address}", trust_env=False) as http:
        pairs = [{"q": f"گۈل {number}", "s": f"<i>第{number}朵"} for number in range(51)]
        http.post("/learn", json=PAIR | {"pairs": pairs, "memory": memory})
        page = open_tab("corrections", width=390)
        button(page, "Next page").click()
        expect(button(page, "Edit")).to_have_count(1)
        page.get_by_label("Search the corrections").fill("第7朵")
        expect(page.get_by_role("table")).to_contain_text("<i>第7朵")
        button(page, "Edit").click()
        page.get_by_role("textbox", name="Translation").fill("7号花")
        page.keyboard.press("Enter")
        button(page, "Withdraw").click()
        expect(page.get_by_text("Withdrawn")).to_be_visible()
        assert translated() != "7号花"
        button(page, "Undo").click()
        expect(button(page, "Withdraw")).to_be_visible()
        assert translated() == "7号花"


def test_a_glossary_is_kept(open_tab):
    page = open_tab("glossary", width=390)
    page.get_by_label("Term", exact=True).fill("گۈل")
    page.get_by_role("textbox", name="Translation").fill("=玫瑰")
    button(page, "Add").click()
    table = page.get_by_role("table")
    button(page, "Edit").click()
    table.get_by_label("Term").fill("نان")
    button(page, "Save").click()
    button(page, "Delete").click()
    button(page, "Undo").click()
    expect(button(page, "Delete")).to_be_visible()
    for content in ("قەلەم,笔\nقەلەم,钢笔\n", "قەلەم,笔\n"):
        file = {"name": "a.csv", "mimeType": "text/csv", "buffer": content.encode()}
        page.get_by_label("Import a file").set_input_files(file)
        expect(page.get_by_text(re.compile("Lines 1 and 2|Terms imported: 1"))).to_be_visible()
    expect(table).to_contain_text("قەلەم")
    with page.expect_download() as download:
        button(page, "Export as CSV").click()
    table = download.value.path().read_text("utf-8-sig")
    assert table.split() == ["ug,zh", "قەلەم,笔", "نان,'=玫瑰"]
