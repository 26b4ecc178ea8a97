"""CSV and TSV tables whose cells are translated in place."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import islice

from tilmach_common.v1.translator_pb2 import Translation
from tilmach_formats.document import Document, Upload, with_edges
from tilmach_formats.splice import Splice
from tilmach_formats.values import NOT_TEXT, is_text

_DELIMITERS = ",;\t|"
_DECLARED_DELIMITER = re.compile(r'"?sep=(.)"?(?=[\r\n])', re.IGNORECASE)  # Excel's first line
_SAMPLE_CHARACTERS, _SAMPLE_ROWS = 100_000, 200
_FORMULA_SIGNS = tuple("=+-@＝＋－＠")


def open_csv(upload: Upload) -> Document:
    splice = Splice(upload.text())
    declared = _DECLARED_DELIMITER.match(splice.source)
    delimiter = declared[1] if declared else _delimiter(upload.name, splice.source)
    encoding = _output_encoding(upload.data, splice.source)
    document = Document(lambda: splice.text().encode(encoding))

    def write(cell: re.Match[str], text: str, translation: Translation) -> None:
        if translation.text != text.strip():
            new = with_edges(text, translation.text)
            splice.replace(cell.span("cell"), _cell(new, delimiter, is_quoted=bool(cell["quoted"])))

    for cell in _cells(upload, splice, delimiter, start=declared.end() if declared else 0):
        text = cell["quoted"][1:-1].replace('""', '"') if cell["quoted"] else cell["cell"]
        if text.startswith("="):
            document.kept_texts["a formula"] += 1
        elif is_text(text):
            document.add(text.strip(), partial(write, cell, text))
        elif text.strip():
            document.kept_texts[NOT_TEXT] += 1
    return document


def _delimiter(name: str, text: str) -> str:
    """The one that gives the most rows the same number of cells, more than one."""
    if name.lower().endswith(".tsv"):
        return "\t"

    def evenness(delimiter: str) -> tuple[int, bool, int]:
        sample = io.StringIO(text[:_SAMPLE_CHARACTERS], newline="")
        rows = islice(csv.reader(sample, delimiter=delimiter), _SAMPLE_ROWS)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        width, count = max(widths.items(), key=lambda item: item[1], default=(0, 0))
        # Commas are common in text and numbers, so another mark that is as regular wins.
        return count, bool(count) and delimiter != ",", width

    return max(_DELIMITERS, key=evenness)


def _cells(upload: Upload, splice: Splice, delimiter: str, start: int) -> Iterator[re.Match[str]]:
    """The csv module does not say where a cell is, or whether it was quoted."""
    mark = re.escape(delimiter)
    cells = re.compile(
        rf'(?: *+(?="))?(?P<cell>(?P<quoted>"(?:[^"]++|"")*+")(?= *+(?:[{mark}\r\n]|\Z))'
        rf"|[^{mark}\r\n]++)"
    )
    for cell in cells.finditer(splice.source, start):
        # TSV is often written with no quoting, so that a quotation mark there is only text.
        if not cell["quoted"] and cell["cell"].startswith('"') and delimiter != "\t":
            raise upload.error(
                'a quoted cell does not end at a separator. Inside one, write " as "".',
                splice.line_at(cell.start()),
            )
        yield cell


def _cell(text: str, delimiter: str, *, is_quoted: bool) -> str:
    if text.lstrip().startswith(_FORMULA_SIGNS):
        text = "'" + text  # a spreadsheet would run it, even in quotes
    has_quote = text.lstrip().startswith('"') if delimiter == "\t" else '"' in text
    if is_quoted or has_quote or any(mark in text for mark in (delimiter, "\r", "\n")):
        return '"' + text.replace('"', '""') + '"'
    return text


def _output_encoding(data: bytes, text: str) -> str:
    """Excel reads a table that has no byte-order mark in the machine's old code page."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"  # the only one in which it splits a .csv at tabs
    may_be_from_excel = data.isascii() and b"\r\n" in data
    return "utf-8-sig" if may_be_from_excel or data != text.encode() else "utf-8"
