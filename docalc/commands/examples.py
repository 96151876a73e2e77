"""Show the catalogue, or some of its cases in full."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from docalc.commands.result import Result
from docalc.language.catalogue import Example, entries, example
from docalc.reading.formulas.whole import read_formula
from docalc.reading.problems import read_problem
from docalc.rendering import prose
from docalc.rendering.blocks import Block, Equation, Heading, Paragraph, Picture, Style, Table


def examples(*names: str) -> Catalogue:
    """The catalogue's cases: all, or those named. Any call takes `example:NAME` as its graph."""
    cases = map(example, names) if names else entries().values()
    return Catalogue(tuple(cases), in_full=bool(names))


@dataclass(frozen=True, repr=False)
class Catalogue(Result):
    """Iterate over it, or index it by name, for the cases."""

    cases: tuple[Example, ...]
    in_full: bool = False
    verdict = "listed"

    def __iter__(self) -> Iterator[Example]:
        return iter(self.cases)

    def __len__(self) -> int:
        return len(self.cases)

    def __getitem__(self, name: str) -> Example:
        return {case.name: case for case in self.cases}[name]

    def to_dict(self) -> dict[str, Any]:
        return {"examples": [case._asdict() for case in self.cases]}

    def present(self, style: Style) -> list[Block]:
        if self.in_full:
            return [block for case in self.cases for block in _in_full(case)]
        blocks: list[Block] = []
        for topic, cases in groupby(self.cases, key=lambda case: case.topic):
            rows = [[case.name, answer_word(case.identifiable), case.title] for case in cases]
            blocks += [Heading(topic.capitalize()), Table(["Name", "Answer", "Point"], rows)]
        return [*blocks, Paragraph(["Try: docalc derive napkin, or docalc examples napkin."])]


def answer_word(identifiable: bool) -> str:
    return "yes" if identifiable else "no"


def _in_full(case: Example) -> list[Block]:
    problem = read_problem(case.graph, case.query, case.data or None)
    diagram, query = problem.diagram, problem.query
    blocks: list[Block] = [
        Heading(f"{case.name}: {case.title}"),
        Picture(diagram),
        Paragraph([f"Graph: {case.graph}"]),
        Paragraph(["Data: ", *prose.joined(([term] for term in problem.data), "; ")]),
        Paragraph(
            ["Query: ", query, f". Can the data answer it? {answer_word(case.identifiable)}"]
        ),
        Paragraph([f"Source: {case.source}. {case.note}".strip()]),
    ]
    if case.formula:
        blocks.append(Paragraph([f"Published formula ({case.formula_source or case.source}):"]))
        blocks.append(Equation(query, read_formula(case.formula, diagram)))
    return blocks
