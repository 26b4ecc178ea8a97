"""Prepares a sentence, so that each system writes its terms and still translates their endings."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from tilmach_common.text.inflection.grammar import Reading
from tilmach_common.text.language import Language
from tilmach_common.v1.common_pb2 import TOKEN_KIND_SUFFIX, SourceToken
from tilmach_common.v1.segmenter_pb2 import View
from tilmach_gateway.glossary.matching import FoundTerm, TermUse
from tilmach_gateway.glossary.source_words import tokens_by_word

_WITHOUT_SUFFIXES = {"word", "stem"}  # the granularities whose systems could not translate them


def with_whole_names(
    uses: Sequence[TermUse], words: Sequence[SourceToken], target: Language
) -> list[TermUse]:
    """A name of several words is one token, so its terms are forced together with its rest."""
    parts = [use for use in uses if use.letters]
    result = [use for use in uses if not use.letters]
    parts.sort(key=lambda use: (use.words.start, use.letters and use.letters.start))
    for own, group in groupby(parts, lambda use: use.words):
        name, tokens, done, reading = words[own.start].surface, list[str](), 0, Reading("")
        for use in group:
            assert use.letters
            tokens += [name[done : use.letters.start].strip(), *use.target_tokens]
            done, reading = use.letters.stop, use.reading
        tokens = list(filter(None, [*tokens, name[done:].strip()]))
        term = FoundTerm(name, target.join(tokens), tokens)
        result.append(TermUse(own, term, Reading("") if name[done:] else reading))
    return result


def with_endings_apart(views: Mapping[str, View], uses: Sequence[TermUse]) -> dict[str, View]:
    """Cuts each inflected term from its ending, where the segmenter cut elsewhere or not at all.

    Otherwise the ending would be lost, or a piece of the term be translated beside it.
    """
    inflected = {use.words[-1]: use for use in uses if use.reading.suffixes}
    result = dict(views)
    for granularity in views.keys() - _WITHOUT_SUFFIXES if inflected else ():
        result[granularity] = view = View()
        for index, tokens in enumerate(tokens_by_word(views[granularity])):
            use = inflected.get(index)
            is_miscut = use and not use.free_suffixes(tokens)
            view.tokens.extend(_cut(tokens, use.reading) if use and is_miscut else tokens)
    return result


def _cut(tokens: Sequence[SourceToken], reading: Reading) -> Iterator[SourceToken]:
    base = SourceToken()
    base.CopyFrom(tokens[0])
    base.text, base.negates, base.ends_sentence = reading.base, False, False
    yield base
    suffixes = [
        SourceToken(
            text=suffix,
            kind=TOKEN_KIND_SUFFIX,
            word_index=base.word_index,
            start=base.start,
            end=base.end,
        )
        for suffix in reading.suffixes
    ]
    suffixes[0].negates = any(token.negates for token in tokens)
    suffixes[-1].ends_sentence = tokens[-1].ends_sentence
    yield from suffixes
