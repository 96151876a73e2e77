"""Rewrite the terms of an expression, each by steps of its own."""

from __future__ import annotations

from collections.abc import Callable

from docalc_rules.expressions import Expression, PolicyEffect, Sum, Term, children
from docalc_rules.premises import Premises
from docalc_rules.rewriting import rewrites
from docalc_rules.symbols import Symbols
from docalc_rules.worlds import exclusion, subscripts
from docalc_search.equations.trails import Trail

AnyTerm = Term | PolicyEffect  # A probability or a mean, with or without policies in force.
Expander = Callable[[AnyTerm, Symbols], Trail | None]  # Its sums must not bind the given symbols.


def equate(premises: Premises, term: Term, other: Term) -> Trail:
    """The step between two terms that state the same facts, by the weakest rule that gives it."""
    if term == other:
        return Trail(term)
    if subscripts(term, other, premises) or subscripts(other, term, premises):
        return Trail(term).rewrite("subscripts", other)
    rule = "exclusion" if exclusion(term, other, premises) else "consistency"
    return Trail(term).rewrite(rule, other)


def expanded(expression: Expression, taken: Symbols, expand: Expander) -> Trail | None:
    """Rewrite each term by its own trail, from left to right. None if one of them has none."""
    trail = Trail(expression)
    done: list[Expression] = []
    for term, visible in scoped_terms(expression, taken):
        if (part := expand(term, visible)) is None:
            return None
        if part.length:
            earlier = sum(1 for end in done for _ in rewrites(end, term, term))
            trail.inside(part, earlier)
        done.append(part.end)
    return trail


def scoped_terms(expression: Expression, taken: Symbols) -> list[tuple[AnyTerm, Symbols]]:
    """The terms and policy effects, each with `taken` and the symbols that sums bind around it."""
    if isinstance(expression, AnyTerm):
        return [(expression, taken)]
    inside = taken | expression.bound if isinstance(expression, Sum) else taken
    return [found for part in children(expression) for found in scoped_terms(part, inside)]
