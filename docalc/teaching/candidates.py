"""The steps that can be tried on an expression, each with why it is allowed or forbidden."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from docalc.language.problem import Problem
from docalc.teaching.proposals import for_term, joinings
from docalc_rules import docalculus
from docalc_rules.checker import Needs, Step, apply, justify
from docalc_rules.expressions import Expression, Term
from docalc_rules.forms import Forms
from docalc_rules.premises import Premises, StepError
from docalc_rules.rewriting import free
from docalc_rules.separation import Path, open_path
from docalc_rules.surgery import without_edges
from docalc_rules.symbols import Symbols
from docalc_rules.worlds import dependence, independence_needed
from docalc_search.worlds.routes import WorldRouter
from docalc_search.worlds.steps import AnyTerm, scoped_terms

_ROUTES = 3  # Of the solver's ways into a counterfactual or a policy, so many are offered.


class Candidate(NamedTuple):
    """A step, and the whole `line` that it leads to.

    `needs` is its side condition, if it has one. If that fails, `open_path` shows why.
    """

    step: Step
    line: Expression
    needs: Needs | None = None
    open_path: Path | None = None

    @property
    def legal(self) -> bool:
        return self.open_path is None


class Occurrence(NamedTuple):
    """Occurrence number `at` of a term in a line, and the symbols that are in use there."""

    term: AnyTerm
    at: int
    visible: Symbols


def candidates(
    problem: Problem, line: Expression, term: Expression | None = None, at: int = 0
) -> list[Candidate]:
    """The steps on occurrence `at` of `term`. With no term: on each, and those that join terms."""
    steps: list[Step] = []
    for place in places(line):
        if term is None or (place.term, place.at) == (term, at):
            steps += _proposed(problem, place)
    if term is None:
        steps += [Step(rule, part, after) for part, (rule, after) in joinings(line)]
    premises = problem.premises
    judged = (judge(premises, step, line) for step in dict.fromkeys(steps))
    return [candidate for candidate in judged if candidate]


def places(line: Expression) -> Iterator[Occurrence]:
    """The terms of a line, from left to right."""
    earlier: list[AnyTerm] = []
    for term, visible in scoped_terms(line, free(line)):
        yield Occurrence(term, earlier.count(term), visible)
        earlier.append(term)


def judge(premises: Premises, step: Step, line: Expression) -> Candidate | None:
    """The kernel's word on a step. None if it is no step, or fails for want of more than a path."""
    if step.before == step.after:
        return None
    try:
        Forms(premises).check(step.after)
    except StepError:
        return None
    try:
        needs, path = justify(premises, step).needs, None
    except StepError:
        needs, path = _obstacle(premises, step)
        if path is None:
            return None
    return Candidate(step, apply(step, line), needs, path)


def _proposed(problem: Problem, place: Occurrence) -> Iterator[Step]:
    term = place.term
    if isinstance(term, Term):
        for rule, after in for_term(problem, term, place.visible):
            yield Step(rule, term, after, place.at)
    if not (isinstance(term, Term) and term.is_ordinary):
        routes = WorldRouter(problem.premises, problem.graph).routes(term, place.visible)
        for route in islice(routes, _ROUTES):
            yield from (Step(hop.rule, term, hop.line, place.at) for hop in route.hops[:1])


def _obstacle(premises: Premises, step: Step) -> tuple[Needs | None, Path | None]:
    """The side condition of a step that the kernel refuses, and any path that breaks it."""
    before, after = step.before, step.after
    if step.rule in docalculus.RULES and isinstance(before, Term) and isinstance(after, Term):
        graph = without_edges(premises.graph, docalculus.switched_off(premises, before, after))
        separation = docalculus.side_condition(graph, step.rule, before, after)
        return separation, open_path(graph, separation)
    if step.rule == "independence":
        needs = independence_needed(before, after) or independence_needed(after, before)
        return needs, needs and dependence(premises.graph, needs)
    return None, None
