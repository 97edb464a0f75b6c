"""What all requests and replies share. A request's fields come from its path, query and body alike."""

from functools import cached_property
from typing import Annotated, Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel, to_snake

from meritmem.contract.fields import WorkspaceId
from meritmem.domain.secrets import redact


class Body(BaseModel):
    """A camelCase object that refuses unknown fields, and reads null as not sent."""

    model_config = ConfigDict(alias_generator=to_camel, extra="forbid", defer_build=True)
    null_is_a_value: ClassVar[bool] = False

    @model_validator(mode="before")
    @classmethod
    def _drop_nulls(cls, fields: Any) -> Any:
        if cls.null_is_a_value or not isinstance(fields, dict):
            return fields
        return {name: value for name, value in fields.items() if value is not None}


class Request(Body):
    workspace_id: WorkspaceId | None = Field(None, description="May be left out when the key has one workspace.")

    @property
    def ignored_fields(self) -> list[str]:
        return [redact(name) for name in self.model_extra or ()]


class SnakeRequest(Request):
    model_config = ConfigDict(alias_generator=to_snake)

    workspace_id: WorkspaceId | None = Field(None, alias="container_tag")


class InstallRequest(Body):
    """A request that is not addressed to a workspace."""


class Paging(Body):
    limit: Annotated[int, Field(ge=1, le=1000)] = 50
    cursor: Annotated[str, Field(max_length=500)] | None = None


class PageRequest(Request, Paging):
    pass


class SnakeReply(BaseModel):
    model_config = ConfigDict(defer_build=True, serialize_by_alias=True, validate_by_name=True)

    @property
    def status_code(self) -> int:
        return 200

    @cached_property
    def json_text(self) -> str:
        return self.model_dump_json()

    def serialized(self) -> Self:
        """Itself, with `json_text` ready."""
        _ = self.json_text
        return self


class Reply(SnakeReply):
    model_config = ConfigDict(alias_generator=to_camel)


class Page[Item](Reply):
    items: list[Item]
    next_cursor: str | None


class Deleted(Reply):
    deleted: bool = True
