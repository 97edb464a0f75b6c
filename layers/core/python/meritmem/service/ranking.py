"""From a query to ranked candidates, with no side effects."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from meritmem.contract.searching import Filters, MetadataRange, MetadataValue, SearchOptions
from meritmem.domain.learning import DEFAULT_UTILITY_WEIGHT
from meritmem.domain.memory import Embedding
from meritmem.domain.selection import MetadataTest, Selection, magnitude
from meritmem.domain.workspace import Settings
from meritmem.service.call import Call
from meritmem.service.projections import EXPERIENCE, INDEX, TALLIES, Projection

if TYPE_CHECKING:
    from meritmem.search.index import Found


def utility_weight(settings: Settings) -> float:
    """The weight that value-aware selection has, or would have if it were on."""
    return DEFAULT_UTILITY_WEIGHT if settings.utility_weight is None else settings.utility_weight


def begin_ranking(
    call: Call, query: str, selection: Selection, limit: int, weight: float
) -> Callable[[Embedding | None], Found]:
    """Does what needs no vector, and returns the rest."""
    # The tallies are asked for here so that one read of the change log serves the whole search.
    projections: list[Projection[Any]] = [INDEX, TALLIES, EXPERIENCE] if weight else [INDEX, TALLIES]
    with call.replica(*projections) as replica:
        index, experience = replica[INDEX], replica[EXPERIENCE] if weight else None
        if not query:
            newest = index.recent(selection, limit)
            return lambda _: newest
        begun = index.begin(query, selection)
        if experience:
            experience.prepare()

    def finish(vector: Embedding | None) -> Found:
        with replica.lock:
            if experience:
                return experience.finish(index, begun, vector, weight, limit)
            return index.finish(begun, vector, limit)

    return finish


def selection_for(call: Call, options: SearchOptions) -> Selection:
    filters = options.filters or _NO_FILTERS
    return Selection(
        now=call.now,
        agent_id=call.key.agent_id,
        sees_other_agents=call.key.sees_other_agents,
        user_id=options.user_id,
        trusted_only=options.trust_policy == "strict",
        as_of=options.as_of,
        kinds=frozenset(filters.kinds),
        tags=frozenset(filters.tags),
        after=filters.after,
        before=filters.before,
        metadata={name: _metadata_test(wanted) for name, wanted in filters.metadata.items()},
    )


def _metadata_test(wanted: MetadataRange | MetadataValue) -> MetadataTest:
    if not isinstance(wanted, MetadataRange):
        return MetadataTest(one_of=(wanted,))
    one_of = None if wanted.one_of is None else tuple(wanted.one_of)
    return MetadataTest(one_of, magnitude(wanted.gte), magnitude(wanted.lte))


_NO_FILTERS = Filters()
