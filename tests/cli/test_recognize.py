"""The commands that take scans and speech."""

import shutil

import pytest
import srt

import tilmach
from support import scans, sounds, toy_corpus
from support.processes import run, train_arguments
from tilmach_common.media import READER
from tilmach_common.model.manifest import Manifest
from tilmach_recognizer.settings import ReaderSettings

SOURCE, TARGET = toy_corpus.TEST[0]
ALONE = "You are currently the only person in this conference"


@pytest.fixture
def page(tmp_path, printing):
    (tmp_path / "page.PNG").write_bytes(scans.encoded(scans.scan([SOURCE])))
    return tmp_path / "page.PNG"


def test_a_scan_is_printed_and_translated_without_pytorch(reading_model, page, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['torch._C'] = None")
    env = {"PYTHONPATH": str(tmp_path)}
    assert run("recognize", "--model", reading_model, page, env=env)[0] == f"{SOURCE}\n"
    _, err = run(
        "translate", "--model", reading_model, page, "--out", tmp_path / "out.txt", env=env
    )
    assert (tmp_path / "out.txt").read_text(encoding="utf-8") == f"{TARGET}\n"
    assert "translated 1 " in err


def test_a_bad_file_or_output_is_named_and_nothing_is_written(reading_model, page, tmp_path):
    out = ("--out", tmp_path / "out.docx")
    assert "written as .txt" in run("translate", "--model", reading_model, page, *out, status=1)[1]
    page.write_bytes(page.read_bytes()[:200])
    _, err = run("recognize", "--model", reading_model, page, "--out", tmp_path / "a.txt", status=1)
    assert err == f"error: {page}: the picture is damaged or cut short\n"
    assert list(tmp_path.iterdir()) == [page]


def test_a_folders_pictures_are_read_only_if_they_are_not_illustrations(
    reading_model, page, tmp_path
):
    (folder := tmp_path / "in").mkdir()
    shutil.copy(page, folder)
    (folder / "page.pdf").write_bytes(scans.encoded(scans.scan([SOURCE]), "PDF", resolution=200))
    run("translate", "--model", reading_model, folder, "--out", tmp_path / "scans")
    assert {p.name: p.read_text(encoding="utf-8") for p in (tmp_path / "scans").iterdir()} == {
        "page.PNG.txt": f"{TARGET}\n",
        "page.pdf.txt": f"{TARGET}\n",
    }
    (folder / "index.txt").write_text(SOURCE, encoding="utf-8")
    _, err = run("translate", "--model", reading_model, folder, "--out", tmp_path / "site")
    assert sorted(p.name for p in (tmp_path / "site").iterdir()) == ["index.txt", "page.pdf.txt"]
    assert "illustrations of the documents, and not copied (1): page.PNG" in err


def test_a_recording_is_translated_as_subtitles(hearing_model, tmp_path):
    sound = sounds.quiet(2), sounds.prompt("check-number-dial-again")
    (tmp_path / "a.flac").write_bytes(sounds.sound_file(*sound, kind="FLAC"))
    [cue] = srt.parse(run("translate", "--model", hearing_model, tmp_path / "a.flac")[0])
    assert cue.content == "Lütfen numarayı denetleyip yeniden arayın"
    assert cue.start.total_seconds() == pytest.approx(2, abs=0.3)


def test_dictation_prints_a_line_for_what_follows_the_wake_word(hearing_model):
    heard = (
        sounds.quiet(1),
        sounds.wake_word(99),
        sounds.quiet(0.4),
        sounds.prompt("conf-onlyperson"),
    )
    out, err = run("dictate", "--model", hearing_model, stdin=b"".join(sounds.raw_parts(*heard)))
    assert out == f"{ALONE}\n"
    assert err.splitlines()[:2] == ["Waiting for the wake word.", "Listening."]


def test_a_reader_is_added_to_a_model_compared_with_tesseract_and_inherited(
    printing, tesseract, model, toy_data, page, tmp_path
):
    first, second = tmp_path / "first", tmp_path / "second"
    ocr = ("--ocr", scans.FONT_FILE, "--ocr-minutes", 0.002)
    _, err = run(*train_arguments(toy_data / "train", first, "--from", model, *ocr))
    assert "Tesseract will be used" in err
    assert ReaderSettings.load(first / READER).prefers_tesseract
    run(*train_arguments(toy_data / "train", second, "--from", first))
    own = [
        {n: m.checksums[n] for n in m.files(READER)} for m in map(Manifest.load, (first, second))
    ]
    assert own[0] == own[1] != {}
    with tilmach.load(second) as translator:
        [response] = translator.recognize(page)
    assert response.page.paragraphs[0].text.split()[0] == SOURCE.split()[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--ocr", "nowhere"), "nowhere does not exist"),
        (("--recordings", "."), "--recordings needs --speech"),
        (("--wake-word", ".", "--other-speech", "."), "--wake-word needs --speech"),
    ],
)
def test_wrong_options_are_refused_before_any_training(
    printing, toy_data, tmp_path, options, message
):
    _, err = run(*train_arguments(toy_data / "train", tmp_path / "out", *options), status=1)
    assert message in err
    assert "Aligning" not in err
