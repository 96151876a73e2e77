"""Free symbols, renaming, and putting one expression in place of another."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping

from docalc_rules.expressions import (
    Addition,
    Expression,
    Indicator,
    Policy,
    PolicyEffect,
    Product,
    Sum,
    Term,
    Value,
    children,
    product,
    rebuilt,
    subexpressions,
)
from docalc_rules.symbols import NONE, Symbol, Symbols, names, values_in

Renaming = Mapping[Symbol, Symbol]


def free(expression: Expression) -> Symbols:
    """The values, constants included, that no sum binds."""
    if isinstance(expression, Term):
        return values_in(expression.symbols)
    if isinstance(expression, Sum):
        return free(expression.body) - expression.bound
    if isinstance(expression, PolicyEffect):
        return free(expression.term)
    if isinstance(expression, Policy):
        return frozenset([expression.target, *expression.inputs])
    if isinstance(expression, Value | Indicator):
        return frozenset(expression)
    return NONE.union(*map(free, children(expression)))


def mentioned(expression: Expression) -> frozenset[str]:
    """The nodes that an expression names, in any role."""
    symbols: set[Symbol] = set()
    for part in subexpressions(expression):
        if isinstance(part, Term):
            symbols.update(*part)
        elif isinstance(part, Sum):
            symbols |= part.bound
        elif isinstance(part, PolicyEffect):
            symbols.update(part.term.symbols, *map(free, part.policies))
        elif not children(part):
            symbols |= free(part)
    found = set(names(symbols))
    while symbols := {setting for symbol in symbols for setting in symbol.world}:
        found |= names(symbols)
    return frozenset(found)


def renamed_atom(atom: Expression, renaming: Renaming) -> Expression:
    """An expression without children, at other values."""
    if isinstance(atom, Term):
        return _renamed_term(atom, renaming)
    if isinstance(atom, PolicyEffect):
        return PolicyEffect(_renamed_term(atom.term, renaming), atom.policies)
    if isinstance(atom, Value):
        return Value(_renamed_event(atom.symbol, renaming))
    if isinstance(atom, Indicator):
        return Indicator(*sorted([_renamed_event(s, renaming) for s in atom], key=_constants_last))
    if isinstance(atom, Policy):
        inputs = tuple([_renamed_event(symbol, renaming) for symbol in atom.inputs])
        return atom._replace(target=_renamed_event(atom.target, renaming), inputs=inputs)
    return atom


def _constants_last(symbol: Symbol) -> tuple[str, int]:
    return symbol.value, -symbol.primes


def _renamed_term(term: Term, renaming: Renaming) -> Term:
    if not renaming:
        return term
    get = renaming.get
    return Term(
        *[
            frozenset([_renamed_event(s, renaming) if s.world else get(s, s) for s in part])
            for part in term
        ]
    )


def _renamed_event(event: Symbol, renaming: Renaming) -> Symbol:
    return renaming.get(event.stated, event).within(_renamed_world(event, renaming))


def _renamed_world(event: Symbol, renaming: Renaming) -> tuple[Symbol, ...]:
    """A nested setting states no value of its own, so only its world changes."""
    return tuple(
        [
            s.within(_renamed_world(s, renaming)) if s.world else renaming.get(s, s)
            for s in event.world
        ]
    )


def canonical(expression: Expression, renaming: Renaming) -> Expression:
    """Rename the free symbols, and give the bound ones negative primes by their depth.

    So nothing is captured, and the spelling of bound symbols no longer matters.
    """
    if isinstance(expression, Product | Addition):
        return rebuilt(expression, lambda part: canonical(part, renaming))
    if not isinstance(expression, Sum):
        return renamed_atom(expression, renaming)
    inner = dict(renaming)
    lowest = {t.name: t.primes for t in sorted(inner.values(), reverse=True) if t.primes < 0}
    for symbol in sorted(expression.bound):
        lowest[symbol.name] = lowest.get(symbol.name, 0) - 1
        inner[symbol] = Symbol(symbol.name, lowest[symbol.name])
    return Sum(frozenset(inner[s] for s in expression.bound), canonical(expression.body, inner))


def unordered(expression: Expression) -> Hashable:
    """A key on which expressions agree when only the order of factors and summands differs."""
    if isinstance(expression, Product):
        return tuple(map(_multiset, expression))
    if isinstance(expression, Sum):
        return expression.bound, unordered(expression.body)
    if isinstance(expression, Addition):
        signed = Counter([(sign, unordered(part)) for sign, part in expression.summands])
        return frozenset(signed.items())
    return expression


def _multiset(factors: tuple[Expression, ...]) -> Hashable:
    """Counting is slow, and few products repeat a factor."""
    keys = [factor if type(factor) is Term else unordered(factor) for factor in factors]
    distinct = frozenset(keys)
    return distinct if len(distinct) == len(keys) else frozenset(Counter(keys).items())


def same(one: Expression, other: Expression) -> bool:
    """Equal but for the order of factors and summands?"""
    if one == other:
        return True
    if type(one) is not type(other) or type(one) is Term:
        return False
    return len(children(one)) == len(children(other)) and unordered(one) == unordered(other)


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
        for factors in _among(above, before, after):
            yield product(factors, below)
        for divisors in _among(below, before, after):
            yield product(above, divisors)
    elif isinstance(whole, Addition):
        summands = whole.summands
        for i, (sign, summand) in enumerate(summands):
            for new in rewrites(summand, before, after):
                yield Addition((*summands[:i], (sign, new), *summands[i + 1 :]))


def _among(
    items: tuple[Expression, ...], before: Expression, after: Expression
) -> Iterator[tuple[Expression, ...]]:
    """The items, with one of them rewritten. Most are other terms, which are passed over."""
    for i, item in enumerate(items):
        if type(item) is not Term or item == before:
            for new in rewrites(item, before, after):
                yield *items[:i], new, *items[i + 1 :]


def _without(items: Iterable[Expression], gone: Iterable[Expression]) -> list[Expression] | None:
    rest = list(items)
    for item in gone:
        place = next((i for i, other in enumerate(rest) if same(item, other)), None)
        if place is None:
            return None
        del rest[place]
    return rest
