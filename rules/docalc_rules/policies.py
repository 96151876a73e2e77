"""What a policy's effect means. Pearl (2009), section 4.2; Tian and Shpitser (2009), section 6.

A unit ends with the actions x if, with x imposed, the policies would choose x. So the effect is
the sum, over x and the inputs c, of the policies' chances times P(y, c | do(x)).
"""

from __future__ import annotations

from docalc_rules.algebra import algebra
from docalc_rules.docalculus import rule2
from docalc_rules.expressions import (
    ONE,
    Expression,
    Policy,
    PolicyEffect,
    Sum,
    Term,
    Value,
    product,
)
from docalc_rules.graph import CycleError, Graph
from docalc_rules.premises import Premises, Rule, StepError
from docalc_rules.separation import separated
from docalc_rules.symbols import MEAN, NONE, Symbol, fresh, names, world_of


def policy(left: Expression, right: Expression, premises: Premises) -> bool:
    """The definition above; rule 2 with the policies in force; and Σx P*(x | c) = 1."""
    match left:
        case Sum(bound, Policy(target, inputs)):
            return right == ONE and bound == {target} and target not in inputs
        case PolicyEffect(term, policies):
            # An effect on targets alone unfolds to no term, and so drops its condition.
            targets = names(policy.target for policy in policies)
            if names(term.outcome) <= targets and not premises.is_defined(term):
                return False
            try:
                if isinstance(right, PolicyEffect):
                    return _exchanges(left, right, premises)
                return algebra(unfolded(premises.graph, left), right, premises)
            except CycleError as error:
                raise StepError(f"the policies close the cycle {error}") from None
    return False


def _exchanges(observing: PolicyEffect, acting: PolicyEffect, premises: Premises) -> bool:
    """A policy may never pick an action that is observed, so no target may be a condition."""
    term, moved = observing.term, acting.term.do - observing.term.do
    targets = {policy.target.name for policy in observing.policies}
    if observing.policies != acting.policies or not NONE < moved <= term.given:
        return False
    if targets & names(term.given):
        return False
    planned = planned_graph(premises.graph, observing)
    after, needs = rule2(planned, term, moved)
    # The condition must be possible at any actions, and not only at those that a theorem grants.
    anywhere = term._replace(do=term.do.union(map(Symbol, targets)))
    defined = premises._replace(granted=()).is_defined(anywhere)
    return after == acting.term and defined and separated(planned, needs)


def planned_graph(graph: Graph, effect: PolicyEffect) -> Graph:
    """The graph once the policies are in force. Raises CycleError if an input comes too late."""
    replaced = names(effect.term.do) | {p.target.name for p in effect.policies if not _relative(p)}
    edges = {(a, b) for a, b in graph.directed() if b not in replaced}
    edges |= {(c.name, p.target.name) for p in effect.policies for c in p.inputs if c != p.target}
    confounded = [edge for edge in graph.bidirected() if replaced.isdisjoint(edge)]
    return Graph.of(graph.named(graph.nodes), sorted(edges), confounded)


def unfolded(graph: Graph, effect: PolicyEffect) -> Expression:
    """The sum that defines the effect or, if the policies affect a condition, a ratio."""
    planned, term = planned_graph(graph, effect), effect.term
    above = planned.named(planned.ancestors(planned.mask(names(term.outcome | term.given))))
    policies = [p for p in effect.policies if p.target.name in above]
    affected = planned.named(planned.descendants(planned.mask(p.target.name for p in policies)))
    if late := frozenset([symbol for symbol in term.given if symbol.name in affected]):
        both, margin = (Term(y, term.do, term.given - late) for y in (term.outcome | late, late))
        return product([effect._replace(term=both)], [effect._replace(term=margin)])

    own = frozenset([symbol for symbol in term.symbols if symbol.value != MEAN])
    symbol = {s.name: s for policy in policies for s in (policy.target, *policy.inputs)}
    symbol |= {s.name: s for s in own}
    used = frozenset(symbol.values())
    natural = {p.target.name: fresh(p.target.name, used) for p in policies if _relative(p)}
    actions = term.do | {symbol[policy.target.name] for policy in policies}

    factors = [_chance(policy, symbol, natural) for policy in policies]
    seen = (used | term.outcome) - actions - term.given
    if (mean := term.mean) and mean.name in symbol:
        factors, seen = [*factors, Value(symbol[mean.name])], seen - {mean}
    rest = Term(seen, actions, term.given)
    if natural:
        would_be = [s.within(world_of(actions - {symbol[s.name]})) for s in natural.values()]
        rest = rest.in_worlds()
        rest = rest._replace(outcome=rest.outcome.union(would_be))
    body, bound = product([*factors, rest if rest.outcome else ONE]), used.union(natural.values())
    return Sum(bound - own, body) if bound - own else body


def _chance(policy: Policy, symbol: dict[str, Symbol], natural: dict[str, Symbol]) -> Expression:
    """A policy that is called P draws the action as the population does."""
    target = symbol[policy.target.name]
    inputs = [(natural if c == policy.target else symbol)[c.name] for c in policy.inputs]
    if policy.stochastic and policy.function == "P":
        return Term(frozenset([target]), given=frozenset(inputs))
    return policy._replace(target=target, inputs=tuple(inputs))


def _relative(policy: Policy) -> bool:
    return policy.target in policy.inputs


RULES: dict[str, Rule] = {"policy": policy}
