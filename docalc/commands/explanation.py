"""A run of ID, told in the terms of Tian and Shpitser (2009)."""

from __future__ import annotations

from collections.abc import Iterator

from docalc.identification.algorithm import CFactor, IdRun
from docalc.identification.formulas import c_factor
from docalc.rendering import prose
from docalc.rendering.blocks import Block, Equation, Inline, NodeSet, Paragraph
from docalc_rules.graph import Graph, Nodes
from docalc_search.terms.naming import Naming
from docalc_search.terms.outlines import Goal


def explain(run: IdRun) -> Iterator[Block]:
    graph, reduced, term = run.graph, run.reduced, Naming.of(run.graph).term
    asked = reduced.y | reduced.w
    yield _say(f"The lemmas are those of {prose.PAPER}.")
    if reduced != run.goal:
        moved = _set(graph, run.goal.w & ~reduced.w)
        yield _say("Lemma 4: rule 2 turns ", moved, " into actions, giving ", term(reduced), ".")
    if reduced.w:
        joint = term(Goal(asked, reduced.x))
        yield _say("Lemma 5: the query is identifiable exactly when ", joint, " is.")
    relevant = _set(graph, run.relevant)
    yield _say(
        "Without the actions, the ancestors of ", _set(graph, asked), " are D = ", relevant, "."
    )
    districts = prose.listed((_set(graph, d) for d in graph.districts(run.relevant)), ", ")
    hidden = run.relevant & ~asked
    summed: list[Inline] = [", summed over ", _set(graph, hidden)] if hidden else []
    yield _say("The c-components of D: ", *districts, ".")
    yield _say("By Lemmas 2 and 3 the effect is the product of their c-factors Q", *summed, ".")
    for factor in run.factors:
        yield from _factor(graph, factor)
    for inner, outer, experiment in run.hedges:
        yield _say("Find Q[C] for C = ", _set(graph, inner), *_under(graph, experiment), ".")
        yield _say(
            "Lemmas 2 and 3 lead to the c-component T = ",
            _set(graph, outer),
            ". All of T are ancestors of C, so A = T and Identify fails (Figure 2).",
        )
    if run.failed and not run.hedges:
        yield _say("Every experiment acts on a part of ", _set(graph, run.failed), ".")


def _factor(graph: Graph, factor: CFactor) -> Iterator[Block]:
    district, experiment, chain = factor.district, factor.experiment, factor.chain
    yield _say("Find Q[C] for C = ", _set(graph, district), *_under(graph, experiment), ".")
    for end in range(2, len(chain) + 1):
        whole, part = _set(graph, chain[end - 2]), _set(graph, chain[end - 1])
        reason: list[Inline]
        if end % 2:
            reason = ["Lemma 3: A = ", part, " holds its own ancestors in T. So Q[A] is"]
        else:
            lemma = "Lemma 1" if end == 2 else "Lemma 2"
            reason = [f"{lemma}: T = ", part, " is a c-component of ", whole, ". So Q[T] is"]
        left, right = c_factor(graph, factor._replace(chain=chain[:end]))
        if left == right:
            yield _say(*reason, " ", left, ", which the data give.")
        else:
            yield from (_say(*reason), Equation(left, right))


def _say(*parts: Inline) -> Paragraph:
    return Paragraph(parts)


def _under(graph: Graph, experiment: Nodes) -> list[Inline]:
    return [", from the experiment on ", _set(graph, experiment)] if experiment else []


def _set(graph: Graph, nodes: Nodes) -> NodeSet:
    return NodeSet(graph.named(nodes))
