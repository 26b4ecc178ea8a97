"""SRT subtitles."""

import re
from functools import partial

import regex
import srt

from tilmach_common.v1.translator_pb2 import Translation
from tilmach_formats.document import Document, Upload

_CUE_PREFIX = re.compile(r"(?:\{\\[^}]*\}|[-–—]\s*)*")  # a position code or a speaker's dash
_UNSEEN = r"(?:<[^<>]*+>|\{\\[^}]*+\}|[\s\u200e\u200f\u202a-\u202e])*+"
# A dash, a name in capitals, a line of a song, or a sound in brackets.
_NEW_SPEAKER = regex.compile(
    rf"\n(?={_UNSEEN}(?:[-–—♪♫\[]|\p{{Lu}}[\p{{Lu}} ]{{1,30}}:))|(?<=[\]♪♫](?:</\w>)?)\n"
)


def open_srt(upload: Upload) -> Document:
    eol = "\r\n" if b"\r\n" in upload.data else "\n"
    text = re.sub(r"\r\n?", "\n", upload.text())
    try:
        cues = list(srt.parse(text))
    except srt.SRTParseError as error:
        line = text.count("\n", 0, error.expected_start) + 1
        raise upload.error("expected a subtitle: a number, two times and text", line) from None
    except (ValueError, OverflowError):
        raise upload.error("a subtitle's number or time is out of range") from None
    speeches = [_speeches(cue.content) for cue in cues]

    def serialise() -> bytes:
        for cue, own in zip(cues, speeches, strict=True):
            cue.content = "\n".join(own)
        return str(srt.compose(cues, reindex=False, eol=eol)).encode()

    document = Document(serialise)
    for own in speeches:
        for index, speech in enumerate(own):
            rest = _CUE_PREFIX.sub("", speech, count=1)
            document.add(rest, partial(_fill, own, index, speech.removesuffix(rest)))
    return document


def _speeches(content: str) -> list[str]:
    """A sentence is broken over lines to fit the screen. Only a new speaker starts a new text."""
    return [" ".join(speech.split()) for speech in _NEW_SPEAKER.split(content)]


def _fill(speeches: list[str], index: int, prefix: str, translation: Translation) -> None:
    speeches[index] = prefix + translation.text
