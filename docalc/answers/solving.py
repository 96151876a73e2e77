"""Choose the guide, run the search, and have the kernel replay what it finds."""

from __future__ import annotations

from typing import NamedTuple

from docalc.answers.answer import (
    IDENTIFIABLE,
    NOT_DERIVABLE,
    NOT_IDENTIFIABLE,
    UNKNOWN,
    Answer,
    Entries,
)
from docalc.answers.pins import attempts, decisive
from docalc.identification import formulas
from docalc.identification.algorithm import Run, run_id
from docalc.identification.districts import DistrictGuide, OpenGuide, best_pruning, experiments_of
from docalc.problem import Problem
from docalc_rules.checker import Proof, check_identification
from docalc_rules.expressions import Term
from docalc_search import closure, exact
from docalc_search.loop import Clock, OutOfTime
from docalc_search.plans import Goal, cheapest
from docalc_search.proving import Outcome, restore, search, search_tables
from docalc_search.tasks import Task, localise, shrink, simplify

TEXTBOOK = 5  # Pruned to so few variables, a task is quickly given its shortest proof.
NEARBY = 11  # Of a task too large for the closure, it tries so many variables near the query.


class Options(NamedTuple):
    """`budget` counts goals, so it is the same on any machine; `time_limit` is in seconds."""

    budget: int | None = None
    time_limit: float | None = None
    unaided: bool = False
    trace: bool = False


def identify_problem(problem: Problem, explain: bool = False) -> Answer:
    """ID alone. Data that its theorems do not cover are left to the search."""
    _, graph, query, data = problem
    assert isinstance(query, Term)
    if problem.observational:
        run: Run | None = run_id(graph, Goal.of(graph, query))
    else:
        run = _run_id(shrink(next(attempts(graph, query, data)).task), problem)
    if run is None:
        return derive_problem(problem)
    extras = ("explain",) if explain else ()
    if not run.identifiable:
        return Answer(problem, NOT_IDENTIFIABLE, run=run, extras=extras)
    return Answer(problem, IDENTIFIABLE, *formulas.estimand(run, query), run=run, extras=extras)


def derive_problem(problem: Problem, options: Options = Options()) -> Answer:  # noqa: B008
    _, graph, query, data = problem
    assert isinstance(query, Term)
    answer = Answer(problem, NOT_DERIVABLE, extras=("trace",) if options.trace else ())
    clock = Clock(options.time_limit)
    for attempt in attempts(graph, query, data):
        task = shrink(attempt.task)
        answer.run = _run_id(task, problem)
        try:
            found = _search(task, answer.run, options, clock)
        except OutOfTime:
            answer.verdict = UNKNOWN
            answer.reason = f"The time limit of {options.time_limit:g} s passed."
            return answer
        answer.guide, answer.expanded = found.guide, answer.expanded + found.expanded
        if found.plan:
            answer.proof = attempt.proof(found.plan, query, data)
            check_identification(problem.diagram.graph, query, data, answer.proof)
            answer.verdict, answer.reason = IDENTIFIABLE, ""
            answer.estimand, answer.where = answer.proof[-1].right, entries_of(answer.proof)
            answer.shortest = found.shortest and task.size <= exact.MOST_VARIABLES
            answer.shortest &= not _has_constants(data)
            return answer
        if not found.exhausted:
            answer.verdict = UNKNOWN
            answer.reason = (
                f"The search spent its budget. With such data it is complete only up to "
                f"{closure.MOST_VARIABLES} relevant variables, and here there are {task.size}."
            )
    if answer.run and not answer.run.identifiable:
        answer.verdict = NOT_IDENTIFIABLE
    elif answer.verdict == NOT_DERIVABLE and not decisive(query, data):
        answer.verdict = UNKNOWN
        answer.reason = (
            "The data give a variable at a fixed value, and it occurs at other values too. "
            "The search takes one value at a time, and found no proof that way."
        )
    return answer


def entries_of(proof: Proof) -> Entries:
    """The `where` entries of a proof's estimand."""
    return tuple((e.left, e.right) for e in proof[:-1] if e.where and isinstance(e.left, Term))


def _has_constants(data: tuple[Term, ...]) -> bool:
    return any(symbol.value for term in data for part in term for symbol in part)


def _run_id(task: Task, problem: Problem) -> Run | None:
    experiments = experiments_of(task)
    if experiments is None or _has_constants(problem.data):
        return None
    return run_id(task.graph, task.goal, experiments)


def _search(task: Task, run: Run | None, options: Options, clock: Clock) -> Outcome:
    """Exact distances for small tasks; then ID's plans, the closure, and last an open search."""
    budget = options.budget
    if task.size <= (closure if options.unaided else exact).MOST_VARIABLES:
        return search_tables(task, clock, budget)
    if run and not run.identifiable:
        return Outcome(None, DistrictGuide.name, exhausted=True)
    guide = DistrictGuide(task, clock)
    if plan := guide.peeler.adjust(task.goal):
        return Outcome(cheapest(guide.peeler.direct(task.goal), plan), guide.name)
    if run:
        small, plan = best_pruning(task, clock)
        if small.size <= TEXTBOOK:
            return search_tables(small, clock, budget)._replace(guide=guide.name)
        return search(DistrictGuide(small, clock, plan), task.goal, clock, budget)
    if guide.plan(task.goal):
        return search(guide, task.goal, clock, budget)
    simpler = simplify(task)
    whole = simpler.size <= closure.MOST_VARIABLES
    tried = simpler if whole else localise(simpler, NEARBY)
    if tried.size <= closure.MOST_VARIABLES:
        found = search_tables(tried, clock, budget)
        if found.plan and (plan := restore(found.plan, task)):
            return found._replace(plan=plan)
        if whole and found.exhausted:
            return found
    return search(OpenGuide(task, clock), task.goal, clock, budget)
