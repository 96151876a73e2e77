"""One case, answered by the search and by ID."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from docalc.commands.answer import Answer
from docalc.commands.derive import derive, identify
from docalc.comparison.cases import Case
from docalc.errors import InputError
from docalc.identification.solution import Solution
from docalc.language.problem import Problem
from docalc.language.verdicts import IDENTIFIABLE, NOT_DERIVABLE, NOT_IDENTIFIABLE, UNKNOWN
from docalc.models.trials.testing import same_function
from docalc.reading.problems import read_problem
from docalc_rules.rewriting import same

AGREE, DISAGREE, UNDECIDED = "agree", "disagree", "undecided"
SEARCH_ONLY = "search only"  # The data are of a kind that ID does not take.
NOT_APPLICABLE = "not applicable"  # ID's verdict on those.
_FAULT = "fault"
_TABLES = ("exact", "closure")  # The guides that know nothing of ID.
_MODELS = 2
_LONGEST_REPEATED = 1  # Seconds.


class Record(NamedTuple):
    """What the two methods made of one case: a line of the saved file.

    `same_function` is None unless there are two estimands and they could be tested.
    """

    id: str
    family: str
    nodes: int
    status: str
    search_verdict: str
    id_verdict: str
    same_function: bool | None
    search_terms: int | None
    id_terms: int | None
    steps: int | None
    expanded: int
    search_ms: float | None
    id_ms: float | None
    guide: str
    unaided: bool
    reason: str
    graph: str
    query: str
    data: tuple[str, ...] | None
    search_estimand: str | None
    id_estimand: str | None

    @property
    def case(self) -> Case:
        return Case(self.graph, self.query, self.data, self.id, self.family)


class _Side(NamedTuple):
    """What one method said, and in how many milliseconds."""

    answer: Answer
    ms: float | None = None

    @property
    def verdict(self) -> str:
        """The method's own word, before any two models are looked for."""
        return self.answer.solution.verdict

    @property
    def terms(self) -> int | None:
        return self.answer.terms if self.verdict == IDENTIFIABLE else None

    @property
    def formula(self) -> str | None:
        if self.verdict != IDENTIFIABLE:
            return None
        entries = (f"; {left} = {right}" for left, right in self.answer.where)
        return "".join([str(self.answer.estimand), *entries])


def run_cases(cases: Sequence[Case], time_limit: float | None) -> list[Record]:
    return [run_case(case, time_limit) for case in cases]


def run_case(case: Case, time_limit: float | None = None) -> Record:
    try:
        problem = read_problem(case.graph, case.query, case.data)
    except InputError as error:
        raise InputError(f"{case.id}: {error}" if case.id else str(error)) from None

    question = problem.diagram, case.query or str(problem.query), case.data
    search = _timed(problem, lambda: derive(*question, unaided=True, time_limit=time_limit))
    found = search.answer.solution
    unaided = found.guide in _TABLES or not (found.runs or found.expanded or problem.effect)
    if unaided and problem.effect and found.verdict == NOT_IDENTIFIABLE:  # That word is ID's.
        search = search._replace(answer=Answer(problem, found._replace(verdict=NOT_DERIVABLE)))
    if found.runs or found.verdict == _FAULT or problem.observational:
        algorithm = _timed(problem, lambda: identify(*question))
    else:
        algorithm = _Side(Answer(problem, Solution(NOT_APPLICABLE)))
    status, equal, reason = _judge(search, algorithm)
    return Record(
        id=case.id,
        family=case.family,
        nodes=problem.graph.nodes.bit_count(),
        status=status,
        search_verdict=search.verdict,
        id_verdict=algorithm.verdict,
        same_function=equal,
        search_terms=search.terms,
        id_terms=algorithm.terms,
        steps=search.answer.steps if found.proof else None,
        expanded=len(found.expanded),
        search_ms=search.ms,
        id_ms=algorithm.ms,
        guide=found.guide,
        unaided=unaided,
        reason=reason,
        graph=case.graph,
        query=question[1],
        data=case.data,
        search_estimand=search.formula,
        id_estimand=algorithm.formula,
    )


def _timed(problem: Problem, solve: Callable[[], Answer]) -> _Side:
    modules, start = len(sys.modules), time.thread_time()
    try:
        answer = solve()
    except InputError:
        raise
    except Exception as error:  # A proof that the kernel rejects is a finding like any other.
        answer = Answer(problem, Solution(_FAULT, reason=f"{type(error).__name__}: {error}"))
    seconds = time.thread_time() - start
    if len(sys.modules) > modules and seconds < _LONGEST_REPEATED:  # Imports are no part of it.
        return _timed(problem, solve)
    return _Side(answer, round(1000 * seconds, 3))


def _judge(search: _Side, algorithm: _Side) -> tuple[str, bool | None, str]:
    """The status, whether the estimands are the same function, and the reason for any trouble."""
    sides = {"the search": search, "ID": algorithm}
    for name, side in sides.items():
        if side.verdict == _FAULT:
            return DISAGREE, None, f"{name} failed with {side.answer.solution.reason}"
    found = {name: side.answer for name, side in sides.items() if side.verdict == IDENTIFIABLE}
    both = len(found) == 2
    equal = _same(search.answer, algorithm.answer) if both else None
    if equal:
        return AGREE, True, ""
    right = {name: _equals_query(answer) for name, answer in found.items()}
    if wrong := [name for name in found if right[name] is False]:
        whose = " and of ".join(wrong)
        return DISAGREE, equal, f"the estimand of {whose} differs from the query in a random model"
    if equal is False:
        return DISAGREE, False, "the estimands differ in a random model"
    if both and all(right.values()):
        return AGREE, True, ""
    if both or (algorithm.verdict == NOT_APPLICABLE and None in right.values()):
        return UNDECIDED, None, "the estimand is too large to test"
    if UNKNOWN in (search.verdict, algorithm.verdict):
        return UNDECIDED, None, search.answer.solution.reason or algorithm.answer.solution.reason
    if algorithm.verdict == NOT_APPLICABLE:
        confirmed = not found and search.answer.models
        return (AGREE, None, "two models confirm the no") if confirmed else (SEARCH_ONLY, None, "")
    if found:
        return DISAGREE, None, f"only {next(iter(found))} finds an estimand"
    return AGREE, None, ""


def _same(one: Answer, other: Answer) -> bool | None:
    """None for queries other than an effect, whose estimands are each tested against the query."""
    left, right = one.estimand, other.estimand
    if not one.problem.effect:
        return None
    assert left is not None and right is not None
    if same(left, right) and one.where == other.where:
        return True
    return same_function(one.problem.premises, left, right, one.where, other.where, models=_MODELS)


def _equals_query(answer: Answer) -> bool | None:
    premises, query = answer.problem.premises, answer.problem.query
    assert answer.estimand is not None
    return same_function(premises, query, answer.estimand, (), answer.where, models=_MODELS)
