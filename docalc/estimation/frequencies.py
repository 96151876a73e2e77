"""The plug-in estimate: each term of the estimand is a frequency or a mean in its stratum."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property

import numpy as np

from docalc import limits
from docalc.estimation.bootstrap import Resampler, interval
from docalc.estimation.grids import Grid, GridEvaluator
from docalc.estimation.layout import check_free
from docalc.estimation.rows import row_totals, usage_of
from docalc.estimation.settings import (
    FREQUENCIES,
    CellEstimate,
    Estimates,
    EstimationTask,
    Settings,
    Stratum,
    Unsuited,
)
from docalc.estimation.strata import Emptiness
from docalc.estimation.tallies import Axes, Tally, tally
from docalc.language.samples import Array
from docalc.models.evaluation import TooLarge
from docalc_rules.rewriting import free
from docalc_rules.symbols import Symbol

_CELLS, _CELLS_A_ROW = 2**18, 8  # A term's table may have the larger of these.
_JOINED = 64  # And a product of tables this many times as much.
_BATCH_CELLS = 2**20
_SMALL = 20_000  # Tables and samples up to this size get more resamples.
_MANY_RESAMPLES, _FEW_RESAMPLES = 2000, 400


class EmptyStratum(Unsuited):
    """A value needs a stratum that holds no data. Naming it takes work, so that waits."""

    def __init__(self, plug_in: PlugIn, at: Sequence[int]) -> None:
        self._plug_in, self._at = plug_in, at

    def __str__(self) -> str:
        stratum = self._plug_in.emptiness.cause(self._at, self._plug_in.axes)
        return stratum.lack if stratum else "the estimand divides by a number that is 0 here"


def plug_in(task: EstimationTask, settings: Settings) -> Estimates:
    """Raises `Unsuited` if a needed stratum is empty, or the tables would dwarf the data."""
    try:
        return PlugIn(task).estimates(settings)
    except TooLarge as error:
        raise Unsuited(f"the estimand needs {error}, far more than there are rows") from None


class PlugIn:
    """An estimand's tallies, and its value on them."""

    def __init__(self, task: EstimationTask) -> None:
        self.task, dataset = task, task.dataset
        check_free(task, free(task.estimand))
        self.usages = {term: usage_of(dataset, term) for term in dataset.sources}
        self.axes = Axes(task)
        rows = sum(len(merged.counts) for merged in self.axes.merged.values())
        cells = max(_CELLS, _CELLS_A_ROW * rows)
        self.most_cells = min(_JOINED * cells, limits.TABLE_CELLS)
        self.tallies = [tally(task, self.axes, t, usage, cells) for t, usage in self.usages.items()]
        self.exact = all(sample.counts.dtype == object for sample in dataset.samples)
        tables = self._tables({t: t.counts(self.exact) for t in self.tallies}, self.exact)
        table = tables.multiply(tables.evaluate(task.estimand, task.where))
        self.largest = tables.largest
        # Variables that the query lacks come first: any value of those will do.
        self.symbols = sorted(table.symbols, key=lambda symbol: (symbol in task.asked, symbol))
        check_free(task, self.symbols)
        self.values = table.spread(self.symbols)[0, ...]

    def _tables(self, counts: Mapping[Tally, Array], exact: bool = False) -> GridEvaluator:
        terms = {tally.term: tally.table(versions) for tally, versions in counts.items()}
        return GridEvaluator(self.task, terms, self.axes.sizes, self.most_cells, exact)

    def _factors(self, counts: Mapping[Tally, Array]) -> list[Grid]:
        return self._tables(counts).evaluate(self.task.estimand, self.task.where)

    @cached_property
    def emptiness(self) -> Emptiness:
        return Emptiness(self.tallies, self._factors, self.symbols)

    def estimates(self, settings: Settings) -> Estimates:
        values = self.values.astype(float)
        undefined = np.broadcast_to(self.emptiness.undefined(values), values.shape)
        loose = tuple(i for i, symbol in enumerate(self.symbols) if symbol not in self.task.asked)
        if (lost := np.broadcast_to(undefined.all(loose, keepdims=True), values.shape)).any():
            raise EmptyStratum(self, np.argwhere(lost)[0].tolist())
        skipped = None
        if undefined.any():
            skipped = self.emptiness.cause(np.argwhere(undefined)[0].tolist(), self.axes)
        draws = self._draws(settings)
        ends = interval(values, draws, settings.level) if len(draws) else ()
        cells = []
        for at in map(tuple, np.argwhere(~undefined).tolist()):
            value = Fraction(self.values[at]) if self.exact else float(values[at])
            place = dict(zip(self.symbols, at, strict=True))
            cells.append(CellEstimate(place, value, *(float(end[at]) for end in ends)))
        sources = self.task.dataset.sources
        used, dropped = row_totals((sources[t].sample, u) for t, u in self.usages.items())
        return Estimates(
            FREQUENCIES,
            cells,
            used,
            dropped,
            len(draws),
            thinnest=self._thinnest(),
            skipped=skipped,
        )

    def _sampled(self) -> list[Tally]:
        return [tally for tally in self.tallies if tally.merged.sample.kind != "probabilities"]

    def _thinnest(self) -> Stratum | None:
        found = None
        for each in self._sampled():
            records = each.records()
            number = int(np.where(records > 0, records, np.inf).argmin())
            if each.term.do | each.term.given and (not found or records[number] < found.records):
                found = each.stratum(self.axes, number)._replace(records=int(records[number]))
        return found

    def _draws(self, settings: Settings) -> Array:
        """The estimand's values on each resample."""
        if settings.resamples == 0 or not self._sampled():
            return np.empty(0)
        unbound: frozenset[Symbol] = frozenset(self.symbols)
        resamplers = []
        for number, sample in enumerate(self.task.dataset.samples):
            if own := [tally for tally in self._sampled() if tally.merged.sample is sample]:
                random = np.random.default_rng([settings.seed, number])
                resamplers.append(Resampler(own, self.axes, unbound, random))
        size = max(self.largest, *(resampler.size for resampler in resamplers))
        resamples = settings.resamples or (_MANY_RESAMPLES if size <= _SMALL else _FEW_RESAMPLES)
        if resamples * self.values.size > limits.TABLE_CELLS:
            raise TooLarge(f"{resamples:,} resamples of {self.values.size:,} rows")
        counts = {tally: tally.counts() for tally in self.tallies}
        draws = np.empty((resamples, *self.values.shape))
        batch = max(1, _BATCH_CELLS // size)
        for done in range(0, resamples, batch):
            if settings.progress:
                settings.progress(f"resample {done:,} of {resamples:,}")
            for resampler in resamplers:
                counts.update(resampler.draw(min(batch, resamples - done)))
            tables = self._tables(counts)
            table = tables.multiply(tables.evaluate(self.task.estimand, self.task.where))
            draws[done : done + batch] = table.spread(self.symbols)
        return draws
