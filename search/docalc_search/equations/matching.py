"""Prove an equation as it stands: by one step, else part by part, else by folding both sides."""

from __future__ import annotations

from collections.abc import Hashable, Iterator

from docalc_rules.algebra import algebra
from docalc_rules.checker import Lemma, instance
from docalc_rules.expressions import Addition, Expression, Sum, Term, terms
from docalc_rules.rewriting import free, same
from docalc_rules.symbols import names
from docalc_search.algebra import apart, signed
from docalc_search.equations.links import well_formed
from docalc_search.equations.steps import across_worlds, rule_of
from docalc_search.equations.sums import Folder, Stuck
from docalc_search.equations.trails import Trail, law_of


class Equations:
    """Equations that may be substituted, each known by a number."""

    def __init__(self) -> None:
        self._by_left: dict[Hashable, list[tuple[int, Lemma]]] = {}

    def add(self, number: int, left: Expression, right: Expression) -> None:
        self._by_left.setdefault(_key(left), []).append((number, Lemma(left, (), right)))

    def giving(self, one: Expression, other: Expression) -> Iterator[int]:
        """Those of which `one = other` is an instance, in either direction."""
        if self._by_left:
            for left, right in ((one, other), (other, one)):
                for number, lemma in self._by_left.get(_key(left), ()):
                    as_stated = lemma.left == left and lemma.right == right
                    if as_stated or instance(lemma, left, right) is not None:
                        yield number

    def give(self, one: Expression, other: Expression) -> bool:
        return bool(self._by_left) and next(self.giving(one, other), None) is not None


def _key(expression: Expression) -> Hashable:
    return type(expression).__name__, names(free(expression))


class Matcher:
    """Finds steps between expressions of like shape, or that fold to the same product of terms.

    With `plain`, both sides hold only ordinary probabilities, and the rules for the rest of the
    language are not tried.
    """

    def __init__(self, folder: Folder, known: Equations, plain: bool) -> None:
        self.folder, self.products, self.known, self.plain = folder, folder.products, known, plain
        self.premises = self.products.premises
        self._tried: dict[tuple[Expression, Expression], Trail | None] = {}

    def between(self, left: Expression, right: Expression) -> Trail | None:
        """Steps from `left` to `right`, if any are found. The trail is shared: do not add to it."""
        if (left, right) not in self._tried:
            self._tried[left, right] = self._search(left, right)
        return self._tried[left, right]

    def _search(self, left: Expression, right: Expression) -> Trail | None:
        if same(left, right):
            return Trail(left)
        if self.known.give(left, right):
            return Trail(left).rewrite("substitute", right)
        if isinstance(left, Term) and isinstance(right, Term):
            if link := self._between_terms(left, right):
                return link
        elif isinstance(left, Sum) and isinstance(right, Sum) and left.bound == right.bound:
            if body := self.between(left.body, right.body):
                return Trail(left).in_body(body)
        elif isinstance(left, Addition) and isinstance(right, Addition):
            return self._by_summands(left, right)
        else:
            ours, theirs = apart(left, right)
            if len(signed(ours)) < len(signed(left)):
                rest = self.between(ours, theirs)
                return Trail(left).swap(rest) if rest else None
        if rule := self._rule(left, right):
            return Trail(left).rewrite(rule, right)
        paired = self._by_factors(left, right)
        if paired and paired.length <= len(terms(left)):
            return paired
        try:
            return _shortest(paired, self._meet(left, right))
        except Stuck:
            return paired

    def _between_terms(self, left: Term, right: Term) -> Trail | None:
        if self.products.equal(left, right):
            return self.products.link(left, right)
        if self.plain or (well_formed(left) and well_formed(right)):
            return None
        self.products.spend(len(self.products.graph.names))
        return across_worlds(self.premises, left, right)

    def _rule(self, left: Expression, right: Expression) -> str | None:
        if not self.plain:
            self.products.spend(len(terms(left)) + len(terms(right)))
            return rule_of(self.premises, left, right)
        if law := law_of(left, right):
            return law
        return "algebra" if _sums(left) == _sums(right) and algebra(left, right) else None

    def _by_summands(self, left: Addition, right: Addition) -> Trail | None:
        """Rewrite each summand to the one in its place on the other side."""
        if [sign for sign, _ in left.summands] != [sign for sign, _ in right.summands]:
            return None
        found = []
        for (_, ours), (_, theirs) in zip(left.summands, right.summands, strict=True):
            if (trail := self.between(ours, theirs)) is None:
                return None
            found.append(trail)
        return Trail(left).in_summands(found)

    def _by_factors(self, left: Expression, right: Expression) -> Trail | None:
        """Rewrite the factors that have an equal on the other side, then prove what is left."""
        trail, ours, waiting = Trail(left), signed(left), signed(right)
        if len(waiting) == len(ours) == 1 and waiting[0][1] == 1:
            return None
        for factor, power in ours:
            for other in [other for other, side in waiting if side == power]:
                if change := self._counterpart(factor, other):
                    trail.swap(change, power)
                    waiting.remove((other, power))
                    break
        rest = self.between(trail.end, right) if trail.hops else None
        return trail.follow(rest) if rest else None

    def _counterpart(self, factor: Expression, other: Expression) -> Trail | None:
        """Steps between two factors, which are tried only if they are of like shape."""
        self.products.spend()
        if self.known.give(factor, other):
            return Trail(factor).rewrite("substitute", other)
        if isinstance(factor, Term) and isinstance(other, Term):
            return self._between_terms(factor, other)
        sums = isinstance(factor, Sum) and isinstance(other, Sum) and factor.bound == other.bound
        additions = isinstance(factor, Addition) and isinstance(other, Addition)
        return self.between(factor, other) if sums or additions else None

    def _meet(self, left: Expression, right: Expression) -> Trail | None:
        """Fold both sides, and join what they come to."""
        products, folder = self.products, self.folder
        ours = folder.fold(left, right if isinstance(right, Term) else None)
        goal = ours.end if isinstance(ours.end, Term) else None
        theirs = folder.fold(right, goal)
        bridge = self._join(ours.end, theirs.end)
        if bridge is None:
            near, far = folder.unfold(ours.end), folder.unfold(theirs.end)
            if near.hops or far.hops:
                bridge = joined_by(near, products.equate(near.end, far.end), far)
        return joined_by(ours, bridge, theirs)

    def _join(self, left: Expression, right: Expression) -> Trail | None:
        """Equate two folded sides as they are, or after making each a single term."""
        products = self.products
        if left == right:
            return Trail(left)
        if products.normal(left) != products.normal(right):
            return None
        near = products.collapse(left, right if isinstance(right, Term) else None)
        far = products.collapse(right, left if isinstance(left, Term) else None)
        collapsed = None
        if near.hops or far.hops:
            collapsed = joined_by(near, products.equate(near.end, far.end), far)
        return _shortest(collapsed, products.equate(left, right))


def joined_by(ours: Trail, bridge: Trail | None, theirs: Trail) -> Trail | None:
    """From the start of `ours` to that of `theirs`, by a bridge between their ends, if any."""
    return bridge and ours.copy().follow(bridge).follow(theirs.reversed())


def _sums(expression: Expression) -> int:
    """The net number of sums among the factors, which algebra on a product cannot change."""
    return sum([power for factor, power in signed(expression) if isinstance(factor, Sum)])


def _shortest(*trails: Trail | None) -> Trail | None:
    return min(filter(None, trails), key=lambda trail: trail.length, default=None)
