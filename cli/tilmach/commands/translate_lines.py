"""Translates plain text, a line for a line."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path

from tilmach.commands.line_filter import LineResult, filter_lines
from tilmach.commands.translate_files import about_words, remarks
from tilmach_common.console import say
from tilmach_common.rpc.warnings import as_dict, quality_of
from tilmach_common.text.cldr import find_locale
from tilmach_common.text.tags import canonical_tag
from tilmach_common.v1.common_pb2 import STATUS_CODE_INVALID_ARGUMENT, Status
from tilmach_common.v1.translator_pb2 import Translation
from tilmach_formats.document import UnknownFormatError
from tilmach_formats.registry import KINDS
from tilmach_formats.summary import Summary

_NOT_UTF8 = Status(code=STATUS_CODE_INVALID_ARGUMENT, message="the line is not UTF-8")
# JSON allows these in a string, but some readers would end a line at them.
_LINE_SEPARATORS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}
# How the files of a corpus are named, apart from by their language or by a number.
_PLAIN_SUFFIXES = frozenset(
    ("text", "src", "source", "in", "input", "raw", "tok", "train", "dev", "devtest", "test")
)


def check_plain_text(path: Path, source: str) -> None:
    """Refuses a file whose suffix may name a format, since its syntax would be translated too."""
    suffix = path.suffix.lower().removeprefix(".")
    language = canonical_tag(suffix)
    if suffix in _PLAIN_SUFFIXES or language in ("", canonical_tag(source)) or suffix.isdigit():
        return
    locale = find_locale(language) if language.isascii() and language.isalpha() else None
    if not locale or locale.language != source:  # eng for en
        raise UnknownFormatError(
            f"{path}: only these kinds of file are translated: {KINDS}. "
            "If it is plain text, give it on standard input."
        )


def translate_lines(
    path: Path | None,
    translate: Callable[[list[str]], list[Translation]],
    *,
    encoding: str,
    as_json: bool,
) -> None:
    """A file's run ends with a summary. On standard input, the command is a silent filter."""
    summary = Summary()

    def work(lines: dict[int, str]) -> list[LineResult]:
        translations = translate(list(lines.values()))
        for line, translation in zip(lines.values(), translations, strict=True):
            summary.count(line, translation)
        return list(map(_as_json if as_json else _as_text, translations))

    def finish(unreadable_lines: int) -> None:
        summary.skipped += Counter({"not readable": unreadable_lines})
        if path:
            say(f"{path}: {summary}")

    unreadable = _as_json(Translation(status=_NOT_UTF8)).text if as_json else ""
    filter_lines(path, work, unreadable=unreadable, encoding=encoding, finish=finish)


def _as_text(translation: Translation) -> LineResult:
    """Warnings give places and not words, since standard error may go to a log."""
    places: dict[str, list[str]] = defaultdict(list)
    for warning in about_words(translation):
        places[warning.message].append(f"{warning.start + 1}-{warning.end}")
    warnings = (f"characters {', '.join(spans)}: {message}" for message, spans in places.items())
    line = translation.text.replace("\n", " ")  # the memory may have a translation of several
    return LineResult(line, translation.status.message, [*remarks(translation), *warnings])


def _as_json(translation: Translation) -> LineResult:
    fields: dict[str, object] = {
        "text": translation.text,
        "quality": quality_of(translation),
        "warnings": list(map(as_dict, translation.warnings)),
        "approved": translation.approved,
    }
    if translation.status.code:
        fields["error"] = translation.status.message
    line = json.dumps(fields, ensure_ascii=False).translate(_LINE_SEPARATORS)
    return LineResult(line, translation.status.message, list(remarks(translation)))
