"""Where the nodes of a drawing go, in pixels, with y downwards."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, combinations
from math import hypot
from typing import NamedTuple
from unicodedata import east_asian_width

from docalc.rendering.drawing.layering import GridPlace, layered
from docalc_rules.graph import Graph, members

RADIUS = 15.0
_GAP = 22.0  # Between the nodes of a layer.
_GUTTER = 44.0  # Between layers.
_PAGE = 620.0  # Causes go left to right where that fits this width.
_MOST_WORK = 60_000


class Box(NamedTuple):
    """A node: the points within `RADIUS` of the level segment `centre` ± `reach`."""

    centre: complex
    reach: float

    def distance(self, point: complex) -> float:
        offset = point - self.centre
        across = abs(offset.real) - self.reach
        return (hypot(across, offset.imag) if across > 0 else abs(offset.imag)) - RADIUS


class Placement(NamedTuple):
    """`flow` is the direction from one layer to the next, or 0 if there are no layers."""

    boxes: Mapping[str, Box]
    flow: complex = 0


def frame(points: Sequence[complex], margin: complex = 0) -> tuple[complex, complex]:
    """The corner and the size of the rectangle around the points."""
    xs, ys = [point.real for point in points], [point.imag for point in points]
    corner = complex(min(xs), min(ys)) - margin
    return corner, complex(max(xs), max(ys)) + margin - corner


def reach(name: str) -> float:
    """How much wider than a circle a node must be, on each side, to hold its name."""
    if len(name) < 3 and name.isascii():
        return 0.0
    return max(0.0, sum(map(_letter_width, name)) / 2 - 7)


def _letter_width(letter: str) -> float:
    if letter in "MWmw" or east_asian_width(letter) in ("W", "F"):
        return 14.0
    return 5.2 if letter in "Ifijlrt .,'()[]" else 10.5 if letter.isupper() else 8.2


def place(graph: Graph, positions: Mapping[str, tuple[float, float]]) -> Placement | None:
    """The file's own positions if it has them for every node. None if there is too much to draw."""
    names = graph.named(graph.nodes)
    given = len(names) <= 300 and all(name in positions for name in names)
    if given and (boxes := _scaled({name: positions[name] for name in names})):
        return Placement(boxes)
    if _drawing_work(graph) > _MOST_WORK:
        return None
    cells = layered(graph)
    across = _spaced(cells, 1)
    width = max((box.centre.real + box.reach for box in across.boxes.values()), default=0)
    if width <= _PAGE:
        return across
    down = _spaced(cells, 1j)
    return down if max(box.centre.real for box in down.boxes.values()) < width else across


def _scaled(positions: Mapping[str, tuple[float, float]]) -> dict[str, Box] | None:
    """The nodes at the least of `_scalings` at which no two touch."""
    for points in _scalings([complex(*point) for point in positions.values()]):
        boxes = {name: Box(at, reach(name)) for name, at in zip(positions, points, strict=True)}
        pairs = combinations(boxes.values(), 2)
        if all(Box(a.centre, a.reach + b.reach).distance(b.centre) > RADIUS + 11 for a, b in pairs):
            return boxes
    return None


def _scalings(points: Sequence[complex]) -> Iterator[list[complex]]:
    """Positions that may be pixels keep their shape. Others fill a growing frame, as in dagitty."""
    if all(abs(point - points[0]) <= _PAGE for point in points):
        yield from ([scale * point for point in points] for scale in (0.7, 0.85, 1))
    xs, ys = _unit([point.real for point in points]), _unit([point.imag for point in points])
    for growth in range(16):
        size = 75 * len(points) ** 0.5 * 1.12**growth
        yield [complex(1.5 * size * x, 0.85 * size * y) for x, y in zip(xs, ys, strict=True)]


def _unit(values: Sequence[float]) -> list[float]:
    low, high = min(values, default=0), max(values, default=0)
    return [(value - low) / (high - low) if high > low else 0 for value in values]


def _drawing_work(graph: Graph) -> int:
    """How many layers the edges pass through, roughly, counting each node and edge once too."""
    depth: dict[int, int] = {}
    total = 0
    for v in members(graph.nodes):
        parents = members(graph.parents[v])
        depth[v] = max((depth[p] + 1 for p in parents), default=0)
        others = parents + [other for other in members(graph.siblings[v]) if other < v]
        total += 20 + sum(abs(depth[v] - depth[other]) + 2 for other in others)
        if total > _MOST_WORK:
            break
    return total


def _spaced(cells: Mapping[str, GridPlace], flow: complex) -> Placement:
    reaches = {name: reach(name) for name in cells}
    widest: dict[int, float] = defaultdict(float)
    for name, cell in cells.items():
        widest[cell.layer] = max(widest[cell.layer], reaches[name])
    layers = range(max(widest, default=0) + 1)
    halves = [RADIUS + (widest[layer] if flow == 1 else 0) for layer in layers]
    gutter = _GUTTER if flow == 1 or len(cells) < 20 else _GUTTER * 0.7
    ends = list(accumulate(2 * half + gutter for half in halves))
    pitch = 2 * RADIUS + _GAP + (14 if flow == 1 else 2 * max(reaches.values(), default=0))
    sideways = 1j if flow == 1 else 1
    middles = [end - half for end, half in zip(ends, halves, strict=True)]
    boxes = {
        name: Box(middles[cell.layer] * flow + cell.place * pitch * sideways, reaches[name])
        for name, cell in cells.items()
    }
    return Placement(boxes, flow)
