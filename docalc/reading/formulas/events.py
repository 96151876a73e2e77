"""Events, lists of them, and their worlds: X=1, \\hat{x}, Y_{x}, Y(1, M(0))."""

from __future__ import annotations

from docalc.reading.formulas.names import UNIT
from docalc.reading.formulas.signs import CLOSERS, NAMES, OPERATORS
from docalc.reading.formulas.tokens import Token
from docalc.reading.formulas.values import Mention, ValueParser
from docalc.reading.source import shown
from docalc_rules.symbols import Symbol, World, names, world_of

NATURAL = "\0natural"  # In a setting, it stands for the value that the variable takes of itself.
_DIGITS = tuple("0123456789")


class EventParser(ValueParser):
    """In Y(A) and Y_A, the capital is a fixed value unless the parser `reads_natural` values.

    `set_capitals` are the nodes that were written so.
    """

    reads_natural = False
    set_capitals = frozenset[str]()

    def mentions(self, valued: bool = True, worlds: bool = True) -> list[Mention]:
        """One variable, or the several that a set or a population stands for."""
        self.descend()
        token = self.token
        acted = self.take("hat") or (self.is_call("hat") and self.take("word"))
        tilde = self.take("tilde")
        if self.take("set"):
            members = self.vocabulary.sets[self.tokens[self.at - 1].text]
            found = [Mention(symbol, token, "capital") for symbol in members]
        elif self.kind() in ("{", "\\{", "("):
            closer = CLOSERS[self.advance().kind]
            found = self.listed(worlds)
            self.expect(closer)
            if len(found) == 1:
                found = [self._suffixed(self._with_index(found[0]), valued, worlds)]
        else:
            found = self._expanded(self._suffixed(self.variable(), valued, worlds))
        self.depth -= 1
        if tilde:
            found = [self.other(mention, "~") for mention in found]
        return [mention._replace(acted=True) for mention in found] if acted else found

    def mention(self, valued: bool = True, worlds: bool = True) -> Mention:
        found = self.mentions(valued, worlds)
        if len(found) != 1:
            raise self.error("expected one variable before this, and no set.")
        return found[0]

    def listed(self, worlds: bool = True) -> list[Mention]:
        found = self.mentions(worlds=worlds)
        while self.comma(found):
            found += self.mentions(worlds=worlds)
        return found

    def comma(self, before: list[Mention]) -> bool:
        """∪ joins sets of variables, but not events such as X=1. cfid writes ∧ as a / and a \\."""
        if self.kind() == "/" and self.source.text.startswith("/\\ ", self.token.at):
            return self.take("/")
        return self.take(",") or (all(m.case for m in before[-1:]) and self.take("∪"))

    def run_together(self, valued: bool = True) -> list[Mention]:
        """The variables of one word, which may be several: P_{xz}."""
        count = self.cut_word()
        found = [m for _ in range(count - 1) for m in self.mentions(False, worlds=False)]
        return found + self.mentions(valued, worlds=False)

    def variables(self, closer: str) -> list[Mention]:
        found = self.run_together()
        while self.comma(found) or self.kind() in NAMES:
            found += self.run_together()
        self.expect(closer)
        return found

    def script(self) -> list[Mention]:
        """The variables of a subscript."""
        return self.variables("}") if self.take("{") else self.run_together(valued=False)

    def distinct(self, mentions: list[Mention]) -> list[Symbol]:
        """The symbols, once it is clear that no variable is there twice."""
        seen: set[str] = set()
        for mention in mentions:
            if (name := mention.symbol.name) in seen:
                message = f"{shown(name)} has two roles in one term. Keep one of them."
                raise self.error(message, mention.token)
            seen.add(name)
        return [mention.symbol for mention in mentions]

    def _with_index(self, mention: Mention) -> Mention:
        """In \\hat{w}_1, the index is part of the name."""
        index = None if mention.symbol.world else self.index(self.at)
        if index and (name := self.meaning(f"{mention.symbol.name}_{index.text}")):
            self.at = index.end
            return mention._replace(symbol=Symbol(name))
        return mention

    def _expanded(self, mention: Mention) -> list[Mention]:
        symbol = mention.symbol
        if (markers := self.vocabulary.diagram.populations.get(symbol.name)) is None:
            return [mention]
        value = symbol.value or "1"
        return [Mention(Symbol(m, 0, value, symbol.world), mention.token) for m in markers]

    def _suffixed(self, mention: Mention, valued: bool, worlds: bool) -> Mention:
        """Read the primes, indices, world and value after a name, in any order."""
        while True:
            mention = self.decorated(mention)
            symbol = mention.symbol
            if valued and not symbol.value and self.kind() == "=" and not self._compares(symbol):
                if symbol.primes:
                    raise self.error("a second value, such as X', cannot be given a value.")
                self.at += 1
                stated, valued = self.value(symbol.name), False
                if self.kind() == "(":
                    raise self.error("a value is no function. For a policy write do(X = g(C)).")
                mention = stated._replace(symbol=stated.symbol.within(symbol.world))
            elif worlds and not symbol.world and self.opens_world():
                mention = mention._replace(symbol=symbol.within(self._world(symbol.name)))
            else:
                return mention

    def _compares(self, event: Symbol) -> bool:
        """Is the = here followed by a variable or a potential outcome, and not by a value?"""
        here, token = self.at, self.tokens[self.at + 1]
        if token.text[:1].isdigit() or token.text in self.vocabulary.diagram.values.get(
            event.name, ()
        ):
            return False
        self.at += 1
        other = self.variable() if self.knows_name() else None
        if other and other.symbol.name != event.name:
            found = (
                token.kind == "word" and token.text in self.vocabulary and other.case == "capital"
            )
        else:
            is_factual = bool(event.world) and token.text[:1].isupper()  # As in Y_1 = Y.
            found = bool(
                other and self.decorated(other).case and (self.opens_world() or is_factual)
            )
        self.at = here
        return found

    def opens_world(self) -> bool:
        """A bracket after a variable is its world, unless it holds arithmetic: X(1 - Z)."""
        if self.kind() not in ("[", "("):
            return self.kind() in ("_", "^", "@")
        for at, _ in self.inside(self.at):
            kind, before = self.tokens[at].kind, self.tokens[at - 1].kind
            if kind in ("term", "|", "frac", "sum"):
                return False
            if kind in OPERATORS and before not in ("=", "^", "{"):
                return kind == "*" and self.tokens[at + 1].kind in (*",)]", "}")
        return True

    def _world(self, effect: str) -> World:
        opener = self.advance()
        closer = CLOSERS.get(opener.kind) or ("}" if self.take("{") else "")
        was_in_world, self.is_in_world = self.is_in_world, bool(closer) or self.is_in_world
        if opener.kind == "^" and self.kind() == "(":  # Y^{(1)}
            world = self._world(effect)
        else:
            world = self._settings(effect, opener.kind, closer)
        self.is_in_world = was_in_world
        if closer:
            self.expect(closer)
        return world

    def _settings(self, effect: str, opener: str, closer: str) -> World:
        found: list[Mention] = []
        bare: list[Token] = []
        words = self.cut_word(UNIT, *_DIGITS)
        while words:
            if self.is_call("do") and not self.knows_name():
                self.at += 1
                found += [Mention(s, self.token) for s in self._world(effect)]
            elif self.kind() != "word" or self.knows_name():
                settings = self.settings(valued=bool(closer), worlds=bool(closer))
                found += settings if opener in "[@" else map(self._as_in_books, settings)
            elif (token := self.advance()).text != UNIT:
                bare.append(token._replace(text=token.text + self.marks()))
            words -= 1
            if closer and not words and (self.take(",") or self.kind() in NAMES):
                words = self.cut_word(UNIT, *_DIGITS)
        if len(bare) > 1:
            raise self.error(f"name each variable that is set, as in {effect}[X=1, M=0].", bare[0])
        for token in bare:
            name = self.owner(token, effect, names(m.symbol for m in found))
            known = {"0", "1", *self.vocabulary.diagram.values.get(name, ())}
            doubtful = token.text.isdigit() and (opener == "^" or len(token.text) > 1)
            if doubtful and token.text not in known | self.fixed_values().get(name, set()):
                message = f"if {token.text} is a value, write {effect}[{name}={token.text}]."
                raise self.error(f"{message} Powers are out of scope.", token)
            found.append(Mention(self.constant(name, token.text, token), token))
        return world_of(self.distinct(found))

    def _as_in_books(self, setting: Mention) -> Mention:
        if setting.case != "capital" or setting.symbol.world:
            return setting
        self.set_capitals |= {setting.symbol.name}
        if not self.reads_natural:
            return setting
        return Mention(setting.symbol._replace(value=NATURAL), setting.token)

    def settings(self, valued: bool = True, worlds: bool = True) -> list[Mention]:
        """What is imposed: X, X=1, or M_0 and M=M_0 for the value that M would have had."""
        found = self.mentions(valued, worlds)
        if valued and len(found) == 1 and not found[0].symbol.value and self.take("="):
            name, token = found[0].symbol.name, self.token
            found = self.mentions(valued=False)
            if found[0].symbol.name != name:
                raise self.error(
                    f"{shown(token.text)} is a node. For a policy write do({name} = "
                    f"g({token.text})); for a value of that name, put it in quotes.",
                    token,
                )
        return self.imposed(found)

    def imposed(self, found: list[Mention]) -> list[Mention]:
        """The mentions, once it is clear that each can be a setting."""
        for mention in found:
            if mention.symbol.world and (mention.symbol.primes or mention.symbol.value):
                message = "set a variable to a value or by a world, but not both."
                raise self.error(message, mention.token)
        return found
