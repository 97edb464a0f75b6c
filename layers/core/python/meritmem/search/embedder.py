"""What turns text into vectors. Importing this loads no array library and no model."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

from meritmem.domain.memory import Embedding

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"


class EmbedderUnavailableError(Exception):
    """The model cannot be loaded or reached just now."""


class Embedder(Protocol):
    name: str
    """Recorded with each vector. Vectors of two names are never compared."""

    def embed(self, texts: Sequence[str]) -> list[Embedding]:
        """One vector for each text, in order. Raises `EmbedderUnavailableError`."""

    def load(self) -> bool:
        """Warms up. False if the model is unavailable."""


def warms_up(embedder: Embedder) -> bool:
    try:
        embedder.embed(["ready"])
    except EmbedderUnavailableError:
        return False
    return True


def quantized(model: str, values: ArrayLike) -> Embedding:
    """Keeps the direction, in one signed byte for each dimension."""
    import numpy as np

    exact = np.asarray(values, np.float64)
    return Embedding(model=model, vector=np.rint(exact * (127 / (abs(exact).max() or 1))).astype(np.int8).tobytes())
