"""Reads a parallel corpus: two files with a common prefix, or one table."""

import contextlib
import csv
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import dropwhile
from pathlib import Path
from typing import NamedTuple

from tilmach_common.errors import InvalidInputError
from tilmach_common.lines import read_lines
from tilmach_common.text.tags import canonical_tag

_TABLE_SUFFIXES = (".tsv", ".csv")
_DELIMITERS = ("\t", ";", ",", "|")
_HEADER_WITHIN = 10  # lines; a title and empty rows may come first
_MOST_LINES_IN_ROW = 50
_COLUMN_NAMES = {
    "ug": ("uyghur", "uighur", "ئۇيغۇرچە", "维吾尔语", "维语"),
    "mn": ("mongolian", "монгол", "蒙古语", "蒙语"),
    "zh": ("chinese", "中文", "汉语"),
}


class Pair(NamedTuple):
    line: int
    source: str
    target: str


@dataclass(frozen=True)
class Corpus:
    name: str
    pairs: list[Pair]


def read_corpus(path: Path, source: str, target: str) -> Corpus:
    """`source` and `target` are canonical language tags."""
    if path.is_file() and path.suffix.lower() in _TABLE_SUFFIXES:
        return Corpus(str(path), list(_read_table(path, source, target)))
    files = [_side(path, tag, source, target) for tag in (source, target)]
    sources, targets = (list(read_lines(file)) for file in files)
    # Empty lines at the end of one file shift nothing.
    for longer, other in ((sources, targets), (targets, sources)):
        while len(longer) > len(other) and not longer[-1].strip():
            longer.pop()
    if len(sources) != len(targets):
        raise InvalidInputError(
            f"{files[0]} has {len(sources):,} lines but {files[1]} has {len(targets):,}. "
            "Each line of one must translate the same line of the other."
        )
    return Corpus(str(path), list(map(Pair, range(1, len(sources) + 1), sources, targets)))


def _side(prefix: Path, tag: str, source: str, target: str) -> Path:
    """Finds PREFIX.TAG, with the tag in any spelling, and perhaps gzipped."""
    start = f"{prefix.name}."
    found = [
        file
        for file in sorted(prefix.parent.iterdir() if prefix.parent.is_dir() else ())
        if file.name.startswith(start)
        and "." not in (ending := file.name.removeprefix(start).removesuffix(".gz"))
        and canonical_tag(ending) == tag
    ]
    if len(found) > 1:
        raise InvalidInputError(f"{found[0]} and {found[1]} could both be the {tag} side; move one")
    if not found:
        raise InvalidInputError(
            f"cannot find {prefix}.{tag}. A corpus is the common prefix of two files, "
            f"PREFIX.{source} and PREFIX.{target}, or one .tsv or .csv file."
        )
    return found[0]


def _read_table(path: Path, source: str, target: str) -> Iterator[Pair]:
    lines = list(read_lines(path))
    for number, line in enumerate(lines[:_HEADER_WITHIN], 1):
        for delimiter in _DELIMITERS:
            cells = [cell.strip().strip('"').lower() for cell in line.split(delimiter)]
            columns = _column(cells, source, "source"), _column(cells, target, "target")
            if columns[0] is not None and columns[1] is not None and columns[0] != columns[1]:
                rows = _rows(path, lines, number, delimiter, len(cells))
                yield from (Pair(n, row[columns[0]], row[columns[1]]) for n, row in rows)
                return
    # With no header, the two columns are the source and the target.
    sample = lines[:100]
    delimiter = max(
        _DELIMITERS, key=lambda mark: sum(len(_split(line, mark)) == 2 for line in sample)
    )
    pairs = (Pair(n, *row[:2]) for n, row in _rows(path, lines, 0, delimiter, 2))
    yield from dropwhile(lambda title: title.line <= _HEADER_WITHIN and not title.target, pairs)


def _column(header: list[str], tag: str, role: str) -> int | None:
    names = (role, *_COLUMN_NAMES.get(tag, ()))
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
