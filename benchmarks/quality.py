"""Trains each pair several times, and scores the test sets. Models that exist are used again."""

import argparse
import statistics
from collections.abc import Iterable
from pathlib import Path

import tilmach
from harness import LANGUAGES, data_option, print_table, read_part, train
from tilmach.serving.launch import running_server
from tilmach_common.model.manifest import COMBINED
from tilmach_training.evaluation.outputs import by_system, translate_test_set
from tilmach_training.evaluation.scores import Scores, score

Run = dict[str, Scores]
COMPARED_SENTENCES = 200


def evaluate(data: Path, language: str, model: Path, part: str) -> Run:
    """Translates through gRPC, and checks that the embedded mode agrees."""
    test = read_part(data, language, part)
    with running_server(model) as (_, address), tilmach.connect(address) as remote:
        outputs = by_system(remote, translate_test_set(remote, test))
    if part == "test":
        with tilmach.load(model) as embedded:
            sources = [pair.source for pair in test.pairs[:COMPARED_SENTENCES]]
            texts = [each.text for each in embedded.translate_batch(sources, ignore_memory=True)]
        if texts != outputs[COMBINED][:COMPARED_SENTENCES]:
            raise SystemExit("gRPC and embedded output differ")
    return score(outputs, [pair.target for pair in test.pairs], "zh", ter=False).systems


def spread(values: Iterable[float | None]) -> str:
    numbers = [value for value in values if value is not None]
    deviation = f" ± {statistics.stdev(numbers):.2f}" if len(numbers) > 1 else ""
    return f"{statistics.mean(numbers):.2f}{deviation}"


def report(tests: list[Run], flores: list[Run]) -> None:
    print_table(
        ["system", "test BLEU", "word BLEU", "chrF", "flores BLEU"],
        [
            [
                name,
                spread(run[name].bleu for run in tests),
                spread(run[name].word_bleu for run in tests),
                spread(run[name].chrf for run in tests),
                spread(run[name].bleu for run in flores),
            ]
            for name in sorted(tests[0], key=lambda name: tests[0][name].bleu)
        ],
    )
    gains = []
    for number, run in enumerate(tests, 1):
        best = max(run.keys() - {COMBINED}, key=lambda name: run[name].bleu)
        gains.append(run[COMBINED].bleu - run[best].bleu)
        print(
            f"run {number}: the vote is {gains[-1]:+.2f} over {best}, p = {run[best].p_value:.3f}"
        )
    print(f"mean gain {spread(gains)}\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    data_option(parser)
    parser.add_argument("--out", type=Path, required=True, help="where the models are kept")
    parser.add_argument("--languages", nargs="+", default=LANGUAGES, choices=LANGUAGES)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--unsupervised", action="store_true", help="train without --morphology")
    arguments = parser.parse_args()
    data, kind = arguments.data, "unsupervised-" * arguments.unsupervised
    for language in arguments.languages:
        models = [arguments.out / f"{language}-{kind}{run + 1}" for run in range(arguments.runs)]
        for model in models:
            if not model.exists():
                cost = train(data, language, model, gold=not arguments.unsupervised)
                size = sum(path.stat().st_size for path in model.rglob("*")) / 2**20
                print(f"{model.name}: {cost}; the model is {size:.0f} MB", flush=True)
        print(f"\n{language}-zh\n")
        report(
            *([evaluate(data, language, m, part) for m in models] for part in ("test", "flores"))
        )


if __name__ == "__main__":
    main()
