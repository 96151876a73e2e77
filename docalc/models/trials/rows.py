"""Linear algebra modulo a prime, with a whole row of a matrix in one integer.

Each cell has 64 bits, so adding a multiple of one row to another is two operations on integers.
A cell has room for 65,536 products of residues, which is over three for each node of a graph.
"""

from __future__ import annotations

from collections.abc import Sequence
from struct import pack, unpack
from typing import NamedTuple

PRIME = 2**24 - 3
_BITS = 64
_FIRST_CELL = (1 << _BITS) - 1
Matrix = list[list[int]]


class Pivot(NamedTuple):
    """The sum of the rows up to this one, each times its weight, is 0 before the diagonal.

    There it is 1 over `over`. Of a covariance, that is the precision of a regression's residual.
    """

    over: int
    weights: list[int]


def inverse(residue: int, prime: int = PRIME) -> int:
    if not residue % prime:
        raise ZeroDivisionError
    return pow(residue, -1, prime)


def unit(place: int) -> int:
    """The row with a single 1."""
    return 1 << place * _BITS


def packed(residues: Sequence[int]) -> int:
    return int.from_bytes(pack(f"<{len(residues)}Q", *residues), "little")


def unpacked(row: int, length: int) -> list[int]:
    return [cell % PRIME for cell in unpack(f"<{length}Q", row.to_bytes(8 * length, "little"))]


def eliminated(matrix: Matrix, count: int) -> tuple[list[Pivot], Matrix]:
    """Gauss's elimination of the first `count` columns: the pivots, and the Schur complement.

    Each round drops the first cell of every row, and ends the row with the weight of the pivot's.
    """
    size, rows, pivots = len(matrix), list(map(packed, matrix)), []
    for left in reversed(range(size - count, size)):
        diagonal, *rest = *unpacked(rows[0], size), 1
        over, step = inverse(diagonal), packed(rest)
        pivots.append(Pivot(over, rest[left:]))
        rows = [(row >> _BITS) + (row & _FIRST_CELL) * -over % PRIME * step for row in rows[1:]]
    return pivots, [unpacked(row, size)[: size - count] for row in rows]
