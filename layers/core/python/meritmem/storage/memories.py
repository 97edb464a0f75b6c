"""Saving a memory, with every row that leads to it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

from meritmem.domain.history import Event, HistoryPage
from meritmem.domain.memory import Memory
from meritmem.domain.record import Record, digest
from meritmem.domain.statements import fingerprint, frames
from meritmem.storage.layout import Layout, Place
from meritmem.storage.records import Link, Lookup
from meritmem.storage.work import Work

_RARE_STATES = ("rejected", "superseded", "expired")
_PER_OWNER = {"text": 8, "slot": 16, "frame": 8}
_PER_LOOKUP = 128
_OPEN = ""
_LINK, _NO_LOOKUP = Link(), Lookup()


class Memories:
    """The repository that reconciling reads: twins, slot mates and rivals, each found with no scan."""

    def __init__(self, work: Work) -> None:
        self._work = work
        self._layout = work.layout

    def get(self, memory_id: str) -> Memory | None:
        return self._work.get(self._layout.memories / memory_id)

    def read_ahead(self, drafts: Sequence[Memory], *along: Place[Record]) -> None:
        """Two round trips for all that reconciling these will read."""
        self._work.fetch([*(self._layout.lookups / name for draft in drafts for name in _lookup_names(draft)), *along])
        ids = [id_ for draft in drafts for name in _lookup_names(draft) for id_ in self._ids(name, draft)]
        self._work.fetch(self._layout.memories / id_ for id_ in (*ids, *_named(drafts)))

    def twins(self, memory: Memory) -> list[Memory]:
        return self._sharing("text", memory)

    def slot_mates(self, memory: Memory) -> list[Memory]:
        return self._sharing("slot", memory)

    def rivals(self, memory: Memory) -> list[Memory]:
        return self._sharing("frame", memory)

    def was_delivered(self, memory_id: str, agent_id: str) -> bool:
        return self._work.get(self._layout.deliveries(memory_id) / digest(agent_id)) is not None

    def add(self, memory: Memory) -> None:
        """For a memory whose id is new, so that nothing need be read."""
        self._replace(None, memory)

    def save(self, memory: Memory) -> None:
        before = self.get(memory.id)
        if before != memory:
            self._replace(before, memory)

    def remove(self, memory: Memory) -> None:
        self._replace(memory, None)

    def note(self, memory_id: str, event: Event) -> None:
        self._work.put(self._layout.history(memory_id) / self._work.clock.new_id(), HistoryPage(events=(event,)))

    def _sharing(self, sort: str, memory: Memory) -> list[Memory]:
        names = [name for name in _lookup_names(memory) if name.startswith(sort)]
        ids = sorted({id_ for name in names for id_ in self._ids(name, memory)})
        return self._work.get_all([self._layout.memories / id_ for id_ in ids])

    def _ids(self, name: str, memory: Memory) -> list[str]:
        """Other agents' private memories matter only as twins, which may corroborate."""
        lookup = self._work.get(self._layout.lookups / name)
        wanted = (_OPEN, _owner_digest(memory.agent_id))
        return [
            id_
            for id_, owner in (lookup.owners.items() if lookup else ())
            if id_ != memory.id and (owner in wanted or name.startswith("text"))
        ]

    def _replace(self, before: Memory | None, after: Memory | None) -> None:
        work, memory = self._work, after or before
        assert memory is not None
        if after:
            work.put(self._layout.memories / memory.id, after)
        else:
            work.delete(self._layout.memories / memory.id)
        old_links, new_links = _links(self._layout, before), _links(self._layout, after)
        for place in old_links - new_links:
            work.delete(place)
        for place in new_links - old_links:
            work.put(place, _LINK)
        self._update_lookups(memory.id, _lookup_owners(before), _lookup_owners(after))
        work.effects.memory_ids += (memory.id,)
        work.effects.totals.update(_totals(after))
        work.effects.totals.subtract(_totals(before))
        is_open_ended = after is None or after.state not in ("pending", "active")
        if memory.valid_until and not is_open_ended and (not before or before.valid_until != memory.valid_until):
            work.enqueue("expire", memory.id, max(memory.valid_until, work.now) - work.now)

    def _update_lookups(self, memory_id: str, before: dict[str, str], after: dict[str, str]) -> None:
        changed = [name for name in before | after if before.get(name) != after.get(name)]
        self._work.fetch(self._layout.lookups / name for name in changed)
        for name in changed:
            place = self._layout.lookups / name
            owners = dict((self._work.get(place) or _NO_LOOKUP).owners)
            owners.pop(memory_id, None)
            if name in after:
                owners = _trimmed(owners | {memory_id: after[name]}, _PER_OWNER[name.partition("#")[0]])
            if owners:
                self._work.put(place, Lookup(owners=owners))
            else:
                self._work.delete(place)


def _named(drafts: Iterable[Memory]) -> list[str]:
    return [id_ for draft in drafts for id_ in draft.replaces]


def _owner(memory: Memory) -> str | None:
    return memory.agent_id if memory.visibility == "private_agent" or memory.is_withheld else None


@lru_cache(maxsize=256)
def _owner_digest(agent_id: str) -> str:
    return digest(agent_id)[:10]


def _lookup_names(memory: Memory) -> tuple[str, ...]:
    return _names(memory.text, memory.key, memory.user_id, memory.kind == "procedure")


@lru_cache(maxsize=1024)
def _names(text: str, key: str | None, user_id: str | None, is_procedure: bool) -> tuple[str, ...]:
    names = [f"text#{digest(user_id, fingerprint(text), str(is_procedure))}"]
    if key is not None:
        names.append(f"slot#{digest(user_id, key)}")
    if not is_procedure:
        names += [f"frame#{digest(user_id, frame)}" for frame in frames(text)]
    return tuple(names)


def _lookup_owners(memory: Memory | None) -> dict[str, str]:
    """A rejected memory is still found by its text, so that saying it again does not bring it back."""
    if memory is None or memory.state in ("superseded", "expired"):
        return {}
    names, owner = _lookup_names(memory), _owner(memory)
    return dict.fromkeys(
        names[:1] if memory.state == "rejected" else names, _OPEN if owner is None else _owner_digest(owner)
    )


def _trimmed(owners: dict[str, str], per_owner: int) -> dict[str, str]:
    """Keeps each owner's latest, and the open ones before any private one."""
    if len(owners) <= per_owner:
        return owners
    seen: Counter[str] = Counter()
    kept: dict[str, str] = {}
    for id_, owner in sorted(owners.items(), key=lambda entry: (entry[1] == _OPEN, entry[0]), reverse=True):
        seen[owner] += 1
        if seen[owner] <= per_owner and len(kept) < _PER_LOOKUP:
            kept[id_] = owner
    return kept


def _links(layout: Layout, memory: Memory | None) -> set[Place[Link]]:
    if memory is None:
        return set()
    listings = [layout.listing(_owner(memory), memory.user_id), *map(layout.run_memories, memory.source_runs)]
    if memory.kind == "procedure":
        listings.append(layout.memories_in("procedure"))
    if memory.state in _RARE_STATES:
        listings.append(layout.memories_in(memory.state))
    if memory.superseded_by:
        listings.append(layout.predecessors(memory.superseded_by))
    if memory.awaits_review:
        listings.append(layout.review_queue / ("flagged#" if memory.flags else "plain#"))
    return {listing / memory.id for listing in listings}


def _totals(memory: Memory | None) -> list[str]:
    if memory is None:
        return []
    counted = "procedure" if memory.kind == "procedure" else memory.state
    return [counted, "review"] if memory.awaits_review else [counted]
