"""Memories that a failed run wrote or promoted go back to review."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import batched

from meritmem.domain.job import Job
from meritmem.domain.run import Run
from meritmem.service.call import Call
from meritmem.storage.layout import Place
from meritmem.storage.memories import Memories
from meritmem.storage.session import scan
from meritmem.storage.work import Work


def flag_soon(work: Work, run: Run) -> Place[Job]:
    """A job that commits with the report, in case the process dies before `flag_now` is through."""
    return work.enqueue("flag_run", run.id, timedelta(seconds=30))


def flag_now(call: Call, run_id: str, job: Place[Job]) -> None:
    if _update_flags(call, run_id):
        call.app.table.delete([job.key])


def flag_run(call: Call, job: Job) -> bool:
    return _update_flags(call, job.subject)


def _update_flags(call: Call, run_id: str) -> bool:
    for links in batched(scan(call.app.table, call.layout.run_memories(run_id)), 100):
        if not call.has_time:
            return False
        call.work_through([memory_id for memory_id, _ in links], lambda work, ids: _stage(work, run_id, ids))
    return True


def _stage(work: Work, run_id: str, memory_ids: Sequence[str]) -> list[None]:
    shelf, layout = Memories(work), work.layout
    work.fetch([layout.run(run_id), *(layout.memories / memory_id for memory_id in memory_ids)])
    work.depend_on(layout.run(run_id))

    def update(memory_id: str) -> None:
        memory = shelf.get(memory_id)
        if memory is None or memory.state not in ("pending", "active"):
            return
        failed = {run.id for run in work.get_all([*map(layout.run, memory.source_runs)]) if run.failed}
        if run_id in failed:
            shelf.save(memory.but(flags=memory.flags | {"outcome_review"}))
        elif not failed:
            shelf.save(memory.but(flags=memory.flags - {"outcome_review"}))

    return work.fill(memory_ids, update)
