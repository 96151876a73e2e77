"""Smaller graphs with the same d-separations among the nodes that stay."""

from __future__ import annotations

from docalc_rules.graph import Graph, Nodes, members, neighbours


def project(graph: Graph, keep: Nodes) -> Graph:
    """The latent projection onto `keep` (Verma and Pearl 1990), numbered as `graph` is."""
    hidden = graph.nodes & ~keep
    if not hidden:
        return graph
    keep &= graph.nodes
    size = len(graph.names)
    # below[v]: the kept nodes that v is, or reaches through hidden nodes alone.
    below, parents, children, siblings = [0] * size, [0] * size, [0] * size, [0] * size
    for v in reversed(members(graph.nodes)):
        reached = neighbours(below, graph.children[v])
        if keep >> v & 1:
            below[v], children[v] = 1 << v, reached
            for child in members(reached):
                parents[child] |= 1 << v
        else:
            below[v] = reached
    for v in members(graph.nodes):
        if joined := below[v] and neighbours(below, graph.siblings[v]) | below[v]:
            for u in members(below[v]):
                siblings[u] |= joined & ~(1 << u)
    return Graph(graph.index, keep, parents, children, siblings)


def compact(graph: Graph) -> Graph:
    """The same graph with its nodes numbered 0, 1, 2, ... in the same order."""
    kept = members(graph.nodes)
    if len(kept) == len(graph.names):
        return graph
    bits = [0] * len(graph.names)
    for new, old in enumerate(kept):
        bits[old] = 1 << new
    tables = (graph.parents, graph.children, graph.siblings)
    parents, children, siblings = ([neighbours(bits, table[v]) for v in kept] for table in tables)
    index = {graph.names[old]: new for new, old in enumerate(kept)}
    return Graph(index, (1 << len(kept)) - 1, parents, children, siblings)
