"""A person's verdict on a memory: good counts as used, bad as ignored."""

from meritmem.contract.memories import Rated, RateMemory
from meritmem.domain.history import Event
from meritmem.domain.ledger import Tally
from meritmem.domain.memory import Memory
from meritmem.service.call import Call
from meritmem.service.marks import new_entry
from meritmem.service.views import memory_fields
from meritmem.storage.memories import Memories
from meritmem.storage.work import Work


def rate_memory(call: Call, request: RateMemory) -> Rated:
    def stage(work: Work) -> Memory:
        memory = call.visible_memory(request.id, work)
        work.depend_on(work.layout.memories / memory.id)  # The note must not outlive a forget.
        event = Event(kind="rated", at=work.now, agent_id=call.key.agent_id, rating=request.rating, note=request.note)
        Memories(work).note(memory.id, event)
        used_ids, change = ([memory.id], Tally(uses=1)) if request.rating == "good" else ([], Tally(ignores=1))
        work.record(new_entry(call, work, None, kind="rating", used_ids=used_ids, changes={memory.id: change}))
        return memory

    memory = call.work(stage)
    # Not the memory itself: a key may be allowed to rate and not to read.
    return Rated(**next(memory_fields(call, [memory])), rating=request.rating)
