"""The steps that apply to a term. One walk answers all three rules.

The walk starts from the outcomes, stops at actions and bounces at observations. Rule 1 is allowed
for the nodes that it never reaches, rule 2 for those that it never enters by an arrowhead, and
inserting an action for those that it never enters from a child: each for any subset at once.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from docalc_rules.graph import Graph, Nodes, bit, last, members, neighbours
from docalc_rules.separation import walk
from docalc_search.terms.constants import NO_CONSTANTS, Constants
from docalc_search.terms.outlines import (
    CHAIN,
    CONDITIONING,
    DIVISION,
    INVERSION,
    MARGINALISATION,
    RULE1,
    RULE2,
    RULE3,
    TOTAL,
    Goal,
    Move,
)

ABSENT, OBSERVED, ACTED, OUTCOME = range(4)


class RoleChange(NamedTuple):
    """`rule` may take any of `nodes` from the role `old` to the role `new`."""

    rule: str
    nodes: Nodes
    old: int
    new: int


def before(slot: int) -> Nodes:
    """All the slots that are numbered below this one."""
    return bit(slot) - 1


def reach(graph: Graph, goal: Goal) -> tuple[Nodes, Nodes]:
    """The nodes that the walk enters from a child (up), and by an arrowhead (down)."""
    return walk(graph, goal.y, goal.x | goal.w, goal.w)


def idle_actions(graph: Graph, goal: Goal, up: Nodes, down: Nodes, among: Nodes = -1) -> Nodes:
    """Actions of `among` that rule 3 deletes together.

    Once an action is gone the walk goes on down through it, and comes back from any observation
    below it.
    """
    idle = goal.x & among & ~up
    if idle & down and goal.w:
        idle &= ~(down & neighbours(graph.parents, graph.ancestors(goal.w, idle | ~goal.x)))
    return idle


def deletable(graph: Graph, goal: Goal) -> Nodes:
    """The variables that one use of rule 1, or else of rule 3, deletes."""
    up, down = reach(graph, goal)
    return goal.w & ~(up | down) or idle_actions(graph, goal, up, down)


def changes(
    graph: Graph, goal: Goal, constants: Constants = NO_CONSTANTS
) -> tuple[RoleChange, ...]:
    """The three rules in both directions. A step that they suggest must also be `allowed`."""
    if constants.all:
        up, down = _reach_in_context(graph, goal, constants)
        absent = constants.at_any_value(graph.nodes & ~constants.nodes(goal.nodes))
    else:
        up, down = reach(graph, goal)
        absent = graph.nodes & ~goal.nodes
    return (
        RoleChange(RULE2, goal.x & ~down, ACTED, OBSERVED),
        RoleChange(RULE3, goal.x & ~up, ACTED, ABSENT),
        RoleChange(RULE1, goal.w & ~(up | down), OBSERVED, ABSENT),
        RoleChange(RULE2, goal.w & ~down, OBSERVED, ACTED),
        RoleChange(RULE3, absent & ~up, ABSENT, ACTED),
        RoleChange(RULE1, absent & ~(up | down), ABSENT, OBSERVED),
    )


def allowed(graph: Graph, goal: Goal, after: Goal, constants: Constants = NO_CONSTANTS) -> bool:
    """Deleting is inserting into the shorter term, which may have fewer edges switched off."""
    if constants.all:
        consistent = constants.is_consistent(after.nodes)
        return consistent and bool(rule_between(graph, goal, after, constants))
    gone = goal.x & ~after.nodes
    if not (gone and after.w):
        return True
    up, _ = reach(graph, after)
    return not up & gone


def rule_between(graph: Graph, one: Goal, other: Goal, constants: Constants) -> str | None:
    """The rule that turns one term into the other in a single step, if any does."""
    short, long = (other, one) if one.nodes & ~other.nodes else (one, other)
    acted, observed = short.x ^ long.x, short.w ^ long.w
    if acted and observed and acted != observed:
        return None
    z = acted | observed
    for change in changes(graph, short, constants):
        if not z & ~change.nodes and recast(short, z, change.new) == long:
            return change.rule
    return None


def _reach_in_context(graph: Graph, goal: Goal, constants: Constants) -> tuple[Nodes, Nodes]:
    up, down = reach(constants.in_context(graph, goal.x | goal.w), constants.plain(goal))
    return constants.at_any_value(up), constants.at_any_value(down)


def recast(goal: Goal, z: Nodes, role: int) -> Goal:
    """The term with the variables z in another role."""
    y, x, w = goal
    return Goal(
        y | z if role == OUTCOME else y & ~z,
        x | z if role == ACTED else x & ~z,
        w | z if role == OBSERVED else w & ~z,
    )


def expand(rule: str, goal: Goal, z: Nodes) -> Move:
    """A step of probability theory that brings in, or splits off, the variables z."""
    y, x, w = goal
    if rule == MARGINALISATION:
        return Move(rule, (Goal(y | z, x, w),))
    if rule == CONDITIONING:
        return Move(rule, (Goal(y | z, x, w & ~z), Goal(z, x, w & ~z)))
    if rule == DIVISION:
        return Move(rule, (Goal(y | z, x, w), Goal(z, x, w | y)))
    if rule == INVERSION:
        return Move(rule, (Goal(z, x, w | y), Goal(y, x, w | z)))
    return Move(rule, (Goal(y & ~z, x, w | z), Goal(z, x, w)))


def plausible(
    graph: Graph, goal: Goal, pinned: Nodes, singles: int, constants: Constants = NO_CONSTANTS
) -> Iterator[Move]:
    """Each step on the sets that a person would try, and then on up to `singles` lone nodes."""
    plain = constants.plain(goal)
    near = neighbours(graph.parents, plain.nodes) | neighbours(graph.siblings, plain.nodes)
    summable = graph.nodes & ~(plain.nodes | pinned)
    insertable = constants.at_any_value(near)
    rules = changes(graph, goal, constants)
    splits = (
        (TOTAL, summable & neighbours(graph.parents, plain.y)),
        (TOTAL, summable & neighbours(graph.parents, plain.x)),
        (TOTAL, summable & neighbours(graph.children, plain.x) & graph.ancestors(plain.y)),
        (MARGINALISATION, summable & near),
        (CHAIN, goal.y & ~bit(last(goal.y))),
        (CONDITIONING, goal.w),
    )
    for alone in (False, True):
        for change in rules:
            nodes = change.nodes & insertable if change.old == ABSENT else change.nodes
            for z in _choices(nodes, alone, singles):
                if allowed(graph, goal, after := recast(goal, z, change.new), constants):
                    yield Move(change.rule, (after,))
        for rule, nodes in splits:
            yield from (expand(rule, goal, z) for z in _choices(nodes, alone, singles))


def _choices(nodes: Nodes, alone: bool, singles: int) -> list[Nodes]:
    if not alone:
        return [nodes] if nodes else []
    return [bit(v) for v in members(nodes)[:singles]] if nodes.bit_count() > 1 else []
