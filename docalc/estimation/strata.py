"""Which values of an estimand depend on a stratum that holds no data?

Put a vanishing weight into every empty cell, in two different ways. A value that neither way moves
is defined. So P(y | x, z) P(z) is 0 where no record has z, but is undefined where some have z and
none has both x and z.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from docalc.estimation.grids import Grid
from docalc.estimation.settings import Stratum
from docalc.estimation.tallies import Axes, Tally
from docalc.language.samples import Array
from docalc_rules.symbols import Symbol

_TINY = 1e-30
_HUGE = 1e20  # Only a division by a vanishing weight gives so much.
_MOVED = 1e-12

# From versions of each tally's counts to the factors of the estimand.
Factors = Callable[[Mapping[Tally, Array]], list[Grid]]


class Emptiness:
    """The estimand under both fillings of the empty cells. `symbols` are its free variables."""

    def __init__(self, tallies: Sequence[Tally], factors: Factors, symbols: Sequence[Symbol]):
        self._factors, self._symbols = factors, symbols
        self._counts = {tally: tally.counts() for tally in tallies}
        self._empty = {tally: np.flatnonzero(counts == 0) for tally, counts in self._counts.items()}
        self._size = sum(map(len, self._empty.values()))
        self._fillings = _TINY * np.random.default_rng(0).uniform(1, 2, (2, self._size))

    def undefined(self, plain: Array) -> Array:
        """For each value in `plain`, which counts 1 / 0 as 0: does it rest on that?"""
        factors = self._filled(self._size)
        values = _product(factors, len(self._symbols))
        scale = abs(values).max(initial=1, where=abs(values) < _HUGE)
        found: Array = ~(abs(values - plain) <= _MOVED * scale).all(axis=0)
        for factor in factors:
            found = found | (abs(factor[0]) > _HUGE)
        return found

    def cause(self, at: Sequence[int], axes: Axes) -> Stratum | None:
        """An empty cell that moves one undefined value, found by halving."""

        def moves(cells: int) -> bool:
            for factor in self._filled(cells):
                places = [
                    min(place, size - 1) for place, size in zip(at, factor.shape[1:], strict=True)
                ]
                one, other = factor[(0, *places)], factor[(-1, *places)]
                if not abs(one - other) <= _MOVED * max(1, abs(one)):
                    return True
            return False

        still, moving = 0, self._size
        if not moves(moving):
            return None
        while moving - still > 1:
            middle = (still + moving) // 2
            still, moving = (still, middle) if moves(middle) else (middle, moving)
        for tally, empty in self._empty.items():
            if still < len(empty):
                stratum, column = divmod(int(empty[still]), tally.width)
                has_records = self._counts[tally][0, stratum].any()
                return tally.stratum(axes, stratum, column if has_records else None)
            still -= len(empty)
        return None

    def _filled(self, differing: int) -> list[Array]:
        """The factors under two fillings that differ only in the first `differing` empty cells."""
        fillings = self._fillings.copy()
        fillings[1, differing:] = fillings[0, differing:]
        versions = {}
        for tally, empty in self._empty.items():
            counts = np.repeat(self._counts[tally], 2, axis=0)
            counts.reshape(2, -1)[:, empty], fillings = np.split(fillings, [len(empty)], axis=1)
            versions[tally] = counts
        with np.errstate(all="ignore"):
            return [factor.spread(self._symbols) for factor in self._factors(versions)]


def _product(factors: Sequence[Array], axes: int) -> Array:
    values = np.ones([1] * (1 + axes))
    with np.errstate(all="ignore"):
        for factor in factors:
            values = values * factor
    return values
