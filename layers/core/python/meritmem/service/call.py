"""One call by one key: what a use case is handed."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from meritmem.contract.errors import ApiError, not_found
from meritmem.domain.access import Key
from meritmem.domain.memory import Memory
from meritmem.domain.workspace import Workspace
from meritmem.service.app import App
from meritmem.service.projections import Projection
from meritmem.service.replicas import Replica
from meritmem.storage.layout import layout_of
from meritmem.storage.records import Head, summed
from meritmem.storage.retry import attempts
from meritmem.storage.session import Session
from meritmem.storage.table import ConditionFailedError, RowKey
from meritmem.storage.work import Work, WorkspaceGoneError, read_heads

SYSTEM_AGENT = "meritmem"
_SECONDS_FOR_LONG_WORK = 12


@dataclass
class Trace:
    """What a call did, for logs and metrics. Ids and counts only."""

    ids: dict[str, str] = field(default_factory=dict)
    counts: Counter[str] = field(default_factory=Counter)


@dataclass
class InstallCall:
    """A call that is not addressed to a workspace."""

    app: App
    key: Key
    session: Session
    trace: Trace

    def transact[Result](self, stage: Callable[[Session], Result]) -> Result:
        """Runs `stage` and commits it, again from fresh reads for as long as another writer gets in first."""
        return self._until_committed(lambda: self.session, stage)

    def _until_committed[Result](self, begin: Callable[[], Any], stage: Callable[[Any], Result]) -> Result:
        for _ in attempts():
            session = begin()
            try:
                result = stage(session)
                self._commit(session)
                break
            except ConditionFailedError:
                self.session = Session(self.app.table)
        return result

    def _commit(self, session: Session) -> None:
        session.commit()


class Call(InstallCall):
    def __init__(self, app: App, key: Key, session: Session, trace: Trace, workspace: Workspace) -> None:
        super().__init__(app, key, session, trace)
        self.workspace = workspace
        self.layout = layout_of(workspace.id)
        self.now: datetime = app.clock.now()
        self.deadline = time.monotonic() + _SECONDS_FOR_LONG_WORK
        self._uncounted: RowKey | None = None

    @classmethod
    def by_system(cls, app: App, workspace_id: str, trace: Trace, key_id: str = "system") -> Call | None:
        """For jobs and CI events. None if there is no such workspace; one being erased is still returned."""
        session, layout = Session(app.table), layout_of(workspace_id)
        session.fetch([layout.workspace, *layout.heads])
        workspace = session.get(layout.workspace)
        key = Key(
            id=key_id,
            workspace_id=workspace_id,
            agent_id=SYSTEM_AGENT,
            source_app=SYSTEM_AGENT,
            permissions=("admin",),
            created_at=app.clock.now(),
        )
        return cls(app, key, session, trace, workspace) if workspace else None

    @property
    def has_time(self) -> bool:
        """Work that can outlast the gateway stops when this turns false, and leaves the rest to a job."""
        return time.monotonic() < self.deadline

    @property
    def heads(self) -> list[Head]:
        return read_heads(self.session, self.layout, self.workspace.incarnation)

    @property
    def totals(self) -> Counter[str]:
        return Counter(summed(*(head.totals for head in self.heads)))

    def replica(self, *projections: Projection[Any]) -> AbstractContextManager[Replica]:
        return self.app.replicas.current(self.workspace, self.heads, projections)

    def visible_memory(self, memory_id: str, session: Session | None = None) -> Memory:
        memory = (session or self.session).get(self.layout.memories / memory_id)
        if memory is None or not self.key.sees(memory):
            raise not_found("memory")
        return memory

    def confirm_workspace(self, session: Session) -> None:
        """Raises if, as this session sees it, an erase has begun."""
        workspace = session.get(self.layout.workspace)
        if workspace is None or workspace.erasing or workspace.incarnation != self.workspace.incarnation:
            raise WorkspaceGoneError

    def depend_on_workspace(self, session: Session) -> None:
        """For a rare write outside the change log, which an erase that has begun would otherwise miss."""
        self.confirm_workspace(session)
        session.depend_on(self.layout.workspace)

    def charge_quota(self) -> None:
        counter, ceiling = self.layout.usage(self.now), self.workspace.settings.monthly_operations
        if ceiling is None:
            self._uncounted = counter  # With nothing to enforce, the count rides along with the next commit.
        elif not self.app.table.increment(counter, ceiling):
            message = (
                f"This workspace has used its {ceiling} searches and writes for {self.now:%Y-%m}. "
                "Raise quota.monthlyOperations in its settings, or wait for next month. Feedback still works."
            )
            raise ApiError(429, "QUOTA_EXCEEDED", message, {"monthlyOperations": ceiling})

    def work[Result](self, stage: Callable[[Work], Result]) -> Result:
        """Like `transact`, for changes that other instances must see through the change log."""
        incarnation = self.workspace.incarnation
        return self._until_committed(lambda: Work(self.session, self.layout, incarnation, self.app.clock), stage)

    def work_through[Item, Result](
        self, items: Sequence[Item], stage: Callable[[Work, Sequence[Item]], list[Result]]
    ) -> list[Result]:
        """As many transactions as it takes. `stage` is given the items left, and answers for those it staged."""
        results: list[Result] = []
        while len(results) < len(items):
            results.extend(self.work(lambda work: stage(work, items[len(results) :])))
        return results

    def _commit(self, session: Session) -> None:
        counter, self._uncounted = self._uncounted, None
        session.commit(counter)
        written = session.effects.memory_ids if isinstance(session, Work) else ()
        self.session = session.keeping([*self.layout.heads, *(self.layout.memories / id_ for id_ in written)])
        if isinstance(session, Work):
            self.trace.counts.update(session.effects.counts)
