"""One contract for both adapters."""

import pytest

from meritmem.storage.table import ABSENT, MAX_ROW_BYTES, Check, ConditionFailedError, Delete, Put, RowKey


@pytest.fixture
def table(store):
    return store[0]


def key(sort, partition="w", table="records"):
    return RowKey(table, partition, sort)


def sorts(rows):
    return [row.key.sort for row in rows]


def test_get_spans_tables_and_batches_and_leaves_out_what_is_missing(table):
    stored = [key(f"k{n}", table="memories" if n % 2 else "records") for n in range(60)]
    table.transact([Put(it, 7, it.sort.encode()) for it in stored])
    rows = table.get([*(key(f"missing{n}") for n in range(120)), *stored, stored[0]])
    assert sorted(rows) == sorted((it, 7, it.sort.encode()) for it in stored)


@pytest.mark.parametrize(
    "guard",
    [Put(key("a"), 2, b"x", ABSENT), Put(key("a"), 2, b"x", 9), Delete(key("a"), 9), Check(key("a"), 9)],
)
def test_one_failed_condition_writes_nothing(table, guard):
    table.transact([Put(key("a"), 1, b"old")])
    with pytest.raises(ConditionFailedError) as failure:
        table.transact([Put(key("b"), 1, b"new", ABSENT), guard])
    assert failure.value.keys == {key("a")}
    assert table.get([key("a"), key("b")]) == [(key("a"), 1, b"old")]


def test_conditions_that_hold_commit_together(table):
    table.transact([Put(key(name), 1, b"old") for name in "abc"])
    table.transact([Put(key("a"), 2, b"new", 1), Delete(key("b"), 1), Check(key("c"), 1), Check(key("d"), ABSENT)])
    assert sorted(table.get([key(name) for name in "abcd"])) == [(key("a"), 2, b"new"), (key("c"), 1, b"old")]


def test_query_keeps_to_its_prefix_and_partition_in_both_directions(table):
    table.transact([Put(key(name), 1, b"-") for name in ("p", "p#1", "p#10", "p#2", "p$", "q#1")])
    table.transact([Put(key("p#3", "w2"), 1, b"-")])
    assert sorts(table.query(key("p#"), after=None, limit=9)) == ["p#1", "p#10", "p#2"]
    assert sorts(table.query(key("p#"), after="p#1", limit=1)) == ["p#10"]
    assert sorts(table.query(key("p#"), after="p#2", limit=9, descending=True)) == ["p#10", "p#1"]
    assert sorts(table.query(key("p#"), after="p#11", limit=9)) == ["p#2"]
    assert len(table.query(key(""), after=None, limit=9)) == 6


def test_query_reads_on_past_a_full_page(table):
    for number in range(5):
        table.transact([Put(key(f"big#{number}"), 1, b"x" * (MAX_ROW_BYTES * 3 // 4))])
    assert len(table.query(key("big#"), after=None, limit=9)) == 5


def test_a_counter_stops_at_its_ceiling_and_rides_along_with_any_commit(table):
    assert [table.increment(key("n"), ceiling) for ceiling in (0, 2, 2, 2)] == [False, True, True, False]
    table.transact([Put(key("a"), 1, b"-")], counter=key("n"))
    with pytest.raises(ConditionFailedError):
        table.transact([Put(key("a"), 2, b"-", ABSENT)], counter=key("n"))
    assert table.get([key("n")])[0].version == 4


def test_delete_takes_any_number_of_rows(table):
    keys = [key(f"k{n}") for n in range(70)]
    table.transact([Put(it, 1, b"-") for it in keys])
    table.delete([*keys[1:], key("missing")])
    assert sorts(table.get(keys)) == ["k0"]


def test_blobs_are_replaced_whole_and_deleted_by_folder(store):
    blobs = store[1]
    for folder, data in (("w1", b"old"), ("w1", b"new"), ("w10", b"other")):
        blobs.put(folder, "index", data)
    assert blobs.get("w1", "index") == b"new"
    blobs.delete_folder("w1")
    blobs.delete_folder("w1")
    assert (blobs.get("w1", "index"), blobs.get("w10", "index")) == (None, b"other")


def test_independent_rows_all_land(table):
    table.transact([Put(key(sort), 1, b"new", independent=True) for sort in "abc"], counter=key("count"))
    assert [row.version for row in table.get([key(sort) for sort in ("a", "b", "c", "count")])] == [1] * 4


def test_an_independent_put_leaves_a_row_that_is_there_and_still_counts(table):
    table.transact([Put(key("a"), 7, b"credited")], counter=key("count"))
    table.transact([Put(key("a"), 1, b"again", independent=True)], counter=key("count"))
    rows = {row.key.sort: (row.version, row.body) for row in table.get([key("a"), key("count")])}
    assert rows == {"a": (7, b"credited"), "count": (2, b"")}
