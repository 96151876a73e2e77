"""From the user's tables to a `Dataset` with the columns that some terms need."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from docalc import limits
from docalc.errors import InputError
from docalc.language.diagram import Diagram
from docalc.language.samples import GAP, Array, Dataset, Kind, Sample, TermRows, Variable
from docalc.reading.problems import read_data
from docalc.reading.source import suggestion
from docalc.reading.tables import counting
from docalc.reading.tables.options import TableOptions
from docalc.reading.tables.sheets import Sheet, read_sheet
from docalc.reading.tables.variables import LITERAL, Coded, check_shared_labels, read_variable
from docalc_rules.checker import gives
from docalc_rules.expressions import Term
from docalc_rules.symbols import Symbol, names


class OpenTables:
    """The user's tables, opened, with the data terms that each of them holds."""

    def __init__(
        self, diagram: Diagram, sheets: Mapping[Term, Sheet], options: TableOptions
    ) -> None:
        self.diagram, self.sheets, self.options = diagram, sheets, options
        self.nodes = _column_names(diagram)
        self._coded: dict[str, Coded] = {}
        header = [name for sheet in sheets.values() for name in sheet.header]
        if options.weights is not None and options.weights not in header:
            mend = suggestion(options.weights, header, "Give the name of a column.")
            raise InputError(f"weights: there is no column {options.weights!r}. {mend}")

    def has(self, term: Term, name: str) -> bool:
        """Does the table of this data term tell the variable's value?"""
        sheet = self.sheets[term]
        return (
            name in sheet.header or name in self._constants(term) or self._flags(sheet, name) != []
        )

    def is_complete(self, name: str) -> bool:
        """Is there a column for it that can be read, with no gap and few enough labels?"""
        try:
            coded = self._code(name)
        except InputError:
            return False
        if coded.variable.nominal and len(coded.variable.values) > limits.ESTIMATE_LABELS:
            return False
        return bool(coded.codes) and not any((codes == GAP).any() for codes in coded.codes.values())

    def dataset(
        self, terms: Iterable[Term], also: Sequence[str] = (), exact: bool = False
    ) -> Dataset:
        """The data for those of `terms` that a data term gives. `exact` asks for Fractions.

        The variables in `also` are read too, wherever a table has them.
        """
        giver = {t: next((s for s in self.sheets if gives(s, t)), None) for t in terms}
        givers = {term: source for term, source in giver.items() if source is not None}
        needed: dict[Term, set[str]] = {}
        for term, source in givers.items():
            if source not in needed:
                needed[source] = {n for n in names(source.symbols) & {*also} if self.has(source, n)}
            needed[source] |= names(term.symbols)
        # Terms on one table share a sample, so that its records are not taken to be independent.
        groups: dict[tuple[Sheet, tuple[tuple[str, str], ...]], list[Term]] = {}
        for source in needed:
            key = self.sheets[source], tuple(sorted(self._constants(source).items()))
            groups.setdefault(key, []).append(source)
        sources: dict[Term, TermRows] = {}
        for group in groups.values():
            found = {source: self._population(source) for source in group}
            rows = {source: own for source, (own, _) in found.items()}
            sample = self._sample(rows, sorted(set().union(*(needed[s] for s in group))), exact)
            sources |= {source: TermRows(source, sample, *found[source]) for source in group}
        variables = {
            name: self._code(name).variable for name in sorted(set(also).union(*needed.values()))
        }
        by_term = {term: sources[source] for term, source in givers.items()}
        return Dataset(variables, by_term, self.options.drop_missing)

    def _constants(self, term: Term) -> dict[str, str]:
        """The values that a data term fixes and for which its table has no column."""
        header = self.sheets[term].header
        return {s.name: s.value for s in term.do | term.given if s.value and s.name not in header}

    def _flags(self, sheet: Sheet, indicator: str) -> list[str]:
        """The columns whose empty cells tell the value of `indicator`."""
        recorded = self.diagram.recorded
        return [x for x in recorded if recorded[x].name == indicator and x in sheet.header]

    def _code(self, name: str) -> Coded:
        if name not in self._coded:
            terms = [term for term in self.sheets if name in names(term.symbols)]
            sheets = list(dict.fromkeys(self.sheets[t] for t in terms))
            having = [sheet for sheet in sheets if name in sheet.header]
            constants = [fixed[name] for fixed in map(self._constants, terms) if name in fixed]
            declared = self.diagram.values.get(name)
            coded = read_variable(name, having, constants, declared, self.options)
            if having and not len(coded.variable.values):
                raise InputError(f"{having[0].place}: no row has a value of {name!r}. Fill it in.")
            if not (declared or coded.variable.measured or self.options.literal):
                free = [self.sheets[t] for t in terms if Symbol(name) in t.symbols]
                check_shared_labels(coded, [sheet for sheet in having if sheet in free])
            self._coded[name] = coded
        return self._coded[name]

    def _codes(self, term: Term, name: str) -> Array:
        sheet, coded = self.sheets[term], self._code(name)
        if sheet in coded.codes:
            return coded.codes[sheet]
        if name in (constants := self._constants(term)):
            return np.full(len(sheet.frame), coded.variable.code(constants[name], sheet.place))
        if not (flags := self._flags(sheet, name)):
            raise sheet.no_column(name, self.nodes)
        first, *others = (self._indicated(sheet, column, coded.variable) for column in flags)
        for column, codes in zip(flags[1:], others, strict=True):
            if (codes != first).any():
                raise InputError(
                    f"{sheet.at(codes != first)}: only one of {flags[0]!r} and {column!r} is "
                    f"missing, yet {name!r} records both. Give each an indicator of its own."
                )
        return first

    def _indicated(self, sheet: Sheet, column: str, indicator: Variable) -> Array:
        """The binary indicator's codes, read off the gaps in the column that it records."""
        seen = indicator.code(self.diagram.recorded[column].value, sheet.place)
        return np.where(self._code(column).codes[sheet] == GAP, 1 - seen, seen)

    def _population(self, term: Term) -> tuple[Array, Array]:
        """The rows of the term's own population, and those of no known population."""
        sheet = self.sheets[term]
        rows, unplaced = np.ones(len(sheet.frame), bool), np.zeros(len(sheet.frame), bool)
        given = {symbol.name: symbol.value for symbol in term.given}
        for name, markers in self.diagram.populations.items():
            if markers and name in sheet.header:
                coded = read_variable(name, [sheet], (), None, self.options)
                unplaced |= coded.codes[sheet] == GAP
                if unplaced.any() and not self.options.drop_missing:
                    raise InputError(
                        f"{sheet.at(unplaced)}: the population {name!r} is missing. Fill the "
                        "cells in, or leave such rows out (--drop-missing)."
                    )
                value = given.get(markers[0], "0")
                rows &= coded.codes[sheet] == coded.variable.code(value, sheet.place)
        if not rows.any():
            raise InputError(f"{sheet.place}: there is no row. Check the table.")
        return rows, unplaced

    def _sample(self, rows: Mapping[Term, Array], needed: Sequence[str], exact: bool) -> Sample:
        """One table, for the data terms in `rows`."""
        first, options = next(iter(rows)), self.options
        sheet = self.sheets[first]
        codes = {name: self._codes(first, name) for name in needed}
        size = len(sheet.frame)
        kind: Kind = "records"
        counts = np.full(size, Fraction(1)) if exact else np.ones(size)
        counted = f"{size:,} records, one to a row"
        if column := counting.count_column(sheet, self.nodes, options):
            written = counting.read_counts(sheet, column)
            kinds = {self._kind(term, within, written) for term, within in rows.items()}
            kind = "counts" if "counts" in kinds else "probabilities"
            if not options.literal:
                counting.refuse_totals(sheet, written, kind, self.diagram.values)
            counts = written.by_row(exact or (written.exact and kind == "probabilities"))
            what = (
                f"counts of {int(counts.sum()):,} records" if kind == "counts" else "probabilities"
            )
            counted = f"{what}, from column {column!r}"
        weights = None
        if options.weights in sheet.header:
            if kind == "probabilities":
                raise InputError(f"{sheet.place}: probabilities take no sampling weights.")
            weights = counting.read_weights(sheet, options.weights)
            counted += f", with sampling weights from column {options.weights!r}"
        marks = {name: self._code(name).gap_mark for name in needed}
        place, prefix, index = sheet.place, sheet.row_prefix, sheet.frame.index
        return Sample(place, kind, codes, counts, weights, counted, prefix, index, marks)

    def _kind(self, term: Term, rows: Array, counts: counting.RowCounts) -> Kind:
        sheet = self.sheets[term]
        for symbol in sorted(term.do | term.given):
            if symbol.value and symbol.name in sheet.header:
                coded = self._code(symbol.name)
                code = coded.variable.code(symbol.value, sheet.place)
                rows = rows & np.isin(coded.codes[sheet], (code, GAP))
        kind = counting.kind_of(sheet, term, rows, counts)
        outcomes = [s.name for s in sorted(term.outcome) if s.name in sheet.header]
        is_conditional = any(not symbol.value for symbol in term.do | term.given)
        if kind == "counts" and is_conditional and not self.options.literal:
            for name in outcomes:
                if len(labels := sheet.column(name).labels) == 1:
                    raise InputError(
                        f"{sheet.place}: every row has {Symbol(name, 0, labels[0])}. Add the rows "
                        f"of the other outcomes, even with a count of 0, or {LITERAL}."
                    )
        return kind


def _column_names(diagram: Diagram) -> list[str]:
    return [*diagram.graph.names, *diagram.populations]


def open_tables(
    diagram: Diagram,
    default: Sequence[Term],
    texts: Sequence[str] | None,
    tables: Sequence[object],
    options: TableOptions,
) -> OpenTables:
    """`texts` and `tables` are from `pair_tables`. With no texts, one table holds `default`."""
    nodes = _column_names(diagram)
    if texts is None:
        if len({(term.do, term.given) for term in default}) > 1 or (
            len(default) > 1 and not diagram.recorded
        ):
            listing = ", ".join(map(str, default))
            raise InputError(f"data: give a table for each of the data terms {listing}.")
        sheet = read_sheet(tables[0], nodes, "the table")
        return OpenTables(diagram, dict.fromkeys(default, sheet), options)
    opened: dict[object, Sheet] = {}
    sheets: dict[Term, Sheet] = {}
    for text, table in zip(texts, tables, strict=True):
        term, *more = read_data(diagram, [text])
        if more or term in sheets:
            raise InputError(f"data: each data term needs one table of its own, unlike {text!r}.")
        if fixed := sorted(symbol for symbol in term.outcome if symbol.value):
            raise InputError(
                f"data: {term} fixes the outcome {fixed[0]}, but a table must have all its "
                "values. Drop the value here, and give a row for each."
            )
        key = os.path.realpath(table) if isinstance(table, str | os.PathLike) else id(table)
        if key not in opened:
            opened[key] = read_sheet(table, nodes, f"the table of {term}")
        sheets[term] = opened[key]
    return OpenTables(diagram, sheets, options)


class CountedTerm(NamedTuple):
    """A data term's table, exactly: the count or probability of each combination that occurs."""

    names: tuple[str, ...]  # The term's variables that it does not fix, sorted.
    cells: Mapping[tuple[str, ...], Fraction]  # By the labels of `names`. None is 0.
    kind: Kind
    note: str  # The table, and how its rows were counted.


def exact_counts(tables: OpenTables) -> tuple[dict[Term, CountedTerm], dict[str, tuple[str, ...]]]:
    """Each data term's counts, and each variable's labels in order."""
    dataset = tables.dataset(tables.sheets, exact=True)
    labels = {name: tuple(variable.labels) for name, variable in dataset.variables.items()}
    counted = {}
    for term, source in dataset.sources.items():
        sample = source.sample
        fixed = {s.name: dataset.code(s, sample.place) for s in term.symbols if s.value}
        free = tuple(sorted(names(term.symbols).difference(fixed)))
        usage = dataset.usage(source, fixed | dict.fromkeys(free), {})
        columns = [sample.codes[name][usage.rows] for name in free]
        cells = {
            tuple(labels[name][code] for name, code in zip(free, codes, strict=True)): total
            for codes, total in _totals(columns, sample.counts[usage.rows], sample.kind)
            if total
        }
        note = f"{sample.place}: {sample.counted}."
        if usage.dropped.any():
            note += f" Rows left out for missing cells: {usage.dropped.sum():,}."
        counted[term] = CountedTerm(free, cells, sample.kind, note)
    return counted, labels


def _totals(
    columns: Sequence[Array], counts: Array, kind: Kind
) -> Iterator[tuple[list[int], Fraction]]:
    """Each combination of codes that occurs, in order, with the sum of its rows' counts."""
    cell = np.zeros(len(counts), np.int64)
    for codes in columns:  # Far quicker than sorting whole rows.
        cell = np.unique(cell * (int(codes.max(initial=0)) + 2) + codes, return_inverse=True)[1]
    _, first_rows, totals = np.unique(cell, return_index=True, return_counts=True)
    if kind != "records":
        totals = np.full(len(first_rows), Fraction(0))
        np.add.at(totals, cell, counts)
    for row, total in zip(first_rows, totals.tolist(), strict=True):
        yield [codes[row] for codes in columns], Fraction(total)
