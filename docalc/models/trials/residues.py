"""Arithmetic modulo a prime: as exact as fractions for telling two values apart, and faster."""

from __future__ import annotations

from collections.abc import Iterable

from docalc.models.cells import Cell
from docalc.models.networks import Network
from docalc.models.trials.rows import inverse

PRIME = 2**31 - 1


class Modular(Network):
    """Two values whose residues differ are different fractions."""

    def reduced(self, values: Iterable[Cell]) -> list[Cell]:
        return [value % PRIME for value in values]

    def reciprocal(self, value: Cell) -> Cell:
        return inverse(value, PRIME)
