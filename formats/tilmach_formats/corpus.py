"""Reads a parallel corpus: two files with a common prefix, a table, or a translation memory."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tilmach_common.errors import InvalidInputError
from tilmach_common.text.language import Language
from tilmach_common.text.languages import get_language
from tilmach_common.text.lines import read_lines
from tilmach_common.text.scripts import main_scripts
from tilmach_common.text.tags import canonical_tag
from tilmach_formats.document import Upload
from tilmach_formats.pairs import Pair
from tilmach_formats.tables import read_table

_TABLE_SUFFIXES = (".tsv", ".csv", ".xlsx")
_SAMPLED_PAIRS, _SAMPLED_CHARACTERS = 500, 10_000


@dataclass(frozen=True)
class Corpus:
    """Sentence pairs, with the name of their file for messages."""

    name: str
    pairs: list[Pair]
    left_out: Counter[str] = field(default_factory=Counter)  # units that are no pairs, by reason

    @property
    def summary(self) -> str:
        """What was read and what was left out, in one line for the user."""
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in self.left_out.most_common())
        read = f"{self.name}: {len(self.pairs):,} pair{'' if len(self.pairs) == 1 else 's'}"
        return f"{read}; left out: {reasons}" if reasons else read


def read_corpora(
    paths: Sequence[Path], source: str, target: str, encoding: str = ""
) -> list[Corpus]:
    """A corpus for each file, or couple of files, that the paths name or hold."""
    return [read_corpus(path, source, target, encoding) for path in paths]


def read_corpus(path: Path, source: str, target: str, encoding: str = "") -> Corpus:
    """`source` and `target` are canonical language tags."""
    if path.is_file() and path.suffix.lower() in _TABLE_SUFFIXES:
        return Corpus(str(path), list(read_table(path, source, target)))
    if path.is_file():
        from tilmach_formats.bilingual.readers import PAIR_READERS  # slow to import

        if read_pairs := PAIR_READERS.get(path.suffix.lower()):
            upload = Upload(str(path), path.read_bytes(), source, target, encoding)
            left_out: Counter[str] = Counter()
            return Corpus(str(path), list(read_pairs(upload, left_out)), left_out)
    files = [_side(path, tag, source, target) for tag in (source, target)]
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


def check_languages(corpus: Corpus, source: str, target: str) -> None:
    """Refuses a corpus whose scripts cannot be those of its languages."""
    sample = corpus.pairs[:: max(1, len(corpus.pairs) // _SAMPLED_PAIRS)]
    found = [
        main_scripts(letter for text in side for letter in text[:_SAMPLED_CHARACTERS])
        for side in ([pair.source for pair in sample], [pair.target for pair in sample])
    ]
    languages = get_language(source), get_language(target)
    for side, language, scripts in zip(("source", "target"), languages, found, strict=True):
        if _may_write(language, scripts):
            continue
        swapped = all(map(_may_write, languages, reversed(found)))
        raise InvalidInputError(
            f"{corpus.name}: the {side} side is in {scripts[0]} script, which {language.tag} does "
            "not use. "
            + ("Source and target look swapped." if swapped else "Check --source and --target.")
        )


def _may_write(language: Language, scripts: list[str]) -> bool:
    return not (language.scripts and scripts) or not set(scripts).isdisjoint(language.scripts)
