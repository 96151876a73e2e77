"""The rules that the user gives for the policies of a query: functions, or tables."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from inspect import signature
from typing import Any

import numpy as np

from docalc.errors import InputError
from docalc.language.samples import GAP, PolicyFunction, label_of, rule_name
from docalc.reading.tables.counting import read_counts
from docalc.reading.tables.options import TableOptions
from docalc.reading.tables.sheets import read_sheet
from docalc.reading.tables.variables import read_variable
from docalc_rules.expressions import Policy


def read_rules(policies: Sequence[Policy], given: object) -> dict[tuple[str, str], PolicyFunction]:
    """A rule for each policy, by its function's name and its target's.

    `given` is one rule, or a mapping to rules from the name of a function or of its target.
    """
    wanted = {rule_name(policy): policy for policy in policies}
    if given is not None and not wanted:
        raise InputError("policy: the query has no policy. Write one as in do(X=g(C)).")
    if not isinstance(given, Mapping):
        given = {} if given is None or len(wanted) > 1 else {policies[0].target.name: given}
    rules = {}
    for key, policy in wanted.items():
        known = [name for name in key if name in given]
        if not known:
            raise InputError(
                f"policy: {policy.rule} has no number until it is spelled out. Give a function or "
                f"a table for it (policy={{{policy.function!r}: ...}}, or --policy "
                f"{policy.function} FILE)."
            )
        others = [p for p in wanted.values() if rule_name(p) != key and p.function not in given]
        if any(other.target.name == known[0] for other in others):
            raise InputError(f"policy: two policies set {known[0]!r}. Name each by its function.")
        rule = given[known[0]]
        rules[key] = _called(rule, policy) if callable(rule) else _looked_up(rule, policy)
    if unused := [name for name in given if not any(name in key for key in wanted)]:
        raise InputError(f"policy: the query has no policy called {unused[0]!r}.")
    return rules


def _called(function: Callable[..., Any], policy: Policy) -> PolicyFunction:
    """Arguments go by name where the function's parameters are the nodes, and else in order."""
    inputs = [symbol.name for symbol in policy.inputs]
    try:
        parameters = signature(function)
    except ValueError:  # Some built-in functions do not say.
        return lambda values: function(*values)
    if set(inputs) <= set(parameters.parameters):
        return lambda values: function(**dict(zip(inputs, values, strict=True)))
    try:
        parameters.bind(*inputs)
    except TypeError:
        raise InputError(
            f"policy: the function must take the arguments of {policy.rule}."
        ) from None
    return lambda values: function(*values)


def _looked_up(table: object, policy: Policy) -> PolicyFunction:
    """A row for each combination of the inputs, or several rows with a column of chances."""
    inputs = [symbol.name for symbol in policy.inputs]
    target = policy.function if policy.target.name in inputs else policy.target.name
    nodes = [*inputs, target]
    sheet = read_sheet(table, nodes, f"the table of {policy.rule}")
    for name in nodes:
        if name not in sheet.header:
            raise InputError(f"{sheet.place}: the policy {policy.rule} needs a column {name!r}.")
    others = [name for name in sheet.header if name and name not in nodes]
    if len(others) > (1 if policy.stochastic else 0):
        chances = " and their chances" if policy.stochastic else ""
        raise InputError(
            f"{sheet.place}: {others[-1]!r} is one column too many. The table of {policy.rule} has "
            f"only its inputs, its actions{chances}."
        )
    size = len(sheet.frame)
    chances_by_row = (
        read_counts(sheet, others[0]).by_row(True) if others and size else [Fraction(1)] * size
    )
    options = TableOptions(literal=True, categorical=nodes)
    *columns, actions = (read_variable(name, [sheet], (), None, options) for name in nodes)
    picks: dict[tuple[int | None, ...], dict[str, Fraction]] = {}
    for row, chance in enumerate(chances_by_row):
        *codes, action = (int(coded.codes[sheet][row]) for coded in (*columns, actions))
        here = picks.setdefault(tuple(codes), {})
        if GAP in (*codes, action) or actions.variable.labels[action] in here:
            place = sheet.at(np.arange(size) == row)
            raise InputError(f"{place}: this row has an empty cell, or repeats another. Mend it.")
        here[actions.variable.labels[action]] = chance

    def rule(values: Sequence[Any]) -> Mapping[str, Fraction]:
        codes = tuple(c.variable.find(value) for c, value in zip(columns, values, strict=True))
        if codes not in picks:
            at = ", ".join(f"{name}={label_of(v)}" for name, v in zip(inputs, values, strict=True))
            raise InputError(f"{sheet.place}: there is no row for {at or 'the policy'}. Add one.")
        return picks[codes]

    return rule
