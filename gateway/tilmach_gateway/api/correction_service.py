"""The calls of translator.proto that add, list, replace and withdraw corrections."""

import asyncio
from collections.abc import Mapping
from itertools import accumulate

from tilmach_common import limits
from tilmach_common.errors import InvalidInputError, NotFoundError, UnknownLanguageError
from tilmach_common.model.memory import Entry
from tilmach_common.text.tags import TRADITIONAL, canonical_tag
from tilmach_common.v1 import translator_pb2 as api
from tilmach_common.v1.common_pb2 import ModelRef
from tilmach_gateway.memory.corrections import Corrections
from tilmach_gateway.memory.new_correction import new_correction
from tilmach_gateway.translate.correcting import checked, sentence_corrections

Languages = tuple[str, str]  # source and target

_USUAL_PAGE_SIZE = 100
_PAGE_CHARACTERS = 2_000_000  # so that a page of long texts still fits in a message


class CorrectionService:
    """Needs no model: only the place where each language pair keeps its corrections."""

    def __init__(self, stores: Mapping[Languages, Corrections]) -> None:
        self._stores = stores

    def are_corrections_readable(self) -> bool:
        return all(store.is_readable() for store in set(self._stores.values()))

    async def add_correction(
        self, request: api.AddCorrectionRequest, timeout: float
    ) -> api.AddCorrectionResponse:
        pairs = self._matching(request.model)
        if not request.model.target_language:
            pairs = [pair for pair in pairs if pair[1] != TRADITIONAL] or pairs
        if len(pairs) != 1:
            raise InvalidInputError("name the source and target languages of the correction")

        def add() -> list[Entry]:
            corrections = sentence_corrections(
                request.source,
                request.target,
                languages=pairs[0],
                context_name=request.context,
                original=request.original,
            )
            self._stores[pairs[0]].add(corrections)
            return corrections

        return api.AddCorrectionResponse(corrections=map(_message, await asyncio.to_thread(add)))

    async def list_corrections(
        self, request: api.ListCorrectionsRequest, timeout: float
    ) -> api.ListCorrectionsResponse:
        limits.check_limit("corrections in a page", request.page_size, limits.MAX_BATCH_SIZE)
        size = request.page_size or _USUAL_PAGE_SIZE
        changed, separator, last_id = request.page_token.partition("_")
        if request.page_token and not separator:
            raise InvalidInputError("the page token is not one that this server gave")
        found: list[Entry] = []
        for source, target in self._matching(request.model):
            found += await asyncio.to_thread(
                self._stores[source, target].newest,
                source,
                [target],
                containing=request.search,
                before=(changed, last_id) if separator else None,
                count=size + 1,
            )
        found.sort(key=lambda entry: (entry.changed, entry.id), reverse=True)
        lengths = accumulate(len(entry.source) + len(entry.target) for entry in found[:size])
        page = found[: sum(length <= _PAGE_CHARACTERS for length in lengths)]
        token = f"{page[-1].changed}_{page[-1].id}" if len(page) < len(found) else ""
        return api.ListCorrectionsResponse(corrections=map(_message, page), next_page_token=token)

    async def replace_correction(
        self, request: api.ReplaceCorrectionRequest, timeout: float
    ) -> api.ReplaceCorrectionResponse:
        limits.check_text(request.target)
        if "\n" in (target := request.target.strip()):
            raise InvalidInputError("the translation of a sentence must be one line")

        def replace() -> Entry:
            store, old = self._find(request.id)
            languages = old.source_language, old.target_language
            new = new_correction(
                old.source, target, languages=languages, context_name=old.context_name
            )
            store.add([checked(new)])
            return new

        return api.ReplaceCorrectionResponse(correction=_message(await asyncio.to_thread(replace)))

    async def withdraw_correction(
        self, request: api.WithdrawCorrectionRequest, timeout: float
    ) -> api.WithdrawCorrectionResponse:
        store, correction = await asyncio.to_thread(self._find, request.id)
        await asyncio.to_thread(store.withdraw, correction.id)
        return api.WithdrawCorrectionResponse(correction=_message(correction))

    def _matching(self, wanted: ModelRef) -> list[Languages]:
        source, target = map(canonical_tag, (wanted.source_language, wanted.target_language))
        pairs = [
            pair for pair in self._stores if source in ("", pair[0]) and target in ("", pair[1])
        ]
        if self._stores and not pairs:
            known = ", ".join(" to ".join(pair) for pair in self._stores)
            raise UnknownLanguageError(f"corrections are kept only for {known}")
        return pairs

    def _find(self, correction_id: str) -> tuple[Corrections, Entry]:
        for languages, store in self._stores.items():
            entry = store.get(correction_id)
            if entry and (entry.source_language, entry.target_language) == languages:
                return store, entry
        raise NotFoundError("there is no correction with this id; it may have been withdrawn")


def _message(entry: Entry) -> api.Correction:
    return api.Correction(
        id=entry.id,
        source_language=entry.source_language,
        target_language=entry.target_language,
        source=entry.source,
        target=entry.target,
        context=entry.context_name,
        changed=entry.changed,
    )
