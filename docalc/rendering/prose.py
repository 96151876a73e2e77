"""Phrases that many results need: lists, counts and the definitions under a formula."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from docalc.language.diagram import Diagram
from docalc.language.marks import spell_marks
from docalc.rendering.blocks import Block, Equation, Inline, Paragraph, Shown
from docalc_rules.separation import Path
from docalc_rules.symbols import Symbol

PAPER = (
    "Tian and Shpitser (2009)"  # The source of the theorems and lemmas that are cited by number.
)


def joined(phrases: Iterable[Iterable[Inline]], between: str = " ") -> list[Inline]:
    """The parts of all the phrases, with `between` after each but the last."""
    return [part for phrase in phrases for part in (between, *phrase)][1:]


def listed(items: Iterable[Inline], last: str = " and ") -> list[Inline]:
    """The parts of "A, B and C". `last` stands before the last item."""
    parts = joined(([item] for item in items), ", ")
    if len(parts) > 1:
        parts[-2] = last
    return parts


def plural(count: int, noun: str) -> str:
    """The noun as it goes with `count`."""
    return noun if count == 1 else f"{noun}s"


def counted(count: int, noun: str) -> str:
    """Such as "1 step" or "1,200 steps"."""
    return f"{count:,} {plural(count, noun)}"


def where(entries: Iterable[tuple[Shown, Shown]]) -> list[Block]:
    """The word "where" and an equation for each entry, or nothing if there are none."""
    equations = [Equation(left, right) for left, right in entries]
    return [Paragraph(["where"]), *equations] if equations else []


def assumed(assumptions: Sequence[Inline]) -> list[Block]:
    """The sentence that states the assumptions, or nothing if there are none."""
    words = ["It is assumed of every unit that ", *listed(assumptions), "."]
    return [Paragraph(words)] if assumptions else []


def as_binary(nodes: Iterable[str]) -> str:
    """What to add to a graph so that these nodes are binary."""
    return "; ".join(f"{Symbol(name)} [binary]" for name in nodes)


def statements(diagram: Diagram) -> list[Inline]:
    """A graph as it would be typed, with its edges as paths, which each format typesets."""
    edges = diagram.edges()
    on_edges = {name for one, _, other in edges for name in (one, other)}
    nodes: list[list[Inline]] = [
        [Symbol(name), spell_marks(marks)]
        for name, marks in diagram.marks().items()
        if marks or name not in on_edges
    ]
    arrows: list[list[Inline]] = [
        [Path((one, other), (arrow,)), spell_marks(diagram.edge_marks(one, arrow, other))]
        for one, arrow, other in edges
    ]
    return joined(nodes + arrows, "; ")


def kernel_checked(steps: int) -> str:
    """The sentence that ends a derivation."""
    return f"The kernel checked {'the step' if steps == 1 else f'all {steps} steps'}."
