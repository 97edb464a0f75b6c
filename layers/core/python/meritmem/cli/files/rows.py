"""Rows with named fields, from CSV, JSON or JSON Lines."""

import csv
import io
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

from pydantic_core import PydanticSerializationError, to_json

from meritmem.cli.files.source import FileError, Source

_SEPARATORS = ",;\t|"
_ROWS_ABOVE_HEADER = 20
_SPACE = re.compile(r"[\s\ufeff]*")  # Joined files keep their byte order marks.
_WRAPPERS = ("results", "memories", "queries", "items", "data")
# pandas and Python write NaN for a missing value.
_JSON = json.JSONDecoder(parse_constant=lambda _: None)


@dataclass(frozen=True)
class Row:
    place: str
    fields: dict[str, Any]
    """Under the layout's names. Empty ones are left out."""
    others: dict[str, Any]
    """What the layout does not know, under the file's names."""


class Layout:
    """The fields of a kind of file, each with its other names. The first field is required."""

    def __init__(self, **fields: str) -> None:
        self.required = next(iter(fields))
        self._names = {
            _plain(name): (field, rank)
            for field, others in fields.items()
            for rank, name in enumerate([field, *others.split()])
        }

    def columns(self, names: list[str]) -> dict[str, str]:
        """The file's name for each field. Where a file has two of a field's names, the earlier listed one wins."""
        known = sorted((*self._names[_plain(name)], name) for name in names if _plain(name) in self._names)
        return {field: name for field, _, name in reversed(known)}

    def row(self, place: str, values: Mapping[str, Any]) -> Row:
        others = {name: value for name, value in values.items() if value is not None and value != ""}
        columns = self.columns(list(values))
        return Row(place, {field: others.pop(name) for field, name in columns.items() if name in others}, others)


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def read_rows(source: Source, layout: Layout) -> Iterator[Row]:
    records = _csv_records(source.text, layout) if source.format == "csv" else json_records(source.text, layout)
    for place, values in records:
        row = layout.row(place, values)
        if layout.required in row.fields:
            yield row
        elif row.fields or row.others:
            raise FileError(f"{place}: there is no {layout.required}. Fill it in, or delete the record.")


def json_values(text: str) -> Iterator[tuple[int, Any]]:
    """Each value with its line, whether the text holds one, one a line, or several that span lines."""
    line, counted, end = 1, 0, 0
    while (space := _SPACE.match(text, end)) and (start := space.end()) < len(text):
        line, counted = line + text.count("\n", counted, start), start
        try:
            value, end = _JSON.raw_decode(text, start)
            to_json(value)  # Python reads some JSON that cannot be sent on.
        except json.JSONDecodeError as error:
            raise FileError(f"line {error.lineno}, column {error.colno}: not JSON ({error.msg}).") from None
        except RecursionError, ValueError, PydanticSerializationError:
            raise FileError(
                f"line {line}: nested too deeply, or holds half a surrogate pair or a huge number."
            ) from None
        yield line, value


def json_records(text: str, layout: Layout) -> Iterator[tuple[str, dict[str, Any]]]:
    for line, value in json_values(text):
        if isinstance(value, dict) and layout.required not in layout.columns(list(value)):
            if "format" in value and value.get("records"):
                raise FileError(f"line {line}: a page from the API goes back through the API. Use `meritmem export`.")
            value = next((value[name] for name in _WRAPPERS if isinstance(value.get(name), list)), value)
        is_list = isinstance(value, list)
        for number, record in enumerate(value if is_list else [value], 1):
            place = f"record {number} of the list at line {line}" if is_list else f"line {line}"
            if not isinstance(record, dict | str):
                raise FileError(f"{place}: expected an object with the field {layout.required}.")
            yield place, record if isinstance(record, dict) else {layout.required: record}


def _csv_records(text: str, layout: Layout) -> Iterator[tuple[str, dict[str, str]]]:
    separator, header_line, header = _header(text, layout)
    named = [_plain(name) for name in header if name]
    if len(set(named)) < len(named):
        raise FileError(f"line {header_line}: two columns have the same name. Rename one.")
    for line, cells in _csv_lines(text, separator):
        if line <= header_line or cells == header:
            continue
        if any(cells[len(header) :]):
            raise FileError(
                f"line {line}: more cells than the header has. Put text that holds {separator!r} in quotes."
            )
        if len(cells) == 1 < len(named) and cells[0]:
            raise FileError(
                f"line {line}: one cell of {len(header)}. End a record with {separator!r}; delete a remark."
            )
        yield f"line {line}", {name: cell for name, cell in zip(header, cells, strict=False) if name}


def _header(text: str, layout: Layout) -> tuple[str, int, list[str]]:
    """The separator and the row that give the most known columns, so a title above the header is passed over."""
    rows: list[tuple[str, int, list[str]]] = []
    for separator in _SEPARATORS:
        with suppress(FileError):  # With the wrong separator, quotes stand in the wrong places.
            for line, cells in islice(_csv_lines(text, separator), _ROWS_ABOVE_HEADER):
                rows.append((separator, line, cells))
    best = max(rows, key=lambda row: len(layout.columns(row[2])), default=None)
    if best is None or layout.required not in layout.columns(best[2]):
        raise FileError(f"found no header row with a column named {layout.required}. Add one.")
    return best


def _csv_lines(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, [cell.strip() for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        raise FileError(f"line {line}: not CSV ({error}). Check its quotes.") from None
