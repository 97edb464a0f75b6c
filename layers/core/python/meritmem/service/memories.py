"""Getting and listing memories."""

import heapq
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from itertools import batched, groupby
from typing import cast

from meritmem.contract.base import Page, Paging
from meritmem.contract.errors import not_found
from meritmem.contract.memories import GetMemory, ListMemories, MemoryDetail, MemoryView
from meritmem.domain.memory import Memory
from meritmem.domain.record import digest
from meritmem.service.call import Call
from meritmem.service.paging import take_page
from meritmem.service.projections import INDEX
from meritmem.service.views import memory_detail, memory_views
from meritmem.storage.layout import Place
from meritmem.storage.records import Link
from meritmem.storage.session import Session, scan


def get_memory(call: Call, request: GetMemory) -> MemoryDetail:
    return memory_detail(call, named_memory(call, request))


def named_memory(call: Call, request: GetMemory) -> Memory:
    memory = call.visible_memory(request.id)
    if not _is_for(request.user_id, memory):
        raise not_found("memory")
    return memory


def list_memories(call: Call, request: ListMemories) -> Page[MemoryView]:
    # Residue is kept for audit. It is not put before an agent that did not ask for it.
    shows_rejected = call.key.reviews or request.lifecycle_state == "rejected" or request.trust_bucket == "forensic"
    is_named = request.ids is not None

    def is_wanted(memory: Memory) -> bool:
        return (
            (is_named or memory.kind != "procedure")
            and (is_named or shows_rejected or memory.state != "rejected")
            and (not request.user_only or memory.user_id == request.user_id)
            and request.kind in (None, memory.kind)
            and request.agent_id in (None, memory.agent_id)
            and request.tag in (None, *memory.tags)
            and request.lifecycle_state in (None, memory.state_at(call.now))
            and request.trust_bucket in (None, memory.bucket)
        )

    if is_named:
        memories, cursor = _page_of_named(call, request, is_wanted)
    else:
        listings, known_ids = _sources(call, request)
        memories, cursor = page_of_memories(call, request, request.user_id, listings, is_wanted, known_ids)
    return Page[MemoryView](items=memory_views(call, memories), next_cursor=cursor)


def _page_of_named(
    call: Call, request: ListMemories, is_wanted: Callable[[Memory], bool]
) -> tuple[list[Memory], str | None]:
    def read(after: str | None) -> Iterator[tuple[str, Memory]]:
        ids = sorted({id_ for id_ in (request.ids or "").split(",") if after is None or id_ < after}, reverse=True)
        for memory in call.session.get_all([call.layout.memories / id_ for id_ in ids]):
            if call.key.sees(memory) and _is_for(request.user_id, memory) and is_wanted(memory):
                yield memory.id, memory

    return take_page(request, read)


def _is_for(user_id: str | None, memory: Memory) -> bool:
    """A call that names a memory need not name its user, and must not name another."""
    return user_id is None or memory.user_id in (None, user_id)


def page_of_memories(
    call: Call,
    paging: Paging,
    user_id: str | None,
    listings: list[Place[Link]],
    is_wanted: Callable[[Memory], bool],
    known_ids: Sequence[bytes] | None = None,
) -> tuple[list[Memory], str | None]:
    """Newest first, from these listings and these ids, which rise. With neither, from the whole table."""
    lists_all_users = call.key.reviews and user_id is None
    size = paging.limit + 1

    def stored(after: str | None) -> Iterator[Memory]:
        if not listings and known_ids is None:
            yield from (
                it for _, it in scan(call.app.table, call.layout.memories, after=after, descending=True, page=size)
            )
            return
        scans = [scan(call.app.table, listing, after=after, descending=True, page=size) for listing in listings]
        listed = [(name for name, _ in links) for links in scans]
        merged = heapq.merge(*listed, _falling(known_ids, after) if known_ids is not None else (), reverse=True)
        for ids in batched((id_ for id_, _ in groupby(merged)), max(size, 50)):
            yield from Session(call.app.table).get_all([call.layout.memories / id_ for id_ in ids])

    def read(after: str | None) -> Iterator[tuple[str, Memory | None]]:
        for memory in stored(after):
            if call.key.sees(memory) and (lists_all_users or memory.user_id in (None, user_id)):
                yield memory.id, memory if is_wanted(memory) else None
            elif call.key.reviews:
                yield memory.id, None

    return take_page(paging, read)


def _falling(rising: Sequence[bytes], below: str | None) -> Iterator[str]:
    end = len(rising) if below is None else bisect_left(rising, below.encode())
    return (rising[index].decode() for index in reversed(range(end)))


def _sources(call: Call, request: ListMemories) -> tuple[list[Place[Link]], Sequence[bytes] | None]:
    """The narrowest listings and ids that together hold every memory asked for."""
    layout, state = call.layout, request.lifecycle_state
    flagged = layout.review_queue / "flagged#"
    if not call.key.sees_other_agents:
        users = {request.user_id} if request.user_only else {request.user_id, None}
        return [layout.listing(owner, user) for owner in (call.key.agent_id, None) for user in users], None
    if request.user_only and request.user_id:
        links = scan(call.app.table, layout.user_listings(digest(request.user_id)), page=1000)
        return [], sorted(name.partition("#")[2].encode() for name, _ in links)
    if state in ("rejected", "superseded"):
        return [layout.memories_in(state)], None
    if state == "pending" and request.trust_bucket == "quarantined":
        return [flagged], None
    sent = {"tag": request.tag, "kind": request.kind, "agent": request.agent_id}
    if call.key.reviews and (labels := {name: value for name, value in sent.items() if value}):
        with call.replica(INDEX) as replica:
            indexed = cast(Sequence[bytes], replica[INDEX].labelled(labels))
        # The index leaves out what no search returns. All of that is flagged, or in one of these states.
        retired = [it for it in ("rejected", "superseded", "expired") if state in (None, it)]
        return [flagged, *map(layout.memories_in, retired)], indexed
    return [flagged, layout.review_queue / "plain#"] if state == "pending" else [], None
