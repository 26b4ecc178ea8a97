"""Reads any file that a model can, and loads each of its parts when that is first needed."""

import threading
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from tilmach_common import limits
from tilmach_common.errors import InvalidInputError, UnsupportedError
from tilmach_common.extras import require_extra
from tilmach_common.media import READER, SPEECH, WAKE_WORD
from tilmach_common.model.manifest import Manifest
from tilmach_common.text.cldr import is_right_to_left
from tilmach_common.text.languages import get_language
from tilmach_common.v1.recognizer_pb2 import RecognizeResponse
from tilmach_recognizer.settings import ReaderSettings

if TYPE_CHECKING:
    from tilmach_recognizer.pictures.documents import DocumentReader
    from tilmach_recognizer.speech.dictation import Microphone
    from tilmach_recognizer.speech.transcriber import Transcriber
    from tilmach_recognizer.speech.wake_word import Detector

_PICTURES = (b"\x89PNG", b"\xff\xd8\xff", b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_RECORDINGS = (b"fLaC", b"OggS", b"ID3", b"\xff")  # the last is MP3's frame
_PDF, _WAV, _HEAD_BYTES = b"%PDF-", b"WAVE", 1_024


class Recognizer:
    """Threads may share it. Reading pictures does not load PyTorch."""

    def __init__(self, model: Path) -> None:
        self._model, self.manifest = model, Manifest.load(model)
        self._language = get_language(self.manifest.source_language)
        self._loading = threading.Lock()

    def load(self) -> None:
        """Loads now what the model has of its own."""
        parts = {READER: "_documents", SPEECH: "_transcriber", WAKE_WORD: "_detector"}
        for part, attribute in parts.items():
            if self.manifest.files(part):
                require_extra("the recognizer", "recognizer")
                getattr(self, attribute)

    def recognize(
        self, file: BinaryIO, terms: Sequence[str] = (), *, include_pictures: bool = False
    ) -> Iterator[RecognizeResponse]:
        """Tells the file's kind by its content."""
        require_extra("reading scans and recordings", "recognizer")
        check_terms(terms)
        head = file.read(_HEAD_BYTES)
        file.seek(0)
        if head.startswith(_PICTURES) or _PDF in head:
            with self._loading:
                documents = self._documents
            read = documents.pictures if head.startswith(_PICTURES) else documents.pdf
            yield from read(file, include_pictures=include_pictures)
        elif head.startswith(_RECORDINGS) or head[8:12] == _WAV:
            yield from self._subtitles(file, terms)
        elif head:
            raise InvalidInputError(
                "it is not a PNG, JPEG, TIFF or PDF file, nor WAV, FLAC, Ogg, Opus or MP3 sound"
            )
        else:
            raise InvalidInputError("it is empty")

    def microphone(self, rate: int, terms: Sequence[str] = ()) -> "Microphone":
        require_extra("dictation", "recognizer")
        check_terms(terms)
        with self._loading:
            detector, transcriber = self._detector, self._transcriber
        from tilmach_recognizer.speech.dictation import Dictation, Microphone
        from tilmach_recognizer.speech.wake_word import Listener

        return Microphone(
            Dictation(Listener(detector), transcriber, transcriber.terms(terms)), rate
        )

    def _subtitles(self, file: BinaryIO, glossary: Sequence[str]) -> Iterator[RecognizeResponse]:
        from tilmach_recognizer.speech.audio import Recording
        from tilmach_recognizer.speech.pieces import is_silent, pieces

        recording, terms, has_speech = Recording(file), None, False
        self._require(SPEECH, "speech model", "--speech")
        for piece, start in pieces(recording.blocks()):
            cues = []
            if not is_silent(piece):  # so that a silent file need not wait for the network
                with self._loading:
                    transcriber = self._transcriber
                terms = terms or transcriber.terms(glossary)
                cues = transcriber.cues(piece, start, terms)
            has_speech |= bool(cues)
            yield from (RecognizeResponse(cue=cue, progress=recording.progress) for cue in cues)
            if not cues:
                yield RecognizeResponse(progress=recording.progress)
        if not has_speech:
            raise InvalidInputError("no speech was heard in it" if terms else "it is silent")

    @cached_property
    def _documents(self) -> "DocumentReader":
        from tilmach_recognizer.pictures.documents import DocumentReader
        from tilmach_recognizer.pictures.scans import ScanReader
        from tilmach_recognizer.pictures.tesseract import Tesseract

        folder, language = self._model / READER, self._language
        settings = (
            ReaderSettings.load(folder) if self.manifest.verified(self._model, READER) else None
        )
        wants_tesseract = not settings or settings.prefers_tesseract
        if wants_tesseract and (tesseract := Tesseract.installed(language.tag)):
            return DocumentReader(language, ScanReader(tesseract, is_right_to_left(language.tag)))
        if not settings:
            return DocumentReader(language, None)
        from tilmach_recognizer.pictures.reader import Reader

        return DocumentReader(language, ScanReader(Reader(folder), settings.is_right_to_left))

    @cached_property
    def _transcriber(self) -> "Transcriber":
        self.manifest.verified(self._model, SPEECH)
        from tilmach_recognizer.speech.transcriber import Transcriber

        return Transcriber(self._model / SPEECH, self._language)

    @cached_property
    def _detector(self) -> "Detector":
        self._require(WAKE_WORD, "wake word", "--wake-word")
        self.manifest.verified(self._model, WAKE_WORD)
        from tilmach_recognizer.speech.wake_word import Detector

        return Detector.load(self._model / WAKE_WORD)

    def _require(self, part: str, name: str, option: str) -> None:
        if not self.manifest.files(part):
            raise UnsupportedError(
                f"this model has no {name}. Add one with tilmach train {option}."
            )


def check_terms(terms: Sequence[str]) -> None:
    limits.check_limit("terms in one call", len(terms), limits.MAX_REQUEST_TERMS)
    limits.check_limit(
        "characters in a term", max(map(len, terms), default=0), limits.MAX_TERM_CHARACTERS
    )
