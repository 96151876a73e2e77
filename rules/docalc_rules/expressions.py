"""The one language of queries, claims, steps and estimands. `str` gives plain notation.

An expression is a function of its free symbols. Two are equal when they agree at all values of
those symbols, so an equation may be used anywhere, under any sum. Every expression has a value:
x / 0 counts as 0, and so does a term whose condition cannot happen. A proved equation therefore
holds wherever both of its sides are defined in the usual sense.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from docalc_rules.symbols import MEAN, NONE, Symbol, Symbols, are_simple, listed, valued, world_of

_listed = lru_cache(maxsize=1 << 12)(listed)  # A proof writes each set several times.


class Term(NamedTuple):
    """P(outcome | do(do), given) or, if one outcome has the value `MEAN`, E[outcome | ...]."""

    outcome: Symbols
    do: Symbols = NONE
    given: Symbols = NONE

    @property
    def symbols(self) -> Symbols:
        return self.outcome.union(self.do, self.given)

    @property
    def mean(self) -> Symbol | None:
        """The outcome that is averaged, if there is one."""
        for symbol in valued(self.outcome):
            if symbol.value == MEAN:
                return symbol
        return None

    @property
    def is_ordinary(self) -> bool:
        """Is it a term of the do-calculus, in one world and with each variable once?"""
        return are_simple(self)

    def in_worlds(self) -> Term:
        """The same term with subscripts: P(y | do(x), w) is P(y[x] | w[x])."""
        if not self.do:
            return self
        world = world_of(self.do)
        outcome = frozenset([symbol.within(world) for symbol in self.outcome])
        return Term(outcome, NONE, frozenset([symbol.within(world) for symbol in self.given]))

    def __str__(self) -> str:
        return _written(self, _listed(self.do))


class Sum(NamedTuple):
    """The sum of `body` over all values of `bound`, which hide outer symbols of their spelling."""

    bound: Symbols
    body: Expression

    def __str__(self) -> str:
        return f"sum_{{{_listed(self.bound)}}} {_closed(self.body, Addition)}"


class Product(NamedTuple):
    """The product of `factors` over that of `divisors`. Build one with `product`."""

    factors: tuple[Expression, ...]
    divisors: tuple[Expression, ...] = ()

    def __str__(self) -> str:
        above = [_closed(factor, Sum, Addition) for factor in self.factors] or ["1"]
        if self.divisors:
            return " ".join([*above, "/", _closed(product(self.divisors), Sum, Addition, Product)])
        if self.factors and type(self.factors[-1]) is Sum:
            above[-1] = above[-1][1:-1]
        return " ".join(above)


class Addition(NamedTuple):
    """Each summand with its sign, 1 or -1, in the order written. Build one with `addition`."""

    summands: tuple[tuple[int, Expression], ...]

    def __str__(self) -> str:
        signed = (f"{'+' if s > 0 else '-'} {_closed(e, Addition)}" for s, e in self.summands)
        return " ".join(signed).removeprefix("+ ")


class Number(NamedTuple):
    """A whole number other than 1, from 0 up. Build any rational number with `number`."""

    amount: int

    def __str__(self) -> str:
        return str(self.amount)


class Value(NamedTuple):
    """A value as a number. Plain notation has it as the mean of a variable given itself."""

    symbol: Symbol

    def __str__(self) -> str:
        return f"E[{Symbol(self.symbol.name)} | {self.symbol}]"


class Indicator(NamedTuple):
    """1 where two values of one variable are equal, and 0 elsewhere."""

    one: Symbol
    other: Symbol

    def __str__(self) -> str:
        return f"[{self.one} = {self.other.label if self.other.value else self.other}]"


class Policy(NamedTuple):
    """The chance that a rule which the user knows picks `target` on seeing `inputs`.

    It is P*(X | C) if `stochastic`, and else [X = g(C)]. `function` is the rule's name.
    """

    target: Symbol
    inputs: tuple[Symbol, ...]
    function: str
    stochastic: bool = False

    @property
    def rule(self) -> str:
        """What the policy computes: g(C), or P*(X | C)."""
        inputs = ", ".join(map(str, self.inputs))
        if self.stochastic:
            return f"{self.function}({self.target}{' | ' if inputs else ''}{inputs})"
        return f"{self.function}({inputs})"

    def __str__(self) -> str:
        return self.rule if self.stochastic else f"[{self.target} = {self.rule}]"


class PolicyEffect(NamedTuple):
    """An ordinary `term` with `policies` in force as well. Their symbols only name nodes.

    A target among its own inputs is a relative intervention, do(X = f(X)): the input is the
    value that X would have taken.
    """

    term: Term
    policies: tuple[Policy, ...]

    def __str__(self) -> str:
        rules = [f"{p.target}{' ~ ' if p.stochastic else '='}{p.rule}" for p in self.policies]
        return _written(self.term, ", ".join(filter(None, [*rules, listed(self.term.do)])))


Expression = Term | Sum | Product | Addition | Number | Value | Indicator | Policy | PolicyEffect
ONE, ZERO = Product(()), Number(0)


def parts(expression: Expression) -> Product:
    """Any expression, seen as a product."""
    return expression if isinstance(expression, Product) else Product((expression,))


def product(factors: Iterable[Expression], divisors: Iterable[Expression] = ()) -> Expression:
    """A flat product, with sums after terms as books print them. Nothing is cancelled."""
    above: list[Expression] = []
    below: list[Expression] = []
    for items, same, other in ((factors, above, below), (divisors, below, above)):
        for item in items:
            if type(item) is Product:
                same += item.factors
                other += item.divisors
            else:
                same.append(item)
    if len(above) == 1 and not below:
        return above[0]
    return Product(_sums_last(above), _sums_last(below))


def addition(summands: Iterable[tuple[int, Expression]]) -> Expression:
    """The summands with their signs. One that is itself an addition keeps its brackets."""
    found = tuple(summands)
    if len(found) == 1 and found[0][0] == 1:
        return found[0][1]
    return Addition(found) if found else ZERO


def difference(one: Expression, other: Expression) -> Expression:
    return Addition(((1, one), (-1, other)))


def number(numerator: int, denominator: int = 1) -> Expression:
    above, below = (ONE if n == 1 else Number(n) for n in (abs(numerator), denominator))
    return addition([(-1 if numerator < 0 else 1, product([above], [below]))])


def children(expression: Expression) -> tuple[Expression, ...]:
    """The parts of a sum, product or addition, from left to right. Other expressions are atoms."""
    if isinstance(expression, Product):
        return expression.factors + expression.divisors
    if isinstance(expression, Sum):
        return (expression.body,)
    if isinstance(expression, Addition):
        return tuple([summand for _, summand in expression.summands])
    return ()


def rebuilt(expression: Expression, change: Callable[[Expression], Expression]) -> Expression:
    """The expression with `change` applied to each of its children."""
    if isinstance(expression, Product):
        return product(map(change, expression.factors), map(change, expression.divisors))
    if isinstance(expression, Sum):
        return Sum(expression.bound, change(expression.body))
    if isinstance(expression, Addition):
        return Addition(tuple([(sign, change(part)) for sign, part in expression.summands]))
    return expression


def subexpressions(expression: Expression) -> Iterator[Expression]:
    """The expression and all its parts, from left to right."""
    waiting = [expression]
    while waiting:
        yield (found := waiting.pop())
        if type(found) is not Term:
            waiting += reversed(children(found))


def terms(expression: Expression) -> list[Term]:
    return [part for part in subexpressions(expression) if isinstance(part, Term)]


def _sums_last(factors: list[Expression]) -> tuple[Expression, ...]:
    for factor in factors[:-1]:
        if type(factor) is Sum:
            return tuple(sorted(factors, key=lambda factor: type(factor) is Sum))
    return tuple(factors)


def _closed(expression: Expression, *kinds: type) -> str:
    return f"({expression})" if type(expression) in kinds else str(expression)


def _written(term: Term, actions: str) -> str:
    """E[Y; z] is the mean of Y times the indicator of z."""
    conditions = ", ".join(filter(None, [actions and f"do({actions})", _listed(term.given)]))
    conditions = conditions and f" | {conditions}"
    if (mean := term.mean) is None:
        return f"P({_listed(term.outcome)}{conditions})"
    return f"E[{'; '.join(filter(None, [str(mean), listed(term.outcome - {mean})]))}{conditions}]"
