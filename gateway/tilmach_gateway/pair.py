"""Translates the texts of a request with one model, its memory and its glossaries."""

import asyncio
import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import tilmach_native as native
from tilmach_common import limits
from tilmach_common.batches import status_of
from tilmach_common.errors import DeadlineError, InvalidInputError
from tilmach_common.manifest import COMBINED, Manifest
from tilmach_common.observability.metrics import DEGRADED
from tilmach_common.text.chinese import to_traditional
from tilmach_common.text.languages import get_language
from tilmach_common.v1 import translator_pb2 as api
from tilmach_common.v1.common_pb2 import Notice, Status
from tilmach_common.v1.segmenter_pb2 import SegmentRequest
from tilmach_gateway import recall
from tilmach_gateway.admission import Admission
from tilmach_gateway.assembly import Assembler
from tilmach_gateway.backends import Backends
from tilmach_gateway.corrections import Corrections
from tilmach_gateway.glossary import VIEWS, Glossary, find_terms
from tilmach_gateway.markup.html_layout import html_layout
from tilmach_gateway.markup.layout import Layout, plain_layout
from tilmach_gateway.memory import Memory
from tilmach_gateway.outcome import Outcome
from tilmach_gateway.pipeline import Pipeline, Plan
from tilmach_gateway.terminology import GlossaryFile, Terminology

TRADITIONAL = "zh-Hant"

_PATHS_PER_ALTERNATIVE = 4  # different tokens often join into the same text

logger = logging.getLogger(__name__)


@dataclass
class _Job:
    """One text of a request."""

    layout: Layout
    approved: list[recall.Recalled] = field(default_factory=list)
    near: list[recall.Recalled] = field(default_factory=list)
    outcomes: list[Outcome] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    failure: Status | None = None


class PairTranslator:
    def __init__(
        self,
        manifest: Manifest,
        backends: Backends,
        memory: Memory | None = None,
        corrections: Corrections | None = None,
        glossary: GlossaryFile | None = None,
    ) -> None:
        self.manifest, self.memory = manifest, memory or Memory({})
        self.source = get_language(manifest.source_language)
        self._target = get_language(manifest.target_language)
        self.targets = [self._target.tag, *[TRADITIONAL] * (self._target.tag == "zh")]
        self._segmenter, self._corrections = backends.segmenter, corrections
        self._pipeline, self.admission = Pipeline(manifest, backends), Admission()
        self._terminology = Terminology(manifest, backends.segmenter, glossary)

    async def translate(
        self, texts: Sequence[str], target: str, options: api.TranslateOptions, timeout: float
    ) -> list[api.Translation]:
        """`target` is one of `targets`."""
        deadline, plan = native.Deadline(timeout), self._plan(options)
        limits.check_texts(texts)
        try:
            async with self.admission.turn(texts, timeout):
                translations = await self._translate(texts, target, options, plan, deadline)
        except native.DeadlineExceeded:
            raise DeadlineError("the deadline passed") from None
        finally:
            deadline.cancel()
        missing = Counter(name for each in translations for name in each.missing_services)
        for name, count in missing.items():
            DEGRADED.labels(name).inc(count)
        if missing:
            logger.info("degraded", extra={"missing": sorted(missing)})
        return translations

    async def _translate(
        self,
        texts: Sequence[str],
        target: str,
        options: api.TranslateOptions,
        plan: Plan,
        deadline: native.Deadline,
    ) -> list[api.Translation]:
        glossaries = await self._terminology.glossaries(options.glossary, deadline)
        jobs = await asyncio.to_thread(
            lambda: [self._prepare(text, target, options, deadline) for text in texts]
        )
        await self._segment(jobs, False, glossaries, deadline)
        # What is approved is translated too if its tags or the caller need an alignment.
        explained = options.include_systems or options.include_tokens
        explained = explained or options.include_network or options.include_views
        again = [
            j for j in jobs if j.approved and (explained or any(n.marks for n in j.layout.lines))
        ]
        await self._segment(again, True, glossaries, deadline)
        await self._pipeline.run([each for job in jobs for each in job.outcomes], plan, deadline)
        return await asyncio.to_thread(
            lambda: [self._assemble(job, target, options, plan) for job in jobs]
        )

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
        nbest_size = 1 + _PATHS_PER_ALTERNATIVE * options.alternatives
        return Plan(
            systems, vote, nbest_size, options.include_network, options.require_all_services
        )

    def _prepare(
        self, text: str, target: str, options: api.TranslateOptions, deadline: native.Deadline
    ) -> _Job:
        deadline.check()
        try:
            limits.check_text(text)
        except InvalidInputError as error:
            return _Job(Layout([]), failure=status_of(error))
        job = _Job((html_layout if options.format == api.FORMAT_HTML else plain_layout)(text))
        if options.ignore_memory or options.system not in ("", COMBINED):
            return job
        passages = list(recall.passages(job.layout.plain, self.source))
        keys, known = {passage.key for passage in passages}, self.memory.entries
        entries = {key: known[key] for key in keys if key in known}
        for tag in dict.fromkeys((self._target.tag, target)):
            entries |= (
                self._corrections.find(self.source.tag, tag, keys) if self._corrections else {}
            )
        job.approved = recall.exact_matches(passages, entries)
        if options.include_near_matches:
            job.near = list(recall.near_matches(passages, job.approved, self.memory, deadline))
        return job

    async def _segment(
        self,
        jobs: Sequence[_Job],
        approved: bool,
        glossaries: Sequence[Glossary],
        deadline: native.Deadline,
    ) -> None:
        """Adds an outcome for each sentence that is approved, or else for each that is not."""
        if not jobs:
            return
        request = SegmentRequest(
            model=self.manifest.ref,
            texts=[recall.masked(job.layout.plain, job.approved, approved) for job in jobs],
            granularities=[*VIEWS, *self.manifest.systems.values()],
        )
        reply = await self._segmenter.segment(request, deadline.remaining())
        for job, text in zip(jobs, reply.texts, strict=True):
            job.failure = text.status if text.status.code else job.failure
            job.notices += (notice for notice in text.notices if not approved)
            job.outcomes += (
                Outcome(each, find_terms(each, glossaries) if glossaries else ())
                for each in text.sentences
            )
            job.outcomes.sort(key=lambda outcome: outcome.source.start)

    def _assemble(
        self, job: _Job, target: str, options: api.TranslateOptions, plan: Plan
    ) -> api.Translation:
        if job.failure:
            return api.Translation(status=job.failure)
        convert = str if target == self._target.tag else to_traditional
        assembler = Assembler(job.layout, job.outcomes, job.approved, self._target, convert)
        result = assembler.translation(options, plan.systems)
        if not result.status.code:
            result.notices.extend(job.notices)
            for start, end, entry, percent in sorted(
                job.approved + job.near, key=lambda each: each.start
            ):
                match = result.matches.add(percent=percent, correction=entry.correction)
                match.start, match.end = job.layout.original_span(start, end)
                match.source, match.target = entry.source, convert(entry.target)
        return result
