"""Pages and their cursors. A cursor names only a place that the key could see."""

from collections.abc import Callable, Iterator

from pydantic import BaseModel

from meritmem.contract.base import Paging
from meritmem.contract.errors import invalid
from meritmem.domain.record import digest

_MAX_PASSED_OVER = 3000
_MAX_PAGE_BYTES = 1_500_000


def cursor_at(position: str) -> str:
    return f"{position.encode().hex()}.{digest(position)[:8]}"


def position_of(cursor: str | None) -> str | None:
    if not cursor:
        return None
    try:
        position = bytes.fromhex(cursor.partition(".")[0]).decode("ascii")
    except ValueError:
        position = ""
    if not position or cursor_at(position) != cursor:
        raise invalid("cursor", "send the nextCursor of the page before, unchanged")
    return position


def take_page[Item: BaseModel](
    request: Paging, read: Callable[[str | None], Iterator[tuple[str, Item | None]]]
) -> tuple[list[Item], str | None]:
    """`read` yields what follows a position, with None for what a filter passes over.

    A page ends early when it is large or a filter has passed over much, so only a null cursor means the end.
    """
    items: list[Item] = []
    size = passed_over = 0
    last = ""
    for position, item in read(position_of(request.cursor)):
        is_full = len(items) == request.limit or size > _MAX_PAGE_BYTES
        if (is_full and item is not None) or passed_over > _MAX_PASSED_OVER:
            return items, cursor_at(last)
        last = position
        if item is None:
            passed_over += 1
        else:
            items.append(item)
            size += len(item.__pydantic_serializer__.to_json(item))
    return items, None
