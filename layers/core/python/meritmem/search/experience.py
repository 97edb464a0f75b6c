"""Ranking that learns from the ledger. The caller holds a lock around every call."""

from collections.abc import Iterable
from typing import Self

import numpy as np

from meritmem.domain.learning import TrackRecord
from meritmem.domain.ledger import LedgerEntry
from meritmem.domain.memory import Embedding
from meritmem.search import value
from meritmem.search.arrays import Array
from meritmem.search.experience_episodes import episodes_of
from meritmem.search.experience_history import History
from meritmem.search.experience_window import CAPACITY, Window, report_of
from meritmem.search.hit import Hit
from meritmem.search.index import Begun, Found, SearchIndex
from meritmem.search.ranked import Ranked
from meritmem.search.value_precedents import Precedents
from meritmem.search.value_record import track_record

__all__ = ["Experience", "TrackRecord"]

POOL = 50
"""How many of the text's best a learned value may choose among."""


class Experience:
    """Every answer depends only on the set of entries added, so a cold instance ranks as a warm one does."""

    def __init__(self, model: str, capacity: int = CAPACITY) -> None:
        self.model = model
        self._window = Window(capacity)
        self._history: History | None = None
        """Worked out when first asked for, so a workspace with the switch off never pays for it."""

    @property
    def nbytes(self) -> int:
        return self._window.nbytes + (self._history.nbytes if self._history else 0)

    @property
    def is_empty(self) -> bool:
        return not self._window.runs

    def add(self, entries: Iterable[LedgerEntry]) -> None:
        window = self._window
        for entry in entries:
            if entry.kind == "retraction":
                for entry_id in entry.retracts:
                    window.retract(entry_id)
            elif report := report_of(entry, self.model):
                window.put(report)
            if self._history is None or len(window.changed_runs) > window.capacity:
                self._history = None
                window.changed_runs.clear()

    def dump(self) -> bytes:
        """Holds ids, scores and query vectors, and no text."""
        return self._window.dump(self.model)

    @classmethod
    def load(cls, data: bytes, model: str, capacity: int = CAPACITY) -> Self:
        """Raises `ValueError` for a dump that is cut short or of another format."""
        experience = cls(model, capacity)
        experience._window.restore(data, model)
        return experience

    def prepare(self) -> None:
        """Does now what the next search would have to do first."""
        if (history := self._current()).relied_on:
            history.prepare()

    def finish(self, index: SearchIndex, begun: Begun, query: Embedding | None, weight: float, count: int) -> Found:
        """Finishes a search in value-aware order."""
        precedents = self._precedents(query, weight)
        if precedents is None:
            return index.finish(begun, query, count)
        candidates, procedures = index.leading(begun, query, POOL, precedents.nominees())
        return Found(value.reordered(precedents, candidates, weight, count), procedures)

    def rerank(self, hits: list[Hit], query: Embedding | None, weight: float, vectors: Array | None) -> list[Hit]:
        """These hits, best first. Without `vectors`, a row for each, near-twins share nothing."""
        precedents = self._precedents(query, weight)
        return value.reordered(precedents, Ranked.of(hits, vectors), weight, len(hits)) if precedents else hits

    def record(self, memory_id: str) -> TrackRecord:
        return track_record(self._current(), memory_id)

    def latest_scores(self, memory_id: str, count: int) -> list[tuple[float, float]]:
        """The Unix time and the score of each of the latest runs that received the memory, newest first."""
        history = self._current()
        episodes = (history.episodes[it] for it in history.received.get(memory_id, [])[: -count - 1 : -1])
        return [(episode.time, episode.score) for episode in episodes]

    def ranked_by_lift(self, count: int, *, worst: bool) -> list[tuple[str, TrackRecord]]:
        """Memories whose lift is below zero, or above it, the surest first."""
        history, sign = self._current(), -1 if worst else 1
        records = ((name, track_record(history, name)) for name in sorted(history.relied_on))
        chosen = [(name, record) for name, record in records if sign * record.lift > 0]
        return sorted(chosen, key=lambda pair: -sign * pair[1].lift / (pair[1].lift_high - pair[1].lift_low))[:count]

    def _precedents(self, query: Embedding | None, weight: float) -> Precedents | None:
        """None when they could not change the order."""
        if not weight or not (history := self._current()).relied_on:
            return None
        vector = query.vector if query and query.model == self.model else b""
        return Precedents(history, np.frombuffer(vector, np.int8))

    def _current(self) -> History:
        window = self._window
        runs: Iterable[str] = window.changed_runs
        if self._history is None:
            self._history, runs = History(), window.runs
        for run in runs:
            self._history.replace(run, episodes_of(window.reports_of(run)))
        window.changed_runs.clear()
        return self._history
