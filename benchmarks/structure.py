"""Counts the translations that break what was put into real sentences, for each system."""

import argparse
import itertools
from collections import Counter
from pathlib import Path
from random import Random

from harness import print_table, translator_of, translator_options
from insertions import make_case
from tilmach_common.model.manifest import COMBINED
from tilmach_common.text.lines import read_lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    translator_options(parser)
    parser.add_argument("texts", type=Path, nargs="+", help="source sentences, one a line")
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--show", type=int, default=5, help="how many broken ones to print")
    arguments = parser.parse_args()
    random = Random(arguments.seed)
    lines = [line for path in arguments.texts for line in read_lines(path)]
    sentences = [line for line in lines if any(map(str.isalpha, line.split()))]
    cases = [make_case(s, random) for s in random.sample(sentences, arguments.count)]
    with translator_of(arguments) as translator:
        replies = translator.translate_batch(
            [case.text for case in cases], include_systems=True, ignore_memory=True
        )
    rows, examples = [], []
    for system in (COMBINED, *sorted(replies[0].systems)):
        faults = Counter[str]()
        for case, reply in zip(cases, replies, strict=True):
            text = reply.text if system == COMBINED else reply.systems[system]
            if fault := case.fault(text):
                faults[fault] += 1
                examples.append(f"{system}, {fault}:\n{case.text}\n{text}")
        kinds = ", ".join(f"{kind} {count}" for kind, count in faults.most_common())
        rows.append([system, f"{faults.total():,} of {len(cases):,}", kinds])
    print_table(["system", "broken", "by the first fault"], rows)
    copied = sum(reply.text == case.text for case, reply in zip(cases, replies, strict=True))
    print(f"{copied} came back untranslated", *itertools.islice(examples, arguments.show), sep="\n")


if __name__ == "__main__":
    main()
