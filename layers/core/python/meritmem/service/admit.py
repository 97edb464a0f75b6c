"""Storing a write's evidence and placing its candidates, in as many transactions as that takes."""

from collections.abc import Callable
from typing import NamedTuple

from meritmem.contract.errors import ApiError
from meritmem.domain.candidates import draft
from meritmem.domain.evidence import Candidate, Evidence, Placement, ReviewReason, WriteProgress
from meritmem.domain.history import Event
from meritmem.domain.memory import Embedding, Memory
from meritmem.domain.promotion import corroborated, trusted
from meritmem.domain.reconcile import reconcile, was_rejected
from meritmem.domain.run import Run
from meritmem.domain.workspace import MAX_LIVE_MEMORIES
from meritmem.meanwhile import Meanwhile
from meritmem.service.call import Call
from meritmem.service.embedding import embed_later, embeddings
from meritmem.service.marks import cast_votes
from meritmem.service.runs import open_run, save_run
from meritmem.storage.evidence import add_evidence
from meritmem.storage.layout import Place
from meritmem.storage.memories import Memories
from meritmem.storage.session import Session
from meritmem.storage.work import Work

_STORED = ("keep", "quarantine", "residue")
_REVIEW_REASONS: tuple[ReviewReason, ...] = ("quarantined", "review_required", "conflict")


class _Vectors(NamedTuple):
    by_text: dict[str, Embedding]
    """Empty if the write does not wait for them, or the model is down."""
    are_owed: bool


class OvertakenError(Exception):
    """Another call with the same request id stored its evidence first."""


def check_room(call: Call, adding: int) -> None:
    totals = call.totals
    if adding and totals["pending"] + totals["active"] + adding > MAX_LIVE_MEMORIES:
        message = (
            f"A workspace holds at most {MAX_LIVE_MEMORIES:,} live memories, and this write could pass that. "
            "Forget or reject some, or use another workspace."
        )
        raise ApiError(422, "WORKSPACE_FULL", message)


def admit(
    call: Call,
    evidence: Evidence,
    progress: WriteProgress,
    kept_at: Place[WriteProgress] | None = None,
    begin: Callable[[Work], None] | None = None,
) -> WriteProgress:
    """Places the candidates that `progress` has not reached. With `kept_at`, each step records how far it came.

    `begin` is for a write that is new: it is staged, with the evidence, in the first transaction.
    """
    waiting = evidence.candidates[len(progress.placements) :]
    texts = ["\n".join((it.content, *it.steps)) for it in waiting if it.verdict in ("keep", "quarantine")]
    check_room(call, len(texts))
    vectors = _vectors(call, evidence, waiting, texts)
    is_degraded = bool(texts) and not vectors.by_text and not vectors.are_owed

    def step(work: Work) -> WriteProgress:
        stored = work.get(kept_at) if kept_at else None
        if stored and stored.expires_at <= work.now:
            stored = None
        if stored and stored.evidence_id != evidence.id:
            raise OvertakenError
        reached = stored or progress
        if begin and not stored:
            add_evidence(work, work.layout, evidence)
            begin(work)
        placements = _place_some(call, work, evidence, evidence.candidates[len(reached.placements) :], vectors)
        reached = reached.but(placements=reached.placements + tuple(placements))
        if is_degraded or (texts and vectors.are_owed and work.effects.memory_ids):
            embed_later(work)
        if is_degraded:
            reached = reached.but(pending_jobs=tuple(dict.fromkeys((*reached.pending_jobs, "embed"))))
        if kept_at and reached != stored:
            work.put(kept_at, reached, reached.expires_at)
        return reached

    while begin or not progress.is_done:
        progress, begin = call.work(step), None
    return progress


def _vectors(call: Call, evidence: Evidence, waiting: tuple[Candidate, ...], texts: list[str]) -> _Vectors:
    app = call.app
    if app.embeds_after_replying and app.search_mode == "hybrid" and app.owed_vectors.start(texts):
        return _Vectors({}, are_owed=True)
    with Meanwhile(lambda: _read_ahead(call, evidence, waiting)) as reading:
        vectors = embeddings(app, texts)
    call.session = reading.result()
    return _Vectors(vectors, are_owed=False)


def _read_ahead(call: Call, evidence: Evidence, candidates: tuple[Candidate, ...]) -> Session:
    """A session that holds what the first transaction will read."""
    work = Work(call.session, call.layout, call.workspace.incarnation, call.app.clock)
    drafts = [draft(it, evidence, "") for it in _first_batch(work, candidates) if it.verdict in _STORED]
    Memories(work).read_ahead(drafts, *([call.layout.run(evidence.run_id)] if evidence.run_id else []))
    return work


def _first_batch(work: Work, candidates: tuple[Candidate, ...]) -> tuple[Candidate, ...]:
    return candidates[: work.table.transaction_limit // 6]


def _place_some(
    call: Call,
    work: Work,
    evidence: Evidence,
    candidates: tuple[Candidate, ...],
    vectors: _Vectors,
) -> list[Placement]:
    shelf = Memories(work)
    run = open_run(call, work, evidence.run_id) if evidence.run_id else None
    drafts = [
        (candidate, _draft(work, candidate, evidence, run, vectors) if candidate.verdict in _STORED else None)
        for candidate in _first_batch(work, candidates)
    ]
    shelf.read_ahead([memory for _, memory in drafts if memory])
    placements = work.fill(drafts, lambda pair: _place(call, work, shelf, *pair))
    if run:
        kinds = {it.memory_id: said.kind for said, it in zip(candidates, placements, strict=False) if it.memory_id}
        proposed = [id_ for id_, kind in kinds.items() if kind == "procedure" and id_ not in run.votes]
        run = run.deciding(id_ for id_, kind in kinds.items() if kind == "decision")
        run = cast_votes(call, work, run, dict.fromkeys(proposed, "proposed"))
        save_run(call, work, run.but(wrote_memories=True))
        work.depend_on(work.layout.run(run.id))  # An outcome that lands meanwhile must see these memories.
    return placements


def _draft(work: Work, candidate: Candidate, evidence: Evidence, run: Run | None, vectors: _Vectors) -> Memory:
    memory = draft(candidate, evidence, work.clock.new_id("mem_"))
    if memory.state == "rejected":
        return memory
    flags = memory.flags | {"outcome_review"} if run and run.failed else memory.flags
    return memory.but(embedding=vectors.by_text.get(memory.text), owes_vector=vectors.are_owed, flags=flags)


def _place(call: Call, work: Work, shelf: Memories, candidate: Candidate, memory: Memory | None) -> Placement:
    placement = Placement(field=candidate.field, index=candidate.index)
    is_repeat = memory is not None and was_rejected(memory, shelf)
    if memory is None or memory.state == "rejected" or is_repeat:
        if memory and not is_repeat:
            shelf.add(memory)
        work.effects.counts["admitted_secret" if candidate.verdict == "secret" else "admitted_residue"] += 1
        is_admissible = candidate.verdict in ("keep", "quarantine")
        return placement.but(skipped="rejected_before" if is_admissible else candidate.reason)

    resolution = reconcile(memory, shelf, work.now)
    kept = resolution.memory
    event = Event(kind="restated", at=work.now, agent_id=memory.agent_id, run_id=memory.run_id)
    if resolution.decision == "duplicate":
        shelf.save(kept)
        work.depend_on(work.layout.memories / kept.id)  # Or a forget could miss this write's evidence.
        shelf.note(kept.id, event.but(evidence_id=memory.evidence_id))
    else:
        shelf.add(kept)
    save_affected(shelf, resolution.others, event)
    decision, related_id = resolution.decision, resolution.related_id

    quorum = call.workspace.settings.corroborating_agents
    if quorum and not memory.flags and (oldest := corroborated(kept, shelf, work.now, quorum)):
        runs = tuple(dict.fromkeys((*oldest.source_runs, *memory.source_runs)))
        promoted, retiring = trusted(oldest.but(source_runs=runs), shelf, work.now)
        shelf.save(promoted)
        shelf.note(promoted.id, event.but(kind="promoted", evidence_id=memory.evidence_id))
        save_affected(shelf, retiring, event)
        kept, decision, related_id = promoted, "duplicate", promoted.id

    work.effects.counts[f"admitted_{'quarantined' if kept.bucket == 'quarantined' else decision}"] += 1
    opposed = [other for other in map(shelf.get, kept.conflicts_with) if other and other.is_live(work.now)]
    flags = kept.flags if opposed else kept.flags - {"conflict"}
    return placement.but(
        memory_id=kept.id,
        decision=decision,
        related_id=related_id,
        state=kept.state_at(work.now),
        bucket=kept.bucket,
        visibility=kept.visibility,
        review_reason=next((reason for reason in _REVIEW_REASONS if reason in flags), None),
        contradicts_trusted="conflict" in flags and any(other.state == "active" for other in opposed),
    )


def save_affected(shelf: Memories, memories: tuple[Memory, ...], cause: Event) -> None:
    """Saves what another memory's arrival changed, and notes each retirement in its history."""
    for memory in memories:
        shelf.save(memory)
        if memory.state == "superseded":
            retirement = Event(kind="superseded", at=cause.at, agent_id=cause.agent_id, related_id=memory.superseded_by)
            shelf.note(memory.id, retirement)
