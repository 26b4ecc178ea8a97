"""Adds a neural part to each pair's model, and compares the two versions on the test set."""

import argparse
import statistics
import time
from collections.abc import Sequence
from pathlib import Path

import tilmach
from harness import LANGUAGES, data_option, device_name, print_table, read_part, train
from tilmach_common.model.manifest import COMBINED, LM, Manifest
from tilmach_common.model.system import SEQ2SEQ
from tilmach_formats.corpus import Corpus
from tilmach_training.evaluation.error_analysis import analyse
from tilmach_training.evaluation.outputs import Outputs, by_system, translate_test_set
from tilmach_training.evaluation.scores import score

OPTIONS = {LM: ["--lm=tcn"], SEQ2SEQ: ["--seq2seq"]}
TIMED_SENTENCES = 64


def outputs(model: Path, test: Corpus) -> Outputs:
    with tilmach.load(model) as translator:
        return by_system(translator, translate_test_set(translator, test))


def speed(model: Path, system: str, texts: Sequence[str]) -> list[str]:
    with tilmach.load(model) as translator:
        latencies = []
        for text in texts[: len(texts) // 2]:
            started = time.perf_counter()
            translator.translate(text, system=system)
            latencies.append(1000 * (time.perf_counter() - started))
        started = time.perf_counter()
        translator.translate_batch(texts, system=system)
        rate = len(texts) / (time.perf_counter() - started)
    return [f"{rate:.1f}", f"{statistics.median(latencies):.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to `train`.")
    data_option(parser)
    parser.add_argument("--part", required=True, choices=OPTIONS)
    parser.add_argument("--out", type=Path, required=True, help="models there are used again")
    parser.add_argument("--languages", nargs="+", default=LANGUAGES, choices=LANGUAGES)
    parser.add_argument("--only", choices=("quality", "speed"))
    arguments, options = parser.parse_known_args()
    data, part = arguments.data, arguments.part
    for language in arguments.languages:
        old, new = (arguments.out / f"{language}-{name}" for name in ("1", part))
        if not old.exists():
            train(data, language, old)
        if not new.exists():
            more = [f"--from={old}", *OPTIONS[part], *options]
            print(f"{new.name}: {train(data, language, new, *more, gold=False)}")
        test = read_part(data, language, "test")
        runs = {"the phrase-based vote": (old, COMBINED), COMBINED: (new, COMBINED)}
        if part == SEQ2SEQ:
            runs = {"the attention model alone": (new, SEQ2SEQ)} | runs
        print(f"\n{language}-zh on {device_name()}\n")
        if arguments.only != "speed":
            by_model = {model: outputs(model, test) for model in (old, new)}
            texts = {name: by_model[model][system] for name, (model, system) in runs.items()}
            header, *rows = score(texts, [p.target for p in test.pairs], "zh", ter=False).table()
            print_table(header, rows)
            if part == SEQ2SEQ:
                header, *rows = analyse(
                    new, Manifest.load(new).systems[SEQ2SEQ], test.pairs
                ).table()
                print_table(header, rows)
        if arguments.only != "quality":
            sample = [pair.source for pair in test.pairs[:: len(test.pairs) // TIMED_SENTENCES]]
            rows = [[name, *speed(*run, sample)] for name, run in runs.items()]
            print_table(["system", "sentences a second", "median ms for one"], rows)


if __name__ == "__main__":
    main()
