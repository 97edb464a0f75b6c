"""One transaction on a workspace: its rows, its ledger entries, and its place in the change log."""

import random
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta

from meritmem.domain.job import Job, JobKind
from meritmem.domain.ledger import LedgerEntry
from meritmem.storage.clock import Clock
from meritmem.storage.layout import JOBS, Layout, Place, job_name
from meritmem.storage.records import SHARDS, Change, DayCounts, Head, LedgerRow, summed
from meritmem.storage.retry import attempts
from meritmem.storage.session import Session
from meritmem.storage.table import MAX_TRANSACTION_BYTES, ConditionFailedError, Put, RowKey

COMPACTION_STEP = 128
_LATEST_IN_HEAD = 12
_RESERVED_ROWS = 10
"""Left free for the log, and for what a caller adds after filling the transaction."""
_RESERVED_BYTES = 900_000
_ENTRIES_PER_CHANGE = 32
"""Keeps a row of the log, which carries its ledger entries whole, under the size of an item."""


class WorkspaceGoneError(Exception):
    """The workspace was erased while a call was under way."""


def read_heads(session: Session, layout: Layout, incarnation: str) -> list[Head]:
    """Raises if the workspace was erased, also when another has since taken its name."""
    heads = session.get_all(layout.heads)
    if sum(head.incarnation == incarnation for head in heads) < SHARDS:
        raise WorkspaceGoneError
    return heads


@dataclass
class Effects:
    memory_ids: tuple[str, ...] = ()
    entries: tuple[LedgerEntry, ...] = ()
    totals: Counter[str] = field(default_factory=Counter)
    counts: Counter[str] = field(default_factory=Counter)
    """Added to the day's statistics."""

    def copy(self) -> Effects:
        return replace(self, totals=self.totals.copy(), counts=self.counts.copy())


class Work(Session):
    def __init__(self, seen: Session, layout: Layout, incarnation: str, clock: Clock) -> None:
        super().__init__(seen.table)
        self._rows = dict(seen._rows)
        self._incarnation = incarnation
        self.layout = layout
        self.clock = clock
        self.now = clock.now()
        self.effects = Effects()

    def record(self, entry: LedgerEntry) -> None:
        self.effects.entries += (entry,)

    def enqueue(self, kind: JobKind, subject: str = "", delay: timedelta = timedelta()) -> Place[Job]:
        job = Job(kind=kind, workspace_id=self.layout.workspace_id, subject=subject, due_at=self.now + delay)
        self.put(JOBS / job_name(job), job)
        return JOBS / job_name(job)

    def enqueue_shared(self, kind: JobKind, subject: str = "", seconds: int = 1) -> None:
        """Due on the next whole multiple of the seconds, so that the calls of that stretch share one job."""
        period = timedelta(seconds=seconds)
        self.enqueue(kind, subject, period - (self.now - datetime.min.replace(tzinfo=UTC)) % period)

    def fill[Item, Result](self, items: Iterable[Item], stage: Callable[[Item], Result]) -> list[Result]:
        """Stages whole items for as long as they fit in one transaction, and gives their results."""
        results: list[Result] = []
        for item in items:
            before = dict(self._writes), dict(self._records), self.effects.copy()
            result = stage(item)
            if self._is_overfull() and (results or len(before[0]) > _RESERVED_ROWS):
                self._writes, self._records, self.effects = before
                break
            results.append(result)
        return results

    def commit(self, counter: RowKey | None = None) -> None:
        """Advances one head of the log. Erasing deletes the heads first, so no write can land after it."""
        if not self._writes and not self.effects.entries:
            return
        staged = dict(self._writes)
        for _ in attempts():
            shard = random.randrange(SHARDS)
            self._append_to_log(shard)
            try:
                super().commit(counter)
                return
            except ConditionFailedError as error:
                if error.keys != {self.layout.heads[shard].key}:
                    raise
            # Only the head was taken: the work itself still stands, so try it on another.
            self._writes, counter = dict(staged), None
            self.refresh(self.layout.heads)

    def _is_overfull(self) -> bool:
        size = sum(len(write.body) for write in self._writes.values() if isinstance(write, Put))
        return (
            len(self._writes) + len(self.effects.entries) > self.table.transaction_limit - _RESERVED_ROWS
            or size > MAX_TRANSACTION_BYTES - _RESERVED_BYTES
            or len(self.effects.entries) > _ENTRIES_PER_CHANGE
        )

    def _append_to_log(self, shard: int) -> None:
        head, effects = read_heads(self, self.layout, self._incarnation)[shard], self.effects
        memory_ids = tuple(dict.fromkeys(effects.memory_ids))
        weight = head.weight + len(memory_ids) + len(effects.entries)
        sequence = head.sequence + (weight > head.weight)
        if sequence > head.sequence:
            self.put(self.layout.change(shard, sequence), Change(memory_ids=memory_ids, entries=effects.entries))
        for entry in effects.entries:
            row = self.layout.ledger / entry.id
            if row.key not in self._writes:  # Forgetting a user stages its own version of the row.
                self.put(row, LedgerRow(entry=entry, shard=shard, sequence=sequence))
        if weight // COMPACTION_STEP > head.weight // COMPACTION_STEP:
            self.enqueue("compact")
        today = head.today
        if today.day < self.now.date():
            if today.counts:
                self.put(self.layout.days / f"{today.day}#{shard}", today)
            today = DayCounts(day=self.now.date())
        today = today.but(counts=summed(today.counts, effects.counts))
        totals = summed(head.totals, effects.totals)
        latest = dict([*head.latest.items(), *((id_, sequence) for id_ in memory_ids)][-_LATEST_IN_HEAD:])
        advanced = head.but(sequence=sequence, weight=weight, latest=latest, totals=totals, today=today)
        self.put(self.layout.heads[shard], advanced)
