"""d-separation, by one walk over (node, how it was entered). Shachter (1998), Bayes-ball."""

from __future__ import annotations

from typing import NamedTuple

from docalc_rules.graph import Graph, Nodes, neighbours

Names = frozenset[str]


class Separation(NamedTuple):
    """(Y ⊥ Z | given) once the edges into `cut_into` and out of `cut_out_of` are gone."""

    y: Names
    z: Names
    given: Names = frozenset()
    cut_into: Names = frozenset()
    cut_out_of: Names = frozenset()


class Path(NamedTuple):
    """`edges[i]`, one of `->`, `<-` and `<->`, joins `nodes[i]` to `nodes[i + 1]`."""

    nodes: tuple[str, ...]
    edges: tuple[str, ...]

    def __str__(self) -> str:
        steps = (f" {edge} {node}" for edge, node in zip(self.edges, self.nodes[1:], strict=True))
        return self.nodes[0] + "".join(steps)


def walk(
    graph: Graph,
    start: Nodes,
    blockers: Nodes,
    colliders: Nodes,
    cut_into: Nodes = 0,
    cut_out_of: Nodes = 0,
    trail: list[tuple[Nodes, Nodes]] | None = None,
) -> tuple[Nodes, Nodes]:
    """The nodes that open walks from `start` enter from a child (up), and by an arrowhead (down).

    A walk passes two arrowheads that meet only at `colliders`, and anything else only outside
    `blockers`. `trail` receives, for each round, the nodes left by an arrowhead and by a tail.
    """
    parents, siblings, children = graph.parents, graph.siblings, graph.children
    has_heads, has_tails = graph.nodes & ~cut_into, graph.nodes & ~cut_out_of
    passable = graph.nodes & ~blockers
    may_rise, may_fall, up, down = has_heads, has_tails & passable, start, 0
    while True:
        rising, falling = (up & passable | down & colliders) & may_rise, (up | down) & may_fall
        if not (rising or falling):
            return up, down
        if trail is not None:
            trail.append((rising, falling))
        may_rise ^= rising
        may_fall ^= falling
        while rising:
            v = rising.bit_length() - 1
            rising ^= 1 << v
            up |= parents[v] & has_tails
            down |= siblings[v]
        down = (down | neighbours(children, falling) if falling else down) & has_heads


def _masks(graph: Graph, claim: Separation) -> list[Nodes]:
    y, z, given, *_ = masks = [graph.mask(names) for names in claim]
    if y & z or (y | z) & given:
        raise ValueError("the three sets of a d-separation must be disjoint")
    return masks


def separated(graph: Graph, claim: Separation) -> bool:
    """Does the d-separation hold? A walk may go down to an observed descendant and back."""
    y, z, given, cut_into, cut_out_of = _masks(graph, claim)
    up, down = walk(graph, z, given, given, cut_into, cut_out_of)  # The rules cut edges at Z.
    return not (up | down) & y


def open_path(graph: Graph, claim: Separation) -> Path | None:
    """A shortest open path from Z to Y, or None if the d-separation holds."""
    y, z, given, cut_into, cut_out_of = _masks(graph, claim)
    above = graph.ancestors(given & ~cut_into, ~(cut_into | cut_out_of))
    trail: list[tuple[Nodes, Nodes]] = []
    walk(graph, y, given, above, cut_into, cut_out_of, trail)
    # Going back through the rounds: where a tail, and where an arrowhead, may end the next edge.
    tails, heads = z & ~cut_out_of, z & ~cut_into
    rounds = [_last_edge(graph, tails, heads, *left) is not None for left in trail]
    if True not in rounds:
        return None
    nodes, edges = [], []
    for rising, falling in reversed(trail[: rounds.index(True) + 1]):
        found = _last_edge(graph, tails, heads, rising, falling)
        assert found is not None
        here, edge, there = found
        nodes.append(graph.names[here])
        edges.append(edge)
        tails = 1 << there & ~(given | cut_out_of)
        heads = 1 << there & ~cut_into & (~given if edge == "<-" else above)
    return Path((*nodes, graph.names[there]), tuple(edges))


def _last_edge(
    graph: Graph, tails: Nodes, heads: Nodes, rising: Nodes, falling: Nodes
) -> tuple[int, str, int] | None:
    """An edge by which one round of the walk entered `tails` or `heads`."""
    for edge, ends, origins, forth, back in (
        ("->", tails, rising, graph.parents, graph.children),
        ("<-", heads, falling, graph.children, graph.parents),
        ("<->", heads, rising, graph.siblings, graph.siblings),
    ):
        if reached := neighbours(forth, origins) & ends:
            here = reached.bit_length() - 1
            return here, edge, (back[here] & origins).bit_length() - 1
    return None
