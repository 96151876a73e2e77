"""The JSON of a marking."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from docalc.commands.result import condition_json
from docalc.marking.findings import Flaw, MarkedIndependence, MarkedLine, Marking, Obstacle
from docalc.marking.goals import Miss
from docalc.proof_log.writing import proof_fields

Json = dict[str, Any]


def marking_fields(marking: Marking, misses: Sequence[Miss] | None, withhold: bool) -> Json:
    """The evidence for the verdict, and each statement with its mark. `misses` if it is graded."""
    fields: Json = {}
    fault = marking.first_fault
    if misses is not None:
        fields |= {"passed": not (fault or misses), "misses": [*map(_miss_fields, misses)]}
    if marking.skipped:
        fields["skipped_lines"] = [*marking.skipped]
    if marking.circles:
        fields["circles"] = [[c.lines[0].written.number for c in each] for each in marking.circles]
    if marking.timed_out:
        fields["timed_out"] = True
    if fault:
        fields |= _fault_fields(fault, withhold)
    elif not withhold:
        fields |= _evidence(marking)
    fields["chains"] = [
        {"left": str(chain.left), "lines": [_line_fields(line, withhold) for line in chain.lines]}
        for chain in marking.chains
    ]
    if marking.independences:
        fields["independences"] = [*map(_independence_fields, marking.independences)]
    return fields


def _evidence(marking: Marking) -> Json:
    _, certificate = marking.logged or (None, None)
    if certificate is None:
        return proof_fields(marking.proof)
    from docalc.proof_log.bounds.inequalities import inequality_fields

    return inequality_fields(certificate)


def _miss_fields(miss: Miss) -> Json:
    fields: Json = {"kind": miss.kind}
    if miss.line:
        fields["line"] = miss.line.written.number
    return fields | ({"terms": [*map(str, miss.terms)]} if miss.terms else {})


def _independence_fields(marked: MarkedIndependence) -> Json:
    fields = {"line": marked.number, "statement": str(marked.independence), "mark": marked.mark}
    return fields | (_fault_fields(marked, False) if marked.path else {})


def _line_fields(line: MarkedLine, withhold: bool) -> Json:
    written = line.written
    fields: Json = {
        "line": written.number,
        "formula": str(written.formula),
        "mark": line.mark,
    }
    if written.relation != "=":
        fields["relation"] = written.relation
    if written.reason.text:
        fields |= {"reason": written.reason.text, "stated": written.reason.rule}
    if line.flaw:
        fields["flaw"] = _flaw_fields(line.flaw, withhold)
    if line.found and not withhold:
        fields |= {"rules": line.found.rules(), "length": line.found.trail.length}
    return fields if line.is_true else fields | _fault_fields(line, withhold)


def _flaw_fields(flaw: Flaw, withhold: bool) -> Json:
    parts = {"stated": flaw.stated, "open_path": flaw.path}
    fields: Json = {"kind": flaw.kind} | {key: str(part) for key, part in parts.items() if part}
    return fields | ({"needs": condition_json(flaw.needs)} if flaw.needs and not withhold else {})


def _fault_fields(fault: MarkedLine | MarkedIndependence, withhold: bool) -> Json:
    fields: Json = {}
    if isinstance(fault, MarkedIndependence):
        fields["open_path"] = str(fault.path)
    if fault.refutation is None:
        return fields | {"models_agreed": fault.agreed}
    from docalc.proof_log.refutation import refutation_fields

    if example := fault.refutation.example:
        fields |= refutation_fields(example)
    if isinstance(fault, MarkedLine):
        if fault.obstacle and (fault.obstacle.written or not withhold):
            fields["obstacle"] = _obstacle_fields(fault.obstacle)
        if fault.slip:
            mend = {} if withhold else {"mended": str(fault.slip.mended)}
            fields["slip"] = {"kind": fault.slip.kind} | mend
        if fault.causes.binary:
            fields["true_if_binary"] = [*fault.causes.binary]
        if fault.causes.opposites:
            fields["true_if_opposite"] = [*fault.causes.opposites]
    return fields


def _obstacle_fields(obstacle: Obstacle) -> Json:
    step = obstacle.step
    return {
        "rule": step.rule,
        "before": str(step.before),
        "after": str(step.after),
        "needs": condition_json(obstacle.needs),
        "open_path": str(obstacle.path),
        "written": obstacle.written,
    }
