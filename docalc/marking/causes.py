"""Why a line is false: a rule that the graph forbids, a slip of the pen, or a third value."""

from __future__ import annotations

from collections.abc import Callable
from itertools import groupby, islice
from operator import attrgetter

from docalc.language.marks import BINARY
from docalc.language.plain import Claim
from docalc.marking.findings import Diagnosis, MarkedLine, Slip
from docalc.marking.obstacles import obstacle
from docalc.marking.slips import edits
from docalc.models.trials.sampling import named_values
from docalc_rules.expressions import Expression, terms
from docalc_rules.premises import Premises
from docalc_rules.rewriting import canonical, free, mentioned, same
from docalc_rules.symbols import Symbol
from docalc_search.equations.budget import OutOfBudget
from docalc_search.equations.trails import differences

Holds = Callable[[Premises, Claim], bool]
_MOST_TERMS = 40  # In a longer formula, trying edits would take longer than it is worth.
_MOST_EDITS = 200
_MOST_BINARY = 8


def causes(premises: Premises, line: MarkedLine, holds: Holds) -> Diagnosis:
    """`holds` says whether a claim can be proved under some premises."""
    before, after = line.before, line.written.formula
    is_long = max(len(terms(before)), len(terms(after))) > _MOST_TERMS
    claim = Claim(before, line.written.relation, after)
    if not is_long and (found := _opposites(premises, claim, holds)):
        return found
    if claim.relation != "=":
        return Diagnosis()
    try:
        blocked = obstacle(premises, before, after)
    except OutOfBudget:
        blocked = None
    if is_long:
        return Diagnosis(blocked)
    if binary := _binary(premises, before, after, holds):
        return Diagnosis(binary=binary)
    *_, changed = differences(before, after)
    is_that_step = blocked and changed == (blocked.step.before, blocked.step.after)
    if is_that_step or line.recovers:
        return Diagnosis(blocked)
    return Diagnosis(blocked, _slip(premises, before, after, holds))


def _opposites(premises: Premises, claim: Claim, holds: Holds) -> Diagnosis | None:
    """Would the claim be true if each x beside an x' were 1, and the x' 0?"""
    symbols = sorted(free(claim.left) | free(claim.right))
    renaming, nodes, barred = dict[Symbol, Symbol](), list[str](), _not_binary(premises, claim)
    for name, group in groupby(symbols, key=attrgetter("name")):
        pair = [symbol for symbol in group if not symbol.value]
        if len(pair) == len(BINARY) and name not in barred:
            renaming |= zip(pair, [Symbol(name, value="1"), Symbol(name, value="0")], strict=True)
            nodes.append(name)
    if not 0 < len(nodes) <= _MOST_BINARY:
        return None
    undeclared = [name for name in nodes if name not in premises.values]
    values = {**premises.values, **dict.fromkeys(undeclared, BINARY)}
    left, right = canonical(claim.left, renaming), canonical(claim.right, renaming)
    if not holds(premises._replace(values=values), Claim(left, claim.relation, right)):
        return None
    return Diagnosis(binary=undeclared, opposites=nodes)


def _not_binary(premises: Premises, claim: Claim) -> set[str]:
    """The nodes that the claim or the premises keep from having just the values 0 and 1."""
    named = named_values(premises, (claim.left, claim.right))
    return {
        name
        for name in {*named, *premises.values}
        if {*premises.values.get(name, BINARY), *named.get(name, ())} != set(BINARY)
    }


def _slip(premises: Premises, before: Expression, after: Expression, holds: Holds) -> Slip | None:
    """The first edit that makes the line true, short of taking the whole step back."""
    for kind, mended in islice(edits(after, before), _MOST_EDITS):
        if not same(mended, before) and holds(premises, Claim(before, "=", mended)):
            return Slip(kind, after, mended)
    return None


def _binary(premises: Premises, before: Expression, after: Expression, holds: Holds) -> list[str]:
    """The fewest nodes that, if they had only the values 0 and 1, would make the line true."""
    claim = Claim(before, "=", after)
    undeclared = (mentioned(before) | mentioned(after)).difference(premises.values)
    nodes = sorted(undeclared - _not_binary(premises, claim))

    def would_do(some: list[str]) -> bool:
        values = {**premises.values, **dict.fromkeys(some, BINARY)}
        return holds(premises._replace(values=values), claim)

    if not 0 < len(nodes) <= _MOST_BINARY or not would_do(nodes):
        return []
    for name in list(nodes):
        if would_do(fewer := [other for other in nodes if other != name]):
            nodes = fewer
    return nodes
