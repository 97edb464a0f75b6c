"""What the use cases are given: the stores, the clock, the models, and this process's caches."""

from dataclasses import dataclass, field
from typing import Literal, Protocol

from meritmem.domain.claims import Claim
from meritmem.search.embedder import Embedder
from meritmem.service.owed_vectors import OwedVectors
from meritmem.service.replicas import Replicas
from meritmem.storage.blobs import Blobs
from meritmem.storage.clock import Clock
from meritmem.storage.table import Table


class ExtractorUnavailableError(Exception):
    """The model failed or was too slow."""


class Extractor(Protocol):
    def extract(self, user_message: str, assistant_response: str, *, patient: bool) -> list[Claim]:
        """Raises `ExtractorUnavailableError`. A background job is patient; a waiting caller is not."""


@dataclass
class App:
    table: Table
    blobs: Blobs
    embedder: Embedder
    extractor: Extractor | None = None
    """None uses the built-in rules."""
    clock: Clock = field(default_factory=Clock)
    cache_bytes: int = 768 * 2**20
    embeds_after_replying: bool = False
    """For a process that runs on between calls, as Lambda's does not, and has the model in it."""
    search_mode: Literal["hybrid", "keywords"] | None = field(init=False, default=None)
    """Known once `warm_up` has run."""
    owed_vectors: OwedVectors = field(init=False)
    replicas: Replicas = field(init=False)
    last_workspaces: dict[str, str] = field(init=False, default_factory=dict)
    """By the hash of each key accepted lately. Only a guess, which lets both be read in one round trip."""

    def __post_init__(self) -> None:
        self.owed_vectors = OwedVectors(self.embedder)
        self.replicas = Replicas(self.table, self.blobs, self.owed_vectors, self.cache_bytes)

    def warm_up(self) -> None:
        self.search_mode = "hybrid" if self.embedder.load() else "keywords"
