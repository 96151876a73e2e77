"""What `derive` shows and logs of a "not identifiable": the hedges, and the two models."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from docalc.commands.models import (
    at_states,
    if_readable,
    legend,
    policy_tables,
    table_of,
    told_apart,
)
from docalc.evidence.circuits import ParityModels, parity_models
from docalc.evidence.hedges import generous_run, small_hedges
from docalc.evidence.parity import FAIR, RARE, Bit, Bits
from docalc.identification.algorithm import IdRun
from docalc.language.diagram import Diagram
from docalc.language.problem import Problem
from docalc.models.discrete import Model
from docalc.models.pairs import TwoModels
from docalc.rendering import prose
from docalc.rendering.blocks import Block, Heading, Inline, NodeSet, Paragraph, Picture, Table
from docalc_rules.expressions import Term
from docalc_rules.graph import Nodes
from docalc_rules.surgery import without_edges
from docalc_rules.symbols import Symbol

TABLE_NODES = 12  # Models of more observed variables are shown as equations only.


def find_evidence(problem: Problem) -> Evidence | None:
    """The hedges of an effect. They must not need an edge that some context switches off."""
    premises, effect = problem.premises, problem.effect
    if not effect or premises.assumptions:
        return None
    graph = (
        without_edges(premises.graph, list(premises.absent)) if premises.absent else problem.graph
    )
    run = generous_run(graph, effect, problem.data)
    has_parity = not (premises.values or premises.absent)  # Parity models heed no such marks.
    return None if run.identifiable else Evidence(run, effect, has_parity)


def present_two_models(problem: Problem, found: TwoModels) -> list[Block]:
    """The query's two values, and each table once unless the models differ in it."""
    first, second, observed = found.first, found.second, problem.diagram.graph.index
    pairs = list(zip(first.nodes, second.nodes, strict=True))
    changed = [one.name for one, other in pairs if one.chances() != other.chances()]
    one, other = told_apart(*found.values)
    parts: list[Inline] = ["The two models below give the same data. But", *at_states(found.at)]
    parts += [
        ", " if found.at else " ",
        problem.query,
        f" is {one} in model 1 and {other} in model 2.",
    ]
    parts += [f" They differ only in the {prose.plural(len(changed), 'table')} of "]
    parts += [*prose.listed(map(Symbol, changed)), ".", legend(first, observed, [problem.query])]
    if not first.states().keys() >= set(problem.graph.named(problem.graph.nodes)):
        parts.append(" The other variables play no part.")
    states = first.states()
    tables = [table_of(pair if pair[0].name in changed else pair[:1], states) for pair in pairs]
    return [Heading("Two models"), Paragraph(parts), *if_readable(tables), *policy_tables(first)]


class Evidence:
    """Small hedges for a failed run of ID and, if nothing is declared, their two parity models."""

    def __init__(self, run: IdRun, query: Term, has_parity: bool = True) -> None:
        self.run, self.query = run, query
        self._skeleton, self._has_parity = small_hedges(run), has_parity

    @cached_property
    def parity_models(self) -> ParityModels | None:
        return parity_models(self.run, self._skeleton) if self._has_parity else None

    @property
    def hedges(self) -> list[tuple[list[str], list[str]]]:
        """The inner nodes of each hedge, and all its nodes."""
        named, inner = self.run.graph.named, self._skeleton.inner
        outers = dict.fromkeys(inner | branch.nodes for branch in self._skeleton.branches)
        return [(named(inner), named(outer)) for outer in outers]

    def countermodels(self) -> tuple[Model, Model] | None:
        """The two models as tables, if they have at most `TABLE_NODES` observed variables."""
        found = self.parity_models
        return found.models() if found and len(found.observed) <= TABLE_NODES else None

    def to_dict(self) -> dict[str, Any]:
        fields: dict[str, Any] = {"hedges": [{"inner": c, "outer": t} for c, t in self.hedges]}
        if models := self.countermodels():
            fields["counterexample"] = {"models": [model.to_list() for model in models]}
        return fields

    def present(self, diagram: Diagram) -> list[Block]:
        """Each hedge, in words and drawn. `diagram` lends the picture its positions."""
        run, skeleton = self.run, self._skeleton
        graph, inner = run.graph, NodeSet(run.graph.named(skeleton.inner))
        blocks: list[Block] = [*self._reduction()]
        if any(acted & run.failed for acted in run.experiments):
            some = "Some data act" if skeleton.branches else "All the data act"
            tail = ", and so say nothing of how those arise together, which the query depends on."
            blocks.append(Paragraph([f"{some} on a variable of ", inner, tail]))
        drawn = Diagram(graph, positions=diagram.positions)
        for branch in {branch.nodes: branch for branch in skeleton.branches}.values():
            whole = skeleton.inner | branch.nodes
            blocks.append(Paragraph(self._sentence(whole)))
            groups = [("inner", inner.names), ("outer", graph.named(branch.nodes))]
            directed, bidirected = (
                [(graph.names[a], graph.names[b]) for a, b in edges]
                for edges in (
                    branch.child.items(),
                    map(sorted, [*skeleton.tree, *branch.sibling.items()]),
                )
            )
            blocks.append(Picture(drawn, "The hedge", groups, directed, bidirected))
        return blocks

    def _reduction(self) -> list[Block]:
        if not self.run.reduced.w:
            return []
        kept = NodeSet(self.run.graph.named(self.run.reduced.w))
        tail = " into actions, so the query is identifiable only if their joint effect with the "
        return [Paragraph(["Rule 2 cannot turn the observations ", kept, tail + "outcomes is."])]

    def _sentence(self, whole: Nodes) -> list[Inline]:
        named, run = self.run.graph.named, self.run
        inner, actions = NodeSet(named(self._skeleton.inner)), NodeSet(named(whole & run.goal.x))
        parts: list[Inline] = ["There is a hedge: ", inner, " inside ", NodeSet(named(whole))]
        parts += [". Hidden common causes join these variables, and all lead into ", inner]
        parts += [", which the query depends on. So what acting on ", actions, " does there "]
        parts += ["cannot be told from confounding"]
        if run.experiments != (0,):
            parts += [" by any data that leave these variables alone"]
        return [*parts, "."]

    def present_models(self) -> list[Block]:
        """The structural equations of the two models, and the query's value in each."""
        found = self.parity_models
        if found is None:
            return []
        labels = _labels(found.first)
        rows = []
        for label, *both in zip(labels, found.first, found.second, strict=True):
            if both[0].node in found.observed:
                first, second = (_equation(bit, labels) for bit in both)
                rows.append([label, first, "the same" if first == second else second])
        coins = [bit.node for bit in found.first if bit.node not in found.observed]
        legend = [f"Sums are modulo 2. Each flip is 1 with chance {RARE}, each coin with {FAIR}."]
        if coins:
            span = f"{coins[0]} to {coins[-1]}" if len(coins) > 3 else ", ".join(coins)
            legend.append(f"Each hidden cause ({span}) is a coin that two variables share.")
        if len(rows) > len(found.observed):
            legend.append("A variable with numbered parts has a bit for each.")
        if len(found.observed) < self.run.graph.nodes.bit_count():
            legend.append("The other variables play no part.")
        zero = Term(*(frozenset(Symbol(s.name, 0, "0") for s in part) for part in self.query))
        one, other = found.chances()
        claim: list[Inline] = ["Both give the same data, but ", zero, f" is {one} in model 1"]
        return [
            Heading("Two models"),
            Table(["Variable", "Model 1", "Model 2"], rows),
            Paragraph([" ".join(legend)]),
            Paragraph([*claim, f" and {other} in model 2."]),
        ]


def _labels(model: Bits) -> list[str]:
    sizes, seen = Counter(bit.node for bit in model), Counter[str]()
    labels = []
    for node in (bit.node for bit in model):
        seen[node] += 1
        labels.append(f"{Symbol(node)}[{seen[node]}]" if sizes[node] > 1 else str(Symbol(node)))
    return labels


def _equation(bit: Bit, labels: Sequence[str]) -> str:
    noise = {RARE: ["flip()"], FAIR: ["coin()"]}.get(bit.flip, [])
    return " + ".join([*(labels[cause] for cause in bit.inputs), *noise])
