"""Which thread of the local server answers a call."""

import asyncio
import re
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from meritmem.contract.operations import OPERATIONS, PATH_FIELD

Event = dict[str, Any]
_WORKERS = 8
_AGENT_LOOP = ("retrieve", "writeback", "retrieval_feedback", "outcomes")
_BRIEF_PATHS = re.compile("|".join(PATH_FIELD.sub("[^/]+", it.path) for it in OPERATIONS if it.function in _AGENT_LOOP))
_BRIEF_BODY = 4096


class Scheduler:
    """Calls go to a pool, so that a slow one holds up no other.

    The trip to the pool and back is a tenth of a search. It is spared for a caller that has the server to itself and
    repeats a brief call, whose first time has loaded what it needs.
    """

    def __init__(self, handler: Callable[[Event], Event], *, has_remote_models: bool) -> None:
        self._handler = handler
        self._has_remote_models = has_remote_models
        self._pool = ThreadPoolExecutor(_WORKERS)
        self._in_pool = 0
        self._caller: Hashable = None
        self._answered: set[str] = set()
        """The brief paths that the latest caller has been answered on."""

    async def __call__(self, event: Event, connection: Hashable) -> Event:
        caller, path = (connection, event["headers"].get("authorization")), event["rawPath"]
        if caller != self._caller:
            self._caller, self._answered = caller, set()
        answered = self._answered
        if path in answered and not self._in_pool and len(event["body"]) <= _BRIEF_BODY:
            return self._handler(event)
        self._in_pool += 1
        try:
            reply = await asyncio.get_running_loop().run_in_executor(self._pool, self._handler, event)
        finally:
            self._in_pool -= 1
        if reply["statusCode"] == 200 and not self._has_remote_models and _BRIEF_PATHS.fullmatch(path):
            answered.add(path)
        return reply
