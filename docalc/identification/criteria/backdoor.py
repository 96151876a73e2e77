"""The back-door criterion (Definition 2), and the complete criterion for adjustment.

For the second see Shpitser, VanderWeele and Robins (2010).
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import NamedTuple

from docalc.identification.criteria.effect import Effect, Fault, Stages
from docalc_rules.expressions import Expression, Term, product
from docalc_rules.graph import Graph, Nodes, members
from docalc_rules.separation import Separation, open_path, walk
from docalc_search.algebra import summed
from docalc_search.separators import cut, minimal_separators

NodeNames = Collection[str]


class Blocking(NamedTuple):
    """What a criterion asks of a set: separate X from Y in `graph`, with no node of `barred`."""

    graph: Graph
    barred: Nodes


def back_door_fault(effect: Effect, stages: Stages) -> Fault | None:
    return _fault(effect, stages[0], _back_door(effect), "after the treatment", "back door")


def back_door_sets(effect: Effect) -> Iterator[Stages]:
    return _sets(effect, _back_door(effect))


def adjustment_fault(effect: Effect, stages: Stages) -> Fault | None:
    blocking = _adjustment(effect.graph, effect.x, effect.y)
    return _fault(effect, stages[0], blocking, "on a causal path", "non-causal path")


def adjustment_sets(effect: Effect) -> Iterator[Stages]:
    return _sets(effect, _adjustment(effect.graph, effect.x, effect.y))


def adjustment_formula(effect: Effect, stages: Stages) -> Expression:
    """Σz P(y | x, z, c) P(z | c); on the treated, with P(z | x', c) (Corollary 1)."""
    z, (y, x, c) = effect.symbols(stages[0]), effect.term
    among = c | {effect.natural} if effect.natural else c
    weight = [Term(z, given=among)] if z else []
    return summed(z, product([Term(y, given=x | z | c), *weight]))


def is_adjustment_set(
    graph: Graph, treatments: NodeNames, outcomes: NodeNames, covariates: NodeNames
) -> bool:
    """Is P(y | do(x)) = Σz P(y | x, z) P(z) in every model of the graph?"""
    x, y, z = graph.mask(treatments), graph.mask(outcomes), graph.mask(covariates)
    blocking = _adjustment(graph, x, y)
    if z & (blocking.barred | y):
        return False
    up, down = walk(blocking.graph, y, z, z)
    return not (up | down) & x


def best_adjustment_set(
    graph: Graph,
    treatments: NodeNames,
    outcomes: NodeNames,
    observed: NodeNames,
    given: NodeNames = (),
) -> list[str] | None:
    """The valid set of `observed` nodes nearest to the outcome, or None if no set is valid.

    Without hidden causes this is the O-set, the parents of the causal paths, and no other set gives
    a smaller asymptotic variance (Henckel, Perković and Maathuis 2022). With them, it is the best
    of the sets of ancestors (Smucler, Sapienza and Rotnitzky 2022). The nodes `given` are
    conditioned on anyway, and are not listed.
    """
    x, y, fixed = graph.mask(treatments), graph.mask(outcomes), graph.mask(given)
    blocking = _adjustment(graph, x, y)
    above = graph.ancestors(x | y | fixed)
    candidates = graph.mask(observed) & above & ~(blocking.barred | y | fixed)
    up, down = walk(blocking.graph, y, candidates | fixed, above)
    if (up | down) & x or fixed & blocking.barred:
        return None
    return graph.named(candidates & (up | down))


def _back_door(effect: Effect) -> Blocking:
    return Blocking(cut(effect.graph, out_of=effect.x), effect.graph.descendants(effect.x))


def _adjustment(graph: Graph, x: Nodes, y: Nodes) -> Blocking:
    """The graph without the first edge of each causal path, and what lies on or below one."""
    causal = graph.descendants(x) & graph.ancestors(y, ~x) & ~x
    parents, children = graph.parents.copy(), graph.children.copy()
    for v in members(causal):
        parents[v] &= ~x
    for v in members(x):
        children[v] &= ~causal
    proper = Graph(graph.index, graph.nodes, parents, children, graph.siblings)
    return Blocking(proper, x | graph.descendants(causal, ~x))


def _fault(
    effect: Effect, z: Nodes, blocking: Blocking, if_barred: str, if_open: str
) -> Fault | None:
    if z & blocking.barred:
        return Fault(if_barred, blocking.graph.named(z & blocking.barred)[0])
    path = open_path(blocking.graph, Separation(*map(effect.names, (effect.y, effect.x, z))))
    return Fault(if_open, path=path) if path else None


def _sets(effect: Effect, blocking: Blocking) -> Iterator[Stages]:
    allowed = effect.allowed & ~blocking.barred
    return ((z,) for z in minimal_separators(blocking.graph, effect.y, effect.x, 0, allowed))
