"""`repair`: the cheapest changes that identify a query, and the estimand after each."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from docalc.commands.answer import Answer, present_data
from docalc.commands.derive import solve
from docalc.commands.result import Result
from docalc.errors import InputError, check_budget
from docalc.identification.solution import Options
from docalc.language.problem import Problem
from docalc.language.verdicts import IDENTIFIABLE, UNKNOWN
from docalc.proof_log.writing import estimand_fields, question_fields
from docalc.reading.costs import read_costs, spell
from docalc.reading.problems import Texts, read_problem
from docalc.rendering import prose
from docalc.rendering.blocks import Block, Heading, Inline, NodeSet, Paragraph, Picture, Style
from docalc.repairing.changes import NOTHING, Optimum, Repairs, experimented, ruled_out
from docalc.repairing.solving import BUDGET, find_repairs, measured_only
from docalc_rules.separation import Path

REPAIRABLE, NOT_REPAIRABLE = "repairable", "not repairable"
_identify = partial(solve, options=Options(prove=False))


def repair(
    graph: object,
    query: str | None = None,
    data: Texts = None,
    *,
    costs: Mapping[Any, Any] | None = None,
    budget: int | None = None,
) -> Repair:
    """The cheapest confounders to rule out, and the cheapest further experiment, for `query`.

    `costs` maps edges (`"A <-> B"`) and variables to numbers; the default is 1, and `math.inf`
    forbids a change. `budget` is how many hedges each search may add as constraints before it
    ends in "unknown".
    """
    budget = BUDGET if budget is None else budget
    check_budget(budget, "hedges")
    whole = read_problem(graph, query, data)
    problem = measured_only(whole)
    prices = read_costs(problem.diagram, problem.graph, costs)
    if (answer := _answer(whole)).solution.verdict == IDENTIFIABLE:
        return Repair(problem, NOTHING, answer, answer)
    if problem.diagram.absent:
        raise InputError(
            "graph: repair does not look for changes to a graph with `absent` marks. "
            "Drop the marks, to get repairs that do not rely on them."
        )
    repairs = find_repairs(problem, prices, budget, _identify)
    edges, nodes = repairs.confounders.changes, repairs.experiment.changes
    return Repair(
        problem,
        repairs,
        None if edges is None else _answer(ruled_out(problem, edges)),
        None if nodes is None else _answer(experimented(problem, nodes)),
    )


def _answer(problem: Problem) -> Answer:
    return Answer(problem, _identify(problem))


@dataclass(repr=False, eq=False)
class Repair(Result):
    """The two cheapest repairs, and for each that exists the answer once it is made."""

    problem: Problem
    repairs: Repairs
    after_ruling_out: Answer | None
    after_experiment: Answer | None

    def __post_init__(self) -> None:
        if not all(found.settled for found in self.repairs):
            self.verdict = UNKNOWN
        elif self.confounders == []:
            self.verdict = IDENTIFIABLE
        else:
            possible = self.after_ruling_out or self.after_experiment
            self.verdict = REPAIRABLE if possible else NOT_REPAIRABLE

    @property
    def confounders(self) -> list[str] | None:
        """The edges to rule out, as `"A <-> B"`."""
        edges = self.repairs.confounders.changes
        return None if edges is None else list(map(spell, edges))

    @property
    def experiment(self) -> list[str] | None:
        """The variables to act on together."""
        nodes = self.repairs.experiment.changes
        return None if nodes is None else [name for (name,) in nodes]

    def to_dict(self) -> dict[str, Any]:
        """A repair that is not settled is left out, since `null` says that there is none."""
        problem = self.problem
        fields: dict[str, Any] = {"verdict": self.verdict}
        fields |= question_fields(problem.diagram, problem.data, query=problem.query)
        results: dict[str, dict[str, Any]] = {}
        answers = self.after_ruling_out, self.after_experiment
        for kind, found, answer in zip(Repairs._fields, self.repairs, answers, strict=True):
            if found.settled:
                fields[kind] = getattr(self, kind)
            if answer and answer.estimand is not None:
                formula = estimand_fields(answer.estimand, answer.where)
                results[kind] = {"cost": str(found.cost), **formula}
        return fields | {"results": results}

    def present(self, style: Style) -> list[Block]:
        problem = self.problem
        blocks: list[Block] = [Heading(self.verdict.capitalize())]
        if self.verdict == IDENTIFIABLE and self.after_ruling_out:
            blocks += [Paragraph(["There is nothing to repair."]), *present_data(problem)]
            return blocks + self.after_ruling_out.present_estimand()
        blocks += [Paragraph(["The query is ", problem.query, "."]), *present_data(problem)]
        return blocks + self.present_repairs()

    def present_repairs(self) -> list[Block]:
        """The repairs alone, for a reader who has the question in sight."""
        problem, edges = self.problem, self.repairs.confounders.changes
        stressed = [(one, other) for one, other in edges or ()]
        groups = [("act on", self.experiment)] if self.experiment else []
        blocks: list[Block] = [Picture(problem.diagram, groups=groups, bidirected=stressed)]
        answers = self.after_ruling_out, self.after_experiment
        sentences = _ruling_out(self.repairs.confounders), _acting(self.repairs.experiment)
        for sentence, answer in zip(sentences, answers, strict=True):
            ending: list[Inline] = [" Then:"] if answer else []
            blocks += [
                Paragraph([*sentence, *ending]),
                *(answer.present_estimand() if answer else ()),
            ]
        if self.after_experiment and (problem.diagram.selected or problem.diagram.populations):
            new = prose.listed(self.after_experiment.problem.data[len(problem.data) :])
            ending = [": they must come from the query's own population, with no other selection."]
            blocks.append(Paragraph(["The new data are ", *new, *ending]))
        return blocks


def _ruling_out(found: Optimum) -> list[Inline]:
    if not found.settled:
        return ["The budget ran out before the best confounders to rule out were found."]
    if not found.changes:
        return ["Ruling out confounders would not do."]
    edges = prose.listed((Path(edge, ("<->",)) for edge in found.changes), ", ")
    return ["Rule out the confounding ", *edges, f"{_price(found)}."]


def _acting(found: Optimum) -> list[Inline]:
    if not found.settled:
        return ["The budget ran out before the best experiment was found."]
    if found.changes is None:
        return ["No one experiment on variables outside the query would do."]
    if not found.changes:
        return ["Record all the variables together, with no experiment."]
    acted = NodeSet([name for (name,) in found.changes])
    return ["Run an experiment on ", acted, f"{_price(found)}, and record the rest."]


def _price(found: Optimum) -> str:
    return "" if found.cost == len(found.changes or ()) else f" (cost {found.cost})"
