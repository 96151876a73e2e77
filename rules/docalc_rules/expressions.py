"""Expressions: probability terms, sums that bind symbols, and products.

An expression is a function of its free symbols. Two are equal when they agree at all values
of those symbols, so an equation may be used anywhere, under any sum.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

_BARE_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
_BARE_VALUE = re.compile(r"-?[0-9]+(\.[0-9]+)?|[A-Za-z][A-Za-z0-9_]*'*")


def _quoted(text: str, bare: re.Pattern[str] | None = _BARE_NAME) -> str:
    if bare and bare.fullmatch(text):
        return text
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


class Symbol(NamedTuple):
    """A value of the node `name`: a variable (X, X', ...) or, with `value`, a constant (X=1)."""

    name: str
    primes: int = 0
    value: str = ""

    def __str__(self) -> str:
        text = _quoted(self.name) + "'" * self.primes
        # Without quotes, Drug=drug is how people write the variable.
        bare = None if self.value.rstrip("'").lower() == self.name.lower() else _BARE_VALUE
        return f"{text}={_quoted(self.value, bare)}" if self.value else text


Symbols = frozenset[Symbol]
NONE: Symbols = frozenset()
_spell = lru_cache(maxsize=1 << 15)(Symbol.__str__)


def listed(symbols: Iterable[Symbol]) -> str:
    return ", ".join(sorted(map(_spell, symbols)))


def names(symbols: Iterable[Symbol]) -> frozenset[str]:
    return frozenset([symbol[0] for symbol in symbols])


class Term(NamedTuple):
    """P(outcome | do(do), given)."""

    outcome: Symbols
    do: Symbols = NONE
    given: Symbols = NONE

    @property
    def symbols(self) -> Symbols:
        return self.outcome.union(self.do, self.given)

    def __str__(self) -> str:
        outcome, do, given = self
        if do:
            return f"P({listed(outcome)} | do({listed(do)}){', ' if given else ''}{listed(given)})"
        return f"P({listed(outcome)} | {listed(given)})" if given else f"P({listed(outcome)})"


class Sum(NamedTuple):
    """The sum of `body` over all values of `bound`, which hide outer symbols of their spelling."""

    bound: Symbols
    body: Expression

    def __str__(self) -> str:
        return f"sum_{{{listed(self.bound)}}} {self.body}"


class Product(NamedTuple):
    """The product of `factors` over that of `divisors`. Build one with `product`."""

    factors: tuple[Expression, ...]
    divisors: tuple[Expression, ...] = ()

    def __str__(self) -> str:
        above = [f"({f})" if type(f) is Sum else str(f) for f in self.factors] or ["1"]
        if self.divisors:
            below = product(self.divisors)
            return " ".join([*above, "/", str(below) if type(below) is Term else f"({below})"])
        if self.factors and type(self.factors[-1]) is Sum:
            above[-1] = above[-1][1:-1]
        return " ".join(above)


Expression = Term | Sum | Product
ONE = Product(())


def parts(expression: Expression) -> Product:
    """Any expression, seen as a product."""
    return expression if isinstance(expression, Product) else Product((expression,))


def product(factors: Iterable[Expression], divisors: Iterable[Expression] = ()) -> Expression:
    """A flat product, with sums after terms as books print them. Nothing is cancelled."""
    above: list[Expression] = []
    below: list[Expression] = []
    for items, same, other in ((factors, above, below), (divisors, below, above)):
        for item in items:
            if isinstance(item, Product):
                same += item.factors
                other += item.divisors
            else:
                same.append(item)
    if len(above) == 1 and not below:
        return above[0]
    return Product(tuple(sorted(above, key=_is_sum)), tuple(sorted(below, key=_is_sum)))


def _is_sum(expression: Expression) -> bool:
    return type(expression) is Sum


def subexpressions(expression: Expression) -> Iterator[Expression]:
    """The expression and all its parts, from left to right."""
    waiting = [expression]
    while waiting:
        yield (found := waiting.pop())
        if isinstance(found, Sum):
            waiting.append(found.body)
        elif isinstance(found, Product):
            waiting += reversed(found.factors + found.divisors)


def terms(expression: Expression) -> list[Term]:
    return [part for part in subexpressions(expression) if isinstance(part, Term)]


def free(expression: Expression) -> Symbols:
    """The symbols, constants included, that no sum binds."""
    if isinstance(expression, Term):
        return expression.symbols
    if isinstance(expression, Sum):
        return free(expression.body) - expression.bound
    return NONE.union(*map(free, expression.factors + expression.divisors))


def canonical(expression: Expression, renaming: Mapping[Symbol, Symbol]) -> Expression:
    """Rename the free symbols, and give the bound ones negative primes by their depth.

    So nothing is captured, and the spelling of bound symbols no longer matters.
    """
    if isinstance(expression, Term):
        return Term(*(frozenset([renaming.get(s, s) for s in part]) for part in expression))
    if isinstance(expression, Product):
        return Product(*(tuple(canonical(f, renaming) for f in side) for side in expression))
    inner = dict(renaming)
    lowest = {t.name: t.primes for t in sorted(inner.values(), reverse=True) if t.primes < 0}
    for symbol in sorted(expression.bound):
        lowest[symbol.name] = lowest.get(symbol.name, 0) - 1
        inner[symbol] = Symbol(symbol.name, lowest[symbol.name])
    return Sum(frozenset(inner[s] for s in expression.bound), canonical(expression.body, inner))


def unordered(expression: Expression) -> Hashable:
    """A key on which expressions agree when only the order of their factors differs."""
    if isinstance(expression, Term):
        return expression
    if isinstance(expression, Sum):
        return expression.bound, unordered(expression.body)
    return tuple(frozenset(Counter(map(unordered, side)).items()) for side in expression)


def same(one: Expression, other: Expression) -> bool:
    """Equal but for the order of factors?"""
    return one == other or (type(one) is type(other) and unordered(one) == unordered(other))


def rewrites(whole: Expression, before: Expression, after: Expression) -> Iterator[Expression]:
    """`whole` with `after` in place of `before`: one result for each occurrence, outermost first.

    A product also occurs wherever it makes up some of the factors of a longer one.
    """
    if same(whole, before):
        yield after
    elif isinstance(whole, Sum):
        for body in rewrites(whole.body, before, after):
            yield Sum(whole.bound, body)
    elif isinstance(whole, Product):
        above, below = whole
        if isinstance(before, Product):
            for (top, bottom), flip in ((before, False), (reversed(before), True)):
                kept, under = _without(above, top), _without(below, bottom)
                if kept is not None and under is not None:
                    yield product(kept, [*under, after]) if flip else product([*kept, after], under)
        for i, factor in enumerate(above):
            for new in rewrites(factor, before, after):
                yield product((*above[:i], new, *above[i + 1 :]), below)
        for i, divisor in enumerate(below):
            for new in rewrites(divisor, before, after):
                yield product(above, (*below[:i], new, *below[i + 1 :]))


def _without(items: Iterable[Expression], gone: Iterable[Expression]) -> list[Expression] | None:
    rest = list(items)
    for item in gone:
        place = next((i for i, other in enumerate(rest) if same(item, other)), None)
        if place is None:
            return None
        del rest[place]
    return rest
