"""Take out of an outline what it need not prove, and join steps that one step can do."""

from __future__ import annotations

from docalc_search.terms.bridges import follow
from docalc_search.terms.moves import rule_between
from docalc_search.terms.outlines import (
    CHAIN,
    MARGINALISATION,
    RULE1,
    RULE2,
    RULE3,
    TOTAL,
    Goal,
    Outline,
)
from docalc_search.terms.tasks import Task


def merged(outline: Outline) -> list[Outline]:
    """Prove each goal once, in the cheapest of the ways that `outline` holds. Parts come first."""
    best: dict[Goal, Outline] = {}
    parts = list(outline.suboutlines())
    for part in parts:
        if part.goal not in best or part.cost < best[part.goal].cost:
            best[part.goal] = part
    if len(best) == len(parts):
        return parts
    made: dict[Goal, Outline] = {}
    for old in sorted(best.values(), key=lambda part: part.cost[:2]):
        made[old.goal] = Outline(old.goal, old.rule, *(made[part.goal] for part in old.parts))
    return list(made[outline.goal].suboutlines())


def shorten(task: Task, outline: Outline) -> Outline:
    router = task.router()

    def join(old: Outline, parts: list[Outline]) -> Outline:
        goal, rule = old.goal, old.rule
        if not parts:
            return old
        if leaf := task.given(goal):
            return leaf
        first = parts[0]
        if rule == MARGINALISATION and first.rule == MARGINALISATION:
            first = first.parts[0]
            parts = [first]
        if rule == MARGINALISATION and first.rule == CHAIN and first.parts[0].goal.y == goal.y:
            return Outline(goal, TOTAL, *first.parts)
        length, end = int(rule in _RULES), first
        while length and end.rule in _RULES:
            length, end = length + 1, end.parts[0]
        if length > 1 and (steps := router.route(goal, end.goal)) and len(steps) < length:
            return follow(goal, steps, end)
        if length > 1 and (
            one := rule_between(task.graph, goal, first.parts[0].goal, task.constants)
        ):
            return Outline(goal, one, *first.parts)
        return Outline(goal, rule, *parts)

    return merged(outline)[-1].rebuilt(join)


_RULES = (RULE1, RULE2, RULE3)
