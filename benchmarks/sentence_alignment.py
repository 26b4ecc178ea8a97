"""Aligns documents made from a corpus by merging and dropping sentences, and scores the pairs.

Only lines that are one sentence in both languages are used, so that every true pair is known. A
pair is right only if both its sides are exactly those of a true pair.
"""

import argparse
import random
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import regex

from harness import print_table
from tilmach_common.text.language import Language
from tilmach_common.text.languages import get_language
from tilmach_common.text.lines import read_lines
from tilmach_training.alignment.documents.aligner import align_documents
from tilmach_training.alignment.documents.model_lexicon import ModelLexicon
from tilmach_training.alignment.documents.sentences import SplitDocument
from tilmach_training.alignment.documents.wording import Lexicon

TextPair = tuple[str, str]
Languages = Sequence[Language]

FINAL_MARKS = regex.compile(r"\W+$")


class Case(NamedTuple):
    """Two documents, a sentence a line, with their true pairs."""

    lines: tuple[list[str], list[str]]
    pairs: list[TextPair]


def single_sentences(prefix: Path, languages: Languages) -> list[TextPair]:
    sides = (read_lines(Path(f"{prefix}.{language.tag}")) for language in languages)
    pairs = []
    for lines in zip(*sides, strict=True):
        source, target = (
            SplitDocument.of([line], language).sentences
            for line, language in zip(lines, languages, strict=True)
        )
        if len(source) == len(target) == 1:
            pairs.append((source[0], target[0]))
    return pairs


def damaged(pairs: Sequence[TextPair], languages: Languages, rate: float, seed: int) -> Case:
    """At each pair, one side is dropped at this rate, and merged with the next at this rate."""
    rng, case, waiting = random.Random(seed), Case(([], []), []), list(reversed(pairs))
    while waiting:
        chance, side, pair = rng.random(), rng.randrange(2), waiting.pop()
        if chance < rate:
            case.lines[side].append(pair[side])
            continue
        lines = [[pair[0]], [pair[1]]]
        if chance < 2 * rate and waiting:
            following = waiting.pop()
            comma = ", " if languages[side].spaced else "，"
            lines[side] = [FINAL_MARKS.sub("", pair[side]) + comma + following[side]]
            lines[1 - side].append(following[1 - side])
        for document, own in zip(case.lines, lines, strict=True):
            document.extend(own)
        case.pairs.append((" ".join(lines[0]), " ".join(lines[1])))
    return case


def with_tilmach(case: Case, languages: Languages, lexicon: Lexicon | None) -> list[TextPair]:
    source, target = map(SplitDocument.of, case.lines, languages)
    beads = align_documents(source, target, lexicon)
    return [(source.text(bead.source), target.text(bead.target)) for bead in beads]


def with_nltk(case: Case) -> list[TextPair]:
    """Gale and Church's method, given the documents' own ratio of lengths."""
    from nltk.translate import gale_church  # type: ignore[import-not-found,import-untyped,unused-ignore]

    sources, targets = ([len(line) for line in lines] for lines in case.lines)
    ratio = sum(sources) / sum(targets)
    beads: list[tuple[set[int], set[int]]] = []
    for i, j in gale_church.align_blocks(sources, [ratio * length for length in targets]):
        if not beads or (i not in beads[-1][0] and j not in beads[-1][1]):
            beads.append((set(), set()))
        beads[-1][0].add(i)
        beads[-1][1].add(j)

    def text(side: int, indexes: set[int]) -> str:
        return " ".join(case.lines[side][index] for index in sorted(indexes))

    return [(text(0, source), text(1, target)) for source, target in beads]


def measure(aligner: Callable[[Case], list[TextPair]], cases: Sequence[Case]) -> list[str]:
    started = time.process_time()
    outputs = list(map(aligner, cases))
    seconds = time.process_time() - started
    right = sum(
        (counted(found) & counted(case.pairs)).total()
        for found, case in zip(outputs, cases, strict=True)
    )
    found, true = sum(map(len, outputs)), sum(len(case.pairs) for case in cases)
    shares = right / max(1, found), right / true, 2 * right / (found + true)
    return [f"{true:,}", *(f"{100 * share:.1f}" for share in shares), f"{seconds:.2f}"]


def counted(pairs: Iterable[TextPair]) -> Counter[tuple[str, ...]]:
    return Counter(tuple(side.replace(" ", "") for side in pair) for pair in pairs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path, help="prefixes of aligned text files")
    parser.add_argument("--source", required=True)
    parser.add_argument("--target", required=True)
    parser.add_argument("--model", type=Path, help="one that was trained on other text")
    parser.add_argument("--rate", type=float, default=0.05, help="of drops, and of merges")
    parser.add_argument("--pairs", type=int, nargs="+", default=[0], help="a document; 0 for all")
    parser.add_argument("--nltk", action="store_true", help="also run NLTK, which is quadratic")
    arguments = parser.parse_args()
    languages = get_language(arguments.source), get_language(arguments.target)
    aligners: dict[str, Callable[[Case], list[TextPair]]] = {
        "no model": partial(with_tilmach, languages=languages, lexicon=None)
    }
    if arguments.model:
        lexicon = ModelLexicon(arguments.model)
        aligners["model"] = partial(with_tilmach, languages=languages, lexicon=lexicon)
    if arguments.nltk:
        with_nltk(Case((["a"], ["a"]), []))  # so that its import is not timed
        aligners["NLTK"] = with_nltk
    rows = []
    for corpus in arguments.corpora:
        pairs = single_sentences(corpus, languages)
        for size in (each or len(pairs) for each in arguments.pairs):
            cases = [
                damaged(pairs[start : start + size], languages, arguments.rate, seed=start)
                for start in range(0, len(pairs) - size + 1, size)
            ]
            for name, aligner in aligners.items():
                rows.append([corpus.name, str(size), name, *measure(aligner, cases)])
    header = ["corpus", "document size", "aligner", "true pairs", "precision", "recall", "F1"]
    print_table([*header, "CPU seconds"], rows)


if __name__ == "__main__":
    main()
