"""A real catalogue that was learnt and is translated again comes back as it was."""

import re
from importlib.metadata import PackageNotFoundError, files
from xml.sax.saxutils import escape

import polib
import pytest
from lxml import etree

from support.memories import with_memory
from tilmach_common.v1.translator_pb2 import FORMAT_HTML
from tilmach_formats.corpus import read_corpus
from tilmach_formats.document import Upload
from tilmach_formats.registry import open_document

CODE = re.compile(r"(%\(\w+\)[sd]|</?\w+[^<>]*>)")


@pytest.fixture(params=["django", "wagtail"])
def catalogues(request):
    try:
        paths = [path for path in files(request.param) if path.match("tr/LC_MESSAGES/*.po")]
    except PackageNotFoundError:
        pytest.skip("the demo's wheels are not installed")
    return [path.locate() for path in paths]


def translated_again(model, memory, name, template):
    with with_memory(model, read_corpus(memory, "en", "tr").pairs) as translator:
        document = open_document(Upload(name, template.encode(), "en", "tr"))
        is_html = document.format == FORMAT_HTML
        replies = translator.translate_batch(
            document.segments, contexts=document.contexts, html=is_html
        )
        return document.write(replies)


def forms(entry):
    return [entry.msgstr_plural[form] for form in sorted(entry.msgstr_plural)] or [entry.msgstr]


def test_as_po(english_model, catalogues):
    count, doubted = 0, 0
    for path in catalogues:
        original, template = polib.pofile(path), polib.pofile(path)
        for entry in template:
            entry.msgstr, entry.msgstr_plural = "", dict.fromkeys(entry.msgstr_plural, "")
        result = polib.pofile(translated_again(english_model, path, "a.po", str(template)).decode())
        for before, after in zip(original, result, strict=True):
            if before.translated():
                assert forms(after) == forms(before)
                count, doubted = count + 1, doubted + after.fuzzy
    assert count > 800 and doubted < count / 200


def xliff(entries, *, with_targets):
    """Placeholders and tags are inline codes, as a translator's tool makes them."""
    units = []
    for number, entry in enumerate(entries):
        codes = list(dict.fromkeys(CODE.findall(entry.msgid)))
        sides = [
            "".join(
                f'<ph id="{codes.index(part)}">{escape(part)}</ph>'
                if part in codes
                else escape(part)
                for part in CODE.split(text)
            )
            for text in (entry.msgid, entry.msgstr)
        ]
        target = f'<target state="translated">{sides[1]}</target>' if with_targets else ""
        units.append(
            f'<trans-unit id="{number}" xml:space="preserve"><source>{sides[0]}</source>{target}'
            "</trans-unit>"
        )
    return (
        '<xliff version="1.2"><file source-language="en" target-language="tr"><body>'
        f"{''.join(units)}</body></file></xliff>"
    )


def targets(data):
    return [
        (target.text, [(code.get("id"), code.text, code.tail) for code in target])
        for target in etree.fromstring(data).iterfind(".//trans-unit/target")
    ]


def test_as_xliff(english_model, catalogues, tmp_path):
    # One file for all, so that many sources have several translations.
    entries = [
        e for path in catalogues for e in polib.pofile(path).translated_entries() if e.msgstr
    ]
    # A translation that lost or added a code is not returned as it is.
    entries = [
        e for e in entries if sorted(CODE.findall(e.msgid)) == sorted(CODE.findall(e.msgstr))
    ]
    memory = tmp_path / "memory.xlf"
    memory.write_text(xliff(entries, with_targets=True), encoding="utf-8")
    result = translated_again(english_model, memory, "a.xlf", xliff(entries, with_targets=False))
    assert targets(result) == targets(memory.read_bytes())
    assert result.count(b"needs-review") < len(entries) / 200
