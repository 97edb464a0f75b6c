"""Giving memories their vectors: at the write, or by a job if the write could not or did not wait."""

from collections.abc import Sequence

from meritmem.domain.job import Job
from meritmem.domain.memory import Embedding, Memory
from meritmem.search.embedder import EmbedderUnavailableError
from meritmem.service.app import App
from meritmem.service.call import Call
from meritmem.service.projections import INDEX
from meritmem.storage.memories import Memories
from meritmem.storage.work import Work

_BATCH = 64
_OFFLINE_SECONDS = 30


def embeddings(app: App, texts: Sequence[str]) -> dict[str, Embedding]:
    """By text. Empty if the embedder is unavailable: a write or a search goes on without it."""
    distinct = list(dict.fromkeys(texts))
    try:
        return dict(zip(distinct, app.embedder.embed(distinct), strict=True)) if distinct else {}
    except EmbedderUnavailableError:
        return {}


def embed_later(work: Work, seconds: int = 1) -> None:
    work.enqueue_shared("embed", seconds=seconds)


def embed_missing(call: Call, _job: Job) -> bool:
    """Also re-embeds what another model embedded."""
    if call.app.search_mode == "keywords":
        call.app.warm_up()
    if call.app.search_mode == "keywords":
        # A server that started offline has said so. It may stay so for days, which is no fault of this job.
        call.work(lambda work: embed_later(work, _OFFLINE_SECONDS))
        return True
    while call.has_time:
        with call.replica(INDEX) as replica:
            ids = replica[INDEX].ids_without_vector(_BATCH)
        memories = call.session.get_all([call.layout.memories / id_ for id_ in ids])
        vectors = call.app.owed_vectors.of(memories)
        call.work_through(list(zip(memories, vectors, strict=True)), _store)
        call.app.owed_vectors.release(memories)
        if len(ids) < _BATCH:  # What has been written since has a job of its own.
            return True
        call.session.refresh(call.layout.heads)
    return False


def _store(work: Work, embedded: Sequence[tuple[Memory, Embedding]]) -> list[None]:
    shelf = Memories(work)
    work.fetch(work.layout.memories / memory.id for memory, _ in embedded)

    def store_one(pair: tuple[Memory, Embedding]) -> None:
        current = shelf.get(pair[0].id)
        if current and current.text == pair[0].text:
            shelf.save(current.but(embedding=pair[1], owes_vector=False))

    return work.fill(embedded, store_one)
