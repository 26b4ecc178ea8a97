"""Reads pairs of texts from a table: TSV, CSV or xlsx."""

import contextlib
import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import dropwhile
from pathlib import Path

from tilmach_common.errors import InvalidInputError
from tilmach_common.text.lines import LineDecoder, read_lines
from tilmach_common.text.scripts import script_of
from tilmach_formats.bilingual.columns import Columns
from tilmach_formats.document import Upload
from tilmach_formats.pairs import Pair

_DELIMITERS = ("\t", ";", ",", "|", "，")
_HEADER_WITHIN = 10  # lines; a title and empty rows may come first
_SAMPLED_ROWS = 100
_MOST_LINES_IN_ROW = 50
_NUMBERED_NAMES = re.compile(r"(\w+ ?)(?:1\t(?:\1)2|_a\t\1_b)", re.IGNORECASE)

_NumberedRow = tuple[int, list[str]]


class NoHeaderError(InvalidInputError):
    """No row of a table names the two languages."""


def read_table(
    path: Path,
    source: str,
    target: str,
    encoding: str = "",
    *,
    needs_header: bool = False,
    on_choice: Callable[[tuple[int, int]], object] = lambda _: None,
    left_out: Counter[str] | None = None,
    upload: Upload | None = None,
) -> Iterator[Pair]:
    """`source` and `target` are canonical language tags. `on_choice` gets their columns.

    `left_out` is for a noisy table, such as a dictionary. It counts the rows with too many
    columns, which are otherwise an error. With an `upload`, `path` is only its name.
    """
    columns = Columns(str(path), source, target, on_choice)
    if path.suffix.lower() == ".xlsx":
        from tilmach_formats.bilingual.readers import read_upload

        sheets = _sheets(upload or read_upload(path, "", "", ""))
        named = [pairs for sheet in sheets if (pairs := _sheet_pairs(sheet, columns)) is not None]
        if named:
            return (pair for pairs in named for pair in pairs)
    else:
        lines = list(_lines(upload) if upload else read_lines(path, encoding))
        if (pairs := _text_pairs(path, lines, columns, left_out)) is not None:
            return pairs
    if needs_header:
        raise NoHeaderError(f"{path}: no header names {source} and {target}")
    if path.suffix.lower() == ".xlsx":
        return _headless_pairs(next(filter(None, sheets), []), columns)
    shape = _shape(lines[:_SAMPLED_ROWS], may_hold_lists=left_out is not None)
    rows = _rows(path, lines, 0, *shape, left_out)
    return _headless_pairs(list(rows), columns)


def _lines(upload: Upload) -> Iterable[str]:
    return LineDecoder(io.BytesIO(upload.text().encode()), "utf-8")


def _sheets(upload: Upload) -> list[list[_NumberedRow]]:
    import openpyxl

    from tilmach_formats.office.package import office_file

    with office_file(upload, "xlsx") as stream:
        sheets = []
        for sheet in openpyxl.load_workbook(stream, read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # the recorded ones are often wrong
            rows = enumerate(sheet.iter_rows(values_only=True), 1)
            texts = ((n, ["" if cell is None else str(cell) for cell in row]) for n, row in rows)
            sheets.append([(n, row) for n, row in texts if any(map(str.strip, row))])
    return sheets


def _sheet_pairs(sheet: list[_NumberedRow], columns: Columns) -> Iterator[Pair] | None:
    """None if it has no header."""
    sample = [row for _, row in sheet[:_SAMPLED_ROWS]]
    for index, header in enumerate(sample[:_HEADER_WITHIN], 1):
        if found := columns.named_in(header, sample[index:]):
            return _pairs(sheet[index:], found)
    return None


def _text_pairs(
    path: Path, lines: list[str], columns: Columns, left_out: Counter[str] | None
) -> Iterator[Pair] | None:
    """None if they have no header."""
    samples = {mark: [_split(line, mark) for line in lines[:_SAMPLED_ROWS]] for mark in _DELIMITERS}
    for number in range(1, min(len(lines), _HEADER_WITHIN) + 1):
        for delimiter, sample in samples.items():
            header = sample[number - 1]
            if len(header) > 1 and (found := columns.named_in(header, sample[number:])):
                return _pairs(_rows(path, lines, number, delimiter, len(header), left_out), found)
    return None


def _headless_pairs(rows: list[_NumberedRow], columns: Columns) -> Iterator[Pair]:
    # If every row has one cell, that is a fault and no title.
    body = list(dropwhile(_is_title, rows)) or rows
    if not body:
        return iter(())
    columns.refuse_other_languages(body[0][1])
    found = columns.held_in([row for _, row in body])
    return _pairs(body[1:] if _is_header(body[:_SAMPLED_ROWS]) else body, found)


def _is_title(row: _NumberedRow) -> bool:
    return row[0] <= _HEADER_WITHIN and sum(bool(cell.strip()) for cell in row[1]) == 1


def _is_header(rows: Sequence[_NumberedRow]) -> bool:
    """Whether the first row has a word above a column of numbers, or is like text1,text2."""
    if _NUMBERED_NAMES.fullmatch("\t".join(cell.strip()[:40] for cell in rows[0][1] if cell)):
        return True
    first, *others = (row[0].strip() for _, row in rows)
    return bool(others) and all(map(str.isdecimal, others)) and not first.isdecimal()


def _pairs(rows: Iterable[_NumberedRow], columns: tuple[int, int]) -> Iterator[Pair]:
    source, target = columns
    for number, row in rows:
        yield Pair(
            number,
            row[source] if source < len(row) else "",
            row[target] if target < len(row) else "",
        )


def _shape(lines: list[str], *, may_hold_lists: bool) -> tuple[str, int]:
    """The delimiter and the number of columns that fit the most lines."""
    shapes: Counter[tuple[str, int]] = Counter()
    for delimiter in _DELIMITERS:
        for line in lines:
            filled = [i for i, cell in enumerate(_split(line, delimiter), 1) if cell.strip()]
            if len(filled) > 1:
                shapes[delimiter, filled[-1]] += 1
    best = max(shapes, key=shapes.__getitem__, default=(_DELIMITERS[0], 2))
    if may_hold_lists and best[0] != "\t":
        # In "book,书;书籍" both marks fit, but only the comma divides one script from another.
        tied = (shape for shape in shapes if shapes[shape] == shapes[best])
        return max(tied, key=lambda shape: _divided_scripts(lines, shape[0]))
    return best


def _divided_scripts(lines: list[str], delimiter: str) -> int:
    """How many lines change script at their first delimiter."""
    halves = (line.partition(delimiter) for line in lines)
    return sum(script_of(before[::-1]) != script_of(after) for before, _, after in halves)


def _split(line: str, delimiter: str) -> list[str]:
    """Splits one line, undoing a spreadsheet's quoting only if that is what its quotes are."""
    if '"' not in line:
        return line.split(delimiter)
    try:
        return next(csv.reader([line], delimiter=delimiter, strict=True), [])
    except csv.Error:
        return line.split(delimiter)


def _tsv_rows(lines: list[str], width: int) -> Iterator[_NumberedRow]:
    """Sentences hold unpaired quotes, and TSV writers seldom escape them. So a quote joins lines
    only if together they make one whole row, and apart they do not."""
    start = 0
    while start < len(lines):
        row, used = _split(lines[start], "\t"), 1
        if '"' in lines[start] and any(cell.startswith('"') for cell in row):
            ahead = lines[start : start + _MOST_LINES_IN_ROW]
            reader = csv.reader((line + "\n" for line in ahead), delimiter="\t", strict=True)
            with contextlib.suppress(csv.Error):
                joined = next(reader)
                broken = any(line.count("\t") < width - 1 for line in ahead[: reader.line_num])
                if broken and len(joined) == width:
                    row, used = joined, reader.line_num
        yield start + 1, row
        start += used


def _rows(
    path: Path,
    lines: list[str],
    skip: int,
    delimiter: str,
    width: int,
    left_out: Counter[str] | None,
) -> Iterator[_NumberedRow]:
    """Yields the rows that are not empty, with their line numbers."""
    body = lines[skip:]
    if delimiter == "\t":
        rows = _tsv_rows(body, width)
    else:
        reader = csv.reader((line + "\n" for line in body), delimiter=delimiter, strict=True)
        rows = ((reader.line_num, row) for row in reader)
    number = 0
    try:
        for number, row in rows:
            if len(row) > width and any(map(str.strip, row[width:])):
                if left_out is not None:
                    left_out["with too many columns"] += 1
                    continue
                raise InvalidInputError(
                    f"{path}, line {skip + number}: {len(row)} columns, not {width}. Quote text "
                    "that holds the separator, or add a header that names the two languages."
                )
            if any(map(str.strip, row)):
                yield skip + number, row
    except csv.Error as error:
        raise InvalidInputError(f"{path}, line {skip + number + 1}: not CSV ({error})") from None
