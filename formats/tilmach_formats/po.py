"""PO catalogues."""

import re
from collections.abc import Iterator
from functools import partial

import polib

from tilmach_common.rpc.warnings import quality_of
from tilmach_common.v1.translator_pb2 import Translation
from tilmach_formats.document import Document, Upload, review_notes, with_edges

_MOST_FORMS = 6
_OUR_COMMENT = "Tilmach: "


def parse_po(upload: Upload) -> polib.POFile:
    # polib opens a string that happens to be a path. With a final line break, none is.
    text = upload.text().replace("\r\n", "\n") + "\n"
    try:
        return polib.pofile(text, encoding="utf-8", wrapwidth=0)
    except (OSError, ValueError, KeyError, IndexError) as error:
        line = re.search(r"\(line (\d+)\)", str(error))
        raise upload.error("this is not PO syntax", int(line[1]) if line else None) from None


def po_pairs(upload: Upload) -> Iterator[tuple[int, str, str]]:
    """Each finished translation with its line. Fuzzy ones are not finished."""
    for entry in parse_po(upload).translated_entries():
        forms = [entry.msgstr_plural[index] for index in sorted(entry.msgstr_plural)]
        yield entry.linenum or 0, entry.msgid, forms[0] if forms else entry.msgstr
        if forms:
            yield entry.linenum or 0, entry.msgid_plural, forms[:2][-1]


def open_po(upload: Upload) -> Document:
    catalogue = parse_po(upload)
    header = catalogue.metadata
    entries = [entry for entry in catalogue if not entry.obsolete]
    if any(entry.msgstr for entry in entries):
        upload.check_language("target", header.get("Language"))
    else:  # a template
        header["Language"] = upload.target.replace("-", "_")
    header["Content-Type"] = "text/plain; charset=UTF-8"
    declared = re.search(r"nplurals\s*=\s*(\d)", header.get("Plural-Forms", ""))
    document = Document(lambda: str(catalogue).encode(), is_bilingual=True)
    for entry in entries:
        forms = entry.msgstr_plural
        if not entry.msgid_plural:
            if not entry.msgstr and entry.msgid.strip():
                _forget_our_comments(entry)
                document.add(entry.msgid, partial(_fill, entry, None, entry.msgid))
        elif not (forms and all(forms.values())):
            count = min(_MOST_FORMS, max(1, int(declared[1]) if declared else len(forms)))
            entry.msgstr_plural = dict.fromkeys(range(count), "") | {
                i: text for i, text in forms.items() if text
            }
            _forget_our_comments(entry)
            empty = [index for index in range(count) if not forms.get(index)]
            for index in empty:
                # A language with one form needs the one that has the number in it.
                source = entry.msgid if index == 0 and count > 1 else entry.msgid_plural
                fill = partial(_fill, entry, index, source)
                document.add(source, fill, with_last=index != empty[0])
    return document


def _fill(entry: polib.POEntry, form: int | None, source: str, translation: Translation) -> None:
    text = with_edges(source, translation.text)
    if form is None:
        entry.msgstr = text
    else:
        entry.msgstr_plural[form] = text
    if not translation.approved and not entry.fuzzy:
        entry.flags.insert(0, "fuzzy")
    if not translation.approved:
        quality = quality_of(translation)
        notes = [] if quality is None else [f"quality {quality:.0f}"]
        if notes and len(entry.msgstr_plural) > 1:
            notes[0] += f" (form {form})"
        notes += review_notes(source, translation)
        lines = [*entry.tcomment.splitlines(), *(_OUR_COMMENT + note for note in notes)]
        entry.tcomment = "\n".join(dict.fromkeys(lines) if form else lines)


def _forget_our_comments(entry: polib.POEntry) -> None:
    """They were about a translation that has since been removed."""
    lines = entry.tcomment.split("\n")
    entry.tcomment = "\n".join(line for line in lines if not line.startswith(_OUR_COMMENT))
