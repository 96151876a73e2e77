"""Is a table records, counts or probabilities? And the numbers in its column of weights."""

from __future__ import annotations

import re
from collections.abc import Sequence
from fractions import Fraction
from math import prod

import numpy as np
import pandas as pd

from docalc.errors import InputError
from docalc.estimation.sheets import Sheet
from docalc.models.tables import Array
from docalc.reading.source import shown, suggestion

_USUAL = {"count", "counts", "freq", "frequency", "n", "p", "prob", "probability", "proportion"}
_DECIMAL = re.compile(r"\+?([0-9]{1,18}(\.[0-9]*)?|\.[0-9]+|0,[0-9]+)([eE][-+]?[0-9]{1,3})?")
_FRACTION = re.compile(r"[0-9]{1,4000}/[1-9][0-9]{0,4000}")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}([.,][0-9]{3})+")
_HOW = "give it as the count (--count NAME); if each row is one record, say so (--records)"
_TABULATED = 2**18  # A longer table is not searched for counts under an unusual name.


def weight_column(sheet: Sheet, nodes: Sequence[str], count: str | bool | None) -> str | None:
    """The column of counts or probabilities. Where that is in doubt, the user has to say."""
    others = [name for name in sheet.header if name and name not in nodes]
    if isinstance(count, str):
        if count in others:
            return count
        mend = suggestion(count, others, "It must be a column that is not a node of the graph.")
        raise InputError(f"{sheet.place}: there is no column of counts {count!r}. {mend}")
    if count is False:
        return None
    usual = [name for name in others if name.casefold() in _USUAL]
    if len(usual) == 1 and _is_tabulated(sheet, nodes):
        return usual[0]
    doubtful = usual
    if others and not usual and len(sheet.frame) <= _TABULATED and _is_tabulated(sheet, nodes):
        doubtful = [name for name in others if _could_count(sheet.column(name).labels)]
    if doubtful:
        raise InputError(f"{sheet.place}: if column {doubtful[0]!r} weighs the rows, {_HOW}.")
    return None


def _is_tabulated(sheet: Sheet, nodes: Sequence[str]) -> bool:
    """Is there one row for each combination of the nodes, and of other columns of categories?"""
    measured = [sheet.column(name) for name in dict.fromkeys(sheet.header) if name in nodes]
    keys, cells = [column.codes for column in measured], prod(len(c.labels) for c in measured)
    others = (
        pd.factorize(sheet.frame.iloc[:, place].map(str))
        for place, name in enumerate(sheet.header)
        if name not in nodes and name.casefold() not in _USUAL
    )
    for codes, labels in sorted(others, key=lambda column: len(column[1])):
        # Numbers are categories, such as years, if the rows fill much of the grid that they make.
        worded = all(_number(label) is None for label in labels)
        if len(labels) < len(codes) and (worded or cells * len(labels) <= 2 * len(codes)):
            keys.append(codes)
            cells *= len(labels)
    return not pd.DataFrame(dict(enumerate(keys))).duplicated().any()


def _could_count(labels: list[str]) -> bool:
    numbering = (list(map(str, range(first, first + len(labels)))) for first in (0, 1))
    return labels not in numbering and all(_number(label) is not None for label in labels)


def _number(label: str) -> float | Fraction | None:
    value: float | Fraction
    if _DECIMAL.fullmatch(label):
        value = float(label.replace(",", "."))
    elif _FRACTION.fullmatch(label):
        value = Fraction(label)
    else:
        return None
    return value if value < 2**53 else None


def read_weights(sheet: Sheet, name: str) -> Array:
    """Fractions if the column has any, such as 1/8, and floats otherwise."""
    column = sheet.column(name)
    numbers = [_number(label) for label in column.labels]
    for label, number in zip(column.labels, numbers, strict=True):
        if _THOUSANDS.fullmatch(label) and label != "1.000":
            mend = "Write it without a thousands separator."
        elif number is None:
            mend = "Write a number from 0 up, such as 12, 0.25 or 1/4."
        else:
            continue
        place = sheet.at(column.holds([label]))
        raise InputError(f"{place}: {shown(label)} in {name!r} is no count or probability. {mend}")
    if "1.000" in column.labels and any(number and number > 1 for number in numbers):
        raise InputError(
            f"{sheet.at(column.holds(['1.000']))}: '1.000' may be 1 or 1000. Say which."
        )
    found: Array
    if any(isinstance(number, Fraction) for number in numbers):
        found = np.array([Fraction(label.replace(",", ".")) for label in column.labels], object)
    else:
        found = np.array(numbers, float)
    return found.take(column.codes)
