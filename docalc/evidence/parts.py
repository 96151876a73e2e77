"""Small parts of a graph, on which two models are cheap to look for.

A model of a part is a model of the whole, in which the other nodes are independent of everything.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import count
from random import Random
from typing import NamedTuple, TypeVar

from docalc.evidence.hedges import distribution_behind
from docalc.identification.solution import Options
from docalc.identification.solving import solve
from docalc.language.diagram import Diagram
from docalc.language.problem import Problem
from docalc.language.verdicts import IDENTIFIABLE
from docalc.models.cells import CellBudget
from docalc.models.pairs import within
from docalc.models.trials.shrinking import fewest
from docalc_rules.expressions import Expression, PolicyEffect, Term, subexpressions, terms
from docalc_rules.graph import Edge, Graph, Nodes, bit, members
from docalc_rules.rewriting import mentioned
from docalc_rules.symbols import names

_MOST_NODES = 8  # Beside those on the path from an action to an outcome.
_LARGEST = 11  # With those. A larger part has too many cells.
_NEW_PART = 2000  # Choosing a part takes as long as working on so many cells.
_WHOLE_AFTER = 12  # Random parts to try before the whole of a small graph.
_ASKING = 400  # Asking the solver about one data term takes as long as working on so many cells.

Item = TypeVar("Item", str, Edge)


class Part(NamedTuple):
    """Nodes, directed edges and bidirected edges, each in order."""

    nodes: tuple[str, ...]
    directed: tuple[Edge, ...]
    bidirected: tuple[Edge, ...]

    def on(self, nodes: Sequence[str]) -> Part:
        kept = set(nodes)
        directed, bidirected = (
            tuple(filter(kept.issuperset, edges)) for edges in (self.directed, self.bidirected)
        )
        return Part(tuple(sorted(kept)), directed, bidirected)

    def data(self, data: Sequence[Term]) -> tuple[Term, ...]:
        """What the data say of these nodes."""
        parts = dict.fromkeys(within(term, self.nodes) for term in data)
        return tuple(term for term in parts if term.outcome)


class Parts:
    """Proposes parts that hold the nodes `pinned`, and tells which leave the query open."""

    def __init__(
        self,
        graph: Graph,
        query: Expression,
        data: Sequence[Term],
        pinned: frozenset[str],
        budget: CellBudget,
    ) -> None:
        self.graph, self.data, self.pinned, self.budget = graph, data, pinned, budget
        self.draw, self.asked = Random(0), graph.mask(mentioned(query))
        # Only what is above the query, or above what the data fix or condition on, hides anything.
        conditions = (s for term in data for s in term.symbols if s.value or s in term.given)
        self.useful = graph.ancestors(self.asked | graph.mask(names(conditions)))
        under_policies = [p.term for p in subexpressions(query) if isinstance(p, PolicyEffect)]
        outcomes = (s for term in (*terms(query), *under_policies) for s in term.outcome)
        self.outcomes = members(graph.mask(names(outcomes)))
        self.effects: list[Term] = []
        if not under_policies and all(term.is_ordinary for term in terms(query)):
            self.effects = list(dict.fromkeys(map(distribution_behind, terms(query))))
        self._open: dict[Part, bool] = {}

    def proposed(self) -> Iterator[Part]:
        """Random parts that grow from an outcome of the query; on the whole, small ones first."""
        graph, draw = self.graph, self.draw
        for number in count() if self.outcomes else ():
            if number % _WHOLE_AFTER == _WHOLE_AFTER - 1 and self.useful.bit_count() <= _MOST_NODES:
                whole = Part((), (*sorted(graph.directed()),), (*sorted(graph.bidirected()),))
                yield whole.on([*graph.named(self.useful), *self.pinned])
            growth = _Growth(graph, outcome := draw.choice(self.outcomes), draw)
            for source in members(self.asked & graph.ancestors(bit(outcome))):
                if draw.random() < 0.7 and growth.nodes.bit_count() < _MOST_NODES:
                    growth.add_path(source, outcome)
            for _ in range(draw.randrange(3 + min(number // 3, 9))):
                growth.add_edge(
                    self.useful if growth.nodes.bit_count() < _MOST_NODES else growth.nodes
                )
            self.budget.spend(_NEW_PART + len(graph.names))
            if growth.nodes.bit_count() <= _LARGEST:
                yield growth.part(self.pinned)

    def is_open(self, part: Part) -> bool:
        """Does the solver fail there on a term of the query? True unless all are ordinary."""
        if part not in self._open:
            data, graph = part.data(self.data), Graph.of(part.nodes, part.directed, part.bidirected)
            effects = [e for effect in self.effects if (e := within(effect, part.nodes)).outcome]
            problems = [Problem(Diagram(graph), graph, effect, data) for effect in effects]
            self._open[part] = not self.effects or not all(map(self._is_solved, problems))
        return self._open[part]

    def smallest(self, part: Part) -> Part:
        """An open part of `part` from which no more can be dropped. Each call may find another."""
        if not self.effects:
            return part

        def needed(items: Sequence[Item], having: Callable[[tuple[Item, ...]], Part]) -> Part:
            shuffled = self.draw.sample(items, len(items))
            kept = fewest(shuffled, lambda some: self.is_open(having(tuple(sorted(some)))))
            return having(tuple(sorted(kept)))

        loose = [name for name in part.nodes if name not in self.pinned]
        small = needed(loose, lambda nodes: part.on([*nodes, *self.pinned]))
        sparse = needed(small.bidirected, lambda edges: small._replace(bidirected=edges))
        return needed(sparse.directed, lambda edges: sparse._replace(directed=edges))

    def _is_solved(self, problem: Problem) -> bool:
        size = problem.graph.nodes.bit_count()
        self.budget.spend(_ASKING * (size + len(problem.data)) * max(1, size - 4) ** 2)
        return (
            bool(problem.data) and solve(problem, Options(0, prove=False)).verdict == IDENTIFIABLE
        )


class _Growth:
    """A part that is being put together at random."""

    def __init__(self, graph: Graph, start: int, draw: Random) -> None:
        self.graph, self.nodes, self.draw = graph, bit(start), draw
        self.edges: set[tuple[int, int, bool]] = set()  # Tail, head, and whether it is directed.

    def add_path(self, source: int, end: int) -> None:
        above, v = self.graph.ancestors(bit(end)), source
        while v != end:
            child = self.draw.choice(members(self.graph.children[v] & above))
            self._add(v, child, True)
            v = child

    def add_edge(self, within: Nodes) -> None:
        graph, options = self.graph, set()
        for v in members(self.nodes):
            options |= {(u, v, True) for u in members(graph.parents[v] & within)}
            options |= {(v, u, True) for u in members(graph.children[v] & within)}
            options |= {(min(u, v), max(u, v), False) for u in members(graph.siblings[v] & within)}
        if options := options - self.edges:
            self._add(*self.draw.choice(sorted(options)))

    def part(self, pinned: frozenset[str]) -> Part:
        name = self.graph.names
        directed, bidirected = (
            tuple(sorted((name[a], name[b]) for a, b, is_arrow in self.edges if is_arrow is kind))
            for kind in (True, False)
        )
        return Part(tuple(sorted(pinned.union(self.graph.named(self.nodes)))), directed, bidirected)

    def _add(self, tail: int, head: int, directed: bool) -> None:
        self.edges.add((tail, head, directed))
        self.nodes |= bit(tail) | bit(head)
