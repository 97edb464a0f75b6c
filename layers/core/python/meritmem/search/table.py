"""Columns with a row for each memory. Rows are appended, and their order is kept apart from them."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from meritmem.search.arrays import Array, Mask

NO_RUN = 0
_ID_BYTES = 32
_BYTES_PER_ID = 130


class Table:
    def __init__(self) -> None:
        self.size = 0
        """Rows in use, removed ones included."""
        self.order: Array = np.empty(0, np.intp)
        """The rows not removed, by run and then id. Scoring follows it, so arrival order has no effect."""
        self._columns: dict[str, Array] = {}
        self._row_of: dict[bytes, int] = {}

    def __getitem__(self, name: str) -> Array:
        return self._columns[name][: self.size]

    @property
    def nbytes(self) -> int:
        arrays = sum(column.nbytes for column in self._columns.values()) + self.order.nbytes
        return arrays + len(self._row_of) * _BYTES_PER_ID

    def append(self, ids: Sequence[str], runs: Sequence[int], columns: Mapping[str, Array]) -> None:
        """Two-dimensional columns widen as needed, with zeros."""
        names = [name.encode() for name in ids]
        if max(map(len, names)) > _ID_BYTES:
            raise ValueError(f"A memory id has at most {_ID_BYTES} bytes.")
        places = np.array(
            [run.to_bytes(8, signed=True) + name for run, name in zip(runs, names, strict=True)],
            f"S{8 + _ID_BYTES}",
        )
        keys = {"id": np.array(names, f"S{_ID_BYTES}"), "run": np.array(runs, np.int64), "place": places}
        start, end = self.size, self.size + len(ids)
        for name, values in {**columns, **keys}.items():
            column = self._with_room(name, values, end)
            column[(slice(start, end), *map(slice, values.shape[1:]))] = values
        self.size = end
        self._row_of.update(zip(names, range(start, end), strict=True))

        rows = start + places.argsort()
        self.order = np.insert(self.order, self._positions(rows), rows)

    def remove(self, ids: Iterable[str]) -> None:
        rows = [row for name in ids if (row := self._row_of.pop(name.encode(), None)) is not None]
        if rows:
            self.order = np.delete(self.order, self._positions(np.array(rows)))

    def __contains__(self, memory_id: str) -> bool:
        return memory_id.encode() in self._row_of

    def rows_of(self, ids: Iterable[str]) -> list[int]:
        return [self._row_of[name.encode()] for name in ids]

    def compact(self) -> Mask:
        """Drops the removed rows, and says which rows were kept."""
        kept = np.zeros(self.size, bool)
        kept[self.order] = True
        saved = {name: self[name][kept] for name in self._columns}
        self.restore({**saved, "order": (kept.cumsum() - 1)[self.order]})
        return kept

    def save(self) -> dict[str, Array]:
        return {name: self[name] for name in self._columns} | {"order": self.order}

    def restore(self, saved: Mapping[str, Array]) -> None:
        self.order = saved["order"].astype(np.intp)
        self.size, self._columns = len(self.order), {}
        for name, values in saved.items():
            if name != "order":
                self._with_room(name, values, self.size)[: self.size] = values
        self._row_of = dict(zip(self["id"].tolist(), range(self.size), strict=True)) if self.size else {}

    def _positions(self, rows: Array) -> list[int]:
        places = self["place"]
        return [bisect_left(self.order, place, key=places.__getitem__) for place in places[rows]]

    def _with_room(self, name: str, values: Array, rows: int) -> Array:
        old = self._columns.get(name, values[:0])
        width = max(old.shape[1:], values.shape[1:])
        if name not in self._columns or len(old) < rows or width != old.shape[1:]:
            self._columns[name] = np.zeros((rows + rows // 4 + 8, *width), values.dtype)
            self._columns[name][tuple(map(slice, old[:rows].shape))] = old[:rows]
        return self._columns[name]
