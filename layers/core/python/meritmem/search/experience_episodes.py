"""What one run's reports say about the memories that it received."""

from collections.abc import Sequence
from typing import NamedTuple

from meritmem.search.experience_window import Report
from meritmem.search.value_calibration import pick_of


class Reliance(NamedTuple):
    """A way of knowing that a run leaned on a memory. A pair is for a failed run and for a successful one."""

    vote: tuple[float, float]
    """How strongly it says that the memory fits such a query."""
    certainty: tuple[float, float]
    """How much it says about the query at all."""
    trial: float
    """How far the outcome is the memory's doing."""


CHOSEN = Reliance(vote=(0.9, 1.0), certainty=(1.0, 1.0), trial=1.0)
"""Used in preference to a result above it."""
USED = Reliance(vote=(0.35, 0.6), certainty=(0.25, 0.5), trial=0.75)
"""Used with nothing passed over. Agents take the first result by default, so it says less."""
ASSUMED = Reliance(vote=(0.12, 0.45), certainty=(0.3, 0.45), trial=0.55)
"""The first result of a search with no usage report."""
VOUCHED = Reliance(vote=(0.3, 0.3), certainty=(1.0, 1.0), trial=0.25)
"""Used or rated good, with no outcome and so no query. It counts as a small success."""


class Episode(NamedTuple):
    """One credited search. A memory that a run received twice belongs to only one of its episodes."""

    id: str
    time: float
    score: float
    query: bytes
    received: tuple[str, ...]
    passed_over: tuple[str, ...]
    relied_on: dict[str, Reliance]
    votes: dict[str, float]
    certainty: float
    pick: bytes
    """When one result was used, how it stood among its rivals."""


def episodes_of(reports: Sequence[Report]) -> list[Episode]:
    """From one run's reports, oldest first."""
    uses = {memory_id: report for report in reports for memory_id in report.used}
    credits = [report for report in reports if report.delivered]
    homes = _homes(credits, uses)
    episodes = []
    for report in reports:
        if report.delivered:
            relied_on, passed_over = _reliance(report.delivered, uses)
            received = tuple(name for name in report.delivered if homes[name] is report)
            relied_on = {name: how for name, how in relied_on.items() if homes[name] is report}
            episodes.append(_episode(report, received, passed_over, relied_on))
        elif left := [name for name in report.used if name not in homes and uses[name] is report]:
            episodes.append(_episode(report, (), (), dict.fromkeys(left, VOUCHED)))
    return episodes


def _homes(credits: list[Report], uses: dict[str, Report]) -> dict[str, Report]:
    """For each memory, the search whose receipt the usage report named or else where it ranked best."""
    if len(credits) == 1:
        return dict.fromkeys(credits[0].delivered, credits[0])
    claims = sorted(
        (name in uses and uses[name].receipt == credit.receipt, -rank, number, name)
        for number, credit in enumerate(credits)
        for rank, name in enumerate(credit.delivered)
    )
    return {name: credits[number] for _, _, number, name in claims}


def _reliance(delivered: tuple[str, ...], uses: dict[str, Report]) -> tuple[dict[str, Reliance], tuple[str, ...]]:
    ranks = [rank for rank, name in enumerate(delivered) if name in uses]
    if not ranks:
        return {delivered[0]: ASSUMED}, ()
    relied_on = {delivered[rank]: CHOSEN if rank > count else USED for count, rank in enumerate(ranks)}
    return relied_on, tuple(name for name in delivered[: ranks[-1]] if name not in uses)


def _episode(
    report: Report, received: tuple[str, ...], passed_over: tuple[str, ...], relied_on: dict[str, Reliance]
) -> Episode:
    score = 1.0 if report.score is None else report.score
    votes = {name: _at(score, how.vote) for name, how in relied_on.items()}
    certainty = max((_at(score, how.certainty) for how in relied_on.values()), default=0.0)
    ranks = [report.delivered.index(name) for name, how in relied_on.items() if how in (CHOSEN, USED)]
    pick = pick_of(report.signals, len(report.delivered), ranks[0]) if len(ranks) == len(relied_on) == 1 else b""
    return Episode(
        report.id, report.time, score, report.query, received, passed_over, relied_on, votes, certainty, pick
    )


def _at(score: float, pair: tuple[float, float]) -> float:
    return pair[0] + (pair[1] - pair[0]) * score
