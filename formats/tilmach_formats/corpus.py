"""Reads parallel corpora: text files, tables, translation memories, applications and folders."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tilmach_common.console import counted
from tilmach_common.errors import InvalidInputError
from tilmach_common.text.language import Language
from tilmach_common.text.languages import get_language
from tilmach_common.text.scripts import sampled_scripts
from tilmach_formats.bilingual import prefixes
from tilmach_formats.bilingual.applications import plan_readings
from tilmach_formats.bilingual.locale_files import LOCALE_SUFFIXES, LocaleFile
from tilmach_formats.bilingual.locales import (
    OTHER_LANGUAGES,
    OtherLanguagesError,
    looks_like,
    script_code,
)
from tilmach_formats.bilingual.readers import PAIR_READERS, read_upload
from tilmach_formats.document import UnknownFormatError
from tilmach_formats.pairs import Pair
from tilmach_formats.tables import NoHeaderError, read_table

TABLE_SUFFIXES = (".tsv", ".csv", ".xlsx", ".tab", ".txt")  # Excel's "Unicode text" is TSV
OTHER_KINDS = "of other kinds"
_LOCALE_WITHIN = 3  # folders above a file that is named, as in ug/LC_MESSAGES/django.po


@dataclass(frozen=True)
class Corpus:
    """Sentence pairs, with the name of their file for messages."""

    name: str
    pairs: list[Pair]
    left_out: Counter[str] = field(default_factory=Counter)  # units that are no pairs, by reason
    passed_over: Counter[str] = field(default_factory=Counter)  # a folder's files, by reason
    columns: Sequence[tuple[int, int]] = ()  # a table's source and target, in each sheet

    @property
    def summary(self) -> str:
        """What was read and what was left out, in one line for the user."""
        parts = []
        if self.pairs or not self.passed_over:
            parts.append(counted(len(self.pairs), "pair"))
        parts += (
            f"source in column {source + 1}, target in column {target + 1}"
            for source, target in dict.fromkeys(self.columns)
        )
        if reasons := by_reason(self.left_out):
            parts.append(f"left out: {reasons}")
        if reasons := by_reason(self.passed_over):
            parts.append(f"files passed over: {reasons}")
        return f"{self.name}: {'; '.join(parts)}"


def by_reason(counts: Counter[str]) -> str:
    return ", ".join(f"{count:,} {reason}" for reason, count in counts.most_common() if count)


def read_corpus(path: Path, source: str, target: str, encoding: str = "") -> Corpus:
    """All the pairs of a file, a prefix or a folder. The language tags are canonical."""
    corpora = read_corpora([path], source, target, encoding)
    return Corpus(
        str(path),
        [pair for corpus in corpora for pair in corpus.pairs],
        sum((corpus.left_out for corpus in corpora), Counter()),
        sum((corpus.passed_over for corpus in corpora), Counter()),
        corpora[0].columns if len(corpora) == 1 else (),
    )


def read_corpora(
    paths: Sequence[Path], source: str, target: str, encoding: str = ""
) -> list[Corpus]:
    """A corpus for each file, or couple of files, that the paths name or hold, in their order.

    If files in folders were passed over, a last corpus with no pairs counts them.
    """
    return _Reader(source, target, encoding).read(paths)


class _Reader:
    def __init__(self, source: str, target: str, encoding: str) -> None:
        self._languages, self._encoding = (source, target), encoding
        self._passed_over: Counter[str] = Counter()

    def read(self, paths: Sequence[Path]) -> list[Corpus]:
        folders = [path for path in paths if self._is_folder(path)]
        corpora: list[list[Corpus]] = [[] for _ in paths]
        places: dict[LocaleFile, int] = {}  # of the path that gave each
        for place, path in enumerate(paths):
            found = list(self._in_folder(path)) if path in folders else [self._named(path)]
            corpora[place] += (corpus for corpus in found if isinstance(corpus, Corpus))
            places |= {file: place for file in found if isinstance(file, LocaleFile)}
        for file, corpus in self._applications(list(places)):
            corpora[places[file]].append(corpus)
        read = []
        for path, own in zip(paths, corpora, strict=True):
            read += self._in_right_scripts(own) if path in folders else own
        rest = Corpus(", ".join(map(str, folders)), [], passed_over=+self._passed_over)
        if folders and not any(corpus.pairs for corpus in read):
            left_out = sum((corpus.left_out for corpus in read), Counter[str]())
            summary = Corpus(rest.name, [], left_out, rest.passed_over).summary
            raise InvalidInputError(f"found no {'-'.join(self._languages)} pairs in {summary}")
        return [*read, rest] if rest.passed_over else read

    def _is_folder(self, path: Path) -> bool:
        """A prefix comes first, as when data/train is beside data/train.ug and data/train.zh."""
        return path.is_dir() and not prefixes.has_both_sides(
            prefixes.files_of(path), *self._languages
        )

    def _named(self, path: Path) -> Corpus | LocaleFile:
        suffix = path.suffix.lower() if path.is_file() else ""
        if suffix in LOCALE_SUFFIXES:
            top = path.absolute().parents[:_LOCALE_WITHIN][-1]
            return LocaleFile(path, top, self._languages, self._encoding, is_named=True)
        if suffix in PAIR_READERS:
            return self._memory(path)
        if suffix in TABLE_SUFFIXES:
            return self._table(path)
        return self._prefixed(path)

    def _memory(self, path: Path) -> Corpus:
        upload = read_upload(path, *self._languages, self._encoding)
        left_out: Counter[str] = Counter()
        return Corpus(
            str(path), list(PAIR_READERS[path.suffix.lower()](upload, left_out)), left_out
        )

    def _table(self, path: Path, *, needs_header: bool = False) -> Corpus:
        columns: list[tuple[int, int]] = []
        pairs = read_table(
            path,
            *self._languages,
            self._encoding,
            needs_header=needs_header,
            on_choice=columns.append,
        )
        return Corpus(str(path), list(pairs), columns=columns)

    def _prefixed(self, path: Path) -> Corpus:
        return Corpus(str(path), prefixes.prefix_pairs(path, *self._languages, self._encoding))

    def _in_folder(self, folder: Path) -> Iterator[Corpus | LocaleFile]:
        by_prefix: defaultdict[Path, list[Path]] = defaultdict(list)
        for path in files_below(folder):
            suffix = path.suffix.lower()
            if suffix in LOCALE_SUFFIXES:
                yield LocaleFile(path, folder, self._languages, self._encoding)
            elif suffix in PAIR_READERS or suffix in TABLE_SUFFIXES:
                try:
                    corpus = (
                        self._memory(path) if suffix in PAIR_READERS else self._found_table(path)
                    )
                except OtherLanguagesError:
                    self._passed_over[OTHER_LANGUAGES] += 1
                except NoHeaderError:
                    self._passed_over["with no header that names the two languages"] += 1
                except InvalidInputError as error:
                    if suffix in PAIR_READERS:
                        raise
                    self._passed_over[f"unreadable ({error})"] += 1  # it may be no corpus at all
                else:
                    yield corpus
            else:
                by_prefix[path.parent / prefixes.split_name(path)[0]].append(path)
        for prefix, files in by_prefix.items():
            if prefixes.has_both_sides(files, *self._languages):
                yield self._prefixed(prefix)
            else:
                self._passed_over[OTHER_KINDS] += len(files)

    def _found_table(self, path: Path) -> Corpus:
        """A folder may hold any table. One with no header counts only if its scripts tell."""
        try:
            return self._table(path, needs_header=True)
        except NoHeaderError as error:
            source, target = self._languages
            if script_code(source) == script_code(target) or path.suffix.lower() == ".txt":
                raise
            try:
                corpus = self._table(path)
            except InvalidInputError:
                raise error from None
            if not self._is_in_usual_scripts(corpus):
                raise
            return corpus

    def _applications(self, files: list[LocaleFile]) -> Iterator[tuple[LocaleFile, Corpus]]:
        for reading in plan_readings(files, *self._languages, self._passed_over):
            name = " + ".join(str(file.path) for file in reading.files)
            left_out: Counter[str] = Counter()
            try:
                corpus = Corpus(name, list(reading.pairs(left_out)), left_out)
            except UnknownFormatError:
                if any(file.is_named for file in reading.files):
                    raise
                self._passed_over[OTHER_KINDS] += len(reading.files)
            else:
                yield reading.files[0], corpus

    def _in_right_scripts(self, corpora: list[Corpus]) -> list[Corpus]:
        """A language's other script counts only if the folder has nothing in its usual one."""
        possible = list(filter(self._may_be_in_languages, corpora))
        usual = [own for own in possible if not own.pairs or self._is_in_usual_scripts(own)]
        kept = usual if any(corpus.pairs for corpus in usual) else possible
        self._passed_over["in other scripts"] += len(corpora) - len(kept)
        return kept

    def _is_in_usual_scripts(self, corpus: Corpus) -> bool:
        sides = [pair.source for pair in corpus.pairs], [pair.target for pair in corpus.pairs]
        return all(map(looks_like, self._languages, sides))

    def _may_be_in_languages(self, corpus: Corpus) -> bool:
        try:
            check_languages(corpus, *self._languages)
        except InvalidInputError:
            return False
        return True


def files_below(folder: Path) -> Iterator[Path]:
    """In order, without hidden files, Office's lock files and JavaScript's dependencies."""

    def refuse(error: OSError) -> None:
        raise InvalidInputError(f"cannot read {error.filename}: {error.strerror}")

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted(n for n in folders if not n.startswith(".") and n != "node_modules")
        paths = (Path(parent, name) for name in sorted(names) if not name.startswith((".", "~$")))
        yield from filter(Path.is_file, paths)


def check_languages(corpus: Corpus, source: str, target: str) -> None:
    """Refuses a corpus whose scripts cannot be those of its languages."""
    sides = [pair.source for pair in corpus.pairs], [pair.target for pair in corpus.pairs]
    found = list(map(sampled_scripts, sides))
    languages = get_language(source), get_language(target)
    for side, language, scripts in zip(("source", "target"), languages, found, strict=True):
        if may_write(language, scripts):
            continue
        swapped = all(map(may_write, languages, reversed(found)))
        raise InvalidInputError(
            f"{corpus.name}: the {side} side is in {scripts[0]} script, which {language.tag} does "
            "not use. "
            + ("Source and target look swapped." if swapped else "Check --source and --target.")
        )


def may_write(language: Language, scripts: list[str]) -> bool:
    """Whether the language uses any of the scripts. True if either is unknown."""
    return not (language.scripts and scripts) or not set(scripts).isdisjoint(language.scripts)
