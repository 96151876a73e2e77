"""The formula that given multipliers prove to be a bound. Any multipliers prove some formula."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import lru_cache

from docalc.language.plain import Claim
from docalc.proof_log.bounds.intervals import LOWER, UPPER, Multipliers, less_rows
from docalc.proof_log.bounds.linear import CERTAIN, UNWEIGHTED, Exact, Linear, Weight, by_weight
from docalc.proof_log.bounds.obstacles import NotLinear
from docalc.proof_log.bounds.program import Program
from docalc.proof_log.bounds.tables import Tables, lowest
from docalc_rules.checker import ProofError
from docalc_rules.expressions import ONE, Addition, Expression, addition, number, parts, product
from docalc_rules.symbols import NONE, Symbols

KnownPart = dict[Weight, Exact]  # A sum of weights, each times a number.
MultiplierChoice = Sequence[Multipliers]  # For each of the `pieces` of a function.


def pieces(function: Linear) -> list[tuple[Weight, dict[Symbols, Exact]]]:
    """The function as a sum of weights, each times a function that the data do not enter."""
    return sorted(by_weight(function).items(), key=lambda piece: _spelling(piece[0]))


class Formulas:
    """Writes bounds on a program's query. They hold wherever the weights are positive."""

    def __init__(self, program: Program, divisor: MultiplierChoice) -> None:
        """`divisor` must show that the query's divisor is identified."""
        self.program, self._rows = program, program.plain_rows()
        above, below = program.objective
        self._pieces, self._divisors = pieces(above), []
        if below != CERTAIN:
            if min(below.values()) < 0:
                raise NotLinear
            opposite = [{name: -amount for name, amount in own.items()} for own in divisor]
            least = self._bound(pieces(below), LOWER, divisor)
            if least != self._bound(pieces(below), UPPER, opposite):
                raise ProofError("the multipliers do not identify the query's divisor")
            self._divisors = [least]

    def bound(self, side: int, combination: MultiplierChoice) -> Expression:
        return product([self._bound(self._pieces, side, combination)], self._divisors)

    def _bound(
        self, summands: list[tuple[Weight, dict[Symbols, Exact]]], side: int, each: MultiplierChoice
    ) -> Expression:
        if len(each) != len(summands):
            raise ProofError(f"a formula needs {len(summands)} sets of multipliers")
        found = []
        for (weight, function), multipliers in zip(summands, each, strict=True):
            left = {event: side * amount for event, amount in function.items()}
            known: KnownPart = {}
            for name, multiplier in multipliers.items():
                if name not in self._rows:
                    raise ProofError(f"the row of {name} depends on the data")
                for (factors, event), amount in self._rows[name].items():
                    if factors:
                        known[factors] = known.get(factors, 0) - side * multiplier * amount
                    else:
                        left[event] = left.get(event, 0) - multiplier * amount
            known[UNWEIGHTED] = side * self.program.least(left)
            found.append((weight, _written(known)))
        return _weighted_sum(found)


def inequality(program: Program, tables: Tables, multipliers: Multipliers) -> Claim:
    """What every model satisfies, by these multipliers.

    Where the data multiply something unknown, they stand at their values in the tables.
    """
    function = less_rows(program, {}, multipliers)
    known = {weight: amount for (weight, event), amount in function.items() if not event}
    rest = tables.coefficients(function)
    most = -program.least({**rest, NONE: known.pop(UNWEIGHTED, 0)})
    return Claim(_written(known), "<=", number(most.numerator, most.denominator))


def _written(known: Mapping[Weight, Exact]) -> Expression:
    """Positive summands first, and in each group the number last."""
    order = sorted(known, key=lambda weight: (known[weight] < 0, not weight, _spelling(weight)))
    return addition(
        (1 if known[weight] > 0 else -1, _scaled(abs(lowest(Fraction(known[weight]))), weight))
        for weight in order
        if known[weight]
    )


def _weighted_sum(summands: Sequence[tuple[Weight, Expression]]) -> Expression:
    """The sum of weight × formula, with the divisors that all the weights share written once."""
    nonzero = [(weight, formula) for weight, formula in summands if formula != addition([])]
    divisors = [frozenset(entry for entry in weight if entry[1] < 0) for weight, _ in nonzero]
    shared = frozenset.intersection(*divisors) if divisors else UNWEIGHTED
    found: list[tuple[int, Expression]] = []
    for weight, formula in nonzero:
        signed = formula.summands if isinstance(formula, Addition) else ((1, formula),)
        if weight == shared:
            found += signed
        elif len(signed) == 1:
            found.append((signed[0][0], product([signed[0][1], _scaled(1, weight - shared)])))
        else:
            found.append((1, product([_scaled(1, weight - shared), formula])))
    total = addition(sorted(found, key=lambda summand: -summand[0]))
    below = parts(_scaled(1, shared)).divisors
    return ONE if total == product(below) else product([total], below)


@lru_cache(maxsize=1 << 12)
def _scaled(amount: Exact, weight: Weight) -> Expression:
    factors = sorted(weight, key=lambda entry: str(entry[0]))
    above = [factor for factor, power in factors for _ in range(power)]
    below = [factor for factor, power in factors for _ in range(-power)]
    return product([number(amount.numerator, amount.denominator), *above], below)


@lru_cache(maxsize=1 << 12)
def _spelling(weight: Weight) -> str:
    return str(_scaled(1, weight))
