"""Find the factor of a query that the data cannot give."""

from __future__ import annotations

from docalc.identification.algorithm import run_id
from docalc.identification.solution import Obstruction
from docalc.language.problem import Problem
from docalc.proof_log.factors import effect_of, generous_data, needed_factors, two_values
from docalc_rules.expressions import Expression
from docalc_rules.rewriting import free
from docalc_rules.symbols import names
from docalc_search.terms.outlines import Goal
from docalc_search.worlds.steps import scoped_terms


def find_obstruction(problem: Problem) -> Obstruction | None:
    """Why a term of the query is beyond the data. With several terms, they may yet cancel."""
    found = (
        _obstruction(problem, term) for term, _ in scoped_terms(problem.query, free(problem.query))
    )
    return next(filter(None, found), None)


def _obstruction(problem: Problem, term: Expression) -> Obstruction | None:
    graph, data = generous_data(problem.graph, term, problem.data)
    factors = needed_factors(graph, term, data)
    for factor in factors:
        if values := two_values(factor):
            return Obstruction(term, factor, values)
    experiments = [graph.mask(names(source.do)) for source in data]
    for factor in factors:
        effect = effect_of(factor)
        if not run_id(graph, Goal.of(graph, effect), experiments).identifiable:
            return Obstruction(term, factor, effect=effect)
    return None
