"""Plain text, HTML and SRT subtitles."""

import re
from collections.abc import Iterable
from functools import partial

import srt

from tilmach_common.v1.translator_pb2 import FORMAT_HTML, FORMAT_UNSPECIFIED, Format, Translation
from tilmach_gateway.documents.document import Document, Upload
from tilmach_gateway.markup.html_layout import text_runs

RIGHT_TO_LEFT = frozenset(("ar", "fa", "he", "ps", "ug", "ur"))

_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
_PAGE_TAG = re.compile(r"<(?:html|body)\s[^<>]*>", re.IGNORECASE)
_PAGE_SETTING = re.compile(r"""(?<=[\s:])(lang|dir)(\s*=\s*["']?)[\w-]+""", re.IGNORECASE)
_CUE_PREFIX = re.compile(r"(?:\{\\[^}]*\}|[-–—]\s*)*")  # a position code or a speaker's dash


def open_text(upload: Upload) -> Document:
    text = upload.text()
    return _in_place(text, (line.span() for line in _LINE.finditer(text)), FORMAT_UNSPECIFIED)


def open_html(upload: Upload) -> Document:
    settings = {"lang": upload.target, "dir": "rtl" if upload.target in RIGHT_TO_LEFT else "ltr"}

    def relabel(tag: re.Match[str]) -> str:
        return _PAGE_SETTING.sub(lambda old: old[1] + old[2] + settings[old[1].lower()], tag[0])

    text = _PAGE_TAG.sub(relabel, upload.text(), count=2)
    spans = ((run[0].start, run[-1].start + len(run[-1].raw)) for run in text_runs(text))
    return _in_place(text, spans, FORMAT_HTML)


def _in_place(text: str, spans: Iterable[tuple[int, int]], kind: Format.ValueType) -> Document:
    parts: list[str] = []
    document, done = Document(lambda: "".join(parts).encode(), kind), 0
    for start, end in spans:
        parts += (text[done:start], "")
        document.add(text[start:end], partial(_fill, parts, len(parts) - 1, ""))
        done = end
    parts.append(text[done:])
    return document


def _fill(parts: list[str], index: int, prefix: str, translation: Translation) -> None:
    parts[index] = prefix + translation.text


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
    """A sentence is broken over lines to fit the screen. Only a dash starts another speaker."""
    return [" ".join(speech.split()) for speech in re.split(r"\n(?=[-–—])", content)]
