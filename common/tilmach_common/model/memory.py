"""The training memory as a model stores it: approved translations, by the key of their source."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tilmach_common.model.manifest import Manifest
from tilmach_common.model.storage import read_json, write_json
from tilmach_common.text.inline_tags import strip_tags
from tilmach_common.text.language import Language

FOLDER = "memory"  # within a model

_FILE = "entries.json"


class Entry(NamedTuple):
    """A sentence with its approved translation."""

    source: str
    target: str
    correction: bool = False


def sentence_key(text: str, language: Language) -> str:
    return " ".join(map(language.key, language.words(strip_tags(text))))


def index_pairs(pairs: Iterable[tuple[str, str]], language: Language) -> dict[str, Entry]:
    """Where a sentence has several translations, the most frequent wins, and then the last."""
    seen: dict[str, list[Entry]] = defaultdict(list)
    for source, target in pairs:
        if strip_tags(target).strip() and (key := sentence_key(source, language)):
            seen[key].append(Entry(source.strip(), target.strip().replace("\n", " ")))
    return {key: _commonest(entries) for key, entries in seen.items()}


def save_entries(entries: Mapping[str, Entry], folder: Path) -> None:
    pairs = {key: (entry.source, entry.target) for key, entry in entries.items()}
    write_json(folder / _FILE, pairs, indent=None)


def load_entries(model: Path) -> dict[str, Entry]:
    """Empty for a model that has no memory."""
    if not Manifest.load(model).verified(model, FOLDER):
        return {}
    return {key: Entry(*pair) for key, pair in read_json(model / FOLDER / _FILE).items()}


def _commonest(entries: Sequence[Entry]) -> Entry:
    counts = Counter(entry.target for entry in entries)
    return max(reversed(entries), key=lambda entry: counts[entry.target])
