"""Cancel the factors of a ratio that the data do not give.

So case-control data give the odds ratio (Bareinboim and Pearl 2012): each P(y | x) is
P(x | y) P(y) / P(x), and only the first of these is left.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from docalc_rules.algebra import algebra
from docalc_rules.expressions import Expression, Product, Term, parts, product, rebuilt
from docalc_rules.symbols import Symbols
from docalc_search.algebra import apart
from docalc_search.equations.closing import closed
from docalc_search.equations.links import Terms, is_probability
from docalc_search.equations.trails import Trail

IsDerivable = Callable[[Term], bool]


def by_bayes(terms: Terms, is_derivable: IsDerivable, expression: Expression) -> Trail:
    """Steps that leave, where they can, only derivable terms in each ratio of the expression."""

    def split(factor: Expression) -> Expression:
        if not isinstance(factor, Term) or not is_probability(factor) or is_derivable(factor):
            return factor
        joint = _chain(factor.outcome | factor.given, factor.do, is_derivable)
        return product(joint, _chain(factor.given, factor.do, is_derivable))

    def cancelling(ratio: Expression) -> Trail | None:
        if not isinstance(ratio, Product) or not ratio.divisors:
            return None
        trail = Trail(ratio).in_children(partial(_observing, terms))
        above, below = parts(rebuilt(trail.end, split))
        above_left, below_left = apart(product(above), product(below))
        rest = product([above_left], [below_left])
        # A mean may be 0, and then does not cancel.
        return trail.regroup(rest) if algebra(trail.end, rest, terms.premises) else None

    return Trail(expression).in_parts(partial(closed, terms.premises)).in_parts(cancelling)


def _observing(terms: Terms, term: Expression) -> Trail | None:
    """Observe all the actions that rule 2 allows, as Bayes' rule turns only observations round."""
    if not isinstance(term, Term):
        return None
    found = term
    for x in sorted(term.do):
        if terms.equal(term, seen := Term(term.outcome, found.do - {x}, found.given | {x})):
            found = seen
    return terms.link(term, found)


def _chain(events: Symbols, do: Symbols, is_derivable: IsDerivable) -> list[Term]:
    """The events' joint as derivable conditionals, times the joint of the events that are left."""
    for event in sorted(events):
        if is_derivable(conditional := Term(frozenset([event]), do, events - {event})):
            return [conditional, *_chain(conditional.given, do, is_derivable)]
    return [Term(events, do)] if events else []
