import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from tilmach.commands.options import CORPUS_HELP, EmbeddedModel, ServerAddress, open_translator
from tilmach.console import step
from tilmach.corpus import read_corpus


def evaluate(
    test: Annotated[Path, typer.Option(metavar="CORPUS", help=f"The test set: {CORPUS_HELP}")],
    model: EmbeddedModel = None,
    server: ServerAddress = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not a table.")] = False,
) -> None:
    """Score each system and the vote against reference translations."""
    from tilmach.evaluation import score, translate_test_set
    from tilmach.training.cleaning import check_languages

    with open_translator(model, server) as translator:
        served = translator.languages()[0].model
        corpus = read_corpus(test, served.source_language, served.target_language)
        check_languages(corpus, served.source_language, served.target_language)
        with step(f"Translating {len(corpus.pairs):,} sentences"):
            outputs = translate_test_set(translator, corpus)
    evaluation = score(outputs, corpus, served.target_language)
    if as_json:
        print(json.dumps(asdict(evaluation), indent=2))
        return
    print(f"{'system':<12}{'BLEU':>7}{'chrF':>7}{'length':>8}")
    for name, scores in evaluation.systems.items():
        print(f"{name:<12}{scores.bleu:7.2f}{scores.chrf:7.2f}{scores.length_ratio:8.3f}")
    print(f"\nBLEU {evaluation.signatures['bleu']}\nchrF {evaluation.signatures['chrf']}")
