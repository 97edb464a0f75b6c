"""Each memory's statistics, summed from the ledger. No report writes a memory's row, so none waits on another."""

import json
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import lru_cache
from typing import Self

from meritmem.domain.ledger import LedgerEntry, Tally
from meritmem.domain.trust import Standing

_FIELDS = tuple(Tally.model_fields)
_UNTRIED = Standing(Tally())


@lru_cache(maxsize=2048)
def _standing(*row: int) -> Standing:
    tally = Tally(**dict(zip(_FIELDS, row, strict=False)))
    return Standing(tally, datetime.fromtimestamp(row[-1], UTC) if tally.uses else None)


class Tallies:
    def __init__(self, rows: dict[str, list[int]] | None = None) -> None:
        # A tally's fields, then the second of the last use. Plain lists load many times faster than records.
        self._rows = rows or {}

    def add(self, entries: Iterable[LedgerEntry]) -> None:
        for entry in entries:
            for memory_id, change in entry.changes.items():
                row = self._rows.setdefault(memory_id, [0] * (len(_FIELDS) + 1))
                for position, name in enumerate(_FIELDS):
                    row[position] += getattr(change, name)
                if change.uses > 0:
                    row[-1] = max(row[-1], int(entry.at.timestamp()))

    def standing(self, memory_id: str) -> Standing:
        row = self._rows.get(memory_id)
        return _UNTRIED if row is None else _standing(*row)

    @property
    def nbytes(self) -> int:
        return 300 * len(self._rows)

    def dump(self) -> bytes:
        return json.dumps(self._rows, separators=(",", ":")).encode()

    @classmethod
    def load(cls, data: bytes) -> Self:
        return cls(json.loads(data))
