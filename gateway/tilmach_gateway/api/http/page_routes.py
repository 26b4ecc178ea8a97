"""The routes that only the web page uses. They may change in any release."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Sequence
from typing import Any

from babel import Locale
from fastapi import APIRouter, Request
from fastapi.responses import StreamingResponse
from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message

from tilmach_common import limits
from tilmach_common.errors import InvalidInputError, TilmachError
from tilmach_common.text.language import Language
from tilmach_common.text.languages import get_language
from tilmach_common.v1 import lm_pb2
from tilmach_common.v1.translator_pb2 import TranslateOptions
from tilmach_formats.document import Upload
from tilmach_gateway.api.detection import detect
from tilmach_gateway.api.http import parameters
from tilmach_gateway.api.http.errors import error_body, http_status, reading
from tilmach_gateway.api.http.explanation import explain
from tilmach_gateway.api.http.parameters import P, read
from tilmach_gateway.api.http.prediction import LM_SECONDS, predict
from tilmach_gateway.api.http.recognition import file_formats
from tilmach_gateway.api.http.routing import choose_pair, translate_all
from tilmach_gateway.api.http.site import Site
from tilmach_gateway.backends.remote import RemoteLm
from tilmach_gateway.memory.sentence_pairs import lines_of, sentences_of

_INTERFACES = ("en", "zh", "ug", "mn")
_EXPLAINED_CHARACTERS = 3_000  # a longer text gets only its translation
_ALTERNATIVES = 3  # of a single sentence
_LINES_IN_A_PART = 50  # of a text that is evaluated; each moves the progress bar

Json = dict[str, Any]


class PageRoutes:
    """Explanations, examples and the language models, for the web page."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self.router = APIRouter(prefix="/page", include_in_schema=False)
        routes = self.rights, self.examples, self.explain, self.models, self.predict, self.evaluate
        for route in routes:
            self.router.post(f"/{route.__name__}")(route)
        self.router.get("/settings")(self.settings)

    async def settings(self) -> Json:
        """What the page needs before it has a key."""
        targets: dict[str, list[str]] = {}
        for pair in self._site.translator.pairs:
            targets.setdefault(pair.source.tag, []).extend(pair.targets)
        tags = set(targets).union(*targets.values())
        return {
            "keyRequired": bool(self._site.keys),
            "fileFormats": file_formats(self._site),
            "pairs": [{"source": source, "targets": own} for source, own in targets.items()],
            "languageNames": {
                interface: {tag: _language_name(tag, interface) for tag in tags}
                for interface in _INTERFACES
            },
        }

    async def rights(self, request: Request) -> Json:
        """So that the page offers only what the key allows."""
        rights = (await read(request, parameters.Keyed, self._site.keys)).rights
        return {"memories": sorted(rights.memories), "translateOnly": rights.translate_only}

    async def examples(self, request: Request) -> list[Json]:
        await read(request, parameters.Keyed, self._site.keys)
        pairs = self._site.translator.pairs
        return [{"text": t, "language": detect(t, pairs, False)[0]} for t in self._site.examples]

    async def explain(self, request: Request) -> Json:
        asked = await read(request, parameters.Translate, self._site.keys)
        text = asked.q if isinstance(asked.q, str) else "\n".join(asked.q)
        limits.check_text(text)
        pair, target, _ = choose_pair(self._site, asked, text)
        short = len(text) <= _EXPLAINED_CHARACTERS
        options = TranslateOptions(
            glossary=asked.terms(),
            alternatives=_alternatives_for(text, pair.source) if short else 0,
            include_near_matches=short,
            include_systems=short,
            include_tokens=short,
            include_network=short,
            include_views=short,
            memory=asked.memory,
        )
        asked.rights.narrow(options)
        [translation] = await translate_all(self._site, pair, target, [text], options)
        language = get_language(pair.manifest.target_language)
        explained = await asyncio.to_thread(explain, text, translation, language)
        asked.rights.hide_matches([translation])
        reply = _as_json(translation)
        for sentence, more in zip(reply["sentences"], explained["sentences"], strict=True):
            sentence.update(more)
        return reply | {
            "source": pair.source.tag,
            "target": target,
            "runs": explained["runs"],
            "voters": list(pair.manifest.systems) if options.include_systems else [],
        }

    async def models(self, request: Request) -> Json:
        await self._read_for_lm(request, parameters.Keyed)
        lm = self._site.services.lm
        return _as_json(await lm.list_models(LM_SECONDS) if lm else lm_pb2.ListModelsResponse())

    async def predict(self, request: Request) -> Json:
        asked = await self._read_for_lm(request, parameters.Predict)
        return await predict(self._lm(), asked.model, asked.prefix, by_word=asked.by_word)

    async def evaluate(self, request: Request) -> StreamingResponse:
        """A line of JSON for each part of the text."""
        asked = await self._read_for_lm(request, parameters.Evaluate)
        upload = Upload(asked.file.filename or "the file", await asked.file.read(), "", "")
        await asked.file.close()
        with reading(upload):
            text = await asyncio.to_thread(upload.text)
        limit = limits.MAX_FILE_CHARACTERS
        limits.check_limit("characters", len(text), limit, reason="text_too_long")
        lines = await asyncio.to_thread(lambda: list(filter(str.strip, text.split("\n"))))
        if not lines:
            raise InvalidInputError("the file has no text", reason="file_empty")
        return StreamingResponse(_progress(self._lm(), asked.model, lines), media_type="text/plain")

    async def _read_for_lm(self, request: Request, kind: type[P]) -> P:
        """A language model can recite the text that it was trained on."""
        asked = await read(request, kind, self._site.keys)
        asked.rights.check_not_translate_only()
        return asked

    def _lm(self) -> RemoteLm:
        if not self._site.services.lm:
            raise InvalidInputError("no language model is loaded")
        return self._site.services.lm


async def _progress(lm: RemoteLm, name: str, lines: Sequence[str]) -> AsyncIterator[str]:
    starts, began, done = range(0, len(lines), _LINES_IN_A_PART), time.monotonic(), 0
    parts = (
        lm_pb2.EvaluateRequest(name=name, lines=lines[i : i + _LINES_IN_A_PART]) for i in starts
    )
    try:
        async for totals in lm.evaluate(parts):
            done += 1
            progress = {"done": done / len(starts), "seconds": time.monotonic() - began}
            yield json.dumps(_as_json(totals) | progress) + "\n"
    except TilmachError as error:
        yield json.dumps(error_body(error) | {"status": http_status(error)}) + "\n"


def _alternatives_for(text: str, language: Language) -> int:
    """Among several sentences, the least sure one takes most of the alternatives."""
    sentences = sum(len(sentences_of(line, language)) for line in lines_of(text))
    return limits.MAX_ALTERNATIVES if sentences > 1 else _ALTERNATIVES


def _language_name(tag: str, interface: str) -> str:
    code = tag.replace("-", "_")
    name: str = Locale(interface).languages.get(code) or Locale("en").languages.get(code, tag)
    return name[0].upper() + name[1:]


def _as_json(message: Message) -> Json:
    return MessageToDict(message, always_print_fields_with_no_presence=True)
