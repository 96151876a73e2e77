"""Tables of data, read and checked: what the table reader hands to the statistics."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from docalc.errors import InputError
from docalc.language.diagram import Diagram
from docalc.language.marks import BINARY
from docalc_rules.expressions import Policy, Term
from docalc_rules.symbols import Symbol

Array = NDArray[Any]
Kind = Literal["records", "counts", "probabilities"]
# From the values of a policy's inputs to its action, or to the chance of each action.
PolicyFunction = Callable[[Sequence[Any]], Any]
GAP = -1  # The code of a missing cell.
TRUTHS = {"False": "0", "True": "1"}  # How a graph declares these labels.


def rule_name(policy: Policy) -> tuple[str, str]:
    """What tells a query's policies apart. All random ones are called P*."""
    return policy.function, policy.target.name


def label_of(value: object) -> str:
    """A value's label. pandas turns whole numbers into floats as soon as one is missing."""
    if isinstance(value, float | np.floating) and value.is_integer() and abs(float(value)) < 2**53:
        return str(int(value))
    return str(value)


def declared_by(diagram: Diagram, name: str, labels: Sequence[str]) -> tuple[str, ...]:
    """The values that a node is taken to have, if a table has these labels for it."""
    is_marker = name in diagram.selected or name in diagram.markers
    if set(labels) == set(TRUTHS) or (is_marker and set(labels) <= set(BINARY)):
        return BINARY
    if len(labels) < 2:
        raise InputError(
            f"table: {Symbol(name)} has only one value there. Declare all that it could have, "
            f"as in {Symbol(name)} [binary]."
        )
    if odd := [label for label in labels if "," in label or label != label.strip()]:
        raise InputError(
            f"table: the value {odd[0]!r} of {Symbol(name)} has a comma or an outer space, "
            "so a graph cannot declare it. Rename it."
        )
    return tuple(labels)


@dataclass(frozen=True)
class Variable:
    """A node's values in all the tables. A cell's code is its value's place among them."""

    name: str
    values: Sequence[Any]  # In order, and of the user's own types.
    numbers: Array | None = None  # The values as numbers, if they all are.
    measured: bool = False  # It has too many numbers for each to be a stratum or a row.
    nominal: bool = False  # Its values are words, or numbers that are only codes.
    spellings: Sequence[str] | None = None  # The labels, where they are not the values spelled.

    @cached_property
    def labels(self) -> Sequence[str]:
        return self.spellings or [label_of(value) for value in self.values]

    def find(self, value: object) -> int | None:
        """The code of the value with this label or, failing that, of the equal number."""
        if (label := label_of(value)) in self.labels:
            return self.labels.index(label)
        if self.numbers is None:
            return None
        try:
            number = float({"true": "1", "false": "0"}.get(label.casefold(), label))
        except ValueError:
            return None
        equal = np.flatnonzero(self.numbers == number)
        return int(equal[0]) if len(equal) == 1 else None

    def code(self, label: str, place: str) -> int:
        """The code of a value that a term fixes."""
        if (code := self.find(label)) is not None:
            return code
        mend = f"The values are {self.listing()}."
        if self.measured:
            mend = "A treatment or a condition must have few values: put this one into bins."
        raise InputError(f"{place}: no row has {Symbol(self.name, 0, label)}. {mend}")

    def as_numbers(self) -> Array:
        if self.numbers is None:
            raise InputError(
                f"data: a mean of {self.name!r} needs numbers, not {self.listing()}. Ask for the "
                f"probability of one value, as in P({Symbol(self.name, 0, self.labels[-1])})."
            )
        return self.numbers

    def number(self, code: int) -> float:
        return float(self.as_numbers()[code])

    def listing(self) -> str:
        shown = [repr(label[:40]) for label in self.labels[:10]]
        return ", ".join([*shown, "..."] if len(self.values) > 10 else shown)


@dataclass(frozen=True, eq=False)
class Sample:
    """One table. Each array has an entry for each row."""

    place: str
    kind: Kind
    codes: Mapping[str, Array]
    counts: Array  # The records that a row stands for, or its probability: floats or Fractions.
    weights: Array | None  # Sampling weights.
    counted: str  # How the rows were counted, in words.
    row_prefix: str  # With an entry of `row_names`, where a row is in the user's table.
    row_names: Any
    gap_marks: Mapping[str, str] = field(default_factory=dict)  # Such as NA, for messages.

    def at(self, rows: Array) -> str:
        """Where the first of the marked rows is."""
        return f"{self.row_prefix}{self.row_names[int(rows.argmax())]}"


class TermRows(NamedTuple):
    """The rows of a table that a data term is about. Several terms may share a table."""

    term: Term
    sample: Sample
    rows: Array
    unplaced: Array  # The rows that were left out as their population is missing.


class Usage(NamedTuple):
    """The rows from which a term is estimated, and those left out for lack of a cell."""

    rows: Array
    dropped: Array


@dataclass(frozen=True, eq=False)
class Dataset:
    """The tables, and for each term of an estimand the data term that gives it."""

    variables: Mapping[str, Variable]
    sources: Mapping[Term, TermRows]
    drop_missing: bool = False

    @property
    def samples(self) -> list[Sample]:
        return list(dict.fromkeys(source.sample for source in self.sources.values()))

    def source(self, data_term: Term) -> TermRows:
        return next(source for source in self.sources.values() if source.term == data_term)

    def code(self, constant: Symbol, place: str = "data") -> int:
        return self.variables[constant.name].code(constant.value, place)

    def usage(
        self, source: TermRows, given: Mapping[str, int | None], outcome: Mapping[str, int | None]
    ) -> Usage:
        """The rows for P(outcome | given), where each name has a code, or None for any value.

        A row needs a cell unless its other cells already settle that it does not count. So the
        censored need no outcome for P(Y | C=0), and they still count for P(L).
        """
        sample = source.sample
        rows = source.rows & ~_excluded(sample, given)
        needs = dict.fromkeys(given, rows)
        needs |= dict.fromkeys(outcome, rows & ~_excluded(sample, outcome))
        dropped = np.zeros_like(rows)
        for name, needing in needs.items():
            lacking = needing & (sample.codes[name] == GAP)
            if lacking.any() and not self.drop_missing:
                raise _missing(sample, name, lacking)
            dropped |= lacking
        return Usage(rows & ~dropped, dropped | source.unplaced)


def _excluded(sample: Sample, event: Mapping[str, int | None]) -> Array:
    """The rows with a cell that contradicts the event."""
    rows = np.zeros(len(sample.counts), bool)
    for name, code in event.items():
        if code is not None:
            rows |= (sample.codes[name] != code) & (sample.codes[name] != GAP)
    return rows


def _missing(sample: Sample, name: str, rows: Array) -> InputError:
    mark, gaps = sample.gap_marks.get(name), (sample.codes[name] == GAP).sum()
    found = f" ({mark!r})" if mark else ""
    literal = f" If {mark!r} is a real label, say so (--literal)." if mark else ""
    return InputError(
        f"{sample.at(rows)}: {name!r} is missing{found}, in {gaps:,} of {len(rows):,} rows. "
        'Fill the cells in, mark the node [recorded="R=1"] and draw what R depends on, or leave '
        f"such rows out (--drop-missing), which may bias the result.{literal}"
    )
