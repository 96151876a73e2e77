"""Cut the hedges of a failed run down to the few nodes and edges that make it fail.

ID's own hedges are the largest there are. Small ones give models that people can read, and
sharp constraints on repairs.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from docalc.identification.algorithm import IdRun, narrow
from docalc_rules.graph import Graph, Nodes, bit, first, has, members
from docalc_search.masks import as_mask

NodePair = tuple[int, int]
Forest = dict[int, int]  # For each node, the next on its way to a root. A root is its own next.

_PRUNED = 64  # Trying to drop each node of a hedge is quadratic, so larger ones stay as found.


class HedgeBranch(NamedTuple):
    """The nodes of a hedge outside the district, each with a child and a sibling nearer to it."""

    nodes: Nodes
    child: Forest
    sibling: Forest


class HedgeEdge(NamedTuple):
    """The edge `one <-> other` or, if not `latent`, `one -> other`."""

    one: int
    other: int
    latent: bool


class Skeleton(NamedTuple):
    """`tree` joins `inner` by bidirected edges, and each branch makes a hedge with it.

    `route` leads from each relevant node to an outcome or an observation. If `inner` reaches
    observations alone, `links` chain the routes into those to a route into an outcome.
    """

    inner: Nodes
    tree: list[NodePair]
    branches: list[HedgeBranch]
    route: Forest
    links: list[HedgeEdge]

    def bidirected(self) -> set[NodePair]:
        """While these edges stay, the query is not identifiable."""
        edges = [*self.tree, *((link.one, link.other) for link in self.links if link.latent)]
        edges += (edge for branch in self.branches for edge in branch.sibling.items())
        return {(min(edge), max(edge)) for edge in edges}


def skeleton(run: IdRun, outers: Iterable[Nodes]) -> Skeleton:
    """Cut down `outers`, the hedges for the district at which `run` failed."""
    graph, district = run.graph, run.failed
    branches = [small_branch(graph, district, outer, run.goal.x) for outer in outers]
    ends = outside = 0
    for branch in branches:
        outside |= branch.nodes
        ends |= as_mask([*branch.child.values(), *branch.sibling.values()]) & district
    # An experiment that acts inside the district is useless only as long as that node is there.
    for acted in run.experiments:
        if not acted & ends:
            ends |= _first(acted & district)
    ends = ends or _first(district)
    spanning = grow({}, graph.siblings, _first(ends), district)
    tree = along(spanning, members(ends))
    route = _route(run, outside)
    edges = [(v, nearer) for v, nearer in tree.items() if v != nearer]
    return Skeleton(as_mask(tree), edges, branches, route, _links(run, route, tree))


def small_branch(graph: Graph, district: Nodes, outer: Nodes, actions: Nodes) -> HedgeBranch:
    """A part of the hedge `outer` that is a hedge too. Each holds one of the `actions`."""
    branch = _shortest_ways(graph, district, outer, actions)
    for v in members(branch.nodes) if 1 < branch.nodes.bit_count() <= _PRUNED else ():
        if has(branch.nodes, v):
            smaller = narrow(graph, district, district | (branch.nodes ^ bit(v)))[-1]
            if smaller != district:
                branch = _shortest_ways(graph, district, smaller, actions)
    return branch


def _shortest_ways(graph: Graph, district: Nodes, outer: Nodes, actions: Nodes) -> HedgeBranch:
    """The action nearest to the district, and all that shortest paths of both kinds bring in."""
    child = grow({}, graph.parents, district, outer)
    sibling = grow({}, graph.siblings, district, outer)
    found = [next(v for v in sibling if has(actions, v))]
    seen = district | bit(found[0])
    for v in found:
        for nearer in (child[v], sibling[v]):
            if not has(seen, nearer):
                seen |= bit(nearer)
                found.append(nearer)
    return HedgeBranch(
        seen ^ district, {v: child[v] for v in found}, {v: sibling[v] for v in found}
    )


def _route(run: IdRun, avoided: Nodes) -> Forest:
    """Shortest paths: to an outcome if there is one, and around `avoided` where they can be."""
    y, w, parents = run.reduced.y, run.reduced.w, run.graph.parents
    unobserved = run.relevant & ~w
    route = grow({}, parents, y & ~avoided, unobserved & ~avoided)
    grow(route, parents, y | as_mask(route), unobserved)
    return grow(route, parents, w, run.relevant & ~as_mask(route))


def _links(run: IdRun, route: Forest, start: Iterable[int]) -> list[HedgeEdge]:
    """An observation that rule 2 leaves has a back-door path to an outcome, so a chain exists.

    Shpitser and Pearl (2006), Identification of conditional interventional distributions.
    """
    if not run.reduced.w:
        return []
    root: Forest = {}
    drained: dict[int, list[int]] = {}
    for v, nearer in route.items():
        root[v] = root.get(nearer, v)
        drained.setdefault(root[v], []).append(v)
    chains: dict[int, list[HedgeEdge]] = {root[v]: [] for v in start}
    waiting = list(chains)
    for end in waiting:
        if has(run.reduced.y, end):
            break
        for v in drained[end]:
            for u, link in _edges_at(run, v):
                if root[u] not in chains:
                    chains[root[u]] = [*chains[end], link]
                    waiting.append(root[u])
    return chains[end]


def _edges_at(run: IdRun, v: int) -> Iterator[tuple[int, HedgeEdge]]:
    """The edges among the relevant nodes, but for those out of an observation."""
    graph, relevant, w = run.graph, run.relevant, run.reduced.w
    for u in members(graph.parents[v] & relevant & ~w):
        yield u, HedgeEdge(u, v, latent=False)
    for u in () if has(w, v) else members(graph.children[v] & relevant):
        yield u, HedgeEdge(v, u, latent=False)
    for u in members(graph.siblings[v] & relevant):
        yield u, HedgeEdge(v, u, latent=True)


def grow(forest: Forest, table: Sequence[Nodes], start: Nodes, within: Nodes) -> Forest:
    """Extend `forest` breadth first from `start`, whose new nodes become roots."""
    waiting, unseen = members(start), within & ~start
    for v in waiting:
        forest.setdefault(v, v)
        if new := table[v] & unseen:
            unseen ^= new
            for u in members(new):
                forest[u] = v
                waiting.append(u)
    return forest


def along(forest: Forest, starts: Iterable[int]) -> Forest:
    """The part of `forest` between `starts` and their roots."""
    part: Forest = {}
    for v in starts:
        while v not in part:
            part[v] = forest[v]
            v = forest[v]
    return part


def _first(nodes: Nodes) -> Nodes:
    """The earliest of `nodes`, as a set."""
    return nodes and bit(first(nodes))
