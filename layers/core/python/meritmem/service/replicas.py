"""Keeping projections up with the store: from a snapshot, then along the change log."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import batched
from typing import Any, cast

from cachetools import LRUCache

from meritmem.domain.workspace import Workspace
from meritmem.service.owed_vectors import OwedVectors
from meritmem.service.projections import Dumpable, Projection
from meritmem.storage.blobs import Blobs
from meritmem.storage.layout import Layout
from meritmem.storage.records import SHARDS, Change, Head
from meritmem.storage.session import Session, scan
from meritmem.storage.snapshots import read_snapshot
from meritmem.storage.table import Table

_CHANGES_PER_READ = 400
_MEMORIES_PER_READ = 2000
_LEAST_BYTES = 64 * 1024


class _LogTrimmedError(Exception):
    pass


@dataclass
class Follower:
    projection: Projection[Any]
    state: Any
    sequences: list[int]
    """For each shard, the last change applied."""


class Replica:
    """One workspace's projections. Take them inside `Replicas.current`, and use them only under `lock`."""

    def __init__(self, table: Table, blobs: Blobs, owed: OwedVectors, workspace: Workspace) -> None:
        self.lock = threading.RLock()
        self.followers: dict[str, Follower] = {}
        self.nbytes = _LEAST_BYTES
        self._table = table
        self._blobs = blobs
        self._owed = owed
        self._workspace = workspace
        self._layout = Layout(workspace.id)

    def __getitem__[State: Dumpable](self, projection: Projection[State]) -> State:
        return cast(State, self.followers[projection.name].state)

    def catch_up(self, projections: Sequence[Projection[Any]], log: list[Head]) -> None:
        heads = [head.sequence for head in log]
        if all(self._is_at(projection, heads) for projection in projections):
            return
        try:
            self._follow([self.followers.get(it.name) or self._restore(it, heads) for it in projections], log)
        except _LogTrimmedError:
            for projection in projections:
                try:
                    self._follow([self._restore(projection, heads)], log)
                except _LogTrimmedError:
                    self._rebuild(projection, heads)
        self.nbytes = _LEAST_BYTES + sum(follower.state.nbytes for follower in self.followers.values())

    def _is_at(self, projection: Projection[Any], heads: list[int]) -> bool:
        follower = self.followers.get(projection.name)
        return follower is not None and all(map(int.__ge__, follower.sequences, heads, strict=True))

    def _restore(self, projection: Projection[Any], heads: list[int]) -> Follower:
        self.followers.pop(projection.name, None)
        snapshot = read_snapshot(self._blobs, self._workspace, projection.name) if any(heads) else None
        if snapshot and any(map(int.__gt__, snapshot[0], heads, strict=False)):
            # Ahead of this call is a race. Ahead of the store means that the tables came from an older backup.
            latest = [head.sequence for head in Session(self._table).get_all(self._layout.heads)]
            snapshot = None if any(map(int.__gt__, snapshot[0], latest, strict=False)) else snapshot
        follower = Follower(projection, projection.open(None, self._owed.model), [0] * SHARDS)
        if snapshot:
            with suppress(ValueError):  # Of another release's layout, and so as good as lost.
                follower = Follower(projection, projection.open(snapshot[1], self._owed.model), snapshot[0])
        self.followers[projection.name] = follower
        return follower

    def _follow(self, followers: list[Follower], log: list[Head]) -> None:
        starts = [min(follower.sequences[shard] for follower in followers) for shard in range(SHARDS)]
        positions = ((shard, at) for shard in range(SHARDS) for at in range(starts[shard] + 1, log[shard].sequence + 1))
        likely = [
            self._layout.memories / memory_id
            for follower in followers
            if follower.projection.put_memories
            for head, reached in zip(log, follower.sequences, strict=True)
            if head.sequence > reached
            for memory_id, sequence in head.latest.items()
            if sequence > reached
        ]
        for batch in batched(positions, _CHANGES_PER_READ):
            session, places = Session(self._table), [self._layout.change(*position) for position in batch]
            session.fetch([*places, *likely])
            changes = session.get_all(places)
            if len(changes) < len(batch):
                raise _LogTrimmedError
            logged = list(zip(batch, changes, strict=True))
            for follower in followers:
                unseen = [change for (shard, sequence), change in logged if sequence > follower.sequences[shard]]
                self._apply(follower, unseen, session)
                for shard, sequence in batch:
                    follower.sequences[shard] = max(follower.sequences[shard], sequence)

    def _apply(self, follower: Follower, changes: list[Change], session: Session) -> None:
        projection = follower.projection
        if projection.add_entries and (entries := [entry for change in changes for entry in change.entries]):
            projection.add_entries(follower.state, entries)
        if projection.put_memories:
            # The log names memories and the rows say how they now are, so the order of changes never matters.
            changed = sorted({memory_id for change in changes for memory_id in change.memory_ids})
            for ids in batched(changed, _MEMORIES_PER_READ):
                memories = session.get_all([self._layout.memories / memory_id for memory_id in ids])
                gone = [*set(ids) - {memory.id for memory in memories}]
                projection.put_memories(follower.state, self._owed.supplied(memories), gone)
                session = Session(self._table)

    def _rebuild(self, projection: Projection[Any], heads: list[int]) -> None:
        """From the tables, for when a snapshot is lost or damaged."""
        self.followers.pop(projection.name, None)
        state = projection.open(None, self._owed.model)
        if projection.put_memories:
            for named in batched(scan(self._table, self._layout.memories), _MEMORIES_PER_READ):
                projection.put_memories(state, self._owed.supplied([memory for _, memory in named]), [])
        if projection.add_entries:
            for rows in batched(scan(self._table, self._layout.ledger), _MEMORIES_PER_READ):
                projection.add_entries(state, [row.entry for _, row in rows if row.sequence <= heads[row.shard]])
        self.followers[projection.name] = Follower(projection, state, list(heads))


class Replicas:
    """The workspaces that this process has used most recently, within a number of bytes."""

    def __init__(self, table: Table, blobs: Blobs, owed: OwedVectors, max_bytes: int) -> None:
        self._sources = table, blobs, owed
        self._lock = threading.Lock()
        self._cache: LRUCache[str, Replica] = LRUCache(max_bytes, lambda replica: min(replica.nbytes, max_bytes))

    @contextmanager
    def current(
        self, workspace: Workspace, heads: list[Head], projections: Sequence[Projection[Any]]
    ) -> Iterator[Replica]:
        """With every change up to these heads applied, and no other thread inside."""
        with self._lock:
            replica = self._cache.get(workspace.incarnation)
            if replica is None:
                replica = self._cache[workspace.incarnation] = Replica(*self._sources, workspace)
        with replica.lock:
            size = replica.nbytes
            replica.catch_up(projections, heads)
            if replica.nbytes != size:
                with self._lock:
                    self._cache[workspace.incarnation] = replica
            yield replica

    def drop(self, workspace: Workspace) -> None:
        with self._lock:
            self._cache.pop(workspace.incarnation, None)
