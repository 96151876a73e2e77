"""Drawings as SVG. They use no ids, so that any number can share a page."""

from __future__ import annotations

from docalc.language.diagram import Diagram
from docalc.rendering.drawing.highlights import is_square
from docalc.rendering.drawing.labels import labelled
from docalc.rendering.drawing.layout import RADIUS, Box, place
from docalc.rendering.drawing.routing import Arrow, Drawing
from docalc.rendering.markup import text

_OPENING = '<svg xmlns="http://www.w3.org/2000/svg" role="img"'


def image(diagram: Diagram) -> str:
    """Black on white, whatever the page around it."""
    placement = place(diagram.graph, diagram.positions)
    if placement is None:
        notice = too_large(diagram)
        return f'{_OPENING} width="520" height="24"><text y="16">{notice}</text></svg>'
    drawing = labelled(diagram, placement)
    return svg(drawing, diagram, "", "A causal diagram", 'style="color:#1b1f24;background:#fff"')


def too_large(diagram: Diagram) -> str:
    return f"This diagram of {diagram.graph.nodes.bit_count():,} nodes is too large to draw."


def svg(
    drawing: Drawing, diagram: Diagram, highlights: str, label: str, attributes: str = ""
) -> str:
    """Each edge and then each node is a group, whose `data-m` is its letter of `highlights`."""
    corner, size = drawing.corner, drawing.size
    shapes = [*map(_arrow, drawing.arrows), *(_node(*n, diagram) for n in drawing.boxes.items())]
    for number, small in drawing.labels.items():
        x, y = small.centre.real, small.centre.imag + 4
        shapes[number] += f'<text x="{x:.1f}" y="{y:.1f}" font-size="11">{text(small.text)}</text>'
    groups = (
        f"<g>{shape}</g>" if letter == "-" else f'<g data-m="{letter}">{shape}</g>'
        for shape, letter in zip(shapes, highlights or "-" * len(shapes), strict=True)
    )
    return (
        f'{_OPENING} aria-label="{text(label)}" viewBox="{_xy(corner)} {_xy(size)}" '
        f'width="{size.real:.0f}" height="{size.imag:.0f}" fill="currentColor" stroke-width="1.3" '
        f'font-family="Georgia,serif" font-size="15" '
        'font-style="italic" text-anchor="middle" '
        f"{attributes}>{''.join(groups)}</svg>"
    )


def _xy(point: complex) -> str:
    return f"{round(point.real, 1):g} {round(point.imag, 1):g}"


def _arrow(arrow: Arrow) -> str:
    line = "".join(f"C{' '.join(map(_xy, curve[1:]))}" for curve in arrow.curves)
    heads = "".join(f"M{' '.join(map(_xy, head))}z" for head in arrow.heads)
    dashes = ' stroke-dasharray="5 4"' if arrow.bidirected else ""
    return (
        f'<path d="M{_xy(arrow.curves[0][0])}{line}" fill="none" stroke="currentColor"{dashes}/>'
        f'<path d="{heads}"/>'
    )


def _node(name: str, box: Box, diagram: Diagram) -> str:
    """A latent node has a dotted outline; `is_square` says which have corners."""
    x, y, half = box.centre.real, box.centre.imag, box.reach + RADIUS
    # Whatever font the reader has, a long name stays inside its outline.
    fit = f' textLength="{2 * half - 16:.0f}" lengthAdjust="spacingAndGlyphs"'
    dots = ' stroke-dasharray="2 3"' if name in diagram.latent else ""
    words = text(name)
    for population, markers in diagram.populations.items():
        if name in markers:
            index = text(name.removeprefix(f"{population}_"))
            words = f'{text(population)}<tspan dy="3" font-size="11">{index}</tspan>'
    return (
        f'<rect x="{x - half:.1f}" y="{y - RADIUS:.1f}" width="{2 * half:.1f}" '
        f'height="{2 * RADIUS:g}" rx="{2 if is_square(name, diagram) else RADIUS:g}" fill="none" '
        f'stroke="currentColor"{dots}/>'
        f'<text x="{x:.1f}" y="{y + 5:.1f}"{fit if len(name) > 5 else ""}>{words}</text>'
    )
