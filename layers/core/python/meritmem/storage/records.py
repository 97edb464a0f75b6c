"""Records that only storage needs."""

from collections.abc import Mapping
from datetime import date

from meritmem.domain.ledger import LedgerEntry
from meritmem.domain.record import Record

SHARDS = 8
"""The change log's heads. More let more writes commit at once, and cost every call one more read each."""


class Link(Record):
    """A row of a listing. Its key ends in the id of what it lists, unless `target` names that."""

    target: str = ""


class Chunk(Record):
    """A piece of a JSON text that may be too large for one row."""

    text: str
    count: int
    whole: str = ""
    """A digest of the whole text, which tells pieces of different writes apart."""


class Lookup(Record):
    """The latest memories that share a text, a slot or a frame, each with its owner's digest or "" if open."""

    owners: dict[str, str] = {}


class DayCounts(Record):
    day: date = date.min
    counts: dict[str, int] = {}


class Head(Record):
    """The end of one shard of the change log. It carries the shard's counters, which so cost no extra write."""

    incarnation: str
    sequence: int = 0
    weight: int = 0
    """Memories and ledger entries logged so far: the measure of a reader's backlog."""
    latest: dict[str, int] = {}
    """The last few memories logged, with their sequences, so that a reader can fetch them along with the log."""
    totals: dict[str, int] = {}
    today: DayCounts = DayCounts()


class Change(Record):
    memory_ids: tuple[str, ...] = ()
    entries: tuple[LedgerEntry, ...] = ()


class LedgerRow(Record):
    entry: LedgerEntry
    shard: int
    sequence: int
    """Where it is in the change log, so that a rebuild from the ledger knows where to go on from."""


class Compaction(Record):
    """Where the change log stood at the last snapshot."""

    sequences: tuple[int, ...] = (0,) * SHARDS
    weight: int = 0
    model: str = ""


def summed(*counts: Mapping[str, int]) -> dict[str, int]:
    total: dict[str, int] = {}
    for part in counts:
        for name, count in part.items():
            total[name] = total.get(name, 0) + count
    return {name: count for name, count in total.items() if count}
