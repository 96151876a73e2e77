"""The result of `compare`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean, median
from typing import TYPE_CHECKING, Any

from docalc.commands.result import Result
from docalc.comparison.records import (
    AGREE,
    DISAGREE,
    NOT_APPLICABLE,
    SEARCH_ONLY,
    UNDECIDED,
    Record,
)
from docalc.language.verdicts import NOT_DERIVABLE
from docalc.rendering.blocks import Block, Heading, Paragraph, Style, Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LISTED = 5
_COLUMNS = {
    "nodes": "nodes",
    "cases": "cases",
    "identifiable": "identifiable",
    DISAGREE: "disagree",
    "search_terms": "terms",
    "id_terms": "ID terms",
    "steps": "steps",
    "expanded": "goals",
    "search_ms": "ms",
    "id_ms": "ID ms",
}


@dataclass(repr=False)
class Comparison(Result):
    """A record for each case. `shrunk` has small versions of the first few disagreements.

    The verdict is "disagree" if any case does, "undecided" if any is, and otherwise "agree".
    """

    records: Sequence[Record]
    shrunk: Sequence[Record]

    def __post_init__(self) -> None:
        statuses = {record.status for record in self.records}
        self.verdict = next((s for s in (DISAGREE, UNDECIDED) if s in statuses), AGREE)

    @property
    def disagreements(self) -> list[Record]:
        return [record for record in self.records if record.status == DISAGREE]

    def summary(self) -> list[dict[str, Any]]:
        """For each number of nodes: counts, mean sizes and median times."""
        groups: dict[int, list[Record]] = {}
        for record in self.records:
            groups.setdefault(record.nodes, []).append(record)
        return [_summary(nodes, groups[nodes]) for nodes in sorted(groups)]

    def plot(self) -> Figure:
        """A matplotlib figure of time, formula size and proof length against graph size."""
        from docalc.comparison.plotting import plot

        return plot(self.records)

    def to_dict(self) -> dict[str, Any]:
        single = {"record": self.records[0]._asdict()} if len(self.records) == 1 else {}
        return {
            "verdict": self.verdict,
            "summary": self.summary(),
            "disagreements": [record._asdict() for record in self.disagreements],
            "shrunk": [record._asdict() for record in self.shrunk],
            **single,
        }

    def present(self, style: Style) -> list[Block]:
        blocks: list[Block] = [Heading(self.verdict.capitalize())]
        if len(self.records) == 1:
            blocks += _details(self.records[0])
        else:
            rows = [[_shown(group[key]) for key in _COLUMNS] for group in self.summary()]
            blocks.append(Table(list(_COLUMNS.values()), rows))
            blocks.append(Paragraph(["Sizes are means, and times are medians of CPU time."]))
        blocks += [Paragraph([remark]) for remark in self._remarks()]
        for record in self.shrunk:
            blocks.append(Heading(f"{record.id or 'The disagreement'}, shrunk"))
            data = f" from {'; '.join(record.data)}" if record.data else ""
            blocks += [Paragraph([f"{record.query}{data} in {record.graph}"]), *_details(record)]
        return blocks

    def _remarks(self) -> Iterator[str]:
        records = self.records
        aided = [record for record in records if not record.unaided]
        if len(records) > 1:
            guides = sorted(Counter(record.guide for record in records).items())
            yield f"Guides: {', '.join(f'{guide} {count:,}' for guide, count in guides)}."
        if aided:
            yield f"The search was not independent of ID in {self._some(aided)}."
        else:
            yield "The search ran unaided by ID."
        if alone := [record for record in records if record.id_verdict == NOT_APPLICABLE]:
            sentence = f"ID does not take the data of {self._some(alone)}."
            if any(record.search_estimand for record in alone):
                sentence += " The search's estimands were tested against the query."
            if noes := [record for record in alone if record.search_verdict == NOT_DERIVABLE]:
                confirmed = sum(record.status == AGREE for record in noes)
                sentence += f" Two models confirm its no in {confirmed:,} of {len(noes):,}."
            yield sentence
        for status, sentence in ((UNDECIDED, "Undecided: {}."), (DISAGREE, "They disagree on {}.")):
            if found := [record for record in records if record.status == status]:
                yield sentence.format(self._some(found))

    def _some(self, found: Sequence[Record]) -> str:
        if len(self.records) == 1:
            return "this case"
        listed = [record.id for record in found[:_LISTED]]
        listed += ["..."] if len(found) > _LISTED else []
        return f"{len(found):,} of {len(self.records):,} cases ({', '.join(listed)})"


def _summary(nodes: int, records: list[Record]) -> dict[str, Any]:
    def average(field: str, how: Callable[[list[float]], float]) -> float | None:
        values = [value for record in records if (value := getattr(record, field)) is not None]
        return round(how(values), 3) if values else None

    statuses = Counter(record.status for record in records)
    return {
        "nodes": nodes,
        "cases": len(records),
        "identifiable": sum(record.search_estimand is not None for record in records),
        **{status: statuses[status] for status in (AGREE, DISAGREE, UNDECIDED, SEARCH_ONLY)},
        "unaided": sum(record.unaided for record in records),
        **{f: average(f, fmean) for f in ("search_terms", "id_terms", "steps", "expanded")},
        **{field: average(field, median) for field in ("search_ms", "id_ms")},
    }


def _shown(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:,}" if isinstance(value, int) else f"{value:,.{2 if 0 < value < 1 else 1}f}"


def _details(record: Record) -> list[Block]:
    rows = [
        ["verdict", record.search_verdict, record.id_verdict],
        ["terms", _shown(record.search_terms), _shown(record.id_terms)],
        ["proof steps", _shown(record.steps), "-"],
        ["goals expanded", _shown(record.expanded), "-"],
        ["guide", record.guide, "-"],
        ["CPU ms", _shown(record.search_ms), _shown(record.id_ms)],
    ]
    estimands = {"Search": record.search_estimand, "ID": record.id_estimand}
    lines = [f"{name}: {estimand}" for name, estimand in estimands.items() if estimand]
    if record.same_function:
        lines.append("The estimands are the same function on random models.")
    if reason := record.reason.rstrip("."):
        lines.append(f"{reason[0].upper()}{reason[1:]}.")
    return [Table(("", "search", "ID"), rows), *(Paragraph([line]) for line in lines)]
