"""Linear Gaussian models modulo a prime, which test an identity in polynomial time.

A factor is the function sqrt(scale) exp(-x'Mx / 2). A product adds matrices, and a sum, read as
an integral, is a Schur complement. A constant such as X=1 is one more coordinate of x.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from random import Random
from typing import NamedTuple

from docalc.models.evaluation import Evaluator, KnownFunction
from docalc.models.trials.rows import PRIME, Matrix, eliminated, inverse, packed, unit, unpacked
from docalc_rules.expressions import Term
from docalc_rules.graph import Graph, Nodes, has, members
from docalc_rules.symbols import Symbol, Symbols, nodes_of
from docalc_search.masks import as_mask


class NoDensity(Exception):
    """A part has no meaning here, such as a sum over a variable that it is no density of."""


class QuadraticForm(NamedTuple):
    """`degrees` counts how often the factor is a density of each symbol."""

    symbols: tuple[Symbol, ...]
    matrix: Matrix
    scale: int
    degrees: Sequence[int]


class Gaussian(Evaluator[QuadraticForm]):
    """Random coefficients on `->`, and random covariances of the errors on `<->`."""

    def __init__(self, graph: Graph, seed: int) -> None:
        random, nodes = Random(seed).random, members(graph.nodes)
        self.graph = graph
        self.slopes: dict[int, dict[int, int]] = {}
        self.errors: dict[int, dict[int, int]] = {v: {} for v in nodes}
        for v in nodes:
            self.slopes[v] = {p: int(random() * PRIME) for p in members(graph.parents[v])}
            for u in (v, *members(graph.siblings[v] >> v << v)):
                self.errors[u][v] = self.errors[v][u] = int(random() * PRIME)
        self._covariances: dict[Nodes, dict[int, tuple[int, list[int]]]] = {}

    def _covariance(self, wanted: list[int], acted: Nodes) -> Matrix:
        """Of `wanted`, when each node of `acted` is independent noise."""
        known = self._covariances.get(acted, {})
        if not known.keys() >= set(wanted):
            # What is likely to be asked about again gets all the nodes, once and for all.
            nodes = members(self.graph.nodes) if known or not acted else wanted
            found = self._traced(nodes, acted)
            known = self._covariances[acted] = {v: (i, found[i]) for i, v in enumerate(nodes)}
        places = [known[v][0] for v in wanted]
        return [list(map(known[v][1].__getitem__, places)) for v in wanted]

    def _traced(self, wanted: list[int], acted: Nodes) -> Matrix:
        """Wright's rules: back from `wanted` along arrows, across one error, and forward again."""
        size = len(wanted)
        moved = members(self.graph.ancestors(as_mask(wanted) & ~acted, ~acted))
        effects = dict.fromkeys(self.slopes, 0) | {v: unit(i) for i, v in enumerate(wanted)}
        for v in reversed(moved):
            effect = effects[v] = packed(unpacked(effects[v], size))
            for parent, slope in self.slopes[v].items():
                effects[parent] += slope * effect
        found = {v: unpacked(effects[v], size) for v in members(acted)}
        covariances = {v: packed(row) for v, row in found.items()}
        for v in moved:
            total = sum([e * effects[u] for u, e in self.errors[v].items() if not has(acted, u)])
            total += sum([slope * covariances[p] for p, slope in self.slopes[v].items()])
            found[v] = unpacked(total, size)
            covariances[v] = packed(found[v])
        return [found[v] for v in wanted]

    def term(self, term: Term) -> list[QuadraticForm]:
        """P(y | do(x), w) is P(y | x, w) once X is noise. Regress each Y on all before it."""
        given = sorted(term.do | term.given)
        symbols = (*given, *sorted(term.outcome))
        wanted = [self.graph.index[symbol.name] for symbol in symbols]
        covariance = self._covariance(wanted, self.graph.mask(nodes_of(term.do)))
        pivots, _ = eliminated(covariance, len(symbols))
        squares, scale = [0] * len(symbols), 1
        for precision, residual in pivots[len(given) :]:
            scale, whole = scale * precision % PRIME, packed(residual)
            for i, weight in enumerate(residual):
                squares[i] += precision * weight % PRIME * whole
        degrees = [0] * len(given) + [1] * len(term.outcome)
        matrix = [unpacked(row, len(symbols)) for row in squares]
        return [QuadraticForm(symbols, matrix, scale, degrees)]

    def sum_out(self, factors: list[QuadraticForm], bound: Symbols) -> list[QuadraticForm]:
        others = [factor for factor in factors if bound.isdisjoint(factor.symbols)]
        touched = [factor for factor in factors if not bound.isdisjoint(factor.symbols)]
        (symbols, matrix, scale, degrees), count = _product(touched, sorted(bound)), len(bound)
        if degrees[:count] != [1] * count:
            raise NoDensity
        pivots, rest = eliminated(matrix, count)
        for over, _ in pivots:
            scale = scale * over % PRIME
        return [*others, QuadraticForm(symbols[count:], rest, scale, degrees[count:])]

    def add(
        self, added: Sequence[list[QuadraticForm]], subtracted: Sequence[list[QuadraticForm]]
    ) -> QuadraticForm:
        raise NoDensity

    def known(self, symbols: Sequence[Symbol], value: KnownFunction) -> QuadraticForm:
        raise NoDensity

    def are_equal(self, left: list[QuadraticForm], right: list[QuadraticForm]) -> bool:
        ratio = _product([*right, *map(self.invert, left)])
        return ratio.scale == 1 and not any(map(any, ratio.matrix))

    def invert(self, factor: QuadraticForm) -> QuadraticForm:
        symbols, matrix, scale, degrees = factor
        negated = [[-cell for cell in row] for row in matrix]
        return QuadraticForm(symbols, negated, inverse(scale), [-degree for degree in degrees])

    def rename(self, factor: QuadraticForm, renaming: Mapping[Symbol, Symbol]) -> QuadraticForm:
        return factor._replace(symbols=tuple([renaming.get(s, s) for s in factor.symbols]))


def _product(factors: Sequence[QuadraticForm], first: Sequence[Symbol] = ()) -> QuadraticForm:
    """One form over all the symbols, which begin with `first`."""
    symbols = tuple(dict.fromkeys([*first, *[s for factor in factors for s in factor.symbols]]))
    place = {symbol: i for i, symbol in enumerate(symbols)}
    matrix, degrees, scale = [[0] * len(symbols) for _ in symbols], [0] * len(symbols), 1
    for factor in factors:
        places, scale = [place[symbol] for symbol in factor.symbols], scale * factor.scale % PRIME
        for i, added, degree in zip(places, factor.matrix, factor.degrees, strict=True):
            row = matrix[i]
            degrees[i] += degree
            for j, cell in zip(places, added, strict=True):
                row[j] = (row[j] + cell) % PRIME
    return QuadraticForm(symbols, matrix, scale, degrees)
