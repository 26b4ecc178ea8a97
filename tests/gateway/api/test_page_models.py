"""The Predict and Evaluate tabs, in headless Chromium."""

import json

import httpx
import pytest
from playwright.sync_api import expect

from support.page import held, text_file
from support.toy_corpus import TEST

CHINESE = "\n".join(target for _, target in TEST * 3)
ENGLISH = "yes , the doctor sees bread .\n" * 5


@pytest.mark.parametrize(
    ("typed", "completed"),
    [
        ("yes,", "yes, the "),
        ("yes ", "yes, "),
        ("yes, the doc", "yes, the doctor "),
        ("Ye", "Yes "),
        ("yes, the doctor sees bread ", "yes, the doctor sees bread. "),
        ("医生看见", "医生看见面包"),
        ("学生购买", "学生购买葡萄"),
        ("学生购买葡萄", "学生购买葡萄。"),
    ],
)
def test_a_word_model_goes_on_as_people_write(page_server, typed, completed):
    [best, *_] = word_predictions(page_server, typed)
    assert typed[: len(typed) - best["removes"]] + best["adds"] == completed


@pytest.mark.parametrize("typed", ["", "zebra", "yes.", "(", "面包。", "😀", "a\n", "x" * 2000])
def test_a_word_model_always_offers_something(page_server, typed):
    predictions = word_predictions(page_server, typed)
    assert len(predictions) == 8
    assert {each["removes"] for each in predictions} == {0}


def word_predictions(address, typed):
    name = httpx.post(f"http://{address}/page/models").json()["models"][1]["name"]
    fields = {"model": name, "prefix": typed, "by_word": True}
    return httpx.post(f"http://{address}/page/predict", json=fields, timeout=30).json()[
        "predictions"
    ]


def test_a_suggestion_is_taken_unless_more_was_typed_since(open_page, page_server):
    page = open_page(page_server, "predict")
    field, cards = page.locator("#prefix"), page.locator("#predictions")
    likeliest = cards.locator(".bars").last.get_by_role("button").first
    field.fill("医生看见")
    expect(likeliest).to_have_text("面包")
    likeliest.click()
    expect(field).to_have_value("医生看见面包")
    expect(cards).to_have_attribute("aria-busy", "false")
    held(page, "**/page/predict")
    field.fill("医生看见面包和书")
    likeliest.click()
    expect(field).to_have_value("医生看见面包和书")


@pytest.mark.parametrize("tab", ["predict", "evaluate"])
def test_without_a_model_there_are_commands_to_copy(open_page, gateway, tab):
    page = open_page(gateway["http"], tab)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    expect(page.get_by_role("tabpanel")).to_contain_text("No language model is loaded")
    page.get_by_role("button", name="Copy").first.click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()").startswith("tilmach lm train ")


def test_an_edited_file_is_evaluated_again_and_a_foreign_model_is_marked(
    open_page, page_server, tmp_path
):
    page, file = open_page(page_server, "evaluate", width=360), tmp_path / "a.txt"
    doubted = page.locator("#evaluation > .warning")
    for text, foreign in [(CHINESE, "words_of"), (ENGLISH, "format-2")]:
        file.write_text(text, encoding="utf-8")
        page.locator("#test-file").set_input_files(file)
        expect(doubted.last).to_contain_text(foreign)
        expect(page.get_by_role("status")).to_have_text("Finished")
        expect(doubted).to_have_count(1)
    perplexities = page.locator(".bars").first
    expect(perplexities).to_contain_text("Not comparable")
    name, figure = perplexities.locator("> span").all()[-2:]
    assert 1 < float(figure.inner_text()) < 5
    name_end = name.locator("bdi").evaluate("name => name.getBoundingClientRect().right")
    assert name_end < figure.bounding_box()["x"] < 360


@pytest.mark.parametrize("ending", ["", '{"error": "lm is down", "status": 503}\n'])
def test_an_interrupted_run_is_marked(open_page, page_server, ending):
    page = open_page(page_server, "evaluate")
    totals = {"tokens": "9", "unknownTokens": "0", "perplexity": 3, "crossEntropy": 1.1}
    body = json.dumps(totals | {"done": 0.25, "seconds": 1}) + "\n" + ending
    page.route("**/page/evaluate", lambda route: route.fulfill(body=body))
    page.locator("#test-file").set_input_files(text_file("a.txt", CHINESE))
    expect(page.get_by_role("status")).to_contain_text("Interrupted")
    expect(page.locator(".bars").first).to_contain_text("Partial: 25% of the text")
    expect(page.get_by_role("alert")).to_be_visible()
