"""What the stages of a search pass to one another."""

from dataclasses import dataclass


@dataclass(slots=True)
class Hit:
    memory_id: str
    score: float
    """What the results are ordered by."""
    relevance: float
    """The score from the text alone, 0 to 1."""
    why: dict[str, float]
    """Each signal's part of the score."""
    signals: bytes = b""
    """From value-aware ranking, for the ledger."""
