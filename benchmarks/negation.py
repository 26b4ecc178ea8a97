"""Counts the negative sentences that come out positive in Chinese, and the warnings about them.

A sentence is negative if both its source and its reference hold a marker of the lists here, which
the model does not use.
"""

import argparse
import re

from harness import data_option, print_table, read_part, translator_of, translator_options
from tilmach_common.v1.translator_pb2 import (
    WARNING_KIND_ADDED_NEGATION,
    WARNING_KIND_LOST_NEGATION,
    Translation,
)

_SOURCE = {
    "mn": re.compile(r"гүй|\b(биш|бүү|битгий|үл)\b", re.IGNORECASE),
    "ug": re.compile(r"ئەمەس|يوق\b|\w{2}م[اە](ي|س|ڭ)|\w{2}مى(د|غان|گەن|سۇن)"),
}
_CHINESE = re.compile("[不没无未勿莫非否]|(?<![特分区告类级性个])别(?![人的处])")


def has_warning(reply: Translation, kind: int) -> bool:
    return any(warning.kind == kind for warning in reply.warnings)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    data_option(parser)
    translator_options(parser)
    arguments = parser.parse_args()
    with translator_of(arguments) as translator:
        language = translator.pair().model.source_language
        parts = (read_part(arguments.data, language, part) for part in ("test", "flores"))
        pairs = [pair for part in parts for pair in part.pairs]
        replies = translator.translate_batch([pair.source for pair in pairs], ignore_memory=True)
    negative, positive = [], []
    for pair, reply in zip(pairs, replies, strict=True):
        marked = _SOURCE[language].search(pair.source), _CHINESE.search(pair.target)
        if all(marked):
            negative.append(reply)
        elif not any(marked):
            positive.append(reply)
    lost = [reply for reply in negative if not _CHINESE.search(reply.text)]
    added = [reply for reply in positive if _CHINESE.search(reply.text)]
    kept = [reply for reply in negative if _CHINESE.search(reply.text)]
    right = kept + [reply for reply in positive if not _CHINESE.search(reply.text)]
    kinds = (WARNING_KIND_LOST_NEGATION, WARNING_KIND_ADDED_NEGATION)
    counts = {
        "negative sentences": len(negative),
        "came out positive": len(lost),
        "came out positive with no warning": sum(not has_warning(r, kinds[0]) for r in lost),
        "positive sentences": len(positive),
        "came out negative": len(added),
        "came out negative with no warning": sum(not has_warning(r, kinds[1]) for r in added),
        "false warnings": sum(any(has_warning(r, kind) for kind in kinds) for r in right),
    }
    print_table([language, "sentences"], ([name, f"{n:,}"] for name, n in counts.items()))


if __name__ == "__main__":
    main()
