"""A CSV file, a Stata file or a DataFrame as columns of labels."""

from __future__ import annotations

import csv
import os
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from docalc import limits
from docalc.errors import InputError
from docalc.language.samples import Array, label_of
from docalc.reading.source import suggestion, too_large

_SEPARATORS = ",;\t|"
_TITLE_LINES = 50
_HEAD = 2**20
_WHOLE = re.compile(r"-?[0-9]+\.0")


class Column(NamedTuple):
    """Row i holds `labels[codes[i]]`. Labels are distinct and all occur; an empty cell is ""."""

    labels: list[str]
    codes: Array
    values: list[Any]  # For each label, the cell as the user gave it.

    def holds(self, labels: Iterable[str]) -> Array:
        """For each row: is its label one of these?"""
        wanted = set(labels)
        found: Array = np.array([label in wanted for label in self.labels], bool)[self.codes]
        return found


@dataclass(frozen=True, eq=False)
class Sheet:
    """A table's cells. `header` has a node's own name where a column is that node's."""

    place: str
    header: list[str]
    frame: pd.DataFrame  # For a text file, indexed by line number.
    is_text: bool
    _columns: dict[str, Column] = field(default_factory=dict)

    @property
    def row_prefix(self) -> str:
        return f"{self.place}:" if self.is_text else f"{self.place}, row "

    def cells(self, name: str) -> pd.Series[Any]:
        if self.header.count(name) > 1:
            raise InputError(f"{self.place}: two columns are called {name!r}. Rename or drop one.")
        return self.frame.iloc[:, self.header.index(name)]

    def column(self, name: str) -> Column:
        if name not in self._columns:
            self._columns[name] = read_column(self.cells(name))
        return self._columns[name]

    def at(self, rows: Array) -> str:
        """Where the first of the marked rows is."""
        return f"{self.row_prefix}{self.frame.index[int(rows.argmax())]}"

    def no_column(self, name: str, nodes: Sequence[str]) -> InputError:
        others = [column for column in self.header if column not in nodes]
        mend = suggestion(name, others, "Add the column.")
        return InputError(f"{self.place}: the estimand needs a column {name!r}. {mend}")


def read_sheet(source: object, nodes: Sequence[str], place: str) -> Sheet:
    """`place` is what messages call a DataFrame."""
    if isinstance(source, pd.DataFrame):
        if any(name is not None for name in source.index.names):  # As `value_counts` leaves them.
            source = source.reset_index(allow_duplicates=True)
        return Sheet(place, _header(source.columns, nodes), source, False)
    if not isinstance(source, str | os.PathLike):
        raise InputError(
            f"{place}: expected a CSV file or a DataFrame, not {type(source).__name__}."
        )
    path = os.fspath(source)
    if path.lower().endswith(".dta"):
        frame = _read_stata(path)
        return Sheet(path, _header(frame.columns, nodes), frame, False)
    try:
        frame = _read_csv(path, nodes)
    except UnicodeDecodeError:
        raise InputError(f"{path}: the file is not UTF-8 text. Save it as CSV UTF-8.") from None
    except (pd.errors.ParserError, csv.Error) as error:
        cause = str(error).strip().rpartition("error: ")[2]
        mend = "Put quotes around each cell that holds the separator, and close them."
        raise InputError(f"{path}: the rows do not line up ({cause}). {mend}") from None
    except OSError as error:
        raise InputError(f"{path}: cannot read the file: {error.strerror or error}.") from None
    header, frame = _header(frame.iloc[0], nodes), frame.iloc[1:]
    sheet = Sheet(path, header, frame[~_blank_rows(frame)], True)
    _refuse_second_header(sheet, nodes)
    return sheet


def _read_stata(path: str) -> pd.DataFrame:
    """The observations, numbered from 1 as Stata has them, with their value labels."""
    try:
        with open(path, "rb") as file:
            if os.fstat(file.fileno()).st_size > limits.TABLE_BYTES:
                raise too_large(path, limits.TABLE_BYTES, "bytes")
            frame = pd.read_stata(file)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{path}: cannot read the file: {error.strerror or error}.") from None
    except Exception:  # A damaged file fails in many ways.
        raise InputError(f"{path}: pandas cannot read this Stata file. Save it as CSV.") from None
    frame.index += 1
    return frame


def _read_csv(path: str, nodes: Sequence[str]) -> pd.DataFrame:
    """The file's rows from the header on, as text."""
    with open(path, encoding="utf-8-sig") as file:
        if os.fstat(file.fileno()).st_size > limits.TABLE_BYTES:
            raise too_large(path, limits.TABLE_BYTES, "bytes")
        if not file.seekable():
            raise InputError(f"{path}: this is a stream. Save the table to a file.")
        top = file.read(_HEAD).split("\n")[:_TITLE_LINES]
        skipped, separator = _find_header(top, nodes, path)
        file.seek(0)
        for _ in range(skipped):
            file.readline()
        try:
            # The header is read as a row, so that a longer row is an error and never an index.
            frame = pd.read_csv(
                file,
                sep=separator,
                header=None,
                dtype=object,
                na_filter=False,
                skip_blank_lines=False,
                skipinitialspace=True,
            )
        except pd.errors.ParserError as error:
            counted = re.sub(r"(?<=line )\d+", lambda n: str(int(n[0]) + skipped), str(error))
            raise pd.errors.ParserError(counted) from None
    frame.index += skipped + 1
    return frame


def _find_header(lines: list[str], nodes: Sequence[str], path: str) -> tuple[int, str]:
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
                best, found = score, (number, separator)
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


def _blank_rows(frame: pd.DataFrame) -> Array:
    blank = np.ones(len(frame), bool)
    for _, cells in frame.items():
        if blank.any():
            blank[blank] = read_column(cells[blank]).holds([""])
    return blank


def _refuse_second_header(sheet: Sheet, nodes: Sequence[str]) -> None:
    """Files that were joined end to end repeat the header, which is no record."""
    named = [name for name in sheet.header if name in nodes]
    rows = np.ones(len(sheet.frame), bool)
    for name in named:
        if rows.any():
            column = read_column(sheet.cells(name)[rows])
            rows[rows] = column.holds(x for x in column.labels if x.casefold() == name.casefold())
    if len(named) > 1 and rows.any():
        raise InputError(f"{sheet.at(rows)}: the header is repeated here. Delete this line.")


def _label(cell: object) -> str:
    return unicodedata.normalize("NFC", cell if type(cell) is str else label_of(cell)).strip()


def read_column(cells: pd.Series[Any]) -> Column:
    try:
        codes, distinct = pd.factorize(cells)
    except TypeError:
        raise InputError(
            f"data: column {cells.name!r} holds something other than labels."
        ) from None
    # As a Python float, the float32 0.1 would be spelled 0.10000000149011612.
    values = list(distinct.to_numpy()) if distinct.dtype == np.float32 else distinct.tolist()
    labels = [_label(value) for value in values]
    if all(_WHOLE.fullmatch(label) for label in labels if label[-1:].isdigit()):
        # As pandas saves whole numbers beside a gap.
        labels = [label[:-2] if _WHOLE.fullmatch(label) else label for label in labels]
    if (codes < 0).any():
        labels, values = [*labels, ""], [*values, None]
    value_of = dict(zip(labels, values, strict=True))
    place = {label: i for i, label in enumerate(value_of)}
    merged = np.array([place[label] for label in labels], np.min_scalar_type(len(place)))
    return Column(list(value_of), merged[codes], list(value_of.values()))
