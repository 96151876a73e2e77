"""Small edits to a formula, each of which would undo a common slip."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from docalc_rules.expressions import (
    Addition,
    Expression,
    Product,
    Sum,
    Term,
    product,
    subexpressions,
    terms,
)
from docalc_rules.rewriting import free, renamed_atom, rewrites
from docalc_rules.symbols import NONE, Symbol, Symbols, fresh, names
from docalc_search.algebra import raised, renamed, signed
from docalc_search.equations.links import well_formed


def edits(formula: Expression, before: Expression) -> Iterator[tuple[str, Expression]]:
    """What each slip is called, and the formula without it. `before` is the line above."""
    editor = _Editor(formula, before)
    seen = {formula}
    kinds: tuple[tuple[str, Callable[[Expression], Iterator[Expression]]], ...] = (
        ("a lost prime, or one too many", editor.other_primes),
        ("a forgotten sum", editor.with_sum),
        ("a forgotten factor", editor.with_factor),
        ("a factor too many", editor.without_factor),
        ("a forgotten divisor", editor.with_divisor),
        ("a forgotten sum", editor.with_second_sum),
        ("a wrong sign", editor.other_signs),
        ("a wrong value", editor.other_values),
        ("a forgotten condition", editor.with_condition),
        ("a condition too many", editor.without_condition),
    )
    for kind, mend in kinds:
        for part in subexpressions(formula):
            for mended in mend(part):
                for whole in rewrites(formula, part, mended):
                    if whole not in seen:
                        seen.add(whole)
                        yield kind, whole


class _Editor:
    """Each method gives the mended forms of one part of the formula."""

    def __init__(self, formula: Expression, before: Expression) -> None:
        self.formula, self.before = formula, before
        self.written = [*terms(formula), *terms(before)]
        everywhere = NONE.union(*map(free, self.written))
        self.symbols = sorted(s for s in everywhere if s.is_constant or not s.value)

    def other_primes(self, part: Expression) -> Iterator[Expression]:
        return self._respelled(part, constants=False)

    def other_values(self, part: Expression) -> Iterator[Expression]:
        return self._respelled(part, constants=True)

    def _respelled(self, part: Expression, constants: bool) -> Iterator[Expression]:
        if isinstance(part, Term):
            own = [symbol for symbol in self.symbols if symbol in free(part)]
            for old in own:
                for new in self.symbols:
                    alike = new.name == old.name and new != old
                    if alike and bool(old.value or new.value) == constants:
                        yield renamed_atom(part, {old: new})

    def with_sum(self, part: Expression) -> Iterator[Expression]:
        """Over what the line above does not have."""
        if new := frozenset(s for s in free(self.formula) - free(self.before) if not s.value):
            if new <= free(part):
                yield Sum(new, part)
            yield from (Sum(frozenset([s]), part) for s in sorted(new & free(part)))

    def with_second_sum(self, part: Expression) -> Iterator[Expression]:
        """Over a second value of a variable, in all the factors or all but one."""
        factors = signed(part)
        for symbol in sorted(s for s in free(part) if not s.value) if len(factors) > 1 else ():
            second = fresh(symbol.name, self.symbols)
            for outside in range(len(factors) + 1):
                front = product(raised(*entry) for entry in factors[outside : outside + 1])
                rest = product(raised(*e) for at, e in enumerate(factors) if at != outside)
                if symbol in free(rest):
                    total = Sum(frozenset([second]), renamed(rest, {symbol: second}))
                    yield product([front, total])

    def with_factor(self, part: Expression) -> Iterator[Expression]:
        """A term of the line above, or the weight of what a sum runs over."""
        if isinstance(part, Sum):
            singly = (frozenset([symbol]) for symbol in sorted(part.bound))
            for z in dict.fromkeys([part.bound, *singly]):
                for factor in (*self._dropped(), *self._chances(z)):
                    yield Sum(part.bound, product([part.body, factor]))
        if part is self.formula:
            yield from (product([part, factor]) for factor in self._likely())

    def with_divisor(self, part: Expression) -> Iterator[Expression]:
        if part is self.formula or isinstance(part, Term):
            yield from (product([part], [d]) for d in self._likely() if d.mean is None)

    def _dropped(self) -> list[Term]:
        return [term for term in terms(self.before) if term not in terms(self.formula)]

    def _likely(self) -> Iterator[Term]:
        yield from self._dropped()
        for symbol in self.symbols:
            if symbol in free(self.formula):
                yield from self._chances(frozenset([symbol]))

    def _chances(self, z: Symbols) -> list[Term]:
        """P(z) under no conditions, and under those of each term that is written."""
        found = [Term(z), *(Term(z, t.do - z, t.given - z) for t in self.written)]
        return [term for term in dict.fromkeys(found) if well_formed(term)]

    def without_factor(self, part: Expression) -> Iterator[Expression]:
        if isinstance(part, Product):
            factors = signed(part)
            for gone in range(len(factors)):
                yield product(raised(*entry) for at, entry in enumerate(factors) if at != gone)

    def other_signs(self, part: Expression) -> Iterator[Expression]:
        if isinstance(part, Addition):
            for place, (sign, summand) in enumerate(summands := part.summands):
                yield Addition((*summands[:place], (-sign, summand), *summands[place + 1 :]))
            yield Addition(tuple((-sign, summand) for sign, summand in summands))

    def with_condition(self, part: Expression) -> Iterator[Expression]:
        for symbol in self._unused(part):
            assert isinstance(part, Term)
            yield part._replace(given=part.given | {symbol})
            if well_formed(part) and any(symbol in term.do for term in self.written):
                yield part._replace(do=part.do | {symbol})

    def _unused(self, part: Expression) -> list[Symbol]:
        if not isinstance(part, Term):
            return []
        return [symbol for symbol in self.symbols if symbol.name not in names(part.symbols)]

    def without_condition(self, part: Expression) -> Iterator[Expression]:
        if isinstance(part, Term):
            for symbol in sorted(part.do | part.given):
                yield Term(part.outcome, part.do - {symbol}, part.given - {symbol})
