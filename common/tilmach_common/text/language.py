"""The plain text handling that any language gets. Special languages override its steps."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, ClassVar

import regex

from tilmach_common.text.words import PROTECTED, Word
from tilmach_common.v1.common_pb2 import (
    TOKEN_KIND_PROTECTED,
    TOKEN_KIND_PUNCTUATION,
    TOKEN_KIND_WORD,
)

_HYPHENS = ("-", "\u2010", "\u2011")
_PRESENTATION_FORMS = regex.compile(r"[\ufb00-\ufdff\ufe70-\ufefc]+")
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}"
LETTER = rf"[[\p{{L}}\p{{M}}\p{{Nd}}]--[{_UNSPACED}]]"
# A zero-width joiner is spelling only inside an emoji, and tags spell some flags.
_INVISIBLE = r"(?!\u200d\p{Extended_Pictographic})[\p{Cf}--[\u180e\U000e0020-\U000e007f%s]]"
# A flag, or one character with what modifies it. Not \X, which is quadratic in a run of flags.
_SYMBOL = (
    r"\p{Regional_Indicator}{1,2}|[^\s\p{Cc}\p{Cf}]"
    r"(?:[\p{M}\p{Emoji_Modifier}\U000e0020-\U000e007f]|\u200d\p{Extended_Pictographic})*"
)
_MOST_SUFFIXES = 4  # that hyphens attach to one word


class Language:
    """Splits a language's text into words and tokens, and joins tokens into text."""

    scripts: tuple[str, ...] = ()  # those it is written in; empty if not known
    spaced: ClassVar[bool] = True  # whether spaces separate its words

    _word_pattern = rf"{LETTER}+(?:['’\u200c]{LETTER}+)*|[{_UNSPACED}]"
    # A suffix that the spelling sets apart from a number or a name.
    _marked_suffix = regex.compile(r"['’](\p{Ll}{1,12})(?!\p{L})")
    _visible_format_characters = r"\u200c"  # Persian spells with it

    def __init__(self, tag: str) -> None:
        self.tag = tag
        self._invisible = regex.compile(_INVISIBLE % self._visible_format_characters, regex.V1)
        self._pattern = regex.compile(
            rf"(?P<protected>{PROTECTED})|(?P<word>(?!\p{{M}})(?:{self._word_pattern}))"
            f"|{_SYMBOL}",
            regex.V1,
        )

    def words(self, text: str) -> list[Word]:
        """Splits source text into normalised words, with their offsets in it."""
        words: list[Word] = []
        for word in self._scan(text):
            self._append(words, self._split_marked_suffixes(word))
        return words

    def suffixes_at(self, line: str, start: int, end: int) -> tuple[tuple[str, ...], int]:
        """The suffixes of an atom that ends at `start`, and where they end, before `end`."""
        match = self._marked_suffix.match(line, start, end)
        return ((self._normalise(match[1]),), match.end()) if match else ((), start)

    def with_detached_suffixes(self, words: list[Word]) -> list[Word]:
        """Attaches the suffixes that `words` leaves apart, as stored memories' keys need it to."""
        return words

    def fold(self, surface: str) -> str:
        """The form under which a model knows a word."""
        dotless = "ı" if self.tag in ("az", "tr") else "i"
        return surface.replace("I", dotless).replace("İ", "i").lower()

    def capitalise(self, word: str) -> str:
        dotted = word.startswith("i") and self.tag in ("az", "tr")
        return ("İ" if dotted else word[:1].title()) + word[1:]

    def key(self, word: Word) -> str:
        """The form under which a memory knows a word. Case is ignored, but {Name} is not {name}."""
        stem = word.surface if word.kind == TOKEN_KIND_PROTECTED else self.fold(word.surface)
        return stem + self.fold("".join(word.suffixes))

    def transliterate(self, word: str, script: str) -> str | None:
        """Respells a word in another of the language's scripts, or returns None if it cannot."""
        return None

    def phonetic(self, word: str) -> str:
        """A folded word in letters from which its sounds are best guessed."""
        return word

    def unweakened_stems(self, stem: str, ending: str) -> dict[str, float]:
        """What a stem may have been before the ending changed its sounds, each with a weight."""
        return {}

    def target_words(self, text: str) -> list[str]:
        """Splits a translation into the words that a model knows it by."""
        words = self.written_words(text)
        marks = self.spacing_marks(text, words)
        forms = (self.true_form(word.surface) for word in words)
        return [each for pair in zip(marks, forms, strict=True) for each in pair if each]

    def written_words(self, text: str) -> list[Word]:
        """A translation's words, with their case and their offsets."""
        words: list[Word] = []
        for word in self._scan(text):
            if self.spaced and word.kind == TOKEN_KIND_WORD and _after_hyphen(words, word):
                hyphen, host = words.pop(), words.pop()
                surface = host.surface + hyphen.surface + word.surface
                words.append(host._replace(surface=surface, end=word.end))
            else:
                words.append(word)
        return words

    def true_form(self, word: str) -> str:
        """A target word without the capitals that a model puts back by itself."""
        return word

    def spacing_marks(self, text: str, words: Sequence[Word]) -> list[str]:
        """For each word, the token that must precede it for `join` to give the text, or ""."""
        return [""] * len(words)

    def spaced_like(self, mark: str, bracket: str) -> str:
        """What `join` should take a quotation mark for, which is placed as the bracket is."""
        return bracket

    def word_tokens(self, word: str) -> Sequence[str]:
        """The units in which models write a target word. `join` puts them together again."""
        return (word,)

    def tokens(self, words: Iterable[str]) -> list[str]:
        return [token for word in words for token in self.word_tokens(word)]

    def exact_tokens(self, text: str) -> list[str]:
        """Tokens that join into exactly this text. The language model reads small ones best."""
        tokens = self.tokens(self.target_words(text))
        return tokens if self.join(tokens) == text.strip() else [text.strip()]

    def join(self, tokens: Sequence[str]) -> str:
        text: str = self._detokenizer.detokenize(list(tokens), unescape=False)
        return text

    @cached_property
    def _detokenizer(self) -> Any:
        from sacremoses import MosesDetokenizer  # slow to import, and Chinese does not need it

        return MosesDetokenizer(self.tag)

    def in_plain_letters(self, text: str) -> str:
        """Without the ligatures and Arabic presentation forms of text from PDF files."""
        return _PRESENTATION_FORMS.sub(lambda forms: self._normalise(forms[0]), text)

    def _normalise(self, word: str) -> str:
        return unicodedata.normalize("NFKC", word)

    def _make_words(self, text: str, start: int) -> Iterator[Word]:
        """Turns one match of the word pattern into words."""
        yield Word(TOKEN_KIND_WORD, self._normalise(text), start, start + len(text))

    def _split_marked_suffixes(self, word: Word) -> Word:
        return word

    def _is_suffix(self, word: str) -> bool:
        """Whether a word that touches the one before it, or a hyphen after it, is its suffix."""
        return False

    def _scan(self, text: str) -> Iterator[Word]:
        hidden = {match.start() for match in self._invisible.finditer(text)}
        if not hidden:
            yield from self._scan_visible(text)
            return
        places = [i for i in range(len(text)) if i not in hidden]
        for word in self._scan_visible("".join(text[i] for i in places)):
            # Hidden characters between two words go to the first, so that they still touch.
            end = places[word.end] if word.end < len(places) else len(text)
            yield word._replace(start=places[word.start], end=end)

    def _scan_visible(self, text: str) -> Iterator[Word]:
        for match in self._pattern.finditer(text):
            if match.lastgroup == "word":
                yield from self._make_words(match[0], match.start())
            else:
                kind = TOKEN_KIND_PROTECTED if match.lastgroup else TOKEN_KIND_PUNCTUATION
                yield Word(kind, match[0], *match.span())

    def _append(self, words: list[Word], word: Word) -> None:
        hyphenated = _after_hyphen(words, word)
        attached = hyphenated or (bool(words) and _touches(words[-1], word))
        has_room = attached and len(words[-1 - hyphenated].suffixes) < _MOST_SUFFIXES
        if has_room and word.kind == TOKEN_KIND_WORD and self._is_suffix(word.surface):
            if hyphenated:
                words.pop()
            host = words[-1]
            words[-1] = host._replace(end=word.end, suffixes=(*host.suffixes, word.surface))
        else:
            words.append(word)


def _touches(host: Word, word: Word) -> bool:
    return host.kind != TOKEN_KIND_PUNCTUATION and host.end == word.start


def _after_hyphen(words: list[Word], word: Word) -> bool:
    if len(words) < 2 or words[-1].surface not in _HYPHENS:
        return False
    return words[-1].end == word.start and _touches(words[-2], words[-1])
