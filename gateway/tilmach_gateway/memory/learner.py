"""Keeps what a gateway has learnt from one memory's corrections in step with the store."""

import asyncio
import contextlib
from collections.abc import Sequence

import msgspec

from tilmach_common import limits
from tilmach_common.errors import UnavailableError
from tilmach_common.evidence.corpus import TrainedExamples
from tilmach_common.evidence.learnt import AnalysedPair, LearntExamples
from tilmach_common.evidence.near_matches import NearMatcher
from tilmach_common.evidence.new_words import translated_words
from tilmach_common.model.manifest import Manifest
from tilmach_common.model.memory import Entry
from tilmach_common.text.inline_tags import strip_tags
from tilmach_common.text.language import Language
from tilmach_common.text.languages import get_language
from tilmach_common.v1.segmenter_pb2 import LearntWords, SegmentedText, SegmentRequest
from tilmach_gateway.backends.protocols import Segmenter
from tilmach_gateway.memory.corrections import Change, Clock, Corrections
from tilmach_gateway.memory.new_correction import Scope
from tilmach_gateway.memory.reversal import ReversedCorrections, opposite_scopes

_BATCH = 250  # changes that are read at once
_LONGEST_SOURCE = limits.MAX_BATCH_CHARACTERS // _BATCH  # a longer one is only matched exactly

_decode = msgspec.msgpack.Decoder(AnalysedPair | None).decode


class Learner:
    """The store is the truth: this only follows it, so every gateway learns the same.

    The first gateway that meets a correction analyses it, and leaves that in the store.
    """

    def __init__(
        self,
        corrections: Corrections,
        scopes: Sequence[Scope],
        manifest: Manifest,
        segmenter: Segmenter,
        trained: TrainedExamples | None,
        target: Language,
        target_script: str,
    ) -> None:
        """Without `trained` examples, it can only offer corrections as near matches."""
        self._corrections = corrections
        self._scopes = [*scopes, *(opposite_scopes(scopes[0]) if manifest.both_ways else ())]
        self._manifest, self._segmenter, self._trained = manifest, segmenter, trained
        self._source, self._target = get_language(manifest.source_language), target
        self._target_script = target_script
        self._following: asyncio.Task[None] | None = None
        self._start_again(Clock())

    async def catch_up(self) -> None:
        """Returns when all that was stored before the call is learnt.

        If the caller stops waiting, the work goes on for the next one.
        """
        wanted = await asyncio.to_thread(self._corrections.clock)
        if self._following and not self._following.done():  # it may have begun too early
            await asyncio.shield(self._following)
        if self._clock == wanted:
            return
        if not self._following or self._following.done():
            self._following = asyncio.create_task(self._follow())
            # Its error is for those who wait, and there may be none.
            self._following.add_done_callback(lambda task: task.cancelled() or task.exception())
        await asyncio.shield(self._following)

    def _start_again(self, clock: Clock) -> None:
        self._clock = Clock(clock.store, 0)
        self.entries: dict[str, Entry] = {}  # by id, the newest last
        self.near_matcher = NearMatcher()
        self.reversed = ReversedCorrections(self._source, self._target_script)
        self.examples: LearntExamples | None = None
        if self._trained:
            self.examples = LearntExamples(self._trained, self._source, self._target)

    async def _follow(self) -> None:
        clock = await asyncio.to_thread(self._corrections.clock)
        if clock.store != self._clock.store or clock.sequence < self._clock.sequence:
            self._start_again(clock)  # the store was deleted, or restored from a backup
        while True:
            changes = await asyncio.to_thread(
                self._corrections.changes,
                self._scopes,
                self._manifest.model_id,
                after=self._clock.sequence,
                count=_BATCH,
            )
            if changes and self._manifest.both_ways:
                changes = await asyncio.to_thread(list, map(self._in_own_direction, changes))
            if changes:
                await asyncio.to_thread(self._apply, changes, await self._segment(changes))
                self._clock = Clock(clock.store, changes[-1].sequence)
            if len(changes) < _BATCH:
                self._clock = max(self._clock, clock)
                return

    def _in_own_direction(self, change: Change) -> Change:
        self.reversed.remove(change.id)
        if not change.entry or change.entry.source_language == self._source.tag:
            return change
        return change._replace(entry=self.reversed.add(change.entry), is_reversed=True)

    async def _segment(self, changes: Sequence[Change]) -> dict[int, SegmentedText]:
        """The sources that have no analysis yet, by their sequence numbers."""
        new = {c.sequence: c.entry for c in changes if c.entry and c.analysis is None}
        new = {
            number: entry for number, entry in new.items() if len(entry.source) <= _LONGEST_SOURCE
        }
        if not new or not self._trained:
            return {}
        request = SegmentRequest(model=self._manifest.ref, granularities=self._trained.view_names)

        def fill() -> None:
            for source, target in map(_sides, new.values()):
                request.texts.append(source)
                words = translated_words(source, target, self._source)
                request.learnt_words.append(LearntWords(words=words))

        await asyncio.to_thread(fill)
        reply = await self._segmenter.segment(request, limits.DEFAULT_TIMEOUT_SECONDS)
        return dict(zip(new, reply.texts, strict=True))

    def _apply(self, changes: Sequence[Change], segmented: dict[int, SegmentedText]) -> None:
        analyses = {}
        for change in changes:
            self.entries.pop(change.id, None)
            if change.entry:
                self.entries[change.id] = change.entry
                self.near_matcher.add(change.id, change.entry)
            else:
                self.near_matcher.remove(change.id)
            if self.examples is None:
                continue
            self.examples.remove(change.id)
            pair = _decode(change.analysis) if change.analysis else None
            if change.entry and (text := segmented.get(change.sequence)):
                if len(text.sentences) == 1:  # a very long line is cut into several
                    pair = self.examples.analyse(text.sentences[0].views, *_sides(change.entry))
                if not change.is_reversed:  # the store has room for one direction's
                    analyses[change.sequence] = msgspec.msgpack.encode(pair)
            if pair and change.entry:
                self.examples.add(change.id, pair, is_edited=not change.entry.origin)
        # A store that cannot be written is analysed again next time.
        with contextlib.suppress(UnavailableError):
            if analyses:
                self._corrections.save_analyses(self._manifest.model_id, analyses)


def _sides(entry: Entry) -> tuple[str, str]:
    """As training would read them."""
    source, target = (
        " ".join(strip_tags(side.text).split())
        for side in (entry.source_template, entry.target_template)
    )
    return source, target
