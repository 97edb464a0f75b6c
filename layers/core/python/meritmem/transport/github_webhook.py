"""GitHub's webhook. Its signature, made with the binding's secret, stands in for a key."""

from typing import Any
from urllib.parse import parse_qs

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.utilities.data_classes import APIGatewayProxyEventV2
from pydantic import ValidationError
from pydantic_core import from_json

from meritmem.ci import github
from meritmem.ci.shapes import refusal
from meritmem.contract.base import Reply
from meritmem.contract.ci import BindingRequest
from meritmem.contract.errors import ApiError, invalid
from meritmem.domain.builds import Binding
from meritmem.service.app import App
from meritmem.service.bindings import binds, named_binding
from meritmem.service.builds import report_bound
from meritmem.service.call import Trace
from meritmem.service.dispatch import store_faults
from meritmem.transport.events import body_bytes, json_response


class Delivered(Reply):
    result: str
    """For the person who reads the delivery in GitHub's settings."""


def serve(app: App, event: APIGatewayProxyEventV2, path: dict[str, str], trace: Trace) -> Response[str]:
    body = body_bytes(event)
    with store_faults():
        binding = _binding_at(app, path)
        secret = binding.webhook_secret if binding else None
        if not (binding and secret and github.is_signed(body, event.headers.get("x-hub-signature-256", ""), secret)):
            message = "X-Hub-Signature-256 is missing or wrong. Give the webhook its binding's URL and secret."
            raise ApiError(401, "UNAUTHORIZED", message)
        trace.ids.update(workspace_id=binding.workspace_id, binding_id=binding.id, ci_source="github")
        return json_response(200, Delivered(result=_deliver(app, binding, event, body, trace)).json_text)


def _binding_at(app: App, path: dict[str, str]) -> Binding | None:
    try:
        BindingRequest.model_validate(path)  # DynamoDB refuses an overlong key instead of finding nothing.
    except ValidationError:
        return None
    return named_binding(app.table, path["workspaceId"], path["id"])


def _deliver(app: App, binding: Binding, event: APIGatewayProxyEventV2, body: bytes, trace: Trace) -> str:
    kind = event.headers.get("x-github-event")
    if kind == "ping":
        return "The secret is right."
    if kind != "workflow_run":
        return "Ignored: only the event `Workflow runs` is read."
    trace.counts["ci_events"] += 1
    try:
        build = github.read(_payload(event.headers.get("content-type", ""), body))
    except ValidationError as error:
        raise refusal(error) from None
    if not binds(binding, build):
        trace.counts["ci_events_unbound"] += 1
        return f"Ignored: this workflow run is not one that the binding of {binding.project} takes."
    runs = report_bound(app, [binding], build, trace)
    if not build.has_verdict:
        return "Noted. It has passed no verdict on the commit."
    return f"Reported to {runs} run(s)." if runs else "Kept until a run links this commit."


def _payload(content_type: str, body: bytes) -> Any:
    """GitHub sends a form unless the webhook is set to JSON."""
    try:
        if content_type.lower().startswith("application/x-www-form-urlencoded"):
            return from_json(parse_qs(body.decode()).get("payload", [""])[0])
        return from_json(body)
    except ValueError as error:
        raise invalid("body", f"send GitHub's payload, as JSON or as a form ({error})") from None
