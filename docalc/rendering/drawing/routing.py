"""The curves of a drawing's edges, which keep clear of all nodes but their own two.

A point is a complex number, x + yj, so that multiplying by 1j is a quarter turn.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise, product
from typing import NamedTuple

from docalc.rendering.drawing.layout import RADIUS, Box, Placement, frame
from docalc_rules.graph import Graph

Curve = tuple[complex, complex, complex, complex]  # A cubic Bézier curve.
_CLEAR = 5.0  # Pixels between an edge and a node that it passes.
_CELL = 64  # The side of the squares by which nodes are looked up.
_MARGIN = complex(6, 6)
_HEAD = 8.0  # The length of an arrow's head.
_U_TURN = 18  # How far an edge within one layer swings out.
_FEW_NODES = 30  # With more, a layered drawing has no room for wide arcs, and no time to try them.


class Arrow(NamedTuple):
    """An edge: its line, which stops where a head begins, and the corners of its heads."""

    tail: str
    head: str
    bidirected: bool
    curves: Sequence[Curve]
    heads: Sequence[tuple[complex, complex, complex]]


class Label(NamedTuple):
    text: str
    centre: complex


class Drawing(NamedTuple):
    """All that a picture holds, within the rectangle from `corner` to `corner + size`."""

    boxes: Mapping[str, Box]
    arrows: Sequence[Arrow]
    corner: complex
    size: complex
    labels: Mapping[int, Label]  # By the number of a shape: the arrows count first, then the boxes.


def route(graph: Graph, placement: Placement) -> Drawing:
    """The drawing of `graph` with its nodes where `placement` puts them."""
    boxes = {name: placement.boxes[name] for name in graph.named(graph.nodes)}
    router = _Router(boxes, placement.flow)
    arrows = [router.arrow(*edge, False) for edge in graph.directed()]
    arrows += [router.arrow(*edge, True) for edge in graph.bidirected()]
    points = [at(c, t) for arrow in arrows for c in arrow.curves for t in (0.25, 0.5, 0.75, 1)]
    for box in boxes.values():
        points += [box.centre + side * complex(box.reach + RADIUS, RADIUS) for side in (-1, 1)]
    return Drawing(boxes, arrows, *frame(points or [0], _MARGIN), {})


def at(curve: Curve, t: float) -> complex:
    a, b, c, d = curve
    s = 1 - t
    return s * s * (s * a + 3 * t * b) + t * t * (3 * s * c + t * d)


class _Router:
    def __init__(self, boxes: Mapping[str, Box], flow: complex) -> None:
        self.boxes, self.flow = boxes, flow
        self.middle = sum(box.centre for box in boxes.values()) / max(len(boxes), 1)
        self.near: dict[tuple[float, float], list[Box]] = defaultdict(list)
        self.layers: dict[int, list[Box]] = defaultdict(list)
        for box in boxes.values():
            half = complex(box.reach + RADIUS + _CLEAR, RADIUS + _CLEAR)
            (left, top), (right, bottom) = _cell(box.centre - half), _cell(box.centre + half)
            for cell in product(range(left, right + 1), range(top, bottom + 1)):
                self.near[cell].append(box)
            self.layers[self._layer(box)].append(box)
        self.order = sorted(self.layers)

    def arrow(self, tail: str, head: str, bidirected: bool) -> Arrow:
        start, end = self.boxes[tail], self.boxes[head]
        curves = self._curves(start, end, bidirected)
        for box in (end, start):
            # A head needs a curve that starts far enough from its node.
            if curves[1:] and box.distance(curves[-1][0]) < _HEAD + 2:
                border = _stopped(curves.pop(), box, 0)[3]
                curves[-1] = (*curves[-1][:3], border)
            curves = [_back(curve) for curve in reversed(curves)]
        curves[-1], tip = _pointed(curves[-1], end)
        heads = [tip]
        if bidirected:
            curves[0], tip = _pointed(_back(curves[0]), start)
            heads.append(tip)
        else:
            curves[0] = _stopped(_back(curves[0]), start, 0)
        curves[0] = _back(curves[0])
        return Arrow(tail, head, bidirected, curves, heads)

    def _curves(self, start: Box, end: Box, bidirected: bool) -> list[Curve]:
        """The flattest arc that is clear; else a way through the gaps of the layers."""
        tried = []
        for arc in self._arcs(start.centre, end.centre, bidirected):
            hits = self._hits(arc, start, end)
            if next(hits, None) is None:
                return [arc]
            tried.append(arc)
        if self.flow:
            return self._threaded(start, end)
        return [min(tried, key=lambda arc: sum(self._hits(arc, start, end)))]

    def _arcs(self, a: complex, d: complex, bidirected: bool) -> Iterator[Curve]:
        """A bidirected edge is never straight, so that it cannot hide a directed one."""
        length = abs(d - a)
        normal = (d - a) / length * -1j
        outward = ((a + d) / 2 - self.middle) / normal
        if outward.real < -1 or (outward.real < 1 and normal.imag > 0):
            normal = -normal
        least = min(22 + length / 5, 80) if bidirected else 0
        crowded = self.flow and len(self.boxes) > _FEW_NODES
        bends = [least + 14 * i for i in range(3 if crowded else 9)]
        pairs = [(side * bend,) * 2 for bend in bends for side in (1, -1)]
        if not self.flow:
            offsets = range(-160, 161, 40)
            pairs += sorted(product(offsets, offsets), key=lambda p: abs(complex(*p)))[5:]
        for first, second in dict.fromkeys(pairs):
            yield a, a + (d - a) / 4 + first * normal, d - (d - a) / 4 + second * normal, d

    def _hits(self, curve: Curve, start: Box, end: Box) -> Iterator[float]:
        """How deep each of many points on the curve lies in the room around another node."""
        count = int(sum(abs(q - p) for p, q in pairwise(curve)) / 7) + 2
        for i in range(1, count):
            point = at(curve, i / count)
            for box in self.near.get(_cell(point), ()):
                if box is not start and box is not end and (gap := box.distance(point)) < _CLEAR:
                    yield _CLEAR - gap

    def _layer(self, box: Box) -> int:
        return round((box.centre * self.flow.conjugate()).real)

    def _threaded(self, start: Box, end: Box) -> list[Curve]:
        """Cross each layer straight, at the gap nearest the chord, and turn only between layers."""
        flow, first, last = self.flow, self._layer(start), self._layer(end)
        if first > last:
            return [_back(curve) for curve in reversed(self._threaded(end, start))]
        exit_ = start.centre + self._half(first)
        curves = [_straight(start.centre, exit_)]
        if first == last:
            entry, bulge = end.centre + self._half(last), _U_TURN * flow
            turn = (exit_, exit_ + bulge, entry + bulge, entry)
            return [*curves, turn, _straight(entry, end.centre)]
        stretches = []
        for layer in self.order[self.order.index(first) + 1 : self.order.index(last)]:
            share = (layer - first) / (last - first)
            gap = self._gap(layer, start.centre + share * (end.centre - start.centre))
            stretches.append(_straight(gap - self._half(layer), gap + self._half(layer)))
        for stretch in [*stretches, _straight(end.centre - self._half(last), end.centre)]:
            curves += [_swerve(curves[-1][-1], stretch[0], flow), stretch]
        return curves

    def _half(self, layer: int) -> complex:
        """From the middle of a layer to its far side."""
        widest = max(box.reach for box in self.layers[layer]) if self.flow == 1 else 0
        return (widest + RADIUS + 1) * self.flow

    def _gap(self, layer: int, point: complex) -> complex:
        sideways = 1j if self.flow == 1 else 1
        for step in range(10_000):
            moved = point + sideways * (step // 2) * (3 if step % 2 else -3)
            if all(box.distance(moved) >= _CLEAR + 1 for box in self.near.get(_cell(moved), ())):
                break
        return moved


def _cell(point: complex) -> tuple[int, int]:
    return int(point.real // _CELL), int(point.imag // _CELL)


def _straight(a: complex, d: complex) -> Curve:
    return a, a + (d - a) / 3, d - (d - a) / 3, d


def _swerve(a: complex, d: complex, flow: complex) -> Curve:
    """An S that leaves `a` and reaches `d` along the flow."""
    lead = ((d - a) / flow).real / 2 * flow
    return a, a + lead, d - lead, d


def _back(curve: Curve) -> Curve:
    a, b, c, d = curve
    return d, c, b, a


def _stopped(curve: Curve, box: Box, short: float) -> Curve:
    """The part of a curve that ends in `box`, up to where it is `short` of it."""
    low, high = 0.0, 1.0
    for _ in range(12):
        t = (low + high) / 2
        low, high = (t, high) if box.distance(at(curve, t)) > short else (low, t)
    a, b, c, _ = curve
    ab, bc = a + t * (b - a), b + t * (c - b)
    return a, ab, ab + t * (bc - ab), at(curve, t)


def _pointed(curve: Curve, box: Box) -> tuple[Curve, tuple[complex, complex, complex]]:
    line, tip = _stopped(curve, box, _HEAD + 1), _stopped(curve, box, 1)[3]
    along = (tip - line[3]) / (abs(tip - line[3]) or 1)
    line = (*line[:3], tip - along * (_HEAD - 1))
    return line, (tip, tip - along * (_HEAD + 3.4j), tip - along * (_HEAD - 3.4j))
