"""The append-only record of reports. Every statistic of a memory is a sum over it. It holds no memory text."""

from datetime import datetime
from typing import Literal, Self

from pydantic import Field

from meritmem.domain.memory import Embedding
from meritmem.domain.record import Record

POINTS = 1_000_000
"""Scores are summed as whole millionths, so a sum is the same in any order and can be undone exactly."""


class Tally(Record):
    credits: int = 0
    points: int = 0
    uses: int = 0
    ignores: int = 0
    validations: int = 0
    failures: int = 0

    def plus(self, other: Tally, times: int = 1) -> Self:
        return self.but(**{name: count + times * getattr(other, name) for name, count in self})


class Delivery(Record):
    """What one search delivered, best first."""

    memory_ids: tuple[str, ...] = ()
    relevance: tuple[float, ...] = ()
    """Each memory's score from the text alone, before any learned value."""
    signals: bytes = b""
    """With value-aware ranking, a few bytes for each memory: the signals that placed it."""
    procedure_ids: tuple[str, ...] = ()
    query: Embedding | None = None
    asker: str = ""
    """A digest of the agent that searched."""
    user: str | None = None
    """A digest of the user that the search named."""


class LedgerEntry(Record):
    id: str
    """Sorts by the writer's clock."""
    at: datetime
    kind: Literal["credit", "usage", "vote", "rating", "opening_balance", "retraction"]
    key_id: str
    """The key, or the CI binding, that reported."""
    run: str | None = None
    """A digest of the run id."""
    receipt_id: str | None = None
    delivery: Delivery | None = None
    score: float | None = None
    used_ids: tuple[str, ...] = ()
    retracts: tuple[str, ...] = ()
    changes: dict[str, Tally] = Field(default_factory=dict)
    """What this entry adds to each memory's tally."""
