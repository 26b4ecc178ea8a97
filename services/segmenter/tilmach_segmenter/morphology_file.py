"""Reads gold segmentations: on each line a word or a sentence, a tab, and its morphs."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

from tilmach_common.console import say
from tilmach_common.errors import InvalidInputError
from tilmach_common.text.language import Language
from tilmach_common.text.lines import read_lines
from tilmach_common.text.words import Word
from tilmach_common.v1.common_pb2 import TOKEN_KIND_PUNCTUATION, TOKEN_KIND_WORD

Analysis = tuple[str, ...]  # a stem, then suffixes
GoldWord = tuple[str, Analysis]

_COLUMN_SEPARATORS = "\t;|,"  # a tie goes to the first
_MORPH_SEPARATOR = re.compile(r"\s+|@@|\+")
_SUFFIX_MARK, _JOINT = re.compile(r"\s*(?:@@|\+(?=[^\W\d]))"), "\0"
_SENTENCE_ENDS = tuple(".!?؟")  # tell a sentence of one word from a word
_TITLE_LINES = 5
_SAMPLE_ROWS, _MOST_COLUMNS = 200, 6  # in which the two columns are sought
_LINES_NAMED = 5


class SentenceWord(NamedTuple):
    """A gold word that comes from a sentence, and not from a word list."""

    word: str
    morphs: Analysis


def read_morphology(paths: Path | Iterable[Path], language: Language) -> list[GoldWord]:
    """Returns each word with its morphs, folded as running text is, once for each occurrence."""
    files = [paths] if isinstance(paths, Path) else paths
    return [entry for path in files for entry in _read_file(path, language)]


def _read_file(path: Path, language: Language) -> list[GoldWord]:
    entries: list[GoldWord] = []
    unpaired: list[int] = []
    for number, written, analysed in _rows(path):
        is_sentence = len(written.split()) > 1 or analysed.endswith(_SENTENCE_ENDS)
        found = (_sentence if is_sentence else _word)(written, analysed, language)
        may_be_title = not entries and number <= _TITLE_LINES and "@@" not in analysed
        if may_be_title and not (found and _is_data(found)):
            continue
        if found is not None:
            entries += found
        elif is_sentence and analysed:
            unpaired.append(number)
        else:
            raise InvalidInputError(
                f"{path}, line {number}: expected a word, a tab and its morphs with spaces between"
            )
    if not any(len(analysis) > 1 for _, analysis in entries):
        raise InvalidInputError(
            f"{path}: no word has more than one morph. Each line needs a word, a tab and its "
            "morphs with spaces between, or a sentence, a tab and the same sentence with @@ "
            "before each suffix."
        )
    if unpaired:
        say(
            f"{path}: left out {len(unpaired):,} of the sentences, because their analyses have "
            "another number of words. Put @@ before each suffix. The first lines are "
            + ", ".join(map(str, unpaired[:_LINES_NAMED]))
        )
    return entries


def _rows(path: Path) -> Iterator[tuple[int, str, str]]:
    """The number, the text and the analysis of each line that is neither empty nor a comment."""
    lines = list(read_lines(path))
    separator = max(_COLUMN_SEPARATORS, key=lambda mark: sum(mark in line for line in lines))
    sample = [_cells(line, separator) for line in lines[:_SAMPLE_ROWS]]
    written, analysed = max(
        permutations(range(_MOST_COLUMNS), 2),
        key=lambda pair: sum(_looks_analysed(cells[pair[0]], cells[pair[1]]) for cells in sample),
    )
    for number, line in enumerate(lines, 1):
        cells = _cells(line, separator)
        if any(cells) and not line.startswith("#"):
            yield number, cells[written], cells[analysed]


def _cells(line: str, separator: str) -> list[str]:
    """With empty ones added, so that every column exists."""
    if "\t" in line:  # a quotation mark may then belong to the sentence, and need not be closed
        cells = line.split("\t")
    else:
        try:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
        except csv.Error:
            cells = [line]
    return [cell.strip().strip('"').strip() for cell in cells] + [""] * _MOST_COLUMNS


def _looks_analysed(written: str, analysed: str) -> bool:
    has_more_parts = len(_MORPH_SEPARATOR.split(analysed)) > len(_MORPH_SEPARATOR.split(written))
    return has_more_parts and written[:1].lower() == analysed[:1].lower()


def _is_data(entries: list[GoldWord]) -> bool:
    """Unlike a title or a header, whose "morphs" are other words."""
    is_split = any(len(morphs) > 1 and word[0] == morphs[0][0] for word, morphs in entries)
    return is_split or all(morphs == (word,) for word, morphs in entries)


def _word(written: str, analysed: str, language: Language) -> list[GoldWord] | None:
    word = _folded(language.words(written), language)
    morphs = (_folded(language.words(each), language) for each in _MORPH_SEPARATOR.split(analysed))
    analysis = tuple(filter(None, morphs))
    return [(word, analysis)] if word and analysis else None


def _sentence(written: str, analysed: str, language: Language) -> list[GoldWord] | None:
    """None if the sides' words cannot be paired. Either side may space its punctuation."""
    tokens, groups = _with_letters(written), _with_letters(_SUFFIX_MARK.sub(_JOINT, analysed))
    if len(tokens) != len(groups):
        return None
    entries: list[GoldWord] = []
    for token, group in zip(tokens, groups, strict=True):
        words = _unpunctuated(token, language)
        morphs = (_folded(_unpunctuated(each, language), language) for each in group.split(_JOINT))
        analysis = tuple(filter(None, morphs))
        # The analyser never sees a number, or a word with a hyphen, as one word.
        if (
            analysis
            and len(words) == 1
            and words[0].kind == TOKEN_KIND_WORD
            and not words[0].suffixes
        ):
            entries.append(SentenceWord(_folded(words, language), analysis))
    return entries


def _with_letters(text: str) -> list[str]:
    return [token for token in text.split() if any(map(str.isalpha, token))]


def _unpunctuated(text: str, language: Language) -> list[Word]:
    return [word for word in language.words(text) if word.kind != TOKEN_KIND_PUNCTUATION]


def _folded(words: Iterable[Word], language: Language) -> str:
    return "".join(language.fold(part) for word in words for part in (word.surface, *word.suffixes))
