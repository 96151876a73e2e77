"""Prove the adjustment formula or ID's own, where that is shorter than what the search found."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from docalc.errors import InputError
from docalc.identification import formulas
from docalc.identification.algorithm import IdRun
from docalc.identification.solution import Entries, Solution
from docalc.language.problem import Problem
from docalc_rules.checker import Lemma, Proof
from docalc_rules.expressions import Expression, Term, terms
from docalc_rules.symbols import names


def no_longer_than_rivals(problem: Problem, run: IdRun, found: Solution) -> Solution:
    """A proof of the adjustment formula if it holds, or of ID's if shorter, or else `found`."""
    for estimand, where in _rivals(problem, run, found):
        if proof := _proof(problem, (*where, (problem.query, estimand))):
            return Solution.proved(proof)
    return found


def _rivals(problem: Problem, run: IdRun, found: Solution) -> Iterator[tuple[Expression, Entries]]:
    query, size = problem.query, found.terms
    assert isinstance(query, Term)
    # The search adjusts for causes of the actions. With several, their effects may be needed too.
    if len(query.do) > 1 and problem.observational and not _is_adjustment(query, found):
        yield from _by_adjustment(run, query)
    with suppress(InputError):  # ID's formula is past the limit on size.
        if size > 1 and formulas.count_terms(run) < size:
            yield formulas.estimand(run, query)


def _by_adjustment(run: IdRun, query: Term) -> Iterator[tuple[Expression, Entries]]:
    from docalc.identification.criteria.backdoor import adjustment_formula, best_adjustment_set
    from docalc.identification.criteria.effect import effect_of

    graph, (y, x, w) = run.graph, map(names, query)
    if run.goal.w & graph.descendants(run.goal.x):
        return
    covariates = best_adjustment_set(graph, x, y, graph.named(graph.nodes), w)
    if covariates and (effect := effect_of(graph, query)):
        yield adjustment_formula(effect, (graph.mask(covariates),)), ()


def _is_adjustment(query: Term, found: Solution) -> bool:
    """One term, or the outcome's and a weight that depends on no action."""
    assert found.estimand is not None
    others = [term for term in terms(found.estimand) if term.outcome != query.outcome]
    return found.terms <= 2 and all(term.given <= query.given for term in others)


def _proof(problem: Problem, equations: tuple[tuple[Expression, Expression], ...]) -> Proof | None:
    from docalc_search.equations.proving import Prover

    prover, proof = Prover(problem.premises, problem.graph), list[Lemma]()
    for left, right in equations:
        if not (found := prover.prove(left, right)):
            return None
        proof += [*found.lemmas, found.trail.lemma(right)._replace(where=left != problem.query)]
    return tuple(proof)
