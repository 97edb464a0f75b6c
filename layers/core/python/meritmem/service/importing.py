"""Import: a reviewer's act, so memories are stored as written, and trusted unless they carry their own state."""

import json
import time
from collections.abc import Sequence
from functools import partial
from itertools import batched
from typing import NamedTuple

from meritmem.contract.transfer import Import, ImportedMemory, ImportResult, ListedRecord
from meritmem.domain.candidates import quarantined
from meritmem.domain.instructions import reads_as_instruction
from meritmem.domain.ledger import LedgerEntry, Tally
from meritmem.domain.memory import MAX_MEMORY_CHARACTERS, Embedding, Memory
from meritmem.domain.record import digest
from meritmem.domain.secrets import has_secret, names_a_secret
from meritmem.service.admit import check_room
from meritmem.service.balances import opening_balance, take_balance_back
from meritmem.service.call import Call
from meritmem.service.embedding import embed_later, embeddings
from meritmem.service.import_records import checked_records, store_records
from meritmem.service.settings import update_settings
from meritmem.service.views import standings
from meritmem.storage.layout import Layout, Place
from meritmem.storage.memories import Memories
from meritmem.storage.records import Link
from meritmem.storage.work import Work

_SECONDS_FOR_EMBEDDING = 8
_TAKEN_AS_SENT = ImportedMemory.model_fields.keys() & Memory.model_fields.keys()


class _Arrival(NamedTuple):
    memory: Memory
    balance: LedgerEntry | None
    """Its counts, when no ledger comes with it or is already here."""


def import_memories(call: Call, request: Import) -> ImportResult:
    records = checked_records(request.records)
    refusals = {index: reason for index, record in enumerate(request.memories) if (reason := _refusal(record))}
    drafts = {index: _memory(call, record) for index, record in enumerate(request.memories) if index not in refusals}
    call.session.fetch(_mark(call.layout, memory) for memory in drafts.values())
    fresh = [memory for memory in drafts.values() if call.session.get(_mark(call.layout, memory)) is None]
    check_room(call, sum(memory.is_live(call.now) for memory in fresh))
    vectors = _embeddings(call, [memory.text for memory in fresh if memory.state != "rejected"])
    arrivals = [
        _arrival(call, request, request.memories[index], memory.but(embedding=vectors.get(memory.text)))
        for index, memory in drafts.items()
    ]
    held_by = dict(zip(drafts, call.work_through(arrivals, partial(_store, call, request)), strict=True))
    left_out = store_records(call, records)
    if request.settings:
        update_settings(call, request.settings)

    ids = {index: held_by[index] or memory.id for index, memory in drafts.items()}
    reasons = refusals | {index: "duplicate" for index, memory_id in held_by.items() if memory_id}
    return ImportResult(
        imported=len(request.memories) - len(reasons),
        ids=[ids.get(index) for index in range(len(request.memories))],
        skipped=[ListedRecord(index=index, reason=reasons[index], id=ids.get(index)) for index in sorted(reasons)],
        quarantined=[
            ListedRecord(index=index, reason="quarantined", id=memory.id)
            for index, memory in drafts.items()
            if memory.bucket == "quarantined" and index not in reasons
        ],
        imported_records=len(records) - len(left_out),
        skipped_records=left_out,
    )


def _refusal(record: ImportedMemory) -> str | None:
    if len(record.content) > MAX_MEMORY_CHARACTERS or sum(map(len, record.steps)) > MAX_MEMORY_CHARACTERS:
        return "too_long"
    text = "\n".join((record.content, *record.steps))
    if has_secret(text) or (record.key and names_a_secret(record.key, record.content)):
        return "secret"
    return None if text.strip() else "empty"


def _memory(call: Call, record: ImportedMemory) -> Memory:
    state, bucket = record.lifecycle_state, record.trust_bucket
    defaults = {
        "id": call.app.clock.new_id("mem_"),
        "agent_id": call.key.agent_id,
        "source_app": call.key.source_app,
        "created_at": call.now,
        "valid_until": call.now if state == "expired" else None,
        "superseded_at": call.now if state == "superseded" else None,
        "state": state,
        "bucket": bucket,
        "visibility": record.visibility_scope or ("shared" if bucket == "trusted" else "private_agent"),
    }
    sent = {name: value for name, value in record if name in _TAKEN_AS_SENT and value is not None}
    memory = Memory.model_validate(defaults | sent)
    if record.id is None:
        said = record.model_dump(mode="json", exclude_defaults=True)
        memory = memory.but(import_digest=digest(json.dumps(said, sort_keys=True)))
    if bucket == "quarantined" and state == "pending":
        return memory.but(flags=memory.flags | {"quarantined"})
    if bucket in ("quarantined", "forensic") or not reads_as_instruction(memory.text):
        return memory
    return quarantined(memory).but(state="pending" if state == "active" else state)


def _mark(layout: Layout, memory: Memory) -> Place[Memory | Link]:
    """The row that exists once this record has been imported."""
    return layout.imports / memory.import_digest if memory.import_digest else layout.memories / memory.id


def _embeddings(call: Call, texts: list[str]) -> dict[str, Embedding]:
    """For as many as there is time for. A job embeds the rest."""
    vectors: dict[str, Embedding] = {}
    stop_at = time.monotonic() + _SECONDS_FOR_EMBEDDING
    for batch in batched(texts, 64):
        found = embeddings(call.app, batch)
        vectors |= found
        if not found or time.monotonic() > stop_at:
            break
    return vectors


def _arrival(call: Call, request: Import, record: ImportedMemory, memory: Memory) -> _Arrival:
    if request.format:
        return _Arrival(memory, None)
    balance = opening_balance(call, record, memory)
    # A memory that was forgotten here, and comes back under its id, finds its counts in the ledger.
    is_counted = balance and standings(call, [memory])[0].tally != Tally()
    return _Arrival(memory.but(has_balance=balance is not None), None if is_counted else balance)


def _store(call: Call, request: Import, work: Work, arrivals: Sequence[_Arrival]) -> list[str | None]:
    """For each, the id of the memory that already holds it, or None if it is new."""
    shelf, batch = Memories(work), arrivals[: work.table.transaction_limit // 5]
    work.fetch(_mark(work.layout, memory) for memory, _ in batch)
    work.fetch(work.layout.ledger / balance.id for _, balance in batch if balance)
    shelf.read_ahead([memory for memory, _ in batch])

    def store_one(arrival: _Arrival) -> str | None:
        memory = arrival.memory
        if mark := work.get(_mark(work.layout, memory)):
            if request.format and isinstance(mark, Memory) and mark.has_balance and not memory.has_balance:
                take_balance_back(call, work, mark)
            return mark.target if isinstance(mark, Link) else mark.id
        if memory.import_digest:
            if twin := next((twin for twin in shelf.twins(memory) if _repeats(memory, twin)), None):
                return twin.id
            work.put(work.layout.imports / memory.import_digest, Link(target=memory.id))
        shelf.add(memory)
        if arrival.balance and work.get(work.layout.ledger / arrival.balance.id) is None:
            work.record(arrival.balance)
        if memory.embedding is None and not memory.is_withheld:
            embed_later(work)
        return None

    return work.fill(batch, store_one)


def _repeats(memory: Memory, twin: Memory) -> bool:
    """It says nothing that the twin does not."""
    return (
        all(getattr(twin, name) == getattr(memory, name) for name in ("text", "kind", "key", "occurred_at", "bucket"))
        and (memory.state, memory.visibility) == (twin.state, twin.visibility)
        and (memory.visibility == "shared" or memory.agent_id == twin.agent_id)
        and memory.valid_until in (None, twin.valid_until)
        and set(memory.tags) <= set(twin.tags)
        and twin.metadata | memory.metadata == twin.metadata
    )
