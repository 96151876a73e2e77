"""Fold a formula from the inside out, until it is a product of terms and of sums that must stay.

A sum over z goes when the factors that depend on z are those of one joint distribution.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator

from docalc.verification.products import Products, joined
from docalc.verification.terms import well_formed
from docalc.verification.trails import Trail, apart, raised, renamed, signed
from docalc_rules.expressions import (
    NONE,
    ONE,
    Expression,
    Sum,
    Symbol,
    Symbols,
    Term,
    canonical,
    free,
    names,
    parts,
    product,
    subexpressions,
    terms,
    unordered,
)
from docalc_rules.probability import total_probability

LEMMA_STEPS = 4  # A shorter chain is easier to read again than to look up.


class Folder:
    """Folds the parts of `sides`. A sum that they repeat becomes one of `lemmas`."""

    def __init__(self, products: Products, sides: Iterable[Expression]) -> None:
        self.products = products
        self.lemmas: dict[Hashable, Trail] = {}
        self._folded: dict[tuple[Expression, Term | None], Trail] = {}
        self._uses: Counter[Hashable] = Counter()
        waiting = list(sides)
        while waiting:
            for factor, _ in signed(waiting.pop()):
                if isinstance(factor, Sum):
                    self._uses[key := _pattern(factor)] += 1
                    waiting += [factor.body] * (self._uses[key] == 1)

    def fold(self, expression: Expression, goal: Term | None = None) -> Trail:
        """`goal` is the term that the whole should come to. The trail is shared."""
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
        needed, wanted = [], _substituted(trail)
        for key, lemma in reversed(self.lemmas.items()):
            if key in wanted:
                needed.append(lemma)
                wanted |= _substituted(lemma)
        return needed[::-1]

    def _fold_sum(self, total: Sum, goal: Term | None) -> Trail:
        key = _pattern(total)
        if key not in self.lemmas:
            body = self.fold(total.body)
            trail = Trail(total).under(total, body)
            trail.follow(self._eliminate(Sum(total.bound, body.end), goal))
            has_sums = any(isinstance(factor, Sum) for factor, _ in signed(trail.end))
            if self._uses[key] < 2 or trail.length < LEMMA_STEPS or has_sums or goal:
                return trail
            self.lemmas[key] = trail
        lemma = self.lemmas[key]
        here = {symbol.name: symbol for symbol in free(total) - free(lemma.start)}
        renaming = {symbol: here[symbol.name] for symbol in free(lemma.start) - free(total)}
        return Trail(total).rewrite("substitute", renamed(lemma.end, renaming))

    def _eliminate(self, total: Sum, goal: Term | None = None) -> Trail:
        trail = Trail(total)
        while True:
            total = _absorb(trail, total)
            inner = self._next_sum(total, goal)
            if inner is None:
                return trail.follow(self._settle(total))
            rest = _isolate(trail, total, inner)
            if rest is None:
                return trail.follow(self.products.cancel(trail.end))
            tidied = self.products.cancel(rest.body)
            trail.under(rest, tidied)
            total = Sum(rest.bound, tidied.end)

    def _next_sum(self, total: Sum, goal: Term | None) -> Trail | None:
        """A sum over some of the symbols, of the factors that mention them, and its value."""
        factors = [(factor, sign, free(factor)) for factor, sign in signed(total.body)]
        for z in self._choices(total.bound, [symbols for *_, symbols in factors]):
            self.products.spend(len(factors))
            group = product(raised(f, sign) for f, sign, seen in factors if not z.isdisjoint(seen))
            above, below = parts(group)
            found = [factor for factor in above + below if isinstance(factor, Term)]
            if not found or len(found) < len(above + below):
                continue
            inner = Sum(z, group)
            by_terms = None if below else self._by_terms(inner, found, goal)
            if trail := by_terms or self._by_pieces(inner, found):
                return trail
        return None

    def _choices(self, bound: Symbols, mentions: list[Symbols]) -> Iterator[Symbols]:
        """All symbols at once; then second values of a variable, and those in few factors."""
        yield bound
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

    def _by_terms(self, total: Sum, factors: list[Term], goal: Term | None) -> Trail | None:
        """As a textbook would: give the terms one context, then use total probability."""
        if not total.bound <= NONE.union(*(term.outcome for term in factors)):
            return None
        if (aligned := self.products.align(factors, goal)) is None:
            return None
        body, joint = aligned
        margin = _marginal(joint, total.bound)
        if total_probability(margin, Sum(total.bound, body.end)):
            return Trail(total).under(total, body).rewrite("total probability", margin)
        return Trail(total).under(total, body.regroup(joint)).rewrite("marginalisation", margin)

    def _by_pieces(self, total: Sum, factors: list[Term]) -> Trail | None:
        """In the normal form: the pieces with z tell which joint they must be part of."""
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
        trail = Trail(total).under(total, body)
        inner = Trail(Sum(z, joint)).rewrite("marginalisation", _marginal(joint, z))
        _isolate(trail, Sum(z, body.end), inner)
        return trail

    def _settle(self, total: Sum) -> Trail:
        """Give a sum that stays its normal form: reduced pieces, each sum as narrow as can be."""
        sums = (raised(f, sign) for f, sign in signed(total.body) if isinstance(f, Sum))
        normal = (raised(*entry) for entry in self.products.normal(total.body).items())
        body = self.products.equate(total.body, product([*normal, *sums])) or Trail(total.body)
        trail = Trail(total).under(total, body)
        rest: Sum | None = Sum(total.bound, body.end)
        while rest is not None:
            inner = _connected(rest)
            divisors = (free(d) for d in parts(inner.body).divisors if isinstance(d, Sum))
            outer = inner.bound & NONE.union(*divisors)
            value = self._in_turn(inner, outer) if NONE < outer < inner.bound else Trail(inner)
            rest = _isolate(trail, rest, value)
        return trail.follow(self.products.cancel(trail.end))

    def _in_turn(self, total: Sum, outer: Symbols) -> Trail:
        """Sum first over what no dividing sum depends on, as the two may then cancel."""
        first = self._eliminate(Sum(total.bound - outer, total.body))
        if len(parts(first.end).divisors) >= len(parts(total.body).divisors):
            return Trail(total)
        nested = Sum(outer, first.start)
        trail = Trail(total).rewrite("iterated sum", nested).under(nested, first)
        return trail.follow(self._eliminate(Sum(outer, first.end)))


def _marginal(joint: Term, z: Symbols) -> Expression:
    return Term(joint.outcome - z, joint.do, joint.given) if joint.outcome - z else ONE


def _isolate(trail: Trail, total: Sum, inner: Trail) -> Sum | None:
    """Add Σy,z A B = Σy A Σz B, then `inner` on Σz B. Return the sum over y, if one is left."""
    assert isinstance(inner.start, Sum)
    z, group = inner.start
    local = Trail(Sum(z, total.body))
    if (rest := apart(total.body, group)[0]) != ONE:
        local.rewrite("distributivity", product([rest, inner.start]))
    local.swap(inner)
    if z == total.bound:
        trail.follow(local)
        return None
    nested = Sum(total.bound - z, local.start)
    trail.rewrite("iterated sum", nested).under(nested, local)
    return Sum(nested.bound, local.end)


def _absorb(trail: Trail, total: Sum) -> Sum:
    """Add Σy A Σz B = Σy,z A B for each inner sum that depends on y: the order is then free."""
    for inner in parts(total.body).factors:
        if not isinstance(inner, Sum) or total.bound.isdisjoint(free(inner)):
            continue
        rest, _ = apart(total.body, inner)
        body = Trail(total.body)
        if clashing := names(inner.bound & (total.bound | free(rest))):
            shift = 1 + max(s.primes for s in _spelled(total) if s.name in clashing)
            fresh = {
                s: Symbol(s.name, s.primes + shift * (s.name in clashing)) for s in inner.bound
            }
            old, inner = inner, Sum(frozenset(fresh.values()), renamed(inner.body, fresh))
            body.swap(Trail(old).rewrite("algebra", inner))
        merged = product([rest, inner.body])
        if rest != ONE:
            body.rewrite("distributivity", Sum(inner.bound, merged))
        trail.under(total, body)
        total = Sum(total.bound | inner.bound, merged)
        trail.rewrite("iterated sum", total)
    return total


def _spelled(expression: Expression) -> Symbols:
    bound = (part.bound for part in subexpressions(expression) if isinstance(part, Sum))
    return NONE.union(*bound, *(term.symbols for term in terms(expression)))


def _connected(total: Sum) -> Sum:
    """The least part of the sum, from its first symbol, that shares no bound symbol with the rest."""
    z, factors = frozenset([min(total.bound)]), signed(total.body)
    while True:
        group = product(raised(f, sign) for f, sign in factors if not z.isdisjoint(free(f)))
        if (reached := free(group) & total.bound) <= z:
            return Sum(z, group)
        z = reached


def _pattern(total: Sum) -> Hashable:
    """A key on which sums agree that are one sum at other values of its free variables."""
    symbols = free(total)
    counts = Counter(symbol.name for symbol in symbols)
    plain = {s: Symbol(s.name) for s in symbols if counts[s.name] == 1 and not s.value}
    return unordered(canonical(total, plain))


def _substituted(trail: Trail) -> set[Hashable]:
    sides = (side for move in trail.moves if move.rule == "substitute" for side in move[1:3])
    return {_pattern(side) for side in sides if isinstance(side, Sum)}
