"""Users' corrections, in SQLite. Nothing is cached, so gateways that share the file agree."""

import contextlib
import json
import logging
import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from tilmach_common.errors import UnavailableError
from tilmach_common.model.memory import Entry
from tilmach_gateway.memory import schema
from tilmach_gateway.memory.new_correction import timestamp

CORRECTIONS = "corrections"  # its name in health checks and replies

logger = logging.getLogger(__name__)

_IN_LIST = "IN (SELECT value FROM json_each(?))"
_OF_LANGUAGES = f"source_language = ? AND target_language {_IN_LIST}"


class Corrections:
    """The corrections in a state folder's corrections.sqlite, of any language pairs."""

    def __init__(self, state: Path) -> None:
        self.path = state / "corrections.sqlite"
        self._failing = False
        self._checked: tuple[int, int] | None = None  # the file's time and size when it was sound

    def add(self, corrections: Iterable[Entry]) -> None:
        """All of them or none. Each replaces the earlier correction of its sentence."""
        with self._failures_explained(), self._open(to_write=True) as database:
            schema.insert(database, corrections)

    def withdraw(self, correction_id: str) -> None:
        with self._failures_explained(), self._open(to_write=True) as database:
            database.execute("DELETE FROM corrections WHERE id = ?", (correction_id,))
            database.execute("REPLACE INTO withdrawals VALUES (?, ?)", (correction_id, timestamp()))

    def get(self, correction_id: str) -> Entry | None:
        return next(iter(self._entries("id = ?", [correction_id])), None)

    def find(self, source: str, targets: Sequence[str], skeletons: Iterable[str]) -> list[Entry]:
        return self._entries(
            f"{_OF_LANGUAGES} AND skeleton {_IN_LIST}",
            [source, json.dumps(targets), json.dumps(list(skeletons))],
        )

    def newest(
        self,
        source: str,
        targets: Sequence[str],
        *,
        containing: str = "",
        before: tuple[str, str] | None = None,
        count: int = -1,
    ) -> list[Entry]:
        """The newest first. `before` is the time and id of the last one of the previous page."""
        where = f"{_OF_LANGUAGES} AND (instr(source, ?) OR instr(target, ?) OR instr(key, ?))"
        values = [source, json.dumps(targets), containing, containing, containing.lower()]
        if before:
            where += " AND (changed, id) < (?, ?)"
            values += before
        return self._entries(f"{where} ORDER BY changed DESC, id DESC LIMIT {count:d}", values)

    def last_decisions(self, ids: Iterable[str]) -> dict[str, str]:
        """When each of these sentences was last corrected, or its correction withdrawn."""
        query = (
            "SELECT id, max(changed) FROM (SELECT id, changed FROM corrections "
            f"UNION ALL SELECT id, changed FROM withdrawals) WHERE id {_IN_LIST} GROUP BY id"
        )
        return dict(self._select(query, [json.dumps(list(ids))]))

    def language_pairs(self) -> list[tuple[str, str]]:
        query = "SELECT DISTINCT source_language, target_language FROM corrections"
        return [(row[0], row[1]) for row in self._select(query, [])]

    def is_readable(self) -> bool:
        """Checks the whole file, but only when it has changed."""
        with contextlib.suppress(UnavailableError), self._failures_explained():
            if not self.path.exists():
                return True
            status = self.path.stat()
            if self._checked != (version := (status.st_mtime_ns, status.st_size)):
                with self._open() as database:
                    if database.execute("PRAGMA quick_check").fetchone() != ("ok",):
                        raise sqlite3.DatabaseError("the file is damaged")
                self._checked = version
            return True
        return False

    def _entries(self, where: str, values: Sequence[str]) -> list[Entry]:
        query = f"SELECT {', '.join(schema.COLUMNS)} FROM corrections WHERE {where}"
        rows = (dict(zip(schema.COLUMNS, row, strict=True)) for row in self._select(query, values))
        return [Entry(**row, is_correction=True) for row in rows]

    def _select(self, query: str, values: Sequence[str]) -> list[Any]:
        with self._failures_explained():
            if not self.path.exists():
                return []
            with self._open() as database:
                return database.execute(query, values).fetchall()

    @contextlib.contextmanager
    def _open(self, *, to_write: bool = False) -> Iterator[sqlite3.Connection]:
        if to_write:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with contextlib.ExitStack() as stack:
            database = stack.enter_context(contextlib.closing(sqlite3.connect(self.path)))
            if not schema.is_current(database):
                if not to_write and not self._is_writable():  # then a copy of it is migrated
                    copy = stack.enter_context(contextlib.closing(sqlite3.connect(":memory:")))
                    database.backup(copy)
                    database = copy
                schema.migrate(database)
            if to_write:
                database.execute("PRAGMA secure_delete = ON")  # withdrawn text leaves the file
            with database:
                yield database

    def _is_writable(self) -> bool:
        return os.access(self.path, os.W_OK) and os.access(self.path.parent, os.W_OK)

    @contextlib.contextmanager
    def _failures_explained(self) -> Iterator[None]:
        """Logs the first failure of an outage, and not each one."""
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            reason = getattr(error, "strerror", error)
            if not self._failing:
                logger.warning("%s cannot be used: %s", self.path, reason)
            self._failing = True
            raise UnavailableError(
                f"the corrections cannot be used ({reason}); the gateway needs a writable --state, "
                "with a sound corrections.sqlite or none"
            ) from None
        self._failing = False
