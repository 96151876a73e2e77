"""Models in which each bit is the parity of earlier bits and a coin of its own.

They are linear over GF(2), so elimination decides what they imply, exactly and at any size.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import groupby, product
from math import prod
from typing import NamedTuple

from docalc.models.discrete import Node
from docalc_rules.graph import bit
from docalc_search.masks import as_mask

NEVER, RARE, FAIR = Fraction(0), Fraction(1, 10), Fraction(1, 2)


class Bit(NamedTuple):
    """A bit of `node`: the parity of the bits at places `inputs`, flipped with chance `flip`."""

    node: str
    inputs: tuple[int, ...]
    flip: Fraction


Bits = Sequence[Bit]  # A model. Causes come first, and the bits of one node are together.


class Bias(NamedTuple):
    """The parity of `bits` is that of `actions` and of the rare flips of `rare`; all are masks."""

    bits: int
    actions: int
    rare: int


def biases(model: Bits, acted: Iterable[str], seen: Iterable[str]) -> list[Bias]:
    """A basis of the parities of the bits of `seen` that are not fair under do(acted).

    Those parities are the Fourier coefficients of the distribution, so they determine it.
    """
    acted, seen = set(acted), set(seen)
    actions = _places(model, acted)
    fair = as_mask(place for place, own in enumerate(model) if own.flip == FAIR) & ~actions
    sources: list[int] = []
    pivots: dict[int, tuple[int, int]] = {}
    found = []
    for place, own in enumerate(model):
        form = bit(place) if own.flip or own.node in acted else 0
        for cause in () if own.node in acted else own.inputs:
            form ^= sources[cause]
        sources.append(form)
        if own.node in seen:
            bits = bit(place)
            while pivot := pivots.get((form & fair).bit_length()):
                form, bits = form ^ pivot[0], bits ^ pivot[1]
            if form & fair:
                pivots[(form & fair).bit_length()] = form, bits
            else:
                found.append(Bias(bits, form & actions, form & ~actions))
    return found


def is_positive(model: Bits, seen: Iterable[str]) -> bool:
    """Can the nodes `seen` have every state? That does not depend on the coins' chances."""
    evened = [own._replace(flip=FAIR) if own.flip else own for own in model]
    return not biases(evened, (), seen)


def table_cells(model: Bits) -> int:
    """How many cells the tables of `model` have."""
    families: dict[str, set[str]] = {}
    for own in model:
        families.setdefault(own.node, {own.node}).update(model[cause].node for cause in own.inputs)
    widths = Counter(own.node for own in model)
    return sum(2 ** sum(widths[node] for node in family) for family in families.values())


def tabulate(model: Bits, wiring: Bits) -> list[Node]:
    """Tables over the parents that the nodes have in `wiring`. A first bit is the highest digit."""
    grouped = groupby(range(len(model)), lambda place: model[place].node)
    places = {node: list(group) for node, group in grouped}
    nodes = []
    for node, own in places.items():
        causes = sorted({cause for place in own for cause in wiring[place].inputs})
        parents = list(dict.fromkeys(model[cause].node for cause in causes))
        rows = {
            parities: _row(parities, [model[place].flip for place in own])
            for parities in product((0, 1), repeat=len(own))
        }
        read = [place for parent in parents for place in places[parent]]
        digits = [[read.index(cause) for cause in model[place].inputs] for place in own]
        table = [
            rows[tuple(sum(state[d] for d in used) % 2 for used in digits)]
            for state in product((0, 1), repeat=len(read))
        ]
        nodes.append(Node(node, parents, table))
    return nodes


def _row(parities: Sequence[int], flips: Sequence[Fraction]) -> list[Fraction]:
    chances = ((f, 1 - f) if odd else (1 - f, f) for odd, f in zip(parities, flips, strict=True))
    return [prod(factors, start=Fraction(1)) for factors in product(*chances)]


def _places(model: Bits, nodes: set[str]) -> int:
    return as_mask(place for place, own in enumerate(model) if own.node in nodes)
