"""Corrections: how they are stored, found, replaced and withdrawn, in either database."""

import json

import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from support.corrections import FIRST, SECOND, THIRD, stored, verdict
from support.memories import pair, with_memory
from support.processes import run
from tilmach_common.errors import InvalidInputError, NotFoundError
from tilmach_common.text.context import Context
from tilmach_formats.corpus import read_corpus


@pytest.fixture
def memory_state(any_state):
    return any_state


def test_a_correction_wins_until_it_is_replaced_or_withdrawn(memory):
    translator = memory(pair(FIRST, "旧译。"), pair(FIRST, "另一个旧译。"))
    [correction] = translator.add_correction(FIRST, "甲。")
    assert verdict(translator, FIRST) == ("甲。", True)
    assert translator.replace_correction(correction.id, "乙。").id == correction.id
    translator.add_correction(f" {FIRST.replace('نان', 'نـان')}", "机密。")
    assert [each.target for each in translator.corrections()] == ["机密。"]
    assert translator.withdraw_correction(correction.id).target == "机密。"
    assert verdict(translator, FIRST) == ("另一个旧译。", False)
    with pytest.raises(NotFoundError):
        translator.withdraw_correction(correction.id)


@pytest.mark.parametrize(
    ("target", "typed"),
    [
        ("zh", "按<Enter>键"),
        ("zh", "a < b & “c” 臺"),
        ("zh-TW", "台北的群組"),
        ("zh-Hant", "面 里"),
    ],
)
def test_a_correction_comes_back_exactly_as_it_was_typed(memory, target, typed):
    translator = memory(target=target)
    translator.add_correction(FIRST, typed)
    assert verdict(translator, FIRST) == (typed, True)
    assert translator.translate(f"{SECOND} {FIRST}").endswith(typed)


def test_what_looks_like_a_tag_stays_text_in_html(memory):
    translator = memory()
    translator.add_correction(FIRST, "按<Enter>键")
    [reply] = translator.translate_batch([f"<p>{FIRST}</p>"], html=True)
    assert reply.text == "<p>按&lt;Enter&gt;键</p>"


def test_a_traditional_correction_is_only_for_traditional_chinese(memory):
    memory(target="zh-TW").add_correction(FIRST, "繁體。")
    assert verdict(memory(), FIRST) == ("朋友看见面包。", False)
    memory().add_correction(FIRST, "简体。")
    assert verdict(memory(target="zh-TW"), FIRST) == ("繁體。", True)


@pytest.mark.parametrize(
    ("source", "target", "reason"),
    [
        ("%(name)s نان", "馕", "missing"),
        ("نان", "{0}馕", "placeholder"),
        ("%s نان %d", "%d馕%s", "missing"),
        ("<b>نان</b>", "<b></b>", "no words"),
        (f"{FIRST}\n{SECOND}", "一行", "as many lines"),
        (f"{FIRST}\n{FIRST}", "甲\n乙", "occurs twice"),
        (f"{FIRST}\n{{n}} نان", "甲\n乙", "missing"),
        ("نان", "馕\x01", "control"),
        (" ", " ", "needs a source"),
    ],
)
def test_a_broken_correction_is_refused_whole(memory, source, target, reason):
    translator = memory()
    with pytest.raises(InvalidInputError, match=reason):
        translator.add_correction(source, target)
    assert stored(translator) == []


def test_only_the_sentences_that_were_edited_are_stored(memory):
    translator, text = memory(), f"{FIRST} {SECOND}\n\n{THIRD}"
    shown = translator.translate(text)
    translator.add_correction(text, shown.replace("学生购买花", "学员买了花"), original=shown)
    assert stored(translator) == [(SECOND, "学员买了花。")]
    assert verdict(translator, text) == (shown.replace("学生购买花", "学员买了花"), False)
    confirmed = translator.translate(text)
    translator.add_correction(text, confirmed, original=confirmed)
    assert verdict(translator, text) == (confirmed, True)
    assert len(stored(translator)) == 3


@pytest.mark.parametrize(
    ("source", "target", "count"),
    [
        (f"{FIRST} {SECOND}", "友人见馕。学员买花。", 2),
        (f"1. {FIRST} {SECOND}", "1. 友人见馕。学员买花。", 2),
        (f"{FIRST} {SECOND}", "友人见馕，学员买花。", 1),
        (f"{FIRST} {SECOND}", "是。友人瞧见了那个馕，而学员去买了许多的花。", 1),
        (f"{FIRST} {SECOND}", "友人见馕？学员买花。", 1),
        (f"{FIRST} Dr. Li. {SECOND}", "友人见馕。李博士。他在。学员买花。", 1),
        (f"{FIRST} 7 {SECOND}", "7名学员买花。友人见馕。", 1),
        (f"<b>{FIRST} {SECOND}</b>", "<b>友人见馕。学员买花。</b>", 1),
        (f"{FIRST} {SECOND}\tنان", "友人见馕。学员买花。\t馕", 1),
    ],
)
def test_a_line_is_cut_only_where_its_sentences_clearly_pair_up(memory, source, target, count):
    translator = memory()
    assert len(translator.add_correction(source, target)) == count
    assert verdict(translator, source) == (target, True)


def test_a_later_correction_of_a_sentence_reaches_the_paragraphs_that_hold_it(memory):
    paragraph, merged = f"{FIRST} {SECOND}", f"{SECOND} {THIRD}"
    translator = memory(pair(paragraph, "友人见馕。学员买花。"))
    translator.add_correction(merged, "学员买花，大夫见书。")
    [fix] = translator.add_correction(SECOND, "学徒买花。")
    assert verdict(translator, paragraph) == ("友人见馕。学徒买花。", True)
    assert verdict(translator, merged) == ("学徒买花。医生看见书。", False)
    translator.withdraw_correction(fix.id)
    assert verdict(translator, merged) == ("学员买花，大夫见书。", True)


def test_a_paragraph_that_was_replaced_does_not_come_back(memory):
    paragraph = f"{FIRST} {SECOND}"
    translator = memory(pair(paragraph, "旧的甲句。旧的乙句。"))
    translator.add_correction(paragraph, "合为一句。")
    translator.add_correction(SECOND, "学徒买花。")
    assert verdict(translator, paragraph) == ("朋友看见面包。学徒买花。", False)


def test_a_correction_that_may_be_meant_for_another_use_needs_review(memory):
    uses = pair("گۈل", "花朵", key="1"), pair("گۈل", "古丽", key="2"), pair("نان", "馕", "food")
    translator = memory(*uses, pair(FIRST, "未来。", changed="2999-01-01T00:00:00Z"))
    translator.add_correction(f"گۈل\nنان\n{FIRST}", "鲜花\n烤馕\n现在。")
    assert verdict(translator, "گۈل") == ("鲜花", True)
    assert verdict(translator, "گۈل", Context(key="2")) == ("鲜花", False)
    assert verdict(translator, "نان", "food") == ("馕", False)
    assert verdict(translator, FIRST) == ("现在。", True)


def test_a_correction_is_filled_in_offered_and_kept_to_its_context(memory):
    translator = memory(pair("گۈل", "花朵", "plant"))
    translator.add_correction("دوست 30 نان ئالدى.", "友人买了30个馕。")
    translator.add_correction("گۈل", "古丽", context="name")
    assert verdict(translator, "دوست 45 نان ئالدى.") == ("友人买了45个馕。", False)
    [reply] = translator.translate_batch(["دوست 30 گۈل ئالدى."], include_near_matches=True)
    assert [(match.correction, match.percent < 100) for match in reply.matches] == [(True, True)]
    assert [verdict(translator, "گۈل", name)[0] for name in ("name", "plant")] == ["古丽", "花朵"]


def test_pages_list_each_correction_once_and_search_finds_either_side(memory):
    translator = memory()
    lines = [(f"{number} نان", f"{number}个馕") for number in range(1_005)]
    translator.add_correction(*map("\n".join, zip(*lines, strict=True)))
    assert stored(translator) == sorted(lines)
    for search in ("1004 نان", "1004个"):
        assert [each.target for each in translator.corrections(search=search)] == ["1004个馕"]
    assert list(translator.corrections(search="%")) == []


def test_an_exported_correction_wins_in_the_next_model_until_it_is_withdrawn(
    memory, fixed_model, any_state, tmp_path
):
    old = [pair(FIRST, "旧译。")] * 2
    [correction] = memory(*old).add_correction(FIRST, "按<Enter>键。")
    (tmp_path / "export.tmx").write_text(run("corrections", "--state", any_state)[0])
    pairs = *read_corpus(tmp_path / "export.tmx", "ug", "zh").pairs, *old
    with with_memory(fixed_model, pairs) as without_state:
        assert verdict(without_state, FIRST) == ("按<Enter>键。", True)
    retrained = memory(*pairs)
    retrained.withdraw_correction(correction.id)
    assert verdict(retrained, FIRST) == ("旧译。", True)


def test_the_command_adds_replaces_and_withdraws(fixed_model, any_state):
    place = ("--model", fixed_model, "--state", any_state)
    added = json.loads(run("corrections", "add", "نان", "馕", "--context", "food", *place)[0])
    assert (added["source_language"], added["context"]) == ("ug", "food")
    replaced = run("corrections", "replace", added["id"], "烤馕", *place[2:])[0]
    assert json.loads(replaced)["target"] == "烤馕"
    run("corrections", "withdraw", added["id"], *place)
    assert run("corrections", "list", *place)[0] == ""


SOURCE_BITS = [FIRST, "نان", "گۈل", "30", "%s", "{n}", "<b>", "</b>", "<br/>", "&", "«", "»", "1."]
TARGET_BITS = ["甲", "乙。", "A b", "<Enter>", "</b>", "&amp;", "（", "'", "7", " ", "\t", "*"]


@pytest.fixture(scope="module")
def lasting(fixed_model, tmp_path_factory):
    with with_memory(fixed_model, [], state=tmp_path_factory.mktemp("state")) as translator:
        yield translator


@settings(max_examples=150)
@given(
    st.lists(st.sampled_from([*SOURCE_BITS, " ", " ", " ", "\t", "...", "**"]), max_size=7),
    st.lists(st.sampled_from(TARGET_BITS), max_size=5),
)
def test_any_correction_that_is_accepted_is_returned(lasting, source_bits, target_bits):
    source = f"دوست {''.join(source_bits)}".strip()
    copied = [bit for bit in source_bits if bit[0] in "%{<"]
    target = f"丙{''.join(target_bits)} {' '.join(copied)}".strip()
    try:
        corrections = lasting.add_correction(source, target)
    except InvalidInputError:
        reject()
    texts = [source, f"{source}\n{source}", f"  {source} "]
    replies = ["".join(reply.text.split()) for reply in lasting.translate_batch(texts)]
    for correction in corrections:
        lasting.withdraw_correction(correction.id)
    assert replies == ["".join(target.split()) * count for count in (1, 2, 1)]
