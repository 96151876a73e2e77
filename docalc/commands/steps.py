"""`steps`: what can be done next in a derivation, which of it leads on soonest, and a hint."""

from __future__ import annotations

from functools import cached_property
from itertools import groupby
from typing import Any

from docalc.commands.answer import present_data
from docalc.commands.derive import read_question, solve
from docalc.commands.result import Result, condition_json
from docalc.language.problem import Problem
from docalc.proof_log.writing import question_fields
from docalc.reading.problems import Texts
from docalc.rendering import prose
from docalc.rendering.blocks import Block, Chain, Heading, Inline, Line, Paragraph, Picture, Style
from docalc.rendering.proofs import justified
from docalc.teaching.candidates import Candidate
from docalc.teaching.ways import Tutor
from docalc_rules.expressions import Expression
from docalc_rules.premises import Premises

DEAD_END = "docalc finds no way from this line to the data."


def steps(
    graph: object,
    expression: str | None = None,
    data: Texts = None,
    *,
    assume: Texts = None,
    hint: bool = False,
    forbidden: bool = False,
) -> Steps:
    """The legal steps from `expression`, or from the last line of a derivation that is begun.

    `hint` reveals just one step, which lies on a shortest way to the data. `forbidden` adds the
    uses of a rule whose side condition fails, each with the path that is open.
    """
    problem, begun = read_question(graph, expression, data, assume)
    return Steps(problem, begun.lines[-1] if begun else problem.query, hint, forbidden)


def as_line(premises: Premises, candidate: Candidate) -> Line:
    """A step as a line of a chain, with its side condition and any path that breaks it."""
    line = justified(premises, candidate.line, candidate.step, candidate.needs)
    return line if candidate.legal else line._replace(open_path=candidate.open_path, status="wrong")


class Steps(Result):
    """The steps from `line`. `distance` is how many are left, or None if no way is known."""

    verdict = "listed"

    def __init__(self, problem: Problem, line: Expression, hint: bool, forbidden: bool) -> None:
        self.problem, self.line, self.tutor = problem, line, Tutor(problem, solve)
        self._only_hint, self._forbidden = hint, forbidden

    @property
    def finished(self) -> bool:
        return self.tutor.is_finished(self.line)

    @property
    def distance(self) -> int | None:
        return self.tutor.distance(self.line)

    @cached_property
    def hint(self) -> Candidate | None:
        return self.tutor.hint(self.line)

    @cached_property
    def candidates(self) -> list[Candidate]:
        """Those that were asked for: the hint alone, the legal steps, or all."""
        if self._only_hint:
            return [self.hint] if self.hint else []
        return [c for c in self.tutor.options(self.line) if c.legal or self._forbidden]

    @cached_property
    def shortest(self) -> list[Candidate]:
        """The candidates that lie on a shortest way on."""
        return [c for c in self.candidates if self.tutor.is_on_shortest_way(self.line, c)]

    def to_dict(self) -> dict[str, Any]:
        problem = self.problem
        fields: dict[str, Any] = {"verdict": self.verdict}
        fields |= question_fields(problem.diagram, problem.data, problem.assumptions)
        fields |= {"line": str(self.line), "finished": self.finished}
        if not self._only_hint:
            fields |= {"distance": self.distance, "exact": self.tutor.is_exact(self.line)}
        return fields | {"steps": [self._fields(candidate) for candidate in self.candidates]}

    def _fields(self, candidate: Candidate) -> dict[str, Any]:
        step = candidate.step
        fields: dict[str, Any] = {"rule": step.rule, "before": str(step.before)}
        fields |= {"after": str(step.after), "at": step.at, "line": str(candidate.line)}
        fields |= {"legal": candidate.legal, "shortest": candidate in self.shortest}
        if candidate.needs:
            fields["needs"] = condition_json(candidate.needs)
        return fields if candidate.legal else fields | {"open_path": str(candidate.open_path)}

    def present(self, style: Style) -> list[Block]:
        problem = self.problem
        blocks: list[Block] = [Heading("Hint" if self._only_hint else "Next steps")]
        blocks += [Picture(problem.diagram), *present_data(problem)]
        if self._only_hint and self.hint:
            line = as_line(problem.premises, self.hint)
            return [*blocks, Chain(problem.premises.graph, self.line, [line])]
        outlook = Paragraph(["The line is ", self.line, ". ", self._outlook()])
        return [*blocks, outlook, *self._listing()]

    def _outlook(self) -> str:
        if self.finished:
            return "The data give it, so the derivation is finished."
        if self.distance is None:
            return "Only a step back leads on from it." if self.hint else DEAD_END
        way = "A shortest way" if self.tutor.is_exact(self.line) else "The shortest way found"
        return f"{way} to the data takes {prose.counted(self.distance, 'step')}."

    def _listing(self) -> list[Block]:
        """For each part that can be rewritten, what it can become: the shortest ways first."""
        premises, blocks = self.problem.premises, list[Block]()
        parts = list(dict.fromkeys((c.step.before, c.step.at) for c in self.candidates))

        def part_of(candidate: Candidate) -> int:
            return parts.index((candidate.step.before, candidate.step.at))

        ordered = sorted(
            self.candidates, key=lambda c: (part_of(c), c not in self.shortest, not c.legal)
        )
        for number, group in groupby(ordered, part_of):
            lines = [
                as_line(premises, c)._replace(formula=c.step.after, remark=self._remark(c))
                for c in group
            ]
            part, at = parts[number]
            which = f" (occurrence {at + 1})" if at else ""
            blocks += [
                Paragraph(["Steps from ", part, f"{which}:"]),
                Chain(premises.graph, part, lines),
            ]
        return blocks

    def _remark(self, candidate: Candidate) -> list[Inline]:
        return ["On a shortest way."] if candidate in self.shortest else []
