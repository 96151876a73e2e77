"""Minimal d-separators. van der Zander, Liśkiewicz and Textor (2019)."""

from __future__ import annotations

from docalc_rules.graph import Graph, Nodes, neighbours
from docalc_rules.separation import walk


def minimal_separator(
    graph: Graph,
    y: Nodes,
    z: Nodes,
    given: Nodes,
    allowed: Nodes,
    cut_into: Nodes = 0,
    cut_out_of: Nodes = 0,
) -> Nodes | None:
    """A minimal part of `allowed` that, with `given`, separates y from z in the cut graph.

    If any part does, the allowed ancestors of the three sets do. Of those it keeps the nearest
    to y, and of these the ones that z reaches.
    """
    ends = y | z | given
    above = ends | graph.ancestors(ends & ~cut_into, ~cut_out_of & ~cut_into)
    above |= _cut_parents(graph, above, cut_into, cut_out_of)
    found = allowed & above & ~ends
    for start, end in ((y, z), (z, y)):
        up, down = walk(graph, start, found | given, above, cut_into, cut_out_of)
        if (up | down) & end:
            return None
        found &= up | down
    return found


def _cut_parents(graph: Graph, above: Nodes, cut_into: Nodes, cut_out_of: Nodes) -> Nodes:
    """Nodes that lost their own parents are still ancestors through their children."""
    return neighbours(graph.parents, above & ~cut_into) & cut_into & ~cut_out_of if cut_into else 0
