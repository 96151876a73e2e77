"""Put a graph, a query, data and assumptions together into a checked question."""

from __future__ import annotations

from collections.abc import Iterable

from docalc import limits
from docalc.errors import InputError
from docalc.language.diagram import Diagram
from docalc.language.problem import Problem
from docalc.reading.formulas.plain import read_plain, read_simple_term
from docalc.reading.graphs.reader import EXAMPLE, read_graph
from docalc.reading.recorded import seen_terms
from docalc.reading.source import too_large
from docalc_rules.expressions import Expression, PolicyEffect, Term, subexpressions
from docalc_rules.graph import Graph
from docalc_rules.premises import Assumption
from docalc_rules.rewriting import free, mentioned
from docalc_rules.surgery import project
from docalc_rules.symbols import NONE, Symbol

Texts = Iterable[str] | str | None  # One text, several, or none, as an argument may give them.


def read_problem(
    graph: object, query: str | None = None, data: Texts = None, assume: Texts = None
) -> Problem:
    """With no query, the graph's exposure and outcome give one, or the example does."""
    query, data = with_defaults(graph, query, data)
    diagram = read_graph(graph)
    asked = _default_query(diagram) if query is None else _read_query(query, diagram)
    return problem_of(diagram, asked, read_data(diagram, data), read_assumptions(diagram, assume))


def problem_of(
    diagram: Diagram, query: Expression, data: tuple[Term, ...], assumptions: tuple[Assumption, ...]
) -> Problem:
    assumed = [Term(frozenset([one.left, one.right])) for one in assumptions]
    formulas = (query, *data, *assumed)
    check_numerals(formulas)
    working = working_graph(diagram, formulas)
    return Problem(diagram, working, query, data, assumptions)


def with_defaults(
    graph: object, question: str | None, data: Texts, *, claim: bool = False
) -> tuple[str | None, Texts]:
    """Where the graph is `example:NAME`, fill in its query (or published claim) and its data."""
    if not (isinstance(graph, str) and graph.startswith(EXAMPLE)):
        return question, data
    from docalc.language.catalogue import example

    entry = example(graph.removeprefix(EXAMPLE))
    if question is None:
        question = entry.claim if claim else entry.query
        if question is None:
            raise InputError(f"{graph} has no published formula. Give the claim to verify.")
    return question, (entry.data or None) if data is None else data


def read_data(diagram: Diagram, data: Texts = None) -> tuple[Term, ...]:
    """With no data: all that is seen of the observed nodes, among the selected units."""
    if data is None:
        return _all_that_is_seen(diagram)
    found: list[Term] = []
    for number, text in enumerate(_listed(data), 1):
        if term := read_simple_term(text, diagram):
            found.append(term)
        else:
            from docalc.reading.formulas.data import read_terms

            found += read_terms(text, diagram, f"data term {number}")
    if not found:
        raise InputError("data: no term is given. Give one, or leave the data out to use P(V).")
    return tuple(dict.fromkeys(found))


def read_assumptions(diagram: Diagram, assume: Texts = None) -> tuple[Assumption, ...]:
    """Statements true of every unit. It is an error if no unit can meet them."""
    if not (texts := [] if assume is None else list(_listed(assume))):
        return ()
    from docalc.reading.formulas.assumptions import check_satisfiable, read_statements

    found: dict[Assumption, None] = {}
    for number, text in enumerate(texts, 1):
        found |= dict.fromkeys(read_statements(text, diagram, f"assumption {number}"))
        if len(found) > limits.ASSUMPTIONS:
            raise too_large("assume", limits.ASSUMPTIONS, "assumptions")
    check_satisfiable(diagram, list(found))
    return tuple(found)


def check_numerals(formulas: Iterable[Expression]) -> None:
    """Values are told apart by their spelling, so X=1 and X=1.0 would be taken for two."""
    constants = {symbol for formula in formulas for symbol in free(formula) if symbol.value}
    seen: dict[tuple[str, str], Symbol] = {}
    for symbol in sorted(symbol for symbol in constants if symbol.is_number):
        other = seen.setdefault((symbol.name, _shortest(symbol.value)), symbol)
        if other != symbol:
            raise InputError(f"values: {other} and {symbol} are one number. Spell it one way.")


def _shortest(numeral: str) -> str:
    """The numeral without the zeros, and the sign of zero, that say nothing."""
    whole, _, decimals = numeral.removeprefix("-").partition(".")
    size = f"{whole.lstrip('0')}.{decimals.rstrip('0')}"
    return f"-{size}" if numeral.startswith("-") and size != "." else size


def working_graph(diagram: Diagram, formulas: Iterable[Expression]) -> Graph:
    """The graph with the latent nodes and markers that no formula mentions projected out."""
    graph = diagram.graph
    if not (diagram.latent or diagram.populations):
        return graph
    hidden = diagram.latent.union(diagram.markers).difference(*map(mentioned, formulas))
    return project(graph, graph.nodes & ~graph.mask(hidden))


def _listed(given: Iterable[str] | str) -> Iterable[str]:
    return [given] if isinstance(given, str) or not isinstance(given, Iterable) else given


def _all_that_is_seen(diagram: Diagram) -> tuple[Term, ...]:
    observed = frozenset([Symbol(name) for name in diagram.observed])
    selected = frozenset([Symbol(name, 0, "1") for name in diagram.selected])
    found = [Term(observed, NONE, selected)] if observed else []
    if found and diagram.recorded:
        found = seen_terms(found[0], diagram.recorded, "graph")
    if not found:
        raise InputError("graph: no node is observed, so there are no data.")
    return tuple(found)


def _read_query(text: str, diagram: Diagram) -> Expression:
    if term := read_simple_term(text, diagram):
        return term
    if sides := read_plain(text, diagram, count=1):
        query = sides[0]
    else:
        from docalc.reading.formulas.whole import read_formula

        query = read_formula(text, diagram)
    if not any(isinstance(part, Term | PolicyEffect) for part in subexpressions(query)):
        raise InputError("query: expected a probability or a mean, such as P(Y | do(X)).")
    return query


def _default_query(diagram: Diagram) -> Term:
    if not (diagram.exposure and diagram.outcome):
        raise InputError(
            "query: there is none. Give one, such as P(Y | do(X)), "
            "or mark nodes of the graph as [exposure] and [outcome]."
        )
    if both := sorted(diagram.exposure & diagram.outcome):
        raise InputError(f"graph: {both[0]!r} is both an exposure and an outcome. Keep one mark.")
    return Term(frozenset(map(Symbol, diagram.outcome)), frozenset(map(Symbol, diagram.exposure)))
