"""Completion through the Python client. The toy grammar says what the right translation is."""

import html
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tilmach
from support.processes import run, train_arguments
from support.toy_corpus import TEST, TRAIN, write_corpus
from tilmach_common.errors import InvalidInputError

SOURCE, TARGET = "ئوقۇغۇچى بازاردا گۈللارنى ئالدى.", "学生在市场购买这些花。"
OTHER, ITS_TARGET = "دوختۇر گۈلنى كۆردى.", "医生看见花。"


@pytest.fixture
def learning(model, tmp_path):
    with tilmach.load(model, state=tmp_path) as translator:
        yield translator


def first(translator, text, prefix, **options):
    return prefix + translator.complete(text, prefix, **options)[0]


def test_every_prefix_of_a_right_translation_is_completed_to_it(embedded):
    for source, target in TEST[:10]:
        for size in range(len(target)):
            assert first(embedded, source, target[:size]) == target


def test_nothing_follows_a_whole_translation_or_an_empty_text(embedded):
    assert embedded.complete(SOURCE, TARGET) == []
    assert embedded.complete("", "") == embedded.complete(" ", "学生") == []


def test_another_word_order_leaves_what_is_not_yet_translated(tmp_path):
    def place_first(target):
        return re.sub("^(..)(在..)", r"\2\1", target)

    pairs = [(s, place_first(t) if i % 5 == 0 else t) for i, (s, t) in enumerate(TRAIN)]
    corpus = write_corpus(tmp_path / "train", pairs)
    run(*train_arguments(corpus, tmp_path / "model", "--granularity", "word"))
    with tilmach.load(tmp_path / "model") as translator:
        assert translator.translate(SOURCE) == TARGET
        assert first(translator, SOURCE, "在市") == "在市场学生购买这些花。"


def test_a_wording_that_no_system_knows_is_gone_on_from(embedded):
    assert first(embedded, SOURCE, "那位同学在市").endswith("在市场购买这些花。")
    assert first(embedded, SOURCE, "🙂 qwerty ").endswith("购买这些花。")


def test_completions_differ_and_are_as_many_as_asked_for_at_most(embedded):
    assert len(embedded.complete(SOURCE, "那", count=1)) == 1
    several = embedded.complete(SOURCE, "那", count=5)
    assert 1 < len(set(several)) == len(several) <= 5


def test_half_a_word_is_finished_in_the_typed_case(english):
    assert first(english, "Delete old page", "Eski sa") == "Eski sayfa sil"
    assert first(english, "Delete old page", "Eski sayfa") == "Eski sayfa sil"
    assert first(english, "Delete old page", "Eski ") == "Eski sayfa sil"
    assert first(english, "Delete old page", "es") == "eski sayfa sil"


def test_a_word_of_the_translators_own_is_left_whole(english):
    words = first(english, "Delete old page", "Eski sahife").split()
    assert (words[1], words[-1]) == ("sahife", "sil")


def test_a_term_is_offered_once_and_also_from_its_middle(embedded):
    terms = {"glossary": {"گۈل": "红玫瑰"}}
    for prefix in ("学生", "学生在市场购买这些红玫", "学生在市场购买这些红玫瑰"):
        assert first(embedded, SOURCE, prefix, **terms) == "学生在市场购买这些红玫瑰。"
    assert first(embedded, SOURCE, "红玫瑰学生", **terms).count("红玫瑰") == 1
    assert first(embedded, SOURCE, "同学在市场购买这些", **terms).endswith("这些红玫瑰。")
    assert first(embedded, SOURCE, "学生") == TARGET


@pytest.mark.parametrize("typed", ["1,250", "１２５０", "1.250"])
def test_a_number_that_was_typed_in_another_form_is_not_offered_again(english, typed):
    assert "1250" in first(english, "Sell 1250 new apple", "Yeni ")
    assert "1250" not in first(english, "Sell 1250 new apple", f"{typed} yeni ")


def test_half_a_number_is_finished_after_either_decimal_mark(english):
    assert first(english, "Sell 3.5 new apple", "3,").startswith("3,5 ")


def test_no_offer_has_a_stop_inside_it_or_differs_only_in_spaces(embedded):
    for prefix in ("花", "那些花", "学生购买花", "市场 "):
        offers = embedded.complete(SOURCE, prefix, count=8)
        assert [offer.index("。") + 1 for offer in offers] == list(map(len, offers))
        assert len({offer.replace(" ", "") for offer in offers}) == len(offers) > 0


def test_nothing_is_offered_inside_a_tag_or_an_entity(embedded):
    for prefix in ("学生<a hre", "学生&am"):
        assert embedded.complete(SOURCE, prefix, html=True) == []


def test_half_a_file_name_is_finished(english):
    assert "report.pdf" in first(english, "Open report.pdf", "report.").split()


def test_a_learnt_word_is_offered_until_it_is_withdrawn(learning):
    source = "دوختۇر ئالمىنى كۆردى."
    assert "苹果" not in first(learning, source, "医生看")
    [correction] = learning.add_correction("دېھقان ئالمىنى ئالدى.", "农民购买苹果。")
    assert first(learning, source, "医生看") == "医生看见苹果。"
    assert first(learning, source, "大夫看见苹") == "大夫看见苹果。"
    assert "苹果" not in first(learning, source, "医生看", ignore_memory=True)
    learning.withdraw_correction(correction.id)
    assert "苹果" not in first(learning, source, "医生看")


def test_a_persons_translation_is_followed_even_after_a_change(learning):
    learning.add_correction(SOURCE, "小明去集市挑了一束鲜花。")
    assert first(learning, SOURCE, "小明去") == "小明去集市挑了一束鲜花。"
    assert first(learning, SOURCE, "小红去集") == "小红去集市挑了一束鲜花。"


@pytest.mark.parametrize(
    ("source", "target"),
    [
        (f"{SOURCE}\n\n{OTHER}\n", f"{TARGET}\n\n{ITS_TARGET}\n"),
        (f"1. {SOURCE}\n2. {OTHER}", f"1. {TARGET}\n2. {ITS_TARGET}"),
        (f"{SOURCE}\t{OTHER}", f"{TARGET}\t{ITS_TARGET}"),
        (f"{TRAIN[0][0]} {SOURCE}", TRAIN[0][1] + TARGET),
    ],
)
def test_lines_cells_and_sentences_of_the_memory_keep_their_frame(embedded, source, target):
    for size in range(len(target.rstrip())):
        assert first(embedded, source, target[:size]) == target


def test_a_later_line_is_found_after_a_line_in_other_words(embedded):
    assert embedded.complete(f"{SOURCE}\n{OTHER}", "随便写写\n医")[0] == "生看见花。"


def test_tags_are_skipped_and_html_is_escaped(embedded):
    source = "<b>دوختۇر</b> گۈلنى كۆردى."
    terms = {"glossary": {"گۈل": "A&B"}, "html": True}
    [best, *_] = embedded.complete(source, "<b>医生</b>看", **terms)
    assert best == html.escape("见A&B。")
    assert embedded.complete(source, "医生看见A&amp;", **terms)[0] == "B。"


def test_traditional_chinese_is_read_and_written(model):
    with tilmach.load(model, target="zh-Hant") as translator:
        assert first(translator, SOURCE, "學生在市場購") == "學生在市場購買這些花。"


def test_a_model_of_the_first_format_completes(small_model):
    with tilmach.load(small_model) as translator:
        assert first(translator, OTHER, "医生看") == ITS_TARGET


@pytest.mark.parametrize(
    ("text", "prefix", "count"),
    [("a" * 100_001, "", 1), ("a", "a" * 100_001, 1), ("a", "", 21)],
    ids=["text", "prefix", "count"],
)
def test_what_is_past_a_limit_is_refused(embedded, text, prefix, count):
    with pytest.raises(InvalidInputError, match="the limit is"):
        embedded.complete(text, prefix, count=count)


PIECES = [
    "%s",
    "%d",
    "report.pdf",
    "42",
    "Yeni",
    "sayfa",
    "aç",
    "(",
    ")",
    '"',
    "x",
    "中",
    "\t",
    ".",
]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES), max_size=6, unique=True), st.booleans())
def test_after_any_prefix_each_placeholder_and_number_is_there_once(english, pieces, ends):
    prefix = " ".join(pieces) + " " * ends
    source = "Open %s (new page) report.pdf, never delete %d old file, sell 42 apple."
    for completion in english.complete(source, prefix) or [""]:
        whole = prefix + completion
        assert [whole.count(atom) for atom in PIECES[:4]] == [1] * 4
        assert whole.count("(") <= whole.count(")")
        if "%s" in completion and "%d" in completion:
            assert completion.index("%s") < completion.index("%d")


@settings(max_examples=100)
@given(st.text(max_size=30), st.text(max_size=30))
def test_any_text_and_prefix_get_an_answer_of_bounded_length(embedded, text, prefix):
    for completion in embedded.complete(f"{OTHER} {text}", prefix):
        assert 0 < len(completion) < 300
