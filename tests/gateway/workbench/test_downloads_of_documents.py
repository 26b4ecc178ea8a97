"""What a person's work becomes in each kind of file. Other libraries read the results."""

import io
import json

import docx
import polib
import pytest
from lxml import etree

from tilmach_common.v1.translator_pb2 import Translation
from tilmach_gateway.workbench.drafting import store_drafts

CATALOGUE = """msgid ""
msgstr ""
"Language: tr\\n"
"Content-Type: text/plain; charset=UTF-8\\n"
"Plural-Forms: nplurals=2; plural=n != 1;\\n"

# A note.
msgid "Done"
msgstr ""
"Bit"
"ti"

#, fuzzy, c-format
#| msgid "Open %s"
msgid "Close %s"
msgstr "%s aç"

msgctxt "menu"
msgid "Save\\n"
msgstr ""

msgid "Print"
msgstr ""

msgid "One file"
msgid_plural "%d files"
msgstr[0] ""
msgstr[1] ""
"""
XLIFF = """<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">
<file source-language="en" target-language="tr" original="a" datatype="html"><body>
<trans-unit id="1"><source>Open <g id="5">it</g> <x id="6"/> now</source></trans-unit>
<trans-unit id="2"><source>Save <g id="7">it</g></source>
<target state="needs-review-translation" state-qualifier="mt-suggestion"><g id="7">Onu</g> sakla
</target></trans-unit>
<trans-unit id="3"><source>Done</source><target state="translated">Bitti</target></trans-unit>
<trans-unit id="4" translate="no"><source>Acme</source></trans-unit>
<trans-unit id="5"><source>Print <x id="8"/></source></trans-unit>
<trans-unit id="6"><source>One. Two.</source><seg-source><mrk mtype="seg" mid="1">One.</mrk> <mrk
mtype="seg" mid="2">Two.</mrk></seg-source></trans-unit>
</body></file></xliff>"""


def test_a_catalogue_keeps_its_translations_and_only_confirmed_entries_are_not_fuzzy(desk):
    work = desk("a.po", CATALOGUE, target="tr")
    assert work.targets()[:3] == [("Bitti", "file"), ("%s aç", "draft"), ("", "none")]
    assert work.output().data.decode() == CATALOGUE
    work.confirm(2, "%s kapat")
    work.confirm(3, "Kaydet")
    work.edit(4, "Yazdır")
    work.confirm(5, "Bir dosya")
    assert polib.pofile(work.output().data.decode())[-1].fuzzy  # its other form is empty
    work.confirm(6, "%d dosya")
    text = work.output().data.decode()
    assert '# A note.\nmsgid "Done"\nmsgstr ""\n"Bit"\n"ti"\n' in text
    entries = polib.pofile(text)
    assert [(e.msgstr or e.msgstr_plural, e.flags) for e in entries[1:]] == [
        ("%s kapat", ["c-format"]),
        ("Kaydet\n", []),
        ("Yazdır", ["fuzzy"]),
        ({0: "Bir dosya", 1: "%d dosya"}, []),
    ]
    assert entries[1].previous_msgid is None
    [saved] = work.corrections.newest([work.scope], containing="kaydet")
    assert saved.context_name == "menu"


def test_xliff_gets_its_codes_and_states(desk):
    work = desk("a.xlf", XLIFF, target="tr")
    assert work.sources()[0] == "Open ⟦1›it‹1⟧ ⟦2⟧ now"
    assert work.targets()[1:3] == [("⟦1›Onu‹1⟧ sakla", "draft"), ("Bitti", "file")]
    work.confirm(1, "⟦2⟧ ⟦1›onu‹1⟧ aç & <bitir>")
    work.confirm(2, "⟦1›Onu‹1⟧ kaydet")
    work.confirm(4, "Yazdır")
    work.confirm(5, "Bir.")

    def targets():
        units = etree.fromstring(work.output().data).iter("{*}trans-unit")
        return [unit.find("{*}target") for unit in units]

    first, second, third, locked, lacking, half = targets()
    assert ([code.get("id") for code in first], first[1].tail) == (["6", "5"], " aç & <bitir>")
    assert dict(first.attrib) == dict(second.attrib) == {"state": "translated"}
    assert ("".join(second.itertext()), third.text, locked) == ("Onu kaydet", "Bitti", None)
    assert (lacking.get("state"), lacking[0].get("id")) == ("needs-review-translation", "8")
    assert lacking.get("state-qualifier") is None
    assert half.get("state") != "translated"
    work.confirm(6, "İki.")
    assert targets()[-1].get("state") == "translated"


def test_xliff_calls_only_the_machines_rows_its_suggestions(desk):
    work = desk("a.xlf", XLIFF, target="tr")
    store_drafts(work.documents, work.header, work.rows[:1], [Translation(text="Aç")])
    work.confirm(2, "Onu kaydet")  # without its tags, and over an earlier suggestion
    machine, person, *_ = etree.fromstring(work.output().data).iter("{*}target")
    assert machine.get("state-qualifier") == "mt-suggestion"
    assert dict(person.attrib) == {"state": "needs-review-translation"}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.po", '# Tilmach: quality 9\n#. A verb\n#: a.c:1\nmsgid "Open"\nmsgstr ""\n'),
        (
            "a.xlf",
            '<xliff version="1.2"><file><body><trans-unit id="1"><source>Open</source><note>A verb'
            '</note><note from="Tilmach">quality 9</note></trans-unit></body></file></xliff>',
        ),
        (
            "a.xlf",
            '<xliff version="2.0"><file><unit id="1"><notes><note>A verb</note><note category='
            '"Tilmach">quality 9</note></notes><segment><source>Open</source></segment></unit>'
            "</file></xliff>",
        ),
    ],
)
def test_a_row_has_the_files_notes_but_not_ours(desk, name, content):
    assert [row.source.notes for row in desk(name, content).rows] == [("A verb",)]


def test_a_word_paragraph_is_put_together_again_even_if_a_tag_is_lost(desk):
    source = docx.Document()
    paragraph = source.add_paragraph("Open ")
    paragraph.add_run("the file").bold = True
    paragraph.add_run(" right now. Then save all of ")
    paragraph.add_run("it").italic = True
    paragraph.add_run(".")
    source.save(stream := io.BytesIO())
    work = desk("a.docx", stream.getvalue())
    assert work.sources() == ["Open ⟦1›the file‹1⟧ right now.", "Then save all of ⟦1›it‹1⟧."]
    work.confirm(1, "打开⟦1›文件‹1⟧。")
    work.confirm(2, "然后\n保存。")
    assert [problem.kind for problem in work.rows[1].target.problems] == ["missing_tag"]
    assert work.learnt()["Then save all of it."].split() == ["然后", "保存。"]
    [result] = docx.Document(io.BytesIO(work.output().data)).paragraphs
    assert result.text == "打开文件。然后 保存。"
    assert [run.text for run in result.runs if run.bold] == ["文件"]


@pytest.mark.parametrize(
    ("name", "content", "typed", "expected"),
    [
        ("a.html", "<p>Go <a href=x>on</a> now", "<i>⟦1›走‹1⟧", "<p>&lt;i&gt;<a href=x>走</a>"),
        (
            "a.md",
            "See **this** at https://a.b/c\n",
            "见⟦2⟧的⟦1›它‹1⟧",
            "见 https://a.b/c 的**它**\n",
        ),
        ("a.md", "See **this** one\n", "见它", "见它\n"),
        ("a.json", '{"a": "Hi <b>you</b> all"}', '"⟦1›你‹1⟧"', json.dumps({"a": '"<b>你</b>"'})),
        ("a.txt", "  Hi\r\n\r\n", "你\n\n好", "  你 好\r\n\r\n"),
    ],
)
def test_what_is_typed_stays_text(desk, name, content, typed, expected):
    work = desk(name, content)
    work.edit(1, typed)
    output = work.output()
    text = output.data.decode()
    assert (json.dumps(json.loads(text)) if name == "a.json" else text) == expected
    assert not output.refused


def test_a_row_that_the_format_refuses_is_named(desk):
    work = desk("a.md", "Hello\n\nRun `ls` now\n")
    work.edit(2, "现在运行")
    assert [problem.parts for problem in work.rows[1].target.problems] == [("`ls`",)]
    assert work.output().refused == [2]
