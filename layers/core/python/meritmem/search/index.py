"""One workspace's search index, held in memory. The caller holds a lock around every call."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from meritmem.domain.memory import Embedding, Memory
from meritmem.domain.selection import Selection
from meritmem.search.arrays import Array, hashed, pack, unpack
from meritmem.search.backdrop import Backdrop
from meritmem.search.filters import OWES_VECTOR, admitted, filter_columns, filter_labels
from meritmem.search.fuse import Ranking
from meritmem.search.hit import Hit
from meritmem.search.meaning import is_comparable, vector_columns
from meritmem.search.pool import Pool, contenders
from meritmem.search.postings import Postings
from meritmem.search.ranked import Ranked
from meritmem.search.table import NO_RUN, Table
from meritmem.search.traits import term_counts, trait_columns
from meritmem.search.visible import Visible
from meritmem.search.wording import Wording

FORMAT = 3
"""Raise it whenever the columns or the terms change: `load` refuses a dump of another format."""
MAX_PROCEDURES = 3
SMALL = 1500
"""Up to this many visible memories, the backdrop of all is worked out during the wait for the query's vector."""
_MAX_NOMINEES = 5


@dataclass(slots=True)
class Found:
    memories: list[Hit]
    procedures: list[Hit]


@dataclass(slots=True)
class Begun:
    text: str
    selection: Selection
    revision: object
    wording: Wording | None
    """None when no memory is visible."""
    everything: Backdrop | None = None


class SearchIndex:
    def __init__(self, model: str) -> None:
        self.model = model
        self._table = Table()
        self._words = Postings("B")
        self._labels = Postings("d")
        self._revision = object()
        """Replaced whenever a row comes, goes or moves."""

    @property
    def nbytes(self) -> int:
        return self._table.nbytes + self._words.nbytes + self._labels.nbytes

    def put(self, memories: Sequence[Memory]) -> None:
        """Inserts or replaces. Of two with the same id, the later one counts."""
        latest = {memory.id: memory for memory in memories}
        self.remove(latest)
        shown = [memory for memory in latest.values() if not memory.is_withheld]
        if not shown:
            return
        for row, memory in enumerate(shown, self._table.size):
            self._words.add(row, term_counts(memory))
            self._labels.add(row, filter_labels(memory))
        columns = filter_columns(shown) | trait_columns(shown) | vector_columns(shown, self.model)
        runs = [hashed(m.run_id) if m.run_id and m.kind != "procedure" else NO_RUN for m in shown]
        self._table.append([memory.id for memory in shown], runs, columns)

    def remove(self, ids: Iterable[str]) -> None:
        self._revision = object()
        self._table.remove(ids)
        if self._table.size > 1.25 * len(self._table.order) + 256:
            self._compact()

    def dump(self) -> bytes:
        """Holds hashes, numbers and memory ids, and nothing of removed memories."""
        if self._table.size > len(self._table.order):
            self._compact()
        stamp = {"index.stamp": np.array([FORMAT, hashed(self.model)], np.int64)}
        return pack(stamp | self._table.save() | self._words.save("words") | self._labels.save("labels"))

    @classmethod
    def load(cls, data: bytes, model: str) -> Self:
        """Raises `ValueError` for a dump that is cut short or of another format: rebuild the index then."""
        saved = unpack(data)
        version, saved_model = saved["index.stamp"].tolist()
        if version != FORMAT:
            raise ValueError(f"The saved index has format {version}, and this version reads {FORMAT}.")
        columns = {name: array for name, array in saved.items() if "." not in name}
        if saved_model != hashed(model) and "vector" in columns:
            columns |= {"vector": columns["vector"][:, :0], "norm": np.zeros_like(columns["norm"])}
        index = cls(model)
        index._table.restore(columns)
        index._words.restore("words", saved)
        index._labels.restore("labels", saved)
        return index

    def ids_without_vector(self, limit: int) -> list[str]:
        """Memories whose rows hold no vector of this index's model, oldest first."""
        rows = self._table.order
        if not len(rows):
            return []
        lacks = self._table["norm"] == 0
        lacks[self._labels.find([OWES_VECTOR])[0]] = True
        ids = self._table["id"][rows[lacks[rows]]]
        return [name.decode() for name in np.sort(ids)[:limit].tolist()]

    def labelled(self, labels: Mapping[str, str]) -> Array:
        """The ids, as bytes and oldest first, of the memories that have this tag, kind and agent."""
        rows = self._table.order
        for name, value in labels.items():
            rows = rows[np.isin(rows, self._labels.find([hashed(name, value)])[0], kind="table")]
        return np.sort(self._table["id"][np.sort(rows)], kind="stable") if len(rows) else np.zeros(0, "S1")

    def vectors(self, ids: Sequence[str]) -> Array:
        """A row of signed bytes for each of these hits' ids. A memory with no vector has zeros."""
        return self._table["vector"][self._table.rows_of(ids)] if ids else np.zeros((0, 0), np.int8)

    def begin(self, text: str, selection: Selection) -> Begun:
        """As much of a search as needs no vector."""
        rows, today = self._admitted(selection), (selection.as_of or selection.now).date()
        wording = Wording(Visible(self._table, rows), self._words, text, today) if len(rows) else None
        begun = Begun(text, selection, self._revision, wording)
        if wording and len(rows) <= SMALL:
            begun.everything = Backdrop(wording, Pool(wording.visible, np.arange(len(rows))))
        return begun

    def finish(self, begun: Begun, vector: Embedding | None, count: int) -> Found:
        memories, procedures = self.leading(begun, vector, count)
        return Found(memories.hits(), procedures)

    def leading(
        self, begun: Begun, vector: Embedding | None, count: int, nominees: Sequence[str] = ()
    ) -> tuple[Ranked, list[Hit]]:
        """Memories, and procedures. If the index has changed since `begin`, that part is done again.

        Nominees follow the best `count`, if they are visible and as related as any result must be.
        """
        if begun.revision is not self._revision:
            begun = self.begin(begun.text, begun.selection)
        if (wording := begun.wording) is None:
            return Ranked.of([]), []
        usable = vector if is_comparable(begun.text, vector, self.model, self._table["vector"].shape[1]) else None
        rows = self._table.rows_of(filter(self._table.__contains__, nominees))
        positions = [at for row in rows if (at := wording.visible.position_of[row]) >= 0][:_MAX_NOMINEES]
        ranking = Ranking(wording, begun.everything, usable, count, np.array(positions, np.intp))
        procedures = ranking.best(MAX_PROCEDURES, procedures=True).hits() if len(wording.procedures) else []
        return ranking.best(count, procedures=False), procedures

    def search(self, text: str, vector: Embedding | None, selection: Selection, count: int) -> Found:
        """The best `count` memories and the best procedures, without those that are clearly unrelated."""
        return self.finish(self.begin(text, selection), vector, count)

    def recent(self, selection: Selection, count: int) -> Found:
        """Trusted memories first, then the newest. With no query, nothing has a score."""
        rows = self._admitted(selection)
        if not len(rows):
            return Found([], [])
        is_procedure = self._table["procedure"][rows]
        return Found(self._newest(rows[~is_procedure], count), self._newest(rows[is_procedure], MAX_PROCEDURES))

    def _newest(self, rows: Array, count: int) -> list[Hit]:
        rank = self._table["time"][rows] + (self._table["trusted"][rows].astype(np.int64) << 60)
        leading = contenders(rank, count)
        rows, rank = rows[leading], rank[leading]
        ids = self._table["id"][rows]
        return [Hit(name.decode(), 0.0, 0.0, {}) for name in ids[np.lexsort((ids, rank))[::-1][:count]]]

    def _admitted(self, selection: Selection) -> Array:
        rows = self._table.order
        return rows[admitted(self._table, self._labels, selection)[rows]] if len(rows) else rows

    def _compact(self) -> None:
        self._revision = object()
        kept = self._table.compact()
        self._words.keep(kept)
        self._labels.keep(kept)
