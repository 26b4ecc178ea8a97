"""WebVTT subtitles. Notes, styles, regions and each cue's settings stay as they are."""

import html
import re
from functools import partial
from itertools import accumulate

import regex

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
_LANGUAGE = re.compile(r"\s*+(?:[^\r\n]++(?:\r\n?+|\n))+?Language: *+([\w-]++)")  # in the header
_WORD_TIME = re.compile(rf"(<{_TIME}>)")
_WORD = regex.compile(
    r"(?:<[^<>]*+>)*+(*SKIP)(?:\p{Han}|[^\s<\p{Han}]++)(?:</[^<>]*+>)*+"  # with its tags
)


def open_vtt(upload: Upload) -> Document:
    splice = Splice(upload.text())
    if not _SIGNATURE.match(splice.source):
        raise upload.error("this is not WebVTT, which begins with the word WEBVTT", 1)
    document = Document(splice.encode)
    if (language := _LANGUAGE.match(splice.source)) and "-->" not in language[0]:
        splice.replace(language.span(1), upload.target)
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
        prefix, source = speeches[index]
        lines[index] = prefix + _with_word_times(source, " ".join(text.splitlines()))
        splice.replace(cue.span("text"), splice.line_end.join(filter(None, lines)))

    for index, (_, text) in enumerate(speeches):
        stand_ins = StandIns(text)
        parts = _TAG.split(_without_word_times(text))
        parts[::2] = map(html.unescape, parts[::2])
        parts[1::2] = (_stand_in(tag, stand_ins) for tag in parts[1::2])
        document.add("".join(parts), partial(write, index, stand_ins))


def _without_word_times(text: str) -> str:
    if _WORD_TIME.search(text) and "<c." not in text:
        text = re.sub("</?c>", "", text)  # around each timed word, with no style of their own
    return _WORD_TIME.sub("", text)


def _with_word_times(source: str, translation: str) -> str:
    """Words change places but times must rise, so each goes as far into the line as it was."""
    parts = _WORD_TIME.split(source)
    counts = [len(_WORD.findall(part)) for part in parts[::2]]
    starts = [*(word.start() for word in _WORD.finditer(translation)), len(translation)]
    times: dict[int, str] = {}  # a word has one at most
    total = sum(counts) or 1
    for time, before in zip(parts[1::2], accumulate(counts), strict=False):
        times.setdefault(starts[round(before * (len(starts) - 1) / total)], time)
    splice = Splice(translation)
    for place, time in times.items():
        splice.replace((place, place), time)
    return splice.text()


def _stand_in(tag: str, stand_ins: StandIns) -> str:
    """A tag without its classes and annotation. A ruby reading is an empty tag."""
    name = _TAG_NAME.match(tag)
    if name and name[1] != "rt":
        return stand_ins.add(f"{name[0]}>", tag)
    return stand_ins.empty_tag(tag)
