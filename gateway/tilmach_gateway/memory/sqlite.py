"""The store as a file, which the processes of one machine can share."""

import contextlib
import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from tilmach_common.model.memory import Entry
from tilmach_gateway.memory import schema
from tilmach_gateway.memory.database import Database, Transaction, Values
from tilmach_gateway.memory.new_correction import Scope, new_correction

FILE = "corrections.sqlite"


class Sqlite(Database):
    """The corrections.sqlite of a state folder. Only a write creates it."""

    is_shared = False

    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE
        remedy = f"the gateway needs a writable --state, with a sound {FILE} or none"
        super().__init__(str(self.path), remedy)
        self._checked: tuple[int, int] | None = None  # the file's time and size when it was sound

    def select(self, query: str, values: Values = ()) -> list[Any]:
        with self._failures_explained():
            if not self.path.exists():
                return []
            with self._open() as connection:
                return _Transaction(connection).execute(query, values)

    @contextlib.contextmanager
    def transaction(self) -> Iterator[Transaction]:
        with self._failures_explained():
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with self._open(to_write=True) as connection:
                connection.execute("PRAGMA secure_delete = ON")  # withdrawn text leaves the file
                yield _Transaction(connection)

    def check(self) -> None:
        """Checks the whole file, but only when it has changed."""
        with self._failures_explained():
            if not self.path.exists():
                return
            status = self.path.stat()
            if self._checked != (version := (status.st_mtime_ns, status.st_size)):
                with self._open() as connection:
                    if connection.execute("PRAGMA quick_check").fetchone() != ("ok",):
                        raise sqlite3.DatabaseError("the file is damaged")
                self._checked = version

    def close(self) -> None:
        """No connection outlives its call."""

    def _reason(self, error: Exception) -> str | None:
        if isinstance(error, OSError | sqlite3.Error):
            return str(getattr(error, "strerror", error))
        return None

    @contextlib.contextmanager
    def _open(self, *, to_write: bool = False) -> Iterator[sqlite3.Connection]:
        with contextlib.ExitStack() as stack:
            connection = stack.enter_context(contextlib.closing(sqlite3.connect(self.path)))
            if not _is_current(connection):
                if not to_write and not self._is_writable():  # then a copy of it is migrated
                    copy = stack.enter_context(contextlib.closing(sqlite3.connect(":memory:")))
                    connection.backup(copy)
                    connection = copy
                _migrate(connection)
            with connection:
                yield connection

    def _is_writable(self) -> bool:
        return os.access(self.path, os.W_OK) and os.access(self.path.parent, os.W_OK)


class _Transaction:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def execute(self, statement: str, values: Values = ()) -> list[Any]:
        statement = statement.replace("= ANY(?)", "IN (SELECT value FROM json_each(?))")
        values = [json.dumps(value) if isinstance(value, list) else value for value in values]
        return self._connection.execute(statement, values).fetchall()

    def execute_many(self, statement: str, rows: Iterable[Values]) -> None:
        self._connection.executemany(statement, rows)


def _is_current(connection: sqlite3.Connection) -> bool:
    [version] = connection.execute("PRAGMA user_version").fetchone()
    if version > schema.VERSION:
        raise sqlite3.DatabaseError(schema.TOO_NEW)
    return version == schema.VERSION


def _migrate(connection: sqlite3.Connection) -> None:
    """Creates the tables, or brings them up to date. An interruption leaves the file as it was."""
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        if _is_current(connection):  # another gateway came first
            return
        transaction = _Transaction(connection)
        old = _take_version_0(transaction)
        schema.create(transaction)
        schema.insert(transaction, old)
        connection.execute(f"PRAGMA user_version = {schema.VERSION}")


def _take_version_0(transaction: Transaction) -> list[Entry]:
    """It had a row for each line, and no ids or contexts."""
    if not transaction.execute("SELECT 1 FROM sqlite_master WHERE name = 'corrections'"):
        return []
    rows = transaction.execute(
        "SELECT source_language, target_language, source, target, made FROM corrections "
        "ORDER BY rowid"
    )
    transaction.execute("DROP TABLE corrections")
    return [
        new_correction(
            Entry("", source, target), Scope("", first, second), datetime.fromisoformat(made)
        )
        for first, second, source, target, made in rows
    ]
