"""LibreTranslate's API, on a real server."""

import httpx
import pytest
from libretranslatepy import LibreTranslateAPI

import tilmach
from support.processes import run, serving
from tilmach_common.errors import AccessError, InvalidInputError
from tilmach_formats.corpus import read_corpus

NEW, MACHINE = "ئوقۇغۇچى گۈلنى ئالدى.", "学生购买花。"
ASK = {"q": NEW, "source": "ug", "target": "zh"}


def client_of(addresses, **options):
    return httpx.Client(
        base_url=f"http://{addresses['http']}", trust_env=False, timeout=60, **options
    )


@pytest.fixture(scope="module")
def http(site):
    with client_of(site) as client:
        yield client


def test_the_stock_python_client(site, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    client = LibreTranslateAPI(f"http://{site['http']}")
    assert client.translate(NEW, "ug", "zh") == MACHINE
    assert client.detect("талх ба цай") == [{"language": "mn", "confidence": 100.0}]
    assert client.detect(MACHINE)[0]["language"] == "zh"
    assert client.languages()[0] == {"code": "ug", "name": "Uyghur", "targets": ["zh", "zh-Hant"]}


@pytest.mark.parametrize("way", ["json", "data", "params", "files"])
def test_json_forms_and_query_strings_are_alike(http, way):
    fields = ASK | {"alternatives": "2", "glossary": '{"ئوقۇغۇچى": "医生"}'}
    fields = {k: (None, v) for k, v in fields.items()} if way == "files" else fields
    reply = http.post("/translate", **{way: fields}).json()
    assert (reply["translatedText"], len(reply["alternatives"])) == ("医生购买花。", 2)


def test_a_form_may_have_unescaped_text_as_curl_sends_it(http):
    headers = {"content-type": "application/x-www-form-urlencoded"}
    form = f"source=ug&target=zh&q={NEW}"
    reply = http.post("/translate", content=form.encode(), headers=headers)
    assert reply.json()["translatedText"] == MACHINE
    assert (
        http.post("/translate", content=form.encode("utf-16"), headers=headers).status_code == 400
    )


@pytest.mark.parametrize("tag", ["zh", "zh-Hans", "ZH-cn", "zh_Hans", "zh-Hant", "zt", "zh_TW"])
def test_every_spelling_of_chinese(http, tag):
    traditional = tag in ("zh-Hant", "zt", "zh_TW")
    reply = http.post("/translate", json=ASK | {"target": tag}).json()
    assert reply["translatedText"] == ("學生購買花。" if traditional else MACHINE)


def test_a_list_is_detected_and_routed_text_by_text(http):
    texts = ["<p>ном ба ус</p>", f"<p>{NEW}</p>", "&lt;b&gt;"]
    reply = http.post(
        "/translate", json=ASK | {"q": texts, "source": "auto", "format": "html"}
    ).json()
    assert reply["translatedText"] == ["<p>书和水</p>", f"<p>{MACHINE}</p>", "&lt;b&gt;"]
    assert [each["language"] for each in reply["detectedLanguage"][:2]] == ["mn", "ug"]
    assert [each["approved"] for each in reply["details"]] == [True, False, False]


def test_grpc_must_name_one_of_several_pairs(site):
    with (
        tilmach.connect(site["grpc"]) as either,
        pytest.raises(InvalidInputError, match="mn to zh"),
    ):
        either.translate(NEW)
    with tilmach.connect(site["grpc"], source="mn") as one:
        assert (one.translate("ном ба ус"), one.pair().systems) == ("书和水", ["word"])


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ({"json": {"source": "ug", "target": "zh"}}, "missing q"),
        ({"json": ASK | {"q": 5}}, "q:"),
        ({"json": ASK | {"q": "a" * 100_001}}, "the limit is 100,000"),
        ({"json": ASK | {"source": "en"}}, "only ug to zh, mn to zh"),
        ({"json": ASK | {"format": "pdf"}}, "format:"),
        ({"data": ASK | {"alternatives": "many"}}, "alternatives:"),
        ({"data": ASK | {"glossary": "{"}}, "glossary:"),
        ({"content": b"[1"}, "neither a form nor a JSON object"),
        ({"content": b'{"q": "\\ud800", "source": "ug", "target": "zh"}'}, "q:"),
        ({"content": b" " * 26_000_000}, "the limit is 20 MiB"),
        ({"content": b"x", "headers": {"content-type": "multipart/form-data"}}, "boundary"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_request_gets_400_and_its_cause(http, request_, message):
    reply = http.post("/translate", **request_)
    assert reply.status_code == 400
    assert message in reply.json()["error"]


def test_settings_spec_and_health(http):
    assert http.post("/languages").json() == http.get("/languages").json()
    settings = http.get("/frontend/settings").json()
    assert (settings["keyRequired"], settings["suggestions"]) == (False, True)
    assert ".docx" in settings["supportedFilesFormat"]
    spec = http.get("/spec").json()["paths"]["/translate"]["post"]
    assert "q" in spec["requestBody"]["content"]["application/json"]["schema"]["required"]
    assert "422" not in spec["responses"]
    assert http.get("/health").json()["services"]["mn-zh/decoder-word"]
    assert "error" in http.get("/translate").json()


def test_a_translated_file_is_for_its_sender_and_only_once(http, site):
    files = {"file": ("../文 件.txt", NEW.encode())}
    reply = http.post("/translate_file", data={"source": "auto", "target": "zh"}, files=files)
    url = reply.json()["translatedFileUrl"]
    with client_of(site, transport=httpx.HTTPTransport(local_address="127.0.0.2")) as stranger:
        assert stranger.get(url).status_code == 404
    download = http.get(url)
    assert download.content.decode() == MACHINE
    assert download.headers["content-disposition"].endswith("''%E6%96%87%20%E4%BB%B6_zh.txt")
    assert http.get(url).status_code == 404


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Host": "other.example"},
        {"Sec-Fetch-Site": "cross-site"},
        {"X-Forwarded-For": "192.0.2.1"},
    ],
)
def test_only_local_callers_may_correct_a_keyless_server(http, headers):
    assert http.post("/suggest", data=ASK | {"s": "坏"}, headers=headers).status_code == 403
    assert http.post("/translate", json=ASK).json()["translatedText"] == MACHINE


def test_a_correction_is_used_kept_and_exported_and_keys_guard_it(http, model, state, tmp_path):
    ask = ASK | {"q": "دوست <b>قەلەمنى</b> & ئىزدىدى"}
    for correction in ("旧", "朋友&找<b>笔</b>"):
        assert http.post("/suggest", data=ask | {"s": correction}).json() == {"success": True}
    assert http.post("/translate", json=ask).json()["details"]["matches"][0]["correction"]
    assert http.post("/suggest", json=ask | {"s": "两\n行"}).status_code == 400

    (tmp_path / "keys").write_text("first\n\nsecond\n")
    options = ("--state", state, "--api-keys", tmp_path / "keys", "--http-port", 0)
    with serving("--model", model, *options) as (_, addresses), client_of(addresses) as other:
        for path in ("/translate", "/suggest", "/detect", "/translate_file", "/page/examples"):
            assert other.post(path, json=ask | {"api_key": "wrong"}).status_code == 403
        assert other.get("/corrections.tmx").status_code == 403
        reply = other.post("/translate", json=ask | {"api_key": "second"})
        assert reply.json()["translatedText"] == correction
        assert other.post("/page/examples", json={"api_key": "first"}).json() == []
        with tilmach.connect(addresses["grpc"]) as keyless, pytest.raises(AccessError):
            keyless.translate(NEW)
        with tilmach.connect(addresses["grpc"], api_key="first") as keyed:
            assert keyed.translate(ask["q"]) == correction

    tmx = run("corrections", "--state", state)[0]
    assert http.get("/corrections.tmx").text == tmx
    (tmp_path / "a.tmx").write_text(tmx, encoding="utf-8")
    assert (ask["q"], correction) in [
        p[1:3] for p in read_corpus(tmp_path / "a.tmx", "ug", "zh").pairs
    ]
