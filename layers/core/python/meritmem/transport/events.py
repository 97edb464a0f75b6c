"""Reading an API Gateway event, and making its response."""

import base64
import codecs
from typing import Any

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.utilities.data_classes import APIGatewayProxyEventV2
from pydantic_core import from_json

from meritmem.contract.errors import ApiError, invalid
from meritmem.contract.fields import MAX_BODY_BYTES

_EXTRA_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}


def bearer_token(event: APIGatewayProxyEventV2) -> str | None:
    scheme, _, token = event.headers.get("authorization", "").strip().partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


def too_large() -> ApiError:
    return ApiError(413, "PAYLOAD_TOO_LARGE", "A body may be at most 1 MB. Split it over several calls.")


def body_bytes(event: APIGatewayProxyEventV2) -> bytes:
    text = event.body or ""
    body = base64.b64decode(text) if event.is_base64_encoded else text.encode(errors="surrogatepass")
    if len(body) > MAX_BODY_BYTES:
        raise too_large()
    return body


def json_body(event: APIGatewayProxyEventV2) -> dict[str, Any]:
    try:
        fields = from_json(body_bytes(event).removeprefix(codecs.BOM_UTF8) or b"{}", allow_inf_nan=False)
    except ValueError as error:
        raise invalid("body", f"send UTF-8 JSON ({error})") from None
    if not isinstance(fields, dict):
        raise invalid("body", "send a JSON object")
    return fields


def json_response(status: int, body: str) -> Response[str]:
    headers = {
        "Cache-Control": "no-store",
        "X-Content-Type-Options": "nosniff",
        **_EXTRA_HEADERS.get(status, {}),
    }
    return Response(status, "application/json", body, headers)


def error_response(error: ApiError) -> Response[str]:
    return json_response(error.status, error.envelope.model_dump_json())
