import json
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from tilmach import client
from tilmach.commands.options import (
    CORPUS_HELP,
    EmbeddedModel,
    Encoding,
    ServerAddress,
    Source,
    Target,
    open_translator,
)
from tilmach_common.console import say, step
from tilmach_common.errors import InvalidInputError
from tilmach_common.model.manifest import Manifest, direction_for
from tilmach_common.model.system import SEQ2SEQ
from tilmach_common.v1.common_pb2 import ModelRef

_SIGNATURE_TITLES = {"bleu": "BLEU", "chrf": "chrF", "ter": "TER", "word_bleu": "word BLEU"}


def evaluate(
    test: Annotated[Path, typer.Option(metavar="CORPUS", help=f"The test set: {CORPUS_HELP}")],
    model: EmbeddedModel = None,
    server: ServerAddress = None,
    source: Source = "",
    target: Target = "",
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not a table.")] = False,
    report: Annotated[
        Path | None,
        typer.Option(metavar="FILE.html", help="Also write a page of charts and examples."),
    ] = None,
    ter: Annotated[bool, typer.Option(help="Whether to compute TER, which is slow.")] = True,
    encoding: Encoding = "",
    post_edit: Annotated[
        bool,
        typer.Option(
            "--post-edit", help="Learn each reference after its sentence. Stores nothing."
        ),
    ] = False,
) -> None:
    """Score each system and the vote against reference translations."""
    from tilmach_formats.corpus import check_languages, read_corpus
    from tilmach_training.evaluation.outputs import by_system, translate_test_set
    from tilmach_training.evaluation.report import render_report
    from tilmach_training.evaluation.scores import score
    from tilmach_training.evaluation.trust import assess

    if post_edit:
        if server or not model or report:
            raise InvalidInputError("--post-edit needs --model, and takes no --server or --report")
        _post_edit(
            test,
            model,
            ModelRef(source_language=source, target_language=target),
            encoding,
            as_json=as_json,
        )
        return
    if report:
        _check_report_path(report)
    with open_translator(model, server, source, target) as translator:
        served = translator.pair().model
        corpus = read_corpus(test, served.source_language, served.target_language, encoding)
        check_languages(corpus, served.source_language, served.target_language)
        with step(f"Translating {len(corpus.pairs):,} sentences"):
            translations = translate_test_set(translator, corpus)
        outputs = by_system(translator, translations)
    with step("Scoring"):
        references = [pair.target for pair in corpus.pairs]
        evaluation = score(outputs, references, served.target_language, ter)
        trust = assess(translations, [pair.source for pair in corpus.pairs], references)
    findings = None
    model = model and direction_for(model, source, target)
    if model and (attention_models := Manifest.load(model).of_engine(SEQ2SEQ)):
        from tilmach_training.evaluation.error_analysis import analyse

        with step("Analysing the attention model"):
            findings = analyse(model, attention_models[0], corpus.pairs)
    if as_json:
        errors = {"error_analysis": list(map(asdict, findings.errors))} if findings else {}
        print(json.dumps(asdict(evaluation) | asdict(trust) | errors, indent=2))
    else:
        _print_table(evaluation.table())
        _print_table(trust.table())
        print(trust.quality_line(), end="\n\n")
        if findings:
            _print_table(findings.table())
        for name, signature in evaluation.signatures.items():
            print(_SIGNATURE_TITLES.get(name, name), signature)
    if report:
        page = render_report(evaluation, outputs, corpus, served, findings)
        report.write_text(page, encoding="utf-8")
        say(f"The report is in {report}")


def _post_edit(test: Path, model: Path, wanted: ModelRef, encoding: str, *, as_json: bool) -> None:
    from tilmach_formats.corpus import check_languages, read_corpus
    from tilmach_training.evaluation.post_editing import PostEditing

    source, target = wanted.source_language, wanted.target_language
    with (
        tempfile.TemporaryDirectory() as state,
        client.load(model, source=source, target=target, state=state) as translator,
    ):
        served = translator.pair().model
        corpus = read_corpus(test, served.source_language, served.target_language, encoding)
        check_languages(corpus, served.source_language, served.target_language)
        with step(f"Translating and learning {len(corpus.pairs):,} sentences") as progress:
            result = PostEditing.simulate(translator, corpus, progress)
    if as_json:
        print(json.dumps(asdict(result), indent=2))
    else:
        _print_table(result.table())
        print(*result.plot(), sep="\n")


def _check_report_path(report: Path) -> None:
    """Before the long work. The ending keeps a slip from overwriting the test set."""
    if report.suffix.lower() not in (".html", ".htm") or report.is_dir():
        raise InvalidInputError(f"--report needs a file name that ends in .html, not {report}")
    if not report.parent.is_dir():
        raise InvalidInputError(f"cannot write {report}: there is no folder {report.parent}")


def _print_table(rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) + 2 for column in zip(*rows, strict=True)]
    for name, *cells in rows:
        print((name.ljust(widths[0]) + "".join(map(str.rjust, cells, widths[1:]))).rstrip())
    print()
