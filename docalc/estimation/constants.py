"""Rows whose value needs no data, such as that of E[Y[X] - Y[X']] where X and X' are equal."""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction
from functools import cache

from docalc.errors import InputError
from docalc.estimation.settings import CellEstimate, Estimates
from docalc.identification.solution import Solver
from docalc.language.problem import Problem
from docalc.language.samples import Dataset
from docalc_rules.expressions import ONE, ZERO, children
from docalc_rules.rewriting import free
from docalc_rules.symbols import Symbol
from docalc_search.algebra import renamed

Equalities = tuple[tuple[Symbol, Symbol], ...]


def with_exact_rows(
    problem: Problem, dataset: Dataset, found: Estimates, solve: Solver
) -> Estimates:
    """The estimates, with 0 or 1 and no interval where equal values make a contrast just that."""
    if not children(problem.query):
        return found
    asked = sorted(free(problem.query), key=lambda symbol: (not symbol.value, symbol))
    constants = {
        symbol: dataset.variables[symbol.name].find(symbol.value)
        for symbol in asked
        if symbol.is_constant and symbol.name in dataset.variables
    }

    @cache
    def exactly(equalities: Equalities) -> int | None:
        estimand = None
        with suppress(InputError):  # A condition cannot happen there.
            query = renamed(problem.query, dict(equalities))
            estimand = solve(problem._replace(query=query)).estimand
        return 0 if estimand == ZERO else 1 if estimand == ONE else None

    def settled(cell: CellEstimate) -> CellEstimate:
        codes, first, equalities = {**constants, **cell.at}, dict[object, Symbol](), []
        for symbol in filter(codes.__contains__, asked):
            equal = first.setdefault((symbol.name, codes[symbol]), symbol)
            if equal != symbol and not symbol.value:
                equalities.append((symbol, equal))
        if not equalities or (value := exactly(tuple(equalities))) is None:
            return cell
        is_exact = isinstance(cell.value, Fraction)
        return CellEstimate(cell.at, Fraction(value) if is_exact else float(value))

    return found._replace(cells=[settled(cell) for cell in found.cells])
