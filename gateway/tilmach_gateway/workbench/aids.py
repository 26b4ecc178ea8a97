"""What a translator has beside a row: near matches, terms, and a search of the memory."""

import asyncio
from itertools import chain

import tilmach_native as native
from tilmach_common.evidence.near_matches import near_matches
from tilmach_common.model.memory import Entry, sentence_key
from tilmach_common.text.writing import Span
from tilmach_common.v1.segmenter_pb2 import SegmentRequest
from tilmach_common.v1.translator_pb2 import TranslateOptions
from tilmach_gateway.glossary.matching import find_terms
from tilmach_gateway.glossary.source_words import VIEWS
from tilmach_gateway.memory.concordance import concordance
from tilmach_gateway.memory.new_correction import Scope
from tilmach_gateway.translate.segment import Segment
from tilmach_gateway.translate.translator import PairTranslator
from tilmach_gateway.workbench.rows import Header, Record, Source
from tilmach_gateway.workbench.tags import TOKEN, Tags

MOST_HITS = 50

_SECONDS = 10.0
_LONGEST_MATCHED = 1_000  # characters


class NearMatch(Record):
    """An entry that is like a row, without its codes."""

    source: str
    target: str
    percent: int
    is_correction: bool
    origin: str


class FoundTerm(Record):
    """A term of any glossary, at a place in a row's source."""

    start: int
    end: int
    target: str


class ConcordanceLine(Record):
    """An entry that has the words which were looked for, with their places."""

    source: str
    target: str
    in_source: list[Span]
    in_target: list[Span]
    is_correction: bool
    origin: str


class Concordance(Record):
    """The first hits of a search."""

    lines: list[ConcordanceLine]
    has_more: bool
    has_corrections: bool  # whether they could be searched too


async def matches_of(pair: PairTranslator, header: Header, source: Source) -> list[NearMatch]:
    words = Tags(source.raw, is_html=header.is_html).without(source.text)
    if len(words) > _LONGEST_MATCHED:
        return []
    learner = await pair.learn(header.scope, _SECONDS)
    matchers = [learner.near_matcher] if learner else []

    def match(entry: Entry, percent: int) -> NearMatch:
        own, target = entry.source_template.text.strip(), entry.target_template.text.strip()
        percent = 100 if own == words else percent
        return NearMatch(own, target, percent, entry.is_correction, entry.origin)

    def find() -> list[NearMatch]:
        key = sentence_key(words, pair.source)
        return [match(*found) for found in near_matches(key, [*matchers, pair.memory.near_matcher])]

    return await asyncio.to_thread(find)


async def terms_of(pair: PairTranslator, header: Header, source: Source) -> list[FoundTerm]:
    """In any inflected form, as a translation finds them."""
    options = TranslateOptions(memory=header.memory)
    if not (glossaries := await pair.glossaries(header.target, options, native.Deadline(_SECONDS))):
        return []
    text = TOKEN.sub(lambda token: " " * len(token[0]), source.text)  # so that places stay
    request = SegmentRequest(model=pair.manifest.ref, texts=[text], granularities=VIEWS)
    [segmented] = (await pair.backends.segmenter.segment(request, _SECONDS)).texts

    def find() -> list[FoundTerm]:
        found = []
        for segment in (Segment.of(sentence, text) for sentence in segmented.sentences):
            for use in find_terms(segment.views, glossaries):
                first, last = segment.words[use.words[0]], segment.words[use.words[-1]]
                found.append(FoundTerm(first.start, last.end, use.term.target))
        return sorted(found, key=lambda term: term.start)

    return await asyncio.to_thread(find)


async def search_memory(pair: PairTranslator, scope: Scope, query: str) -> Concordance:
    """The newest corrections come first, and then the pairs that the model was trained on."""
    learner = await pair.learn(scope, _SECONDS)
    corrections = list(learner.entries.values()) if learner else []
    entries = chain(reversed(corrections), pair.memory.entries)
    hits = await asyncio.to_thread(concordance, query, entries, pair.source, MOST_HITS + 1)
    lines = [
        ConcordanceLine(source, target, in_source, in_target, entry.is_correction, entry.origin)
        for entry, source, target, in_source, in_target in hits[:MOST_HITS]
    ]
    return Concordance(lines, len(hits) > MOST_HITS, learner is not None)
