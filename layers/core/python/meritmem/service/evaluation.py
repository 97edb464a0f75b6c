"""Whether value-aware selection would help this workspace. It issues no receipt and changes nothing."""

from collections.abc import Sequence
from itertools import batched, islice

import numpy as np

from meritmem.contract.errors import ApiError, invalid
from meritmem.contract.learning import Evaluate, Evaluation, Gain, LabelledQuery, Verdict
from meritmem.domain.ledger import LedgerEntry
from meritmem.domain.selection import Selection
from meritmem.search.arrays import Array
from meritmem.search.experience_window import CAPACITY
from meritmem.service.call import Call
from meritmem.service.embedding import embeddings
from meritmem.service.evaluation_replay import CONFIDENCE, Past, Replayed, replay
from meritmem.service.evaluation_scores import compared, scored
from meritmem.service.projections import EXPERIENCE, INDEX
from meritmem.service.ranking import utility_weight
from meritmem.storage.session import Session, scan

_LEAST_QUERIES = 20
_LEAST_RUNS = 50
_NEGLIGIBLE_GAIN = 0.01
_QUERIES_PER_STEP = 16


def evaluate(call: Call, request: Evaluate) -> Evaluation:
    weight = utility_weight(call.workspace.settings)
    if request.queries:
        evaluation = _by_labels(call, request, weight)
    else:
        evaluation = by_replay(replay(_past(call), request.k, weight, lambda: call.has_time), request.k)
    if not weight:
        evaluation.verdict = "leave_off"
        evaluation.explanation = "retrieval.utilityWeight is 0, so the switch has no effect."
    return evaluation


def _by_labels(call: Call, request: Evaluate, weight: float) -> Evaluation:
    results: list[Array] = []
    read = 0
    for queries in batched(request.queries, _QUERIES_PER_STEP):
        if read and not call.has_time:
            break
        results += _score_queries(call, queries, request.k, weight)
        read += len(queries)
    if not results:
        raise invalid("queries", "no relevantIds name a memory that a search for that query's user can return")
    off, on, gain = compared(np.array(results), np.ones(len(results)), 0.95)
    with call.replica(EXPERIENCE) as replica:
        is_empty = replica[EXPERIENCE].is_empty
    verdict: Verdict
    if is_empty:
        verdict, explanation = "too_little_data", "No outcome or use has been reported yet, so nothing is learned."
    elif len(results) < _LEAST_QUERIES:
        verdict, explanation = "too_little_data", f"A verdict takes at least {_LEAST_QUERIES} labelled queries."
    else:
        verdict, explanation = _judged(gain, "labelled queries")
    if unanswerable := read - len(results):
        explanation += f" Queries skipped because no search can return any of their relevantIds: {unanswerable}."
    if read < len(request.queries):
        explanation += f" Time ran out after the first {read} queries."
    skipped = len(request.queries) - len(results)
    return Evaluation(
        method="labels", cases=len(results), skipped=skipped, k=request.k,
        off=off, on=on, gain=gain, verdict=verdict, explanation=explanation,
    )  # fmt: skip


def _score_queries(call: Call, queries: Sequence[LabelledQuery], k: int, weight: float) -> list[Array]:
    vectors = embeddings(call.app, [labelled.query for labelled in queries])
    if not vectors and call.app.search_mode != "keywords":
        raise ApiError(503, "EMBEDDER_UNAVAILABLE", "The embedding model did not answer. Try again shortly.")
    places = [call.layout.memories / id_ for labelled in queries for id_ in labelled.relevant_ids]
    memories = {memory.id: memory for memory in Session(call.app.table).get_all(places)}
    results = []
    for labelled in queries:
        selection = Selection(call.now, call.key.agent_id, sees_other_agents=True, user_id=labelled.user_id)
        named = (memories[id_] for id_ in labelled.relevant_ids if id_ in memories)
        if relevant := {memory.id for memory in named if selection.admits(memory) and memory.kind != "procedure"}:
            vector = vectors.get(labelled.query)
            with call.replica(INDEX, EXPERIENCE) as replica:
                begun = replica[INDEX].begin(labelled.query, selection)
                off = replica[INDEX].finish(begun, vector, k).memories
                on = replica[EXPERIENCE].finish(replica[INDEX], begun, vector, weight, k).memories
            results.append(scored((off, on), relevant, k))
    return results


def _past(call: Call) -> Past:
    def vectors(memory_ids: list[str]) -> Array | None:
        with call.replica(INDEX) as replica:
            try:
                return replica[INDEX].vectors(memory_ids)
            except KeyError:  # One of them has since been forgotten or withheld.
                return None

    entries: list[LedgerEntry] = []
    retracted: set[str] = set()
    for _, row in islice(scan(call.app.table, call.layout.ledger, descending=True, page=1000), CAPACITY):
        retracted.update(row.entry.retracts)
        entries.append(row.entry.but(changes={}))
    return Past([entry for entry in reversed(entries) if entry.id not in retracted], call.app.embedder.name, vectors)


def by_replay(replayed: Replayed, k: int) -> Evaluation:
    off, on, gain = compared(replayed.sums, replayed.weights, CONFIDENCE)
    runs = len(replayed.weights)
    verdict, explanation = _judged(gain, "runs")
    if runs < _LEAST_RUNS:
        verdict = "too_little_data"
        explanation = (
            f"A verdict takes about {2 * _LEAST_RUNS} runs that report both usedEntryIds and an outcome for a "
            "search with several results. Labelled queries work too."
        )
    elif not replayed.outcomes_vary:
        verdict = "too_little_data"
        explanation = "These runs all went alike, so they cannot show what helps. Send labelled queries."
    elif replayed.was_on and verdict == "switch_on" and not replayed.predicts_outcomes:
        verdict = "too_little_data"
        explanation = "Agents use what is ranked first, but what was learned does not yet predict how runs go."
    if replayed.was_on:
        explanation += " These runs had the switch on, which flatters it: agents favour what they are shown first."
    return Evaluation(
        method="replay", cases=runs, k=k, off=off, on=on, gain=gain, verdict=verdict, explanation=explanation
    )


def _judged(gain: Gain, unit: str) -> tuple[Verdict, str]:
    change = f"nDCG changes by {gain.mean:+.3f} ({gain.confidence:.0%} interval {gain.low:+.3f} to {gain.high:+.3f})"
    if gain.low > 0:
        return "switch_on", f"Value-aware selection ranks better here: {change}."
    if gain.high < _NEGLIGIBLE_GAIN:
        return "leave_off", f"Value-aware selection does not rank better here: {change}."
    return "too_little_data", f"The difference could be chance: {change}. Try again with more {unit}."
