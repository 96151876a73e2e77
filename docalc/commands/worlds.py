"""Diagrams that span worlds: `twin_network` and `counterfactual_graph`."""

from __future__ import annotations

from collections.abc import Iterable

from docalc.commands.diagrams import ShownDiagram
from docalc.counterfactuals.networks import drawn
from docalc.errors import InputError
from docalc.reading.formulas.whole import read_names
from docalc.reading.graphs.reader import read_graph
from docalc.reading.problems import read_problem, working_graph
from docalc_rules.expressions import Term
from docalc_rules.symbols import Symbol, world_of
from docalc_rules.worlds import clashes
from docalc_search.worlds.graphs import CounterfactualGraph


def twin_network(graph: object, actions: str | Iterable[str]) -> ShownDiagram:
    """The natural world beside the one under do(actions) (Balke and Pearl 1994).

    What the actions cannot affect is the same in both, and is drawn once.
    """
    diagram = read_graph(graph)
    acted = frozenset(map(Symbol, read_names(diagram, actions, "actions")))
    seen = working_graph(diagram, [Term(acted)])
    nodes = [Symbol(name) for name in seen.named(seen.nodes)]
    events = [*nodes, *(node.within(world_of(acted)) for node in nodes if node not in acted)]
    return ShownDiagram.of(drawn(seen, events, merge=False))


def counterfactual_graph(graph: object, query: str) -> ShownDiagram:
    """The copies of the nodes that the query's events depend on, with equal ones merged."""
    problem = read_problem(graph, query)
    if not isinstance(problem.query, Term):
        raise InputError(
            "query: only a single term has a counterfactual graph. Ask about events such as Y[X]."
        )
    term = problem.query.in_worlds()
    events = term.outcome | term.given
    for one, other in clashes(CounterfactualGraph(problem.graph, events).facts.values()):
        if one.value and other.value:
            raise InputError(f"query: one variable would be both {one} and {other}.")
    return ShownDiagram.of(drawn(problem.graph, events, merge=True))
