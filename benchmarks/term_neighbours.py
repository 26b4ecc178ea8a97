"""Measures how much the rest of a sentence changes when a rare term replaces a usual translation.

Each test sentence is translated without a glossary. One of its words is then made a term, if the
model translates that word alone as it did in the sentence. Ideally, only that translation changes.
"""

import argparse
import random
from collections import Counter
from collections.abc import Iterator

import sacrebleu

import tilmach
from harness import model_options, print_table, test_set

RARE = ("魑魅魍魉", "巴特包勒德")  # in no corpus, and of common characters in a new order
SHORTEST_WORD, SHORTEST_TRANSLATION = 4, 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    model_options(parser)
    parser.add_argument("--sentences", type=int, default=400)
    arguments = parser.parse_args()
    sources, references = (side[: arguments.sentences] for side in test_set(arguments))
    with tilmach.load(arguments.model) as translator:
        plain = [reply.text for reply in translator.translate_batch(sources, ignore_memory=True)]
        words = sorted({word for source in sources for word in source.split() if word.isalpha()})
        alone = translator.translate_batch(words, ignore_memory=True)
        usual = {word: reply.text.strip("。，") for word, reply in zip(words, alone, strict=True)}
        cases = list(_cases(sources, plain, usual))
        gold = [[references[index] for index, _ in cases]]

        def bleu(texts: list[str]) -> str:
            return f"{sacrebleu.corpus_bleu(texts, gold, tokenize='zh').score:.2f}"

        rows = [["none", "", "", bleu([plain[index] for index, _ in cases])]]
        for rare in (None, *RARE):
            texts, counts = [], Counter[str]()
            for index, word in cases:
                glossary = {word: rare or usual[word]}
                [reply] = translator.translate_batch(
                    [sources[index]], glossary=glossary, ignore_memory=True
                )
                texts.append(reply.text.replace(glossary[word], usual[word]))
                counts["changed"] += texts[-1] != plain[index]
                counts["twice"] += texts[-1].count(usual[word]) > 1
            shares = (f"{counts[name] / len(cases):.1%}" for name in ("changed", "twice"))
            rows.append([rare or "the usual translation", *shares, bleu(texts)])
    print(f"{len(cases)} sentences")
    print_table(["term", "the rest changed", "the usual translation is there too", "BLEU"], rows)


def _cases(
    sources: list[str], plain: list[str], usual: dict[str, str]
) -> Iterator[tuple[int, str]]:
    rng = random.Random(0)
    for index, (source, text) in enumerate(zip(sources, plain, strict=True)):
        words = [
            word
            for word in source.split()
            if len(word) >= SHORTEST_WORD
            and source.count(word[:SHORTEST_WORD]) == 1
            and len(usual.get(word, "")) >= SHORTEST_TRANSLATION
            and text.count(usual[word]) == 1
        ]
        if words:
            yield index, rng.choice(words)


if __name__ == "__main__":
    main()
