"""When two products of terms are equal, and by which steps. Sums among them are opaque.

Split each term by the chain rule, in the causal order, and reduce each piece P(v | earlier ones).
A reduced piece is the ratio of the c-factor of v to that of its district without v (Tian and
Shpitser 2009, Lemma 2, in a latent projection), so no two are equal and none is a product of
others: the pieces with their powers are a normal form.
"""

from __future__ import annotations

from collections.abc import Container, Hashable, Iterable, Iterator, Sequence

from docalc_rules.algebra import algebra
from docalc_rules.expressions import ONE, Expression, Term, parts, product
from docalc_rules.rewriting import canonical, unordered
from docalc_rules.symbols import NONE, Symbols
from docalc_search.algebra import apart, raised, signed
from docalc_search.equations.links import Terms, well_formed
from docalc_search.equations.trails import Trail

Powers = dict[Term, int]
Conditioning = tuple[Symbols, Symbols]  # Actions and observations.


class Products(Terms):
    def pieces(self, term: Term) -> list[tuple[Term, int]]:
        """P(y, w) / P(w) as one-variable conditionals in causal order, with their powers.

        A term across worlds stays whole. So does a mean whose variable is not the last, as the
        later pieces would have it as a condition.
        """
        if not well_formed(term):
            return [(term, 1)]
        index = self.graph.index
        first = min(index[s.name] for s in term.outcome)
        later = [s for s in term.outcome | term.given if index[s.name] >= first]
        later.sort(key=lambda s: index[s.name])
        self.spend(len(later))
        if len(later) == 1 or term.mean not in (None, later[-1]):
            return [(term, 1)]
        found = []
        for symbols, power in ((later, 1), ([s for s in later if s in term.given], -1)):
            earlier = term.given.difference(later)
            for symbol in symbols:
                found.append((Term(frozenset([symbol]), term.do, earlier), power))
                earlier |= {symbol}
        return found

    def normal(self, expression: Expression) -> Powers:
        """The normal form of the terms among the factors."""
        return _net(
            (self.reduced(piece), power * sign)
            for term, sign in _terms(expression)
            for piece, power in self.pieces(self.reduced(term))
        )

    def normalised(self, expression: Expression) -> Trail:
        """Steps that put the terms among the factors in normal form, if such are found."""
        pieces = (raised(*entry) for entry in self.normal(expression).items())
        others = (raised(f, sign) for f, sign in signed(expression) if not isinstance(f, Term))
        return self.equate(expression, product([*pieces, *others])) or Trail(expression)

    def equate(self, left: Expression, right: Expression) -> Trail | None:
        """Make equal terms alike, then equal pieces; what is left is algebra."""
        ours, theirs = Trail(left), Trail(right)
        for stage in (self._match_terms, self._reduce_terms, self._match_pieces):
            if algebra(ours.end, theirs.end, self.premises):
                break
            stage(ours, theirs)
        if not algebra(ours.end, theirs.end, self.premises):
            return None
        return ours.regroup(theirs.end).follow(theirs.reversed())

    def _match_terms(self, ours: Trail, theirs: Trail) -> None:
        spelling = self._spelling(_net(_terms(product([theirs.end], [ours.end]))))
        for trail in (ours, theirs):
            for term, sign in _terms(trail.end):
                trail.swap(self.link(term, spelling.get(term, term)), sign)

    def _reduce_terms(self, ours: Trail, theirs: Trail) -> None:
        """Reduce a term before it is split, where that leaves far fewer pieces to rewrite."""
        for trail, rest in zip((ours, theirs), apart(ours.end, theirs.end), strict=True):
            for term, sign in _terms(rest):
                if len(self.pieces(core := self.reduced(term))) + 2 < len(self.pieces(term)):
                    trail.swap(self.link(term, core), sign)

    def _match_pieces(self, ours: Trail, theirs: Trail) -> None:
        rests = apart(ours.end, theirs.end)
        spelling = self._spelling(
            _net(
                (piece, power * sign)
                for term, sign in _terms(product(rests[1:], rests[:1]))
                for piece, power in self.pieces(term)
            )
        )
        for trail, rest in zip((ours, theirs), rests, strict=True):
            for term, sign in _terms(rest):
                pieces = self.pieces(term)
                if changed := [(piece, power) for piece, power in pieces if piece in spelling]:
                    split = Trail(term).regroup(joined(pieces, spelling))
                    for piece, power in changed:
                        split.swap(self.link(piece, spelling[piece]), power)
                    trail.swap(split, sign)

    def _spelling(self, found: Iterable[Term]) -> dict[Term, Term]:
        """For each term that equals an earlier one, the first such."""
        first: dict[Term, Term] = {}
        chosen = {term: first.setdefault(self.reduced(term), term) for term in found}
        return {term: other for term, other in chosen.items() if term != other}

    def align(self, factors: Sequence[Term], goal: Term | None) -> tuple[Trail, Term] | None:
        """Rewrite the terms to P(a | C) P(b | a, C) ... in few steps, and give their joint too.

        `goal` is the term that the caller is heading for, whose C is preferred.
        """
        outcome = NONE.union(*(term.outcome for term in factors))
        ordered = self._in_order(factors, outcome)
        if ordered is None or len(outcome) < sum(len(term.outcome) for term in factors):
            return None
        best: tuple[int, list[Trail], Term] | None = None
        for do, given in dict.fromkeys(self._contexts(ordered, outcome, goal)):
            targets = _chained(ordered, do, given)
            changes = [pair for pair in zip(ordered, targets, strict=True) if pair[0] != pair[1]]
            off_goal = int(goal is not None and (do, given) != (goal.do, goal.given))
            may_be_better = best is None or len(changes) + off_goal < best[0]
            if may_be_better and all(self.equal(*pair) for pair in changes):
                links = [self.link(*pair) for pair in changes]
                steps = sum([link.length for link in links]) + off_goal
                if best is None or steps < best[0]:
                    best = steps, links, Term(outcome, do, given)
        if best is None:
            return None
        _, links, joint = best
        trail = Trail(product(factors))
        for link in links:
            trail.swap(link)
        return trail, joint

    def _in_order(self, factors: Sequence[Term], outcome: Symbols) -> tuple[Term, ...] | None:
        """Each term after those whose outcomes it depends on."""
        index = self.graph.index
        waiting = sorted(
            factors,
            key=lambda term: (
                term.mean is not None,
                len((term.do | term.given) & outcome),
                min([index[symbol.name] for symbol in term.outcome]),
            ),
        )
        ordered = []
        while waiting:
            for term in waiting:
                core = self.reduced(term)
                if outcome.isdisjoint(core.do) and outcome.isdisjoint(core.given):
                    break
            else:
                return None
            waiting.remove(term)
            ordered.append(term)
            outcome -= term.outcome
        return tuple(ordered)

    def _contexts(
        self, ordered: tuple[Term, ...], outcome: Symbols, goal: Term | None
    ) -> Iterator[Conditioning]:
        """Candidates for the C that all the terms are to share."""
        cores = tuple(map(self.reduced, ordered))
        sources = [(goal,)] if goal else []
        for some in dict.fromkeys([*sources, cores, ordered[:1], ordered[-1:], ordered]):
            _, actions, conditions = zip(*some, strict=True)
            given = NONE.union(*conditions) - outcome
            yield NONE.union(*actions) - outcome - given, given

    def cancel(self, expression: Expression) -> Trail:
        """Take out each divisor that equals a factor, or a marginal or conditional of one."""
        trail = Trail(expression)
        for divisor in parts(expression).divisors:
            for factor in parts(trail.end).factors:
                if quotient := self._divide(factor, divisor):
                    trail.swap(quotient)
                    break
        return trail

    def _divide(self, factor: Expression, divisor: Expression) -> Trail | None:
        """Steps from factor / divisor to one term, or to 1."""
        trail = Trail(product([factor], [divisor]))
        if not (isinstance(factor, Term) and isinstance(divisor, Term)):
            alike = type(factor) is type(divisor) and _shape(factor) == _shape(divisor)
            return trail.regroup(ONE) if alike and algebra(trail.end, ONE, self.premises) else None
        z, y = divisor.outcome, factor.outcome - divisor.outcome
        if not z <= factor.outcome or divisor.mean:
            return None
        for do, given in ((factor.do, factor.given), (divisor.do, divisor.given)):
            joint = Term(y | z, do, given)
            for part, left in ((given, given | z), (given | y, given)):
                if self.equal(factor, joint) and self.equal(divisor, Term(z, do, part)):
                    trail.swap(self.link(factor, joint))
                    trail.swap(self.link(divisor, Term(z, do, part)), -1)
                    return trail.regroup(Term(y, do, left) if y else ONE)
        return None

    def collapse(self, expression: Expression, goal: Term | None) -> Trail:
        """Join the factors into one term, and the divisors, where whole terms allow it."""
        trail = Trail(expression)
        for side, sign in zip(parts(expression), (1, -1), strict=True):
            found = [factor for factor in side if isinstance(factor, Term)]
            if len(found) > 1 and (aligned := self.align(found, goal)):
                trail.swap(aligned[0].regroup(aligned[1]), sign)
        return trail.follow(self.cancel(trail.end))


def joined(pieces: Iterable[tuple[Term, int]], alone: Container[Term] = ()) -> Expression:
    """The product of the pieces, joined by the chain rule but for those that must stay `alone`."""
    runs: list[tuple[Term, int]] = []
    growing = False
    for piece, power in pieces:
        if growing and piece not in alone:
            (outcome, do, given), earlier = runs[-1]
            if (earlier, do, given | outcome) == (power, piece.do, piece.given):
                runs[-1] = Term(outcome | piece.outcome, do, given), power
                continue
        runs.append((piece, power))
        growing = piece not in alone
    return product(raised(term, power) for term, power in runs)


def _chained(ordered: Sequence[Term], do: Symbols, given: Symbols) -> list[Term]:
    """The terms' outcomes as the chain rule has them: each also given those before it."""
    found = []
    for term in ordered:
        found.append(Term(term.outcome, do, given))
        given |= term.outcome
    return found


def _terms(expression: Expression) -> list[tuple[Term, int]]:
    return [(factor, sign) for factor, sign in signed(expression) if isinstance(factor, Term)]


def _net(found: Iterable[tuple[Term, int]]) -> Powers:
    """Each term with the total of its powers, unless that is 0."""
    powers: Powers = {}
    for term, power in found:
        powers[term] = powers.get(term, 0) + power
    return {term: power for term, power in powers.items() if power}


def _shape(expression: Expression) -> Hashable:
    return unordered(canonical(expression, {}))
