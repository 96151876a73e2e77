"""Spell out means, policies and worlds in stages, and compare the two sides after each."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from docalc_rules.expressions import Expression, Term, terms
from docalc_rules.rewriting import free, mentioned
from docalc_rules.surgery import project
from docalc_rules.symbols import Symbols
from docalc_search.equations.closing import closed, closed_mean
from docalc_search.equations.declared import Declared
from docalc_search.equations.indicators import at_one_value, without_indicators
from docalc_search.equations.links import well_formed
from docalc_search.equations.matching import Matcher, joined_by
from docalc_search.equations.polynomials import Polynomials
from docalc_search.equations.trails import Trail
from docalc_search.worlds.reducing import to_effects
from docalc_search.worlds.routes import mean_as_sum

Sides = tuple[Trail, Trail]
Between = Callable[[Expression, Expression], Trail | None]
_ROUNDS = 3  # Summing out one world's event can leave an effect, which may be summed in turn.


def attempts(matcher: Matcher, left: Expression, right: Expression) -> Iterator[Trail]:
    """Trails from `left` to `right`, those that stay closest to what was written first."""
    polynomials = Polynomials(matcher)
    restater = _Restater(polynomials, mentioned(left) | mentioned(right))
    declared, tried = Declared(polynomials, (left, right)), set()

    def compared(sides: Sides, between: Between = polynomials.between) -> Iterator[Trail]:
        ours, theirs = sides
        if (ours.end, theirs.end, between) not in tried:
            tried.add((ours.end, theirs.end, between))
            if found := joined_by(ours, between(ours.end, theirs.end), theirs):
                yield found

    starts = [(Trail(left), Trail(right))]
    if not all(map(well_formed, terms(left) + terms(right))):
        # The laws of probability alone may join terms that their effects would set far apart.
        starts.append(_continued(starts[0], restater.tidied))
        yield from compared(starts[-1])
    for start in starts:
        yield from compared(in_effects := _continued(start, restater.in_effects))
        yield from compared(simple := _continued(in_effects, restater.simplified))
        yield from compared(bare := _continued(simple, restater.without_means))
        yield from compared(simple, declared.between)
        yield from compared(bare, declared.between)


def _continued(sides: Sides, stage: Callable[[Expression], Trail]) -> Sides:
    ours, theirs = (side.copy().follow(stage(side.end)) for side in sides)
    return ours, theirs


class _Restater:
    """Each method gives the steps of one stage, for a side of a claim about the nodes `named`."""

    def __init__(self, polynomials: Polynomials, named: frozenset[str]) -> None:
        self.polynomials, self.premises = polynomials, polynomials.premises
        self.folder, graph = polynomials.matcher.folder, polynomials.premises.graph
        # Nodes that the claim does not name seldom help, and each can make the proof longer.
        self.graphs = dict.fromkeys([project(graph, graph.mask(named)), graph])

    def tidied(self, expression: Expression) -> Trail:
        """Multiplied out and folded, still in its own worlds, with cases joined into sums."""
        trail = Trail(expression)
        for _ in range(_ROUNDS):
            length = trail.length
            trail.in_parts(closed_mean).in_parts(partial(closed, self.premises))
            trail.follow(self.polynomials.multiplied_out(trail.end))
            trail.in_parts(partial(closed, self.premises)).in_parts(self.folder.fold)
            if trail.length == length:
                break
        return trail

    def in_effects(self, expression: Expression) -> Trail:
        """Sums in place of their cases, and effects in place of worlds and policies."""
        trail = Trail(expression).in_parts(partial(closed, self.premises))
        trail.in_parts(without_indicators)
        for graph in self.graphs:
            if mentioned(trail.end).issubset(graph.named(graph.nodes)):
                self.polynomials.spend(graph.nodes.bit_count())
                trail.follow(to_effects(self.premises, graph, trail.end))
        return trail.in_parts(without_indicators)

    def simplified(self, expression: Expression) -> Trail:
        """Multiplied out, with each monomial folded."""
        trail = Trail(expression)
        for _ in range(_ROUNDS):
            trail.follow(self.polynomials.multiplied_out(trail.end))
            trail.in_parts(without_indicators).in_parts(at_one_value).in_parts(self.folder.fold)
            again = self.in_effects(trail.end)
            if not again.hops:
                break
            trail.follow(again)
        return trail

    def without_means(self, expression: Expression) -> Trail:
        """Each mean as a sum of values times probabilities."""
        trail = Trail(expression).in_atoms(partial(_opened, free(expression)))
        return trail.follow(self.simplified(trail.end)) if trail.hops else trail


def _opened(taken: Symbols, atom: Expression) -> Trail | None:
    return mean_as_sum(atom, taken | free(atom)) if isinstance(atom, Term) and atom.mean else None
