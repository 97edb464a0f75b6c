"""Checks on a record that comes from outside in its stored form, as those of an import do."""

from datetime import datetime
from typing import Any

from meritmem.domain.evidence import Candidate
from meritmem.domain.patterns import Lazy
from meritmem.domain.record import Record
from meritmem.domain.secrets import REDACTED, has_secret, names_a_secret, redact, redact_json

_FREE_TEXT = {
    "assistant_response",
    "content",
    "note",
    "notes",
    "previous_content",
    "steps",
    "tags",
    "user_message",
}
_MAX_NAME_BYTES = 8000
_MAX_ID_BYTES = 900
"""An id may become part of a row's key."""
_FRACTIONS = {"confidence", "credited_score", "default_confidence", "score", "test_pass_rate", "utility_weight"}
_OWN_ID = Lazy(r"(?:(?:mem|evd|rcpt|key|run|trail)_)?[0-9a-f]{24,42}")


class HoldsSecretError(Exception):
    """In an id or a name, which cannot be redacted without becoming another."""


def vetted[Vetted: Record](record: Vetted) -> Vetted:
    """With its free text redacted. Raises `ValueError`, naming the field, for a value that no call could store."""
    clean = record.but(**{name: _vetted(name, value) for name, value in record})
    if isinstance(clean, Candidate) and clean.key and names_a_secret(clean.key, clean.content):
        return clean.but(content=REDACTED)
    return clean


def _vetted(name: str, value: Any) -> Any:
    if name == "metadata":
        return redact_json(value)
    if isinstance(value, Record):
        return vetted(value)
    if isinstance(value, tuple):
        return tuple(_vetted(name, item) for item in value)
    if isinstance(value, dict):
        return {_name(f"{name}_ids", key): _vetted(key, item) for key, item in value.items()}
    if isinstance(value, str):
        return redact(value) if name in _FREE_TEXT else _name(name, value)
    if isinstance(value, datetime) and not (value.tzinfo and 1 < value.year < 9999):
        raise ValueError(f"{name} must be a time with an offset, such as 2026-03-01T09:30:00Z")
    if isinstance(value, int | float):
        low, high = (0, 1) if name in _FRACTIONS else (-(2**53), 2**53)
        if not low <= value <= high:
            raise ValueError(f"{name} must lie between {low} and {high}")
    return value


def _name(field: str, value: str) -> str:
    if _OWN_ID.re.fullmatch(value):
        return value
    shortest, longest = (1, _MAX_ID_BYTES) if field.endswith(("id", "ids", "retracts")) else (0, _MAX_NAME_BYTES)
    if not shortest <= len(value.encode()) <= longest:
        raise ValueError(f"{field} must have {shortest} to {longest} bytes")
    if has_secret(value):
        raise HoldsSecretError
    return value
