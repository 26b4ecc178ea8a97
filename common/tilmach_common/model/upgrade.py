"""Brings the manifest and the memory of an older model format up to date, as they are loaded.

No other module knows the old formats. Elsewhere, a part or a setting that a model lacks is simply
optional.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from tilmach_common.model.storage import read_typed
from tilmach_common.model.system import PHRASE_BASED, SEQ2SEQ

Fields = dict[str, Any]


def _from_format_1(fields: Fields) -> Fields:
    return fields | {"keep_repeats": False}


def _from_format_2(fields: Fields) -> Fields:
    """It gave each system only a granularity, and its one attention model was named seq2seq."""
    granularities, bleu = fields["systems"], fields["training"].get("dev_bleu", {})
    best_first = sorted(granularities, key=lambda name: -bleu.get(name, 0))
    systems = {
        name: {
            "name": name,
            "engine": SEQ2SEQ if name == "seq2seq" else PHRASE_BASED,
            "reads": granularities[name],
            "can_score": name == "seq2seq",
            "rank": rank,
        }
        for rank, name in enumerate(best_first)
    }
    return fields | {"systems": systems}


_UPGRADES: list[Callable[[Fields], Fields]] = [_from_format_1, _from_format_2]

FORMAT_VERSION = len(_UPGRADES) + 1


def upgrade(fields: Fields, version: int) -> Fields:
    for step in _UPGRADES[version - 1 :]:
        fields = step(fields)
    return fields


def read_old_memory(folder: Path) -> list[tuple[str, str, str]] | None:
    """Format 2 kept one source and target for each key. Returns None for a newer memory."""
    if not (path := folder / "entries.json").exists():
        return None
    return [(key, *pair) for key, pair in read_typed(path, dict[str, tuple[str, str]]).items()]
