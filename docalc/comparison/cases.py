"""Questions to compare on, as plain text that can be saved and sent to other processes."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from docalc.errors import InputError
from docalc.reading.source import read_text, suggestion
from docalc_rules.graph import Edge


class Case(NamedTuple):
    """A question. With no `data`, the data are the joint distribution of the observed nodes."""

    graph: str
    query: str | None = None
    data: tuple[str, ...] | None = None
    id: str = ""
    family: str = ""


def graph_text(names: Iterable[str], directed: Iterable[Edge], bidirected: Iterable[Edge]) -> str:
    """A graph in plain notation, for names that need no quotes."""
    edges = [(a, "->", b) for a, b in directed] + [(a, "<->", b) for a, b in bidirected]
    joined = {name for a, _, b in edges for name in (a, b)}
    return "; ".join([*(name for name in names if name not in joined), *map(" ".join, edges)])


def term_text(outcome: Sequence[str], do: Sequence[str] = (), given: Sequence[str] = ()) -> str:
    right = [f"do({', '.join(do)})", *given] if do else given
    return f"P({', '.join(outcome)}{' | ' if right else ''}{', '.join(right)})"


def read_cases(path: str | os.PathLike[str], only: Collection[str] = ()) -> list[Case]:
    """A JSON object a line, with `graph`, `query` and perhaps `data`, `id` and `family` or `kind`.

    `only` keeps the cases that have one of these ids, families or kinds.
    """
    import msgspec

    class Saved(msgspec.Struct):
        graph: str
        query: str
        data: tuple[str, ...] | None = None
        id: str | int = ""
        family: str = ""
        kind: str = ""

    cases, known = [], set()
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if not line.strip():
            continue
        try:
            saved = msgspec.json.decode(line, type=Saved)
        except (msgspec.DecodeError, RecursionError) as error:
            example = '{"graph": "X -> Y", "query": "P(Y | do(X))"}'
            raise InputError(f"{path}:{number}: {error}. Write a case a line: {example}") from None
        name = str(saved.id) or f"line {number}"
        known |= (tags := {name, saved.family, saved.kind})
        if not only or not tags.isdisjoint(only):
            cases.append(
                Case(saved.graph, saved.query, saved.data, name, saved.family or saved.kind)
            )
    for tag in only:
        if tag not in known:
            mend = suggestion(tag, known, "Give an id, a family or a kind.")
            raise InputError(f"{path}: no case is called {tag!r}. {mend}")
    if not cases:
        raise InputError(f"{path}: the file has no case. Write one JSON object a line.")
    return cases
