"""The Bayesian bootstrap (Rubin 1981): each record gets a random weight above zero.

So no resample empties a stratum, and none has to be thrown away.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from math import prod

import numpy as np

from docalc.estimation.frequencies import Tally
from docalc.estimation.samples import Sample
from docalc.models.tables import Array
from docalc_rules.expressions import Term

_FEW_ROWS = 5000
_MOST_RECORDS = 2**25
_GROUP_CELLS = 2**24
_FEWEST_GROUPS, _MOST_GROUPS = 64, 1000

Resampler = Callable[[int], Iterator[tuple[Term, Array]]]


def resampler(
    sample: Sample, tallies: Mapping[Term, Tally], draw: np.random.Generator
) -> Resampler:
    """A function from a number of resamples to each tally's table, with an axis for them."""
    groups = min(_MOST_GROUPS, _GROUP_CELLS // sum(prod(t.shape) for t in tallies.values()))
    counts = sample.weights.astype(float)
    if len(counts) > _FEW_ROWS and groups >= _FEWEST_GROUPS and counts.sum() <= _MOST_RECORDS:
        return _by_group(counts, tallies, groups, draw)
    return _by_row(counts, tallies, draw)


def _by_row(counts: Array, tallies: Mapping[Term, Tally], draw: np.random.Generator) -> Resampler:
    """The weights of k like records add up to one gamma variate of shape k."""

    def resample(size: int) -> Iterator[tuple[Term, Array]]:
        tables = {term: np.empty((size, prod(tally.shape))) for term, tally in tallies.items()}
        for i in range(size):
            weights = draw.standard_gamma(counts)
            for term, table in tables.items():
                table[i] = np.bincount(tallies[term].cells, weights, table.shape[1])
        return ((term, table.reshape(size, *tallies[term].shape)) for term, table in tables.items())

    return resample


def _by_group(
    counts: Array, tallies: Mapping[Term, Tally], groups: int, draw: np.random.Generator
) -> Resampler:
    """Random groups of independent records are independent too, and far fewer to weigh."""
    rows = np.repeat(np.arange(len(counts)), counts.astype(np.intp))
    group = draw.integers(groups, size=len(rows))
    tables = {}
    for term, tally in tallies.items():
        cells = prod(tally.shape)
        table = np.bincount(tally.cells[rows] * groups + group, minlength=cells * groups)
        tables[term] = table.reshape(cells, groups).T.astype(float)

    def resample(size: int) -> Iterator[tuple[Term, Array]]:
        weights = draw.standard_exponential((size, groups))
        for term, table in tables.items():
            yield term, (weights @ table).reshape(size, *tallies[term].shape)

    return resample
