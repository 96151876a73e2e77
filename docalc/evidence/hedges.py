"""The small hedges of an effect that ID cannot identify, and the parity models that they give."""

from __future__ import annotations

from collections.abc import Sequence

from docalc.evidence.skeletons import Skeleton, skeleton
from docalc.identification.algorithm import IdRun, narrow, run_id
from docalc.proof_log.setting import generous
from docalc_rules.expressions import Term
from docalc_rules.graph import Graph
from docalc_rules.symbols import Symbol, names
from docalc_search.terms.outlines import Goal


def distribution_behind(term: Term) -> Term:
    """What an ordinary probability or mean is a feature of: P(Y | do(X)) for E[Y | do(X=1)]."""
    outcome, do = (frozenset(map(Symbol, names(role))) for role in (term.outcome, term.do))
    return Term(outcome, do, term.given)


def generous_run(graph: Graph, effect: Term, data: Sequence[Term]) -> IdRun:
    """ID, as if each data term were the whole joint distribution under its actions."""
    graph, experiments = generous(graph, effect, data)
    return run_id(graph, Goal.of(graph, effect), experiments)


def small_hedges(run: IdRun) -> Skeleton:
    """The hedges of a failed run, cut down. One that serves all experiments gives two models."""
    outers = [hedge.outer for hedge in run.hedges]
    if len(outers) > 1:
        shared = run.graph.nodes
        for outer in outers:
            shared &= outer
        if (shared := narrow(run.graph, run.failed, shared)[-1]) != run.failed:
            outers = [shared]
    return skeleton(run, outers)
