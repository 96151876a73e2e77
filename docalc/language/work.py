"""Written work, as it was read: chains of formulas, independences, and the writer's reasons."""

from __future__ import annotations

from typing import Literal, NamedTuple

from docalc_rules.expressions import Expression
from docalc_rules.symbols import NONE, Symbol, Symbols, listed

Relation = Literal["=", "<=", ">="]


class Cut(NamedTuple):
    """The graph without the edges into some nodes and out of others. `Cut()` is the whole graph."""

    into: frozenset[str] = frozenset()
    out_of: frozenset[str] = frozenset()

    def __str__(self) -> str:
        sides = (("into", self.into), ("out of", self.out_of))
        cuts = [f"{side} {listed(map(Symbol, nodes))}" for side, nodes in sides if nodes]
        return f"G cut {' and '.join(cuts)}" if cuts else "G"


class WrittenIndependence(NamedTuple):
    """`left` is independent of `right` given `given`. `cut` is None if no graph was named."""

    left: Symbols
    right: Symbols
    given: Symbols = NONE
    cut: Cut | None = None

    def __str__(self) -> str:
        given = f" | {listed(self.given)}" if self.given else ""
        where = "" if self.cut is None else f" in {self.cut}"
        return f"{listed(self.left)} _||_ {listed(self.right)}{given}{where}"


class Reason(NamedTuple):
    """What the writer gave as the grounds of one step.

    `rules` are the rules and criteria that `text` names. `cut` is the one cut graph that it names,
    with or without an independence.
    """

    text: str = ""
    rules: tuple[str, ...] = ()
    independences: tuple[WrittenIndependence, ...] = ()
    cut: Cut | None = None

    @property
    def rule(self) -> str | None:
        """The rule that is named, if it is the only one."""
        return self.rules[0] if len(self.rules) == 1 else None


class Reading(NamedTuple):
    """Another ordinary way to read a formula. `how` ends the sentence "It is read so if ..."."""

    formula: Expression
    how: str
    mend: str = "Add brackets to show which is meant."


class WorkedLine(NamedTuple):
    """`formula` stands in `relation` to the one before it. `number` is its line in the text."""

    formula: Expression
    relation: Relation = "="
    reason: Reason = Reason()
    number: int = 1
    readings: tuple[Reading, ...] = ()


class WorkedChain(NamedTuple):
    """`left = ... <= ...`. `readings` are the other readings of `left`, and `name` is its name."""

    left: Expression
    lines: list[WorkedLine]
    name: str = ""
    readings: tuple[Reading, ...] = ()


class StatedIndependence(NamedTuple):
    """An independence that is claimed for its own sake, on line `number`."""

    independence: WrittenIndependence
    number: int = 1


class Work(NamedTuple):
    """`skipped` numbers the lines with a formula that is no claim: in prose, or denied."""

    chains: list[WorkedChain]
    independences: list[StatedIndependence]
    skipped: list[int]
