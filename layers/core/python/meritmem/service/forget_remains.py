"""Removing memories, then all that belongs to them. Any step can be run again, by the call or by its job."""

from collections.abc import Sequence
from functools import partial
from itertools import batched, islice

from meritmem.domain.forgetting import Quotes, Remains, quotes_of, without_memory
from meritmem.domain.history import HistoryPage
from meritmem.domain.memory import Memory
from meritmem.domain.record import digest
from meritmem.domain.statements import fingerprint
from meritmem.domain.workspace import MAX_LIVE_MEMORIES
from meritmem.service.call import Call
from meritmem.service.compaction import FORGOT
from meritmem.storage.consolidation_layout import derived
from meritmem.storage.evidence import delete_evidence, fetch_evidence, load_evidence, replace_evidence
from meritmem.storage.layout import Place
from meritmem.storage.memories import Memories
from meritmem.storage.probing import having_rows
from meritmem.storage.records import Link
from meritmem.storage.session import Session, scan
from meritmem.storage.work import Work

_ROWS_PER_STEP = 500
_PERIODS = (1, 10, 60, 600)
_MEMORIES_PER_SECOND_OF_PERIOD = 2000
_SCRUB_SHARE = 0.1
_MAX_WORDINGS = 2000
"""Keeps the note within one row. Wordings past it are still found as quotes."""


def remove(call: Call, work: Work, memories: Sequence[Memory], agent_id: str | None) -> list[Memory]:
    """Stages as many of one user's memories as fit, and gives them. `agent_id` is None for a reviewer."""
    shelf, layout = Memories(work), work.layout
    user = memories[0].user_id and digest(memories[0].user_id)

    def remove_one(memory: Memory) -> Memory:
        shelf.remove(memory)
        if memory.import_digest:
            work.delete(layout.imports / memory.import_digest)
        remains = Remains(
            memory_id=memory.id,
            agent_id=agent_id,
            user=user,
            evidence_id=memory.evidence_id,
            wordings=(fingerprint(memory.content),),
        )
        work.put(layout.remains / memory.id, remains)
        return memory

    shelf.read_ahead(memories)
    removed = work.fill(memories, remove_one)
    _seek_quotes(work, Quotes(agent_id=agent_id, user=user, texts=quotes_of(memory.text for memory in removed)))
    finish_later(call, work)
    return removed


def clear_all_remains(call: Call) -> bool:
    """False if time ran out, as with `clear_remains`."""
    while batch := [left for _, left in islice(scan(call.app.table, call.layout.remains), 200)]:
        if not clear_remains(call, batch):
            return False
    return True


def clear_remains(call: Call, batch: Sequence[Remains]) -> bool:
    while batch:
        cleared, copies = _clear_listings(call, batch)
        # Read again: if another worker deleted the history, only the note has the earlier wordings.
        notes = Session(call.app.table).get_all(cleared)
        _clear_evidence(call, [(left.evidence_id, left) for left in notes if left.evidence_id])
        call.app.table.delete([place.key for place in cleared])
        if len(cleared) < len(batch):
            return False
        batch = copies
    return True


def finish_later(call: Call, work: Work) -> None:
    """Both jobs take longer in a larger workspace or database, so there more calls share them."""
    for_snapshots = min(call.totals.total(), MAX_LIVE_MEMORIES) / _MEMORIES_PER_SECOND_OF_PERIOD
    seconds = max(for_snapshots, call.app.table.scrub_seconds() / _SCRUB_SHARE)
    period = next((it for it in _PERIODS if it >= seconds), _PERIODS[-1])
    work.enqueue_shared("forget", seconds=period)
    work.enqueue_shared("compact", FORGOT, period)


def _seek_quotes(work: Work, quotes: Quotes) -> None:
    if quotes.texts:
        work.put(work.layout.quotes / work.clock.new_id(), quotes)


def _clear_listings(call: Call, batch: Sequence[Remains]) -> tuple[list[Place[Remains]], list[Remains]]:
    """The notes that there was time for, and those of the copies that went with them."""
    layout, table = call.layout, call.app.table
    with_history, delivered, folded_into, quoted = (
        having_rows(table, listing, [left.memory_id for left in batch])
        for listing in (layout.history, layout.deliveries, layout.predecessors, partial(derived, layout))
    )
    cleared, copies = [], []
    for note in batch:
        memory_id = note.memory_id
        if not call.has_time or not (left := _clear_history(call, note) if memory_id in with_history else note):
            break
        if memory_id in folded_into or memory_id in quoted:
            copies += _remove_copies(call, left)
        if memory_id in delivered:
            deliveries = layout.deliveries(memory_id)
            table.delete([(deliveries / name).key for name, _ in scan(table, deliveries)])
        cleared.append(layout.remains / memory_id)
    return cleared, copies


def _clear_history(call: Call, left: Remains) -> Remains | None:
    """Newest first, so that each earlier wording is known before its evidence is reached. None if time ran out."""
    history = call.layout.history(left.memory_id)
    for pages in batched(scan(call.app.table, history, descending=True, page=_ROWS_PER_STEP), _ROWS_PER_STEP):
        if not call.has_time:
            return None
        left = _with_earlier_wordings(call, left, [page for _, page in pages])
        named = {event.evidence_id for _, page in pages for event in page.events}
        _clear_evidence(call, [(evidence_id, left) for evidence_id in named if evidence_id])
        call.app.table.delete([(history / name).key for name, _ in pages])
    return left


def _with_earlier_wordings(call: Call, left: Remains, pages: list[HistoryPage]) -> Remains:
    earlier = [event.previous_content for page in pages for event in page.events if event.previous_content]

    def stage(work: Work) -> Remains:
        stored = work.get(work.layout.remains / left.memory_id) or left
        wordings = tuple(dict.fromkeys((*stored.wordings, *map(fingerprint, earlier))))[-_MAX_WORDINGS:]
        if earlier:
            work.put(work.layout.remains / left.memory_id, stored.but(wordings=wordings))
            _seek_quotes(work, Quotes(agent_id=left.agent_id, user=left.user, texts=quotes_of(earlier)))
        return stored.but(wordings=wordings)

    return call.work(stage)


def _clear_evidence(call: Call, named: Sequence[tuple[str, Remains]]) -> None:
    def stage(work: Work, rest: Sequence[tuple[str, Remains]]) -> list[None]:
        def clear(pair: tuple[str, Remains]) -> None:
            if evidence := load_evidence(work, work.layout, pair[0]):
                kept = without_memory(evidence, pair[1].wordings)
                if kept is None:
                    delete_evidence(work, work.layout, evidence)
                elif kept != evidence:
                    replace_evidence(work, work.layout, kept)

        fetch_evidence(work, work.layout, (evidence_id for evidence_id, _ in rest[:100]))
        return work.fill(rest[:100], clear)

    call.work_through(named, stage)


def _remove_copies(call: Call, left: Remains) -> list[Remains]:
    """Other agents' statements of it that approval folded into it, and procedures that were made from it."""
    folded, quoting = call.layout.predecessors(left.memory_id), derived(call.layout, left.memory_id)

    def stage(work: Work, listing: Place[Link], memory_id: str) -> Remains | None:
        copy = work.get(work.layout.memories / memory_id)
        if listing is quoting:
            work.delete(quoting / memory_id)
        elif copy and (fingerprint(copy.content) not in left.wordings or left.agent_id not in (None, copy.agent_id)):
            return None
        if copy:
            remove(call, work, [copy], left.agent_id)
        return work.get(work.layout.remains / memory_id)

    notes = [
        call.work(partial(stage, listing=listing, memory_id=memory_id))
        for listing in (folded, quoting)
        for memory_id, _ in scan(call.app.table, listing)
    ]
    return [note for note in notes if note]
