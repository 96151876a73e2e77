"""Records as CSV or JSON Lines: written as they come, and read back for a report or a plot."""

from __future__ import annotations

import csv
import io
import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, get_type_hints

from docalc.comparison.records import Record
from docalc.comparison.report import Comparison
from docalc.errors import InputError
from docalc.reading.source import read_text
from docalc.rendering.markup import guarded, unguarded


@contextmanager
def record_file(path: Path) -> Iterator[Callable[[Record], object]]:
    """A function that adds a record to the file. A JSON Lines file is also a case file."""
    suffix = path.suffix.lower()
    if suffix not in (".csv", ".jsonl"):
        raise InputError(f"{path}: records are saved as .csv or .jsonl. Give one of these endings.")
    try:
        file = path.open("w", buffering=1, encoding="utf-8", errors="backslashreplace", newline="")
    except OSError as error:
        raise InputError(f"{path}: cannot write the file: {error.strerror}.") from None
    with file:
        if suffix == ".csv":
            writer = csv.writer(file)
            writer.writerow(Record._fields)
            yield lambda record: writer.writerow(map(_cell, record))
        else:
            yield lambda record: file.write(json.dumps(record._asdict(), ensure_ascii=False) + "\n")


def read_records(path: str | os.PathLike[str]) -> Comparison:
    """The comparison whose records a .jsonl or .csv file holds. No case is run again."""
    import msgspec

    text, kinds = read_text(path), get_type_hints(Record)
    try:
        rows: list[dict[str, Any]]
        if Path(path).suffix.lower() == ".csv":
            csv.field_size_limit(max(len(text), csv.field_size_limit()))  # A graph is one cell.
            rows = [_fields(row) for row in csv.DictReader(io.StringIO(text, newline=""))]
        else:
            rows = msgspec.json.Decoder(dict[str, Any]).decode_lines(text)
        records = [
            Record(*(msgspec.convert(row[f], kinds[f], strict=False) for f in Record._fields))
            for row in rows
        ]
    except (KeyError, csv.Error, msgspec.MsgspecError, RecursionError) as error:
        cause = f"a record has no field {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{path}: {cause}. Give a file that compare --records wrote.") from None
    if not records:
        raise InputError(f"{path}: the file has no record. Write one with compare --records.")
    return Comparison(records, [])


def _fields(row: dict[str, Any]) -> dict[str, Any]:
    """Undo `_cell`. An empty cell is a missing value, unless the field is always text."""
    always = ("id", "family", "reason")
    found = {
        name: unguarded(cell) if cell or name in always else None
        for name, cell in row.items()
        if isinstance(cell, str)
    }
    return found | ({"data": data.split("; ")} if (data := found.get("data")) else {})


def _cell(value: object) -> object:
    if isinstance(value, tuple):
        value = "; ".join(value)
    return guarded(value) if isinstance(value, str) else value
