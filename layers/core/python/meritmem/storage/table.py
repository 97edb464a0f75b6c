"""The seam between the rules and a database. Every read is strongly consistent."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol, TypeGuard

FORMAT = 1
"""Stamped on every row. A release refuses rows of a higher format."""

TableName = Literal["directory", "memories", "receipts", "ledger", "records", "jobs"]
KEY_NAMES: dict[TableName, tuple[str, str]] = {
    "directory": ("scope", "name"),
    "memories": ("workspaceId", "memoryId"),
    "receipts": ("workspaceId", "receiptId"),
    "ledger": ("workspaceId", "entryId"),
    "records": ("workspaceId", "recordKey"),
    "jobs": ("queue", "jobKey"),
}
ABSENT = 0
"""The version of a row that does not exist."""
MAX_ROW_BYTES = 390_000
MAX_TRANSACTION_BYTES = 3_800_000


class RowKey(NamedTuple):
    table: TableName
    partition: str
    sort: str


class Row(NamedTuple):
    key: RowKey
    version: int
    """Random for each put, so a row deleted and made again never passes for the old one. A counter's count."""
    body: bytes


@dataclass(frozen=True, slots=True)
class Put:
    key: RowKey
    version: int
    body: bytes
    expected: int | None = None
    expires_at: int | None = None
    """Seconds since 1970. The row may stay readable for days after, so readers check the time themselves."""
    independent: bool = False
    """It adds a row that no other writer disputes, and that does no harm without the rest of its transaction."""


@dataclass(frozen=True, slots=True)
class Delete:
    key: RowKey
    expected: int | None = None


@dataclass(frozen=True, slots=True)
class Check:
    key: RowKey
    expected: int


Write = Put | Delete | Check


def all_independent(writes: Sequence[Write]) -> TypeGuard[Sequence[Put]]:
    return all(isinstance(write, Put) and write.independent for write in writes)


class ConditionFailedError(Exception):
    """Nothing was written, because these rows had changed since they were read."""

    def __init__(self, keys: Sequence[RowKey]) -> None:
        super().__init__(f"{len(keys)} rows changed")
        self.keys = frozenset(keys)


class StoreUnavailableError(Exception):
    """A passing fault. A write that raises this may or may not have been applied."""


class NewerFormatError(Exception):
    def __init__(self, found: int) -> None:
        super().__init__(
            f"This store is in format {found}, and this release reads up to {FORMAT}. Upgrade meritmem to open it."
        )


class Table(Protocol):
    transaction_limit: int

    def get(self, keys: Sequence[RowKey]) -> list[Row]:
        """The rows that exist, in any order, from one round trip. They need not be of one instant."""

    def query(self, prefix: RowKey, *, after: str | None, limit: int, descending: bool = False) -> list[Row]:
        """Rows whose sort key starts with the prefix's, past the sort key `after`. Short only at the end."""

    def transact(self, writes: Sequence[Write], *, counter: RowKey | None = None) -> None:
        """All of the writes or none, unless all are independent. `counter` rises by one in any case."""

    def increment(self, counter: RowKey, ceiling: int) -> bool:
        """Adds one, unless the count has reached the ceiling."""

    def delete(self, keys: Sequence[RowKey]) -> None:
        """Any number of rows, not as a transaction."""

    def purge(self, now: int) -> None:
        """Drops expired rows, and any copy of deleted data that the database keeps outside backups."""

    def scrub(self) -> None:
        """Rewrites the database's files, whose pages may hold stray copies of rows that have since been deleted."""

    def scrub_seconds(self) -> float:
        """About how long `scrub` would hold up every other call."""
