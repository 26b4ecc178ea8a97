"""The pipeline of one language pair: its stages, in order."""

import asyncio
import logging
from collections import Counter
from collections.abc import Sequence

import tilmach_native as native
from tilmach_common import limits
from tilmach_common.errors import DeadlineError, InvalidInputError, TilmachError
from tilmach_common.model.manifest import COMBINED, Manifest
from tilmach_common.model.memory import Entry, sentence_key
from tilmach_common.rpc.batches import status_of
from tilmach_common.rpc.observability.metrics import DEGRADED
from tilmach_common.text.chinese import to_traditional
from tilmach_common.text.languages import get_language
from tilmach_common.text.negation import Negation
from tilmach_common.v1 import translator_pb2 as api
from tilmach_common.v1.segmenter_pb2 import SegmentRequest
from tilmach_formats.markup.frame import has_frame, take_frame
from tilmach_formats.markup.html_layout import html_layout
from tilmach_formats.markup.layout import Layout, plain_layout
from tilmach_gateway.backends.fan_out import attempt
from tilmach_gateway.backends.protocols import Backends
from tilmach_gateway.glossary.loading import GlossaryFile, GlossaryLoader
from tilmach_gateway.glossary.matching import VIEWS
from tilmach_gateway.memory.corrections import CORRECTIONS, Corrections
from tilmach_gateway.memory.training_memory import Memory
from tilmach_gateway.translate.constraints import constrain
from tilmach_gateway.translate.conversions import Converter
from tilmach_gateway.translate.memory_lookup import MemoryLookup
from tilmach_gateway.translate.rendering import Renderer
from tilmach_gateway.translate.review import Reviewer
from tilmach_gateway.translate.segment import Segment
from tilmach_gateway.translate.text import Text
from tilmach_gateway.translate.voting import Plan, Voting, refuse_missing

TRADITIONAL = "zh-Hant"

_PATHS_PER_ALTERNATIVE = 4  # different tokens often join into the same text

logger = logging.getLogger(__name__)


class PairTranslator:
    """Translates texts with one model, its memory, its corrections and its glossaries."""

    def __init__(
        self,
        manifest: Manifest,
        backends: Backends,
        *,
        memory: Memory | None = None,
        corrections: Corrections | None = None,
        glossary: GlossaryFile | None = None,
        negation: Negation | None = None,
    ) -> None:
        self.manifest, self.memory = manifest, memory or Memory({})
        self.source = get_language(manifest.source_language)
        self._target = get_language(manifest.target_language)
        self.targets = [self._target.tag]
        if self._target.tag == "zh":
            self.targets.append(TRADITIONAL)
        self._segmenter, self._corrections = backends.segmenter, corrections
        self._glossaries = GlossaryLoader(manifest, backends.segmenter, glossary)
        self._voting = Voting(
            manifest, backends, Reviewer(self._target, negation or Negation.seed(self._target.tag))
        )
        self._converter = Converter(self.source, self._target)

    async def translate(
        self, texts: Sequence[str], target: str, options: api.TranslateOptions, timeout: float
    ) -> list[api.Translation]:
        """`target` is one of `targets`."""
        deadline = native.Deadline(timeout)
        try:
            translations = await self._run_stages(texts, target, options, deadline)
        except native.DeadlineExceeded:
            raise DeadlineError("the deadline passed") from None
        finally:
            deadline.cancel()
        missing = Counter(name for reply in translations for name in reply.missing_services)
        for name, count in missing.items():
            DEGRADED.labels(name).inc(count)
        if missing:
            logger.info("degraded", extra={"missing": sorted(missing)})
        return translations

    async def _run_stages(
        self,
        sources: Sequence[str],
        target: str,
        options: api.TranslateOptions,
        deadline: native.Deadline,
    ) -> list[api.Translation]:
        plan = self._plan(options)
        glossaries = await self._glossaries.glossaries(options.glossary, deadline)
        texts = await asyncio.to_thread(lambda: [_parse(s, options, deadline) for s in sources])
        use_memory = plan.vote and not options.ignore_memory
        await self._take_frames(texts, target, use_memory=use_memory)
        await self._segment(texts, deadline)
        if use_memory:
            await self._look_up(texts, target, options, deadline)
        segments = []
        for text in texts:
            for segment in text.segments:
                if _needs_machine(segment, text, options):
                    line, offset = (
                        text.layout.lines[segment.line],
                        text.layout.offsets[segment.line],
                    )
                    constrain(
                        segment, line, offset, glossaries=glossaries, converter=self._converter
                    )
                    segments.append(segment)
        await self._voting.run(segments, plan, deadline)
        convert = to_traditional if target != self._target.tag else str
        renderers = (Renderer(text, self._target, convert) for text in texts)
        return await asyncio.to_thread(lambda: [r.reply(options, plan.systems) for r in renderers])

    def _plan(self, options: api.TranslateOptions) -> Plan:
        limits.check_limit("alternatives", options.alternatives, limits.MAX_ALTERNATIVES)
        systems = list(self.manifest.systems)
        vote = options.system in ("", COMBINED)
        if not vote:
            if options.system not in systems:
                raise InvalidInputError(
                    f"unknown system; choose {', '.join(systems)} or {COMBINED}"
                )
            others = [name for name in systems if name != options.system]
            systems = [options.system, *(others if options.include_systems else ())]
        return Plan(
            systems=systems,
            vote=vote,
            nbest_size=1 + _PATHS_PER_ALTERNATIVE * options.alternatives,
            include_systems=options.include_systems,
            include_network=options.include_network,
            require_all=options.require_all_services,
        )

    async def _take_frames(self, texts: Sequence[Text], target: str, *, use_memory: bool) -> None:
        """A line that was approved with its frame, such as "&File" or "1. Start", stays whole."""
        framed = {line.text for text in texts for line in text.layout.lines if has_frame(line)}
        whole: set[str] = set()
        if framed and use_memory:
            keys = await asyncio.to_thread(
                lambda: {s: sentence_key(s, self.source) for s in framed}
            )
            entries, _ = await self._find_entries(set(keys.values()), target)
            whole = {
                line
                for line, key in keys.items()
                if key in entries and entries[key].source.count("\t") == line.strip().count("\t")
            }

        def is_word(word: str) -> bool:
            return self.source.fold(word) in self.memory.words

        def take() -> None:
            for text in texts:
                text.layout = take_frame(
                    text.layout,
                    target=target,
                    is_word=is_word,
                    is_value=self._converter.starts_with_quantity,
                    whole=whole,
                )

        if framed:
            await asyncio.to_thread(take)
        else:
            take()

    async def _segment(self, texts: Sequence[Text], deadline: native.Deadline) -> None:
        if not texts:
            return
        request = SegmentRequest(
            model=self.manifest.ref,
            texts=[text.layout.plain for text in texts],
            granularities=[*VIEWS, *self.manifest.granularities],
        )
        reply = await self._segmenter.segment(request, deadline.remaining())
        for text, segmented in zip(texts, reply.texts, strict=True):
            if segmented.status.code:
                text.failure = segmented.status
            text.segments = [Segment.of(part, text.layout.plain) for part in segmented.sentences]
            text.notices += segmented.notices

    async def _look_up(
        self,
        texts: Sequence[Text],
        target: str,
        options: api.TranslateOptions,
        deadline: native.Deadline,
    ) -> None:
        lookups = list(map(MemoryLookup, texts))
        keys = {key for lookup in lookups for key in lookup.keys}
        entries, missing = await self._find_entries(keys, target)
        if options.require_all_services:
            refuse_missing(missing)
        for text in texts:
            text.missing_services += missing

        def apply() -> None:
            near_in = self.memory if options.include_near_matches else None
            for lookup in lookups:
                lookup.apply(entries, deadline, near_in=near_in)

        await asyncio.to_thread(apply)

    async def _find_entries(
        self, keys: set[str], target: str
    ) -> tuple[dict[str, Entry], list[str]]:
        """Also returns the name of the corrections, if they could not be consulted."""
        entries = {key: self.memory.entries[key] for key in keys if key in self.memory.entries}
        corrections = await attempt(asyncio.to_thread(self._find_corrections, keys, target))
        if isinstance(corrections, TilmachError):
            return entries, [CORRECTIONS]
        return entries | corrections, []

    def _find_corrections(self, keys: set[str], target: str) -> dict[str, Entry]:
        found: dict[str, Entry] = {}
        if self._corrections:
            for tag in dict.fromkeys((self._target.tag, target)):  # the one asked for wins
                found |= self._corrections.find(self.source.tag, tag, keys)
        return found


def _parse(source: str, options: api.TranslateOptions, deadline: native.Deadline) -> Text:
    deadline.check()
    try:
        limits.check_text(source)
    except InvalidInputError as error:
        return Text(Layout([]), failure=status_of(error))
    return Text(html_layout(source) if options.format == api.FORMAT_HTML else plain_layout(source))


def _needs_machine(segment: Segment, text: Text, options: api.TranslateOptions) -> bool:
    """An approved segment is translated only if its tags or the caller need an alignment."""
    return (
        not segment.match
        or bool(text.layout.lines[segment.line].marks)
        or options.include_systems
        or options.include_tokens
        or options.include_network
        or options.include_views
    )
