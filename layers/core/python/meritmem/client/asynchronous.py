"""The same client for async code: each call runs in a thread, so the event loop never waits."""

import asyncio
from collections.abc import Callable, Coroutine
from functools import wraps
from typing import Any, Concatenate, Self

from meritmem.client.client import Client
from meritmem.client.run import Run
from meritmem.contract.base import Body, SnakeReply
from meritmem.contract.operations import Operation


class _Awaitable[Blocking]:
    def __init__(self, blocking: Blocking) -> None:
        self.blocking = blocking


def _in_thread[Blocking, **Arguments, Result](
    method: Callable[Concatenate[Blocking, Arguments], Result],
) -> Callable[Concatenate[_Awaitable[Blocking], Arguments], Coroutine[Any, Any, Result]]:
    @wraps(method)
    async def call(self: _Awaitable[Blocking], /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        return await asyncio.to_thread(method, self.blocking, *args, **kwargs)

    return call


class AsyncRun(_Awaitable[Run]):
    search = _in_thread(Run.search)
    used = _in_thread(Run.used)
    remember = _in_thread(Run.remember)
    propose_procedure = _in_thread(Run.propose_procedure)
    link_commit = _in_thread(Run.link_commit)
    report = _in_thread(Run.report)

    @property
    def id(self) -> str:
        return self.blocking.id

    def cited(self, answer: str) -> list[str]:
        return self.blocking.cited(answer)


class AsyncClient(_Awaitable[Client]):
    search = _in_thread(Client.search)
    remember = _in_thread(Client.remember)
    forget = _in_thread(Client.forget)

    def __init__(
        self, url: str | None = None, key: str | None = None, workspace: str | None = None, **rest: Any
    ) -> None:
        """Takes the arguments of `Client`."""
        super().__init__(Client(url, key, workspace, **rest))

    def run(self, run_id: str | None = None, *, user_id: str | None = None) -> AsyncRun:
        return AsyncRun(self.blocking.run(run_id, user_id=user_id))

    async def call[Out: SnakeReply](self, operation: Operation[Body, Out], /, **fields: Any) -> Out:
        return await asyncio.to_thread(lambda: self.blocking.call(operation, **fields))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self.blocking.close()
