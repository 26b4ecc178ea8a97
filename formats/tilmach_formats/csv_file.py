"""CSV and TSV tables whose cells are translated in place."""

import codecs
import contextlib
import csv
import io
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

from tilmach_common.v1.translator_pb2 import Translation
from tilmach_formats.document import Document, Upload, with_edges
from tilmach_formats.splice import LINE_END, Splice
from tilmach_formats.values import NOT_TEXT, is_text

_DELIMITERS = ",;\t|"
_DECLARED_DELIMITER = re.compile(r'"?sep=(.)"?(?=[\r\n])', re.IGNORECASE)  # Excel's first line
_SAMPLE_CHARACTERS, _SAMPLE_ROWS, _SAMPLE_CELLS = 100_000, 200, 10_000
_FORMULA_SIGNS = tuple("=+-@＝＋－＠")
_KEY_HEADER = re.compile(r"(?:^|[\W_]|(?<=[a-z])(?=[A-Z]))(?i:id|identifier|key|code|sku|slug)$")
_KEY = re.compile(r"[!-~]++")
_CODE = re.compile(r"[A-Z][A-Z\d]{0,2}")  # of a country, a state or a currency


class _Dialect(NamedTuple):
    """The csv module does not say where a cell is, or whether it was quoted."""

    delimiter: str
    escape: str = '"'  # of a quotation mark inside a quoted cell; databases write a backslash

    def cells(self, text: str, start: int) -> Iterator[re.Match[str]]:
        mark = re.escape(self.delimiter)
        inside = r'[^"]++|""' if self.escape == '"' else r'[^"\\]++|\\.'
        quoted = rf'(?P<quoted>"(?:{inside})*+")(?= *+(?:[{mark}\r\n]|\Z))'
        cell = rf'(?: *+(?="))?(?P<cell>{quoted}|[^{mark}\r\n]++)'
        return re.compile(cell, re.DOTALL).finditer(text, start)

    def placed_cells(self, text: str, start: int) -> Iterator[tuple[int, int, re.Match[str]]]:
        """Each cell that is not empty, after the numbers of its row and its column."""
        row = column = 0
        for cell in self.cells(text, start):
            *ended, gap = LINE_END.split(text[start : cell.start()])
            row, column = row + len(ended), gap.count(self.delimiter) + (0 if ended else column)
            start = cell.end()
            yield row, column, cell

    def first_broken(self, text: str, start: int) -> re.Match[str] | None:
        """TSV is often written with no quoting, so that a quotation mark there is only text."""
        if self.delimiter == "\t" or '"' not in text:
            return None
        cells = self.cells(text, start)
        return next((c for c in cells if not c["quoted"] and c["cell"].startswith('"')), None)

    def read(self, cell: re.Match[str]) -> str:
        if not cell["quoted"]:
            return cell["cell"]
        return re.sub(f"{re.escape(self.escape)}({self._escaped})", r"\1", cell["quoted"][1:-1])

    def write(self, text: str, *, is_quoted: bool) -> str:
        if text.lstrip().startswith(_FORMULA_SIGNS):
            text = "'" + text  # a spreadsheet would run it, even in quotes
        has_quote = text.lstrip().startswith('"') if self.delimiter == "\t" else '"' in text
        if is_quoted or has_quote or any(mark in text for mark in (self.delimiter, "\r", "\n")):
            return '"' + re.sub(self._escaped, lambda mark: self.escape + mark[0], text) + '"'
        return text

    @property
    def _escaped(self) -> str:
        return f'["{re.escape(self.escape)}]'


def open_csv(upload: Upload) -> Document:
    splice = Splice(upload.text())
    declared = _DECLARED_DELIMITER.match(splice.source)
    start = declared.end() if declared else 0
    dialect = _Dialect(declared[1] if declared else _delimiter(upload.name, splice.source))
    if broken := dialect.first_broken(splice.source, start):
        dialect = dialect._replace(escape="\\")
        if dialect.first_broken(splice.source, start):
            raise upload.error(
                'a quoted cell does not end at a separator. Inside one, write " as "".',
                splice.line_at(broken.start()),
            )
    encoding = _output_encoding(upload.data, splice.source)
    document = Document(lambda: splice.text().encode(encoding))

    def write(cell: re.Match[str], translation: Translation) -> None:
        text = dialect.read(cell)
        if (new := with_edges(text, translation.text)) != text:
            splice.replace(cell.span("cell"), dialect.write(new, is_quoted=bool(cell["quoted"])))

    sample = islice(dialect.placed_cells(splice.source, start), _SAMPLE_CELLS)
    header, codes = _code_columns([(r, c, dialect.read(cell).strip()) for r, c, cell in sample])
    for row, column, cell in dialect.placed_cells(splice.source, start):
        text = dialect.read(cell)
        if text.startswith("="):
            document.kept_texts["a formula"] += 1
        elif row > header and column in codes and codes[column].fullmatch(text.strip()):
            document.kept_texts["in a column of keys or codes" if is_text(text) else NOT_TEXT] += 1
        elif is_text(text):
            document.add(text.strip(), partial(write, cell))
        elif text.strip():
            document.kept_texts[NOT_TEXT] += 1
    return document


def _code_columns(cells: Sequence[tuple[int, int, str]]) -> tuple[int, dict[int, re.Pattern[str]]]:
    """The header's row, and the columns that hold only keys or codes, each with their pattern."""
    widths = Counter(row for row, _, text in cells if text)
    header = next((row for row in widths if widths[row] > 1), min(widths, default=0))  # not a title
    names = {column: text for row, column, text in cells if row == header}
    columns = defaultdict(list)
    for row, column, text in cells:
        if row > header and text:
            columns[column].append(text)
    codes = {}
    for column, texts in columns.items():
        pattern = _KEY if _KEY_HEADER.search(names.get(column, "")) else _CODE
        if all(map(pattern.fullmatch, texts)):
            codes[column] = pattern
    return header, codes


def _delimiter(name: str, text: str) -> str:
    """The one that gives the most rows the same number of cells, more than one."""
    if name.lower().endswith(".tsv"):
        return "\t"

    def evenness(delimiter: str) -> tuple[int, bool, int]:
        sample = io.StringIO(text[:_SAMPLE_CHARACTERS], newline="")
        widths: Counter[int] = Counter()
        with contextlib.suppress(csv.Error):  # the wrong one soon meets a quote in the wrong place
            for row in islice(csv.reader(sample, delimiter=delimiter, strict=True), _SAMPLE_ROWS):
                widths[len(row)] += 1
        single_cells = widths.pop(1, 0)
        del widths[0]
        width, count = max(widths.items(), key=lambda item: item[1], default=(0, 0))
        if count < single_cells / 2:
            count = 0  # a table of one column, some of whose sentences have this mark
        # Commas are common in text and numbers, so another mark that is as regular wins.
        return count, bool(count) and delimiter != ",", width if count else 0

    return max(_DELIMITERS, key=evenness)


def _output_encoding(data: bytes, text: str) -> str:
    """Excel reads a table that has no byte-order mark in the machine's old code page."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"  # the only one in which it splits a .csv at tabs
    may_be_from_excel = data.isascii() and b"\r\n" in data
    return "utf-8-sig" if may_be_from_excel or data != text.encode() else "utf-8"
