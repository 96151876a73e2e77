"""Chains of equalities that can be joined, nested and reversed, and then made into lemmas."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from docalc_rules.algebra import algebra
from docalc_rules.checker import Lemma, Step
from docalc_rules.expressions import (
    ONE,
    Addition,
    Expression,
    Number,
    Product,
    Sum,
    Term,
    children,
    parts,
    product,
    subexpressions,
)
from docalc_rules.probability import LAWS
from docalc_rules.rewriting import rewrites, same, unordered
from docalc_search.algebra import apart, raised, signed

Summands = list[tuple[int, Expression]]  # Each with its sign.

_HOLE = Number(-1)  # Marks a place in an expression. No well-formed one holds it.
_NAMED_LAWS = [(name, law) for name, law in LAWS.items() if name != "algebra"]


class Hop(NamedTuple):
    """A step that says where it applies by the whole `line` after it, and not by a count."""

    rule: str
    before: Expression
    after: Expression
    line: Expression


class Trail:
    """Hops from `start` to `end`. Methods that add hops return the trail itself.

    Nothing is checked here: give `lemma()` to the kernel.
    """

    __slots__ = ("end", "hops", "start")

    def __init__(self, start: Expression) -> None:
        self.start = self.end = start
        self.hops: list[Hop] = []

    @property
    def length(self) -> int:
        return len(self.hops)

    def copy(self) -> Trail:
        return Trail(self.start).follow(self)

    def add(self, hop: Hop) -> Trail:
        self.hops.append(hop)
        self.end = hop.line
        return self

    def rewrite(self, rule: str, after: Expression) -> Trail:
        """Rewrite the whole of `end`."""
        return self.add(Hop(rule, self.end, after, after))

    def replace(self, rule: str, before: Expression, after: Expression, at: int = 0) -> Trail:
        """Rewrite a part of `end`: its occurrence number `at`, as in a kernel step."""
        return self.inside(Trail(before).rewrite(rule, after), at)

    def regroup(self, after: Expression) -> Trail:
        """Go to an expression that `algebra` makes equal to `end`, by a named law if one fits."""
        if same(self.end, after):
            return self
        *_, (old, new) = differences(self.end, after)
        if (law := law_of(old, new)) is None and _may_hold_zero(self.end) and not algebra(old, new):
            return self.rewrite("algebra", after)  # Beside a factor 0, the rest need not be equal.
        return self.add(Hop(law or "algebra", old, new, after))

    def follow(
        self, other: Trail | None, within: Callable[[Expression], Expression] | None = None
    ) -> Trail:
        """Append any `other`, which starts at `end` once it is put `within` its surroundings."""
        if other and other.hops:
            if within is None:
                self.hops += other.hops
            else:
                self.hops += [Hop(h.rule, h.before, h.after, within(h.line)) for h in other.hops]
            self.end = self.hops[-1].line
        return self

    def in_body(self, other: Trail) -> Trail:
        """Append `other`, which starts at the body of the sum `end`."""
        assert isinstance(self.end, Sum)
        return self.follow(other, partial(Sum, self.end.bound))

    def swap(self, other: Trail | None, power: int = 1) -> Trail:
        """Append any `other`, which starts at some factors of `end`, or with power -1 divisors."""
        if not (other and other.hops):
            return self
        if power == 1 and other.start == self.end:
            return self.follow(other)
        rest, _ = apart(self.end, raised(other.start, power))
        if power == 1:
            return self.follow(other, lambda part: product((rest, part)))
        return self.follow(other, lambda part: product((rest,), (part,)))

    def inside(self, other: Trail, at: int = 0) -> Trail:
        """Append `other`, which starts at any part of `end`: its occurrence number `at`."""
        if not other.hops:
            return self
        around = list(rewrites(self.end, other.start, _HOLE))[at]
        return self.follow(other, lambda part: next(rewrites(around, _HOLE, part)))

    def in_children(self, change: Callable[[Expression], Trail | None]) -> Trail:
        """Append the trail that `change` gives for each factor, summand or body of `end`."""
        whole = self.end
        if isinstance(whole, Product):
            for factor, power in signed(whole):
                self.swap(change(factor), power)
        elif isinstance(whole, Addition):
            self.in_summands([change(summand) for summand in children(whole)])
        elif isinstance(whole, Sum) and (found := change(whole.body)):
            self.in_body(found)
        return self

    def in_summands(self, others: Iterable[Trail | None]) -> Trail:
        """Append `others`, which start at the summands of the addition `end`, in order."""
        for place, other in enumerate(others):
            self.follow(other, partial(_with_summand, self.end, place))
        return self

    def in_parts(self, change: Callable[[Expression], Trail | None]) -> Trail:
        """Append the trail that `change` gives for every part of `end`, the innermost first."""
        self.in_children(lambda child: Trail(child).in_parts(change))
        return self.follow(change(self.end))

    def in_atoms(self, change: Callable[[Expression], Trail | None]) -> Trail:
        """Append the trail that `change` gives for each term or other atom, at any depth."""
        return self.in_parts(lambda part: None if children(part) else change(part))

    def reversed(self) -> Trail:
        back = Trail(self.end)
        lines = [self.start, *(hop.line for hop in self.hops)]
        for hop, line in zip(self.hops[::-1], lines[-2::-1], strict=True):
            back.add(Hop(hop.rule, hop.after, hop.before, line))
        return back

    def without_loops(self) -> Trail:
        """The same trail without the hops that lead back to a line already reached."""
        earlier = set()
        for hop in self.hops:
            if hop.after in earlier:
                break
            earlier.add(hop.before)
        else:  # Nothing that was rewritten comes back.
            return self
        keys = [unordered(line) for line in (self.start, *(hop.line for hop in self.hops))]
        last = {key: place for place, key in enumerate(keys)}
        short, place = Trail(self.start), last[keys[0]]
        while place < len(self.hops):
            short.add(self.hops[place])
            place = last[keys[place + 1]]
        return short

    def lemma(self, right: Expression | None = None) -> Lemma:
        """The kernel's form. `right` is `end` with its factors in the order wanted."""
        line, steps, waiting = self.start, [], self.hops[::-1]
        while waiting:
            hop = waiting.pop()
            for at, result in enumerate(rewrites(line, hop.before, hop.after)):
                if same(result, hop.line):
                    steps.append(Step(hop.rule, hop.before, hop.after, at))
                    line = result
                    break
            else:
                waiting += reversed(_detour(line, hop))
        return Lemma(self.start, tuple(steps), line if right is None else right)


def trail_of(lemma: Lemma) -> Trail:
    """A kernel lemma as a trail, to be reversed or put inside a larger expression."""
    trail = Trail(lemma.left)
    for step, line in zip(lemma.steps, lemma.lines(), strict=True):
        trail.add(Hop(step.rule, step.before, step.after, line))
    return trail


def _may_hold_zero(expression: Expression) -> bool:
    """Has it a number, an indicator or a difference, any of which may make a factor 0?"""
    return not all(type(part) in (Term, Sum, Product) for part in subexpressions(expression))


def _with_summand(whole: Expression, place: int, summand: Expression) -> Expression:
    assert isinstance(whole, Addition)
    summands = list(whole.summands)
    summands[place] = summands[place][0], summand
    return Addition(tuple(summands))


def _detour(line: Expression, hop: Hop) -> list[Hop]:
    """Hops in place of one that turns a factor 1 into `after`, where the line has no 1 written.

    Multiply and divide by `after`, and then turn one of the two into 1.
    """
    *outer, _ = differences(line, hop.line)
    old, new = outer[-1] if outer else (line, hop.line)
    if hop.rule == "algebra" and not same(old, hop.before):
        return [Hop("algebra", old, new, hop.line)]
    padded = product((old, hop.after), (hop.after,))
    for middle in rewrites(line, old, padded):
        for result in rewrites(middle, hop.after, hop.before):
            if same(result, hop.line):
                back = Hop(hop.rule, hop.after, hop.before, result)
                return [Hop("algebra", old, padded, middle), back]
    raise AssertionError(f"{hop.before} does not occur in {line}")


def law_of(one: Expression, other: Expression) -> str | None:
    """The first law of probability, short of `algebra`, that makes the two equal."""
    for name, law in _NAMED_LAWS:
        if law(one, other) or law(other, one):
            return name
    return None


def differences(one: Expression, other: Expression) -> Iterator[tuple[Expression, Expression]]:
    """The two expressions, then ever smaller pairs of parts that hold all that differs."""
    while True:
        yield one, other
        if isinstance(one, Sum) and isinstance(other, Sum) and one.bound == other.bound:
            one, other = one.body, other.body
        elif isinstance(one, Product) or isinstance(other, Product):
            old, new = apart(one, other)
            if not parts(old).factors and not parts(new).factors and (old, new) != (ONE, ONE):
                old, new = raised(old, -1), raised(new, -1)
            elif len(signed(old)) == len(signed(one)):
                return
            one, other = old, new
        elif changed := _changed_summand(one, other):
            one, other = changed
        else:
            return


def _changed_summand(one: Expression, other: Expression) -> tuple[Expression, Expression] | None:
    """The summand before and after, if two additions differ in just one."""
    if not (isinstance(one, Addition) and isinstance(other, Addition)):
        return None
    gone, new = unshared_summands(one.summands, other.summands)
    if len(gone) == len(new) == 1 and gone[0][0] == new[0][0]:
        return gone[0][1], new[0][1]
    return None


def unshared_summands(
    ours: Iterable[tuple[int, Expression]], theirs: Iterable[tuple[int, Expression]]
) -> tuple[Summands, Summands]:
    """The two lists without the summands that they share."""
    kept, rest = [], list(theirs)
    for sign, summand in ours:
        if alike := [entry for entry in rest if entry[0] == sign and same(summand, entry[1])]:
            rest.remove(alike[0])
        else:
            kept.append((sign, summand))
    return kept, rest
