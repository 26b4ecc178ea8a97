"""Joins each stretch of a line that must not be translated into one word, an atom."""

import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby

import regex

from tilmach_common.text.codes import Code, find_codes
from tilmach_common.text.language import Language
from tilmach_common.text.paired_marks import BRACKET_MARKS, QUOTE_MARKS, pair_marks
from tilmach_common.text.words import Word
from tilmach_common.v1.common_pb2 import (
    ATOM_CLASS_CODE,
    ATOM_CLASS_NAME,
    ATOM_CLASS_NUMBER,
    ATOM_CLASS_PLACEHOLDER,
    ATOM_CLASS_UNSPECIFIED,
    TOKEN_KIND_PROTECTED,
    TOKEN_KIND_PUNCTUATION,
    TOKEN_KIND_WORD,
)

_LATIN_RUN = regex.compile(r"\p{Latin}[\p{Latin}\p{M}]+")
_ONE_SCRIPT = regex.compile(r"[\p{Latin}\p{Common}\p{Inherited}]*|\P{Latin}*")
_SYMBOL = regex.compile(r"[\p{S}\p{No}#%٪％*@\\_•§¶†‡‰]")
_OPTIONAL_PLURAL = ("(s)", "(es)")
_ABBREVIATED = regex.compile(r"(?:^|[ ,])(?:Co|Ltd|Inc|Corp|Bros|Jr|Sr|etc|(?:\p{L}\.)+\p{L})$")
_FORMULA = regex.compile(r"=?[\w.]+\(.*\)$")
_INITIALS = regex.compile(r"(?:\p{Lu}\.)+\p{Lu}")
_NUMBER_WITH_ENDING = regex.compile(
    r"(\d+(?:[.:]\d\d)?)(?:st|nd|rd|th|(?<=\d0)s|[ap]m)(?:-\p{Ll}+)*"
)
_BETWEEN_ATOMS = frozenset("-–—/:&")  # 5 - 10, %s: %s
_WITHIN_FOREIGN_TEXT = _BETWEEN_ATOMS | frozenset(".,;!?…'’·、，。；：！？")
_MOST_MARKS = 4  # between two words of a foreign run
_CLASS_PRECEDENCE = (ATOM_CLASS_NAME, ATOM_CLASS_PLACEHOLDER, ATOM_CLASS_CODE, ATOM_CLASS_NUMBER)


@dataclass(frozen=True, kw_only=True)
class AtomFinder:
    """Finds codes, symbols, names and foreign runs, given what a model knows of its language."""

    language: Language
    is_foreign: Callable[[str], bool]  # whether a word is in another script
    is_unknown: Callable[[str], bool]  # whether the model lacks a word and its other forms
    is_unknown_name: Callable[[str], bool]  # the same, for a capitalised word inside a sentence
    is_translatable: Callable[[str], bool] = lambda _: False  # whether such a name is, even so
    translated: Collection[str] = ()  # what looks like an atom, but the corpus translates
    # Whether some voter can translate U.S., and the letters of 19th and 1930s.
    knows_short_forms: bool = False

    def regroup(self, line: str, words: Sequence[Word]) -> list[Word]:
        """Takes the line's words as the language splits them."""
        codes = [
            code
            for code in find_codes(line, self._is_word)
            if line[code.start : code.end].casefold() not in self.translated
        ]
        if self.knows_short_forms:
            codes = [short for code in codes if (short := _without_short_form(line, code))]
        words = self._around(line, words, codes)
        words = self._around(line, words, list(self._latin_parts(line, words)))
        words = self._with_initials(words) if "." in line else words
        foreign = [w.kind == TOKEN_KIND_WORD and self.is_foreign(w.surface) for w in words]
        words = self._with_names(line, words, foreign)
        if not any(foreign) and all(word.kind != TOKEN_KIND_PROTECTED for word in words):
            return words
        return list(self._join_runs(line, words, foreign))

    def _is_word(self, text: str) -> bool:
        return not self.is_foreign(text) and not self.is_unknown(text)

    def _with_initials(self, words: Sequence[Word]) -> list[Word]:
        """If it can be translated, the Б. of Б.Болд is one word. The stop ends no sentence."""
        result, place = [], 0
        while place < len(words):
            word = words[place]
            if self._starts_with_initial(words[place : place + 3]):
                place += 1
                word = word._replace(surface=f"{word.surface}.", end=words[place].end)
            result.append(word)
            place += 1
        return result

    def _starts_with_initial(self, words: Sequence[Word]) -> bool:
        """After a space, a known word may start a sentence, as it does after "vitamin C."."""
        if len(words) < 3 or not is_initial(words[0].surface + words[1].surface):
            return False
        letter, stop, name = words
        if letter.end != stop.start or name.kind != TOKEN_KIND_WORD or name.surface[0].islower():
            return False
        is_name = stop.end == name.start or not name.surface[1:] or self.is_unknown(name.surface)
        return is_name and self.is_translatable(letter.surface + stop.surface)

    def _latin_parts(self, line: str, words: Sequence[Word]) -> Iterator[Code]:
        """A change of script is a boundary, as in PDFھۆججەت."""
        for word in words:
            if word.kind == TOKEN_KIND_WORD and not _ONE_SCRIPT.fullmatch(
                word.surface + "".join(word.suffixes)
            ):
                for run in _LATIN_RUN.finditer(line, word.start, word.end):
                    if run[0].casefold() not in self.translated or not word.suffixes:
                        yield Code(*run.span(), ATOM_CLASS_NAME)

    def _around(self, line: str, words: Sequence[Word], codes: Sequence[Code]) -> Sequence[Word]:
        """Makes each code a word, and splits what is left of the words that it cuts."""
        if not codes:
            return words
        result: list[Word] = []
        starts, done = [word.start for word in words], 0
        for code, following in zip(codes, [*(c.start for c in codes[1:]), len(line)], strict=True):
            result += self._between(line, words, starts, done, code.start)
            suffixes, done = self.language.suffixes_at(line, code.end, following)
            surface = line[code.start : code.end]
            result.append(
                Word(TOKEN_KIND_PROTECTED, surface, code.start, done, suffixes, code.atom_class)
            )
        return result + list(self._between(line, words, starts, done, len(line)))

    def _between(
        self, line: str, words: Sequence[Word], starts: Sequence[int], start: int, end: int
    ) -> Iterator[Word]:
        for index in range(max(0, bisect_right(starts, start) - 1), len(words)):
            word = words[index]
            if word.start >= end:
                return
            if start <= word.start and word.end <= end:
                yield word
            elif (first := max(start, word.start)) < (last := min(end, word.end)):
                for part in self.language.words(line[first:last]):
                    yield part._replace(start=first + part.start, end=first + part.end)

    def _with_names(self, line: str, words: Sequence[Word], foreign: Sequence[bool]) -> list[Word]:
        """Protects symbols, and capitalised words that are foreign or unknown."""
        result = list(words)
        capitalised = [w.kind == TOKEN_KIND_WORD and w.surface[:1].isupper() for w in words]
        has_lower_case = any(word.surface[:1].islower() for word in words)
        names: set[int] = set()
        for is_capitalised, group in groupby(range(len(words)), capitalised.__getitem__):
            run = list(group) if is_capitalised else []
            names.update(i for i in run if foreign[i] or self._is_name(words[i], self.is_unknown))
            # Visual Studio Code is one name. A sentence's first word has a capital in any case.
            if run and run[0] not in names and (run[0] == 0 or words[run[0] - 1].surface in ".!?"):
                del run[0]
            if has_lower_case:
                names.update(i for i in run if self._is_name(words[i], self.is_unknown_name))
            is_latin = bool(run) and bool(_LATIN_RUN.search(words[run[0]].surface))
            least = len(run) / 2 if is_latin else (len(run) + 1) / 2  # others' names are respelt
            if len(names.intersection(run)) >= least and not any(foreign[i] for i in run):
                names.update(run)
        for index, word in enumerate(words):
            is_name = index in names or (foreign[index] and bool(word.suffixes))
            is_symbol = word.kind == TOKEN_KIND_PUNCTUATION and _SYMBOL.match(word.surface)
            if not (is_name or is_symbol) or word.surface.casefold() in self.translated:
                continue
            result[index] = self._as_name(line, word) if is_name else _as_atom(word)
        return result

    def _is_name(self, word: Word, is_unknown: Callable[[str], bool]) -> bool:
        return is_unknown(word.surface) and not self.is_translatable(word.surface)

    def _as_name(self, line: str, word: Word) -> Word:
        """A suffix after an apostrophe is translated, but O'Brien stays whole."""
        name, *rest = regex.split("(?<=..)['’](?=\\p{Ll}+$)", word.surface, maxsplit=1)
        suffixes = (*rest, *word.suffixes)
        return Word(TOKEN_KIND_PROTECTED, name, word.start, word.end, suffixes, ATOM_CLASS_NAME)

    def _join_runs(
        self, line: str, words: Sequence[Word], foreign: Sequence[bool]
    ) -> Iterator[Word]:
        """Atoms and foreign words that stand together stay together."""
        is_native = [
            w.kind == TOKEN_KIND_WORD and not f for w, f in zip(words, foreign, strict=True)
        ]
        is_all_foreign = not any(is_native) and not any(word.suffixes for word in words)
        if is_all_foreign and words[1:] and (any(foreign) or line.isascii()):
            yield whole_run(line, words, is_foreign=any(foreign))
            return
        natives_before = [0, *accumulate(is_native)]
        # A pair of marks may be part of a run only if there is nothing to translate between them.
        partners = {
            a: b
            for a, b in pair_marks(words).items()
            if natives_before[a] == natives_before[b] and not words[max(a, b) - 1].suffixes
        }
        runs: list[tuple[int, int]] = []
        start = 0
        while start < len(words):
            end = start + 1
            if words[start].kind == TOKEN_KIND_PROTECTED or foreign[start]:
                end = _run_end(words, foreign, partners, start)
                ends = [partners[i] for i in range(start, end) if i in partners]
                start, end = min([start, *ends]), max([end - 1, *ends]) + 1
                while runs and runs[-1][1] > start:
                    start = min(start, runs.pop()[0])
            runs.append((start, end))
            start = end
        for start, end in runs:
            run = words[start:end]
            yield whole_run(line, run, is_foreign=any(foreign[start:end])) if run[1:] else run[0]


def is_initial(text: str) -> bool:
    return len(text) == 2 and text[1] == "." and text[0].isalpha() and not text[0].islower()


def whole_run(line: str, run: Sequence[Word], *, is_foreign: bool) -> Word:
    """One atom of several words, spelt as the line has them."""
    last = run[-1]
    end = last.start + len(last.surface) if last.suffixes else last.end
    classes = {word.atom_class for word in run} | ({ATOM_CLASS_NAME} if is_foreign else set())
    atom_class = next((c for c in _CLASS_PRECEDENCE if c in classes), ATOM_CLASS_UNSPECIFIED)
    surface = line[run[0].start : end]
    while unicodedata.category(surface[-1]) == "Cf" and not surface.endswith(last.surface):
        surface = surface[:-1]  # a word's span takes in the invisible characters after it
    return Word(TOKEN_KIND_PROTECTED, surface, run[0].start, last.end, last.suffixes, atom_class)


def without_optional_plurals(line: str, words: Sequence[Word]) -> list[Word]:
    """Reads file(s) as file, since the brackets would hold nothing to translate."""
    result: list[Word] = []
    for word in words:
        if result and word.end <= result[-1].end:
            continue
        if word.kind == TOKEN_KIND_WORD and line.startswith(_OPTIONAL_PLURAL, word.end):
            result.append(word._replace(end=line.index(")", word.end) + 1))
        else:
            result.append(word)
    return result


def _without_short_form(line: str, code: Code) -> Code | None:
    if _INITIALS.fullmatch(line, code.start, code.end):
        return None
    number = _NUMBER_WITH_ENDING.fullmatch(line, code.start, code.end)
    return Code(*number.span(1), ATOM_CLASS_NUMBER) if number else code


def _as_atom(word: Word) -> Word:
    return word._replace(kind=TOKEN_KIND_PROTECTED)


def _is_native_name(word: Word) -> bool:
    return word.atom_class == ATOM_CLASS_NAME and not _LATIN_RUN.match(word.surface)


def _run_end(
    words: Sequence[Word], foreign: Sequence[bool], partners: Collection[int], start: int
) -> int:
    last, has_foreign = start, foreign[start]
    while not words[last].suffixes:
        ahead = range(last + 1, min(len(words), last + 2 + _MOST_MARKS))
        following = next((i for i in ahead if words[i].kind != TOKEN_KIND_PUNCTUATION), None)
        if following is None or not (
            words[following].kind == TOKEN_KIND_PROTECTED or foreign[following]
        ):
            break
        pair = words[last], words[following]
        if (
            not has_foreign
            and any(map(_is_native_name, pair))
            and not all(map(_is_native_name, pair))
        ):
            break  # "to Bold 25" is not one thing, as "Windows 10" is
        if not has_foreign and following == last + 1 and _FORMULA.match(words[last].surface):
            break  # what follows a formula is its result or its subject
        in_foreign_text = has_foreign and (foreign[following] or words[last + 1].surface != ".")
        allowed = _WITHIN_FOREIGN_TEXT if in_foreign_text else _BETWEEN_ATOMS
        if not all(
            in_foreign_text and i in partners
            if words[i].surface in BRACKET_MARKS or words[i].surface in QUOTE_MARKS - {"'", "’"}
            else words[i].surface in allowed
            for i in range(last + 1, following)
        ):
            break
        last, has_foreign = following, has_foreign or foreign[following]
    stop_follows = last + 1 < len(words) and words[last + 1].surface == "."
    abbreviated = (
        stop_follows and not words[last].suffixes and _ABBREVIATED.search(words[last].surface[-32:])
    )
    return last + (2 if abbreviated else 1)
