"""Which entry of the memory is used, and when it counts as approved."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.memories import pair, with_memory
from support.toy_corpus import TEST, TRAIN
from tilmach_common.rpc.warnings import kind_name
from tilmach_common.text.context import Context
from tilmach_formats.corpus import read_corpus
from tilmach_formats.tmx import Unit, write_tmx

SENTENCE, NEW = "دوست ناننى كۆردى.", "ئوقۇغۇچى گۈلنى ئالدى."
HUMAN = "友人瞧见面包了！"  # the model says 朋友看见面包。


def ask(translator, text, context="", **options):
    [reply] = translator.translate_batch([text], contexts=[context], **options)
    return reply


def verdict(translator, text, context="", **options):
    reply = ask(translator, text, context, **options)
    if reply.approved:
        assert reply.quality == 100
    elif any(match.percent == 100 for match in reply.matches) and len(text) < 30:
        assert reply.warnings and (reply.quality or 0) < 100
    return reply.text, reply.approved


def test_a_known_sentence_is_approved_in_any_spelling(memory):
    translator = memory(pair(SENTENCE, HUMAN, changed="2026-05-01T08:00:00Z"))
    reply = ask(translator, SENTENCE.replace("نان", "نـان"), alternatives=2, include_systems=True)
    assert (reply.text, reply.approved, reply.alternatives) == (HUMAN, True, [])
    assert reply.systems["morpheme"] == "朋友看见面包。"
    [match] = reply.matches
    assert (match.origin, match.changed) == ("memory.tmx", "2026-05-01T08:00:00Z")
    assert verdict(translator, "Dost nanni kördi.") == (HUMAN, True)
    for options in ({"ignore_memory": True}, {"system": "morpheme"}):
        plain = ask(translator, SENTENCE, **options)
        assert (plain.text, plain.approved, plain.matches) == ("朋友看见面包。", False, [])


def test_a_known_sentence_is_found_inside_a_paragraph(memory):
    text = f"{NEW} {SENTENCE} {NEW}\n\n{SENTENCE}"
    reply = ask(memory(pair(SENTENCE, HUMAN)), text)
    assert reply.text == f"学生购买花。{HUMAN}学生购买花。\n\n{HUMAN}"
    assert not reply.approved
    assert [(text[m.start : m.end], m.approved) for m in reply.matches] == [(SENTENCE, True)] * 2


def test_the_context_chooses_and_another_context_needs_review(memory):
    translator = memory(
        pair("گۈل", "花朵", "plant"), pair("گۈل", "古丽", "name"), pair("نان", "馕", "food")
    )
    assert verdict(translator, "گۈل", "plant") == ("花朵", True)
    assert verdict(translator, "گۈل", "name") == ("古丽", True)
    assert verdict(translator, "گۈل") == ("古丽", False)
    assert verdict(translator, "نان", "colour") == ("馕", False)
    assert verdict(translator, "نان") == ("馕", True)


def test_a_conflict_needs_review_unless_a_key_settles_it(memory):
    translator = memory(
        pair(SENTENCE, "少见", key="1"),
        pair(SENTENCE, HUMAN, key="2"),
        pair(SENTENCE, HUMAN, key="3"),
        pair(SENTENCE, "最后", key="4"),
    )
    assert verdict(translator, SENTENCE) == (HUMAN, False)
    assert verdict(translator, SENTENCE, Context(key="9")) == (HUMAN, False)
    assert verdict(translator, SENTENCE, Context(key="1")) == ("少见", True)


def test_the_newest_decision_wins_over_a_commoner_one(memory):
    old = [pair(SENTENCE, "旧译", changed="2020-01-01T00:00:00Z"), pair(SENTENCE, "旧译")]
    new = pair(SENTENCE, HUMAN, changed="2026-01-01T00:00:00Z")
    assert verdict(memory(new, *old), SENTENCE) == (HUMAN, False)
    assert verdict(memory(new._replace(is_correction=True), *old), SENTENCE) == (HUMAN, True)


def test_a_pair_that_a_program_aligned_needs_review(memory, tmp_path):
    (tmp_path / "a.tmx").write_bytes(
        write_tmx([Unit("ug", "zh", pair(SENTENCE, "对齐", is_aligned=True))])
    )
    [aligned] = read_corpus(tmp_path / "a.tmx", "ug", "zh").pairs
    assert verdict(memory(aligned), SENTENCE) == ("对齐", False)
    assert verdict(memory(pair(SENTENCE, HUMAN), aligned), SENTENCE) == (HUMAN, True)


def test_case_chooses_and_another_case_needs_review(memory):
    translator = memory(pair("5 mW", "5毫瓦"), pair("Su", "水"), pair("su", "清水"))
    assert verdict(translator, "5 mW") == ("5毫瓦", True)
    assert verdict(translator, "5 MW") == ("5毫瓦", False)
    assert [verdict(translator, text) for text in ("Su", "su")] == [("水", True), ("清水", True)]


@pytest.mark.parametrize(
    ("source", "target", "text", "expected"),
    [
        ("30 نان ئالدى", "买了30个馕", "45 نان ئالدى", "买了45个馕"),
        ("3 نان، 7 گۈل", "7朵花和3个馕", "7 نان، 1.5 گۈل", "1.5朵花和7个馕"),
        ("30 نان ئالدى", "买了30个馕", "45 nan aldi", "买了45个馕"),
        ("%(n)s نان ئالدى", "买了%(n)s个馕", "{count} نان ئالدى", "买了{count}个馕"),
        ("%s نى %d دوست ئالدى", "%2$d友购%1$s", "[X0X] نى [X6X] دوست ئالدى", "[X6X]友购[X0X]"),
        ("<b>نان</b>نى ئال", "请购<b>馕</b>", "[X0X]نان[X6X]نى ئال", "请购[X0X]馕[X6X]"),
        ("{Name} نان", "馕：{Name}", "{name} نان", "馕：{name}"),
    ],
)
def test_other_values_are_filled_in_for_review(memory, source, target, text, expected):
    assert verdict(memory(pair(source, target)), text) == (expected, False)


@pytest.mark.parametrize(
    ("source", "target", "text"),
    [
        ("3 نان ئالدى", "买了三个馕", "4 نان ئالدى"),
        ("5 نان، 5 گۈل", "5朵花和5个馕", "2 نان، 3 گۈل"),
        ("5 نان ئالدى", "5月买了5个馕", "6 نان ئالدى"),
        ("5 نان ئالدى", "买了5个馕", "-5 نان ئالدى"),
    ],
)
def test_a_value_is_not_filled_in_by_guessing(memory, source, target, text):
    reply = ask(memory(pair(source, target)), text, include_near_matches=True)
    assert "馕" not in reply.text
    assert [(match.target, match.percent < 100) for match in reply.matches] == [(target, True)]


@settings(max_examples=25)
@given(st.lists(st.integers(0, 10**6), min_size=2, max_size=2), st.booleans())
def test_any_two_numbers_go_to_their_own_places(two_numbers, numbers, in_paragraph):
    text = "{} نان، {} گۈل.".format(*numbers)
    reply = ask(two_numbers, f"{NEW} {text}" if in_paragraph else text)
    assert reply.text.endswith("花{1}朵，馕{0}个。".format(*numbers))
    assert reply.approved == (numbers == [3, 7] and not in_paragraph)


@pytest.fixture(scope="module")
def two_numbers(fixed_model):
    with with_memory(fixed_model, [pair("3 نان، 7 گۈل.", "花7朵，馕3个。")]) as translator:
        yield translator


def test_inline_codes_stand_where_the_person_put_them(memory):
    lone = pair(" نى ئال", "请购 ", html=("<img id=0> نى ئال", "请购<img id=0>"))
    two = "<span id=0>دوست</span> <span id=1>نان</span>."
    swapped = pair(
        "دوست نان.", "馕&友。", html=(two, "<span id=1>馕</span>&amp;<span id=0>友</span>。")
    )
    translator = memory(lone, swapped)
    assert verdict(translator, "<img id=7> نى ئال", html=True) == ("请购<img id=7>", True)
    assert verdict(translator, "<p><img id=7> نى ئال</p>", html=True)[0] == "<p>请购<img id=7></p>"
    assert verdict(translator, " <x/> نى ئال \n<x/> نى ئال") == (" 请购<x/> \n请购<x/>", True)
    linked = '<a href="x">دوست</a> <i>نان</i>.'
    placed = '<i>馕</i>&amp;<a href="x">友</a>。'
    assert verdict(translator, f"<p><b>{linked}</b></p>", html=True) == (
        f"<p><b>{placed}</b></p>",
        True,
    )
    reply = ask(translator, f"<u>{NEW}</u> {linked}", html=True)
    assert reply.text == f"<u>学生购买花。</u>{placed}"
    assert verdict(translator, "دوست نان.") == ("馕&友。", False)


def test_tags_that_the_entry_lacks_are_placed_by_the_machine_and_not_approved(memory):
    translator = memory(pair(SENTENCE, HUMAN))
    text, approved = verdict(translator, SENTENCE.replace("ناننى", "<i>ناننى</i>"))
    assert re.fullmatch("友人瞧(见<i>|<i>见)面包(</i>了！|了</i>！)", text) and not approved
    assert verdict(translator, f"<img id=0> {SENTENCE}", html=True)[1] is False
    assert verdict(translator, f"<b>{SENTENCE}</b>") == (f"<b>{HUMAN}</b>", True)


def test_an_entry_comes_back_with_its_own_spaces_lines_and_frame(memory):
    entries = {
        f"\n  {SENTENCE}\n  {NEW}\n": "\n两句\n合为\n三行 \n",
        "نان: ": "馕：",
        "&نان": "馕(&N)",
        "1. نان\tگۈل": "一、馕\t花",
    }
    translator = memory(*(pair(*item) for item in entries.items()))
    for source, target in entries.items():
        assert verdict(translator, source) == (target, True)
    assert verdict(translator, "  نان:\n&نان") == ("  馕：\n馕(&N)", True)
    assert verdict(translator, f"{SENTENCE} {NEW}") == ("两句 合为 三行", True)


def test_a_marker_leaves_a_sentence_approved_and_an_access_key_does_not(memory):
    translator = memory(pair("نان", "馕"))
    assert verdict(translator, "2) نان") == ("2) 馕", True)
    assert verdict(translator, "نان...") == ("馕...", False)
    assert verdict(translator, "نان(&N)") == ("馕(&N)", False)


def test_an_entry_that_would_break_a_program_is_not_used(memory):
    form = "form 0 of: %(n)s نان"
    translator = memory(pair("1 نان", "%(n)s个馕", form), pair("%(name)s گۈل", "鲜花"))
    assert "%" not in translator.translate("1 نان")
    assert verdict(translator, "1 نان", form) == ("%(n)s个馕", True)
    reply = ask(translator, "%(name)s گۈل")
    assert "%(name)s" in reply.text and not reply.approved


def test_an_entry_with_another_number_is_used_with_a_warning(memory):
    reply = ask(memory(pair("500 نان", "50个馕")), "500 نان")
    assert (reply.text, reply.approved) == ("50个馕", False)
    assert list(map(kind_name, reply.warnings)) == ["number"]


def test_an_approved_translation_that_goes_against_the_glossary_gets_a_warning(memory):
    translator = memory(pair(SENTENCE, HUMAN))
    reply = ask(translator, SENTENCE, glossary={"نان": "馕", "دوست": "友人"})
    assert (reply.text, reply.approved) == (HUMAN, True)
    assert [(kind_name(w), SENTENCE[w.start : w.end]) for w in reply.warnings] == [
        ("term_not_used", "ناننى")
    ]


def test_a_filled_in_match_gives_way_to_the_glossary(memory):
    reply = ask(memory(pair("3 نان", "3个面饼")), "4 نان", glossary={"نان": "馕"})
    assert "馕" in reply.text and not reply.matches


@pytest.mark.parametrize(
    ("target", "expected"), [("zh-Hant", "羣組裏"), ("zh-TW", "群組裡"), ("zh_HK", "羣組裏")]
)
def test_traditional_chinese_is_written_as_its_region_writes_it(memory, target, expected):
    translator = memory(pair("نان", "群组里"), target=target)
    assert verdict(translator, "نان") == (expected, False)
    reply = ask(translator, NEW, glossary={"گۈل": "台北里長", "ئوقۇغۇچى": "学员"})
    assert reply.text == "學員購買台北里長。"


def test_near_matches_are_offered_and_not_used(memory):
    translator = memory(pair(SENTENCE, HUMAN))
    reply = ask(translator, "دوست ناننى ئالدى.", include_near_matches=True)
    assert reply.text == "朋友购买面包。"
    # 15 of each key's 18 characters are shared.
    assert [(match.source, match.percent) for match in reply.matches] == [(SENTENCE, 83)]
    assert not ask(translator, NEW, include_near_matches=True).matches


def test_training_keeps_every_pair_held_out_ones_too(embedded):
    replies = embedded.translate_batch([source for source, _ in [*TRAIN, TEST[0]]])
    assert [each.approved for each in replies] == [True] * len(TRAIN) + [False]
