"""Run the search on a task, with the tables that suit its size."""

from __future__ import annotations

from math import prod
from typing import NamedTuple

from docalc_rules.graph import Nodes, bit, first, members, neighbours
from docalc_rules.surgery import compact
from docalc_search.guides import exact
from docalc_search.guides.closure import Closure, layout_of, measured
from docalc_search.guides.dense import dense_space
from docalc_search.guides.recalling import ClosureGuide
from docalc_search.guides.tables import Layout, Space
from docalc_search.terms.constants import Constants
from docalc_search.terms.loop import Clock, Expansion, Guide, Search
from docalc_search.terms.outlines import Goal, Outline
from docalc_search.terms.shortcuts import shorten
from docalc_search.terms.tasks import Task

DENSE_VARIABLES = 14  # The closure takes so many variables without constants on any machine.
MOST_VARIABLES = 30  # And so many with decision diagrams, within a budget of work.
MOST_TABLES = 300  # One for each variable that is an outcome, and each set of their constants.
FEW_TERMS = 3**10  # The closure of so few is quicker than a search for the part that matters.
DENSE_IS_QUICKER = 3**12  # Terms.


class Outcome(NamedTuple):
    """`exhausted` says that there is no proof at all, and `shortest` that none is shorter."""

    outline: Outline | None
    guide: str
    expanded: tuple[Expansion, ...] = ()
    exhausted: bool = False
    shortest: bool = False


def search(guide: Guide, clock: Clock, budget: int | None) -> Outcome:
    run = Search(guide, clock, budget)
    outline, is_exact = run.run(guide.task.goal), isinstance(guide, exact.ExactGuide)
    if outline and (guide.task.constants.in_contexts or not is_exact):
        outline = shorten(guide.task, outline)
    return Outcome(outline, guide.name, tuple(run.expanded), shortest=is_exact)


def fits_dense_tables(task: Task) -> bool:
    """Is the closure of the task sure to end soon, with nothing but integers?"""
    if task.size > DENSE_VARIABLES:
        return False
    room = DENSE_VARIABLES * 3**DENSE_VARIABLES
    return (tables := _tables(task)) <= MOST_TABLES and tables * layout_of(task).terms <= room


def fits_some_tables(task: Task) -> bool:
    """Is the closure of the task worth trying, with decision diagrams if need be?"""
    if fits_dense_tables(task):
        return True
    return task.size <= MOST_VARIABLES and _tables(task) <= MOST_TABLES and has_sparse_tables()


def is_small(task: Task) -> bool:
    """Is the closure of the task too quick to be worth avoiding?"""
    return task.size <= DENSE_VARIABLES and layout_of(task).terms <= FEW_TERMS


def has_sparse_tables() -> bool:
    """oxidd is not built for every platform."""
    from importlib.util import find_spec

    return find_spec("oxidd") is not None


def _tables(task: Task) -> int:
    constants, outcomes = task.constants, measured(task)
    values = [constants.of_node[v] & constants.named for v in members(outcomes & constants.fixed)]
    return outcomes.bit_count() + prod([1 + named.bit_count() for named in values]) - 1


def search_tables(task: Task, clock: Clock, budget: int | None, best: bool = True) -> Outcome:
    """Decide a task that fits either kind of table, knowing nothing of ID.

    Unless the `best` outline is wanted, it is the first that the closure gives.
    """
    small, wide = _compacted(task)
    dense = fits_dense_tables(small)
    closure = Closure(small, _space(layout_of(small), dense), clock)
    if not closure.close(metered=not dense):
        return Outcome(None, ClosureGuide.name, exhausted=True)
    if not best:
        found = Outcome(ClosureGuide(closure).outline(small.goal), ClosureGuide.name)
    elif exact.within_reach(small) and not closure.by_cases:
        found = search(exact.ExactGuide(small, clock, closure.inverted), clock, budget)
    else:
        found = search(ClosureGuide(closure), clock, budget)
    return _widened(found, wide)


def shortest(task: Task, clock: Clock, budget: int | None) -> Outcome:
    """The best outline of a task within exact reach, that is known to need no inversion."""
    small, wide = _compacted(task)
    return _widened(search(exact.ExactGuide(small, clock), clock, budget), wide)


def _widened(found: Outcome, wide: list[Nodes]) -> Outcome:
    """The outcome of a compacted task, in the numbering that the task had before."""
    if not (wide and found.outline):
        return found
    outline = found.outline.rebuilt(
        lambda old, parts: Outline(_renumbered(old.goal, wide), old.rule, *parts)
    )
    expanded = [done._replace(goal=_renumbered(done.goal, wide)) for done in found.expanded]
    return found._replace(outline=outline, expanded=tuple(expanded))


def _space(layout: Layout, dense: bool) -> Space:
    """Both kinds of table go through the same steps, so the choice shows only in the time."""
    if dense and (layout.terms <= DENSE_IS_QUICKER or not has_sparse_tables()):
        return dense_space(layout)
    from docalc_search.guides.sparse import SparseSpace

    return SparseSpace(layout)


def _compacted(task: Task) -> tuple[Task, list[Nodes]]:
    """The task with its slots numbered 0, 1, 2, ..., and the bit that each of those had."""
    graph, constants = compact(task.graph), task.constants
    if graph is task.graph:
        return task, []
    wide = [bit(v) for v in members(task.graph.nodes)]
    if constants.all:
        named = constants.spelled(constants.named & constants.at_any_value(task.graph.nodes))
        constants = Constants(constants.premises, graph, named)
        wide += [task.constants.bits[symbol] for symbol in constants.symbols]
    narrow = [0] * (len(task.graph.names) + len(task.constants.symbols))
    for new, old in enumerate(wide):
        narrow[first(old)] = bit(new)
    sources = tuple([_renumbered(source, narrow) for source in task.sources])
    return Task(graph, _renumbered(task.goal, narrow), sources, constants), wide


def _renumbered(goal: Goal, bits: list[Nodes]) -> Goal:
    return Goal(neighbours(bits, goal.y), neighbours(bits, goal.x), neighbours(bits, goal.w))
