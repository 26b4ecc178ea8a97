"""Reads bilingual dictionaries: tables, term bases and StarDict files.

Unlike a glossary, a dictionary gives a headword several translations, among labels, notes and
examples. Each translation becomes a pair, and what cannot be used is counted.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

from tilmach_common.errors import InvalidInputError
from tilmach_common.text.languages import get_language
from tilmach_common.text.scripts import sampled_scripts, script_of
from tilmach_formats import stardict
from tilmach_formats.bilingual.locales import (
    OTHER_LANGUAGES,
    OtherLanguagesError,
    is_latin,
    looks_like,
)
from tilmach_formats.bilingual.readers import read_upload
from tilmach_formats.corpus import (
    OTHER_KINDS,
    TABLE_SUFFIXES,
    Corpus,
    by_reason,
    files_below,
    may_write,
)
from tilmach_formats.pairs import Pair
from tilmach_formats.senses import (
    AS_REFERENCE,
    adds_number,
    article_senses,
    bare_form,
    clean_term,
    fault,
    headword_forms,
    refers_to_headword,
    split_cell,
)
from tilmach_formats.tables import read_table
from tilmach_formats.tbx import all_tbx_pairs, in_either_chinese

_MOST_PAIRS = 10_000  # of one entry, so that a huge row cannot give millions
_SAMPLED_CHARACTERS = 200
_UNREADABLE, _NO_ENTRY = "unreadable", "with no usable entry"
_MOST_NAMES, _LONGEST_NAME = 3, 30  # of the files that a summary names for one reason
_KINDS = "a table (.tsv, .csv, .xlsx, .tab, .txt), a term base (.tbx) or StarDict (.ifo)"
_DOCUMENTATION = re.compile("read_?me|licen[cs]e|copying|notice|authors|changelog|说明", re.I)
_HEADING = re.compile(  # a header that names no language
    r"(?:(?:head)?words?|entry|lemma|单词|词[条语目]?)\t"
    r"(?:(?:meaning|definition|translation|sense)s?|释义|词义|解释)",
    re.IGNORECASE,
)


_FileNames = defaultdict[str, list[str]]  # by the reason why the files were passed over


class _Entry(NamedTuple):
    line: int
    headwords: list[str]
    senses: list[str]


class _WrongScriptError(InvalidInputError):
    """A dictionary's translations are not in a script of the target language."""


def read_dictionaries(
    paths: Sequence[Path], source: str, target: str, encoding: str = ""
) -> list[Corpus]:
    """A corpus for each dictionary that the paths name or hold, with a pair for each headword and
    translation, in the file's order. The language tags are canonical.

    Headwords may be in any script, since a list of foreign names teaches transcription. If files
    in folders were passed over, a last corpus with no pairs counts them.
    """
    reader = _Reader(source, target, encoding)
    corpora: dict[Path, Corpus] = {}
    passed_over: _FileNames = defaultdict(list)
    folders: dict[Path, Path] = {}
    for path in paths:
        if not path.is_dir():
            found = [reader.named(path)]
        elif path.resolve() not in folders:
            folders[path.resolve()] = path
            found = reader.in_folder(path, passed_over)
        else:
            continue
        for corpus in found:
            corpora.setdefault(Path(corpus.name).resolve(), corpus)
    rest = Corpus(", ".join(map(str, folders.values())), [], passed_over=_counted(passed_over))
    return [*corpora.values(), rest] if passed_over else list(corpora.values())


def _counted(passed_over: _FileNames) -> Counter[str]:
    """Names the first few files that were probably meant to be read."""
    counts: Counter[str] = Counter()
    for reason, names in passed_over.items():
        if reason in (_UNREADABLE, _NO_ENTRY):
            shown = ", ".join(map(_shortened, names[:_MOST_NAMES]))
            more = ", …" if len(names) > _MOST_NAMES else ""
            counts[f"{reason} ({shown}{more})"] = len(names)
        else:
            counts[reason] = len(names)
    return counts


def _shortened(name: str) -> str:
    half = _LONGEST_NAME // 2
    return name if len(name) <= _LONGEST_NAME else f"{name[:half]}…{name[-half:]}"


def _language(tag: str) -> str:
    return tag.partition("-")[0]


class _Reader:
    """Reads the dictionaries of one language pair."""

    def __init__(self, source: str, target: str, encoding: str) -> None:
        self._source, self._target, self._encoding = source, target, encoding

    def named(self, path: Path) -> Corpus:
        if not path.exists():
            raise InvalidInputError(f"cannot read {path}: there is no such file or folder")
        header = stardict.header_of(path)
        if not header and path.suffix.lower() not in (".tbx", *TABLE_SUFFIXES):
            raise InvalidInputError(f"{path}: a dictionary must be {_KINDS}")
        corpus = self._read(header or path)
        if not corpus.pairs:
            reasons = by_reason(corpus.left_out) or "it is empty"
            raise InvalidInputError(f"{path} has no headword with a translation: {reasons}")
        return corpus

    def in_folder(self, folder: Path, all_passed_over: _FileNames) -> list[Corpus]:
        corpora = []
        passed_over: _FileNames = defaultdict(list)
        for path in files_below(folder):
            suffix = path.suffix.lower()
            is_table = suffix in TABLE_SUFFIXES and not _DOCUMENTATION.match(path.name)
            if not is_table and suffix not in (".tbx", ".ifo"):
                header = stardict.header_of(path)
                if not (header and header.is_file()):
                    passed_over[OTHER_KINDS].append(path.name)
                continue
            try:
                corpus = self._read(path)
            except OtherLanguagesError:
                passed_over[OTHER_LANGUAGES].append(path.name)
            except _WrongScriptError:
                passed_over["in other scripts"].append(path.name)
            except InvalidInputError:
                if not is_table:
                    raise
                passed_over[_UNREADABLE].append(path.name)  # it may be no dictionary at all
            else:
                if corpus.pairs:
                    corpora.append(corpus)
                else:
                    passed_over[_NO_ENTRY].append(path.name)
        if not corpora:
            reasons = by_reason(_counted(passed_over))
            raise InvalidInputError(
                f"found no {self._source}-{self._target} dictionary in {folder}: "
                + (f"files passed over: {reasons}" if reasons else "it has no files")
                + f". A dictionary is {_KINDS}."
            )
        for reason, names in passed_over.items():
            all_passed_over[reason] += names
        return corpora

    def _read(self, path: Path) -> Corpus:
        left_out: Counter[str] = Counter()
        read = {".tbx": self._term_base, ".ifo": self._stardict}.get(path.suffix.lower())
        entries = (read or self._table)(path, left_out)
        scripts = set(get_language(self._target).scripts)
        pairs = _pairs(list(map(self._in_bare_forms, entries)), scripts, left_out)
        return Corpus(str(path), pairs, +left_out)

    def _in_bare_forms(self, entry: _Entry) -> _Entry:
        source, target = _language(self._source), _language(self._target)
        headwords = [form for word in entry.headwords for form in headword_forms(word, source)]
        return _Entry(entry.line, headwords, [bare_form(sense, target) for sense in entry.senses])

    def _table(self, path: Path, left_out: Counter[str]) -> Iterator[_Entry]:
        rows = list(read_table(path, self._source, self._target, self._encoding, left_out=left_out))
        if rows and _HEADING.fullmatch(f"{rows[0].source.strip()}\t{rows[0].target.strip()}"):
            del rows[0]
        firsts, seconds = [row.source for row in rows], [row.target for row in rows]
        if self._look_like_targets(firsts) and not looks_like(self._target, seconds):
            firsts, seconds = seconds, firsts
        _check_script(path, seconds, self._target)
        source, target = _language(self._source), _language(self._target)
        for row, headwords, senses in zip(rows, firsts, seconds, strict=True):
            yield _Entry(row.line, split_cell(headwords, source), split_cell(senses, target))

    def _term_base(self, path: Path, left_out: Counter[str]) -> Iterator[_Entry]:
        def read(target: str) -> list[Pair]:
            upload = read_upload(path, self._source, target, self._encoding)
            return list(all_tbx_pairs(upload, left_out))

        pairs = in_either_chinese(read, self._target)
        _check_script(path, [pair.target for pair in pairs], self._target)
        for pair in pairs:
            # A term has an element to itself, so a comma in it is part of it.
            yield _Entry(pair.line, [clean_term(pair.source)], [clean_term(pair.target)])

    def _stardict(self, path: Path, left_out: Counter[str]) -> Iterator[_Entry]:
        articles = stardict.read_articles(path, self._encoding, left_out)
        words = [article.headwords[0] for article in articles]
        # Articles quote their headwords, so it is mainly the headwords that show the direction.
        is_reversed = self._look_like_targets(words) and (
            is_latin(self._source) or looks_like(self._source, [a.text for a in articles])
        )
        language = self._source if is_reversed else self._target
        headword_language = _language(self._target if is_reversed else self._source)
        # Examples are told by their script, unless the two languages share it.
        example_scripts = (
            set()
            if looks_like(language, words)
            else set(sampled_scripts(words, _SAMPLED_CHARACTERS))
        )
        senses = [
            article_senses(article, _language(language), example_scripts) for article in articles
        ]
        _check_script(path, [" ".join(found) for found in senses], language)
        for article, found in zip(articles, senses, strict=True):
            headwords = [
                word for cell in article.headwords for word in split_cell(cell, headword_language)
            ]
            if is_reversed:
                yield _Entry(article.number, found, headwords)
            else:
                yield _Entry(article.number, headwords, found)

    def _look_like_targets(self, texts: list[str]) -> bool:
        return looks_like(self._target, texts) and not looks_like(self._source, texts)


def _check_script(path: Path, translations: list[str], tag: str) -> None:
    scripts = sampled_scripts(translations, _SAMPLED_CHARACTERS)
    # Labels and phonetics may have more letters than the translations do.
    if not may_write(get_language(tag), scripts) and not looks_like(tag, translations):
        raise _WrongScriptError(
            f"{path}: the translations are in {scripts[0]} script, which {tag} does not use. "
            "Check --source and --target."
        )


def _pairs(entries: list[_Entry], scripts: set[str], left_out: Counter[str]) -> list[Pair]:
    """Each usable headword with each usable sense, once. `scripts` are the target language's."""
    pairs: dict[tuple[str, str], Pair] = {}
    all_headwords = {headword for entry in entries for headword in entry.headwords}
    for line, headwords, senses in entries:
        if not headwords or not senses:
            left_out["with an empty side"] += 1
            continue
        if len(headwords) * len(senses) > _MOST_PAIRS:
            left_out["with too many senses"] += 1
            continue
        for headword, sense in product(headwords, senses):
            if reason := fault(headword) or fault(sense):
                left_out[reason] += 1
            elif refers_to_headword(sense, all_headwords):
                left_out[AS_REFERENCE] += 1
            elif scripts and not _is_in_script(sense, scripts, headword):
                left_out["in another script"] += 1
            elif adds_number(sense, headword):  # a translation may not invent a number
                left_out["with a number"] += 1
            elif (headword, sense) in pairs:
                left_out["repeated"] += 1
            else:
                pairs[headword, sense] = Pair(line, headword, sense)
    return list(pairs.values())


def _is_in_script(sense: str, scripts: set[str], headword: str) -> bool:
    found = set(map(script_of, sense))
    # Letters of the headword's script show an example, but Latin ones turn up in any language.
    if script_of(headword) in found - scripts - {"LATIN"}:
        return False
    return not scripts.isdisjoint(found) or (sense.isascii() and sense.isupper())  # as DNA is
