"""The catalogue's cases, as they stand in catalogue.toml."""

from __future__ import annotations

import os
import tomllib
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from docalc.errors import InputError


class Example(NamedTuple):
    """A published problem with its answer. With no `data`, the data are the graph's default.

    `formula` is the published estimand, from `formula_source` or else from `source`.
    """

    name: str
    topic: str
    title: str
    graph: str
    query: str
    identifiable: bool
    source: str
    data: tuple[str, ...] = ()
    formula: str = ""
    formula_source: str = ""
    note: str = ""

    @property
    def claim(self) -> str | None:
        return f"{self.query} = {self.formula}" if self.formula else None


@cache
def entries() -> Mapping[str, Example]:
    with open(os.path.join(os.path.dirname(__file__), "catalogue.toml"), "rb") as file:
        cases = tomllib.load(file)
    return {
        name: Example(name, **case | {"data": tuple(case.get("data", ()))})
        for name, case in cases.items()
    }


def example(name: str, sought: str = "example") -> Example:
    if found := entries().get(name.strip()):
        return found
    from difflib import get_close_matches

    near = get_close_matches(name[:100].lower(), entries(), n=1)
    mend = f"Did you mean {near[0]!r}?" if near else "`docalc examples` lists them."
    raise InputError(f"there is no {sought} {name[:100]!r}. {mend}")
