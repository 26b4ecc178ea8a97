"""A sentence as an outside voter reads it: as text, with stand-ins for what it would spoil."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

import regex

from tilmach_common import limits
from tilmach_common.errors import InvalidInputError
from tilmach_common.rpc.decoder_input import forced_tokens
from tilmach_common.text.language import Language
from tilmach_common.v1.common_pb2 import (
    ATOM_CLASS_PLACEHOLDER,
    ORIGIN_COPIED,
    PAIRING_OPENS,
    TOKEN_KIND_PUNCTUATION,
    TOKEN_KIND_WORD,
    SourceToken,
    TargetToken,
)
from tilmach_common.v1.decoder_pb2 import ForcedSpan, SourceSentence

TAG_MARKS = "[]"  # shown around the words of a pair of tags; networks carry brackets over well

_STAND_IN_LETTERS = "XZQWJ"
_MOST_WORDS = 80  # that are translated at once
_UNIT = regex.compile(r"(?P<separator>(?<=\d)[.,:'\s](?=\d))|\p{L}+|\d+|\S")
_CLOCK_TIME = regex.compile(r"\d\d?:\d\d")
_RUNS_ON = r"[\p{Latin}\p{Cyrillic}\p{Arabic}\d]"


@dataclass(frozen=True, eq=False)
class Slot:
    """Some source words, with the tokens that every translation must have for them."""

    words: range
    tokens: list[TargetToken]
    text: str  # of those tokens
    stand_in: str
    ending: str = ""  # the last word's suffixes, which are still translated
    is_term: bool = False
    is_ordered: bool = False  # whether it keeps its place among the others that are

    def pattern(self, *, is_masked: bool) -> regex.Pattern[str]:
        return (
            _stand_in_pattern(self.stand_in)
            if is_masked and self.stand_in != self.text
            else _pattern(self.text)
        )


class Source:
    """One sentence of a request. `can_spell` says whether the voter could copy a word."""

    def __init__(
        self, sentence: SourceSentence, target: Language, can_spell: Callable[[str], bool]
    ) -> None:
        self.sentence, self._target = sentence, target
        self.tokens = list(sentence.tokens)
        self.words = _words(self.tokens)
        self._offset = self.words[0].start if self.words else 0
        upper = sentence.text.upper()
        self._letter = next(
            (c for c in _STAND_IN_LETTERS if not regex.search(rf"{c}\s?\d", upper)), "Y"
        )
        self.slots: list[Slot] = []
        self.lone_marks: list[TargetToken] = []  # quotation marks and brackets with no partner
        for span in sorted(sentence.forced_spans, key=lambda span: span.start):
            self._take(span)
        for word in self.free_words():
            if not can_spell(self.text_of(word)):
                self._copy(word)
        # With none to go by, a network would make a sentence up.
        self.has_free_words = bool(self.free_words())
        self.slots.sort(key=lambda slot: slot.words.start)
        # What is not even tried as it is written.
        self.unsafe = frozenset(
            slot
            for slot in self.slots
            if not (slot.tokens and self.has_free_words)
            or slot.stand_in == slot.text
            or slot.tokens[0].atom_class == ATOM_CLASS_PLACEHOLDER
            or not can_spell(self.written(slot))
        )

    @staticmethod
    def check(sentence: SourceSentence) -> None:
        limits.check_text(sentence.text)
        limits.check_limit("example pairs", len(sentence.examples), limits.MAX_EXAMPLE_PAIRS)
        for example in sentence.examples:
            longer = max(len(example.source), len(example.target))
            limits.check_limit("characters in an example", longer, limits.MAX_EXAMPLE_CHARACTERS)
        words = _words(sentence.tokens)
        if words and (
            not 0 < words[-1].end - words[0].start <= len(sentence.text)
            or [word.word_index for word in words] != list(range(len(words)))
            or max(token.word_index for token in sentence.tokens) >= len(words)
        ):
            raise InvalidInputError("this system needs the sentence's text, and all of its words")

    def free_words(self) -> list[SourceToken]:
        """Those that are left to the voter: neither in a slot, nor punctuation."""
        taken = {word for slot in self.slots for word in slot.words}
        return [
            w for w in self.words if w.kind != TOKEN_KIND_PUNCTUATION and w.word_index not in taken
        ]

    def text_of(self, first: SourceToken, last: SourceToken | None = None) -> str:
        return self.sentence.text[first.start - self._offset : (last or first).end - self._offset]

    def written(self, slot: Slot) -> str:
        return self.text_of(self.words[slot.words[0]], self.words[slot.words[-1]])

    def terms(self, masked: Collection[Slot]) -> list[tuple[str, str]]:
        """Those that are shown, each with its translation."""
        return [(self.written(s), s.text) for s in self.slots if s.is_term and s not in masked]

    def sentences(self, masked: Collection[Slot]) -> list[str]:
        """The text with these slots' stand-ins, cut where a sentence ends or grows too long."""
        parts, length = [""], 0
        for text, ends in self._shown_words(masked):
            if length >= _MOST_WORDS and text[:1].isspace():
                parts, length = [*parts, ""], 0
            parts[-1] += text
            length += 1
            if ends:
                parts, length = [*parts, ""], 0
        return [part.strip() for part in parts if part.strip()]

    def _shown_words(self, masked: Collection[Slot]) -> Iterator[tuple[str, bool]]:
        """Each with the space before it, and whether it ends a sentence."""
        before, after = [""] * len(self.words), [""] * len(self.words)
        for mark in self.tokens:
            if not _is_written(mark) and self.words:
                if mark.pairing == PAIRING_OPENS:
                    before[mark.word_index] += TAG_MARKS[0]
                else:
                    after[mark.word_index] += TAG_MARKS[1]
        ends = {token.word_index for token in self.tokens if token.ends_sentence}
        ends = {
            end for end in ends if not _is_title(self.text_of(self.words[end - 1], self.words[end]))
        }
        # A network knows few words in capitals.
        spelt = [word.surface for word in self.words if word.kind == TOKEN_KIND_WORD]
        is_shouted = len(spelt) > 1 and all(map(str.isupper, spelt))
        starts = {slot.words.start: slot for slot in masked}
        index, done = 0, 0
        while index < len(self.words):
            word, last = self.words[index], index
            text = self.text_of(word)
            if is_shouted and word.kind == TOKEN_KIND_WORD:
                text = text.lower() if index else text.capitalize()
            if slot := starts.get(index):
                text, last = slot.stand_in + slot.ending, slot.words[-1]
            space = self.sentence.text[done : word.start - self._offset]
            yield space + before[index] + text + after[last], last in ends
            index, done = last + 1, self.words[last].end - self._offset

    def _take(self, span: ForcedSpan) -> None:
        first, last = self.tokens[span.start], self.tokens[span.end - 1]
        tokens = forced_tokens(self.sentence, span)
        if first.kind == TOKEN_KIND_PUNCTUATION and span.end == span.start + 1 and not span.is_term:
            self.lone_marks += tokens
        elif not tokens or tokens[0].origin != ORIGIN_COPIED:  # only the tables lack such a word
            rest = (t.text for t in self.tokens[span.end :] if t.word_index == last.word_index)
            ending = "".join(rest)
            text = (
                self._target.join(span.target_tokens) if tokens[1:] else "".join(span.target_tokens)
            )
            # A time says more than a stand-in, and is copied as well.
            stand_in = text if _CLOCK_TIME.fullmatch(text) else self._next_stand_in()
            slot = Slot(
                range(first.word_index, last.word_index + 1),
                tokens,
                text,
                stand_in,
                ending and f"-{ending}",
                is_term=span.is_term,
                is_ordered=span.start in self.sentence.ordered_tokens,
            )
            self.slots.append(slot)

    def _copy(self, word: SourceToken) -> None:
        text, index = self.text_of(word), word.word_index
        copy = TargetToken(text=text, source_words=[index], origin=ORIGIN_COPIED)
        self.slots.append(Slot(range(index, index + 1), [copy], text, self._next_stand_in()))

    def _next_stand_in(self) -> str:
        return f"{self._letter}{len(self.slots) + 1}"


def _stand_in_pattern(stand_in: str) -> regex.Pattern[str]:
    """It may touch a word, or another stand-in."""
    return regex.compile(rf"(?:{stand_in[0]}\s?|\b{stand_in[0].lower()}){stand_in[1:]}(?!\d)")


@lru_cache(maxsize=1 << 12)
def _pattern(text: str) -> regex.Pattern[str]:
    """Also finds the text respelt, as 1.000 is for 1,000 and 5 % for 5%."""
    units = (
        r"[.,:']?" if unit["separator"] else regex.escape(unit[0]) for unit in _UNIT.finditer(text)
    )
    before = f"(?<!{_RUNS_ON})" if regex.match(_RUNS_ON, text[0]) else ""
    after = f"(?!{_RUNS_ON})" if regex.match(_RUNS_ON, text[-1]) else ""
    if text.isdecimal():  # with the ending of a decade, or the stop of an ordinal
        after = r"(?P<ending>\p{Ll}{1,4}\b|\.(?= \w))?(?![.,]?\d)" + after
    return regex.compile(before + r"\s?".join(units) + after, regex.IGNORECASE)


def _words(tokens: Iterable[SourceToken]) -> list[SourceToken]:
    """The first token of each."""
    written = filter(_is_written, tokens)
    return [next(own) for _, own in groupby(written, lambda token: token.word_index)]


def _is_title(text: str) -> bool:
    """Such as "Mr." or "U.S.", which end no sentence."""
    return bool(regex.fullmatch(r"\p{Lu}\p{Ll}{0,3}\.|(?:\p{L}\.)+", text))


def _is_written(token: SourceToken) -> bool:
    """The marks of tags are not."""
    return bool(token.text or token.surface)
