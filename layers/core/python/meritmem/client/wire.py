"""One operation as an HTTP call, sent again when that is safe."""

import json
import random
import re
import ssl
import uuid
from collections.abc import Mapping
from time import sleep
from typing import Any
from urllib.parse import urlencode

import httpx
from pydantic import ValidationError
from pydantic_core import to_jsonable_python

from meritmem import __version__
from meritmem.client.address import Address
from meritmem.contract import operations
from meritmem.contract.base import Body, SnakeReply
from meritmem.contract.errors import ApiError, ErrorEnvelope
from meritmem.contract.fields import ID_IN_FIELD
from meritmem.contract.operations import PATH_FIELD, Operation

# A repeat of one of these would make a second thing, or be refused because the first was made.
_NOT_REPEATABLE = (
    operations.CREATE_WORKSPACE,
    operations.CREATE_KEY,
    operations.CREATE_BINDING,
    operations.RATE_MEMORY,
)
_NOT_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)
_PLAIN_SEGMENT = re.compile(r"\w[\w.:-]*", re.ASCII)
_CONNECT_SECONDS = 5
_FIRST_PAUSE_SECONDS = 0.2
_LONGEST_PAUSE_SECONDS = 10


class UnreachableError(ApiError):
    """No reply came, on any attempt. The call may still have taken effect."""

    def __init__(self, message: str) -> None:
        super().__init__(503, "UNREACHABLE", message)


class Wire:
    def __init__(self, address: Address, timeout: float, retries: int, transport: httpx.BaseTransport | None) -> None:
        self._url = address.url
        self._retries = retries
        self._http = httpx.Client(
            base_url=address.url,
            headers={"Authorization": f"Bearer {address.key}", "User-Agent": f"meritmem/{__version__}"},
            timeout=httpx.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS)),
            transport=transport,
            trust_env=not address.is_loopback,  # A proxy must not see a local key.
            # Plain http needs no certificates, and loading them is slow. This context trusts nobody.
            verify=address.url.startswith("https:") or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
        )

    def close(self) -> None:
        self._http.close()

    def send[Out: SnakeReply](self, operation: Operation[Body, Out], fields: Mapping[str, Any]) -> Out:
        """The fields have the names that the API gives them."""
        request, attempt = self._request(operation, fields), 0
        while True:
            wait = 0.0
            try:
                response = self._http.send(request)
            except httpx.RequestError as error:
                failure: ApiError = UnreachableError(
                    f"No reply from {self._url}: {str(error) or type(error).__name__}. Is the server running?"
                )
                may_retry = isinstance(error, _NOT_SENT) or operation not in _NOT_REPEATABLE
            else:
                answer = self._read(operation, response)
                if not isinstance(answer, ApiError):
                    return answer
                failure, may_retry = answer, _is_passing(answer, operation)
                wait = float(asked) if (asked := response.headers.get("retry-after", "")).isdecimal() else 0
            if not may_retry or attempt >= self._retries:
                raise failure
            sleep(min(wait + random.uniform(0.5, 1) * _FIRST_PAUSE_SECONDS * 2**attempt, _LONGEST_PAUSE_SECONDS))
            attempt += 1

    def _request(self, operation: Operation[Body, Any], fields: Mapping[str, Any]) -> httpx.Request:
        rest = dict(fields)
        if "request_id" in operation.request.model_fields and not rest.get("request_id"):
            rest["request_id"] = uuid.uuid4().hex

        def segment(field: re.Match[str]) -> str:
            if rest.get(field[1]) is None:
                raise ApiError(422, "INVALID_REQUEST", f"{field[1]}: Field required")
            is_plain = isinstance(rest[field[1]], str) and _PLAIN_SEGMENT.fullmatch(rest[field[1]])
            return str(rest.pop(field[1])) if is_plain else ID_IN_FIELD

        path = PATH_FIELD.sub(segment, operation.path)
        if not operation.has_body:
            query = {name: to_jsonable_python(value) for name, value in rest.items() if value is not None}
            return self._http.build_request(operation.method, path, params=urlencode(query, errors="replace"))
        # Half a surrogate pair becomes its JSON escape, which the server refuses by name.
        body = json.dumps(rest, ensure_ascii=False, default=to_jsonable_python).encode(errors="backslashreplace")
        return self._http.build_request(
            operation.method, path, content=body, headers={"Content-Type": "application/json"}
        )

    def _read[Out: SnakeReply](self, operation: Operation[Body, Out], response: httpx.Response) -> Out | ApiError:
        status = response.status_code
        # A write that conflicts is a 409 with the usual body, because its candidates were kept.
        if status == 200 or (status == 409 and "error" in operation.reply.model_fields):
            try:
                return operation.reply.model_validate_json(response.content)
            except ValidationError:
                pass
        try:
            error = ErrorEnvelope.model_validate_json(response.content).error
        except ValidationError:
            message = (
                f"{self._url} answered {status} {response.reason_phrase}, and not as meritmem {__version__} does. "
                "Check the URL, or try again later."
            )
            return ApiError(status, "UNEXPECTED_REPLY", message)
        return ApiError(status, error.code, error.message, error.details)


def _is_passing(error: ApiError, operation: Operation[Body, Any]) -> bool:
    if error.status == 429:
        return error.code == "UNEXPECTED_REPLY"  # The gateway's throttle. The service's own 429 is a quota.
    is_fault = error.status in (500, 502, 503, 504) and error.code not in ("INTERNAL_ERROR", "STORE_FORMAT_TOO_NEW")
    return is_fault and operation not in _NOT_REPEATABLE
