"""Read a derivation that someone has begun, and have it proved as far as it goes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from docalc.commands.verify import verify
from docalc.errors import InputError
from docalc.identification.solution import Solution, Solver
from docalc.language.problem import Problem
from docalc.marking.findings import line_number
from docalc.reading.formulas.whole import is_named_formula
from docalc.reading.graphs.reader import read_graph
from docalc.reading.problems import Texts, problem_of, with_defaults
from docalc.teaching.ways import Tutor
from docalc_rules.checker import Proof, check_identification
from docalc_rules.expressions import Expression


class Begun(NamedTuple):
    """An unfinished derivation: `proof` leads from the problem's query through `lines`."""

    problem: Problem
    lines: Sequence[Expression]
    proof: Proof

    def finished(self, solve: Solver) -> Solution:
        """The whole derivation, as the kernel has replayed it. `reason` tells of lines given up."""
        problem = self.problem
        found, kept = Tutor(problem, solve).continued(self.proof, self.lines)
        if not found.proof:
            return found
        check_identification(problem.premises, problem.query, problem.data, found.proof)
        if kept == len(self.lines):
            return found
        start = f"goes on from your step {kept}" if kept else "starts afresh"
        return found._replace(reason=f"docalc found no way on from your last line, so it {start}.")


def read_begun(graph: object, text: str, data: Texts, assume: Texts) -> Begun | None:
    """`text` is a chain, query = ... = last line, and every line must follow.

    If it only names a query, as `ATE = ...` does, nothing is begun.
    """
    if is_named_formula(text, read_graph(graph)):
        return None
    marked = verify(graph, text, with_defaults(graph, text, data)[1], assume=assume)
    if fault := marked.first_fault:
        wrong = "is false" if fault.mark == "false" else "could not be proved"
        raise InputError(
            f"query:{line_number(fault)}: the step to this line {wrong}, so there is nothing to "
            "go on from. `docalc verify` says more. Mend the line, or leave it out."
        )
    if marked.marking.skipped:
        raise InputError(
            f"query:{marked.marking.skipped[0]}: this line has a formula that is no part of a "
            "chain. Begin it with =, or leave it out."
        )
    chain, task = marked.conclusion, marked.task
    if chain is None or chain.relation != "=":
        raise InputError("query: expected a query, or a chain of equations that begins with one.")
    problem = problem_of(task.diagram, chain.left, task.data, task.premises.assumptions)
    return Begun(problem, [line.written.formula for line in chain.lines], marked.proof)
