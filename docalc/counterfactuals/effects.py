"""Derive the effects that a query comes down to, and fit their proofs into the query's own."""

from __future__ import annotations

from time import monotonic

from docalc.identification import solving
from docalc.identification.solution import Options, Solution
from docalc.language.problem import Problem
from docalc.language.verdicts import IDENTIFIABLE
from docalc_rules.checker import Lemma, Proof, Step, unavailable
from docalc_rules.expressions import Product, Term, terms
from docalc_rules.symbols import Symbol, Symbols, fresh
from docalc_search.equations.trails import Trail, trail_of
from docalc_search.worlds.graphs import with_subscripts
from docalc_search.worlds.restating import averaged, in_potential_outcomes, respelled
from docalc_search.worlds.routes import mean_as_sum
from docalc_search.worlds.steps import equate, expanded

LONGEST_RESTATED = 12  # Steps. A longer proof reads better in `do`, where rule 2 is one step.


class Effects:
    """Derives each effect once. `lemmas` gathers what the proofs in `solutions` lean on.

    With `subscripts`, short proofs are written in potential outcomes.
    """

    def __init__(self, problem: Problem, options: Options, subscripts: bool) -> None:
        self.problem, self.options, self.subscripts = problem, options, subscripts
        self.premises, self.start = problem.premises, monotonic()
        self.solutions: dict[Term, Solution] = {}
        self.lemmas: dict[Lemma, None] = {}

    def finish(self, term: Term, effect: Term, taken: Symbols) -> Trail | None:
        """The way to the data from `term`, which is equal to `effect`."""
        if (proof := self._proof(effect, taken)) is None:
            return None
        *lemmas, theorem = proof
        self.lemmas |= dict.fromkeys(lemmas)
        theorem = respelled(theorem, taken)
        restated = None
        if self.subscripts and not lemmas and len(theorem.steps) <= LONGEST_RESTATED:
            restated = in_potential_outcomes(self.premises, theorem) if theorem.steps else None
        if restated is None:
            return equate(self.premises, term, effect).follow(trail_of(theorem))
        start = with_subscripts(self.premises.graph, effect)
        return equate(self.premises, term, start).follow(restated)

    def is_derivable(self, effect: Term) -> bool:
        return self._derive(effect) is not None

    def _proof(self, effect: Term, taken: Symbols) -> Proof | None:
        if (mean := effect.mean) is None:
            return self._derive(effect)
        y = fresh(mean.name, taken)
        chance = effect._replace(outcome=effect.outcome - {mean} | {y})
        if (proof := self._derive(chance)) is None:
            return None
        *lemmas, theorem = proof
        entries = [e.left for e in lemmas if e.where and isinstance(e.left, Term)]
        sources = [*self.problem.data, *entries]
        restated = [lemma if lemma.where else averaged(lemma, y) for lemma in proof]
        if None not in restated:
            *means, last = filter(None, restated)
            if not unavailable((split := _split(last)).right, sources):
                return (*dict.fromkeys([*lemmas, *means]), split)
        # The mean is then a sum over values or, where no data term has the variable by itself,
        # that of a distribution which a `where` entry defines.
        if not unavailable(Term(frozenset([Symbol(mean.name)])), sources):
            steps = mean_as_sum(effect, taken)
            inside = expanded(steps.end, taken, lambda *_: trail_of(theorem))
            return (*lemmas, steps.follow(inside or Trail(steps.end)).lemma())
        return (*lemmas, theorem._replace(where=True), _split(Lemma(effect, (), effect)))

    def _derive(self, effect: Term) -> Proof | None:
        if not unavailable(effect, self.problem.data):
            return (Lemma(effect, (), effect),)
        if effect not in self.solutions:
            options, limit = self.options, self.options.time_limit
            if limit is not None:
                left = round(limit - (monotonic() - self.start), 3)
                options = options._replace(time_limit=max(0.0, left))
            self.solutions[effect] = solving.solve(self.problem._replace(query=effect), options)
        found = self.solutions[effect]
        if found.verdict != IDENTIFIABLE or found.proof:
            return found.proof
        # ID gives a formula alone. It is carried along as one step, which nothing replays.
        assert found.estimand is not None
        entries = [Lemma(left, (), right, where=True) for left, right in found.where]
        return (*entries, Lemma(effect, (Step("ID", effect, found.estimand),), found.estimand))


def _split(lemma: Lemma) -> Lemma:
    """Write each E[Y; z | C] as E[Y | z, C] P(z | C), as an estimand has means of one variable."""
    joint = [term for term in terms(lemma.right) if term.mean and len(term.outcome) > 1]
    if not joint:
        return lemma
    trail = trail_of(lemma)
    for term in joint:
        rest = frozenset([symbol for symbol in term.outcome if symbol != term.mean])
        mean = Term(term.outcome - rest, term.do, term.given | rest)
        trail.replace("chain rule", term, Product((mean, term._replace(outcome=rest))))
    return trail.lemma()
