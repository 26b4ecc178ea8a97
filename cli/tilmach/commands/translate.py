import sys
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
from tilmach_common.v1.common_pb2 import ModelRef
from tilmach_common.v1.translator_pb2 import FORMAT_HTML, Translation

Translate = Callable[..., list[Translation]]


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
) -> None:
    """Translate text, a line for a line, or a document with its structure."""
    from tilmach_formats.glossary import read_glossary
    from tilmach_formats.registry import FORMATS

    suffix = file.suffix.lower() if file else ""
    if out and (suffix not in FORMATS or out.exists() or not out.parent.is_dir()):
        raise InvalidInputError(
            f"--out must be a new file, and the input one of {' '.join(FORMATS)}"
        )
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
        if file and (out or suffix in FORMATS.keys() - {".txt"}):
            _translate_document(file, served, work, out)
        else:
            filter_lines(file, lambda lines: list(map(_result, work(lines.values()))))


def _translate_document(file: Path, served: ModelRef, work: Translate, out: Path | None) -> None:
    from tilmach_formats.document import Upload
    from tilmach_formats.registry import open_document

    with file.open("rb") as stream:
        data = stream.read(limits.MAX_FILE_BYTES + 1)
    document = open_document(
        Upload(str(file), data, served.source_language, served.target_language)
    )
    translations = work(document.segments, html=document.format == FORMAT_HTML)
    for warning in dict.fromkeys(w for each in translations for w in _warnings(each)):
        say(f"warning: {file}: {warning}")
    (out.write_bytes if out else sys.stdout.buffer.write)(document.write(translations))


def _result(translation: Translation) -> LineResult:
    return LineResult(translation.text, translation.status.message, list(_warnings(translation)))


def _warnings(translation: Translation) -> Iterable[str]:
    yield from (notice.message for notice in translation.notices)
    if translation.missing_services:
        yield f"translated without {', '.join(translation.missing_services)}"
