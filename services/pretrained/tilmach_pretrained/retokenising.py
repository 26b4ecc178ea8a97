"""Turns an outside voter's text into the tokens that every system writes."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import regex

from tilmach_common.evidence.corpus import TrainedExamples
from tilmach_common.evidence.hashed_views import key_hash, token_hashes
from tilmach_common.text.cldr import separator_table
from tilmach_common.text.language import Language
from tilmach_common.text.writing import MARKED_SUFFIX
from tilmach_common.v1.common_pb2 import (
    ATOM_CLASS_NUMBER,
    ORIGIN_COPIED,
    TOKEN_KIND_SUFFIX,
    TOKEN_KIND_WORD,
    TargetToken,
)
from tilmach_pretrained.source import Slot, Source
from tilmach_pretrained.zones import Unit, with_zones

_OPEN_COMPOUND = regex.compile(r"(?<![\w-])((?:\p{L}++-)++)(?!\w)")
_MOST_ALIGNED = 300  # tokens on either side; aligning takes cubic time
_SHORTEST_COPY = 4  # letters; two languages share shorter words by chance


class Found(NamedTuple):
    """Where a text has a slot."""

    start: int
    end: int
    slot: Slot
    ending: str  # that the text gives a number


def find_slots(text: str, source: Source, masked: Collection[Slot]) -> list[Found]:
    """In the text's order. One that the text lacks is left out."""
    found: list[Found] = []
    for slot in sorted(source.slots, key=lambda slot: -len(slot.text)):
        for match in slot.pattern(is_masked=slot in masked).finditer(text):
            if all(match.end() <= other.start or other.end <= match.start() for other in found):
                found.append(Found(*match.span(), slot, match.groupdict("").get("ending", "")))
                break
    return sorted(found, key=lambda each: each.start)


class Retokeniser:
    """Without a memory's `examples`, only words that are spelt alike can be aligned."""

    def __init__(
        self, source: Language, target: Language, examples: TrainedExamples | None
    ) -> None:
        self._source, self._target = source, target
        self._examples, self._separators = examples, separator_table(source.tag, target.tag)
        self._aligner = examples.aligner if examples else None

    def tokens(self, text: str, source: Source, found: Sequence[Found]) -> list[TargetToken]:
        """A slot that was not found is put in at about its place."""
        words: list[str | Slot] = []
        done = 0
        for start, end, own, ending in found:
            slot = self._as_written(own, text[start:end], ending)
            words += (*self._words(text[done:start], after_slot=done > 0), slot)
            done = end
        words += self._words(text[done:], after_slot=done > 0)
        present = {each.slot for each in found}
        for slot in source.slots:
            if slot not in present:
                words.insert(round(len(words) * slot.words.start / len(source.words)), slot)
        ordered = (slot for slot in source.slots if slot.is_ordered)
        words = [next(ordered) if isinstance(w, Slot) and w.is_ordered else w for w in words]
        units = [unit for word in words if (unit := self._unit(word))]
        self._link(units, source)
        return [token for unit in with_zones(units, source) for token in unit]

    def _as_written(self, slot: Slot, text: str, ending: str) -> Slot:
        """A number may have the target language's separators, or an ending. Nothing else may."""
        if not slot.tokens or slot.tokens[0].atom_class != ATOM_CLASS_NUMBER:
            return slot
        local = slot.text.translate(self._separators)
        token = TargetToken()
        token.CopyFrom(slot.tokens[0])
        token.text = (
            local if text.replace(" ", "") == local.replace(" ", "") else slot.text
        ) + ending
        return replace(slot, tokens=[token])

    def _words(self, text: str, *, after_slot: bool) -> Iterator[str]:
        """A hyphen stays with the word that it touches, as in "3-fach" and "Ein- und Ausgabe"."""
        if self._target.spaced and after_slot and (suffix := MARKED_SUFFIX.match(text)):
            yield suffix[0]
            text = text[suffix.end() :]
        for place, part in enumerate(_OPEN_COMPOUND.split(text) if self._target.spaced else [text]):
            yield from (
                [part] if place % 2 else (w.surface for w in self._target.written_words(part))
            )

    def _unit(self, word: str | Slot) -> Unit:
        if isinstance(word, Slot):
            return word.tokens
        if (form := self._target.true_form(word)) != word:
            return [TargetToken(text=form, cased=word)]
        return [TargetToken(text=token) for token in self._target.word_tokens(word)]

    def _link(self, units: Sequence[Unit], source: Source) -> None:
        tokens = [token for unit in units for token in unit]
        forced = {word for slot in source.slots for word in slot.words}
        links: list[set[int]] = [set() for _ in tokens]
        for word, place in self._aligned(units, source):
            if word not in forced:
                links[place].add(word)
        by_spelling = {
            word.surface: word
            for word in source.words
            if word.kind == TOKEN_KIND_WORD
            and word.word_index not in forced
            and (len(word.surface) >= _SHORTEST_COPY or not word.surface.islower())
        }
        free = [token.text for token in tokens if not token.origin and token.text.isalpha()]
        is_echo = len(free) > 1 and all(text in by_spelling for text in free)
        for token, linked in zip(tokens, links, strict=True):
            if token.origin:
                continue
            if (same := by_spelling.get(token.text)) and (same.unknown or is_echo or not linked):
                token.source_words.append(same.word_index)
                is_name = same.surface != same.surface.lower()  # which is rightly kept
                if is_echo or (same.unknown and not is_name):
                    token.origin = ORIGIN_COPIED
            else:
                token.source_words.extend(sorted(linked))

    def _aligned(self, units: Sequence[Unit], source: Source) -> list[tuple[int, int]]:
        """Each link's source word, and its place among the units' tokens."""
        tokens = [token for token in source.tokens if token.text]
        lengths = list(map(len, units))
        if not (self._aligner and self._examples) or max(len(tokens), sum(lengths)) > _MOST_ALIGNED:
            return []
        words = [
            key_hash(" " + self._source.fold(token.surface))
            for place, token in enumerate(tokens)
            if token.kind != TOKEN_KIND_SUFFIX or place == 0
        ]
        vocabulary = self._examples.vocabulary
        target = [vocabulary.target_id(t.text, t.atom_class) for unit in units for t in unit]
        links = self._aligner.align([words, words, token_hashes(tokens)], target, lengths)
        return [(tokens[i].word_index, j) for i, j in zip(links[::2], links[1::2], strict=True)]
