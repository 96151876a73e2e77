"""Each term of an estimand as counts, with a row for each stratum and a column for each outcome."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import prod
from typing import Any, NamedTuple

import numpy as np

from docalc.estimation.grids import Grid, reciprocal, table_shape
from docalc.estimation.rows import distinct_rows, merged_rows, totals
from docalc.estimation.settings import EstimationTask, Stratum
from docalc.language.samples import GAP, Array, Sample, Usage, Variable
from docalc_rules.expressions import Sum, Term, children, subexpressions
from docalc_rules.rewriting import free
from docalc_rules.symbols import Symbol, names


class Merged(NamedTuple):
    """A sample with like rows as one."""

    sample: Sample
    first: Array  # For each merged row, one of the sample's own.
    counts: Array
    weights: Array


class Axes:
    """The axes of the tables.

    Variables that are summed over together, and that never occur apart, share one axis. It has
    only the combinations that occur, so adjusting for many covariates takes work in proportion to
    the rows.
    """

    def __init__(self, task: EstimationTask) -> None:
        dataset = task.dataset
        self.variables = dataset.variables
        self.merged = {}
        for sample in dataset.samples:
            first, counts = merged_rows(dataset, sample)
            weights = np.ones(len(first), int) if sample.weights is None else sample.weights[first]
            self.merged[sample] = Merged(sample, first, counts, weights)
        self.sizes = {name: len(variable.values) for name, variable in self.variables.items()}
        self._codes = {
            (sample, name): codes[merged.first]
            for sample, merged in self.merged.items()
            for name, codes in sample.codes.items()
        }
        self._bundles: dict[str, Mapping[str, Array]] = {}
        for bundle in _inseparable(task):
            self._bundle(bundle)

    def _bundle(self, bundle: Sequence[str]) -> None:
        samples = [sample for sample in self.merged if set(bundle) <= set(sample.codes)]
        columns = [np.concatenate([self._codes[s, name] for s in samples]) for name in bundle]
        complete = np.all([column != GAP for column in columns], axis=0)
        columns = [column[complete] for column in columns]
        first, kinds = distinct_rows(columns, int(complete.sum()))
        codes = np.full(len(complete), GAP)
        codes[complete] = kinds
        ends = np.cumsum([len(self.merged[sample].first) for sample in samples])
        for sample, part in zip(samples, np.split(codes, ends[:-1]), strict=True):
            self._codes[sample, bundle[0]] = part
        self._bundles[bundle[0]] = {n: c[first] for n, c in zip(bundle, columns, strict=True)}
        self.sizes[bundle[0]] = max(1, len(first))
        for name in bundle[1:]:
            del self.sizes[name]

    def codes(self, sample: Sample, name: str) -> Array:
        """For each merged row, its place on the variable's axis."""
        return self._codes[sample, name]

    def constants(self, name: str, place: int) -> list[Symbol]:
        """The values that a place on an axis stands for."""
        bundle = self._bundles.get(name)
        codes = {n: int(column[place]) for n, column in bundle.items()} if bundle else {name: place}
        return [Symbol(n, 0, self.variables[n].labels[code]) for n, code in codes.items()]


def _inseparable(task: EstimationTask) -> list[list[str]]:
    """The sets of summed variables that have the same role in every term and sum."""
    if task.where:
        return []
    roles: dict[str, list[tuple[int, int, int]]] = {name: [] for name in task.dataset.variables}
    apart = set(names(free(task.estimand)))
    for number, part in enumerate(subexpressions(task.estimand)):
        if isinstance(part, Term | Sum):
            sets = [part.bound] if isinstance(part, Sum) else [part.outcome, part.do, part.given]
            for role, symbols in enumerate(sets):
                for symbol in sorted(symbols):
                    roles[symbol.name].append((number, role, symbol.primes))
        elif not children(part):
            apart |= names(free(part))
    bundles: dict[tuple[tuple[int, int, int], ...], list[str]] = {}
    for name in sorted(roles.keys() - apart):
        bundles.setdefault(tuple(roles[name]), []).append(name)
    return [bundle for used, bundle in bundles.items() if used and len(bundle) > 1]


@dataclass(frozen=True, eq=False)
class Tally:
    """Where each merged row counts in one term's table.

    A term that fixes an outcome has a last column for all other outcomes. For a mean, each outcome
    has two columns, for the least and the greatest value, and a row is shared between them so as
    to keep its own value on average. So means and probabilities are resampled alike.
    """

    term: Term
    merged: Merged
    conditions: tuple[Symbol, ...]
    outcomes: tuple[Symbol, ...]
    shape: tuple[int, ...]  # Of the conditions and the outcomes.
    strata: int
    width: int
    ends: tuple[float | Fraction, float | Fraction] | None  # The least and greatest value.
    rows: Array  # These three have an entry for each part of a row.
    cells: Array
    shares: Array

    def counts(self, exact: bool = False) -> Array:
        """The weighted records in each cell, as the only version of the data."""
        amounts = (self.merged.counts * self.merged.weights)[self.rows] * self.shares
        amounts = amounts.astype(object if exact else float)
        return totals(self.cells, amounts, self.strata * self.width).reshape(1, -1, self.width)

    def records(self) -> Array:
        """The records in each stratum."""
        amounts = (self.merged.counts[self.rows] * self.shares).astype(float)
        found: Array = totals(self.cells // self.width, amounts, self.strata).round()
        return found

    def table(self, counts: Array) -> Grid:
        """The term's value on each version of the counts."""
        chances = counts * reciprocal(counts @ np.ones((self.width, 1), counts.dtype))
        size = prod(self.shape) // self.strata
        values = chances[:, :, :size]
        if self.ends:
            least, greatest = np.array(self.ends, counts.dtype)
            values = least * values + greatest * chances[:, :, size : 2 * size]
        return Grid(self.conditions + self.outcomes, values.reshape(len(counts), *self.shape))

    def stratum(self, axes: Axes, number: int, column: int | None = None) -> Stratum:
        """A stratum by its values, with those of one of its columns if that is given."""
        term = self.term
        symbols, fixed = self.conditions, term.do | term.given
        if column is not None:
            size = prod(self.shape) // self.strata
            symbols, fixed, number = (
                symbols + self.outcomes,
                term.symbols,
                number * size + column % size,
            )
        values = [symbol for symbol in fixed if symbol.is_constant]
        places = np.unravel_index(number, self.shape[: len(symbols)]) if symbols else ()
        for symbol, place in zip(symbols, places, strict=True):
            values += axes.constants(symbol.name, int(place))
        return Stratum(term, self.merged.sample.place, tuple(sorted(values)))


def tally(task: EstimationTask, axes: Axes, term: Term, usage: Usage, most_cells: int) -> Tally:
    sample = task.dataset.sources[term].sample
    merged = axes.merged[sample]
    rows = np.flatnonzero(usage.rows[merged.first])
    conditions, outcomes = (
        tuple(s for s in sorted(symbols) if not s.value and s.name in axes.sizes)
        for symbols in (term.do | term.given, term.outcome)
    )
    shape = tuple(table_shape(conditions + outcomes, axes.sizes, most_cells))

    def flat(symbols: Sequence[Symbol]) -> Array:
        places = np.zeros(len(rows), int)
        for symbol in symbols:
            places = places * axes.sizes[symbol.name] + axes.codes(sample, symbol.name)[rows]
        return places

    strata, size = prod(shape[: len(conditions)]), prod(shape[len(conditions) :])
    fixed = [symbol for symbol in term.outcome if symbol.is_constant]
    matches = np.ones(len(rows), bool)
    for symbol in fixed:
        matches &= axes.codes(sample, symbol.name)[rows] == task.dataset.code(symbol)
    width = 2 * size if term.mean else size
    if fixed or width == 1:
        width += 1
    cells = flat(conditions) * width + np.where(matches, flat(outcomes), width - 1)
    shares, ends = np.ones(len(rows), int), None
    if mean := term.mean:
        numbers = _numbers(axes.variables[mean.name], sample.counts.dtype == object)
        ends = _ends(numbers)
        upper = np.zeros(len(rows), numbers.dtype)
        if ends[0] < ends[1]:
            own: Any = numbers[axes.codes(sample, mean.name)[rows[matches]]]
            upper[matches] = (own - ends[0]) / (ends[1] - ends[0])
        rows = np.concatenate([rows, rows[matches]])
        cells = np.concatenate([cells, cells[matches] + size])
        shares = np.concatenate([1 - upper, upper[matches]])
    return Tally(
        term, merged, conditions, outcomes, shape, strata, width, ends, rows, cells, shares
    )


def _numbers(variable: Variable, exact: bool) -> Array:
    numbers = variable.as_numbers()
    return np.array([Fraction(str(x)) for x in numbers.tolist()], object) if exact else numbers


def _ends(numbers: Array) -> tuple[float | Fraction, float | Fraction]:
    """A variable that is always 0, or always 1, is taken to be binary."""
    least, greatest = numbers.min(), numbers.max()
    return (0, 1) if least == greatest and least in (0, 1) else (least, greatest)
