"""Editing a memory. New text passes the same gates as a new memory."""

from typing import Any

from meritmem.contract.errors import ApiError, forbidden, invalid
from meritmem.contract.fields import checked_metadata
from meritmem.contract.memories import EditMemory, MemoryDetail
from meritmem.domain.candidates import gate, quarantined
from meritmem.domain.history import Event
from meritmem.domain.memory import Memory
from meritmem.domain.reconcile import relinked, shown_twins
from meritmem.service.call import Call
from meritmem.service.embedding import embed_later, embeddings
from meritmem.service.views import memory_detail
from meritmem.storage.memories import Memories
from meritmem.storage.work import Work


def edit_memory(call: Call, request: EditMemory) -> MemoryDetail:
    return memory_detail(call, call.work(lambda work: _edit(call, work, request)))


def changeable_memory(call: Call, work: Work, memory_id: str) -> Memory:
    memory = call.visible_memory(memory_id, work)
    if not call.key.may_change(memory):
        raise forbidden("A key may change only its own agent's unshared memories. This one needs memory.review.")
    return memory


def _edit(call: Call, work: Work, request: EditMemory) -> Memory:
    shelf, before = Memories(work), changeable_memory(call, work, request.id)
    if before.state in ("rejected", "superseded"):
        raise ApiError(409, "MEMORY_NOT_CURRENT", f"This memory is {before.state}. Write a new one instead.")
    memory = before.but(**_changes(before, request))
    if memory == before:
        return before
    if memory.state == "expired":
        memory = memory.but(state="active" if memory.bucket == "trusted" else "pending")
    others: tuple[Memory, ...] = ()
    if (memory.content, memory.key) != (before.content, before.key):
        memory = _regated(call, memory, before)
        memory, others = relinked(memory.but(echoed=bool(shown_twins(memory, shelf, work.now))), shelf, work.now)
    for changed in (memory, *others):
        shelf.save(changed)
    if memory.embedding is None:
        embed_later(work)
    previous = before.content if before.content != memory.content else None
    shelf.note(memory.id, Event(kind="edited", at=work.now, agent_id=call.key.agent_id, previous_content=previous))
    return memory


def _changes(memory: Memory, request: EditMemory) -> dict[str, Any]:
    changes = {name: getattr(request, name) for name in request.model_fields_set - {"id", "workspace_id"}}
    if "kind" in changes and memory.kind == "procedure":
        raise invalid("kind", "a procedure cannot become another kind")
    if "tags" in changes:
        changes["tags"] = tuple(dict.fromkeys(request.tags or ()))
    if "metadata" in changes:
        sent = dict.fromkeys(memory.metadata) if request.metadata is None else request.metadata
        merged = {name: value for name, value in (memory.metadata | sent).items() if sent.get(name, 0) is not None}
        try:
            changes["metadata"] = checked_metadata(merged)
        except ValueError as error:
            raise invalid("metadata", str(error)) from None
    return changes


def _regated(call: Call, memory: Memory, before: Memory) -> Memory:
    content, verdict, reason = gate(memory.content, memory.key, memory.steps)
    if verdict not in ("keep", "quarantine"):
        raise ApiError(422, "CONTENT_REFUSED", f"content: refused as {reason}; nothing changed.", {"reason": reason})
    if content == before.content:
        return memory.but(content=content)
    memory = memory.but(content=content, corroborated_by=())
    memory = memory.but(embedding=embeddings(call.app, [memory.text]).get(memory.text), owes_vector=False)
    if verdict == "quarantine":
        return quarantined(memory)
    if memory.bucket == "quarantined":
        return memory.but(bucket="needs_review", flags=memory.flags - {"quarantined"})
    return memory
