"""Trains each language with all the data that there is, and scores general text and the test set.

One model is tuned on general text, and one on the usual dev set. Models that exist are used again.
"""

import argparse
from pathlib import Path

import tilmach
from harness import LANGUAGES, corpus, data_option, dictionaries, print_table, read_part, train
from tilmach_common.text.scripts import main_scripts, script_of
from tilmach_training.evaluation.metrics import bleu_metric


def scores(data: Path, language: str, model: Path, part: str) -> list[str]:
    """BLEU, and the share of translations that have a letter of the source's script."""
    pairs = read_part(data, language, part).pairs
    sources = [pair.source for pair in pairs]
    with tilmach.load(model) as translator:
        texts = [reply.text for reply in translator.translate_batch(sources, ignore_memory=True)]
    bleu = bleu_metric("zh", [pair.target for pair in pairs]).corpus_score(texts, None).score
    script = main_scripts(sources)[0]
    untranslated = sum(script in map(script_of, text) for text in texts)
    return [f"{bleu:.2f}", f"{untranslated / len(texts):.1%}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    data_option(parser)
    parser.add_argument("--out", type=Path, required=True, help="where the models are kept")
    parser.add_argument("--languages", nargs="+", default=LANGUAGES, choices=LANGUAGES)
    parser.add_argument("--dev", nargs="+", default=["general-dev", "dev"])
    arguments = parser.parse_args()
    data, rows = arguments.data, []
    for language in arguments.languages:
        for dev in arguments.dev:
            model = arguments.out / f"{language}-{dev}"
            if not model.exists():
                options = [f"--train={corpus(data, language, 'software')}"]
                options += [f"--dictionary={path}" for path in dictionaries(data, language)]
                options.append(f"--monolingual={data / 'monolingual' / 'zh.txt.gz'}")
                print(
                    f"{model.name}: {train(data, language, model, *options, dev=dev)}", flush=True
                )
            in_domain = scores(data, language, model, "test")[0]
            rows.append([language, dev, *scores(data, language, model, "flores"), in_domain])
    print_table(["language", "tuned on", "flores BLEU", "with source script", "test BLEU"], rows)


if __name__ == "__main__":
    main()
