"""Trains on each corpus, then scores the test sets through gRPC and in one process."""

import argparse
from pathlib import Path

import tilmach
from harness import LANGUAGES, corpus, data_option, train
from tilmach.corpus import read_corpus
from tilmach.evaluation import score, translate_test_set
from tilmach.serving.launch import running_server


def report(data: Path, language: str, model: Path) -> None:
    test, flores = (
        read_corpus(corpus(data, language, part), language, "zh") for part in ("test", "flores")
    )
    with running_server(model) as (_, address), tilmach.connect(address) as remote:
        outputs, general = translate_test_set(remote, test), translate_test_set(remote, flores)
    with tilmach.load(model) as embedded:
        same = translate_test_set(embedded, test) == outputs
    print(f"gRPC and embedded output is {'the same' if same else 'DIFFERENT'}\n")
    print("| system | test BLEU | test chrF | length ratio | flores BLEU |\n|---|---|---|---|---|")
    out_of_domain = score(general, flores, "zh").systems
    for name, scores in score(outputs, test, "zh").systems.items():
        cells = f"{scores.bleu:.2f} | {scores.chrf:.2f} | {scores.length_ratio:.3f}"
        print(f"| {name} | {cells} | {out_of_domain[name].bleu:.2f} |", flush=True)
    if not same:
        raise SystemExit(1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    data_option(parser)
    parser.add_argument("--out", type=Path, required=True, help="where the models are kept")
    parser.add_argument("--languages", nargs="+", default=LANGUAGES, choices=LANGUAGES)
    parser.add_argument("--unsupervised", action="store_true", help="train without --morphology")
    arguments = parser.parse_args()
    for language in arguments.languages:
        model = arguments.out / language
        cost = train(arguments.data, language, model, gold=not arguments.unsupervised)
        size = sum(path.stat().st_size for path in model.rglob("*")) / 2**20
        print(f"\n{language}-zh: {cost}; the model is {size:.0f} MB")
        report(arguments.data, language, model)


if __name__ == "__main__":
    main()
