"""Finds the entries that have some words in their source or their translation."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from tilmach_common.model.memory import Entry, sentence_key
from tilmach_common.text.language import Language
from tilmach_common.text.writing import Span


class Hit(NamedTuple):
    """An entry without its codes, with the places of the words in each side."""

    entry: Entry
    source: str
    target: str
    in_source: list[Span]
    in_target: list[Span]


def concordance(query: str, entries: Iterable[Entry], language: Language, count: int) -> list[Hit]:
    """The first hits, in any case. `language` is the sources', whose other spellings match too."""
    return list(islice(_hits(query, entries, language), count)) if query.strip() else []


def _hits(query: str, entries: Iterable[Entry], language: Language) -> Iterator[Hit]:
    key = sentence_key(query, language) or query
    pattern = re.compile(r"\s+".join(map(re.escape, query.split())), re.IGNORECASE)
    search, seen = pattern.search, set[tuple[str, str]]()
    for entry in (entry for entry in entries if key in entry.key or search(entry.target)):
        source, target = entry.source_template.text, entry.target_template.text
        in_source, in_target = ([m.span() for m in pattern.finditer(s)] for s in (source, target))
        if not in_source and key in entry.key:
            in_source = _respelt(key, source, language)
        if (in_source or in_target) and (source, target) not in seen:
            seen.add((source, target))
            yield Hit(entry, source, target, in_source, in_target)


def _respelt(key: str, source: str, language: Language) -> list[Span]:
    """The words of a source whose keys hold a word of the query's key."""
    parts = key.split()
    words = language.words(source)
    return [(w.start, w.end) for w in words if any(part in language.key(w) for part in parts)]
