"""Rewrite an expression by cases, towards a few terms that are each in one world.

Terms with a common condition are put over one divisor. Each side of that ratio is then written
as a sum of pieces, of which the assumptions strike some out, and put together again from other
terms. That is how Angrist, Imbens and Rubin (1996) and Tian and Pearl (2000) argue.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction

from docalc.bounds.cells import instruments
from docalc.bounds.cells.combining import Combination, Combiner, collected
from docalc.bounds.cells.partition import Partition, written
from docalc.proof_log.bounds.linear import Exact
from docalc.proof_log.bounds.obstacles import PastLimit
from docalc.proof_log.bounds.tables import constant, points, summands
from docalc_rules.checker import SUBSTITUTE, Lemma
from docalc_rules.copies import reduced
from docalc_rules.expressions import (
    Addition,
    Expression,
    Number,
    Sum,
    Term,
    Value,
    addition,
    number,
    parts,
    product,
    terms,
)
from docalc_rules.premises import Premises
from docalc_rules.rewriting import free
from docalc_rules.symbols import NONE, Symbol, Symbols, World, has_worlds, names, world_of
from docalc_search.equations.trails import Hop, Trail
from docalc_search.worlds.routes import mean_as_sum

_ONE = Term(NONE)
MOST_WORLDS = 64


class NoCombination(Exception):
    """Some part of the expression is no combination of usable terms."""


def rewriters(
    premises: Premises,
    about: Sequence[Expression],
    data: Sequence[Term] = (),
    usable: Callable[[Term], bool] | None = None,
) -> Iterator[Rewriter]:
    """Rewriters for the expressions `about`, with ever finer cells."""
    graph, values = premises.graph, premises.values
    assumed = [[side for side in (a.left, a.right) if not side.value] for a in premises.assumptions]
    sides = [side for own in assumed if names(own) <= set(values) for side in own]
    events = [e for part in about for term in terms(part) for e in sorted(term.in_worlds().symbols)]
    variables = [reduced(graph, Symbol(e.name, world=e.world)) for e in events]
    acted = {setting.name for variable in (*sides, *variables) for setting in variable.world}
    affected = set(graph.named(graph.descendants(graph.mask(acted | names(sides)))))
    loose = {s.name for part in about for s in free(part) if not s.value}
    declared = affected.intersection(values) - loose
    try:
        worlds = _worlds(premises, [v.world for v in (*sides, *variables)], data)
        own = [v for v in variables if v.name in declared]
        near = [v for v in own if v.name in acted | names(sides)]
        nodes = sorted(declared & (acted | names([*sides, *own])))
        every = [Symbol(n, world=w) for n in nodes for w in worlds if n not in names(w)]
        tried = []
        for wanted in (near, own, own + [reduced(graph, variable) for variable in every]):
            ordered = sorted(wanted, key=lambda v: (graph.index[v.name], not v.world, v))
            partition = Partition(premises, sides, ordered)
            if partition.splits and partition.splits not in tried:
                tried.append(partition.splits)
                yield Rewriter(Combiner(partition, worlds, usable), affected)
    except PastLimit:
        return


def _worlds(premises: Premises, seen: Iterable[World], data: Sequence[Term]) -> list[World]:
    """The factual world, those `seen` or experimented in, and the same at other values."""
    found: dict[World, None] = {(): None}
    for world in dict.fromkeys([*seen, *(world_of(term.do) for term in data)]):
        if not has_worlds(world) and names(world) <= set(premises.values):
            settings = points([Symbol(setting.name) for setting in world], premises.values)
            found |= dict.fromkeys(world_of(point.values()) for point in settings)
        elif all(setting.value or setting.world for setting in world):
            found[world] = None
    if len(found) > MOST_WORLDS:
        raise PastLimit("MOST_WORLDS")
    return list(found)


class Rewriter:
    """`lemmas` collects the sums of pieces that its trails substitute.

    A condition on a node that is not `affected` by any setting stays a condition throughout.
    """

    def __init__(self, combiner: Combiner, affected: set[str]) -> None:
        self.combiner, self.partition, self.affected = combiner, combiner.partition, affected
        self.premises = combiner.partition.premises
        self.lemmas: dict[Term, Lemma] = {}
        self._factor = True

    def trail(self, expression: Expression, factor: bool = True) -> Trail | None:
        """With `factor`, the chance of an assignment that a condition implies is cancelled."""
        self._factor = factor
        trail = Trail(expression).in_atoms(self._prepared)
        try:
            return trail.follow(self._rewritten(trail.end)).without_loops()
        except (NoCombination, PastLimit):
            return None

    def _prepared(self, atom: Expression) -> Trail | None:
        """A term in subscripts, with a mean of a split variable written out."""
        if not isinstance(atom, Term):
            return None
        trail = Trail(atom).rewrite("subscripts", atom.in_worlds()) if atom.do else Trail(atom)
        term = trail.follow(instruments.unconditioned(self.premises, atom.in_worlds())).end
        assert isinstance(term, Term)
        labels = self.premises.values.get(term.mean.name, ()) if term.mean else ()
        numeric = all(Symbol("", 0, label).is_number for label in labels)
        if term.mean and term.mean.name in self.combiner.nodes and numeric:
            total = trail.follow(mean_as_sum(term, free(term))).end
            assert isinstance(total, Sum)
            trail.rewrite("cases", addition(summands(total, self.premises.values)))
        return trail

    def _rewritten(self, expression: Expression) -> Trail:
        trail = _multiplied_out(expression)
        if (combination := _combination(trail.end)) is None:
            return trail.in_children(self._rewritten)
        groups: dict[Symbols, Combination] = {}
        for term, amount in combination.items():
            groups.setdefault(term.given, {})[term] = amount
        ratios = [self._ratio(given, group) for given, group in groups.items()]
        trail.regroup(addition((1, ratio.start) for ratio in ratios))
        if len(ratios) == 1:
            return trail.follow(ratios[0])
        waiting = iter(ratios)
        return trail.in_children(lambda _: next(waiting))

    def _ratio(self, given: Symbols, group: Combination) -> Trail:
        """Rewrite terms that have the same condition."""
        context = frozenset([e for e in given if not e.world and e.name not in self.affected])
        trail = Trail(_expression(group))
        if given == context:
            return trail.follow(self._recombined(group))
        below = Term(given - context, NONE, context)
        joints = ((Term(t.outcome | below.outcome, NONE, context), n) for t, n in group.items())
        above = collected(joints)
        trail.rewrite("algebra", product([_expression(above)], [below]))
        if self._factor and (z := instruments.implied(self.premises, below.outcome)):
            ways = {term: instruments.factored(self.premises, term, z) for term in (*above, below)}
            rests = {term: terms(way.end)[0] for term, way in ways.items() if way}
            if len(rests) == len(ways):
                above, below = collected((rests[t], n) for t, n in above.items()), rests[below]
                trail.in_atoms(lambda term: ways.get(term) if isinstance(term, Term) else None)
                trail.rewrite("algebra", product([_expression(above)], [below]))
        if not self.partition.pieces(below):
            raise NoCombination
        return trail.swap(self._recombined(above)).swap(self._recombined({below: 1}), -1)

    def _recombined(self, combination: Combination) -> Trail:
        """To the shortest combination with the same pieces."""
        trail = Trail(_expression(combination))
        if (shortest := self.combiner.shortest(combination)) is None:
            raise NoCombination
        fixed = {t: n for t, n in combination.items() if shortest.get(t) == n or not t.outcome}
        old = {term: n for term, n in combination.items() if term not in fixed}
        new = {term: shortest.get(term, 0) - fixed.get(term, 0) for term in (*shortest, *fixed)}
        new = {term: n for term, n in new.items() if n}
        if old or new:
            trail.regroup(_expression(old, fixed))
            for hop in self._substitutions(old, fixed):
                trail.add(hop)
            line, back = _expression(new, fixed), []
            for hop in self._substitutions(new, fixed):
                back.append(Hop(SUBSTITUTE, hop.after, hop.before, line))
                line = hop.line
            trail.regroup(line)
            for hop in reversed(back):
                trail.add(hop)
        return trail.regroup(_expression(shortest))

    def _substitutions(self, combination: Combination, fixed: Combination) -> Iterator[Hop]:
        """Put the sum of its pieces in place of each term in turn."""
        shown = {term: written(term) for term in combination}
        for term in combination:
            if self.partition.pieces(term) != [term]:
                if term not in self.lemmas:
                    self.lemmas[term] = self.partition.trail(term).lemma()
                shown[term] = self.lemmas[term].right
                line = _sum([(n, shown[t]) for t, n in combination.items()], fixed)
                yield Hop(SUBSTITUTE, written(term), shown[term], line)


def _multiplied_out(expression: Expression) -> Trail:
    """From (P(a | c) - P(b | c)) P(c) to P(a, c) - P(b, c). Anything else stays as it is."""
    trail, whole = Trail(expression), parts(expression)
    if len(whole.factors) != 2 or whole.divisors:
        return trail
    for share, rest in (whole.factors, reversed(whole.factors)):
        inner = _combination(rest)
        if isinstance(share, Term) and inner and {t.given for t in inner} == {share.symbols}:
            trail.regroup(_sum([(n, product([term, share])) for term, n in inner.items()], {}))
            for term in inner:
                joint = share._replace(outcome=term.outcome | share.outcome)
                trail.replace("chain rule", product([term, share]), joint)
            break
    return trail


def _expression(combination: Combination, more: Combination | None = None) -> Expression:
    return _sum([(amount, written(term)) for term, amount in combination.items()], more or {})


def _sum(scaled: Sequence[tuple[Exact, Expression]], more: Combination) -> Expression:
    every = [*scaled, *((amount, written(term)) for term, amount in more.items())]
    return addition(
        (1 if amount > 0 else -1, product([number(*abs(amount).as_integer_ratio()), part]))
        for amount, part in every
    )


def _combination(expression: Expression) -> Combination | None:
    """The expression as a sum of numbers times terms, if it is one."""
    if isinstance(expression, Term):
        return {expression: 1}
    if isinstance(expression, Addition):
        found: list[tuple[Term, Exact]] = []
        for sign, summand in expression.summands:
            if (inner := _combination(summand)) is None:
                return None
            found += [(term, sign * amount) for term, amount in inner.items()]
        return collected(found)
    whole, scale = parts(expression), Fraction(1)
    others = [factor for factor in whole.factors if not _is_number(factor)]
    if len(others) > 1 or others == [expression] or not all(map(_is_number, whole.divisors)):
        return None
    for factor in filter(_is_number, whole.factors):
        scale *= constant(factor)
    if not all(map(constant, whole.divisors)):
        return None
    for divisor in whole.divisors:
        scale /= constant(divisor)
    inner = _combination(others[0]) if others else {_ONE: 1}
    return inner and {term: scale * amount for term, amount in inner.items() if scale}


def _is_number(expression: Expression) -> bool:
    return isinstance(expression, Number) or (
        isinstance(expression, Value) and expression.symbol.is_number
    )
