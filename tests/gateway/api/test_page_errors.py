"""Errors and failed services: their reasons over HTTP, and where the page shows them."""

import signal

import httpx
import pytest
from playwright.sync_api import expect

from cluster import Cluster
from support.corrections import SECOND
from support.page import text_file, translate, use_memory

KEYS = """
[[keys]]
key = "密钥"
memories = ["acme"]
[[keys]]
key = "reader"
translate_only = true
"""


@pytest.fixture(scope="module")
def services(fixed_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("keys")
    (folder / "limited.toml").write_text(KEYS, encoding="utf-8")
    options = [f"--limited-keys={folder}/limited.toml", f"--state={folder}"]
    with Cluster(fixed_model, gateway=options, env={"TILMACH_API_KEY": "owner"}) as cluster:
        yield cluster


@pytest.fixture
def address(services):
    return services["gateway"].addresses["http"]


def enter_key(page, key):
    page.locator("#key").fill(key)
    page.locator("#key").press("Enter")


def beside(page, selector):
    return page.locator(f"{selector} + [role=alert]")


@pytest.mark.parametrize(
    ("path", "fields", "reason", "values"),
    [
        ("translate", {"api_key": " "}, "key_missing", None),
        ("translate", {"api_key": "owner2"}, "key_wrong", None),
        ("suggest", {"api_key": " reader\n", "s": "a"}, "key_limited", None),
        ("translate", {"api_key": "密钥", "memory": "other"}, "memory_forbidden", None),
        ("translate", {"memory": "a b"}, "memory_name", None),
        ("translate", {"target": "fr"}, "unknown_pair", None),
        ("translate", {"q": "a" * 100_001}, "text_too_long", {"count": 100_001, "limit": 100_000}),
        (
            "translate",
            {"glossary": {"a" * 201: "b"}},
            "term_too_long",
            {"count": 201, "limit": 200},
        ),
        ("suggest", {"s": "甲\n乙"}, "correction_lines", {"source": 1, "target": 2}),
        ("suggest", {"s": "甲 %s"}, "correction_placeholders", None),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_error_names_its_reason(address, path, fields, reason, values):
    usual = {"q": SECOND, "source": "ug", "target": "zh", "api_key": "owner"}
    reply = httpx.post(f"http://{address}/{path}", json=usual | fields, timeout=30).json()
    assert reply["error"]
    assert (reply["reason"], reply.get("values")) == (reason, values)


@pytest.mark.parametrize(
    ("name", "data", "reason", "line"),
    [
        ("a.exe", b"", "file_unknown", None),
        ("a.docx", b"x", "file_damaged", None),
        ("a, line 9: (.json", b"[\n,", "file_line", 2),
        ("a.xliff", b"<a/>", "file_unreadable", None),
    ],
)
def test_a_bad_file_names_its_reason(address, name, data, reason, line):
    fields = {"source": "ug", "target": "zh", "api_key": "owner"}
    url = f"http://{address}/translate_file"
    reply = httpx.post(url, data=fields, files={"file": (name, data)}, timeout=30).json()
    assert (reply["reason"], reply["values"].get("line")) == (reason, line)


def test_keys_and_their_rights(open_page, address):
    page = open_page(address, "predict")
    page.on("request", lambda request: urls.append(request.url))
    urls = []
    expect(page.get_by_text("This server needs an API key.")).to_be_visible()
    enter_key(page, "wrong")
    expect(beside(page, "#key")).to_have_text("This API key is invalid.")
    expect(page.get_by_text("No language model")).to_be_hidden()
    enter_key(page, "密钥 ")
    expect(page.locator("#predictions h2")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)
    page.get_by_role("tab", name="Translate").click()
    expect(page.locator("#memory")).to_have_value("acme")
    translate(page, SECOND, "学生购买花。")
    use_memory(page, "other")
    expect(beside(page, "#memory")).to_have_text("This API key may not use this memory.")
    enter_key(page, "reader")
    page.reload()
    expect(page.locator("#output")).to_have_text("学生购买花。")
    expect(page.get_by_role("tab")).to_have_text(["Translate", "Explain"])
    expect(page.get_by_text("Correct this translation")).to_be_hidden()
    assert "reader" not in page.evaluate("JSON.stringify(localStorage)") + "".join(urls)


def test_errors_are_beside_their_cause_and_follow_the_interface(open_page, address):
    page = open_page(address, locale="zh")
    enter_key(page, "owner")
    use_memory(page, "a b")
    expect(beside(page, "#memory")).to_contain_text("记忆库名称")
    use_memory(page, "")
    translate(page, SECOND)
    page.locator("#correct summary").click()
    page.locator("#correction").fill("甲\n乙")
    page.locator("#save").click()
    expect(beside(page, "#correction-buttons")).to_contain_text("原文 1 行，译文 2 行")
    page.get_by_role("button", name="Монгол").click()
    expect(beside(page, "#correction-buttons")).to_contain_text("Эх: 1. Засвар: 2.")
    page.get_by_role("button", name="中文").click()
    page.locator("#terms summary").click()
    for terms, words in [("\nno sign", "第 2 行"), (f"{'a' * 201} = b", "上限为 200"), ("", None)]:
        page.locator("#glossary").fill(terms)
        page.locator("#glossary").blur()
        expect(beside(page, "#glossary")).to_contain_text([words] if words else [])
    expect(page.locator("#correction")).to_have_value("甲\n乙")
    page.route("**/page/explain", lambda route: route.fulfill(status=502, body="<h1>Bad</h1>"))
    page.locator("#input").fill("a")
    expect(beside(page, "#input")).to_have_text(
        "服务暂时不可用，可能正在重启。请稍后重试。 HTTP 502"
    )


def test_services_that_are_down_are_named(open_page, services, address):
    """The last test here, since the decoder stays down."""
    page = open_page(address, "explain")
    enter_key(page, "owner")
    for name in ("decoder-stem", "lm"):
        services[name].end(signal.SIGKILL)
    translate(page, SECOND)
    expect(page.get_by_role("tabpanel")).to_contain_text("decoder-stem")
    expect(page.locator(".systems").get_by_role("row", name="stem")).to_contain_text("Failed")
    page.get_by_role("tab", name="Translate").click()
    page.locator("#file").set_input_files(text_file("a.txt", SECOND))
    expect(page.locator(".file .badge")).to_have_text("Needs checking")
    expect(page.locator(".file")).to_contain_text("decoder-stem")
    for tab in ("Evaluate", "Predict"):
        page.get_by_role("tab", name=tab).click()
        expect(page.get_by_role("alert")).to_contain_text("may be restarting")
        expect(page.get_by_text("No language model")).to_be_hidden()
    services["lm"].start_again()
    expect(page.locator("#predictions h2")).to_be_visible()
