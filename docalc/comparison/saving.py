"""Records as CSV or JSON Lines, written as they come."""

from __future__ import annotations

import csv
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from docalc.comparison.records import Record
from docalc.errors import InputError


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


def _cell(value: object) -> object:
    """A spreadsheet would run text that starts like a formula; an apostrophe stops that."""
    if isinstance(value, tuple):
        value = "; ".join(value)
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return value
