"""Scans and speech through a server: gRPC, /translate_file and the workbench."""

import json

import httpx
import pytest
from playwright.sync_api import expect

import tilmach
from cluster import Cluster
from support import scans, sounds, toy_corpus
from tilmach_common import limits
from tilmach_common.errors import (
    ForbiddenError,
    InvalidInputError,
    UnavailableError,
    UnsupportedError,
)
from tilmach_common.v1.recognizer_pb2 import RecognizeRequest
from tilmach_gateway.workbench.originals import with_numbers

(FIRST, FIRST_TARGET), (SECOND, SECOND_TARGET), (THIRD, THIRD_TARGET) = toy_corpus.TEST[:3]
PAIR = {"source": "ug", "target": "zh"}


@pytest.fixture(scope="module")
def reading(reading_model, tmp_path_factory):
    with Cluster(reading_model, gateway=[f"--state={tmp_path_factory.mktemp('state')}"]) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def http(reading):
    with httpx.Client(base_url=f"http://{reading['gateway'].addresses['http']}", timeout=60) as own:
        yield own


@pytest.fixture(scope="module")
def page(printing):
    return scans.encoded(scans.scan([f"{FIRST} {SECOND}"]))


def test_a_server_reads_a_file_of_many_messages_as_the_embedded_model_does(
    reading, reading_model, tmp_path
):
    pages = [scans.scan(seed=seed) for seed in range(4)]
    (tmp_path / "a.tif").write_bytes(data := scans.encoded(pages, "TIFF"))
    assert len(data) > 2**20
    with tilmach.connect(reading.address()) as remote, tilmach.load(reading_model) as embedded:
        replies = list(remote.recognize(tmp_path / "a.tif"))
        assert replies == list(embedded.recognize(tmp_path / "a.tif"))
        assert [reply.progress for reply in replies] == [0.25, 0.5, 0.75, 1]
        for translator in (remote, embedded):
            with pytest.raises(UnsupportedError, match="--wake-word"):
                list(translator.dictate([bytes(3_200)] * 50))


def test_a_fault_in_the_callers_own_sound_is_raised_as_it_is(reading):
    def unplugged():
        raise OSError("unplugged")
        yield

    with tilmach.connect(reading.address()) as remote, pytest.raises(OSError, match="unplugged"):
        list(remote.dictate(unplugged()))


def test_a_cell_with_only_a_number_gets_a_row():
    assert with_numbers("1\tكىتاب\t12.50", [(2, 7)]) == [(0, 1), (2, 7), (8, 13)]
    assert with_numbers("1\t2", [(0, 3)]) == [(0, 1), (2, 3)]


def test_an_endless_upload_is_refused_at_the_limit_and_translation_goes_on(reading):
    def endless():
        while True:
            yield RecognizeRequest(data=bytes(2**22))

    with tilmach.connect(reading.address()) as remote:
        with pytest.raises(InvalidInputError, match=f"{limits.MAX_RECOGNIZED_BYTES >> 20} MiB"):
            list(remote._transport.stream("Recognize", endless()))
        assert remote.translate(FIRST) == FIRST_TARGET


def test_translate_file_gives_text_and_shows_what_it_read(http, page):
    assert {".pdf", ".png"} <= set(
        formats := http.get("/frontend/settings").json()["supportedFilesFormat"]
    )
    assert ".wav" not in formats
    reply = http.post(
        "/translate_file", data=PAIR | {"source": "auto"}, files={"file": ("a.png", page)}
    ).json()
    assert reply["recognizedText"] == f"{FIRST} {SECOND}"
    assert reply["translatedFileUrl"].endswith("/a_zh.txt")
    assert http.get(reply["translatedFileUrl"]).text == f"{FIRST_TARGET}{SECOND_TARGET}\n"
    refusal = http.post("/translate_file", data=PAIR, files={"file": ("a.png", page[:300])})
    assert (refusal.status_code, refusal.json()["error"]) == (
        400,
        "a.png: the picture is damaged or cut short",
    )


def test_correcting_a_source_takes_back_what_it_taught_and_reaches_the_download(http, page):
    def ask(name, **fields):
        return http.post(
            f"/page/documents/{name}", json={"memory": "m", "document": header["id"], **fields}
        )

    def corrections():
        return [
            each["source"]
            for each in http.get("/corrections", params={"memory": "m"}).json()["corrections"]
        ]

    header = http.post(
        "/page/documents/open", data=PAIR | {"memory": "m"}, files={"file": ("a.png", page)}
    ).json()
    rows = ask("translate", rows=[1, 2]).json()["rows"]
    assert [row["source"]["original"]["regions"][0]["page"] for row in rows] == [1, 1]
    assert ask("picture", page=1).content.startswith(b"\xff\xd8")
    assert ask("picture", page=2).status_code == 404
    ask(
        "edit",
        edits=[{"row": 1, "text": "我的译文。", "action": "confirm", "id": "a:1", "base": ""}],
    )
    assert corrections() == [FIRST]

    first, _ = ask("source", row=1, old=FIRST, new=f" {THIRD}\n").json()["rows"]
    assert (first["source"]["text"], first["target"]["text"], first["target"]["origin"]) == (
        THIRD,
        "我的译文。",
        "edited",
    )
    assert first["target"]["problems"] == [{"kind": "source_changed"}]
    assert corrections() == []
    assert ask("source", row=1, old=FIRST, new=SECOND).json()["reason"] == "source_changed"
    assert ask("source", row=2, old=SECOND, new=" ").json()["reason"] == "empty_source"

    # The second row becomes a repeat of the first, and so gets its confirmed translation.
    ask("source", row=2, old=SECOND, new=THIRD)
    ask(
        "edit",
        edits=[{"row": 1, "text": "我的译文。", "action": "confirm", "id": "a:2", "base": "a:1"}],
    )
    download = ask("download")
    assert download.text == "我的译文。我的译文。\n"
    assert download.headers["content-disposition"].endswith("a_zh.txt")
    assert json.loads(download.headers["tilmach-left-out"])["count"] == 0


@pytest.mark.parametrize("width", [1300, 390])
def test_the_workbench_shows_a_rows_picture_and_lets_its_source_be_corrected(
    open_page, reading, page, width
):
    tab = open_page(reading["gateway"].addresses["http"], "workbench", width=width)
    tab.get_by_label("Open a file").set_input_files(
        {"name": "a.png", "mimeType": "image/png", "buffer": page}
    )
    field = tab.get_by_role("textbox", name="Translation of row 2", exact=True)
    row = tab.get_by_role("row").filter(has=field)
    expect(field).to_have_value(SECOND_TARGET)
    darkest = (
        "c => Math.min(...new Set(c.getContext('2d').getImageData(0, 0, c.width, c.height).data))"
    )
    assert 0 <= row.get_by_role("img", name="The original").evaluate(darkest) < 100
    row.get_by_role("button", name="Page 1").click()
    expect(tab.get_by_role("dialog").get_by_role("img")).to_be_visible()
    tab.keyboard.press("Escape")
    row.get_by_role("button", name="Correct the source").click()
    row.get_by_role("textbox", name="Correct the source").fill(THIRD)
    tab.keyboard.press("Enter")
    expect(row.locator(".wb-source")).to_have_text(THIRD)
    expect(field).to_have_value(THIRD_TARGET)


def test_translation_goes_on_while_the_recognizer_is_down(reading, http, page, tmp_path):
    (tmp_path / "a.png").write_bytes(page)
    reading["recognizer"].end()
    try:
        with tilmach.connect(reading.address()) as remote:
            assert remote.translate(FIRST, require_all_services=True) == FIRST_TARGET
            with pytest.raises(UnavailableError, match="recognizer"):
                list(remote.recognize(tmp_path / "a.png"))
    finally:
        reading["recognizer"].start_again()


def test_speech_is_heard_with_the_servers_glossary_and_within_a_keys_rights(
    hearing_model, tmp_path
):
    (tmp_path / "terms.tsv").write_text("Only Person\ttek kişi\n", encoding="utf-8")
    (tmp_path / "keys.toml").write_text(
        f'[[keys]]\nkey = "{"k" * 24}"\nmemories = ["mine"]\ntranslate_only = true\n'
    )
    options = [
        f"--{name}={tmp_path / file}"
        for name, file in {
            "glossary": "terms.tsv",
            "limited-keys": "keys.toml",
            "state": "state",
        }.items()
    ]
    speech, said = (
        sounds.prompt("conf-onlyperson"),
        "You are currently the Only Person in this conference",
    )
    parts = sounds.raw_parts(
        sounds.quiet(1), sounds.wake_word(99), sounds.quiet(0.4), speech, sounds.quiet(2)
    )
    with Cluster(hearing_model, gateway=options, log=tmp_path / "log") as cluster:
        with tilmach.connect(cluster.address(), api_key="k" * 24) as remote:
            replies = list(remote.dictate(parts))
        assert len(replies) == 1 + len(parts)
        assert [cue.text for reply in replies for cue in reply.cues] == [said]
        with (
            tilmach.connect(cluster.address(), api_key="k" * 24, memory="other") as remote,
            pytest.raises(ForbiddenError),
        ):
            list(remote.dictate(parts))
        fields = {"source": "en", "target": "tr", "subtitles": "vtt", "api_key": "k" * 24}
        url = f"http://{cluster['gateway'].addresses['http']}/translate_file"
        reply = httpx.post(
            url, data=fields, files={"file": ("a.wav", sounds.sound_file(speech))}, timeout=60
        ).json()
        subtitles = httpx.get(reply["translatedFileUrl"]).text
    assert subtitles.startswith("WEBVTT\n\n1\n00:00:00.")
    assert "tek kişi" in subtitles
    assert "conference" not in (tmp_path / "log").read_text()
