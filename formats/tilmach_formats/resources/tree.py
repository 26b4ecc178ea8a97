"""Chooses the strings to translate in a tree of values, whether it is written in JSON or YAML."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from tilmach_common.text.cldr import find_locale
from tilmach_common.text.tags import canonical_tag
from tilmach_formats.document import Upload
from tilmach_formats.resources.resource import Resource

KeyPath = tuple[str, ...]  # the keys and indexes that lead to a value

_METADATA = "notes and metadata"
_METADATA_KEY = re.compile(r"@|//|\$(?:schema|ref|id|comment)$|_+comment|_.+\.comment$")
_LOCALE_KEYS = ("@@locale", "locale", "lang", "language")
_LOCALE = re.compile(r"[a-z]{2,3}(?:[-_](?:[A-Z][a-z]{3}|[A-Z]{2}|\d{3})){0,2}")
# In Chrome's, FormatJS's and Transifex's files, each message is an object with notes beside it.
_MESSAGE_FIELDS = ("message", "defaultMessage", "string")
_NOTE_FIELDS = ("description", "placeholders", "meaning", "context", "developer_comment", "id")


class String(NamedTuple):
    """A string of the file, with a function that puts another in its place."""

    path: KeyPath
    value: str
    write: Callable[[str], object]


def add_tree(
    resource: Resource, upload: Upload, strings: Sequence[String], top_keys: Sequence[String]
) -> None:
    kept = resource.document.kept_texts
    if root := _locale_root(upload, strings, top_keys):
        own = [s._replace(path=s.path[1:]) for s in strings if s.path[0] == root]
        kept["in another language"] += len(strings) - len(own)
        strings = own
    field = _message_field([s.path for s in strings if not _is_metadata(s.path)])
    for path, value, write in strings:
        if len(path) == 1 and path[0] in _LOCALE_KEYS and _names_source(value, upload):
            write(upload.target.replace("-", "_") if path[0] == "@@locale" else upload.target)
        elif _is_metadata(path) or (field and path[1:] != (field,)):
            kept[_METADATA] += 1
        else:
            resource.add(".".join(path[:1] if field else path), value, write)


def are_locales(keys: Sequence[String]) -> bool:
    return bool(keys) and all(_LOCALE.fullmatch(key.value) for key in keys)


def _is_metadata(path: KeyPath) -> bool:
    return any(map(_METADATA_KEY.match, path))


def _names_source(value: str, upload: Upload) -> bool:
    return bool(_LOCALE.fullmatch(value)) and canonical_tag(value) == upload.source


def _locale_root(upload: Upload, strings: Sequence[String], top_keys: Sequence[String]) -> str:
    """The key under which a file such as Rails's has all its messages. It is renamed."""
    names = list(dict.fromkeys(key.value for key in top_keys))
    if not are_locales(top_keys) or any(len(s.path) < 2 for s in strings):
        return ""
    if root := next((name for name in names if _names_source(name, upload)), ""):
        if upload.target != upload.source and upload.target in names:
            raise upload.error(f"it already has messages in {upload.target}")
        for key in top_keys:
            if key.value == root:
                key.write(upload.target)
        return root
    return names[0] if len(names) == 1 and find_locale(canonical_tag(names[0])) else ""


def _message_field(paths: Sequence[KeyPath]) -> str:
    """The field that holds the text, if every message is an object with that field and notes."""
    if any(len(path) < 2 for path in paths):
        return ""
    names = {path[0] for path in paths}
    for field in _MESSAGE_FIELDS:
        has_only_notes = all(path[1] in (field, *_NOTE_FIELDS) for path in paths)
        if has_only_notes and names == {path[0] for path in paths if path[1:] == (field,)}:
            return field
    return ""
