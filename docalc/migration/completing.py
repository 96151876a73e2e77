"""Supply the steps that version 1 left to a theorem, for counterfactuals and policies.

The log's own steps stay in the proof, and its question and estimand stay as they are.
"""

from __future__ import annotations

from functools import partial
from typing import Any

import msgspec

from docalc.counterfactuals.solving import solve
from docalc.errors import InputError
from docalc.identification.solution import Options
from docalc.language.plain import Claim, PlainReader
from docalc.language.problem import Problem
from docalc.migration.treated import copy_name, in_worlds
from docalc.migration.version1 import policy_terms
from docalc.proof_log.derivations import read_proof
from docalc.proof_log.log import Log
from docalc.proof_log.writing import proof_fields
from docalc_rules.checker import Lemma, ProofError, gives, granting
from docalc_rules.expressions import ONE, Expression, Term, terms
from docalc_rules.premises import Premises, StepError
from docalc_rules.rewriting import free, mentioned
from docalc_rules.surgery import project
from docalc_rules.symbols import Symbol, names
from docalc_search.equations.proving import Prover
from docalc_search.equations.trails import Trail, trail_of


class _LoggedReduction(msgspec.Struct):
    formula: str
    equals: str


def missing_steps(log: Log) -> dict[str, Any]:
    """The fields `steps` and `lemmas`, with a whole proof of what the log states."""
    if not log.has("steps"):
        return {}
    completer = _Completer(log)
    if isinstance(log.claim, Claim):
        theorem = completer.claim(log.claim)
        return proof_fields((*completer.lemmas, theorem))
    estimand = log.field("estimand", str)
    for symbol in sorted(free(log.asked())):
        if symbol.is_constant:  # Version 1 did not quote the value in an indicator, [Y = a b].
            estimand = estimand.replace(f" = {symbol.value}]", f" = {symbol.label}]")
    theorem = completer.answer(log.asked(), log.expression(estimand, "estimand"))
    return proof_fields((*completer.lemmas, theorem)) | {"estimand": estimand}


class _Completer:
    """`lemmas` gathers the log's own lemmas, and those that the new steps need."""

    def __init__(self, log: Log) -> None:
        self.log, self.graph = log, log.premises.graph
        self.copy = copy_name(self.graph)
        self.lemmas: list[Lemma] = []

    def answer(self, query: Expression, estimand: Expression) -> Lemma:
        """The log proves the effects that the query was reduced to, each by itself."""
        *lemmas, theorem = read_proof(self.log, ONE, ONE, self._read)
        if theorem.steps:  # An effect on the treated has no lemmas, and no ends are logged.
            lemmas.append(_between_its_ends(theorem))
        for lemma in lemmas:
            self._keep(lemma)
        _require_proved_terms(query, estimand, self.lemmas)
        return self._reduction(query, estimand).lemma(estimand)

    def claim(self, claim: Claim) -> Lemma:
        """The log's steps join the expressions that its two sides were reduced to."""
        read = partial(self.log.expression, place="reductions")
        reductions = self.log.items("reductions", _LoggedReduction)
        reduced = {read(entry.formula): read(entry.equals) for entry in reductions}
        left, right = (reduced.get(side, side) for side in (claim.left, claim.right))
        *lemmas, theorem = read_proof(self.log, left, right)
        self.lemmas += [*lemmas, theorem]
        trail = self._reduction(claim.left, left)
        if theorem.steps:
            trail.rewrite("substitute", right)
        return trail.follow(self._reduction(claim.right, right).reversed()).lemma(claim.right)

    def _read(self, text: str, place: str) -> Expression:
        try:
            return PlainReader({*self.graph.names, self.copy}).expression(text)
        except InputError as error:
            raise ProofError(f"{place}: {error}") from None

    def _keep(self, lemma: Lemma) -> None:
        if self.copy in mentioned(lemma.left):
            lemma = in_worlds(self.graph, lemma, self._bridge).lemma()
        # Two effects may need the same where entry, which the estimand lists once.
        repeated = lemma.where and any(e.where and e.left == lemma.left for e in self.lemmas)
        self.lemmas.append(lemma._replace(where=False) if repeated else lemma)

    def _bridge(self, left: Expression, right: Expression) -> Trail:
        if trail := self._proved(self.log.premises, left, right):
            return trail
        raise ProofError(f"no steps were found from {left} to {right}")

    def _reduction(self, side: Expression, reduced: Expression) -> Trail:
        """Steps from a counterfactual or a policy's effect to what version 1 made of it."""
        premises = granting(self.log.premises, Lemma(side, (), side))
        if trail := self._proved(premises, side, reduced):
            return trail
        problem = Problem(self.log.diagram, self.graph, side, self.log.data)
        if proof := solve(problem, Options()).proof:
            self.lemmas += [lemma._replace(where=False) for lemma in proof[:-1]]
            if rest := self._proved(premises, proof[-1].right, reduced):
                return trail_of(proof[-1]).follow(rest)
        raise ProofError(
            f"version 1 logged no steps from {side} to {reduced}, and none were found. "
            "Run the command again for a log with every step"
        )

    def _proved(self, premises: Premises, left: Expression, right: Expression) -> Trail | None:
        hidden = self.log.diagram.latent - mentioned(left) - mentioned(right)
        graph = project(self.graph, self.graph.nodes & ~self.graph.mask(hidden))
        if found := Prover(premises, graph).prove(left, right):
            self.lemmas += found.lemmas
            return found.trail
        return None


def _between_its_ends(theorem: Lemma) -> Lemma:
    started = theorem._replace(left=theorem.steps[0].before)
    try:
        *_, end = started.lines()
    except StepError as error:
        raise ProofError(str(error)) from None
    return started._replace(right=end)


def _require_proved_terms(query: Expression, estimand: Expression, lemmas: list[Lemma]) -> None:
    """The estimand was put together from the lemmas' right sides, so none may be missing."""

    def general(term: Term) -> Term:
        return Term(*(frozenset(map(Symbol, names(role))) for role in term))

    proved = [general(term) for lemma in lemmas for term in terms(lemma.right)]
    proved += policy_terms(query)
    for term in terms(estimand):
        if not any(gives(source, general(term)) for source in proved):
            raise ProofError(f"the estimand has {term}, which none of the log's steps lead to")
