"""How the runs that received a memory went, and the memories that stand out either way."""

from collections.abc import Iterator
from dataclasses import asdict
from datetime import UTC, datetime
from itertools import batched, islice
from typing import Any

from meritmem.contract.learning import Impact, ListImpact, MemoryImpact, MemoryRecord, UtilityPoint
from meritmem.contract.memories import MemoryRequest
from meritmem.domain.learning import TrackRecord
from meritmem.domain.ledger import POINTS, Tally
from meritmem.domain.memory import Memory
from meritmem.domain.trust import Standing
from meritmem.service.call import Call
from meritmem.service.projections import EXPERIENCE, TALLIES
from meritmem.service.views import memory_views
from meritmem.storage.session import Session

_MOST_POINTS = 200
_MOST_CANDIDATES = 5000


def get_track_record(call: Call, request: MemoryRequest) -> MemoryRecord:
    memory = call.visible_memory(request.id)
    with call.replica(EXPERIENCE, TALLIES) as replica:
        record = replica[EXPERIENCE].record(memory.id)
        scores = replica[EXPERIENCE].latest_scores(memory.id, _MOST_POINTS)
        tally = replica[TALLIES].standing(memory.id).tally
    # Worked backward from today's tally, which also counts the runs that are too old to list.
    points = []
    for time, score in scores[: max(tally.credits, 0)]:
        utility = min(max(Standing(tally).utility, 0), 1)
        points.append(UtilityPoint(at=datetime.fromtimestamp(time, UTC), utility=round(utility, 6)))
        tally = tally.plus(Tally(credits=1, points=round(score * POINTS)), times=-1)
    return MemoryRecord(**_figures(record), utility_over_time=points[::-1])


def list_impact(call: Call, request: ListImpact) -> Impact:
    return Impact(helpful=_standouts(call, request, worst=False), harmful=_standouts(call, request, worst=True))


def _standouts(call: Call, request: ListImpact, *, worst: bool) -> list[MemoryImpact]:
    with call.replica(EXPERIENCE) as replica:
        records = dict(replica[EXPERIENCE].ranked_by_lift(_MOST_CANDIDATES, worst=worst))
    memories = list(islice(_listable(call, list(records), request.user_id), request.limit))
    return [MemoryImpact(**_figures(records[view.id]), memory=view) for view in memory_views(call, memories)]


def _listable(call: Call, memory_ids: list[str], user_id: str | None) -> Iterator[Memory]:
    """A memory that no search returns any more can neither help nor harm."""
    lists_all_users = call.key.reviews and user_id is None
    for ids in batched(memory_ids, 100):
        for memory in Session(call.app.table).get_all([call.layout.memories / id_ for id_ in ids]):
            is_served = memory.is_live(call.now) and not memory.is_withheld
            if is_served and call.key.sees(memory) and (lists_all_users or memory.user_id in (None, user_id)):
                yield memory


def _figures(record: TrackRecord) -> dict[str, Any]:
    return {name: round(figure, 4) for name, figure in asdict(record).items()}
