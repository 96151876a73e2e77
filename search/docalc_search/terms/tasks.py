"""A search problem, and the ways to make it smaller."""

from __future__ import annotations

from typing import NamedTuple

from docalc_rules.graph import Graph, Nodes, bit, has
from docalc_rules.surgery import project
from docalc_search.terms.bridges import Router, router_for
from docalc_search.terms.constants import NO_CONSTANTS, Constants
from docalc_search.terms.moves import deletable
from docalc_search.terms.outlines import Goal, Outline


class Task(NamedTuple):
    """Prove `goal` from the marginals and conditionals of `sources`.

    ID knows no `constants`. A task that is meant for it has plain terms in their place, and says
    which variables are `pinned` at one value, so that no step sums over them.
    """

    graph: Graph
    goal: Goal
    sources: tuple[Goal, ...]
    constants: Constants = NO_CONSTANTS
    pinned: Nodes = 0

    @property
    def size(self) -> int:
        return self.graph.nodes.bit_count()

    @property
    def has_gaps(self) -> bool:
        """Does a source tell how often some constants hold, as one with indicators does?"""
        return any(source.y & self.constants.all for source in self.sources)

    def given(self, goal: Goal) -> Outline | None:
        """The proof of no steps, if the data give `goal`."""
        gives = self.constants.gives if self.constants.all else Goal.gives
        return self.leaf(goal) if any(gives(source, goal) for source in self.sources) else None

    def leaf(self, goal: Goal) -> Outline:
        """The outline of a term that the data give."""
        plain = self.constants.plain(goal) if self.constants.all else goal
        effects = plain.w and self.graph.descendants(plain.y) & plain.w
        return Outline(goal, backward=effects.bit_count())

    def router(self) -> Router:
        return router_for(self.graph, self.constants)


def trim(task: Task) -> Task:
    """Drop what no shortest proof needs. The graph keeps its numbering.

    What stays are the ancestors of the query's variables and of all that a data term fixes,
    conditions on or acts on, less those that are in no term.
    """
    graph, sources, constants = task.graph, task.sources, task.constants
    while True:
        needed = task.goal.nodes
        for source in sources:
            needed |= source.x | source.w | source.y & constants.all
        above = graph.ancestors(constants.nodes(needed))
        useful = above | constants.all
        kept = _unsubsumed([Goal(s.y & useful, s.x, s.w) for s in sources if s.y & useful], task)
        if len(kept) == len(sources):
            break
        sources = kept
    for source in kept:
        needed |= source.y
    needed = constants.nodes(needed)
    for switch in constants.switches:
        # An edge that can be switched off must not merge with a path through a latent node.
        if has(above, switch.head):
            needed |= bit(switch.head) | graph.parents[switch.head]
    return Task(project(graph, needed), task.goal, kept, constants, task.pinned & needed)


def _unsubsumed(sources: list[Goal], task: Task) -> tuple[Goal, ...]:
    constants = task.constants
    gives = constants.gives if constants.all else Goal.gives
    by_actions: dict[Nodes, dict[Goal, Nodes]] = {}  # The sources kept, with their constants.
    for source in sorted(set(sources), key=lambda s: (s.x.bit_count(), -s.y.bit_count(), s)):
        rivals = by_actions.setdefault(constants.nodes(source.x), {})
        held = source.nodes & constants.all
        for rival, its in rivals.items():
            if not its & ~held and gives(rival, source):
                break
        else:
            rivals[source] = held
    return tuple(source for rivals in by_actions.values() for source in rivals)


def simplify(task: Task) -> Task:
    """Trim further, keeping what is derivable but not the length of its proof.

    Strike the variables outside an ancestral set from a proof, and it is still a proof. So the
    ancestors of the query suffice, once the data give what is left of each source. A source whose
    conditions are in the way brings in their ancestors too.
    """
    graph, constants, router = task.graph, task.constants, task.router()
    wider, above = graph.ancestors(constants.nodes(task.goal.nodes)), 0
    while wider != above:
        above, slots = wider, constants.at_any_value(wider)
        sources: dict[Goal, Goal] = {}  # What is left of a source, and its shortest form.
        for source in task.sources:
            if source.y & slots:
                marginal = constants.plain(source._replace(y=source.y & (slots | constants.all)))
                short = constants.at(bare(graph, marginal), source.nodes & constants.all)
                left = short.within(slots)
                sources[left] = min(short, sources.get(left, short), key=_size)
        for left, short in sources.items():
            outside = constants.nodes(short.y | short.w) & ~wider
            if outside and not router.bridge(left, task.sources, task.leaf):
                wider |= graph.ancestors(outside)
    return trim(task._replace(sources=tuple(sources)))


def _size(goal: Goal) -> int:
    return goal.nodes.bit_count()


def bare(graph: Graph, goal: Goal) -> Goal:
    """An equal term without the variables that rules 1 and 3 delete."""
    while gone := deletable(graph, goal):
        goal = Goal(goal.y, goal.x & ~gone, goal.w & ~gone)
    return goal
