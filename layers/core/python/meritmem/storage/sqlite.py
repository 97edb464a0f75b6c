"""The table interface on one SQLite file."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from pydantic_core import to_json

from meritmem.meanwhile import about_to_wait
from meritmem.storage.retry import attempts
from meritmem.storage.table import (
    ABSENT,
    FORMAT,
    ConditionFailedError,
    Delete,
    NewerFormatError,
    Put,
    Row,
    RowKey,
    StoreUnavailableError,
    Write,
    all_independent,
)

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS rows (
    tbl TEXT NOT NULL, part TEXT NOT NULL, sort TEXT NOT NULL,
    version INTEGER NOT NULL, format INTEGER NOT NULL, expires_at INTEGER, body BLOB NOT NULL,
    UNIQUE (part, tbl, sort)
);
CREATE INDEX IF NOT EXISTS expiry ON rows (expires_at) WHERE expires_at IS NOT NULL;
PRAGMA user_version = {FORMAT};
COMMIT;
"""
_PRAGMAS = ("synchronous = FULL", "secure_delete = ON", "cache_size = -32000")
_ROW = f"(?, ?, ?, ?, {FORMAT}, ?, ?)"
_ADD = """
INSERT INTO rows VALUES {rows} ON CONFLICT DO UPDATE SET version = version + 1 WHERE (tbl, part, sort) = (?, ?, ?)
"""
_PUT = f"""
INSERT INTO rows VALUES {_ROW} ON CONFLICT DO UPDATE
SET version = excluded.version, format = excluded.format, expires_at = excluded.expires_at, body = excluded.body
"""
_INCREMENT = f"""
INSERT INTO rows VALUES (?, ?, ?, 1, {FORMAT}, NULL, x'') ON CONFLICT DO UPDATE SET version = version + 1
"""
_DELETE = "DELETE FROM rows WHERE tbl = ? AND part = ? AND sort = ?"
_GET = """
SELECT wanted.key, version, body FROM json_each(?) AS wanted CROSS JOIN rows
ON tbl = json_extract(wanted.value, '$[0]') AND part = json_extract(wanted.value, '$[1]')
AND sort = json_extract(wanted.value, '$[2]')
"""
_SCRUB_BYTES_PER_SECOND = 50e6
_SELECT = "SELECT sort, version, body FROM rows WHERE tbl = ? AND part = ?"


class SqliteTable:
    transaction_limit = 1000

    def __init__(self, path: Path) -> None:
        path.touch(mode=0o600)  # SQLite gives its side files the same mode.
        self._lock = threading.Lock()
        self._connection = sqlite3.connect(path, timeout=20, isolation_level=None, check_same_thread=False)
        with self._database() as database:
            (found,) = database.execute("PRAGMA user_version").fetchone()
            if found > FORMAT:
                raise NewerFormatError(found)
            _switch_to_wal(database)
            for pragma in _PRAGMAS:
                database.execute(f"PRAGMA {pragma}")
            if not found:
                database.executescript(_SCHEMA)

    def get(self, keys: Sequence[RowKey]) -> list[Row]:
        with self._database() as database:
            return _read(database, keys)

    def query(self, prefix: RowKey, *, after: str | None, limit: int, descending: bool = False) -> list[Row]:
        low, high = prefix.sort, prefix.sort + "\x7f"
        if after is not None:
            low, high = (low, after) if descending else (after + "\x01", high)
        statement = f"{_SELECT} AND sort >= ? AND sort < ? ORDER BY sort {'DESC' if descending else ''} LIMIT ?"
        with self._database() as database:
            found = database.execute(statement, (prefix.table, prefix.partition, low, high, limit)).fetchall()
        return [Row(RowKey(prefix.table, prefix.partition, sort), version, body) for sort, version, body in found]

    def transact(self, writes: Sequence[Write], *, counter: RowKey | None = None) -> None:
        if writes and all_independent(writes):
            self._add_rows(writes, counter)
            return
        expected = {write.key: write.expected for write in writes if write.expected is not None}
        with self._transaction() as database:
            versions = {row.key: row.version for row in _read(database, list(expected))}
            changed = [key for key, version in expected.items() if versions.get(key, ABSENT) != version]
            if not changed:
                database.executemany(_PUT, [_columns(write) for write in writes if isinstance(write, Put)])
                database.executemany(_DELETE, [write.key for write in writes if isinstance(write, Delete)])
            if counter:
                database.execute(_INCREMENT, counter)
        if changed:
            raise ConditionFailedError(changed)

    def increment(self, counter: RowKey, ceiling: int) -> bool:
        with self._transaction() as database:
            has_room = sum(row.version for row in _read(database, [counter])) < ceiling
            if has_room:
                database.execute(_INCREMENT, counter)
            return has_room

    def delete(self, keys: Sequence[RowKey]) -> None:
        with self._transaction() as database:
            database.executemany(_DELETE, keys)

    def purge(self, now: int) -> None:
        with self._database() as database:
            database.execute("DELETE FROM rows WHERE expires_at < ?", (now,))
            # The write-ahead log holds old copies of pages until it is cut.
            is_busy, _, _ = database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        if is_busy:
            raise StoreUnavailableError("Another process is holding the database.")

    def scrub(self) -> None:
        # secure_delete misses the copies that rebalancing leaves in a page's unused middle.
        with self._database() as database:
            database.execute("VACUUM")
        self.purge(0)

    def scrub_seconds(self) -> float:
        with self._database() as database:
            (size,) = database.execute(
                "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
            ).fetchone()
        return float(size / _SCRUB_BYTES_PER_SECOND)

    def close(self) -> None:
        with self._database() as database:
            database.close()

    def _add_rows(self, puts: Sequence[Put], counter: RowKey | None) -> None:
        """In one statement, which is its own transaction and lets other threads run until it is on disk."""
        rows = [*map(_columns, puts), *([(*counter, 1, None, b"")] if counter else [])]
        statement = _ADD.format(rows=", ".join([_ROW] * len(rows)))
        values = [*chain.from_iterable(rows), *(counter or (None, None, None))]
        with self._database() as database:
            about_to_wait()
            database.execute(statement, values)

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            try:
                yield self._connection
            except sqlite3.OperationalError as error:
                raise StoreUnavailableError(f"SQLite: {error}.") from error

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._database() as database, database:
            database.execute("BEGIN IMMEDIATE")
            yield database
            about_to_wait()


def _switch_to_wal(database: sqlite3.Connection) -> None:
    """This pragma ignores the busy timeout, so of two first starts one would fail."""
    for _ in attempts():
        try:
            database.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise


def _columns(put: Put) -> tuple[object, ...]:
    return *put.key, put.version, put.expires_at, put.body


def _read(database: sqlite3.Connection, keys: Sequence[RowKey]) -> list[Row]:
    """In one statement, since each takes the file's locks anew."""
    distinct = list(dict.fromkeys(keys))
    found = database.execute(_GET, (to_json(distinct).decode(),))
    return [Row(distinct[position], version, body) for position, version, body in found]
