"""Which expressions are well formed. The rules rely on all of this."""

from __future__ import annotations

from docalc_rules.expressions import (
    Addition,
    Expression,
    Indicator,
    Number,
    PolicyEffect,
    Product,
    Sum,
    Term,
    subexpressions,
)
from docalc_rules.graph import has
from docalc_rules.premises import Premises, StepError
from docalc_rules.rewriting import free
from docalc_rules.symbols import MEAN, Symbol, Symbols, has_worlds, names, valued, world_of


class Forms:
    """Checks the expressions of one proof. Each symbol is looked at only once."""

    def __init__(self, premises: Premises) -> None:
        self.premises = premises
        self.seen: set[Symbol] = set()
        self.means: set[Symbol] = set()

    def check(self, expression: Expression) -> None:
        """Raise StepError unless the expression is well formed, and about the graph's nodes."""
        for part in subexpressions(expression):
            if isinstance(part, Term):
                self._term(part)
            elif isinstance(part, Sum):
                plain = not (valued(part.bound) or has_worlds(part.bound))
                self._symbols(part.bound)
                _require(part.bound and plain, part, "must run over variables, not fixed values")
            elif isinstance(part, PolicyEffect):
                self._policy_effect(part)
            elif isinstance(part, Addition):
                signs = {sign for sign, _ in part.summands}
                _require(signs <= {1, -1}, part, "has a sign other than + and -")
            elif isinstance(part, Number):
                _require(part.amount >= 0, part, "must be written with -")
            elif not isinstance(part, Product):
                self._symbols(symbols := free(part))
                stated = self.means.isdisjoint(symbols) and not has_worlds(symbols)
                _require(stated, part, "must hold values, not means or events")
                if isinstance(part, Indicator):
                    _require(len(names(symbols)) == 1, part, "must compare values of one variable")

    def _term(self, term: Term) -> None:
        if not all(map(self.seen.issuperset, term)):
            self._symbols(term.symbols)
        _require(term.outcome, term, "needs an outcome")
        _require(not term.do or term.is_ordinary, term, "needs each variable in one role")
        if self.means:
            once = len(self.means & term.outcome) < 2 and self.means.isdisjoint(
                term.do | term.given
            )
            _require(once, term, "may average only one outcome")

    def _policy_effect(self, effect: PolicyEffect) -> None:
        self._term(effect.term)
        targets = [policy.target.name for policy in effect.policies]
        acted = names(effect.term.do).union(targets)
        distinct = len(acted) == len(effect.term.do) + len(targets)
        _require(distinct and effect.term.is_ordinary, effect, "needs each variable in one role")
        for policy in effect.policies:
            self._symbols(symbols := free(policy))
            _require(all(s == Symbol(s.name) for s in symbols), policy, "must name plain nodes")

    def _symbols(self, symbols: Symbols) -> None:
        if symbols <= self.seen:
            return
        graph = self.premises.graph
        for symbol in sorted(symbols - self.seen):
            name, world = symbol.name, symbol.world
            if (
                symbol.primes < 0
                or name not in graph.index
                or not has(graph.nodes, graph.index[name])
            ):
                raise StepError(f"the graph has no variable {name!r}")
            if symbol.value:
                _require(not symbol.primes, symbol, "cannot have both a prime and a value")
                declared = (MEAN, *self.premises.values.get(name, [symbol.value]))
                _require(symbol.value in declared, symbol, "is not among the declared values")
            if world:
                self._symbols(frozenset(world))
                ordered = world == world_of(world) and len(names(world)) == len(world)
                _require(ordered, symbol, "must set each variable once")
                stated = any(s.value == MEAN or (s.world and (s.primes or s.value)) for s in world)
                _require(not stated, symbol, "must set a variable to a value or by a world")
            if symbol.value == MEAN:
                self.means.add(symbol)
            self.seen.add(symbol)


def _require(holds: object, part: object, demand: str) -> None:
    if not holds:
        raise StepError(f"{part} {demand}")
