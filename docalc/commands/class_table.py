"""Mark the work of a whole class, and give a row for each piece."""

from __future__ import annotations

import csv
import io
import os
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from docalc.commands.feedback import remarks
from docalc.commands.result import Result
from docalc.commands.verify import Assignment, Verification, read_task
from docalc.errors import InputError
from docalc.marking.findings import MarkedLine
from docalc.reading.problems import Texts, with_defaults
from docalc.reading.source import read_text
from docalc.rendering import prose
from docalc.rendering.blocks import Block, Inline, Paragraph, Style, Table
from docalc.rendering.markup import guarded

File = str | os.PathLike[str]
_COLUMNS = ("File", "Result", "Lines", "False", "Wrong reasons", "Several steps", "First fault")


def verify_class(
    graph: object,
    works: Iterable[File] | Mapping[str, str],
    data: Texts = None,
    *,
    assume: Texts = None,
    goal: str | None = None,
    strict: bool = False,
    withhold: bool = False,
    time_limit: float | None = None,
) -> ClassTable:
    """Verify each file of `works`, or each text of a mapping from names to texts.

    The options are those of `verify`, and the time limit is for each piece. One that cannot be
    read gets a row that says why.
    """
    _, data = with_defaults(graph, "", data)
    task = read_task(graph, data, assume, goal, strict, withhold, time_limit)
    if isinstance(works, Mapping):
        rows = [_row(task, str(name), text) for name, text in works.items()]
    else:
        files = [works] if isinstance(works, str | os.PathLike) else works
        rows = [_row(task, str(file), None) for file in files]
    if not rows:
        raise InputError("works: there are none. Give at least one file.")
    return ClassTable(rows)


class ClassRow(NamedTuple):
    """One piece of work: its `verification` or, if it could not be read, the `error`."""

    name: str
    verification: Verification | None
    error: str = ""

    @property
    def result(self) -> str:
        found = self.verification
        if found is None:
            return "not read"
        if found.verdict == "unproved" and not found.misses:
            return "undecided"
        return "passed" if found.passed else "not passed"

    def cells(self) -> list[str]:
        if (found := self.verification) is None:
            return [self.name, self.result, "", "", "", "", self.error]
        marked = remarks.Captions(found.marking).marked
        lines = [line for line in found.lines if not line.restates]
        counts = (
            len(lines) + len(found.marking.independences),
            sum(
                m.mark == "false" and not (isinstance(m, MarkedLine) and m.recovers) for m in marked
            ),
            sum(line.flaw is not None for line in lines),
            sum(line.found is not None and line.found.trail.length > 1 for line in lines),
        )
        return [self.name, self.result, *map(str, counts), "".join(map(str, _first_fault(found)))]


def _row(task: Assignment, name: str, text: str | None) -> ClassRow:
    try:
        return ClassRow(name, task.verify(read_text(name) if text is None else text))
    except InputError as error:
        return ClassRow(name, None, " ".join(str(error).split("\n")[0].split()))


def _first_fault(found: Verification) -> list[Inline]:
    captions, fault = remarks.Captions(found.marking), found.first_fault
    if fault and (fault.mark == "false" or not found.misses):
        slip = isinstance(fault, MarkedLine) and fault.slip
        likely = f": likely {slip.kind}" if slip else ""
        return [f"{captions.of(fault).capitalize()} is {fault.mark}{likely}."]
    if found.misses:
        return remarks.on_miss(found.misses[0], found.task.goal, captions)
    if flawed := [line for line in found.lines if line.flaw]:
        return [f"{captions.of(flawed[0]).capitalize()} has a wrong reason."]
    return []


class ClassTable(Result):
    """The verdict is `passed` if all did, `undecided` if none failed, and else `not passed`."""

    def __init__(self, rows: list[ClassRow]) -> None:
        self.rows = rows
        results = {row.result for row in rows}
        if results & {"not passed", "not read"}:
            self.verdict = "not passed"
        else:
            self.verdict = "undecided" if "undecided" in results else "passed"

    def to_dict(self) -> dict[str, Any]:
        works = [
            {"name": row.name, "result": row.result}
            | (row.verification.to_dict() if row.verification else {"error": row.error})
            for row in self.rows
        ]
        return {"verdict": self.verdict, "works": works}

    def to_csv(self, **style: Any) -> str:
        """The table for a spreadsheet. A cell that one would take for a formula gets a ' first."""
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_ALL)
        writer.writerow(_COLUMNS)
        for row in self.rows:
            writer.writerow(map(guarded, row.cells()))
        return text.getvalue()

    def present(self, style: Style) -> list[Block]:
        passed = sum(row.result == "passed" for row in self.rows)
        total = f"{passed} of {prose.counted(len(self.rows), 'file')} passed."
        return [Table(_COLUMNS, [row.cells() for row in self.rows]), Paragraph([total])]
