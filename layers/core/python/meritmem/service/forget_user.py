"""Forgetting a user: their memories, the evidence of writes about them, and the vectors of their searches."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from functools import partial
from itertools import batched, islice

from meritmem.contract.forgetting import Erasure, ForgetUser
from meritmem.domain.forgetting import Sweep
from meritmem.domain.job import Job
from meritmem.domain.ledger import Delivery
from meritmem.domain.record import digest
from meritmem.service.call import Call
from meritmem.service.compaction import PURGE
from meritmem.service.forget import clear_all, purge
from meritmem.service.forget_remains import finish_later, remove
from meritmem.storage.evidence import delete_evidence, fetch_evidence, load_evidence
from meritmem.storage.session import Session, scan
from meritmem.storage.work import Work

_JOB_DELAY = timedelta(seconds=1)
_ROWS_PER_READ = 500
_ENTRIES_PER_STEP = 32


class _FinishedError(Exception):
    """Another worker got to the end, so whatever is written about the user from now on is new."""


def forget_user(call: Call, request: ForgetUser) -> Erasure:
    user = digest(request.user_id)

    def stage(work: Work) -> None:
        work.put(work.layout.leaving_users / user, Sweep())
        work.enqueue("forget_user", user, _JOB_DELAY)

    call.work(stage)
    return Erasure(complete=_finish(call, user))


def finish_forgetting_user(call: Call, job: Job) -> bool:
    return _finish(call, job.subject)


def _finish(call: Call, user: str) -> bool:
    def close(work: Work) -> None:
        work.delete(work.layout.leaving_users / user)
        finish_later(call, work)

    try:
        is_done = _remove_memories(call, user) and _remove_evidence(call, user) and _remove_queries(call, user)
        if is_done:
            call.work(close)
    except _FinishedError:
        is_done = True
    if not is_done:
        purge(call)
    return is_done and clear_all(call)


def _while_leaving(work: Work, user: str) -> None:
    if work.get(work.layout.leaving_users / user) is None:
        raise _FinishedError
    work.depend_on(work.layout.leaving_users / user)


def _until_none_left(call: Call, stage: Callable[[Work], bool]) -> bool:
    """`stage` says whether it found any. False if time ran out."""
    while call.work(stage):
        if not call.has_time:
            return False
    return True


def _remove_memories(call: Call, user: str) -> bool:
    size = call.app.table.transaction_limit // 8

    def stage(work: Work) -> bool:
        _while_leaving(work, user)
        names = [name for name, _ in islice(scan(work.table, work.layout.user_listings(user), page=size), size)]
        if memories := work.get_all([work.layout.memories / name.partition("#")[2] for name in names]):
            remove(call, work, memories, None)
        return bool(names)

    return _until_none_left(call, stage)


def _remove_evidence(call: Call, user: str) -> bool:
    size = call.app.table.transaction_limit // 3

    def stage(work: Work) -> bool:
        def delete(evidence_id: str) -> None:
            if evidence := load_evidence(work, work.layout, evidence_id):
                delete_evidence(work, work.layout, evidence)

        _while_leaving(work, user)
        ids = [name for name, _ in islice(scan(work.table, work.layout.user_evidence(user), page=size), size)]
        fetch_evidence(work, work.layout, ids)
        work.fill(ids, delete)
        return bool(ids)

    return _until_none_left(call, stage)


def _remove_queries(call: Call, user: str) -> bool:
    """A query's text is never stored, but its vector tells much of it. What was learned from the outcome stays."""
    table, layout = call.app.table, call.layout
    progress = Session(table).get(layout.leaving_users / user) or Sweep()
    after = {progress.section: progress.after}
    receipts = ((name, it.delivery) for name, it in scan(table, layout.receipts, after=after.get(0)))
    entries = ((name, it.entry.delivery) for name, it in scan(table, layout.ledger, after=after.get(1)))

    def pause(work: Work, reached: Sweep) -> None:
        _while_leaving(work, user)
        work.put(layout.leaving_users / user, reached)

    for section, deliveries, stage in ((0, receipts, _strip_receipts), (1, entries, _strip_entries))[
        progress.section :
    ]:
        for batch in batched(deliveries, _ROWS_PER_READ):
            call.work_through([name for name, delivery in batch if delivery and delivery.user == user], stage)
            if not call.has_time:
                call.work(partial(pause, reached=Sweep(section=section, after=batch[-1][0])))
                return False
    return True


def _anonymous(delivery: Delivery) -> Delivery:
    return delivery.but(query=None, user=None, signals=b"")


def _strip_receipts(work: Work, receipt_ids: Sequence[str]) -> list[None]:
    places = [work.layout.receipts / receipt_id for receipt_id in receipt_ids[: work.table.transaction_limit // 2]]
    for receipt in work.get_all(places):
        stripped = receipt.but(delivery=_anonymous(receipt.delivery))
        work.put(work.layout.receipts / receipt.id, stripped, receipt.expires_at)
    return [None] * len(places)


def _strip_entries(work: Work, entry_ids: Sequence[str]) -> list[None]:
    places = [work.layout.ledger / entry_id for entry_id in entry_ids[:_ENTRIES_PER_STEP]]
    for row in work.get_all(places):
        entry = row.entry.but(delivery=row.entry.delivery and _anonymous(row.entry.delivery))
        work.put(work.layout.ledger / entry.id, row.but(entry=entry))
        work.record(entry.but(changes={}))  # Logged again, so that warm instances drop the vector and count nothing.
    work.enqueue_shared("compact", PURGE)
    return [None] * len(places)
