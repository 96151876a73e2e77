"""Fold a formula: carry out its sums from the inside out, as far as they can be carried out.

A sum over z can be, if the factors that depend on z make up one joint distribution. What is left is
a product of terms and of the other sums.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator

from docalc_rules.algebra import algebra
from docalc_rules.expressions import (
    ONE,
    Expression,
    Sum,
    Term,
    children,
    parts,
    product,
    subexpressions,
)
from docalc_rules.probability import marginalisation, total_probability
from docalc_rules.rewriting import canonical, free, unordered
from docalc_rules.symbols import NONE, Symbol, Symbols, names
from docalc_search.algebra import raised, renamed, signed
from docalc_search.equations.links import well_formed
from docalc_search.equations.products import Products, joined
from docalc_search.equations.scopes import absorb, connected, in_order, isolate, unused_primes
from docalc_search.equations.trails import Trail

LEMMA_STEPS = 4  # A shorter chain is easier to read again than to look up.


class Stuck(Exception):
    """A hasty folder has met a sum that it cannot carry out at once."""


class Folder:
    """Folds the parts of `sides`. A sum that they repeat is folded once, as one of `lemmas`.

    If `hasty`, it gives up at a sum that it cannot carry out at once, as most false claims have.
    """

    def __init__(
        self, products: Products, sides: Iterable[Expression], hasty: bool = False
    ) -> None:
        self.products, self.hasty = products, hasty
        self.lemmas: dict[Hashable, Trail] = {}
        self._folded: dict[tuple[Expression, Term | None], Trail] = {}
        self._turning: set[Hashable] = set()
        self._repeated = _repeated(sides)

    def fold(self, expression: Expression, goal: Term | None = None) -> Trail:
        """Steps to the folded expression, which the caller hopes to be the term `goal`.

        The trail is shared: do not add to it.
        """
        if (expression, goal) not in self._folded:
            if isinstance(expression, Sum):
                trail = self._fold_sum(expression, goal)
            else:
                trail = Trail(expression)
                for factor, sign in signed(expression):
                    if isinstance(factor, Sum):
                        trail.swap(self.fold(factor), sign)
                trail.follow(self.products.cancel(trail.end))
            self._folded[expression, goal] = trail
        return self._folded[expression, goal]

    def lemmas_of(self, trail: Trail) -> list[Trail]:
        """The lemmas that `trail` needs, each after those that it needs itself."""
        if not self.lemmas:
            return []
        needed, wanted = [], _substituted(trail)
        for key, lemma in reversed(self.lemmas.items()):
            if key in wanted:
                needed.append(lemma)
                wanted |= _substituted(lemma)
        return needed[::-1]

    def _fold_sum(self, total: Sum, goal: Term | None) -> Trail:
        key = _pattern(total) if self._repeated else None
        if key not in self.lemmas:
            body = self.fold(total.body)
            trail = Trail(total).in_body(body)
            trail.follow(self._eliminate(Sum(total.bound, body.end), goal))
            if key not in self._repeated or trail.length < LEMMA_STEPS or goal:
                return trail
            if any(isinstance(factor, Sum) for factor, _ in signed(trail.end)):
                return trail
            self.lemmas[key] = trail
        lemma = self.lemmas[key]
        here = {symbol.name: symbol for symbol in free(total) - free(lemma.start)}
        renaming = {symbol: here[symbol.name] for symbol in free(lemma.start) - free(total)}
        return Trail(total).rewrite("substitute", renamed(lemma.end, renaming))

    def _eliminate(self, total: Sum, goal: Term | None = None) -> Trail:
        """Carry out a sum whose body is folded, some of its symbols at a time."""
        trail = Trail(total)
        while True:
            total = absorb(trail, total)
            inner = self._next_sum(total, goal)
            if inner is None:
                if self.hasty:
                    raise Stuck
                return trail.follow(self._settle(total))
            rest = isolate(trail, total, inner)
            if rest is None:
                return trail.follow(self.products.cancel(trail.end))
            tidied = self.products.cancel(rest.body)
            trail.in_body(tidied)
            total = Sum(rest.bound, tidied.end)

    def _next_sum(self, total: Sum, goal: Term | None) -> Trail | None:
        """Steps that carry out the sum over some symbols, on the factors that mention them."""
        factors = [(factor, sign, free(factor)) for factor, sign in signed(total.body)]
        for z in self._choices(total.bound, [symbols for *_, symbols in factors]):
            self.products.spend(len(factors))
            group = product(raised(f, sign) for f, sign, seen in factors if not z.isdisjoint(seen))
            above, below = parts(group)
            found = [factor for factor in above + below if isinstance(factor, Term)]
            if not found or len(found) < len(above + below):
                continue
            inner = Sum(z, group)
            if not all(map(well_formed, found)):
                if trail := self._across_worlds(inner, found):
                    return trail
                continue
            by_terms = None if below else self._by_terms(inner, found, goal)
            if trail := by_terms or self._by_pieces(inner, found):
                return trail
        return None

    def _choices(self, bound: Symbols, mentions: list[Symbols]) -> Iterator[Symbols]:
        """The sets of symbols to try, all of them first.

        Then comes each symbol, with and without those that occur only where it does. Those of a
        variable that has several symbols go first, and then those that few factors mention.
        """
        yield bound
        if self.hasty:
            return
        index = self.products.graph.index
        values = Counter(symbol.name for symbol in NONE.union(*mentions))
        places = {s: {i for i, seen in enumerate(mentions) if s in seen} for s in bound}
        order = sorted(
            bound, key=lambda s: (values[s.name] < 2, len(places[s]), -index[s.name], s.primes)
        )
        tried = {bound}
        for symbol in order:
            alongside = frozenset(s for s in bound if places[s] and places[s] <= places[symbol])
            for z in (alongside | {symbol}, frozenset([symbol])):
                if z not in tried:
                    tried.add(z)
                    yield z

    def _across_worlds(self, total: Sum, factors: list[Term]) -> Trail | None:
        """Terms in several worlds are summed where the laws of probability alone join them."""
        events = NONE.union(*(term.outcome for term in factors))
        joint = Term(events, NONE, NONE.union(*(term.given for term in factors)) - events)
        margin = _marginal(joint, frozenset([e for e in events if e.stated in total.bound]))
        premises = self.products.premises
        if not marginalisation(margin, Sum(total.bound, joint), premises):
            return None
        if not algebra(total.body, joint, premises):
            return None
        body = Trail(total.body).regroup(joint)
        return Trail(total).in_body(body).rewrite("marginalisation", margin)

    def _by_terms(self, total: Sum, factors: list[Term], goal: Term | None) -> Trail | None:
        """As a textbook would: give the terms one context, then use total probability."""
        if not total.bound <= NONE.union(*(term.outcome for term in factors)):
            return None
        if (aligned := self.products.align(factors, goal)) is None:
            return None
        body, joint = aligned
        margin = _marginal(joint, total.bound)
        if total_probability(margin, Sum(total.bound, body.end)):
            return Trail(total).in_body(body).rewrite("total probability", margin)
        return Trail(total).in_body(body.regroup(joint)).rewrite("marginalisation", margin)

    def _by_pieces(self, total: Sum, factors: list[Term]) -> Trail | None:
        """Write the body as one joint distribution, times pieces that the sum does not touch."""
        products, z, index = self.products, total.bound, self.products.graph.index
        powers = products.normal(total.body)
        needed = [piece for piece in powers if not z.isdisjoint(piece.symbols)]
        seen = NONE.union(*(piece.outcome | piece.given for piece in needed))
        first = min(index[symbol.name] for symbol in z)
        given = frozenset(symbol for symbol in seen if index[symbol.name] < first)
        joint = Term(seen - given, NONE.union(*(piece.do for piece in needed)) - seen, given)
        if not (z <= joint.outcome and well_formed(joint)):
            return None
        powers = products.normal(product([total.body], [joint]))
        if not all(z.isdisjoint(piece.symbols) for piece in powers):
            return None
        written = (piece for term in (joint, *factors) for piece, _ in products.pieces(term))
        spelling = {products.reduced(p): p for p in written if z.isdisjoint(p.symbols)}
        rest = joined((spelling.get(piece, piece), power) for piece, power in powers.items())
        if (body := products.equate(total.body, product([rest, joint]))) is None:
            return None
        trail = Trail(total).in_body(body)
        inner = Trail(Sum(z, joint)).rewrite("marginalisation", _marginal(joint, z))
        isolate(trail, Sum(z, body.end), inner)
        return trail

    def _normalise(self, trail: Trail, total: Sum) -> Sum:
        """Add the steps that put the body of `total`, the trail's end, in normal form."""
        trail.in_body(body := self.products.normalised(total.body))
        return Sum(total.bound, body.end)

    def _settle(self, total: Sum) -> Trail:
        """Put a sum that cannot be carried out in normal form, split into narrow sums."""
        trail = Trail(total)
        rest: Sum | None = self._normalise(trail, total)
        while rest is not None:
            inner = connected(rest)
            divisors = (free(d) for d in parts(inner.body).divisors if isinstance(d, Sum))
            outer = inner.bound & NONE.union(*divisors)
            value = self._in_turn(inner, outer) if NONE < outer < inner.bound else in_order(inner)
            rest = isolate(trail, rest, value)
        return trail.follow(self.products.cancel(trail.end))

    def _in_turn(self, total: Sum, outer: Symbols) -> Trail:
        """Sum first over what no dividing sum depends on, as the two may then cancel."""
        key = _pattern(total)
        if key in self._turning:  # Summing in turn has led back to this sum.
            return Trail(total)
        self._turning.add(key)
        trail, first = Trail(total), self._eliminate(Sum(total.bound - outer, total.body))
        if len(parts(first.end).divisors) < len(parts(total.body).divisors):
            trail.rewrite("iterated sum", Sum(outer, first.start)).in_body(first)
            trail.follow(self._eliminate(Sum(outer, first.end)))
        self._turning.remove(key)
        return trail

    def unfold(self, folded: Expression) -> Trail:
        """Widen each sum that is left, until it runs over all the ancestors of its terms.

        Equal sums may be folded differently, but they agree once they are widened so.
        """
        trail = Trail(folded)
        for factor, sign in signed(folded):
            if isinstance(factor, Sum):
                inner, total = Trail(factor), factor
                while opened := self._reopened(total):
                    body = Trail(total.body).swap(opened)
                    total = absorb(inner.in_body(body), Sum(total.bound, body.end))
                    total = self._normalise(inner, total)
                trail.swap(inner.follow(self._settle(total)), sign)
        return trail

    def _reopened(self, total: Sum) -> Trail | None:
        """The last piece that leaves out some of its ancestors, as a sum over them."""
        graph = self.products.graph
        pieces = [factor for factor in parts(total.body).factors if isinstance(factor, Term)]
        for piece in sorted(pieces, key=lambda term: -graph.mask(names(term.outcome))):
            hidden = self.products.hidden_ancestors(piece)
            if hidden and not total.bound.isdisjoint(piece.symbols):
                z = frozenset(Symbol(name, unused_primes(total, [name])) for name in hidden)
                joint = piece._replace(outcome=piece.outcome | z)
                return Trail(piece).rewrite("marginalisation", Sum(z, joint))
        return None


def _marginal(joint: Term, z: Symbols) -> Expression:
    return Term(joint.outcome - z, joint.do, joint.given) if joint.outcome - z else ONE


def _repeated(sides: Iterable[Expression]) -> set[Hashable]:
    """The patterns of the sums that occur more than once, other than inside one that does."""
    sides = list(sides)
    ranges = [names(p.bound) for side in sides for p in subexpressions(side) if type(p) is Sum]
    if len(set(ranges)) == len(ranges):
        return set()
    seen, repeated = set(), set()
    while sides:
        part = sides.pop()
        if isinstance(part, Sum):
            if (key := _pattern(part)) in seen:
                repeated.add(key)
                continue
            seen.add(key)
        sides += children(part)
    return repeated


def _pattern(total: Sum) -> Hashable:
    """A key on which sums agree that are one sum at other values of its free variables."""
    symbols = free(total)
    counts = Counter(symbol.name for symbol in symbols)
    plain = {s: Symbol(s.name) for s in symbols if counts[s.name] == 1 and not s.value}
    return unordered(canonical(total, plain))


def _substituted(trail: Trail) -> set[Hashable]:
    sides = (side for h in trail.hops if h.rule == "substitute" for side in (h.before, h.after))
    return {_pattern(side) for side in sides if isinstance(side, Sum)}
