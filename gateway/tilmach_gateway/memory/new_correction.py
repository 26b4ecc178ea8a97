"""Makes the entry for one corrected sentence."""

from datetime import UTC, datetime
from typing import NamedTuple

from msgspec.structs import replace

from tilmach_common.model.memory import Entry, sentence_key
from tilmach_common.text.languages import get_language
from tilmach_gateway.memory.wording import sentence_id


class Scope(NamedTuple):
    """The corrections of one named memory, for one language pair."""

    memory: str
    source: str
    target: str


def new_correction(draft: Entry, scope: Scope, time: datetime | None = None) -> Entry:
    """Completes an entry that has only what the user gave. Its time is now, unless one is given."""
    language, template = get_language(scope.source), draft.source_template
    return replace(
        draft,
        key=sentence_key(template.text, language),
        changed=timestamp(time),
        is_correction=True,
        id=correction_id(draft, scope),
        source_language=scope.source,
        target_language=scope.target,
        memory=scope.memory,
    )


def correction_id(entry: Entry, scope: Scope) -> str:
    labels = entry.context_name, scope.target, scope.memory
    return sentence_id(entry.source_template, get_language(scope.source), *labels)


def timestamp(time: datetime | None = None) -> str:
    return (time or datetime.now(UTC)).astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
