"""Finds credentials in text and in JSON, and removes them."""

from collections.abc import Iterator

from pydantic import JsonValue

from meritmem.domain.credentials.commands import placed_spans
from meritmem.domain.credentials.formats import formatted_spans
from meritmem.domain.credentials.labelled import is_credential, labelled_spans
from meritmem.domain.credentials.labels import find_labels, is_harmless
from meritmem.domain.credentials.values import Span, is_passphrase
from meritmem.domain.disguise import origins, undisguise

REDACTED = "[redacted]"
_PASSES = 4


def _spans(plain: str) -> Iterator[Span]:
    yield from formatted_spans(plain)
    yield from placed_spans(plain)
    yield from labelled_spans(plain)


def has_secret(text: str) -> bool:
    return next(_spans(undisguise(text)), None) is not None


def redact(text: str) -> str:
    """Taking one secret out can bring another beside its name, so this repeats until none is left."""
    if not text:
        return text
    for _ in range(_PASSES):
        plain = undisguise(text)
        spans = sorted(_spans(plain))
        if not spans:
            return text
        if len(plain) != len(text):
            origin = origins(text)
            spans = [(origin[start], origin[end - 1] + 1) for start, end in spans]
        text = _without(text, spans)
    return REDACTED


def _without(text: str, spans: list[Span]) -> str:
    parts: list[str] = []
    reached = 0
    for start, end in spans:
        if start > reached or not parts:
            parts += text[reached:start], REDACTED
        reached = max(reached, end)
    return "".join(parts) + text[reached:]


def names_a_secret(name: str, value: str) -> bool:
    """Whether `name` says that `value` is a credential, as `db.password` does of a bare word."""
    name = undisguise(name[-200:]).strip()
    labels = [
        label for label in find_labels(name, name.lower()) if label.end == len(name) and not is_harmless(name, label)
    ]
    if not labels:
        return False
    label, value = labels[0], undisguise(value).strip()
    if len(parts := value.split(maxsplit=24)) > 1:
        # A sentence under such a name is about the credential. "Bearer ..." and a passphrase are the thing.
        return is_passphrase(parts) if label.sort == "password" else len(parts) == 2 and has_secret(f"{name}={value}")
    return is_credential(value, label, delimited=True) or has_secret(f"{name}={value}")


def redact_json(value: JsonValue) -> JsonValue:
    return _redact_under("", value)


def _redact_under(name: str, value: JsonValue) -> JsonValue:
    if isinstance(value, dict):
        return _redact_fields(name, value)
    if isinstance(value, list):
        return [_redact_under(name, item) for item in value]
    if name and isinstance(value, str | int) and names_a_secret(name, str(value)):
        return REDACTED
    return redact(value) if isinstance(value, str) else value


def _redact_fields(parent: str, fields: dict[str, JsonValue]) -> JsonValue:
    # In {"name": "DB_PASSWORD", "value": ...} and {"password": {"value": ...}}, the name is elsewhere.
    stated = fields.get("name", fields.get("key"))
    value_name = stated if isinstance(stated, str) else parent
    clean: dict[str, JsonValue] = {}
    for position, (name, item) in enumerate(fields.items()):
        safe = redact(name)
        if safe != name and (safe in clean or safe in fields):
            safe = f"{safe} {position}"
        clean[safe] = _redact_under(value_name if name == "value" else name, item)
    return clean
