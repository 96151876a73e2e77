"""Which method finds the outline, by the size of the task and the kind of its data.

Methods that a plain effect does not need are imported when they are.
The closure comes last, so a machine without decision diagrams answers less, but never otherwise.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from docalc.identification.algorithm import IdRun, run_id
from docalc.identification.districts import DistrictGuide, best_pruning, run_on
from docalc.identification.peeling import AtHand, Peeler
from docalc.identification.solution import Options
from docalc_rules.graph import Nodes
from docalc_rules.surgery import project
from docalc_search.guides import exact
from docalc_search.guides.recalling import ClosureGuide
from docalc_search.terms.loop import Clock, OutOfWork
from docalc_search.terms.outlines import Goal, Outline, Outliner, cheapest
from docalc_search.terms.searching import (
    Outcome,
    fits_dense_tables,
    is_small,
    search,
    search_tables,
    shortest,
)
from docalc_search.terms.shortcuts import shorten
from docalc_search.terms.tasks import Task, simplify, trim

TEXTBOOK = 5  # Pruned to so few variables, a task is quickly given its shortest proof.
RECOVERY = "recovery"  # The name of the guide for data with gaps.

Attempt = Callable[[Task], Outcome | None]  # None if it found no outline.


class Strategy:
    """Finds outlines for trimmed tasks, under the options and the clock of one question."""

    def __init__(self, options: Options, clock: Clock) -> None:
        self.unaided, self.budget, self.clock = options.unaided, options.budget, clock

    def solve(self, task: Task, run: IdRun | None) -> Outcome:
        """`run` is ID's run on the task, if its theorems cover the data."""
        recovery = None
        if task.has_gaps and not self.unaided:
            from docalc.identification.recovery import Recovery

            recovery = Recovery(task, self.clock)
            if found := self._recovered(task, recovery.seen, recovery.briefly):
                return found
        if run and run.identifiable and exact.within_reach(task) and not self.unaided:
            return shortest(task, self.clock, self.budget)
        if exact.within_reach(task) or (self.unaided and fits_dense_tables(task)):
            return search_tables(task, self.clock, self.budget)
        if not (run.identifiable if run else _may_be_identifiable(task)):
            return Outcome(None, DistrictGuide.name, exhausted=True)
        if recovery and (found := self._recovered(task, recovery.seen, recovery.in_any_way)):
            return found
        if found := _in_some_view(task, partial(self._by_districts, run=run)):
            return found
        return self._exhaustively(task)

    def _by_districts(self, task: Task, run: IdRun | None = None) -> Outcome | None:
        """A few rule steps or an adjustment if those will do, and else ID's outlines."""
        peeler = Peeler(task, self.clock)
        if outline := peeler.at_once(task.goal):
            return Outcome(outline, DistrictGuide.name)
        if run := run or run_on(task):
            return self._by_id(task, run) if run.identifiable else None
        return self._from_joints(task)

    def _from_joints(self, task: Task) -> Outcome | None:
        """ID's outlines for data that its theorems do not cover as they stand."""
        from docalc.identification.sources import combine, over_the_same_nodes

        joints = [] if is_small(task) else combine(task, self.clock)
        known = AtHand(task, task.router(), tuple(joints))
        guide = DistrictGuide(task, self.clock)
        direct = guide.outline(task.goal)
        for whole in over_the_same_nodes(task, known.sources):
            if (run := run_on(whole)) and run.identifiable:
                outline = _with_leaves(self._by_districts(whole, run), known.nearest)
                if outline and cheapest(outline, direct) is outline:
                    return Outcome(outline, DistrictGuide.name)
                break
        if direct:
            return search(guide, self.clock, self.budget)
        # Where the closure is sure to end, its proofs are shorter than those by way of joints.
        if not joints or fits_dense_tables(task):
            return None
        guide = DistrictGuide(task._replace(sources=tuple(known.sources)), self.clock)
        if not guide.outline(task.goal):
            return None
        found = search(guide, self.clock, self.budget)
        outline = _with_leaves(found, known.nearest)
        return found._replace(outline=outline) if outline else None

    def _by_id(self, task: Task, run: IdRun) -> Outcome:
        small, outline = best_pruning(task, run, self.clock)
        if small.size <= TEXTBOOK:
            found = shortest(small, self.clock, self.budget)
            return found._replace(guide=DistrictGuide.name, shortest=False)
        return search(DistrictGuide(small, self.clock, outline), self.clock, self.budget)

    def _recovered(self, task: Task, seen: Nodes, recover: Outliner) -> Outcome | None:
        """The outline that the joint of the `seen` nodes would give, with its terms recovered."""
        outline = AtHand(task, task.router()).nearest(task.goal)
        if not (outline or task.goal.x):
            outline = recover(task.goal)
        elif not outline:
            whole = trim(Task(task.graph, task.constants.plain(task.goal), (Goal(seen),)))
            if (run := run_on(whole)) and run.identifiable:
                outline = _with_leaves(self.solve(whole, run), recover)
        return Outcome(shorten(task, outline), RECOVERY) if outline else None

    def _exhaustively(self, task: Task) -> Outcome:
        """The closure, of as much of the task as it takes."""
        from docalc_search.terms.focusing import search_in_focus

        simpler, data = simplify(task), AtHand(task, task.router())
        try:
            found = search_in_focus(simpler, self.clock, self.budget)
        except (OutOfWork, MemoryError):
            return Outcome(None, ClosureGuide.name)
        if not found.outline:
            return found
        known = data._replace(entries=tuple(filter(None, map(data.bridge, simpler.sources))))
        whole = _with_leaves(found, known.nearest)
        return found._replace(outline=whole and shorten(task, whole), shortest=False)


def _may_be_identifiable(task: Task) -> bool:
    """Would whole joints under the actions of the sources do? If not, no proof can exist.

    Models without the edges that contexts switch off are models of the graph too.
    """
    constants = task.constants
    goal, sources = constants.plain(task.goal), [constants.plain(s) for s in task.sources]
    mentioned = goal.nodes
    for source in sources:
        mentioned |= source.nodes
    graph = project(constants.in_context(task.graph, constants.all), mentioned)
    return run_id(graph, goal, sorted({source.x for source in sources})).identifiable


def _in_some_view(task: Task, method: Attempt) -> Outcome | None:
    """What a method that knows no constants finds."""
    if not task.constants.all:
        return method(task)
    from docalc.identification.views import views

    for view in views(task):
        if view.task.sources and (found := method(view.task)) and found.outline:
            return found._replace(outline=view.at_values(found.outline))
    return None


def _with_leaves(found: Outcome | None, prove: Outliner) -> Outline | None:
    """Carry an outline that rests on other sources on to the data. None if a leaf has no proof."""
    if not (found and found.outline):
        return None
    leaves: dict[Goal, Outline] = {}
    for part in found.outline.suboutlines():
        if not part.parts and part.goal not in leaves:
            if (proof := prove(part.goal)) is None:
                return None
            leaves[part.goal] = proof
    return found.outline.rebuilt(
        lambda old, parts: Outline(old.goal, old.rule, *parts) if parts else leaves[old.goal]
    )
