"""Writes a text's reply from the translations of its segments."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, groupby, islice
from typing import NamedTuple

from tilmach_common.text.inline_tags import strip_tags
from tilmach_common.text.language import Language
from tilmach_common.text.template import SlotKind
from tilmach_common.text.writing import Span
from tilmach_common.v1 import translator_pb2 as api
from tilmach_common.v1.common_pb2 import NOTICE_KIND_SCRIPT_CONVERTED
from tilmach_formats.markup.access_keys import access_key_edit
from tilmach_formats.markup.html_layout import html_layout
from tilmach_formats.markup.layout import Line, Mark
from tilmach_formats.markup.projection import Unit, escaper, project
from tilmach_gateway.translate import alignment
from tilmach_gateway.translate.passages import without
from tilmach_gateway.translate.reuse import Reuse
from tilmach_gateway.translate.segment import Candidate, Segment
from tilmach_gateway.translate.spelling import Speller
from tilmach_gateway.translate.text import Offer, Text

Choice = Mapping[Segment, Candidate]


class _Part(NamedTuple):
    """The translation of some of a line's segments. Units are needed only to place tags."""

    text: str
    units: Sequence[Unit] = ()
    is_written: bool = False  # whether it is already escaped, and has its tags


class Stretch(NamedTuple):
    """A segment's translation without its tags, or a person's of one segment or several."""

    before: str  # the frame, as plain text
    text: str
    segments: Sequence[Segment]


class Renderer:
    """Joins one text's segments, puts its markup back, and adds what the caller asked to see."""

    def __init__(self, text: Text, language: Language, speller: Speller) -> None:
        self._text, self._layout = text, text.layout
        self._language, self._speller = language, speller
        self._lines: list[list[Segment]] = [[] for _ in text.layout.lines]
        for segment in text.segments:
            self._lines[segment.line].append(segment)

    def reply(self, options: api.TranslateOptions, systems: Sequence[str]) -> api.Translation:
        text, segments = self._text, self._text.segments
        if failure := text.failure or next((s.failure for s in segments if s.failure), None):
            return api.Translation(status=failure)
        best = {segment: segment.translations[0] for segment in segments if segment.translations}
        missing = set(text.missing_services).union(*(s.missing_services for s in segments))
        reuses = [segment.reuse for segment in segments]
        approved = bool(reuses) and all(reuse and reuse.is_approved for reuse in reuses)
        notices = text.notices
        if reuses and all(reuses):  # the others are about what the machine copied
            notices = [each for each in notices if each.kind == NOTICE_KIND_SCRIPT_CONVERTED]
        result = api.Translation(
            text=self._join(best),
            approved=approved,
            missing_services=sorted(missing),
            notices=notices,
            warnings=self._warnings(),
            quality=_mean_quality(segments),
        )
        result.matches.extend(map(self._match, text.offers))
        if options.alternatives:
            result.alternatives.extend(islice(self._alternatives(best), options.alternatives))
        for system in systems if options.include_systems else ():
            if all(system in segment.by_system for segment in segments):
                choice = {segment: segment.by_system[system] for segment in segments}
                result.systems[system] = self._join(choice, use_memory=False)
        if options.include_tokens or options.include_network or options.include_views:
            result.sentences.extend(self._details(segment, options) for segment in segments)
        return result

    def stretches(self) -> Iterator[Stretch]:
        """The best translation in pieces. The last has only the frame after the text."""
        if reuse := self._text.reuse:
            yield Stretch("", strip_tags(self._written(reuse, str)), self._text.segments)
            yield Stretch("", "", ())
            return
        before, last = "", ""
        for line, segments in zip(self._layout.lines, self._lines, strict=True):
            before += self._plain(line.before)
            for owner, run in groupby(segments, lambda segment: segment.reuse or segment):
                if isinstance(owner, Reuse):
                    text = strip_tags(self._written(owner, str))
                else:
                    text = self._machine_part(line, owner, {owner: owner.translations[0]}).text
                if not before and last and text and self._needs_space(last, text):
                    before = " "
                yield Stretch(before, text, list(run))
                before, last = "", text
        yield Stretch(before + self._plain(self._layout.after), "", ())

    def _plain(self, markup: str) -> str:
        return html_layout(markup).plain if self._layout.is_html else strip_tags(markup)

    def _match(self, offer: Offer) -> api.Match:
        start, end = self._layout.original_span(*offer.span)
        entry = offer.entry
        return api.Match(
            start=start,
            end=end,
            source=entry.source_template.text,
            target=self._speller.entry_text(entry.target_template.text, entry),
            percent=offer.percent,
            correction=entry.is_correction,
            approved=offer.is_approved,
            context=entry.context_name,
            origin=entry.origin,
            changed=entry.changed,
            correction_id=entry.id,
        )

    def _join(self, choice: Choice, *, use_memory: bool = True) -> str:
        if use_memory and self._text.reuse:
            return self._written(self._text.reuse, self._layout.escape)
        lines = (
            line.before + self._line(number, choice, use_memory=use_memory)
            for number, line in enumerate(self._layout.lines)
        )
        return "".join(lines) + self._layout.after

    def _line(self, number: int, choice: Choice, *, use_memory: bool) -> str:
        line, parts, placed = self._layout.lines[number], list[_Part](), list[Mark]()
        for reuse, run in groupby(self._lines[number], lambda s: s.reuse if use_memory else None):
            if reuse:
                parts.append(self._reused_part(line, reuse, list(run), choice))
                placed += reuse.marks
            else:
                parts += (self._machine_part(line, segment, choice) for segment in run)
        text, units, written = self._concatenated(parts)
        if line.access_key:
            text, units = _with_access_key(text, units, line)
        if placed:
            line = replace(line, marks=without(line.marks, placed))
        return project(line, text, units, self._layout.escape, written)

    def _machine_part(self, line: Line, segment: Segment, choice: Choice) -> _Part:
        candidate = choice[segment]
        terms = (use.term.target for use in segment.terms)
        copies = (token.text for token in candidate.tokens if token.atom_class)
        text = self._speller.machine_text(candidate.text, typed=chain(terms, copies))
        return _Part(text, self._units(line, segment, candidate))

    def _reused_part(
        self, line: Line, reuse: Reuse, run: Sequence[Segment], choice: Choice
    ) -> _Part:
        if not reuse.match.has_tags_placed:
            machine, units, _ = self._concatenated(self._machine_part(line, s, choice) for s in run)
            text = self._written(reuse, str)
            return _Part(text, alignment.carried_over(units, machine, text))
        has_codes = any(slot.kind == SlotKind.CODE for slot in reuse.match.target.slots)
        text = self._written(reuse, escaper(line, self._layout.escape) if has_codes else str)
        offset = self._layout.offsets[run[0].line]
        whole = Unit((0, len(text)), [(run[0].start - offset, run[-1].end - offset)])
        return _Part(text, [whole], is_written=has_codes)

    def _written(self, reuse: Reuse, escape: Callable[[str], str]) -> str:
        match = reuse.match
        return match.target.write(lambda text: escape(self._speller.entry_text(text, match.entry)))

    def _units(self, line: Line, segment: Segment, candidate: Candidate) -> list[Unit]:
        if not line.marks:
            return []
        offset = self._layout.offsets[segment.line]
        return list(
            alignment.units(
                segment, candidate, self._language, offset=offset, edges=line.tag_places
            )
        )

    def _concatenated(self, parts: Iterable[_Part]) -> tuple[str, list[Unit], list[Span]]:
        """Also returns the spans of the parts that are already written."""
        text, units, written = "", [], []
        for part in parts:
            if text and part.text and self._needs_space(text, part.text):
                text += " "
            shift = len(text)
            units += [Unit((a + shift, b + shift), sources) for (a, b), sources in part.units]
            text += part.text
            if part.is_written:
                written.append((shift, len(text)))
        return text, units, written

    def _needs_space(self, before: str, after: str) -> bool:
        return self._language.spaced or " " in self._language.join([before[-1], after[0]])

    def _warnings(self) -> Iterator[api.Warning]:
        spans = {offer.span[0]: offer.span for offer in self._text.offers if offer.percent == 100}
        for segment in self._text.segments:
            warnings = list(segment.warnings)
            if segment.reuse and segment.start in spans:
                warnings += segment.reuse.warnings(*spans[segment.start])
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
            if not segment.reuse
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
                    details.target[-1].text = self._speller.machine_text(token.text)
                    details.target[-1].source_words[:] = words
        for tokens in (details.source, *(view.tokens for view in details.views.values())):
            for word in tokens:
                word.start, word.end = self._layout.original_span(word.start, word.end)
        return details


def _mean_quality(segments: Sequence[Segment]) -> float | None:
    total = 0.0
    for segment in segments:
        quality = segment.reuse.quality if segment.reuse else segment.quality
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
