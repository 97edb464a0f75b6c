"""Memories as one key may see them, with their statistics."""

from collections.abc import Iterator, Sequence
from typing import Any

from meritmem.contract.memories import MemoryDetail, MemoryView, TrustPart
from meritmem.domain.memory import Memory
from meritmem.domain.trust import TRUST_WEIGHTS, Standing, trust_parts, trust_score
from meritmem.service.call import Call
from meritmem.service.projections import TALLIES


def memory_views(call: Call, memories: Sequence[Memory]) -> list[MemoryView]:
    return [MemoryView(**fields) for fields in memory_fields(call, memories)]


def memory_detail(call: Call, memory: Memory) -> MemoryDetail:
    parts = trust_parts(memory, standings(call, [memory])[0], call.now)
    shown = {name: TrustPart(value=round(part, 6), weight=TRUST_WEIGHTS[name]) for name, part in parts.items()}
    return MemoryDetail(**next(memory_fields(call, [memory])), trust_parts=shown)


def standings(call: Call, memories: Sequence[Memory]) -> list[Standing]:
    if not memories:
        return []
    with call.replica(TALLIES) as replica:
        return [replica[TALLIES].standing(memory.id) for memory in memories]


def linked_memories(call: Call, memories: Sequence[Memory]) -> dict[str, Memory]:
    """What these conflict with or gave way to, less what is forgotten or hidden from the key."""
    ids = {id_ for memory in memories for id_ in (*memory.conflicts_with, memory.superseded_by) if id_}
    found = call.session.get_all([call.layout.memories / id_ for id_ in ids])
    return {memory.id: memory for memory in found if call.key.sees(memory)}


def memory_fields(call: Call, memories: Sequence[Memory]) -> Iterator[dict[str, Any]]:
    """All reading is done at once, so another thread may take the items."""
    linked = linked_memories(call, memories)
    return (
        _fields(call, memory, standing, linked)
        for memory, standing in zip(memories, standings(call, memories), strict=True)
    )


def procedure_fields(call: Call, procedures: Sequence[Memory]) -> list[dict[str, Any]]:
    return [
        fields
        | {
            "title": procedure.content,
            "steps": procedure.steps,
            "validations": max(standing.tally.validations, 0),
            "failures": max(standing.tally.failures, 0),
            "confidence": round(standing.procedure_confidence, 6),
        }
        for procedure, standing, fields in zip(
            procedures, standings(call, procedures), memory_fields(call, procedures), strict=True
        )
    ]


def _fields(call: Call, memory: Memory, standing: Standing, linked: dict[str, Memory]) -> dict[str, Any]:
    conflicts = [id_ for id_ in memory.conflicts_with if id_ in linked and linked[id_].is_live(call.now)]
    return {
        "id": memory.id,
        "content": memory.text,
        "kind": memory.kind,
        "key": memory.key,
        "tags": memory.tags,
        "metadata": memory.metadata,
        "user_id": memory.user_id,
        "agent_id": memory.agent_id,
        "source_app": memory.source_app,
        "run_id": memory.run_id,
        "created_at": memory.created_at,
        "occurred_at": memory.occurred_at,
        "valid_until": memory.valid_until,
        "lifecycle_state": memory.state_at(call.now),
        "trust_bucket": memory.bucket,
        "visibility_scope": memory.visibility,
        "flags": sorted(memory.flags if conflicts else memory.flags - {"conflict"}),
        "conflicts_with": conflicts,
        "superseded_by": memory.superseded_by if memory.superseded_by in linked else None,
        "confidence": memory.confidence,
        "trust_score": round(trust_score(trust_parts(memory, standing, call.now)), 6),
        "utility": round(standing.utility, 6),
        "credit_count": standing.tally.credits,
        "usage_count": standing.tally.uses,
        "ignored_count": standing.tally.ignores,
        "stability": round(standing.stability, 6),
    }
