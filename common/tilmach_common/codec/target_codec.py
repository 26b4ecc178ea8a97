"""A target language as one model has learnt to write it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Self
from weakref import WeakValueDictionary

import regex

from tilmach_common.codec.case_hints import CaseHints, Hint, hints_in
from tilmach_common.codec.casing import Aligned, Recaser, Truecaser, Uses
from tilmach_common.codec.morphs import Morphs
from tilmach_common.codec.spacing import SYLLABLE, GapCount, Spacing
from tilmach_common.model.manifest import Manifest
from tilmach_common.model.storage import StoredSettings
from tilmach_common.model.system import MORPHEME
from tilmach_common.text.language import Language
from tilmach_common.text.languages import get_language
from tilmach_common.text.words import Word
from tilmach_common.text.writing import GAP, MARKED_SUFFIX, gap_between, is_gap
from tilmach_common.v1.common_pb2 import (
    TOKEN_KIND_PUNCTUATION,
    TOKEN_KIND_SUFFIX,
    TOKEN_KIND_WORD,
    SourceToken,
    TargetToken,
)

# Within a model.
FOLDER = "codec"
CONVENTIONS_FOLDER, RECASER_FOLDER = f"{FOLDER}/conventions", f"{FOLDER}/recaser"

_SYLLABLE = regex.compile(SYLLABLE, regex.V1)
_PART = regex.compile(rf"{SYLLABLE}|\P{{Line_Break=SA}}+", regex.V1)
_HOST = r'(?:[\p{Lu}\d]\w{0,50}|["”»)])'  # a name, a number or a closing mark
_AFTER_MARK = regex.compile(r"\b(\w++)(['’:-])\p{Ll}{1,10}(?![\w'’-])")
_NAME_SHARE, _LEAST_SUFFIXES = 0.6, 3  # of a mark's uses, for it to set suffixes apart from names
_CHINESE_COMMAS = frozenset("，、")  # which are copied if training never showed them
_MOST_LINES = 30_000  # from which spacing is learnt


def morphs_folder(granularity: str) -> str:
    return f"{FOLDER}/{granularity}"


@dataclass(frozen=True)
class Conventions(StoredSettings):
    """What a corpus shows of its spacing and capitals."""

    spacing: list[GapCount]
    suffix_marks: str  # those that set a suffix apart from a name, the commonest first
    cases: dict[str, Uses]  # empty for a script without capitals


class TargetCodec(Language):
    """Splits text into words in lower case, with a mark wherever its spacing is unusual."""

    def __init__(self, language: Language, conventions: Conventions, model: Path | None) -> None:
        """`model` has the recaser and the morphs, which are loaded when they are first needed."""
        self._base, self.conventions, self.model = language, conventions, model
        self.tag, self.scripts = language.tag, language.scripts
        self.spacing = Spacing(language, conventions.spacing)
        self.truecaser = Truecaser(language, conventions.cases)
        self._true_form = lru_cache(maxsize=1 << 17)(self.truecaser.true_form)
        self._morphs: dict[str, Morphs | None] = {}
        marks = regex.escape(conventions.suffix_marks) or r"\0"
        self._suffix = regex.compile(rf"[{marks}](?<={_HOST}.)\p{{Ll}}++(?![\w'’-])")

    @classmethod
    def learn(cls, language: Language, lines: Sequence[str], more: Sequence[str] = ()) -> Self:
        """`more` text, of another kind, only shows which words are names."""
        sample = lines[:: 1 + len(lines) // _MOST_LINES]
        spacing, marks = Spacing.of(language, map(str.lower, sample)).counts, _suffix_marks(sample)
        splitter = cls(language, Conventions(spacing, marks, {}), None)
        cased = (line for line in (*lines, *more) if line.upper() != line.lower())
        words = ([word.surface for word in splitter.written_words(line)] for line in cased)
        has_capitals = sum(line.upper() != line.lower() for line in sample) > len(sample) / 2
        cases = dict(Truecaser.of(language, words).uses) if has_capitals else {}
        return cls(language, Conventions(spacing, marks, cases), None)

    def in_model(self, model: Path) -> Self:
        return type(self)(self._base, self.conventions, model)

    def fold(self, surface: str) -> str:
        return self._base.fold(surface)

    def words(self, text: str) -> list[Word]:
        return self._base.words(text)

    def written_words(self, text: str) -> list[Word]:
        words, done = list[Word](), 0
        for suffix in self._suffix.finditer(text) if self.conventions.suffix_marks else ():
            words += self._plain_words(text, done, suffix.start())
            words.append(Word(TOKEN_KIND_SUFFIX, suffix[0], *suffix.span()))
            done = suffix.end()
        return [*words, *self._plain_words(text, done, len(text))]

    def true_form(self, word: str) -> str:
        return self._true_form(word)

    def spacing_marks(self, text: str, words: Sequence[Word]) -> list[str]:
        marks, written, end = [], "", 0
        for word in words:
            gap, end = "".join(filter(str.isspace, text[end : word.start] if end else "")), word.end
            marks.append("" if gap == self._usual_gap(written, word.surface) else GAP + gap)
            written += gap + word.surface
        return marks

    def spaced_like(self, mark: str, bracket: str) -> str:
        """French has spaces inside «»."""
        return (
            mark if mark == {"(": "«", ")": "»"}[bracket] and self.spacing.knows(mark) else bracket
        )

    def exact_tokens(self, text: str) -> list[str]:
        """One token, so that each form of a term is one word to the vote."""
        return [text.strip()]

    def join(self, tokens: Sequence[str]) -> str:
        text, mark = "", ""
        for token in tokens:
            if not is_gap(token):
                text += gap_between(text, token, self._usual_gap(text, token), mark) + token
            mark = token if is_gap(token) else ""
        return text

    def restore(
        self,
        tokens: Sequence[TargetToken],
        source: Sequence[SourceToken],
        hints: Sequence[CaseHints] = (),
    ) -> None:
        """Fits each marked suffix to its host, and gives the words their capitals, in place."""
        written = [token for token in tokens if token.text]
        for token in written:
            if token.text in _CHINESE_COMMAS and not self.spacing.knows(token.text):
                token.text = "،" if self.spacing.knows("،") else ","
        for host, token in pairwise(token for token in written if not token.zone):
            is_marked = token.text[0] in self.conventions.suffix_marks and not token.origin
            if is_marked and MARKED_SUFFIX.fullmatch(token.text) and (morphs := self.morphs()):
                token.text = morphs.marked_suffix(host.text, token.text)
        if self._recaser and written:
            words, links = [t.text for t in written], [t.source_words for t in written]
            cased = self._recaser.recase(Aligned(words, links, source))
            for each in hints:
                cased = each.applied(words, cased, self)
            for token, text in zip(written, cased, strict=True):
                is_first_term = token is written[0] and token.stand_in and not text.isupper()
                if not token.origin or is_first_term:
                    token.text = text

    def hints_in(self, words: Sequence[str]) -> list[Hint]:
        return list(hints_in(words, self.truecaser)) if self.conventions.cases else []

    def morphs(self, granularity: str = MORPHEME) -> Morphs | None:
        """None unless the target has many forms of each word."""
        if granularity not in self._morphs and self.model:
            folder = self.model / morphs_folder(granularity)
            self._morphs[granularity] = Morphs.load(folder) if folder.exists() else None
        return self._morphs.get(granularity)

    @cached_property
    def _recaser(self) -> Recaser | None:
        if not (self.model and self.conventions.cases):
            return None
        return Recaser(self.truecaser, self.model / RECASER_FOLDER)

    def _usual_gap(self, text: str, token: str) -> str:
        return " " * self.spacing.has_gap(text, token.lower())

    def _plain_words(self, text: str, start: int, end: int) -> Iterator[Word]:
        for word in self._base.written_words(text[start:end]):
            first, last = start + word.start, start + word.end
            if word.kind == TOKEN_KIND_PUNCTUATION and word.surface not in text[first:last]:
                yield Word(word.kind, text[first:last], first, last)  # a dash as it was typed
            elif word.kind == TOKEN_KIND_WORD and _SYLLABLE.search(word.surface):
                for part in _PART.finditer(text, first, last):
                    yield Word(word.kind, part[0].strip("\u200b") or part[0], *part.span())
            else:
                yield Word(word.kind, word.surface, first, last)


# So that the services of one process load a model's morphs once.
_opened = WeakValueDictionary[tuple[Path, str], TargetCodec]()


def target_language(model: Path) -> Language:
    """With the model's codec, if it has one."""
    manifest = Manifest.load(model)
    language, name = get_language(manifest.target_language), (model.resolve(), manifest.model_id)
    if codec := _opened.get(name):
        return codec
    if not manifest.verified(model, FOLDER):
        return language
    _opened[name] = codec = TargetCodec(
        language, Conventions.load(model / CONVENTIONS_FOLDER), name[0]
    )
    return codec


def _suffix_marks(lines: Sequence[str]) -> str:
    """Turkish has Calc'ta, Mongolian CNN-д and Finnish EU:n, but English has "don't"."""
    uses, after_names = Counter[str](), Counter[str]()
    for line in lines:
        for host, mark in _AFTER_MARK.findall(line):
            uses[mark] += 1
            after_names[mark] += host != host.lower() or host[-1].isdigit()
    least = {mark: max(_LEAST_SUFFIXES, _NAME_SHARE * count) for mark, count in uses.items()}
    return "".join(mark for mark, count in after_names.most_common() if count >= least[mark])
