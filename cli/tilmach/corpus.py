"""Reads a parallel corpus: two files with a common prefix, a table, or a translation memory."""

from dataclasses import dataclass
from pathlib import Path

from tilmach.tables import Pair as Pair
from tilmach.tables import read_table
from tilmach_common.errors import InvalidInputError
from tilmach_common.lines import read_lines
from tilmach_common.text.tags import canonical_tag

_TABLE_SUFFIXES = (".tsv", ".csv", ".xlsx")


@dataclass(frozen=True)
class Corpus:
    name: str
    pairs: list[Pair]


def read_corpus(path: Path, source: str, target: str) -> Corpus:
    """`source` and `target` are canonical language tags."""
    if path.is_file() and path.suffix.lower() in _TABLE_SUFFIXES:
        return Corpus(str(path), list(read_table(path, source, target)))
    if path.is_file():
        from tilmach.memory_files import READERS, read_memory

        if path.suffix.lower() in READERS:
            return Corpus(str(path), read_memory(path, source, target))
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
            f"PREFIX.{source} and PREFIX.{target}, or one file: TSV, CSV, xlsx, TMX, XLIFF or PO."
        )
    return found[0]
