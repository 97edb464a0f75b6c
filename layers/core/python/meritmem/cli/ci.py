"""`meritmem ci`."""

import glob
import subprocess
import uuid
from collections import Counter
from pathlib import Path
from typing import Annotated, Literal

import typer

from meritmem.cli import ci_job
from meritmem.cli.connection import connected
from meritmem.cli.listing import DEFAULT_LIMIT, Limit, show_list
from meritmem.cli.output import Json, fail, note, say, show_fields, show_json
from meritmem.client import Client
from meritmem.contract import operations
from meritmem.contract.ci import BuildReported
from meritmem.contract.ci_events import COMMIT_VARIABLE, RUN_ID_VARIABLE
from meritmem.domain.builds import CiSource, Stage, pass_rate

commands = typer.Typer(no_args_is_help=True)
Status = Literal["success", "failure", "cancelled", "skipped"]
Final = Annotated[bool, typer.Option("--final/--hold", help="--hold keeps the result for a later stage.")]
_PROJECTS = (
    "A CodeBuild project, a pipeline, application[/deployment-group], owner/repository[/workflow.yml], "
    "or the project of your own events."
)


@commands.command()
@connected
def report(
    client: Client,
    junit: Annotated[list[str] | None, typer.Option(metavar="GLOB", help="JUnit XML. May be repeated.")] = None,
    expanded: Annotated[list[str] | None, typer.Argument(hidden=True)] = None,  # The rest of an unquoted glob.
    build: Annotated[Status | None, typer.Option(help="How the build ended.")] = None,
    deploy: Annotated[Status | None, typer.Option(help="How the deployment ended.")] = None,
    run: Annotated[str | None, typer.Option("--run", "--run-id", envvar=RUN_ID_VARIABLE, help="The run's id.")] = None,
    commit: Annotated[str | None, typer.Option(envvar=COMMIT_VARIABLE, help="Default: the one being built.")] = None,
    project: Annotated[str | None, typer.Option(help="Tells a commit's jobs apart. Default: the job's name.")] = None,
    final: Final = True,
    as_json: Json = False,
) -> None:
    """Report a job's result, by run id or by commit."""
    junit = [*(junit or ()), *(expanded or ())]
    if not (junit or build or deploy):
        fail("Say what to report: --junit, --build or --deploy.")
    if {build, deploy} & {"cancelled", "skipped"}:
        return _report_nothing("A job that was cancelled or skipped has no result.", as_json)
    rate = _pass_rate(junit, required="failure" not in (build, deploy)) if junit else None
    if rate is None and not (build or deploy):
        return _report_nothing("No test passed or failed.", as_json)
    commit = commit or ci_job.built_commit() or _head()
    if not (run or commit):
        fail("This is no git checkout, and no commit was named. Give --run or --commit.")
    reported = client.call(
        operations.REPORT_BUILD,
        project=project or ci_job.job_name(),
        build_id=uuid.uuid4().hex,
        attempt=ci_job.attempt(),
        run_id=run or None,
        commit=commit,
        started_at=ci_job.start_time(),
        build_success=build and build == "success",
        test_pass_rate=rate,
        deploy_success=deploy and deploy == "success",
        final=final,
    )
    if as_json:
        return show_json(reported)
    for result in reported.runs:
        effect = f"receipts credited: {len(result.credited_receipt_ids)}" if final else "held for a later stage"
        say(f"Run {result.run_id}: score {result.success_score:.2f}, {effect}.")
    if not reported.runs:
        say(f"No run has linked {commit} yet. The result waits 7 days for one.")
    if not {"feedback.any", "admin"} & set(client.call(operations.WHOAMI).permissions):
        note("This key lacks feedback.any, so it reaches only its own agent's commits and receipts.")
    return None


@commands.command()
@connected
def link(
    client: Client,
    run: Annotated[str, typer.Argument(envvar=RUN_ID_VARIABLE, help="The run that made the commit.")],
    sha: Annotated[str | None, typer.Argument(help="Default: this checkout's HEAD.")] = None,
    as_json: Json = False,
) -> None:
    """Let CI results for a commit find a run."""
    sha = sha or _head() or fail("This is no git checkout with a commit. Give the commit's sha.")
    linked = client.call(operations.LINK_COMMIT, run_id=run, sha=sha)
    return show_json(linked) if as_json else say(f"Linked {linked.sha} to {linked.run_id}.")


@commands.command()
@connected
def bind(
    client: Client,
    source: CiSource,
    project: Annotated[str, typer.Argument(help=_PROJECTS)],
    signal: Annotated[Stage | None, typer.Option(help="Default: deploy for CodeDeploy, else build.")] = None,
    final: Final = True,
    as_json: Json = False,
) -> None:
    """Let a CI project report into the workspace. Needs the install's admin key."""
    made = client.call(operations.CREATE_BINDING, source=source, project=project, signal=signal, final=final)
    if as_json:
        return show_json(made)
    say(f"Bound {made.project} as {made.id}.")
    if made.webhook_path:
        say("Add this webhook in the repository's settings. The secret is shown only now.")
        url = client.address.url + made.webhook_path
        show_fields({"Payload URL": url, "Secret": made.webhook_secret, "Events": "Workflow runs"})
    return None


@commands.command()
@connected
def bindings(client: Client, limit: Limit = DEFAULT_LIMIT, as_json: Json = False) -> None:
    """List the workspace's bindings."""
    show_list(
        client,
        operations.LIST_BINDINGS,
        {
            "id": lambda it: it.id,
            "source": lambda it: it.source,
            "project": lambda it: it.project,
            "signal": lambda it: it.signal,
            "final": lambda it: it.final,
        },
        limit=limit,
        as_json=as_json,
        empty="No bindings. `meritmem ci bind SOURCE PROJECT` makes one.",
    )


@commands.command()
@connected
def unbind(
    client: Client, binding_id: Annotated[str, typer.Argument(metavar="ID", help="From `meritmem ci bindings`.")]
) -> None:
    """Stop a CI project from reporting. What it has reported stays."""
    client.call(operations.DELETE_BINDING, id=binding_id)
    say(f"Removed {binding_id}.")


def _report_nothing(reason: str, as_json: bool) -> None:
    note(f"{reason} Nothing was reported.")
    if as_json:
        show_json(BuildReported(runs=[]))


def _pass_rate(patterns: list[str], *, required: bool) -> float | None:
    """One bad file stops the report: without it, the rate would be too high. A failed build may leave none."""
    from meritmem.ci.junit import UnreadableReportError, Verdict, count_tests

    counts: Counter[Verdict] = Counter()
    for path in {path.resolve(): path for pattern in patterns for path in _files(pattern, required)}.values():
        try:
            counts += count_tests(path)
        except UnreadableReportError as error:
            fail(f"{error} Nothing was reported.")
    note(f"Tests: {counts['passed']} passed, {counts['failed']} failed, {counts['skipped']} skipped.")
    return pass_rate(counts["passed"], counts["failed"])


def _files(pattern: str, required: bool) -> list[Path]:
    named = Path(pattern)
    if named.is_file():
        return [named]
    found = named.glob("*.xml") if named.is_dir() else map(Path, glob.glob(pattern, recursive=True))  # noqa: PTH207
    files = sorted(path for path in found if path.is_file())
    if required and not files:
        fail(f"No file matches {pattern}. Nothing was reported.")
    return files


def _head() -> str | None:
    try:
        found = subprocess.run(["git", "rev-parse", "--verify", "HEAD"], capture_output=True, text=True, check=True)
    except FileNotFoundError, subprocess.CalledProcessError:
        return None
    return found.stdout.strip()
