"""CodeBuild's state changes, with the commit that was built and the pass rate of the build's test reports."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from meritmem.ci.shapes import Dashed, Envelope, Moment, StillGeneratingError, first_run_id
from meritmem.contract.ci_events import COMMIT_VARIABLE, RUN_ID_VARIABLE
from meritmem.contract.fields import Id
from meritmem.domain.builds import Build, BuildState, pass_rate, shas

if TYPE_CHECKING:
    from mypy_boto3_codebuild import CodeBuildClient
    from mypy_boto3_codebuild.type_defs import BuildTypeDef

_STATES: dict[str, BuildState] = {
    "IN_PROGRESS": "running",
    "SUCCEEDED": "passed",
    "FAILED": "failed",
    "TIMED_OUT": "failed",
}
"""The rest are void: STOPPED, and FAULT, which is CodeBuild's failure and not the commit's."""
_LONGEST_BUILD = timedelta(hours=36 + 8)
"""CodeBuild's limits on running, and on waiting in its queue."""
_BATCH = 100


def _start_time(text: Any) -> datetime | None:
    """As in "Sep 1, 2017 4:12:29 PM". It is only a stand-in until the service is asked, so it may be unreadable."""
    try:
        return datetime.strptime(text, "%b %d, %Y %I:%M:%S %p").replace(tzinfo=UTC)
    except TypeError, ValueError:
        return None


class _Variable(Dashed):
    name: str
    value: str | None = None
    type: str = "PLAINTEXT"


class _Environment(Dashed):
    environment_variables: list[_Variable] = []


class _Information(Dashed):
    environment: _Environment = _Environment()
    source_version: str | None = None
    build_start_time: Annotated[Moment | None, BeforeValidator(_start_time)] = None


class _Detail(Dashed):
    build_status: str
    project_name: Id
    build_id: Annotated[str, Field(min_length=1, max_length=600), AfterValidator(lambda arn: _short_id(arn))]
    additional_information: _Information = _Information()


def read(event: dict[str, Any]) -> Build:
    envelope = Envelope[_Detail].model_validate(event)
    detail, information = envelope.detail, envelope.detail.additional_information
    variables = _plain(information.environment.environment_variables)
    return Build(
        id=detail.build_id,
        projects=(detail.project_name,),
        state=_STATES.get(detail.build_status, "void"),
        started_at=information.build_start_time or envelope.time,
        finished_at=envelope.time,
        run_id=first_run_id([variables.get(RUN_ID_VARIABLE)]),
        commits=shas(variables.get(COMMIT_VARIABLE), information.source_version),
    )


def completed(client: CodeBuildClient, build: Build) -> Build:
    found = next(iter(client.batch_get_builds(ids=[build.id]).get("builds", [])), None)
    if found is None:
        return build
    given = [
        *found.get("environment", {}).get("environmentVariables", []),
        *found.get("exportedEnvironmentVariables", []),
    ]
    variables = _plain(map(_Variable.model_validate, given))
    built = shas(found.get("resolvedSourceVersion")) or shas(found.get("sourceVersion"))
    build = build.but(
        started_at=found.get("startTime", build.started_at),
        run_id=first_run_id([variables.get(RUN_ID_VARIABLE), build.run_id]),
        commits=shas(variables.get(COMMIT_VARIABLE), *built) or build.commits,
    )
    if batch := found.get("buildBatchArn"):
        return _whole_batch(client, build, _short_id(batch))
    return build.but(test_pass_rate=_pass_rate(client, found.get("reportArns", [])))


def recent(client: CodeBuildClient, project: str, since: datetime) -> Iterator[Build]:
    # Newest first by default. Asking for that order is an error once a project has over 100 builds.
    for page in client.get_paginator("list_builds_for_project").paginate(projectName=project):
        builds = client.batch_get_builds(ids=page["ids"]).get("builds", []) if page.get("ids") else []
        yield from (_listed(build) for build in builds if "endTime" in build)
        if any(build["startTime"] < since - _LONGEST_BUILD for build in builds):
            return


def _listed(build: BuildTypeDef) -> Build:
    return Build(
        id=build["id"],
        projects=(build["projectName"],),
        state=_STATES.get(build["buildStatus"], "void"),
        started_at=build["startTime"],
        finished_at=build["endTime"],
    )


def _short_id(arn: str) -> str:
    """Events name a build by its ARN, and listings as `project:uuid`."""
    return arn.rpartition("/")[2] or arn


def _plain(variables: Iterable[_Variable]) -> dict[str, str]:
    """The value of any other type is the name of a parameter or a secret."""
    return {it.name: it.value.strip() for it in variables if it.value and it.type == "PLAINTEXT"}


def _whole_batch(client: CodeBuildClient, member: Build, batch_id: str) -> Build:
    """One build of a batch says little: the first only fetches the source. The sweep returns when all have ended."""
    batch = next(iter(client.batch_get_build_batches(ids=[batch_id]).get("buildBatches", [])), None)
    if batch is None or "endTime" not in batch:
        return member.but(state="running")
    state = _STATES.get(batch["buildBatchStatus"], "void")
    return member.but(id=batch_id, state=state, started_at=batch["startTime"], finished_at=batch["endTime"])


def _pass_rate(client: CodeBuildClient, arns: list[str]) -> float | None:
    counts: Counter[str] = Counter()
    for start in range(0, len(arns), _BATCH):
        for report in client.batch_get_reports(reportArns=arns[start : start + _BATCH]).get("reports", []):
            if report.get("type") == "TEST" and report.get("status") == "GENERATING":
                raise StillGeneratingError
            if report.get("status") in ("SUCCEEDED", "FAILED") and "testSummary" in report:
                counts.update(report["testSummary"]["statusCounts"])
    return pass_rate(counts["SUCCEEDED"], counts["FAILED"] + counts["ERROR"])
