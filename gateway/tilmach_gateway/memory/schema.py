"""The tables of corrections.sqlite, and the migration of older files."""

import sqlite3
import uuid
from collections.abc import Sequence
from datetime import datetime

from tilmach_common.model.memory import Entry
from tilmach_common.text.languages import get_language
from tilmach_gateway.memory.new_correction import Scope, new_correction
from tilmach_gateway.memory.wording import skeleton

VERSION = 1  # SQLite's user_version; the first release left it at 0
# Those of an Entry.
COLUMNS = (
    "id",
    "memory",
    "source_language",
    "target_language",
    "key",
    "source",
    "target",
    "is_html",
    "context_name",
    "origin",
    "is_aligned",
    "changed",
)

_TABLES = (
    # `analysis` is the pair as the model `analysed_by` segments and aligns it.
    """CREATE TABLE corrections (
        id TEXT PRIMARY KEY, memory TEXT NOT NULL,
        source_language TEXT NOT NULL, target_language TEXT NOT NULL,
        key TEXT NOT NULL, source TEXT NOT NULL, target TEXT NOT NULL, is_html BOOLEAN NOT NULL,
        context_name TEXT NOT NULL, origin TEXT NOT NULL, is_aligned BOOLEAN NOT NULL,
        changed TEXT NOT NULL, skeleton TEXT NOT NULL, sequence BIGINT NOT NULL,
        analysed_by TEXT, analysis BLOB)""",
    "CREATE INDEX by_skeleton ON corrections (skeleton)",
    "CREATE INDEX by_time ON corrections (changed, id)",
    "CREATE INDEX by_sequence ON corrections (sequence)",
    # No text is kept. The row hides the copies that a retrained model or an older folder has.
    """CREATE TABLE withdrawals (
        id TEXT PRIMARY KEY, changed TEXT NOT NULL, sequence BIGINT NOT NULL)""",
    "CREATE INDEX withdrawals_by_sequence ON withdrawals (sequence)",
    # One row: the number of the last change, and a name that tells this store from any other.
    "CREATE TABLE clock (store TEXT NOT NULL, sequence BIGINT NOT NULL)",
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
        database.execute("INSERT INTO clock VALUES (?, 0)", (uuid.uuid4().hex,))
        insert(database, old)
        database.execute(f"PRAGMA user_version = {VERSION}")


def advance_clock(database: sqlite3.Connection, changes: int) -> range:
    """Numbers the changes. It also locks the store, so that they are committed in this order."""
    database.execute("UPDATE clock SET sequence = sequence + ?", (changes,))
    [last] = database.execute("SELECT sequence FROM clock").fetchone()
    return range(last + 1 - changes, last + 1)


def insert(database: sqlite3.Connection, corrections: Sequence[Entry]) -> None:
    """Each replaces the one of the same sentence."""
    rows = [
        (
            *(getattr(entry, column) for column in COLUMNS),
            skeleton(entry.key, get_language(entry.source_language)),
            sequence,
        )
        for entry, sequence in zip(
            corrections, advance_clock(database, len(corrections)), strict=True
        )
    ]
    places = ", ".join("?" * (len(COLUMNS) + 2))
    database.executemany(f"REPLACE INTO corrections VALUES ({places}, NULL, NULL)", rows)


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
        new_correction(
            Entry("", source, target), Scope("", first, second), datetime.fromisoformat(made)
        )
        for first, second, source, target, made in rows
    ]
