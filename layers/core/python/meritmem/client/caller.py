"""Calls any operation of the contract's table, with one key in one workspace."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Self

import httpx

from meritmem.client.address import find_address
from meritmem.client.wire import Wire
from meritmem.contract.base import Body, Page, SnakeReply
from meritmem.contract.local import DEFAULT_WORKSPACE
from meritmem.contract.operations import WHOAMI, Operation


class Caller:
    def __init__(
        self,
        url: str | None = None,
        key: str | None = None,
        workspace: str | None = None,
        *,
        data: Path | None = None,
        timeout: float = 35,
        retries: int = 3,
        transport: httpx.BaseTransport | None = None,
    ) -> None:
        """What is left out comes from MERITMEM_URL, MERITMEM_KEY and MERITMEM_WORKSPACE, else the local server.

        `timeout` is in seconds, for each attempt. The default outlasts the gateway's 30.
        """
        self.address = find_address(url, key, data)
        self._workspace = workspace or os.environ.get("MERITMEM_WORKSPACE")
        self._wire = Wire(self.address, timeout, retries, transport)

    @property
    def workspace(self) -> str:
        """The one that was named, else the key's, else the default one."""
        if not self._workspace:
            self._workspace = self.call(WHOAMI).workspace_id or DEFAULT_WORKSPACE
        return self._workspace

    def call[Out: SnakeReply](self, operation: Operation[Body, Out], /, **fields: Any) -> Out:
        """Takes fields by their Python names or the API's. Raises `ApiError`."""
        declared = operation.request.model_fields
        return self.send(
            operation, {(name in declared and declared[name].alias) or name: value for name, value in fields.items()}
        )

    def send[Out: SnakeReply](self, operation: Operation[Body, Out], fields: Mapping[str, Any]) -> Out:
        """Takes fields by the API's names only."""
        workspace_field = operation.request.model_fields.get("workspace_id")
        if workspace_field and workspace_field.alias and fields.get(workspace_field.alias) is None:
            fields = {**fields, workspace_field.alias: self.workspace}
        return self._wire.send(operation, fields)

    def each[Item](self, operation: Operation[Body, Page[Item]], /, **fields: Any) -> Iterator[Item]:
        """Every item of a list, fetched a page at a time."""
        while True:
            page = self.call(operation, **fields)
            yield from page.items
            if page.next_cursor is None:
                return
            fields["cursor"] = page.next_cursor

    def close(self) -> None:
        self._wire.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
