"""Elimination on packed rows, against the same in fractions."""

import random
from fractions import Fraction

import pytest

from docalc.models.trials.rows import PRIME, eliminated


def residue(number):
    return number.numerator * pow(number.denominator, -1, PRIME) % PRIME


@pytest.mark.parametrize(("size", "count"), [(1, 1), (2, 0), (3, 2), (6, 6), (12, 7)])
def test_the_pivots_and_the_schur_complement(size, count):
    draw = random.Random(size)
    matrix = [[draw.randrange(PRIME) for _ in range(size)] for _ in range(size)]
    rows = [
        [*map(Fraction, row), *(Fraction(i == j) for j in range(size))]
        for i, row in enumerate(matrix)
    ]
    for k in range(count):
        for row in rows[k + 1 :]:
            times = row[k] / rows[k][k]
            row[:] = [cell - times * other for cell, other in zip(row, rows[k], strict=True)]

    pivots, rest = eliminated(matrix, count)

    assert rest == [[residue(cell) for cell in row[count:size]] for row in rows[count:]]
    assert pivots == [
        (residue(1 / rows[k][k]), [residue(cell) for cell in rows[k][size : size + k + 1]])
        for k in range(count)
    ]


def test_a_pivot_of_0_is_no_answer():
    with pytest.raises(ZeroDivisionError):
        eliminated([[1, 2], [2, 4]], 2)
