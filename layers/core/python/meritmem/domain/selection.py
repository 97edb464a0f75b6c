"""Which memories a search may return. The index mirrors this rule; each final hit is checked against it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime

from pydantic import JsonValue

from meritmem.domain.memory import Memory

Scalar = str | bool | int | float


def magnitude(value: JsonValue) -> float | None:
    """Where a number or an ISO 8601 time lies on a range. Other values have no order."""
    try:
        if isinstance(value, str):
            moment = datetime.fromisoformat(value)
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        return float(value) if isinstance(value, int | float) and not isinstance(value, bool) else None
    except ValueError, OverflowError:
        return None


@dataclass(frozen=True, slots=True)
class MetadataTest:
    """Passed by a top-level field's value or, if the value is a list, by any of its items."""

    one_of: tuple[Scalar, ...] | None = None
    at_least: float | None = None
    at_most: float | None = None

    def passes(self, value: JsonValue) -> bool:
        return any(map(self._passes_item, value if isinstance(value, list) else [value]))

    def _passes_item(self, item: JsonValue) -> bool:
        if self.one_of is not None and not any(
            item == wanted and isinstance(item, bool) == isinstance(wanted, bool) for wanted in self.one_of
        ):
            return False
        if self.at_least is None and self.at_most is None:
            return True
        size = magnitude(item)
        return (
            size is not None
            and (self.at_least is None or size >= self.at_least)
            and (self.at_most is None or size <= self.at_most)
        )


@dataclass(frozen=True, slots=True)
class Selection:
    now: datetime
    agent_id: str
    sees_other_agents: bool = False
    user_id: str | None = None
    trusted_only: bool = False
    as_of: datetime | None = None
    kinds: frozenset[str] = frozenset()
    """Limits the memories. Procedures are ranked apart and pass this test."""
    tags: frozenset[str] = frozenset()
    """A memory must carry all of them."""
    after: datetime | None = None
    before: datetime | None = None
    metadata: Mapping[str, MetadataTest] = field(default_factory=dict)

    def admits(self, memory: Memory) -> bool:
        return self._may_see(memory) and self._is_current(memory) and self._passes_filters(memory)

    def _may_see(self, memory: Memory) -> bool:
        return (
            not memory.is_withheld
            and memory.user_id in (None, self.user_id)
            and (memory.bucket == "trusted" or not self.trusted_only)
            and (memory.visibility != "private_agent" or memory.agent_id == self.agent_id or self.sees_other_agents)
        )

    def _is_current(self, memory: Memory) -> bool:
        if self.as_of is None:
            return memory.is_live(self.now)
        return memory.time <= self.as_of and (memory.ends_at is None or self.as_of < memory.ends_at)

    def _passes_filters(self, memory: Memory) -> bool:
        return (
            (not self.kinds or memory.kind in self.kinds or memory.kind == "procedure")
            and self.tags.issubset(memory.tags)
            and (self.after is None or memory.time >= self.after)
            and (self.before is None or memory.time < self.before)
            and (not self.metadata or all(it.passes(memory.metadata.get(name)) for name, it in self.metadata.items()))
        )
