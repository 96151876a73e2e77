"""Take the values of variables from the tables, for a question that turns on what they are."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from docalc.errors import InputError
from docalc.language.diagram import Diagram
from docalc.language.problem import Problem
from docalc.language.samples import Variable, declared_by
from docalc.reading.tables.datasets import OpenTables
from docalc_rules.rewriting import mentioned

Values = Mapping[str, tuple[str, ...]]


def declared_problems(tables: OpenTables, read: Callable[[Diagram], Problem]) -> Iterator[Problem]:
    """The question as it was put; then with the values of its own variables; then with all.

    A sample may lack a rare value, so each declaration is one more assumption. `read` reads the
    question about a diagram. Some, such as one on X[Z=1] > X[Z=0], cannot be read without values.
    """
    diagram, refusal = tables.diagram, None
    try:
        yield read(diagram)
    except InputError as error:
        refusal = error

    def declaring(values: Values) -> Problem:
        return read(replace(diagram, values={**values, **diagram.values}))

    seen = _values_seen(tables)
    try:
        whole = declaring(seen)
    except InputError:
        if refusal:
            raise refusal from None
        return
    assumed = (side.name for each in whole.assumptions for side in (each.left, each.right))
    named = mentioned(whole.query).union(assumed)
    if own := {name: values for name, values in seen.items() if name in named}:
        yield declaring(own)
    if len(own) < len(seen):
        yield whole


def _values_seen(tables: OpenTables) -> Values:
    """Of the nodes that declare none, and have a column with a few."""
    diagram, found = tables.diagram, {}
    for name in diagram.observed:
        variable = None if name in diagram.values else variable_seen(tables, name)
        if variable and not variable.measured:
            with suppress(InputError):
                found[name] = declared_by(diagram, name, variable.labels)
    return found


def variable_seen(tables: OpenTables, name: str) -> Variable | None:
    """What the tables show of one node, if they have a column for it that can be read."""
    try:
        return tables.dataset((), also=[name]).variables.get(name)
    except InputError:
        return None
