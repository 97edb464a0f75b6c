"""Export: the memories, then everything else, in pages that an import takes as they are."""

import json
from collections.abc import Iterator
from itertools import batched, islice
from typing import Any

from meritmem.contract.errors import ApiError, invalid
from meritmem.contract.fields import MAX_IMPORT
from meritmem.contract.transfer import CarriedRecord, Export, ExportedMemory, ExportPage, RecordType
from meritmem.domain.evidence import Candidate, Evidence
from meritmem.domain.memory import Memory
from meritmem.domain.record import Record
from meritmem.domain.trust import Standing
from meritmem.service.call import Call
from meritmem.service.carried import CARRIED, expiry_of
from meritmem.service.forget import clear_all
from meritmem.service.paging import cursor_at, position_of
from meritmem.service.settings import exported_settings
from meritmem.service.stats import day_counts
from meritmem.service.views import standings
from meritmem.storage.evidence import scan_evidence
from meritmem.storage.records import LedgerRow
from meritmem.storage.session import Session, scan

_MEMORIES = "memories"
_SECTIONS = (_MEMORIES, *CARRIED)
_PAGE_BYTES = 900_000
_PART_BYTES = 400_000
_LONGEST_REFUSED_TEXT = 20_000
Item = ExportedMemory | CarriedRecord


def export_workspace(call: Call, request: Export) -> ExportPage:
    start = position_of(request.cursor)
    if start is None:
        _settle_forgetting(call)
    items: list[Item] = []
    size, last, cursor = 0, "", None
    for position, item in _read(call, start):
        size += _size(item.model_dump(mode="json")) if item else 0
        if last and (len(items) == min(request.limit, MAX_IMPORT) or size > _PAGE_BYTES or not call.has_time):
            cursor = cursor_at(last)
            break
        items += [item] if item else []
        last = position
    return ExportPage(
        settings=exported_settings(call.workspace.settings) if start is None else None,
        memories=[item for item in items if isinstance(item, ExportedMemory)],
        records=[item for item in items if isinstance(item, CarriedRecord)],
        next_cursor=cursor,
    )


def _settle_forgetting(call: Call) -> None:
    """What was forgotten before the export began must not leave with it."""
    layout = call.layout
    leaving, *unfinished = (
        call.app.table.query(place.key, after=None, limit=1)
        for place in (layout.leaving_users, layout.remains, layout.quotes)
    )
    if leaving or (any(unfinished) and not clear_all(call)):
        message = "Forgetting is still under way in this workspace. Send the call again in a moment."
        raise ApiError(503, "FORGETTING_IN_PROGRESS", message)


def _size(value: Any) -> int:
    """As a client may send it back: with spaces, and with all but ASCII escaped."""
    return len(json.dumps(value)) + 2


def _read(call: Call, start: str | None) -> Iterator[tuple[str, Item | None]]:
    """What follows a position, with None for a row that is left out."""
    first, _, after = (start or _MEMORIES).partition("/")
    if first not in _SECTIONS:
        raise invalid("cursor", "send the nextCursor of the page before, unchanged")
    if first == _MEMORIES:
        for batch in batched(scan(call.app.table, call.layout.memories, after=after or None, page=128), 128):
            memories = [memory for _, memory in batch]
            for memory, standing in zip(memories, standings(call, memories), strict=True):
                yield f"{_MEMORIES}/{memory.id}", _exported(call, memory, standing)
    for type_ in islice(CARRIED, max(_SECTIONS.index(first) - 1, 0), None):
        for name, record in _records(call, type_, after if type_ == first else None):
            carried = None if record is None else CarriedRecord(type=type_, name=name, data=_data(record))
            yield f"{type_}/{name}", carried


def _data(record: Record) -> dict[str, Any]:
    return record.model_dump(mode="json", exclude_defaults=True)


def _exported(call: Call, memory: Memory, standing: Standing) -> ExportedMemory:
    tally = standing.tally
    return ExportedMemory(
        **dict(memory) | {"flags": sorted(memory.flags)},
        lifecycle_state=memory.state_at(call.now),
        trust_bucket=memory.bucket,
        visibility_scope=memory.visibility,
        utility=round(standing.utility, 6),
        credit_count=tally.credits,
        usage_count=tally.uses,
        ignored_count=tally.ignores,
        validations=max(tally.validations, 0),
        failures=max(tally.failures, 0),
        last_used_at=standing.last_used_at,
    )


def _records(call: Call, type_: RecordType, after: str | None) -> Iterator[tuple[str, Record | None]]:
    if type_ == "evidence":
        for _, evidence in scan_evidence(call.app.table, call.layout, after and after.partition("#")[0], page=16):
            yield from ((name, part) for name, part in _parts(evidence) if name > (after or ""))
    elif type_ == "day":
        yield from ((str(it.day), it) for it in day_counts(call) if str(it.day) > (after or ""))
    else:
        yield from _rows(call, type_, after)


def _rows(call: Call, type_: RecordType, after: str | None) -> Iterator[tuple[str, Record | None]]:
    carried = CARRIED[type_]
    for batch in batched(scan(call.app.table, carried.place(call.layout), after=after, page=128), 128):
        owners = {name: call.layout.memories / name.partition("#")[0] for name, _ in batch if carried.of_a_memory}
        session = Session(call.app.table)
        session.fetch(set(owners.values()))
        for name, record in batch:
            is_lapsed = (expiry := expiry_of(record)) is not None and expiry <= call.now
            if is_lapsed or (name in owners and session.get(owners[name]) is None):
                yield name, None
            else:
                yield name, record.entry if isinstance(record, LedgerRow) else record


def _parts(evidence: Evidence) -> Iterator[tuple[str, Evidence]]:
    """One write's evidence can outgrow a page. A further part is named for its first candidate, counted from 1."""
    part, start = evidence.but(candidates=()), 0
    size = _size(_data(part))
    held: list[Candidate] = []
    for number, candidate in enumerate(evidence.candidates):
        shown = candidate.but(content=candidate.content[:_LONGEST_REFUSED_TEXT])
        size += (added := _size(_data(shown)))
        if size > _PART_BYTES:
            yield f"{evidence.id}#{start:03d}", part.but(candidates=tuple(held))
            part = part.but(user_message="", assistant_response="", metadata={})
            start, size, held = number + 1, added, []
        held.append(shown)
    yield f"{evidence.id}#{start:03d}", part.but(candidates=tuple(held))
