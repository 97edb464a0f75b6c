"""A write as it arrived, less its secrets, and what became of each candidate in it."""

from datetime import datetime, timedelta
from typing import Literal, Self

from pydantic import Field, JsonValue

from meritmem.domain.access import WriteVisibility
from meritmem.domain.memory import Kind, LifecycleState, TrustBucket, VisibilityScope
from meritmem.domain.record import Record

REQUEST_LIFETIME = timedelta(days=7)
Verdict = Literal["keep", "quarantine", "residue", "secret", "empty", "too_long", "forgotten"]
Decision = Literal["new", "duplicate", "supersedes", "conflict"]
ReviewReason = Literal["quarantined", "review_required", "conflict"]


class Candidate(Record):
    field: str
    index: int
    kind: Kind
    content: str
    verdict: Verdict
    reason: str
    confidence: float
    steps: tuple[str, ...] = ()
    key: str | None = None
    supersedes: str | None = None
    tags: tuple[str, ...] = ()
    metadata: dict[str, JsonValue] = Field(default_factory=dict)
    occurred_at: datetime | None = None
    valid_until: datetime | None = None


class Evidence(Record):
    id: str
    trail_id: str
    at: datetime
    agent_id: str
    source_app: str
    visibility: WriteVisibility
    source: str
    run_id: str | None = None
    user_id: str | None = None
    session_id: str | None = None
    org_id: str | None = None
    review_required: bool = False
    default_confidence: float = 0.82
    user_message: str = ""
    assistant_response: str = ""
    metadata: dict[str, JsonValue] = Field(default_factory=dict)
    candidates: tuple[Candidate, ...] = ()
    awaits_extraction: bool = False


class Placement(Record):
    """What became of one candidate. It holds no text, so a stored reply never outlives a forgotten memory."""

    field: str
    index: int
    skipped: str | None = None
    memory_id: str | None = None
    decision: Decision = "new"
    related_id: str | None = None
    state: LifecycleState = "pending"
    bucket: TrustBucket = "needs_review"
    visibility: VisibilityScope = "private_agent"
    review_reason: ReviewReason | None = None
    contradicts_trusted: bool = False


class WriteProgress(Record):
    """How far a write has come. Stored under its request id, it lets a retry finish or replay the write."""

    body_digest: str
    evidence_id: str
    trail_id: str
    expires_at: datetime
    candidate_count: int
    placements: tuple[Placement, ...] = ()
    pending_jobs: tuple[str, ...] = ()

    @classmethod
    def of(cls, evidence: Evidence, body_digest: str = "") -> Self:
        """Before any candidate is placed."""
        return cls(
            body_digest=body_digest,
            evidence_id=evidence.id,
            trail_id=evidence.trail_id,
            expires_at=evidence.at + REQUEST_LIFETIME,
            candidate_count=len(evidence.candidates),
            pending_jobs=("extract",) if evidence.awaits_extraction else (),
        )

    @property
    def is_done(self) -> bool:
        return len(self.placements) == self.candidate_count
