"""Build the linear program of a bound from the premises.

Events come about through responses, and the responses of different c-components are independent.
So the chance of any events is a sum of products: identified factors, times the chance of some
responses of the unknown nodes (Correa, Lee and Bareinboim 2021).
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from docalc.proof_log.bounds.effects import Estimands
from docalc.proof_log.bounds.linear import (
    CERTAIN,
    UNWEIGHTED,
    Exact,
    Linear,
    LinearRatio,
    added,
    combined,
    is_known,
    ratio,
    times,
    weight_of,
)
from docalc.proof_log.bounds.obstacles import NoUnit, Undeclared, Unidentified
from docalc.proof_log.bounds.scope import Scope, as_effect
from docalc.proof_log.bounds.tables import at_values, constant, constants, points, summands
from docalc.proof_log.bounds.units import EventBlock, blocks, ways
from docalc_rules.assumptions import holds
from docalc_rules.checker import ProofError
from docalc_rules.expressions import Addition, Expression, Product, Sum, Term, Value, terms
from docalc_rules.premises import Assumption, Premises
from docalc_rules.rewriting import free, mentioned
from docalc_rules.symbols import NONE, Symbol, Symbols, names

MOST_LINKED = 32  # Strata that rows join into one program. More would make it too slow to solve.


class Program(NamedTuple):
    """The query as a function of the unknown distribution, and the `rows`, which are each 0.

    A row is named by the term that it matches with its estimand. `gaps` has the constraints that
    could not be used in full, with any nodes whose factor was missing.
    """

    objective: LinearRatio
    rows: dict[Term, Linear]
    forbidden: dict[Symbols, None]
    blocks: list[EventBlock]
    gaps: dict[Term, frozenset[str]]

    def least(self, coefficients: Mapping[Symbols, Exact]) -> Exact:
        """The least value of Σ coefficient × P(event), over all distributions of allowed units."""
        return coefficients.get(NONE, 0) + sum(block.least(coefficients) for block in self.blocks)

    def greatest(self, coefficients: Mapping[Symbols, Exact]) -> Exact:
        return -self.least({event: -amount for event, amount in coefficients.items()})

    def plain_rows(self) -> dict[Term, Linear]:
        """The rows in which the data do not multiply anything unknown."""
        return {name: row for name, row in self.rows.items() if not _is_weighted(row)}


def _is_weighted(row: Linear) -> bool:
    return any(weight and event for weight, event in row)


def _unweighted(row: Linear) -> Linear:
    """The row, divided by the weight of its unknown chances if they all have the same."""
    weights = {weight for weight, event in row if event}
    return ratio(row, {(weights.pop(), NONE): 1}).above if len(weights) == 1 else row


def build(
    premises: Premises, query: Expression, effects: Estimands | None, scope: Scope
) -> Program:
    """The program for a query without free symbols.

    With no `effects` there are no data, and the factors of other nodes stand for themselves.
    """
    expander = Lineariser(premises, effects, scope)
    objective, forbidden = expander.expand(query), expander.forbidden()
    rows = expander.links(event for _, event in objective.above) if scope.strata else {}
    gaps: dict[Term, frozenset[str]] = {}
    for constraint in scope.constraints:
        try:
            if not expander.add_rows(constraint, rows):
                gaps[constraint] = frozenset()
        except Unidentified as missing:
            gaps[constraint] = missing.nodes
        except Undeclared:
            gaps[constraint] = frozenset()
    events = [event for function in (*objective, *rows.values()) for _, event in function]
    found = blocks(expander.graph, premises.values, events, forbidden)
    return Program(objective, rows, forbidden, found, gaps)


class Lineariser:
    """Writes expressions as functions of the distribution of the unknown nodes' responses."""

    def __init__(self, premises: Premises, effects: Estimands | None, scope: Scope) -> None:
        self.premises, self.effects, self.scope = premises, effects, scope
        self.graph, self.values = scope.graph(premises.graph), premises.values

    def expand(self, expression: Expression) -> LinearRatio:
        self._require_kept(expression)
        if loose := [symbol for symbol in free(expression) if not symbol.value]:
            raise ProofError(f"{min(loose)} has no value")
        return self._expand(expression, multiplied=False)

    def forbidden(self) -> dict[Symbols, None]:
        """The responses of the unknown nodes that the assumptions rule out."""
        found: dict[Symbols, None] = {}
        for assumed in self.premises.assumptions:
            self._require_kept(Term(frozenset([assumed.left, assumed.right])))
            # Other factors are taken to be positive, so the assumption must not rest on them.
            own = assumed.restricts(self.graph) | {assumed.left.name, assumed.right.name}
            if missing := own.difference(self.scope.unknown):
                raise Unidentified(missing)
            for events in self._breaches(assumed):
                for _, event in self._chance(events):
                    if not event:
                        raise NoUnit
                    found[event] = None
        return found

    def links(self, events: Iterable[Symbols]) -> dict[Term, Linear]:
        """Rows which say that a response is as likely in strata that are no parents of its node."""
        real = self.scope._replace(strata=()).graph(self.premises.graph)
        alike: dict[Symbol, list[Symbols]] = {}
        for event in dict.fromkeys(event for event in events if len(event) == 1):
            (response,) = event
            parents = real.named(real.parents[real.index[response.name]])
            world = tuple([setting for setting in response.world if setting.name in parents])
            alike.setdefault(response.within(world), []).append(event)
        return {
            Term(other): {(UNWEIGHTED, other): 1, (UNWEIGHTED, one): -1}
            for one, *others in alike.values()
            if len(others) < MOST_LINKED
            for other in others
        }

    def add_rows(self, constraint: Term, rows: dict[Term, Linear]) -> bool:
        """Match a term at each of its values. Say whether that takes in all that it tells."""
        self._require_kept(constraint)
        if self.effects is None or constraint.mean or not constraint.is_ordinary:
            raise ProofError(f"{constraint} cannot be a constraint")
        complete = True
        for at in points(
            [symbol for symbol in constraint.symbols if not symbol.value], self.values
        ):
            term = at_values(constraint, at)
            assert isinstance(term, Term)
            if (estimand := self.effects.estimand(term)) is None:
                # A conditional on what never happens tells nothing.
                complete &= isinstance(self.effects.formula(term), Term)
                continue
            events = term.in_worlds()
            among = self._chance(events.given)
            row = self._row(events, estimand, among)
            if self.effects.tables is None and _is_weighted(row):
                # Formulas can use only rows in which the data multiply nothing unknown.
                known = self._known(Term(events.given)) if events.given else None
                row = _unweighted(self._row(events, estimand, known or among))
            if not is_known(row):
                rows[term] = row
        return complete

    def _row(self, events: Term, estimand: Expression, among: Linear) -> Linear:
        """The chance of all the events, less the estimand times that of the condition."""
        seen = times(among, {(weight_of([estimand]), NONE): 1})
        return combined([(1, self._chance(events.symbols)), (-1, seen)])

    def _expand(self, expression: Expression, multiplied: bool) -> LinearRatio:
        if isinstance(expression, Term):
            return self._term(expression, multiplied)
        if isinstance(expression, Sum | Addition):
            parts = summands(expression, self.values)
            return added((sign, self._expand(part, multiplied)) for sign, part in parts)
        if not isinstance(expression, Product):
            return LinearRatio(combined([(constant(expression), CERTAIN)]))
        total, multiplied = LinearRatio(CERTAIN), multiplied or len(terms(expression)) > 1
        for factor in expression.factors:
            total = total.times(self._expand(factor, multiplied))
        for divisor in expression.divisors:
            total = total.times(self._expand(divisor, multiplied).inverse())
        return total

    def _term(self, term: Term, multiplied: bool) -> LinearRatio:
        """A term that is `multiplied` by another is taken as a number if it can be."""
        if mean := term.mean:
            cases = []
            for value in constants(mean.name, self.values):
                if amount := constant(Value(value)):
                    case = term._replace(outcome=term.outcome - {mean} | {value.within(mean.world)})
                    cases.append((amount, self._term(case, multiplied)))
            return added(cases)
        if multiplied and (known := self._known(term)) is not None:
            return LinearRatio(known)
        events = term.in_worlds()
        try:
            if not events.given:
                return LinearRatio(self._chance(events.outcome))
            among = self._known(Term(events.given))
            above = self._chance(events.symbols)
            return ratio(above, self._chance(events.given) if among is None else among)
        except Unidentified:
            if (known := self._known(term)) is None:
                raise
            return LinearRatio(known)

    def _known(self, term: Term) -> Linear | None:
        """The whole term as an estimand, if it is in one world and identified."""
        events = term.in_worlds()
        world, *others = {event.world for event in events.symbols}
        outcome, given = (frozenset(e.stated for e in side) for side in (term.outcome, term.given))
        ordinary = Term(outcome, frozenset(world), given)
        if self.effects is None or others or not ordinary.is_ordinary:
            return None
        if (estimand := self.effects.estimand(ordinary)) is None:
            return None
        return {} if self.effects.is_zero(estimand) else {(weight_of([estimand]), NONE): 1}

    def _chance(self, events: Symbols) -> Linear:
        total: Linear = {}
        for responses in ways(self.graph, self.values, events):
            unknown = frozenset([r for r in responses if r.name in self.scope.unknown])
            factors = self._factors(responses - unknown)
            if factors is not None:
                key = (weight_of(factors), unknown)
                total[key] = total.get(key, 0) + 1
        return total

    def _factors(self, responses: Symbols) -> list[Expression] | None:
        """Estimands whose product is the chance of these responses, or None if that is 0."""
        if not responses:
            return []
        districts = self.graph.districts(self.graph.mask(names(responses)))
        groups = [frozenset(self.graph.named(district)) for district in districts]
        if self.effects and len(groups) > 1 and (whole := self._factor(responses)) is not None:
            found: list[Expression | None] = [whole]
        else:
            found = [self._factor(frozenset(r for r in responses if r.name in g)) for g in groups]
        if self.effects and any(map(self.effects.is_zero, found)):
            return None
        if None in found:
            raise Unidentified(groups[found.index(None)])
        return [factor for factor in found if factor is not None]

    def _factor(self, responses: Symbols) -> Expression | None:
        effect = as_effect(responses)
        return self.effects.estimand(effect) if effect and self.effects else effect

    def _breaches(self, assumed: Assumption) -> Iterable[Symbols]:
        """The values of its two sides at which an assumption is false."""
        left, right = assumed.left, assumed.right
        for one in constants(left.name, self.values):
            if right.value:
                if not holds(assumed.relation, one, right):
                    yield frozenset([one.within(left.world)])
                continue
            for other in constants(right.name, self.values):
                if not holds(assumed.relation, one, other):
                    yield frozenset([one.within(left.world), other.within(right.world)])

    def _require_kept(self, expression: Expression) -> None:
        if lost := mentioned(expression).difference(self.scope.kept):
            raise ProofError(f"the scope must keep {min(lost)}")
