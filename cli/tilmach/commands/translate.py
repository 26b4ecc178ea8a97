import json
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from tilmach.commands.line_filter import LineResult, filter_lines
from tilmach.commands.options import EmbeddedModel, ServerAddress, Source, Target, open_translator
from tilmach_common import limits
from tilmach_common.console import say
from tilmach_common.errors import InvalidInputError
from tilmach_common.model.manifest import COMBINED
from tilmach_common.rpc.warnings import as_dict, kind_name, quality_of
from tilmach_common.v1.common_pb2 import STATUS_CODE_INVALID_ARGUMENT, ModelRef, Status
from tilmach_common.v1.translator_pb2 import (
    FORMAT_HTML,
    WARNING_KIND_MISSING_SERVICE,
    Translation,
    Warning,
)

Translate = Callable[..., list[Translation]]

_NOT_UTF8 = Status(code=STATUS_CODE_INVALID_ARGUMENT, message="the line is not UTF-8")
# JSON allows these in a string, but some readers would end a line at them.
_LINE_SEPARATORS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def translate(
    file: Annotated[
        Path | None,
        typer.Argument(help="Text, HTML, PO, XLIFF, SRT or docx. Standard input if absent or -."),
    ] = None,
    model: EmbeddedModel = None,
    server: ServerAddress = None,
    source: Source = "",
    target: Target = "",
    system: Annotated[
        str, typer.Option(metavar="NAME", help="One of the model's, such as stem, or their vote.")
    ] = COMBINED,
    glossary: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Terms to respect: TSV, CSV or xlsx.")
    ] = None,
    memory: Annotated[bool, typer.Option(help="Whether to use approved translations.")] = True,
    require_all_services: Annotated[
        bool, typer.Option("--require-all-services", help="Fail rather than do without one.")
    ] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A new file, in place of standard output.")
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print each line with its quality and warnings, as JSON.")
    ] = False,
    min_quality: Annotated[
        float,
        typer.Option(
            min=0, max=100, metavar="N", help="In PO or XLIFF, leave weaker segments out."
        ),
    ] = 0,
) -> None:
    """Translate text, a line for a line, or a document with its structure."""
    from tilmach_formats.glossary import read_glossary
    from tilmach_formats.registry import FORMATS

    suffix = file.suffix.lower() if file else ""
    if out and (suffix not in FORMATS or out.exists() or not out.parent.is_dir()):
        raise InvalidInputError(
            f"--out must be a new file, and the input one of {' '.join(FORMATS)}"
        )
    is_document = bool(out) or suffix in FORMATS.keys() - {".txt"}
    if as_json and is_document:
        raise InvalidInputError("--json is for lines of text, on standard output")
    if min_quality and not is_document:
        raise InvalidInputError("--min-quality is for PO and XLIFF files. For text, use --json.")
    if suffix == ".docx" and not out and sys.stdout.isatty():
        raise InvalidInputError("give --out for a Word document")
    with open_translator(model, server, source, target) as translator:
        served = translator.pair().model
        terms = (
            read_glossary(glossary, served.source_language, served.target_language)
            if glossary
            else ()
        )
        work = partial(
            translator.translate_batch,
            system=system,
            glossary={term.source: term.target for term in terms},
            ignore_memory=not memory,
            require_all_services=require_all_services,
        )
        if file and is_document:
            _translate_document(file, served, work, out=out, min_quality=min_quality)
        elif as_json:
            filter_lines(
                file,
                lambda lines: list(map(_as_json, work(lines.values()))),
                unreadable=_as_json(Translation(status=_NOT_UTF8)).text,
            )
        else:
            filter_lines(file, lambda lines: list(map(_as_text, work(lines.values()))))


def _translate_document(
    file: Path, served: ModelRef, work: Translate, *, out: Path | None, min_quality: float
) -> None:
    from tilmach_formats.document import Upload
    from tilmach_formats.registry import open_document

    with file.open("rb") as stream:
        data = stream.read(limits.MAX_FILE_BYTES + 1)
    document = open_document(
        Upload(str(file), data, served.source_language, served.target_language)
    )
    document.check_min_quality(min_quality)
    translations = work(
        document.segments, contexts=document.contexts, html=document.format == FORMAT_HTML
    )
    data = document.write(translations, min_quality)
    kept = [translations[index] for index in document.kept(translations, min_quality)]
    for remark in dict.fromkeys(remark for each in translations for remark in _remarks(each)):
        say(f"warning: {file}: {remark}")
    if kinds := Counter(kind_name(warning) for each in kept for warning in _about_words(each)):
        counts = ", ".join(f"{kind.replace('_', ' ')} {n:,}" for kind, n in kinds.most_common())
        doubtful = sum(bool(_about_words(each)) for each in kept)
        say(f"warning: {file}: {doubtful:,} of {len(kept):,} segments need a look: {counts}")
    if min_quality:
        weak = len(translations) - len(kept)
        say(f"{file}: {weak:,} of {len(translations):,} segments were left untranslated")
    (out.write_bytes if out else sys.stdout.buffer.write)(data)


def _as_text(translation: Translation) -> LineResult:
    """Warnings give places and not words, since standard error may go to a log."""
    places: dict[str, list[str]] = defaultdict(list)
    for warning in _about_words(translation):
        places[warning.message].append(f"{warning.start + 1}-{warning.end}")
    warnings = (f"characters {', '.join(spans)}: {message}" for message, spans in places.items())
    return LineResult(
        translation.text, translation.status.message, [*_remarks(translation), *warnings]
    )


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
    return LineResult(line, translation.status.message, list(_remarks(translation)))


def _about_words(translation: Translation) -> list[Warning]:
    return [w for w in translation.warnings if w.kind != WARNING_KIND_MISSING_SERVICE]


def _remarks(translation: Translation) -> Iterable[str]:
    yield from (notice.message for notice in translation.notices)
    if translation.missing_services:
        yield f"translated without {', '.join(translation.missing_services)}"
