"""Plays API Gateway's part for the local server: an HTTP request becomes an event for the same handlers."""

import base64
import secrets
from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import Any
from urllib.parse import parse_qsl

from meritmem.contract.errors import ApiError
from meritmem.contract.fields import MAX_BODY_BYTES
from meritmem.transport.events import too_large
from meritmem.transport.scheduling import Scheduler

Message = Mapping[str, Any]
_LOOPBACK_NAMES = ("127.0.0.1", "localhost", "[::1]")


def gateway_event(method: str, path: str, query: str, headers: dict[str, str], body: bytes) -> dict[str, Any]:
    """In the shape of an HTTP API's payload 2.0. `path` is decoded, as the gateway's is."""
    parameters: dict[str, str] = {}
    for name, value in parse_qsl(query, keep_blank_values=True) if query else ():
        parameters[name] = f"{parameters[name]},{value}" if name in parameters else value
    return {
        "version": "2.0",
        "rawPath": path,
        "rawQueryString": query,
        "queryStringParameters": parameters,
        "headers": headers,
        "requestContext": {
            "stage": "$default",
            "requestId": secrets.token_hex(16),
            "http": {"method": method, "path": path},
        },
        "body": base64.b64encode(body).decode(),
        "isBase64Encoded": True,
    }


class LocalGateway:
    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler

    async def __call__(
        self,
        scope: Message,
        receive: Callable[[], Awaitable[Message]],
        send: Callable[[Message], Awaitable[None]],
    ) -> None:
        headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
        try:
            _refuse_other_sites(headers)
            body = await _read_body(headers, receive)
        except ApiError as error:
            text = error.envelope.model_dump_json().encode()
            return await _respond(send, error.status, [("Content-Type", "application/json")], text)
        if body is None:
            return None
        event = gateway_event(scope["method"], scope["path"], scope["query_string"].decode("latin-1"), headers, body)
        reply = await self._scheduler(event, scope["client"])
        text = base64.b64decode(reply["body"]) if reply["isBase64Encoded"] else (reply["body"] or "").encode()
        return await _respond(send, reply["statusCode"], reply["headers"].items(), text)


def _refuse_other_sites(headers: dict[str, str]) -> None:
    """A web page can make a browser call loopback, under its own name or from its own origin."""
    host = headers.get("host", "").lower()
    name, _, port = host.rpartition(":")
    if (name if port.isdigit() else host) not in _LOOPBACK_NAMES:
        raise ApiError(403, "FOREIGN_HOST", "The Host header must be localhost or 127.0.0.1.")
    if headers.get("origin", f"http://{host}").lower() != f"http://{host}":
        raise ApiError(403, "FOREIGN_ORIGIN", "The local server does not answer pages from another Origin.")


async def _read_body(headers: dict[str, str], receive: Callable[[], Awaitable[Message]]) -> bytes | None:
    """None if the client went away."""
    if int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise too_large()
    body = bytearray()
    while (message := await receive())["type"] == "http.request":
        body += message["body"]
        if len(body) > MAX_BODY_BYTES:
            raise too_large()
        if not message.get("more_body"):
            return bytes(body)
    return None


async def _respond(
    send: Callable[[Message], Awaitable[None]], status: int, headers: Iterable[tuple[str, str]], body: bytes
) -> None:
    encoded = [(name.encode(), value.encode()) for name, value in (*headers, ("Content-Length", str(len(body))))]
    await send({"type": "http.response.start", "status": status, "headers": encoded})
    await send({"type": "http.response.body", "body": body})
