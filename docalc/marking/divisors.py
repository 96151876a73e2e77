"""Refuse a formula that has no value in any model. Whatever is proved of it would be empty."""

from __future__ import annotations

from collections.abc import Iterable

from docalc.errors import InputError
from docalc_rules.expressions import ZERO, Expression, Product, Sum, Term, subexpressions
from docalc_rules.graph import Graph
from docalc_rules.premises import Premises


def refuse_zero_divisors(
    premises: Premises, graph: Graph, formulas: Iterable[Expression], place: str
) -> None:
    """Raise InputError if a divisor is proved to be 0. Proofs are sought in `graph`."""
    parts = (part for formula in formulas for part in subexpressions(formula))
    for divisor in dict.fromkeys(d for p in parts if type(p) is Product for d in p.divisors):
        if premises.assumptions or not _is_of_plain_terms(divisor):
            from docalc.marking.deciding import Decider
            from docalc_search.equations.budget import Budget

            if Decider(premises, graph, (), Budget()).prove(divisor, ZERO):
                mend = "See whether the graph lacks an edge"
                raise InputError(
                    f"{place}: it divides by {divisor}, which is 0 in every model. "
                    f"{mend}{', or an assumption is too strong' if premises.assumptions else ''}."
                )


def _is_of_plain_terms(divisor: Expression) -> bool:
    """Sums and products of terms in one world vanish only by an assumption."""
    return all(
        part.is_ordinary if isinstance(part, Term) else isinstance(part, Sum | Product)
        for part in subexpressions(divisor)
    )
