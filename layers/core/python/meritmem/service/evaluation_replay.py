"""Replays the ledger: each past search's results are ranked again from what was known when it was made.

Agents favour the first result, so use alone would always speak for the order that they were shown.
Outcomes break that tie. A run that went better than the average marks what it used as relevant, a worse
one marks each of the other results, and each counts by its distance from the average.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from meritmem.domain.ledger import Delivery, LedgerEntry
from meritmem.search.arrays import Array
from meritmem.search.experience import Experience
from meritmem.search.hit import Hit
from meritmem.search.value_calibration import keyword_parts
from meritmem.service.evaluation_scores import margin_of_sum, scored

CONFIDENCE = 0.99
"""Stricter than usual, since people ask again and again as history grows."""
_MOST_SEARCHES = 3000
_REORDERED_WHEN_ON = 0.25


@dataclass(frozen=True)
class Search:
    moment: str
    """Sorts among the ledger's ids."""
    run: str
    delivery: Delivery
    used: frozenset[str]
    score: float


@dataclass(frozen=True)
class Replayed:
    sums: Array
    weights: Array
    """One of each for a run, whose searches share an outcome and so are not independent."""
    outcomes_vary: bool = False
    was_on: bool = False
    predicts_outcomes: bool = False


@dataclass(frozen=True)
class Past:
    entries: list[LedgerEntry]
    """Oldest first, without those that were retracted."""
    model: str
    vectors: Callable[[list[str]], Array | None]
    """Of memories, by id."""


def replay(past: Past, k: int, weight: float, has_time: Callable[[], bool]) -> Replayed:
    searches = sorted(_searches(past.entries), key=lambda search: search.moment)
    # The earlier half only teaches: the question is what the switch does now, not what it did on day one.
    searches = searches[max(len(searches) // 2, len(searches) - _MOST_SEARCHES) :]
    ranked = list(takewhile(lambda _: has_time(), _ranked_again(past, searches, weight)))
    if not ranked:
        return Replayed(np.zeros((0, 2, 3)), np.zeros(0))
    scores = np.array([search.score for search, _, _ in ranked])
    reordered = [it.delivery.relevance != tuple(sorted(it.delivery.relevance, reverse=True)) for it in searches]
    # With the switch on, the failures that it prevented never happened, so only successes can be compared.
    was_on = bool(np.mean(reordered) > _REORDERED_WHEN_ON)
    _, run_numbers = np.unique([search.run for search, _, _ in ranked], return_inverse=True)
    runs = run_numbers.max() + 1
    sums, weights, lifts = np.zeros((runs, 2, 3)), np.zeros(runs), []
    distances = scores - (0 if was_on else scores.mean())
    for run, distance, (search, off, on) in zip(run_numbers, distances, ranked, strict=True):
        unused = [hit.memory_id for hit in off if hit.memory_id not in search.used]
        for memory_id in sorted(search.used) if distance > 0 else unused:
            sums[run] += abs(distance) * scored((off, on), [memory_id], k)
            weights[run] += abs(distance)
        lifts.append(max(hit.score - hit.relevance for hit in on if hit.memory_id in search.used))
    agreement = np.bincount(run_numbers, (scores - scores.mean()) * (np.array(lifts) - np.mean(lifts)))
    predicts = runs > 1 and agreement.sum() > margin_of_sum(agreement, CONFIDENCE)
    return Replayed(sums, weights, bool(np.ptp(scores)), was_on, bool(predicts))


def _searches(entries: list[LedgerEntry]) -> Iterator[Search]:
    """The credited searches of which some results, but not all, were then reported as used."""
    uses: defaultdict[tuple[str | None, str | None], list[LedgerEntry]] = defaultdict(list)
    for entry in entries:
        if entry.kind == "usage":
            uses[entry.run, entry.receipt_id].append(entry)
    for entry in entries:
        if entry.kind == "credit" and entry.delivery and entry.receipt_id and entry.score is not None:
            # A receipt's id ends in a stamp of the same clock that the ledger's ids come from.
            moment = min(entry.receipt_id[-len(entry.id) :], entry.id)
            reports = uses[entry.run, entry.receipt_id] + uses[entry.run, None][-100:]
            named = frozenset(name for report in reports if report.id > moment for name in report.used_ids)
            used = named.intersection(entry.delivery.memory_ids)
            if 0 < len(used) < len(entry.delivery.memory_ids):
                yield Search(moment, entry.run or entry.id, entry.delivery, used, entry.score)


def _ranked_again(past: Past, searches: list[Search], weight: float) -> Iterator[tuple[Search, list[Hit], list[Hit]]]:
    experience, known = Experience(past.model), 0
    for search in searches:
        before = bisect_left(past.entries, search.moment, known, key=lambda entry: entry.id)
        experience.add(past.entries[known:before])
        known, delivery = before, search.delivery
        keywords = keyword_parts(delivery.signals, len(delivery.memory_ids))
        shown = zip(delivery.memory_ids, delivery.relevance, keywords, strict=True)
        hits = [Hit(name, relevance, relevance, {"keywords": words}) for name, relevance, words in shown]
        off = sorted(hits, key=lambda hit: -hit.relevance)
        yield search, off, experience.rerank(off, delivery.query, weight, past.vectors([hit.memory_id for hit in off]))
