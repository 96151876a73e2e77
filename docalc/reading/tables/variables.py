"""A node's columns, in all the tables, as one variable: its values, and which cells are gaps."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from docalc.errors import InputError
from docalc.language.samples import GAP, Array, Variable
from docalc.reading.source import shown
from docalc.reading.tables.options import TableOptions
from docalc.reading.tables.sheets import Sheet, read_column

MOST_CATEGORIES = 20  # A column of numbers with more values than this is a measurement.
_GLANCE = 1000
LITERAL = "take labels at face value (--literal)"
_GAPS = {"na", "n/a", "#n/a", "nan", "null", "<na>", "?", ".", "-", "--", "–", "—"}
_NUMBER_GAPS = {"none", "missing", "unknown", "#div/0!", "#value!", "#ref!", "#num!", "#name?"}
_UNSEEN = ("Zs", "Zl", "Zp", "Cc", "Cf")  # Unicode's spaces, controls and formatting characters.
_TRUTH = {"false": 0.0, "true": 1.0}
_NUMBER = re.compile(r"[-+]?([0-9]{1,100}(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]{1,2})?")
_DECIMAL_COMMA = re.compile(r"[-+]?[0-9]{1,30},[0-9]+")
_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}")


class Coded(NamedTuple):
    """A variable, with the code of each cell in each sheet that has its column."""

    variable: Variable
    codes: Mapping[Sheet, Array]
    gap_mark: str = ""  # One that was found, such as NA.


def read_variable(
    name: str,
    sheets: Sequence[Sheet],
    constants: Sequence[str],
    declared: Sequence[str] | None,
    options: TableOptions,
) -> Coded:
    """`constants` are values that data terms fix in place of a column."""
    may_measure = not (declared or constants or name in options.categorical)
    if may_measure and (plain := _plain_measurement(name, sheets, options)):
        return plain
    value_of: dict[str, Any] = {}
    for sheet in sheets:
        value_of.update(zip(sheet.column(name).labels, sheet.column(name).values, strict=True))
    number_of = _numbers([*value_of, *constants])
    gaps = _gaps(value_of, bool(number_of), declared or (), options)
    labels = [label for label in value_of if label not in gaps]
    words = [label for label in labels if label not in number_of]
    gap_mark = max(gaps)
    if may_measure and not words and len(set(number_of.values())) > MOST_CATEGORIES:
        by_label = [[number_of.get(x, np.nan) for x in s.column(name).labels] for s in sheets]
        cells = [np.array(n)[s.column(name).codes] for n, s in zip(by_label, sheets, strict=True)]
        return _measurement(name, sheets, cells)._replace(gap_mark=gap_mark)
    if declared:
        variable = _categories(name, declared, value_of, _numbers(declared), sheets)
    else:
        if not options.literal:
            _check_spellings(name, sheets, labels, number_of)
            if words and len(words) < len(labels):
                raise _refusal(name, sheets, words[0], "among numbers. Mend the cell")
        seen = _categories(name, labels, value_of, number_of, sheets)
        labels += [value for value in dict.fromkeys(constants) if seen.find(value) is None]
        labels = _in_order(name, labels, number_of, sheets)
        variable = _categories(name, labels, value_of, number_of, sheets)
    code_of = {label: code for code, label in enumerate(variable.labels)} | dict.fromkeys(gaps, GAP)
    for label in labels:
        if label not in code_of:
            if (code := variable.find(label)) is None:
                raise InputError(
                    f"{_place(name, sheets, label)}: {name!r} is {shown(label)}, but the graph "
                    f"gives it the values {variable.listing()}. Mend the cell or the graph."
                )
            code_of[label] = code
    columns = {sheet: sheet.column(name) for sheet in sheets}
    small = np.min_scalar_type(-1 - len(variable.values))
    codes = {
        s: np.array([code_of[x] for x in c.labels], small)[c.codes] for s, c in columns.items()
    }
    if name in options.categorical:
        variable = replace(variable, nominal=True)
    return Coded(variable, codes, gap_mark)


def check_shared_labels(coded: Coded, sheets: Sequence[Sheet]) -> None:
    """One table may lack a rare value. If each lacks one of the other's, they are coded apart."""
    if len(sheets) < 2:
        return
    variable = coded.variable
    seen = [(sheet, set(np.unique(coded.codes[sheet]).tolist()) - {GAP}) for sheet in sheets]
    for i, (sheet, codes) in enumerate(seen):
        for other, others in seen[:i]:
            if codes - others and others - codes:
                here = shown(variable.labels[min(codes - others)])
                there = shown(variable.labels[min(others - codes)])
                raise InputError(
                    f"{sheet.place}: {variable.name!r} is {here} only here, and {there} only in "
                    f"{other.place}. Use the same labels in both, or {LITERAL}."
                )


def _plain_measurement(name: str, sheets: Sequence[Sheet], options: TableOptions) -> Coded | None:
    """The common case, with no work for each label: many numbers, and nothing else but gaps."""
    cells, marks = [], {""}
    for sheet in sheets:
        column = sheet.cells(name)
        has_numbers = pd.api.types.is_any_real_numeric_dtype(column) or sheet.is_text
        if not has_numbers or column.iloc[:_GLANCE].nunique() <= MOST_CATEGORIES:
            return None
        numbers = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)
        marks.update(read_column(column[~np.isfinite(numbers)]).labels)
        cells.append(numbers)
    if not cells or marks != _gaps(marks, True, (), options):
        return None
    coded = _measurement(name, sheets, cells)._replace(gap_mark=max(marks))
    return coded if len(coded.variable.values) > MOST_CATEGORIES else None


def _measurement(name: str, sheets: Sequence[Sheet], cells: list[Array]) -> Coded:
    codes, numbers = pd.factorize(np.concatenate(cells), sort=True)  # NaN gets the code of a gap.
    parts = np.split(codes, np.cumsum([len(part) for part in cells[:-1]], dtype=int))
    variable = Variable(name, numbers.tolist(), numbers, measured=True)
    return Coded(variable, dict(zip(sheets, parts, strict=True)))


def _numbers(labels: Sequence[str]) -> dict[str, float]:
    """The labels that are numbers. A comma is a decimal point only if it cannot mark thousands."""
    found = {label: float(label) for label in labels if _NUMBER.fullmatch(label)}
    commas = [x for x in labels if x not in found and _DECIMAL_COMMA.fullmatch(x)]
    if not all(map(_THOUSANDS.fullmatch, commas)) and not any("." in label for label in found):
        found |= {label: float(label.replace(",", ".")) for label in commas}
    return found


def _gaps(
    labels: Iterable[str], has_numbers: bool, declared: Sequence[str], options: TableOptions
) -> set[str]:
    if options.literal:
        return {""}
    marks = _GAPS | _NUMBER_GAPS if has_numbers else _GAPS
    return {"", *(x for x in labels if x.casefold() in marks and x not in declared)}


def _categories(
    name: str,
    labels: Sequence[str],
    value_of: Mapping[str, Any],
    number_of: Mapping[str, float],
    sheets: Sequence[Sheet],
) -> Variable:
    numbers = None
    if all(label in number_of for label in labels):
        numbers = np.array([number_of[label] for label in labels])
    elif all(label.casefold() in _TRUTH for label in labels):
        numbers = np.array([_TRUTH[label.casefold()] for label in labels])
    typed = {} if any(sheet.is_text for sheet in sheets) else value_of
    parsed = _as_pandas_reads(labels, number_of)
    values = [typed.get(label, value) for label, value in zip(labels, parsed, strict=True)]
    return Variable(name, values, numbers, nominal=numbers is None, spellings=labels)


def _as_pandas_reads(labels: Sequence[str], number_of: Mapping[str, float]) -> Sequence[object]:
    """Text as numbers, where that loses nothing: 007 stays text."""
    if not all(label in number_of for label in labels):
        return labels
    numbers = [int(x) if x.lstrip("-").isdigit() else number_of[x] for x in labels]
    return numbers if list(map(str, numbers)) == list(labels) else labels


def _in_order(
    name: str, labels: list[str], number_of: Mapping[str, float], sheets: Sequence[Sheet]
) -> list[str]:
    """A Categorical's own order; otherwise numbers by size, then words."""
    rank: dict[str, int] = {}
    for sheet in sheets:
        if not sheet.is_text and isinstance(kind := sheet.cells(name).dtype, pd.CategoricalDtype):
            column = sheet.column(name)
            places = kind.categories.get_indexer(pd.Index(column.values))
            rank |= dict(zip(column.labels, places.tolist(), strict=True))
    return sorted(labels, key=lambda x: (rank.get(x, 0), number_of.get(x, np.inf), x.casefold(), x))


def _check_spellings(
    name: str, sheets: Sequence[Sheet], labels: Sequence[str], number_of: Mapping[str, float]
) -> None:
    seen: dict[float | str, str] = {}
    for label in labels:
        is_number = label in number_of and len(label) < 16  # Longer codes may share a float.
        meaning = number_of[label] if is_number else _as_seen(label)
        if (other := seen.setdefault(meaning, label)) != label:
            raise _refusal(name, sheets, label, f"beside {shown(other)}. Spell each value one way")


def _as_seen(label: str) -> str:
    """The label without its capitals, spaces, invisible characters and final stop."""
    signs = unicodedata.normalize("NFKC", label).casefold()
    return "".join(s for s in signs if unicodedata.category(s) not in _UNSEEN).rstrip(".")


def _refusal(name: str, sheets: Sequence[Sheet], label: str, cause: str) -> InputError:
    place = _place(name, sheets, label)
    return InputError(f"{place}: {name!r} has {shown(label)} {cause}, or {LITERAL}.")


def _place(name: str, sheets: Sequence[Sheet], label: str) -> str:
    sheet = next(sheet for sheet in sheets if label in sheet.column(name).labels)
    return sheet.at(sheet.column(name).holds([label]))
