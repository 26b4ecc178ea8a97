"""Reads gold segmentations: on each line a word, a tab and its morphs."""

import re
from collections.abc import Iterator
from pathlib import Path

from tilmach_common.errors import InvalidInputError
from tilmach_common.text.language import Language
from tilmach_common.text.lines import read_lines

Analysis = tuple[str, ...]  # a stem, then suffixes

_COLUMN_SEPARATOR = re.compile(r"[\t;,|]")
_MORPH_SEPARATOR = re.compile(r"\s+|@@|\+")
_MARK, _JOINT = re.compile(r"\s*(?:@@|\+)(?=\w)"), "\0"
_TITLE_LINES = 5


def read_morphology(path: Path, language: Language) -> list[tuple[str, Analysis]]:
    """Returns each word with its morphs, folded as running text is."""
    entries: list[tuple[str, Analysis]] = []
    for number, line in enumerate(read_lines(path), 1):
        cells = [cell.strip().strip('"') for cell in _COLUMN_SEPARATOR.split(line)]
        if not any(cells) or line.startswith("#"):
            continue
        if words := _sentence_entries(line, language):
            entries += (entry for entry in words if all(entry))
            continue
        word = "".join(_fold(cells[0], language))
        morphs = _MORPH_SEPARATOR.split(cells[1]) if len(cells) > 1 else []
        analysis = tuple(filter(None, ("".join(_fold(morph, language)) for morph in morphs)))
        # A title or header shares no beginning with its "morphs"; a real entry nearly always does.
        if not entries and number <= _TITLE_LINES and not (analysis and word[:1] == analysis[0][0]):
            continue
        if not word or not analysis:
            raise InvalidInputError(
                f"{path}, line {number}: expected a word, a tab and its morphs with spaces between"
            )
        entries.append((word, analysis))
    if not any(len(analysis) > 1 for _, analysis in entries):
        raise InvalidInputError(
            f"{path}: no word has more than one morph. Each line needs a word, a tab and its "
            "morphs with spaces between."
        )
    return entries


def _sentence_entries(line: str, language: Language) -> list[tuple[str, Analysis]]:
    """A line may be a sentence, a tab, and the same with each suffix marked by @@ or +."""
    written, analysed, *_ = (*line.split("\t"), "")
    words, groups = written.split(), _MARK.sub(_JOINT, analysed).split()
    if len(words) < 2 or len(words) != len(groups):
        return []
    entries = [
        (
            "".join(_fold(word, language)),
            tuple(filter(None, ("".join(_fold(morph, language)) for morph in group.split(_JOINT)))),
        )
        for word, group in zip(words, groups, strict=True)
    ]
    return (
        entries
        if any(word and morphs and word[0] == morphs[0][0] for word, morphs in entries)
        else []
    )


def _fold(text: str, language: Language) -> Iterator[str]:
    for word in language.words(text):
        yield from map(language.fold, (word.surface, *word.suffixes))
