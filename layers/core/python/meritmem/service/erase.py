"""Erasing a workspace. It closes in one transaction; its rows then go for as long as that takes."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from itertools import accumulate, batched, islice

from meritmem.contract.base import Request
from meritmem.contract.forgetting import Erasure
from meritmem.domain.job import Job
from meritmem.domain.record import Record
from meritmem.service.bindings import erase_bindings
from meritmem.service.call import Call
from meritmem.service.forget import purge
from meritmem.storage.layout import DEAD_JOBS, JOBS, KEYS, Place, job_name, key_links
from meritmem.storage.session import Session, scan
from meritmem.storage.table import MAX_TRANSACTION_BYTES, RowKey, TableName

_TABLES: tuple[TableName, ...] = ("memories", "records", "ledger", "receipts")
_JOB_DELAYS = timedelta(seconds=1), timedelta(seconds=60)
"""The second is for the receipt of a search that was in flight."""
_MAX_JOBS_READ = 5000


class _ErasedError(Exception):
    """Another worker got to the end, so the name may by now be a new workspace's."""


def erase_workspace(call: Call, _request: Request) -> Erasure:
    def close(session: Session) -> None:
        workspace = session.get(call.layout.workspace)
        if workspace and workspace.incarnation == call.workspace.incarnation:
            session.put(call.layout.workspace, workspace.but(erasing=True))
            for head in call.layout.heads:
                session.delete(head)
            for delay in _JOB_DELAYS:
                job = Job(kind="erase", workspace_id=workspace.id, due_at=call.now + delay)
                session.put(JOBS / job_name(job), job)

    if not call.workspace.erasing:
        call.session = call.session.keeping([call.layout.workspace])  # Writers that move a head must not delay this.
        call.transact(close)
    return Erasure(complete=_finish(call))


def finish_erasing(call: Call, _job: Job) -> bool:
    return not call.workspace.erasing or _finish(call)


def _finish(call: Call) -> bool:
    call.app.replicas.drop(call.workspace)
    try:
        _while_erasing(call, lambda _: None)
        erase_bindings(call)
        call.app.blobs.delete_folder(call.workspace.incarnation)
        if not all(_erase_rows(call, table) for table in _TABLES):
            return False
        _erase_jobs(call)
        # Keys go last, so that the key that asked can ask again. They open nothing in the meantime.
        if not _erase_keys(call):
            return False
        call.app.table.scrub()
        _while_erasing(call, lambda session: session.delete(call.layout.workspace))
    except _ErasedError:
        return True
    purge(call)
    return True


def _while_erasing(call: Call, stage: Callable[[Session], None]) -> None:
    def guarded(session: Session) -> None:
        workspace = session.get(call.layout.workspace)
        if workspace is None or workspace.incarnation != call.workspace.incarnation:
            raise _ErasedError
        session.depend_on(call.layout.workspace)
        stage(session)

    call.transact(guarded)


def _delete(call: Call, keys: Sequence[RowKey]) -> None:
    def stage(session: Session) -> None:
        for key in keys:
            session.delete(Place(key, Record))

    _while_erasing(call, stage)


def _erase_rows(call: Call, name: TableName) -> bool:
    table, partition = call.app.table, RowKey(name, call.workspace.id, "")
    while rows := table.query(partition, after=None, limit=table.transaction_limit - 1):
        if not call.has_time:
            return False
        sizes = accumulate(len(row.body) for row in rows)
        _delete(call, [row.key for row, size in zip(rows, sizes, strict=True) if size < MAX_TRANSACTION_BYTES])
    return True


def _erase_keys(call: Call) -> bool:
    links = key_links(call.workspace.id)
    for batch in batched(scan(call.app.table, links), call.app.table.transaction_limit // 3):
        if not call.has_time:
            return False
        _delete(call, [place.key for name, link in batch for place in (links / name, KEYS / link.target)])
    return True


def _erase_jobs(call: Call) -> None:
    """All workspaces share the queue, so this reads only so far. A job holds ids alone, and is dropped when due."""
    for queue in (JOBS, DEAD_JOBS):
        jobs = islice(scan(call.app.table, queue), _MAX_JOBS_READ)
        own = (
            (queue / name).key for name, job in jobs if job.workspace_id == call.workspace.id and job.kind != "erase"
        )
        for keys in batched(own, call.app.table.transaction_limit - 1):
            if call.has_time:
                _delete(call, keys)
