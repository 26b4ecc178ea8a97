"""XLIFF as translators' tools write it."""

import re

import pytest
from lxml import etree

from support.bilingual import filled, learnt, opened, sides
from tilmach_common.errors import InvalidInputError
from tilmach_common.text.context import Context
from tilmach_common.v1.translator_pb2 import Translation


def xliff(body, source="en-GB", target="tr"):
    return (
        '<xliff version="1.2" xmlns:sdl="urn:trados" xmlns:mq="MQXliff">'
        f'<file source-language="{source}" target-language="{target}"><body>{body}</body></file>'
        "</xliff>"
    )


def unit(source, target=None, own="", state="", after=""):
    target = "" if target is None else f"<target {state}>{target}</target>"
    return f'<trans-unit id="u" {own}><source>{source}</source>{target}{after}</trans-unit>'


def paragraph(*segments, state=""):
    """Each segment is a source, a target, and the attributes of Trados's record, if it has one."""
    sources, targets = (
        " ".join(f'<mrk mtype="seg" mid="{i}">{s[side]}</mrk>' for i, s in enumerate(segments))
        for side in (0, 1)
    )
    records = "".join(f'<sdl:seg id="{i}" {s[2]}/>' for i, s in enumerate(segments) if s[2:])
    return (
        f'<trans-unit id="p"><source>all</source><seg-source>{sources}</seg-source>'
        f"<target {state}>{targets}</target><sdl:seg-defs>{records}</sdl:seg-defs></trans-unit>"
    )


def targets(result):
    return re.findall(r"(?<!\")><target[^>]*>(.*?)</target>", result, re.DOTALL)


@pytest.mark.parametrize(
    ("own", "state", "is_finished"),
    [
        ("", "", True),
        ('approved="no"', 'state="translated"', True),
        ('approved="no"', "", False),
        ("", 'state="new"', False),
        ("", 'state="needs-adaptation"', False),
        ("", 'state="x-unread"', False),
        ("", 'state="translated" state-qualifier="leveraged-mt"', False),
        ("", 'state="final" state-qualifier="mt-suggestion"', True),
        ("", 'state-qualifier="rejected-grammar"', False),
        ('mq:status="PreTranslated"', "", False),
        ('mq:status="PartiallyEdited"', 'state="translated"', False),
        ('mq:status="ManuallyConfirmed"', 'state="needs-review-translation"', True),
        ('mq:status="Proofread"', "", True),
    ],
)
def test_only_a_finished_unit_is_learnt(tmp_path, own, state, is_finished):
    corpus = learnt(tmp_path, "a.xlf", xliff(unit("boat", "tekne", own, state)))
    assert (len(corpus.pairs), corpus.left_out.total()) == (is_finished, not is_finished)


def test_each_confirmed_sentence_of_a_paragraph_is_a_pair(tmp_path):
    tracked = '<mrk mtype="x-sdl-deleted">Göl</mrk><mrk mtype="x-sdl-added">Deniz</mrk>.'
    body = paragraph(
        ("Sea.", tracked, 'conf="ApprovedSignOff"'),
        ("Oar.", "Yelken.", 'conf="RejectedTranslation"'),
        ("Sail.", "Yelken.", 'conf="Draft"'),
        ("Boat.", "Tekne.", 'conf="Translated"'),
        ("Mast.", "", ""),
    ).replace(
        'conf="Translated"/>',
        'conf="Translated"><sdl:value key="modified_on">03/04/2021 10:30:00</sdl:value></sdl:seg>',
    )
    corpus = learnt(tmp_path, "a.sdlxliff", xliff(body))
    assert [(p.source, p.target, p.changed, p.html) for p in corpus.pairs] == [
        ("Sea.", "Deniz.", "", None),
        ("Boat.", "Tekne.", "2021-03-04T10:30:00Z", None),
    ]
    assert corpus.summary.endswith(
        "2 pairs; left out: 1 rejected, 1 not confirmed, 1 not translated"
    )


def test_a_copy_of_the_source_is_translated_unless_someone_confirmed_it(tmp_path):
    text = xliff(unit("boat", "boat") + unit("OK", "OK", state='state="translated"'))
    assert sides(learnt(tmp_path, "a.xlf", text)) == [("OK", "OK")]
    document = opened("a.xlf", text)
    assert document.kept_texts == {"already translated": 1}
    assert targets(filled(document, ["tekne"])) == ["tekne", "OK"]


@pytest.mark.parametrize(
    "body",
    [
        unit("boat"),
        unit("boat", "", 'mq:status="ManuallyConfirmed"'),
        paragraph(("boat", "", 'conf="Translated"')),
    ],
)
def test_our_own_machine_output_is_not_learnt(tmp_path, body):
    assert not learnt(tmp_path, "a.xlf", filled(opened("a.xlf", xliff(body)), ["tekne"])).pairs


def test_our_output_is_learnt_once_a_person_calls_it_translated(tmp_path):
    result = filled(opened("a.xlf", xliff(unit("boat"))), ["tekne"])
    reviewed = result.replace("needs-review-translation", "translated")
    assert sides(learnt(tmp_path, "a.xlf", reviewed)) == [("boat", "tekne")]


def test_an_approved_sentence_does_not_finish_the_draft_beside_it(tmp_path):
    body = paragraph(("Sea.", "Göl."), ("Boat.", ""), state='state="needs-review-translation"')
    result = filled(opened("a.xlf", xliff(body)), ["Tekne."], approved=True)
    assert not learnt(tmp_path, "a.xlf", result).pairs


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ('<x id="1"/> of <x id="2"/>', '<x id="2"/> içinde <x id="1"/>'),
        ('<g id="1">a</g> <g id="2">b</g>', '<g id="2">B</g>  <g id="1">A</g> '),
        ('Go <bx id="1"/>home<ex id="1"/>', '<bx id="1"/>Eve<ex id="1"/> git'),
        ("&lt;b&gt;a&lt;/b&gt; &amp; b", "B ve &lt;b&gt;A&lt;/b&gt;&lt;i&gt;!&lt;/i&gt;"),
        ("one\ntwo", "bir\niki\nüç"),
    ],
)
def test_codes_come_back_where_the_approved_target_has_them(tmp_path, source, target):
    own = 'resname="k" xml:space="preserve"'
    [pair] = learnt(tmp_path, "a.xlf", xliff(unit(source, target, own))).pairs
    document = opened("a.xlf", xliff(unit(source, own=own)))
    assert (document.segments, document.contexts) == ([pair.html[0]], [Context(key="k")])
    assert targets(filled(document, [pair.html[1]], approved=True)) == [target]


def test_codes_are_told_by_their_content_if_their_ids_follow_their_places(tmp_path):
    body = unit(
        '<ph id="1">{a}</ph> of <ph id="2">{b}</ph>',
        '<ph id="1">{b}</ph> ve <ph id="2">{a}</ph><ph id="3">{c}</ph>',
    )
    [pair] = learnt(tmp_path, "a.xlf", xliff(body)).pairs
    assert re.findall(r"id=(\d+)", pair.html[1])[:2] == ["1", "0"]
    assert pair.html[1][-10:] not in pair.html[0]


def test_gettexts_contexts_and_plurals_are_named_as_in_po(tmp_path):
    context = '<context-group><context context-type="x-po-msgctxt">sea</context></context-group>'
    forms = unit("One boat", after=context) + unit("%d boats", after=context)
    document = opened("a.xlf", xliff(f'<group restype="x-gettext-plurals">{forms}</group>'))
    po = opened("a.po", 'msgctxt "sea"\nmsgid "One boat"\nmsgid_plural "%d boats"\nmsgstr[0] ""')
    assert [each.name for each in document.contexts] == [each.name for each in po.contexts]


def test_a_converted_catalogues_header_is_no_text(tmp_path):
    header = 'restype="x-gettext-domain-header"'
    assert not opened("a.xlf", xliff(unit("Language: en", own=header))).segments
    assert not learnt(tmp_path, "a.xlf", xliff(unit("Language: en", "Language: tr", header))).pairs


def test_tags_in_cdata_are_codes_and_come_back_as_text():
    document = opened("a.xlf", xliff(unit('<![CDATA[<p>A <a href="x">boat</a></p>]]>')))
    assert document.segments == ["<br id=0>A <span id=1>boat</span><br id=2>"]
    result = filled(document, ["<br id=0><span id=1>Tekne</span><br id=2>"])
    assert etree.fromstring(result.encode()).findtext(".//target") == '<p><a href="x">Tekne</a></p>'


@pytest.mark.parametrize(
    ("source", "machine", "expected"),
    [
        ("Hi, @0! Open @1.", "Selam,@0! Aç@1.", "Selam, @0! Aç @1."),
        ("@0 of @1 rows", "@0@1satır", "@0 @1 satır"),
        ("@0 of @1 rows", "共@1@0行", "共@1 @0行"),
        ("@0th row", "@0inci satır", "@0inci satır"),
        ("Row (@0)", "Satır (@0)", "Satır (@0)"),
    ],
)
def test_a_code_that_stands_for_a_word_keeps_its_spaces(source, machine, expected):
    document = opened("a.xlf", xliff(unit(re.sub(r"@(\d)", r'<x id="\1"/>', source))))
    result = filled(document, [re.sub(r"@(\d)", r"<img id=\1>", machine)])
    assert targets(result) == [re.sub(r"@(\d)", r'<x id="\1"/>', expected)]


def test_all_that_is_not_translated_is_counted():
    body = (
        unit("boat")
        + unit("a&#x1F;b")
        + unit("sea", own='translate="no"')
        + unit('<mrk mtype="protected">ACME</mrk>')
        + paragraph(("Oar.", "", 'locked="true"'))
        + unit('<ph id="1">&lt;img alt="<sub>mast</sub>"&gt;</ph>')
        + '</body></file><file source-language="en" target-language="de"><body>'
        + unit("sail")
    )
    document = opened("a.xlf", xliff(body))
    assert document.segments == ["boat"]
    assert document.kept_texts == {
        "marked as not to be translated": 1,
        "only codes": 1,
        "locked": 1,
    }
    assert document.skipped_texts == {
        "with a control character that XML forbids": 1,
        "inside an inline code": 1,
        "in other languages": 1,
    }
    assert "a b" in etree.fromstring(filled(document, ["tekne"]).encode()).itertext()


def test_a_weak_translation_leaves_the_unit_as_it_was():
    document = opened("a.xlf", xliff(unit("boat")))
    assert b"<target" not in document.write([Translation(text="tekne", quality=10)], 50)


@pytest.mark.parametrize("encoding", ["GB18030", "UTF-16", "UTF-16BE"])
def test_the_output_declares_the_encoding_that_it_is_in(encoding):
    text = f'<?xml version="1.0" encoding="{encoding}"?>' + xliff(unit("船只"), source="zh")
    result = filled(opened("a.xlf", text.encode(encoding), "zh"), ["tekne"])
    assert etree.fromstring(result.encode()).findtext(".//source") == "船只"


def test_an_undeclared_prefix_is_kept_but_a_cut_file_is_refused():
    text = xliff(unit('<g id="1" tool:a="b">boat</g>', after="<tool:mark/>"))
    result = filled(opened("a.xlf", text), ["<span id=0>tekne</span>"])
    assert targets(result) == ['<g id="1" tool:a="b">tekne</g>']
    assert "<tool:mark/>" in result
    for damaged in (
        text[:-10],
        text.replace("boat", "a & b"),
        "",
        xliff("<g>" * 300 + "</g>" * 300),
    ):
        with pytest.raises(InvalidInputError, match=r"not well-formed|inside one another"):
            opened("a.xlf", damaged)


@pytest.mark.parametrize("languages", [("en", "tr"), ("tr", "en")])
def test_a_target_in_another_language_is_not_learnt(tmp_path, languages):
    body = unit("boat", "Boot", state='xml:lang="de"') + unit(
        "sea", "deniz", state='xml:lang="tr-TR"'
    )
    body += paragraph(("Oar.", "Ruder."), state='xml:lang="de"')
    corpus = learnt(tmp_path, "a.xlf", xliff(body), *languages)
    assert [set(pair) for pair in sides(corpus)] == [{"sea", "deniz"}]
    assert corpus.left_out == {"in other languages": 2}


def test_a_unit_that_is_not_to_be_translated_is_learnt_only_if_a_person_translated_it(tmp_path):
    locked = unit("boat", "[boat]") + unit("Acme", "Acme", state='state="final"')
    locked += unit("sea", "deniz", state='state="translated"')
    locked += paragraph(("Oar.", "Kürek.", 'conf="Translated" locked="true"'))
    corpus = learnt(tmp_path, "a.xlf", xliff(f'<group translate="no">{locked}</group>'))
    assert sides(corpus) == [("sea", "deniz"), ("Oar.", "Kürek.")]
    assert corpus.left_out == {"marked as not to be translated": 2}
