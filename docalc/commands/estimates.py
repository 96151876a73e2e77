"""The result of `estimate`: its rows, its JSON, and what a reader needs to know of them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

from docalc.commands.answer import Answer, present_data
from docalc.commands.result import Result
from docalc.errors import InputError
from docalc.estimation.settings import ONE_STEP, Estimates, Overlap, Settings
from docalc.rendering import prose
from docalc.rendering.blocks import Block, Equation, Paragraph, Picture, Style, Table
from docalc_rules.expressions import Expression, PolicyEffect, Term, subexpressions, terms
from docalc_rules.rewriting import free
from docalc_rules.symbols import Symbol, Symbols, has_worlds, listed

if TYPE_CHECKING:
    import pandas as pd

    from docalc.language.samples import Dataset, Variable

_MOST_OVERLAPS = 4


class Row(NamedTuple):
    """The estimate where the free variables have the labels `at`, with its interval if any."""

    at: Mapping[str, str]
    value: float | Fraction
    low: float | None = None
    high: float | None = None


@dataclass(repr=False)
class Estimate(Result):
    """A query's value on data. `answer` holds the estimand and its proof, or why there is none.

    `method` is "frequencies" or "one-step". `notes` say how the tables were read, how good the
    overlap is and what was assumed; `details` has the same facts as data.
    """

    answer: Answer
    rows: Sequence[Row] = ()
    notes: Sequence[str] = ()
    level: float | None = None
    method: str | None = None
    details: Mapping[str, Any] = field(default_factory=dict)
    _variables: Mapping[str, Variable] = field(default_factory=dict)  # By heading.

    def __post_init__(self) -> None:
        self.verdict = self.answer.verdict

    @classmethod
    def of(
        cls,
        answer: Answer,
        dataset: Dataset,
        found: Estimates,
        settings: Settings,
        taken: Sequence[str],
    ) -> Estimate:
        """`taken` are the nodes whose values were taken from the tables."""
        asked, outcomes = free(answer.problem.query), _outcomes(answer.problem.query)
        symbols = sorted(found.cells[0].at, key=lambda s: (s in asked, s in outcomes, s))
        headings = _headings(symbols, asked)
        variables = {headings[symbol]: dataset.variables[symbol.name] for symbol in symbols}
        rows = []
        for cell in sorted(found.cells, key=lambda cell: [cell.at[symbol] for symbol in symbols]):
            at = {headings[s]: dataset.variables[s.name].labels[cell.at[s]] for s in symbols}
            ends = () if cell.low == cell.high else (cell.low, cell.high)
            rows.append(Row(at, cell.value, *ends))
        notes = [*_method(found, settings, rows), *_tables(dataset, found), *_support(found)]
        if loose := [headings[symbol] for symbol in symbols if symbol not in asked]:
            notes.append(
                f"Any value of {', '.join(loose)} will do: if the graph is right, they differ by "
                "sampling error alone."
            )
        notes.append(_assumptions(answer.problem.query, dataset, found, taken))
        level = settings.level if found.resamples else None
        return cls(answer, rows, notes, level, found.method, _details(dataset, found), variables)

    def row(self, at: Mapping[str, object] | None = None, /, **more: object) -> Row:
        """The one row with these values, as in `row(X=1, Y="yes")`."""
        given = {**(at or {}), **more}
        asked = {_heading(symbol) for symbol in free(self.answer.problem.query) if not symbol.value}
        found = list(self.rows)
        for heading, value in given.items():
            if variable := self._variables.get(heading):
                code = variable.find(value)
                found = [
                    r for r in found if code is not None and r.at[heading] == variable.labels[code]
                ]
            elif heading not in asked:  # One that the estimand lacks makes no difference.
                found = []
        if len(found) != 1:
            example = f" One row is {dict(self.rows[0].at)}." if self.rows else ""
            raise InputError(f"value: {len(found)} rows have {given}, not one.{example}")
        return found[0]

    def value(self, at: Mapping[str, object] | None = None, /, **more: object) -> float | Fraction:
        """The value in the one row with these values, as in `value(X=1, Y="yes")`."""
        return self.row(at, **more).value

    def to_frame(self) -> pd.DataFrame:
        """The columns value, low and high, indexed by the free variables in the user's types."""
        import pandas as pd

        columns = {}
        for heading, variable in self._variables.items():
            value_of = dict(zip(variable.labels, variable.values, strict=True))
            columns[heading] = [value_of[row.at[heading]] for row in self.rows]
        index = pd.MultiIndex.from_frame(pd.DataFrame(columns)) if columns else None
        numbers = [(row.value, row.low, row.high) for row in self.rows]
        return pd.DataFrame(numbers, index, ["value", "low", "high"])

    def to_dict(self) -> dict[str, Any]:
        """The proof log of the estimand, with the numbers beside it."""
        values = []
        for row in self.rows:
            exact = {"exact": str(row.value)} if isinstance(row.value, Fraction) else {}
            values.append(row._asdict() | {"value": float(row.value)} | exact)
        estimation = {"method": self.method, **self.details, "notes": list(self.notes)}
        found = {"values": values, "level": self.level}
        return self.answer.to_dict() | found | ({"estimation": estimation} if self.rows else {})

    def present(self, style: Style) -> list[Block]:
        answer, problem = self.answer, self.answer.problem
        if answer.estimand is None:
            return answer.present(style)
        header = [*self.rows[0].at, "estimate"]
        rows = [[*row.at.values(), _shown(row.value)] for row in self.rows]
        if self.level:
            header.append(f"{self.level * 100:g}% interval")
            for cells, row in zip(rows, self.rows, strict=True):
                ends = [_shown(end) for end in (row.low, row.high) if end is not None]
                cells.append(" to ".join(ends) or "none")
        return [
            Picture(problem.diagram, hidden=True),
            *present_data(problem),
            Equation(problem.query, answer.estimand),
            *prose.where(answer.where),
            Table(header, rows),
            *(Paragraph([note]) for note in self.notes),
        ]


def _shown(value: float | Fraction) -> str:
    if isinstance(value, Fraction) and value.denominator < 10**6:
        return str(value)
    number = float(value)
    if 0 < abs(number) < 0.001:
        return f"{number:.2e}"
    return f"{number:.4f}" if abs(number) < 100 else f"{number:.1f}"


def _outcomes(query: Expression) -> Symbols:
    parts = (p.term if isinstance(p, PolicyEffect) else p for p in subexpressions(query))
    return frozenset(s.stated for part in parts if isinstance(part, Term) for s in part.outcome)


def _heading(symbol: Symbol) -> str:
    return symbol.name + "'" * symbol.primes


def _headings(symbols: Sequence[Symbol], asked: Symbols) -> dict[Symbol, str]:
    """Symbols as the query spells them; the others get no more primes than they need."""
    headings = {symbol: _heading(symbol) for symbol in symbols if symbol in asked}
    for symbol in symbols:
        if symbol not in asked:
            heading = symbol.name
            while heading in headings.values():
                heading += "'"
            headings[symbol] = heading
    return headings


def _method(found: Estimates, settings: Settings, rows: Sequence[Row]) -> Iterator[str]:
    if found.method == ONE_STEP:
        learners = [
            f"the default {role}" if learner is None else f"{type(learner).__name__} as {role}"
            for role, learner in (
                ("regressor", settings.regressor),
                ("classifier", settings.classifier),
            )
        ]
        text = f"doubly robust one-step, cross-fitted in {found.folds} folds, "
        text += f"with {' and '.join(learners)}."
    else:
        text = "frequencies, put into the estimand."
    if found.resamples:
        text += f" Intervals: Bayesian bootstrap, {found.resamples:,} resamples."
    if found.resamples or found.folds:
        text += f" Seed {settings.seed}."
    yield f"Method: {text}"
    is_poor = any(overlap.poor for overlap in found.overlaps)
    if found.resamples and not is_poor and any(row.low is None for row in rows):
        yield "A value that no resample moves has no interval."


def _read_as(variable: Variable, found: Estimates) -> str:
    """Frequencies take each value as a stratum; learners take numbers as amounts."""
    is_amount = variable.measured or (found.method == ONE_STEP and len(variable.values) > 2)
    return "numbers" if is_amount and not variable.nominal else "categories"


def _tables(dataset: Dataset, found: Estimates) -> Iterator[str]:
    for place, counted in {sample.place: sample.counted for sample in dataset.samples}.items():
        text = f"{place}: {counted}. Rows used: {found.used.get(place, 0):,}."
        if dropped := found.dropped.get(place):
            text += f" Rows left out of a term for missing cells: {dropped:,}."
        yield text
    read: dict[str, list[str]] = {}
    for name, variable in dataset.variables.items():
        read.setdefault(_read_as(variable, found), []).append(f"{name} ({len(variable.values):,})")
    if read:
        kinds = "; ".join(
            f"as {kind}: {', '.join(columns)}" for kind, columns in sorted(read.items())
        )
        yield f"Columns, with how many values each has. Read {kinds}."


def _support(found: Estimates) -> Iterator[str]:
    """How much of the data stands behind the least supported part of the estimand."""
    if found.skipped:
        yield f"Some rows are left out: {found.skipped.lack}."
    if thinnest := found.thinnest:
        records = prose.counted(thinnest.records, "record")
        yield f"Overlap: the smallest stratum, {listed(thinnest.values)}, has {records}."
    worst: dict[tuple[str, tuple[Symbol, ...]], Overlap] = {}
    for overlap in sorted(found.overlaps, key=lambda o: (not o.poor, o.effective)):
        worst.setdefault((overlap.place, overlap.conditions), overlap)
    several = len({place for place, _ in worst}) > 1
    sentences = []
    for overlap in worst.values():
        having = f" with {listed(overlap.conditions)}" if overlap.conditions else ""
        within = f" in {overlap.place}" if several else ""
        sentences.append(
            f"Once weighted, the {prose.counted(overlap.rows, 'record')}{having}{within} are worth "
            f"{overlap.effective:,.0f}; {overlap.beyond:.1%} of the population has hardly any "
            "like it among them."
        )
    if any(overlap.poor for overlap in worst.values()):
        yield (
            f"Overlap is too poor for an honest interval, so none is given. {sentences[0]} There "
            "the estimate is the regression's guess. Ask about a population that has all the "
            "treatments, such as the treated, or leave the others out of the table."
        )
    elif sentences:
        yield f"Overlap: {' '.join(sentences[:_MOST_OVERLAPS])}"


def _assumptions(
    query: Expression, dataset: Dataset, found: Estimates, taken: Sequence[str]
) -> str:
    sentences = ["Assumed: the graph is right, so that no common cause is missing from it."]
    if any(has_worlds(event.world) for term in terms(query) for event in term.symbols):
        sentences.append("That holds across worlds too, which no experiment can test.")
    if taken:
        nodes = "".join(map(str, prose.listed(map(Symbol, taken))))
        sentences.append(f"The data show all the values of {nodes}.")
    sampled = [sample for sample in dataset.samples if sample.kind != "probabilities"]
    if sampled:
        across = ", within and between tables," if len(sampled) > 1 else ","
        sentences.append(f"The records are independent draws{across} with no clusters.")
    if any(sample.kind == "counts" for sample in sampled):
        sentences.append("A count is a number of records, not a sampling weight.")
    if any(found.dropped.values()):
        sentences.append("In each stratum of a term, the rows left out are like those kept.")
    if found.method == ONE_STEP:
        sentences.append(
            "Every kind of unit could have had each treatment. The estimate needs the regressions "
            "or the weights to be about right, and the interval needs both."
        )
    return " ".join(sentences)


def _details(dataset: Dataset, found: Estimates) -> dict[str, Any]:
    tables = {
        sample.place: {
            "kind": sample.kind,
            "rows": len(sample.counts),
            "used": found.used.get(sample.place, 0),
            "left_out": found.dropped.get(sample.place, 0),
        }
        for sample in dataset.samples
    }
    return {
        "tables": tables,
        "columns": {name: _read_as(v, found) for name, v in dataset.variables.items()},
        "overlap": [o._asdict() | {"conditions": listed(o.conditions)} for o in found.overlaps],
        "resamples": found.resamples,
        "folds": found.folds,
    }
