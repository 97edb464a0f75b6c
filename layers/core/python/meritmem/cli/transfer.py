"""`meritmem import` and `meritmem export`."""

import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Annotated

import typer
from pydantic.alias_generators import to_camel
from pydantic_core import to_json

from meritmem.cli.connection import connected
from meritmem.cli.files.cells import DateOrder
from meritmem.cli.files.exports import END_LINE, Batch, is_export, page_lines, read_pages
from meritmem.cli.files.memories import Placed, read_memories
from meritmem.cli.files.source import Encoding, FileError, FormatOption, at, opened
from meritmem.cli.output import Json, cell, fail, note, progress, say, show_json
from meritmem.client import ApiError, Client
from meritmem.contract.fields import MAX_BODY_BYTES
from meritmem.contract.operations import EXPORT_WORKSPACE, IMPORT_MEMORIES
from meritmem.contract.transfer import Import, ImportedMemory, ImportResult
from meritmem.domain.memory import MAX_MEMORY_CHARACTERS

# Few enough to embed well within the gateway's 30 seconds.
_BATCH_MEMORIES = 200
_BATCH_BYTES = MAX_BODY_BYTES * 3 // 4
_PLACES_SHOWN = 20


@dataclass
class _Summary:
    imported: int = 0
    duplicates: int = 0
    skipped: list[dict[str, str]] = field(default_factory=list)
    quarantined: list[dict[str, str]] = field(default_factory=list)
    records: int = 0
    records_skipped: Counter[str] = field(default_factory=Counter)

    def add(self, batch: Batch, result: ImportResult) -> None:
        self.imported += result.imported
        self.records += result.imported_records
        self.records_skipped.update(it.reason for it in result.skipped_records)
        left_out = [it for it in result.skipped if it.reason != "duplicate"]
        self.duplicates += len(result.skipped) - len(left_out)
        self.skipped += [{"place": batch.places[it.index], "reason": it.reason} for it in left_out]
        self.quarantined += [{"place": batch.places[it.index], "id": it.id or ""} for it in result.quarantined]

    def as_json(self) -> dict[str, object]:
        return {to_camel(name): value for name, value in vars(self).items()}


@connected
def import_file(
    client: Client,
    file: Annotated[Path, typer.Argument(help="- reads stdin.")],
    named_format: FormatOption = None,
    encoding: Encoding = "utf-8",
    date_order: Annotated[DateOrder | None, typer.Option(help="For dates such as 01/02/2026.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the memories, and store nothing.")] = False,
    as_json: Json = False,
) -> None:
    """Import JSON Lines, CSV, Markdown notes, mem0's memories, or a file from `meritmem export`.

    Memories are trusted and shared, unless they carry their own state. The whole file is checked first, and
    importing it again adds nothing.
    """
    summary = _Summary()
    with opened(file, named_format, encoding) as source:
        if is_export(source):
            # Read twice, since a large export is several times its size once parsed.
            total = sum(_checked(page).size for page in read_pages(source))
            batches: Iterable[Batch] = read_pages(source)
        else:
            records = _within_limit(list(read_memories(source, date_order)), summary)
            total, batches = len(records), _batches(records)
        if dry_run:
            show_json([memory for batch in batches for memory in batch.memories])
            return _list_places("Would skip", summary.skipped, note)
        _send(client, batches, total, summary)
    return show_json(summary.as_json()) if as_json else _show(summary, client.workspace)


def _checked(page: Batch) -> Batch:
    for place, memory in zip(page.places, page.memories, strict=True):
        with at(place):
            ImportedMemory.model_validate(memory)
    with at("a page's first line"):
        Import.model_validate(page.rest | {"memories": []})
    return page


def _within_limit(records: list[Placed], summary: _Summary) -> list[Placed]:
    """The server would skip an overlong memory too, but one past a megabyte would fail its whole batch."""
    if not records:
        raise FileError("there are no memories here.")
    fitting = []
    for place, record in records:
        if len(record["content"]) > MAX_MEMORY_CHARACTERS:
            summary.skipped.append({"place": place, "reason": "too_long"})
        else:
            fitting.append((place, record))
    return fitting


def _batches(records: Iterable[Placed]) -> Iterator[Batch]:
    batch, size = Batch(), 0
    for place, record in records:
        if len(batch.memories) == _BATCH_MEMORIES or size > _BATCH_BYTES:
            yield batch
            batch, size = Batch(), 0
        batch.memories.append(record)
        batch.places.append(place)
        size += len(to_json(record))
    if batch.memories:
        yield batch


def _send(client: Client, batches: Iterable[Batch], total: int, summary: _Summary) -> None:
    with progress() as bar:
        task = bar.add_task("Importing", total=total)
        for batch in batches:
            try:
                summary.add(batch, client.send(IMPORT_MEMORIES, batch.rest | {"memories": batch.memories}))
            except ApiError, KeyboardInterrupt:
                if summary.imported:
                    note(f"Stopped after {summary.imported} memories. The same command adds only the rest.")
                raise
            bar.advance(task, batch.size)


def _show(summary: _Summary, workspace: str) -> None:
    say(f"Imported into {workspace}: {summary.imported}. Already there: {summary.duplicates}.")
    if summary.records:
        say(f"Records of history, runs and learning: {summary.records}.")
    if summary.records_skipped:
        say(f"Records left out: {cell(summary.records_skipped)}.")
    _list_places("Skipped", summary.skipped, say)
    _list_places("Quarantined", summary.quarantined, say)
    if summary.quarantined:
        note("Those read like instructions to a model. No agent finds them until: meritmem review approve ID")


def _list_places(verb: str, listed: list[dict[str, str]], write: Callable[[str], None]) -> None:
    for item in listed[:_PLACES_SHOWN]:
        write(f"{verb} {': '.join(item.values())}")
    if len(listed) > _PLACES_SHOWN:
        write(f"{verb} {len(listed) - _PLACES_SHOWN} more. --json lists all.")


@connected
def export(client: Client, file: Annotated[Path, typer.Argument(help="- writes to stdout.")] = Path("-")) -> None:
    """Export a whole workspace as JSON Lines: memories, settings, history, runs and what was learned.

    Keys and CI bindings stay behind. `meritmem import` reads the file.
    """
    memories = records = 0
    with _writing(file) as output, progress() as bar:
        task, cursor = bar.add_task("Exporting", total=None), None
        while True:
            page = client.call(EXPORT_WORKSPACE, cursor=cursor)
            output.write(page_lines(page))
            memories, records = memories + len(page.memories), records + len(page.records)
            bar.update(task, completed=memories + records)
            if not (cursor := page.next_cursor):
                break
        output.write(END_LINE)
    note(f"Exported from {client.workspace}: {memories} memories, and {records} records of history, runs and learning.")


@contextmanager
def _writing(file: Path) -> Iterator[IO[bytes]]:
    """A file is private to its owner, and replaces an earlier one only once it is whole."""
    if file == Path("-"):
        yield sys.stdout.buffer
    elif file.exists() and not file.is_file():  # A pipe or a device.
        with file.open("wb") as stream:
            yield stream
    elif not file.parent.is_dir():
        fail(f"There is no folder {file.parent}.")
    else:
        with tempfile.TemporaryDirectory(dir=file.resolve().parent) as scratch:
            draft = Path(scratch, "export")
            draft.touch(mode=0o600)
            with draft.open("wb") as stream:
                yield stream
            draft.replace(file.resolve())
