"""What the recognizer has read, as a document: paragraphs of text, or subtitles."""

import html
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial
from typing import Self

import msgspec
import srt

from tilmach_common.v1.recognizer_pb2 import Cue, Page, Paragraph, RecognizeResponse
from tilmach_common.v1.translator_pb2 import Translation
from tilmach_formats.document import Document

TEXT, SRT, VTT = OUTPUT_SUFFIXES = (".txt", ".srt", ".vtt")
UNREAD = "unreadable line"  # the reason for which some of a page is skipped


@dataclass
class Recognized:
    """A file's pages, or else its cues."""

    pages: list[Page] = field(default_factory=list)
    cues: list[Cue] = field(default_factory=list)

    @classmethod
    def decode(cls, data: bytes) -> Self:
        pages, cues = msgspec.msgpack.decode(data, type=tuple[list[bytes], list[bytes]])
        return cls(list(map(Page.FromString, pages)), list(map(Cue.FromString, cues)))

    def encode(self) -> bytes:
        parts: Sequence[Sequence[Page | Cue]] = self.pages, self.cues
        return msgspec.msgpack.encode([[each.SerializeToString() for each in p] for p in parts])

    def add(self, response: RecognizeResponse) -> None:
        if response.HasField("page"):
            self.pages.append(response.page)
        elif response.HasField("cue"):
            self.cues.append(response.cue)

    @property
    def parts(self) -> Sequence[Paragraph | Cue]:
        """One for each segment of its document."""
        return self.cues or [each for page in self.pages for each in page.paragraphs]

    @property
    def doubtful(self) -> int:
        """How many printed lines or cues the recognizer was unsure of."""
        lines = (line for page in self.pages for each in page.paragraphs for line in each.lines)
        return sum(line.doubtful for line in lines) + sum(cue.doubtful for cue in self.cues)

    @property
    def unread(self) -> int:
        """How many printed lines are left out."""
        return sum(page.unread_lines for page in self.pages)

    def suffix(self, wanted: str = "") -> str:
        """Of its document. Pages can only be text."""
        return (wanted or SRT) if self.cues else TEXT

    def document(self, wanted_suffix: str = "") -> Document:
        """Until translations are written into it, it has the recognised text."""
        texts = [part.text for part in self.parts]
        document = Document(partial(self._serialise, texts, self.suffix(wanted_suffix)))
        for index, text in enumerate(texts):
            document.add(text, partial(_fill, texts, index))
        document.skipped_texts[UNREAD] = self.unread
        return document

    def _serialise(self, texts: Sequence[str], suffix: str) -> bytes:
        if suffix == TEXT:
            return "".join(f"{text}\n" for text in texts).encode()
        blocks = ["WEBVTT\n"] if suffix == VTT else []
        for number, (cue, text) in enumerate(zip(self.cues, texts, strict=True), 1):
            edges = (
                timedelta(milliseconds=m) for m in (cue.start_milliseconds, cue.end_milliseconds)
            )
            timing = " --> ".join(map(srt.timedelta_to_srt_timestamp, edges))
            content = srt.make_legal_content(text)
            if suffix == VTT:
                timing, content = timing.replace(",", "."), html.escape(content, quote=False)
            blocks.append(f"{number}\n{timing}\n{content}\n")
        return "\n".join(blocks).encode()


def _fill(texts: list[str], index: int, translation: Translation) -> None:
    texts[index] = translation.text
