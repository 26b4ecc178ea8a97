"""SRT subtitles."""

import re
from functools import partial

import srt

from tilmach_common import limits
from tilmach_common.v1.translator_pb2 import Translation
from tilmach_formats.document import Document, Upload, check_count
from tilmach_formats.speeches import split_speeches

_LONG_GAP = re.compile(r"(?<!\s)\s{200}")  # which the library reads in quadratic time


def open_srt(upload: Upload) -> Document:
    text = upload.text()
    eol = "\r\n" if "\r\n" in text else "\n"
    text = re.sub(r"\r\n?", "\n", text).rstrip() + "\n"
    if gap := _LONG_GAP.search(text):
        line = text.count("\n", 0, gap.start()) + 1
        raise upload.error("there are 200 or more empty lines or spaces in a row", line)
    check_count("subtitles", text.count("-->"), limits.MAX_FILE_SEGMENTS)
    try:
        cues = list(srt.parse(text))
    except srt.SRTParseError as error:
        line = text.count("\n", 0, error.expected_start) + 1
        raise upload.error("expected a subtitle: a number, two times and text", line) from None
    except (ValueError, OverflowError):
        raise upload.error("a subtitle's number or time is out of range") from None
    document = Document(lambda: str(srt.compose(cues, reindex=False, eol=eol)).encode())
    for cue in cues:
        speeches = split_speeches(cue.content)
        lines = [prefix + speech for prefix, speech in speeches]
        for index, (prefix, speech) in enumerate(speeches):
            if speech:
                document.add(speech, partial(_fill, cue, lines, index, prefix))
    return document


def _fill(
    cue: srt.Subtitle, lines: list[str], index: int, prefix: str, translation: Translation
) -> None:
    lines[index] = prefix + translation.text
    cue.content = "\n".join(lines)
