"""Reads pairs of texts from a table: TSV, CSV or xlsx."""

import contextlib
import csv
from collections.abc import Iterator
from itertools import dropwhile
from pathlib import Path

from tilmach_common.errors import InvalidInputError
from tilmach_common.text.lines import read_lines
from tilmach_common.text.tags import canonical_tag
from tilmach_formats.pairs import Pair

_DELIMITERS = ("\t", ";", ",", "|")
_HEADER_WITHIN = 10  # lines; a title and empty rows may come first
_MOST_LINES_IN_ROW = 50
_ROLE_NAMES = {"source": ("term", "原文", "术语"), "target": ("translation", "译文")}
_COLUMN_NAMES = {
    "ug": ("uyghur", "uighur", "ئۇيغۇرچە", "维吾尔语", "维语"),
    "mn": ("mongolian", "монгол", "蒙古语", "蒙语"),
    "zh": ("chinese", "中文", "汉语"),
}


def read_table(path: Path, source: str, target: str) -> Iterator[Pair]:
    """`source` and `target` are canonical language tags."""
    return (_read_workbook if path.suffix.lower() == ".xlsx" else _read_text)(path, source, target)


def _read_workbook(path: Path, source: str, target: str) -> Iterator[Pair]:
    """Every sheet that has a header, or if none has, the first."""
    import openpyxl

    from tilmach_formats.document import Upload
    from tilmach_formats.office.package import office_file

    with office_file(Upload(str(path), path.read_bytes(), source, target), "xlsx") as stream:
        sheets = []
        for sheet in openpyxl.load_workbook(stream, read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # the recorded ones are often wrong
            rows = enumerate(sheet.iter_rows(values_only=True), 1)
            texts = ((n, ["" if cell is None else str(cell) for cell in row]) for n, row in rows)
            sheets.append([(n, row) for n, row in texts if any(map(str.strip, row))])
    named = False
    for own in sheets:
        for index, (_, header) in enumerate(own[:_HEADER_WITHIN]):
            if columns := _columns(header, source, target):
                named = True
                padded = ((n, row + [""] * len(header)) for n, row in own[index + 1 :])
                yield from (Pair(n, row[columns[0]], row[columns[1]]) for n, row in padded)
                break
    if not named:
        yield from _without_title(_two_columns(path, next(filter(None, sheets), [])))


def _two_columns(path: Path, rows: list[tuple[int, list[str]]]) -> Iterator[Pair]:
    used = sorted({i for _, row in rows for i, cell in enumerate(row) if cell.strip()})
    if rows and len(used) != 2:
        raise InvalidInputError(
            f"{path} has {len(used)} columns, not 2. Add a header that names the two languages."
        )
    for number, row in rows:
        source, target = (row[i] if i < len(row) else "" for i in used)
        yield Pair(number, source, target)


def _without_title(pairs: Iterator[Pair]) -> Iterator[Pair]:
    """If every row lacks its second column, that is a fault and no title."""
    rows = list(pairs)
    body = dropwhile(lambda title: title.line <= _HEADER_WITHIN and not title.target, rows)
    return iter(list(body) or rows)


def _columns(header: list[str], source: str, target: str) -> tuple[int, int] | None:
    cells = [cell.strip().strip('"').lower() for cell in header]
    first, second = _column(cells, source, "source"), _column(cells, target, "target")
    return None if first is None or second is None or first == second else (first, second)


def _read_text(path: Path, source: str, target: str) -> Iterator[Pair]:
    lines = list(read_lines(path))
    for number, line in enumerate(lines[:_HEADER_WITHIN], 1):
        for delimiter in _DELIMITERS:
            cells = line.split(delimiter)
            if columns := _columns(cells, source, target):
                rows = _rows(path, lines, number, delimiter, len(cells))
                yield from (Pair(n, row[columns[0]], row[columns[1]]) for n, row in rows)
                return
    # With no header, the two columns are the source and the target.
    sample = lines[:100]
    delimiter = max(
        _DELIMITERS, key=lambda mark: sum(len(_split(line, mark)) == 2 for line in sample)
    )
    pairs = (Pair(n, row[0], row[1]) for n, row in _rows(path, lines, 0, delimiter, 2))
    yield from _without_title(pairs)


def _column(header: list[str], tag: str, role: str) -> int | None:
    names = (role, *_ROLE_NAMES[role], *_COLUMN_NAMES.get(tag, ()))
    matches = (i for i, cell in enumerate(header) if cell in names or canonical_tag(cell) == tag)
    return next(matches, None)


def _split(line: str, delimiter: str) -> list[str]:
    """Splits one line, undoing a spreadsheet's quoting only if that is what its quotes are."""
    try:
        return next(csv.reader([line], delimiter=delimiter, strict=True), [])
    except csv.Error:
        return line.split(delimiter)


def _tsv_rows(lines: list[str], width: int) -> Iterator[tuple[int, list[str]]]:
    """Sentences hold unpaired quotes, and TSV writers seldom escape them. So a quote joins lines
    only if together they make one whole row, and apart they do not."""
    start = 0
    while start < len(lines):
        row, used = _split(lines[start], "\t"), 1
        if any(cell.startswith('"') for cell in row):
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
    path: Path, lines: list[str], skip: int, delimiter: str, width: int
) -> Iterator[tuple[int, list[str]]]:
    """Yields the rows that are not empty, padded to `width`, with their line numbers."""
    body = lines[skip:]
    if delimiter == "\t":
        rows = _tsv_rows(body, width)
    else:
        reader = csv.reader((line + "\n" for line in body), delimiter=delimiter, strict=True)
        rows = ((reader.line_num, row) for row in reader)
    number = 0
    try:
        for number, row in rows:
            if any(cell.strip() for cell in row[width:]):
                raise InvalidInputError(
                    f"{path}, line {skip + number}: {len(row)} columns, not {width}. Quote text "
                    "that holds the separator, or add a header that names the two languages."
                )
            if any(cell.strip() for cell in row):
                yield skip + number, row + [""] * (width - len(row))
    except csv.Error as error:
        raise InvalidInputError(f"{path}, line {skip + number + 1}: not CSV ({error})") from None
