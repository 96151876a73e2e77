"""When the three rules make two terms equal, and by which steps."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations, permutations

from docalc_rules.docalculus import switched_off
from docalc_rules.expressions import Expression, Product, Sum, Term, subexpressions
from docalc_rules.graph import Graph, Nodes, has
from docalc_rules.premises import Premises
from docalc_rules.separation import walk
from docalc_rules.surgery import without_edges
from docalc_rules.symbols import MEAN, NONE, Symbols, names, nodes_of, valued
from docalc_search.equations.budget import Budget
from docalc_search.equations.trails import Trail
from docalc_search.terms.moves import ABSENT, ACTED, OBSERVED

Roles = tuple[int, ...]


class Terms:
    """Decides which terms are equal in one graph, and remembers the steps between them."""

    def __init__(self, premises: Premises, budget: Budget) -> None:
        self.premises, self.graph, self.spend = premises, premises.graph, budget.spend
        self._reduced: dict[Term, Term] = {}
        self._links: dict[tuple[Term, Term], Trail] = {}

    def reduced(self, term: Term) -> Term:
        """The one term that stands for all those which the rules make equal to `term`."""
        if (found := self._reduced.get(term)) is None:
            self.spend()
            found = term
            if well_formed(term):
                plain = self._out_of_context(term)[-1] if self.premises.absent else term
                found = _reduced_in(self.graph, plain)
            self._reduced[term] = found
        return found

    def equal(self, term: Term, other: Term) -> bool:
        """Do the rules make the two equal? A term that they cannot act on equals only itself."""
        return term == other or (
            term.outcome == other.outcome and self.reduced(term) == self.reduced(other)
        )

    def link(self, term: Term, other: Term) -> Trail:
        """The steps between two equal terms: at most four, outside contexts.

        The trail is shared: do not add to it.
        """
        if (trail := self._links.get((term, other))) is None:
            trail, here = Trail(term), term
            for stop in self._stops(term, other):
                if rule := rule_between(here, stop):
                    trail.rewrite(rule, here := stop)
            self._links[term, other] = trail
        return trail

    def hidden_ancestors(self, term: Term) -> list[str]:
        """The nodes that the term leaves out though they affect its events, in causal order."""
        graph = self.graph
        seen, acted = graph.mask(names(term.outcome | term.given)), graph.mask(names(term.do))
        return graph.named(graph.ancestors(seen, ~acted) & ~seen) if well_formed(term) else []

    def _stops(self, term: Term, other: Term) -> list[Term]:
        """The terms on the way to `other`, each at most one rule from the last."""
        if not self.premises.absent or self._equal_anywhere(term, other):
            return self._route(term, other)
        near, far = self._out_of_context(term), self._out_of_context(other)
        return [*near, *self._route(near[-1], far[-1]), *reversed(far), other]

    def _equal_anywhere(self, term: Term, other: Term) -> bool:
        """Are the two equal without the help of any context?"""
        if not self.premises.absent:
            return self.equal(term, other)
        return _reduced_in(self.graph, term) == _reduced_in(self.graph, other)

    def _out_of_context(self, term: Term) -> list[Term]:
        """The term after rule 2 and after rule 3, without the edges that its context removes."""
        edges = switched_off(self.premises, term, term)
        if not edges:
            return [term]
        fixed = term.do | term.given
        contexts = (c for edge in edges for c in self.premises.absent[edge] if c <= fixed)
        core = _reduced_in(without_edges(self.graph, edges), term)
        acted = fixed - core.given
        kept = core.do | (acted & NONE.union(*contexts))
        return [core._replace(do=acted), core._replace(do=kept)]

    def _route(self, term: Term, other: Term) -> list[Term]:
        """The stops without contexts: a way of up to three steps, or else one by the reduced term.

        The search moves together the symbols that have one role in `term` and one in `other`.
        """
        if term == other or rule_between(term, other):
            return [other]
        ours, theirs = _by_role(term, other), _by_role(other, term)
        changes = [(a, b) for a, b in permutations(ours, 2) if ours[a] & theirs[b]]
        groups = [ours[a] & theirs[b] for a, b in changes]
        start = tuple(a for a, _ in changes)
        seen, routes = {start}, [(start, list[Term]())]
        for roles, route in routes:
            for moved in _neighbours(roles):
                if moved in seen:
                    continue
                seen.add(moved)
                sets = {ABSENT: NONE, ACTED: term.do & other.do, OBSERVED: term.given & other.given}
                for group, role in zip(groups, moved, strict=True):
                    sets[role] |= group
                stop = Term(term.outcome, sets[ACTED], sets[OBSERVED])
                if well_formed(stop) and self._equal_anywhere(term, stop):
                    if rule_between(stop, other):
                        return [*route, stop, other]
                    if not route:
                        routes.append((moved, [stop]))
        core = _reduced_in(self.graph, term)
        near, far = (
            Term(core.outcome, t.do | (t.given - core.given), core.given) for t in (term, other)
        )
        if near == far or rule_between(near, far):
            return [near, far, other]
        return [near, core, far, other]


def _reduced_in(graph: Graph, term: Term) -> Term:
    """The term with as few observations, and then as few actions, as the rules allow.

    Rule 2 turns into actions the observations that no open walk from the outcome enters by an
    arrowhead. Rule 3 then deletes the actions that no walk enters from a child.
    """
    if not (term.do or term.given):
        return term
    outcome, acted, observed = [graph.mask(nodes_of(part)) for part in term]
    up, down = walk(graph, outcome, acted | observed, observed)
    given = _among(graph, term.given, observed & down)
    do = _among(graph, term.do | term.given - given, (acted | observed & ~down) & up)
    return Term(term.outcome, do, given)


def _among(graph: Graph, symbols: Symbols, nodes: Nodes) -> Symbols:
    """The symbols of `nodes`. Each of those nodes has exactly one among `symbols`."""
    if nodes.bit_count() in (0, len(symbols)):
        return symbols if nodes else NONE
    return frozenset([symbol for symbol in symbols if has(nodes, graph.index[symbol.name])])


def _by_role(term: Term, other: Term) -> dict[int, Symbols]:
    return {ABSENT: other.symbols - term.symbols, ACTED: term.do, OBSERVED: term.given}


def _neighbours(roles: Roles) -> Iterator[Roles]:
    """The groups' roles after one rule has moved some of them, the largest moves first."""
    for old, new in permutations((OBSERVED, ACTED, ABSENT), 2):
        places = [place for place, role in enumerate(roles) if role == old]
        for count in range(len(places), 0, -1):
            for chosen in combinations(places, count):
                yield tuple(new if place in chosen else role for place, role in enumerate(roles))


def rule_between(term: Term, other: Term) -> str | None:
    """The rule that has the shape of this change, whether or not its condition holds."""
    acted, observed = term.do ^ other.do, term.given ^ other.given
    if term.outcome != other.outcome or not (term.do <= other.do or other.do <= term.do):
        return None
    if not (term.given <= other.given or other.given <= term.given):
        return None
    if acted and observed:
        return "rule 2" if acted == observed else None
    return "rule 3" if acted else "rule 1" if observed else None


def not_plain(*expressions: Expression) -> Iterator[Expression]:
    """The parts that are neither sums, nor products, nor ordinary probabilities."""
    for expression in expressions:
        for part in subexpressions(expression):
            if not (is_probability(part) if type(part) is Term else type(part) in (Sum, Product)):
                yield part


def is_plain(*expressions: Expression) -> bool:
    return next(not_plain(*expressions), None) is None


def is_probability(term: Term) -> bool:
    """Is it an ordinary probability, which unlike a mean or a counterfactual is never 0?"""
    return well_formed(term) and term.mean is None


@lru_cache(maxsize=256)
def well_formed(term: Term) -> bool:
    """Is it a term that the three rules can act on?"""
    averages_a_condition = any(s.value == MEAN for s in valued(term.do) | valued(term.given))
    return bool(term.outcome) and term.is_ordinary and not averages_a_condition
