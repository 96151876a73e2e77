"""Repairs for the queries and the data that hedges do not cover: the solver tries each one."""

from __future__ import annotations

from collections.abc import Callable
from heapq import heappop, heappush

from docalc.identification.solution import Solution, Solver
from docalc.language.problem import Problem
from docalc.language.verdicts import IDENTIFIABLE, UNKNOWN
from docalc.repairing.changes import (
    Change,
    Costs,
    Optimum,
    Repairs,
    experimented,
    optimum,
    ruled_out,
)
from docalc.repairing.hitting import Items, NoOptimum, cheapest_hitting_set
from docalc_rules.rewriting import mentioned


def try_repairs(
    problem: Problem, costs: Costs, budget: int, from_joints: Repairs | None, solve: Solver
) -> Repairs:
    """The cheapest repairs after which `solve` succeeds, within `budget` searches for each.

    `from_joints` are the repairs that would do if each data term were a whole joint distribution.
    """
    diagram, graph = problem.diagram, problem.graph
    asked = graph.mask(mentioned(problem.query))
    marks = graph.mask(diagram.selected.union(diagram.markers))
    nodes = [(name,) for name in graph.named(graph.ancestors(asked) & ~asked & ~marks)]

    def rule_out(allowed: list[Change], prices: list[int]) -> Items | None:
        # Ruling out more never hurts, so what is left in a failure is an obstacle.
        works = _trial(lambda edges: solve(ruled_out(problem, edges)), allowed, budget)
        everything = set(range(len(allowed)))
        return cheapest_hitting_set(
            prices, lambda chosen: None if works(chosen) else frozenset(everything - chosen), budget
        )

    def act_on(allowed: list[Change], prices: list[int]) -> Items | None:
        works = _trial(lambda acted: solve(experimented(problem, acted)), allowed, budget)
        return _cheapest_subset(prices, works)

    # What would not do even with whole joint distributions will not do with parts of them.
    hopeless = from_joints and from_joints.experiment == Optimum(None)
    return Repairs(
        optimum(graph.bidirected(), costs, rule_out),
        Optimum(None) if hopeless else optimum(nodes, costs, act_on),
    )


def _trial(
    solve_after: Callable[[list[Change]], Solution], allowed: list[Change], budget: int
) -> Callable[[Items], bool]:
    """A test of whether some of the `allowed` changes identify the query."""
    verdicts: dict[Items, str] = {}

    def works(chosen: Items) -> bool:
        if chosen not in verdicts and len(verdicts) < budget:
            verdicts[chosen] = solve_after([allowed[item] for item in sorted(chosen)]).verdict
        if verdicts.get(chosen, UNKNOWN) == UNKNOWN:
            raise NoOptimum
        return verdicts[chosen] == IDENTIFIABLE

    return works


def _cheapest_subset(prices: list[int], works: Callable[[Items], bool]) -> Items | None:
    """Acting on more can hurt, so subsets are tried in order, with the optimiser's ties."""
    waiting: list[tuple[int, int, tuple[int, ...]]] = [(0, 0, ())]
    while waiting:
        cost, size, items = heappop(waiting)
        if works(frozenset(items)):
            return frozenset(items)
        for item in range(items[-1] if items else len(prices)):
            heappush(waiting, (cost + prices[item], size + 1, (*items, item)))
    return None
