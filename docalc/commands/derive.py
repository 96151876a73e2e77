"""`derive` and `identify`: read the question, and hand it to the methods that take its kind."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from importlib import import_module
from itertools import accumulate
from typing import TYPE_CHECKING

from docalc.commands.answer import Answer
from docalc.errors import check_budget, check_time_limit
from docalc.identification.solution import Options, Solution
from docalc.language.problem import Problem
from docalc.language.verdicts import IDENTIFIABLE, NOT_DERIVABLE, NOT_IDENTIFIABLE, UNKNOWN
from docalc.reading.problems import Texts, read_problem
from docalc_rules.checker import ProofError, check_identification
from docalc_rules.expressions import Term

if TYPE_CHECKING:
    from docalc.commands.begun import Begun

Method = Callable[[Problem, Options], Solution | None]

# Which problems each method takes, and the module whose `solve` it is. A module is imported only
# when it is needed. The methods are tried in turn until one settles the question.
METHODS: tuple[tuple[Callable[[Problem], object], str], ...] = (
    (lambda problem: problem.effect, "docalc.identification.solving"),
    (lambda problem: not problem.effect, "docalc.counterfactuals.solving"),
    (lambda problem: problem.diagram.values, "docalc.bounds.cells.solving"),
)
DEFAULTS = Options()
_RULED_OUT = (
    "Without the assumptions it is identifiable, by a formula that they may leave undefined."
)


def derive(
    graph: object,
    query: str | None = None,
    data: Texts = None,
    *,
    assume: Texts = None,
    budget: int | None = None,
    time_limit: float | None = None,
    unaided: bool = False,
    trace: bool = False,
    progress: Callable[[str], None] | None = None,
) -> Answer:
    """Search for an estimand of `query` over `data`, with a proof that the kernel has checked.

    `query` may also be a derivation that is begun, `query = ... = last line`, to be finished.
    `graph` is text, a `pathlib.Path`, a networkx graph or a `Diagram`. With no `data`, the data
    are the joint distribution of the observed nodes. `assume` holds statements true of every unit.
    `budget` is how many goals the search may consider, and `time_limit` is in seconds; at either
    limit it returns the best proof so far, or "unknown". `unaided` keeps ID out of the search up
    to 14 relevant variables, `trace` shows the goals expanded, and `progress` is called with a
    line of text now and then during a long search.
    """
    check_budget(budget, "goals")
    check_time_limit(time_limit)
    problem, begun = read_question(graph, query, data, assume)
    refuse_zero_divisor(problem)
    solver = partial(solve, options=Options(budget, time_limit, unaided, progress=progress))
    solution = begun.finished(solver) if begun else solver(problem)
    return Answer(problem, solution, trace=trace, timed=time_limit is not None)


def identify(
    graph: object,
    query: str | None = None,
    data: Texts = None,
    *,
    assume: Texts = None,
    explain: bool = False,
) -> Answer:
    """Run the ID algorithm alone: an estimand or a hedge, with no derivation.

    `explain` shows each run step by step. Data that are not joint distributions of all the other
    variables are beyond ID, and go to the search.
    """
    problem = read_problem(graph, query, data, assume)
    refuse_zero_divisor(problem)
    # Only the kernel can tell whether an assumption leaves a formula's conditions possible.
    options = Options(prove=bool(problem.assumptions))
    return Answer(problem, solve(problem, options), explain=explain)


def read_question(
    graph: object, text: str | None, data: Texts, assume: Texts
) -> tuple[Problem, Begun | None]:
    """The problem and, if the text has an = outside all brackets, the derivation that it begins."""
    if isinstance(text, str) and "=" in text:
        depths = accumulate((sign in "([{") - (sign in ")]}") for sign in text)
        if ("=", 0) in zip(text, depths, strict=True):
            from docalc.commands.begun import read_begun

            if begun := read_begun(graph, text, data, assume):
                return begun.problem, begun
    return read_problem(graph, text, data, assume), None


def solve(problem: Problem, options: Options = DEFAULTS) -> Solution:
    """The first method's solution that settles the question, or else the first one's failure.

    Whichever method found a proof, it is returned only once the kernel has replayed it.
    """
    failures = []
    for accepts, module in METHODS:
        if accepts(problem):
            method: Method = import_module(module).solve
            if (found := method(problem, options)) is None:
                continue
            found = _checked(problem, found)
            if found.verdict in (IDENTIFIABLE, NOT_IDENTIFIABLE):
                return found
            failures.append(found)
    return failures[0]


def refuse_zero_divisor(problem: Problem) -> None:
    if not isinstance(problem.query, Term):
        from docalc.marking.divisors import refuse_zero_divisors

        refuse_zero_divisors(problem.premises, problem.graph, [problem.query], "query")


def _checked(problem: Problem, found: Solution) -> Solution:
    """Replay any proof. Under assumptions, theorems that know nothing of them settle nothing."""
    if found.verdict == NOT_IDENTIFIABLE and problem.assumptions:
        return Solution(NOT_DERIVABLE)
    if found.proof:
        try:
            check_identification(problem.premises, problem.query, problem.data, found.proof)
        except ProofError:
            check_identification(
                problem.diagram.premises(), problem.query, problem.data, found.proof
            )
            return Solution(UNKNOWN, reason=_RULED_OUT)
    return found
