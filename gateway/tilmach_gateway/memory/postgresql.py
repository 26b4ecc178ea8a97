"""The store in PostgreSQL, which gateways on many machines can share."""

import contextlib
import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from tilmach_common.errors import InvalidInputError
from tilmach_gateway.memory.database import TOO_NEW, Database, Schema, Transaction, Values
from tilmach_gateway.memory.postgresql_pool import Connection, OutageError, Pool, reason_of
from tilmach_gateway.memory.schema import SCHEMA

READ_SECONDS, WRITE_SECONDS = 5.0, 30.0

_DEFAULTS = {"connect_timeout": 4, "fallback_application_name": "tilmach"}
# Without prepared statements, a pooler such as PgBouncer may stand between.
_SETTINGS = {"client_encoding": "utf8", "autocommit": True, "prepare_threshold": None}
_BEGINNING = (
    # So that a writer that has waited for the clock sees what the one before it wrote.
    "SET TRANSACTION ISOLATION LEVEL READ COMMITTED;"
    # A gateway that freezes while it holds the clock must not hold up the others.
    "SET LOCAL idle_in_transaction_session_timeout = '10s';"
    # What is acknowledged is on the disk, whatever the server's default.
    "SELECT set_config('synchronous_commit', 'on', true) "
    "WHERE current_setting('synchronous_commit') = 'off'"
)
# With the C collation, text sorts as it does in SQLite and in Python.
_DIALECT = {"?": "%s", "instr(": "strpos(", " BLOB": " BYTEA", " TEXT": ' TEXT COLLATE "C"'}
_MIGRATION_LOCK = int.from_bytes(b"tilmach")

# PostgreSQL's text cannot hold NUL, so it is written as two other control characters.
_ESCAPE, _ESCAPED_NUL, _ESCAPED_ESCAPE = "\x01", "\x01\x02", "\x01\x03"


class Postgresql(Database):
    """The database at a postgresql:// URL. It connects when it is first used."""

    is_shared = True

    def __init__(self, url: str, schema: Schema = SCHEMA) -> None:
        super().__init__("PostgreSQL", "check the PostgreSQL server and its URL", schema)
        self._url = url
        self._pool = Pool(_DEFAULTS | _parse(url) | _SETTINGS, partial(_migrate, schema))

    def beside(self, schema: Schema) -> Database:
        return Postgresql(self._url, schema)

    def select(self, query: str, values: Values = ()) -> list[Any]:
        def ask() -> list[Any]:
            with self._pool.connection(READ_SECONDS) as connection:
                return _Transaction(connection).execute(query, values)

        with self._failures_explained():
            try:
                return ask()
            except OutageError:
                raise
            except psycopg.Error:  # the server may have restarted since the connection was made
                return ask()

    @contextlib.contextmanager
    def transaction(self) -> Iterator[Transaction]:
        self.check()  # which replaces stale connections, as a write cannot be tried twice
        with (
            self._failures_explained(),
            self._pool.connection(WRITE_SECONDS) as connection,
            connection.transaction(),
        ):
            connection.execute(_BEGINNING)
            yield _Transaction(connection)

    def check(self) -> None:
        self.select(f"SELECT 1 FROM {self._schema.version_table}")

    def close(self) -> None:
        self._pool.close()

    def _reason(self, error: Exception) -> str | None:
        return reason_of(error) if isinstance(error, psycopg.Error) else None


class _Transaction:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def execute(self, statement: str, values: Values = ()) -> list[Any]:
        cursor = self._connection.execute(_in_dialect(statement), _escaped(values), binary=True)
        return [tuple(map(_unescaped, row)) for row in cursor] if cursor.description else []

    def execute_many(self, statement: str, rows: Iterable[Values]) -> None:
        self._connection.cursor().executemany(_in_dialect(statement), map(_escaped, rows))


def _parse(url: str) -> dict[str, Any]:
    """libpq's own errors would quote the URL, or take the end of a password for a host."""
    with contextlib.suppress(psycopg.Error, UnicodeError):
        parts = conninfo_to_dict(url)
        has_stray_sign = any("@" in str(parts.get(name)) for name in ("host", "dbname"))
        if not has_stray_sign and re.fullmatch(r"[\d,]*", str(parts.get("port", ""))):
            return parts
    raise InvalidInputError(
        "the state's URL must be postgresql://USER:PASSWORD@HOST:PORT/DATABASE, with only libpq's "
        "parameters. Percent-encode any @, / or % in the password, or put it in PGPASSWORD"
    )


def _migrate(schema: Schema, connection: Connection) -> None:
    """Creates the tables, or brings them up to date. Of gateways that start together, one does."""
    if connection.info.parameter_status("server_encoding") not in ("UTF8", "SQL_ASCII"):
        raise psycopg.DataError("the database's encoding must be UTF8")
    with connection.transaction():
        connection.execute(_BEGINNING)
        transaction = _Transaction(connection)
        transaction.execute("SELECT 1 FROM pg_advisory_xact_lock(?)", [_MIGRATION_LOCK])
        table = schema.version_table
        if not transaction.execute(
            "SELECT 1 FROM pg_tables "
            "WHERE tablename = ? AND schemaname = ANY(current_schemas(false))",
            [table],
        ):
            transaction.execute(f"CREATE TABLE {table} AS SELECT 0 AS number")
        [[version]] = transaction.execute(f"SELECT number FROM {table}")
        if version > schema.version:
            raise psycopg.DataError(TOO_NEW)
        if version < schema.version:
            schema.upgrade(transaction, version, True)
            transaction.execute(f"UPDATE {table} SET number = {schema.version}")


def _in_dialect(statement: str) -> str:
    for common, own in _DIALECT.items():
        statement = statement.replace(common, own)
    return statement


def _escaped(values: Values) -> list[object]:
    return [
        value.replace(_ESCAPE, _ESCAPED_ESCAPE).replace("\0", _ESCAPED_NUL)
        if isinstance(value, str)
        else value
        for value in values
    ]


def _unescaped(value: object) -> object:
    if isinstance(value, str):
        return value.replace(_ESCAPED_NUL, "\0").replace(_ESCAPED_ESCAPE, _ESCAPE)
    return value
