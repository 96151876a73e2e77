"""Expressions evaluated on arrays that have an axis for each variable."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import product
from math import prod
from typing import NamedTuple

import numpy as np

from docalc.estimation.settings import EstimationTask
from docalc.language.samples import Array
from docalc.models.evaluation import Evaluator, KnownFunction, TooLarge, as_number
from docalc_rules.expressions import Policy, Term
from docalc_rules.symbols import Symbol, Symbols

_MOST_AXES = 31  # Every numpy allows 32, and the first is for versions.


class Grid(NamedTuple):
    """A function of `symbols`. Its first axis is for versions of the data, such as resamples."""

    symbols: tuple[Symbol, ...]
    values: Array

    def spread(self, symbols: Sequence[Symbol]) -> Array:
        """The values with an axis for each of `symbols`, of length 1 where they do not vary."""
        mine = self.symbols
        ordered = self.values.transpose([0, *(1 + mine.index(s) for s in symbols if s in mine)])
        return ordered[(slice(None), *[slice(None) if s in mine else None for s in symbols])]


def table_shape(symbols: Iterable[Symbol], sizes: Mapping[str, int], cells: int) -> list[int]:
    """The shape of a table over `symbols`, if it has at most `cells` cells."""
    shape = [sizes[symbol.name] for symbol in symbols]
    if prod(shape) > cells or len(shape) > _MOST_AXES:
        raise TooLarge(f"a table of {len(shape)} variables and {prod(shape):,} cells")
    return shape


def reciprocal(values: Array) -> Array:
    """1 / 0 counts as 0, as in the kernel. `strata` finds the results in which that shows."""
    one = np.array(Fraction(1) if values.dtype == object else 1.0)
    found: Array = np.divide(one, values, out=np.zeros_like(values), where=values != 0)
    return found


class GridEvaluator(Evaluator[Grid]):
    """Evaluates expressions in floats or, if `exact`, in Fractions, from the data's `terms`."""

    def __init__(
        self,
        task: EstimationTask,
        terms: Mapping[Term, Grid],
        sizes: Mapping[str, int],
        cells: int,
        exact: bool = False,
    ) -> None:
        self.task, self.terms, self.sizes, self.cells = task, terms, sizes, cells
        self.dtype = object if exact else float
        self.largest = 1  # The most cells that one version of any table has had.

    def is_given(self, term: Term) -> bool:
        return term in self.terms

    def term(self, term: Term) -> list[Grid]:
        self._shape(self.terms[term].symbols)
        return [self.terms[term]]

    def mean(self, term: Term) -> list[Grid]:
        return self.term(term)

    def known(self, symbols: Sequence[Symbol], value: KnownFunction) -> Grid:
        variables = [self.task.dataset.variables[symbol.name] for symbol in symbols]
        if value is as_number:  # The data may spell a number otherwise, as in 1e3 or True.
            return self._tabulated(symbols, lambda codes: Fraction(variables[0].number(codes[0])))

        def of_codes(codes: Sequence[int]) -> int | Fraction | None:
            return value(*(v.labels[code] for v, code in zip(variables, codes, strict=True)))

        return self._tabulated(symbols, of_codes)

    def policy(self, policy: Policy) -> Grid:
        symbols = (policy.target, *policy.inputs)
        return self._tabulated(symbols, lambda codes: self.task.policies.chance(policy, codes))

    def _tabulated(
        self, symbols: Sequence[Symbol], value: Callable[[Sequence[int]], object]
    ) -> Grid:
        axes = tuple(dict.fromkeys(symbol for symbol in symbols if not symbol.value))
        shape = self._shape(axes)
        fixed = {symbol: self.task.dataset.code(symbol) for symbol in symbols if symbol.value}
        points = (fixed | dict(zip(axes, at, strict=True)) for at in product(*map(range, shape)))
        values = [value([point[symbol] for symbol in symbols]) for point in points]
        return Grid(axes, np.array(values, self.dtype).reshape(1, *shape))

    def invert(self, factor: Grid) -> Grid:
        return Grid(factor.symbols, reciprocal(factor.values))

    def rename(self, factor: Grid, renaming: Mapping[Symbol, Symbol]) -> Grid:
        symbols = [renaming.get(symbol, symbol) for symbol in factor.symbols]
        at = [self.task.dataset.code(s) if s.value else slice(None) for s in symbols]
        return Grid(tuple(s for s in symbols if not s.value), factor.values[(slice(None), *at)])

    def multiply(self, factors: Sequence[Grid]) -> Grid:
        symbols = self._union(factors)
        values = np.ones([1] * (1 + len(symbols)), self.dtype)
        for factor in factors:
            values = values * factor.spread(symbols)
        return Grid(symbols, values)

    def add(self, added: Sequence[list[Grid]], subtracted: Sequence[list[Grid]]) -> Grid:
        plus, minus = ([self.multiply(part) for part in side] for side in (added, subtracted))
        symbols = self._union([*plus, *minus])
        total = sum(part.spread(symbols) for part in plus) - sum(p.spread(symbols) for p in minus)
        return Grid(symbols, np.asarray(total))

    def sum_out(self, factors: list[Grid], bound: Symbols) -> list[Grid]:
        """Variable elimination, always of the variable that needs the smallest table."""
        waiting = sorted(symbol for symbol in bound if symbol.name in self.sizes)
        while waiting:
            touching = {s: [f for f in factors if s in f.symbols] for s in waiting}
            symbol = min(waiting, key=lambda s: self._size(touching[s]))
            factors = [factor for factor in factors if symbol not in factor.symbols]
            ones = Grid((symbol,), np.ones((1, self.sizes[symbol.name]), self.dtype))
            joined = self.multiply(touching[symbol] or [ones])
            elsewhere = {s for factor in factors for s in factor.symbols}
            gone = [s for s in joined.symbols if s in waiting and s not in elsewhere]
            axes = tuple(1 + joined.symbols.index(s) for s in gone)
            kept = tuple(s for s in joined.symbols if s not in gone)
            factors.append(Grid(kept, joined.values.sum(axes)))
            waiting = [s for s in waiting if s not in gone]
        return factors

    def _size(self, factors: Iterable[Grid]) -> int:
        return prod(self.sizes[s.name] for s in {s for factor in factors for s in factor.symbols})

    def _union(self, factors: Iterable[Grid]) -> tuple[Symbol, ...]:
        symbols = tuple(dict.fromkeys(s for factor in factors for s in factor.symbols))
        self._shape(symbols)
        return symbols

    def _shape(self, symbols: Iterable[Symbol]) -> list[int]:
        shape = table_shape(symbols, self.sizes, self.cells)
        self.largest = max(self.largest, prod(shape))
        return shape
