"""Keeps documents in the gateway's state: each one's file as it was uploaded, and its rows."""

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from tilmach_common.errors import InvalidInputError, NotFoundError
from tilmach_gateway.memory.database import Database, Schema, Transaction
from tilmach_gateway.memory.new_correction import timestamp
from tilmach_gateway.workbench.rows import FINISHED, Header, Row, Source, Target

MOST_DOCUMENTS = 500  # of one memory
MOST_BYTES = 4 * 2**30  # of all documents in the state

_TABLES = (
    """CREATE TABLE documents (
        id TEXT PRIMARY KEY, memory TEXT NOT NULL, header BLOB NOT NULL, size BIGINT NOT NULL,
        finished BIGINT NOT NULL, revision BIGINT NOT NULL, changed TEXT NOT NULL)""",
    # Apart, or SQLite would write the file again with every edit.
    "CREATE TABLE document_files (document TEXT PRIMARY KEY, data BLOB NOT NULL)",
    """CREATE TABLE document_rows (
        document TEXT NOT NULL, number BIGINT NOT NULL, first_repeat BIGINT NOT NULL,
        revision BIGINT NOT NULL, source BLOB NOT NULL, target BLOB NOT NULL,
        PRIMARY KEY (document, number))""",
    "CREATE INDEX rows_by_revision ON document_rows (document, revision)",
    "CREATE INDEX rows_by_repeat ON document_rows (document, first_repeat)",
)
_HEADERS = "SELECT header, finished, revision, changed FROM documents"
_ROWS = "SELECT number, first_repeat, revision, source, target FROM document_rows"
_REPEATS = f"{_ROWS} WHERE document = ? AND first_repeat = ? AND number != ?"

_EncodedRow = tuple[int, int, int, bytes, bytes]  # the columns of _ROWS

_encode = msgspec.json.encode
_decode_source = msgspec.json.Decoder(Source).decode
_decode_target = msgspec.json.Decoder(Target).decode


def _upgrade(transaction: Transaction, version: int, is_shared: bool) -> None:
    for statement in _TABLES:
        transaction.execute(statement)


SCHEMA = Schema("documents", 1, "tilmach_documents_version", _upgrade)


def no_document() -> NotFoundError:
    return NotFoundError("there is no such document in this memory", reason="no_document")


class Change:
    """Reads and writes one document's rows, while its other writers wait."""

    def __init__(self, transaction: Transaction, document: str) -> None:
        self._transaction, self._document = transaction, document
        found = transaction.execute(
            "UPDATE documents SET revision = revision + 1 WHERE id = ? RETURNING revision",
            [document],
        )
        if not found:
            raise no_document()
        [[self._revision]] = found

    def rows(self, numbers: Iterable[int]) -> dict[int, Row]:
        query = f"{_ROWS} WHERE document = ? AND number = ANY(?)"
        found = self._transaction.execute(query, [self._document, list(numbers)])
        return {row.number: row for row in map(_row, found)}

    def repeats(self, row: Row) -> list[Row]:
        """The other rows with the same source and context."""
        values = [self._document, row.first_repeat, row.number]
        return list(map(_row, self._transaction.execute(_REPEATS, values)))

    def write(self, targets: Sequence[tuple[Row, Target]]) -> None:
        """Each row must be as this change last read it."""
        self._transaction.execute_many(
            "UPDATE document_rows SET target = ?, revision = ? WHERE document = ? AND number = ?",
            [(_encode(new), self._revision, self._document, row.number) for row, new in targets],
        )
        gained = sum(
            (new.origin in FINISHED) - (row.target.origin in FINISHED) for row, new in targets
        )
        if any(new.edit != row.target.edit for row, new in targets) or gained:
            self._transaction.execute(
                "UPDATE documents SET finished = finished + ?, changed = ? WHERE id = ?",
                [gained, timestamp(), self._document],
            )

    def write_source(self, row: Row) -> None:
        self._transaction.execute(
            "UPDATE document_rows SET source = ?, first_repeat = ?, revision = ? "
            "WHERE document = ? AND number = ?",
            [_encode(row.source), row.first_repeat, self._revision, self._document, row.number],
        )
        self._transaction.execute(
            "UPDATE documents SET changed = ? WHERE id = ?", [timestamp(), self._document]
        )


class Documents:
    """The documents of one state, of any memories and language pairs."""

    def __init__(self, beside: Database) -> None:
        self.database = beside.beside(SCHEMA)

    def check_room(self, memory: str, size: int) -> None:
        for count, held in self.database.select(
            "SELECT count(*) FILTER (WHERE memory = ?), sum(size) FROM documents", [memory]
        ):
            if count >= MOST_DOCUMENTS:
                raise InvalidInputError(
                    f"a memory may have {MOST_DOCUMENTS} documents; delete one that is finished",
                    reason="too_many_documents",
                    limit=MOST_DOCUMENTS,
                )
            if (held or 0) + size > MOST_BYTES:
                raise InvalidInputError(
                    f"documents may take {MOST_BYTES >> 30} GiB; delete some that are finished",
                    reason="documents_full",
                    limit=MOST_BYTES >> 30,
                )

    def add(self, header: Header, data: bytes, rows: Sequence[Row]) -> None:
        encoded = _encoded(rows)
        self.check_room(header.memory, _size(data, encoded))
        with self.database.transaction() as transaction:
            _insert(transaction, header, data, encoded)

    def mirror(self, header: Header, data: bytes, rows: Sequence[Row]) -> bool:
        """Stores a document of another state, in place of any earlier copy.

        Returns False, and stores nothing, if somebody has edited that copy.
        """
        with self.database.transaction() as transaction:
            revision = header.revision
            for stored, last_revision, changed in transaction.execute(
                "UPDATE documents SET revision = revision + 1 WHERE id = ? "
                "RETURNING header, revision, changed",
                [header.id],
            ):
                if msgspec.json.decode(stored, type=Header).changed != changed:
                    return False
                revision = max(revision, last_revision)  # so that an open page reads every row
            _delete(transaction, header.id)
            encoded = _encoded([replace(row, revision=revision) for row in rows])
            _insert(transaction, replace(header, revision=revision), data, encoded)
        return True

    def last_edit_copied(self, document: str) -> str:
        """The time of its last edit when it came into this state. Empty if it is not here."""
        found = self.database.select("SELECT header FROM documents WHERE id = ?", [document])
        return msgspec.json.decode(found[0][0], type=Header).changed if found else ""

    def all_headers(self) -> list[Header]:
        return list(map(_header, self.database.select(_HEADERS)))

    def headers(self, memory: str) -> list[Header]:
        return list(map(_header, self.database.select(f"{_HEADERS} WHERE memory = ?", [memory])))

    def header(self, document: str, memory: str) -> Header | None:
        query = f"{_HEADERS} WHERE id = ? AND memory = ?"
        return next(map(_header, self.database.select(query, [document, memory])), None)

    def rows(self, document: str, *, since: int = 0) -> list[Row]:
        """Those that changed after a revision. The first revision is 1."""
        query = f"{_ROWS} WHERE document = ? AND revision > ? ORDER BY number + 0"  # by revision
        return list(map(_row, self.database.select(query, [document, since])))

    def some_rows(self, document: str, numbers: Iterable[int]) -> list[Row]:
        query = f"{_ROWS} WHERE document = ? AND number = ANY(?) ORDER BY number"
        return list(map(_row, self.database.select(query, [document, list(numbers)])))

    def repeats(self, document: str, row: Row) -> list[Row]:
        """The other rows with the same source and context."""
        values = [document, row.first_repeat, row.number]
        return list(map(_row, self.database.select(_REPEATS, values)))

    def file(self, document: str) -> bytes:
        query = "SELECT data FROM document_files WHERE document = ?"
        if not (found := self.database.select(query, [document])):
            raise no_document()
        return found[0][0]

    @contextlib.contextmanager
    def changing(self, document: str) -> Iterator[Change]:
        with self.database.transaction() as transaction:
            yield Change(transaction, document)

    def delete(self, document: str) -> None:
        with self.database.transaction() as transaction:
            _delete(transaction, document)


def _encoded(rows: Sequence[Row]) -> list[_EncodedRow]:
    return [
        (row.number, row.first_repeat, row.revision, _encode(row.source), _encode(row.target))
        for row in rows
    ]


def _size(data: bytes, rows: Sequence[_EncodedRow]) -> int:
    """With room for targets as long as their sources."""
    return len(data) + 2 * sum(len(source) for _, _, _, source, _ in rows)


def _insert(
    transaction: Transaction, header: Header, data: bytes, rows: Sequence[_EncodedRow]
) -> None:
    progress = header.finished, header.revision, header.changed
    transaction.execute(
        "INSERT INTO documents VALUES (?, ?, ?, ?, ?, ?, ?)",
        [header.id, header.memory, _encode(header), _size(data, rows), *progress],
    )
    transaction.execute("INSERT INTO document_files VALUES (?, ?)", [header.id, data])
    transaction.execute_many(
        "INSERT INTO document_rows VALUES (?, ?, ?, ?, ?, ?)", [(header.id, *row) for row in rows]
    )


def _delete(transaction: Transaction, document: str) -> None:
    transaction.execute("DELETE FROM documents WHERE id = ?", [document])
    for table in ("document_files", "document_rows"):
        transaction.execute(f"DELETE FROM {table} WHERE document = ?", [document])


def _header(found: Sequence[Any]) -> Header:
    first, finished, revision, changed = found
    header = msgspec.json.decode(first, type=Header)
    return replace(header, finished=finished, revision=revision, changed=changed)


def _row(found: Sequence[Any]) -> Row:
    number, first_repeat, revision, source, target = found
    return Row(number, first_repeat, revision, _decode_source(source), _decode_target(target))
