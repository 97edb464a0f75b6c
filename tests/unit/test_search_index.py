"""The index's rules, on random memories with made-up vectors."""

import random
from datetime import UTC, datetime, timedelta

import pytest

from meritmem.domain.memory import Memory
from meritmem.domain.selection import MetadataTest, Selection
from meritmem.search.embedder import quantized
from meritmem.search.index import SearchIndex

NOW = datetime(2025, 6, 15, tzinfo=UTC)
MODEL = "test-model"
WORDS = (
    "deploy",
    "cache",
    "Maria",
    "getUserById",
    "备份",
    "yesterday",
    "in June",
    "why?",
    "port",
    "retry",
    "my",
)
SCALARS = (0, 1, 1.0, True, False, "1", "True", 2.5, -0.0, 2**53 + 1, float(2**53), "2025-06-01", "red")
ANYONE = Selection(NOW, "ann")


def memory(number, content, **fields):
    defaults = {"agent_id": "ann", "source_app": "test", "created_at": NOW}
    return Memory(id=f"mem_{number:026x}", content=content, **defaults | fields)


def vector(rng, model=MODEL, dimensions=12, offset=0.3):
    return quantized(model, [rng.gauss(offset, 1) for _ in range(dimensions)])


def moment(rng):
    return NOW + timedelta(days=rng.randint(-2, 2), microseconds=rng.choice((-1, 0, 0, 1)))


def sometimes(rng, value):
    return value if rng.random() < 0.25 else None


def random_memory(rng, number):
    values = (*SCALARS, None, [], {"a": 1}, [[1]], rng.sample(SCALARS, 3))
    return memory(
        number,
        rng.choice(("Maria: ", "Tom: ", "")) + " ".join(rng.choices(WORDS, k=rng.randint(1, 6))),
        agent_id=rng.choice(("ann", "bob")),
        kind=rng.choice(("fact", "fact", "decision", "procedure")),
        tags=tuple(rng.sample("xyz", rng.randint(0, 3))),
        metadata={name: rng.choice(values) for name in rng.sample("pq", rng.randint(0, 2))},
        user_id=sometimes(rng, rng.choice("uv")),
        run_id=rng.choice((None, "one", "two", "three")),
        occurred_at=rng.choice((None, moment(rng))),
        valid_until=sometimes(rng, moment(rng)),
        superseded_at=sometimes(rng, moment(rng)),
        state=sometimes(rng, rng.choice(("superseded", "expired", "rejected", "active"))) or "pending",
        bucket=sometimes(rng, rng.choice(("quarantined", "forensic"))) or rng.choice(("trusted", "needs_review")),
        visibility=rng.choice(("private_agent", "workspace", "shared")),
        flags=sometimes(rng, {rng.choice(("review_required", "conflict"))}) or set(),
        embedding=rng.choice((vector(rng), vector(rng), vector(rng, "old-model", 5), None)),
    )


def random_selection(rng):
    test = MetadataTest(
        rng.choice((None, tuple(rng.sample(SCALARS, rng.randint(0, 4))))),
        sometimes(rng, rng.choice((0, 1, 1e9))),
        sometimes(rng, rng.choice((1, 2.5, 2e9))),
    )
    return Selection(
        now=moment(rng),
        agent_id=rng.choice(("ann", "bob", "cy")),
        sees_other_agents=rng.random() < 0.3,
        user_id=rng.choice((None, "u")),
        trusted_only=rng.random() < 0.2,
        as_of=sometimes(rng, moment(rng)),
        kinds=frozenset(sometimes(rng, ["decision"]) or ()),
        tags=frozenset(sometimes(rng, rng.sample("xyz", rng.randint(1, 2))) or ()),
        after=sometimes(rng, moment(rng)),
        before=sometimes(rng, moment(rng)),
        metadata=rng.choice(({}, {"p": test})),
    )


def random_search(rng):
    text = " ".join(rng.sample(WORDS, 3))
    return text, rng.choice((vector(rng), vector(rng), None)), random_selection(rng), rng.choice((3, 50))


def index_of(memories):
    index = SearchIndex(MODEL)
    index.put(memories)
    return index


def ids(hits):
    return [hit.memory_id for hit in hits]


@pytest.mark.parametrize("seed", range(4))
def test_recent_lists_exactly_what_the_selection_admits_trusted_then_newest(seed):
    rng = random.Random(seed)
    memories = [random_memory(rng, number) for number in range(200)]
    index = index_of(memories)
    memories.sort(key=lambda m: (m.bucket == "trusted", m.time, m.id), reverse=True)
    for _ in range(200):
        selection, count = random_selection(rng), rng.choice((4, 200, 200))
        admitted = list(filter(selection.admits, memories))
        found = index.recent(selection, count)
        assert ids(found.memories) == [m.id for m in admitted if m.kind != "procedure"][:count]
        assert ids(found.procedures) == [m.id for m in admitted if m.kind == "procedure"][:3]


@pytest.mark.usefixtures("either_size")
@pytest.mark.parametrize("size", [2, 6, 20, 400])
def test_hidden_memories_change_no_result_score_or_reason(size):
    rng = random.Random(size)
    hits = 0
    for _ in range(400 // size):
        memories = [random_memory(rng, number) for number in range(size)]
        index = index_of(memories)
        for _ in range(min(size, 40)):
            search = random_search(rng)
            found = index.search(*search)
            assert found == index_of(list(filter(search[2].admits, memories))).search(*search)
            hits += len(found.memories)
    assert hits > 20


@pytest.mark.usefixtures("either_size")
@pytest.mark.parametrize("seed", range(2))
def test_results_depend_on_what_is_held_and_not_on_how_it_arrived(seed):
    rng = random.Random(seed)
    held, index = {}, SearchIndex(MODEL)
    for step in range(400):
        batch = [random_memory(rng, rng.randrange(500)) for _ in range(rng.randint(0, 12))]
        index.put(batch)
        held |= {m.id: m for m in batch}
        gone = [memory(rng.randrange(500), "").id for _ in range(2)]
        index.remove(gone)
        for name in gone:
            held.pop(name, None)
        if step % 150 == 0:
            index = SearchIndex.load(index.dump(), MODEL)
    searches = [random_search(rng) for _ in range(40)]
    warm = [index.search(*search) for search in searches]
    assert any(found.memories for found in warm)
    for other in (index_of(list(held.values())), SearchIndex.load(index.dump(), MODEL)):
        assert [other.search(*search) for search in searches] == warm


@pytest.mark.usefixtures("either_size")
def test_relevance_is_ordered_within_0_and_1_and_is_the_sum_of_its_reasons():
    rng = random.Random(0)
    index = index_of([random_memory(rng, number) for number in range(300)])
    hits = index.search("Maria getUserById yesterday", vector(rng), ANYONE, 20).memories
    assert len(hits) == 20
    assert hits == sorted(hits, key=lambda hit: -hit.score)
    for hit in hits:
        assert 0 < hit.relevance == hit.score <= 1
        assert sum(hit.why.values()) == pytest.approx(hit.score, abs=1e-3)


def test_an_agent_who_sees_5_of_10_000_gets_its_matches():
    rng = random.Random(0)
    query = vector(rng)
    others = memory(0, "cache port", agent_id="bob", embedding=query)
    near = query.but(vector=query.vector[:8] + bytes(4))
    own = [memory(n, "the cache moved to another port", embedding=near) for n in range(1, 10_000, 2000)]
    index = index_of([others.but(id=f"mem_{number:026x}") for number in range(10_000)] + own)
    assert sorted(ids(index.search("cache port", query, ANYONE, 10).memories)) == [m.id for m in own]


def test_a_dump_holds_no_text_and_nothing_of_removed_memories():
    rng = random.Random(0)
    words = {"agent_id": "heron", "user_id": "otter", "run_id": "badger", "tags": ("lynx",)}
    kept = memory(1, "walrus", metadata={"gecko": "bison"}, embedding=vector(rng), **words)
    index = index_of([memory(2, "narwhal", tags=("ibis",), embedding=vector(rng)), kept])
    index.remove([memory(2, "").id])
    dump = index.dump()
    assert dump == index_of([kept]).dump()
    assert not [w for w in ("heron", "otter", "badger", "lynx", "walrus", "gecko", "bison") if w.encode() in dump]


def test_an_emptied_index_can_be_saved_searched_and_filled_again():
    index = index_of([memory(1, "walrus")])
    index.remove([memory(1, "").id])
    index = SearchIndex.load(index.dump(), MODEL)
    assert index.search("walrus", None, ANYONE, 5).memories == index.ids_without_vector(5) == []
    index.put([memory(2, "walrus")])
    assert ids(index.search("walrus", None, ANYONE, 5).memories) == [memory(2, "").id]


def test_a_dump_that_is_cut_short_is_refused():
    with pytest.raises(ValueError, match="buffer"):
        SearchIndex.load(index_of([memory(1, "walrus")]).dump()[:-20], MODEL)


def test_vectors_of_another_model_are_never_compared_but_keywords_still_find_their_memories():
    query = vector(random.Random(0))
    current, old = memory(1, "walrus", embedding=query), memory(2, "otter", embedding=query.but(model="old"))
    index = index_of([current, old, memory(3, "heron")])
    assert index.ids_without_vector(1) == [old.id]
    assert index.vectors([old.id, current.id]).tobytes() == bytes(12) + query.vector
    assert ids(index.search("unknown", query, ANYONE, 5).memories) == [current.id]
    assert ids(index.search("otter", query.but(model="old"), ANYONE, 5).memories) == [old.id]

    switched = SearchIndex.load(index.dump(), "new")
    assert len(switched.ids_without_vector(5)) == 3
    assert switched.search("unknown", query.but(model="new"), ANYONE, 5).memories == []
    wider = vector(random.Random(1), "new", 40)
    switched.put([old.but(embedding=wider)])
    assert ids(switched.search("unknown", wider, ANYONE, 5).memories) == [old.id]


def test_the_cut_off_holds_for_a_model_whose_unrelated_texts_look_alike():
    rng = random.Random(0)
    *vectors, unrelated = (vector(rng, dimensions=1024, offset=1) for _ in range(101))  # Cosines near 0.5.
    index = index_of([memory(number, "walrus", embedding=v) for number, v in enumerate(vectors)])
    assert index.search("unknown", unrelated, ANYONE, 10).memories == []
    assert ids(index.search("unknown", vectors[7], ANYONE, 10).memories) == [memory(7, "").id]
