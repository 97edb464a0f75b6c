"""A search: rank, check each hit against the store, fit the budget, and store the receipt."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from meritmem.contract.base import SnakeReply
from meritmem.contract.previews import Preview, PreviewSearch
from meritmem.contract.searching import AgentContext, Recall, Recalled, Retrieve, Retrieved
from meritmem.domain.ledger import Delivery
from meritmem.domain.memory import Embedding, Memory
from meritmem.domain.record import Record, digest
from meritmem.domain.run import Receipt
from meritmem.meanwhile import Meanwhile
from meritmem.search.context import context_of, fitting
from meritmem.search.hit import Hit
from meritmem.service.call import Call
from meritmem.service.query_vector import Rest
from meritmem.service.ranking import begin_ranking, selection_for, utility_weight
from meritmem.service.runs import open_run, save_run
from meritmem.service.views import memory_fields, procedure_fields
from meritmem.storage.layout import Place, receipt_prefix
from meritmem.storage.records import Link
from meritmem.storage.session import Session


@dataclass(slots=True)
class _Results:
    memories: list[Memory]
    hits: list[Hit]
    procedures: list[Memory]
    is_degraded: bool
    memory_fields: Iterator[dict[str, Any]]
    procedure_fields: list[dict[str, Any]]

    def reply[Answer: SnakeReply](self, model: type[Answer], listed_as: str, **ids: str) -> Answer:
        """Reads nothing."""
        entries = [
            fields | {"score": round(hit.score, 4), "why": hit.why}
            for fields, hit in zip(self.memory_fields, self.hits, strict=True)
        ]
        context = context_of(self.memories + self.procedures)
        shown = {listed_as: entries, "procedures": self.procedure_fields, "context": context}
        return model(degraded=self.is_degraded, **shown, **ids).serialized()


def retrieve(call: Call, request: Retrieve) -> Rest[Retrieved]:
    return _search_with_receipt(call, request, Retrieved, "entries")


def recall(call: Call, request: Recall) -> Rest[Recalled]:
    return agent_context(call, request)


def agent_context(call: Call, request: AgentContext) -> Rest[Recalled]:
    return _search_with_receipt(call, request, Recalled, "results")


def preview_search(call: Call, request: PreviewSearch) -> Rest[Preview]:
    """With no receipt and no run, so that nothing is learned from a person's looking."""
    search = _Search(call, request)
    return lambda vector: search.results(vector).reply(Preview, "entries")


class _Search:
    def __init__(self, call: Call, request: Retrieve | AgentContext) -> None:
        settings = call.workspace.settings
        self.weight = utility_weight(settings) if settings.value_aware else 0.0
        self._call, self._request, self._selection = call, request, selection_for(call, request)
        self._rank = begin_ranking(call, request.query, self._selection, request.limit, self.weight)

    def results(self, vector: Embedding | None, *read_along: Place[Record]) -> _Results:
        call, found = self._call, self._rank(vector)
        # The index is only a cache: what is delivered is what the store says now.
        hit_of = {hit.memory_id: hit for hit in found.memories + found.procedures}
        places = [call.layout.memories / memory_id for memory_id in hit_of]
        call.session.fetch([*places, *read_along])
        stored = [*filter(None, map(call.session.get, places))]
        if not stored or len(stored) < len(places):  # An erase may have overtaken this call.
            call.confirm_workspace(Session(call.app.table))
        delivered = fitting([*filter(self._selection.admits, stored)], self._request.token_budget)
        memories = [memory for memory in delivered if memory.kind != "procedure"]
        procedures = delivered[len(memories) :]
        return _Results(
            memories=memories,
            hits=[hit_of[memory.id] for memory in memories],
            procedures=procedures,
            is_degraded=bool(self._request.query) and vector is None,
            memory_fields=memory_fields(call, memories),
            procedure_fields=procedure_fields(call, procedures) if procedures else [],
        )


def _search_with_receipt[Answer: SnakeReply](
    call: Call, request: Retrieve | AgentContext, model: type[Answer], listed_as: str
) -> Rest[Answer]:
    call.charge_quota()
    search = _Search(call, request)
    run_id = request.run_id or call.app.clock.new_id("run_")
    receipt_id, run_place = call.app.clock.new_id(receipt_prefix(run_id)), call.layout.run(run_id)
    asker, user = digest(call.key.agent_id), request.user_id and digest(request.user_id)
    with_run = None
    if request.run_id is None:
        with_run = call.session
        with_run.know_absent(run_place)
        save_run(call, with_run, open_run(call, with_run, run_id))  # Staged ahead, and stored with the receipt.

    def finish(vector: Embedding | None) -> Answer:
        results = search.results(vector, run_place)
        hits = results.hits
        receipt = Receipt(
            id=receipt_id,
            run_id=run_id,
            agent_id=call.key.agent_id,
            issued_at=call.now,
            delivery=Delivery(
                memory_ids=tuple([hit.memory_id for hit in hits]),
                relevance=tuple([round(hit.relevance, 4) for hit in hits]),
                signals=b"".join([hit.signals for hit in hits]),
                procedure_ids=tuple([procedure.id for procedure in results.procedures]),
                query=vector,
                asker=asker,
                user=user,
            ),
            scores=tuple([round(hit.score, 4) for hit in hits]) if search.weight else (),
            trusted_only=request.trust_policy == "strict",
            utility_weight=search.weight,
        )
        delivered = results.memories + results.procedures
        with Meanwhile(lambda: results.reply(model, listed_as, receipt_id=receipt_id, run_id=run_id)) as reply:
            call.transact(lambda session: _store(call, session, receipt, delivered, has_run=session is with_run))
        call.trace.ids["receipt_id"] = receipt_id
        call.trace.counts.update(receipts_issued=1, degraded=results.is_degraded)
        return reply.result()

    return finish


def _store(call: Call, session: Session, receipt: Receipt, delivered: list[Memory], *, has_run: bool) -> None:
    is_disputable = False
    if not has_run:
        run = open_run(call, session, receipt.run_id)
        is_disputable = run != session.get(call.layout.run(run.id))
        save_run(call, session, run)
    session.put(call.layout.receipts / receipt.id, receipt, receipt.expires_at)
    for memory in delivered:
        if memory.state == "pending" and memory.agent_id != receipt.agent_id:
            session.put(call.layout.deliveries(memory.id) / digest(receipt.agent_id), Link())
    if not is_disputable:
        session.mark_independent()
