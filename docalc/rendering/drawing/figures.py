"""The pictures of one HTML page. A drawing is laid out once, and a big one is sent once."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from docalc.language.diagram import Diagram
from docalc.rendering.blocks import Block, Chain, Line, Picture
from docalc.rendering.drawing import highlights
from docalc.rendering.drawing.labels import labelled
from docalc.rendering.drawing.layout import Placement, place
from docalc.rendering.drawing.routing import Drawing
from docalc.rendering.drawing.svg import svg, too_large
from docalc.rendering.markup import text
from docalc_rules.graph import Graph
from docalc_rules.separation import Separation

_MOST_COPIED = 60  # Nodes and edges, of a drawing that may stand beside each step,
_MOST_IN_COPIES = 1500  # and of all those copies together.
_LARGEST_BESIDE = 520  # Pixels, corner to corner. A larger drawing would shrink past reading.
_MOST_NODES = 200  # In a larger graph nobody could find the cut edges, or any given node.
_ROLES = ("outcome", "changed", "observed", "acted on")


class _Sheet(NamedTuple):
    number: int
    diagram: Diagram
    placement: Placement
    drawing: Drawing


class Figures:
    def __init__(self, blocks: Sequence[Block]) -> None:
        pictures = [b for b in blocks if isinstance(b, Picture) and _is_worth_drawing(b)]
        self._diagrams = [picture.diagram for picture in pictures]
        self._visible = [picture.diagram for picture in pictures if not picture.hidden]
        lines = (line for b in blocks if isinstance(b, Chain) for line in b.lines)
        singles = (single for line in lines for single in [line, *line.folded])
        self._cuts = sum(isinstance(single.needs, Separation) for single in singles)
        self._sheets: dict[Graph, _Sheet | None] = {}
        self._sent: set[int] = set()
        self.scripted = False
        for diagram in self._diagrams:
            self._sheet(diagram)

    def picture(self, picture: Picture) -> str:
        if picture.hidden:
            return ""
        sheet = self._sheet(picture.diagram) if _is_worth_drawing(picture) else None
        if sheet is None:
            return f'<p class="note">{too_large(picture.diagram)}</p>'
        drawn = svg(
            sheet.drawing,
            picture.diagram,
            highlights.of_picture(sheet.drawing, picture),
            picture.caption or "The causal diagram",
            f'data-sheet="{sheet.number}"',
        )
        key = [
            _key(i % highlights.COLOURS, text(label)) for i, (label, _) in enumerate(picture.groups)
        ]
        caption = " ".join(filter(None, [text(picture.caption), *key]))
        return f"<figure>{drawn}{caption and f'<figcaption>{caption}</figcaption>'}</figure>"

    def cut_graph(self, graph: Graph, line: Line) -> str:
        """The graph of a step's side condition: a copy if that is small, else made on demand."""
        if not isinstance(line.needs, Separation) or graph.nodes.bit_count() > _MOST_NODES:
            return ""
        sheet = self._sheet(Diagram(graph))
        if sheet is None:
            return ""
        number, diagram, drawing = sheet.number, sheet.diagram, sheet.drawing
        letters = highlights.of_step(drawing, line.needs, line.open_path, line.absent)
        roles = zip(_ROLES, highlights.roles(line.needs), strict=True)
        key = " ".join(_key(i, role) for i, (role, names) in enumerate(roles) if names)
        caption, label = f"<figcaption>{key}</figcaption>", "The graph with the cut edges faded"
        small = len(letters) <= min(_MOST_COPIED, _MOST_IN_COPIES / self._cuts)
        if small or (line.open_path and self._cuts * len(letters) <= 4 * _MOST_IN_COPIES):
            drawn = svg(drawing, diagram, letters, label)
            side = "beside" if abs(drawing.size) <= _LARGEST_BESIDE else "below"
            return f'<figure class="{side}">{drawn}{caption}</figure>'
        original = ""
        if number not in self._sent and not any(diagram is d for d in self._visible):
            self._sent.add(number)
            drawn = svg(drawing, diagram, "", label, f'data-sheet="{number}"')
            original = f"<div hidden>{drawn}</div>"
        self.scripted = True
        return (
            f'{original}<details class="below" data-of="{number}" data-marks="{letters}">'
            f"<summary>Cut graph</summary><figure>{caption}</figure></details>"
        )

    def _shows(self, diagram: Diagram) -> bool:
        return any(diagram is other for other in self._diagrams)

    def _sheet(self, diagram: Diagram) -> _Sheet | None:
        if diagram.graph not in self._sheets:
            self._sheets[diagram.graph] = self._laid_out(diagram)
        return self._sheets[diagram.graph]

    def _laid_out(self, diagram: Diagram) -> _Sheet | None:
        """A graph whose nodes are all in one of the page's pictures leaves them where they are."""
        graph = diagram.graph
        names = set(graph.named(graph.nodes))
        shown = self._shows(diagram)
        for sheet in filter(None, self._sheets.values()):
            boxes, known = sheet.placement.boxes, sheet.diagram.graph
            same_edges = (known.parents, known.siblings) == (graph.parents, graph.siblings)
            if names == boxes.keys() and known.names == graph.names and same_edges:
                return sheet
            if not shown and names <= boxes.keys():
                placement: Placement | None = sheet.placement
                break
        else:
            placement = place(graph, diagram.positions)
        if placement is None:
            return None
        return _Sheet(len(self._sheets), diagram, placement, labelled(diagram, placement))


def _is_worth_drawing(picture: Picture) -> bool:
    return bool(picture.groups) or picture.diagram.graph.nodes.bit_count() <= _MOST_NODES


def _key(colour: int, label: str) -> str:
    return f'<span class="key" data-m="{colour}">{label}</span>'
