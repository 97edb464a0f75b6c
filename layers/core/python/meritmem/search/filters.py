"""`Selection.admits`, for all rows at once."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta

import numpy as np
from pydantic import JsonValue

from meritmem.domain.memory import Memory
from meritmem.domain.selection import MetadataTest, Selection, magnitude
from meritmem.search.arrays import Array, Mask, hashed
from meritmem.search.postings import Postings
from meritmem.search.table import Table

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_NEVER = 2**63 - 1
_NOBODY = 0
OWES_VECTOR = hashed("owes vector")


def microseconds(moment: datetime | None) -> int:
    return _NEVER if moment is None else (moment - _EPOCH) // timedelta(microseconds=1)


def filter_columns(memories: Sequence[Memory]) -> dict[str, Array]:
    """What `admitted` reads. Withheld memories never enter the index."""
    numbers = {
        "user": [_NOBODY if m.user_id is None else hashed(m.user_id) for m in memories],
        "owner": [hashed(m.agent_id) if m.visibility == "private_agent" else _NOBODY for m in memories],
        "time": [microseconds(m.time) for m in memories],
        "ends": [microseconds(m.ends_at) for m in memories],
        "live_until": [microseconds(m.valid_until) if m.state in ("pending", "active") else -_NEVER for m in memories],
    }
    return {name: np.array(values, np.int64) for name, values in numbers.items()} | {
        "trusted": np.array([m.bucket == "trusted" for m in memories]),
        "procedure": np.array([m.kind == "procedure" for m in memories]),
    }


def filter_labels(memory: Memory) -> Iterator[tuple[int, float]]:
    yield hashed("kind", memory.kind), 0
    yield hashed("agent", memory.agent_id), 0
    if memory.owes_vector:
        yield OWES_VECTOR, 0
    for tag in memory.tags:
        yield hashed("tag", tag), 0
    for name, value in memory.metadata.items():
        if value == []:
            yield hashed("empty", name), 0
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, str | int | float):
                yield _equality(name, item), 0
            if (size := magnitude(item)) is not None:
                yield hashed("size", name), size


def admitted(table: Table, labels: Postings, selection: Selection) -> Mask:
    mask = _is_current(table, selection) & _is_nobody_or(table["user"], selection.user_id)
    if not selection.sees_other_agents:
        mask &= _is_nobody_or(table["owner"], selection.agent_id)
    if selection.trusted_only:
        mask &= table["trusted"]
    if selection.after:
        mask &= table["time"] >= microseconds(selection.after)
    if selection.before:
        mask &= table["time"] < microseconds(selection.before)
    for rows in _rows_passing_each_filter(table, labels, selection):
        passing = np.zeros(table.size, bool)
        passing[rows] = True
        mask &= passing
    return mask


def _is_nobody_or(column: Array, name: str | None) -> Mask:
    mask: Mask = column == _NOBODY
    return mask if name is None else mask | (column == hashed(name))


def _is_current(table: Table, selection: Selection) -> Mask:
    if selection.as_of is None:
        return table["live_until"] > microseconds(selection.now)
    moment = microseconds(selection.as_of)
    return (table["time"] <= moment) & (table["ends"] > moment)


def _rows_passing_each_filter(table: Table, labels: Postings, selection: Selection) -> Iterator[Array]:
    if selection.kinds:
        yield labels.find([hashed("kind", kind) for kind in (*selection.kinds, "procedure")])[0]
    for tag in selection.tags:
        yield labels.find([hashed("tag", tag)])[0]
    for name, test in selection.metadata.items():
        yield _rows_passing(table, labels, name, test)


def _rows_passing(table: Table, labels: Postings, name: str, test: MetadataTest) -> Array:
    if test.one_of is not None:
        return labels.find([_equality(name, wanted) for wanted in test.one_of if test.passes(wanted)])[0]
    if test.at_least is None and test.at_most is None:
        return np.delete(np.arange(table.size), labels.find([hashed("empty", name)])[0])
    rows, sizes, _ = labels.find([hashed("size", name)])
    low = -np.inf if test.at_least is None else test.at_least
    high = np.inf if test.at_most is None else test.at_most
    return rows[(sizes >= low) & (sizes <= high)]


def _equality(name: str, value: JsonValue) -> int:
    is_whole = isinstance(value, float) and value.is_integer()
    return hashed("equals", name, repr(int(value) if is_whole else value))  # type: ignore[arg-type]
