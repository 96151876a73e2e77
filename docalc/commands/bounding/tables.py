"""Read a question with tables. They declare the values of their variables, so they come first."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from docalc.bounds.solving import UserTables
from docalc.language.problem import Problem
from docalc.language.samples import TRUTHS, declared_by
from docalc.proof_log.bounds.tables import Counts, lowest
from docalc.reading.graphs.reader import read_graph
from docalc.reading.problems import Texts, read_data, read_problem, with_defaults
from docalc.reading.tables.datasets import CountedTerm, exact_counts, open_tables
from docalc.reading.tables.options import TableOptions, pair_tables
from docalc_rules.expressions import Term


def read_with_tables(
    graph: object,
    query: str | None,
    data: Texts,
    assume: Texts,
    table: object,
    options: TableOptions,
    level: float,
) -> tuple[Problem, UserTables]:
    texts, tables = pair_tables(table, data)
    query, given = with_defaults(graph, query, texts)
    diagram = read_graph(graph)
    opened = open_tables(diagram, read_data(diagram, given), texts, tables, options)
    counted, labels = exact_counts(opened)
    seen = {name: own for name, own in sorted(labels.items()) if name not in diagram.values}
    truths = {name for name, own in seen.items() if set(own) == set(TRUTHS)}
    values = {name: declared_by(diagram, name, own) for name, own in seen.items()}
    diagram = replace(diagram, values={**values, **diagram.values})
    problem = read_problem(diagram, query, given, assume)
    counts = [_counts(term, counted, truths) for term in problem.data]
    # The terms of one table with gaps are not independent samples.
    sampled = all(own.kind != "probabilities" for own in counted.values()) and not diagram.recorded
    notes = list(dict.fromkeys(own.note for own in counted.values()))
    return problem, UserTables(counts, notes, level if sampled else None)


def _counts(term: Term, counted: Mapping[Term, CountedTerm], truths: set[str]) -> Counts:
    """A term's table with a column for each fixed value, and a cell for any units not seen."""
    fixed, own = sorted(symbol for symbol in term.symbols if symbol.value), counted[term]
    columns = (*own.names, *(symbol.name for symbol in fixed))
    cells = {}
    for cell, count in own.cells.items():
        if truths:
            pairs = zip(own.names, cell, strict=True)
            cell = tuple(TRUTHS[label] if name in truths else label for name, label in pairs)
        cells[(*cell, *(symbol.value for symbol in fixed))] = lowest(count)
    if any(symbol.value for symbol in term.outcome):
        everyone = max(sum(other.cells.values()) for other in counted.values())
        conditions = {symbol.name: symbol.value for symbol in term.do | term.given}
        unseen = tuple(conditions.get(name, "") for name in columns)
        cells[unseen] = lowest(everyone - sum(cells.values()))
    return Counts(term, columns, cells)
