"""The complete adjustment criterion. Shpitser, VanderWeele and Robins (2010)."""

from __future__ import annotations

from docalc_rules.graph import Graph, Nodes, members
from docalc_search.separators import minimal_separator


def causal_nodes(graph: Graph, x: Nodes, y: Nodes) -> Nodes:
    """The nodes after the first on directed paths from x to y that do not meet x again."""
    return graph.descendants(x) & graph.ancestors(y, ~x) & ~x


def forbidden(graph: Graph, x: Nodes, y: Nodes) -> Nodes:
    """What no adjustment set may hold."""
    return x | graph.descendants(causal_nodes(graph, x, y), ~x)


def proper_back_door_graph(graph: Graph, x: Nodes, y: Nodes) -> Graph:
    """The graph without the first edge of each causal path."""
    causal = causal_nodes(graph, x, y)
    parents, children = graph.parents.copy(), graph.children.copy()
    for v in members(causal):
        parents[v] &= ~x
    for v in members(x):
        children[v] &= ~causal
    return Graph(graph.index, graph.nodes, parents, children, graph.siblings)


def adjustment_set(graph: Graph, x: Nodes, y: Nodes, allowed: Nodes) -> Nodes | None:
    """A minimal part Z of `allowed` with P(y | do(x)) = Σz P(y | x, z) P(z), if there is one."""
    cut = proper_back_door_graph(graph, x, y)
    return minimal_separator(cut, y, x, 0, allowed & ~forbidden(graph, x, y))
