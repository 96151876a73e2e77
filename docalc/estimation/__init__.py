"""The value of an estimand on discrete data."""

from __future__ import annotations

from collections.abc import Mapping
from importlib.util import find_spec
from typing import TYPE_CHECKING

from docalc.errors import InputError
from docalc.estimation.result import Estimate, Row
from docalc.estimation.settings import Settings

if TYPE_CHECKING:
    from docalc.estimation.sheets import TableSource

__all__ = ["Estimate", "Row", "estimate"]


def estimate(
    graph: object,
    query: str | None,
    data: TableSource | Mapping[str, TableSource],
    *,
    count: str | bool | None = None,
    drop_missing: bool = False,
    literal: bool = False,
    level: float = 0.95,
    resamples: int | None = None,
    seed: int = 0,
) -> Estimate:
    """Derive an estimand for `query`, and put the frequencies in `data` into it.

    `data` is a CSV file's path or a DataFrame, or a mapping from data terms to such tables.
    `count` names the column of counts or probabilities; False says that each row is one record.
    `drop_missing` leaves out the rows that lack a needed cell. `literal` takes every label at
    face value, NA included. Sampled data get an interval at `level`, unless `resamples` is 0.
    """
    settings = Settings(count, drop_missing, literal, level, resamples, seed)
    if find_spec("pandas") is None:
        raise InputError("estimate needs pandas. Install it with: pip install pandas")
    from docalc.estimation.estimating import run

    return run(graph, query, data, settings)
