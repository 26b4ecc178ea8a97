"""Measures what learning costs: its time, and the quality and speed of other translations.

Times are of the CPU, in one process. Pairs past the unrelated corpus's own are made by joining two.
"""

import argparse
import random
import tempfile
import time
from pathlib import Path

import tilmach
from harness import print_table
from tilmach_common.model.manifest import Manifest
from tilmach_formats.corpus import read_corpus
from tilmach_training.evaluation.metrics import bleu_metric

ONE_BY_ONE = 200  # sentences


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, required=True)
    parser.add_argument("--test", type=Path, required=True)
    parser.add_argument("--unrelated", type=Path, required=True, help="a corpus to learn")
    parser.add_argument("--pairs", type=int, nargs="+", default=[5_000, 100_000])
    arguments = parser.parse_args()
    manifest = Manifest.load(arguments.model)
    languages = manifest.source_language, manifest.target_language
    test = read_corpus(arguments.test, *languages).pairs
    sources = [pair.source for pair in test]
    metric = bleu_metric(manifest.target_language, [pair.target for pair in test])
    real = {pair.source: pair.target for pair in read_corpus(arguments.unrelated, *languages).pairs}
    unrelated = _extended([*real.items()], max(arguments.pairs))

    rows, done = [], 0
    with (
        tempfile.TemporaryDirectory() as state,
        tilmach.load(arguments.model, state=state) as translator,
    ):
        translator.translate_batch(sources, include_near_matches=True)  # fills the caches
        for count in (0, *arguments.pairs):
            started = time.process_time()
            translator.learn(unrelated[done:count])
            learnt = time.process_time()
            texts = [reply.text for reply in translator.translate_batch(sources)]
            speed = len(sources) / (time.process_time() - learnt)
            rate = f"{(count - done) / (learnt - started):,.0f}" if count else ""
            bleu = metric.corpus_score(texts, None).score
            rows.append([f"{count:,}", rate, f"{bleu:.2f}", f"{speed:.1f}"])
            done = count
        print_table(["learnt pairs", "learnt a second", "BLEU", "translated a second"], rows)

        translating = learning = 0.0
        for pair in test[:ONE_BY_ONE]:
            started = time.process_time()
            translator.translate(pair.source)
            translated = time.process_time()
            translator.learn([(pair.source, pair.target)])
            translating += translated - started
            learning += time.process_time() - translated
        times = [
            f"{1000 * seconds / len(test[:ONE_BY_ONE]):.1f}" for seconds in (translating, learning)
        ]
        print_table(["ms to translate one sentence", "to learn it"], [times])


def _extended(pairs: list[tuple[str, str]], count: int) -> list[tuple[str, str]]:
    rng = random.Random(0)
    rng.shuffle(pairs)
    joined = (rng.sample(pairs, 2) for _ in range(count - len(pairs)))
    return pairs + [(f"{a[0]} {b[0]}", f"{a[1]} {b[1]}") for a, b in joined]


if __name__ == "__main__":
    main()
