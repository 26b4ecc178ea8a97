"""Tags go out of a text and come back, with a stand-in that reverses the words."""

import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from tilmach_formats.markup.html_layout import html_layout
from tilmach_formats.markup.layout import plain_layout
from tilmach_formats.markup.projection import Unit, project


def reversed_words(layout, links=None):
    """Each output word is linked to its source word, unless `links` says otherwise."""
    lines = []
    for line in layout.lines:
        words = list(re.finditer(r"\S+", line.text))[::-1]
        text = " ".join(word[0] for word in words)
        sources = [[word.span()] for word in words]
        if links is not None and words:
            sources = [[words[i % len(words)].span() for i in own] for own in links[: len(words)]]
        spans = (word.span() for word in re.finditer(r"\S+", text))
        units = list(map(Unit, spans, sources + [[]] * len(words)))
        lines.append(line.before + project(line, text, units, layout.escape))
    return "".join(lines) + layout.after


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("<p><em>a b</em> c <em>d</em></p>", "<p><em>d</em> c <em>b a</em></p>"),
        ("<A HREF='x>y'>a <b>b</b></A> c", "c <A HREF='x>y'><b>b</b> a</A>"),
        ("a &lt;b&gt; &amp;lt; c", "c &amp;lt; &lt;b&gt; a"),
        ("<li>\n  a\n  b\n</li><li>c d<br>e f", "<li>\n  b a\n</li><li>d c<br>f e"),
        ("<b>a</b>b c", "c <b>a</b>b"),
        ("<img src=x> a b <!-- c d -->", "<img src=x>b a<!-- c d -->"),
        ("a <code>x <i>y</i></code> b", "<code>x <i>y</i></code>b a"),
        ("<script>if (a<b) c()</script>a b", "<script>if (a<b) c()</script>b a"),
        ('<div translate="no"><div>a b</div>c d</div>', None),
        ("<!DOCTYPE html><pre>a b</pre><p> </p><![bogus", None),
        ("<b>a b<p>c d</i>", "<b>b a<p>d c</i>"),
    ],
)
def test_html(source, expected):
    assert reversed_words(html_layout(source)) == (expected or source)


def test_plain_text_keeps_its_tags_and_is_not_escaped():
    text = '<0>a</0> &amp; <a href="x">b</a>\nx<y and z>w'
    assert reversed_words(plain_layout(text)) == '<a href="x">b</a> &amp; <0>a</0>\nz>w and x<y'


def test_offsets_lead_back_to_the_original():
    source = "<p>a &amp; <b>word</b></p><p>last</p>"
    layout = html_layout(source)
    spans = (layout.original_span(*word.span()) for word in re.finditer(r"\w+", layout.plain))
    assert [source[start:end] for start, end in spans] == ["a", "word", "last"]


TREES = st.recursive(
    st.sampled_from(["a ", "b", " ", "&lt;", "<img/>"]),
    lambda inner: st.builds(
        lambda name, parts: f"<{name}>{''.join(parts)}</{name}>",
        st.sampled_from(["b", "i", "span"]),
        st.lists(inner, max_size=4),
    ),
)


def nesting(markup):
    root = etree.fromstring(f"<p>{markup}</p>")
    return Counter(tuple(each.tag for each in (e, *e.iterancestors())) for e in root.iter())


@given(st.lists(TREES, max_size=5), st.lists(st.lists(st.integers(0, 9), max_size=2), max_size=9))
def test_under_any_alignment_tags_come_once_and_nest_as_they_did(trees, links):
    source = "".join(trees)
    output = reversed_words(html_layout(source), links)
    assert nesting(output) == nesting(source)
    assert sorted(output.replace(" ", "")) == sorted(source.replace(" ", ""))


@pytest.mark.parametrize("unit", ["<b>a ", "<a ", "<!--", '<a b="', "</b>a<i>", "&#9", "<code>"])
def test_broken_markup_at_the_limit_loses_no_tag(unit):
    source = unit * (100_000 // len(unit))
    for layout in (html_layout(source), plain_layout(source)):
        assert reversed_words(layout).count("<") == source.count("<")
