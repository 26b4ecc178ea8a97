"""Turns the pairs of the user's files into the entries of a model's memory."""

from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import PurePath

from msgspec.structs import replace

from tilmach_common.model.memory import Entry, sentence_key
from tilmach_common.text.language import Language
from tilmach_common.text.template import Template
from tilmach_formats.corpus import Corpus


def memory_entries(corpora: Iterable[Corpus], language: Language) -> list[Entry]:
    """In the files' order. A pair that is repeated stands once, where it was last, with a count."""
    now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")  # a later date could never be corrected
    entries: dict[object, Entry] = {}
    for corpus in corpora:
        # Only the name, since callers of the server see it.
        origin = PurePath(corpus.name).name
        for pair in corpus.pairs:
            source, target = pair.html or (pair.source, pair.target)
            text = Template.parse(source, is_html=True).text if pair.html else source
            if not pair.target.strip() or not (key := sentence_key(text, language)):
                continue
            entry = Entry(
                key,
                source,
                target,
                is_html=bool(pair.html),
                context_name=pair.context.name,
                context_key=pair.context.key,
                origin=origin,
                changed=pair.changed if pair.changed <= now else "",
                is_correction=pair.is_correction,
                is_aligned=pair.is_aligned,
            )
            identity = source, target, entry.is_html, pair.context
            if earlier := entries.pop(identity, None):
                newest = max(
                    entry,
                    earlier,
                    key=lambda each: (not each.is_aligned, each.recency, each.is_correction),
                )
                entry = replace(newest, count=earlier.count + 1)
            entries[identity] = entry
    return list(entries.values())
