"""Where each record lives. Callers' ids are digested, so no id can reach into another's keys."""

import hashlib
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Generic, TypeVar

from meritmem.domain.access import Key
from meritmem.domain.evidence import WriteProgress
from meritmem.domain.forgetting import Quotes, Remains, Sweep
from meritmem.domain.history import HistoryPage
from meritmem.domain.job import Job
from meritmem.domain.memory import Memory
from meritmem.domain.record import Record, digest
from meritmem.domain.run import Receipt, Run, RunReport
from meritmem.domain.workspace import Workspace
from meritmem.storage.records import (
    SHARDS,
    Change,
    Chunk,
    Compaction,
    DayCounts,
    Head,
    LedgerRow,
    Link,
    Lookup,
)
from meritmem.storage.table import RowKey, TableName

Stored = TypeVar("Stored", bound=Record, covariant=True)


@dataclass(slots=True, unsafe_hash=True)  # Not frozen: a call makes dozens, and that would double the cost.
class Place(Generic[Stored]):  # noqa: UP046 (inferred variance would be invariant, as it is not frozen)
    """A typed row key, or the prefix of many: `place / name` is one of them."""

    key: RowKey
    holds: type[Stored]

    def __truediv__(self, name: str) -> Place[Stored]:
        table, partition, prefix = self.key
        return Place(RowKey(table, partition, prefix + name), self.holds)


WORKSPACES = Place(RowKey("directory", "workspaces", ""), Workspace)
KEYS = Place(RowKey("directory", "keys", ""), Key)
JOBS = Place(RowKey("jobs", "waiting", ""), Job)
DEAD_JOBS = Place(RowKey("jobs", "dead", ""), Job)


def key_hash(token: str) -> str:
    """Keys are long and random, so a fast hash is enough."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def key_links(workspace_id: str | None) -> Place[Link]:
    """From a key's id to its hash. The install's admin keys are listed under no workspace."""
    return Place(RowKey("directory", f"keys#{workspace_id or ''}", ""), Link)


def job_name(job: Job) -> str:
    """Sorts by due time. Jobs alike in everything share a row."""
    return f"{job.due_at.isoformat(timespec='milliseconds')}#{digest(job.kind, job.workspace_id, job.subject)}"


def receipt_prefix(run_id: str) -> str:
    """A run's receipts share it, so they can be listed with no index."""
    return f"rcpt_{digest(run_id)[:16]}"


def evidence_prefix(trail_id: str) -> str:
    return f"evd_{digest(trail_id)[:16]}"


class Layout:
    """One workspace's rows. All of them have the workspace's id as their partition key."""

    def __init__(self, workspace_id: str) -> None:
        self.workspace_id = workspace_id
        self.workspace = WORKSPACES / workspace_id
        self.memories = self.place("", Memory, "memories")
        self.receipts = self.place("", Receipt, "receipts")
        self.ledger = self.place("", LedgerRow, "ledger")
        self.heads = [self.place(f"head#{shard}", Head) for shard in range(SHARDS)]
        self.compaction = self.place("compaction", Compaction)
        self.days = self.place("day#", DayCounts)
        self.lookups = self.place("lookup#", Lookup)
        self.evidence = self.place("evidence#", Chunk)
        self.review_queue = self.place("review#", Link)
        self.runs_by_time = self.place("runs#", Link)
        self.runs = self.place("run#", Run)
        self.reports = self.place("report#", RunReport)
        self.histories = self.place("history#", HistoryPage)
        self.extractions = self.place("extraction#", WriteProgress)
        self.imports = self.place("imported#", Link)
        self.retracted = self.place("retracted#", Link)
        self.remains = self.place("remains#", Remains)
        self.quotes = self.place("quotes#", Quotes)
        self.sweep = self.place("sweep", Sweep)
        self.leaving_users = self.place("leaving#", Sweep)

    def place(self, sort: str, holds: type[Stored], table: TableName = "records") -> Place[Stored]:
        return Place(RowKey(table, self.workspace_id, sort), holds)

    def changes(self, shard: int) -> Place[Change]:
        return self.place(f"change#{shard}#", Change)

    def change(self, shard: int, sequence: int) -> Place[Change]:
        return self.changes(shard) / f"{sequence:012d}"

    def usage(self, now: datetime) -> RowKey:
        return RowKey("records", self.workspace_id, f"usage#{now.year}-{now.month:02}")

    def request(self, agent_id: str, request_id: str) -> Place[WriteProgress]:
        return self.place(f"request#{digest(agent_id, request_id)}", WriteProgress)

    def run(self, run_id: str) -> Place[Run]:
        return self.runs / digest(run_id)

    def run_reports(self, run_id: str) -> Place[RunReport]:
        return self.reports / f"{digest(run_id)}#"

    def run_memories(self, run_id: str) -> Place[Link]:
        return self.place(f"wrote#{digest(run_id)}#", Link)

    def run_commits(self, run_id: str) -> Place[Link]:
        return self.place(f"linked#{digest(run_id)}#", Link)

    def history(self, memory_id: str) -> Place[HistoryPage]:
        return self.histories / f"{memory_id}#"

    def predecessors(self, memory_id: str) -> Place[Link]:
        """The memories that gave way to this one."""
        return self.place(f"replaced#{memory_id}#", Link)

    def deliveries(self, memory_id: str) -> Place[Link]:
        """Other agents that a search showed this pending memory to, by digest. They cannot corroborate it."""
        return self.place(f"delivered#{memory_id}#", Link)

    def listing(self, owner: str | None, user_id: str | None) -> Place[Link]:
        """One user's memories that only `owner` sees or, with no owner, that every agent sees."""
        return self.place(f"list#{digest(user_id)}#{digest(owner)}#", Link)

    def user_listings(self, user_digest: str) -> Place[Link]:
        """All of a user's listings. A row's name is the owner's digest, `#`, and a memory's id."""
        return self.place(f"list#{user_digest}#", Link)

    def user_evidence(self, user_digest: str) -> Place[Link]:
        return self.place(f"user-evidence#{user_digest}#", Link)

    def memories_in(self, state: str) -> Place[Link]:
        """Kept for the states that are rare, and for procedures under "procedure"."""
        return self.place(f"state#{state}#", Link)


layout_of = lru_cache(maxsize=256)(Layout)
