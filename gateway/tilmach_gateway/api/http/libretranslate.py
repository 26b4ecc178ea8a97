"""The routes of LibreTranslate's API."""

import asyncio
from collections.abc import Sequence

from babel import Locale
from fastapi import APIRouter, Request

from tilmach_common import limits
from tilmach_common.text.tags import TRADITIONAL, canonical_tag
from tilmach_common.v1 import translator_pb2 as api
from tilmach_common.v1.common_pb2 import Notice
from tilmach_gateway.api.detection import detect_all
from tilmach_gateway.api.http import parameters, replies
from tilmach_gateway.api.http.parameters import AUTO, documented, read
from tilmach_gateway.api.http.recognition import file_formats
from tilmach_gateway.api.http.routing import choose_pair, translate_all
from tilmach_gateway.api.http.site import Site

# Weblate saves an engine's settings only if this succeeds, whatever /languages has told it.
_WEBLATE_CHECK = (["test"], "en", "de")
_UNCHANGED = Notice(message="no model translates between these languages; the text is as sent")


def language_name(tag: str) -> str:
    return "Chinese (traditional)" if tag == TRADITIONAL else Locale("en").languages.get(tag, tag)


class LibreTranslate:
    """LibreTranslate's routes for text and languages."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self.router = router = APIRouter()
        for path, route, kind in (
            ("/translate", self.translate, parameters.Translate),
            ("/detect", self.detect, parameters.Detect),
        ):
            router.post(path, openapi_extra=documented(kind), response_model_exclude_none=True)(
                route
            )
        router.get("/languages")(self.languages)
        router.post("/languages")(self.languages)
        router.get("/frontend/settings")(self.settings)

    async def translate(self, request: Request) -> replies.Translated:
        """Translates a text, or a list of texts."""
        asked = await read(request, parameters.Translate, self._site.keys)
        texts, is_html = [asked.q] if isinstance(asked.q, str) else asked.q, asked.format == "html"
        limits.check_texts(texts)
        limits.check_text(max(texts, key=len, default=""))
        if self._needs_no_model(asked):
            details = [replies.Details.of(api.Translation(notices=[_UNCHANGED]))] * len(texts)
            return replies.Translated(
                translated_text=asked.q, details=details[0] if isinstance(asked.q, str) else details
            )
        contexts = asked.contexts(len(texts))
        options = api.TranslateOptions(
            format=api.FORMAT_HTML if is_html else api.FORMAT_UNSPECIFIED,
            alternatives=asked.alternatives,
            glossary=asked.terms(),
            include_near_matches=asked.near_matches,
            require_all_services=asked.require_all_services,
            memory=asked.memory,
        )
        asked.rights.narrow(options)
        routes = await asyncio.to_thread(
            lambda: [choose_pair(self._site, asked, text, is_html) for text in texts]
        )
        results = {}
        for pair, target in dict.fromkeys(route[:2] for route in routes):
            places = [place for place, route in enumerate(routes) if route[0] is pair]
            own = [texts[place] for place in places]
            own_contexts = [contexts[place] for place in places]
            results[pair] = iter(
                await translate_all(self._site, pair, target, own, options, own_contexts)
            )
        done = [next(results[route[0]]) for route in routes]
        asked.rights.hide_matches(done)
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

    def _needs_no_model(self, asked: parameters.Translate) -> bool:
        """Whether it is from a served language into itself, or is Weblate's check of a server."""
        source, target = canonical_tag(asked.source), canonical_tag(asked.target)
        served = [(p.source.tag, tag) for p in self._site.translator.pairs for tag in p.targets]
        if (source, target) in served:
            return False
        if asked.source.lower() == asked.target.lower():
            return any(source in pair for pair in served)
        return (asked.q, source, target) == _WEBLATE_CHECK

    async def detect(self, request: Request) -> list[replies.Detection]:
        """Tells which of the served languages a text is in, or the texts of a list are in."""
        asked = await read(request, parameters.Detect, self._site.keys)
        texts = [asked.q] if isinstance(asked.q, str) else asked.q
        limits.check_texts(texts)
        found = await asyncio.to_thread(detect_all, texts, self._site.translator.pairs)
        return [replies.Detection(language=tag, confidence=value) for tag, value in found]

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
            supported_files_format=file_formats(self._site),
            language={
                side: {"code": tag, "name": language_name(tag)} for side, tag in sides.items()
            },
        )
