"""Follows the glossaries of the store. The old terms serve until the new ones are ready."""

import asyncio
import contextlib
from dataclasses import dataclass

import tilmach_native as native
from tilmach_common.errors import UnavailableError
from tilmach_common.text.language import Language
from tilmach_gateway.glossary.term_index import TermIndex
from tilmach_gateway.memory.kept_terms import KeptTerms
from tilmach_gateway.memory.new_correction import Scope

_MOST_GLOSSARIES = 100  # that are kept indexed
_PATIENCE_SECONDS = 10.0  # of a call, for the terms of a large glossary that has just changed


@dataclass
class _Followed:
    version: str = ""  # that `index` was made from
    index: TermIndex | None = None
    loading: asyncio.Task[None] | None = None


class KeptIndexes:
    """Each call reads one row of the store, and gets the same index while that is unchanged."""

    def __init__(self, terms: KeptTerms, language: Language) -> None:
        self._terms, self._language = terms, language
        self._followed: dict[Scope, _Followed] = {}

    async def index(self, scope: Scope, deadline: native.Deadline) -> TermIndex | None:
        """If the store fails or is slow, this gives the last terms that it read, if any."""
        followed = self._followed.pop(scope, None) or _Followed()
        self._followed[scope] = followed  # last, as the latest used
        if len(self._followed) > _MOST_GLOSSARIES:
            del self._followed[next(iter(self._followed))]
        with contextlib.suppress(UnavailableError, TimeoutError):
            async with asyncio.timeout(min(_PATIENCE_SECONDS, deadline.remaining() / 2)):
                await self._catch_up(scope, followed)
        return followed.index

    async def _catch_up(self, scope: Scope, followed: _Followed) -> None:
        """If the caller stops waiting, the loading goes on for the next one."""
        version = await asyncio.to_thread(self._terms.version, scope)
        if followed.version != version and followed.loading and not followed.loading.done():
            await asyncio.shield(followed.loading)  # it may have begun too early
        if followed.version == version:
            return
        if not followed.loading or followed.loading.done():
            followed.loading = asyncio.create_task(asyncio.to_thread(self._load, scope, followed))
            # Its error is for those who wait, and there may be none.
            followed.loading.add_done_callback(lambda task: task.cancelled() or task.exception())
        await asyncio.shield(followed.loading)

    def _load(self, scope: Scope, followed: _Followed) -> None:
        version = self._terms.version(scope)  # first, so that a change meanwhile is not missed
        terms = self._terms.all(scope)[::-1]  # of two spellings of one term, the last counts
        followed.index = TermIndex.of(terms, self._language) if terms else None
        followed.version = version
