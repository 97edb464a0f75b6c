"""MCP over streamable HTTP. Nothing outlives a request, so any instance can serve any call."""

import asyncio
import codecs
from collections.abc import Mapping
from typing import Any

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.utilities.data_classes import APIGatewayProxyEventV2
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from meritmem.contract.base import Body, SnakeReply
from meritmem.contract.errors import ApiError
from meritmem.contract.local import DEFAULT_WORKSPACE
from meritmem.contract.operations import Operation
from meritmem.service.app import App
from meritmem.service.call import Trace
from meritmem.service.dispatch import authenticate, dispatch, store_faults
from meritmem.storage.session import Session
from meritmem.transport.events import bearer_token, body_bytes, error_response
from meritmem.transport.mcp_server import mcp_server

# Replies are always JSON, whatever a client says or omits. This also refuses streams, which Lambda cannot hold open.
_FIXED_HEADERS = {"accept": "application/json", "content-type": "application/json"}


def serve(app: App, event: APIGatewayProxyEventV2, path: dict[str, str], trace: Trace) -> Response[str]:
    if event.http_method != "POST":
        # Before the key is checked: a client that probes and gets a 401 goes looking for OAuth.
        response = error_response(ApiError(405, "METHOD_NOT_ALLOWED", "This MCP server keeps no sessions. Use POST."))
        response.headers["Allow"] = "POST"
        return response
    token, session = bearer_token(event), Session(app.table)
    with store_faults():
        key = authenticate(app, session, token)
    trace.ids["key_id"] = key.id
    faults: list[Exception] = []

    async def perform(operation: Operation[Body, SnakeReply], fields: dict[str, Any]) -> SnakeReply:
        trace.ids["tool"] = operation.mcp_tool or ""
        fields.setdefault(
            operation.request.model_fields["workspace_id"].alias or "", key.workspace_id or DEFAULT_WORKSPACE
        )
        try:
            return dispatch(app, operation, token, lambda: fields, trace, session)
        except ApiError as error:
            trace.ids["error_code"] = error.code
            if error.status >= 500:  # As an HTTP status, which is what alarms and retries go by.
                faults.append(error)
            raise
        except Exception as error:
            # Kept from the SDK, which would log the message, and that might quote a memory.
            faults.append(error)
            raise ApiError(500, "INTERNAL_ERROR", "The service failed.") from None

    body = body_bytes(event).removeprefix(codecs.BOM_UTF8)
    response = asyncio.run(_exchange(mcp_server(perform), event.headers, body))
    if faults:
        raise faults[0]
    return response


async def _exchange(server: Server[Any], headers: Mapping[str, str], body: bytes) -> Response[str]:
    """Plays an ASGI server for one request. The SDK's manager can run only once, so each request has its own."""
    sent = {name.lower(): value for name, value in headers.items() if name.lower().startswith("mcp-")} | _FIXED_HEADERS
    scope = {
        "type": "http",
        "method": "POST",
        "path": "/mcp",
        "query_string": b"",
        "headers": [(name.encode(), value.encode(errors="replace")) for name, value in sent.items()],
    }
    incoming: asyncio.Queue[Any] = asyncio.Queue()
    incoming.put_nowait({"type": "http.request", "body": body})
    outgoing: list[Mapping[str, Any]] = []

    async def send(message: Mapping[str, Any]) -> None:
        outgoing.append(message)

    manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)
    async with manager.run():
        await manager.handle_request(scope, incoming.get, send)
    text = b"".join(message.get("body", b"") for message in outgoing).decode()
    return Response(outgoing[0]["status"], "application/json", text, {"Cache-Control": "no-store"})
