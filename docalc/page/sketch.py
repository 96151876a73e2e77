"""A diagram that is being drawn: the edits that a click can make, and the picture to click on."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import TypedDict

from docalc.errors import InputError
from docalc.language.declarations import Declarations
from docalc.language.diagram import Diagram
from docalc.language.marks import Marks, read_contexts, spell_contexts, spell_marks
from docalc.reading.graphs.reader import read_graph
from docalc.rendering.drawing.labels import labelled
from docalc.rendering.drawing.layout import RADIUS, Box, Placement, frame, place, reach
from docalc.rendering.drawing.svg import svg
from docalc_rules.graph import Graph
from docalc_rules.symbols import Symbol

SketchEdge = tuple[str, str, str]  # Tail, "->" or "<->", head.
_CANVAS = complex(400, 240)  # The least that the picture shows, in pixels.
_MARGIN = complex(16, 16)
_GRID = 10
_FARTHEST = 100_000  # Pixels from the origin.
_MOST_SHAPES = 150  # Nodes and edges. A larger diagram is edited as text.
_NEW_NAMES = "XYZWMUVABCDEFGHJKLNQRST"
_MARKS_WITH_NAMES = ("recorded", "absent")


class Shape(TypedDict):
    """What one group of the picture stands for: a node, which has one name, or a `SketchEdge`."""

    label: str
    names: list[str]
    marks: list[str]


@dataclass
class Sketch:
    """The nodes and edges as they are declared, with their marks, and where each node stands."""

    nodes: dict[str, Marks] = field(default_factory=dict)
    edges: dict[SketchEdge, Marks] = field(default_factory=dict)
    places: dict[str, complex] = field(default_factory=dict)
    diagram: Diagram | None = None  # As it was before any edit.

    @classmethod
    def read(cls, text: str, places: str) -> Sketch:
        """`places` are kept if they suit the text: it may have one node that they lack."""
        if not text.strip():
            return cls()
        diagram = read_graph(text)
        edges = {edge: diagram.edge_marks(*edge) for edge in diagram.edges()}
        sketch = cls(diagram.marks(), edges, diagram=diagram)
        if len(sketch.nodes) + len(sketch.edges) > _MOST_SHAPES:
            raise TooLargeToDraw
        known = {name: at for name, at in read_places(places).items() if name in sketch.nodes}
        if len(known) < max(len(sketch.nodes) - 1, 1):
            known = _laid_out(sketch._graph(), diagram)
        for name in sorted(sketch.nodes, key=lambda name: name not in known):
            sketch._put(name, known.get(name, _CANVAS / 2))
        return sketch

    def text(self) -> str:
        """The diagram in the dagitty language. Raises if the edits have made it no diagram."""
        if not self.nodes:
            return ""
        declared = Declarations()
        declared.names = dict.fromkeys(self.nodes)
        for name, marks in self.nodes.items():
            for mark, value in marks.items():
                declared.mark(name, mark, value)
        for (tail, arrow, head), marks in self.edges.items():
            (declared.directed if arrow == "->" else declared.bidirected).append((tail, head))
            if marks:
                declared.mark_absent(tail, arrow, head, marks["absent"])
        # The reader has the last word: it also refuses names that could be mistaken.
        return str(read_graph(str(declared.diagram())))

    def places_text(self) -> str:
        return json.dumps({n: [round(p.real), round(p.imag)] for n, p in self.places.items()})

    def add(self, x: float = _CANVAS.real / 2, y: float = _CANVAS.imag / 2) -> str:
        """A new node. Returns its name."""
        names = (f"{letter}{round_ or ''}" for round_ in count() for letter in _NEW_NAMES)
        name = next(name for name in names if name not in self.nodes)
        self.nodes[name] = {}
        self._put(name, _snapped(complex(x, y)))
        return name

    def nudge(self, name: str, right: float, down: float) -> None:
        self._require(name)
        self._put(name, _snapped(self.places[name] + complex(right, down)))

    def join(self, tail: str, arrow: str, head: str) -> None:
        """Add the edge, or turn it round; if it is there already, remove it."""
        self._require(tail, head)
        present = self.edges.pop((tail, arrow, head), None) is not None
        opposite = self.edges.pop((head, arrow, tail), None) is not None
        if not (present or (opposite and arrow == "<->")):
            self.edges[tail, arrow, head] = {}

    def remove(self, name: str) -> None:
        self._require(name)
        del self.nodes[name], self.places[name]
        self.edges = {
            (tail, arrow, head): marks
            for (tail, arrow, head), marks in self.edges.items()
            if name not in (tail, head)
        }

    def toggle(self, name: str, mark: str) -> None:
        """Give or take a mark that has no value, such as latent."""
        self._require(name)
        if self.nodes[name].pop(mark, None) is None:
            self.nodes[name][mark] = ""

    def rename(self, old: str, new: str) -> str:
        """Returns the name as it was taken."""
        self._require(old)
        new = new.strip()
        if not new or (new != old and new in self.nodes):
            raise InputError(f"give {old!r} a name that no other node has.")

        def named(name: str) -> str:
            return new if name == old else name

        for marks in (*self.nodes.values(), *self.edges.values()):
            for mark in marks.keys() & _MARKS_WITH_NAMES:
                marks[mark] = spell_contexts(
                    frozenset(Symbol(named(s.name), value=s.value) for s in context)
                    for context in read_contexts(marks[mark])
                )
        self.nodes = {named(name): marks for name, marks in self.nodes.items()}
        self.edges = {(named(a), arrow, named(b)): m for (a, arrow, b), m in self.edges.items()}
        self.places[new] = self.places.pop(old)
        self._put(new, self.places[new])
        return new

    def picture(self) -> tuple[str, list[Shape]]:
        """The SVG, and what each of its groups stands for."""
        graph = self._graph()
        shown = Diagram(graph)
        if diagram := self.diagram:
            shown.latent = diagram.latent
            shown.selected = diagram.selected.union(diagram.populations)
            shown.recorded, shown.absent = diagram.recorded, diagram.absent
        drawing = labelled(shown, Placement({name: self._box(name) for name in self.nodes}))
        corners = [0j, _CANVAS]
        if self.nodes:
            corners += [drawing.corner - _MARGIN, drawing.corner + drawing.size + _MARGIN]
        corner, size = frame(corners)
        edges = [(a.tail, "<->" if a.bidirected else "->", a.head) for a in drawing.arrows]
        shapes = [Shape(label=" ".join(edge), names=[*edge], marks=[]) for edge in edges]
        for name in drawing.boxes:
            marks = self.nodes[name]
            shapes.append(Shape(label=name + spell_marks(marks), names=[name], marks=[*marks]))
        return svg(drawing._replace(corner=corner, size=size), shown, "", "The diagram"), shapes

    def _require(self, *names: str) -> None:
        """The text may have changed since the picture was drawn."""
        if gone := [name for name in names if name not in self.nodes]:
            raise InputError(f"the diagram no longer has the node {gone[0]!r}.")

    def _graph(self) -> Graph:
        """A population is one node here, as it is in the text."""
        ends = ([(a, b) for a, arrow, b in self.edges if arrow == kind] for kind in ("->", "<->"))
        return Graph.of(self.nodes, *ends)

    def _box(self, name: str) -> Box:
        return Box(self.places[name], reach(name))

    def _put(self, name: str, wanted: complex) -> None:
        """At the nearest spot where it touches no other node."""
        self.places.pop(name, None)
        others = [Box(at, reach(other) + reach(name)) for other, at in self.places.items()]
        self.places[name] = next(
            spot
            for spot in _around(wanted)
            if all(box.distance(spot) >= RADIUS + 12 for box in others)
        )


class TooLargeToDraw(InputError):
    """The diagram is fine, but nobody could edit it by its picture."""

    def __str__(self) -> str:
        return "This diagram is too large to draw here. Edit it as text."


def _snapped(point: complex) -> complex:
    """On a grid, nodes are easy to line up."""
    return _GRID * complex(round(point.real / _GRID), round(point.imag / _GRID))


def _around(centre: complex) -> Iterator[complex]:
    """The centre, and then eight spots on each of ever wider squares."""
    yield centre
    for radius in count(7 * _GRID, 7 * _GRID):
        yield from (
            centre + radius * way for way in (1, -1, -1j, 1j, 1 - 1j, -1 - 1j, 1 + 1j, 1j - 1)
        )


def _laid_out(graph: Graph, diagram: Diagram) -> dict[str, complex]:
    """The places of docalc's own pictures, centred, and spread out if the canvas has room."""
    placement = place(graph, diagram.positions)
    if placement is None:
        raise TooLargeToDraw
    corner, size = frame([box.centre for box in placement.boxes.values()])
    room = _CANVAS - complex(110, 110)
    scale = max(1, min(1.5, room.real / (size.real or 1), room.imag / (size.imag or 1)))
    middle = corner + size / 2
    return {
        n: _snapped(_CANVAS / 2 + scale * (b.centre - middle)) for n, b in placement.boxes.items()
    }


def read_places(text: str) -> dict[str, complex]:
    """They come from a link. Spoilt ones cost only the arrangement, so they are left out."""
    try:
        places = {name: complex(x, y) for name, (x, y) in json.loads(text).items()}
        return {name: at for name, at in places.items() if abs(at) < _FARTHEST}
    except (ValueError, TypeError, AttributeError, OverflowError, RecursionError):
        return {}
