"""Takes the frame out of a text: all that must stay where it is, and so never reaches a decoder.

That is indents, list markers, tabs, ICU and Markdown syntax, templates' control tags, the signs
of access keys, and a final ellipsis or value.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace

import regex

from tilmach_common.text.codes import starts_with_measure
from tilmach_formats.markup import access_keys, cells, icu
from tilmach_formats.markup.icu import Part
from tilmach_formats.markup.layout import (
    Kind,
    Layout,
    Line,
    Piece,
    raw_of,
    split_pieces,
    text_of,
)
from tilmach_formats.markup.word_codes import with_stand_ins

TextTest = Callable[[str], bool]

_NUMBERING = r"\d{1,3}(?:\.\d{1,3}){0,5}|[IVX]{1,5}|[ivx]{1,5}"
_MARKER = (
    rf"(?:{_NUMBERING}|\p{{Ll}}|[A-H])\)|(?:{_NUMBERING}|\p{{Ll}})\.|\((?:{_NUMBERING}|\p{{L}})\)"
    r"|\[(?:[ xX]|\d{1,3})\]|\d{1,2}(?:\.\d{1,2}){1,5}|[A-H]\.(?!\s+\p{Lu}\.)|#{1,6}|>+|[-–—*+]"
)
_BULLET = r"(?=[\p{So}•◦‣·・①-⑳])(?>\X)|\d{1,3}、|（\d{1,3}）"  # these need no space after them
_MARKERS = regex.compile(
    rf"(?:[\s\p{{Cf}}]*+(?:(?:{_MARKER})\s++|(?![♪♫°℃№©®])(?:{_BULLET})\s*+|"
    r"[-–—](?=[\p{L}--\p{Ll}])))"
    r"{1,4}(?=\S)",
    regex.V1,
)
_MOVABLE = r"\[X\d{1,6}X\]|\{\w{1,64}\}|%\d\$s"  # placeholders with a number or a name
# Pairs that are written without tags: Markdown's, BBCode's, escaped quotation marks, a
# <name to fill in>, subtitles' styles, placeholders that hug words as tags do, and music.
_INLINE_PAIR = regex.compile(
    r"(?<![\w*~])(?P<open>(?P<run>\*{1,3}+|__(?![a-z]+__)|~~))(?=[^\s*.]).{1,500}?"
    r"(?<=[^\s*])(?P<close>(?P=run))(?!\*)"
    r"|(?<!\w)(?P<open>_)(?=\p{L})[^_]{1,500}+(?<=\S)(?P<close>_)(?!\w)"
    r"|(?P<open>!?\[)[^\[\]]{1,500}+"
    r"(?P<close>\]\((?:[^()\s]|\([^()\s]*+\)){0,2000}+(?: \"[^\"]*+\")?\)|\]\[[\w -]{0,80}+\])"
    r"|(?P<open>\[(?P<code>[a-z]{1,8})(?:=[^\]]{1,200}+)?\]).{1,500}?(?P<close>\[/(?P=code)\])"
    r"|(?P<open>&(?:quot|[lb]dquo|laquo);).{1,500}?(?P<close>&(?:quot|[rl]dquo|raquo);)"
    r"|(?<![\w<%])(?P<open><)\p{L}++(?: \p{L}++){1,5}(?P<close>>)"
    r"|(?P<open>\{\\(?P<style>[ibus])1\}).{0,500}?(?P<close>\{\\(?P=style)0\})"
    rf"|(?<![\w\]}}{{$%#])(?P<open>{_MOVABLE})\p{{L}}[^\[\]{{}}%]{{0,500}}+(?<=\p{{L}})"
    rf"(?P<close>{_MOVABLE})(?![\w\[{{])"
    r"|(?P<open>%s)(?<=^[^%]*%s)\p{Lu}\p{Ll}[^%]{0,500}+(?<=\p{L})(?P<close>%s)(?!\w|[^%]*+%)"
    r"|(?P<open>[♪♫] ?)[^♪♫]{1,500}?(?P<close> ?[♪♫])"
)
# Matched from the end: the dots of "Open...", the value of "Size: %d", and a heading's anchor.
_TAIL = regex.compile(
    r"(?r)(?<=[\p{L})])(?: ?\.{3}| ?…"
    r"| ?: (?:%[\w$().]{1,40}|\$?\{[\w.{}]{0,40}\})| \{#[\w-]{1,80}\})"
)
_LAST_NUMBER = regex.compile(r"(?r)(?<![\d.])\d{1,2}\.\d{1,2}\s+")
_LONGEST_VALUE = 40  # characters
_VALUED_TAG = regex.compile(r"<(?P<name>[A-Za-z-]{1,20})=[^<>]{1,200}+>")  # as in game engines
_STYLE_CODE = regex.compile(r"\{\\[^{}]{1,100}\}")
_MAY_HAVE_FRAME = regex.compile(
    r"[*_~♪♫]|\][(\[]|\[/|(?:[\]}]|[$%]s)\p{L}|&\w{4,5};"
    rf"|{cells.SIGN}|{access_keys.SIGN.pattern}|{icu.ARGUMENT.pattern}"
)
_DEEPEST_PAIRS = 3


def has_frame(line: Line) -> bool:
    """Whether it may have more than white space at its ends."""
    text = line.text
    return bool(_MAY_HAVE_FRAME.search(text) or _MARKERS.match(text) or _TAIL.match(text.rstrip()))


def leading_marker(text: str) -> str:
    """Its list marker with the space after it, if it has one."""
    marker = _MARKERS.match(text)
    return marker[0] if marker and not _LAST_NUMBER.match(marker[0]) else ""  # or is it 2.5 kg?


def starts_with_tail(frame: str) -> bool:
    """Whether the frame after a line is part of its sentence, as the dots of "Open..." are."""
    return frame.lstrip(" ").startswith(("...", "…", ": "))


def take_frame(
    layout: Layout,
    *,
    target: str,
    is_word: TextTest,
    is_value: TextTest,
    whole: Collection[str] = (),
) -> Layout:
    """Returns a layout whose lines are only the text to translate.

    `is_word` knows the source language, and `is_value` says if a text starts as "2.5 million" does.
    Lines whose text is in `whole` lose only their indents.
    """
    lines: list[Line] = []
    frame = ""
    for line in (each if each.text in whole else _with_word_codes(each) for each in layout.lines):
        frame += line.before
        is_framed = has_frame(line) and line.text not in whole
        if not is_framed and line.text == line.text.strip():
            lines.append(replace(line, before=frame) if frame != line.before else line)
            frame = ""
        elif line.text in whole:
            before, body, after = _without_indent(line)
            lines.append(Line.of(frame + raw_of(before), body))
            frame = raw_of(after)
        elif line.marks or line.text.strip(" \t\r\u200b\ufeff"):
            is_icu = is_framed and icu.ARGUMENT.search(line.text)
            for part in (
                _parts(line.pieces, target, is_value) if is_framed else _trimmed(line.pieces)
            ):
                if isinstance(part, str):
                    frame += part
                else:
                    lines.append(_cell(frame, part, is_word) if is_framed else Line.of(frame, part))
                    if is_icu:
                        lines[-1] = replace(lines[-1], is_icu=True)
                    frame = ""
    return replace(layout, lines=lines, after=frame + layout.after)


def _with_word_codes(line: Line) -> Line:
    pieces = with_stand_ins(line.pieces) if line.marks else line.pieces
    return line if pieces is line.pieces else Line.of(line.before, pieces)


def _without_indent(line: Line) -> tuple[list[Piece], list[Piece], list[Piece]]:
    """The white space before its first word or tag, the rest, and the white space after that."""
    text = line.text
    before, body, after = split_pieces(
        line.pieces, [len(text) - len(text.lstrip()), len(text.rstrip())]
    )
    while any(piece.kind != Kind.TEXT for piece in before):
        body.insert(0, before.pop())
    while any(piece.kind != Kind.TEXT for piece in after):
        body.append(after.pop(0))
    return before, body, after


def _parts(pieces: Sequence[Piece], target: str, is_value: TextTest) -> Iterator[Part]:
    for message in icu.expand(pieces, target):
        for cell in [message] if isinstance(message, str) else _cells(message):
            yield from ([cell] if isinstance(cell, str) else _trimmed(_with_pairs(cell), is_value))


def _cells(pieces: Sequence[Piece]) -> Iterator[Part]:
    breaks = cells.cell_breaks(text_of(pieces))
    for index, part in enumerate(split_pieces(pieces, [end for span in breaks for end in span])):
        yield raw_of(part) if index % 2 else part


def _trimmed(pieces: Sequence[Piece], is_value: TextTest | None = None) -> Iterator[Part]:
    """Takes only white space, unless there is a test to tell markers from values with."""
    text = text_of(pieces)
    marker = _MARKERS.match(text) if is_value else None
    if is_value and marker and (number := _LAST_NUMBER.match(text, 0, marker.end())):
        rest = text[number.start() : number.start() + _LONGEST_VALUE]
        if starts_with_measure(rest) or is_value(rest):
            marker = _MARKERS.match(text, 0, number.start() + 1)
    start = marker.end() if marker else len(text) - len(text.lstrip())
    end = max(start, len(text.rstrip()))
    if is_value and (tail := _TAIL.match(text, start, end)):
        end = tail.start()
    before, body, after = split_pieces(pieces, [start, end])
    if start == end:
        yield raw_of(pieces)
        return
    # A tag at an end stays with the text, where it can be paired.
    while before and before[-1].kind != Kind.TEXT:
        body.insert(0, before.pop())
    while after and after[0].kind != Kind.TEXT:
        body.append(after.pop(0))
    yield from (raw_of(before), body, raw_of(after))


def _cell(before: str, pieces: Sequence[Piece], is_word: TextTest) -> Line:
    return Line.of(before, *access_keys.take_access_key(pieces, is_word))


def _with_pairs(pieces: Sequence[Piece]) -> Sequence[Piece]:
    """Turns the marks of each pair into tags."""
    for _ in range(_DEEPEST_PAIRS):
        marks = [
            (match.span(end), kind, match["open"])
            for match in _INLINE_PAIR.finditer(text_of(pieces))
            for end, kind in (("open", Kind.OPEN), ("close", Kind.CLOSE))
        ]
        if not marks:
            break
        pieces = _as_tags(pieces, marks)
    valued = _VALUED_TAG.finditer(text_of(pieces))
    pieces = _as_tags(pieces, [(tag.span(), Kind.OPEN, tag["name"].lower()) for tag in valued])
    codes = _STYLE_CODE.finditer(text_of(pieces))
    return _as_tags(pieces, [(code.span(), Kind.EMPTY, "") for code in codes])


def _as_tags(
    pieces: Sequence[Piece], marks: Iterable[tuple[tuple[int, int], Kind, str]]
) -> list[Piece]:
    marks = list(marks)
    parts = split_pieces(pieces, [end for span, *_ in marks for end in span])
    result = parts[0]
    for (_, kind, name), own, following in zip(marks, parts[1::2], parts[2::2], strict=True):
        # Tags that touch the mark come with it, but are not part of it.
        places = [i for i, piece in enumerate(own) if piece.kind == Kind.TEXT and piece.raw]
        mark = own[places[0] : places[-1] + 1] if places else []
        if mark and all(piece.kind == Kind.TEXT for piece in mark):
            own[places[0] : places[-1] + 1] = [Piece(kind, mark[0].start, raw_of(mark), "", name)]
        result += own + following
    return result
