"""The c-factors without which a counterfactual is not identifiable.

The probability of events in any worlds is a sum of a product with one factor for each c-component
of their counterfactual graph. It is identifiable only if each factor is, and a factor that needs
two values of one variable is beyond all experiments. Of a conditional probability this holds for
the factors that do not cancel. Correa, Lee and Bareinboim (2021), Theorems 2 to 4.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from docalc_rules.copies import Copies, Fact, Input
from docalc_rules.docalculus import rule2
from docalc_rules.expressions import Expression, Policy, PolicyEffect, Term, subexpressions, terms
from docalc_rules.graph import Graph, Nodes, bit, members
from docalc_rules.policies import planned_graph, unfolded
from docalc_rules.premises import Premises
from docalc_rules.rewriting import free, mentioned, renamed_atom
from docalc_rules.separation import separated
from docalc_rules.surgery import project
from docalc_rules.symbols import MEAN, NONE, Symbol, fresh, names, world_of
from docalc_rules.worlds import clashes


def theorem_applies(premises: Premises, query: Expression) -> bool:
    """The theorems' models need the freedom of the graph alone, and any number of values."""
    graph = premises.graph
    above = graph.named(graph.ancestors(graph.mask(mentioned(query))))
    constrained = {*premises.values, *(head for _, head in premises.absent)}
    single = isinstance(query, Term | PolicyEffect)
    return single and not premises.assumptions and constrained.isdisjoint(above)


def generous_data(
    graph: Graph, query: Expression, data: Sequence[Term]
) -> tuple[Graph, list[Term]]:
    """The measured nodes, and their whole joint distribution under each data term's actions."""
    graph = project(graph, graph.mask(mentioned(query).union(*map(mentioned, data))))
    everything = frozenset(map(Symbol, graph.named(graph.nodes)))
    actions = dict.fromkeys(frozenset(map(Symbol, names(term.do))) for term in data)
    return graph, [Term(everything - acted, acted) for acted in actions]


def needed_factors(graph: Graph, query: Expression, data: Sequence[Term]) -> list[Term]:
    """Each factor as a joint of events V[parents]. Empty if the theorems do not cover the query.

    `data` are joint distributions, as from `generous_data`.
    """
    term = _deciding_term(graph, query)
    if term is None or (term := _settled(graph, term)) is None:
        return []
    facts = Copies(graph).facts(term.outcome | term.given, merge=True)
    mean = facts[term.mean][0] if term.mean else None
    if isinstance(mean, Symbol) or any(c == mean and v.value != MEAN for c, v in facts.values()):
        return []
    above, below = _uncancelled(graph, term)
    if _sums_to_its_condition(graph, term, above):
        return above
    # The theorem on joints still serves, as a ratio and one of its parts give the other part.
    if all(_is_given(graph, factor, data) for factor in below):
        return above
    return below if all(_is_given(graph, factor, data) for factor in above) else []


def _sums_to_its_condition(graph: Graph, term: Term, factors: list[Term]) -> bool:
    """Is the condition the joint summed over the outcomes, as the theorem on conditionals needs?

    It need not be if an outcome's value also reaches a node by another route. Where the joint's
    `factors` fit in one world, to impose that value on other outcomes changes nothing.
    """
    merged, apart = Copies(graph), Copies(graph)
    facts = merged.facts(term.outcome | term.given, merge=True)
    events = NONE.union(*[factor.outcome for factor in factors])
    apart.facts(term.outcome | term.given if two_values(Term(events)) else term.given)
    passed, imposed = (
        {v for copy in found.numbers for v in copy.inputs} for found in (merged, apart)
    )
    stated = Counter(value for _, value in set(facts.values()))
    asked = set(facts.values()) - {facts[event] for event in term.given}
    return not any(v in passed and (v in imposed or stated[v] > 1) for _, v in asked)


def _uncancelled(graph: Graph, term: Term) -> tuple[list[Term], list[Term]]:
    """The factors of the term's joint, and those of its condition, less the sums that both have."""
    copies = Copies(graph)
    joint = set(copies.facts(term.outcome | term.given, merge=True).values())
    condition = set(copies.facts(term.given, merge=True).values())
    network, found = copies.network(), list(copies.numbers)

    def among(facts: set[Fact]) -> Nodes:
        return sum({bit(copy) for copy, _ in facts if isinstance(copy, int)})

    near = among(joint ^ condition)
    while (wider := network.district(network.descendants(network.ancestors(near)))) != near:
        near = wider

    def factors(facts: set[Fact]) -> list[Term]:
        stated = {copy: value for copy, value in facts if value.value != MEAN}
        taken = set(free(term))

        def value(copy: Input) -> Symbol:
            if isinstance(copy, int) and copy not in stated:
                stated[copy] = fresh(graph.names[found[copy].node], taken)
                taken.add(stated[copy])
            return copy if isinstance(copy, Symbol) else stated[copy]

        own = near & network.ancestors(among(facts))
        events = {c: value(c).within(world_of(map(value, found[c].inputs))) for c in members(own)}
        return [Term(frozenset([events[c] for c in members(d)])) for d in network.districts(own)]

    return factors(joint), factors(condition)


def _is_given(graph: Graph, factor: Term, data: Sequence[Term]) -> bool:
    """Does one of the joint distributions give the factor? Tian and Pearl's (2002) test."""
    own = graph.mask(names(factor.outcome))
    for source in () if two_values(factor) else data:
        around = graph.mask(names(source.outcome))
        while (fewer := graph.district(own, graph.ancestors(own, around)) & around) != around:
            around = fewer
        if around == own:
            return True
    return False


def two_values(factor: Term) -> tuple[Symbol, Symbol] | None:
    """Two values that a factor needs of one variable: of one that is only set, if it can."""
    seen: dict[str, Symbol] = {}
    own = names(factor.outcome)
    for value in sorted(free(factor), key=lambda value: (value.name in own, value)):
        if seen.setdefault(value.name, value) != value:
            return seen[value.name], value
    return None


def effect_of(factor: Term) -> Term:
    """A factor that gives each variable one value, as a term of the do-calculus."""
    own = frozenset([event.stated for event in factor.outcome])
    return Term(own, free(factor) - own)


def _settled(graph: Graph, term: Term) -> Term | None:
    """The term at values of its symbols where its events do not clash. None if there are none."""
    for pair in clashes(Copies(graph).facts(term.outcome | term.given, merge=True).values()):
        gone, kept = sorted(pair, key=lambda symbol: symbol.value)
        equal = renamed_atom(term, {gone: kept})
        return _settled(graph, equal) if isinstance(equal, Term) and not gone.value else None
    return term


def _deciding_term(graph: Graph, query: Expression) -> Term | None:
    """The query or, for policies, the one term of the sum that defines their effect.

    Policies that are free of one another can single out each of its values (Correa and
    Bareinboim 2020), and so can one relative intervention.
    """
    if isinstance(query, Term):
        return query.in_worlds()
    if not isinstance(query, PolicyEffect):
        return None
    definition = unfolded(graph, _acting(graph, query))
    if isinstance(definition, Term):  # The policies have no bearing on it.
        return definition.in_worlds()
    if query.term.given:
        return None
    policies = [part for part in subexpressions(definition) if isinstance(part, Policy)]
    functions = [policy.function for policy in policies if not policy.stochastic]
    if len(set(functions)) < len(functions) or any(
        policy.function == "P" for policy in query.policies
    ):
        return None
    if any(policy.target.name in names(policy.inputs) for policy in policies) and (
        policies[1:] or query.term.do
    ):
        return None
    inside = terms(definition)
    return inside[0].in_worlds() if inside and inside[0].mean == query.term.mean else None


def _acting(graph: Graph, effect: PolicyEffect) -> PolicyEffect:
    """The effect once rule 2 has made actions of all the conditions that it can."""
    planned, term = planned_graph(graph, effect), effect.term
    moved = {z for z in term.given if separated(planned, rule2(planned, term, frozenset([z]))[1])}
    return effect._replace(term=Term(term.outcome, term.do | moved, term.given - moved))
