"""Simulates a translator who takes the right part of each offer, and types one more character.

Prints the share of the references' characters that were predicted, and the median time of a
keystroke beside that of a translation. The memory is ignored, so no sentence is simply looked up.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

import httpx
from rapidfuzz.distance import Levenshtein, Prefix

from harness import print_table, translator_of, translator_options
from tilmach_formats.corpus import read_corpus

T = TypeVar("T")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    translator_options(parser)
    parser.add_argument("--test", type=Path, required=True)
    parser.add_argument("--every", type=int, default=1, help="use only every Nth pair")
    parser.add_argument("--count", type=int, default=3, help="completions to ask for")
    parser.add_argument("--http", help="time this URL of the same server, with its memory")
    arguments = parser.parse_args()
    with translator_of(arguments) as translator, httpx.Client(timeout=60) as client:
        model = translator.pair().model
        languages = {"source": model.source_language, "target": model.target_language}
        pairs = read_corpus(arguments.test, *languages.values()).pairs[:: arguments.every]

        def post(path: str, **fields: object) -> httpx.Response:
            return client.post(f"{arguments.http}/{path}", json=languages | fields)

        def translate(source: str) -> str:
            if arguments.http:
                return str(post("translate", q=source).json()["translatedText"])
            return translator.translate_batch([source], ignore_memory=True)[0].text

        def complete(source: str, prefix: str) -> str:
            if arguments.http:
                reply = post("complete", q=source, prefix=prefix, count=arguments.count)
                offers = reply.json()["completions"]
            else:
                offers = translator.complete(
                    source, prefix, count=arguments.count, ignore_memory=True
                )
            return offers[0] if offers else ""

        complete(pairs[0].target, "")  # loads what only the first call does
        translations: list[float] = []
        firsts: list[float] = []
        keystrokes: list[float] = []
        matched = completed = 0
        for pair in pairs:
            best = timed(translate, translations, pair.source)
            matched += predicted(pair.target, partial(rest_of, best))
            times: list[float] = []
            completed += predicted(pair.target, partial(timed, complete, times, pair.source))
            firsts += times[:1]
            keystrokes += times
    characters = sum(len(pair.target) for pair in pairs)
    shares = [f"{100 * count / characters:.1f}%" for count in (matched, completed)]
    print_table(["predicted by matching the best translation", "by completion"], [shares])
    medians = [1000 * statistics.median(each) for each in (translations, firsts, keystrokes)]
    print_table(
        ["ms to translate", "first keystroke", "any keystroke", "its share of a translation"],
        [[*(f"{median:.1f}" for median in medians), f"{medians[2] / medians[0]:.2f}"]],
    )


def timed(call: Callable[..., T], times: list[float], *arguments: str) -> T:
    started = time.perf_counter()
    result = call(*arguments)
    times.append(time.perf_counter() - started)
    return result


def predicted(reference: str, offer: Callable[[str], str]) -> int:
    """How many of its characters need not be typed."""
    done = count = 0
    while done < len(reference):
        right = Prefix.similarity(offer(reference[:done]), reference[done:])
        count += right
        done += right + 1
    return count


def rest_of(translation: str, prefix: str) -> str:
    """What follows the beginning of the translation that is nearest to the prefix."""
    ends = range(len(translation), -1, -1)
    return translation[min(ends, key=lambda n: Levenshtein.distance(prefix, translation[:n])) :]


if __name__ == "__main__":
    main()
