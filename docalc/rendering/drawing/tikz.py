"""Drawings as TikZ, with the same geometry as in SVG."""

from __future__ import annotations

from docalc.language.tex_escapes import escape
from docalc.rendering.blocks import Picture
from docalc.rendering.drawing.highlights import COLOURS, is_square, of_picture
from docalc.rendering.drawing.labels import labelled
from docalc.rendering.drawing.layout import RADIUS, place
from docalc.rendering.tex import TeX
from docalc.rendering.tex_widths import points
from docalc_rules.symbols import Symbol

_MOST_NODES = 150  # Beyond this, no name could be read on one page.
_TALLEST = 560  # Points.
_FILLS = ("blue!20", "orange!35", "green!25", "violet!20")


def figure(picture: Picture, tex: TeX) -> str:
    diagram = picture.diagram
    small = diagram.graph.nodes.bit_count() <= _MOST_NODES
    placement = place(diagram.graph, diagram.positions) if small else None
    if placement is None:
        return ""
    drawing = labelled(diagram, placement)
    highlights = of_picture(drawing, picture)
    scale = min(0.72, 0.97 * tex.width / drawing.size.real, _TALLEST / drawing.size.imag)

    def xy(point: complex) -> str:
        point = (point - drawing.corner) * scale
        return f"({point.real:.1f},{point.imag:.1f})"

    lines = [
        r"\nopagebreak\medskip{\centering",  # The center environment invites a page break.
        r"\begin{tikzpicture}[x=1pt, y=-1pt]",
        rf"\useasboundingbox (0,0) rectangle {xy(drawing.corner + drawing.size)};",
    ]
    for arrow, letter in zip(drawing.arrows, highlights, strict=False):
        ink = "red!75!black, thick" if letter == "s" else "black"
        line = "".join(
            f" .. controls {xy(b)} and {xy(c)} .. {xy(d)}" for _, b, c, d in arrow.curves
        )
        heads = " ".join(" -- ".join([*map(xy, head), "cycle"]) for head in arrow.heads)
        stroke = f"{ink}, dashed" if arrow.bidirected else ink
        lines.append(rf"\draw[{stroke}] {xy(arrow.curves[0][0])}{line};")
        lines.append(rf"\fill[{ink}] {heads};")
    for (name, box), letter in zip(
        drawing.boxes.items(), highlights[len(drawing.arrows) :], strict=True
    ):
        half = complex(box.reach + RADIUS, RADIUS)
        options = [f"fill={'white' if letter == '-' else _FILLS[int(letter)]}"]
        if name in diagram.latent:
            options.append("densely dotted")
        if not is_square(name, diagram):
            options.append(f"rounded corners={RADIUS * scale - 0.1:.1f}pt")
        label = tex.symbol(Symbol(name), False)
        size = scale * min(1 / 0.72, (2 * half.real - 4) / max(points(label), 1))
        corners = f"{xy(box.centre - half)} rectangle {xy(box.centre + half)}"
        lines.append(rf"\draw[{', '.join(options)}] {corners};")
        lines.append(rf"\node[scale={size:.2f}] at {xy(box.centre)} {{${label}$}};")
    for note in drawing.labels.values():
        lines.append(
            rf"\node[scale={1.1 * scale:.2f}] at {xy(note.centre)} {{{escape(note.text)}}};"
        )
    key = [
        rf"\tikz\draw[fill={_FILLS[i % COLOURS]}] circle (3pt);~{escape(label)}"
        for i, (label, _) in enumerate(picture.groups)
    ]
    below = [text for text in (escape(picture.caption), r"\quad ".join(key)) if text]
    return "\n".join(
        [*lines, r"\end{tikzpicture}", *(rf"\par\small {t}" for t in below), r"\par}\medskip"]
    )
