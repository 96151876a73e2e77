"""`bound`: how far the data narrow a query that they may not identify."""

from __future__ import annotations

from fractions import Fraction
from math import inf, isfinite
from typing import Any

from docalc import limits
from docalc.bounds.breaches import Breach
from docalc.bounds.solving import Bounds, UserTables, in_formulas, in_numbers
from docalc.commands.answer import present_data
from docalc.commands.result import Result
from docalc.errors import InputError, check_level
from docalc.language.problem import Problem
from docalc.language.verdicts import UNKNOWN
from docalc.proof_log.bounds import obstacles
from docalc.proof_log.bounds.certificates import (
    BOUNDED,
    CONTRADICTED,
    certificate_fields,
    interval_text,
    table_fields,
)
from docalc.proof_log.writing import header
from docalc.reading.problems import Texts, read_problem
from docalc.reading.tables.options import TableOptions
from docalc.rendering import prose
from docalc.rendering.blocks import Block, Equation, Extreme, Inline, Paragraph, Picture, Style
from docalc_rules.expressions import Expression, PolicyEffect, subexpressions
from docalc_rules.rewriting import free
from docalc_rules.symbols import Symbol

_COUNTED = {
    "BOUND_TYPES": "types of unit that vary together",
    "BOUND_EVENTS": "joint responses, or summands",
    "BOUND_ROWS": "constraints that hang together",
    "BOUND_SIMPLEX_WORK": "operations of the simplex method",
    "BOUND_FORMULAS": "formulas for one end; with a table none are needed",
    "BOUND_HULL_WORK": "comparisons to list its formulas; with a table none are needed",
}


class Bound(Result):
    """Bounds on a query. The verdict is "bounded", "contradicted", or "unknown" with a `reason`.

    Without tables, the query is at least each formula of `lower` and at most each of `upper`.
    With them, `interval` has the two ends, and `confidence_interval` allows for sampling. `sharp`
    says that models attain both ends. `inequality` is what contradicted tables break.
    """

    def __init__(
        self, problem: Problem, sample: UserTables | None, found: Bounds | None, reason: str = ""
    ) -> None:
        self.problem, self._sample, self._found, self.reason = problem, sample, found, reason
        self.verdict = UNKNOWN if found is None else CONTRADICTED if found.breach else BOUNDED
        self.sharp = found is not None and found.sharp
        self.lower = list(found.lower) if found else []
        self.upper = list(found.upper) if found else []
        self.confidence_interval = found.confidence if found else None
        self.inequality = found.breach.inequality if found and found.breach else None
        self.interval: tuple[Fraction | float, Fraction | float] | None = None
        if found and found.certificate.ends:
            low, high = (end.value for end in found.certificate.ends)
            self.interval = (
                -inf if low is None else Fraction(low),
                inf if high is None else Fraction(high),
            )

    def to_dict(self) -> dict[str, Any]:
        problem, found, sample = self.problem, self._found, self._sample
        fields = header(
            self.verdict, problem.diagram, problem.data, problem.assumptions, problem.query
        )
        if found is None:
            return fields | {"reason": self.reason}
        if sample is None:
            fields |= {"lower": list(map(str, self.lower)), "upper": list(map(str, self.upper))}
        elif found.breach:
            fields |= {"inequality": str(self.inequality), "excess": str(found.breach.excess)}
            fields["within_sampling_error"] = found.breach.by_chance
        else:
            fields["interval"] = interval_text(found.certificate.ends)
        if not found.breach:
            fields["sharp"] = self.sharp
        if sample and found.confidence:
            ends = [round(end, 10) if isfinite(end) else None for end in found.confidence]
            fields |= {"confidence_interval": ends, "level": sample.level}
        if sample:
            fields["tables"] = table_fields(sample.counts)
        return fields | certificate_fields(found.certificate)

    def present(self, style: Style) -> list[Block]:
        query, found = self.problem.query, self._found
        blocks: list[Block]
        if found is None:
            blocks = [Paragraph(["Bounds on ", query, f" are unknown. {self.reason}"])]
        elif found.breach:
            blocks = _present_breach(found.breach)
        else:
            blocks = self._present_interval() if self.interval else self._present_formulas()
            blocks.append(Paragraph([self._sharpness()]))
        blocks += [Picture(self.problem.diagram), *present_data(self.problem)]
        for note in self._sample.notes if self._sample else ():
            blocks.append(Paragraph([f"Read from {note}"]))
        return blocks

    def _present_formulas(self) -> list[Block]:
        query = self.problem.query
        if self.lower == self.upper and len(self.lower) == 1:
            return [Paragraph([query, " is identified."]), Equation(query, self.lower[0])]
        lower = Extreme("max", self.lower) if len(self.lower) > 1 else self.lower[0]
        upper = Extreme("min", self.upper) if len(self.upper) > 1 else self.upper[0]
        opening = Paragraph([query, " is bounded."])
        return [opening, Equation(query, lower, ">="), Equation(query, upper, "<=")]

    def _present_interval(self) -> list[Block]:
        assert self.interval and self._sample
        low, high = self.interval
        words: list[Inline] = [self.problem.query]
        words.append(f" is {_decimal(low)}." if low == high else f" lies in {_span(low, high)}.")
        if len(exact := str(low) if low == high else f"[{low}, {high}]") <= 60:
            words.append(f" Exactly: {exact}.")
        blocks: list[Block] = [Paragraph(words)]
        if self.confidence_interval and (level := self._sample.level):
            sampled = f"Allowing for sampling, at {100 * level:g}% confidence or more: "
            blocks.append(Paragraph([f"{sampled}{_span(*self.confidence_interval)}."]))
        return blocks

    def _sharpness(self) -> str:
        if self.sharp:
            return "The bounds are sharp: models of the graph attain both ends."
        if self.interval and not all(map(isfinite, self.interval)):
            return "The divisor may be as near to 0 as one likes, so one end is open."
        assert self._found
        unknown = "".join(map(str, prose.listed(self._found.certificate.scope.unknown)))
        return (
            f"The bounds are valid, but may be wide: they do not use all that the graph and the "
            f"data say of {unknown}."
        )


def _present_breach(breach: Breach) -> list[Block]:
    claim = breach.inequality
    words = f"In the tables, the left side is larger by {_decimal(breach.excess)}."
    if breach.by_chance:
        words += (
            " Sampling error could explain that. If strata are small, bound again with fewer "
            "covariates in the data."
        )
    elif breach.by_chance is not None:
        words += " That is more than sampling error explains."
    opening = Paragraph(["The tables are contradicted: no model gives them. In every model,"])
    return [opening, Equation(claim.left, claim.right, "<="), Paragraph([words])]


def _decimal(amount: Fraction | float) -> str:
    small = 0 < abs(float(amount)) < 0.001
    return f"{float(amount):.2g}" if small else f"{float(amount):.4f}"


def _span(low: Fraction | float, high: Fraction | float) -> str:
    return f"[{_decimal(low)}, {_decimal(high)}]"


def bound(
    graph: object,
    query: str | None = None,
    data: Texts = None,
    *,
    table: object = None,
    assume: Texts = None,
    level: float = 0.95,
    count: str | bool | None = None,
    drop_missing: bool = False,
    literal: bool = False,
) -> Bound:
    """Bound `query` over all models of the graph that give the data, with a certificate.

    Without `table` the bounds are formulas, and the graph must declare the variables' values.
    `table`, `count`, `drop_missing` and `literal` are as for `estimate`. `assume` holds
    statements true of every unit. `level` is that of the interval which allows for sampling.
    """
    check_level(level)
    sample = None
    if table is None:
        problem = read_problem(graph, query, data, assume)
    else:
        from docalc.commands.bounding.tables import read_with_tables  # It needs pandas.

        options = TableOptions(count=count, drop_missing=drop_missing, literal=literal)
        problem, sample = read_with_tables(graph, query, data, assume, table, options, level)
    _require_one_number(problem.query)
    try:
        found = in_numbers(problem, sample) if sample else in_formulas(problem)
    except obstacles.Undeclared as missing:
        node = Symbol(missing.node)
        if missing.as_numbers:
            raise InputError(
                f"query: a mean needs values such as 2 or -0.5, and {node} has others. "
                "Ask for a probability, or recode or round them."
            ) from None
        mend = f'Mark it {node} [binary] or {node} [values="0,1,2"], or give a table with it.'
        raise InputError(f"graph: bounds need all the values of {node}. {mend}") from None
    except obstacles.Undefined as error:
        raise InputError(f"query: in every model that gives the data, {error}.") from None
    except obstacles.NoUnit as error:
        raise InputError(f"assume: {error}. Drop one.") from None
    except obstacles.NotLinear:
        reason = "It multiplies or divides quantities that are not identified, so it is not linear."
        return Bound(problem, sample, None, reason if sample else f"{reason} A table may help.")
    except obstacles.PastLimit as error:
        size = f"{getattr(limits, error.limit):,} {_COUNTED[error.limit]}"
        return Bound(problem, sample, None, f"The program would need more than {size}.")
    return Bound(problem, sample, found)


def _require_one_number(query: Expression) -> None:
    if any(isinstance(part, PolicyEffect) for part in subexpressions(query)):
        raise InputError("query: a policy with no stated rule has no bounds. Write the rule out.")
    if loose := sorted(symbol for symbol in free(query) if not symbol.value):
        raise InputError(
            f"query: {loose[0]} has no value, and a bound is on one number. "
            "Fix each value, as in P(Y=1 | do(X=1)) or E[Y[X=1]] - E[Y[X=0]]."
        )
