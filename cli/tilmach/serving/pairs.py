"""Sorts the models and the options of a server by language pair."""

from collections.abc import Collection, Sequence
from pathlib import Path

import regex

from tilmach_common.errors import InvalidInputError
from tilmach_common.model.manifest import Manifest

_PAIR = regex.compile(r"(?:([a-z]{2,3}(?:-Hant)?-[a-z]{2,3}(?:-Hant)?)@)?(.*)", regex.DOTALL)


def load_manifests(models: Sequence[Path]) -> dict[str, Manifest]:
    """By pair, in the order of the models."""
    manifests = {manifest.pair: manifest for manifest in map(Manifest.load, models)}
    if len(manifests) < len(models):
        raise InvalidInputError("two models translate the same pair of languages")
    return manifests


def by_pair(option: str, values: Sequence[str], pairs: Collection[str]) -> dict[str, list[str]]:
    """Sorts values of the form PAIR@VALUE. With one model, the pair may be left out."""
    own: dict[str, list[str]] = {pair: [] for pair in pairs}
    for text in values:
        [(pair, value), *_] = _PAIR.findall(text)
        pair = pair or (next(iter(pairs)) if len(pairs) == 1 else "")
        if pair not in own:
            starts = " or ".join(f"{pair}@" for pair in pairs)
            raise InvalidInputError(f"{option} {text}: begin it with its pair, {starts}")
        own[pair].append(value)
    return own
