"""`tilmach moses`, `import` and `export`."""

import contextlib
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Annotated

import typer

from tilmach.commands.line_filter import LineResult, filter_lines
from tilmach.commands.options import Model
from tilmach.commands.output import write_standard_output
from tilmach_common.console import say, step
from tilmach_common.errors import InvalidInputError
from tilmach_common.model.manifest import Manifest
from tilmach_common.model.system import PHRASE_BASED, System

# Moses's flags take any number of values, so the command parses them itself.
RAW_ARGUMENTS = {"allow_extra_args": True, "ignore_unknown_options": True}
_BYTES = "latin-1"  # reads each byte as one character


def moses(context: typer.Context) -> None:
    """Decode tokenised text as Moses does.

    tilmach moses -f moses.ini [Moses's flags]

    In place of -f, --model FOLDER [--system NAME] uses a trained or imported model, which
    loads at once. Flags: -i, -n-best-list FILE N [distinct], -s, -b, -dl, -search-algorithm,
    -cube-pruning-pop-limit, -ttable-limit, -threads, -t, -print-alignment-info, -du,
    -mark-unknown, -xml-input MODE, -mp, -mbr, -max-phrase-length, -weight-overwrite,
    -show-weights, -v. See docs/moses.md.
    """
    from tilmach_decoder.moses.byte_text import from_bytes, to_bytes
    from tilmach_decoder.moses.job import Job

    started = time.perf_counter()
    job = Job.from_arguments(context.args)
    options = job.options
    if options.show_weights:
        write_standard_output(to_bytes("".join(f"{line}\n" for line in job.weight_lines())))
        return
    with contextlib.ExitStack() as stack:
        nbest = sys.stdout.buffer if options.nbest_file == "-" else None
        if options.nbest_file and not nbest:
            nbest = stack.enter_context(Path(options.nbest_file).open("wb"))
        runner = job.load()
        if options.verbose:
            say(f"Loaded the model in {time.perf_counter() - started:.3f} seconds")
        threads = ThreadPoolExecutor(options.threads)
        stack.callback(threads.shutdown, cancel_futures=True)

        def decode_line(number: int, line: str) -> tuple[LineResult, str]:
            if job.reads_bytes:
                line = from_bytes(line.encode(_BYTES)).removeprefix("\ufeff")
            try:
                decoded = runner.decode(line)
            except InvalidInputError as error:
                return LineResult("", str(error)), ""
            if options.verbose:
                say(f"Line {number - 1}: total={decoded.score:.3f}")
            entries = "".join(f"{number - 1} ||| {entry}\n" for entry in decoded.nbest)
            return LineResult(decoded.best), entries

        def decode_lines(lines: dict[int, str]) -> list[LineResult]:
            jobs = [threads.submit(decode_line, *numbered) for numbered in lines.items()]
            wait(jobs)  # waking for each result would take a core from the workers
            results = [job.result() for job in jobs]
            if nbest:
                nbest.writelines(to_bytes(entries) for _, entries in results)
                nbest.flush()
            return [result for result, _ in results]

        source = Path(options.input_file) if options.input_file else None
        # As in Moses, an n-best list on standard output takes the translations' place.
        filter_lines(
            source,
            decode_lines,
            show=options.nbest_file != "-",
            encoding=_BYTES if job.reads_bytes else "",
        )


def import_moses(
    config: Annotated[Path, typer.Option("-f", "--config", metavar="FILE", help="The moses.ini.")],
    source: Annotated[str, typer.Option(metavar="CODE", help="Source language.")],
    target: Annotated[str, typer.Option(metavar="CODE", help="Target language.")],
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="The new model.")],
    encoding: Annotated[
        str, typer.Option(metavar="NAME", help="Of the tables and language models.")
    ] = "utf-8",
) -> None:
    """Convert a Moses model to our binary form, for `moses --model` and `serve decoder`."""
    from tilmach_common.text.encodings import encoding_named
    from tilmach_common.text.languages import get_language
    from tilmach_decoder import decoder
    from tilmach_decoder.moses.conversion import SYSTEM, ImportedModel, TextModel
    from tilmach_decoder.moses.job import read_config
    from tilmach_training.steps.workspace import Workspace, check_replaceable

    manifest = Manifest(
        source_language=get_language(source).tag,
        target_language=get_language(target).tag,
        systems={SYSTEM: System(SYSTEM, PHRASE_BASED, reads="word")},
        base_granularity="word",
    )
    encoding = encoding_named(encoding) or "utf-8"
    check_replaceable(out)
    model_config, options = read_config(config, {})
    settings = decoder.DecoderSettings(model_config.weights, options.search | {"distinct": True})
    with step("Reading the Moses model"):
        model = ImportedModel(
            TextModel(model_config, options.max_phrase_length), model_config, encoding
        )
    with Workspace.open(out, fingerprint=None) as workspace:
        workspace.build(workspace.model / decoder.LANGUAGE_MODEL_FOLDER, model.save_language_model)
        workspace.build(workspace.model / decoder.table_folder(SYSTEM), model.save_table)
        workspace.build(workspace.model / decoder.settings_folder(SYSTEM), settings.save)
        workspace.publish(manifest)
    say(f"The model is in {out}, and its system is called {SYSTEM}")
    if model.undecodable:
        say(
            f"warning: bytes that are not {encoding.upper()} are written as \\xNN "
            f"(tokens affected: {model.undecodable:,})"
        )
    if flags := options.flags_for_each_run():
        say(
            f"warning: the model does not keep {', '.join(flags)}. Give these flags to "
            "`tilmach moses --model`. The decoder service does not apply them."
        )


def export(
    model: Model,
    system: Annotated[str, typer.Option(metavar="NAME", help="word, stem or morpheme.")],
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="A new or empty folder.")],
) -> None:
    """Write one system as files that Moses and Moses2 load."""
    from tilmach_decoder.decoder import check_for_moses
    from tilmach_decoder.moses import conversion

    check_for_moses(model, system)
    if out.exists() and not (out.is_dir() and not any(out.iterdir())):
        raise InvalidInputError(f"{out} is not empty. Choose another --out.")
    out.mkdir(parents=True, exist_ok=True)
    with step(f"Exporting the {system} system"), tempfile.TemporaryDirectory(dir=out) as pending:
        conversion.export(model, system, Path(pending))
        for path in Path(pending).iterdir():
            path.rename(out / path.name)
