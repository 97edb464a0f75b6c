"""CodeDeploy's deployments. They have no variables, so the description may name the run or the commit."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any

from pydantic import Field

from meritmem.ci.shapes import Envelope, Shape, first_run_id
from meritmem.contract.ci_events import COMMIT_VARIABLE, RUN_ID_VARIABLE
from meritmem.contract.fields import Id
from meritmem.domain.builds import Build, BuildState, shas

if TYPE_CHECKING:
    from mypy_boto3_codedeploy import CodeDeployClient

_STATES: dict[str, BuildState] = {"START": "running", "READY": "running", "SUCCESS": "passed", "FAILURE": "failed"}
"""STOP is void."""
_ASSIGNMENT = re.compile(rf"\b({RUN_ID_VARIABLE}|{COMMIT_VARIABLE})=(\S+)")
_ON_REQUEST = ("user", "CloudFormation")
"""The other creators deploy an earlier revision again: a rollback, or a new instance of an Auto Scaling group."""
_LONGEST_DEPLOYMENT = timedelta(days=5)
_BATCH = 25


class _Detail(Shape):
    application: Id
    group: Id = Field(alias="deploymentGroup")
    id: Id = Field(alias="deploymentId")
    state: str


def read(event: dict[str, Any]) -> Build:
    envelope = Envelope[_Detail].model_validate(event)
    detail = envelope.detail
    return Build(
        id=detail.id,
        projects=_names(detail.application, detail.group),
        state=_STATES.get(detail.state, "void"),
        started_at=envelope.time,
        finished_at=envelope.time,
    )


def completed(client: CodeDeployClient, build: Build) -> Build:
    found = next(iter(client.batch_get_deployments(deploymentIds=[build.id]).get("deploymentsInfo", [])), None)
    if found is None:
        return build
    if found.get("creator", "user") not in _ON_REQUEST:
        return build.but(state="void")
    named = dict(_ASSIGNMENT.findall(found.get("description", "")))
    return build.but(
        started_at=found.get("createTime", build.started_at),
        run_id=first_run_id([named.get(RUN_ID_VARIABLE)]),
        commits=shas(named.get(COMMIT_VARIABLE), found.get("revision", {}).get("gitHubLocation", {}).get("commitId")),
    )


def recent(client: CodeDeployClient, project: str, since: datetime) -> Iterator[Build]:
    application, _, group = project.partition("/")
    for name in [group] if group else _groups(client, application):
        pages = client.get_paginator("list_deployments").paginate(
            applicationName=application,
            deploymentGroupName=name,
            includeOnlyStatuses=["Succeeded", "Failed"],
            createTimeRange={"start": since - _LONGEST_DEPLOYMENT},
        )
        ids = [id_ for page in pages for id_ in page.get("deployments", [])]
        for start in range(0, len(ids), _BATCH):
            for found in client.batch_get_deployments(deploymentIds=ids[start : start + _BATCH])["deploymentsInfo"]:
                yield Build(
                    id=found["deploymentId"],
                    projects=_names(application, name),
                    state="passed" if found["status"] == "Succeeded" else "failed",
                    started_at=found["createTime"],
                    finished_at=found.get("completeTime", found["createTime"]),
                )


def _groups(client: CodeDeployClient, application: str) -> list[str]:
    pages = client.get_paginator("list_deployment_groups").paginate(applicationName=application)
    return [group for page in pages for group in page.get("deploymentGroups", [])]


def _names(application: str, group: str) -> tuple[str, ...]:
    return f"{application}/{group}", application
