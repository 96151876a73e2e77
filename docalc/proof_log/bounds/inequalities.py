"""Check a "proved" inequality: it is linear in the units, and holds for every type of them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import count, islice
from typing import Any

import msgspec

from docalc import limits
from docalc.language.plain import Claim
from docalc.proof_log.bounds.linear import Linear, by_weight, combined
from docalc.proof_log.bounds.obstacles import NotLinear, PastLimit, Undeclared
from docalc.proof_log.bounds.program import Program, build
from docalc.proof_log.bounds.scope import Scope
from docalc.proof_log.bounds.tables import at_values, constants
from docalc.proof_log.log import Confirmed, Log
from docalc_rules.checker import ProofError
from docalc_rules.expressions import (
    ZERO,
    Addition,
    Expression,
    Sum,
    Term,
    Value,
    difference,
    subexpressions,
    terms,
)
from docalc_rules.premises import Premises
from docalc_rules.rewriting import Renaming, free, mentioned
from docalc_rules.symbols import Symbol, Symbols, values_in


class _Saved(msgspec.Struct):
    kept: tuple[str, ...]
    unknown: tuple[str, ...]


def inequality_fields(scope: Scope) -> dict[str, Any]:
    return {"certificate": {"kept": list(scope.kept), "unknown": list(scope.unknown)}}


def check(log: Log) -> Confirmed:
    claim, saved = log.claim, log.field("certificate", _Saved)
    if not isinstance(claim, Claim) or claim.relation not in ("<=", ">="):
        raise ProofError("this certificate proves an inequality, and the log claims none")
    for _, program, gap in cases(log.premises, claim, Scope(saved.kept, saved.unknown)):
        if not is_never_negative(program, gap):
            raise ProofError("some type of unit breaks the inequality")
    return Confirmed(
        "Exact arithmetic shows that every type of unit meets the inequality.", (claim,)
    )


def cases(
    premises: Premises, claim: Claim, scope: Scope
) -> Iterator[tuple[Renaming, Program, Linear]]:
    """For all values of the claim's symbols, a function that is negative just where it fails."""
    sides = (claim.left, claim.right)
    gap = difference(*(sides if claim.relation == ">=" else reversed(sides)))
    wide = with_enough_values(premises, gap, scope.kept)
    symbols = sorted(symbol for symbol in free(gap) if not symbol.value)
    known = set(_symbols(premises, gap))
    known |= {value for node in premises.values for value in constants(node, premises.values)}
    every = list(islice(_points(wide, symbols, known), limits.BOUND_STRATA + 1))
    if len(every) > limits.BOUND_STRATA:
        raise PastLimit("BOUND_STRATA")
    for at in every:
        program = build(wide, at_values(gap, at), None, scope)
        above, below = program.objective
        if is_never_negative(program, below):
            yield at, program, above
        elif is_never_negative(program, combined([(-1, below)])):
            yield at, program, combined([(-1, above)])
        else:
            raise NotLinear


def is_never_negative(program: Program, function: Linear) -> bool:
    """The weights are probabilities, so it is enough that what each multiplies is not negative."""
    return all(program.least(piece) >= 0 for piece in by_weight(function).values())


def with_enough_values(premises: Premises, gap: Expression, kept: Sequence[str]) -> Premises:
    """Declare values such that, if the expression can be negative at all, it can be with these.

    A unit shows a node's value only once in each world, so further values add nothing. A sum of
    means of one node is least, as far as any order among them allows, at -1, 0 and 1.
    """
    values, parts = dict(premises.values), list(subexpressions(gap))
    ranged = {s.name for part in parts if isinstance(part, Sum) for s in part.bound}
    ranged |= {part.symbol.name for part in parts if isinstance(part, Value)}
    ranged |= {term.mean.name for term in terms(gap) if term.mean}
    ranged |= {side.name for a in premises.assumptions for side in (a.left, a.right)}
    worlds = sum(_worlds(sorted(term.in_worlds().symbols)) for term in terms(gap))
    worlds += sum(_worlds([a.left, a.right]) for a in premises.assumptions)
    for node in [node for node in kept if node not in values]:
        if node not in ranged:
            own = [symbol for symbol in _symbols(premises, gap) if symbol.name == node]
            fixed = sorted(symbol.value for symbol in own if symbol.value)
            spare = (label for label in map(str, count()) if label not in fixed)
            values[node] = (*fixed, *islice(spare, len(own) - len(fixed) + worlds))
        elif _is_only_averaged(premises, gap, node, kept):
            values[node] = ("-1", "0", "1")
        else:
            raise Undeclared(node)
    return premises._replace(values=values)


def _is_only_averaged(premises: Premises, gap: Expression, node: str, kept: Sequence[str]) -> bool:
    """Is the expression a signed sum of means of a last node, which is at most put in order?"""
    graph = premises.graph
    if graph.descendants(graph.mask([node])) & graph.mask(kept) != graph.mask([node]):
        return False
    for assumed in premises.assumptions:
        about = node in mentioned(Term(frozenset([assumed.left, assumed.right])))
        own = assumed.left.name == assumed.right.name == node and not assumed.right.value
        if about and not (own and assumed.relation in ("=", "<=", ">=")):
            return False
    return all(
        isinstance(part, Addition)
        or part == ZERO
        or (
            isinstance(part, Term)
            and part.mean is not None
            and part.mean.name == node
            and node not in mentioned(Term(part.symbols - {part.mean} | set(part.mean.world)))
        )
        for part in subexpressions(gap)
    )


def _symbols(premises: Premises, gap: Expression) -> Symbols:
    """The free symbols of the expression, and the constants that the assumptions impose."""
    sides = frozenset(side for a in premises.assumptions for side in (a.left, a.right))
    return free(gap) | {symbol for symbol in values_in(sides) if symbol.value}


def _worlds(events: Sequence[Symbol]) -> int:
    """How many worlds the events speak of, nested ones included."""
    worlds = {event.world for event in events}
    return sum(1 + _worlds([s for s in world if s.world]) for world in worlds)


def _points(
    premises: Premises, symbols: Sequence[Symbol], known: set[Symbol]
) -> Iterator[Renaming]:
    """Values for the symbols. Of the values that nothing has named yet, one stands for all."""
    if not symbols:
        yield {}
        return
    options = constants(symbols[0].name, premises.values)
    unnamed = [value for value in options if value not in known][:1]
    for value in [value for value in options if value in known] + unnamed:
        for rest in _points(premises, symbols[1:], known | {value}):
            yield {symbols[0]: value, **rest}
