"""Build and reshape expressions. Nothing here is a proof: the kernel checks what comes of it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import repeat

from docalc_rules.expressions import (
    Addition,
    Expression,
    Product,
    Sum,
    Term,
    parts,
    product,
    rebuilt,
)
from docalc_rules.rewriting import free, renamed_atom, same
from docalc_rules.symbols import NONE, Symbol, Symbols, fresh


def renamed(
    expression: Expression, renaming: Mapping[Symbol, Symbol], taken: Symbols = NONE
) -> Expression:
    """Rename free symbols. A bound symbol is respelled if it would hide a free or `taken` one."""
    outer = taken.union([renaming.get(symbol, symbol) for symbol in free(expression)])
    return _renamed(expression, renaming, outer)


def _renamed(
    expression: Expression, renaming: Mapping[Symbol, Symbol], outer: Symbols
) -> Expression:
    if isinstance(expression, Product | Addition):
        return rebuilt(expression, lambda part: _renamed(part, renaming, outer))
    if not isinstance(expression, Sum):
        return renamed_atom(expression, renaming)
    inner = {old: new for old, new in renaming.items() if old not in expression.bound}
    used = {*outer, *expression.bound}
    for hiding in sorted(expression.bound & outer):
        inner[hiding] = fresh(hiding.name, used)
        used.add(inner[hiding])
    bound = frozenset([inner.get(symbol, symbol) for symbol in expression.bound])
    return Sum(bound, _renamed(expression.body, inner, outer | bound))


def summed(bound: Symbols, body: Expression) -> Expression:
    """The sum of `body` over `bound`, which may be empty."""
    return Sum(bound, body) if bound else body


def cancelled(expression: Expression) -> Expression:
    """Cancel equal factors, and write P(y, z | C) / P(z | C) as P(y | z, C).

    The kernel agrees only where what is cancelled cannot be 0, as with ordinary probabilities.
    """
    above, below = list(parts(expression).factors), []
    for divisor in parts(expression).divisors:
        if divisor in above:
            above.remove(divisor)
            continue
        for place, factor in enumerate(above):
            if conditional := _conditional(factor, divisor):
                above[place] = conditional
                break
        else:
            below.append(divisor)
    return product(above, below)


def _conditional(joint: Expression, margin: Expression) -> Term | None:
    if not (isinstance(joint, Term) and isinstance(margin, Term)):
        return None
    if (joint.do, joint.given) != (margin.do, margin.given) or not margin.outcome < joint.outcome:
        return None
    return Term(joint.outcome - margin.outcome, joint.do, joint.given | margin.outcome)


def raised(expression: Expression, power: int) -> Expression:
    """The expression to a whole power, which may be negative."""
    return expression if power == 1 else product([expression] * power, [expression] * -power)


def signed(expression: Expression) -> list[tuple[Expression, int]]:
    """The factors, each with the power 1, and the divisors, each with -1."""
    if not isinstance(expression, Product):
        return [(expression, 1)]
    return [*zip(expression.factors, repeat(1)), *zip(expression.divisors, repeat(-1))]


def apart(one: Expression, other: Expression) -> tuple[Expression, Expression]:
    """The two without the factors and divisors that they share."""
    ours, theirs = parts(one), parts(other)
    our_factors, their_factors = _unshared(ours.factors, theirs.factors)
    our_divisors, their_divisors = _unshared(ours.divisors, theirs.divisors)
    return product(our_factors, our_divisors), product(their_factors, their_divisors)


def _unshared(
    ours: Iterable[Expression], theirs: Iterable[Expression]
) -> tuple[list[Expression], list[Expression]]:
    kept, rest = [], list(theirs)
    for item in ours:
        if item in rest:
            rest.remove(item)
        elif type(item) is not Term and (alike := [r for r in rest if same(item, r)]):
            rest.remove(alike[0])
        else:
            kept.append(item)
    return kept, rest
