"""Time and formula size against graph size."""

from __future__ import annotations

from collections.abc import Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING

from docalc.comparison.records import Record
from docalc.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SIDES = (("search", "search, with its checked proof", "o-"), ("id", "ID, formula alone", "s--"))
_PANELS = (("ms", "CPU milliseconds"), ("terms", "terms in the estimand"))


def require_matplotlib() -> None:
    if find_spec("matplotlib") is None:
        raise InputError("a plot needs matplotlib. Install it with: pip install matplotlib")


def plot(records: Sequence[Record]) -> Figure:
    require_matplotlib()
    import numpy as np
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    figure = Figure(figsize=(9, 3.8), layout="constrained")
    for axes, (measure, label) in zip(figure.subplots(1, 2), _PANELS, strict=True):
        for side, name, line in _SIDES:
            found: dict[int, list[float]] = {}
            for record in records:
                if (value := getattr(record, f"{side}_{measure}")) is not None:
                    found.setdefault(record.nodes, []).append(value)
            if sizes := sorted(found):
                low, middle, high = np.array(
                    [np.percentile(found[n], [10, 50, 90]) for n in sizes]
                ).T
                (drawn,) = axes.plot(sizes, middle, line, label=name)
                axes.fill_between(sizes, low, high, color=drawn.get_color(), alpha=0.15, lw=0)
        axes.set(xlabel="nodes", ylabel=label)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    times, terms = figure.axes
    times.set_yscale("log")
    terms.set_ylim(bottom=0)
    times.legend(frameon=False)
    figure.suptitle("Medians, with the 10th to 90th percentiles")
    return figure
