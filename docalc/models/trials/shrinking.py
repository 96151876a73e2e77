"""Cut a claim down to the nodes and edges that a counterexample needs."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from itertools import count
from typing import TypeVar

from docalc.models.faults import as_term, constants
from docalc.models.pairs import within
from docalc.models.trials.testing import Conjecture
from docalc_rules.expressions import ONE, Addition, Expression, Sum, Term, rebuilt
from docalc_rules.graph import Edge, Graph, Nodes, bit, has
from docalc_rules.rewriting import mentioned
from docalc_rules.symbols import names
from docalc_search.equations.links import not_plain

_TRIALS = 1000  # Smaller claims tried for one claim.
_PATIENCE = 16  # So many items in a row are needed that the rest likely are, as on a long path.

Item = TypeVar("Item")


def fewest(kept: list[Item], enough: Callable[[list[Item]], bool]) -> list[Item]:
    """Few of the items that are still `enough`: drop halves, quarters, and last single ones."""
    size, failures = len(kept), 0
    while size:
        size = (size + 1) // 2 if size > 4 else 1
        for start in reversed(range(0, len(kept), size)):
            if enough(fewer := kept[:start] + kept[start + size :]):
                kept, failures = fewer, 0
            elif (failures := failures + 1) > _PATIENCE:
                return kept
        if size == 1:
            break
    return kept


def shrink(claim: Conjecture, fails: Callable[[Conjecture], bool]) -> Conjecture:
    """A part of the claim that still `fails`. A model of the part is a model of the whole."""
    graph, trials = claim.premises.graph, count()
    pinned = pinned_nodes(claim)
    above = graph.ancestors(graph.mask(pinned.union(*map(mentioned, claim.expressions))))
    nodes = [name for name in graph.named(above) if name not in pinned]

    def will_do(nodes: Iterable[str], arrows: list[Edge], arcs: list[Edge]) -> bool:
        return next(trials) < _TRIALS and fails(part_of(claim, pinned.union(nodes), arrows, arcs))

    arrows, arcs = graph.directed(), graph.bidirected()
    nodes = fewest(nodes, lambda some: will_do(some, arrows, arcs))
    claim = part_of(claim, pinned.union(nodes), arrows, arcs)
    arrows, arcs = claim.premises.graph.directed(), claim.premises.graph.bidirected()
    arcs = fewest(arcs, lambda some: will_do(nodes, arrows, some))
    arrows = fewest(arrows, lambda some: will_do(nodes, some, arcs))
    return part_of(claim, pinned.union(nodes), arrows, arcs)


def pinned_nodes(claim: Conjecture) -> frozenset[str]:
    """The nodes that cannot be given a single state, since their values matter."""
    about = [*claim.expressions, *map(as_term, claim.premises.assumptions)]
    found = set().union(*(mentioned(assumed) for assumed in about[len(claim.expressions) :]))
    for expression in about:
        found |= names(constants(expression)) | (
            mentioned(expression) & claim.premises.values.keys()
        )
        for atom in not_plain(expression):
            if isinstance(atom, Term) and atom.is_ordinary and atom.mean:
                found.add(atom.mean.name)
            elif not isinstance(atom, Addition):
                found |= mentioned(atom)
    return frozenset(found)


def part_of(
    claim: Conjecture, kept: Collection[str], arrows: list[Edge], arcs: list[Edge]
) -> Conjecture:
    """The claim about the models in which only these nodes vary, and only these edges act."""
    graph = claim.premises.graph
    premises = claim.premises._replace(graph=subgraph(graph, graph.mask(kept), arrows, arcs))
    left, right = restricted(claim.left, kept), restricted(claim.right, kept)
    return Conjecture(
        premises, left, right, claim.relation, whole=claim.whole or (claim.left, claim.right)
    )


def subgraph(graph: Graph, kept: Nodes, arrows: Iterable[Edge], arcs: Iterable[Edge]) -> Graph:
    """The nodes `kept`, with those of the edges that join two of them.

    It is numbered as `graph` is, so that no hidden cause takes the name of a node left out.
    """
    parents, children, siblings = ([0] * len(graph.names) for _ in range(3))
    for edges, heads, tails in ((arrows, children, parents), (arcs, siblings, siblings)):
        for one, other in edges:
            tail, head = graph.index[one], graph.index[other]
            if has(kept, tail) and has(kept, head):
                heads[tail] |= bit(head)
                tails[head] |= bit(tail)
    return Graph(graph.index, kept, parents, children, siblings)


def restricted(expression: Expression, kept: Collection[str]) -> Expression:
    """What the expression comes to when each variable outside `kept` has a single state."""
    if isinstance(expression, Term):
        term = within(expression, kept)
        return term if term.outcome else ONE
    if isinstance(expression, Sum):
        body = restricted(expression.body, kept)
        bound = frozenset([s for s in expression.bound if s.name in kept])
        return Sum(bound, body) if bound else body
    return rebuilt(expression, lambda part: restricted(part, kept))
