"""Reading runs and receipts back. An agent sees the runs that it took part in, and its own part of them."""

from collections.abc import Iterator, Mapping
from itertools import batched, islice
from typing import Any

from pydantic.alias_generators import to_camel

from meritmem.contract.base import Page, PageRequest
from meritmem.contract.errors import not_found
from meritmem.contract.runs import (
    BuildView,
    DeliveredEntry,
    Episode,
    GetReceipt,
    GetRun,
    RankingPolicy,
    ReceiptView,
    ReportView,
    RunProcedure,
    RunSummary,
)
from meritmem.domain.run import Receipt, Run, RunReport
from meritmem.domain.run_builds import RunBuild, RunBuilds
from meritmem.domain.scoring import Signal
from meritmem.service.call import Call
from meritmem.service.paging import take_page
from meritmem.service.runs import run_receipts
from meritmem.storage.ci_layout import run_builds
from meritmem.storage.session import Session, scan

_MAX_RECEIPTS = 200
_MAX_REPORTS = 50
_MAX_REPORTS_READ = 1000
"""They are stored in no order, so the latest can only be picked from those read."""
_MAX_WRITTEN = 1000


def list_runs(call: Call, request: PageRequest) -> Page[RunSummary]:
    def read(after: str | None) -> Iterator[tuple[str, RunSummary | None]]:
        size = max(request.limit + 1, 20)
        links = scan(call.app.table, call.layout.runs_by_time, after=after, descending=True, page=size)
        for batch in batched(links, size):
            for run in Session(call.app.table).get_all([call.layout.run(link.target) for _, link in batch]):
                yield run.order, RunSummary(**_summary(call, run)) if _sees_run(call, run) else None

    items, cursor = take_page(request, read)
    return Page[RunSummary](items=items, next_cursor=cursor)


def get_run(call: Call, request: GetRun) -> Episode:
    table, layout, key = call.app.table, call.layout, call.key
    call.session.fetch([layout.run(request.run_id), run_builds(layout, request.run_id)])
    run = call.session.get(layout.run(request.run_id))
    if run is None or not _sees_run(call, run):
        raise not_found("run")
    own_receipts = (receipt for receipt in run_receipts(call, run.id) if key.sees_private(receipt.agent_id))
    receipts = list(islice(own_receipts, _MAX_RECEIPTS + 1))
    all_reports = (report for _, report in scan(table, layout.run_reports(run.id)))
    shown_reports = (report for report in all_reports if report.kind == "outcome" or key.sees_private(report.agent_id))
    reports = sorted(islice(shown_reports, _MAX_REPORTS_READ), key=lambda report: report.at)
    written = [memory_id for memory_id, _ in islice(scan(table, layout.run_memories(run.id)), _MAX_WRITTEN + 1)]
    found = call.session.get_all([layout.memories / memory_id for memory_id in (*written, *run.votes)])
    kinds = {memory.id: memory.kind for memory in found if key.sees(memory)}
    built = call.session.get(run_builds(layout, run.id)) or RunBuilds()
    return Episode(
        **_summary(call, run),
        receipts=[_receipt_view(receipt) for receipt in receipts[:_MAX_RECEIPTS]],
        reports=[_report_view(call, report) for report in reports[-_MAX_REPORTS:]],
        memories_written=[id_ for id_ in written[:_MAX_WRITTEN] if kinds.get(id_, "procedure") != "procedure"],
        procedures=[RunProcedure(id=id_, vote=vote) for id_, vote in run.votes.items() if id_ in kinds],
        commits=[sha for sha, _ in islice(scan(table, layout.run_commits(run.id)), _MAX_WRITTEN)],
        builds=[_build_view(build) for build in built.builds.values()],
        truncated=len(receipts) > _MAX_RECEIPTS or len(reports) > _MAX_REPORTS or len(written) > _MAX_WRITTEN,
    )


def get_receipt(call: Call, request: GetReceipt) -> ReceiptView:
    receipt = call.session.get(call.layout.receipts / request.id)
    if receipt is None or receipt.expires_at <= call.now or not call.key.sees_private(receipt.agent_id):
        raise not_found("receipt")
    return _receipt_view(receipt)


def _sees_run(call: Call, run: Run) -> bool:
    return call.key.reviews or call.key.agent_id in run.agents


def _summary(call: Call, run: Run) -> dict[str, Any]:
    return {
        "run_id": run.id,
        "started_at": run.started_at,
        "agent_ids": run.agents,
        "status": run.status_at(call.now),
        "success_score": run.score,
        "finalized_at": run.finalized_at,
        "signals": _signals({name: reading.value for name, reading in run.readings.items()}),
    }


def _signals(values: Mapping[Signal, float]) -> dict[str, bool | float]:
    return {to_camel(name): bool(value) if name.endswith("_success") else value for name, value in values.items()}


def _report_view(call: Call, report: RunReport) -> ReportView:
    shown = report if call.key.sees_private(report.agent_id) else report.but(notes=None, receipt_id=None)
    return ReportView(**dict(shown) | {"signals": _signals(report.signals)})


def _build_view(heard: RunBuild) -> BuildView:
    build = heard.result.build
    return BuildView(
        id=build.id,
        source=heard.result.source,
        project=build.projects[0],
        commit=heard.commit or None,
        state=build.state,
        signals=_signals(heard.result.signals),
        started_at=build.started_at,
        finished_at=None if build.state == "running" else build.finished_at,
    )


def _receipt_view(receipt: Receipt) -> ReceiptView:
    delivery = receipt.delivery
    ranked = zip(delivery.memory_ids, receipt.scores or delivery.relevance, delivery.relevance, strict=True)
    return ReceiptView(
        id=receipt.id,
        run_id=receipt.run_id,
        agent_id=receipt.agent_id,
        issued_at=receipt.issued_at,
        expires_at=receipt.expires_at,
        entries=[
            DeliveredEntry(id=memory_id, rank=rank, score=score, relevance=relevance)
            for rank, (memory_id, score, relevance) in enumerate(ranked, start=1)
        ],
        procedure_ids=list(delivery.procedure_ids),
        policy=RankingPolicy(
            trust_policy="strict" if receipt.trusted_only else "balanced",
            value_aware=receipt.utility_weight > 0,
            utility_weight=receipt.utility_weight,
            model=delivery.query.model if delivery.query else None,
        ),
        credited=receipt.credited_score is not None,
        credited_score=receipt.credited_score,
    )
