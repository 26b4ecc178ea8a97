"""LibreTranslate's routes that translate a file and hand it back."""

import asyncio
from functools import partial
from pathlib import PurePosixPath
from urllib.parse import quote

from fastapi import APIRouter, HTTPException, Request, Response

from tilmach_common.text.tags import canonical_tag
from tilmach_common.v1 import translator_pb2 as api
from tilmach_formats.document import Upload
from tilmach_formats.registry import NAME_THEIR_LOCALE, open_document
from tilmach_formats.summary import Summary
from tilmach_gateway.api.http import parameters, replies
from tilmach_gateway.api.http.downloads import Download
from tilmach_gateway.api.http.errors import reading
from tilmach_gateway.api.http.parameters import AUTO, documented, read
from tilmach_gateway.api.http.recognition import needs_recognizer, recognize
from tilmach_gateway.api.http.routing import choose_pair, translate_all
from tilmach_gateway.api.http.site import Site


class FileRoutes:
    """Uploads, and the downloads of their translations."""

    def __init__(self, site: Site) -> None:
        self._site, self._downloads = site, site.downloads
        self.router = APIRouter()
        self.router.post(
            "/translate_file",
            openapi_extra=documented(parameters.TranslateFile),
            response_model_exclude_none=True,
        )(self.translate_file)
        self.router.get("/download_file/{token}/{name}", response_class=Response)(self.download)

    async def translate_file(self, request: Request) -> replies.TranslatedFile:
        """Translates a file. The upload is not kept."""
        asked = await read(request, parameters.TranslateFile, self._site.keys)
        name = PurePosixPath((asked.file.filename or "").replace("\\", "/")[-200:])
        data = await asked.file.read()
        await asked.file.close()
        source = "" if asked.source.lower() == AUTO else canonical_tag(asked.source)
        _, target, _ = choose_pair(self._site, asked, "")
        upload = Upload(name.name, data, source, canonical_tag(target), asked.encoding)
        recognized, suffix = None, name.suffix
        if needs_recognizer(upload):
            upload = upload._replace(source=source or self._only_source(upload))
            asked = asked.model_copy(update={"source": upload.source})
            terms = (term.source for term in asked.terms())
            recognized = await recognize(self._site, upload, asked.memory, terms)
            suffix = recognized.suffix(f".{asked.subtitles}")
        with reading(upload):
            opening = (
                partial(recognized.document, suffix)
                if recognized
                else partial(open_document, upload)
            )
            document = await asyncio.to_thread(opening)
        document.check_min_quality(asked.min_quality)
        sample, is_html = "\n".join(document.segments), document.format == api.FORMAT_HTML
        pair, target, detection = choose_pair(self._site, asked, sample, is_html)
        if detection and name.suffix.lower() in NAME_THEIR_LOCALE:
            upload = upload._replace(source=detection.language)
            with reading(upload):
                document = await asyncio.to_thread(open_document, upload)
        options = api.TranslateOptions(
            format=document.format,
            glossary=asked.terms(),
            require_all_services=asked.require_all_services,
            memory=asked.memory,
        )
        translations = await translate_all(
            self._site, pair, target, document.segments, options, document.contexts
        )
        translated = f"{name.stem}_{upload.target}{suffix}"
        data = await asyncio.to_thread(document.write, translations, asked.min_quality)
        token = await self._downloads.put(Download(_sender(request), translated, data))
        path = f"download_file/{token}/{quote(translated, safe='')}"
        return replies.TranslatedFile(
            translated_file_url=f"{request.base_url}{path}",
            missing_services=sorted(
                {name for each in translations for name in each.missing_services}
            ),
            summary=replies.FileSummary.model_validate(
                Summary.of(document, translations, asked.min_quality)
            ),
            recognized_text=sample if recognized else None,
            doubtful_lines=recognized.doubtful if recognized else None,
        )

    def _only_source(self, upload: Upload) -> str:
        """A language cannot be detected before the file is read, nor the file read without it."""
        pairs = self._site.translator.pairs
        sources = sorted({pair.source.tag for pair in pairs if upload.target in pair.targets})
        if len(sources) > 1:
            with reading(upload):
                raise upload.error(f"name its language: {' or '.join(sources)}")
        return sources[0]

    async def download(self, request: Request, token: str, name: str) -> Response:
        """Gives a translated file to its sender, and forgets it."""
        found = await self._downloads.take(token, _sender(request))
        if not found:
            raise HTTPException(404, "There is no such file; it may have been fetched already")
        saved_as = f"attachment; filename*=UTF-8''{quote(found.name, safe='')}"
        return Response(
            found.data, 200, {"Content-Disposition": saved_as}, "application/octet-stream"
        )


def _sender(request: Request) -> str:
    return request.client.host if request.client else ""
