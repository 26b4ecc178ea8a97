"""Requests as LibreTranslate's clients send them, and above all as Weblate does."""

import asyncio
import re

import httpx
import pytest

SENTENCE = "ئوقۇغۇچى گۈلنى ئالدى."
ASK = {"q": SENTENCE, "source": "ug", "target": "zh"}
WEBLATE_HEADERS = {
    "Referer": "https://weblate.example/",
    "Accept": "application/json; charset=utf-8",
}
WEBLATE_BATCH = 20


@pytest.fixture(scope="module")
def http(gateway):
    address = f"http://{gateway['http']}"
    with httpx.Client(base_url=address, headers=WEBLATE_HEADERS, trust_env=False, timeout=60) as c:
        yield c


def weblate_body(texts, source="ug", target="zh"):
    return {"api_key": "", "q": texts, "source": source, "target": target}


def translated(http, body):
    return http.post("/translate", json=body).raise_for_status().json()["translatedText"]


@pytest.mark.parametrize("encoding", ["json", "data"])
@pytest.mark.parametrize(
    "extra",
    [{"format": ""}, {"format": None}, {"alternatives": -1}, {"alternatives": "-3"}],
    ids=str,
)
def test_an_empty_format_and_a_negative_count_are_the_defaults(http, encoding, extra):
    usual = http.post("/translate", json=ASK).json()
    assert http.post("/translate", **{encoding: ASK | extra}).json() == usual


def test_a_fraction_of_an_alternative_is_dropped(http):
    one, fraction = (http.post("/translate", json=ASK | {"alternatives": n}) for n in (1, 1.5))
    assert fraction.raise_for_status().json() == one.json()


@pytest.mark.parametrize("count", ["21", "[2]", '"two"', "NaN", "Infinity"])
def test_other_counts_are_refused(http, count):
    body = f'{{"q": "a", "source": "ug", "target": "zh", "alternatives": {count}}}'
    reply = http.post("/translate", content=body)
    assert reply.status_code == 400
    assert "alternatives" in reply.json()["error"]


def test_a_list_is_detected_as_each_of_its_languages_with_the_most_text_first(http):
    def detected(q):
        return http.post("/detect", json={"q": q}).raise_for_status().json()

    assert detected([SENTENCE, "", SENTENCE]) == detected(SENTENCE)
    assert [each["language"] for each in detected(["花", SENTENCE, "书"])] == ["ug", "zh"]
    assert [each["language"] for each in detected([SENTENCE, "学生买花。" * 20])] == ["zh", "ug"]
    assert http.post("/detect", json={"q": ["a"] * 1001}).status_code == 400


def test_a_served_language_into_itself_is_unchanged(http):
    assert translated(http, ASK | {"target": "UG"}) == SENTENCE
    assert http.post("/translate", json=ASK | {"source": "fr", "target": "fr"}).status_code == 400


def test_weblate_can_save_its_settings_though_english_to_german_is_not_served(http):
    assert "en" not in [each["code"] for each in http.get("/languages").json()]
    reply = http.post("/translate", json=weblate_body(["test"], "en", "de")).json()
    assert reply["translatedText"] == ["test"]
    assert "no model" in reply["details"][0]["notices"][0]
    assert http.post("/translate", json=weblate_body(["Save"], "en", "de")).status_code == 400


@pytest.mark.parametrize(
    ("code", "word"), [("zh_Hans", "学生"), ("zh_Hant", "學生"), ("zh_Hant_HK", "學生")]
)
def test_weblate_finds_the_right_chinese(http, code, word):
    """It drops subtags until it has a code that the server lists."""
    listed = {each["code"] for each in http.get("/languages").json()}
    subtags = code.split("_")
    tried = ("-".join(subtags[:count]) for count in range(len(subtags), 0, -1))
    target = next(tag for tag in tried if tag in listed)
    assert word in translated(http, weblate_body([SENTENCE], target=target))[0]


def test_weblates_placeholders_come_back_once_each(http):
    texts = [
        "ئوقۇغۇچى [X9X] گۈلنى ئالدى.",
        "[X0X] [X3X]نى ئالدى.",
        "[X0X][X2X]ئوقۇغۇچى[X14X] گۈلنى ئالدى: [X31X]\n[X36X]",
        "[X0X]",
        "",
    ]
    for text, result in zip(texts, translated(http, weblate_body(texts)), strict=True):
        assert sorted(re.findall(r"\[X\d+X\]", result)) == sorted(re.findall(r"\[X\d+X\]", text))
        assert ("学生" in result) == ("ئوقۇغۇچى" in text)


def test_a_burst_from_weblate_is_answered_in_full(gateway, http, texts):
    """After one 429 or 503, it would not call again for half an hour."""
    bodies = [weblate_body(texts[:WEBLATE_BATCH])] * 5 + [weblate_body([SENTENCE])] * 250

    async def burst():
        limits = httpx.Limits(max_connections=None, max_keepalive_connections=0)
        async with httpx.AsyncClient(trust_env=False, timeout=120, limits=limits) as client:
            url = f"http://{gateway['http']}/translate"
            return await asyncio.gather(*(client.post(url, json=body) for body in bodies))

    replies = asyncio.run(burst())
    assert {reply.status_code for reply in replies} == {200}
    assert replies[-1].json()["translatedText"] == translated(http, bodies[-1])
