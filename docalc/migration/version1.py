"""Version 1 in the spelling of version 2. For the do-calculus, that is all that it needs."""

from __future__ import annotations

import re
from typing import Any

from docalc.language.marks import QUOTED
from docalc.language.plain import Claim
from docalc.language.verdicts import IDENTIFIABLE, NOT_IDENTIFIABLE
from docalc.models.discrete import is_natural
from docalc.proof_log.log import Fields, Log
from docalc_rules.checker import unavailable
from docalc_rules.expressions import Expression, PolicyEffect, Term, product

# What stays as it is, a quoted name; or else the primes of a constant, as in X'=1 or Y'[X]=1.
_PRIMES = rf"""(?s)({QUOTED})|'++(?=(?:\[(?:{QUOTED}|[^]["])*+\])?=)"""
_QUESTION, _ANSWER = (
    ("query", "claim", "data"),
    ("estimand", "where", "steps", "lemmas", "reductions"),
)


def respelled(fields: Fields) -> Fields:
    """Version 1 kept the primes of a constant, which mean nothing."""

    def changes(names: tuple[str, ...]) -> dict[str, Any]:
        logged = {name: fields.field(name, object) for name in names if fields.has(name)}
        return {name: new for name, old in logged.items() if (new := _unprimed(old)) != old}

    question = changes(_QUESTION)
    answer = changes(_ANSWER) if question else {}
    return _with_known_policies(fields.updated({"version": 2, **question, **answer}))


def _with_known_policies(fields: Fields) -> Fields:
    """A policy P(X | C) was any known one, and is now the population's own.

    So an estimand needs it among the data, and a "no" or a refutation is about P*(X | C).
    """
    asked = (fields.field(name, object) for name in ("query", "claim") if fields.has(name))
    if not any(" ~ P(" in str(text) for text in asked):
        return fields
    log = Log(fields)
    if log.verdict in (NOT_IDENTIFIABLE, "refuted"):
        return fields.updated(_starred(log))
    lacking = unavailable(product(policy_terms(log.query)), log.data)
    if lacking and log.verdict == IDENTIFIABLE:
        return fields.updated({"data": [str(term) for term in (*log.data, *lacking)]})
    return fields


def _starred(log: Log) -> dict[str, Any]:
    """The question and the names of any tables of policies, with a P* for each such P."""
    field = "query" if log.has("query") else "claim"
    question = log.field(field, str)
    unused = f" ~ P{'*' * (1 + question.count('*'))}("

    def starred(text: str) -> str:
        return re.sub(rf"(?s)({QUOTED})| ~ P\(", lambda match: match[1] or unused, text)

    changes: dict[str, Any] = {field: starred(question)}
    if changes[field] != question and log.has("counterexample"):
        example = log.field("counterexample", dict[str, Any])
        if isinstance(tables := example.get("policies"), dict):
            renamed = {starred(name): table for name, table in tables.items()}
            changes["counterexample"] = example | {"policies": renamed}
    return changes


def policy_terms(query: Expression | None) -> list[Term]:
    """The policies that are written P(X | C), as terms."""
    policies = query.policies if isinstance(query, PolicyEffect) else ()
    drawn = filter(is_natural, policies)
    return [Term(frozenset([policy.target]), given=frozenset(policy.inputs)) for policy in drawn]


def _unprimed(value: object, depth: int = 0) -> object:
    if isinstance(value, str):
        return re.sub(_PRIMES, r"\1", value) if "'" in value else value
    if isinstance(value, list) and depth == 0:
        return [_unprimed(item, 1) for item in value]
    if isinstance(value, dict) and depth == 1:
        return {key: _unprimed(item, 2) for key, item in value.items()}
    return value


def is_ordinary(log: Log) -> bool:
    """Is the log about no counterfactual and no policy? A refutation was always whole."""
    sides = (log.claim.left, log.claim.right) if isinstance(log.claim, Claim) else (log.query,)
    return log.verdict == "refuted" or not any(map(_needed_a_theorem, sides))


def _needed_a_theorem(side: Expression | None) -> bool:
    """Version 1 reduced these by a theorem that its kernel did not know, and logged no steps."""
    return isinstance(side, PolicyEffect) or (isinstance(side, Term) and not side.is_ordinary)
