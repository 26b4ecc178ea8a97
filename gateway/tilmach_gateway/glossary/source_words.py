"""A segmented sentence as the plain words that terms are made of, each with its readings."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from tilmach_common.text.inflection.grammar import Reading
from tilmach_common.text.inflection.lemmatiser import Lemmatiser
from tilmach_common.text.language import Language
from tilmach_common.v1.common_pb2 import (
    ATOM_CLASS_NAME,
    TOKEN_KIND_PROTECTED,
    TOKEN_KIND_PUNCTUATION,
    SourceToken,
)
from tilmach_common.v1.segmenter_pb2 import View
from tilmach_gateway.glossary.term_index import respelt, word_key

VIEWS = ("word", "stem", "morpheme")  # that every segment has


class SourceWord(NamedTuple):
    """A word of a sentence, or one of the words that the segmenter joined into an atom."""

    text: str
    surface: str  # with its case
    certain: Sequence[Reading]  # those that its spelling shows, the word itself first
    possible: Sequence[Reading]  # those that a grammar allows, the likeliest first
    word_index: int  # of its word or atom in the sentence
    letters: range  # in the surface of that
    is_first: bool = True  # in its atom
    is_last: bool = True
    is_name: bool = False  # whether it is part of a name, and not written in lower case
    ends_sentence: bool = False


def source_words(views: Mapping[str, View], lemmatiser: Lemmatiser) -> Iterator[SourceWord]:
    language = lemmatiser.language
    wholes, cuts = tokens_by_word(views["word"]), tokens_by_word(views["morpheme"])
    ends_clause = [later[0].kind == TOKEN_KIND_PUNCTUATION for later in wholes[1:]] + [True]
    for place, (tokens, morphs) in enumerate(zip(wholes, cuts, strict=True)):
        first, stops = tokens[0], tokens[-1].ends_sentence
        if first.kind == TOKEN_KIND_PROTECTED:
            *others, last = _atom_words(tokens, lemmatiser)
            yield from (*others, last._replace(is_last=True, ends_sentence=stops))
            continue
        text = "".join(token.text for token in tokens)
        certain = _spelt(text, first.surface, language)
        possible = [] if first.kind == TOKEN_KIND_PUNCTUATION else lemmatiser.readings(text)
        if possible and ends_clause[place]:  # these languages put the verb last
            possible = [*possible, *lemmatiser.grammar.imperatives(text)]
        if certain[-1].ending:
            possible = _nouns(possible)
        if not lemmatiser.has_grammar:
            possible = list(_cuts(text, [token.text for token in morphs]))
        yield SourceWord(
            text,
            first.surface,
            certain,
            possible,
            first.word_index,
            range(len(first.surface)),
            ends_sentence=stops,
        )


def tokens_by_word(view: View) -> list[list[SourceToken]]:
    return [list(word) for _, word in groupby(view.tokens, lambda token: token.word_index)]


def _atom_words(tokens: Sequence[SourceToken], lemmatiser: Lemmatiser) -> Iterator[SourceWord]:
    atom, language = tokens[0], lemmatiser.language
    words = language.words(atom.surface)
    if not words:
        yield SourceWord(atom.text, atom.surface, [], [], atom.word_index, range(len(atom.surface)))
    for word in words:
        text = word_key(word, language)
        certain = _spelt(text, word.surface, language)
        usual = respelt(word.surface, language) if word.surface.istitle() else None
        possible = lemmatiser.readings(usual or text)
        if word is words[-1] and tokens[1:]:
            suffixes = tuple(token.text for token in tokens[1:])
            ending = "".join(suffixes)
            # The atom has lost the apostrophe that a term such as McDonald's has.
            certain = [Reading(text + mark + ending) for mark in ("", "'", "’")]
            certain += (Reading(base, suffixes, ending=ending) for base in (text, usual) if base)
            possible = _nouns(possible)
        elif usual:
            certain.append(Reading(usual))
        yield SourceWord(
            usual or text,
            word.surface,
            certain,
            possible,
            atom.word_index,
            range(word.start, word.end),
            is_first=word is words[0],
            is_last=False,
            is_name=atom.atom_class == ATOM_CLASS_NAME and not word.surface.islower(),
        )


def _nouns(readings: Sequence[Reading]) -> list[Reading]:
    """A verb's ending is never set apart by a hyphen or an apostrophe, as a name's is."""
    return [reading for reading in readings if not reading.is_verb]


def _spelt(text: str, surface: str, language: Language) -> list[Reading]:
    """The surface lacks a suffix that a hyphen sets apart, and may be in another script."""
    written = language.fold(surface)
    if written == text:
        return [Reading(text)]
    ending = text.removeprefix(written) if text.startswith(written) else ""
    return [Reading(text), Reading(written, (ending,) if ending else (), ending=ending)]


def _cuts(text: str, morphs: Sequence[str]) -> Iterator[Reading]:
    """The segmenter's word is the only evidence in a model that has no memory."""
    for count in reversed(range(1, len(morphs))):
        base = "".join(morphs[:count])
        yield Reading(base, tuple(morphs[count:]), ending=text.removeprefix(base))
