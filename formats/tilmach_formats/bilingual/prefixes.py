"""A corpus in two text files, PREFIX.SOURCE and PREFIX.TARGET, with a sentence on each line."""

from collections.abc import Iterable
from pathlib import Path

from tilmach_common.errors import InvalidInputError
from tilmach_common.text.lines import read_lines
from tilmach_common.text.tags import canonical_tag
from tilmach_formats.bilingual.locales import tags_for
from tilmach_formats.pairs import Pair


def split_name(file: Path) -> tuple[str, str]:
    """The prefix and the language tag of train.zh_CN or train.ug.gz."""
    prefix, _, tag = file.name.removesuffix(".gz").rpartition(".")
    return prefix, tag


def files_of(prefix: Path) -> list[Path]:
    beside = sorted(prefix.parent.iterdir()) if prefix.parent.is_dir() else []
    return [file for file in beside if split_name(file)[0] == prefix.name and not file.is_dir()]


def has_both_sides(files: Iterable[Path], source: str, target: str) -> bool:
    return {source, target} <= {canonical_tag(split_name(file)[1]) for file in files}


def prefix_pairs(prefix: Path, source: str, target: str, encoding: str) -> list[Pair]:
    files = [_side(prefix, tag, source, target) for tag in (source, target)]
    sources, targets = (list(read_lines(file, encoding)) for file in files)
    # Empty lines at the end of one file shift nothing.
    for longer, other in ((sources, targets), (targets, sources)):
        while len(longer) > len(other) and not longer[-1].strip():
            longer.pop()
    if len(sources) != len(targets):
        raise InvalidInputError(
            f"{files[0]} has {len(sources):,} lines but {files[1]} has {len(targets):,}. "
            "Each line of one must translate the same line of the other."
        )
    return list(map(Pair, range(1, len(sources) + 1), sources, targets))


def _side(prefix: Path, tag: str, source: str, target: str) -> Path:
    """Finds PREFIX.TAG, with the tag in any spelling, and perhaps gzipped."""
    endings = {file: split_name(file)[1] for file in files_of(prefix)}
    wanted = tags_for(tag, endings.values())
    found = [file for file, ending in endings.items() if ending in wanted]
    if len(found) > 1:
        raise InvalidInputError(f"{found[0]} and {found[1]} could both be the {tag} side; move one")
    if not found:
        missing = prefix if prefix.suffix and not endings else f"{prefix}.{tag}"
        raise InvalidInputError(
            f"cannot find {missing}. A corpus is the common prefix of two files, "
            f"PREFIX.{source} and PREFIX.{target}, a folder, or one file: "
            "TSV, CSV, xlsx, TMX, XLIFF or PO."
        )
    return found[0]
