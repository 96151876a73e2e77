"""Decide one statement: prove it, or refute it, by the cheapest means first."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

from docalc.errors import InputError
from docalc.language.plain import Claim
from docalc.language.work import Reading, StatedIndependence, WorkedLine
from docalc.marking.findings import (
    Counterexample,
    Diagnosis,
    MarkedIndependence,
    MarkedLine,
    ShownExample,
)
from docalc_rules.checker import ProofError
from docalc_rules.expressions import Expression
from docalc_rules.graph import Graph
from docalc_rules.premises import Premises
from docalc_search.equations.budget import Budget
from docalc_search.equations.matching import Equations
from docalc_search.equations.proving import Found, Prover
from docalc_search.equations.trails import trail_of

if TYPE_CHECKING:
    from docalc.models.trials.refuting import Refutation
    from docalc.proof_log.bounds.scope import Scope

MODELS = 16  # Agreement in this many is reported, if there is no proof either.


class Decider:
    """Decides statements under `premises`. Proofs are sought in `graph`, which lacks `latent`."""

    def __init__(
        self, premises: Premises, graph: Graph, latent: Collection[str], budget: Budget
    ) -> None:
        self.premises, self.graph, self.latent, self.budget = premises, graph, latent, budget
        self.prover = Prover(premises, graph, budget)

    def under(self, premises: Premises) -> Decider:
        if premises is self.premises:
            return self
        return Decider(premises, self.graph, self.latent, self.budget)

    def refute(
        self, left: Expression, right: Expression, relation: str = "=", models: int = MODELS
    ) -> Refutation | int:
        """A refutation, or else the number of models in which the statement held."""
        from docalc.models.trials.refuting import refute

        if self.budget.timed_out:
            return 0
        return refute(self.premises, left, right, relation, models, self.latent)

    def prove(
        self, left: Expression, right: Expression, known: Equations | None = None
    ) -> Found | None:
        """For an equation that is likely false: it must hold in a model before any search."""
        held = self.refute(left, right, models=1) == 1
        return self._at_length(left, right, known) if held else None

    def _at_length(
        self, left: Expression, right: Expression, known: Equations | None
    ) -> Found | None:
        """Where an assumption is needed, restating can only fail, and slowly, so it comes last."""
        if found := self.prover.directly(left, right, known):
            return found
        ways = [self.prover.by_restating, self._by_types]
        for way in reversed(ways) if self.premises.assumptions else ways:
            if not self.budget.timed_out and (found := way(left, right)):
                return found
        return None

    def _by_types(self, left: Expression, right: Expression) -> Found | None:
        """With declared values, each term is a sum over types of unit."""
        if not self.premises.values:
            return None
        from docalc.bounds.cells.solving import prove_equation

        if (proof := prove_equation(self.premises, left, right, self.budget)) is None:
            return None
        found = Found(list(proof[:-1]), trail_of(proof[-1]))
        return found if self.prover.accepts(found) else None

    def line(
        self,
        before: Expression,
        written: WorkedLine,
        known: Equations | None = None,
        earlier_readings: Collection[Reading] = (),
    ) -> MarkedLine:
        """Is the line true? Its reason is not looked at. `earlier_readings` are of `before`."""
        line = self._as_read(before, written, known)
        if line.mark == "false":
            for reading, left, right in _other_readings(before, earlier_readings, written):
                other = self._as_read(left, written._replace(formula=right), None)
                if other.is_true or other.agreed:
                    return MarkedLine(before, written, "ambiguous", reading=reading)
        return line

    def _as_read(
        self, before: Expression, written: WorkedLine, known: Equations | None
    ) -> MarkedLine:
        after, relation = written.formula, written.relation
        if found := self.prover.directly(before, after, known, hasty=True):
            return MarkedLine(before, written, "follows", found)
        outcome: Counterexample | int = self.refute(before, after, relation, models=1)
        if isinstance(outcome, int) and relation != "=":
            decided = self.inequality(Claim(before, relation, after))
            if isinstance(decided, ShownExample):
                outcome = decided
            elif decided is not None:
                return MarkedLine(before, written, "follows", certificate=decided)
        if isinstance(outcome, int):
            if self._may_be_equal(before, after, relation) and (
                found := self._at_length(before, after, known)
            ):
                return MarkedLine(before, written, "follows", found)
            outcome = self.refute(before, after, relation)
        if isinstance(outcome, int):
            return MarkedLine(before, written, "undecided", agreed=outcome)
        return MarkedLine(before, written, "false", refutation=outcome, diagnose=self._causes)

    def _may_be_equal(self, left: Expression, right: Expression, relation: str) -> bool:
        return relation == "=" or isinstance(self.refute(left, right, models=1), int)

    def inequality(self, claim: Claim) -> Scope | ShownExample | None:
        """A certificate that the checker of proof logs has confirmed, or a countermodel."""
        from docalc.bounds.inequalities import decide
        from docalc.models.discrete import FalsifyingModel

        found = None if self.budget.timed_out else decide(self.premises._replace(granted=()), claim)
        return ShownExample(found) if isinstance(found, FalsifyingModel) else found

    def _causes(self, line: MarkedLine) -> Diagnosis:
        from docalc.marking.causes import causes

        return causes(self.premises, line, self._holds)

    def _holds(self, premises: Premises, claim: Claim) -> bool:
        decider = self.under(premises)
        if claim.relation == "=":
            return decider.prove(claim.left, claim.right) is not None
        return not isinstance(decider.inequality(claim), ShownExample | None)

    def independence(self, stated: StatedIndependence) -> MarkedIndependence:
        from docalc.proof_log.claims import open_path_of
        from docalc.proof_log.refutation import as_equation

        claim, number = stated.independence, stated.number
        try:
            path = open_path_of(self.premises, claim)
        except ProofError as error:
            raise InputError(f"claim:{number}: {error}. Leave the graph out.") from None
        if path is None:
            return MarkedIndependence(claim, number, "follows")
        premises, equation = as_equation(self.premises, claim)
        outcome = self.under(premises).refute(equation.left, equation.right)
        if isinstance(outcome, int):
            return MarkedIndependence(claim, number, "undecided", path, agreed=outcome)
        return MarkedIndependence(claim, number, "false", path, outcome)


def _other_readings(
    before: Expression, earlier: Collection[Reading], written: WorkedLine
) -> Iterator[tuple[Reading, Expression, Expression]]:
    """The two sides with one of them, or both, read in another way."""
    for reading in written.readings:
        yield reading, before, reading.formula
    for reading in earlier:
        yield reading, reading.formula, written.formula
        for later in written.readings:
            yield later, reading.formula, later.formula
