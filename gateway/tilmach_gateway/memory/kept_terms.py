"""The glossaries that are kept in the store, one for each named memory and language pair."""

import uuid
from collections.abc import Iterable, Sequence
from typing import Self

from tilmach_common import limits
from tilmach_common.errors import InvalidInputError, NotFoundError
from tilmach_common.v1.translator_pb2 import Term
from tilmach_formats.xml_files import xml_text
from tilmach_gateway.memory.database import Database, Transaction
from tilmach_gateway.memory.new_correction import Scope, timestamp

MOST_TERMS = 50_000  # in one glossary

_IN_SCOPE = "memory = ? AND source_language = ? AND target_language = ?"
_SCOPE = "memory, source_language, target_language"


class KeptTerms:
    """A term is known by its exact spelling, so Apple and apple are two."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def version(self, scope: Scope) -> str:
        """Differs after every change. Empty for a glossary that has never had a term."""
        rows = self._database.select(f"SELECT version FROM glossaries WHERE {_IN_SCOPE}", scope)
        return rows[0][0] if rows else ""

    def all(self, scope: Scope) -> list[Term]:
        """The newest first."""
        query = f"SELECT source, target FROM terms WHERE {_IN_SCOPE} ORDER BY changed DESC, source"
        rows = self._database.select(query, scope)
        return [Term(source=source, target=target) for source, target in rows]

    def put(self, scope: Scope, terms: Sequence[Term], *, replaces: str = "") -> list[Term]:
        """Stores all or none, and deletes the term that they replace.

        Returns the earlier entries that now have another translation.
        """
        new = {term.source: term.target for term in map(tidied, terms)}
        with self._database.transaction() as transaction:
            _change(transaction, scope)
            _delete(transaction, scope, replaces)
            query = f"SELECT source, target FROM terms WHERE {_IN_SCOPE}"
            old = dict(transaction.execute(query, scope))
            limits.check_limit("terms in a glossary", len(old | new), MOST_TERMS)
            changed = [source for source in new if new[source] != old.get(source)]
            now = timestamp()
            transaction.execute_many(
                f"INSERT INTO terms VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT ({_SCOPE}, source) "
                "DO UPDATE SET target = excluded.target, changed = excluded.changed",
                [(*scope, source, new[source], now) for source in changed],
            )
        return [Term(source=source, target=old[source]) for source in changed if source in old]

    def delete(self, scope: Scope, source: str) -> Term:
        """Returns the entry as it was."""
        with self._database.transaction() as transaction:
            _change(transaction, scope)
            if not (deleted := _delete(transaction, scope, source)):
                raise NotFoundError("the glossary has no such term", reason="no_term")
        return deleted

    def scopes(self) -> list[Scope]:
        return [Scope(*row) for row in self._database.select(f"SELECT {_SCOPE} FROM glossaries")]

    def copy_from(self, other: Self, scopes: Iterable[Scope]) -> None:
        """Takes only glossaries that it has never had, so that deleted terms do not come back."""
        for scope in scopes:
            if not self.version(scope):
                self.put(scope, other.all(scope))

    def mirror(self, other: Self, scope: Scope, *, other_store: str) -> bool:
        """Makes a glossary equal to the other's. Returns False if it has changes of its own."""
        # The version names the store that it came from, until somebody changes the glossary here.
        version = f"{other_store}:{other.version(scope)}"
        terms = other._database.select(f"SELECT * FROM terms WHERE {_IN_SCOPE}", scope)
        with self._database.transaction() as transaction:
            if not transaction.execute(
                f"INSERT INTO glossaries VALUES (?, ?, ?, ?) ON CONFLICT ({_SCOPE}) DO UPDATE "
                "SET version = excluded.version WHERE instr(glossaries.version, ?) = 1 RETURNING 1",
                [*scope, version, f"{other_store}:"],
            ):
                return False
            transaction.execute(f"DELETE FROM terms WHERE {_IN_SCOPE}", scope)
            transaction.execute_many("INSERT INTO terms VALUES (?, ?, ?, ?, ?, ?)", terms)
        return True


def tidied(term: Term) -> Term:
    """As it is stored. Raises if it cannot be used."""
    limits.check_term(term.source.strip(), term.target.strip())
    source, target = " ".join(term.source.split()), term.target.strip()
    if xml_text(source + target) != source + target or "\r" in target:
        raise InvalidInputError("a term cannot have a control character", reason="term_control")
    return Term(source=source, target=target)


def _change(transaction: Transaction, scope: Scope) -> None:
    """Also keeps the glossary's other writers waiting until the transaction ends."""
    transaction.execute(
        f"INSERT INTO glossaries VALUES (?, ?, ?, ?) ON CONFLICT ({_SCOPE}) "
        "DO UPDATE SET version = excluded.version",
        [*scope, uuid.uuid4().hex],
    )


def _delete(transaction: Transaction, scope: Scope, source: str) -> Term | None:
    rows = transaction.execute(
        f"DELETE FROM terms WHERE {_IN_SCOPE} AND source = ? RETURNING source, target",
        [*scope, " ".join(source.split())],
    )
    return Term(source=rows[0][0], target=rows[0][1]) if rows else None
