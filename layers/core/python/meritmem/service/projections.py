"""The three things that an instance works out from the change log and keeps in memory."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from meritmem.domain.ledger import LedgerEntry
from meritmem.domain.memory import Memory
from meritmem.storage.tallies import Tallies

if TYPE_CHECKING:
    from meritmem.search.experience import Experience
    from meritmem.search.index import SearchIndex


class Dumpable(Protocol):
    @property
    def nbytes(self) -> int: ...

    def dump(self) -> bytes: ...


@dataclass(frozen=True)
class Projection[State: Dumpable]:
    name: str
    open: Callable[[bytes | None, str], State]
    """From a snapshot, or empty, for an embedding model."""
    add_entries: Callable[[State, Sequence[LedgerEntry]], None] | None = None
    put_memories: Callable[[State, Sequence[Memory], Sequence[str]], None] | None = None
    """Given the memories as they now are, and the ids of those that are gone."""


def _open_index(data: bytes | None, model: str) -> SearchIndex:
    from meritmem.search.index import SearchIndex  # Functions that do not search never load numpy.

    return SearchIndex(model) if data is None else SearchIndex.load(data, model)


def _update_index(index: SearchIndex, memories: Sequence[Memory], gone: Sequence[str]) -> None:
    index.put(memories)
    index.remove(gone)


def _open_experience(data: bytes | None, model: str) -> Experience:
    from meritmem.search.experience import Experience

    return Experience(model) if data is None else Experience.load(data, model)


def _open_tallies(data: bytes | None, _model: str) -> Tallies:
    return Tallies() if data is None else Tallies.load(data)


INDEX = Projection("index", _open_index, put_memories=_update_index)
EXPERIENCE = Projection("experience", _open_experience, lambda state, entries: state.add(entries))
TALLIES = Projection("tallies", _open_tallies, Tallies.add)
