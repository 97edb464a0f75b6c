"""Builds as every CI source's reader gives them, and the bindings that let them into a workspace."""

import re
from datetime import datetime, timedelta
from typing import Literal

from meritmem.domain.record import Record, digest
from meritmem.domain.scoring import Signal

CiSource = Literal["codebuild", "codepipeline", "codedeploy", "github", "custom"]
Stage = Literal["build", "tests", "deploy"]
BuildState = Literal["running", "passed", "failed", "void"]
"""A void build ended with no verdict on its commit: it was cancelled, skipped, stopped or superseded."""
SHORT_SHA = 7
SHA = re.compile(rf"[0-9a-fA-F]{{{SHORT_SHA},64}}")
WAIT_FOR_LINK = timedelta(days=7)


class Build(Record):
    """One build, pipeline execution, deployment or workflow run."""

    id: str
    projects: tuple[str, ...]
    """The names that it can be bound under, the narrowest first."""
    state: BuildState
    started_at: datetime
    finished_at: datetime
    run_id: str | None = None
    commits: tuple[str, ...] = ()
    test_pass_rate: float | None = None
    attempt: str | None = None
    """Shared by the jobs of a matrix, which count together instead of replacing one another."""

    @property
    def has_verdict(self) -> bool:
        return self.state in ("passed", "failed")

    def signals(self, stage: Stage) -> dict[Signal, float]:
        if not self.has_verdict:
            return {}
        verdict = float(self.state == "passed")
        signals: dict[Signal, float] = {_VERDICT_SIGNALS[stage]: verdict}
        if self.test_pass_rate is not None:
            signals["test_pass_rate"] = self.test_pass_rate
        return signals


_VERDICT_SIGNALS: dict[Stage, Signal] = {
    "build": "build_success",
    "tests": "test_pass_rate",
    "deploy": "deploy_success",
}


class Binding(Record):
    id: str
    workspace_id: str
    incarnation: str
    source: CiSource
    project: str
    signal: Stage
    final: bool
    created_at: datetime
    webhook_secret: str | None = None
    """Kept as it is, since checking a signature needs it."""


class Result(Record):
    """A build as one workspace took it in."""

    build: Build
    reporter: str
    """The binding or the key that it came through."""
    source: str
    signals: dict[Signal, float]
    final: bool
    agent_id: str | None = None
    """The only agent whose links and receipts it reaches, if it came from a key without `feedback.any`."""

    @property
    def name(self) -> str:
        return result_name(self.reporter, self.build)

    @property
    def project(self) -> tuple[str, str]:
        return self.source, self.build.projects[0]

    @property
    def attempt(self) -> str:
        return self.build.attempt or self.name

    def updates(self, earlier: Result | None) -> bool:
        """Whether this is news of the same build: its end, or the end of a retry. The order of arrival is no guide."""
        if earlier is None:
            return True
        if self.build.state == "running" or (self.build.state, self.signals) == (earlier.build.state, earlier.signals):
            return False
        return self._progress > earlier._progress

    @property
    def _progress(self) -> tuple[bool, bool, datetime, bool]:
        build = self.build
        return build.state != "running", build.has_verdict, build.finished_at, build.state == "passed"


class LinkedCommit(Record):
    sha: str
    run_id: str
    agent_id: str
    at: datetime


def result_name(reporter: str, build: Build) -> str:
    return digest(reporter, build.projects[0], build.id)


def same_commit(one: str, other: str) -> bool:
    """A short sha names the commits that begin with it. An empty one, for a commit not known, may be any."""
    return one.startswith(other) or other.startswith(one)


def shas(*revisions: str | None) -> tuple[str, ...]:
    """Those that are commits, and not branches, tags or object versions."""
    return tuple(dict.fromkeys(it.lower() for it in revisions if it and SHA.fullmatch(it)))


def pass_rate(passed: int, failed: int) -> float | None:
    """Skipped tests count neither way, so with none but those there is no rate."""
    return round(passed / (passed + failed), 6) if passed + failed else None
