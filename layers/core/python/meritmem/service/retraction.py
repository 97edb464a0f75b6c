"""Taking one key's reports back out of the tallies and of what was learned. The ledger only ever grows."""

from collections.abc import Sequence
from itertools import batched

from meritmem.contract.learning import Retract, Retraction
from meritmem.domain.ledger import LedgerEntry, Tally
from meritmem.service.call import Call
from meritmem.service.marks import new_entry
from meritmem.service.paging import cursor_at, position_of
from meritmem.storage.records import Link
from meritmem.storage.session import scan
from meritmem.storage.work import Work

_REPORTS = ("credit", "usage", "vote", "rating")
_ROWS_PER_READ = 500
_ENTRIES_PER_STEP = 64
_CHANGES_PER_STEP = 1500
"""Keeps the retraction's own entry well under the size of an item."""


def retract_reports(call: Call, request: Retract) -> Retraction:
    rows = scan(call.app.table, call.layout.ledger, after=position_of(request.cursor), page=_ROWS_PER_READ)
    retracted = 0
    for batch in batched(rows, _ROWS_PER_READ):
        entries = [row.entry for _, row in batch if _is_named(row.entry, request)]
        retracted += sum(call.work_through(entries, lambda work, left: _retract_some(call, work, left)))
        if len(batch) == _ROWS_PER_READ and not call.has_time:
            return Retraction(retracted=retracted, next_cursor=cursor_at(batch[-1][0]))
    return Retraction(retracted=retracted, next_cursor=None)


def _is_named(entry: LedgerEntry, request: Retract) -> bool:
    return entry.key_id == request.key_id and entry.kind in _REPORTS and entry.at >= (request.since or entry.at)


def _retract_some(call: Call, work: Work, entries: Sequence[LedgerEntry]) -> list[bool]:
    """For as many entries as fit in one transaction, whether it was this call that retracted it."""
    marks = work.layout.retracted
    entries = entries[:_ENTRIES_PER_STEP]
    work.fetch(marks / entry.id for entry in entries)
    answers: list[bool] = []
    retracts: list[str] = []
    changes: dict[str, Tally] = {}
    for entry in entries:
        if len(changes) > _CHANGES_PER_STEP:
            break
        answers.append(work.get(marks / entry.id) is None)
        if answers[-1]:
            # The mark was read as absent, so of two calls that race only one commits.
            work.put(marks / entry.id, Link())
            retracts.append(entry.id)
            for memory_id, change in entry.changes.items():
                changes[memory_id] = changes.get(memory_id, Tally()).plus(change, times=-1)
    if retracts:
        work.record(new_entry(call, work, None, kind="retraction", retracts=retracts, changes=changes))
    return answers
