"""Embedding a search's query, while the rest of the search begins where that is safe."""

from collections.abc import Callable
from contextlib import suppress

from meritmem.contract.errors import ApiError
from meritmem.domain.memory import Embedding
from meritmem.meanwhile import Meanwhile
from meritmem.search.embedder import DEFAULT_MODEL
from meritmem.service.app import App
from meritmem.service.embedding import embeddings

type Rest[Answer] = Callable[[Embedding | None], Answer]
"""What is left of a search once the query's vector is there."""


def searched[Answer](
    app: App, key_hash: str, read_query: Callable[[], str], begin: Callable[[], Rest[Answer]]
) -> Answer:
    """`begin` checks the key, the fields and the quota.

    The model runs alongside it only for a key whose last call here was accepted, and never if the model is remote:
    that costs money, and sends the text away.
    """

    def embedded() -> Embedding | None:
        query = read_query()
        return embeddings(app, [query]).get(query) if query else None

    if key_hash not in app.last_workspaces or app.embedder.name != DEFAULT_MODEL:
        return begin()(embedded())
    vector = None
    with Meanwhile(begin) as begun, suppress(ApiError):  # `begin` meets a bad field too, after checking the key.
        vector = embedded()
    try:
        rest = begun.result()
    except ApiError:
        app.last_workspaces.pop(key_hash, None)
        raise
    return rest(vector)
