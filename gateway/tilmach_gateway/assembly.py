"""Puts the translations of a text's sentences together again."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import accumulate, groupby, islice

import regex

from tilmach_common.text.inline_tags import strip_tags, tags_in
from tilmach_common.text.language import LETTER, Language
from tilmach_common.text.words import PROTECTED
from tilmach_common.v1.common_pb2 import NBestList, SourceToken, TargetToken
from tilmach_common.v1.translator_pb2 import TranslatedSentence, TranslateOptions, Translation
from tilmach_gateway.markup.layout import Kind, Layout, Line
from tilmach_gateway.markup.projection import Span, Unit, project
from tilmach_gateway.outcome import Outcome
from tilmach_gateway.recall import Recalled

Choice = Sequence[Sequence[TargetToken]]  # a translation of each outcome

_LONGEST_COMPARED = 2_000  # characters of an approved translation; comparing is quadratic
_UNIT = regex.compile(rf"{PROTECTED}|{LETTER}+|\S", regex.V1)  # what no tag may cut


@dataclass(frozen=True)
class _Part:
    """A stretch of a line. An approved one has outcomes only if the caller wants to know more."""

    start: int
    outcomes: list[int]
    approved: str | None = None


class Assembler:
    """Made for one text. Offsets are in the layout's plain text."""

    def __init__(
        self,
        layout: Layout,
        outcomes: Sequence[Outcome],
        approved: Sequence[Recalled],
        language: Language,
        convert: Callable[[str], str],
    ) -> None:
        self._layout, self._outcomes = layout, outcomes
        self._language, self._convert = language, convert
        parts = [_Part(each.start, [], each.entry.target) for each in approved]
        for index, outcome in enumerate(outcomes):
            place = bisect_right(approved, outcome.source.start, key=lambda each: each.start) - 1
            if place >= 0 and outcome.source.start < approved[place].end:
                parts[place].outcomes.append(index)
            else:
                parts.append(_Part(outcome.source.start, [index]))
        self._free = {part.outcomes[0] for part in parts if part.approved is None}
        self._starts = list(accumulate((len(line.text) + 1 for line in layout.lines), initial=0))
        self._lines: list[list[_Part]] = [[] for _ in layout.lines]
        for part in sorted(parts, key=lambda part: part.start):
            self._lines[bisect_right(self._starts, part.start) - 1].append(part)
        self._all_approved = bool(approved) and not self._free

    def translation(self, options: TranslateOptions, systems: Sequence[str]) -> Translation:
        outcomes = self._outcomes
        if failure := next((outcome.failure for outcome in outcomes if outcome.failure), None):
            return Translation(status=failure)
        best = [_tokens(outcome.final) for outcome in outcomes]
        result = Translation(
            text=self._join(best),
            approved=self._all_approved,
            missing_services=sorted({name for outcome in outcomes for name in outcome.missing}),
        )
        if options.alternatives:
            result.alternatives.extend(islice(self._alternatives(best), options.alternatives))
        for system in systems if options.include_systems else ():
            if all(system in outcome.lists for outcome in outcomes):
                own = [_tokens(outcome.lists[system]) for outcome in outcomes]
                result.systems[system] = self._join(own, use_approved=False)
        if options.include_tokens or options.include_network or options.include_views:
            result.sentences.extend(self._details(outcome, options) for outcome in outcomes)
        return result

    def _join(self, choice: Choice, use_approved: bool = True) -> str:
        layout = self._layout
        rows = zip(layout.lines, self._lines, self._starts, strict=False)
        lines = (
            line.before + self._line(line, parts, start, choice, use_approved)
            for line, parts, start in rows
        )
        return "".join(lines) + layout.after

    def _line(
        self, line: Line, parts: Sequence[_Part], offset: int, choice: Choice, use_approved: bool
    ) -> str:
        if use_approved and len(parts) == 1 and line.marks and self._layout.escape is str:
            tags = sorted(piece.raw for piece in line.pieces if piece.kind != Kind.TEXT)
            if tags == tags_in(approved := parts[0].approved or ""):
                return self._convert(approved)  # its tags are where a person put them
        text, units = "", []
        for final, group in groupby(parts, lambda p: p if use_approved and p.approved else None):
            indexes = [index for part in group for index in part.outcomes]
            own = self._language.join([token.text for i in indexes for token in choice[i]])
            links = list(self._units(own, indexes, choice, offset)) if line.marks else []
            if final and final.approved:
                machine, own = own, strip_tags(final.approved)
                links = _carried_over(links, machine, own) if line.marks else []
            text += " " * (bool(text) and self._language.spaced)
            units += [Unit((a + len(text), b + len(text)), sources) for (a, b), sources in links]
            text += own
        # Converting between Chinese scripts keeps the length, and so the places of the units.
        return project(line, self._convert(text), units, self._layout.escape)

    def _units(
        self, text: str, indexes: Sequence[int], choice: Choice, offset: int
    ) -> Iterator[Unit]:
        place = 0
        for index in indexes:
            spans = [(w.start - offset, w.end - offset) for w in _words(self._outcomes[index])]
            for token in choice[index]:
                if (start := text.find(token.text, place)) >= 0:
                    place = start + len(token.text)
                    yield Unit((start, place), [spans[word] for word in token.source_words])

    def _alternatives(self, best: Choice) -> Iterator[str]:
        """Changes one sentence at a time, by how little score the change loses."""
        changes = sorted(
            (outcome.final.hypotheses[0].score - hypothesis.score, index, rank)
            for index, outcome in enumerate(self._outcomes)
            for rank, hypothesis in enumerate(outcome.final.hypotheses)
            if rank and index in self._free
        )
        seen = {self._join(best)}
        for _, index, rank in changes:
            changed = _tokens(self._outcomes[index].final, rank)
            text = self._join([*best[:index], changed, *best[index + 1 :]])
            if text not in seen:
                seen.add(text)
                yield text

    def _details(self, outcome: Outcome, options: TranslateOptions) -> TranslatedSentence:
        views = outcome.source.views if options.include_views else None
        details = TranslatedSentence(network=outcome.network, views=views)
        if options.include_tokens:
            details.source.extend(_words(outcome))
            details.target.extend(_tokens(outcome.final))
        for tokens in (details.source, *(view.tokens for view in details.views.values())):
            for token in tokens:
                token.start, token.end = self._layout.original_span(token.start, token.end)
        for target in details.target:
            target.text = self._convert(target.text)
        return details


def _tokens(nbest: NBestList, rank: int = 0) -> list[TargetToken]:
    tokens = nbest.tokens
    return [tokens[i] for i in nbest.hypotheses[rank].tokens]


def _words(outcome: Outcome) -> list[SourceToken]:
    """A word's first token stands for it."""
    tokens = outcome.source.views["word"].tokens
    return [next(word) for _, word in groupby(tokens, lambda token: token.word_index)]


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
