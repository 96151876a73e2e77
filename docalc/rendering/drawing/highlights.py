"""How each edge and node of a picture is highlighted, coded as one letter each, edges first.

An edge is `c` (cut) or `s` (stressed); a node has the number of its colour; `-` is neither.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

from docalc.language.diagram import Diagram
from docalc.rendering.blocks import Picture
from docalc.rendering.drawing.routing import Arrow, Drawing
from docalc_rules.graph import Edge
from docalc_rules.separation import Path, Separation

COLOURS = 4


def is_square(name: str, diagram: Diagram) -> bool:
    """Square nodes say which units are seen: selection, indicators, and populations' markers."""
    indicators = (indicator.name for indicator in diagram.recorded.values())
    return name in diagram.selected or name in diagram.markers or name in indicators


def of_picture(drawing: Drawing, picture: Picture) -> str:
    """Where groups overlap, the smaller one shows."""
    stressed = _edges(picture.directed, picture.bidirected)
    edges = "".join("s" if _ends(arrow) in stressed else "-" for arrow in drawing.arrows)
    return edges + _coloured(drawing, [names for _, names in picture.groups])


def of_step(drawing: Drawing, needs: Separation, path: Path | None, absent: Iterable[Edge]) -> str:
    """The colours are those of Y, Z, the observations W and the actions X."""
    links = list(zip(path.nodes, path.edges, path.nodes[1:], strict=False)) if path else []
    directed = [(a, b) if edge == "->" else (b, a) for a, edge, b in links if edge != "<->"]
    stressed = _edges(directed, [(a, b) for a, edge, b in links if edge == "<->"])
    off = _edges(absent, ())
    edges = (
        "c" if _is_cut(a, needs) or _ends(a) in off else "s" if _ends(a) in stressed else "-"
        for a in drawing.arrows
    )
    return "".join(edges) + _coloured(drawing, roles(needs))


def roles(needs: Separation) -> list[frozenset[str]]:
    return [needs.y, needs.z, needs.given - needs.cut_into, needs.given & needs.cut_into]


def _ends(arrow: Arrow) -> tuple[str, str, bool]:
    return arrow.tail, arrow.head, arrow.bidirected


def _is_cut(arrow: Arrow, needs: Separation) -> bool:
    at_tail = needs.cut_into if arrow.bidirected else needs.cut_out_of
    return arrow.head in needs.cut_into or arrow.tail in at_tail


def _edges(directed: Iterable[Edge], bidirected: Iterable[Edge]) -> set[tuple[str, str, bool]]:
    both_ways = {(*ends, True) for a, b in bidirected for ends in ((a, b), (b, a))}
    return both_ways | {(a, b, False) for a, b in directed}


def _coloured(drawing: Drawing, groups: Sequence[Collection[str]]) -> str:
    by_size = sorted(enumerate(groups), key=lambda entry: -len(entry[1]))
    colours = {name: str(i % COLOURS) for i, names in by_size for name in names}
    return "".join(colours.get(name, "-") for name in drawing.boxes)
