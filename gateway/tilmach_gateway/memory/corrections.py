"""Users' corrections. Every request reads the store, so gateways that share it agree."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import msgspec

from tilmach_common.errors import InvalidInputError, UnavailableError
from tilmach_common.model.memory import Entry
from tilmach_gateway.memory import schema
from tilmach_gateway.memory.database import Database, Values
from tilmach_gateway.memory.kept_terms import KeptTerms
from tilmach_gateway.memory.new_correction import Scope, timestamp
from tilmach_gateway.memory.sqlite import Sqlite

CORRECTIONS = "corrections"  # its name in health checks and replies

State = str | os.PathLike[str]  # a folder, or a postgresql:// URL

_COLUMNS = ", ".join(schema.COLUMNS)
_IN_SCOPES = "memory = ? AND source_language = ANY(?) AND target_language = ANY(?)"
_LAST_DECISIONS = (
    "SELECT id, max(changed) FROM (SELECT id, changed FROM corrections WHERE id = ANY(?) "
    "UNION ALL SELECT id, changed FROM withdrawals WHERE id = ANY(?)) AS decisions GROUP BY id"
)
_COPIED_AT_ONCE = 1_000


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
    is_reversed: bool = False  # whether its reader has changed its sides over


class Corrections:
    """The corrections in one store, of any memories and language pairs."""

    def __init__(self, state: State) -> None:
        self.database = _open_database(os.fspath(state))
        self.terms = KeptTerms(self.database)

    def add(self, corrections: Sequence[Entry]) -> None:
        """All of them or none. Each replaces the earlier correction of its sentence."""
        with self.database.transaction() as transaction:
            schema.insert(transaction, corrections)

    def add_newer(self, corrections: Sequence[Entry]) -> int:
        """Leaves out those of sentences with a later decision. Returns how many it added."""
        ids = [entry.id for entry in corrections]

        def newer_than(decided: Mapping[str, str]) -> list[Entry]:
            return [entry for entry in corrections if entry.changed > decided.get(entry.id, "")]

        if not newer_than(self.last_decisions(ids)):  # then it need not be writable
            return 0
        with self.database.transaction() as transaction:
            schema.lock(transaction)
            newer = newer_than(dict(transaction.execute(_LAST_DECISIONS, [ids, ids])))
            schema.insert(transaction, newer)
        return len(newer)

    def withdraw(self, correction_id: str) -> None:
        with self.database.transaction() as transaction:
            schema.withdraw(transaction, {correction_id: timestamp()})

    def copy_from(self, other: Self) -> int:
        """Takes over each correction and withdrawal, unless it has a later decision of its own.

        Returns how many corrections it added.
        """
        added = last = 0
        while rows := other.database.select(
            f"SELECT sequence, {_COLUMNS} FROM corrections WHERE sequence > ? "
            f"ORDER BY sequence LIMIT {_COPIED_AT_ONCE}",
            [last],
        ):
            added += self.add_newer([_entry(row[1:]) for row in rows])
            last = rows[-1][0]
        withdrawals = other.database.select(
            "SELECT id, changed FROM withdrawals "
            "WHERE NOT EXISTS (SELECT 1 FROM corrections WHERE corrections.id = withdrawals.id)"
        )
        for start in range(0, len(withdrawals), _COPIED_AT_ONCE):
            times = dict(withdrawals[start : start + _COPIED_AT_ONCE])
            with self.database.transaction() as transaction:
                schema.lock(transaction)
                decided = dict(transaction.execute(_LAST_DECISIONS, [list(times)] * 2))
                newer = {id_: time for id_, time in times.items() if time > decided.get(id_, "")}
                schema.withdraw(transaction, newer)
        return added

    def get(self, correction_id: str) -> Entry | None:
        return next(iter(self._entries("id = ?", [correction_id])), None)

    def find(self, scopes: Sequence[Scope], skeletons: Iterable[str]) -> list[Entry]:
        return self._entries(
            f"{_IN_SCOPES} AND skeleton_hash = ANY(?) ORDER BY sequence + 0",  # not by its index
            [*_values(scopes), list(map(schema.skeleton_hash, skeletons))],
        )

    def newest(
        self,
        scopes: Sequence[Scope],
        *,
        containing: str = "",
        before: tuple[str, str] | None = None,
        count: int | None = None,
    ) -> list[Entry]:
        """The newest first. `before` is the time and id of the last one of the previous page."""
        where, values = _IN_SCOPES, _values(scopes)
        if containing:
            # Neither database's lower() knows more than ASCII here, so the usual cases are tried.
            cases = {containing, containing.lower(), containing.capitalize()}
            places = [("source", containing), ("key", containing.lower())]
            places += (("target", case) for case in cases)
            where += f" AND ({' OR '.join(f'instr({column}, ?) > 0' for column, _ in places)})"
            values += (text for _, text in places)
        if before:
            where += " AND (changed, id) < (?, ?)"
            values += before
        limit = "" if count is None else f"LIMIT {count:d}"
        return self._entries(f"{where} ORDER BY changed DESC, id DESC {limit}", values)

    def last_decisions(self, ids: Iterable[str]) -> dict[str, str]:
        """When each of these sentences was last corrected, or its correction withdrawn."""
        return dict(self.database.select(_LAST_DECISIONS, [list(ids)] * 2))

    def decided_by_hand(self, ids: Iterable[str]) -> set[str]:
        """Those that were withdrawn, or have a correction that no file gave."""
        query = (
            "SELECT id FROM corrections WHERE id = ANY(?) AND origin = '' UNION "
            "SELECT id FROM withdrawals WHERE id = ANY(?) "
            "AND NOT EXISTS (SELECT 1 FROM corrections WHERE corrections.id = withdrawals.id)"
        )
        return {id_ for (id_,) in self.database.select(query, [list(ids)] * 2)}

    def scopes(self) -> dict[Scope, int]:
        """Those that have corrections, with their number."""
        columns = "memory, source_language, target_language"
        query = f"SELECT count(*), {columns} FROM corrections GROUP BY {columns} ORDER BY {columns}"
        return {Scope(*scope): count for count, *scope in self.database.select(query)}

    def clock(self) -> Clock:
        rows = self.database.select("SELECT store, sequence FROM clock")
        return Clock(*rows[0]) if rows else Clock()

    def changes(
        self, scopes: Sequence[Scope], model_id: str, *, after: int, count: int
    ) -> list[Change]:
        """The first changes after a sequence number, with their analyses by this model."""
        no_columns = ", ".join(["NULL"] * len(schema.COLUMNS))
        first = f"ORDER BY sequence LIMIT {count:d}"  # in each part, or all the rest is sorted
        query = (
            f"SELECT sequence, id, CASE WHEN analysed_by = ? THEN analysis END, {_COLUMNS} "
            f"FROM (SELECT * FROM corrections WHERE sequence > ? AND {_IN_SCOPES} {first}) "
            f"AS added UNION ALL SELECT sequence, id, NULL, {no_columns} "
            f"FROM (SELECT * FROM withdrawals WHERE sequence > ? {first}) AS withdrawn {first}"
        )
        return [
            Change(sequence, id_, _entry(fields) if fields[0] else None, analysis)
            for sequence, id_, analysis, *fields in self.database.select(
                query, [model_id, after, *_values(scopes), after]
            )
        ]

    def save_analyses(self, model_id: str, analyses: Mapping[int, bytes]) -> None:
        """By sequence number, so that a correction that has changed since gets none."""
        with self.database.transaction() as transaction:
            schema.lock(transaction)  # or two writers could each wait for a row of the other's
            transaction.execute_many(
                "UPDATE corrections SET analysed_by = ?, analysis = ? WHERE sequence = ?",
                [(model_id, data, sequence) for sequence, data in analyses.items()],
            )

    def is_readable(self) -> bool:
        try:
            self.database.check()
        except UnavailableError:
            return False
        return True

    def _entries(self, where: str, values: Values) -> list[Entry]:
        query = f"SELECT {_COLUMNS} FROM corrections WHERE {where}"
        return list(map(_entry, self.database.select(query, values)))


def _open_database(state: str) -> Database:
    """No error quotes `state`, which may hold a password."""
    if state.lstrip().startswith(("postgresql://", "postgres://")):
        try:
            from tilmach_gateway.memory.postgresql import Postgresql
        except ImportError:
            raise InvalidInputError(
                "a state in PostgreSQL needs psycopg: pip install 'tilmach[postgresql]'"
            ) from None
        return Postgresql(state.strip())
    if re.search(r"^[\w+]{2,}:/|://|\b(?:dbname|password)=", state):
        raise InvalidInputError("the state is a folder, or a URL that begins with postgresql://")
    return Sqlite(Path(state))


def _values(scopes: Sequence[Scope]) -> list[object]:
    """The scopes are of one memory, and of one pair of languages in either direction."""
    return [scopes[0].memory, [each.source for each in scopes], [each.target for each in scopes]]


def _entry(row: Sequence[Any]) -> Entry:
    fields = dict(zip(schema.COLUMNS, row, strict=True), is_correction=True)
    return msgspec.convert(fields, Entry, strict=False)  # SQLite gives 0 and 1 for its booleans
