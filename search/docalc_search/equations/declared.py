"""Prove an equation that holds because some variables have only their declared values.

Both sides become polynomials in one-variable conditionals, taken in causal order. Each is split
over the declared variables above it, and none is left at a variable's first value, whose chance
is 1 less the others. Such conditionals vary freely, so equal sides come out alike.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable

from docalc_rules.expressions import (
    ONE,
    Expression,
    Indicator,
    Product,
    Sum,
    Term,
    addition,
    children,
    product,
    terms,
)
from docalc_rules.rewriting import free, mentioned
from docalc_rules.symbols import Symbol, fresh, names
from docalc_search.algebra import renamed, signed, summed
from docalc_search.equations.indicators import at_one_value
from docalc_search.equations.links import is_probability, well_formed
from docalc_search.equations.matching import joined_by
from docalc_search.equations.polynomials import Polynomials
from docalc_search.equations.trails import Trail
from docalc_search.worlds.reducing import to_effects
from docalc_search.worlds.routes import mean_as_sum


class Declared:
    """Reasons by cases on the declared nodes that `sides` mention or a context names."""

    def __init__(self, polynomials: Polynomials, sides: tuple[Expression, Expression]) -> None:
        self.polynomials, self.premises = polynomials, polynomials.premises
        self.folder, self.products = polynomials.matcher.folder, polynomials.matcher.products
        contexts = (context for found in self.premises.absent.values() for context in found)
        named = frozenset[str]().union(*map(mentioned, sides), *map(names, contexts))
        self.values = {
            name: [Symbol(name, 0, label) for label in labels]
            for name, labels in self.premises.values.items()
            if name in named and name in self.products.graph.index
        }

    def between(self, left: Expression, right: Expression) -> Trail | None:
        if not self.values:
            return None
        ours, theirs = self._written_out(left), self._written_out(right)
        variables = sorted(s for s in free(ours.end) | free(theirs.end) if self._is_open(s))
        if variables:
            return joined_by(ours, self._case_by_case(ours.end, theirs.end, variables[0]), theirs)
        return joined_by(ours, self._split(ours.end, theirs.end), theirs)

    def _is_open(self, symbol: Symbol) -> bool:
        """Is it a variable, not a constant, of a node whose values are declared?"""
        return symbol.name in self.values and not symbol.value

    def _case_by_case(self, left: Expression, right: Expression, x: Symbol) -> Trail | None:
        """A(x) is the sum of [x = v] A(v) over the values v, so each of those is proved."""
        each = fresh(x.name, free(left) | free(right))
        cases, sides = [], []
        for value in self.values[x.name]:
            ours, theirs = renamed(left, {x: value}), renamed(right, {x: value})
            if (found := self.between(ours, theirs)) is None:
                return None
            cases.append(Trail(product([Indicator(x, value), ours])).swap(found))
        for side in (left, right):
            total = Sum(frozenset([each]), product([Indicator(x, each), renamed(side, {x: each})]))
            sides.append(Trail(side).rewrite("indicator", total))
        sides[0].rewrite("cases", addition((1, case.start) for case in cases)).in_summands(cases)
        return sides[0].rewrite("cases", sides[1].end).follow(sides[1].reversed())

    def _written_out(self, expression: Expression) -> Trail:
        """With its sums folded where they can be, and else spelled out over the declared values."""
        trail = Trail(expression).in_atoms(self._opened)
        trail.follow(self.polynomials.multiplied_out(trail.end))
        trail.in_parts(at_one_value).in_parts(self.folder.fold).in_parts(self._cases)
        return trail.in_atoms(self._one_world)

    def _opened(self, atom: Expression) -> Trail | None:
        if isinstance(atom, Term) and atom.mean and atom.mean.name in self.values:
            return mean_as_sum(atom, free(atom))
        return None

    def _cases(self, total: Expression) -> Trail | None:
        """A sum over declared variables as the addition of its cases."""
        if not isinstance(total, Sum) or not any(map(self._is_open, total.bound)):
            return None
        z = min(filter(self._is_open, total.bound))
        body, trail = summed(total.bound - {z}, total.body), Trail(total)
        if len(total.bound) > 1:
            trail.rewrite("iterated sum", Sum(frozenset([z]), body))
        self.products.spend(len(self.values[z.name]) * len(terms(body)))
        trail.rewrite("cases", addition((1, renamed(body, {z: v})) for v in self.values[z.name]))
        return trail.in_parts(self._cases)

    def _one_world(self, atom: Expression) -> Trail | None:
        """A term across worlds may be an effect at some values of its symbols."""
        if not isinstance(atom, Term) or well_formed(atom):
            return None
        return to_effects(self.premises, self.products.graph, atom).in_parts(self._cases)

    def _split(self, left: Expression, right: Expression) -> Trail | None:
        """Split the latest conditionals first, as their divisors may cancel earlier ones."""
        ours, theirs = self._in_pieces(left), self._in_pieces(right)
        if (divisor := self._common_divisor(ours.end, theirs.end)) != ONE:
            return joined_by(ours, self._multiplied(ours.end, theirs.end, divisor), theirs)
        index = self.products.graph.index
        above = dict.fromkeys(_numerators(ours.end) + _numerators(theirs.end))
        if splits := {piece: found for piece in above if (found := self._summed(piece))}:
            latest = max(index[min(piece.outcome).name] for piece in splits)
            chosen = {t: splits[t] for t in splits if index[min(t.outcome).name] == latest}
            for trail in (ours, theirs):
                trail.follow(_in_numerators(trail.end, chosen.get))
            return joined_by(ours, self._split(ours.end, theirs.end), theirs)
        for trail in (ours, theirs):
            trail.follow(_in_numerators(trail.end, self._without_first_value))
        return joined_by(ours, self.polynomials.between(ours.end, theirs.end), theirs)

    def _in_pieces(self, expression: Expression) -> Trail:
        trail = Trail(expression).in_atoms(self._pieces)
        trail.follow(self.polynomials.multiplied_out(trail.end)).in_parts(self.products.cancel)
        return trail

    def _pieces(self, atom: Expression) -> Trail | None:
        return self.products.normalised(atom) if isinstance(atom, Term) else None

    def _common_divisor(self, left: Expression, right: Expression) -> Expression:
        """The least product of probabilities that leaves none of them as a divisor."""
        powers: Counter[Expression] = Counter()
        for summand in self.polynomials.summands(left) + self.polynomials.summands(right):
            below = (factor for factor, power in signed(summand.monomial) if power < 0)
            powers |= Counter(d for d in below if isinstance(d, Term) and is_probability(d))
        return product(powers.elements())

    def _multiplied(self, left: Expression, right: Expression, by: Expression) -> Trail | None:
        """Prove the equation with both sides multiplied by a product of probabilities."""
        found = self._split(product([left, by]), product([right, by]))
        if found is None:
            return None
        trail = Trail(left).regroup(product([found.start], [by]))
        return trail.follow(found, lambda line: product([line], [by])).regroup(right)

    def _summed(self, piece: Term) -> Trail | None:
        """The piece as a sum over the last declared node above it that it leaves out."""
        above = self.products.hidden_ancestors(piece)
        if not (hidden := [name for name in above if name in self.values]):
            return None
        z = frozenset([Symbol(hidden[-1])])
        total = Sum(z, piece._replace(outcome=piece.outcome | z))
        return Trail(piece).rewrite("marginalisation", total).in_parts(self._cases)

    def _without_first_value(self, piece: Term) -> Trail | None:
        """The chance of a variable's first value as 1 less those of the others."""
        event, *more = piece.outcome
        if more or event not in self.values.get(event.name, [])[:1]:
            return None
        others = self.values[event.name][1:]
        self.products.spend(len(others))
        taken = [(-1, piece._replace(outcome=frozenset([other]))) for other in others]
        return Trail(piece).rewrite("complement", addition([(1, ONE), *taken]))


def _numerators(expression: Expression) -> list[Term]:
    """The terms that stand in no divisor."""
    if isinstance(expression, Term):
        return [expression]
    inner = expression.factors if isinstance(expression, Product) else children(expression)
    return [term for part in inner for term in _numerators(part)]


def _in_numerators(expression: Expression, change: Callable[[Term], Trail | None]) -> Trail:
    trail = Trail(expression)
    if isinstance(expression, Term):
        return change(expression) or trail
    if not isinstance(expression, Product):
        return trail.in_children(lambda child: _in_numerators(child, change))
    for factor in expression.factors:
        trail.swap(_in_numerators(factor, change))
    return trail
