"""Problems of a chosen difficulty, drawn by a seed: made up, or taken from those at hand."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import combinations, islice, permutations
from random import Random
from typing import NamedTuple

from docalc.identification.solution import Solution, Solver, length
from docalc.language.diagram import Diagram
from docalc.language.problem import Problem
from docalc.language.verdicts import IDENTIFIABLE, NOT_IDENTIFIABLE
from docalc_rules.expressions import Term
from docalc_rules.graph import Edge, Graph
from docalc_rules.symbols import NONE, Symbol


class Level(NamedTuple):
    """How many steps a derivation has, and how many nodes a graph has if there is no derivation."""

    steps: range
    nodes: range


LEVELS = {
    "easy": Level(range(1, 4), range(2, 5)),
    "medium": Level(range(4, 8), range(4, 6)),
    "hard": Level(range(8, 17), range(5, 7)),
}
_COVARIATES = ("Z", "W", "V", "T")
_NOES = 4  # One exercise in so many is not identifiable.
_PATIENCE = 40  # After so many more graphs, one more exercise may have the same rules as another.
_DRAWS = 20_000  # Graphs drawn for one sheet at most.


class Exercise(NamedTuple):
    """`title` says where a problem that was not made up comes from."""

    problem: Problem
    solution: Solution
    title: str = ""


def made_up(level: Level, count: int, draw: Random, solve: Solver) -> list[Exercise]:
    """Up to `count` exercises. No two differ only in their names, and few have the same rules."""
    wanted = {NOT_IDENTIFIABLE: count // _NOES, IDENTIFIABLE: count - count // _NOES}
    found, uses = [], Counter[tuple[str, ...]]()
    for number, problem in enumerate(_distinct(islice(_problems(level, draw), _DRAWS))):
        solution = solve(problem)
        rules = tuple(sorted(step.rule for lemma in solution.proof or () for step in lemma.steps))
        is_fresh = not rules or uses[rules] <= number // _PATIENCE
        if wanted.get(solution.verdict) and is_fresh and _fits(level, problem, solution):
            wanted[solution.verdict] -= 1
            uses[rules] += 1
            found.append(Exercise(problem, solution))
            if len(found) == count:
                break
    return draw.sample(found, len(found))


def chosen(
    titled: list[tuple[str, Problem]], level: Level, count: int, draw: Random, solve: Solver
) -> list[Exercise]:
    """Up to `count` of the problems that are at this level."""
    shuffled = draw.sample(titled, len(titled))
    solved = (Exercise(problem, solve(problem), title) for title, problem in shuffled)
    return list(islice((e for e in solved if _fits(level, e.problem, e.solution)), count))


def _fits(level: Level, problem: Problem, solution: Solution) -> bool:
    """Is the solved problem of this difficulty?"""
    if solution.proof:
        return length(solution.proof) in level.steps and not solution.where
    return solution.verdict == NOT_IDENTIFIABLE and problem.graph.nodes.bit_count() in level.nodes


def _problems(level: Level, draw: Random) -> Iterator[Problem]:
    """The effect of X on Y in random graphs, in which X leads to Y and no node is far from Y."""
    while True:
        covariates = _COVARIATES[: draw.choice(level.nodes) - 2]
        order = [*draw.sample(["X", *covariates], len(covariates) + 1), "Y"]
        pairs = list(combinations(order, 2))
        directed = draw.sample(pairs, min(len(pairs), len(order) - 1 + draw.randrange(3)))
        bidirected = draw.sample(pairs, min(len(pairs), draw.randrange(len(order))))
        graph = Graph.of(order, directed, bidirected)
        given = frozenset(map(Symbol, covariates[:1])) if draw.random() < 0.15 else NONE
        # A bow on X and Y is too plain a "no", but for a first exercise.
        is_plain = ("X", "Y") in directed and ("X", "Y") in bidirected and len(order) > 3
        if graph.ancestors(graph.mask(["Y"])) == graph.nodes and not is_plain:
            query = Term(frozenset([Symbol("Y")]), frozenset([Symbol("X")]), given)
            diagram = Diagram(graph, exposure=frozenset(["X"]), outcome=frozenset(["Y"]))
            yield Problem(diagram, graph, query, (Term(frozenset(map(Symbol, order))),))


def _distinct(problems: Iterable[Problem]) -> Iterator[Problem]:
    seen = set()
    for problem in problems:
        if (shape := _shape(problem)) not in seen:
            seen.add(shape)
            yield problem


def _shape(problem: Problem) -> tuple[object, ...]:
    """What problems share if they differ only in the names of nodes that the query lacks."""
    graph, query = problem.graph, problem.query
    assert isinstance(query, Term)
    loose = sorted(name for name in graph.names if Symbol(name) not in query.symbols)

    def edges(order: tuple[str, ...]) -> tuple[tuple[Edge, ...], tuple[Edge, ...]]:
        new = {name: name for name in graph.names} | dict(zip(loose, order, strict=True))
        directed = sorted((new[a], new[b]) for a, b in graph.directed())
        bidirected = sorted(
            (min(new[a], new[b]), max(new[a], new[b])) for a, b in graph.bidirected()
        )
        return tuple(directed), tuple(bidirected)

    return query, min(map(edges, permutations(loose)))
