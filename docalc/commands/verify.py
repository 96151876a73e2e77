"""Verify a claim or a worked derivation: prove it, or refute it, line by line."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from docalc.commands.result import Result
from docalc.errors import InputError, check_time_limit
from docalc.language.diagram import Diagram
from docalc.language.plain import Claim
from docalc.language.work import WrittenIndependence
from docalc.marking.chains import formulas_of
from docalc.marking.deciding import Decider
from docalc.marking.divisors import refuse_zero_divisors
from docalc.marking.findings import MarkedChain, MarkedLine, Marking
from docalc.marking.goals import Miss, goal_misses, missing, strict_misses
from docalc.marking.marking import mark
from docalc.reading.derivations.worked import read_worked
from docalc.reading.formulas.whole import read_formula
from docalc.reading.graphs.reader import read_graph
from docalc.reading.problems import (
    Texts,
    check_numerals,
    read_assumptions,
    read_data,
    with_defaults,
    working_graph,
)
from docalc_rules.checker import Proof
from docalc_rules.expressions import Expression, Term
from docalc_rules.premises import Premises
from docalc_rules.symbols import Symbol
from docalc_search.equations.budget import Budget

if TYPE_CHECKING:
    from docalc.rendering.blocks import Block, Style


def verify(
    graph: object,
    claim: str | None = None,
    data: Texts = None,
    *,
    assume: Texts = None,
    goal: str | None = None,
    strict: bool = False,
    withhold: bool = False,
    time_limit: float | None = None,
) -> Verification:
    """Decide whether `claim`, one statement or a whole derivation, holds in every positive model.

    `data` bear only on whether a true right side is an identification. For `example:NAME` the
    claim may be left out: it is then the published formula. `assume` holds statements true of
    every unit. To pass, the work must lead from the query `goal`, if there is one, to a formula
    over the data; and if `strict`, take one step a line and give the right reason for each.
    `withhold` keeps the steps that docalc finds out of the result. `time_limit` is in seconds.
    """
    claim, data = with_defaults(graph, claim, data, claim=True)
    task = read_task(graph, data, assume, goal, strict, withhold, time_limit)
    if claim is None:
        raise InputError("claim: there is none. Give one, such as P(Y | do(X)) = P(Y | X).")
    return task.verify(claim)


class Assignment(NamedTuple):
    """All that is fixed before any work is read: the premises, and what is asked of the work."""

    diagram: Diagram
    premises: Premises
    data: tuple[Term, ...]
    goal: Expression | None = None
    strict: bool = False
    withhold: bool = False
    time_limit: float | None = None

    def verify(self, text: str) -> Verification:
        budget = Budget(self.time_limit)
        work = read_worked(text, self.diagram)
        assumed = (Term(frozenset([a.left, a.right])) for a in self.premises.assumptions)
        switched = (Term(frozenset(map(Symbol, edge))) for edge in self.premises.absent)
        formulas = [formula for chain in work.chains for formula in formulas_of(chain)]
        named = [*assumed, *formulas]
        check_numerals([*named, *self.data, *filter(None, [self.goal])])
        graph = working_graph(self.diagram, [*named, *switched])
        refuse_zero_divisors(self.premises, graph, formulas, "claim")
        marking = mark(work, Decider(self.premises, graph, self.diagram.latent, budget))
        for line in marking.lines:
            if line.reading:
                raise InputError(
                    f"claim:{line.written.number}: this step can be read in two ways. It is false "
                    f"as {line.claim}, but not if {line.reading.how}. {line.reading.mend}"
                )
        return Verification(self, marking)


def read_task(
    graph: object,
    data: Texts,
    assume: Texts,
    goal: str | None,
    strict: bool,
    withhold: bool,
    time_limit: float | None,
) -> Assignment:
    check_time_limit(time_limit)
    diagram = read_graph(graph)
    premises = diagram.premises(read_assumptions(diagram, assume))
    asked = None if goal is None else read_formula(goal, diagram, "goal")
    return Assignment(
        diagram, premises, read_data(diagram, data), asked, strict, withhold, time_limit
    )


class Verification(Result):
    """The verdict is `proved` if every line is, `refuted` if one is false, and else `unproved`."""

    def __init__(self, task: Assignment, marking: Marking) -> None:
        self.task, self.marking = task, marking
        self.first_fault = fault = marking.first_fault
        self.verdict = (
            {"false": "refuted", "undecided": "unproved"}[fault.mark] if fault else "proved"
        )

    @property
    def diagram(self) -> Diagram:
        return self.task.diagram

    @property
    def chains(self) -> Sequence[MarkedChain]:
        return self.marking.chains

    @property
    def lines(self) -> list[MarkedLine]:
        return self.marking.lines

    @property
    def conclusion(self) -> MarkedChain | None:
        """The chain that the others serve. None if the work states only independences."""
        return self.marking.conclusion

    @property
    def proof(self) -> Proof:
        """All that the kernel replayed. It ends in the conclusion if that is true."""
        return self.marking.proof

    @property
    def statement(self) -> Claim | WrittenIndependence:
        """What the verdict is about: the conclusion, or the first statement at fault."""
        if fault := self.first_fault:
            return fault.claim if isinstance(fault, MarkedLine) else fault.independence
        if logged := self.marking.logged:
            return logged[0]
        return self.marking.independences[-1].independence

    @property
    def claim(self) -> tuple[Expression, Expression] | WrittenIndependence:
        """The two sides of `statement`, or the independence that it is."""
        stated = self.statement
        return (stated.left, stated.right) if isinstance(stated, Claim) else stated

    @cached_property
    def missing(self) -> list[Expression] | None:
        """The right side's terms that the data do not give. None unless the sides are equal."""
        main = self.conclusion
        if main is None or not main.proved:
            return None
        return missing(main.right, self.task.data, [c for c in self.chains if c is not main])

    @property
    def identification(self) -> bool | None:
        """Does the right side use only the data? None unless the sides are proved equal."""
        return None if self.missing is None else not self.missing

    @cached_property
    def misses(self) -> list[Miss]:
        """How the work falls short of the goal, and of strict marking, where those are asked."""
        task, found = self.task, []
        if task.goal is not None:
            found += goal_misses(self.marking, task.diagram.graph, task.goal, task.data)
        return [*found, *strict_misses(self.marking)] if task.strict else found

    @property
    def passed(self) -> bool:
        """Is every line proved, with no miss?"""
        return self.verdict == "proved" and not self.misses

    def to_dict(self) -> dict[str, Any]:
        from docalc.commands.feedback.fields import marking_fields
        from docalc.proof_log.writing import header

        task = self.task
        assumed = task.premises.assumptions
        fields = header(self.verdict, task.diagram, task.data, assumed, claim=self.statement)
        if task.withhold:  # Without its steps this is no log that `check` could replay.
            del fields["format"], fields["version"]
        fields["identification"] = self.identification
        if self.missing:
            fields["unavailable"] = [str(term) for term in self.missing]
        if task.goal is not None:
            fields["goal"] = str(task.goal)
        misses = self.misses if task.goal is not None or task.strict else None
        return fields | marking_fields(self.marking, misses, task.withhold)

    def present(self, style: Style) -> list[Block]:
        from docalc.commands.feedback.report import Report

        task = self.task
        style = style._replace(detail="folded") if task.withhold else style
        report = Report(self.marking, task.diagram, task.premises, style, task.withhold)
        misses = self.misses if task.goal is not None or task.strict else None
        return report.blocks(self.verdict, self.missing, task.goal, misses)
