"""A run of ID, told in the terms of Tian and Shpitser (2009)."""

from __future__ import annotations

from docalc.identification.algorithm import Run
from docalc.identification.formulas import c_factor
from docalc.rendering.blocks import Block, Equation, Inline, NodeSet, Paragraph
from docalc_rules.graph import Graph, Nodes
from docalc_search.naming import Naming


def explain(run: Run) -> list[Block]:
    graph, reduced, term = run.graph, run.reduced, Naming.of(run.graph).term
    said: list[list[Inline] | Block] = []
    if moved := run.goal.w & ~reduced.w:
        said.append(["Lemma 4: rule 2 turns ", _set(graph, moved), " into actions, which gives "])
        said[-1] += [term(reduced), "."]  # type: ignore[operator]
    if reduced.w:
        joint = reduced._replace(y=reduced.y | reduced.w, w=0)
        said.append(["Lemma 5: that is identifiable exactly when ", term(joint), " is."])
    said.append(
        ["The ancestors of ", _set(graph, reduced.y | reduced.w), " in the graph without the "]
        + ["actions are D = ", _set(graph, run.relevant), "."]
    )
    said.append(
        ["The c-components of D are ", *_sets(graph, graph.districts(run.relevant)), ". By "]
        + ["Lemmas 2 and 3 the effect is the product of their c-factors, summed over "]
        + [_set(graph, run.relevant & ~(reduced.y | reduced.w)), "."]
    )
    for factor in run.factors:
        said.append(["Find Q", _set(graph, factor.district), "."])
        for end in range(2, len(factor.chain) + 1):
            chain = factor.chain[:end]
            said.append(_step(graph, chain, factor.experiment))
            said.append(Equation(*c_factor(graph, factor._replace(chain=chain))))
    for inner, outer, experiment in run.hedges:
        said.append(["Find Q", _set(graph, inner), "."])
        said.append(
            ["Identify narrows", *_under(graph, experiment), " to the c-component T = "]
            + [_set(graph, outer), ". All of T are ancestors of ", _set(graph, inner)]
            + [", so A = T and it fails (Figure 2)."]
        )
    if run.failed and not run.hedges:
        said.append(["Every experiment acts on a part of ", _set(graph, run.failed), "."])
    return [Paragraph(item) if isinstance(item, list) else item for item in said]


def _step(graph: Graph, chain: tuple[Nodes, ...], experiment: Nodes) -> list[Inline]:
    whole, part = _set(graph, chain[-2]), _set(graph, chain[-1])
    if len(chain) == 2:
        return ["Lemma 1: ", part, " is a c-component of ", whole, *_under(graph, experiment), "."]
    if len(chain) % 2:
        return ["Lemma 3: A = ", part, " holds its own ancestors in ", whole, "; sum out the rest."]
    return ["Lemma 2: ", part, " is a c-component of A = ", whole, "."]


def _under(graph: Graph, experiment: Nodes) -> list[Inline]:
    return [" in the experiment on ", _set(graph, experiment)] if experiment else []


def _set(graph: Graph, nodes: Nodes) -> NodeSet:
    return NodeSet(graph.named(nodes))


def _sets(graph: Graph, sets: list[Nodes]) -> list[Inline]:
    return [item for nodes in sets for item in (", ", _set(graph, nodes))][1:]
