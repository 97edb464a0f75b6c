"""The vectors of memories whose write did not wait for the model."""

import threading
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from cachetools import FIFOCache

from meritmem.domain.memory import Embedding, Memory
from meritmem.domain.record import digest
from meritmem.search.embedder import Embedder, EmbedderUnavailableError

_MAX_QUEUED = 8
"""A search may have to wait for these, so past it a write embeds its own texts."""
_MAX_KEPT = 2048


class OwedVectors:
    """Works them out in the background, and keeps them until the embed job has stored them.

    This is only a cache: a process that lacks one, as after a crash, embeds the text when it meets the memory.
    """

    def __init__(self, embedder: Embedder) -> None:
        self.model = embedder.name
        self._embedder = embedder
        self._thread = ThreadPoolExecutor(1, "meritmem-embed")
        self._lock = threading.Lock()
        self._queued: list[Future[list[Embedding]]] = []
        self._kept: FIFOCache[str, Future[list[Embedding]]] = FIFOCache(_MAX_KEPT)

    def start(self, texts: Sequence[str]) -> bool:
        """False if there is no room for them."""
        with self._lock:
            self._queued = [future for future in self._queued if not future.done()]
            if len(self._queued) + len(texts) > _MAX_QUEUED:
                return False
            for text in texts:
                self._kept[digest(text)] = future = self._thread.submit(self._embedder.embed, [text])
                self._queued.append(future)
        return True

    def supplied(self, memories: list[Memory]) -> list[Memory]:
        """The same memories, those that are owed a vector with it. Without the model, keywords find them."""
        if owed := [memory for memory in memories if memory.owes_vector and not memory.is_withheld]:
            with suppress(EmbedderUnavailableError):
                vectors = dict(zip((it.id for it in owed), self.of(owed), strict=True))
                return [it.but(embedding=vectors[it.id]) if it.id in vectors else it for it in memories]
        return memories

    def of(self, memories: Sequence[Memory]) -> list[Embedding]:
        """Raises `EmbedderUnavailableError`."""
        with self._lock:
            futures = [self._kept.get(digest(memory.text)) for memory in memories]
        vectors = [future.result()[0] if future and not future.exception() else None for future in futures]
        missing = [memory.text for memory, vector in zip(memories, vectors, strict=True) if vector is None]
        fresh = iter(self._embedder.embed(missing) if missing else ())
        return [vector or next(fresh) for vector in vectors]

    def release(self, memories: Sequence[Memory]) -> None:
        with self._lock:
            for memory in memories:
                self._kept.pop(digest(memory.text), None)
