"""Writes a text's reply from the translations of its segments."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby, islice

from tilmach_common.text.inline_tags import strip_tags, tags_in
from tilmach_common.text.language import Language
from tilmach_common.v1 import translator_pb2 as api
from tilmach_formats.markup.access_keys import access_key_edit
from tilmach_formats.markup.layout import Kind, Line
from tilmach_formats.markup.projection import Unit, project
from tilmach_gateway.memory.matching import Match
from tilmach_gateway.translate import alignment
from tilmach_gateway.translate.segment import Candidate, Segment
from tilmach_gateway.translate.text import Text

Choice = Mapping[Segment, Candidate]

_APPROVED_QUALITY = 100.0


class Renderer:
    """Joins one text's segments, puts its markup back, and adds what the caller asked to see.

    `convert` respells target text, as from simplified to traditional Chinese.
    """

    def __init__(self, text: Text, language: Language, convert: Callable[[str], str]) -> None:
        self._text, self._layout = text, text.layout
        self._language, self._convert = language, convert
        self._lines: list[list[Segment]] = [[] for _ in text.layout.lines]
        for segment in text.segments:
            self._lines[segment.line].append(segment)

    def reply(self, options: api.TranslateOptions, systems: Sequence[str]) -> api.Translation:
        text, segments = self._text, self._text.segments
        if failure := text.failure or next((s.failure for s in segments if s.failure), None):
            return api.Translation(status=failure)
        best = {segment: segment.translations[0] for segment in segments if segment.translations}
        missing = set(text.missing_services).union(*(s.missing_services for s in segments))
        approved = bool(segments) and all(segment.match for segment in segments)
        result = api.Translation(
            text=self._join(best),
            approved=approved,
            missing_services=sorted(missing),
            notices=() if approved else text.notices,
            warnings=self._warnings(),
            quality=_mean_quality(segments),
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
            if all(system in segment.by_system for segment in segments):
                choice = {segment: segment.by_system[system] for segment in segments}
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
        parts = (part for match, run in runs for part in self._parts(line, match, run, choice))
        text, units = self._concatenated(parts)
        if line.access_key:
            text, units = _with_access_key(text, units, line)
        # Converting between Chinese scripts keeps the length, and so the places of the units.
        return project(line, self._convert(text), units, self._layout.escape)

    def _parts(
        self, line: Line, match: Match | None, run: Sequence[Segment], choice: Choice
    ) -> Iterator[tuple[str, Sequence[Unit]]]:
        """Units are needed only to place tags."""
        if match and not line.marks:
            yield strip_tags(match.entry.target), ()
        elif match:
            machine, units = self._concatenated(self._parts(line, None, run, choice))
            approved = strip_tags(match.entry.target)
            yield approved, alignment.carried_over(units, machine, approved)
        else:
            for segment in run:
                yield choice[segment].text, self._units(line, segment, choice[segment])

    def _units(self, line: Line, segment: Segment, candidate: Candidate) -> list[Unit]:
        if not line.marks:
            return []
        offset = self._layout.offsets[segment.line]
        return list(
            alignment.units(
                segment, candidate, self._language, offset=offset, edges=line.tag_places
            )
        )

    def _concatenated(self, parts: Iterator[tuple[str, Sequence[Unit]]]) -> tuple[str, list[Unit]]:
        text, units = "", []
        for part, own_units in parts:
            if (
                text
                and part
                and (self._language.spaced or " " in self._language.join([text[-1], part[0]]))
            ):
                text += " "
            units += [
                Unit((a + len(text), b + len(text)), sources) for (a, b), sources in own_units
            ]
            text += part
        return text, units

    def _warnings(self) -> Iterator[api.Warning]:
        for segment in self._text.segments:
            warnings = list(segment.warnings)
            if missing := sorted({*self._text.missing_services, *segment.missing_services}):
                whole = api.Warning(
                    kind=api.WARNING_KIND_MISSING_SERVICE,
                    message=f"translated without {', '.join(missing)}",
                    start=segment.start,
                    end=segment.end,
                )
                warnings.append(whole)
            for warning in sorted(warnings, key=lambda warning: warning.start):
                warning.start, warning.end = self._layout.original_span(warning.start, warning.end)
                yield warning

    def _alternatives(self, best: Choice) -> Iterator[str]:
        """Changes one segment at a time, starting with the change that loses the least score."""
        changes = [
            (best[segment].score - candidate.score, segment, candidate)
            for segment in self._text.segments
            for candidate in segment.translations[1:]
            if not segment.match
        ]
        seen = {self._join(best)}
        for _, segment, candidate in sorted(changes, key=lambda change: change[0]):
            text = self._join({**best, segment: candidate})
            if text not in seen:
                seen.add(text)
                yield text

    def _details(self, segment: Segment, options: api.TranslateOptions) -> api.TranslatedSentence:
        details = api.TranslatedSentence(
            network=segment.network,
            views=segment.views if options.include_views else None,
            quality=_mean_quality([segment]),
        )
        if options.include_tokens:
            details.source.extend(segment.words)
            best = segment.translations[0]
            sources = alignment.source_words(best, self._language)
            for token, (start, end), words in zip(best.tokens, best.spans, sources, strict=True):
                if start < end:
                    details.target.append(token)
                    details.target[-1].text = self._convert(token.text)
                    details.target[-1].source_words[:] = words
        for tokens in (details.source, *(view.tokens for view in details.views.values())):
            for word in tokens:
                word.start, word.end = self._layout.original_span(word.start, word.end)
        return details


def _mean_quality(segments: Sequence[Segment]) -> float | None:
    total = 0.0
    for segment in segments:
        quality = _APPROVED_QUALITY if segment.match else segment.quality
        if quality is None:
            return None
        total += quality * len(segment.text)
    return round(total / sum(len(s.text) for s in segments), 1) if segments else None


def _with_access_key(text: str, units: Sequence[Unit], line: Line) -> tuple[str, list[Unit]]:
    place, inserted = access_key_edit(text, line.access_key)

    def moved(position: int) -> int:
        return position + len(inserted) if position > place else position

    shifted = [Unit((moved(start), moved(end)), sources) for (start, end), sources in units]
    return text[:place] + inserted + text[place:], shifted
