"""The ways to rewrite a term that is no effect of the do-calculus into simpler terms.

Each route is a few steps of the calculus of counterfactuals. Those that read most like the books
come first. Factorising is the one that serves whenever any does (Correa, Lee and Bareinboim 2021).
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from docalc_rules.copies import Copies, reduced
from docalc_rules.expressions import (
    ONE,
    Expression,
    Indicator,
    PolicyEffect,
    Product,
    Sum,
    Term,
    Value,
    addition,
    difference,
    product,
)
from docalc_rules.graph import Graph, Nodes, has, members
from docalc_rules.policies import planned_graph, policy, unfolded
from docalc_rules.premises import Premises
from docalc_rules.rewriting import free, renamed_atom
from docalc_rules.symbols import NONE, Symbol, Symbols, fresh, has_worlds, names, world_of
from docalc_rules.worlds import Independence, clashes, consistency, dependence
from docalc_search.algebra import renamed
from docalc_search.equations.trails import Trail
from docalc_search.masks import as_mask, union
from docalc_search.separators import minimal_separator
from docalc_search.terms.moves import reach
from docalc_search.terms.outlines import Goal
from docalc_search.worlds.clashing import using_granted_condition, without_first_clash
from docalc_search.worlds.graphs import CounterfactualGraph, connected
from docalc_search.worlds.steps import AnyTerm, equate


class WorldRouter:
    """Finds routes in `graph`, which lacks the nodes that no sum should run over.

    `measured` holds sets of nodes that are recorded together, to adjust for if one of them will do.
    """

    def __init__(self, premises: Premises, graph: Graph, measured: Sequence[Nodes] = ()) -> None:
        self.premises, self.graph = premises._replace(graph=graph), graph
        self.measured = [*measured, graph.nodes]

    def routes(self, term: AnyTerm, taken: Symbols) -> Iterator[Trail]:
        """Trails from `term`, best first. No sum in them binds a symbol of `taken`."""
        if isinstance(term, PolicyEffect):
            yield self._planned(term, taken)
            return
        whole = CounterfactualGraph(self.graph, term.outcome | term.given)
        if clashes(whole.facts.values()):
            yield from filter(None, [without_first_clash(self.graph, term)])
            yield from filter(None, [using_granted_condition(self.premises, term, self._dropping)])
            return
        if settled := self._settled(term, whole, taken):
            yield settled
            return
        yield from self._ignorable(term, taken)
        if fewer := self._fewer_conditions(term, whole):
            yield fewer
            return
        factored = False
        for trail in self._factorised(term, whole, taken):
            factored = True
            yield trail
        if term.given:
            joint = Term(term.outcome | term.given)
            yield Trail(term).rewrite("conditioning", product([joint], [Term(term.given)]))
        elif not factored:
            yield from self._by_subtraction(term, whole, taken)

    def _planned(self, effect: PolicyEffect, taken: Symbols) -> Trail:
        """The definition, once rule 2 has made actions of the conditions that policies affect."""
        trail, term = Trail(effect), effect.term
        if isinstance(ratio := unfolded(self.graph, effect), Product) and ratio.divisors:
            planned = planned_graph(self.graph, effect)
            late = planned.descendants(planned.mask(p.target.name for p in effect.policies))
            _, entered = reach(planned, Goal.of(planned, term))
            moved = frozenset([s for s in term.given if planned.mask([s.name]) & late & ~entered])
            acting = effect._replace(term=Term(term.outcome, term.do | moved, term.given - moved))
            if moved and policy(effect, acting, self.premises):
                trail.rewrite("policy", effect := acting)
        return trail.rewrite("policy", renamed(unfolded(self.graph, effect), {}, taken))

    def _settled(self, term: Term, whole: CounterfactualGraph, taken: Symbols) -> Trail | None:
        """Where events speak of one copy twice: they agree, or fix what is averaged."""
        if mean := term.mean:
            copy = whole.facts[mean][0]
            if isinstance(copy, Symbol) or copy in whole.stated:
                return mean_as_sum(term, taken)
        return self._without_certain(term, whole)

    def _dropping(self, premises: Premises, term: Term) -> Trail | None:
        """Under `premises`, drop the certain outcomes and then the idle conditions."""
        router, trail = WorldRouter(premises, self.graph), Trail(term)
        whole = CounterfactualGraph(self.graph, term.outcome | term.given)
        if not isinstance(rest := trail.follow(router._without_certain(term, whole)).end, Term):
            return trail
        whole = CounterfactualGraph(self.graph, rest.outcome | rest.given)
        fewer = router._fewer_conditions(rest, whole)
        return fewer and trail.follow(fewer)

    def _without_certain(self, term: Term, whole: CounterfactualGraph) -> Trail | None:
        """Leave out the outcomes that the conditions, or their own worlds, already settle."""
        known = {whole.facts[event] for event in term.given}
        open_ = [e for e in term.outcome if (f := whole.facts[e]) not in known and f[0] != f[1]]
        if len(open_) == len(term.outcome):
            return None
        fewer = term._replace(outcome=frozenset(open_))
        if not open_:
            fewer = Term(term.given or term.outcome, NONE, term.given or term.outcome)
        if not (
            consistency(term, fewer, self.premises) and (open_ or self.premises.is_defined(fewer))
        ):
            return None
        trail = equate(self.premises, term, fewer)
        return trail if open_ else trail.rewrite("algebra", ONE)

    def _ignorable(self, term: Term, taken: Symbols) -> Iterator[Trail]:
        """Adjust for covariates given which the conditions from other worlds do not matter."""
        graph = self.graph
        settings = {s for event in term.outcome for s in reduced(graph, event).world}
        if not settings or has_worlds(settings) or len(names(settings)) < len(settings):
            return
        world, affected = world_of(settings), graph.descendants(graph.mask(names(settings)))
        kept = frozenset(
            event
            for event in term.given
            if event.name not in names(world)
            and reduced(graph, event.within(world)) == reduced(graph, event)
        )
        if kept == term.given:
            return
        found = Copies(graph)
        facts = found.facts(term.outcome | term.given)
        network, nodes = found.network(), [copy.node for copy in found.numbers]
        outcome, foreign, given = (
            as_mask(copy for e in events if isinstance(copy := facts[e][0], int))
            for events in (term.outcome, term.given - kept, kept)
        )
        if outcome & (foreign | given) or foreign & given:
            return
        set_off = [c for c, copy in enumerate(found.numbers) if Symbol in map(type, copy.inputs)]
        factual = network.nodes & ~network.descendants(as_mask(set_off))
        tried = set()
        for measured in self.measured:
            allowed = [c for c in members(factual) if has(measured & ~affected, nodes[c])]
            z = minimal_separator(network, outcome, foreign, given, as_mask(allowed))
            if z is not None and z not in tried:
                tried.add(z)
                covariates = frozenset([fresh(graph.names[nodes[c]], taken) for c in members(z)])
                if self.premises.is_defined(within := term._replace(given=term.given | covariates)):
                    trail = Trail(term)
                    if covariates:
                        both = Product((within, Term(covariates, NONE, term.given)))
                        trail.rewrite("total probability", Sum(covariates, both))
                    ignoring = term._replace(given=kept | covariates)
                    yield trail.replace("independence", within, ignoring)

    def _fewer_conditions(self, term: Term, whole: CounterfactualGraph) -> Trail | None:
        """Drop the conditions that, once known values are imposed, no path joins to an outcome."""
        if not term.given or not self.premises.is_defined(term):
            return None
        condition = CounterfactualGraph(self.graph, term.given)
        given = {event: condition.explicit(event) for event in term.given}
        outcome = frozenset(map(whole.explicit, term.outcome))
        found = Copies(self.graph)
        facts = found.facts(outcome.union(given.values()))
        asked = as_mask(copy for e in outcome if isinstance(copy := facts[e][0], int))
        near = connected(found.network(), asked)
        kept = [
            e for e, new in given.items() if isinstance(c := facts[new][0], int) and has(near, c)
        ]
        if len(kept) == len(given):
            return None
        fewer = term._replace(given=frozenset(kept))
        blocks = term.outcome, term.given - fewer.given
        if not dependence(self.graph, Independence(blocks, fewer.given)):
            return Trail(term).rewrite("independence", fewer)
        explicit = Term(outcome, NONE, frozenset(given.values()))
        if not (consistency(term, explicit, self.premises) and self.premises.is_defined(explicit)):
            return None
        fewer = explicit._replace(given=frozenset([given[event] for event in kept]))
        return equate(self.premises, term, explicit).rewrite("independence", fewer)

    def _factorised(
        self, term: Term, whole: CounterfactualGraph, taken: Symbols
    ) -> Iterator[Trail]:
        """Sum over the copies that several groups share, and give each group a factor."""
        given, outcome = whole.copies_of(term.given), whole.copies_of(term.outcome)
        groups = whole.groups(whole.network.ancestors(given))
        if len(groups) < 2:
            return
        shared = whole.shared(groups)
        if term.mean and whole.copies_of([term.mean]) & shared:
            yield mean_as_sum(term, taken)
            return
        symbols, used = dict(whole.facts.values()), set(taken)
        for copy in members(shared):
            symbols[copy] = fresh(whole.name(copy), used)
            used.add(symbols[copy])
        bound = frozenset(used) - taken
        added = {
            c: reduced(self.graph, symbols[c].within(whole.worlds[c])) for c in members(shared)
        }

        last = whole.network.descendants(union(group for group in groups if group & outcome))
        if shared and not last & (shared | given):
            yield from self._unnested(term, frozenset(added.values()), bound)

        groups.sort(key=lambda group: (not group & outcome, -group))
        factors = [whole.factor(group, given, symbols) for group in groups]
        regrouped = Term(*[NONE.union(*side) for side in zip(*factors, strict=True)])
        wider = term._replace(outcome=term.outcome.union(added.values()))
        kept = [factor for factor in factors if factor.outcome]
        dropped = NONE.union(*[f.given for f in factors if not f.outcome or len(kept) == 1])
        defined = self.premises.is_defined(Term(NONE, NONE, dropped))
        if kept and defined and consistency(wider, regrouped, self.premises):
            trail = Trail(term)
            if bound:
                trail.rewrite("marginalisation", Sum(bound, wider))
            trail.inside(equate(self.premises, wider, regrouped))
            yield trail.replace("independence", regrouped, product(kept))

    def _unnested(self, term: Term, causes: Symbols, bound: Symbols) -> Iterator[Trail]:
        """As books prove the mediation formula: condition on the mediators, then impose them."""
        nested = {Symbol(e.name, world=e.world): e.stated for e in causes if e.world}

        def imposing(event: Symbol) -> Symbol:
            return event.within(tuple([nested.get(reduced(self.graph, s), s) for s in event.world]))

        within = term._replace(given=term.given | causes)
        plain = within._replace(outcome=frozenset(map(imposing, term.outcome)))
        if plain != within and self.premises.is_defined(within):
            both = Product((within, Term(causes, NONE, term.given)))
            trail = Trail(term).rewrite("total probability", Sum(bound, both))
            yield trail.replace("consistency", within, plain)

    def _by_subtraction(
        self, term: Term, whole: CounterfactualGraph, taken: Symbols
    ) -> Iterator[Trail]:
        """A binary variable that is not at one value is at the other."""
        conflict = whole.conflict(whole.network.nodes)
        name = whole.name(conflict[0]) if conflict else ""
        if len(labels := self.premises.values.get(name, ())) != 2:
            return
        values = [Symbol(name, 0, label) for label in labels]
        if variables := sorted([s for s in free(term) if s.name == name and not s.value]):
            asked, each = variables[-1], fresh(name, taken)

            def at(value: Symbol) -> Expression:
                return product([Indicator(asked, value), renamed_atom(term, {asked: value})])

            trail = Trail(term).rewrite("indicator", Sum(frozenset([each]), at(each)))
            yield trail.rewrite("cases", addition((1, at(value)) for value in values))
            return
        for event in sorted(term.outcome):
            if event.stated in values and (rest := term.outcome - {event}):
                other = values[1 - values.index(event.stated)].within(event.world)
                yield Trail(term).rewrite(
                    "complement", difference(Term(rest), Term(rest | {other}))
                )


def mean_as_sum(term: Term, taken: Symbols) -> Trail:
    """A mean as the sum of each value times its probability."""
    assert term.mean
    y = fresh(term.mean.name, taken)
    chance = term._replace(outcome=term.outcome - {term.mean} | {y.within(term.mean.world)})
    return Trail(term).rewrite("mean", Sum(frozenset([y]), product([Value(y), chance])))
