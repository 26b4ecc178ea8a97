"""Trains and serves on a synthetic corpus several times the size of the Uyghur one.

Each copy of the corpus swaps a share of the word types on both sides for new ones, so that
vocabulary, n-grams and phrase pairs keep growing as they would with real text.
"""

import argparse
import random
import time
from pathlib import Path

import psutil

import tilmach
from harness import data_option, read_part, train
from tilmach.serving.launch import running_server

SWAPPED_SHARE = 0.1
LETTERS = "بپتجچخدرزسشغقكگلمن"


def write_synthetic(data: Path, times: int, prefix: Path) -> None:
    pairs = read_part(data, "ug", "train").pairs
    words = sorted({word for pair in pairs for word in pair.source.split()})
    characters = sorted({c for pair in pairs for c in pair.target if "一" <= c <= "鿿"})
    sources, targets = [pair.source for pair in pairs], [pair.target for pair in pairs]
    for copy in range(1, times):
        rng = random.Random(copy)
        stem = "".join(rng.choices(LETTERS, k=2))
        new_words = {word: stem + word for word in words if rng.random() < SWAPPED_SHARE}
        chosen = [c for c in characters if rng.random() < SWAPPED_SHARE]
        shuffled = str.maketrans("".join(chosen), "".join(rng.sample(chosen, len(chosen))))
        sources += (" ".join(new_words.get(w, w) for w in pair.source.split()) for pair in pairs)
        targets += (pair.target.translate(shuffled) for pair in pairs)
    for tag, lines in (("ug", sources), ("zh", targets)):
        prefix.with_suffix(f".{tag}").write_text("\n".join(lines) + "\n", encoding="utf-8")


def report_serving(data: Path, model: Path) -> None:
    texts = [pair.source for pair in read_part(data, "ug", "test").pairs]
    started = time.perf_counter()
    with running_server(model) as (pid, address), tilmach.connect(address) as translator:
        ready = time.perf_counter()
        translator.translate_batch(texts)
        speed = len(texts) / (time.perf_counter() - ready)
        memory = sum(child.memory_full_info().pss for child in psutil.Process(pid).children())
    size = sum(path.stat().st_size for path in model.rglob("*"))
    print(
        f"{model}: {size / 2**20:.0f} MB, ready in {ready - started:.1f} s, "
        f"{speed:.1f} sentences/s, services hold {memory / 2**20:.0f} MB",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    data_option(parser)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--times", type=int, default=10)
    parser.add_argument("--model", type=Path, required=True, help="trained on the real corpus")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    text, large = arguments.work / "synthetic", arguments.work / "large"
    write_synthetic(arguments.data, arguments.times, text)
    print(f"{arguments.times} times: {train(arguments.data, 'ug', large, text=text)}", flush=True)
    for model in (arguments.model, large):
        report_serving(arguments.data, model)


if __name__ == "__main__":
    main()
