"""Estimands that adjust for a chosen set of covariates, with their proofs."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from docalc.errors import InputError
from docalc.identification.criteria.backdoor import best_adjustment_set, is_adjustment_set
from docalc.identification.solution import Solution
from docalc.language.problem import Problem
from docalc_rules.checker import check_identification, gives
from docalc_rules.expressions import Expression, PolicyEffect, Term, product, rebuilt, terms
from docalc_rules.graph import Graph
from docalc_rules.policies import unfolded
from docalc_rules.rewriting import free, mentioned
from docalc_rules.symbols import NONE, Symbol, Symbols, fresh, has_worlds, listed, names
from docalc_search.algebra import summed
from docalc_search.equations.proving import prove


class _Effect(NamedTuple):
    """P(outcome | given) had `actions` been imposed, among the units whose own were `natural`."""

    outcome: Symbols
    actions: Symbols
    given: Symbols
    natural: Symbols


class _NoAdjustment(Exception):
    """The text says why."""


def named_adjustment(problem: Problem, covariates: Sequence[str]) -> Solution:
    """The estimand that adjusts for just these covariates. They must be a valid set."""
    graph = problem.graph

    def checked(effect: _Effect) -> Sequence[str]:
        treatments, outcomes = sorted(names(effect.actions)), sorted(names(effect.outcome))
        chosen = sorted({*covariates, *names(effect.given)})
        if set(chosen).isdisjoint(treatments + outcomes) and is_adjustment_set(
            graph, treatments, outcomes, chosen
        ):
            return covariates
        best = _best(graph, effect, problem.diagram.observed)
        mend = "No set is." if best is None else f"One that is: {_spelled(best)}."
        raise _NoAdjustment(
            f"{_spelled(covariates)} is not a valid adjustment set for the effect of "
            f"{_spelled(treatments)} on {_spelled(outcomes)}. {mend}"
        )

    try:
        return _proved(problem, _formula(problem, checked))
    except _NoAdjustment as error:
        raise InputError(f"adjust: {error}") from None


def best_adjustment(
    problem: Problem, derived: Solution, usable: Callable[[str], bool]
) -> Solution | None:
    """The estimand with the most precise set of usable covariates, unless `derived` has them."""

    def best(effect: _Effect) -> Sequence[str]:
        # Columns are slow to read, so only those that would be chosen are looked at.
        candidates = list(problem.diagram.observed)
        while (chosen := _best(problem.graph, effect, candidates)) is not None:
            if not (unusable := [name for name in chosen if not usable(name)]):
                return chosen
            candidates = [name for name in candidates if name not in unusable]
        raise _NoAdjustment

    try:
        estimand = _formula(problem, best)
        is_same = derived.estimand is not None and mentioned(estimand) == mentioned(
            derived.estimand
        )
        return None if is_same and not derived.where else _proved(problem, estimand)
    except _NoAdjustment:
        return None


def _best(graph: Graph, effect: _Effect, observed: Collection[str]) -> list[str] | None:
    treatments, outcomes, given = (
        sorted(names(symbols)) for symbols in (effect.actions, effect.outcome, effect.given)
    )
    return best_adjustment_set(graph, treatments, outcomes, list(observed), given)


def _spelled(nodes: Sequence[str]) -> str:
    return f"{{{listed(map(Symbol, nodes))}}}"


def _formula(problem: Problem, choose: Callable[[_Effect], Sequence[str]]) -> Expression:
    """The query, with each effect in it adjusted for the covariates that `choose` gives."""
    recorded = problem.diagram.recorded

    def where_seen(term: Term) -> Term:
        """Whether the rows that have these variables will do is for the prover to say."""
        indicators = {recorded[name] for name in names(term.symbols) if name in recorded}
        return term._replace(given=term.given | indicators)

    def formula(part: Expression) -> Expression:
        if isinstance(part, PolicyEffect):
            return formula(unfolded(problem.graph, part))
        if not isinstance(part, Term):
            return rebuilt(part, formula)
        if not (part.do or has_worlds(part.symbols)):
            return part
        effect = _effect(problem.graph, part)
        if effect.actions == effect.natural:
            return where_seen(Term(effect.outcome, NONE, effect.actions | effect.given))
        wanted = [name for name in choose(effect) if name not in names(effect.given)]
        covariates = frozenset(fresh(name, free(part)) for name in wanted)
        partly = frozenset(symbol for symbol in covariates if symbol.name in recorded)
        whole, given = covariates - partly, effect.given | effect.natural
        factors = [
            Term(effect.outcome, NONE, effect.actions | effect.given | covariates),
            Term(partly, NONE, given | whole),
            Term(whole, NONE, given),
        ]
        return summed(covariates, product(where_seen(term) for term in factors if term.outcome))

    return formula(problem.query)


def _proved(problem: Problem, estimand: Expression) -> Solution:
    for term in terms(estimand):
        if not any(gives(source, term) for source in problem.data):
            raise _NoAdjustment(f"that needs {term}, which the data do not give.")
    if (found := prove(problem.premises, problem.query, estimand)) is None:
        raise _NoAdjustment(f"docalc found no proof that the query equals {estimand}.")
    proof = found.proof(estimand)
    check_identification(problem.premises, problem.query, problem.data, proof)
    return Solution.proved(proof)


def _effect(graph: Graph, term: Term) -> _Effect:
    events = term.in_worlds()
    world, *others = {event.world for event in events.outcome}
    actions = frozenset(world)
    given = frozenset(event.stated for event in events.given if event.name not in names(actions))
    natural = frozenset(event for event in events.given if event.name in names(actions))
    affected = graph.named(graph.descendants(graph.mask(names(actions))))
    outcome = frozenset(event.stated for event in events.outcome)
    if (
        others
        or has_worlds(actions | natural)
        or any(event.world not in (world, ()) for event in events.given)
        or not names(given).isdisjoint(affected)
        or not Term(outcome, actions, given).is_ordinary
    ):
        raise _NoAdjustment(f"{term} is no effect that one adjustment set gives. Leave adjust out.")
    return _Effect(outcome, actions, given, natural)
