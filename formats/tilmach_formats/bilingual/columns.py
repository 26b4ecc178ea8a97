"""Finds a table's source and target columns, by its header or by what they hold."""

import re
from collections.abc import Callable, Sequence
from functools import cache

from tilmach_common.errors import InvalidInputError
from tilmach_common.text.cldr import find_locale
from tilmach_formats.bilingual.locales import (
    ENGLISH,
    OtherLanguagesError,
    is_locale,
    language_of,
    looks_like,
    script_code,
)

Row = Sequence[str]

_ROLES = (
    {"source", "src", "original", "term", "原文", "术语", "源语言", "源文本", "源语", "ئاتالغۇ"},
    {"target", "tgt", "trg", "translation", "译文", "翻译", "目标语言", "目标语", "تەرجىمە"},
)
# Words that may stand beside a name without changing what it says.
_FILLERS = {"text", "sentence", "segment", "word", "language", "name", "句子", "文本", "名称"}
_FILLERS |= {"تىلى", "хэл", "язык"}
_QUALIFIERS = {"simplified": "Hans", "简体": "Hans", "traditional": "Hant", "繁体": "Hant"}
_QUALIFIERS |= {
    "繁體": "Hant",
    "传统": "Hant",
    "cyrillic": "Cyrl",
    "西里尔": "Cyrl",
    "latin": "Latn",
}
_QUALIFIERS |= {"arabic": "Arab"}
_MORE_NAMES = {
    "ug": ("uighur", "uygur", "ئۇيغۇر", "维语", "维文"),
    "mn": ("蒙语", "蒙文"),
    "zh": ("汉语", "汉文", "漢語", "خەنزۇچە", "خىتايچە"),
}
_HAN_AFFIXES = "|".join(
    word for word in (*_ROLES[0], *_ROLES[1], *_FILLERS, *_QUALIFIERS) if word >= "\u4e00"
)
_WORD = re.compile(rf"{_HAN_AFFIXES}|(?:(?!{_HAN_AFFIXES})[^\W_])+")
_BRACKETED = re.compile(r"[(\[（]([\w-]+)[)\]）]")
_LONGEST_NAME = 60  # characters


class Columns:
    """Chooses the two columns of one language pair. Errors begin with the table's `name`."""

    def __init__(
        self, name: str, source: str, target: str, on_choice: Callable[[tuple[int, int]], object]
    ) -> None:
        self._name, self._on_choice = name, on_choice
        self._tags = source, target
        # Names are known in these languages.
        self._names = _language_names((ENGLISH, "zh", "ru", source, target))

    def named_in(self, header: Row, body: Sequence[Row]) -> tuple[int, int] | None:
        """None unless the row is a header. A language's name counts for more than a role."""
        found = [self._by_language(header, tag) for tag in self._tags]
        for side, role in enumerate(_ROLES):
            if not found[side]:
                with_role = [i for i, cell in enumerate(header) if _has_role(cell, role)]
                found[side] = [i for i in with_role if i not in found[1 - side]]
                # Source may also head a column that says where each row came from.
                written = self._by_script(body, side) if found[side] else []
                if len(written) == 1 and written != found[1 - side]:
                    found[side] = written
        if not all(found) or found[0] == found[1]:
            return None
        for tag, columns in zip(self._tags, found, strict=True):
            if len(columns) > 1:
                raise InvalidInputError(
                    f"{self._name}: columns {columns[0] + 1} and {columns[1] + 1} could both be "
                    f"the {tag} text. Rename one of them."
                )
        return self._choose(found[0][0], found[1][0])

    def refuse_other_languages(self, header: Row) -> None:
        """For a first row that is not this pair's header, but may be another's."""
        named = {_base(tag) for cell in header if (tag := self._language_in(cell))}
        # A code may well be a word, as "de" and "to" are.
        is_sure = named & set(map(_base, self._tags)) or not any(map(is_locale, header))
        if len(named) > 1 and is_sure:
            raise OtherLanguagesError(
                f"{self._name}: its header names {', '.join(sorted(named))}, "
                f"not {self._tags[0]} and {self._tags[1]}"
            )

    def held_in(self, rows: Sequence[Row]) -> tuple[int, int]:
        """With no header: the only two columns of text, or the only ones in the right scripts."""
        used = sorted({i for row in rows for i, cell in enumerate(row) if cell.strip()})
        # The first row may be a header, unless the rest are too few to tell.
        body = rows[1:] if len(rows) > 2 else rows
        worded = [i for i in used if any(map(_has_letter, _cells(body, i)))]
        if len(worded) == 2:
            return self._choose(worded[0], worded[1])
        sources, targets = self._by_script(rows, 0), self._by_script(rows, 1)
        if len(sources) == len(targets) == 1 and sources != targets:
            return self._choose(sources[0], targets[0])
        count = f"{len(worded)} column{'' if len(worded) == 1 else 's'} of text"
        advice = f"Add a header that names them {self._tags[0]} and {self._tags[1]}."
        if len(worded) < 2:
            advice = "Separate source and target by a tab, a comma, a semicolon or a vertical bar."
        raise InvalidInputError(f"{self._name} has {count}, not 2. {advice}")

    def _choose(self, source: int, target: int) -> tuple[int, int]:
        self._on_choice((source, target))
        return source, target

    def _by_language(self, header: Row, wanted: str) -> list[int]:
        tags = {i: self._language_in(cell) for i, cell in enumerate(header)}
        found = [i for i, tag in tags.items() if _base(tag) == _base(wanted)]
        found = [i for i in found if script_code(tags[i]) == script_code(wanted)] or found
        # A first column of this name numbers the rows, if another is Indonesian or Norwegian.
        return found[1:] if len(found) > 1 and header[found[0]].lower() in ("id", "no") else found

    def _by_script(self, rows: Sequence[Row], side: int) -> list[int]:
        width = max(map(len, rows), default=0)
        return [i for i in range(width) if looks_like(self._tags[side], _cells(rows, i))]

    def _language_in(self, cell: str) -> str:
        """The tag of the language that a cell names, as in ug-CN, Chinese (Simplified), 维文."""
        if len(cell) > _LONGEST_NAME:
            return ""
        cell = cell.strip().strip('"').lower()
        for code in (cell, *_BRACKETED.findall(cell)):
            if is_locale(code):
                return str(code)
        words = [w for w in _WORD.findall(cell) if w not in _FILLERS.union(*_ROLES)]
        if words and is_locale(code := "-".join(words)):
            return code
        if (name := " ".join(words)) in self._names:
            return self._names[name]
        tag = self._names.get(" ".join(word for word in words if word not in _QUALIFIERS), "")
        return tag and "-".join((tag, *filter(None, map(_QUALIFIERS.get, words))))


@cache
def _language_names(languages: tuple[str, ...]) -> dict[str, str]:
    names = {name: tag for tag, own in _MORE_NAMES.items() for name in own}
    for locale in filter(None, map(find_locale, languages)):
        for tag, name in locale.languages.items():
            if "_" not in tag:
                words = " ".join(_WORD.findall(name.lower()))
                names.setdefault(words, tag)
                names.setdefault(re.sub("语$", "文", words), tag)  # the written language
    return names


def _base(tag: str) -> str:
    """Either kind of Chinese is Chinese."""
    return language_of(tag).partition("-")[0]


def _has_role(cell: str, role: set[str]) -> bool:
    words = set(_WORD.findall(cell[:_LONGEST_NAME].lower())) - _FILLERS
    return bool(words) and (words - {"term", "术语"} or words) <= role


def _cells(rows: Sequence[Row], column: int) -> list[str]:
    return [row[column] for row in rows if column < len(row)]


def _has_letter(text: str) -> bool:
    return any(map(str.isalpha, text))
