"""Users' corrections, in SQLite. Nothing is cached, so gateways that share the file agree."""

import contextlib
import json
import logging
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

from tilmach_common import limits
from tilmach_common.errors import InvalidInputError, UnavailableError
from tilmach_common.model.memory import Entry, sentence_key
from tilmach_common.text.language import Language
from tilmach_formats.pairs import Pair
from tilmach_formats.tmx import Unit, write_tmx

CORRECTIONS = "corrections"  # its name in health checks and replies

logger = logging.getLogger(__name__)

_SCHEMA = """CREATE TABLE IF NOT EXISTS corrections (
    source_language TEXT, target_language TEXT, key TEXT, source TEXT, target TEXT, made TEXT,
    PRIMARY KEY (source_language, target_language, key))"""


def default_state(model: Path) -> Path:
    """Beside the model, so that it outlives a new version and is not shared with another model."""
    return model.resolve().with_name(f"{model.resolve().name}.state")


class Corrections:
    """The corrections of every language pair, in the state folder's corrections.sqlite."""

    def __init__(self, state: Path) -> None:
        self._path = state / "corrections.sqlite"
        self._failing = False
        self._checked: tuple[int, int] | None = None  # the file's time and size when it was sound

    def add(self, language: Language, target_tag: str, source: str, target: str) -> None:
        """Each line corrects the same line of the source. The latest correction stands."""
        limits.check_text(source + target)
        sources, targets = (
            [s.strip() for s in t.split("\n") if s.strip()] for t in (source, target)
        )
        keys = [sentence_key(line, language) for line in sources]
        if not sources or len(sources) != len(targets) or not all(keys):
            raise InvalidInputError(
                "a correction must have as many lines as its source text, and at least one"
            )
        made = datetime.now(UTC).strftime("%Y%m%dT%H%M%SZ")
        rows = [
            (language.tag, target_tag, *row, made)
            for row in zip(keys, sources, targets, strict=True)
        ]
        with self._failures_explained(), self._open() as database:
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
        rows = self._select("source_language, source, target_language, target, made")
        return write_tmx(
            Unit(source_tag, target_tag, Pair(0, source, target, changed=made, is_correction=True))
            for source_tag, source, target_tag, target, made in rows
        )

    def is_readable(self) -> bool:
        """Checks the whole file, but only when it has changed."""
        with contextlib.suppress(UnavailableError), self._failures_explained():
            if not self._path.exists():
                return True
            status = self._path.stat()
            if self._checked != (version := (status.st_mtime_ns, status.st_size)):
                with self._open() as database:
                    if database.execute("PRAGMA quick_check").fetchone() != ("ok",):
                        raise sqlite3.DatabaseError("the file is damaged")
                self._checked = version
            return True
        return False

    def _select(
        self, columns: str, where: str = "1", values: Sequence[str] = ()
    ) -> list[list[str]]:
        query = f"SELECT {columns} FROM corrections WHERE {where} ORDER BY rowid"
        with self._failures_explained():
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
    def _failures_explained(self) -> Iterator[None]:
        """Logs the first failure of an outage, and not each one."""
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            reason = getattr(error, "strerror", error)
            if not self._failing:
                logger.warning("%s cannot be used: %s", self._path, reason)
            self._failing = True
            raise UnavailableError(
                f"the corrections cannot be used ({reason}); the gateway needs a writable --state, "
                "with a sound corrections.sqlite or none"
            ) from None
        self._failing = False
