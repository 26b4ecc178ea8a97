import json

import javaproperties
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from support.rewriting import by_key, opened, rewritten
from tilmach_common.errors import InvalidInputError
from tilmach_common.v1.translator_pb2 import Translation
from tilmach_formats.summary import Summary

AWKWARD = (
    st.lists(
        st.sampled_from([*"a中𠀀 \n\t'\"\\:#-,[]{}&*!|>%@?=<1", "no", "\u2028", "]]>"]), min_size=1
    )
    .map(lambda parts: "".join(parts).strip())
    .filter(bool)
)


def android(content):
    return f'<resources xmlns:xliff="urn:x">{content}</resources>'


def test_json_changes_only_its_text():
    source = (
        '{\r\n\t"Open" :"Open", // Open\r\n\t"n": 1.50,\xa0"list": [ " Open ", {"a": null}, ],\r\n'
        '"url": "https://a.b/Open", "colour": "#ffaa00", "type": "text", "x": "open_file"}'
    )
    expected = source.replace(':"Open"', ':"开"').replace('" Open "', '" 开 "')
    assert rewritten("a.json", source, lambda _: "开").decode() == expected
    assert by_key("a.json", source) == {"Open": "Open", "list.0": "Open"}


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.arb", '{"@@locale": "en", "open": "Open", "@open": {"description": "A note"}}'),
        ("a.json", '{"@metadata": {"authors": ["Some One"]}, "open": "Open"}'),
        ("a.json", '{"open": {"message": "Open", "placeholders": {"a": {"example": "Hi"}}}}'),
        ("a.json", '{"open": {"defaultMessage": "Open", "description": "A note"}}'),
        ("a.yml", "en-GB:\n  open: Open\n  on: true\n  order: [':year']"),
        ("a.yml", "tr:\n  open: Open"),
        ("a.yml", "de:\n  open: Auf\nen:\n  open: Open"),
        ("a.properties", "# A note\nop\\\n  en : Op\\\n   \\u0065n"),
        ("a.xml", android('<string name="open">Open</string><color name="c">#fff</color>')),
    ],
)
def test_every_kind_of_resource_gives_the_same_key(name, source):
    assert by_key(name, source) == {"open": "Open"}


def test_keys_are_unique():
    assert by_key("a.json", '{"a.b": "One", "a": {"b": "Two"}}') == {"a.b": "One", "a.b#2": "Two"}


def test_the_locale_is_renamed():
    assert rewritten("a.arb", '{"@@locale": "en"}', {}, target="zh-Hant") == (
        b'{"@@locale": "zh_Hant"}'
    )
    assert rewritten("a.yml", "'en':\n  a: Hi", {}, target="no") == b"'no':\n  a: Hi"
    assert rewritten("a.yml", "en:\n  a: Hi", {}, target="no") == b'"no":\n  a: Hi'


def test_the_syntax_of_a_message_is_hidden_and_returns():
    source = '["See [[Help:Contents|help]], $t(menu.open) and $USER$ {{PLURAL:$1|pages}}"]'
    assert opened("a.json", source).segments == ["See <c1>help</c1>, {c2} and {c3} <c4>pages</c4>"]
    output = rewritten("a.json", source, lambda _: "{c3}<c4>页</c4>{c2}<c1>帮助</c1>")
    assert json.loads(output) == ["$USER${{PLURAL:$1|页}}$t(menu.open)[[Help:Contents|帮助]]"]


def test_a_translation_that_loses_syntax_is_skipped_and_counted():
    source = '["Hello $USER$"]'
    document, translations = opened("a.json", source), [Translation(text="你好")]
    assert document.write(translations).decode() == source
    summary = Summary.of(document, translations)
    assert (summary.by_machine, summary.skipped) == (0, {"its markup did not survive": 1})


def test_yaml_keeps_comments_anchors_and_styles():
    source = "# Open\na: &x !!str Open # why\r\nb: *x\nc: 'Open'\nd: |- # e\n    Open\n\nOpen: 1\n"
    expected = "# Open\na: &x !!str 开 # why\r\nb: *x\nc: '开'\nd: |- # e\n    开\n\nOpen: 1\n"
    assert rewritten("a.yml", source, {"Open": "开"}).decode() == expected


@given(AWKWARD)
def test_any_translation_reads_back_from_yaml(text):
    source = "a: Hi\nb: 'Hi'\nc: [Hi, \"Hi\"]\nd: |\n  Hi\ne: >-\n  Hi\nf: 1\n"
    block = text.replace("\u2028", " ")
    assert yaml.safe_load(rewritten("a.yml", source, {"Hi": text})) == (
        {"a": text, "b": text, "c": [text, text], "d": block + "\n", "e": block, "f": 1}
    )


@given(AWKWARD)
def test_any_translation_reads_back_from_properties(text):
    output = rewritten("a.properties", "a Hi\nb=H\\\n  i\nc=1", {"Hi": text})
    assert javaproperties.loads(output) == {"a": text, "b": text, "c": "1"}


@given(AWKWARD, st.sampled_from(["Hi", '"Hi"', "<![CDATA[Hi]]>"]))
def test_any_translation_reads_back_from_android(text, content):
    text = text.replace("@:", "@ :")  # which would be read back as a link to another message
    output = rewritten(
        "a.xml", android(f'<string name="a">{content}</string>'), {"Hi": f"{text}书"}
    )
    assert len(etree.fromstring(output)[0]) == 0
    assert by_key("a.xml", output) == {"a": f"{text}书"}


@pytest.mark.parametrize(
    ("encoding", "expected"),
    [("utf-8", "#é\na=开".encode()), ("latin-1", b"#\xe9\na=\\u5f00")],
)
def test_properties_stay_in_their_encoding(encoding, expected):
    assert rewritten("a.properties", "#é\na=Café".encode(encoding), {"Café": "开"}) == expected


def test_apostrophes_are_doubled_only_for_message_format():
    translations = {"It's {0}": "{0}'de", "It's": "O'de"}
    assert rewritten("a.properties", "a=It''s {0}\nb=It's", translations) == b"a={0}''de\nb=O'de"


def test_android_escapes_tags_and_placeholders():
    name = '<xliff:g id="n">%1$s</xliff:g>'
    source = android(
        f'<string name="a">Don\\\'t\n   <b>tell</b> {name} &amp; &lt;i&gt;me&lt;/i&gt;</string>'
        '<string name="b" translatable="false">Open</string>'
        '<string-array name="c"><item>@string/a</item><item>Open</item></string-array>'
    )
    segment = "Don't <b>tell</b> %1$s & <i>me</i>"
    assert by_key("a.xml", source) == {"a": segment, "c[1]": "Open"}
    output = rewritten("a.xml", source, {segment: "@<i>我</i>\"%1$s'<b>说</b> <"}).decode()
    assert f'"a">\\@&lt;i&gt;我&lt;/i&gt;\\"{name}\\\'<b>说</b> &lt;</string>' in output


@pytest.mark.parametrize(
    ("target", "forms"),
    [("zh", "other=FILES"), ("ru", "one=FILE few=FILES many=FILES other=FILES")],
)
def test_android_plurals_get_the_categories_of_the_target(target, forms):
    items = '\n <item quantity="one">file</item>\n <item quantity="other">files</item>\n'
    source = android(f'<plurals name="p">{items}</plurals>')
    [plurals] = etree.fromstring(rewritten("a.xml", source, str.upper, target=target))
    assert [f"{item.get('quantity')}={item.text}" for item in plurals] == forms.split()


def test_android_output_declares_its_encoding():
    source = '<?xml version="1.0" encoding="windows-1251"?>' + android("<string>ном</string>")
    output = rewritten("a.xml", source.encode("cp1251"), {"ном": "书"})
    assert etree.fromstring(output)[0].text == "书"


@pytest.mark.parametrize(
    ("name", "source", "message"),
    [
        ("a.json", '{\n"a": "b"\n"c": 1}', "line 3: this is not JSON"),
        ("a.json", '["\\ud800"]', "line 1: a .u escape"),
        ("a.json", "[" * 100, "too many levels"),
        ("a.json", "[" + "1," * 200_001 + "1]", "too many values"),
        ("a.yml", "a: b\nc: d: e", "line 2: this is not YAML"),
        ("a.yml", "a: b\nc: \x01", "line 2: this is not YAML"),
        ("a.yml", "en: {a: b}\nzh: {a: b}", "already has messages in zh"),
        ("a.properties", "a=b\nc=\\u12", "line 2: a .u escape"),
        ("a.xml", "<resources>\n<a></resources>", "line 2: this is not well-formed"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY e "b">]><resources/>', "uses an entity"),
        ("a.xml", "<LinearLayout/>", "only Android's"),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_resource_is_refused(name, source, message):
    with pytest.raises(InvalidInputError, match=f"^{name}.*{message}"):
        opened(name, source)
