"""Turn each statement of a text into a chain of formulas with reasons, or list it as skipped."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise, product
from typing import NamedTuple

from docalc import limits
from docalc.errors import InputError
from docalc.language.diagram import Diagram
from docalc.language.work import Reading, Relation, Work, WorkedChain, WorkedLine
from docalc.reading.derivations.extremes import ENTRY_RELATIONS, entries, extreme_of
from docalc.reading.derivations.grounds import read_reason, stated_independences
from docalc.reading.derivations.quantities import Quantities, spelling
from docalc.reading.derivations.reasons import Span, announces
from docalc.reading.derivations.remarks import Statement
from docalc.reading.derivations.rows import Page
from docalc.reading.derivations.statements import Gatherer
from docalc.reading.formulas.natural import natural_reading
from docalc.reading.formulas.signs import CLOSERS, CLOSING
from docalc.reading.formulas.syntax import FormulaParser
from docalc.reading.formulas.tokens import Token
from docalc.reading.formulas.vocabulary import Vocabulary
from docalc.reading.formulas.whole import formula_source, read_side
from docalc.reading.source import too_large
from docalc_rules.expressions import Expression
from docalc_rules.rewriting import free
from docalc_rules.symbols import NONE, Symbols

_CHECKED: dict[str, Relation] = {"=": "=", "<=": "<=", ">=": ">="}
_WHERE = re.compile(r"\b(?:where|and)\b", re.IGNORECASE)
_MIRRORED = {"<=": ">=", ">=": "<="}


class Side(NamedTuple):
    """One formula of a chain, with the sign before it and the words given for that step."""

    tokens: list[Token]
    sign: Token
    reasons: list[Span]


def read_page(text: str, diagram: Diagram, place: str) -> Work:
    source = formula_source(text, place)
    page = Page(source, Vocabulary(diagram, source.text))
    reader = _ChainReader(page)
    gatherer = Gatherer(page, reader.quantities)
    early = []  # They may be about names that are defined further on.
    for statement in reader.definitions_first(gatherer.statements()):
        if statement.has_quantity:
            reader.read(statement)
        else:
            early.append(statement)
    for statement in early:
        statement.has_quantity = not statement.name and reader.quantities.knows_all(
            statement.tokens
        )
        reader.read(statement)
    if not reader.chains:
        reader.read_figures()
    if sum(len(chain.lines) for chain in reader.chains) > limits.PROOF_STEPS:
        raise too_large(place, limits.PROOF_STEPS, "steps")
    independences = stated_independences(
        page, gatherer.remarks.loose, reader.leads, has_chains=bool(reader.chains)
    )
    for name in reader.quantities.unused.values():
        mend = "Add the equation that is claimed."
        page.skip(name[0].at, f"this only gives {spelling(name)} its meaning. {mend}")
    if not (reader.chains or independences):
        raise page.complaint or InputError(
            f"{place}: there is no equation of probabilities or means. "
            "Write one such as P(Y | do(X)) = P(Y | X)."
        )
    return Work(reader.chains, independences, sorted(page.skipped))


class _ChainReader:
    """`leads` are the words before an equation that were taken for its reason.

    `figures` are the equations that only give a number.
    """

    def __init__(self, page: Page) -> None:
        self.page, self.error = page, page.source.error
        self.quantities = Quantities(page.source, page.vocabulary)
        self.chains: list[WorkedChain] = []
        self.leads: list[Span] = []
        self.figures: list[list[Side]] = []

    def definitions_first(self, statements: Iterable[Statement]) -> Iterator[Statement]:
        """In `a = b, where e(Z) = c`, the names that follow are needed to read the claim."""
        held, end = list[Statement](), 0
        for statement in statements:
            between = self.page.text_of(Span(end, statement.tokens[0].at))
            end = statement.tokens[-1].at
            if held and _WHERE.search(between) and self._only_defines(statement):
                yield statement
            else:
                yield from held
                held = [statement]
        yield from held

    def _only_defines(self, statement: Statement) -> bool:
        return len(statement.relations) == 1 and self.quantities.is_new_name(
            statement.left_side(), is_first=True
        )

    def read(self, statement: Statement) -> None:
        if not self._is_claim(statement):
            return
        sides = self._sides(statement)
        if any(extreme_of(side.tokens) for side in sides):
            for left, right in pairwise(sides):
                self._bounds(left, right)
            return
        denials = [place for place, side in enumerate(sides) if side.sign.kind == "≠"]
        for start, end in pairwise([0, *denials, len(sides)]):
            self._until_numbers(sides[start:end], statement.lead)
        for place in denials:
            self.page.skip(sides[place].sign.at)

    def _bounds(self, left: Side, right: Side) -> None:
        """One step of a chain that has a max or a min in it."""
        relation = right.sign.kind
        for side, needed in ((left, relation), (right, _MIRRORED.get(relation))):
            if (word := extreme_of(side.tokens)) and ENTRY_RELATIONS[word] != needed:
                message = "only a lower bound may be a max, and only an upper bound a min."
                raise self.error(side.tokens[0].at, message)
        if relation not in _CHECKED:
            raise self.error(right.sign.at, _only_checked(right.sign))
        lefts, rights = entries(left.tokens), entries(right.tokens)
        if len(lefts) * len(rights) > limits.CLAIM_TERMS:
            raise too_large(self.page.source.place, limits.CLAIM_TERMS, "terms in one formula")
        for one, other in product(lefts, rights):
            self._chain([left._replace(tokens=one), right._replace(tokens=other)], Span(0, 0))

    def _until_numbers(self, sides: list[Side], lead: Span) -> None:
        """From `= 0.83` on, a chain uses numbers from data, of which the graph says nothing."""
        count = next((k for k, side in enumerate(sides) if _is_figure(side)), len(sides))
        for side in sides[count:]:
            self.page.skip(side.sign.at)
        if count > 1:
            self._chain(sides[:count], lead)
        elif len(sides) > 1:
            self.figures.append(sides)

    def read_figures(self) -> None:
        """If the text claims nothing else, P(Y=1) = 0.5 is its claim."""
        for sides in self.figures:
            self.page.skipped -= {self.page.line(side.sign.at) for side in sides}
            self._chain(sides, Span(0, 0))

    def _is_claim(self, statement: Statement) -> bool:
        tokens = statement.tokens
        signs = [tokens[at] for at in statement.relations]
        if statement.has_quantity and not signs and (bracket := _left_open(tokens)):
            raise self.error(bracket.at, "this bracket is never closed. Close it before the =.")
        if statement.is_stray and not signs:
            raise self.error(
                tokens[0].at,
                "this formula is joined to nothing. Begin its line with = if it is a step, "
                "or with * if it goes on from the line above.",
            )
        unchecked = [sign for sign in signs if sign.kind not in _CHECKED]
        if len(unchecked) == len(signs) or not statement.has_quantity:
            for sign in unchecked:
                self.page.skip(sign.at, _only_checked(sign))
            for token in tokens:
                self.page.skip(token.at)
            return False
        if statement.is_denied or statement.is_supposed:
            how = "denied" if statement.is_denied else "under an 'If'"
            for token in tokens:
                self.page.skip(token.at, f"this equation is {how}, so it is no claim.")
            return False
        for sign in unchecked:
            if sign.kind != "≠":
                raise self.error(sign.at, _only_checked(sign))
        if statement.fault:
            raise self.error(statement.fault.at, statement.fault.message)
        return True

    def _sides(self, statement: Statement) -> list[Side]:
        tokens = statement.tokens
        left = statement.left_side()
        found = [Side(left, Token("", "", tokens[0].at), [])] if left else []
        for step, (sign, end) in enumerate(pairwise([*statement.relations, len(tokens)]), 1):
            found.append(
                Side(tokens[sign + 1 : end], tokens[sign], statement.reasons.get(step, []))
            )
        if len(found) == 1 or not (left or tokens[0].kind == "="):
            raise self.error(tokens[0].at, "nothing stands on the left of this sign.")
        return found

    def _chain(self, sides: list[Side], lead: Span) -> None:
        name, sides = self._without_names(sides)
        if len(sides) == 1:
            self.quantities.note_unused(name)
            return
        if len(sides) > 2 and self.quantities.has_parameter(sides[0].tokens):
            self.page.skip(sides[1].sign.at)  # The first step only says what the letter means.
            sides = sides[1:]
        left, left_readings = self._formula(sides[0], NONE)
        if self._may_be_bullet(sides[0].tokens):
            plain, _ = self._formula(sides[0]._replace(tokens=sides[0].tokens[1:]), NONE)
            left_readings += (Reading(plain, "the first dash is a bullet"),)
        outer, lines = free(left), []
        for side in sides[1:]:
            formula, readings = self._formula(side, outer)
            reason = read_reason(self.page, side.reasons)
            if len(sides) == 2 and not reason.rules and announces(self.page.text_of(lead)):
                reason = read_reason(self.page, [lead, *side.reasons])
                self.leads.append(lead)
            number = self.page.line(side.sign.at)
            lines.append(WorkedLine(formula, _CHECKED[side.sign.kind], reason, number, readings))
        self.chains.append(WorkedChain(left, lines, spelling(name), left_readings))

    def _may_be_bullet(self, tokens: list[Token]) -> bool:
        text, at = self.page.source.text, tokens[0].at
        return text.startswith("- ", at) and not text[text.rfind("\n", 0, at) + 1 : at].strip()

    def _without_names(self, sides: list[Side]) -> tuple[list[Token], list[Side]]:
        """A new name at either end of a chain stands for the formula beside it."""
        quantities, name = self.quantities, list[Token]()
        if sides[1].sign.kind == "=" and quantities.is_new_name(sides[0].tokens, is_first=True):
            name, sides = sides[0].tokens, sides[1:]
            quantities.define(name, sides[0].tokens)
        last = sides[-1]
        if (
            sides[1:]
            and last.sign.kind == "="
            and quantities.is_new_name(last.tokens, is_first=False)
        ):
            quantities.define(last.tokens, sides[-2].tokens)
            return name or last.tokens, sides[:-1]
        return name, sides

    def _formula(self, side: Side, outer: Symbols) -> tuple[Expression, tuple[Reading, ...]]:
        last = side.tokens[-1] if side.tokens else side.sign
        written = [
            token._replace(kind="*") if token.kind == "." else token  # P(a).P(b)
            for token in side.tokens
            if token.kind != "note"
        ]
        tokens, end = self.quantities.expanded(written), last.at + len(last.text)
        parser = FormulaParser(self.page.source, self.page.vocabulary, tokens, end)
        formula, readings = read_side(parser, outer)
        parser.expect("end")
        if capitals := sorted(parser.set_capitals):
            parser = FormulaParser(self.page.source, self.page.vocabulary, tokens, end)
            parser.reads_natural = True
            natural, _ = read_side(parser, outer)
            readings.append(natural_reading(natural, capitals[0]))
        return formula, tuple(readings)


def _left_open(tokens: list[Token]) -> Token | None:
    """A bracket that is not closed, and so hides the = after a closed one: P(y | do(x) = ..."""
    opened, hides = list[Token](), False
    for before, token in pairwise([tokens[0], *tokens]):
        hides |= token.kind == "=" and (before.kind in CLOSING or before.kind == "term")
        if token.kind in CLOSERS:
            opened.append(token)
        elif token.kind in CLOSING:
            del opened[-1:]
    return opened[0] if opened and hides else None


def _is_figure(side: Side) -> bool:
    """Is this = and arithmetic on numbers alone, other than a bare 0 or 1?"""
    words = (token.text for token in side.tokens if token.kind in ("word", "quoted", "term"))
    if side.sign.kind != "=" or not all(word[:1].isdigit() for word in words):
        return False
    return [token.text for token in side.tokens] not in ([], ["0"], ["1"])


def _only_checked(sign: Token) -> str:
    return f"only =, <= and >= can be checked, not {sign.text}."
