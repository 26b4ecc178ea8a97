"""`tilmach learn`: adds a translation memory to a model's corrections, with no training."""

from collections import defaultdict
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
from tilmach_common.console import say, step
from tilmach_common.errors import InvalidInputError
from tilmach_common.evidence.corpus import FOLDER
from tilmach_common.model.manifest import Manifest
from tilmach_common.v1 import translator_pb2 as api

if TYPE_CHECKING:
    from tilmach_formats.pairs import Pair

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
    for part in read_corpora(corpus, *languages, encoding):
        check_languages(part, *languages)
        say(part.summary)
        pairs += (_message(pair, PurePath(part.name).name) for pair in part.pairs)
    if not pairs:
        raise InvalidInputError("there are no pairs to learn")
    rivals = _mark_rivals(pairs)
    replies = []
    with (
        open_translator(model, server, source, target, memory_name, state) as translator,
        step(f"Learning {len(pairs):,} pairs") as progress,
    ):
        for start in range(0, len(pairs), _PAIRS_AT_ONCE):
            progress.report(start, len(pairs))
            replies.append(translator.learn(pairs[start : start + _PAIRS_AT_ONCE]))
    say(f"Learnt {sum(reply.learnt for reply in replies):,} pairs")
    if rivals:
        say(f"  not approved: {rivals:,} sources that have several translations; the last is kept")
    if unusable := sum(reply.unusable for reply in replies):
        say(f"  left out {unusable:,}: a side is empty or too long, or their placeholders differ")
    if outdated := sum(reply.outdated for reply in replies):
        say(f"  left out {outdated:,}: already learnt, or since corrected or withdrawn")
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
