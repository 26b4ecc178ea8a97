"""The tables of corrections.sqlite, and the migration of older files."""

import sqlite3
from collections.abc import Iterable
from datetime import datetime

from tilmach_common.model.memory import Entry
from tilmach_common.text.languages import get_language
from tilmach_gateway.memory.new_correction import new_correction
from tilmach_gateway.memory.wording import skeleton

VERSION = 1  # SQLite's user_version; the first release left it at 0
COLUMNS = (
    "id",
    "source_language",
    "target_language",
    "key",
    "source",
    "target",
    "context_name",
    "changed",
)

_TABLES = (
    """CREATE TABLE corrections (
        id TEXT PRIMARY KEY, source_language TEXT NOT NULL, target_language TEXT NOT NULL,
        key TEXT NOT NULL, source TEXT NOT NULL, target TEXT NOT NULL,
        context_name TEXT NOT NULL, changed TEXT NOT NULL, skeleton TEXT NOT NULL)""",
    "CREATE INDEX by_skeleton ON corrections (skeleton)",
    "CREATE INDEX by_time ON corrections (changed, id)",
    # No text is kept. The row hides the copies that a retrained model or an older folder has.
    "CREATE TABLE withdrawals (id TEXT PRIMARY KEY, changed TEXT NOT NULL)",
)


def is_current(database: sqlite3.Connection) -> bool:
    [version] = database.execute("PRAGMA user_version").fetchone()
    if version > VERSION:
        raise sqlite3.DatabaseError("a newer Tilmach wrote it")
    return version == VERSION


def migrate(database: sqlite3.Connection) -> None:
    """Creates the tables, or brings them up to date. An interruption leaves the file as it was."""
    with database:
        database.execute("BEGIN IMMEDIATE")
        if is_current(database):  # another gateway came first
            return
        old = _take_version_0(database)
        for statement in _TABLES:
            database.execute(statement)
        insert(database, old)
        database.execute(f"PRAGMA user_version = {VERSION}")


def insert(database: sqlite3.Connection, corrections: Iterable[Entry]) -> None:
    """Each replaces the one of the same sentence."""
    rows = (
        (
            *(getattr(entry, column) for column in COLUMNS),
            skeleton(entry.key, get_language(entry.source_language)),
        )
        for entry in corrections
    )
    places = ", ".join("?" * (len(COLUMNS) + 1))
    database.executemany(f"REPLACE INTO corrections VALUES ({places})", rows)


def _take_version_0(database: sqlite3.Connection) -> list[Entry]:
    """It had a row for each line, and no ids or contexts."""
    if not database.execute("SELECT 1 FROM sqlite_master WHERE name = 'corrections'").fetchone():
        return []
    rows = database.execute(
        "SELECT source_language, target_language, source, target, made FROM corrections "
        "ORDER BY rowid"
    ).fetchall()
    database.execute("DROP TABLE corrections")
    return [
        new_correction(source, target, languages=(first, second), time=datetime.fromisoformat(made))
        for first, second, source, target, made in rows
    ]
