"""The Bayesian bootstrap (Rubin 1981), with two repairs for small samples.

Each record gets a random weight above zero, so no resample empties a stratum. In a stratum of m
records that gives (m - 1) / (m + 1) of the right variance, so their weights vary more. And an
outcome that was never seen would never be drawn, so each estimate gets one imaginary record,
spread evenly over the outcomes. For a single proportion that is Jeffreys' interval.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from docalc.estimation.rows import totals
from docalc.estimation.tallies import Axes, Tally
from docalc.language.samples import GAP, Array
from docalc_rules.symbols import Symbols

_GROUPS = 1000
_FEW_ROWS = 5000
_MOST_DEALT = 2**24
_THIN = 20  # The records of a smaller stratum are never dealt into groups.
_LEAST_SHAPE = 0.25
_DRAW_COST = 4  # Of one gamma variate, in additions to a table.


def interval(value: Array, draws: Array, level: float) -> tuple[Array, Array]:
    """The central quantiles along the first axis, widened to hold the estimate itself."""
    low, high = np.quantile(draws, [(1 - level) / 2, (1 + level) / 2], axis=0)
    return np.minimum(low, value), np.maximum(high, value)


class _Parts(NamedTuple):
    """What each unit adds to a tally's cells, sorted by cell."""

    units: Array
    amounts: Array
    starts: Array
    cells: Array

    def by_cell(self, weights: Array) -> Array:
        """What is added to each of `cells`, given a row of weights for each unit."""
        added: Array = weights[self.units] * self.amounts[:, None]
        return added if len(added) == len(self.cells) else np.add.reduceat(added, self.starts)


class _Prior(NamedTuple):
    """The imaginary records of a tally: one at each place of `shape`, shared out as `amounts`."""

    shape: tuple[int, ...]  # That of the strata, but 1 along each variable that is summed over.
    amounts: Array  # For each stratum.


class Resampler:
    """Resamples of the tallies of one sample. `free` are the variables that no sum binds."""

    def __init__(
        self, tallies: Sequence[Tally], axes: Axes, free: Symbols, random: np.random.Generator
    ) -> None:
        self._random = random
        merged = tallies[0].merged
        thinnest = np.full(len(merged.counts), np.inf)
        for tally in tallies:
            np.minimum.at(thinnest, tally.rows, tally.records()[tally.cells // tally.width])
        self._shapes, rows, units, records = _units(tallies, thinnest, random)
        self._parts = {tally: _parts(tally, rows, units, records) for tally in tallies}
        self._priors = {tally: _prior(tally, axes, free) for tally in tallies}
        self.size = max(len(parts.units) for parts in self._parts.values())

    def draw(self, size: int) -> Mapping[Tally, Array]:
        """Each tally's counts in `size` resamples."""
        gamma, shapes = self._random.standard_gamma, self._shapes[:, None].astype(np.float32)
        # Resamples lie along the last axis here, so that picking units copies whole rows.
        weights = gamma(shapes, (len(shapes), size), np.float32) / shapes
        found = {}
        for tally, parts in self._parts.items():
            prior = self._priors[tally]
            imaginary = gamma(1 / tally.width, (*prior.shape, tally.width, size), np.float32)
            counts = (imaginary * prior.amounts[..., None, None]).reshape(-1, size)
            counts[parts.cells] += parts.by_cell(weights)
            found[tally] = np.moveaxis(counts.reshape(-1, tally.width, size), -1, 0)
        return found


def _units(
    tallies: Sequence[Tally], thinnest: Array, random: np.random.Generator
) -> tuple[Array, Array, Array, Array]:
    """The gamma shape of each unit, which gets one weight; and the records of rows in units.

    The weights of k like records add up to one variate of shape k. Random groups of independent
    records are independent too, and far fewer to weigh.
    """
    counts = tallies[0].merged.counts.astype(float)
    shapes = counts * np.maximum(1 - 2 / thinnest, _LEAST_SHAPE)
    dealt = thinnest >= _THIN
    many = counts[dealt].sum()
    work_in_groups = sum(min(many, _GROUPS * tally.strata * tally.width) for tally in tallies)
    work_alone = dealt.sum() * (len(tallies) + _DRAW_COST)
    if dealt.sum() <= _FEW_ROWS or many > _MOST_DEALT or work_alone < work_in_groups:
        dealt[:] = False
    own = np.flatnonzero(~dealt)
    records = np.repeat(np.flatnonzero(dealt), counts[dealt].astype(int))
    groups = len(own) + random.integers(_GROUPS, size=len(records))
    return (
        np.concatenate([shapes[own], np.ones(_GROUPS if len(records) else 0)]),
        np.concatenate([own, records]),
        np.concatenate([np.arange(len(own)), groups]),
        np.concatenate([counts[own], np.ones(len(records))]),
    )


def _parts(tally: Tally, rows: Array, units: Array, records: Array) -> _Parts:
    """`records[i]` records of the merged row `rows[i]` belong to `units[i]`."""
    span = int(units.max(initial=0)) + 1
    keys, amounts = [], []
    for half in _halves(tally):
        place = np.full(len(tally.merged.counts), GAP)
        place[tally.rows[half]] = half
        used = place[rows] != GAP
        entries = place[rows[used]]
        keys.append(tally.cells[entries] * span + units[used])
        amounts.append(tally.shares[entries] * (records * tally.merged.weights[rows])[used])
    distinct, inverse = np.unique(np.concatenate(keys), return_inverse=True)
    cells, starts = np.unique(distinct // span, return_index=True)
    summed = totals(inverse, np.concatenate(amounts).astype(float), len(distinct))
    return _Parts(distinct % span, summed, starts, cells)


def _halves(tally: Tally) -> list[Array]:
    """The tally's entries, in runs that name each row at most once. A mean has two."""
    return np.split(np.arange(len(tally.rows)), np.flatnonzero(np.diff(tally.rows) <= 0) + 1)


def _prior(tally: Tally, axes: Axes, free: Symbols) -> _Prior:
    """How much of an imaginary record each stratum gets.

    The strata that a sum runs over share one record, each by its part in the variance: the square
    of its weight over its size. An empty stratum is not needed, but must have some value.
    """
    records = tally.records()
    shape = tally.shape[: len(tally.conditions)]
    summed = tuple(i for i, symbol in enumerate(tally.conditions) if symbol not in free)
    variance = np.divide(1, records, out=np.zeros(tally.strata), where=records > 0).reshape(shape)
    for i in summed:
        codes = axes.codes(tally.merged.sample, tally.conditions[i].name)
        seen = codes != GAP
        margin = np.bincount(codes[seen], tally.merged.counts[seen].astype(float), shape[i])
        variance *= np.expand_dims(
            (margin / margin.sum()) ** 2, [j for j in range(len(shape)) if j != i]
        )
    whole = np.maximum(variance.sum(summed, keepdims=True), np.finfo(float).tiny)
    shares = np.where(records > 0, (variance / whole).ravel(), 1)
    scales = np.divide(
        tally.counts()[0].sum(1), records, out=np.ones(tally.strata), where=records > 0
    )
    return _Prior(whole.shape, (shares * scales).reshape(shape))
