"""Users' corrections, in SQLite. Every request reads it, so gateways that share it agree."""

import contextlib
import json
import logging
import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from tilmach_common.errors import UnavailableError
from tilmach_common.model.memory import Entry
from tilmach_gateway.memory import schema
from tilmach_gateway.memory.new_correction import Scope, timestamp

CORRECTIONS = "corrections"  # its name in health checks and replies

logger = logging.getLogger(__name__)

_IN_LIST = "IN (SELECT value FROM json_each(?))"
_IN_SCOPES = f"memory = ? AND source_language = ? AND target_language {_IN_LIST}"


class Clock(NamedTuple):
    """Says whether a store has changed."""

    store: str = ""  # differs if the store was replaced by another; empty if there is none
    sequence: int = 0  # of its last change


class Change(NamedTuple):
    """A correction that was added, replaced or withdrawn."""

    sequence: int
    id: str
    entry: Entry | None  # None if it was withdrawn
    analysis: bytes | None


class Corrections:
    """The corrections in a state folder's corrections.sqlite, of any language pairs."""

    def __init__(self, state: Path) -> None:
        self.path = state / "corrections.sqlite"
        self._failing = False
        self._checked: tuple[int, int] | None = None  # the file's time and size when it was sound

    def add(self, corrections: Sequence[Entry]) -> None:
        """All of them or none. Each replaces the earlier correction of its sentence."""
        with self._failures_explained(), self._open(to_write=True) as database:
            schema.insert(database, corrections)

    def add_newer(self, corrections: Sequence[Entry]) -> int:
        """Leaves out those of sentences with a later decision. Returns how many it added."""
        decided = self.last_decisions(entry.id for entry in corrections)
        if newer := [entry for entry in corrections if entry.changed > decided.get(entry.id, "")]:
            self.add(newer)
        return len(newer)

    def withdraw(self, correction_id: str) -> None:
        with self._failures_explained(), self._open(to_write=True) as database:
            [sequence] = schema.advance_clock(database, 1)
            database.execute("DELETE FROM corrections WHERE id = ?", (correction_id,))
            database.execute(
                "REPLACE INTO withdrawals VALUES (?, ?, ?)", (correction_id, timestamp(), sequence)
            )

    def get(self, correction_id: str) -> Entry | None:
        return next(iter(self._entries("id = ?", [correction_id])), None)

    def find(self, scopes: Sequence[Scope], skeletons: Iterable[str]) -> list[Entry]:
        return self._entries(
            f"{_IN_SCOPES} AND skeleton {_IN_LIST}",
            [*_values(scopes), json.dumps(list(skeletons))],
        )

    def newest(
        self,
        scopes: Sequence[Scope],
        *,
        containing: str = "",
        before: tuple[str, str] | None = None,
        count: int = -1,
    ) -> list[Entry]:
        """The newest first. `before` is the time and id of the last one of the previous page."""
        where = f"{_IN_SCOPES} AND (instr(source, ?) OR instr(target, ?) OR instr(key, ?))"
        values = [*_values(scopes), containing, containing, containing.lower()]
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

    def scopes(self) -> list[Scope]:
        query = "SELECT DISTINCT memory, source_language, target_language FROM corrections"
        return list(map(Scope._make, self._select(query, [])))

    def clock(self) -> Clock:
        rows = self._select("SELECT store, sequence FROM clock", [])
        return Clock(*rows[0]) if rows else Clock()

    def changes(
        self, scopes: Sequence[Scope], model_id: str, *, after: int, count: int
    ) -> list[Change]:
        """The first changes after a sequence number, with their analyses by this model."""
        columns, no_columns = ", ".join(schema.COLUMNS), ", ".join(["NULL"] * len(schema.COLUMNS))
        query = (
            f"SELECT sequence, id, CASE WHEN analysed_by = ? THEN analysis END, {columns} "
            f"FROM corrections WHERE sequence > ? AND {_IN_SCOPES} "
            f"UNION ALL SELECT sequence, id, NULL, {no_columns} FROM withdrawals "
            f"WHERE sequence > ? ORDER BY sequence LIMIT {count:d}"
        )
        return [
            Change(sequence, id_, _entry(fields) if fields[0] else None, analysis)
            for sequence, id_, analysis, *fields in self._select(
                query, [model_id, after, *_values(scopes), after]
            )
        ]

    def save_analyses(self, model_id: str, analyses: Mapping[int, bytes]) -> None:
        """By sequence number, so that a correction that has changed since gets none."""
        query = "UPDATE corrections SET analysed_by = ?, analysis = ? WHERE sequence = ?"
        with self._failures_explained(), self._open(to_write=True) as database:
            database.executemany(query, [(model_id, data, n) for n, data in analyses.items()])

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
        return list(map(_entry, self._select(query, values)))

    def _select(self, query: str, values: Sequence[object]) -> list[Any]:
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


def _values(scopes: Sequence[Scope]) -> list[str]:
    """The scopes may differ only in their target."""
    return [scopes[0].memory, scopes[0].source, json.dumps([scope.target for scope in scopes])]


def _entry(row: Sequence[Any]) -> Entry:
    fields = dict(zip(schema.COLUMNS, row, strict=True), is_correction=True)
    return msgspec.convert(fields, Entry, strict=False)  # SQLite gives 0 and 1 for its booleans
