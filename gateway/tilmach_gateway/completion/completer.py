"""Answers a keystroke, from what the first one in the same text prepared."""

import asyncio
import html
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from functools import partial

import regex

import tilmach_native as native
from tilmach_common import limits
from tilmach_common.codec.spacing import Spacing
from tilmach_common.errors import DeadlineError, TilmachError, check_status
from tilmach_common.text.context import Context
from tilmach_common.text.inline_tags import strip_tags
from tilmach_common.v1 import translator_pb2 as api
from tilmach_common.v1.decoder_pb2 import ListOptionsRequest, ListOptionsResponse
from tilmach_gateway.backends.fan_out import attempt, attempt_all
from tilmach_gateway.completion.draft import Draft
from tilmach_gateway.completion.guides import guides_of, lists_phrases
from tilmach_gateway.completion.networks import Judge, judged, judges_of
from tilmach_gateway.completion.prediction import Predictor
from tilmach_gateway.completion.search import Head, PrefixSearch
from tilmach_gateway.completion.shared_work import SharedWork
from tilmach_gateway.completion.target_model import TargetModel
from tilmach_gateway.translate.rendering import Renderer, Stretch
from tilmach_gateway.translate.spelling import Speller
from tilmach_gateway.translate.translator import PairTranslator
from tilmach_gateway.translate.voting import refuse_missing

Turn = Callable[[Sequence[str], float], AbstractAsyncContextManager[None]]

_OPEN_MARKUP = regex.compile(r"(?r)(?:<[^<>]*|&#?\w*)\Z")
_USUAL_COUNT = 3
_KEPT_CHARACTERS, _TEXT_CHARACTERS = 200_000, 1_000  # of all texts, and the least for one
_KEPT_PREDICTORS = 100
_DEGRADED_SECONDS = 10.0  # after which what was made without a service is made again
_STRAGGLER_SECONDS = 1.0


@dataclass(frozen=True, eq=False)
class _Prepared:
    """A text's translation, with all that it depended on."""

    draft: Draft
    missing_services: Sequence[str]
    made: float
    corrections: object  # the store's clock
    glossaries: Sequence[object]


@dataclass(frozen=True)
class _Segment:
    """What completes one stretch."""

    predictor: Predictor
    judges: Sequence[Judge]
    missing_services: Sequence[str]
    made: float


class Completer:
    """Completes translations of one language pair. The search needs no service but the networks."""

    def __init__(self, pair: PairTranslator, turn: Turn) -> None:
        """`turn` waits until some texts may be translated, for at most the given seconds."""
        self._pair, self._turn = pair, turn
        self._target = SharedWork[TargetModel](1)
        self._texts = SharedWork[_Prepared](_KEPT_CHARACTERS)
        self._segments = SharedWork[_Segment](_KEPT_PREDICTORS)

    async def complete(
        self, request: api.CompleteRequest, target: str, timeout: float
    ) -> api.CompleteResponse:
        """`target` is one of the pair's, or a region's form of it."""
        limits.check_text(request.text)
        limits.check_text(request.prefix)
        limits.check_context(request.context.name, request.context.key)
        limits.check_memory_name(request.options.memory)
        limits.check_limit("completions", request.count, limits.MAX_ALTERNATIVES)
        try:
            async with asyncio.timeout(timeout):
                reply = await self._complete(request, target, timeout)
        except TimeoutError:
            raise DeadlineError("the deadline passed") from None
        if request.options.require_all_services:
            refuse_missing(reply.missing_services)
        return reply

    async def _complete(
        self, request: api.CompleteRequest, target: str, timeout: float
    ) -> api.CompleteResponse:
        is_html = request.options.format == api.FORMAT_HTML
        prefix = strip_tags(request.prefix).replace("\r\n", "\n")
        prefix = html.unescape(prefix) if is_html else prefix
        count = request.count or _USUAL_COUNT
        prepared = await self._prepared(request, target, timeout)
        draft, missing = prepared.draft, {*prepared.missing_services}
        place = draft.locate(prefix)
        stretch, found = draft.stretches[place.stretch], [""]
        if stretch.text:
            model = await self._target.get(None, self._load_target)
            segment = await self._segments.get(
                (prepared, place.stretch),
                partial(self._prepare_segment, stretch, model, timeout),
                is_current=_is_whole_or_recent,
            )
            missing.update(segment.missing_services)
            speller = Speller(model.language.tag, target)
            found = await _search(segment, model.spacing, place.typed, count, speller, missing)
            if stretch.text.startswith(place.typed):  # the translator agrees with it so far
                found.insert(0, stretch.text[len(place.typed) :])
        rest = draft.after(place.stretch)
        texts: dict[str, str] = {}  # without their spaces
        for text in (draft.without_codes(place.frame + own + rest) for own in found):
            texts.setdefault("".join(text.split()), text)
        is_inside_markup = is_html and _OPEN_MARKUP.search(request.prefix)
        is_whole = not next(iter(texts))
        completions = [] if is_whole or is_inside_markup else [*filter(str.strip, texts.values())]
        return api.CompleteResponse(
            completions=(
                html.escape(t, quote=False) if is_html else t for t in completions[:count]
            ),
            missing_services=sorted(missing),
        )

    async def _prepared(
        self, request: api.CompleteRequest, target: str, timeout: float
    ) -> _Prepared:
        given = request.options
        options = api.TranslateOptions(
            format=given.format,
            glossary=given.glossary,
            ignore_memory=given.ignore_memory,
            memory=given.memory,
            include_systems=True,  # so that a sentence of the memory is decoded too
        )
        context = Context(request.context.name, request.context.key)
        glossaries = await self._pair.glossaries(target, options, native.Deadline(timeout))
        indexes = [glossary.index for glossary in glossaries[bool(options.glossary) :]]
        clock = None
        if (corrections := self._pair.memory.corrections) and not options.ignore_memory:
            clock = await attempt(asyncio.to_thread(corrections.clock))
            clock = None if isinstance(clock, TilmachError) else clock

        async def prepare() -> _Prepared:
            async with self._turn([request.text], timeout):
                text = await self._pair.draft(request.text, context, target, options, timeout)
            for failure in (text.failure, *(segment.failure for segment in text.segments)):
                if failure:
                    check_status(failure)
            speller = Speller(self._pair.manifest.target_language, target)
            stretches = Renderer(text, self._pair.target, speller).stretches()
            has_codes = any(line.word_codes for line in text.layout.lines)
            missing = set(text.missing_services).union(*(s.missing_services for s in text.segments))
            draft = Draft(list(stretches), has_codes=has_codes)
            return _Prepared(draft, sorted(missing), time.monotonic(), clock, indexes)

        def is_current(found: _Prepared) -> bool:
            has_same_terms = list(map(id, found.glossaries)) == list(map(id, indexes))
            return has_same_terms and found.corrections == clock and _is_whole_or_recent(found)

        settings = options.SerializeToString(deterministic=True)
        size = _TEXT_CHARACTERS + len(request.text) + len(settings) // 10
        key = request.text, context, target, settings
        return await self._texts.get(key, prepare, size=size, is_current=is_current)

    async def _load_target(self) -> TargetModel:
        pair = self._pair
        return await asyncio.to_thread(TargetModel, pair.target, pair.folder, pair.entries)

    async def _prepare_segment(
        self, stretch: Stretch, model: TargetModel, timeout: float
    ) -> _Segment:
        """A person's translation of several segments is completed from itself alone."""
        manifest, decoders = self._pair.manifest, self._pair.backends.decoders
        systems = filter(
            lists_phrases, manifest.systems.values() if len(stretch.segments) == 1 else ()
        )
        inputs = {system.name: stretch.segments[0].decoder_input(system) for system in systems}

        async def ask(name: str) -> ListOptionsResponse:
            request = ListOptionsRequest(model=manifest.ref, system=name, sentence=inputs[name])
            return await decoders[name].list_options(request, timeout / 2)

        names = list(inputs)
        replies = await attempt_all(ask, names, enough=names, patience=lambda: _STRAGGLER_SECONDS)
        missing, answered = [], []
        for name, reply in replies.items():
            if isinstance(reply, TilmachError):
                missing.append(manifest.systems[name].service)
            else:
                answered.append((inputs[name], reply))
        guides = guides_of(stretch, manifest)
        predictor = await asyncio.to_thread(Predictor, model, answered, guides)
        segment = stretch.segments[0]
        judges = [] if segment.reuse else judges_of(segment, manifest, self._pair.backends)
        return _Segment(predictor, judges, missing, time.monotonic())


async def _search(
    segment: _Segment, spacing: Spacing, typed: str, count: int, speller: Speller, missing: set[str]
) -> list[str]:
    """Adds the services that did not answer to `missing`."""

    def begin() -> tuple[PrefixSearch, Head]:
        search = PrefixSearch(segment.predictor, spacing, typed)
        return search, search.extend([search.first])

    def finish(search: PrefixSearch, head: Head) -> list[str]:
        best = search.extend(head)
        others = map(search.extend, search.alternatives(best, count - 1))
        return [search.text(own, speller) for own in (best, *others)]

    if not segment.judges:
        return await asyncio.to_thread(lambda: finish(*begin()))
    search, head = await asyncio.to_thread(begin)
    head, silent = await judged(head, search.typed.texts, segment.predictor.symbols, segment.judges)
    missing.update(silent)
    return await asyncio.to_thread(finish, search, head)


def _is_whole_or_recent(found: _Prepared | _Segment) -> bool:
    return not found.missing_services or time.monotonic() < found.made + _DEGRADED_SECONDS
