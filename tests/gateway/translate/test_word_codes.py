"""A lone tag that stands for a word is translated as one."""

import pytest

from support.memories import pair, with_memory
from tilmach_formats.markup.html_layout import html_layout
from tilmach_formats.markup.word_codes import with_stand_ins


@pytest.mark.parametrize(
    ("html", "words"),
    [
        ("Run <code>ls</code>, then <kbd>q</kbd>.", ["<code>ls</code>", "<kbd>q</kbd>"]),
        ("<img id=0> is open (<img id=1>)", ["<img id=0>", "<img id=1>"]),
        ("<img id=0> Open it", []),
        ('Open <img src="a.png"> now', []),
        ("Open <img id=0>this<img id=1> file.<img id=2> Then", []),
        ("Open <img id=0><img id=1> now", []),
        ("Open <code>a</code> and %900p", []),
    ],
)
def test_only_a_code_that_stands_free_is_a_word(html, words):
    pieces = html_layout(html).lines[0].pieces
    assert [a.raw for a, b in zip(pieces, with_stand_ins(pieces), strict=True) if a != b] == words


def test_it_goes_where_a_placeholder_would(english):
    for code in ("<code>a &amp; b</code>", "<img id=3>"):
        texts = [f"Delete {name} now" for name in ("%s", code)]
        placeholder, coded = english.translate_batch(texts, html=True)
        assert coded.text == placeholder.text.replace("%s", code)


def test_a_sentence_of_the_memory_still_places_it_and_never_loses_it(fixed_model):
    coded = pair(
        "دوست نى ئالدى.", "友购。", html=("دوست <img id=0> ئالدى.", "友购<img id=0>&amp;。")
    )
    with with_memory(fixed_model, [coded, pair("دوست كۆردى.", "友见。")]) as translator:
        texts = [f"نان. دوست <code>x</code> {verb}." for verb in ("ئالدى", "كۆردى")]
        placed, kept = translator.translate_batch(texts, html=True)
    assert placed.text.endswith("友购<code>x</code>&amp;。") and placed.matches[0].approved
    assert kept.text.count("<code>x</code>") == 1


@pytest.mark.parametrize(("opening", "closing"), [("[X0X]", "[X11X]"), ("{0}", "{1}")])
def test_placeholders_that_hug_a_word_stay_around_its_translation(english, opening, closing):
    tagged = english.translate("<b>Delete</b> page")
    expected = tagged.replace("<b>", opening).replace("</b>", closing)
    assert english.translate(f"{opening}Delete{closing} page") == expected
