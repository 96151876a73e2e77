"""`exercises`: a seeded sheet of problems, and a separate sheet of their solutions."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from random import Random
from typing import Any

from docalc import limits
from docalc.commands.answer import Answer, present_data
from docalc.commands.derive import solve
from docalc.commands.result import Result
from docalc.errors import InputError
from docalc.language.catalogue import entries
from docalc.proof_log.writing import question_fields
from docalc.reading.problems import read_problem
from docalc.rendering import prose
from docalc.rendering.blocks import Block, Heading, Paragraph, Picture, Style
from docalc.teaching.exercises import LEVELS, Exercise, chosen, made_up

_TASK = (
    "In each exercise, decide whether the query is identifiable. If it is, derive a formula for "
    "it, one step a line, and name the rule and its side condition. If it is not, say why. An "
    "edge with two heads stands for a hidden common cause. Unless an exercise says otherwise, "
    "the data are the joint distribution of the observed variables."
)


def exercises(
    count: int = 5, difficulty: str = "medium", seed: int = 0, *, catalogue: bool = False
) -> Worksheet:
    """A sheet of `count` problems that are "easy", "medium" or "hard". Its `solutions` are apart.

    The same `seed` gives the same sheet. The problems are made up, or else from the `catalogue`.
    """
    if not (isinstance(difficulty, str) and difficulty in LEVELS):
        raise InputError(f"difficulty: {difficulty!r} is unknown. Choose easy, medium or hard.")
    if type(count) is not int or not 1 <= count <= limits.EXERCISES:
        raise InputError(f"count: give a whole number from 1 to {limits.EXERCISES}, not {count!r}.")
    if type(seed) is not int or seed < 0:
        raise InputError(f"seed: give a whole number from 0 up, not {seed!r}.")
    level, draw = LEVELS[difficulty], Random(seed)
    if catalogue:
        cases = [
            (f"{e.title} ({e.source})", read_problem(f"example:{e.name}"))
            for e in entries().values()
        ]
        found = chosen(cases, level, count, draw, solve)
    else:
        found = made_up(level, count, draw, solve)
    if len(found) < count:
        raise InputError(
            f"count: there are only {len(found)} such {difficulty} problems. Ask for fewer."
        )
    return Worksheet(found, difficulty, seed)


class Worksheet(Result):
    """The problems alone. `answers` has what `derive` gives for each."""

    verdict = "listed"

    def __init__(self, found: Sequence[Exercise], difficulty: str, seed: int) -> None:
        self.exercises, self.difficulty, self.seed = found, difficulty, seed
        self.answers = [Answer(exercise.problem, exercise.solution) for exercise in found]

    @property
    def solutions(self) -> Solutions:
        return Solutions(self)

    @property
    def label(self) -> str:
        """What tells this sheet from others, so that its solutions can be matched to it."""
        return f"{self.difficulty}, sheet {self.seed}"

    def to_dict(self) -> dict[str, Any]:
        problems = (exercise.problem for exercise in self.exercises)
        asked = [question_fields(p.diagram, p.data, query=p.query) for p in problems]
        return {"difficulty": self.difficulty, "seed": self.seed, "exercises": asked}

    def present(self, style: Style) -> list[Block]:
        blocks: list[Block] = [Heading(f"Exercises ({self.label})"), Paragraph([_TASK])]
        for number, exercise in enumerate(self.exercises, 1):
            problem = exercise.problem
            unmarked = replace(problem.diagram, exposure=frozenset(), outcome=frozenset())
            graph = prose.statements(unmarked)
            asked = Paragraph(["The query is ", problem.query, ", and the graph is ", *graph, "."])
            blocks += [Heading(f"Exercise {number}"), asked, *present_data(problem)]
            blocks.append(Picture(problem.diagram))
        return blocks


class Solutions(Result):
    """For each exercise of `sheet`, the checked derivation, or why there is none."""

    verdict = "listed"

    def __init__(self, sheet: Worksheet) -> None:
        self.sheet = sheet

    def to_dict(self) -> dict[str, Any]:
        """Each solution is a proof log."""
        sheet = self.sheet
        logs = [answer.to_dict() for answer in sheet.answers]
        return {"difficulty": sheet.difficulty, "seed": sheet.seed, "solutions": logs}

    def present(self, style: Style) -> list[Block]:
        sheet = self.sheet
        blocks: list[Block] = [Heading(f"Solutions ({sheet.label})")]
        style = style._replace(
            handout=True, detail="full" if style.detail == "auto" else style.detail
        )
        for number, (exercise, answer) in enumerate(
            zip(sheet.exercises, sheet.answers, strict=True), 1
        ):
            blocks.append(Heading(f"Exercise {number}: {answer.verdict}"))
            blocks += [Paragraph([f"{exercise.title}."])] if exercise.title else []
            argument = answer.present_argument(style)
            blocks += [block for block in argument if not isinstance(block, Heading)]
        return blocks
