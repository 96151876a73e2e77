"""Nodes in layers, causes before effects, by the method of Sugiyama, Tagawa and Toda (1981).

First each node gets a layer, then each layer an order with few crossings, and then each node a
place near its neighbours. An edge that skips layers holds a place, a waypoint, in each of them.
"""

from __future__ import annotations

from bisect import bisect, insort
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, pairwise
from math import floor, inf
from typing import NamedTuple

from docalc_rules.graph import Graph, members

_STARTS = 5
_SWEEPS = 3  # Each goes down the layers and up again.
_MOST_SWAPPED = 400  # Nodes and waypoints. With more, swaps and fresh starts show too little.
_MOST_WITH_ROOM = 60  # Nodes. With more, room for every long edge would make the picture vast.
_BETWEEN_PARTS = 1.2
_GAPS = (0.4, 0.9, 1.0)  # Between neighbours in a layer, by how many of the two are nodes.


class GridPlace(NamedTuple):
    """Two nodes of one layer have places at least 1 apart."""

    layer: int
    place: float


def layered(graph: Graph) -> dict[str, GridPlace]:
    """Each connected part side by side, and the nodes without arrows in a block before them."""
    cells: dict[str, GridPlace] = {}
    start = 0.0
    for part in _parts(graph):
        layers = _layers(graph, part)
        places = _Rows(graph, layers).places()
        least = min(places.values())
        cells |= {graph.names[v]: GridPlace(layers[v], start + places[v] - least) for v in part}
        start += max(places.values()) - least + _BETWEEN_PARTS
    alone = [name for name in graph.named(graph.nodes) if name not in cells]
    deepest = max((cell.layer for cell in cells.values()), default=0)
    length = max(deepest + 1, round(len(alone) ** 0.5), min(len(alone), 4))
    for i, name in enumerate(alone):
        cells[name] = GridPlace(i % length, -_BETWEEN_PARTS * (1 + i // length))
    return cells


def _parts(graph: Graph) -> Iterator[list[int]]:
    """The sets of two or more nodes that directed edges connect, each in causal order."""
    seen: set[int] = set()
    for first in members(graph.nodes):
        part = [] if first in seen else [first]
        seen.add(first)
        for v in part:
            new = [w for w in members(graph.parents[v] | graph.children[v]) if w not in seen]
            seen.update(new)
            part += new
        if len(part) > 1:
            yield sorted(part)


def _layers(graph: Graph, part: Sequence[int]) -> dict[int, int]:
    """Each node as early as its parents allow, or later where that makes the edges shorter."""
    layers: dict[int, int] = {}
    for v in part:
        layers[v] = max((layers[parent] + 1 for parent in members(graph.parents[v])), default=0)
    for v in reversed(part):
        children = members(graph.children[v])
        if children and len(children) > graph.parents[v].bit_count():
            layers[v] = min(layers[child] for child in children) - 1
    _draw_together(layers, [(v, child) for v in part for child in members(graph.children[v])])
    first = min(layers.values())
    return {v: layer - first for v, layer in layers.items()}


def _draw_together(layers: dict[int, int], edges: Sequence[tuple[int, int]]) -> None:
    """Shift groups of nodes until edges of length 1 connect them all (Gansner et al. 1993)."""
    groups = {v: [v] for v in layers}

    def merge(tail: int, head: int) -> None:
        small, large = sorted((groups[tail], groups[head]), key=len)
        large += small
        groups.update(dict.fromkeys(small, large))

    while True:
        for tail, head in edges:
            if layers[head] - layers[tail] == 1 and groups[tail] is not groups[head]:
                merge(tail, head)
        edges = [(tail, head) for tail, head in edges if groups[tail] is not groups[head]]
        if not edges:
            return
        tail, head = min(edges, key=lambda edge: layers[edge[1]] - layers[edge[0]])
        slack = layers[head] - layers[tail] - 1
        for v in groups[tail]:
            layers[v] += slack


class _Rows:
    """The nodes and waypoints of each layer, in order. Waypoints have negative numbers."""

    def __init__(self, graph: Graph, layers: Mapping[int, int]) -> None:
        self.rows: list[list[int]] = [[] for _ in range(max(layers.values()) + 1)]
        self.before: dict[int, list[int]] = {v: [] for v in layers}
        self.after: dict[int, list[int]] = {v: [] for v in layers}
        self.layers = dict(layers)
        self.size = len(layers)
        for v in layers:
            for child in members(graph.children[v]):
                self._join(v, child)
        self.rank: dict[int, int] = {}  # Each one's index in its row.
        self._untangle()

    def _join(self, tail: int, head: int) -> None:
        stops = [tail]
        for layer in range(self.layers[tail] + 1, self.layers[head]):
            stops.append(waypoint := -len(self.layers))
            self.layers[waypoint], self.before[waypoint], self.after[waypoint] = layer, [], []
        for one, other in pairwise([*stops, head]):
            self.after[one].append(other)
            self.before[other].append(one)

    def _seed(self, start: int) -> None:
        """The order in which a depth-first walk meets them, which leaves a tree uncrossed."""
        self.rows, self.rank = [[] for _ in self.rows], {}
        waiting = [start]
        while waiting:
            if (v := waiting.pop()) not in self.rank:
                row = self.rows[self.layers[v]]
                self.rank[v] = len(row)
                row.append(v)
                waiting += reversed(self.after[v] + self.before[v])

    def _sweep(self) -> Iterator[tuple[list[int], Mapping[int, list[int]]]]:
        """Each row with its links to the row that was just visited, down and then up."""
        yield from ((row, self.before) for row in self.rows[1:])
        yield from ((row, self.after) for row in self.rows[-2::-1])

    def _untangle(self) -> None:
        """Keep the order with the fewest crossings."""
        fewest, best = inf, self.rows
        for crossings in self._orders():
            if crossings < fewest:
                fewest, best = crossings, [*map(list, self.rows)]
            if not fewest:
                break
        self.rows = best

    def _orders(self) -> Iterator[int]:
        """Sort each row by where its neighbours are on average. Yields each order's crossings."""
        small = len(self.layers) <= _MOST_SWAPPED
        nodes = [v for v in self.layers if v >= 0]
        for start in nodes[:: 1 + len(nodes) // _STARTS] if small else nodes[:1]:
            self._seed(start)
            yield self._crossings()
            for _ in range(_SWEEPS):
                for row, links in self._sweep():
                    ranks = {v: [self.rank[w] for w in links[v]] or [self.rank[v]] for v in row}
                    row.sort(key={v: sum(r) / len(r) for v, r in ranks.items()}.__getitem__)
                    self.rank.update((v, i) for i, v in enumerate(row))
                while small and sum(self._swap(row) for row in self.rows) > 0:
                    pass
                yield self._crossings()

    def _swap(self, row: list[int]) -> int:
        """Exchange neighbours wherever that removes crossings. Returns how often it did."""
        if len(row) < 2:
            return 0
        rank, swaps = self.rank.__getitem__, 0
        ends = [([*map(rank, self.before[v])], [*map(rank, self.after[v])]) for v in row]
        for i in range(len(row) - 1):
            saved = 0
            for left, right in zip(ends[i], ends[i + 1], strict=True):
                for a in left:
                    for b in right:
                        saved += (a > b) - (a < b)
            if saved > 0:
                row[i], row[i + 1], ends[i], ends[i + 1] = row[i + 1], row[i], ends[i + 1], ends[i]
                self.rank[row[i]], self.rank[row[i + 1]] = i, i + 1
                swaps += 1
        return swaps

    def _crossings(self) -> int:
        total = 0
        for row in self.rows:
            ends: list[int] = []
            for v in row:
                for end in sorted(self.rank[w] for w in self.after[v]):
                    total += len(ends) - bisect(ends, end)
                    insort(ends, end)
        return total

    def places(self) -> dict[int, float]:
        """Each node as near the middle of its neighbours as its row allows, on a grid of halves."""
        places: dict[int, float] = {}
        for row in self.rows:
            places.update(zip(row, self._spread(row, [0.0] * len(row)), strict=True))
        for _ in range(_SWEEPS):
            for row, links in self._sweep():
                near = (links[v] or self.before[v] + self.after[v] for v in row)
                wanted = [_median([places[w] for w in others]) for others in near]
                places.update(zip(row, self._spread(row, wanted), strict=True))
        origin = places[self.rows[0][0]]
        return {v: floor(2 * (p - origin) + 0.501) / 2 for v, p in places.items() if v >= 0}

    def _spread(self, row: Sequence[int], wanted: Sequence[float]) -> list[float]:
        """The places nearest to those wanted that keep the gaps: pool adjacent violators."""
        if self.size <= _MOST_WITH_ROOM:
            gaps = [_GAPS[(v >= 0) + (w >= 0)] for v, w in pairwise(row)]
        else:
            gaps = [1.0 if w >= 0 else 0.0 for w in row[1:]]
        offsets = [0.0, *accumulate(gaps)]
        pools: list[tuple[float, int]] = []  # The total and the count of each.
        for place, offset in zip(wanted, offsets, strict=True):
            total, count = place - offset, 1
            while pools and pools[-1][0] * count > total * pools[-1][1]:
                earlier_total, earlier_count = pools.pop()
                total, count = total + earlier_total, count + earlier_count
            pools.append((total, count))
        means = [total / count for total, count in pools for _ in range(count)]
        return [mean + offset for mean, offset in zip(means, offsets, strict=True)]


def _median(values: list[float]) -> float:
    values.sort()
    return (values[len(values) // 2] + values[(len(values) - 1) // 2]) / 2
