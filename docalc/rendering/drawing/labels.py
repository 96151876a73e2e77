"""The small print of a drawing: where an edge is absent, and where a node is recorded."""

from __future__ import annotations

from collections.abc import Iterable

from docalc.language.diagram import Diagram
from docalc.language.marks import Context
from docalc.rendering.drawing.layout import RADIUS, Box, Placement, frame
from docalc.rendering.drawing.routing import Arrow, Drawing, Label, at, route

_LETTER, _LINE = 6.4, 12.0  # Pixels across and down.
_ENOUGH = 3.0  # More room than this around a label is no better.
_MOST_SHAPES = 150  # With more nodes and edges, a label takes its first spot without a search.


def labelled(diagram: Diagram, placement: Placement) -> Drawing:
    """The drawing of a diagram, with each label in the clearest spot near what it is about."""
    drawing = route(diagram.graph, placement)
    if not (diagram.absent or diagram.recorded):
        return drawing
    searched = len(drawing.arrows) + len(drawing.boxes) <= _MOST_SHAPES
    ink = _ink(drawing) if searched else []
    labels = {}
    for number, text, spots in _wanted(diagram, drawing):
        labels[number] = label = Label(text, max(spots, key=lambda s: _room(s, _half(text), ink)))
        if searched:
            ink += [label.centre + 4 * step for step in range(-len(text), len(text) + 1)]
    corners = [drawing.corner, drawing.corner + drawing.size]
    corners += [a.centre + side * _half(a.text) for a in labels.values() for side in (-1.1, 1.1)]
    corner, size = frame(corners)
    return drawing._replace(labels=labels, corner=corner, size=size)


def _wanted(diagram: Diagram, drawing: Drawing) -> Iterable[tuple[int, str, list[complex]]]:
    """The number of each shape that has a label, the label, and where it could stand."""
    for number, arrow in enumerate(drawing.arrows):
        if not arrow.bidirected and (contexts := diagram.absent.get((arrow.tail, arrow.head))):
            text = " | ".join(map(_spelled, contexts))
            yield number, text, _beside_edge(arrow, _half(text))
    for number, (name, box) in enumerate(drawing.boxes.items(), len(drawing.arrows)):
        if indicator := diagram.recorded.get(name):
            text = f"seen if {_spelled(frozenset([indicator]))}"
            yield number, text, _beside_node(box, _half(text))


def _spelled(context: Context) -> str:
    return ", ".join(f"{setting.name}={setting.value}" for setting in sorted(context))


def _half(text: str) -> complex:
    return complex(_LETTER * len(text), _LINE) / 2


def _beside_edge(arrow: Arrow, half: complex) -> list[complex]:
    curve, spots = arrow.curves[len(arrow.curves) // 2], []
    for t in (0.5, 0.35, 0.65):
        along = at(curve, t + 0.01) - at(curve, t - 0.01)
        normal = along / (abs(along) or 1) * -1j
        away = abs(normal.real) * half.real + abs(normal.imag) * half.imag + 2
        spots += [at(curve, t) + side * away * normal for side in (1, -1)]
    return spots


def _beside_node(box: Box, half: complex) -> list[complex]:
    across, down = box.reach + RADIUS + half.real + 3, 1j * (RADIUS + half.imag + 3)
    offsets = [down, -down, across, -across]
    offsets += [0.8 * side * across + way * down for side in (1, -1) for way in (1, -1)]
    return [box.centre + offset for offset in offsets]


def _ink(drawing: Drawing) -> list[complex]:
    """Points all along the edges, and all over the nodes."""
    points = [at(c, i / 16) for arrow in drawing.arrows for c in arrow.curves for i in range(17)]
    for box in drawing.boxes.values():
        ring = [RADIUS * 1j ** (eighth / 2) for eighth in range(8)]
        points += [box.centre + side * box.reach + p for side in (-1, 0, 1) for p in ring]
    return points


def _room(centre: complex, half: complex, ink: Iterable[complex]) -> int:
    """The pixels between a label's frame and the nearest ink; below 0 if they overlap."""
    offsets = (point - centre for point in ink)
    gaps = (max(abs(p.real) - half.real, abs(p.imag) - half.imag) for p in offsets)
    return round(min([_ENOUGH, *gaps]))
