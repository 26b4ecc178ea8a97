"""Scores translations into a language with many word forms, and the model's codec.

A word is unattested if the train, dev and test sets all lack it, whatever its case. Copies of the
source do not count. A capital is wrong if the reference has the word only in another case.
"""

import argparse
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import regex
from sacrebleu.metrics.chrf import CHRF

import tilmach
from harness import print_table
from tilmach_common.codec.target_codec import TargetCodec, target_language
from tilmach_common.model.manifest import Manifest
from tilmach_common.text.language import Language
from tilmach_common.text.lines import read_lines
from tilmach_formats.corpus import read_corpus
from tilmach_formats.pairs import Pair
from tilmach_training.evaluation.metrics import bleu_metric

_WORD = regex.compile(r"(?<![\w'’])\p{L}+")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, required=True)
    parser.add_argument("--corpus", type=Path, required=True, help="has train, dev and test")
    parser.add_argument("--other", type=Path, help="another system's translation of the test set")
    arguments = parser.parse_args()
    manifest, language = Manifest.load(arguments.model), target_language(arguments.model)
    train, dev, test = (
        read_corpus(arguments.corpus / part, manifest.source_language, language.tag).pairs
        for part in ("train", "dev", "test")
    )
    with tilmach.load(arguments.model) as translator:
        replies = translator.translate_batch([pair.source for pair in test], include_systems=True)
    outputs = {name: [each.systems[name] for each in replies] for name in manifest.systems}
    outputs["the vote"] = [each.text for each in replies]
    if arguments.other:
        outputs[arguments.other.name] = list(read_lines(arguments.other))
    trained = folded((pair.target for pair in train), language)
    attested = trained | folded((pair.target for pair in (*dev, *test)), language)
    print_table(
        ["", "BLEU", "chrF", "not in train", "unattested", "wrong case", "lower-case start"],
        [[name, *scores(own, test, language, trained, attested)] for name, own in outputs.items()],
    )
    if isinstance(language, TargetCodec):
        exact = sum(round_trip(pair.target, language) == pair.target for pair in test)
        print(f"Splitting and joining gives back {exact / len(test):.1%} of the test lines.")


def folded(lines: Iterable[str], language: Language) -> set[str]:
    return {language.fold(word) for line in lines for word in _WORD.findall(line)}


def scores(
    texts: Sequence[str],
    test: Sequence[Pair],
    language: Language,
    trained: set[str],
    attested: set[str],
) -> list[str]:
    references, counts = [pair.target for pair in test], Counter[str]()
    for text, pair in zip(texts, test, strict=True):
        right, in_any_case = _WORD.findall(pair.target), folded([pair.target], language)
        for word in (word for word in _WORD.findall(text) if word not in pair.source):
            form = language.fold(word)
            counts.update(words=1, new=form not in trained, unattested=form not in attested)
            counts.update(
                shared=form in in_any_case, cased=form in in_any_case and word not in right
            )
        counts["start"] += text[:1].islower() and pair.target[:1].isupper()
    shares = (
        counts["new"] / counts["words"],
        counts["unattested"] / counts["words"],
        counts["cased"] / counts["shared"],
        counts["start"] / len(test),
    )
    metrics = bleu_metric(language.tag, references), CHRF(references=[references])
    return [
        *(f"{metric.corpus_score(texts, None).score:.2f}" for metric in metrics),
        *(f"{share:.1%}" for share in shares),
    ]


def round_trip(line: str, codec: TargetCodec) -> str:
    """Through morphs and marks of spacing. Each word's case is kept beside it."""
    words, morphs, tokens = codec.written_words(line), codec.morphs(), list[str]()
    for mark, word in zip(codec.spacing_marks(line, words), words, strict=True):
        form = codec.true_form(word.surface)
        joined = morphs.join(morphs.split(form)) if morphs else form
        tokens += filter(None, (mark, word.surface if joined == form else joined))
    return codec.join(tokens)


if __name__ == "__main__":
    main()
