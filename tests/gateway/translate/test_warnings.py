"""Warnings and the quality score, through each interface."""

import json
from pathlib import Path

import httpx
import polib
import pytest
from lxml import etree

import tilmach
from support.processes import run, train_arguments
from support.toy_corpus import TRAIN, write_corpus
from tilmach_common.rpc.warnings import kind_name

KNOWN, APPROVED = TRAIN[0]
NAME = "ئايگۈل"
GOOD, DOUBTFUL = "دوست ناننى كۆردى", f"{NAME} ناننى كۆردى"


def warned(translator, text, **options):
    [reply] = translator.translate_batch([text], **options)
    return [(kind_name(w), text[w.start : w.end]) for w in reply.warnings]


def test_an_unknown_name_is_copied_by_every_system_and_warned_of(embedded, remote):
    for translator in (embedded, remote):
        [reply] = translator.translate_batch([DOUBTFUL], include_systems=True)
        assert all(NAME in text for text in (reply.text, *reply.systems.values()))
        assert warned(translator, DOUBTFUL) == [("unknown_word", NAME)]
        assert warned(translator, GOOD) == []


def test_a_capitalised_name_is_not_read_as_a_short_word_with_a_suffix(english):
    assert "Keyes" in english.translate("Delete old Keyes file")


def test_spans_count_in_the_text_as_it_was_sent(embedded):
    assert warned(embedded, f"{GOOD}\n1. 🙂\t<b>{DOUBTFUL}</b>") == [("unknown_word", NAME)]
    assert warned(embedded, f"<p>&amp; {DOUBTFUL}</p>", html=True) == [("unknown_word", NAME)]


def test_negation_is_kept_where_the_model_can_and_warned_of_where_it_cannot(embedded, english):
    assert "mayın" in english.translate("Never print old page.")
    assert ("lost_negation", "Couldn't") in warned(english, "Couldn't open old page")
    assert ("lost_negation", "كۆرمىدى") in warned(embedded, "دوست ناننى كۆرمىدى")


def test_json_lines(model):
    lines = f"{KNOWN}\n{DOUBTFUL}\n\n"
    output, _ = run("translate", "--model", model, "--json", stdin=lines)
    known, doubtful, empty = map(json.loads, output.splitlines())
    assert known == {"text": APPROVED, "quality": 100, "warnings": [], "approved": True}
    assert 0 <= doubtful["quality"] <= 100
    assert not doubtful["approved"]
    assert [(w["kind"], w["start"], w["end"]) for w in doubtful["warnings"]] == [
        ("unknown_word", 0, len(NAME))
    ]
    assert empty["text"] == ""


def test_standard_error_gives_places_and_not_the_users_words(model):
    _, messages = run("translate", "--model", model, stdin=f"{DOUBTFUL}\n")
    assert f"characters 1-{len(NAME)}" in messages
    assert NAME not in messages


def test_http_details(gateway, embedded):
    request = {"q": DOUBTFUL, "source": "ug", "target": "zh", "details": True}
    details = httpx.post(
        f"http://{gateway['http']}/translate", json=request, trust_env=False
    ).json()["details"]
    assert [warning["kind"] for warning in details["warnings"]] == ["unknown_word"]
    assert details["quality"] == pytest.approx(embedded.translate_batch([DOUBTFUL])[0].quality)


def translated_file(model, path, text, *options):
    path.write_text(text, encoding="utf-8")
    return run("translate", "--model", model, path, *options)[0]


CATALOGUE = f'msgid "{KNOWN}"\nmsgstr ""\n\n# mine\nmsgid "{DOUBTFUL}"\nmsgstr ""\n'
XLIFF_1 = f"""<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">
<file source-language="ug"><body><trans-unit id="a"><source>{KNOWN}</source></trans-unit>
<trans-unit id="b"><source>{DOUBTFUL}</source></trans-unit></body></file></xliff>"""
XLIFF_2 = f"""<xliff version="2.0" srcLang="ug" xmlns="urn:oasis:names:tc:xliff:document:2.0">
<file id="f"><unit id="a"><segment><source>{KNOWN}</source></segment></unit>
<unit id="b"><segment><source>{DOUBTFUL}</source></segment></unit></file></xliff>"""


def test_a_catalogue_carries_them_in_comments(model, tmp_path):
    known, doubtful = polib.pofile(translated_file(model, tmp_path / "a.po", CATALOGUE))
    mine, quality, warning = doubtful.tcomment.splitlines()
    assert (known.tcomment, mine) == ("", "mine")
    assert quality.startswith("Tilmach: quality ")
    assert warning.startswith("Tilmach: unknown_word: ")
    assert warning.endswith(f"({NAME})")


@pytest.mark.parametrize("text", [XLIFF_1, XLIFF_2], ids=["1.2", "2.0"])
def test_xliff_carries_them_in_notes(model, tmp_path, text):
    root = etree.fromstring(translated_file(model, tmp_path / "a.xlf", text).encode())
    notes = [note.text.split()[0] for note in root.iterfind(".//*[@id='b']//{*}note")]
    assert notes == ["quality", "unknown_word:"]
    assert root.find(".//*[@id='a']//{*}note") is None


def test_min_quality_leaves_weaker_entries_of_a_catalogue_empty(model, tmp_path):
    output = translated_file(model, tmp_path / "a.po", CATALOGUE, "--min-quality", 100)
    assert [(e.msgstr, e.fuzzy) for e in polib.pofile(output)] == [(APPROVED, False), ("", False)]


@pytest.mark.parametrize("text", [XLIFF_1, XLIFF_2], ids=["1.2", "2.0"])
def test_min_quality_leaves_weaker_units_empty(model, tmp_path, text):
    output = translated_file(model, tmp_path / "a.xlf", text, "--min-quality", 100)
    root = etree.fromstring(output.encode())
    assert [target.text for target in root.iter("{*}target")] == [APPROVED]
    _, weak = root.iter("{*}source")
    assert weak.getparent().get("state") is None


def test_a_plural_is_written_whole_or_not_at_all(model, tmp_path):
    plural = f'msgid "{KNOWN}"\nmsgid_plural "{DOUBTFUL}"\nmsgstr[0] ""\nmsgstr[1] ""\n'
    [entry] = polib.pofile(translated_file(model, tmp_path / "a.po", plural, "--min-quality", 100))
    assert entry.msgstr_plural == {0: ""}  # Chinese has one form


@pytest.mark.parametrize("version", [1, 2])
def test_an_old_model_warns_and_a_new_version_of_it_predicts_quality(version, tmp_path):
    old = Path(__file__).parents[2] / "data" / f"format-{version}"
    with tilmach.load(old) as translator:
        assert warned(translator, DOUBTFUL) == [("unknown_word", NAME)]
        assert not translator.translate_batch([GOOD])[0].HasField("quality")
    corpus = write_corpus(tmp_path / "train", TRAIN[:60])
    run(*train_arguments(corpus, tmp_path / "new", "--from", old))
    with tilmach.load(tmp_path / "new") as translator:
        [reply] = translator.translate_batch([GOOD])
    assert reply.text == "朋友看见面包"
    assert reply.quality > 50
