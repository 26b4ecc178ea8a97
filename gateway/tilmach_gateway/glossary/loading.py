"""Keeps a language pair's glossaries analysed: the operator's file, and those of requests."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import tilmach_native as native
from tilmach_common import limits
from tilmach_common.errors import InvalidInputError
from tilmach_common.model.manifest import Manifest
from tilmach_common.text.languages import get_language
from tilmach_common.v1.segmenter_pb2 import SegmentRequest
from tilmach_common.v1.translator_pb2 import Term
from tilmach_gateway.backends.protocols import Segmenter
from tilmach_gateway.glossary.matching import (
    VIEWS,
    AnalysedTerm,
    Glossary,
    analysed_words,
)

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class GlossaryFile:
    """The operator's glossary, which is read again when it changes."""

    path: Path
    read: Callable[[], Sequence[Term]]

    def version(self) -> object:
        try:
            status = self.path.stat()
        except OSError:
            return None
        return status.st_mtime_ns, status.st_size


class GlossaryLoader:
    """Has terms analysed by the segmenter, and does so again only when they change."""

    def __init__(self, manifest: Manifest, segmenter: Segmenter, file: GlossaryFile | None) -> None:
        self._manifest, self._segmenter, self._file = manifest, segmenter, file
        self._source = get_language(manifest.source_language)
        self._target = get_language(manifest.target_language)
        self._standing = Glossary((), self._source)
        self._version: object = None
        self._reading = asyncio.Lock()
        # A client sends the same terms with each batch of a document.
        self._latest: tuple[list[Term], Glossary] = [], self._standing

    async def glossaries(self, terms: Sequence[Term], deadline: native.Deadline) -> list[Glossary]:
        """The request's and then the operator's, unless they are empty."""
        limits.check_limit("terms in one call", len(terms), limits.MAX_REQUEST_TERMS)
        latest, own = self._latest
        if terms and list(terms) != latest:
            own = await self._analyse(terms, deadline)
            self._latest = [Term(source=term.source, target=term.target) for term in terms], own
        await self._follow_file(deadline)
        return [each for each in ([own] if terms else []) + [self._standing] if each]

    async def _follow_file(self, deadline: native.Deadline) -> None:
        async with self._reading:
            if not self._file or (version := self._file.version()) == self._version:
                return
            try:
                self._standing = await self._analyse(
                    await asyncio.to_thread(self._file.read), deadline
                )
            except (InvalidInputError, OSError) as error:
                logger.warning("the glossary stays as it was: %s", error)
            self._version = version

    async def _analyse(self, terms: Sequence[Term], deadline: native.Deadline) -> Glossary:
        analysed = []
        for start in range(0, len(terms), limits.MAX_BATCH_SIZE):
            batch = terms[start : start + limits.MAX_BATCH_SIZE]
            for term in batch:
                limits.check_term(term.source, term.target)
            texts = [term.source for term in batch]
            request = SegmentRequest(model=self._manifest.ref, texts=texts, granularities=VIEWS)
            reply = await self._segmenter.segment(request, deadline.remaining())
            for term, text in zip(batch, reply.texts, strict=True):
                words = [
                    word for sentence in text.sentences for word in analysed_words(sentence.views)
                ]
                tokens = self._target.exact_tokens(term.target)
                analysed.append(AnalysedTerm(words, tokens, term.target))
        return Glossary(analysed, self._source)
