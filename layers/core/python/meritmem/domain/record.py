"""The base of everything that is stored."""

import hashlib
from typing import Any, Self

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    """Stored as JSON without its defaults, so changing a default changes the stored format."""

    model_config = ConfigDict(frozen=True, defer_build=True, ser_json_bytes="base64", val_json_bytes="base64")

    def to_stored(self) -> bytes:
        return self.__pydantic_serializer__.to_json(self, exclude_defaults=True)

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


def digest(*parts: str | None) -> str:
    """A short name for callers' text, safe to use inside a storage key."""
    joined = "".join(["-" if part is None else f"{len(part)}:{part}" for part in parts])
    return hashlib.blake2b(joined.encode(), digest_size=12).hexdigest()
