"""Scores a model's morphemes against gold words and, where there are some, gold sentences."""

import argparse
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from harness import model_options, print_table
from tilmach_common.model.manifest import Manifest
from tilmach_common.text.languages import get_language
from tilmach_common.text.lines import read_lines
from tilmach_segmenter.morphology_file import Analysis, read_morphology
from tilmach_segmenter.segmenter import FOLDER, Segmenter


def analyse(segmenter: Segmenter, text: str) -> list[Analysis]:
    tokens = segmenter.segment_line(text, ["morpheme"]).views["morpheme"].tokens
    words = groupby(tokens, lambda token: token.word_index)
    return [tuple(token.text for token in word) for _, word in words]


def common_subsequence(first: Sequence[str], second: Sequence[str]) -> int:
    row = [0] * (len(second) + 1)
    for item in first:
        above, row = row, [0]
        for j, other in enumerate(second):
            row.append(above[j] + 1 if item == other else max(row[j], above[j + 1]))
    return row[-1]


def scores(name: str, pairs: Sequence[tuple[Analysis, Analysis]]) -> list[str]:
    """F1 is the SIGMORPHON 2022 shared task's."""
    exact = sum(guess == gold for guess, gold in pairs) / len(pairs)
    right = sum(common_subsequence(*pair) for pair in pairs)
    f1 = 2 * right / sum(len(guess) + len(gold) for guess, gold in pairs)
    return [name, f"{len(pairs):,}", f"{exact:.2%}", f"{100 * f1:.2f}"]


def in_sentences(segmenter: Segmenter, path: Path) -> list[tuple[Analysis, Analysis]]:
    """The words of each sentence that the gold data and the segmenter split alike."""
    pairs: list[tuple[Analysis, Analysis]] = []
    for line in read_lines(path):
        text, analysed = line.lower().split("\t")[:2]
        gold = [tuple(word.split("@@")) for word in analysed.replace(" @@", "@@").split()]
        guesses = analyse(segmenter, text)
        if len(guesses) == len(gold):
            pairs += (pair for pair in zip(guesses, gold, strict=True) if pair[1][0].isalpha())
    return pairs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    model_options(parser)
    parser.add_argument("--part", default="test", choices=("dev", "test"))
    parser.add_argument(
        "--sentences", type=Path, help="gold sentences that the model has not learnt from"
    )
    arguments = parser.parse_args()
    language = get_language(Manifest.load(arguments.model, FOLDER).source_language)
    folder = arguments.data / "morphology" / language.tag
    segmenter = Segmenter(arguments.model / FOLDER, language)
    words = read_morphology(folder / f"{arguments.part}.tsv", language)
    rows = [scores("words", [(sum(analyse(segmenter, word), ()), gold) for word, gold in words])]
    if (sentences := arguments.sentences or folder / "sentences.tsv").exists():
        alone = Segmenter(arguments.model / FOLDER, language, use_context=False)
        rows.append(scores("sentences, each word alone", in_sentences(alone, sentences)))
        rows.append(scores("sentences, with context", in_sentences(segmenter, sentences)))
    print_table([language.tag, "words", "exactly right", "morpheme F1"], rows)


if __name__ == "__main__":
    main()
