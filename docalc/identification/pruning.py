"""Leave out the variables that identification does not need. Tikka and Karvanen (2018)."""

from __future__ import annotations

from collections.abc import Sequence

from docalc.identification.algorithm import run_id
from docalc_rules.graph import Graph, Nodes
from docalc_search.loop import Clock
from docalc_search.plans import Goal
from docalc_search.projection import project


def prune(
    graph: Graph, goal: Goal, experiments: Sequence[Nodes], order: list[int], clock: Clock
) -> Graph:
    """Project out each node of `order` in turn, unless the goal would cease to be identifiable.

    Most nodes can go, so they are tried in blocks that double after a success.
    """
    done, size = 0, max(1, len(order) // 4)
    while done < len(order):
        clock.check()
        block = sum(1 << v for v in order[done : done + size])
        smaller = project(graph, ~block)
        if run_id(smaller, goal, experiments).identifiable:
            graph, done, size = smaller, done + size, 2 * size
        elif size == 1:
            done += 1
        else:
            size //= 2
    return graph
