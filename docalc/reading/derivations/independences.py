"""Independences and cut graphs among words: `Y_x ⊥ X | Z`, `(Y ⊥ X)_{G_{\\underline{X}}}`."""

from __future__ import annotations

from typing import NamedTuple

from docalc.errors import InputError
from docalc.language.work import Cut, WrittenIndependence
from docalc.reading.derivations.reasons import Span
from docalc.reading.derivations.rows import Page
from docalc.reading.formulas.events import EventParser
from docalc.reading.formulas.signs import CLOSERS, CLOSING, NAMES
from docalc.reading.formulas.values import Mention
from docalc_rules.symbols import Symbol, Symbols, fresh, names, values_in

_NOT = ("\\not", "\\centernot", "\u0338", "!", "¬")
_IN_A_LIST = frozenset([*",_^'*=∪", "set", "tilde"])


class IndependenceSpan(NamedTuple):
    """An independence that is written in `span`, or the `fault` that kept it from being read."""

    span: Span
    independence: WrittenIndependence | None
    fault: InputError | None = None
    is_denied: bool = False


class IndependenceParser(EventParser):
    """Looks through a part of the text that need not be mathematics."""

    def __init__(self, page: Page, spans: list[Span]) -> None:
        tokens = [token for span in spans for token in page.scan(span.start, span.end, notes=False)]
        super().__init__(page.source, page.vocabulary, tokens, spans[-1].end)

    def independences(self) -> list[IndependenceSpan]:
        found, done = [], 0
        while (sign := self._next("⊥", done)) is not None:
            is_denied = self.tokens[sign - 1].kind in _NOT or self.tokens[sign + 1].kind in _NOT
            self.at = start = self._left_end(sign, done)
            self.depth = 0
            try:
                independence, fault = self._independence(), None
            except InputError as error:
                independence, fault = None, error
            done = max(self.at, (self._next("⊥", start) or sign) + 1)
            span = Span(self.tokens[start].at, self.tokens[done].at)
            found.append(IndependenceSpan(span, independence, fault, is_denied))
        return found

    def cut(self) -> Cut | None:
        """The cut graph that the words name, if they name just one and it can be read."""
        found, at = set[Cut](), 0
        while at < len(self.tokens) - 4:
            if self.tokens[at].text != "G":
                at += 1
                continue
            self.at, self.depth = at, 0
            try:
                found.update([cut] if (cut := self._graph()) is not None else [])
            except InputError:
                return None
            at = max(self.at, at + 1)
        cuts = found - {Cut()} or found
        return cuts.pop() if len(cuts) == 1 else None

    def _next(self, kind: str, start: int) -> int | None:
        return next(
            (at for at in range(start, len(self.tokens)) if self.tokens[at].kind == kind), None
        )

    def _left_end(self, sign: int, earliest: int) -> int:
        """Where the list begins that ends at `sign`."""
        start, depth = sign, 0
        for at in reversed(range(earliest, sign)):
            token, before = self.tokens[at], self.tokens[at - 1]
            depth += (token.kind in CLOSING) - (token.kind in CLOSERS)
            self.at = at
            is_name = token.kind in NAMES and (before.kind in ("_", "^", "=") or self.knows_name())
            is_bracket = token.kind in CLOSERS and depth == 0
            if depth < 0 or not (depth or is_bracket or is_name or token.kind in _IN_A_LIST):
                if token.kind in NAMES and self.tokens[at + 1].kind != "," and start == sign:
                    return at  # The parser says that it is no variable.
                break
            opens = is_name or is_bracket or token.kind in ("set", "tilde")
            if depth == 0 and opens and before.kind not in ("_", "^", "=", "overline", "underline"):
                start = at
                if "$" in token.gap or (token.gap and before.kind not in (*_IN_A_LIST, *CLOSERS)):
                    break
        return start

    def _independence(self) -> WrittenIndependence:
        left = self.listed()
        self.expect("⊥")
        under_sign = self._script_of_sign() if self.take("_") else None
        right = self._members()
        given = self._members() if self.take("|") else []
        if self.kind() in ("⊥", "|", "+", "/", "^"):
            raise self.unexpected("the end of the independence")
        if twice := _written(left) & _written(right + given) or _written(right) & _written(given):
            raise self.error(f"{min(twice)[0]} stands twice in this independence.", left[0].token)
        sides = _apart(left, right, given)
        if self.kind() in CLOSING and self.kind(1) == "_":
            self.at += 2
            braced = self.take("{")
            cut = self._graph()
            if cut is None or (braced and not self.take("}")):
                raise self.unexpected("a graph such as G_{\\underline{X}}")
            return WrittenIndependence(*sides, cut)
        closed = self.take(*CLOSING)
        start = self.at
        if self.is_word("in") or self.kind() == "in":
            self.at += 1
            if (cut := self._graph()) is not None:
                return WrittenIndependence(*sides, cut)
        self.at = start - closed
        return WrittenIndependence(*sides, under_sign)

    def _script_of_sign(self) -> Cut | None:
        """The graph of ⊥_G. The d of ⊥_d says only that this is d-separation."""
        braced = self.take("{")
        if self.is_word("d", "P", "p"):
            self.at, cut = self.at + 1, None
        elif (cut := self._graph()) is None:
            raise self.unexpected("d, G or P under the sign")
        if braced:
            self.expect("}")
        return cut

    def _members(self) -> list[Mention]:
        """A list of variables, which ends where the sentence goes on."""
        if self.take("∅", "\\emptyset", "\\varnothing"):
            return []
        found = self.mentions()
        while self.kind() in (",", "∪") and "$" not in self.tokens[self.at + 1].gap:
            self.at += 1
            is_word = (
                self.kind() in NAMES and len(self.token.text) > 1 and self.token.text.islower()
            )
            if self.kind() not in (*NAMES, *CLOSERS, "set") or (is_word and not self.knows_name()):
                self.at -= 1
                break
            found += self.mentions()
        return found

    def _graph(self) -> Cut | None:
        """`G cut into X and out of Z` or `G_{\\overline{X} \\underline{Z}}`; or read nothing."""
        if not self.is_word("G"):
            return None
        self.at += 1
        sides: dict[str, set[str]] = {"overline": set(), "underline": set()}
        if self.is_word("cut"):
            self.at += 1
            while self.is_word("into") or (
                self.is_word("out") and self.tokens[self.at + 1].text == "of"
            ):
                side = "overline" if self.advance().text == "into" else "underline"
                self.at += side == "underline"
                sides[side] |= names(mention.symbol for mention in self._members())
                if self.tokens[self.at + 1].text in ("into", "out"):
                    self.at += 1
        elif self.take("_"):
            braced = self.take("{")
            while self.kind() in sides:
                side = self.advance().kind
                sides[side] |= names(mention.symbol for mention in self.script())
                if not braced:
                    break
                self.take(",")
            if braced:
                self.expect("}")
        elif self.kind() in ("'", "^", "*", "(") or self.vocabulary.meanings("G"):
            return None
        if self.tokens[self.at - 1].text != "G" and not any(sides.values()):
            raise self.unexpected("the nodes at which the graph is cut")
        return Cut(frozenset(sides["overline"]), frozenset(sides["underline"]))


def _written(mentions: list[Mention]) -> set[tuple[Symbol, str]]:
    return {(mention.symbol, mention.case) for mention in mentions}


def _apart(
    left: list[Mention], right: list[Mention], given: list[Mention]
) -> tuple[Symbols, Symbols, Symbols]:
    """Give each random variable a value of its own: in Y_x ⊥ X, the X is not the x."""
    every = left + right + given
    case = "capital" if any(mention.case == "capital" for mention in every) else "small"
    taken = {mention.symbol.stated for mention in every if mention.case != case}
    taken |= values_in(frozenset([s for mention in every for s in mention.symbol.world]))
    own: dict[Symbol, Symbol] = {}
    for symbol in sorted({mention.symbol for mention in every if mention.case == case}):
        value = fresh(symbol.name, taken) if symbol.stated in taken else symbol.stated
        taken.add(value)
        own[symbol] = value.within(symbol.world) if value.primes else symbol

    def side(mentions: list[Mention]) -> Symbols:
        return frozenset([own[m.symbol] if m.case == case else m.symbol for m in mentions])

    return side(left), side(right), side(given)
