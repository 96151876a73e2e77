"""`check`: decide from a log alone whether what it states is so."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from docalc.answers.answer import IDENTIFIABLE, NOT_IDENTIFIABLE
from docalc.answers.solving import entries_of
from docalc.checking.log import Log, read_expression, read_lemmas, read_log
from docalc.errors import InputError
from docalc.problem import Problem
from docalc.queries import Counterfactual, PolicyEffect
from docalc.reading import read_graph, read_logged, working_graph
from docalc.rendering.blocks import Block, Equation, Heading, Inline, Paragraph, Style
from docalc.result import Result
from docalc_rules.checker import Lemma, Proof, ProofError, check_identification
from docalc_rules.expressions import Term
from docalc_rules.graph import Graph


@dataclass(repr=False, eq=False)
class Check(Result):
    """`reason` says what was checked or, for "invalid", what is wrong."""

    verdict: str
    reason: str
    statement: tuple[Block, ...] = ()
    graph: Graph | None = None
    proof: Proof = ()

    def to_dict(self) -> dict[str, Any]:
        return {"verdict": self.verdict, "reason": self.reason}

    def to_smt(self) -> str:
        """The side conditions of the replayed steps, as an SMT-LIB script."""
        from docalc.checking.smt import smt_script

        return smt_script(self.graph or Graph.of((), ()), self.proof)

    def present(self, style: Style) -> list[Block]:
        return [Heading(self.verdict.capitalize()), *self.statement, Paragraph([self.reason])]


def check(text: str, *, smt: bool = False) -> Check:
    """Replay the JSON of `derive` or `verify`. With `smt`, z3 decides each side condition too."""
    log = read_log(text)
    try:
        result = _replay(log)
        if smt and result.graph:
            from docalc.checking.smt import smt_failures

            if smt_failures(result.graph, result.proof):
                raise ProofError("z3 rejects a side condition that the kernel accepts")
            result.reason += " z3 confirmed every side condition."
    except ProofError as error:
        return Check("invalid", f"The log is rejected: {error}.".replace("..", "."))
    return result


def _replay(log: Log) -> Check:
    if log.verdict == IDENTIFIABLE:
        return _derivation(log, _problem(log))
    if log.verdict == NOT_IDENTIFIABLE:
        return _refusal(log, _problem(log))
    raise ProofError(f"the verdict {log.verdict!r} comes with nothing that can be checked")


def _problem(log: Log) -> Problem:
    diagram = read_graph(log.graph)
    query = read_logged(log.query or "", diagram.graph, "query")
    data = [read_logged(text, diagram.graph, "data") for text in log.data]
    sources = tuple(term for term in data if isinstance(term, Term))
    if len(sources) < len(data) or not isinstance(query, Term | Counterfactual | PolicyEffect):
        raise InputError("proof log: the query and each of the data must be a single term.")
    return Problem(diagram, working_graph(diagram, (query, *sources)), query, sources)


def _derivation(log: Log, problem: Problem) -> Check:
    graph, query = problem.diagram.graph, problem.query
    assert isinstance(query, Term)
    lemmas, steps = read_lemmas(log, graph)
    estimand = read_expression(log.estimand or "", graph, "estimand")
    proof = (*lemmas, Lemma(query, steps, estimand))
    check_identification(graph, query, problem.data, proof)
    entries = entries_of(proof)
    if log.where != [f"{left} = {right}" for left, right in entries]:
        raise ProofError("the `where` entries are not those that the lemmas prove")
    statement: list[Block] = [Equation(query, estimand)]
    if entries:
        statement += [Paragraph(["where"]), *(Equation(*entry) for entry in entries)]
    reason = "The kernel replayed every step from the query to an estimand over the data."
    return Check("valid", reason, tuple(statement), graph, proof)


def _refusal(log: Log, problem: Problem) -> Check:
    from docalc.evidence import countermodel_fault, hedge_fault

    _, graph, query, data = problem
    if log.hedges is None or not isinstance(query, Term):
        raise ProofError("the log holds no hedge")
    fault = hedge_fault(graph, query, data, [(h.inner, h.outer) for h in log.hedges])
    reason = "The hedge is in the graph."
    if log.counterexample is not None and not fault:
        fault = countermodel_fault(graph, query, data, log.counterexample.get("models"))
        reason += " The two models are positive, agree on the data and differ on the query."
    if fault:
        raise ProofError(fault)
    said: list[Inline] = ["The query ", query, " is not identifiable."]
    return Check("valid", reason, (Paragraph(said),))
