"""Guide 3: ID's plan for each goal, at any size."""

from __future__ import annotations

from collections.abc import Iterator

from docalc.identification.algorithm import run_id
from docalc.identification.peeling import Peeler
from docalc.identification.pruning import prune
from docalc_rules.graph import Graph, Nodes, members
from docalc_search.loop import Clock
from docalc_search.moves import plausible
from docalc_search.plans import Goal, Move, Plan, cheapest
from docalc_search.projection import project
from docalc_search.tasks import Task


def experiments_of(task: Task) -> tuple[Nodes, ...] | None:
    """The actions of each source, if all are joints of the other nodes: then ID is complete."""
    if task.pinned or any(y | x != task.graph.nodes for y, x, _ in task.sources):
        return None
    return tuple(source.x for source in task.sources)


class DistrictGuide:
    """With data that ID does not cover, a goal without a plan may still have a proof."""

    name = "districts"

    def __init__(self, task: Task, clock: Clock) -> None:
        self.task, self.clock = task, clock
        self.experiments = experiments_of(task)
        self.complete = self.experiments is not None
        self.budget = 10
        self.plans: dict[Goal, Plan | None] = {}
        measured = task.goal.nodes
        for source in task.sources:
            measured |= source.y | source.x
        self.peeler = Peeler(task, project(task.graph, measured), clock)

    def plan(self, goal: Goal) -> Plan | None:
        if goal not in self.plans:
            self.plans[goal] = self._plan(goal)
        return self.plans[goal]

    def _plan(self, goal: Goal) -> Plan | None:
        if plan := self.peeler.direct(goal) or self.peeler.adjust(goal):
            return plan
        if self.experiments is None:
            return self.peeler.solve(goal)
        if not run_id(self.task.graph, goal, self.experiments).identifiable:
            return None
        return cheapest(
            *(self._peeler(g).solve(goal) for g in self._pruned(goal, self.experiments))
        )

    def moves(self, goal: Goal) -> Iterator[Move]:
        return plausible(self.task.graph, goal, self.task.pinned, singles=0)

    def _pruned(self, goal: Goal, experiments: tuple[Nodes, ...]) -> Iterator[Graph]:
        needed = goal.nodes
        for acted in experiments:
            needed |= acted
        graph = project(self.task.graph, self.task.graph.ancestors(needed))
        order = members(graph.nodes & ~needed)
        yield prune(graph, goal, experiments, order, self.clock)
        yield prune(graph, goal, experiments, order[::-1], self.clock)

    def _peeler(self, graph: Graph) -> Peeler:
        sources = tuple(Goal(y & graph.nodes, x) for y, x, _ in self.task.sources)
        return Peeler(self.task._replace(graph=graph, sources=sources), graph, self.clock)


class OpenGuide(DistrictGuide):
    """For data that no complete method covers: try more moves, in the hope of goals with plans."""

    name = "open"

    def __init__(self, task: Task, clock: Clock) -> None:
        super().__init__(task, clock)
        self.budget = 20_000 // task.size

    def moves(self, goal: Goal) -> Iterator[Move]:
        return plausible(self.task.graph, goal, self.task.pinned, singles=4)
