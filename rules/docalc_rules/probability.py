"""Steps that hold whatever the graph, for events in any worlds.

Each law says whether `left = right` is an instance of it; the checker tries both directions.
C stands for any actions and observations, the same throughout.
"""

from __future__ import annotations

from collections.abc import Callable

from docalc_rules.algebra import algebra as algebra
from docalc_rules.expressions import ONE, Expression, Product, Sum, Term, parts, product
from docalc_rules.premises import NO_PREMISES, Premises
from docalc_rules.rewriting import free, same
from docalc_rules.symbols import Symbol, Symbols, has_worlds, values_in


def marginalisation(left: Expression, right: Expression, premises: Premises = NO_PREMISES) -> bool:
    """P(y | C) = Σz P(y, z | C), and 1 = Σz P(z | C)."""
    match right:
        case Sum(bound, Term(outcome, do, given)):
            z = outcome & bound
            if has_worlds(outcome):
                z = frozenset([event for event in outcome if event.stated in bound])
            if _ranges_over(bound, z, rest := Term(outcome - z, do, given)):
                return left == rest if rest.outcome else left == ONE and premises.is_defined(rest)
    return False


def total_probability(left: Expression, right: Expression, _: Premises = NO_PREMISES) -> bool:
    """P(y | C) = Σz P(y | z, C) P(z | C)."""
    match left, right:
        case Term(y, do, given) as term, Sum(bound, Product((Term(one), Term(other)), ()) as body):
            z = other if one == y else one
            factors = Term(y, do, given | z), Term(z, do, given)
            return body.factors in (factors, factors[::-1]) and _ranges_over(bound, z, term)
    return False


def chain_rule(left: Expression, right: Expression, _: Premises = NO_PREMISES) -> bool:
    """P(y, z | C) = P(y | z, C) P(z | C)."""
    match left, right:
        case Term(both, do, given), Product((Term(one), Term(other)), ()):
            return any(
                same(right, Product((Term(both - z, do, given | z), Term(z, do, given))))
                for z in (other, one)
                if z < both
            )
    return False


def conditioning(left: Expression, right: Expression, _: Premises = NO_PREMISES) -> bool:
    """P(y | z, C) = P(y, z | C) / P(z | C)."""
    match left, right:
        case Term(y, do, given), Product((joint,), (Term(z) as margin,)) if z <= given:
            return joint == Term(y | z, do, given - z) and margin == Term(z, do, given - z)
    return False


def division(left: Expression, right: Expression, premises: Premises = NO_PREMISES) -> bool:
    """P(y | C) = P(y, z | C) / P(z | y, C), which needs no sum over z."""
    match left, right:
        case Term(y, do, given), Product((joint,), (Term(z) as rest,)):
            shaped = joint == Term(y | z, do, given) and rest == Term(z, do, given | y)
            return shaped and algebra(left, right, premises)
    return False


def inversion(left: Expression, right: Expression, premises: Premises = NO_PREMISES) -> bool:
    """P(y | C) = 1 / Σz [P(z | y, C) / P(y | z, C)], as each ratio is P(z | C) / P(y | C)."""
    match left, right:
        case Term(y, do, given) as term, Product((), (Sum(bound, Product((Term(z),)) as body),)):
            shaped = body == Product((Term(z, do, given | y),), (Term(y, do, given | z),))
            return (
                shaped
                and _ranges_over(bound, z, term)
                and premises.is_defined(Term(y, do, y | z | given))
            )
    return False


def distributivity(left: Expression, right: Expression, _: Premises = NO_PREMISES) -> bool:
    """Σz A B = A Σz B, if z is not free in A."""
    if not isinstance(left, Sum):
        return False
    factors, divisors = parts(right)
    for i, inner in enumerate(factors):
        if isinstance(inner, Sum) and inner.bound == left.bound:
            outer = product(factors[:i] + factors[i + 1 :], divisors)
            if left.bound.isdisjoint(free(outer)) and same(left.body, product((outer, inner.body))):
                return True
    return False


def iterated_sum(left: Expression, right: Expression, _: Premises = NO_PREMISES) -> bool:
    """Σy,z A = Σy Σz A."""
    match left, right:
        case Sum(both, body), Sum(y, Sum(z, inner)):
            return y.isdisjoint(z) and both == y | z and same(body, inner)
    return False


def _ranges_over(bound: Symbols, events: Symbols, rest: Term) -> bool:
    """Has each bound symbol one of the events to itself, and no other use there or in `rest`?"""
    if not has_worlds(events):
        return events == bound and bound.isdisjoint(free(rest))
    imposed = values_in(frozenset([Symbol("", world=event.world) for event in events]))
    stated = {event.stated for event in events}
    return len(events) == len(bound) and stated == bound and bound.isdisjoint(imposed | free(rest))


LAWS: dict[str, Callable[..., bool]] = {
    "marginalisation": marginalisation,
    "total probability": total_probability,
    "chain rule": chain_rule,
    "conditioning": conditioning,
    "division": division,
    "inversion": inversion,
    "distributivity": distributivity,
    "iterated sum": iterated_sum,
    "algebra": algebra,
}
