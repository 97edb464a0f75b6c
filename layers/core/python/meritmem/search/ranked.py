"""A search's leading memories in columns, so that only those that are delivered become objects."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Self

import numpy as np

from meritmem.search.arrays import Array
from meritmem.search.hit import Hit


@dataclass(slots=True)
class Ranked:
    ids: list[str]
    relevance: Array
    reasons: list[str]
    parts: Array
    """Of the relevance: a row for each memory, and a column for each reason."""
    vectors: Array | None
    """A row of signed bytes for each memory. Without them, near-twins share nothing."""

    @classmethod
    def of(cls, hits: Sequence[Hit], vectors: Array | None = None) -> Self:
        reasons = [*dict.fromkeys(reason for hit in hits for reason in hit.why)]
        parts = np.array([[hit.why.get(reason, 0.0) for reason in reasons] for hit in hits])
        return cls([hit.memory_id for hit in hits], np.array([hit.relevance for hit in hits]), reasons, parts, vectors)

    def part(self, reason: str) -> Array | float:
        return self.parts[:, self.reasons.index(reason)] if reason in self.reasons else 0.0

    def hits(self) -> list[Hit]:
        rows = zip(self.ids, self.relevance.tolist(), self.parts.tolist(), strict=True)
        return [Hit(name, value, value, why_of(self.reasons, parts)) for name, value, parts in rows]


def why_of(reasons: Sequence[str], parts: Sequence[float]) -> dict[str, float]:
    return dict(compress(zip(reasons, parts, strict=True), parts))
