"""Cutting a segment into rows, showing their tags, and putting both together again."""

import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tilmach_common.text.languages import get_language
from tilmach_formats.markup.inline import Inline
from tilmach_gateway.workbench.splitting import join, split
from tilmach_gateway.workbench.tags import TOKEN, Tags

ENGLISH, CHINESE = get_language("en"), get_language("zh")
WORDS = ["Open it.", "Then save", " ", " ", "a < b & c", "Why?", "(So.", ")", "12", "好。", "⟦1⟧"]

trees = st.recursive(
    st.sampled_from([*WORDS, ("br",), ("img",), ("wbr",)]),
    lambda inner: st.tuples(st.sampled_from(["span", "a"]), st.lists(inner, max_size=4)),
    max_leaves=12,
)


def as_html(nodes):
    inline = Inline()

    def add(node):
        if isinstance(node, str):
            inline.text(node)
        elif len(node) == 1:
            inline.empty(None, node[0])
        else:
            inline.open(None, node[0])
            for child in node[1]:
                add(child)
            inline.close()

    for node in nodes:
        add(node)
    return inline.html


segments = st.lists(trees, min_size=1, max_size=8).map(as_html).filter(str.strip)


def tags_of(text):
    return re.findall(r"<[^>]*>", text)


def is_nested(text):
    waiting = []
    for closes, name in re.findall(r"<(/?)(span|a)\b", text):
        if not closes:
            waiting.append(name)
        elif not waiting or waiting.pop() != name:
            return False
    return not waiting


def parts_of(text, language=ENGLISH, *, is_html=True):
    return [text[a:b] for a, b in split(text, language, is_html=is_html, by_sentence=True)]


def rejoined(text, translate, language, *, source=ENGLISH, is_html=True):
    parts, done = [], 0
    for start, end in split(text, source, is_html=is_html, by_sentence=True):
        parts.append((text[done:start], translate(text[start:end])))
        done = end
    return join(parts, language, is_html=is_html) + text[done:]


@pytest.mark.parametrize(
    ("segment", "rows"),
    [
        ("Open it. Then save it!", ["Open it.", "Then save it!"]),
        ("Ask Dr. Li, e.g. now. 3.5 is enough.", ["Ask Dr. Li, e.g. now.", "3.5 is enough."]),
        ("1. Open it. Save it.", ["1. Open it.", "Save it."]),
        ('He said "Go. Now." and left.', ['He said "Go. Now." and left.']),
        ("See it (Open. Save.) today.", ["See it (Open. Save.) today."]),
        ("A <a id=0>link. With</a> a stop.", ["A <a id=0>link. With</a> a stop."]),
        ("<span id=0>Bold one. </span>Plain one.", ["Bold one.", "Plain one."]),
        ("<wbr id=0><a id=1>Open it. Save it.</a>", ["Open it.", "Save it."]),
        ("Contents<br id=0>12", ["Contents"]),
        ("It ends.<sup id=0>12</sup> Then more.", ["It ends.<sup id=0>12</sup> Then more."]),
        ("It ends.<img id=0> Then more.", ["It ends.<img id=0>", "Then more."]),
        ("{n, plural, one {One. Go.} other {# more. Go.}}", None),
        (" 2024 ", ["2024"]),
    ],
)
def test_a_segment_is_cut_only_where_that_is_safe(segment, rows):
    assert parts_of(segment) == (rows or [segment])


def test_sentences_are_joined_with_the_targets_spacing():
    text = "<span id=0>First.</span> Second. Third.<br id=1>Fourth."
    chinese = {"First.": "一。", "Second.": "OK.", "Third.": "三。", "Fourth.": "四。"}
    assert rejoined(text, chinese.get, CHINESE) == "<span id=0>一。</span>OK. 三。<br id=1>四。"
    english = {"好。": "Good.", "走吧！": "Go!"}
    assert rejoined("好。走吧！", english.get, ENGLISH, source=CHINESE) == "Good. Go!"


@given(segments)
def test_rows_hold_whole_pairs_and_join_into_their_segment(segment):
    assert all(map(is_nested, parts_of(segment)))
    for language in (ENGLISH, CHINESE):
        joined = rejoined(segment, str, language)
        assert tags_of(joined) == tags_of(segment)
        assert joined.replace(" ", "") == segment.replace(" ", "")


@given(segments)
def test_a_source_that_is_copied_is_written_as_it_was(source):
    tags = Tags(source, is_html=True)
    shown = tags.shown(source)
    assert "id=" not in shown
    assert tags.written(shown) == (source, [], [])


@given(segments, st.data())
def test_whatever_is_typed_the_markup_is_sound_and_no_word_is_lost(source, data):
    tags = Tags(source, is_html=True)
    tokens = [token for label in tags.labels for token in label.tokens]
    parts = data.draw(st.lists(st.sampled_from([*tokens, "字", "<a id=0>", "⟦99›"]), max_size=12))
    written = tags.written("".join(parts))
    assert Counter(tags_of(written.raw)) == Counter(tags_of(source))
    assert is_nested(written.raw)
    assert re.findall("<br [^>]*>", written.raw) == re.findall("<br [^>]*>", source)
    assert written.raw.count("字") == parts.count("字")
    assert written.missing == [token for token in tokens if token not in parts]


def test_pairs_with_nothing_between_them_are_one_tag():
    source = "See <a id=0><span id=1>R&amp;D</span></a> <img id=2> now"
    tags = Tags(source, is_html=True)
    assert tags.shown(source) == "See ⟦1›R&D‹1⟧ ⟦2⟧ now"
    assert tags.written("⟦2⟧<⟦1›研发‹1⟧").raw == "<img id=2>&lt;<a id=0><span id=1>研发</span></a>"
    start = source.index("D</span>")
    assert tags.shown(source)[tags.place(start) : tags.place(start + 1)] == "D"


def test_in_plain_text_only_real_tags_and_stand_ins_become_tokens():
    source = "Press <Enter> to <b>open</b> {c1} %s<br/>"
    shown = Tags(source, is_html=False).shown(source)
    assert shown == "Press <Enter> to ⟦1›open‹1⟧ ⟦2⟧ %s⟦3⟧"
    assert len(TOKEN.findall(shown)) == 4


@pytest.mark.parametrize(
    ("typed", "misplaced"),
    [
        ("⟦2›b‹2⟧⟦1›a‹1⟧", []),
        ("⟦1›a⟦2›b‹2⟧‹1⟧", ["⟦2›", "‹2⟧"]),
        ("‹1⟧a⟦1›⟦2›b‹2⟧", ["‹1⟧", "⟦1›"]),
        ("⟦1›a‹1⟧⟦1›a‹1⟧⟦2›b‹2⟧", ["⟦1›", "‹1⟧"]),
    ],
)
def test_pairs_may_change_places_but_not_nest_anew(typed, misplaced):
    tags = Tags("<a id=0>one</a> and <a id=1>two</a>", is_html=True)
    assert tags.written(typed).misplaced == misplaced
