"""Atoms, zones and the frame, through the whole pipeline. The sentences are model-written."""

import re
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tilmach
from insertions import Case, make_case
from support.toy_corpus import TEST, TRAIN, interface_strings
from tilmach_common.v1 import common_pb2 as common

WHO, WHAT, DOES = "دوست", "ناننى", "كۆردى"
SENTENCE, TRANSLATION = f"{WHO} {WHAT} {DOES}.", "朋友看见面包。"
seeds = st.integers(0, 10**9)


def everyones(translator, text):
    """The vote's translation, and then each system's."""
    [reply] = translator.translate_batch([text], include_systems=True, ignore_memory=True)
    # The stem system cannot see whether a noun is plural.
    texts = (t.replace("这些", "") if name == "stem" else t for name, t in reply.systems.items())
    return [reply.text, *texts]


def machine(translator, text, **options):
    return translator.translate_batch([text], ignore_memory=True, **options)[0].text


def assert_only_addition(text, addition):
    assert addition in text
    assert re.fullmatch("朋友在?看见面包。", text.replace(addition, "", 1))


@pytest.fixture(scope="module", params=["format-1", "format-2", "current"])
def any_model(request, model):
    """The second has an attention model among its systems."""
    stored = Path(__file__).parents[2] / "data" / request.param
    with tilmach.load(model if request.param == "current" else stored) as translator:
        yield translator


@settings(max_examples=120)
@given(seeds)
def test_generated_structure_survives_in_every_system(any_model, seed):
    random = Random(seed)
    case = make_case(random.choice(TEST)[0], random)
    assert {text: f for text in everyones(any_model, case.text) if (f := case.fault(text))} == {}


@settings(max_examples=120)
@given(seeds)
def test_generated_structure_survives_within_one_script(english, seed):
    random = Random(seed)
    case = make_case(random.choice(interface_strings())[0], random)
    assert {text: f for text in everyones(english, case.text) if (f := case.fault(text))} == {}


@pytest.mark.parametrize(
    ("translation", "fault"),
    [
        ("- 看%s（书 a.py）%d", None),
        ("看- %s（书 a.py）%d", "marker"),
        ("- 看%s（书 a。py）%d", "atom"),
        ("- 看%d（书 a.py）%s", "order"),
        ("- 看%s）书 a.py（%d", "unbalanced"),
        ("- 看%s（书）a.py %d", "pair"),
        ("- 看%s（书 a.py）%d {n}", "invented placeholder"),
        ("- %s（a.py）%d", "no words"),
    ],
)
def test_the_judge_sees_each_kind_of_fault(translation, fault):
    atoms, pair = ["%s", "%d", "a.py"], ("(", "a.py", ")")
    case = Case("- see %s (book a.py) %d", "- ", atoms, atoms[:2], [pair])
    assert case.fault(translation) == fault


@pytest.mark.parametrize(
    "atom",
    [
        *(
            "notes.txt",
            "sub.example.org",
            "1.0.0-rc2",
            "LEVEL=3",
            "Alt+F4",
            "Shift-Tab",
            "--dry-run",
        ),
        *(
            "~/.config/a.toml",
            "%m",
            "&lt;i&gt;",
            "%<PRIu32>",
            "Alt+/",
            "Ctrl + Z",
            "⇧⌘N",
            "scan (2).png",
            "H₂O",
            "(020) 555-0100",
            "15٪",
            "\u2068{x}\u2069",
            "C++",
            "$HOME",
            "#42",
            "`a b`",
            "macro:///[A.B]",
        ),
        *("-0.5", "12 345 678", "−7 °C", "%d:%d", "3/4", "m²", "Open Source Code", "X Y Co., Ltd."),
    ],
)
def test_an_atom_stays_whole(embedded, atom):
    for text in everyones(embedded, f"{WHO} {atom} {WHAT} {DOES}."):
        assert_only_addition(text, atom)


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("نان34", ["面包", "34"]),
        ("ZIPنان", ["ZIP", "面包"]),
        ("نان<sup>7</sup>", ["面包", "<sup>7</sup>"]),
    ],
)
def test_a_change_of_script_is_a_boundary(embedded, text, parts):
    translation = machine(embedded, text)
    assert all(part in translation for part in parts)


def test_links_that_touch_keep_their_own_words(embedded):
    html = '<a href="1">قەلەم</a><a href="2">گۈل</a><a href="3">كىتاب</a>'
    links = re.findall(r'<a href="(.)">(.*?)</a>', machine(embedded, html, html=True))
    assert dict(links) == {"1": "钢笔", "2": "花", "3": "书"}


@pytest.mark.parametrize("text", ["2023年7月9日，他来了。", "It works, and (mostly) well."])
def test_a_paragraph_in_another_language_is_left_alone(embedded, text):
    assert machine(embedded, f"{SENTENCE}\n{text}") == f"{TRANSLATION}\n{text}"


def test_the_target_language_is_known_by_its_words_in_one_script(english):
    [reply] = english.translate_batch(["Dosya yeni, sayfa eski."])
    assert reply.text == "Dosya yeni, sayfa eski."
    assert [notice.kind for notice in reply.notices] == [common.NOTICE_KIND_TARGET_LANGUAGE]


@pytest.mark.parametrize(
    ("marks", "written"),
    [
        ("«|»", "“|”"),
        ("(|)", "（|）"),
        ("(«|»)", "（“|”）"),
        ("«‹|›»", "“‘|’”"),
        *(
            (m, m)
            for m in (
                "__|__",
                "♪ | ♪",
                "<b>{\\u1}|{\\u0}</b>",
                "[|](a.html)",
                "[|][ref]",
                "[i]|[/i]",
                "<size=9>|</size>",
                "&quot;|&quot;",
            )
        ),
    ],
)
def test_a_pair_stays_around_its_word_in_the_targets_style(embedded, marks, written):
    for text in everyones(embedded, f"{WHO} {marks.replace('|', WHAT)} {DOES}."):
        assert written.replace("|", "面包") in text


@pytest.mark.parametrize(
    "frame", ["7. |", "2.4 |", "b) |", "▪ |", "  - [x] |", "|\t|", "### |", "\t\t|"]
)
def test_the_frame_stays_where_it_is_and_the_memory_matches_behind_it(embedded, frame):
    source, target = TRAIN[0]
    [reply] = embedded.translate_batch([frame.replace("|", source)])
    assert (reply.text, reply.approved) == (frame.replace("|", target), True)


def test_a_first_number_with_a_scale_word_or_unit_is_not_a_marker(embedded):
    assert "150万" in machine(embedded, f"1.5 مىليون {WHAT}")
    assert machine(embedded, f"- 1.5 مىليون {WHAT}").startswith("- ")
    assert "1.5 kg" in machine(embedded, f"1.5 kg {WHAT} {DOES}")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Old file: %s", "Eski dosya: %s"),
        ("-p    Print old page", "-p    Eski sayfa yazdır"),
        ("Save old file\\nOpen new page", "Eski dosya kaydet\\nYeni sayfa aç"),
        ("Open <old file>", "<Eski dosya> aç"),
        ("Open old file&hellip;", "&hellip;"),
    ],
)
def test_the_layout_of_an_interface_string_stays(english, text, expected):
    assert expected.lower() in machine(english, text).lower()


def test_an_ellipsis_is_not_three_full_stops(embedded):
    assert machine(embedded, f"{WHO} {WHAT} {DOES}...") == "朋友看见面包..."


def test_punctuation_is_not_added_to_a_source_that_has_none(embedded):
    assert set(everyones(embedded, f"{WHO} {WHAT} {DOES}")) == {"朋友看见面包"}


@pytest.mark.parametrize("text", ["One apple", "Sell one apple", "one", "Primary"])
def test_the_corpus_lends_no_placeholder_or_bracket(english, text):
    for translation in everyones(english, text):
        assert re.fullmatch(r"[\w ]+", translation)


@pytest.mark.parametrize(
    ("text", "expected"),
    [("_Save", "_Kaydet"), ("&Print", "&Yazdır"), ("Se&ll", "&Sat"), ("De&lete", "Si&l")],
)
def test_a_word_with_an_access_key_is_translated_and_keeps_one(english, text, expected):
    assert machine(english, text) == expected


def test_an_icu_message_gets_the_targets_plural_categories(embedded, english):
    assert machine(english, "{n, plural, one {# file} other {# new file}}").lower() == (
        "{n, plural, one {# dosya} other {# yeni dosya}}"
    )
    message = "{n, plural, =0 {گۈل} one {# نان} other {# قەلەم}}"
    assert re.fullmatch(
        r"{n, plural, =0 {花} other {(#.*钢笔|.*钢笔#)}}", machine(embedded, message)
    )


def test_a_full_stop_stays_outside_a_last_tag(any_model):
    for text in everyones(any_model, "دوختۇر بازاردا <b>كىتابلارنى</b> ئالدى."):
        assert "。</b>" not in text


def test_a_tag_covers_a_whole_chinese_word(embedded):
    assert "<b>看见</b>" in machine(embedded, f"{WHO} {WHAT} <b>{DOES}</b>.")


@pytest.mark.parametrize(
    ("value", "written"),
    [
        ("2031-يىلى 11-ئاينىڭ 3-كۈنى", "2031年11月3日"),
        ("1998-يىلى 2-ئاي", "1998年2月"),
        ("3.5 مىليون", "350万"),
        ("2 مىليارد 40 مىليون", "20.4亿"),
        ("7 مىڭ 250", "7250"),
    ],
)
def test_dates_and_large_numbers_are_written_as_the_target_writes_them(embedded, value, written):
    for text in everyones(embedded, f"{WHO} {value} {WHAT} {DOES}."):
        assert_only_addition(text, written)
