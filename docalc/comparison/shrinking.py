"""Cut a disagreement down until no node, edge, data term or variable of the query can go."""

from __future__ import annotations

from collections.abc import Iterator

from docalc.comparison.cases import Case
from docalc.comparison.records import DISAGREE, Record, run_case
from docalc.errors import InputError
from docalc.language.diagram import Diagram
from docalc.language.problem import Problem
from docalc.models.pairs import within
from docalc.reading.problems import read_problem
from docalc_rules.expressions import Term
from docalc_rules.graph import Graph
from docalc_rules.rewriting import mentioned
from docalc_rules.surgery import project


def smallest_disagreement(record: Record, time_limit: float | None) -> Record:
    while True:
        for case in _smaller(read_problem(record.graph, record.query, record.data)):
            try:
                found = run_case(case._replace(id=record.id, family=record.family), time_limit)
            except InputError:
                continue
            if found.status == DISAGREE:
                record = found
                break
        else:
            return record


def _smaller(problem: Problem) -> Iterator[Case]:
    """Large cuts first."""
    graph, query, data = problem.graph, problem.query, problem.data
    names, directed, bidirected = graph.named(graph.nodes), graph.directed(), graph.bidirected()
    spare = [name for name in names if name not in mentioned(query)]
    size = len(spare)
    while size:
        for start in range(0, len(spare), size):
            gone = set(spare[start : start + size])
            edges = ([e for e in kind if gone.isdisjoint(e)] for kind in (directed, bidirected))
            yield _case(problem, Graph.of((name for name in names if name not in gone), *edges))
            yield _case(problem, project(graph, graph.nodes & ~graph.mask(gone)))
        size //= 2
    if len(data) > 1:
        for term in data:
            yield _case(problem._replace(data=tuple(t for t in data if t != term)), graph)
    if isinstance(query, Term):
        for symbol in sorted(query.symbols):
            yield _case(problem._replace(query=Term(*(part - {symbol} for part in query))), graph)
    for edge in directed:
        yield _case(problem, Graph.of(names, [e for e in directed if e != edge], bidirected))
    for edge in bidirected:
        yield _case(problem, Graph.of(names, directed, [e for e in bidirected if e != edge]))


def _case(problem: Problem, graph: Graph) -> Case:
    """The problem on another graph, with the data cut down to its nodes."""
    kept = set(graph.named(graph.nodes))
    cut = (within(term, kept) for term in problem.data)
    data = None if problem.observational else tuple(str(term) for term in cut if term.outcome)
    declared = {name: v for name, v in problem.diagram.values.items() if name in kept}
    smaller = Graph.of(graph.named(graph.nodes), graph.directed(), graph.bidirected())
    return Case(str(Diagram(smaller, values=declared)), str(problem.query), data)
