"""What marking finds out about each line, and about the work as a whole."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol

from docalc.language.plain import Claim
from docalc.language.work import Reading, WorkedLine, WrittenIndependence
from docalc_rules.checker import Needs, Proof, Step
from docalc_rules.expressions import Expression
from docalc_rules.separation import Path
from docalc_search.equations.proving import Found

if TYPE_CHECKING:
    from docalc.models.discrete import FalsifyingModel
    from docalc.proof_log.bounds.scope import Scope

Mark = Literal["follows", "other rule", "several steps", "false", "undecided", "ambiguous"]


class Counterexample(Protocol):
    """Exact evidence that a statement is false. The model may be built only on first use."""

    @property
    def example(self) -> FalsifyingModel | None: ...


class ShownExample(NamedTuple):
    """A counterexample whose model is at hand."""

    example: FalsifyingModel


class Obstacle(NamedTuple):
    """A rule that a false line would need, and the path that forbids it.

    If `written`, the line has both terms of the step. Otherwise the step is only one way there.
    """

    step: Step
    needs: Needs
    path: Path
    written: bool


class Slip(NamedTuple):
    """A small edit that makes a false line true: `wrong` should have been `mended`."""

    kind: str
    wrong: Expression
    mended: Expression


class Diagnosis(NamedTuple):
    """Why a line is false. `binary` names the nodes which, so declared, would make it true.

    `opposites` names those for which x must also be 1 and x' 0, as they are in Pearl's books.
    """

    obstacle: Obstacle | None = None
    slip: Slip | None = None
    binary: Sequence[str] = ()
    opposites: Sequence[str] = ()


class Flaw(NamedTuple):
    """What is wrong with the reason for a true line.

    `rule`: it takes another rule than those named. `criterion`: the one named is not met.
    `false`: the independence `stated` fails, as `path` is open. `beside`: `stated` is not what
    the step `needs`.
    """

    kind: Literal["rule", "criterion", "false", "beside"]
    stated: WrittenIndependence | None = None
    path: Path | None = None
    needs: Needs | None = None


@dataclass
class MarkedLine:
    """The step from `before` to the line as it was written.

    A true equation has the steps that were `found`, and a true inequality a `certificate`.
    `agreed` counts the models in which an undecided step held. An ambiguous line is false as it
    was read, but not by `reading`. `recovers` says that the line, though its step is bad, equals
    the formula that its chain began with.
    """

    before: Expression
    written: WorkedLine
    mark: Mark
    found: Found | None = None
    flaw: Flaw | None = None
    certificate: Scope | None = None
    refutation: Counterexample | None = None
    agreed: int = 0
    reading: Reading | None = None
    recovers: bool = False
    restates: bool = False  # It only repeats the ends of a chain that proves it.
    diagnose: Callable[[MarkedLine], Diagnosis] | None = None

    @property
    def claim(self) -> Claim:
        return Claim(self.before, self.written.relation, self.written.formula)

    @property
    def is_true(self) -> bool:
        return self.mark in ("follows", "other rule", "several steps")

    @cached_property
    def causes(self) -> Diagnosis:
        """Found on first use, as the verdict does not need them."""
        return self.diagnose(self) if self.diagnose else Diagnosis()

    @property
    def obstacle(self) -> Obstacle | None:
        return self.causes.obstacle

    @property
    def slip(self) -> Slip | None:
        return self.causes.slip


class MarkedChain(NamedTuple):
    """`proved` says that the two ends are equal, even if a step between them is bad.

    Where true inequalities all point one way, `certificate` is for the two ends, if one was found.
    """

    left: Expression
    lines: Sequence[MarkedLine]
    proved: bool
    certificate: Scope | None = None

    @property
    def right(self) -> Expression:
        return self.lines[-1].written.formula

    @property
    def relation(self) -> str:
        """How the two ends compare, if the steps are true and all point one way."""
        return next((x.written.relation for x in self.lines if x.written.relation != "="), "=")


class MarkedIndependence(NamedTuple):
    """An independence that is claimed on line `number`. Unless it follows, `path` is open."""

    independence: WrittenIndependence
    number: int
    mark: Mark
    path: Path | None = None
    refutation: Counterexample | None = None
    agreed: int = 0


class Marking(NamedTuple):
    """All of one piece of work.

    `conclusion` is the chain that the others serve. `proof` holds what the kernel replayed, and
    ends in the conclusion if that is true. Each of `circles` holds chains that cite one another.
    """

    chains: Sequence[MarkedChain]
    independences: Sequence[MarkedIndependence]
    conclusion: MarkedChain | None
    proof: Proof
    circles: Sequence[Sequence[MarkedChain]]
    skipped: Sequence[int]
    timed_out: bool

    @property
    def lines(self) -> list[MarkedLine]:
        return [line for chain in self.chains for line in chain.lines]

    @property
    def logged(self) -> tuple[Claim, Scope | None] | None:
        """What a log of true work vouches for, and its certificate unless `proof` shows it.

        That is the conclusion or, if nothing was found for its two ends, its last inequality.
        """
        if (main := self.conclusion) is None:
            return None
        certified = [line for line in main.lines if line.certificate]
        if main.proved or main.certificate or not certified:
            return Claim(main.left, main.relation, main.right), main.certificate
        return certified[-1].claim, certified[-1].certificate

    @property
    def first_fault(self) -> MarkedLine | MarkedIndependence | None:
        """The first false statement or, if there is none, the first undecided one."""
        stated: list[MarkedLine | MarkedIndependence] = [*self.lines, *self.independences]
        faults = [each for each in stated if each.mark == "false"]
        faults = faults or [each for each in stated if each.mark == "undecided"]
        return min(faults, key=line_number, default=None)


def line_number(marked: MarkedLine | MarkedIndependence) -> int:
    return marked.written.number if isinstance(marked, MarkedLine) else marked.number
