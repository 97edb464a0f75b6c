"""A memory as it is stored. A procedure is a memory that has steps."""

from datetime import datetime
from typing import Literal

from pydantic import Field, JsonValue
from pydantic_core import to_json

from meritmem.domain.record import Record

MAX_MEMORY_CHARACTERS = 4_000
MAX_TAGS = 200
MAX_METADATA_BYTES = 16 * 1024

MemoryKind = Literal["fact", "decision", "preference", "artifact"]
Kind = Literal[MemoryKind, "procedure"]
LifecycleState = Literal["pending", "active", "rejected", "superseded", "expired"]
TrustBucket = Literal["needs_review", "trusted", "quarantined", "forensic"]
VisibilityScope = Literal["private_agent", "workspace", "shared"]
Flag = Literal["conflict", "review_required", "quarantined", "outcome_review"]


class Embedding(Record):
    model: str
    vector: bytes
    """One signed byte for each dimension. Only its direction has meaning."""


class Memory(Record):
    id: str
    """Sorts in the order of writing."""
    content: str
    agent_id: str
    source_app: str
    created_at: datetime
    kind: Kind = "fact"
    steps: tuple[str, ...] = ()
    key: str | None = None
    tags: tuple[str, ...] = ()
    metadata: dict[str, JsonValue] = Field(default_factory=dict)
    user_id: str | None = None
    run_id: str | None = None
    occurred_at: datetime | None = None
    valid_until: datetime | None = None
    confidence: float = 0.82
    state: LifecycleState = "pending"
    bucket: TrustBucket = "needs_review"
    visibility: VisibilityScope = "private_agent"
    flags: frozenset[Flag] = frozenset()
    conflicts_with: tuple[str, ...] = ()
    replaces: tuple[str, ...] = ()
    """Memories that this one retires when a reviewer approves it."""
    superseded_by: str | None = None
    superseded_at: datetime | None = None
    corroborated_by: tuple[str, ...] = ()
    """Other agents that stated it on their own."""
    echoed: bool = False
    """A search had shown its author this statement, so the author does not corroborate it."""
    source_runs: tuple[str, ...] = ()
    """The runs that wrote or promoted it, whose failure sends it back to review."""
    evidence_id: str | None = None
    import_digest: str | None = None
    """Of the record that it was imported from, so that importing that again adds nothing."""
    has_balance: bool = False
    """One ledger entry holds the counts with which it was imported."""
    embedding: Embedding | None = None
    owes_vector: bool = False
    """Its write did not wait for the model. Until a job stores the vector, each index that holds it supplies one."""

    @property
    def text(self) -> str:
        """What is searched, compared and embedded."""
        return "\n".join((self.content, *self.steps))

    @property
    def time(self) -> datetime:
        return self.occurred_at or self.created_at

    @property
    def ends_at(self) -> datetime | None:
        return min(filter(None, (self.valid_until, self.superseded_at)), default=None)

    @property
    def is_withheld(self) -> bool:
        """No search returns it, whoever asks and for whatever time."""
        return self.bucket in ("quarantined", "forensic") or "review_required" in self.flags

    @property
    def awaits_review(self) -> bool:
        return self.state == "pending" or (self.state == "active" and bool(self.flags))

    def enriched_by(self, restatement: Memory) -> Memory:
        """With what its author added on saying it again, while that fits. The evidence keeps all of it."""
        metadata = self.metadata | restatement.metadata
        return self.but(
            key=self.key or restatement.key,
            tags=tuple(dict.fromkeys(self.tags + restatement.tags))[:MAX_TAGS],
            metadata=metadata if len(to_json(metadata)) <= MAX_METADATA_BYTES else self.metadata,
            occurred_at=self.occurred_at or restatement.occurred_at,
            valid_until=restatement.valid_until or self.valid_until,
            flags=self.flags | (restatement.flags & {"review_required"}),
        )

    def state_at(self, now: datetime) -> LifecycleState:
        lapsed = self.valid_until is not None and self.valid_until <= now
        return "expired" if lapsed and self.state in ("pending", "active") else self.state

    def is_live(self, now: datetime) -> bool:
        return self.state_at(now) in ("pending", "active")
