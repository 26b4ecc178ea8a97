"""WebVTT subtitles. The header, notes, styles, regions and each cue's settings stay as they are."""

import html
import re
from functools import partial

from tilmach_common.v1.translator_pb2 import Translation
from tilmach_formats.document import Document, Upload
from tilmach_formats.speeches import split_speeches
from tilmach_formats.splice import LINE_END, Splice
from tilmach_formats.stand_ins import StandIns
from tilmach_formats.values import NOT_TEXT, is_text

_SIGNATURE = re.compile(r"\s*WEBVTT(?!\S)")
_TIME = r"(?:\d+:)?\d\d?:\d\d[.,]\d{1,3}"
_TIMING = re.compile(rf"[ \t]*{_TIME}[ \t]*-->[ \t]*{_TIME}")
# As in a browser, a cue's text ends at an empty line or at the next line with an arrow.
_CUE = re.compile(
    r"(?<![^\r\n])(?P<timing>(?=[^\r\n]*?-->)[^\r\n]++)"
    r"(?:(?:\r\n?+|\n)(?P<text>(?:(?:\r\n?+|\n)?+(?<=[\r\n])(?![^\r\n]*?-->)[^\r\n]++)++))?"
)
_TAG = re.compile(r"(<rt\b[^<>]*>[^<>]*</rt>|<[^<>]*>)")
_TAG_NAME = re.compile(r"</?([a-z]+)(?=[\s.>])")


def open_vtt(upload: Upload) -> Document:
    splice = Splice(upload.text())
    if not _SIGNATURE.match(splice.source):
        raise upload.error("this is not WebVTT, which begins with the word WEBVTT", 1)
    document = Document(splice.encode)
    for cue in _CUE.finditer(splice.source):
        if not _TIMING.match(cue["timing"]):
            raise upload.error(
                "expected a cue's times, such as 00:01.000 --> 00:04.000",
                splice.line_at(cue.start()),
            )
        text = LINE_END.sub("\n", cue["text"] or "").strip()
        if is_text(text) and not text.startswith('{"'):  # cues also hold thumbnails and JSON
            _add_cue(document, splice, cue, text)
        else:
            document.kept_texts[NOT_TEXT] += bool(text)
    return document


def _add_cue(document: Document, splice: Splice, cue: re.Match[str], content: str) -> None:
    speeches = split_speeches(content)
    lines = [prefix + text for prefix, text in speeches]

    def write(index: int, stand_ins: StandIns, translation: Translation) -> None:
        text = stand_ins.restore(translation.text, partial(html.escape, quote=False))
        lines[index] = speeches[index][0] + " ".join(text.splitlines())
        splice.replace(cue.span("text"), splice.line_end.join(filter(None, lines)))

    for index, (_, text) in enumerate(speeches):
        stand_ins = StandIns(text)
        parts = _TAG.split(text)
        parts[::2] = map(html.unescape, parts[::2])
        parts[1::2] = (_stand_in(tag, stand_ins) for tag in parts[1::2])
        document.add("".join(parts), partial(write, index, stand_ins))


def _stand_in(tag: str, stand_ins: StandIns) -> str:
    """A tag without its classes and annotation. A time or a ruby reading is an empty tag."""
    name = _TAG_NAME.match(tag)
    if name and name[1] != "rt":
        return stand_ins.add(f"{name[0]}>", tag)
    return stand_ins.empty_tag(tag)
