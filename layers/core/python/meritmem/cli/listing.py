"""What the commands that print a list share."""

from collections.abc import Callable, Mapping
from itertools import islice
from typing import Annotated, Any

import typer

from meritmem.cli.output import note, show_json, show_table
from meritmem.client import Client
from meritmem.contract.base import Body, Page
from meritmem.contract.memories import MemoryView
from meritmem.contract.operations import Operation
from meritmem.contract.procedures import ProcedureView

Limit = Annotated[int, typer.Option("--limit", "-n", min=0, help="At most this many. 0 for all.")]
User = Annotated[str | None, typer.Option(help="The end user that this is about.")]
DEFAULT_LIMIT = 50
_PAGE = 200
_EXCERPT_CHARACTERS = 200


def show_list[Item](
    client: Client,
    operation: Operation[Body, Page[Item]],
    columns: Mapping[str, Callable[[Item], object]],
    *,
    limit: int,
    as_json: bool,
    empty: str,
    **fields: Any,
) -> None:
    wanted = limit + 1 if limit else None
    found = list(islice(client.each(operation, limit=min(wanted or _PAGE, _PAGE), **fields), wanted))
    items = found[: limit or None]
    if as_json:
        show_json(items)
    else:
        show_table(list(columns), ([read(item) for read in columns.values()] for item in items), empty=empty)
    if len(found) > len(items):
        note(f"These are the first {limit}. --limit 0 shows all.")


def excerpt(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _EXCERPT_CHARACTERS else f"{line[:_EXCERPT_CHARACTERS]}..."


def standing(memory: MemoryView | ProcedureView) -> str:
    """The state, the bucket and the flags, in the words that tell them apart."""
    is_settled = memory.lifecycle_state not in ("active", "pending")
    return ", ".join(dict.fromkeys([memory.lifecycle_state if is_settled else memory.trust_bucket, *memory.flags]))
