"""From a hedge to two models that agree on the data and differ on the query.

After Shpitser and Pearl (2006). Each bidirected edge of a spanning tree is a fair coin, and each
node the parity of its coins and its parents in the hedge. In the second model the inner nodes
ignore the outer ones. Every coin counts twice, so in both the inner nodes have even parity and
all else is uniform. An action on an outer node drops its coins from the first model's count:
there the parity turns fair, while in the second it stays even. Rare flips make both positive.
"""

from __future__ import annotations

from collections import defaultdict
from fractions import Fraction
from typing import NamedTuple

from docalc.evidence.parity import (
    FAIR,
    NEVER,
    RARE,
    Bit,
    biases,
    is_positive,
    table_cells,
    tabulate,
)
from docalc.evidence.skeletons import NodePair, Skeleton, along
from docalc.identification.algorithm import IdRun
from docalc.models.cells import CellBudget
from docalc.models.discrete import Model
from docalc.models.trials.sampling import latent_names
from docalc_rules.graph import Graph, has, members

# A bit is known by its node and its job. Latent causes are numbered below 0, so they sort first.
_HEDGE, _CARRY, _COIN = 0, 1, 2
_UNFAIR = Fraction(1, 4)
_CELL_WORK = 100  # A cell in fractions takes as long as so many in whole numbers.
_SHORT = 16  # Up to this many outcome bits and flips, a chance is a short fraction.


class ParityModels(NamedTuple):
    """The query's `width` outcome bits are uniform in `first`.

    In `second` their parity is off only by `flips` rare flips.
    """

    first: list[Bit]
    second: list[Bit]
    observed: list[str]
    width: int
    flips: int

    def chances(self) -> tuple[str, str]:
        """The query's value in each model, where every variable is 0."""
        lead = 1 - 2 * RARE
        if self.width + self.flips > _SHORT:
            share = f"2^{self.width}" if self.width > 1 else "2"
            return f"1/{share}", f"(1 + ({lead})^{self.flips})/{share}"
        even = Fraction(1, 2**self.width)
        return str(even), str(even * (1 + lead**self.flips))

    def models(self) -> tuple[Model, Model]:
        return Model(tabulate(self.first, self.first)), Model(tabulate(self.second, self.first))


def parity_models(run: IdRun, skeleton: Skeleton) -> ParityModels | None:
    """Two models from a skeleton of at most one branch, if they stand up to an exact check."""
    if len(skeleton.branches) > 1:
        return None
    graph = run.graph
    first, second = _Circuit(skeleton).models(graph)
    observed = list(dict.fromkeys(bit.node for bit in first if bit.node in graph.index))
    for experiment in run.experiments:
        acted = graph.named(experiment)
        seen = set(observed).difference(acted)
        if biases(first, acted, seen) != biases(second, acted, seen):
            return None
    y, x, w = map(graph.named, run.goal)
    leaning = biases(second, x, y + w)
    if len(leaning) != 1 or biases(first, x, y + w) or biases(second, x, w):
        return None
    if not (is_positive(first, observed) and is_positive(second, observed)):
        return None
    width = sum(bit.node in y for bit in first)
    return ParityModels(first, second, observed, width, leaning[0].rare.bit_count())


def uneven_models(graph: Graph, skeleton: Skeleton, budget: CellBudget) -> tuple[Model, Model]:
    """The same models, but with unfair coins outside the inner nodes. Nothing here checks them.

    With fair coins an action moves the outcome in neither model, so a contrast is 0 in both. With
    unfair ones it moves the outcome in the first, and the data are still the same.
    """
    first, second = _Circuit(skeleton, _UNFAIR).models(graph)
    budget.spend(_CELL_WORK * table_cells(first))
    return Model(tabulate(first, first)), Model(tabulate(second, first))


class _Circuit:
    """Which bit feeds which. An inner node's one bit also carries the parity onward."""

    def __init__(self, skeleton: Skeleton, outer_coin: Fraction = FAIR) -> None:
        self.inputs: defaultdict[NodePair, list[NodePair]] = defaultdict(list)
        self.flips: dict[NodePair, Fraction] = {}
        self.ignored: set[NodePair] = set()  # What the inner nodes of the second model do not read.
        self.skeleton, self.latents = skeleton, 0
        inner = members(skeleton.inner)
        self.flipped = inner[-1], _CARRY
        for one, other in skeleton.tree:
            self._confound((one, _CARRY), (other, _CARRY))
        for branch in skeleton.branches:
            for v, sibling in branch.sibling.items():
                cause = self._confound((v, _HEDGE), self._in_hedge(sibling))
                self.inputs[self._in_hedge(branch.child[v])].append((v, _HEDGE))
                self.flips[cause] = outer_coin
                self.ignored |= {cause, (v, _HEDGE)}
        for v, nearer in along(skeleton.route, inner + self._link()).items():
            self.flips[v, _CARRY] = NEVER if has(skeleton.inner, v) else RARE
            if nearer != v:
                self.inputs[nearer, _CARRY].append((v, _CARRY))
        self.flips[self.flipped] = RARE

    def _in_hedge(self, v: int) -> NodePair:
        return v, _CARRY if has(self.skeleton.inner, v) else _HEDGE

    def _confound(self, *ends: NodePair) -> NodePair:
        self.latents += 1
        return self._toss((-self.latents, _COIN), *ends)

    def _toss(self, coin: NodePair, *ends: NodePair) -> NodePair:
        self.flips[coin] = FAIR
        for end in ends:
            self.inputs[end].append(coin)
        return coin

    def _link(self) -> list[int]:
        """Send one coin down both routes that a link joins; return the nodes where they start."""
        starts = []
        for number, (one, other, latent) in enumerate(self.skeleton.links):
            ends = (
                [one, other]
                if latent
                else [v for v in (self.skeleton.route[one], other) if v != one]
            )
            carriers = [(v, _CARRY) for v in ends]
            if latent:
                self._confound(*carriers)
            else:
                self._toss((one, _COIN + number), *carriers)
            starts += ends
        return starts

    def models(self, graph: Graph) -> tuple[list[Bit], list[Bit]]:
        keys = sorted({*self.inputs, *self.flips})
        place = {key: i for i, key in enumerate(keys)}
        latents = latent_names(graph)
        first, second = [], []
        for key in keys:
            name = graph.names[key[0]] if key[0] >= 0 else next(latents)
            causes, flip = sorted(self.inputs[key]), self.flips.get(key, NEVER)
            heeded = [c for c in causes if key[1] == _HEDGE or c not in self.ignored]
            # With no outer nodes, nothing else tells the models apart.
            own = FAIR if key == self.flipped and not self.skeleton.branches else flip
            first.append(Bit(name, tuple(place[c] for c in causes), own))
            second.append(Bit(name, tuple(place[c] for c in heeded), flip))
        return first, second
