"""Prove an equation with + and -: multiply both sides out, and match their monomials."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from fractions import Fraction
from typing import NamedTuple

from docalc_rules.expressions import (
    ONE,
    Addition,
    Expression,
    Indicator,
    Number,
    Product,
    Sum,
    Term,
    Value,
    addition,
    number,
    product,
)
from docalc_rules.rewriting import unordered
from docalc_search.algebra import raised, signed
from docalc_search.equations.matching import Matcher, joined_by
from docalc_search.equations.trails import Trail


class Summand(NamedTuple):
    """A number times a monomial: a product, perhaps under sums, that adds only in its divisors."""

    scale: Fraction
    monomial: Expression

    def written(self) -> tuple[int, Expression]:
        size = number(abs(self.scale.numerator), self.scale.denominator)
        return (1 if self.scale > 0 else -1), product([size, self.monomial])


class Polynomials:
    """Compares expressions as sums of monomials. The `matcher` says which of those are equal."""

    def __init__(self, matcher: Matcher) -> None:
        self.matcher, self.premises, self.spend = matcher, matcher.premises, matcher.products.spend

    def summands(self, expression: Expression) -> list[Summand]:
        """The expression multiplied out, with like monomials collected."""
        match expression:
            case Addition(written):
                return _collected(
                    Summand(sign * inner.scale, inner.monomial)
                    for sign, part in written
                    for inner in self.summands(part)
                )
            case Sum(bound, body):
                return [s._replace(monomial=Sum(bound, s.monomial)) for s in self.summands(body)]
            case Product(factors, divisors):
                found = [Summand(Fraction(1), ONE)]
                for factor in factors:
                    found = self._times(found, self.summands(factor))
                for divisor in divisors:
                    found = self._times(found, self._inverse(divisor))
                return found
        if (amount := _amount(expression)) is not None:
            return _collected([Summand(amount, ONE)])
        return [Summand(Fraction(1), expression)]

    def _times(self, ours: list[Summand], theirs: list[Summand]) -> list[Summand]:
        self.spend(len(ours) * len(theirs))
        return _collected(
            Summand(a.scale * b.scale, product([a.monomial, b.monomial]))
            for a in ours
            for b in theirs
        )

    def _inverse(self, divisor: Expression) -> list[Summand]:
        found = self.summands(divisor)
        if len(found) < 2:
            return [Summand(1 / s.scale, raised(s.monomial, -1)) for s in found]
        match divisor:
            case Addition(((sign, only),)):
                return [s._replace(scale=sign * s.scale) for s in self._inverse(only)]
            case Product():
                return self.summands(raised(divisor, -1))
        return [Summand(Fraction(1), raised(divisor, -1))]

    def multiplied_out(self, expression: Expression) -> Trail:
        return Trail(expression).regroup(written(self.summands(expression)))

    def between(self, left: Expression, right: Expression) -> Trail | None:
        if trail := self.matcher.between(left, right):
            return trail
        ours = self._with_divisors_of(left, right)
        if ours.hops and (trail := self.matcher.between(ours.end, right)):
            return ours.follow(trail)
        ours.follow(self.multiplied_out(ours.end))
        theirs = self.multiplied_out(right)
        spelling = self._spelling(self.summands(ours.end), self.summands(theirs.end))
        if spelling is None:
            return None
        for trail in (ours, theirs):
            changes = [self._respelled(s, spelling) for s in self.summands(trail.end)]
            if isinstance(trail.end, Addition):
                trail.in_summands(changes)
            elif changes:
                trail.follow(changes[0])
        return joined_by(ours, Trail(ours.end).regroup(theirs.end), theirs)

    def _spelling(self, ours: list[Summand], theirs: list[Summand]) -> dict[Hashable, Trail] | None:
        """A trail from each monomial to the first of its equals, if the two sides then cancel."""
        totals: dict[Expression, Fraction] = {}
        spelling = {}
        for summand in _collected([*theirs, *(Summand(-s.scale, s.monomial) for s in ours)]):
            for first in sorted(totals, key=lambda monomial: totals[monomial] != -summand.scale):
                if trail := self.matcher.between(summand.monomial, first):
                    spelling[unordered(summand.monomial)] = trail
                    totals[first] += summand.scale
                    break
            else:
                totals[summand.monomial] = summand.scale
        return None if any(totals.values()) else spelling

    def _respelled(self, summand: Summand, spelling: dict[Hashable, Trail]) -> Trail:
        trail = Trail(summand.written()[1])
        return trail.swap(spelling.get(unordered(summand.monomial)))

    def _with_divisors_of(self, left: Expression, right: Expression) -> Trail:
        """Write each difference that divides `left` as a multiple of one that divides `right`.

        A difference may be 0, so the kernel neither cancels it nor multiplies across by it.
        """
        trail, wanted = Trail(left), self._long_divisors(right)
        for divisor in self._long_divisors(left):
            if divisor not in wanted:
                options = (m for other in wanted for m in self._multiples(divisor, other))
                found = next(filter(None, (self.between(divisor, m) for m in options)), None)
                if found:
                    trail.inside(found)
                else:
                    wanted.append(divisor)
        return trail

    def _long_divisors(self, expression: Expression) -> list[Expression]:
        """The outermost divisors that stay a sum of several monomials."""
        if isinstance(expression, Addition):
            return [d for _, part in expression.summands for d in self._long_divisors(part)]
        if isinstance(expression, Sum):
            return self._long_divisors(expression.body)
        if not isinstance(expression, Product):
            return []
        inner = [d for factor in expression.factors for d in self._long_divisors(factor)]
        return inner + [d for d in expression.divisors if len(self.summands(d)) > 1]

    def _multiples(self, divisor: Expression, other: Expression) -> Iterator[Expression]:
        """Multiples of `other` that might equal `divisor`, by a number or by probabilities."""
        yield other
        yield addition([(-1, other)])
        first = self.summands(divisor)[0]
        for summand in self.summands(other):
            ratio = self.matcher.products.cancel(product([first.monomial], [summand.monomial])).end
            if all(isinstance(factor, Term) and not factor.mean for factor, _ in signed(ratio)):
                yield product([written([Summand(first.scale / summand.scale, ratio)]), other])


def written(summands: Iterable[Summand]) -> Expression:
    return addition(summand.written() for summand in summands)


def _amount(atom: Expression) -> Fraction | None:
    """The number that the atom is in every model, if it is one."""
    match atom:
        case Number(amount):
            return Fraction(amount)
        case Value(symbol) if symbol.is_number:
            return Fraction(symbol.value)
        case Indicator(one, other) if one == other or (one.value and other.value):
            return Fraction(one == other)
    return None


def _collected(summands: Iterable[Summand]) -> list[Summand]:
    found: dict[Hashable, Summand] = {}
    for summand in summands:
        key = unordered(summand.monomial)
        earlier = found.get(key, Summand(Fraction(0), summand.monomial))
        found[key] = earlier._replace(scale=earlier.scale + summand.scale)
    return [summand for summand in found.values() if summand.scale]
