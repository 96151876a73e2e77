"""Check the factor that backs a counterfactual's "not identifiable". No solver is run."""

from __future__ import annotations

import msgspec

from docalc.proof_log.factors import (
    effect_of,
    generous_data,
    needed_factors,
    theorem_applies,
    two_values,
)
from docalc.proof_log.hedges import LoggedHedge, hedge_fault
from docalc.proof_log.log import Confirmed, Log
from docalc_rules.checker import ProofError
from docalc_rules.expressions import Term


class LoggedObstruction(msgspec.Struct):
    factor: str
    hedges: list[LoggedHedge] = []


def check(log: Log) -> Confirmed:
    query, logged = log.asked(), log.field("obstruction", LoggedObstruction)
    if not theorem_applies(log.premises, query):
        raise ProofError(
            "a factor settles only a single term, with no assumptions, contexts or declared values"
        )
    graph, data = generous_data(log.premises.graph, query, log.data)
    factor = log.expression(logged.factor, "obstruction")
    if not isinstance(factor, Term) or factor not in needed_factors(graph, query, data):
        raise ProofError(f"{factor} is not a factor that the query needs")
    if values := two_values(factor):
        return Confirmed(f"The query needs {factor}, with both {values[0]} and {values[1]}.")
    hedges = [(hedge.inner, hedge.outer) for hedge in logged.hedges]
    if fault := hedge_fault(graph, effect_of(factor), data, hedges):
        raise ProofError(fault)
    return Confirmed(f"The query needs {effect_of(factor)}, whose hedge is in the graph.")
