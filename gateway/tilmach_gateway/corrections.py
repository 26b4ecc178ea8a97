"""Users' corrections, in SQLite. Nothing is cached, so gateways that share the file agree."""

import contextlib
import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from lxml import etree

from tilmach_common import limits
from tilmach_common.errors import InvalidInputError, UnavailableError
from tilmach_common.text.language import Language
from tilmach_gateway.documents.xml_files import XML_LANG, xml_text
from tilmach_gateway.memory import Entry, sentence_key

_SCHEMA = """CREATE TABLE IF NOT EXISTS corrections (
    source_language TEXT, target_language TEXT, key TEXT, source TEXT, target TEXT, made TEXT,
    PRIMARY KEY (source_language, target_language, key))"""
_TMX_HEADER = {
    "creationtool": "Tilmach",
    "segtype": "sentence",
    "o-tmf": "SQLite",
    "adminlang": "en",
    "srclang": "*all*",
    "datatype": "plaintext",
}


def default_state(model: Path) -> Path:
    """Beside the model, so that it outlives a new version and is not shared with another model."""
    return model.resolve().with_name(f"{model.resolve().name}.state")


class Corrections:
    def __init__(self, state: Path) -> None:
        self._path = state / "corrections.sqlite"

    def add(self, language: Language, target_tag: str, source: str, target: str) -> None:
        """Each line corrects the same line of the source. The latest correction stands."""
        limits.check_text(source + target)
        sources, targets = (
            [s.strip() for s in t.split("\n") if s.strip()] for t in (source, target)
        )
        keys = [sentence_key(line, language) for line in sources]
        if not sources or len(sources) != len(targets) or not all(keys):
            raise InvalidInputError("a correction needs one line of translation for each of text")
        made = datetime.now(UTC).strftime("%Y%m%dT%H%M%SZ")
        rows = [
            (language.tag, target_tag, *row, made)
            for row in zip(keys, sources, targets, strict=True)
        ]
        with _explained(), self._open() as database:
            database.executemany("REPLACE INTO corrections VALUES (?, ?, ?, ?, ?, ?)", rows)

    def find(self, source_tag: str, target_tag: str, keys: Iterable[str]) -> dict[str, Entry]:
        rows = self._select(
            "key, source, target",
            "source_language = ? AND target_language = ? "
            "AND key IN (SELECT value FROM json_each(?))",
            (source_tag, target_tag, json.dumps(list(keys))),
        )
        return {key: Entry(source, target, correction=True) for key, source, target in rows}

    def to_tmx(self) -> bytes:
        root = etree.Element("tmx", version="1.4")
        etree.SubElement(root, "header", _TMX_HEADER, creationtoolversion=version("tilmach"))
        body = etree.SubElement(root, "body")
        for made, *sides in self._select("made, source_language, source, target_language, target"):
            unit = etree.SubElement(body, "tu", srclang=sides[0], changedate=made)
            for tag, text in (sides[:2], sides[2:]):
                variant = etree.SubElement(unit, "tuv", {XML_LANG: tag})
                etree.SubElement(variant, "seg").text = xml_text(text)
        return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)

    def _select(
        self, columns: str, where: str = "1", values: Sequence[str] = ()
    ) -> list[list[str]]:
        query = f"SELECT {columns} FROM corrections WHERE {where} ORDER BY rowid"
        with _explained():
            if not self._path.exists():
                return []
            with self._open() as database:
                return list(map(list, database.execute(query, values)))

    @contextlib.contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with contextlib.closing(sqlite3.connect(self._path)) as database, database:
            database.execute(_SCHEMA)
            yield database


@contextlib.contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        reason = getattr(error, "strerror", error)
        raise UnavailableError(
            f"the corrections cannot be used ({reason}); the gateway needs a writable --state"
        ) from None
