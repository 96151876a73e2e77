"""Turn a sum that is written out case by case back into one sum, probability or mean."""

from __future__ import annotations

from collections.abc import Iterator

from docalc_rules.expressions import ONE, Addition, Expression, Sum, Term, Value, addition
from docalc_rules.premises import NO_PREMISES, Premises
from docalc_rules.rewriting import free, unordered
from docalc_rules.symbols import MEAN, Symbol, fresh
from docalc_rules.values import mean
from docalc_search.algebra import apart, renamed
from docalc_search.equations.steps import follows
from docalc_search.equations.trails import Summands, Trail, unshared_summands


def closed(premises: Premises, expression: Expression) -> Trail | None:
    """A(z=0) + A(z=1) as Σz A(z), and 1 - P(z=1) as P(z=0), for as long as any such is left."""
    if not isinstance(expression, Addition):
        return None
    summands = list(expression.summands)
    present = {(sign, unordered(part)) for sign, part in summands}
    for rule, sign, spelled, short in _groups(premises, summands):
        if not all((sign * s, unordered(part)) in present for s, part in spelled):
            continue
        lacking, rest = unshared_summands([(sign * s, part) for s, part in spelled], summands)
        if not lacking and follows(premises, rule, short, group := addition(spelled)):
            trail = Trail(expression).regroup(addition([(sign, group), *rest]))
            trail.replace(rule, group, short)
            return trail.follow(closed(premises, trail.end))
    return None


def closed_mean(total: Expression) -> Trail | None:
    """Σy y P(y | C) as E[Y | C]."""
    if not isinstance(total, Sum) or len(total.bound) > 1:
        return None
    (y,) = total.bound
    chance, _ = apart(total.body, Value(y))
    if not isinstance(chance, Term) or chance.mean:
        return None
    outcome = frozenset(
        [e._replace(primes=0, value=MEAN) if e.stated == y else e for e in chance.outcome]
    )
    averaged = chance._replace(outcome=outcome)
    return Trail(total).rewrite("mean", averaged) if mean(averaged, total, NO_PREMISES) else None


def _groups(
    premises: Premises, summands: Summands
) -> Iterator[tuple[str, int, Summands, Expression]]:
    """The groups that a summand could belong to: a rule, a sign, the group and its total."""
    subtracts = len({sign for sign, _ in summands}) > 1
    for sign, part in summands:
        symbols = free(part)
        for constant in sorted(s for s in symbols if s.is_constant and s.name in premises.values):
            values = [constant._replace(value=label) for label in premises.values[constant.name]]
            z = fresh(constant.name, symbols)
            body = renamed(part, {constant: z})
            cases = [(1, renamed(body, {z: value})) for value in values]
            if len(cases) > 1:
                yield "cases", sign, cases, Sum(frozenset([z]), body)
            if subtracts and isinstance(part, Term):
                for spelled, term in _complements(part, constant, values):
                    yield "complement", -sign, spelled, term


def _complements(
    term: Term, constant: Symbol, values: list[Symbol]
) -> Iterator[tuple[Summands, Term]]:
    """Each difference such as P(y) - P(y, z=1) that subtracts `term`, with the term it equals."""
    for event in sorted(event for event in term.outcome if event.stated == constant):
        rest = term.outcome - {event}
        whole = term._replace(outcome=rest) if rest else ONE
        at = {v: term._replace(outcome=rest | {v.within(event.world)}) for v in values}
        for left in values:
            if left != constant:
                yield [(1, whole), *((-1, at[v]) for v in values if v != left)], at[left]
