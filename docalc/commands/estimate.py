"""`estimate`: derive an estimand, read the tables that it needs, and give its value."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from docalc.commands.answer import Answer
from docalc.commands.derive import refuse_zero_divisor, solve
from docalc.commands.estimates import Estimate
from docalc.errors import InputError
from docalc.estimation.settings import EstimationTask, Settings
from docalc.language.diagram import Diagram
from docalc.language.problem import Problem
from docalc.reading.graphs.reader import read_graph
from docalc.reading.problems import Texts, read_data, read_problem, with_defaults
from docalc.reading.source import suggestion
from docalc.reading.tables.options import TableOptions, pair_tables
from docalc_rules.expressions import Expression, Policy, PolicyEffect, subexpressions, terms
from docalc_rules.rewriting import free, mentioned
from docalc_rules.symbols import Symbol, names

if TYPE_CHECKING:
    from docalc.reading.tables.datasets import OpenTables


def estimate(
    graph: object,
    query: str | None = None,
    table: object = None,
    *,
    data: Texts = None,
    assume: Texts = None,
    policy: object = None,
    adjust: Texts = None,
    count: str | bool | None = None,
    weights: str | None = None,
    categorical: Texts = None,
    drop_missing: bool = False,
    literal: bool = False,
    method: str | None = None,
    regressor: Any = None,
    classifier: Any = None,
    folds: int | None = None,
    level: float = 0.95,
    resamples: int | None = None,
    seed: int = 0,
    progress: Callable[[str], None] | None = None,
) -> Estimate:
    """Derive an estimand for `query`, and give its value on the data, with an interval.

    `table` is a CSV file's path or a DataFrame, a mapping from data terms to such tables, or a list
    of them in the order of `data`. `policy` spells out the query's policies, as functions or
    tables. `adjust` names the covariates to adjust for, which must be a valid set.

    `count` names the column of counts or probabilities; False says that each row is one record.
    `weights` names a column of sampling weights, and `categorical` the nodes whose numbers are only
    codes. `drop_missing` leaves a row out of the terms for which it lacks a cell. `literal` takes
    every label at face value, NA included.

    `method` is "frequencies" or "one-step"; by default, the first that suits the data. The one-step
    estimator cross-fits the scikit-learn `regressor` and `classifier` over `folds` folds. Sampled
    data get an interval at `level`, unless `resamples` is 0.
    """
    settings = Settings(method, level, resamples, seed, folds, regressor, classifier, progress)
    texts, sources = pair_tables(table, data)
    query, terms_given = with_defaults(graph, query, texts)
    diagram = read_graph(graph)
    options = TableOptions(
        count, weights, _nodes("categorical", categorical, diagram) or (), drop_missing, literal
    )
    covariates = _nodes("adjust", adjust, diagram)

    from docalc.estimation.constants import with_exact_rows
    from docalc.estimation.declaring import declared_problems
    from docalc.estimation.methods import run_method
    from docalc.estimation.policies import Policies
    from docalc.reading.tables.datasets import open_tables
    from docalc.reading.tables.policies import read_rules

    tables = open_tables(diagram, read_data(diagram, terms_given), texts, sources, options)
    query = _mean_of_outcome(tables) if query is None else query
    read = partial(read_problem, query=query, data=terms_given, assume=assume)
    problems = declared_problems(tables, read)
    problem = next(problems)
    rules = read_rules(_policies(problem.query), policy)
    derived = _derived(problem, tables) if covariates is None else _adjusted(problem, covariates)
    if derived.estimand is None:
        others = (_derived(other, tables) for other in problems)
        derived = next((answer for answer in others if answer.estimand is not None), derived)
        problem = problem._replace(diagram=derived.problem.diagram, query=derived.problem.query)
    if derived.estimand is None:
        return Estimate(derived)
    refuse_zero_divisor(problem)
    derived = _uncensored(derived, tables)
    answers = {}

    def task_of(answer: Answer) -> EstimationTask:
        assert answer.estimand is not None
        answers[answer.estimand] = answer
        sides = _sides(answer)
        needed = [term for side in sides for term in terms(side)]
        dataset = tables.dataset(needed, also=sorted(set().union(*map(mentioned, sides))))
        policies = Policies(rules, dataset.variables)
        asked = free(problem.query)
        return EstimationTask(
            problem.graph, answer.estimand, answer.where, asked, dataset, policies
        )

    task = task_of(derived)

    @cache
    def most_precise() -> EstimationTask:
        from docalc.estimation.adjustment import best_adjustment

        def usable(name: str) -> bool:
            return name in task.dataset.variables or tables.is_complete(name)

        better = best_adjustment(problem, derived.solution, usable) if covariates is None else None
        return task_of(Answer(problem, better)) if better else task

    estimated, estimates = run_method(task, most_precise, settings)
    estimates = with_exact_rows(problem, estimated.dataset, estimates, solve)
    taken = sorted(problem.diagram.values.keys() - diagram.values.keys())
    return Estimate.of(answers[estimated.estimand], estimated.dataset, estimates, settings, taken)


def _mean_of_outcome(tables: OpenTables) -> str | None:
    """The default query, if the marked outcome is a measurement: too many values for a table."""
    from docalc.estimation.declaring import variable_seen

    diagram = tables.diagram
    if not diagram.exposure or len(diagram.outcome) != 1 or diagram.exposure & diagram.outcome:
        return None
    [outcome] = diagram.outcome
    if (variable := variable_seen(tables, outcome)) is None or not variable.measured:
        return None
    actions = ", ".join(str(Symbol(name)) for name in sorted(diagram.exposure))
    return f"E[{Symbol(outcome)} | do({actions})]"


def _nodes(option: str, given: Texts, diagram: Diagram) -> list[str] | None:
    """A list of nodes, or text with commas between them."""
    if given is None:
        return None
    known = diagram.observed
    if isinstance(given, str):
        given = [given] if given in known else filter(None, map(str.strip, given.split(",")))
    nodes = list(dict.fromkeys(given)) if isinstance(given, Iterable) else [given]
    for name in nodes:
        if name not in known:
            mend = suggestion(str(name), known, "Name nodes that are observed.")
            raise InputError(f"{option}: the graph has no observed node {name!r}. {mend}")
    return nodes


def _policies(query: Expression) -> list[Policy]:
    found: list[Policy] = []
    for part in subexpressions(query):
        if isinstance(part, PolicyEffect):
            found += part.policies
        elif isinstance(part, Policy):
            found.append(part)
    return found


def _sides(answer: Answer) -> list[Expression]:
    """The formulas that are evaluated."""
    return [] if answer.estimand is None else [answer.estimand, *(r for _, r in answer.where)]


def _adjusted(problem: Problem, covariates: list[str]) -> Answer:
    from docalc.estimation.adjustment import named_adjustment

    return Answer(problem, named_adjustment(problem, covariates))


def _uncensored(answer: Answer, tables: OpenTables) -> Answer:
    """The answer or, if it needs the empty cells of the censored, one that keeps do(C=0)."""
    from docalc.estimation.censoring import with_actions

    problem = answer.problem
    used = set().union(*map(mentioned, _sides(answer)))
    fixed = names(symbol for symbol in free(problem.query) if symbol.is_constant)
    if not (lost := sorted(fixed - used)):
        return answer
    gapped = [
        n for n in sorted(used) if not (n in problem.diagram.recorded or tables.is_complete(n))
    ]
    found = with_actions(problem, lost, gapped, solve) if gapped else None
    return Answer(problem, found) if found else answer


def _derived(problem: Problem, tables: OpenTables) -> Answer:
    """The usual estimand or, if a table lacks a column of that, one that does without."""
    answer = Answer(problem, solve(problem))
    absent = {
        term: frozenset(s for s in term.outcome if not tables.has(term, s.name))
        for term in problem.data
    }
    lacking = names(frozenset().union(*absent.values()))
    if all(lacking.isdisjoint(mentioned(side)) for side in _sides(answer)):
        return answer
    present = (term._replace(outcome=term.outcome - gone) for term, gone in absent.items())
    narrowed = problem._replace(data=tuple(dict.fromkeys(t for t in present if t.outcome)))
    if narrowed.data and (solution := solve(narrowed)).estimand is not None:
        return Answer(narrowed, solution)
    return answer  # Reading its columns will name the one that is absent.
