"""Snapshots for cold starts, and trimming the change log behind them."""

from itertools import batched

from meritmem.domain.job import Job
from meritmem.service.call import Call
from meritmem.service.embedding import embed_later
from meritmem.service.projections import EXPERIENCE, INDEX, TALLIES
from meritmem.storage.records import Compaction
from meritmem.storage.retry import attempts
from meritmem.storage.session import Session, scan
from meritmem.storage.snapshots import write_snapshot
from meritmem.storage.table import ConditionFailedError
from meritmem.storage.work import COMPACTION_STEP, Work, WorkspaceGoneError

FORGOT = "forgot"
"""As a job's subject: a memory was forgotten, so snapshot now. The log holds only its id, and may stay."""
PURGE = "purge"
"""As a job's subject: ledger entries lost their query vectors, so snapshot now and trim the whole log."""
_BACKLOG_SHARE = 0.04


def compact(call: Call, job: Job) -> bool:
    try:
        _compact(call, job)
    except WorkspaceGoneError:
        call.app.blobs.delete_folder(call.workspace.incarnation)
        raise
    return True


def _compact(call: Call, job: Job) -> None:
    last, reached = _positions(call)
    is_due = reached.weight - last.weight >= max(COMPACTION_STEP, _BACKLOG_SHARE * call.totals.total())
    advances = is_due or job.subject == PURGE or (reached.weight > 0 and last.model != reached.model)
    if not (advances or job.subject == FORGOT or job.attempts):
        return
    for _ in attempts():
        if _write_snapshots(call, reached if advances else last):
            break
        call.session = Session(call.app.table)
        last, reached = _positions(call)
    if advances:
        # The stretch since the snapshot before stays, so that a warm instance a little behind need not start again.
        _trim_log(call, reached.sequences if job.subject == PURGE else last.sequences)
    if job.subject == PURGE:
        call.app.table.purge(int(call.now.timestamp()))


def _positions(call: Call) -> tuple[Compaction, Compaction]:
    """Where the log stood at the last compaction, and where it stands now."""
    # With no model on record, the first compaction takes place however small, and so looks for vectors of another.
    last, heads, model = call.session.get(call.layout.compaction) or Compaction(), call.heads, call.app.embedder.name
    sequences, weight = tuple(head.sequence for head in heads), sum(head.weight for head in heads)
    return last, Compaction(sequences=sequences, weight=weight, model=model)


def _write_snapshots(call: Call, reached: Compaction) -> bool:
    """False if another worker wrote some meanwhile: these may have replaced newer ones, and hold what is forgotten."""
    for projection in (TALLIES, EXPERIENCE, INDEX):
        with call.replica(projection) as replica:
            follower = replica.followers[projection.name]
            sequences, state = list(follower.sequences), follower.state.dump()
        write_snapshot(call.app.blobs, call.workspace, projection.name, sequences, state)
    work = Work(call.session, call.layout, call.workspace.incarnation, call.app.clock)
    work.put(call.layout.compaction, reached)
    with call.replica(INDEX) as replica:
        if replica[INDEX].ids_without_vector(1):
            embed_later(work)
    try:
        work.commit()
    except ConditionFailedError:
        return False
    return True


def _trim_log(call: Call, through: tuple[int, ...]) -> None:
    for shard, last in enumerate(through):
        first = next((int(name) for name, _ in scan(call.app.table, call.layout.changes(shard), page=1)), last + 1)
        for sequences in batched(range(first, last + 1), 500):
            call.app.table.delete([call.layout.change(shard, sequence).key for sequence in sequences])
