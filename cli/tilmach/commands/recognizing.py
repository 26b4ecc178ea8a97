"""Reads a scan or a recording for a command, and says what should be checked."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from tilmach.commands.options import open_translator
from tilmach_common import limits
from tilmach_common.console import counted, progress_bar, say, some_lines, some_numbers
from tilmach_common.errors import InvalidInputError, UnsupportedError
from tilmach_common.media import PICTURE_SUFFIXES
from tilmach_common.model.manifest import direction_for
from tilmach_common.v1.common_pb2 import ModelRef
from tilmach_common.v1.recognizer_pb2 import PAGE_SOURCE_TESSERACT, RecognizeResponse
from tilmach_common.v1.translator_pb2 import Term
from tilmach_formats.recognized import OUTPUT_SUFFIXES, TEXT, Recognized

if TYPE_CHECKING:
    from tilmach_recognizer.recognizer import Recognizer


_FEW_LINES = 5


class FileRecognizer:
    """A local model reads a file where it is, so that has no limit on its size."""

    def __init__(
        self,
        model: Path | None,
        server: str | None,
        languages: ModelRef,
        memory: str,
        terms: Iterable[str],
    ) -> None:
        self._model, self._server, self._memory = model, server, memory
        self._terms = list(terms)
        self._pair = languages.source_language, languages.target_language

    def read(self, path: Path) -> Recognized:
        recognized = Recognized()
        try:
            with progress_bar(f"Reading {path.name}") as progress:
                for response in self._responses(path):
                    recognized.add(response)
                    progress.report(round(1000 * response.progress), 1000)
        except (InvalidInputError, UnsupportedError) as error:
            raise type(error)(f"{path}: {error}") from None
        for doubt in _doubts(recognized):
            say(f"warning: {path}: {doubt}")
        if any(page.source == PAGE_SOURCE_TESSERACT for page in recognized.pages):
            say(f"{path}: read with Tesseract")
        return recognized

    def _responses(self, path: Path) -> Iterator[RecognizeResponse]:
        if self._model:
            with path.open("rb") as file:
                yield from self._local.recognize(file, self._terms)
        else:
            with open_translator(None, self._server, *self._pair, self._memory) as translator:
                yield from translator.recognize(path, terms=self._terms)

    @cached_property
    def _local(self) -> "Recognizer":
        from tilmach_recognizer.recognizer import Recognizer

        assert self._model
        return Recognizer(direction_for(self._model, *self._pair))


def read_terms(glossary: Path | None, languages: ModelRef) -> list[Term]:
    if not glossary:
        return []
    from tilmach_formats.glossary import read_glossary

    return read_glossary(glossary, languages.source_language, languages.target_language)


def spoken_terms(terms: Sequence[Term]) -> dict[str, str]:
    """As many as one call may have."""
    return {term.source: term.target for term in terms[: limits.MAX_REQUEST_TERMS]}


def output_suffix(file: Path, out: Path | None, subtitles: str | None) -> str:
    """Empty for the usual one."""
    suffix = out.suffix.lower() if out else ""
    is_picture = file.suffix.lower() in PICTURE_SUFFIXES
    if suffix and suffix not in ((TEXT,) if is_picture else OUTPUT_SUFFIXES):
        kinds = TEXT if is_picture else f"one of {' '.join(OUTPUT_SUFFIXES)}"
        raise InvalidInputError(f"what is read from {file} is written as {kinds}, not as {suffix}")
    if subtitles and suffix not in ("", f".{subtitles}"):
        raise InvalidInputError(f"--subtitles {subtitles} does not suit a {suffix} file")
    return f".{subtitles}" if subtitles else suffix


def _doubts(recognized: Recognized) -> Iterator[str]:
    if unread := recognized.unread:
        pages = [page.number for page in recognized.pages if page.unread_lines]
        yield f"{counted(unread, 'line')} could not be read, on {some_numbers('page', pages)}"
    paragraphs = [each.lines for page in recognized.pages for each in page.paragraphs]
    if unsure := [n for n, own in enumerate(paragraphs, 1) if any(line.doubtful for line in own)]:
        yield f"{some_lines(unsure)} of the output may be misread ({len(unsure):,} in all)"
    if recognized.doubtful + unread > max(_FEW_LINES, sum(map(len, paragraphs)) / 2) and paragraphs:
        yield "most of it was hard to read. Is it sharp, and in the model's source language?"
    if numbers := [number for number, cue in enumerate(recognized.cues, 1) if cue.doubtful]:
        yield f"{some_numbers('subtitle', numbers)} may be misheard"
