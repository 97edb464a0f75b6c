"""What a run's builds say together. It depends on which have arrived, and never on the order of their arrival."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import NamedTuple, Self

from meritmem.domain.builds import Result, same_commit
from meritmem.domain.record import Record
from meritmem.domain.run import Claim
from meritmem.domain.scoring import Reading, Signal

_MAX_BUILDS = 120


class RunBuild(Record):
    result: Result
    commit: str = ""
    linked_at: datetime | None = None

    @property
    def cutoff(self) -> datetime:
        """Searches after this cannot have shaped what was built."""
        return self.linked_at or self.result.build.started_at

    @property
    def recency(self) -> tuple[datetime, datetime, datetime, str]:
        """A slow or repeated build of an older commit is still the older result."""
        build = self.result.build
        return self.cutoff, build.started_at, build.finished_at, self.result.name


class Standing(NamedTuple):
    readings: dict[Signal, Reading]
    final: bool
    claims: tuple[Claim, ...]

    def is_news_after(self, earlier: Standing) -> bool:
        """That a build has begun is none: it must not put a finalized run on hold."""
        return (self.readings, self.claims) != (earlier.readings, earlier.claims) or self.final > earlier.final

    def overruling(self, held: Mapping[Signal, Reading], earlier: Standing) -> dict[Signal, Reading]:
        """The readings that replace the run's: any that its builds gave before, and others only if they are older."""
        return {
            name: reading
            for name, reading in self.readings.items()
            if name not in held or reading.at > held[name].at or held[name] == earlier.readings.get(name)
        }


class RunBuilds(Record):
    builds: dict[str, RunBuild] = {}
    """Oldest first."""

    def adding(self, added: RunBuild) -> Self:
        # A pipeline may have many commits, and this row must hold many builds.
        result = added.result.but(build=added.result.build.but(commits=(), run_id=None))
        known = self.builds.get(result.name)
        if known and not result.updates(known.result):
            result = known.result
        kept = (known if known and not added.linked_at else added).but(result=result)
        builds = sorted((self.builds | {result.name: kept}).values(), key=lambda it: it.recency)
        return self.but(builds={it.result.name: it for it in builds[-_MAX_BUILDS:]})

    @property
    def standing(self) -> Standing:
        judged = [it for it in self.builds.values() if it.result.signals]
        if not judged:
            return Standing({}, False, ())
        names = dict.fromkeys(name for it in judged for name in it.result.signals)
        readings = {name: _reading(name, [it for it in judged if name in it.result.signals]) for name in names}
        newest = judged[-1]
        claims = (Claim(agent_id=it.result.agent_id, issued_before=newest.cutoff) for it in _of_commit(judged, newest))
        return Standing(readings, self._is_complete(newest), tuple(dict.fromkeys(claims)))

    def _is_complete(self, newest: RunBuild) -> bool:
        """A final stage has judged the commit since `newest` began, and no workflow of its binding still runs."""
        results = [it.result for it in _of_commit(self.builds.values(), newest)]
        busy = {it.reporter for it in results if it.build.state == "running"}
        began = newest.result.build.started_at
        return any(
            it.final and it.signals and it.reporter not in busy and it.build.finished_at >= began for it in results
        )


def _of_commit(builds: Iterable[RunBuild], one: RunBuild) -> list[RunBuild]:
    return [it for it in builds if same_commit(it.commit, one.commit)]


def _reading(name: Signal, builds: list[RunBuild]) -> Reading:
    """Of the newest commit: the worst of its projects, each at its latest attempt."""
    results = [it.result for it in _of_commit(builds, builds[-1])]
    latest = {it.project: it.attempt for it in results}
    counted = [it for it in results if it.attempt == latest[it.project]]
    return Reading(value=min(it.signals[name] for it in counted), at=max(it.build.finished_at for it in counted))
