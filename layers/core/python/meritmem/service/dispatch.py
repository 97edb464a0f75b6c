"""The one way into a use case, whatever the door: key, permission, fields, workspace."""

import importlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from pydantic import ValidationError

from meritmem.contract.base import Body, Request, SnakeReply
from meritmem.contract.errors import ApiError, forbidden, invalid, not_found
from meritmem.contract.operations import ERASE_WORKSPACE, Operation
from meritmem.domain.access import Key
from meritmem.domain.secrets import redact
from meritmem.service.app import App
from meritmem.service.call import Call, InstallCall, Trace
from meritmem.storage.layout import KEYS, key_hash, layout_of
from meritmem.storage.session import Session
from meritmem.storage.table import NewerFormatError, StoreUnavailableError
from meritmem.storage.work import WorkspaceGoneError

_MAX_GUESSES = 10_000
_MAX_PROBLEMS = 10


def dispatch[Out: SnakeReply](
    app: App,
    operation: Operation[Body, Out],
    token: str | None,
    read_fields: Callable[[], dict[str, Any]],
    trace: Trace,
    session: Session | None = None,
) -> Out:
    """Raises `ApiError`. The fields are read only once the key has been accepted, in this call or its last."""
    handle = use_case(operation.use_case)
    request: Any = None

    def read_request() -> Any:
        nonlocal request
        request = request or _validated(operation, read_fields())
        return request

    def run() -> Any:
        install = _admitted(app, session or Session(app.table), operation, token, trace)
        if not isinstance(read_request(), Request):
            return handle(install, request)
        call = _open_workspace(install, request.workspace_id)
        if call.workspace.erasing and operation is not ERASE_WORKSPACE:
            raise WorkspaceGoneError
        _remember_workspace(app, token or "", call.workspace.id)
        return handle(call, request)

    reply: Out
    with store_faults():
        if operation.keys == "none":
            reply = handle(app)
        elif operation.is_search:
            reply = use_case("query_vector.searched")(app, key_hash(token or ""), lambda: read_request().query, run)
        else:
            reply = run()
    return reply


@contextmanager
def store_faults() -> Iterator[None]:
    """Turns what storage raises into the errors that callers see."""
    try:
        yield
    except WorkspaceGoneError:
        raise not_found("workspace") from None
    except StoreUnavailableError as error:
        raise ApiError(503, "STORE_UNAVAILABLE", f"{error} Send the call again in a moment.") from error
    except NewerFormatError as error:
        raise ApiError(503, "STORE_FORMAT_TOO_NEW", str(error)) from error


def authenticate(app: App, session: Session, token: str | None) -> Key:
    """Reads the key afresh for every call, so revoking takes effect at once."""
    if not token:
        raise ApiError(401, "UNAUTHORIZED", "Send a key, in the header `Authorization: Bearer <key>`.")
    hashed = key_hash(token)
    if guess := app.last_workspaces.get(hashed):
        layout = layout_of(guess)
        session.fetch([KEYS / hashed, layout.workspace, *layout.heads])
    key = session.get(KEYS / hashed)
    if key is None or (key.expires_at and key.expires_at <= app.clock.now()):
        raise ApiError(401, "UNAUTHORIZED", "This key is unknown, revoked or expired. Ask an admin for a new one.")
    return key


def _remember_workspace(app: App, token: str, workspace_id: str) -> None:
    if len(app.last_workspaces) > _MAX_GUESSES:
        app.last_workspaces.clear()
    app.last_workspaces[key_hash(token)] = workspace_id


def _admitted(
    app: App, session: Session, operation: Operation[Body, Any], token: str | None, trace: Trace
) -> InstallCall:
    key = authenticate(app, session, token)
    trace.ids["key_id"] = key.id
    if operation.keys == "install" and key.workspace_id is not None:
        raise forbidden("Only the install's admin key may do this.")
    missing = [permission for permission in operation.needs if not key.may(permission)]
    if missing and not (operation.open_to_reviewers and key.reviews):
        raise forbidden(f"This key lacks the permission {' and '.join(missing)}. Use a key that has it.")
    return InstallCall(app, key, session, trace)


def _validated(operation: Operation[Body, Any], fields: dict[str, Any]) -> Body:
    try:
        return operation.request.model_validate(fields)
    except ValidationError as error:
        problems: list[Any] = [
            {"field": redact(".".join(map(str, found["loc"])))[:200] or "body", "problem": _wording(found)}
            for found in error.errors(include_url=False, include_input=False)[:_MAX_PROBLEMS]
        ]
        message = "; ".join(f"{found['field']}: {found['problem']}" for found in problems)
        raise ApiError(422, "INVALID_REQUEST", message, {"fields": problems}) from None


def _wording(problem: Any) -> str:
    if problem["type"] == "extra_forbidden":
        return "unknown field; check its spelling against /openapi.json"
    return str(problem["msg"]).removeprefix("Value error, ")


def _open_workspace(call: InstallCall, named: str | None) -> Call:
    workspace_id = named or call.key.workspace_id
    if workspace_id is None:
        raise invalid("workspaceId", "name the workspace, since the install's admin key works in all of them")
    if call.key.workspace_id not in (None, workspace_id):
        raise WorkspaceGoneError
    layout = layout_of(workspace_id)
    call.session.fetch([layout.workspace, *layout.heads])
    workspace = call.session.get(layout.workspace)
    if workspace is None or call.key.incarnation not in (None, workspace.incarnation):
        raise WorkspaceGoneError
    call.trace.ids["workspace_id"] = workspace_id
    return Call(call.app, call.key, call.session, call.trace, workspace)


@cache
def use_case(name: str) -> Any:
    module, _, function = name.partition(".")
    return getattr(importlib.import_module(f"meritmem.service.{module}"), function)
