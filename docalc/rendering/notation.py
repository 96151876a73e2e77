"""How formulas and side conditions are put together, the same way in every format."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from docalc.language.work import Cut, WrittenIndependence
from docalc.rendering.blocks import Extreme, Inline, Line, NodeSet, Shown
from docalc.rendering.document import STAR, Document, population_of, variables
from docalc.rendering.spelling import Spelling
from docalc_rules import worlds
from docalc_rules.expressions import (
    Addition,
    Expression,
    Indicator,
    Number,
    Policy,
    PolicyEffect,
    Product,
    Sum,
    Term,
    Value,
)
from docalc_rules.premises import Assumption
from docalc_rules.separation import Path, Separation
from docalc_rules.symbols import Symbol, Symbols

# How a piece joins the one before it: as a factor, by a sign of its own, or on a new row.
TIMES, SIGNED, BELOW = "times", "signed", "below"
Highlighted = Collection[Expression]


class Piece(NamedTuple):
    """A stretch of a formula. A line may break only before one that `joins`."""

    text: str
    joins: str = ""
    marked: bool = False


class _Factor(NamedTuple):
    formula: Expression
    pieces: list[Piece]


class Notation(Spelling):
    """Writes the formulas of one document."""

    opens_lists_above = False  # Is "max {" left behind on the row before its first option?

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._terms: dict[Term, str] = {}

    @abstractmethod
    def cut_graph(self, into: Symbols, out_of: Symbols) -> str: ...

    @abstractmethod
    def fraction(self, above: list[Piece], below: list[Piece]) -> str | None:
        """One over the other, or None if they are to be written on one level."""

    def number(self, amount: int) -> str:
        return str(amount)

    def function(self, name: str) -> str:
        """The name of a policy."""
        starred = name == f"P{STAR}"
        return self.superscript(self.sign("P"), self.sign(STAR)) if starred else self.spell(name)

    def summation(self, bound: str) -> str:
        return self.subscript(self.sign("sum"), bound)

    def joined(self, pieces: Iterable[Piece]) -> str:
        return self.sign(" ").join(piece.text for piece in pieces)

    def inline(self, part: Inline) -> str:
        """Anything but prose."""
        return self.joined(self.inline_pieces(part))

    def inline_pieces(self, part: Inline) -> list[Piece]:
        assert not isinstance(part, str)
        match part:
            case Path():
                return self._path(part)
            case Symbol():
                text = self.symbol(part, False)
            case NodeSet():
                members = variables(part.names)
                several = len(members) > 1
                text = self.nodes(members) if several else self.braces(self.listed(members, False))
            case Separation():
                text = self.independence(part) + self.sign(" in ") + self.graph_of(part)
            case WrittenIndependence():
                text = self._independent([part.left, part.right], part.given)
                text += "" if part.cut is None else self.sign(" in ") + self._cut(part.cut)
            case worlds.Independence():
                text = self._independent(part.blocks, part.given)
            case Assumption():
                left, sign = self.symbol(part.left, False), self.sign(f" {part.relation} ")
                text = left + sign + self._other_side(part.right, as_value=False)
            case _:
                return self.pieces(part)
        return [Piece(text)]

    def condition(self, line: Line) -> str:
        """The side condition of a line, if it has one."""
        return self.inline(line.needs) + self.without(line) if line.needs else ""

    def without(self, line: Line) -> str:
        """The edges that a line's context switches off."""
        edges = self.commas(self.inline(Path(edge, ("->",))) for edge in line.absent)
        return edges and self.sign(" without ") + edges

    def independence(self, claim: Separation) -> str:
        return self._independent([variables(claim.y), variables(claim.z)], variables(claim.given))

    def graph_of(self, claim: Separation) -> str:
        return self._cut(Cut(claim.cut_into, claim.cut_out_of))

    def _cut(self, cut: Cut) -> str:
        return self.cut_graph(variables(cut.into), variables(cut.out_of))

    def _independent(self, blocks: Sequence[Symbols], given: Symbols) -> str:
        apart = self.sign(" _||_ ").join(self.listed(block, False) for block in blocks)
        inside = self._given(apart, self.listed(given, False))
        return self.sign("claim(") + inside + self.sign("claim)")

    def _path(self, path: Path) -> list[Piece]:
        stops = (self.document.events.get(label) or Symbol(label) for label in path.nodes)
        first, *rest = (self.symbol(stop, False) for stop in stops)
        steps = zip(path.edges, rest, strict=True)
        return [Piece(first), *(Piece(self.sign(f"{e} ") + node, SIGNED) for e, node in steps)]

    def pieces(self, formula: Shown, marked: Highlighted = ()) -> list[Piece]:
        """`formula` in order, with the parts that are in `marked` so flagged."""
        if formula in marked:
            return [piece._replace(marked=True) for piece in self.pieces(formula)]
        if isinstance(formula, Term):
            if formula not in self._terms:
                self._terms[formula] = self._term(formula)
            return [Piece(self._terms[formula])]
        match formula:
            case Sum():
                sign = Piece(self.summation(self.listed(formula.bound)))
                return [sign, *self._operand(formula.body, marked, Addition)]
            case Product():
                return self._product(formula, marked)
            case Addition():
                return self._addition(formula, marked)
            case Extreme():
                return self._extreme(formula)
        return [Piece(self._atom(formula))]

    def _operand(self, part: Expression, marked: Highlighted, *kinds: type) -> list[Piece]:
        """`part`, in brackets if it is of one of those kinds."""
        pieces = self.pieces(part, marked)
        return self._bracketed(pieces) if type(part) in kinds else pieces

    def _bracketed(self, pieces: list[Piece]) -> list[Piece]:
        return _enclosed(self.sign("big("), pieces, self.sign("big)"))

    def _product(self, formula: Product, marked: Highlighted) -> list[Piece]:
        """Each factor is written just once: else the time would double with each nested ratio."""
        above = [_Factor(factor, self.pieces(factor, marked)) for factor in formula.factors]
        below = [_Factor(divisor, self.pieces(divisor, marked)) for divisor in formula.divisors]
        if not below:
            return self._side_by_side(above)
        top, bottom = (
            level[0].pieces if len(level) == 1 else self._side_by_side(level)
            for level in (above, below)
        )
        if stacked := self.fraction(top, bottom):
            return [Piece(stacked)]
        if len(below) > 1 or type(below[0].formula) in (Sum, Addition):
            bottom = self._bracketed(bottom)
        return self._side_by_side(above, closed=True) + _led(self.sign("/ "), bottom, SIGNED)

    def _side_by_side(self, factors: Sequence[_Factor], closed: bool = False) -> list[Piece]:
        """A sum reaches as far as it can, so only one that ends the product needs no brackets."""
        found: list[Piece] = []
        for i, factor in enumerate(factors):
            open_ended = i == len(factors) - 1 and not closed
            kinds = (Addition, Product) if open_ended else (Addition, Product, Sum)
            pieces, earlier = factor.pieces, factors[i - 1].formula
            if type(factor.formula) in kinds:
                pieces = self._bracketed(pieces)
            if found and _needs_a_sign(earlier, factor.formula):
                pieces = _led(self.sign("* "), pieces, SIGNED)
            elif found and not isinstance(earlier, Number):
                pieces = _led("", pieces, TIMES)
            found += pieces
        return found or [Piece(self.number(1))]

    def _addition(self, formula: Addition, marked: Highlighted) -> list[Piece]:
        found: list[Piece] = []
        for sign, summand in formula.summands:
            pieces = self._operand(summand, marked, Addition)
            if found or sign < 0:
                pieces = _led(
                    self.sign("+ " if sign > 0 else "- "), pieces, SIGNED if found else ""
                )
            found += pieces
        return found

    def _extreme(self, formula: Extreme) -> list[Piece]:
        first, *rest = map(self.pieces, formula.options)
        if not rest:
            return first
        for pieces in rest:
            first = _enclosed("", first, self.sign(",")) + _led("", pieces, BELOW)
        opening = self.sign(formula.which) + self.sign("big{")
        if self.opens_lists_above:
            return _enclosed("", [Piece(opening), *_led("", first, BELOW)], self.sign("big}"))
        return _enclosed(opening, first, self.sign("big}"))

    def _atom(self, atom: Number | Value | Indicator | Policy | PolicyEffect) -> str:
        match atom:
            case Number():
                return self.number(atom.amount)
            case Value(symbol) if not symbol.value:
                return self.symbol(symbol)
            case Value(symbol) if symbol.value.isdecimal():
                return self.label(symbol)
            case Value(symbol):
                inside = self._given(self.spell(symbol.name), self.symbol(symbol))
                return self.sign("E") + self._square(inside)
            case Indicator():
                other = self._other_side(atom.other, as_value=True)
                return self._square(self.symbol(atom.one) + self.sign(" = ") + other)
            case Policy() if atom.stochastic:
                return self._rule(atom, as_value=True)
            case Policy():
                rule = self._rule(atom, as_value=True)
                return self._square(self.symbol(atom.target) + self.sign(" = ") + rule)
        assert isinstance(atom, PolicyEffect)
        return self._term(atom.term, self.commas(map(self._in_force, atom.policies)))

    def _other_side(self, symbol: Symbol, as_value: bool) -> str:
        return self.label(symbol) if symbol.value else self.symbol(symbol, as_value)

    def _rule(self, policy: Policy, as_value: bool) -> str:
        inputs = self.commas(self.symbol(symbol, as_value) for symbol in policy.inputs)
        if policy.stochastic:
            inputs = self._given(self.symbol(policy.target, as_value), inputs)
        return self.function(policy.function) + self._round(inputs)

    def _in_force(self, policy: Policy) -> str:
        sign = self.sign(" ~ " if policy.stochastic else "=")
        return self.symbol(policy.target, False) + sign + self._rule(policy, as_value=False)

    def _term(self, term: Term, policies: str = "") -> str:
        mean, notation = term.mean, "do" if policies else self.style.notation
        head = self.sign("E" if mean else "P")
        actions = self.commas([policies, self.listed(term.do, hat=notation == "hat")])
        if actions and notation == "subscript":
            head, actions = self.subscript(head, actions), ""
        elif actions and notation == "do":
            actions = self.sign("do") + self._round(actions)
        population, given = population_of(term, self.document.populations)
        if population:
            index = self.sign(STAR) if population == STAR else self.spell(population)
            head = self.superscript(head, index)
        conditions = self.commas([actions, self.listed(given)])
        if not mean:
            return head + self._round(self._given(self.listed(term.outcome), conditions))
        outcomes = filter(None, [self.symbol(mean), self.listed(term.outcome - {mean})])
        return head + self._square(self._given(self.sign("; ").join(outcomes), conditions))

    def _given(self, outcome: str, given: str) -> str:
        return outcome + self.sign(" | ") + given if given else outcome

    def _round(self, inside: str) -> str:
        return self.sign("(") + inside + self.sign(")")

    def _square(self, inside: str) -> str:
        return self.sign("[") + inside + self.sign("]")


def _needs_a_sign(earlier: Expression, later: Expression) -> bool:
    """Side by side, 2 3 would be a number, and Y (...) or Y [...] a potential outcome."""
    if isinstance(later, Number) or (isinstance(later, Value) and later.symbol.value):
        return True
    return isinstance(earlier, Value) and not isinstance(later, Term)


def _led(sign: str, pieces: list[Piece], joins: str) -> list[Piece]:
    return [pieces[0]._replace(text=sign + pieces[0].text, joins=joins), *pieces[1:]]


def _enclosed(opening: str, pieces: list[Piece], closing: str) -> list[Piece]:
    *most, last = _led(opening, pieces, pieces[0].joins)
    return [*most, last._replace(text=last.text + closing)]


def is_list(formula: Shown) -> bool:
    """Its options get a row each, so a row that only goes on from one is indented further."""
    return isinstance(formula, Extreme) and len(formula.options) > 1


def unbroken(pieces: Iterable[Piece]) -> list[list[Piece]]:
    """The runs of pieces inside which no line may break."""
    runs: list[list[Piece]] = []
    for piece in pieces:
        if piece.joins or not runs:
            runs.append([])
        runs[-1].append(piece)
    return runs
