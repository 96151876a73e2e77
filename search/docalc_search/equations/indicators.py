"""Steps that use up indicators and policies, the factors whose values are known."""

from __future__ import annotations

from docalc_rules.expressions import (
    ONE,
    Expression,
    Indicator,
    Policy,
    Sum,
    parts,
    product,
)
from docalc_rules.rewriting import free
from docalc_search.algebra import apart, renamed, summed
from docalc_search.equations.scopes import absorb, isolate
from docalc_search.equations.trails import Trail


def without_indicators(expression: Expression) -> Trail | None:
    """Take the sum over x out of Σx [x = x'] A(x), and out of Σx P*(x | c) A."""
    if not isinstance(expression, Sum) or not _has_known_factor(expression):
        return None
    trail = Trail(expression)
    total = absorb(trail, expression)
    for factor in parts(total.body).factors:
        if (at_value := sifted(total, factor)) is not None:
            return trail.rewrite("indicator", at_value).follow(without_indicators(at_value))
        if isinstance(factor, Policy) and factor.target in total.bound:
            elsewhere = free(apart(total.body, factor)[0]).union(factor.inputs)
            if factor.target not in elsewhere:
                certain = Trail(Sum(frozenset([factor.target]), factor)).rewrite("policy", ONE)
                isolate(trail, total, certain)
                return trail.follow(without_indicators(trail.end))
    return None


def sifted(total: Sum, factor: Expression) -> Expression | None:
    """The sum without a symbol that `factor` fixes, if that is an indicator in its body."""
    if isinstance(factor, Indicator) and factor.one != factor.other:
        for gone, kept in (factor, reversed(factor)):
            if gone in total.bound:
                rest, _ = apart(total.body, factor)
                return summed(total.bound - {gone}, renamed(rest, {gone: kept}))
    return None


def _has_known_factor(total: Sum) -> bool:
    return any(
        isinstance(factor, Indicator | Policy)
        or (isinstance(factor, Sum) and _has_known_factor(factor))
        for factor in parts(total.body).factors
    )


def at_one_value(monomial: Expression) -> Trail | None:
    """Beside [x = x'], write x' for x: the constant if one of them is, and else the plainer."""
    for factor in parts(monomial).factors:
        if isinstance(factor, Indicator) and not all(symbol.value for symbol in factor):
            kept, gone = sorted(factor, key=lambda symbol: (not symbol.value, symbol.primes))
            rest = apart(monomial, factor)[0]
            if gone != kept and gone in free(rest):
                equal = product([factor, renamed(rest, {gone: kept})])
                trail = Trail(monomial).rewrite("indicator", equal)
                return trail.follow(at_one_value(equal))
    return None
