"""Turn a kernel proof into the chains that a reader sees."""

from __future__ import annotations

from docalc.rendering.blocks import Block, Chain, Line, Style
from docalc_rules.checker import Proof
from docalc_rules.docalculus import RULES, side_condition
from docalc_rules.expressions import Term
from docalc_rules.graph import Graph


def present_proof(graph: Graph, proof: Proof, style: Style) -> list[Block]:
    """The lemmas, numbered, and then the theorem."""
    blocks: list[Block] = []
    for number, lemma in enumerate(proof, 1):
        lines = []
        for step, formula in zip(lemma.steps, lemma.lines(), strict=True):
            needs = None
            if step.rule in RULES and type(step.before) is Term and type(step.after) is Term:
                needs = side_condition(graph, step.rule, step.before, step.after)
            lines.append(Line(formula, step.rule, step, needs))
        blocks.append(Chain(graph, lemma.left, lines, f"Lemma {number}" * (number < len(proof))))
    return blocks
