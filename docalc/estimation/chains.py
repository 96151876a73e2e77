"""An estimand as arithmetic on chains, which the one-step estimator knows how to estimate.

A chain is a sum over an ordered product of conditionals. Each of its links draws some variables
given all that were drawn before, among the rows with certain fixed values. A variable that occurs
at two values, such as the treatment in the front-door formula, is summed over case by case.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count, product
from typing import NamedTuple

from docalc import limits
from docalc.estimation.links import Conditional, KnownFactor, LinkChain, Slot, ordered
from docalc.estimation.settings import EstimationTask, Unsuited
from docalc_rules.checker import gives
from docalc_rules.expressions import (
    Addition,
    Expression,
    Indicator,
    Number,
    Policy,
    Product,
    Sum,
    Term,
    Value,
)
from docalc_rules.rewriting import free
from docalc_rules.symbols import Symbol, names

SlotsInScope = Mapping[Symbol, Slot]


class Total(NamedTuple):
    """The sum of its parts."""

    parts: tuple[Quotient, ...]


class Quotient(NamedTuple):
    coefficient: float
    above: tuple[LinkChain | Total, ...] = ()
    below: tuple[Total, ...] = ()


class _Divisor(NamedTuple):
    expression: Expression
    scope: SlotsInScope

    @property
    def slots(self) -> tuple[Slot, ...]:
        return tuple(self.scope.values())


_Factor = Conditional | KnownFactor | _Divisor


class _Monomial(NamedTuple):
    """The sum over `summed` of a product, with no addition inside."""

    coefficient: float = 1
    summed: tuple[Slot, ...] = ()
    factors: tuple[_Factor, ...] = ()


def chains_in(part: Total | LinkChain) -> Iterator[LinkChain]:
    if isinstance(part, Total):
        for quotient in part.parts:
            for inner in (*quotient.above, *quotient.below):
                yield from chains_in(inner)
    else:
        yield part


class Compiler:
    """Writes an estimand as chains, or raises `Unsuited` with the reason that it cannot."""

    def __init__(self, task: EstimationTask) -> None:
        self.task = task
        self._numbers = count()
        self._work = 0

    def compile(self, at: Mapping[Symbol, int]) -> Total:
        """The estimand where its free variables have the codes `at`."""
        scope = {symbol: Slot(symbol.name, code) for symbol, code in at.items()}
        return self._total(self.task.estimand, scope)

    def _total(self, expression: Expression, scope: SlotsInScope) -> Total:
        return Total(tuple(map(self._quotient, self._expanded(expression, scope))))

    def _spend(self, work: int) -> None:
        self._work += work
        if self._work > limits.ESTIMATE_CASES:
            raise Unsuited(f"it would be split into over {limits.ESTIMATE_CASES:,} cases")

    def _fresh(self, name: str) -> Slot:
        return Slot(name, None, next(self._numbers))

    def _slot(self, symbol: Symbol, scope: SlotsInScope) -> Slot:
        if symbol.is_constant:
            return Slot(symbol.name, self.task.dataset.code(symbol))
        if symbol not in scope:
            raise Unsuited(f"one of its parts holds at any value of {symbol}")
        return scope[symbol]

    def _expanded(self, expression: Expression, scope: SlotsInScope) -> list[_Monomial]:
        match expression:
            case Term():
                return self._term(expression, scope)
            case Sum(bound, body):
                slots = {symbol: self._fresh(symbol.name) for symbol in sorted(bound)}
                inner = self._expanded(body, {**scope, **slots})
                return _times([_Monomial(summed=tuple(slots.values()))], inner)
            case Product(factors, divisors):
                below = [
                    _Divisor(part, {s: scope[s] for s in sorted(free(part)) if s in scope})
                    for part in divisors
                ]
                found = [_Monomial(factors=tuple(below))]
                for factor in factors:
                    found = _times(found, self._expanded(factor, scope))
                    self._spend(len(found) - 1)
                return found
            case Addition(summands):
                parts = (
                    _times([_Monomial(sign)], self._expanded(e, scope)) for sign, e in summands
                )
                return [monomial for part in parts for monomial in part]
            case Number(amount):
                return [_Monomial(amount)]
            case Value(symbol):
                known = KnownFactor(None, (self._slot(symbol, scope),))
            case Indicator(one, other):
                known = KnownFactor(expression, (self._slot(one, scope), self._slot(other, scope)))
            case Policy(target, inputs):
                known = KnownFactor(
                    expression, tuple(self._slot(s, scope) for s in (target, *inputs))
                )
            case _:
                raise Unsuited(f"{expression} is not over the data")
        return [_Monomial(factors=(known,))]

    def _term(self, term: Term, scope: SlotsInScope) -> list[_Monomial]:
        mean = term.mean
        slots = {s.name: self._slot(s, scope) for s in term.symbols if s != mean}
        averaged = _Monomial()
        if mean:
            slots[mean.name] = slot = self._fresh(mean.name)
            averaged = _Monomial(1, (slot,), (KnownFactor(None, (slot,)),))
        if source := self.task.dataset.sources.get(term):
            outcome, given = (
                tuple(slots[name] for name in sorted(names(symbols)))
                for symbols in (term.outcome, term.do | term.given)
            )
            conditional = Conditional(source.term, outcome, given)
            return _times([averaged], [_Monomial(factors=(conditional,))])
        left, right = next(entry for entry in self.task.where if gives(entry[0], term))
        if len(term.given) > len(left.given):
            both = Term(
                term.outcome | {s for s in term.given if s.name in names(left.outcome)}, term.do
            )
            margin = both.outcome - term.outcome
            both = both._replace(given=term.given - margin)
            return self._expanded(Product((both,), (both._replace(outcome=margin),)), scope)
        unwanted = {s: self._fresh(s.name) for s in sorted(left.outcome) if s.name not in slots}
        inner = {s: slots[s.name] for s in left.symbols if s.name in slots} | unwanted
        summed = [_Monomial(summed=tuple(unwanted.values()))]
        return _times(
            summed if left.mean else _times(summed, [averaged]), self._expanded(right, inner)
        )

    def _quotient(self, monomial: _Monomial) -> Quotient:
        """Parts that share no summed variable are estimated apart, and multiplied."""
        coefficient = monomial.coefficient
        above: list[LinkChain | Total] = []
        below = []
        for part in _connected(monomial):
            if cases := self._cases(part):
                above.append(Total(tuple(map(self._quotient, cases))))
            elif isinstance(first := part.factors[0], _Divisor):
                below.append(self._total(first.expression, first.scope))
            elif isinstance(first, KnownFactor) and not part.summed:
                coefficient *= first.at(self.task, [slot.code or 0 for slot in first.slots])
            else:
                conditionals = [f for f in part.factors if isinstance(f, Conditional)]
                known = [f for f in part.factors if isinstance(f, KnownFactor)]
                above.append(ordered(self.task, conditionals, known))
        # A case that cannot happen needs no data.
        return Quotient(coefficient, tuple(above), tuple(below)) if coefficient else Quotient(0)

    def _cases(self, part: _Monomial) -> list[_Monomial]:
        """The part at each value of a variable that no link can draw, if there is one."""
        slots = {slot for factor in part.factors for slot in factor.slots}
        for slot in part.summed:
            drawing = [f for f in part.factors if isinstance(f, Conditional) and slot in f.outcome]
            if any(isinstance(f, _Divisor) and slot in f.slots for f in part.factors):
                reason = f"it divides inside the sum over {slot.name}"
            elif any(other.name == slot.name and other != slot for other in slots):
                reason = f"it has {slot.name} at two values at once"
            elif len(drawing) != 1:
                reason = f"it sets {slot.name} rather than drawing it once from the data"
            else:
                continue
            variable = self.task.dataset.variables[slot.name]
            if variable.measured:
                raise Unsuited(f"{reason}, and {slot.name} is a measurement")
            self._spend(len(variable.values))
            return [_at(part, slot, code) for code in range(len(variable.values))]
        return []


def _times(ones: Iterable[_Monomial], others: Sequence[_Monomial]) -> list[_Monomial]:
    return [
        _Monomial(a.coefficient * b.coefficient, a.summed + b.summed, a.factors + b.factors)
        for a, b in product(ones, others)
    ]


def _connected(monomial: _Monomial) -> list[_Monomial]:
    """The factors, in groups that are joined by summed variables."""
    parts = [_Monomial(factors=(factor,)) for factor in monomial.factors]
    for slot in monomial.summed:
        joined = _Monomial(summed=(slot,))
        apart = []
        for part in parts:
            if any(slot in factor.slots for factor in part.factors):
                (joined,) = _times([part], [joined])
            else:
                apart.append(part)
        parts = [*apart, joined]
    return parts


def _at(part: _Monomial, summed: Slot, code: int) -> _Monomial:
    """One case of the sum over a variable."""

    def fixed(slots: Iterable[Slot]) -> tuple[Slot, ...]:
        return tuple(Slot(slot.name, code) if slot == summed else slot for slot in slots)

    factors: list[_Factor] = []
    for factor in part.factors:
        if isinstance(factor, Conditional):
            factors.append(
                factor._replace(outcome=fixed(factor.outcome), given=fixed(factor.given))
            )
        elif isinstance(factor, KnownFactor):
            factors.append(factor._replace(slots=fixed(factor.slots)))
        else:
            scope = dict(zip(factor.scope, fixed(factor.slots), strict=True))
            factors.append(factor._replace(scope=scope))
    return _Monomial(1, tuple(slot for slot in part.summed if slot != summed), tuple(factors))
