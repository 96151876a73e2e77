"""Derive each catalogue case afresh, and verify each published formula."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from docalc.commands.derive import derive
from docalc.commands.examples import answer_word, examples
from docalc.commands.result import Result
from docalc.commands.verify import verify
from docalc.language.catalogue import Example
from docalc.language.verdicts import IDENTIFIABLE, NOT_IDENTIFIABLE
from docalc.rendering.blocks import Block, Paragraph, Style, Table


class CaseVerdicts(NamedTuple):
    """The verdicts of `derive` on the query, and of `verify` on the formula if there is one."""

    case: Example
    derived: str
    verified: str | None

    @property
    def agrees(self) -> bool:
        expected = IDENTIFIABLE if self.case.identifiable else NOT_IDENTIFIABLE
        return self.derived == expected and self.verified in (None, "proved")


@dataclass(frozen=True, repr=False)
class Audit(Result):
    verdict: str
    findings: tuple[CaseVerdicts, ...]

    def to_dict(self) -> dict[str, Any]:
        rows = [
            {
                "name": finding.case.name,
                "identifiable": finding.case.identifiable,
                "derive": finding.derived,
                "verify": finding.verified,
                "agrees": finding.agrees,
            }
            for finding in self.findings
        ]
        return {"verdict": self.verdict, "examples": rows}

    def present(self, style: Style) -> list[Block]:
        rows = [
            [f.case.name, answer_word(f.case.identifiable), f.derived, f.verified or "", _mark(f)]
            for f in self.findings
        ]
        verified = [f.verified for f in self.findings if f.verified]
        summary = (
            f"{sum(f.agrees for f in self.findings)} of {len(rows)} cases agree with the "
            f"catalogue, and {verified.count('proved')} of {len(verified)} published formulas "
            "are proved."
        )
        header = ["Name", "Listed answer", "Derived", "Published formula", "Agrees"]
        return [Table(header, rows), Paragraph([summary])]


def verify_examples(*names: str) -> Audit:
    """The verdict is "valid" if every case, or every named one, comes out as it is listed."""
    return audit(examples(*names))


def audit(cases: Iterable[Example]) -> Audit:
    findings = tuple(map(_verdicts, cases))
    return Audit("valid" if all(f.agrees for f in findings) else "invalid", findings)


def _verdicts(case: Example) -> CaseVerdicts:
    data = case.data or None
    verified = verify(case.graph, case.claim, data).verdict if case.claim else None
    return CaseVerdicts(case, derive(case.graph, case.query, data).verdict, verified)


def _mark(finding: CaseVerdicts) -> str:
    return "yes" if finding.agrees else "NO"
