"""Reads that remember versions, and writes that commit only if what was read still stands."""

import random
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from functools import lru_cache

from meritmem.domain.record import Record
from meritmem.storage.layout import Place
from meritmem.storage.table import ABSENT, Check, Delete, Put, Row, RowKey, Table, Write

_versions = random.SystemRandom()
_MAX_REMEMBERED_BYTES = 2048


def _parse(holds: type[Record], body: bytes) -> Record:
    return holds.model_validate_json(body)


_parse_remembering = lru_cache(maxsize=1024)(_parse)


def _parsed(holds: type[Record], body: bytes) -> Record:
    """Most calls read the same key, workspace and heads as the one before, and records never change."""
    return (_parse if len(body) > _MAX_REMEMBERED_BYTES else _parse_remembering)(holds, body)


class Session:
    def __init__(self, table: Table) -> None:
        self.table = table
        self._rows: dict[RowKey, Row | None] = {}
        self._records: dict[RowKey, Record | None] = {}
        self._writes: dict[RowKey, Write] = {}
        self._last_version = 0

    def fetch(self, places: Iterable[Place[Record]]) -> None:
        """Reads ahead, in one round trip, the rows that this session has not yet seen."""
        wanted = [place.key for place in places if place.key not in self._rows and place.key not in self._records]
        if wanted:
            found = self.table.get(wanted)
            self._rows.update(dict.fromkeys(wanted))
            self._rows.update((row.key, row) for row in found)

    def get[Stored: Record](self, place: Place[Stored]) -> Stored | None:
        """As this session last read or wrote it."""
        if place.key not in self._records:
            if place.key not in self._rows:
                self.fetch([place])
            row = self._rows[place.key]
            self._records[place.key] = row and _parsed(place.holds, row.body)
        record = self._records[place.key]
        assert record is None or isinstance(record, place.holds)
        return record

    def get_all[Stored: Record](self, places: Sequence[Place[Stored]]) -> list[Stored]:
        """Those that exist, in order."""
        self.fetch(places)
        return [record for place in places if (record := self.get(place)) is not None]

    def know_absent(self, place: Place[Record]) -> None:
        """Spares the read of a row whose id was only just made up."""
        self._rows[place.key] = None

    def refresh(self, places: Sequence[Place[Record]]) -> None:
        for place in places:
            self._rows.pop(place.key, None)
            self._records.pop(place.key, None)
        self.fetch(places)

    def keeping(self, places: Sequence[Place[Record]]) -> Session:
        """A session that remembers only these rows."""
        session = Session(self.table)
        session._rows = {place.key: self._rows[place.key] for place in places if place.key in self._rows}
        return session

    def put(self, place: Place[Record], record: Record, expires_at: datetime | None = None) -> None:
        """Conditional on the row's version if this session read it, as is `delete`."""
        body = record.to_stored()
        expiry = int(expires_at.timestamp()) if expires_at else None
        # One draw for the session, since each is a system call that gives up the GIL.
        version = self._last_version = (self._last_version or _versions.getrandbits(52)) + 1
        self._writes[place.key] = Put(place.key, version, body, self._version_read(place.key), expiry)
        self._records[place.key] = record

    def delete(self, place: Place[Record]) -> None:
        self._writes[place.key] = Delete(place.key, self._version_read(place.key))
        self._records[place.key] = None

    def depend_on(self, place: Place[Record]) -> None:
        """Fails the commit if the row changes, though this session does not write it."""
        if place.key not in self._writes:
            self.fetch([place])
            self._writes[place.key] = Check(place.key, self._version_read(place.key) or ABSENT)

    def mark_independent(self) -> None:
        """Says `Put.independent` of every row staged so far."""
        for key, write in self._writes.items():
            assert isinstance(write, Put)
            self._writes[key] = Put(key, write.version, write.body, write.expected, write.expires_at, independent=True)

    def commit(self, counter: RowKey | None = None) -> None:
        if any(not isinstance(write, Check) for write in self._writes.values()):
            self.table.transact(list(self._writes.values()), counter=counter)
        for key, write in self._writes.items():
            if not isinstance(write, Check):
                self._rows[key] = Row(key, write.version, write.body) if isinstance(write, Put) else None
        self._writes = {}

    def _version_read(self, key: RowKey) -> int | None:
        if key not in self._rows:
            return None
        row = self._rows[key]
        return row.version if row else ABSENT


def scan[Stored: Record](
    table: Table,
    prefix: Place[Stored],
    *,
    after: str | None = None,
    descending: bool = False,
    page: int = 200,
) -> Iterator[tuple[str, Stored]]:
    """Each record under the prefix, with the rest of its sort key, read a page at a time."""
    position = None if after is None else prefix.key.sort + after
    while True:
        rows = table.query(prefix.key, after=position, limit=page, descending=descending)
        for row in rows:
            yield row.key.sort[len(prefix.key.sort) :], prefix.holds.model_validate_json(row.body)
        if len(rows) < page:
            return
        position = rows[-1].key.sort
        page = min(page * 2, 1000)
