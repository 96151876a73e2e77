"""The search against ID: two methods that share no logic, on the same questions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from os import cpu_count

from docalc.comparison.cases import Case, read_cases
from docalc.comparison.designs import random_cases
from docalc.comparison.exhaustive import every_case
from docalc.comparison.records import DISAGREE, Record
from docalc.comparison.report import Comparison
from docalc.comparison.running import records_of
from docalc.comparison.saving import read_records
from docalc.comparison.shrinking import smallest_disagreement
from docalc.errors import InputError
from docalc.reading.problems import read_data, read_problem

__all__ = [
    "Case",
    "Comparison",
    "Record",
    "compare",
    "every_case",
    "random_cases",
    "read_cases",
    "read_records",
]

_SHRUNK = 3  # One fault usually shows in many cases.


def compare(
    graph: object = None,
    query: str | None = None,
    data: Iterable[str] | str | None = None,
    *,
    cases: Iterable[Case] | None = None,
    executor: Executor | None = None,
    workers: int | None = None,
    time_limit: float | None = None,
    on_record: Callable[[Record], object] | None = None,
) -> Comparison:
    """Answer one question, or each of `cases`, by the unaided search and by ID.

    `executor` is any `concurrent.futures` executor, and `workers` is how many of its workers to
    keep busy (by default, as many as there are cores here). `time_limit` is the search's, in
    seconds for each case. `on_record` gets each case's record as it comes, in the cases' order.
    """
    if (graph is None) == (cases is None) or (graph is None and (query or data)):
        raise InputError("compare: give either a graph and a query, or cases.")
    if cases is None:
        problem = read_problem(graph, query, data)
        usual = problem.data == read_data(problem.diagram)
        known = None if usual else tuple(map(str, problem.data))
        cases = [Case(str(problem.diagram), str(problem.query), known)]
    records = []
    busy = max(1, workers or cpu_count() or 1)
    for record in records_of(_checked(cases), executor, busy, time_limit):
        records.append(record)
        if on_record:
            on_record(record)
    if not records:
        raise InputError("cases: there are none. An iterator of cases can be used only once.")
    failing = sorted((r for r in records if r.status == DISAGREE), key=lambda r: r.nodes)
    shrunk = (smallest_disagreement(record, time_limit) for record in failing[:_SHRUNK])
    return Comparison(records, list({(r.graph, r.query, r.data): r for r in shrunk}.values()))


def _checked(cases: object) -> Iterator[Case]:
    for case in cases if isinstance(cases, Iterable) else [None]:
        if not (isinstance(case, Case) and isinstance(case.graph, str)):
            raise InputError("cases: expected Case objects, as from read_cases or random_cases.")
        yield case
