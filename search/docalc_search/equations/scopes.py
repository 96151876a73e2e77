"""Steps that move factors into sums and out of them."""

from __future__ import annotations

from collections.abc import Container
from itertools import pairwise

from docalc_rules.expressions import ONE, Expression, Sum, children, parts, product, subexpressions
from docalc_rules.rewriting import free
from docalc_rules.symbols import NONE, Symbol, names
from docalc_search.algebra import apart, raised, renamed, signed
from docalc_search.equations.trails import Trail


def isolate(trail: Trail, total: Sum, inner: Trail) -> Sum | None:
    """Add the steps Σy,z A B = Σy A Σz B, and then `inner`, which starts at Σz B.

    The trail ends in `total`. Return the sum over y, if one is left.
    """
    assert isinstance(inner.start, Sum)
    z, group = inner.start.bound, inner.start.body
    local = Trail(Sum(z, total.body))
    if (rest := apart(total.body, group)[0]) != ONE:
        local.rewrite("distributivity", product([rest, inner.start]))
    local.swap(inner)
    if z == total.bound:
        trail.follow(local)
        return None
    nested = Sum(total.bound - z, local.start)
    trail.rewrite("iterated sum", nested).in_body(local)
    return Sum(nested.bound, local.end)


def absorb(trail: Trail, total: Sum) -> Sum:
    """Add the steps Σy A Σz B = Σy,z A B, so that the symbols can be summed in any order.

    The trail ends in `total`. An inner sum that does not depend on y stays. Return the new end.
    """
    for inner in parts(total.body).factors:
        if not isinstance(inner, Sum) or total.bound.isdisjoint(free(inner)):
            continue
        rest, _ = apart(total.body, inner)
        body = Trail(total.body)
        if clashing := names(inner.bound & (total.bound | free(rest))):
            shift = unused_primes(total, clashing)
            fresh = {
                s: Symbol(s.name, s.primes + shift) if s.name in clashing else s
                for s in inner.bound
            }
            old, inner = inner, Sum(frozenset(fresh.values()), renamed(inner.body, fresh))
            body.swap(Trail(old).rewrite("algebra", inner))
        merged = product([rest, inner.body])
        if rest != ONE:
            body.rewrite("distributivity", Sum(inner.bound, merged))
        trail.in_body(body)
        total = Sum(total.bound | inner.bound, merged)
        trail.rewrite("iterated sum", total)
    return total


def in_order(total: Sum) -> Trail:
    """Spell Σx,x' A(x, x') and Σx,x' A(x', x) alike, which `algebra` alone tells apart."""
    trail = Trail(total)
    if len(names(total.bound)) == len(total.bound):
        return trail
    for one, other in pairwise(sorted(total.bound)):
        if one.name == other.name:
            swapped = renamed(total.body, {one: other, other: one})
            if _spelling(swapped) < _spelling(total.body):
                before = Sum(frozenset([one]), Sum(total.bound - {one}, total.body))
                after = Sum(frozenset([other]), Sum(total.bound - {other}, swapped))
                trail.rewrite("iterated sum", before).rewrite("algebra", after)
                trail.rewrite("iterated sum", total := Sum(total.bound, swapped))
    return trail


def _spelling(body: Expression) -> list[str]:
    return sorted(str(factor) for factor, _ in signed(body))


def unused_primes(expression: Expression, nodes: Container[str]) -> int:
    """A number of primes above that of every symbol of `nodes`, free or bound."""
    everywhere = list(subexpressions(expression))
    bound = (part.bound for part in everywhere if isinstance(part, Sum))
    spelled = NONE.union(*bound, *(free(part) for part in everywhere if not children(part)))
    return 1 + max((s.primes for s in spelled if s.name in nodes), default=-1)


def connected(total: Sum) -> Sum:
    """The smallest sum with the first bound symbol that can be split off as a factor."""
    z, factors = frozenset([min(total.bound)]), signed(total.body)
    while True:
        group = product(raised(f, sign) for f, sign in factors if not z.isdisjoint(free(f)))
        if (reached := free(group) & total.bound) <= z:
            return Sum(z, group)
        z = reached
