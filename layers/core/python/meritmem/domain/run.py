"""A run's episode: what it searched for, used, and came to."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Literal, Self

from pydantic import Field

from meritmem.domain.ledger import Delivery, Tally
from meritmem.domain.record import Record
from meritmem.domain.scoring import FAILURE_BELOW, Reading, Signal

RECEIPT_LIFETIME = timedelta(days=30)
HOLD_TIME = timedelta(hours=24)
IDLE_TIME = timedelta(hours=24)
RunStatus = Literal["open", "held", "finalized", "closed"]
Vote = Literal["proposed", "validation", "failure"]
_VOTE_TALLIES = {"proposed": Tally(), "validation": Tally(validations=1), "failure": Tally(failures=1)}
_ACTIVITY_STEP = timedelta(minutes=10)
"""How stale `active_at` may be. A finer step would have each search write its run."""
_RETRY_TIME = timedelta(seconds=10)
_MAX_DECISIONS = 30


class Receipt(Record):
    id: str
    run_id: str
    agent_id: str
    issued_at: datetime
    delivery: Delivery
    scores: tuple[float, ...] = ()
    """The final scores, when a learned value made them differ from the relevance."""
    trusted_only: bool = False
    utility_weight: float = 0.0
    credited_score: float | None = None

    @property
    def expires_at(self) -> datetime:
        return self.issued_at + RECEIPT_LIFETIME


class Claim(Record):
    """Which of a run's receipts a report asks to credit. With no field set, all of them."""

    receipt_id: str | None = None
    named_by: str | None = None
    """The key that sent `receipt_id`, and so may be told of that receipt."""
    agent_id: str | None = None
    issued_before: datetime | None = None

    def covers(self, receipt: Receipt) -> bool:
        return (
            self.receipt_id in (None, receipt.id)
            and self.agent_id in (None, receipt.agent_id)
            and (self.issued_before is None or receipt.issued_at <= self.issued_before)
        )


class Run(Record):
    id: str
    order: str
    """Sorts by the time at which the run began."""
    started_at: datetime
    active_at: datetime | None = None
    agents: tuple[str, ...] = ()
    readings: dict[Signal, Reading] = Field(default_factory=dict)
    score: float | None = None
    """As of the last final report."""
    finalized_at: datetime | None = None
    held_since: datetime | None = None
    held_by: str | None = None
    """The key that sent the held signals."""
    held_claims: tuple[Claim, ...] = ()
    owed_claims: tuple[Claim, ...] = ()
    """Those of a final report whose receipts did not all fit in one transaction, until they are credited."""
    owed_by: str | None = None
    votes: dict[str, Vote] = Field(default_factory=dict)
    """This run's one vote on each procedure that it applied or proposed."""
    wrote_memories: bool = False
    decisions: tuple[str, ...] = ()
    """The memories of the first decisions that it wrote or restated, in order."""

    @property
    def failed(self) -> bool:
        return self.score is not None and self.score < FAILURE_BELOW

    def status_at(self, now: datetime) -> RunStatus:
        if self.held_since:
            return "held"
        if self.score is not None:
            return "finalized"
        return "closed" if now - (self.active_at or self.started_at) >= IDLE_TIME else "open"

    def active(self, now: datetime) -> Self:
        is_stale = self.score is None and now - (self.active_at or self.started_at) >= _ACTIVITY_STEP
        return self.but(active_at=now) if is_stale else self

    def deciding(self, memory_ids: Iterable[str]) -> Self:
        return self.but(decisions=tuple(dict.fromkeys((*self.decisions, *memory_ids)))[:_MAX_DECISIONS])

    def reading(self, name: Signal, value: float, now: datetime) -> Reading:
        """A value said again takes the new time, which a late CI event must beat. A quick retry changes nothing."""
        held = self.readings.get(name)
        is_retry = held is not None and held.value == value and now - held.at <= _RETRY_TIME
        return held if held and is_retry else Reading(value=value, at=now)

    def joined_by(self, agent_id: str) -> Self:
        return self if agent_id in self.agents else self.but(agents=(*self.agents, agent_id))

    def voting(self, votes: dict[str, Vote]) -> tuple[Self, dict[str, Tally]]:
        """Casts these votes, lets the outcome replace every vote, and gives what that changes in the tallies."""
        cast = self.votes | votes
        if self.score is not None:
            cast = dict.fromkeys(cast, "failure" if self.failed else "validation")
        changes = {
            procedure_id: _VOTE_TALLIES[vote].plus(_VOTE_TALLIES[before], times=-1)
            for procedure_id, vote in cast.items()
            if vote != (before := self.votes.get(procedure_id, "proposed"))
        }
        return self.but(votes=cast), changes


class RunReport(Record):
    """One report on a run, as its episode shows it."""

    kind: Literal["outcome", "feedback"]
    at: datetime
    agent_id: str
    source: str
    receipt_id: str | None = None
    signals: dict[Signal, float] = Field(default_factory=dict)
    final: bool = True
    notes: str | None = None
    used_ids: tuple[str, ...] = ()
    ignored_ids: tuple[str, ...] = ()
    applied_ids: tuple[str, ...] = ()
    skipped_ids: tuple[str, ...] = ()
