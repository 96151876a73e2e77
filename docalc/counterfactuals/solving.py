"""The method for any query but one effect: reduce each of its terms, and derive the effects."""

from __future__ import annotations

from collections.abc import Iterator

from docalc.counterfactuals.contrasts import patterns, tidied
from docalc.counterfactuals.effects import Effects
from docalc.counterfactuals.ratios import by_bayes
from docalc.errors import InputError
from docalc.identification.solution import Options, Solution
from docalc.language.problem import Problem
from docalc.language.verdicts import NOT_DERIVABLE, NOT_IDENTIFIABLE, UNKNOWN
from docalc_rules.checker import SUBSTITUTE, Lemma, Proof, gives, granting, unavailable
from docalc_rules.copies import Copies
from docalc_rules.expressions import Term, terms
from docalc_rules.premises import Premises
from docalc_rules.rewriting import free, mentioned
from docalc_rules.surgery import project
from docalc_rules.symbols import Symbols, has_worlds, names
from docalc_rules.worlds import clashes
from docalc_search.algebra import renamed
from docalc_search.equations.budget import Budget
from docalc_search.equations.links import Terms
from docalc_search.equations.trails import Trail
from docalc_search.worlds.reducing import Reducer, to_effects
from docalc_search.worlds.routes import WorldRouter
from docalc_search.worlds.steps import AnyTerm, expanded, scoped_terms


def solve(problem: Problem, options: Options) -> Solution:
    _refuse_impossible_conditions(problem)
    prover = _Prover(problem, options)
    proof = prover.prove(Trail(problem.query))
    if proof is None and not isinstance(problem.query, AnyTerm):
        proof = next(filter(None, map(prover.prove, prover.cancellations())), None)
    parts = list(prover.effects.solutions.values())
    found = _failure(problem, parts) if proof is None else Solution.proved(proof)
    return found._replace(
        proof=found.proof if options.prove else None,
        guide=max((part.guide for part in parts), key=_by_reliance, default=found.guide),
        expanded=tuple(goal for part in parts for goal in part.expanded),
        runs=tuple(run for part in parts for run in part.runs),
    )


def _by_reliance(guide: str) -> tuple[bool, str]:
    """Of the parts' guides, one that follows ID counts before those that know nothing of it."""
    return guide not in ("exact", "closure", "none"), guide


class _Prover:
    def __init__(self, problem: Problem, options: Options) -> None:
        self.problem, self.premises, query = problem, problem.premises, problem.query
        recorded = [problem.graph.mask(names(term.symbols)) for term in problem.data]
        seen = problem.graph.mask(mentioned(query))
        for nodes in recorded:
            seen |= nodes
        self.graph, self.recorded = project(problem.graph, seen), recorded
        subscripts = options.prove and any(has_worlds(term.symbols) for term in terms(query))
        self.effects = Effects(problem, options, subscripts)
        self.general: dict[AnyTerm, Lemma | None] = {}

    def prove(self, start: Trail) -> Proof | None:
        """Go on from the end of `start` to the data."""
        query, taken = start.start, free(start.start)
        reducer = self._reducer(granting(self.premises, Lemma(query, (), query)))
        needed = [t for t, _ in scoped_terms(start.end, taken) if unavailable(t, self.problem.data)]
        common = patterns(needed)

        def expand(term: AnyTerm, visible: Symbols) -> Trail | None:
            form, values = common.get(term, (term, {}))
            if term in common and (lemma := self._lemma(form)):
                found = renamed(lemma.right, values, visible)
                return Trail(term).rewrite(SUBSTITUTE, found) if lemma.steps else Trail(term)
            return reducer.reduce(term, visible)

        if (rest := expanded(start.end, taken, expand)) is None:
            return None
        theorem = start.follow(rest).follow(tidied(self.premises, rest.end)).lemma()
        lemmas = [*self.effects.lemmas, *filter(None, self.general.values()), theorem]
        return _without_spare_entries(lemmas, self.problem)

    def cancellations(self) -> Iterator[Trail]:
        """Ways to rewrite the query so that terms which cannot be derived may cancel."""
        in_effects = to_effects(self.premises, self.graph, self.problem.query)
        equal = Terms(self.premises._replace(graph=self.graph), Budget())

        def normal(term: AnyTerm, _: Symbols) -> Trail:
            if isinstance(term, Term) and term.is_ordinary and not self.premises.assumptions:
                return Trail(term).follow(equal.link(term, equal.reduced(term)))
            return Trail(term)

        trail = in_effects.copy().follow(expanded(in_effects.end, free(in_effects.start), normal))
        yield trail.follow(tidied(self.premises, trail.end))
        if not self.premises.assumptions:
            turned = by_bayes(equal, self.effects.is_derivable, in_effects.end)
            if turned.hops:
                yield in_effects.follow(turned)

    def _lemma(self, form: AnyTerm) -> Lemma | None:
        if form not in self.general:
            trail = self._reducer(self.premises).reduce(form, free(form))
            tidy = trail and trail.follow(tidied(self.premises, trail.end))
            self.general[form] = tidy.lemma() if tidy else None
        return self.general[form]

    def _reducer(self, premises: Premises) -> Reducer:
        return Reducer(WorldRouter(premises, self.graph, self.recorded), self.effects.finish)


def _without_spare_entries(lemmas: list[Lemma], problem: Problem) -> Proof:
    """Leave out the `where` entries of routes that failed, and those that repeat another."""
    *earlier, theorem = lemmas
    kept, wanted = [theorem], unavailable(theorem.right, problem.data)
    for place, lemma in reversed(list(enumerate(earlier))):
        if lemma.where:
            assert isinstance(lemma.left, Term)
            repeated = any(other.where and other.left == lemma.left for other in earlier[:place])
            if repeated or not any(isinstance(t, Term) and gives(lemma.left, t) for t in wanted):
                continue
            wanted += unavailable(lemma.right, problem.data)
        if lemma.steps or lemma.where:
            kept.append(lemma)
    return tuple(reversed(kept))


def _failure(problem: Problem, parts: list[Solution]) -> Solution:
    from docalc.counterfactuals.obstructions import find_obstruction
    from docalc.proof_log.factors import theorem_applies

    obstruction = find_obstruction(problem)
    if obstruction and theorem_applies(problem.premises, problem.query):
        return Solution(NOT_IDENTIFIABLE, obstruction=obstruction)
    if unknown := [part for part in parts if part.verdict == UNKNOWN]:
        return Solution(UNKNOWN, reason=unknown[0].reason)
    return Solution(NOT_DERIVABLE, obstruction=obstruction)


def _refuse_impossible_conditions(problem: Problem) -> None:
    for term in terms(problem.query):
        if not term.is_ordinary:
            facts = Copies(problem.graph).facts(term.given, merge=True)
            for one, other in clashes(facts.values()):
                if one.value and other.value:
                    raise InputError(
                        f"query: the condition cannot happen, as one variable would be both {one} "
                        f"and {other}. Drop or change one of those events."
                    )
