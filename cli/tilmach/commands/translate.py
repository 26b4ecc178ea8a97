import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from tilmach.commands.options import (
    EmbeddedModel,
    Encoding,
    MemoryName,
    ServerAddress,
    Source,
    State,
    Target,
    open_translator,
    resumable,
    served_languages,
)
from tilmach.commands.output import check_new_file, standard_output
from tilmach.commands.recognize import Subtitles, SubtitlesOption
from tilmach_common.console import say
from tilmach_common.errors import InvalidInputError
from tilmach_common.media import RECOGNIZED_SUFFIXES
from tilmach_common.model.manifest import COMBINED
from tilmach_common.text.encodings import encoding_named
from tilmach_common.v1.translator_pb2 import Translation

_BINARY_SUFFIXES = (".docx", ".xlsx", ".pptx")


def translate(
    file: Annotated[
        Path | None,
        typer.Argument(
            help="Text, HTML, Markdown, docx, xlsx, pptx, CSV, PO, XLIFF, JSON, YAML, Android XML, "
            ".properties, SRT or WebVTT; a PDF file, picture or recording; or a folder of them. "
            "Standard input if absent or -."
        ),
    ] = None,
    model: EmbeddedModel = None,
    server: ServerAddress = None,
    source: Source = "",
    target: Target = "",
    system: Annotated[
        str, typer.Option(metavar="NAME", help="One of the model's, such as stem, or their vote.")
    ] = COMBINED,
    glossary: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Terms to respect: TSV, CSV, xlsx or TBX.")
    ] = None,
    memory: Annotated[bool, typer.Option(help="Whether to use approved translations.")] = True,
    memory_name: MemoryName = "",
    state: State = None,
    require_all_services: Annotated[
        bool, typer.Option("--require-all-services", help="Fail rather than do without one.")
    ] = False,
    out: Annotated[
        Path | None,
        typer.Option(metavar="PATH", help="A new file, in place of standard output, or a folder."),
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
    subtitles: SubtitlesOption = None,
    encoding: Encoding = "",
) -> None:
    """Translate text, a line for a line, or documents with their structure."""
    from tilmach.commands.recognizing import FileRecognizer, output_suffix, read_terms, spoken_terms
    from tilmach.commands.translate_files import FileTranslator, read_document
    from tilmach.commands.translate_lines import check_plain_text, translate_lines
    from tilmach_formats.registry import FORMATS

    file = None if file == Path("-") else file
    is_folder = bool(file and file.is_dir())
    suffix = file.suffix.lower() if file and not is_folder else ""
    is_recognized = suffix in RECOGNIZED_SUFFIXES
    is_document = bool(out) or is_recognized or suffix in FORMATS.keys() - {".txt"}
    _check_output(file, out)
    encoding_named(encoding)
    if out and not is_folder and not is_recognized:
        text = FORMATS[".txt"]
        if (named := FORMATS.get(out.suffix.lower())) and named != FORMATS.get(suffix, text):
            say(f"warning: {out} will have the format of {file}: files are not converted")
    if as_json and is_document:
        raise InvalidInputError("--json is for lines of text, on standard output")
    if min_quality and not is_document:
        raise InvalidInputError("--min-quality is for PO and XLIFF files. For text, use --json.")
    if min_quality and system not in ("", COMBINED):
        raise InvalidInputError("--min-quality needs the vote: one --system has no quality score")
    # Before the model is loaded, so that a bad file is refused at once.
    served = served_languages(model, server, source, target)
    terms = read_terms(glossary, served)
    recognizer = FileRecognizer(model, server, served, memory_name, spoken_terms(terms))
    document = None
    if file and is_recognized:
        wanted = output_suffix(file, out, subtitles)
        document = recognizer.read(file).document(wanted)
    elif file and not is_folder:
        if suffix not in FORMATS:
            check_plain_text(file, served.source_language)
        if is_document:
            document = read_document(
                file, served, encoding, suffix if suffix in FORMATS else ".txt"
            )
    with open_translator(model, server, source, target, memory_name, state) as translator:
        work: Callable[..., list[Translation]] = partial(
            translator.translate_batch,
            system=system,
            ignore_memory=not memory,
            require_all_services=require_all_services,
        )
        if glossary:
            from tilmach.commands.term_batches import with_glossary

            work = with_glossary(work, terms, served.source_language)
        files = FileTranslator(
            work, served, recognizer, subtitles or Subtitles.SRT, encoding, min_quality
        )
        if file and out and is_folder:
            with resumable():
                files.folder(file, out)
        elif file and document:
            files.file(file, document, out)
        else:
            translate_lines(file, work, encoding=encoding, as_json=as_json)


def _check_output(file: Path | None, out: Path | None) -> None:
    if file and file.is_dir():
        if not out or out.is_file() or file.resolve().is_relative_to(out.resolve()):
            raise InvalidInputError(f"{file} is a folder: give --out, another folder beside it")
    elif out:
        if not file:
            raise InvalidInputError("--out is for a file or a folder, not for standard input")
        check_new_file(out)
    elif file and file.suffix.lower() in _BINARY_SUFFIXES and os.isatty(standard_output()):
        raise InvalidInputError(f"give --out for a {file.suffix} file")
