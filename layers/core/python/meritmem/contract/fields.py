"""Limits, and the field types that enforce them. Free text is redacted here, so no door can store a secret."""

from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue
from pydantic_core import to_json

from meritmem.domain.memory import MAX_METADATA_BYTES, MAX_TAGS
from meritmem.domain.secrets import has_secret, redact, redact_json

MAX_BODY_BYTES = 1024 * 1024
MAX_CANDIDATES = 100
MAX_QUERY_CHARACTERS = 20_000
MAX_IDS = 200
MAX_IMPORT = 500
MAX_METADATA_DEPTH = 8
ID_IN_FIELD = "-"
"""Stands in a path for an id that is sent as a field instead, because gateways cut a path at `?` and `#`."""


def _without_secret(text: str) -> str:
    if has_secret(text):
        raise ValueError("this looks like a secret, and ids are stored as they are; choose another")
    return text


def _json_number(value: Any) -> Any:
    if isinstance(value, bool | str):
        raise ValueError("send a number")
    return value


def _utc_time(value: Any) -> datetime:
    try:
        moment = value if isinstance(value, datetime) else datetime.fromisoformat(value)
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    except TypeError, ValueError, OverflowError:
        raise ValueError("send an ISO 8601 time, such as 2026-03-01T09:30:00Z") from None


def _is_deeper(value: JsonValue, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    children = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_is_deeper(child, levels - 1) for child in children)


def checked_metadata(metadata: dict[str, JsonValue], max_bytes: int = MAX_METADATA_BYTES) -> dict[str, JsonValue]:
    if not metadata:
        return metadata
    if _is_deeper(metadata, MAX_METADATA_DEPTH):
        raise ValueError(f"metadata may be nested at most {MAX_METADATA_DEPTH} levels deep")
    encoded = to_json(metadata, inf_nan_mode="null")
    if len(encoded) > max_bytes:
        raise ValueError(f"metadata may be at most {max_bytes // 1024} KB of JSON")
    if encoded != to_json(metadata):
        raise ValueError("metadata holds a number that is too large")
    redacted = redact_json(metadata)
    assert isinstance(redacted, dict)
    return redacted


WorkspaceId = Annotated[str, Field(pattern=r"^[A-Za-z0-9._:-]{1,100}$")]
Id = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f\x7f-\x9f]+$")]
ChosenId = Annotated[Id, AfterValidator(_without_secret)]
Ids = Annotated[list[Id], Field(max_length=MAX_IDS)]
# Cut after redacting, which can lengthen it: what is stored must be valid when it is imported again.
Label = Annotated[str, Field(min_length=1, max_length=200), AfterValidator(lambda text: redact(text)[:200])]
Tags = Annotated[list[Label], Field(max_length=MAX_TAGS)]
Note = Annotated[str, Field(max_length=MAX_QUERY_CHARACTERS), AfterValidator(redact)]
Metadata = Annotated[dict[str, Any], AfterValidator(checked_metadata)]
Time = Annotated[datetime, BeforeValidator(_utc_time)]
Number = BeforeValidator(_json_number)
Fraction = Annotated[float, Field(ge=0, le=1), Number]
Count = Annotated[int, Field(ge=0, le=2**53), Number]
