"""The routes of LibreTranslate's API."""

import asyncio
from collections.abc import Sequence
from pathlib import PurePosixPath
from urllib.parse import quote

from babel import Locale
from fastapi import APIRouter, HTTPException, Request, Response

from tilmach_common import limits
from tilmach_common.errors import AccessError, check_status
from tilmach_common.text.tags import canonical_tag
from tilmach_common.v1 import translator_pb2 as api
from tilmach_common.v1.common_pb2 import ModelRef
from tilmach_formats.document import Upload
from tilmach_formats.markup.html_layout import html_layout
from tilmach_formats.registry import FORMATS, open_document
from tilmach_gateway.api.detection import detect
from tilmach_gateway.api.http import parameters, replies
from tilmach_gateway.api.http.downloads import Download, Downloads
from tilmach_gateway.api.http.parameters import AUTO, documented, read
from tilmach_gateway.api.http.site import Site
from tilmach_gateway.translate.translator import TRADITIONAL, PairTranslator

_FORWARDING_HEADERS = ("forwarded", "x-forwarded-for", "x-real-ip")
_SAMPLE_CHARACTERS = 5_000  # to detect a language by


def language_name(tag: str) -> str:
    return "Chinese (traditional)" if tag == TRADITIONAL else Locale("en").languages.get(tag, tag)


def choose_pair(
    site: Site, wanted: parameters.Pair, text: str, is_html: bool = False
) -> tuple[PairTranslator, str, replies.Detection | None]:
    """The model, the target to ask of it, and the language if it had to be detected."""
    site.check_loaded()
    source, detection = wanted.source, None
    if source.lower() == AUTO:
        pairs = [p for p in site.translator.pairs if canonical_tag(wanted.target) in p.targets]
        sample = text[:_SAMPLE_CHARACTERS]
        sample = html_layout(sample).plain if is_html else sample
        source, confidence = detect(sample, pairs or site.translator.pairs, targets=False)
        detection = replies.Detection(language=source, confidence=confidence)
    reference = ModelRef(source_language=source, target_language=wanted.target)
    return *site.translator.route(reference), detection


async def translate_all(
    site: Site,
    pair: PairTranslator,
    target: str,
    texts: Sequence[str],
    options: api.TranslateOptions,
) -> list[api.Translation]:
    """HTTP has no status for a single text, so if any text fails, the call fails."""
    translations = []
    for batch in limits.in_batches(texts):
        translations += await site.translator.translate_texts(
            pair, batch, target=target, options=options, timeout=limits.DEFAULT_TIMEOUT_SECONDS
        )
    for translation in translations:
        check_status(translation.status)
    return translations


class LibreTranslate:
    """The documented HTTP API: LibreTranslate's routes, and the export of corrections."""

    def __init__(self, site: Site) -> None:
        self._site, self._downloads = site, Downloads()
        self.router = router = APIRouter()
        for path, route, kind in (
            ("/translate", self.translate, parameters.Translate),
            ("/translate_file", self.translate_file, parameters.TranslateFile),
            ("/detect", self.detect, parameters.Detect),
            ("/suggest", self.suggest, parameters.Suggest),
        ):
            router.post(path, openapi_extra=documented(kind), response_model_exclude_none=True)(
                route
            )
        router.get("/languages")(self.languages)
        router.post("/languages")(self.languages)
        router.get("/frontend/settings")(self.settings)
        router.get("/download_file/{token}/{name}", response_class=Response)(self.download)
        router.get("/corrections.tmx", response_class=Response)(self.corrections)

    async def translate(self, request: Request) -> replies.Translated:
        """Translates a text, or a list of texts."""
        asked = await read(request, parameters.Translate, self._site.keys)
        texts, is_html = [asked.q] if isinstance(asked.q, str) else asked.q, asked.format == "html"
        limits.check_texts(texts)
        limits.check_text(max(texts, key=len, default=""))
        options = api.TranslateOptions(
            format=api.FORMAT_HTML if is_html else api.FORMAT_UNSPECIFIED,
            alternatives=asked.alternatives,
            glossary=asked.terms(),
            include_near_matches=asked.near_matches,
            require_all_services=asked.require_all_services,
        )
        routes = await asyncio.to_thread(
            lambda: [choose_pair(self._site, asked, text, is_html) for text in texts]
        )
        results = {}
        for pair, target in dict.fromkeys(route[:2] for route in routes):
            own = [text for text, route in zip(texts, routes, strict=True) if route[0] is pair]
            results[pair] = iter(await translate_all(self._site, pair, target, own, options))
        done = [next(results[route[0]]) for route in routes]
        fields: dict[str, Sequence[object]] = {
            "translated_text": [each.text for each in done],
            "details": list(map(replies.Details.of, done)),
        }
        if asked.alternatives:
            fields["alternatives"] = [list(each.alternatives) for each in done]
        if asked.source.lower() == AUTO:
            fields["detected_language"] = [route[2] for route in routes]
        single = isinstance(asked.q, str)
        return replies.Translated.model_validate(
            {k: v[0] if single else v for k, v in fields.items()}
        )

    async def translate_file(self, request: Request) -> replies.TranslatedFile:
        """Translates a file. The upload is not kept."""
        asked = await read(request, parameters.TranslateFile, self._site.keys)
        name = PurePosixPath((asked.file.filename or "").replace("\\", "/")[-200:])
        data = await asked.file.read()
        await asked.file.close()
        source = "" if asked.source.lower() == AUTO else canonical_tag(asked.source)
        _, target, _ = choose_pair(self._site, asked, "")
        document = await asyncio.to_thread(open_document, Upload(name.name, data, source, target))
        document.check_min_quality(asked.min_quality)
        sample, is_html = "\n".join(document.segments), document.format == api.FORMAT_HTML
        pair, target, _ = choose_pair(self._site, asked, sample, is_html)
        options = api.TranslateOptions(
            format=document.format,
            glossary=asked.terms(),
            require_all_services=asked.require_all_services,
        )
        translations = await translate_all(self._site, pair, target, document.segments, options)
        translated = f"{name.stem}_{target}{name.suffix}"
        data = await asyncio.to_thread(document.write, translations, asked.min_quality)
        token = self._downloads.put(Download(_sender(request), translated, data))
        path = f"download_file/{token}/{quote(translated, safe='')}"
        return replies.TranslatedFile(
            translated_file_url=f"{request.base_url}{path}",
            missing_services=sorted(
                {name for each in translations for name in each.missing_services}
            ),
        )

    async def download(self, request: Request, token: str, name: str) -> Response:
        """Gives a translated file to its sender, and forgets it."""
        found = self._downloads.take(token, _sender(request))
        if not found:
            raise HTTPException(404, "There is no such file; it may have been fetched already")
        saved_as = f"attachment; filename*=UTF-8''{quote(found.name, safe='')}"
        return Response(
            found.data, 200, {"Content-Disposition": saved_as}, "application/octet-stream"
        )

    async def detect(self, request: Request) -> list[replies.Detection]:
        """Tells which of the served languages a text is in."""
        asked = await read(request, parameters.Detect, self._site.keys)
        tag, confidence = await asyncio.to_thread(
            detect, asked.q, self._site.translator.pairs, True
        )
        return [replies.Detection(language=tag, confidence=confidence)]

    async def suggest(self, request: Request) -> replies.Success:
        """Makes `s` the translation of `q` from now on, for everyone."""
        asked = await read(request, parameters.Suggest, self._site.keys)
        self._check_trusted(request)
        pair, target, _ = choose_pair(self._site, asked, asked.q)
        await asyncio.to_thread(self._site.corrections.add, pair.source, target, asked.q, asked.s)
        return replies.Success()

    async def corrections(self, request: Request) -> Response:
        """Every correction, as TMX for the next training."""
        await read(request, parameters.Keyed, self._site.keys)
        self._check_trusted(request)
        tmx = await asyncio.to_thread(self._site.corrections.to_tmx)
        return Response(tmx, 200, {"Content-Disposition": "attachment"}, "application/x-tmx+xml")

    async def languages(self) -> list[replies.Language]:
        """Each language, with those that it is translated into."""
        pairs = self._site.translator.pairs
        tags = [pair.source.tag for pair in pairs] + [tag for pair in pairs for tag in pair.targets]
        return [
            replies.Language(
                code=tag,
                name=language_name(tag),
                targets=list({t: t for p in pairs if p.source.tag == tag for t in p.targets}),
            )
            for tag in dict.fromkeys(tags)
        ]

    async def settings(self) -> replies.Settings:
        """What a front end needs to know."""
        site, first = self._site, self._site.translator.pairs[0]
        sides = {"source": first.source.tag, "target": first.targets[0]}
        return replies.Settings(
            char_limit=limits.MAX_TEXT_CHARACTERS,
            api_keys=bool(site.keys),
            key_required=bool(site.keys),
            suggestions=True,
            supported_files_format=list(FORMATS),
            language={
                side: {"code": tag, "name": language_name(tag)} for side, tag in sides.items()
            },
        )

    def _check_trusted(self, request: Request) -> None:
        proxied = any(name in request.headers for name in _FORWARDING_HEADERS)
        if proxied and not self._site.keys:
            raise AccessError("Corrections need a server with API keys, or one that is only local")


def _sender(request: Request) -> str:
    return request.client.host if request.client else ""
