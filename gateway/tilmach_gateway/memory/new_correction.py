"""Makes the entry for one corrected sentence."""

from datetime import UTC, datetime

from tilmach_common.model.memory import Entry, sentence_key
from tilmach_common.text.languages import get_language
from tilmach_common.text.template import Template
from tilmach_gateway.memory.wording import sentence_id


def new_correction(
    source: str,
    target: str,
    *,
    languages: tuple[str, str],
    context_name: str = "",
    time: datetime | None = None,
) -> Entry:
    """Its time is now, unless one is given."""
    language = get_language(languages[0])
    return Entry(
        sentence_key(source, language),
        source,
        target,
        context_name=context_name,
        changed=timestamp(time),
        is_correction=True,
        id=sentence_id(Template.parse(source), context_name, language, languages[1]),
        source_language=languages[0],
        target_language=languages[1],
    )


def timestamp(time: datetime | None = None) -> str:
    return (time or datetime.now(UTC)).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
