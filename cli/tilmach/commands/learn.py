"""`tilmach learn`: adds a translation memory to a model's corrections, with no training."""

from collections import defaultdict
from itertools import groupby
from operator import itemgetter
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Annotated

import typer

from tilmach.commands.options import (
    CORPUS_HELP,
    EmbeddedModel,
    Encoding,
    MemoryName,
    ServerAddress,
    Source,
    State,
    Target,
    open_translator,
    served_languages,
)
from tilmach_common.console import counted, say, some_lines, step
from tilmach_common.errors import InvalidInputError
from tilmach_common.evidence.corpus import FOLDER
from tilmach_common.model.manifest import Manifest
from tilmach_common.v1 import translator_pb2 as api

if TYPE_CHECKING:
    from tilmach_formats.pairs import Pair

_UNUSABLE = "a side is empty or too long, or their placeholders differ"
_PAIRS_AT_ONCE = 1_000  # between two reports of progress


def learn(
    corpus: Annotated[list[Path], typer.Argument(help=f"What to learn: {CORPUS_HELP}")],
    model: EmbeddedModel = None,
    server: ServerAddress = None,
    source: Source = "",
    target: Target = "",
    memory_name: MemoryName = "",
    state: State = None,
    encoding: Encoding = "",
) -> None:
    """Learn translated pairs at once, as corrections. Each can be withdrawn again."""
    from tilmach_formats.corpus import check_languages, read_corpora

    served = served_languages(model, server, source, target)
    languages = served.source_language, served.target_language
    pairs: list[api.TranslatedPair] = []
    places: list[tuple[str, int]] = []  # each pair's file and line
    for part in read_corpora(corpus, *languages, encoding):
        check_languages(part, *languages)
        say(part.summary)
        pairs += (_message(pair, PurePath(part.name).name) for pair in part.pairs)
        places += ((part.name, pair.line) for pair in part.pairs)
    if not pairs:
        raise InvalidInputError("there are no pairs to learn")
    rivals = _mark_rivals(pairs)
    learnt, outdated, unusable = 0, 0, list[tuple[str, int]]()
    with (
        open_translator(model, server, source, target, memory_name, state) as translator,
        step(f"Learning {counted(len(pairs), 'pair')}") as progress,
    ):
        for start in range(0, len(pairs), _PAIRS_AT_ONCE):
            progress.report(start, len(pairs))
            reply = translator.learn(pairs[start : start + _PAIRS_AT_ONCE])
            learnt, outdated = learnt + reply.learnt, outdated + reply.outdated
            unusable += (places[start + index] for index in reply.unusable_indexes)
    say(f"Learnt {counted(learnt, 'pair')}")
    if rivals:
        say(f"  not approved: {rivals:,} with several translations in the files; the last is kept")
    for name, group in groupby(unusable, itemgetter(0)):
        lines = [line for _, line in group]
        say(f"  left out {len(lines):,}: {_UNUSABLE} ({name}, {some_lines(lines)})")
    if outdated:
        say(f"  left out {outdated:,}: already learnt, or since corrected or withdrawn")
    if len(unusable) == len(pairs):
        raise InvalidInputError("none of the pairs could be learnt")
    if model and not Manifest.load(model).files(FOLDER):
        say("warning: this model only repeats them exactly. `tilmach train --from` lets it learn.")


def _mark_rivals(pairs: list[api.TranslatedPair]) -> int:
    """Only one translation of a source can be stored. Returns how many sources lose another."""
    targets: dict[tuple[str, str, str], set[str]] = defaultdict(set)
    for pair in pairs:
        targets[pair.source, pair.context, pair.changed].add(pair.target)
    for pair in pairs:
        pair.unchecked |= len(targets[pair.source, pair.context, pair.changed]) > 1
    return sum(len(each) > 1 for each in targets.values())


def _message(pair: "Pair", origin: str) -> api.TranslatedPair:
    source, target = pair.html or (pair.source, pair.target)
    return api.TranslatedPair(
        source=source,
        target=target,
        context=pair.context.name,
        format=api.FORMAT_HTML if pair.html else api.FORMAT_UNSPECIFIED,
        origin=origin,
        changed=pair.changed,
        unchecked=pair.is_aligned,
    )
