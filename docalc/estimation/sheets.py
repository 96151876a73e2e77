"""A CSV file or a DataFrame as columns of labels."""

from __future__ import annotations

import csv
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from docalc import limits
from docalc.errors import InputError
from docalc.models.tables import Array
from docalc.reading.source import too_large

TableSource = str | os.PathLike[str] | pd.DataFrame
_SEPARATORS = ",;\t|"
_TITLE_LINES = 50
_HEAD = 2**20
_WHOLE = re.compile(r"-?[0-9]+\.0")


class Column(NamedTuple):
    """Row i holds `labels[codes[i]]`. Labels are distinct and all occur; an empty cell is ""."""

    labels: list[str]
    codes: Array

    def holds(self, labels: Iterable[str]) -> Array:
        """For each row: is its label one of these?"""
        wanted = set(labels)
        found: Array = np.array([label in wanted for label in self.labels], bool)[self.codes]
        return found


@dataclass(frozen=True, slots=True)
class Sheet:
    """`header` has a node's own name where a column is that node's. `line` is a file's first."""

    place: str
    header: list[str]
    frame: pd.DataFrame
    line: int | None

    def column(self, name: str) -> Column:
        if self.header.count(name) > 1:
            raise InputError(f"{self.place}: two columns are called {name!r}. Rename or drop one.")
        return _column(self.frame.iloc[:, self.header.index(name)])

    def only(self, rows: Array) -> Sheet:
        return Sheet(self.place, self.header, self.frame[rows], self.line)

    def at(self, rows: Array) -> str:
        """Where the first of the marked rows is."""
        label = self.frame.index[int(rows.argmax())]
        if self.line is None:
            return f"{self.place}, row {label}"
        return f"{self.place}:{self.line + label}"


def read_sheet(source: object, nodes: Sequence[str], place: str) -> Sheet:
    if isinstance(source, pd.DataFrame):
        if any(name is not None for name in source.index.names):  # As `value_counts` leaves them.
            source = source.reset_index(allow_duplicates=True)
        return Sheet(place, _header(source.columns, nodes), source, None)
    if not isinstance(source, str | os.PathLike):
        raise InputError(
            f"{place}: expected a CSV file or a DataFrame, not {type(source).__name__}."
        )
    path = os.fspath(source)
    try:
        sheet = _read_csv(path, nodes)
    except UnicodeDecodeError:
        raise InputError(f"{path}: the file is not UTF-8 text. Save it as CSV UTF-8.") from None
    except (pd.errors.ParserError, csv.Error) as error:
        cause = str(error).strip().rpartition("error: ")[2]
        mend = "Put quotes around each cell that holds the separator, and close them."
        raise InputError(f"{path}: the rows do not line up ({cause}). {mend}") from None
    except OSError as error:
        raise InputError(f"{path}: cannot read the file: {error.strerror or error}.") from None
    # Empty rows hold no record, and only a row that lacks one cell can be empty.
    empty = sheet.column(next(name for name in sheet.header if name in nodes)).holds([""])
    if empty.any():
        empty[empty] = np.all([_column(c).holds([""]) for _, c in sheet.frame[empty].items()], 0)
        return sheet.only(~empty)
    return sheet


def _read_csv(path: str, nodes: Sequence[str]) -> Sheet:
    with open(path, encoding="utf-8-sig") as file:
        if os.fstat(file.fileno()).st_size > limits.TABLE_BYTES:
            raise too_large(path, limits.TABLE_BYTES, "bytes")
        if not file.seekable():
            raise InputError(f"{path}: this is a stream. Save the table to a file.")
        top = file.read(_HEAD).split("\n")[:_TITLE_LINES]
        line, separator, header = _find_header(top, nodes, path)
        measured = [place for place, name in enumerate(header) if name in nodes]
        file.seek(0)
        for _ in range(line):
            file.readline()
        try:
            # The header is read as a row, so that a longer row is an error and never an index.
            frame = pd.read_csv(
                file,
                sep=separator,
                header=None,
                dtype=defaultdict(lambda: "object", dict.fromkeys(measured, "category")),
                na_filter=False,
                skip_blank_lines=False,
                skipinitialspace=True,
            )
        except pd.errors.ParserError as error:
            counted = re.sub(r"(?<=line )\d+", lambda n: str(int(n[0]) + line), str(error))
            raise pd.errors.ParserError(counted) from None
    # A heading in quotes may go on over the line's end.
    return Sheet(path, _header(frame.iloc[0], nodes), frame.iloc[1:], line + 1)


def _find_header(lines: list[str], nodes: Sequence[str], path: str) -> tuple[int, str, list[str]]:
    """The first line, and the separator, that give the most names of nodes."""
    if any("\0" in line for line in lines):
        raise InputError(f"{path}: the file is not UTF-8 text. Save it as CSV UTF-8.")
    known, best, found = set(nodes), (0, 0), None
    for number, line in enumerate(lines):
        for separator in _SEPARATORS:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            header = _header(cells, nodes)
            score = len(known.intersection(header)), -number
            if score > best:
                best, found = score, (number, separator, header)
    if found is None:
        raise InputError(
            f"{path}: no header names a node of the graph. Start with a line such as "
            f"{','.join(nodes[:3])!r}, with commas, semicolons or tabs between the names."
        )
    return found


def _header(cells: Iterable[object], nodes: Sequence[str]) -> list[str]:
    """Capitals do not matter, unless they tell two nodes or two columns apart."""
    header = [_label(cell) for cell in cells]
    absent: dict[str, list[str]] = {}
    for node in nodes:
        if node not in header:
            absent.setdefault(_label(node).casefold(), []).append(node)
    for i, name in enumerate(header):
        if len(meant := absent.get(name.casefold(), [])) == 1 and name not in nodes:
            header[i] = meant[0]
    return header


def _label(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():  # A column of whole numbers with a gap.
        return str(int(cell))
    return unicodedata.normalize("NFC", str(cell)).strip()


def _column(cells: pd.Series[Any]) -> Column:
    try:
        codes, values = pd.factorize(cells)
    except TypeError:
        raise InputError(
            f"data: column {cells.name!r} holds something other than labels."
        ) from None
    spelled = [_label(value) for value in values.tolist()]
    numbers = [label for label in spelled if label[-1:].isdigit()]
    if all(map(_WHOLE.fullmatch, numbers)):  # As pandas saves whole numbers beside a gap.
        spelled = [label[:-2] if _WHOLE.fullmatch(label) else label for label in spelled]
    if (codes < 0).any():
        spelled.append("")
    place = {label: i for i, label in enumerate(dict.fromkeys(spelled))}
    small = np.min_scalar_type(len(place))
    return Column(list(place), np.array([place[label] for label in spelled], small)[codes])
