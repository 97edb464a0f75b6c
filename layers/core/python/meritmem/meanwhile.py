"""Lets a second thread do a call's other work while the call waits on the model or the store."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar
from typing import Any, Self

_helper = ThreadPoolExecutor(1, "meritmem-meanwhile")
_offered: ContextVar[Meanwhile[Any] | None] = ContextVar("offered", default=None)


class Meanwhile[Result]:
    """Offers work for the first wait inside its `with` block. The work runs at most once."""

    def __init__(self, work: Callable[[], Result]) -> None:
        self._work = work
        self._taken: Future[Result] | None = None

    def __enter__(self) -> Self:
        _offered.set(self)
        return self

    def __exit__(self, *_: object) -> None:
        _offered.set(None)

    def result(self) -> Result:
        """If there was no wait, or the helper is busy with another call, this thread does the work."""
        return self._work() if self._taken is None or self._taken.cancel() else self._taken.result()


def about_to_wait() -> None:
    """An adapter calls this last thing before it blocks. Any sooner, and the helper would take the GIL from it."""
    if (offer := _offered.get()) and offer._taken is None:
        offer._taken = _helper.submit(offer._work)
