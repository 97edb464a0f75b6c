"""The review queue, and a reviewer's decisions."""

from collections.abc import Iterator
from itertools import batched

from meritmem.contract.base import Page, PageRequest
from meritmem.contract.errors import ApiError
from meritmem.contract.memories import MemoryDetail, ReviewItem, ReviewMemory
from meritmem.domain.history import Event
from meritmem.domain.memory import Memory
from meritmem.domain.promotion import rejected, trusted
from meritmem.service.admit import save_affected
from meritmem.service.call import Call
from meritmem.service.embedding import embed_later
from meritmem.service.paging import take_page
from meritmem.service.views import linked_memories, memory_detail, memory_fields, memory_views
from meritmem.storage.memories import Memories
from meritmem.storage.session import scan
from meritmem.storage.work import Work


def list_review_queue(call: Call, request: PageRequest) -> Page[ReviewItem]:
    def read(after: str | None) -> Iterator[tuple[str, Memory | None]]:
        size = request.limit + 1
        for links in batched(scan(call.app.table, call.layout.review_queue, after=after, page=size), size):
            places = {name: call.layout.memories / name.partition("#")[2] for name, _ in links}
            call.session.fetch(places.values())
            for name, place in places.items():
                memory = call.session.get(place)
                yield name, memory if memory and memory.awaits_review and memory.is_live(call.now) else None

    memories, cursor = take_page(request, read)
    linked = {view.id: view for view in memory_views(call, list(linked_memories(call, memories).values()))}
    items = [
        ReviewItem(**fields, conflicts=[linked[id_] for id_ in fields["conflicts_with"][-3:]])
        for fields in memory_fields(call, memories)
    ]
    return Page[ReviewItem](items=items, next_cursor=cursor)


def review_memory(call: Call, request: ReviewMemory) -> MemoryDetail:
    return memory_detail(call, call.work(lambda work: _decide(call, work, request)))


def _decide(call: Call, work: Work, request: ReviewMemory) -> Memory:
    shelf, memory = Memories(work), call.visible_memory(request.id, work)
    if request.expected_content not in (None, memory.text):
        raise ApiError(409, "MEMORY_CHANGED", "This memory was edited after you read it. Read it again, then decide.")
    event = Event(kind="rejected", at=work.now, agent_id=call.key.agent_id, note=request.note)
    if request.decision == "reject":
        decided = rejected(memory)
    elif memory.superseded_by or memory.state_at(work.now) == "expired":
        message = "This memory is superseded or expired, so it cannot be approved. Write it again if it still holds."
        raise ApiError(409, "MEMORY_NOT_CURRENT", message)
    else:
        event = event.but(kind="approved")
        decided, retiring = trusted(memory, shelf, work.now)
        shelf.save(decided)
        save_affected(shelf, retiring, event)
        if decided.embedding is None:
            embed_later(work)
    shelf.save(decided)
    if decided != memory or request.note:
        work.depend_on(work.layout.memories / memory.id)
        shelf.note(memory.id, event)
    return decided
