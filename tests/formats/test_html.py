"""Pages are read as browsers read them, and come back as they were written."""

import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.marked_files import translate_file
from tilmach_common.errors import InvalidInputError
from tilmach_formats.markup.html_layout import html_layout
from tilmach_formats.markup.html_tokens import html_tokens


def translated(page, *languages, **options):
    return translate_file("a.html", page, *languages, **options)[1].decode()


@pytest.mark.parametrize(
    "page",
    [
        '<ul><li class="notranslate">KEPT<li>TEXT</ul><p>TEXT</p>',
        "<p translate=no>KEPT<div>TEXT</div>",
        "<div><kbd>KEPT</div>TEXT",
        "<table><tr><td><span translate=NO>KEPT<td>TEXT</table>TEXT",
        "<p><b class='x notranslate'>KEPT<p>KEPT</b> TEXT",
        "<div translate=no>KEPT<p translate=yes>TEXT</p>KEPT</div>",
        '<p class="notranslate-not" title="translate=no TEXT">TEXT',
        "<noscript><iframe><p>TEXT</iframe></noscript><script>'</p>KEPT'</script>",
        "<template><p>TEXT<pre>KEPT</pre></template>",
        '<textarea placeholder="TEXT">KEPT</textarea>\r\n<select><option label="TEXT">TEXT',
        "<P>TEXT <IMG ALT='TEXT' src=KEPT title=TEXT> <a href=KEPT aria-label=\"TEXT\">TEXT</a>",
        '<input type=submit value="TEXT"><input value="KEPT"><input type=hidden value=KEPT>',
        '<meta name=description content="TEXT"><meta name=author content="KEPT">',
        '<p translate=no><img alt="KEPT"></p>TEXT<a href="KEPT',
    ],
)
def test_only_what_a_reader_sees_is_translated(page):
    page = page.replace("KEPT", "بەت")
    assert translated(page.replace("TEXT", "سۈرەت")) == page.replace("TEXT", "图片")


def test_wrapped_lines_give_one_text_whatever_their_ends():
    document, _ = translate_file("a.html", "<p>a\r\n  b<p>a\nb<p>a b")
    assert document.segments == ["a b"]


def test_what_is_kept_is_counted():
    document, _ = translate_file("a.html", "<pre>a</pre><svg><text>b</text></svg><script>c")
    assert document.kept_texts == {"code, or marked not to be translated": 1}
    assert document.skipped_texts == {"in a drawing": 1}


def test_a_translation_cannot_leave_its_attribute():
    words = {"a": "\" onload='x' &lt;b&gt;"}
    assert translated("<img alt=a title='a'>", "en", "tr", words=words) == (
        "<img alt=\"&quot; onload='x' &lt;b&gt;\" title='\" onload=&#x27;x&#x27; &lt;b&gt;'>"
    )


def test_a_long_tag_does_not_count_as_text():
    page = f'<p>{{}} <img src="data:{"A" * 200_000}">'
    assert translated(page.format("بەت")) == page.format("页面")


def test_inner_elements_take_the_direction_and_language_of_the_target():
    page = (
        "<html lang={0}><style>body{{direction:{1}}} [dir=rtl] p{{direction:rtl}}</style>"
        '<p dir={1} lang="{0}" style="text-align:{2}">{3}<p lang=he dir=rtl>א<pre dir=rtl>x</pre>'
    )
    source = page.format("ug", "rtl", "right", "سۈرەت")
    assert translated(source) == page.format("zh", "ltr", "left", "图片")


def test_a_page_or_fragment_becomes_right_to_left():
    assert translated("<html><head></head><p>page", "en", "ug") == (
        '<html dir="rtl"><head><meta charset="utf-8"></head><p>بەت'
    )
    assert translated("<p>page<pre>page</pre>", "en", "ug") == '<p dir="rtl">بەت<pre>page</pre>'


@pytest.mark.parametrize(
    ("declaration", "charset"),
    [
        ('<meta charset="{}">', "windows-1251"),
        ("<META HTTP-EQUIV=Content-Type CONTENT='text/html; charset={}'>", "gb2312"),
        ('<?xml version="1.0" encoding="{}"?>', "koi8-r"),
    ],
)
def test_a_declared_charset_is_read_and_replaced(declaration, charset):
    page = f"{declaration.format(charset)}<p>ном".encode(charset)
    output = translated(page, "mn", "zh", words={"ном": "书"})
    assert output == f"{declaration.format('utf-8')}<p>书"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark_still_declares_the_output(encoding):
    _, output = translate_file("a.html", "<p>بەت".encode(encoding))
    assert output == codecs.BOM_UTF8 + "<p>页面".encode()


@pytest.mark.parametrize(
    ("page", "message"),
    [("<b>a</b>" * 2**20, "400,000 tags"), ("a &amp;\n" * 2**20, "characters in one paragraph")],
    ids=["tags", "paragraph"],
)
def test_a_page_past_a_limit_is_refused(page, message):
    with pytest.raises(InvalidInputError, match=f"^a.html.*{message}"):
        translated(page)


SCRAPS = (
    "<p>|</p>|<b translate=no>|</b>|<code>|<table>|<td>|<svg>|<title>|<noscript>|<script>|"
    "</script>|<!--|-->|<a b='|<|>|\r\n|𠀀|&amp;| |7|<x/>|<![CDATA[|<select>|<frameset>|"
    "<template>|</>"
)
SOUP = st.lists(st.sampled_from(SCRAPS.split("|"))).map("".join)


@given(SOUP)
def test_no_markup_is_lost_however_broken(page):
    assert "".join(token.raw for token in html_tokens(page)) == page
    layout = html_layout(page)
    lines = (line.before + "".join(piece.raw for piece in line.pieces) for line in layout.lines)
    assert "".join(lines) + layout.after == page
    assert translated(page, "en", "tr", words={}) == page
