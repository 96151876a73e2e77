"""Choose how to find the repairs: from ID's hedges where they tell all, and else by trial."""

from __future__ import annotations

from docalc.evidence.hedges import distribution_behind
from docalc.identification.solution import Solution, Solver
from docalc.language.problem import Problem
from docalc.language.verdicts import IDENTIFIABLE
from docalc.proof_log.setting import hedges_cover
from docalc.repairing.changes import Costs, Repairs
from docalc.repairing.hedged import hedged_repairs
from docalc.repairing.trials import try_repairs
from docalc_rules.expressions import Expression, PolicyEffect, Term, subexpressions, terms
from docalc_rules.rewriting import mentioned
from docalc_rules.surgery import project
from docalc_rules.symbols import names

BUDGET = 1000  # Hedges added as constraints, or problems solved, for each of the two repairs.


def measured_only(problem: Problem) -> Problem:
    """The problem without the nodes that nothing measures: repairs are about the others."""
    graph, asked = problem.graph, mentioned(problem.query)
    kept = graph.mask(asked.union(*(names(term.symbols) for term in problem.data)))
    return problem._replace(graph=project(graph, kept))


def find_repairs(problem: Problem, costs: Costs, budget: int, solve: Solver) -> Repairs:
    """For a query that `solve` does not identify as things stand."""
    failures: dict[Term, Solution] = {}
    for effect in _effects(problem.query):
        if (found := solve(problem._replace(query=effect))).verdict != IDENTIFIABLE:
            failures[effect] = found
    from_joints = None
    if len(failures) == 1:
        ((effect, failure),) = failures.items()
        if hedges_cover(problem.graph, effect, problem.data):
            barred = mentioned(problem.query)
            from_joints = hedged_repairs(problem.graph, effect, problem.data, costs, budget, barred)
            if failure.runs:
                return from_joints
    return try_repairs(problem, costs, budget, from_joints, solve)


def _effects(query: Expression) -> list[Term]:
    """The distributions behind the query's terms, each once; none unless all are ordinary.

    So the average effect of X on Y has just P(Y | do(X)).
    """
    if any(isinstance(part, PolicyEffect) for part in subexpressions(query)):
        return []
    found = []
    for term in terms(query):
        worlds = {event.world for event in term.symbols}
        if len(worlds) == 1 and not term.do:  # P(Y[X=1] | W[X=1]) is P(Y | do(X=1), W).
            outcome, given = (
                {event.stated for event in side} for side in (term.outcome, term.given)
            )
            term = Term(frozenset(outcome), frozenset(worlds.pop()), frozenset(given))
        if not term.is_ordinary:
            return []
        found.append(term if term == query and not term.mean else distribution_behind(term))
    return list(dict.fromkeys(found))
