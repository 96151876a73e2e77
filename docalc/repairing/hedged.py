"""The cheapest repairs of one effect, as the cheapest changes that break all its hedges.

That is NP-hard (Akbari, Etesami and Kiyavash 2022).
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from docalc.evidence.hedges import generous_run
from docalc.evidence.skeletons import skeleton, small_branch
from docalc.identification.algorithm import IdRun, narrow, run_id
from docalc.repairing.changes import NOTHING, Change, Costs, Repairs, optimum, unconfounded
from docalc.repairing.hitting import Items, ObstacleFinder, cheapest_hitting_set
from docalc_rules.expressions import Term
from docalc_rules.graph import Graph, Nodes, members
from docalc_search.masks import as_mask, union


def hedged_repairs(
    graph: Graph,
    query: Term,
    data: Sequence[Term],
    costs: Costs,
    budget: int,
    barred: Iterable[str],
) -> Repairs:
    """Each data term is taken for the joint of all the measured nodes that it does not act on.

    No experiment acts on the `barred` nodes.
    """
    run = generous_run(graph, query, data)
    graph = run.graph
    if run.identifiable:
        return NOTHING
    above = graph.ancestors(run.goal.nodes)
    edges = [edge for edge in graph.bidirected() if not graph.mask(edge) & ~above]
    lost = _lost_districts(run)
    # Acting inside a district would hide the very factor that is missing.
    nodes = [(name,) for name in graph.named(above & ~graph.mask(barred) & ~union(lost))]

    def rule_out(allowed: list[Change], prices: list[int]) -> Items | None:
        return cheapest_hitting_set(prices, _confounding(run, allowed), budget)

    def act_on(allowed: list[Change], prices: list[int]) -> Items | None:
        return cheapest_hitting_set(prices, _hedging(run, lost, allowed), budget)

    return Repairs(optimum(edges, costs, rule_out), optimum(nodes, costs, act_on))


def _confounding(run: IdRun, edges: list[Change]) -> ObstacleFinder:
    """Finds the edges of a hedge that is left once some `edges` are ruled out.

    ID runs afresh, as an edge less can let rule 2 move more observations.
    """
    graph = run.graph
    items = {tuple(members(graph.mask(edge))): item for item, edge in enumerate(edges)}

    def obstacle(chosen: Items) -> Items | None:
        again = run_id(
            unconfounded(graph, (edges[item] for item in chosen)), run.goal, run.experiments
        )
        if again.identifiable:
            return None
        needed = skeleton(again, (hedge.outer for hedge in again.hedges)).bidirected()
        return frozenset(items[edge] for edge in needed if edge in items)

    return obstacle


def _lost_districts(run: IdRun) -> list[Nodes]:
    """The c-components whose factors no experiment at hand gives."""
    graph = run.graph
    return [
        district
        for district in graph.districts(run.relevant)
        if all(
            district & acted or narrow(graph, district, graph.nodes & ~acted)[-1] != district
            for acted in run.experiments
        )
    ]


def _hedging(run: IdRun, lost: list[Nodes], nodes: list[Change]) -> ObstacleFinder:
    """Finds the nodes of a hedge that is left once some `nodes` are acted on."""
    graph = run.graph
    numbers = [graph.index[name] for (name,) in nodes]
    items = {v: item for item, v in enumerate(numbers)}

    def obstacle(chosen: Items) -> Items | None:
        left = graph.nodes & ~as_mask(numbers[item] for item in chosen)
        for district in lost:
            if (outer := narrow(graph, district, left)[-1]) != district:
                branch = small_branch(graph, district, outer, run.goal.x)
                return frozenset(items[v] for v in branch.child if v in items)
        return None

    return obstacle
