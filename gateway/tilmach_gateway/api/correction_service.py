"""The calls of translator.proto that add, list, replace and withdraw corrections."""

import asyncio
from collections import Counter
from collections.abc import Mapping
from itertools import accumulate

from tilmach_common import limits
from tilmach_common.errors import InvalidInputError, NotFoundError, UnknownLanguageError
from tilmach_common.model.memory import Entry
from tilmach_common.text.tags import TRADITIONAL, canonical_tag
from tilmach_common.v1 import translator_pb2 as api
from tilmach_common.v1.common_pb2 import ModelRef
from tilmach_gateway.memory.corrections import Corrections
from tilmach_gateway.memory.new_correction import Scope, new_correction
from tilmach_gateway.translate.correcting import batch_corrections, checked, sentence_corrections

Languages = tuple[str, str]  # source and target

_USUAL_PAGE_SIZE = 100
_PAGE_CHARACTERS = 2_000_000  # so that a page of long texts still fits in a message


class CorrectionService:
    """Needs no model: only the place where each language pair keeps its corrections."""

    def __init__(self, stores: Mapping[Languages, Corrections]) -> None:
        self._stores = stores

    def are_corrections_readable(self) -> bool:
        return all(store.is_readable() for store in set(self._stores.values()))

    def close(self) -> None:
        for store in self._stores.values():
            store.database.close()

    async def add_correction(
        self, request: api.AddCorrectionRequest, timeout: float
    ) -> api.AddCorrectionResponse:
        scope = self._only_scope(request.model, request.memory)

        def add() -> list[Entry]:
            corrections = sentence_corrections(
                request.source,
                request.target,
                scope,
                context_name=request.context,
                original=request.original,
            )
            self._store(scope).add(corrections)
            return corrections

        corrections = await asyncio.to_thread(add)
        await self._changed(scope, timeout)
        return api.AddCorrectionResponse(corrections=map(as_message, corrections))

    async def learn(self, request: api.LearnRequest, timeout: float) -> api.LearnResponse:
        limits.check_limit("pairs in one call", len(request.pairs), limits.MAX_BATCH_SIZE)
        scope = self._only_scope(request.model, request.memory)

        def add() -> api.LearnResponse:
            by_index, store = batch_corrections(request.pairs, scope), self._store(scope)
            usable = by_index.values()
            # A file with no dates may be an old one, so it does not undo a person's work.
            kept = store.decided_by_hand(entry.id for entry, is_dated in usable if not is_dated)
            stored = store.add_newer([e for e, is_dated in usable if is_dated or e.id not in kept])
            return api.LearnResponse(
                learnt=stored,
                unusable=len(request.pairs) - len(usable),
                outdated=len(usable) - stored,
                unusable_indexes=(i for i in range(len(request.pairs)) if i not in by_index),
            )

        reply = await asyncio.to_thread(add)
        await self._changed(scope, timeout)
        return reply

    async def list_corrections(
        self, request: api.ListCorrectionsRequest, timeout: float
    ) -> api.ListCorrectionsResponse:
        limits.check_limit("corrections in a page", request.page_size, limits.MAX_BATCH_SIZE)
        size = request.page_size or _USUAL_PAGE_SIZE
        changed, separator, last_id = request.page_token.partition("_")
        if request.page_token and not separator:
            raise InvalidInputError("the page token is not one that this server gave")
        found: list[Entry] = []
        for scope in self._scopes(request.model, request.memory):
            found += await asyncio.to_thread(
                self._store(scope).newest,
                [scope],
                containing=request.search,
                before=(changed, last_id) if separator else None,
                count=size + 1,
            )
        found.sort(key=lambda entry: (entry.changed, entry.id), reverse=True)
        lengths = accumulate(len(entry.source) + len(entry.target) for entry in found[:size])
        page = found[: sum(length <= _PAGE_CHARACTERS for length in lengths)]
        token = f"{page[-1].changed}_{page[-1].id}" if len(page) < len(found) else ""
        return api.ListCorrectionsResponse(corrections=map(as_message, page), next_page_token=token)

    async def replace_correction(
        self, request: api.ReplaceCorrectionRequest, timeout: float
    ) -> api.ReplaceCorrectionResponse:
        limits.check_text(request.target)
        if "\n" in (target := request.target.strip()):
            raise InvalidInputError("the translation of a sentence must be one line")

        def replace() -> Entry:
            scope, old = self._find(request.id, request.memory)
            new = checked(new_correction(_with_target(old, target), scope))
            self._store(scope).add([new])
            return new

        return api.ReplaceCorrectionResponse(
            correction=as_message(await asyncio.to_thread(replace))
        )

    async def withdraw_correction(
        self, request: api.WithdrawCorrectionRequest, timeout: float
    ) -> api.WithdrawCorrectionResponse:
        scope, correction = await asyncio.to_thread(self._find, request.id, request.memory)
        await asyncio.to_thread(self._store(scope).withdraw, correction.id)
        return api.WithdrawCorrectionResponse(correction=as_message(correction))

    async def list_memories(
        self, request: api.ListMemoriesRequest, timeout: float
    ) -> api.ListMemoriesResponse:
        wanted = self._scopes(request.model, "")
        counts = Counter[str]()
        for store in set(map(self._store, wanted)):
            for scope, count in (await asyncio.to_thread(store.scopes)).items():
                if scope._replace(memory="") in wanted and self._store(scope) is store:
                    counts[scope.memory] += count
        return api.ListMemoriesResponse(
            memories=(
                api.NamedMemory(name=name, corrections=counts[name]) for name in sorted(counts)
            )
        )

    async def _changed(self, scope: Scope, timeout: float) -> None:
        """A service that has models learns here, so that the next translation need not wait."""

    def _store(self, scope: Scope) -> Corrections:
        return self._stores[scope.source, scope.target]

    def _scopes(self, wanted: ModelRef, memory: str) -> list[Scope]:
        limits.check_memory_name(memory)
        source, target = map(canonical_tag, (wanted.source_language, wanted.target_language))
        pairs = [
            pair for pair in self._stores if source in ("", pair[0]) and target in ("", pair[1])
        ]
        if self._stores and not pairs:
            known = ", ".join(" to ".join(pair) for pair in self._stores)
            raise UnknownLanguageError(f"corrections are kept only for {known}")
        return [Scope(memory, *pair) for pair in pairs]

    def _only_scope(self, wanted: ModelRef, memory: str) -> Scope:
        scopes = self._scopes(wanted, memory)
        if not wanted.target_language:
            scopes = [scope for scope in scopes if scope.target != TRADITIONAL] or scopes
        if len(scopes) != 1:
            raise InvalidInputError("name the source and target languages of the correction")
        return scopes[0]

    def _find(self, correction_id: str, memory: str) -> tuple[Scope, Entry]:
        for scope in self._scopes(ModelRef(), memory):
            entry = self._store(scope).get(correction_id)
            if entry and Scope(entry.memory, entry.source_language, entry.target_language) == scope:
                return scope, entry
        raise NotFoundError("there is no correction with this id; it may have been withdrawn")


def _with_target(old: Entry, target: str) -> Entry:
    """A person has now decided on it, whatever file it came from."""
    return Entry("", old.source, target, is_html=old.is_html, context_name=old.context_name)


def as_message(entry: Entry) -> api.Correction:
    return api.Correction(
        id=entry.id,
        source_language=entry.source_language,
        target_language=entry.target_language,
        source=entry.source,
        target=entry.target,
        context=entry.context_name,
        changed=entry.changed,
        format=api.FORMAT_HTML if entry.is_html else api.FORMAT_UNSPECIFIED,
        origin=entry.origin,
        unchecked=entry.is_aligned,
    )
