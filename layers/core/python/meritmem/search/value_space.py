"""Past queries in time order, compared after taking out what they all have in common.

Vectors are kept as small integers, whose products are exact: no result depends on the order of arrival.
"""

import zlib
from array import array
from bisect import bisect_left, insort

import numpy as np
import simsimd

from meritmem.search.arrays import Array

_LENGTH = 127
_SAMPLE = 2048
_PRIOR_QUERIES = 32
_HALF_MATURE = 120
_RIDGE = 3.0
_LEAST_STRIDE, _MOST_STRIDE = 32, 512


def directions(vectors: Array) -> Array:
    """Each row at length 1. Zeros stay zeros."""
    if vectors.dtype == np.int8:
        vectors = vectors.astype(np.float32)
    return np.asarray(vectors / np.sqrt(np.vecdot(vectors, vectors) + 1e-12)[..., None])


def _whole(vectors: Array) -> Array:
    return np.asarray(np.rint(directions(vectors) * _LENGTH))


class QuerySpace:
    def __init__(self) -> None:
        self.ids: list[str] = []
        self.row_of: dict[str, int] = {}
        self.centre: Array = np.zeros(0, np.float32)
        """The mean query."""
        self.maturity = 0.0
        """Nears 1 as enough different queries are seen to tell their shared wording from their subject."""
        self.order = array("q")
        """The row of each of `ids`."""
        self._free: list[int] = []
        self._queries: list[bytes] = []
        self._has_changed = False
        self._fresh: set[int] = set()
        self._white: Array = np.zeros((0, 0), np.int8)
        self._whitener: Array | None = None
        self._milestones: list[str] = []
        self._fitted: tuple[str, str] | None = None
        """The first and last id of the sample that the whitener came from."""

    @property
    def nbytes(self) -> int:
        return self._white.nbytes + 4 * self.centre.size**2 + 150 * len(self._queries)

    def put(self, query_id: str, query: bytes) -> None:
        if query_id in self.row_of:
            if self._queries[self.row_of[query_id]] == query:
                return
            self.remove(query_id)
        if not self._free:
            self._free.append(len(self._queries))
            self._queries.append(b"")
        row = self.row_of[query_id] = self._free.pop()
        at = bisect_left(self.ids, query_id)
        self.ids.insert(at, query_id)
        self.order.insert(at, row)
        self._queries[row] = query
        self._fresh.add(row)
        if is_milestone(query_id, _LEAST_STRIDE):
            insort(self._milestones, query_id)
        self._touch(query_id)

    def remove(self, query_id: str) -> None:
        at, row = bisect_left(self.ids, query_id), self.row_of.pop(query_id)
        del self.ids[at], self.order[at]
        self._queries[row] = b""
        self._free.append(row)
        if is_milestone(query_id, _LEAST_STRIDE):
            self._milestones.remove(query_id)
        self._touch(query_id)

    def similarities(self, query: Array) -> Array:
        """For each row, its cosine with the query."""
        if not len(query):
            return np.zeros(len(self._queries))
        self.refresh(len(query))
        products = simsimd.dot(self._white[: len(self._queries)], self._whitened(query))
        return np.asarray(products, np.float64).reshape(-1) / _LENGTH**2

    def mutual(self, rows: Array) -> Array:
        """The cosines of these rows with each other."""
        vectors = self._white.take(rows, axis=0).astype(np.float32)
        return np.asarray(vectors @ vectors.T / np.float32(_LENGTH**2))

    def refresh(self, width: int) -> None:
        if not self._has_changed and len(self.centre) == width:
            return
        # The sample ends at a milestone, which moves seldom and is the same on every instance.
        stride = min(max(2 ** len(self.ids).bit_length() // 8, _LEAST_STRIDE), _MOST_STRIDE)
        last = next((it for it in reversed(self._milestones) if is_milestone(it, stride)), "")
        if not self._fitted or self._fitted[1] != last or len(self.centre) != width:
            end = bisect_left(self.ids, last)
            start = max(end - _SAMPLE, 0)
            self._fit(as_matrix([*dict.fromkeys(self._queries[row] for row in self.order[start:end])], width))
            self._fitted = self.ids[start] if start else "", last
            self._white, self._fresh = np.zeros((0, width), np.int8), set(self.order)
        if len(self._white) < len(self._queries):
            room = len(self._queries) * 5 // 4 + 8 - len(self._white)
            self._white = np.pad(self._white, ((0, room), (0, 0)))
        fresh, self._fresh, self._has_changed = list(self._fresh), set(), False
        for start in range(0, len(fresh), 1024):
            rows = fresh[start : start + 1024]
            self._white[rows] = self._whitened(as_matrix([self._queries[row] for row in rows], width))

    def _touch(self, query_id: str) -> None:
        self._has_changed = True
        if self._fitted and self._fitted[0] <= query_id <= self._fitted[1]:
            self._fitted = None

    def _fit(self, sample: Array) -> None:
        sample = _whole(sample[sample.any(axis=1)]).astype(np.float64)
        count, width = sample.shape
        if count < _PRIOR_QUERIES:
            self.maturity, self.centre, self._whitener = 0.0, np.zeros(width, np.float32), None
            return
        mean = sample.sum(axis=0) / (count + _PRIOR_QUERIES)
        self.maturity, self.centre = count / (count + _HALF_MATURE), (mean / _LENGTH).astype(np.float32)
        spread = sample.T @ sample / count - np.outer(mean, mean)
        ridge = _RIDGE * (1 + width / count) * np.trace(spread) / width
        whitener = np.linalg.inv(np.linalg.cholesky(spread / ridge + np.eye(width))).T
        self._whitener = np.rint(whitener * 8192).astype(np.float32)

    def _whitened(self, queries: Array) -> Array:
        if self._whitener is None:
            return _whole(queries).astype(np.int8)
        centred = np.rint((directions(queries) - self.centre) * 512) * queries.any(axis=-1, keepdims=True)
        return _whole((centred @ self._whitener).astype(np.float64)).astype(np.int8)


def as_matrix(queries: list[bytes], width: int) -> Array:
    """A query with no vector gets zeros."""
    joined = b"".join(query if len(query) == width else bytes(width) for query in queries)
    return np.frombuffer(joined, np.int8).reshape(len(queries), width)


def is_milestone(query_id: str, stride: int) -> bool:
    return zlib.crc32(query_id.encode()) % stride == 0
