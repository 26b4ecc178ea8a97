"""The web page's shell, in headless Chromium: tabs, choices, interface languages and colours."""

import pytest
from playwright.sync_api import expect

from support.corrections import SECOND
from support.page import translate, use_memory

TABS = ["Translate", "Workbench", "Corrections", "Glossary", "Explain", "Predict", "Evaluate"]

# The lowest contrast of any visible text with what is behind it, as WCAG defines that.
LOWEST_CONTRAST = """() => {
  const luminance = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).map((value) => value / 255)
    .map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4))
    .reduce((sum, c, index) => sum + c * [0.2126, 0.7152, 0.0722][index], 0);
  const behind = (element) => {
    const colour = getComputedStyle(element).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? behind(element.parentElement) : colour;
  };
  const written = [...document.body.querySelectorAll("*")].filter((each) =>
    each.checkVisibility() && [...each.childNodes].some((node) => node.data?.trim()));
  return Math.min(...written.map((each) => {
    const box = each.closest("g")?.querySelector("rect");
    const colours = box ? [each, box].map((part) => getComputedStyle(part).fill)
      : [getComputedStyle(each).color, behind(each)];
    const [dark, light] = colours.map(luminance).sort((a, b) => a - b);
    return (light + 0.05) / (dark + 0.05);
  }));
}"""


def test_tabs_follow_the_keyboard_the_address_and_the_history(open_page, page_server):
    page = open_page(page_server, width=360)
    chosen = page.get_by_role("tab", selected=True)
    expect(page.get_by_role("tab")).to_have_text(TABS)
    for tab in page.get_by_role("tab").all():
        expect(tab).to_be_in_viewport(ratio=0.99)
    chosen.press("ArrowLeft")
    expect(chosen).to_have_text("Evaluate")
    page.keyboard.press("ArrowLeft")
    assert page.url.endswith("#predict")
    page.reload()
    expect(page.get_by_role("tabpanel")).to_have_accessible_name("Predict")
    page.go_back()
    expect(chosen).to_have_text("Evaluate")


def test_a_module_is_told_of_its_address_and_of_changes(open_page, page_server):
    page = open_page(page_server)
    module = """export const start = (section, { go }) => {
      const log = (line) => section.append(`${line};`);
      go("first");
      return { shown: (rest) => log(`shown ${rest}`), hidden: () => log("hidden"), changed: log };
    };"""
    page.route("**/glossary.js", lambda r: r.fulfill(body=module, content_type="text/javascript"))
    page.get_by_role("tab", name="Glossary").click()
    expect(page.get_by_role("tabpanel")).to_have_text("shown first;")
    page.get_by_role("tab", name="Translate").click()
    use_memory(page, "other")
    page.get_by_label("To", exact=True).select_option("zh-Hant")
    page.get_by_role("tab", name="Glossary").click()
    page.get_by_role("button", name="中文").click()
    log = "shown first;hidden;memory;pair;shown first;interface;"
    expect(page.get_by_role("tabpanel")).to_have_text(log)
    assert page.url.endswith("#glossary/first")


def test_the_interface_follows_the_browser_and_uyghur_is_right_to_left(open_page, page_server):
    page = open_page(page_server, width=360, locale="ug-CN")
    chosen, mark = page.get_by_role("tab", selected=True), page.get_by_text("model-written")
    expect(page.locator("body")).to_have_css("direction", "rtl")
    expect(mark).to_be_visible()
    expect(page.locator("#target option").first).to_have_text("خەنزۇچە")
    expect(translate(page, SECOND)).to_have_css("direction", "ltr")
    chosen.press("ArrowRight")
    expect(chosen).to_have_id("evaluate-tab")
    page.get_by_role("button", name="Монгол").click()
    page.reload()
    expect(chosen).to_have_text("Үнэлэх")
    expect(page.locator("body")).to_have_css("direction", "ltr")
    expect(page.locator("#source option")).to_have_text(["Уйгур"])
    expect(mark).to_be_visible()
    page.get_by_role("button", name="English").click()
    expect(mark).to_be_hidden()


def test_the_pair_is_detected_or_chosen_and_is_kept_with_the_memory(open_page, site):
    page = open_page(site["http"])
    source = page.get_by_label("From", exact=True)
    translate(page, "ном ба цай", "书和茶")
    expect(page.get_by_text("Detected: Mongolian")).to_be_visible()
    page.get_by_role("tab", name="Corrections").click()
    expect(source).to_have_value("mn")
    source.select_option("ug")
    use_memory(page, "kept")
    page.get_by_role("tab", name="Translate").click()
    page.reload()
    expect(source).to_have_value("ug")
    expect(page.get_by_label("Memory", exact=True)).to_have_value("kept")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_stands_out_in_either_scheme(open_page, page_server, scheme):
    page = open_page(page_server, color_scheme=scheme)
    translate(page, f"دوختۇر كىتابنى كۆردى. {SECOND} زەپمۇ")
    expect(page.locator("ins, del").first).to_be_visible()
    assert page.evaluate(LOWEST_CONTRAST) >= 4.5
    page.get_by_role("tab", name="Explain").click()
    expect(page.locator(".network").first).to_be_visible()
    assert page.evaluate(LOWEST_CONTRAST) >= 4.5
    red = page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]")
    assert (int(red) < 50) == (scheme == "dark")


def test_differences_are_by_word_and_in_chinese_by_character(open_page, page_server):
    page = open_page(page_server)
    marked = """async ([before, after]) => {
      const line = document.createElement("p");
      line.append(...(await import("./static/differences.js")).differences(before, after));
      return line.innerHTML;
    }"""
    for before, after, expected in [
        (
            "the red book.",
            "the read book!",
            "the <del>red</del><ins>read</ins> book<del>.</del><ins>!</ins>",
        ),
        ("医生看见书", "学生看见了书", "<del>医</del><ins>学</ins>生看见<ins>了</ins>书"),
        ("用Linux写", "用Lisp写", "用<del>Linux</del><ins>Lisp</ins>写"),
        ("", "<b>", "<ins>&lt;b&gt;</ins>"),
        ("a a", "a a", "a a"),
    ]:
        assert page.evaluate(marked, [before, after]) == expected
