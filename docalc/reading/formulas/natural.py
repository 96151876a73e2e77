"""The reading of Y(A) in which A has its natural value: the one that it takes of itself.

The chance of an event about Y(A) is then the sum, over each value a, of its chance for Y(a)
together with A=a.
"""

from __future__ import annotations

from docalc.language.work import Reading
from docalc.reading.formulas.events import NATURAL
from docalc_rules.expressions import Expression, Term, product, rebuilt
from docalc_rules.rewriting import free, renamed_atom
from docalc_rules.symbols import NONE, Symbol, Symbols, fresh, values_in
from docalc_search.algebra import summed


def natural_reading(formula: Expression, name: str) -> Reading:
    """`formula` is from a parser that `reads_natural` values, that of `name` among them."""
    return Reading(
        _by_cases(formula),
        f"{name} in a world is the value that it takes of itself",
        f"For that, leave {name} out of the world; for a fixed value, use square brackets.",
    )


def _by_cases(formula: Expression) -> Expression:
    """The formula with a sum in place of each setting whose value is NATURAL."""
    if not isinstance(formula, Term):
        return rebuilt(formula, _by_cases)
    if not _natural(formula.given):
        return _summed(formula)
    jointly = Term(formula.outcome | formula.given, formula.do, NONE)
    return product([_summed(jointly)], [_summed(jointly._replace(outcome=formula.given))])


def _natural(events: Symbols) -> list[Symbol]:
    return [value for value in values_in(events) if value.value == NATURAL]


def _summed(term: Term) -> Expression:
    cases = {value: fresh(value.name, free(term)) for value in _natural(term.outcome)}
    with_cases = renamed_atom(term._replace(outcome=term.outcome.union(cases)), cases)
    return summed(frozenset(cases.values()), with_cases)
