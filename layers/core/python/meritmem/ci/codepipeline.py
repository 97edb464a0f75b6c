"""CodePipeline's executions. Their events name no commit and no variable, so the service is asked for both."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any

from meritmem.ci.shapes import MAX_COMMITS, Dashed, Envelope, Moment, first_run_id
from meritmem.contract.ci_events import COMMIT_VARIABLE, RUN_ID_VARIABLE
from meritmem.contract.fields import Id
from meritmem.domain.builds import Build, BuildState, shas

if TYPE_CHECKING:
    from mypy_boto3_codepipeline import CodePipelineClient

_STATES: dict[str, BuildState] = {
    "STARTED": "running",
    "RESUMED": "running",
    "INPROGRESS": "running",
    "SUCCEEDED": "passed",
    "FAILED": "failed",
}
"""The rest are void: CANCELED, STOPPING, STOPPED and SUPERSEDED."""
_LONGEST_EXECUTION = timedelta(days=8)
"""By default an approval may wait for seven."""


class _Detail(Dashed):
    pipeline: Id
    execution_id: Id
    state: str
    start_time: Moment | None = None


def read(event: dict[str, Any]) -> Build:
    envelope = Envelope[_Detail].model_validate(event)
    detail = envelope.detail
    return Build(
        id=detail.execution_id,
        projects=(detail.pipeline,),
        state=_STATES.get(detail.state, "void"),
        started_at=detail.start_time or envelope.time,
        finished_at=envelope.time,
    )


def completed(client: CodePipelineClient, build: Build) -> Build:
    try:
        reply = client.get_pipeline_execution(pipelineName=build.projects[0], pipelineExecutionId=build.id)
    except client.exceptions.PipelineNotFoundException, client.exceptions.PipelineExecutionNotFoundException:
        return build
    execution = reply["pipelineExecution"]
    if execution.get("executionType") == "ROLLBACK":
        return build.but(state="void")
    variables = {it.get("name"): it.get("resolvedValue") for it in execution.get("variables", [])}
    revisions = (it.get("revisionId") for it in execution.get("artifactRevisions", []))
    return build.but(
        run_id=first_run_id([variables.get(RUN_ID_VARIABLE)]),
        commits=shas(variables.get(COMMIT_VARIABLE), *revisions)[:MAX_COMMITS],
    )


def recent(client: CodePipelineClient, project: str, since: datetime) -> Iterator[Build]:
    for page in client.get_paginator("list_pipeline_executions").paginate(pipelineName=project):
        executions = page.get("pipelineExecutionSummaries", [])
        for execution in executions:
            yield Build(
                id=execution["pipelineExecutionId"],
                projects=(project,),
                state=_STATES.get(execution["status"].upper(), "void"),
                started_at=execution["startTime"],
                finished_at=execution["lastUpdateTime"],
            )
        if any(execution["startTime"] < since - _LONGEST_EXECUTION for execution in executions):
            return
