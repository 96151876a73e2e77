"""Events that state two values of one copy, and so hold only where the two are equal."""

from __future__ import annotations

from collections.abc import Callable

from docalc_rules.copies import Copies
from docalc_rules.expressions import ZERO, Indicator, Term, parts, product, terms
from docalc_rules.graph import Graph
from docalc_rules.premises import Premises
from docalc_rules.rewriting import free, renamed_atom
from docalc_rules.symbols import NONE, Symbols
from docalc_rules.worlds import clashes
from docalc_search.algebra import apart
from docalc_search.equations.trails import Trail
from docalc_search.worlds.steps import equate

# Under the premises, steps that end by dropping conditions, or in 1. None if there are none.
Simplify = Callable[[Premises, Term], Trail | None]


def without_first_clash(graph: Graph, term: Term) -> Trail | None:
    """The step to 0, or to [x = x'] times the term at x = x'. None if no events clash."""
    for one, other in clashes(Copies(graph).facts(term.outcome | term.given, merge=True).values()):
        if one.value and other.value:
            return Trail(term).rewrite("consistency", ZERO)
        given = free(Term(term.given))
        gone, kept = sorted((one, other), key=lambda s: (bool(s.value), s in given, -s.primes))
        equal = renamed_atom(term, {gone: kept})
        return Trail(term).rewrite("consistency", product([Indicator(gone, kept), equal]))
    return None


def using_granted_condition(premises: Premises, term: Term, simplify: Simplify) -> Trail | None:
    """Settle the clashes and drop conditions, where only the theorem says that they can happen.

    It says so of the condition C as written, and not of C at equal values. So the drop leaves a
    factor P(C | C), which is spelled as written again beside the indicators, and only then is 1.
    """
    if not premises.granted or not premises.is_defined(term):
        return None
    trail, settled, undoing = Trail(term), term, []
    while (step := without_first_clash(premises.graph, settled)) and step.end != ZERO:
        indicator, _ = parts(step.end).factors
        before = product([indicator, _certain(settled.given)])
        (settled,) = terms(step.end)
        after = product([indicator, _certain(settled.given)])
        trail.swap(step)
        undoing.append(Trail(after).rewrite("indicator", before))
    if premises.is_defined(settled):
        return None
    if (simpler := simplify(premises._replace(granted=(settled.given,)), settled)) is None:
        return None
    trail.swap(_leaving_certain_factor(premises, simpler, settled.given))
    for step in reversed(undoing):
        trail.swap(step)
    return trail.regroup(apart(trail.end, _certain(term.given))[0])


def _leaving_certain_factor(premises: Premises, simpler: Trail, condition: Symbols) -> Trail:
    """The trail with another last step, which needs no grant and leaves a factor P(C | C)."""
    trail = Trail(simpler.start)
    for hop in simpler.hops[:-1]:
        trail.add(hop)
    whole, fewer = trail.end, simpler.end
    assert isinstance(whole, Term)
    certain = whole
    if isinstance(fewer, Term):
        certain = whole._replace(outcome=whole.given - fewer.given)
        trail.rewrite("consistency", whole._replace(outcome=whole.outcome | certain.outcome))
        trail.rewrite("independence", product([fewer, certain]))
    return trail.swap(equate(premises, certain, _certain(condition)))


def _certain(condition: Symbols) -> Term:
    return Term(condition, NONE, condition)
