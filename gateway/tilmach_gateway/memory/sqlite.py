"""The store as a file, which the processes of one machine can share."""

import contextlib
import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from tilmach_gateway.memory.database import TOO_NEW, Database, Schema, Transaction, Values
from tilmach_gateway.memory.schema import SCHEMA

FILE = f"{SCHEMA.name}.sqlite"


class Sqlite(Database):
    """A file of a state folder. Only a write creates it."""

    is_shared = False

    def __init__(self, folder: Path, schema: Schema = SCHEMA) -> None:
        self.path = folder / f"{schema.name}.sqlite"
        remedy = f"the gateway needs a writable --state, with a sound {self.path.name} or none"
        super().__init__(str(self.path), remedy, schema)
        self._checked: tuple[int, int] | None = None  # the file's time and size when it was sound

    def beside(self, schema: Schema) -> Database:
        return Sqlite(self.path.parent, schema)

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
            if _version(connection, self._schema) < self._schema.version:
                if not to_write and not self._is_writable():  # then a copy of it is migrated
                    copy = stack.enter_context(contextlib.closing(sqlite3.connect(":memory:")))
                    connection.backup(copy)
                    connection = copy
                _migrate(connection, self._schema)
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


def _version(connection: sqlite3.Connection, schema: Schema) -> int:
    [version] = connection.execute("PRAGMA user_version").fetchone()
    if version > schema.version:
        raise sqlite3.DatabaseError(TOO_NEW)
    return version


def _migrate(connection: sqlite3.Connection, schema: Schema) -> None:
    """Creates the tables, or brings them up to date. An interruption leaves the file as it was."""
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        # Another gateway may have come first.
        if (version := _version(connection, schema)) < schema.version:
            schema.upgrade(_Transaction(connection), version, False)
            connection.execute(f"PRAGMA user_version = {schema.version}")
