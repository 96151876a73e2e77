"""What stands after the bar, and the expression that an outcome makes with it."""

from __future__ import annotations

import operator
from collections.abc import Callable
from itertools import product as combinations
from math import prod
from typing import Any, NamedTuple

from docalc.reading.formulas.events import EventParser
from docalc.reading.formulas.tokens import Token
from docalc.reading.formulas.values import Mention
from docalc.reading.source import shown
from docalc_rules.assumptions import RELATIONS
from docalc_rules.expressions import Expression, Policy, PolicyEffect, Term, addition, product
from docalc_rules.symbols import NONE, Symbol, Symbols, has_worlds, names, world_of

_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {**RELATIONS, "≠": operator.ne}

Cases = list[Symbols]  # The ways in which a comparison can hold, as events at declared values.


class Events(NamedTuple):
    """Events that hold together: plain ones, and comparisons such as X_1 > X_0."""

    mentions: list[Mention]
    comparisons: list[Cases]


class Conditions(NamedTuple):
    """`head` is the P or E of the term."""

    head: Token
    acted: list[Mention]
    given: Events
    policies: list[Policy]


def cases_of(parser: EventParser, sides: list[Symbol], sign: Token) -> Cases:
    """Where `a sign b` or `a - b sign c` holds. Each side is a variable or a constant."""
    from fractions import Fraction  # Slow to import, and comparisons are rare.

    options = []
    for side in sides:
        labels = (side.value,) if side.value else parser.vocabulary.diagram.values.get(side.name)
        if labels is None or side.primes:
            raise parser.error(
                f"a comparison needs all the values of {side.name}. "
                f"Declare them in the graph, as in {side.name} [binary].",
                sign,
            )
        options.append([side._replace(value=label) for label in labels])
    is_numeric = all(symbol.is_number for option in options for symbol in option)
    if not is_numeric and (sign.kind not in ("=", "≠") or len(sides) > 2):
        raise parser.error("only numbers can be compared so.", sign)
    parser.allow_terms(prod(map(len, options)))
    compare = _COMPARISONS[sign.kind]
    found = []
    for case in combinations(*options):
        if is_numeric:
            first, *subtracted, last = (Fraction(symbol.value) for symbol in case)
            holds = compare(first - sum(subtracted), last)
        else:
            holds = compare(case[0].value, case[1].value)
        if holds:
            events = zip(case, sides, strict=True)
            found.append(
                frozenset([event for event, side in events if side.world or not side.value])
            )
    if not found:
        raise parser.error("no declared values compare so.", sign)
    return found


def probability(parser: EventParser, outcome: Events, conditions: Conditions) -> Expression:
    """One term or, where a comparison can hold in several ways, the terms of all the ways."""
    head, given = conditions.head, conditions.given
    if not (outcome.comparisons or given.comparisons):
        return _term(parser, outcome.mentions, given.mentions, conditions)
    parser.allow_terms(prod(map(len, outcome.comparisons + given.comparisons)))
    certain = [Mention(s, head) for cases in given.comparisons if len(cases) == 1 for s in cases[0]]
    doubtful = [cases for cases in given.comparisons if len(cases) > 1]

    def total(mentions: list[Mention], comparisons: list[Cases]) -> Expression:
        ways = (sorted(NONE.union(*way)) for way in combinations(*comparisons))
        outcomes = (mentions + [Mention(symbol, head) for symbol in way] for way in ways)
        return addition(
            (1, _term(parser, y, given.mentions + certain, conditions)) for y in outcomes
        )

    above = total(outcome.mentions, outcome.comparisons + doubtful)
    return product([above], [total([], doubtful)]) if doubtful else above


def _term(
    parser: EventParser, outcome: list[Mention], given: list[Mention], conditions: Conditions
) -> Term | PolicyEffect:
    y, w = (frozenset([mention.symbol for mention in part]) for part in (outcome, given))
    acted, policies = conditions.acted, conditions.policies
    if not (acted or policies):
        return Term(y, NONE, w)
    do = frozenset(parser.distinct(parser.imposed(acted)))
    if policies:
        return _policy_effect(parser, Term(y, do, w), outcome + given, conditions)
    if has_worlds(y | w):
        parser.distinct(acted + list({m.symbol.name: m for m in outcome + given}.values()))
        return Term(
            frozenset([_under(s, do) for s in y]), NONE, frozenset([_under(s, do) for s in w])
        )
    if has_worlds(do) or (names(w) & names(do) and not w & do):
        return _across_worlds(parser, outcome, given, acted)
    parser.distinct(outcome + acted + given)
    return Term(y, do, w)


def _under(event: Symbol, do: Symbols) -> Symbol:
    """The event with `do` imposed as well, on all that its own world does not set."""
    own = [_under(setting, do) if setting.world else setting for setting in event.world]
    taken = names([event, *own])
    return event.within(world_of(own + [action for action in do if action.name not in taken]))


def _policy_effect(
    parser: EventParser, term: Term, events: list[Mention], conditions: Conditions
) -> PolicyEffect:
    diagram, policies = parser.vocabulary.diagram, conditions.policies
    if has_worlds(term.symbols):
        raise parser.error("a policy cannot be mixed with counterfactuals.", conditions.head)
    parser.distinct([Mention(p.target, conditions.head) for p in policies] + conditions.acted)
    parser.distinct(conditions.acted + events)
    if hidden := sorted(diagram.latent & names(c for p in policies for c in p.inputs)):
        message = f"a policy cannot look at {shown(hidden[0])}, which is latent."
        raise parser.error(message, conditions.head)
    order = diagram.graph.index
    return PolicyEffect(term, tuple(sorted(policies, key=lambda p: order[p.target.name])))


def _across_worlds(
    parser: EventParser, outcome: list[Mention], given: list[Mention], acted: list[Mention]
) -> Term:
    """P(Y | do(X), X') is P(Y[X] | X'), and P(Y | do(M=M_0)) is P(Y[M[X=0]])."""
    parser.distinct(outcome + acted)
    world, graph = world_of(m.symbol for m in acted), parser.vocabulary.diagram.graph
    affected = set(graph.named(graph.descendants(graph.mask(names(world))))) - names(world)
    for mention in given:
        if (name := mention.symbol.name) in affected:
            raise parser.error(
                f"{shown(name)} could be seen with or without the action. "
                f"Write P(Y[X] | X', {name}[X]) or P(Y[X] | X', {name}).",
                mention.token,
            )
    events = frozenset([mention.symbol.within(world) for mention in outcome])
    return Term(events, NONE, frozenset([mention.symbol for mention in given]))
