"""Awkward text, through the whole pipeline."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.toy_corpus import TEST
from tilmach_common.v1 import common_pb2 as common

SYSTEMS = ["word", "stem", "morpheme", "subword", "combined"]
SENTENCE = "دوست ناننى كۆردى."


def test_pasted_and_padded_spellings_translate_as_the_plain_one(embedded):
    pasted = "\ufea9\ufeed\ufeb3\ufe96\u00a0نانـــنى\u200e كۆ\u200bردى."
    assert embedded.translate(pasted) == embedded.translate(SENTENCE)


@pytest.mark.parametrize("system", SYSTEMS)
@pytest.mark.parametrize(
    "text", ["[]", "(((", "|||", "<s>", "</s>", "&", "+", "🙂", "👨\u200d👩\u200d👧"]
)
def test_symbols_are_ordinary_text(embedded, system, text):
    assert embedded.translate(text, system=system) == text
    around = embedded.translate(f"دوست {text} ناننى كۆردى.", system=system)
    assert sorted(c for c in around if c in text) == sorted(text)


def test_a_word_after_a_plus_is_not_a_suffix(embedded):
    assert "+" in embedded.translate("نان +لار", system="morpheme")


@pytest.mark.parametrize("system", SYSTEMS)
@pytest.mark.parametrize(
    "span", ["%1$s", "{name}", "https://a.example/b?c=1", "a@b.example", "3.14", "YouTube"]
)
def test_placeholders_numbers_and_names_appear_once_unchanged(embedded, system, span):
    for text in (
        f"دوست {span} ناننى كۆردى.",
        f"دوست {span}نى كۆردى." if span == "YouTube" else span,
    ):
        assert embedded.translate(text, system=system).count(span) == 1


KINDS = [
    "%s",
    "%-10.2f",
    "%zu",
    "%'d",
    "%(n)d",
    "%2$s",
    "%1",
    "%L2",
    "%%",
    "{}",
    "{0}",
    "{a.b[0]!r:>8}",
    "{{user}}",
    "${HOME}",
    "#{x}",
    "%{count}",
    "$name",
    "&amp;",
    "&#160;",
    "1,000.5",
    "2027-01-05",
    "1/2",
    "12:30",
    "50%",
    "www.a.example/x_(y)",
    "<br/>",
    "<0>",
]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(KINDS), min_size=1, max_size=3, unique=True), st.randoms())
def test_every_kind_of_placeholder_survives_anywhere(embedded, spans, random):
    words = SENTENCE.split()
    for span in spans:
        words.insert(random.randrange(len(words)), span)
    output = embedded.translate(" ".join(words))
    for span in sorted(spans, key=len, reverse=True):
        assert span in output
        output = output.replace(span, "", 1)
    assert not any(character.isascii() for character in output.replace(" ", ""))


def test_blank_text_and_line_breaks(embedded):
    one = embedded.translate(SENTENCE)
    texts = ["", " \t\u200b", f"\n{SENTENCE}\r\n \n{SENTENCE}\n"]
    assert [t.text for t in embedded.translate_batch(texts)] == ["", "", f"\n{one}\r\n\n{one}\n"]


def test_nothing_moves_across_the_end_of_a_sentence(embedded):
    first, second = embedded.translate("دوست ناننى كۆردى. دوختۇر گۈلنى ئالدى.").split("。")[:2]
    assert "面包" in first
    assert "花" in second


def test_five_thousand_words_with_no_full_stop_are_all_translated(embedded):
    [reply] = embedded.translate_batch(["دوست ناننى كۆردى 7 " * 1250], include_tokens=True)
    assert reply.text.count("7") == 1250
    assert reply.text.count("面包") > 1100
    assert "unk" not in reply.text
    # No piece is long, so the time is linear in the text.
    assert sum(len(sentence.source) for sentence in reply.sentences) == 5000
    assert max(len(sentence.source) for sentence in reply.sentences) <= 80


@pytest.mark.parametrize("text", ["Dost nanni kördi.", "Дост нанни көрди."])
def test_other_uyghur_scripts_are_converted_and_the_reply_says_so(embedded, text):
    [reply] = embedded.translate_batch([text])
    assert reply.text == embedded.translate(SENTENCE)
    assert [notice.kind for notice in reply.notices] == [common.NOTICE_KIND_SCRIPT_CONVERTED]


@pytest.mark.parametrize("text", ["Hello there", "Γεια σου"])
def test_another_language_is_not_copied_silently(embedded, text):
    [reply] = embedded.translate_batch([text])
    assert sorted(reply.text.split()) == sorted(text.split())
    assert [notice.kind for notice in reply.notices] == [common.NOTICE_KIND_SCRIPT_UNKNOWN]


@settings(max_examples=60)
@given(st.lists(st.text(max_size=8) | st.sampled_from(TEST[0][0].split()), max_size=8))
def test_any_text_is_translated_and_keeps_its_lines(embedded, parts):
    text = " ".join(parts)
    assert embedded.translate(text).count("\n") == text.count("\n")
