"""`check`: decide from a log alone whether what it states is so, and show on what premises."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from docalc.commands.result import Result
from docalc.language.plain import Claim
from docalc.language.problem import Problem
from docalc.language.verdicts import NOT_IDENTIFIABLE
from docalc.proof_log.log import Confirmed, Fields, Log
from docalc.proof_log.replay import replay
from docalc.proof_log.writing import question_fields
from docalc.rendering import prose
from docalc.rendering.blocks import Block, Equation, Heading, Paragraph, Picture, Style, Table
from docalc_rules.checker import Proof, ProofError


def check(text: str, *, smt: bool = False) -> Check:
    """Replay the JSON of `derive`, `verify` or `bound`.

    With `smt`, z3 decides the side condition of each use of rules 1 to 3 as well.
    """
    fields = Fields(text)
    if is_old := fields.version == 1:
        from docalc.migration.version1 import respelled

        fields = respelled(fields)
    log = Log(fields)
    try:
        confirmed = replay(_completed(log, fields) if is_old else log)
        if smt and (proof := _proof(confirmed)):
            from docalc.proof_log.smt import confirm

            confirmed.append(confirm(log.premises, proof))
    except ProofError as error:
        return Check(log, [], f"The log is rejected: {str(error).rstrip('.')}.")
    return Check(log, confirmed, " ".join(part.reason for part in confirmed))


def _completed(log: Log, fields: Fields) -> Log:
    """Version 1 logged all its evidence only for questions of the do-calculus."""
    from docalc.migration.version1 import is_ordinary

    if is_ordinary(log):
        return log
    if log.verdict == NOT_IDENTIFIABLE:
        return Log(fields.updated(_evidence_against(log)))
    from docalc.migration.completing import missing_steps

    return Log(fields.updated(missing_steps(log)))


def _evidence_against(log: Log) -> dict[str, Any]:
    from docalc.commands.answer import Answer
    from docalc.commands.derive import solve
    from docalc.reading.problems import working_graph

    graph = working_graph(log.diagram, (log.asked(), *log.data))
    problem = Problem(log.diagram, graph, log.asked(), log.data)
    found = Answer(problem, solve(problem)).to_dict()
    if found["verdict"] != NOT_IDENTIFIABLE:
        raise ProofError(
            f"version 1 logged no evidence, and the verdict is now {found['verdict']!r}"
        )
    return {name: found[name] for name in ("obstruction", "counterexample") if name in found}


class Check(Result):
    """`reason` says what was checked or, for "invalid", what is wrong.

    A log is valid only on its own premises, so every format shows all of them.
    """

    def __init__(self, log: Log, confirmed: Sequence[Confirmed], reason: str) -> None:
        self.verdict, self.reason = "valid" if confirmed else "invalid", reason
        self._log, self.proof = log, _proof(confirmed)
        self._claims = [claim for part in confirmed for claim in part.claims]
        self._shown = {name: value for part in confirmed for name, value in part.shown.items()}

    def to_dict(self) -> dict[str, Any]:
        log = self._log
        fields = {"verdict": self.verdict, "reason": self.reason, "logged_verdict": log.verdict}
        question = log.diagram, log.data, log.premises.assumptions, log.query, log.claim
        established = {"established": [str(claim) for claim in self._claims]}
        return fields | question_fields(*question) | established | self._shown

    def to_smt(self) -> str:
        """The side conditions of the replayed steps, as an SMT-LIB script."""
        from docalc.proof_log.smt import smt_script

        return smt_script(self._log.premises, self.proof)

    def present(self, style: Style) -> list[Block]:
        blocks = [Heading(self.verdict.capitalize()), *self._premises()]
        if self.verdict == "valid":
            blocks += self._statement()
        return [*blocks, Paragraph([self.reason])]

    def _premises(self) -> Iterator[Block]:
        log = self._log
        yield Paragraph(["The log's graph is ", *prose.statements(log.diagram), "."])
        yield Picture(log.diagram)
        if log.data:
            yield Paragraph(["The data are ", *prose.listed(log.data), "."])
        yield from prose.assumed(log.premises.assumptions)

    def _statement(self) -> Iterator[Block]:
        log = self._log
        for name, value in self._shown.items():
            yield from _present_field(name, value)
        claims = self._claims
        if log.verdict == "refuted" and log.claim:
            yield Paragraph(["This claim is false:"])
            claims = [log.claim]
        elif log.query is not None and log.verdict == "not identifiable":
            yield Paragraph(["The query ", log.query, " is not identifiable."])
        elif log.query is not None and not claims:
            yield Paragraph(["The query is ", log.query, f", and the verdict is “{log.verdict}”."])
        for number, claim in enumerate(claims):
            if number == 1 and log.verdict == "identifiable":
                yield Paragraph(["where"])
            if isinstance(claim, Claim):
                yield Equation(claim.left, claim.right, claim.relation)
            else:
                yield Paragraph([str(claim)])


def _proof(confirmed: Sequence[Confirmed]) -> Proof:
    return tuple(lemma for part in confirmed for lemma in part.proof)


def _present_field(name: str, value: object) -> Iterator[Block]:
    """A field of JSON: a list of records as a table, and anything else as text."""
    if isinstance(value, Mapping):
        for key, part in value.items():
            yield from _present_field(f"{name}, {key}", part)
    elif isinstance(value, list) and value and all(isinstance(row, Mapping) for row in value):
        columns = list(dict.fromkeys(column for row in value for column in row))
        yield Paragraph([f"{name[0].upper()}{name[1:]}:"])
        yield Table(columns, [[str(row.get(column, "")) for column in columns] for row in value])
    else:
        text = ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
        yield Paragraph([f"{name[0].upper()}{name[1:]}: {text}."])
