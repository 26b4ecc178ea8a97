"""Writes a text's reply from the translations of its segments."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, groupby, islice

import regex

from tilmach_common.text.inline_tags import strip_tags, tags_in
from tilmach_common.text.language import LETTER, Language
from tilmach_common.text.words import PROTECTED
from tilmach_common.v1.common_pb2 import NBestList, TargetToken
from tilmach_common.v1.translator_pb2 import TranslatedSentence, TranslateOptions, Translation
from tilmach_formats.markup.layout import Kind
from tilmach_formats.markup.projection import Span, Unit, project
from tilmach_gateway.translate.segment import Segment
from tilmach_gateway.translate.text import Text

Choice = Mapping[Segment, Sequence[TargetToken]]  # a translation of each segment

_LONGEST_COMPARED = 2_000  # characters of an approved translation; comparing is quadratic
_UNIT = regex.compile(rf"{PROTECTED}|{LETTER}+|\S", regex.V1)  # what no tag may cut


class Renderer:
    """Joins one text's segments, puts its markup back, and adds what the caller asked to see.

    `convert` respells target text, as from simplified to traditional Chinese.
    """

    def __init__(self, text: Text, language: Language, convert: Callable[[str], str]) -> None:
        self._text, self._layout = text, text.layout
        self._language, self._convert = language, convert
        self._offsets = [0, *accumulate(len(line.text) + 1 for line in text.layout.lines)]
        self._lines: list[list[Segment]] = [[] for _ in text.layout.lines]
        for segment in text.segments:
            self._lines[segment.line].append(segment)

    def reply(self, options: TranslateOptions, systems: Sequence[str]) -> Translation:
        text, segments = self._text, self._text.segments
        if failure := text.failure or next((s.failure for s in segments if s.failure), None):
            return Translation(status=failure)
        best = {segment: _tokens(segment.translations) for segment in segments}
        missing = set(text.missing_services).union(*(s.missing_services for s in segments))
        approved = bool(segments) and all(segment.match for segment in segments)
        result = Translation(
            text=self._join(best),
            approved=approved,
            missing_services=sorted(missing),
            notices=() if approved else text.notices,
        )
        for span, match in text.matches:
            start, end = self._layout.original_span(*span)
            result.matches.add(
                start=start,
                end=end,
                source=match.entry.source,
                target=self._convert(match.entry.target),
                percent=match.percent,
                correction=match.entry.correction,
            )
        if options.alternatives:
            result.alternatives.extend(islice(self._alternatives(best), options.alternatives))
        for system in systems if options.include_systems else ():
            if all(system in segment.candidates for segment in segments):
                choice = {segment: _tokens(segment.candidates[system]) for segment in segments}
                result.systems[system] = self._join(choice, use_memory=False)
        if options.include_tokens or options.include_network or options.include_views:
            result.sentences.extend(self._details(segment, options) for segment in segments)
        return result

    def _join(self, choice: Choice, *, use_memory: bool = True) -> str:
        lines = (
            line.before + self._line(number, choice, use_memory=use_memory)
            for number, line in enumerate(self._layout.lines)
        )
        return "".join(lines) + self._layout.after

    def _line(self, number: int, choice: Choice, *, use_memory: bool) -> str:
        line = self._layout.lines[number]
        runs = [
            (match, list(run))
            for match, run in groupby(
                self._lines[number], lambda s: s.match if use_memory else None
            )
        ]
        if len(runs) == 1 and (match := runs[0][0]) and line.marks and not self._layout.is_html:
            tags = sorted(piece.raw for piece in line.pieces if piece.kind != Kind.TEXT)
            if tags == tags_in(match.entry.target):
                return self._convert(match.entry.target)  # its tags are where a person put them
        text, units = "", []
        for match, run in runs:
            part = self._language.join([token.text for segment in run for token in choice[segment]])
            links = list(self._units(part, run, choice)) if line.marks else []
            if match:
                machine, part = part, strip_tags(match.entry.target)
                links = _carried_over(links, machine, part) if line.marks else []
            if text and self._language.spaced:
                text += " "
            units += [Unit((a + len(text), b + len(text)), sources) for (a, b), sources in links]
            text += part
        # Converting between Chinese scripts keeps the length, and so the places of the units.
        return project(line, self._convert(text), units, self._layout.escape)

    def _units(self, text: str, segments: Sequence[Segment], choice: Choice) -> Iterator[Unit]:
        place = 0
        for segment in segments:
            offset = self._offsets[segment.line]
            spans = [(word.start - offset, word.end - offset) for word in segment.words]
            for token in choice[segment]:
                if (start := text.find(token.text, place)) >= 0:
                    place = start + len(token.text)
                    yield Unit((start, place), [spans[word] for word in token.source_words])

    def _alternatives(self, best: Choice) -> Iterator[str]:
        """Changes one segment at a time, starting with the change that loses the least score."""
        changes = [
            (segment.translations.hypotheses[0].score - hypothesis.score, segment, rank)
            for segment in self._text.segments
            for rank, hypothesis in enumerate(segment.translations.hypotheses)
            if rank and not segment.match
        ]
        seen = {self._join(best)}
        for _, segment, rank in sorted(changes, key=lambda change: change[0]):
            text = self._join({**best, segment: _tokens(segment.translations, rank)})
            if text not in seen:
                seen.add(text)
                yield text

    def _details(self, segment: Segment, options: TranslateOptions) -> TranslatedSentence:
        views = segment.views if options.include_views else None
        details = TranslatedSentence(network=segment.network, views=views)
        if options.include_tokens:
            details.source.extend(segment.words)
            details.target.extend(_tokens(segment.translations))
        for tokens in (details.source, *(view.tokens for view in details.views.values())):
            for token in tokens:
                token.start, token.end = self._layout.original_span(token.start, token.end)
        for target in details.target:
            target.text = self._convert(target.text)
        return details


def _tokens(nbest: NBestList, rank: int = 0) -> list[TargetToken]:
    """None for an approved segment that was not translated."""
    tokens = nbest.tokens
    return [tokens[i] for i in nbest.hypotheses[rank].tokens] if nbest.hypotheses else []


def _carried_over(units: Sequence[Unit], machine: str, approved: str) -> list[Unit]:
    """An approved translation has no alignment, so it takes the machine's where they agree."""
    sources: dict[int, Sequence[Span]] = {i: u.sources for u in units for i in range(*u.span)}
    matcher = SequenceMatcher(
        None, machine[:_LONGEST_COMPARED], approved[:_LONGEST_COMPARED], False
    )
    same = {b + i: a + i for a, b, size in matcher.get_matching_blocks() for i in range(size)}
    carried = []
    for word in _UNIT.finditer(approved):
        places = (same.get(place, -1) for place in range(*word.span()))
        carried.append(Unit(word.span(), sorted({s for p in places for s in sources.get(p, ())})))
    return carried
