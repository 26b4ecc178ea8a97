"""What the store needs of a database. Its SQL is written once, with `?` for each value."""

import contextlib
import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol

from tilmach_common.errors import UnavailableError

Values = Sequence[object]  # a list among them is for `= ANY(?)`

TOO_NEW = "a newer Tilmach wrote it"

logger = logging.getLogger(__name__)


class Transaction(Protocol):
    """Statements that take effect together, or not at all."""

    def execute(self, statement: str, values: Values = ()) -> list[Any]:
        """Returns its rows, if it has any."""

    def execute_many(self, statement: str, rows: Iterable[Values]) -> None: ...


class Schema(NamedTuple):
    """Tables that are versioned together. In SQLite they have a file of their own."""

    name: str  # of what they hold, for messages and for the file
    version: int
    version_table: str  # in PostgreSQL
    # Is given the version that was found, which is 0 at first, and whether the database is shared.
    upgrade: Callable[[Transaction, int, bool], None]


class Database(ABC):
    """Threads may share it. It makes its tables when it is first used.

    Every failure is an UnavailableError, and the next call tries again.
    """

    is_shared: bool  # whether gateways on other machines can use it

    def __init__(self, name: str, remedy: str, schema: Schema) -> None:
        self._name, self._remedy, self._schema = name, remedy, schema
        self._failing = False

    @abstractmethod
    def beside(self, schema: Schema) -> "Database":
        """Other tables of the same state, with connections of their own."""

    @abstractmethod
    def select(self, query: str, values: Values = ()) -> list[Any]: ...

    @abstractmethod
    def transaction(self) -> contextlib.AbstractContextManager[Transaction]:
        """When it ends without an error, its changes are on the disk."""

    @abstractmethod
    def check(self) -> None:
        """Raises if the database cannot be read."""

    @abstractmethod
    def close(self) -> None:
        """Lets go of any connections. A later call makes new ones."""

    @abstractmethod
    def _reason(self, error: Exception) -> str | None:
        """Without a password or a user's text. None if the database is not at fault."""

    @contextlib.contextmanager
    def _failures_explained(self) -> Iterator[None]:
        """Logs the first failure of an outage, and not each one."""
        try:
            yield
        except Exception as error:
            if (reason := self._reason(error)) is None:
                raise
            if not self._failing:
                logger.warning("%s cannot be used: %s", self._name, reason)
            self._failing = True
            raise UnavailableError(
                f"the {self._schema.name} cannot be used ({reason}); {self._remedy}"
            ) from None
        self._failing = False
