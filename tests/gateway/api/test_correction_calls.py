"""Corrections over HTTP, gRPC and the command line, on one real server with two models."""

import json
import shutil

import httpx
import pytest

import tilmach
from support.processes import run, serving
from tilmach_common.errors import NotFoundError

SENTENCE, MACHINE = "ئوقۇغۇچى گۈلنى ئالدى.", "学生购买花。"
ASK = {"q": SENTENCE, "source": "ug", "target": "zh"}


@pytest.fixture(scope="module")
def served(small_model, english_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    first = shutil.copytree(english_model, folder / "first")
    second = shutil.copytree(small_model, folder / "second")
    with (
        serving("--model", first, "--model", second, "--http-port", 0) as (_, addresses),
        httpx.Client(base_url=f"http://{addresses['http']}", trust_env=False, timeout=60) as http,
    ):
        yield http, addresses["grpc"], second


def test_http_adds_lists_replaces_and_withdraws(served):
    http, _, second = served
    [added] = http.post("/corrections", json=ASK | {"s": "甲。", "context": "a"}).json()[
        "corrections"
    ]
    http.post("/suggest", data=ASK | {"s": "乙。", "context": "b"})
    reply = http.post("/translate", json=ASK | {"q": [SENTENCE] * 2, "context": ["a", "b"]}).json()
    assert reply["translatedText"] == ["甲。", "乙。"]
    assert reply["details"][0]["matches"][0]["correctionId"] == added["id"]
    assert "甲。" in run("corrections", "--model", second)[0]

    page = http.get("/corrections", params={"page_size": 1}).json()
    rest = http.get("/corrections", params={"page_token": page["nextPageToken"]}).json()
    assert (rest["corrections"], rest["nextPageToken"]) == ([added], "")
    assert http.get("/corrections", params={"source": "en"}).json()["corrections"] == []

    assert http.put(f"/corrections/{added['id']}", data={"s": "%s"}).status_code == 400
    assert http.put(f"/corrections/{added['id']}", data={"s": "丙。"}).json()["target"] == "丙。"
    for correction in (added, *page["corrections"]):
        assert http.delete(f"/corrections/{correction['id']}").status_code == 200
    assert http.delete(f"/corrections/{added['id']}").status_code == 404
    assert http.post("/translate", json=ASK).json()["translatedText"] == MACHINE


@pytest.mark.parametrize("method", ["GET", "POST", "PUT", "DELETE"])
@pytest.mark.parametrize("header", [{"X-Forwarded-For": "192.0.2.1"}, {"Origin": "http://a.test"}])
def test_a_keyless_server_keeps_its_corrections_from_outsiders(served, method, header):
    path = "/corrections" if method in ("GET", "POST") else "/corrections/1"
    reply = served[0].request(method, path, params=ASK | {"s": "坏"}, headers=header)
    assert reply.status_code == 403


def test_grpc_and_the_command_line_work_on_the_same_corrections(served):
    _, address, _ = served
    place = ("--server", address, "--source", "ug")
    added = json.loads(run("corrections", "add", SENTENCE, "甲。", *place)[0])
    with tilmach.connect(address, source="ug") as translator:
        assert translator.translate(SENTENCE) == "甲。"
        translator.replace_correction(added["id"], "乙。")
        assert json.loads(run("corrections", "list", *place)[0])["target"] == "乙。"
        run("corrections", "withdraw", added["id"], *place)
        assert translator.translate(SENTENCE) == MACHINE
        with pytest.raises(NotFoundError):
            translator.replace_correction(added["id"], "丙。")
    assert "name the source" in run("corrections", "add", "a", "b", *place[:2], status=1)[1]
