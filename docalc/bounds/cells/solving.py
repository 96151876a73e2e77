"""Identify a query, or prove an equation, by cases on declared values and under assumptions."""

from __future__ import annotations

from collections.abc import Iterable

from docalc.bounds.cells.rewriting import Rewriter, rewriters
from docalc.counterfactuals import solving
from docalc.errors import InputError
from docalc.identification.solution import Options, Solution
from docalc.language.problem import Problem
from docalc_rules.algebra import algebra
from docalc_rules.assumptions import assumption
from docalc_rules.checker import SUBSTITUTE, Lemma, Proof, ProofError, check_equation, granting
from docalc_rules.expressions import ZERO, Expression, Term, terms
from docalc_rules.premises import Premises
from docalc_search.equations.budget import Budget
from docalc_search.equations.proving import Prover
from docalc_search.equations.trails import Trail, trail_of


def solve(problem: Problem, options: Options) -> Solution | None:
    """The method for `derive`: rewrite the query into terms that are identified anyway."""
    for term in terms(problem.query):
        if term.given and assumption(Term(term.given, term.do), ZERO, problem.premises):
            raise InputError(f"query: an assumption rules out the condition of {term}. Drop one.")
    options, identified = options._replace(prove=True), dict[Term, bool]()

    def usable(term: Term) -> bool:
        if term not in identified:
            identified[term] = bool(_proof(problem._replace(query=term), options))
        return identified[term]

    for rewriter in rewriters(problem.premises, [problem.query], problem.data, usable):
        trail = rewriter.trail(problem.query)
        if trail and (rest := _proof(problem._replace(query=trail.end), options)):
            theorem = trail.follow(trail_of(rest[-1])).without_loops().lemma(rest[-1].right)
            return Solution.proved((*_used(rewriter.lemmas.values(), theorem), *rest[:-1], theorem))
    return None


def _proof(problem: Problem, options: Options) -> Proof | None:
    """An ordinary derivation, unless it needs a condition that an assumption may rule out."""
    proof = solving.solve(problem, options).proof
    if proof and problem.assumptions:
        try:
            check_equation(problem.premises, proof)
        except ProofError:
            return None
    return proof


def prove_equation(
    premises: Premises, left: Expression, right: Expression, budget: Budget
) -> Proof | None:
    """Rewrite one side or both, until algebra or the ordinary prover joins them. Not replayed."""
    known = granting(premises, Lemma(left, (), right))
    tries: list[tuple[Rewriter, Trail, Trail]] = []

    def joined(rewriter: Rewriter, one: Trail, middle: Proof, other: Trail) -> Proof:
        trail = Trail(left).follow(one).follow(trail_of(middle[-1])).follow(other.reversed())
        theorem = trail.without_loops().lemma(right)
        return (*_used(rewriter.lemmas.values(), theorem), *middle[:-1], theorem)

    for rewriter in rewriters(premises, [left, right]):
        for factor in (True, False):
            one, other = (rewriter.trail(side, factor) or Trail(side) for side in (left, right))
            if algebra(one.end, other.end, known):
                middle = Trail(one.end).rewrite("algebra", other.end).without_loops()
                return joined(rewriter, one, (middle.lemma(),), other)
            if not tries:
                tries = [(rewriter, one, Trail(right)), (rewriter, Trail(left), other)]
    # The search is far slower than algebra, so it comes last, and only for the coarsest cells.
    prover = Prover(premises, budget=budget)
    for rewriter, one, other in tries:
        if (one.length or other.length) and (found := prover.prove(one.end, other.end)):
            return joined(rewriter, one, found.proof(other.end), other)
    return None


def _used(lemmas: Iterable[Lemma], theorem: Lemma) -> list[Lemma]:
    sides = [{step.before, step.after} for step in theorem.steps if step.rule == SUBSTITUTE]
    return [lemma for lemma in lemmas if {lemma.left, lemma.right} in sides]
