"""An expectation, as sums and terms.

E[f(Z) | C] is Σz f(z) P(z | C). By linearity, a random variable that is only a factor becomes the
mean in that term, and one in an indicator becomes an event: E[I(X=x) Y g(Z)] = Σz g(z) E[Y; x, z].
"""

from __future__ import annotations

from itertools import product as combinations
from math import prod

from docalc.reading.formulas.conditions import Events, probability
from docalc.reading.formulas.terms import TermParser
from docalc.reading.formulas.tree import Expectation
from docalc.reading.formulas.values import Mention
from docalc_rules.expressions import (
    Addition,
    Expression,
    Indicator,
    Term,
    Value,
    addition,
    parts,
    product,
    subexpressions,
)
from docalc_rules.rewriting import free
from docalc_rules.symbols import MEAN, Symbol, Symbols, World, fresh, values_in
from docalc_search.algebra import renamed, summed


def expectation(parser: TermParser, written: Expectation, body: Expression) -> Expression:
    """`body` is that of `written`, with negative primes on its random variables."""
    conditions = written.conditions
    world_of = {-number: world for world, number in parser.worlds.items()}
    random = {s: world_of[s.primes] for s in sorted(free(body)) if s.primes < 0}
    stated = [m.symbol for m in written.events.mentions + conditions.given.mentions]
    stated += [mention.symbol for mention in conditions.acted]
    if written.over:
        random = _named(written, body, random)
    if written.weights is not None:
        if stated:
            raise parser.error("put the conditions into the distribution.", conditions.head)
        return _weighted(written.weights, body, random)

    # What the conditions fix is not averaged. The mean of a lone variable stays one term, but for
    # E[Y | Y], which is how plain notation writes a value.
    fixing = stated[len(written.events.mentions) :]
    if isinstance(body, Value) and len(stated) != 1:
        fixing = []
    fixed = {s: e for s in random for e in fixing if (e.name, e.world) == (s.name, random[s])}
    if not random and any(not symbol.value for symbol in free(body)):
        raise parser.error(
            "this expectation averages over nothing. "
            "Write its random variables in capitals, or name them, as in E_Z.",
            conditions.head,
        )
    taken = set(free(body) - random.keys()) | values_in(frozenset(stated))
    renaming = {symbol: event.stated for symbol, event in fixed.items()}
    worlds: dict[Symbol, World] = {}
    for symbol in (symbol for symbol in random if symbol not in fixed):
        taken.add(bound := fresh(symbol.name, taken))
        renaming[symbol], worlds[bound] = bound, random[symbol]
    monomials = _expanded(parser, renamed(body, renaming), worlds)
    return addition((sign, _averaged(parser, written, part, worlds)) for sign, part in monomials)


def holdable(body: Expression, outer: Symbols) -> dict[Symbol, Symbol]:
    """The random variables that could be the values in `outer` instead, if others remain."""
    random, numbers = [s for s in free(body) if s.primes < 0], _as_numbers(body)
    held = {s: Symbol(s.name) for s in random if Symbol(s.name) in outer and s not in numbers}
    return held if len(held) < len(random) else {}


def _named(
    written: Expectation, body: Expression, random: dict[Symbol, World]
) -> dict[Symbol, World]:
    """E_Z averages over Z, however it is spelled, and over the variables that stand as numbers."""
    found = {s: world for s, world in random.items() if s in _as_numbers(body)}
    for named in sorted(written.over):
        alike = [s for s in random if (s.name, random[s]) == (named.name, named.world)]
        found[alike[0] if alike and named.primes <= 0 else named.stated] = named.world
    return found


def _weighted(weights: Expression, body: Expression, random: dict[Symbol, World]) -> Expression:
    assert isinstance(weights, Term)
    own = {event.name: event.stated for event in weights.outcome}
    taken = (free(body) - random.keys()) | (free(weights) - set(own.values()))
    bound = {name: fresh(name, taken) for name in own}
    body = renamed(body, {symbol: bound[symbol.name] for symbol in random if symbol.name in own})
    weights = renamed(weights, {own[name]: bound[name] for name in own})
    return summed(frozenset(bound.values()), product([body, weights]))


def _as_numbers(expression: Expression) -> set[Symbol]:
    """The symbols that stand as numbers or in indicators."""
    atoms = (part for part in subexpressions(expression) if isinstance(part, Value | Indicator))
    return {symbol for atom in atoms for symbol in atom}


def _expanded(
    parser: TermParser, body: Expression, worlds: dict[Symbol, World]
) -> list[tuple[int, Expression]]:
    """The signed summands of `body`, with each bracket opened that has a variable as a number."""
    if _as_numbers(body).isdisjoint(worlds):
        return [(1, body)]
    if isinstance(body, Addition):
        inner = ((sign, _expanded(parser, part, worlds)) for sign, part in body.summands)
        return [(sign * own, part) for sign, found in inner for own, part in found]
    whole = parts(body)
    options = [
        _expanded(parser, factor, worlds) if isinstance(factor, Addition) else [(1, factor)]
        for factor in whole.factors
    ]
    parser.allow_terms(prod(map(len, options)))
    return [
        (prod(sign for sign, _ in way), product([part for _, part in way], whole.divisors))
        for way in combinations(*options)
    ]


def _averaged(
    parser: TermParser, written: Expectation, monomial: Expression, worlds: dict[Symbol, World]
) -> Expression:
    events: list[Symbol] = []
    while indicator := next(filter(lambda f: _states(f, worlds), parts(monomial).factors), None):
        assert isinstance(indicator, Indicator)
        variable, value = sorted(indicator, key=lambda symbol: symbol not in worlds)
        events.append(value.within(worlds[variable]))
        monomial = renamed(_without(monomial, indicator), {variable: value})
    for factor in reversed(parts(monomial).factors):
        if isinstance(factor, Value) and factor.symbol in worlds:
            rest = _without(monomial, factor)
            if factor.symbol not in free(rest):
                events.append(Symbol(factor.symbol.name, 0, MEAN, worlds[factor.symbol]))
                monomial = rest
                break
    bound = free(monomial).intersection(worlds)
    events += [symbol.within(worlds[symbol]) for symbol in sorted(bound)]
    mentions = [Mention(event, written.conditions.head) for event in events]
    outcome = Events(mentions + written.events.mentions, written.events.comparisons)
    if not (outcome.mentions or outcome.comparisons):
        return monomial
    return summed(bound, product([monomial, probability(parser, outcome, written.conditions)]))


def _states(factor: Expression, worlds: dict[Symbol, World]) -> bool:
    """Is it the indicator that a random variable has a given value?"""
    return isinstance(factor, Indicator) and (factor.one in worlds) != (factor.other in worlds)


def _without(monomial: Expression, factor: Expression) -> Expression:
    whole = parts(monomial)
    place = whole.factors.index(factor)
    return product(whole.factors[:place] + whole.factors[place + 1 :], whole.divisors)
