"""The latest reports of a workspace. What it holds depends on which entries came, never on their order."""

import io
import sys
from bisect import insort
from collections.abc import Iterable
from itertools import chain, islice, repeat
from typing import NamedTuple

import numpy as np
from pydantic_core import from_json, to_json

from meritmem.domain.ledger import LedgerEntry
from meritmem.search.arrays import pack, unpack

CAPACITY = 16_000
REPORTS_OF_A_RUN = 64
"""Bounds the work for a caller that sends one run id forever."""
_FORMAT = 1


class Report(NamedTuple):
    """The part of a ledger entry that learning reads."""

    id: str
    run: str
    receipt: str | None
    time: float
    score: float | None
    delivered: tuple[str, ...]
    used: tuple[str, ...]
    query: bytes
    """Empty when there is no vector of the right model."""
    signals: bytes


def report_of(entry: LedgerEntry, model: str) -> Report | None:
    delivery = entry.delivery if entry.kind == "credit" else None
    delivered = tuple(dict.fromkeys(delivery.memory_ids)) if delivery else ()
    score = entry.score if entry.kind == "credit" else None
    if not (entry.used_ids if entry.kind in ("usage", "rating") else delivered and score is not None):
        return None
    query = delivery.query.vector if delivery and delivery.query and delivery.query.model == model else b""
    signals = delivery.signals if delivery and query else b""
    # However often one key rates a memory, that is one opinion.
    run = entry.run or ":".join((entry.key_id, *entry.used_ids))
    names = tuple(map(sys.intern, delivered)), tuple(map(sys.intern, () if delivery else entry.used_ids))
    return Report(entry.id, run, entry.receipt_id, entry.at.timestamp(), score, *names, query, signals)


class Window:
    def __init__(self, capacity: int) -> None:
        self.changed_runs: set[str] = set()
        self.nbytes = 0
        self.capacity = capacity
        self._ids: list[str] = []
        self._reports: dict[str, Report | None] = {}
        """A retracted entry keeps its place, as None, so that a late copy of it cannot get in."""
        self.runs: dict[str, list[str]] = {}

    def put(self, report: Report) -> None:
        if report.id not in self._reports:
            self._enter(report.id, report)
        elif (held := self._reports[report.id]) and held.query and not report.query:
            self._unlink(report.id)
            self._link(report)

    def retract(self, entry_id: str) -> None:
        if entry_id in self._reports:
            self._unlink(entry_id)
        else:
            self._enter(entry_id, None)

    def reports_of(self, run: str) -> list[Report]:
        """Oldest first."""
        latest = self.runs.get(run, [])[-REPORTS_OF_A_RUN:]
        return [report for entry_id in latest if (report := self._reports[entry_id])]

    def dump(self, model: str) -> bytes:
        """In columns, with each memory's id written once."""
        reports = [report for entry_id in self._ids if (report := self._reports[entry_id])]
        retracted = [entry_id for entry_id in self._ids if not self._reports[entry_id]]
        *plain, delivered, used, queries, signals = list(zip(*reports, strict=True)) or [()] * len(Report._fields)
        mentions = list(chain.from_iterable(delivered + used))
        numbers = {name: number for number, name in enumerate(dict.fromkeys(mentions))}
        return pack(
            {
                "text": np.frombuffer(to_json([_FORMAT, model, list(numbers), plain, retracted]), np.uint8),
                "sizes": np.array([[*map(len, column)] for column in (delivered, used, queries)], np.int32),
                "mentions": np.fromiter(map(numbers.__getitem__, mentions), np.int32),
                "queries": np.frombuffer(b"".join(queries), np.uint8),
                "signal sizes": np.array([*map(len, signals)], np.int32),
                "signals": np.frombuffer(b"".join(signals), np.uint8),
            }
        )

    def restore(self, data: bytes, model: str) -> None:
        saved = unpack(data)
        version, *content = from_json(saved["text"].tobytes())
        if version != _FORMAT:
            raise ValueError(f"The saved experience has format {version}, and this version reads {_FORMAT}.")
        saved_model, names, plain, retracted = content
        mentions = map(names.__getitem__, saved["mentions"].tolist())
        *id_counts, widths = saved["sizes"].tolist()
        delivered, used = ([tuple(islice(mentions, count)) for count in counts] for counts in id_counts)
        queries = map(io.BytesIO(saved["queries"].tobytes() if saved_model == model else b"").read, widths)
        # A snapshot from 0.1.0 has no signals, and nor have the entries that it was made from.
        signals: Iterable[bytes] = repeat(b"")
        if "signals" in saved and saved_model == model:
            signals = map(io.BytesIO(saved["signals"].tobytes()).read, saved["signal sizes"].tolist())
        for report in map(Report, *plain, delivered, used, queries, signals, strict=False):
            self._enter(report.id, report)
        for entry_id in retracted:
            self.retract(entry_id)

    def _enter(self, entry_id: str, report: Report | None) -> None:
        insort(self._ids, entry_id)
        self._reports[entry_id] = None
        if report:
            self._link(report)
        if len(self._ids) > self.capacity:
            oldest = self._ids.pop(0)
            self._unlink(oldest)
            del self._reports[oldest]

    def _link(self, report: Report) -> None:
        self._reports[report.id] = report
        insort(self.runs.setdefault(report.run, []), report.id)
        self.changed_runs.add(report.run)
        self.nbytes += _size(report)

    def _unlink(self, entry_id: str) -> None:
        if report := self._reports[entry_id]:
            self._reports[entry_id] = None
            self.runs[report.run].remove(entry_id)
            if not self.runs[report.run]:
                del self.runs[report.run]
            self.changed_runs.add(report.run)
            self.nbytes -= _size(report)


def _size(report: Report) -> int:
    return 790 + len(report.query) + len(report.signals) + 8 * (len(report.delivered) + len(report.used))
