"""Goals, and proofs of them in outline: terms as masks, with no symbols yet."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from docalc_rules.expressions import Term
from docalc_rules.graph import Graph, Nodes

DATA = "data"  # The data give the goal.
READ = "read"  # The goal is a conditional of its one part. Both become `where` entries.
RULE1, RULE2, RULE3 = "rule 1", "rule 2", "rule 3"
MARGINALISATION = "marginalisation"  # Parts: P(y, z).
TOTAL = "total probability"  # Parts: P(y | z), P(z).
CHAIN = "chain rule"  # Parts: P(y | z), P(z).
CONDITIONING = "conditioning"  # Parts: P(y, z), P(z).
INVERSION = "inversion"  # Parts: P(z | y), P(y | z).
DIVISION = "division"  # Parts: P(y, z), P(z | y).
CASES = "cases"  # Parts: the goal at each value of one of its variables.
COMPLEMENT = "complement"  # Parts: the goal at each other value of its one outcome.
IN_EACH_CASE = "in each case"  # Rule 2 or 3, which holds at each value of some other variables.


class Goal(NamedTuple):
    """P(y | do(x), w)."""

    y: Nodes
    x: Nodes = 0
    w: Nodes = 0

    @classmethod
    def of(cls, graph: Graph, term: Term) -> Goal:
        masks, index = [0, 0, 0], graph.index
        for role, part in enumerate(term):
            for symbol in part:
                masks[role] |= 1 << index[symbol[0]]
        return cls(*masks)

    @property
    def nodes(self) -> Nodes:
        return self.y | self.x | self.w

    def within(self, kept: Nodes) -> Goal:
        """The term with all but the `kept` variables struck out."""
        return Goal(self.y & kept, self.x & kept, self.w & kept)

    def gives(self, other: Goal) -> bool:
        """Is `other` a marginal or conditional of this term?"""
        y, x, w = other
        return x == self.x and not (y & ~self.y or self.w & ~w or w & ~(self.y | self.w))


class Move(NamedTuple):
    """One step, and the goals that it leaves."""

    rule: str
    goals: tuple[Goal, ...]


class Outline:
    """A proof of `goal`: a rule, and a proof of each term that it leaves.

    `cost` orders the proofs of one goal, best first: steps, terms in the estimand, free extra
    variables, terms that condition on an effect, and symbols written. A `where` entry counts once.
    """

    __slots__ = ("_entries", "_tally", "cost", "free", "goal", "parts", "rule")
    _entries: dict[Goal, tuple[int, int]]
    _tally: tuple[int, int, int, int]
    free: Nodes

    def __init__(self, goal: Goal, rule: str = DATA, *parts: Outline, backward: int = 0) -> None:
        self.goal, self.rule, self.parts = goal, rule, parts
        mentioned = goal[0] | goal[1] | goal[2]
        steps, terms, symbols, free = 1, 0, mentioned.bit_count(), 0
        entries: dict[Goal, tuple[int, int]] = {}
        for part in parts:
            more_steps, more_terms, more_backward, more_symbols = part._tally
            steps += more_steps
            terms += more_terms
            backward += more_backward
            symbols += more_symbols
            free |= part.free
            if part._entries:
                entries = _merged(entries, part._entries)
        if rule == READ:
            entries = _merged(entries, {parts[0].goal: (steps - 1, terms + 1)})
            entries = _merged(entries, {goal: (2, 3) if goal.w else (1, 2)})
        if rule in (DATA, READ):
            steps, terms, free = 0, 1, mentioned
        elif rule in (TOTAL, MARGINALISATION, INVERSION):
            free &= ~self.bound
        self._entries, self._tally, self.free = entries, (steps, terms, backward, symbols), free
        if entries:
            steps, terms = map(sum, zip((steps, terms), *entries.values(), strict=True))
        self.cost = steps, terms, (free & ~mentioned).bit_count(), backward, symbols

    @property
    def bound(self) -> Nodes:
        """The variables that this step sums over."""
        if self.rule == TOTAL:
            return self.parts[1].goal.y
        return self.parts[0].goal.y & ~self.goal.y if self.rule in _SUMS else 0

    def suboutlines(self, seen: set[Outline] | None = None) -> Iterator[Outline]:
        """This outline and those below it, parts first. Those in `seen` are passed over."""
        seen = set() if seen is None else seen
        waiting = [] if self in seen else [(self, iter(self.parts))]
        seen.add(self)
        while waiting:
            outline, rest = waiting[-1]
            part = next(rest, None)
            if part is None:
                waiting.pop()
                yield outline
            elif part not in seen:
                seen.add(part)
                waiting.append((part, iter(part.parts)))

    def rebuilt(self, make: Callable[[Outline, list[Outline]], Outline]) -> Outline:
        """Apply `make` to each part and its rebuilt parts."""
        made: dict[Outline, Outline] = {}
        for outline in self.suboutlines():
            made[outline] = make(outline, [made[part] for part in outline.parts])
        return made[self]


_SUMS = (MARGINALISATION, INVERSION)


def _merged(
    one: dict[Goal, tuple[int, int]], other: dict[Goal, tuple[int, int]]
) -> dict[Goal, tuple[int, int]]:
    """Of two proofs of an entry the dearer counts, so that an outline costs more than its parts."""
    if not one or one is other:
        return other
    if (both := one | other) == other | one:
        return both
    return one | {goal: max(cost, one.get(goal, cost)) for goal, cost in other.items()}


Outliner = Callable[[Goal], Outline | None]


def cheapest(*outlines: Outline | None) -> Outline | None:
    return min(filter(None, outlines), key=lambda outline: outline.cost, default=None)
