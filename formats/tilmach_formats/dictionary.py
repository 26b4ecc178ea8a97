"""Reads bilingual dictionaries: tables, term bases and StarDict files.

Unlike a glossary, a dictionary gives a headword several translations, among labels, notes and
examples. Each translation becomes a pair, and what cannot be used is counted.
"""

import html
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

import regex

from tilmach_common.errors import InvalidInputError
from tilmach_common.text.languages import get_language
from tilmach_common.text.scripts import main_scripts, script_of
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
from tilmach_formats.tables import read_table
from tilmach_formats.tbx import all_tbx_pairs, in_either_chinese

# Anything longer is a definition, not a translation.
_MOST_WORDS, _MOST_HAN, _MOST_CHARACTERS = 6, 16, 120
# If the parts between commas are longer than this on average, they are a definition's clauses.
_WORDS_IN_SENSE, _HAN_IN_SENSE = 3.5, 6
_MOST_PAIRS = 10_000  # of one entry, so that a huge row cannot give millions
_SAMPLED_TEXTS, _SAMPLED_CHARACTERS = 500, 200
_KINDS = "a table (.tsv, .csv, .xlsx, .tab, .txt), a term base (.tbx) or StarDict (.ifo)"
_DOCUMENTATION = re.compile("read_?me|licen[cs]e|copying|notice|authors|changelog|说明", re.I)
_HEADING = re.compile(  # a header that names no language
    r"(?:(?:head)?words?|entry|lemma|单词|词[条语目]?)\t"
    r"(?:(?:meaning|definition|translation|sense)s?|释义|词义|解释)",
    re.IGNORECASE,
)

_HAN = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_HAN_LETTER = re.compile(f"[{_HAN}]")
_ENTITY = re.compile(r"&#?\w{1,10};")
_BRACKETED_NUMBER = re.compile(r"[(（]\d{1,2}[)）]")
_BRACKET = re.compile(r"([(（\[［【〔〖<〈＜{])|([)）\]］】〕〗>〉＞}])|\n")
_PHONETICS = re.compile(r"(?<!\S)/[^\s/][^/\n]{0,60}(?<!\s)/(?![a-zA-Z])")
_PARTS_OF_SPEECH = (
    "n|v|vt|vi|vbl|a|ad|adj|adv|prep|conj|pron|num|art|aux|int|interj|abbr|pl|"
    "сущ|гл|глаг|прил|нареч|мест|числ|межд"
)
_LABEL = regex.compile(
    rf"(?<![^\s\p{{Han}};；؛,，،、。&/])(?:"
    rf"(?!v\. \p{{Lu}})(?:{_PARTS_OF_SPEECH})\.(?![\p{{Latin}}\p{{Cyrillic}}])"  # not Roe v. Wade
    rf"|(?:{_PARTS_OF_SPEECH})(?= \p{{Han}})|(?<!\p{{Han}})[名动動形副代量介连助叹]词?[.．])"
    r"(?: ?[&/])?"
)
_NUMBER = r"(?:\d{1,2}(?:[.．、](?!\d)|[)）])|[a-h]\)|(?:I{2,3}|IV)\.|I\.(?! ?[A-Z]))"
_FIRST_NUMBER = re.compile(rf"^[^\S\n]*+{_NUMBER}", re.MULTILINE)
_ANY_NUMBER = re.compile(rf"(?<![^\s{_HAN};；؛,，،、。]){_NUMBER}")
_BULLET = re.compile(r"[①-⓿❶-➓㈠-㉟■□◆◇●▪►]|(?<!\S)[•*]+|\\n|\r|\t")
_SEPARATOR = re.compile(r"[;；؛|｜／。]|\s/|/\s")  # not the slash of km/h
_COMMA = re.compile(r"、|[,，،](?!\d{3}(?!\d))|(?<!\d)[,，،]")  # not that of 1,500
_EDGES = " :：*•=–—\ufeff\u200b\u200e\u200f"
_FULL_STOP = re.compile(rf"(?:(?<=[{_HAN}])|(?<=[^\W\d]{{5}}))\.$")  # not of U.S. or etc.
_GAP = re.compile(r"[…⋯~～〜]|\.\.\.|__|\b(?:sb|sth|smb|smth)\b")
_DAMAGE = re.compile("[\x00-\x1f\x7f\ufffd]")
_REFERENCE = re.compile(
    r"\s*(?:[=→☞]|(?:see also|cf\.|см\.|(?:参?见|参看|例句?|[同近反]义词)[:：]))"
)
_ABBREVIATION = re.compile(rf"[A-Z][A-Z\d-]{{0,8}}[{_HAN}]")  # part of a sense, as in T恤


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
    passed_over: Counter[str] = Counter()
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
    rest = Corpus(", ".join(map(str, folders.values())), [], passed_over=passed_over)
    return [*corpora.values(), rest] if passed_over else list(corpora.values())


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

    def in_folder(self, folder: Path, all_passed_over: Counter[str]) -> list[Corpus]:
        corpora = []
        passed_over: Counter[str] = Counter()
        for path in files_below(folder):
            suffix = path.suffix.lower()
            is_table = suffix in TABLE_SUFFIXES and not _DOCUMENTATION.match(path.name)
            if not is_table and suffix not in (".tbx", ".ifo"):
                header = stardict.header_of(path)
                if not (header and header.is_file()):
                    passed_over[OTHER_KINDS] += 1
                continue
            try:
                corpus = self._read(path)
            except OtherLanguagesError:
                passed_over[OTHER_LANGUAGES] += 1
            except _WrongScriptError:
                passed_over["in other scripts"] += 1
            except InvalidInputError as error:
                if not is_table:
                    raise
                passed_over[f"unreadable ({error})"] += 1  # it may be no dictionary at all
            else:
                if corpus.pairs:
                    corpora.append(corpus)
                else:
                    passed_over["with no usable entry"] += 1
        if not corpora:
            reasons = by_reason(passed_over)
            raise InvalidInputError(
                f"found no {self._source}-{self._target} dictionary in {folder}: "
                + (f"files passed over: {reasons}" if reasons else "it has no files")
                + f". A dictionary is {_KINDS}."
            )
        all_passed_over += passed_over
        return corpora

    def _read(self, path: Path) -> Corpus:
        left_out: Counter[str] = Counter()
        read = {".tbx": self._term_base, ".ifo": self._stardict}.get(path.suffix.lower())
        entries = (read or self._table)(path, left_out)
        scripts = set(get_language(self._target).scripts)
        return Corpus(str(path), _pairs(entries, scripts, left_out), +left_out)

    def _table(self, path: Path, left_out: Counter[str]) -> Iterator[_Entry]:
        rows = list(read_table(path, self._source, self._target, self._encoding, left_out=left_out))
        if rows and _HEADING.fullmatch(f"{rows[0].source.strip()}\t{rows[0].target.strip()}"):
            del rows[0]
        firsts, seconds = [row.source for row in rows], [row.target for row in rows]
        if self._look_like_targets(firsts) and not looks_like(self._target, seconds):
            firsts, seconds = seconds, firsts
        _check_script(path, seconds, self._target)
        for row, headwords, senses in zip(rows, firsts, seconds, strict=True):
            yield _Entry(row.line, _split(headwords), _split(senses))

    def _term_base(self, path: Path, left_out: Counter[str]) -> Iterator[_Entry]:
        def read(target: str) -> list[Pair]:
            upload = read_upload(path, self._source, target, self._encoding)
            return list(all_tbx_pairs(upload, left_out))

        pairs = in_either_chinese(read, self._target)
        _check_script(path, [pair.target for pair in pairs], self._target)
        for pair in pairs:
            # A term has an element to itself, so a comma in it is part of it.
            term, translation = (_tidy(_without_notes(t)) for t in (pair.source, pair.target))
            yield _Entry(pair.line, [term], [translation])

    def _stardict(self, path: Path, left_out: Counter[str]) -> Iterator[_Entry]:
        articles = stardict.read_articles(path, self._encoding, left_out)
        words = [article.headwords[0] for article in articles]
        # Articles quote their headwords, so it is mainly the headwords that show the direction.
        is_reversed = self._look_like_targets(words) and (
            is_latin(self._source) or looks_like(self._source, [a.text for a in articles])
        )
        language = self._source if is_reversed else self._target
        # Examples are told by their script, unless the two languages share it.
        example_scripts = set() if looks_like(language, words) else set(_main_scripts(words))
        senses = [_article_senses(article, example_scripts) for article in articles]
        _check_script(path, [" ".join(found) for found in senses], language)
        for article, found in zip(articles, senses, strict=True):
            headwords = [word for cell in article.headwords for word in _split(cell)]
            if is_reversed:
                yield _Entry(article.number, found, headwords)
            else:
                yield _Entry(article.number, headwords, found)

    def _look_like_targets(self, texts: list[str]) -> bool:
        return looks_like(self._target, texts) and not looks_like(self._source, texts)


def _check_script(path: Path, translations: list[str], tag: str) -> None:
    scripts = _main_scripts(translations)
    # Labels and phonetics may have more letters than the translations do.
    if not may_write(get_language(tag), scripts) and not looks_like(tag, translations):
        raise _WrongScriptError(
            f"{path}: the translations are in {scripts[0]} script, which {tag} does not use. "
            "Check --source and --target."
        )


def _main_scripts(texts: list[str]) -> list[str]:
    sample = texts[:: max(1, len(texts) // _SAMPLED_TEXTS)]
    return main_scripts(letter for text in sample for letter in text[:_SAMPLED_CHARACTERS])


def _pairs(entries: Iterable[_Entry], scripts: set[str], left_out: Counter[str]) -> list[Pair]:
    """Each usable headword with each usable sense, once. `scripts` are the target language's."""
    pairs: dict[tuple[str, str], Pair] = {}
    for line, headwords, senses in entries:
        if not headwords or not senses:
            left_out["with an empty side"] += 1
            continue
        if len(headwords) * len(senses) > _MOST_PAIRS:
            left_out["with too many senses"] += 1
            continue
        for headword, sense in product(headwords, senses):
            if reason := _fault(headword) or _fault(sense):
                left_out[reason] += 1
            elif scripts and not _is_in_script(sense, scripts, headword):
                left_out["in another script"] += 1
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


def _fault(text: str) -> str:
    """Why a headword or a sense cannot be used. Empty if it can."""
    if len(text) <= _MOST_HAN and text.isalpha():  # as most are
        return ""
    if not any(map(str.isalpha, text)):
        return "with no letter"
    if len(text) > _MOST_CHARACTERS or _is_longer(text, _MOST_WORDS, _MOST_HAN):
        return "too long"
    if _GAP.search(text):
        return "with a gap"
    return "with a damaged character" if _DAMAGE.search(text) else ""


def _is_longer(text: str, words: float, han: float) -> bool:
    return len(text.split()) > words or len(_HAN_LETTER.findall(text)) > han


def _split(cell: str) -> list[str]:
    """The headwords or senses of a cell, without their numbers, labels and notes."""
    if cell.isalpha():  # as most are
        return [cell]
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), cell)  # its ";" ends no sense
    return [sense for line in _lines(text) for sense in _senses_in(line)]


def _lines(text: str) -> list[str]:
    """Drops the notes, and starts a line in place of each label and each number of a sense."""
    text = _without_notes(_BULLET.sub("\n", _BRACKETED_NUMBER.sub("\n", text)))
    text = _LABEL.sub("\n", _PHONETICS.sub("\n", text))
    if _FIRST_NUMBER.search(text):  # otherwise they are ordinals, as in "am 3. Oktober"
        text = _LABEL.sub("\n", _ANY_NUMBER.sub("\n", text))
    return text.split("\n")


def _senses_in(line: str) -> list[str]:
    senses = []
    for group in _SEPARATOR.split(line):
        parts = _COMMA.split(group)
        is_definition = _is_longer(group, _MOST_WORDS, _MOST_HAN) and _is_longer(
            group, _WORDS_IN_SENSE * len(parts), _HAN_IN_SENSE * len(parts)
        )
        senses += [group] if is_definition else parts
    return list(filter(None, map(_tidy, senses)))


def _tidy(text: str) -> str:
    return _FULL_STOP.sub("", " ".join(text.split()).strip(_EDGES))


def _without_notes(text: str) -> str:
    """Drops what is in brackets. One that is never closed ends with its line."""
    kept = []
    depth = start = 0
    for mark in _BRACKET.finditer(text):
        if not depth:
            kept.append(text[start : mark.start()])
        start = mark.end()
        if mark[1]:
            depth += 1
        elif mark[2] and depth:
            depth -= 1
            # A label starts a sense, as in [名]书[动]预订. Round brackets may be inside one.
            if not depth and mark[2] not in ")）" and _HAN_LETTER.search(text, start, start + 2):
                kept.append("\n")
        else:  # the end of a line, or the bracket of "1)"
            depth = 0
            kept.append(mark[0])
    return "".join(kept) if depth else "".join(kept) + text[start:]


def _article_senses(article: stardict.Article, example_scripts: set[str]) -> list[str]:
    """Leaves out the repeated headword, references, and examples with their translations."""
    headword = article.headwords[0]
    senses: list[str] = []
    follows_example = False
    for paragraph in filter(str.strip, article.text.splitlines()):
        lines = _lines(paragraph)
        # With no number or label before it, it translates the example above.
        if follows_example and _example_start(lines[0], example_scripts) == len(lines[0]):
            lines[0] = ""
        follows_example = False
        for line in filter(None, map(str.strip, lines)):
            text = line if senses else _without_headword(line, headword, example_scripts)
            if _REFERENCE.match(text):
                continue
            start = _example_start(text, example_scripts)
            found = _senses_in(text[:start])
            senses += (sense for sense in found if not _is_example_of(headword, sense))
            follows_example = bool(senses) and _lacks_translation(text[start:], example_scripts)
    return senses


def _lacks_translation(example: str, scripts: set[str]) -> bool:
    """Whether it is a phrase that is wholly in the headwords' scripts."""
    return " " in example and scripts.issuperset(filter(None, map(script_of, example)))


def _without_headword(line: str, headword: str, example_scripts: set[str]) -> str:
    rest = line[len(headword) :]
    if line[: len(headword)].casefold() != headword.casefold():
        return line
    # In one script, a word after the headword makes an example, and only a mark shows a sense.
    if example_scripts or not rest or rest.lstrip().startswith((":", "-", "–", "—")):
        return rest.lstrip(" :：-–—")
    return line


def _example_start(line: str, scripts: set[str]) -> int:
    """Where text in the headwords' scripts begins, or the length of the line if there is none."""
    for index, letter in enumerate(line):
        if script_of(letter) in scripts and not _ABBREVIATION.match(line, index):
            return index
    return len(line)


def _is_example_of(headword: str, text: str) -> bool:
    words = text.casefold().rstrip(".!?").split()
    return len(words) > 1 and f" {headword.casefold()} " in f" {' '.join(words)} "
