"""Which node a run of tokens names: X, x, w_{1}, or each of the two in P_{xz}."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from docalc.errors import InputError
from docalc.reading.formulas.cursor import Cursor
from docalc.reading.formulas.signs import NAMES
from docalc.reading.formulas.tokens import Token, scan
from docalc.reading.source import shown, suggestion

UNIT = "i"  # The index of Y_i(1), which says only that the formula is about any one unit.
_ABBREVIATION = re.compile("[CL]?AT[ETU]|ACE|ETT|[CN]DE|NIE|PNS?")  # Of the usual effects.
_MOST_INDICES = 20
_LONGEST_RUN = 40  # Characters in a word that is cut into names.


class SpelledWord(NamedTuple):
    """A word with some of its subscripts, the primes between them, and the place after it."""

    text: str
    primes: int
    end: int


class NameParser(Cursor):
    def name(self) -> tuple[str, int]:
        """The longest run of a word and its subscripts that names a node, and primes inside it."""
        token = self.token
        if token.kind in ("overline", "¬") or (self.is_word("not") and not self.knows_name()):
            raise self.error(
                "a history or a negation is not read. Name each variable or value, "
                "as in Y[A0, A1] or X=0."
            )
        if token.kind not in NAMES:
            raise self.unexpected("a variable")
        spellings = self.spellings()
        for spelling in reversed(spellings):
            if name := self.meaning(spelling.text):
                self.at = spelling.end
                return name, spelling.primes
        longest = spellings[-1]
        if len(spellings) == 2 and token.text in "xXvV" and longest.text[2:] in self.vocabulary:
            self.at = longest.end  # x_A is the value of A.
            return longest.text[2:], longest.primes
        raise self.unknown(longest.text, token)

    def knows_name(self) -> bool:
        meanings = self.vocabulary.meanings
        return self.kind() in NAMES and any(meanings(s.text) for s in self.spellings())

    def spellings(self) -> list[SpelledWord]:
        """The word here, with more and more of its subscripts."""
        text, at, primes = self.token.text, self.at + 1, 0
        found = [SpelledWord(text, 0, at)]
        while self.tokens[at].kind == "'":
            at, primes = at + 1, primes + 1
        while len(found) < _MOST_INDICES and (index := self.index(at)):
            text, at = f"{text}_{index.text}", index.end
            found.append(SpelledWord(text, primes, at))
        return found

    def index(self, at: int, sign: str = "_") -> SpelledWord | None:
        """The subscript of letters and digits at `at`, if there is one."""
        tokens = self.tokens
        if tokens[at].kind != sign:
            return None
        if tokens[at + 1].kind in NAMES:
            return SpelledWord(tokens[at + 1].text, 0, at + 2)
        if tokens[at + 1].kind in (*",;|)[]}'=", "end"):  # The name ends in an underscore.
            return SpelledWord("", 0, at + 1)
        end = at + 2
        while tokens[end].kind in (*NAMES, "_", ",", "-", "+"):
            end += 1
        if tokens[at + 1].kind != "{" or tokens[end].kind != "}":
            return None
        return SpelledWord("".join([token.text for token in tokens[at + 2 : end]]), 0, end + 1)

    def label(self) -> str:
        """A number with its sign, or one word."""
        sign = "-" if self.take("-") else ""
        if self.kind() not in (*NAMES, "∞") or not self.token.text:
            raise self.unexpected("a value")
        return sign + self.advance().text

    def meaning(self, word: str) -> str | None:
        names = self.vocabulary.meanings(word)
        if len(names) > 1:
            choice = " or ".join(map(repr, names[:5]))
            raise self.error(f"{shown(word)} could mean {choice}. Spell it as the graph does.")
        return names[0] if names else None

    def unknown(self, word: str, token: Token) -> InputError:
        if word.isdecimal():
            return self.error(f"say which variable has the value {word}, as in X={word}.", token)
        mend = "Add it to the graph or drop it here."
        if _ABBREVIATION.fullmatch(word):
            mend = "If it names an effect, write that out, as in E[Y[X=1]] - E[Y[X=0]]."
        mend = suggestion(word, self.vocabulary.nodes, mend)
        return self.error(f"the graph has no variable {shown(word)}. {mend}", token)

    def cut_word(self, *others: str) -> int:
        """Cut a word that is no name into names and `others`, if just one way does that.

        Return how many tokens now stand in its place.
        """
        token, meanings = self.token, self.vocabulary.meanings
        word = token.text
        if token.kind != "word" or len(word) > _LONGEST_RUN or word.isdigit() or self.knows_name():
            return 1
        ways: list[list[tuple[str, ...]]] = [[()]]
        for end in range(1, len(word) + 1):
            starts = [i for i in range(end) if word[i:end] in others or meanings(word[i:end])]
            ways.append([(*way, word[i:end]) for i in starts for way in ways[i]][:2])
        if len(ways[-1]) > 1:
            one, other = (", ".join(way) for way in ways[-1])
            raise self.error(
                f"{shown(word)} could mean {one} or {other}. Put commas between names."
            )
        pieces = ways[-1][0] if ways[-1] else (word,)
        self.tokens[self.at : self.at + 1] = [token._replace(text=piece) for piece in pieces]
        return len(pieces)

    def owner(self, value: Token, effect: str, taken: frozenset[str]) -> str:
        """The node that a bare value in a subscript of `effect` is a value of, as in Y_1.

        That is the exposure, or else the only cause of `effect` that the text fixes at values.
        An instrument gives way to its treatment: in E[Y_1 | D_1 > D_0], the first 1 is D's.
        """
        if len(exposures := self.vocabulary.diagram.exposure - taken - {effect}) == 1:
            return min(exposures)
        causes = self._causes(effect) - taken
        fixed = {
            name
            for name, values in self.fixed_values().items()
            if name in causes and (value.text in values or _both_numeric(value.text, values))
        }
        fitting = {self._treatment(name, effect, causes) for name in fixed}
        if len(fitting) == 1 and min(fitting) in self.fixed_values():
            return min(fitting)
        if not value.text[0].isdigit():
            raise self.unknown(value.text, value)
        graph = self.vocabulary.diagram.graph
        cause = min(fitting) if fitting else max(causes, key=graph.index.__getitem__, default="X")
        is_marked = self.vocabulary.diagram.exposure
        mark = "" if is_marked else ", or mark it in the graph as [exposure]"
        raise self.error(
            f"say which variable has the value {value.text}, as in "
            f"{effect}[{cause}={value.text}]{mark}.",
            value,
        )

    def _causes(self, effect: str) -> set[str]:
        diagram = self.vocabulary.diagram
        ancestors = diagram.graph.named(diagram.graph.ancestors(diagram.graph.mask([effect])))
        return set(ancestors) - {effect, *diagram.latent, *diagram.markers}

    def _treatment(self, cause: str, effect: str, causes: set[str]) -> str:
        """The confounded cause of `effect` through which alone `cause` acts, or else `cause`."""
        graph = self.vocabulary.without_latents
        if effect in self.vocabulary.diagram.latent:
            return cause
        outcome = graph.mask([effect])
        for name in graph.named(graph.district(outcome) & graph.descendants(graph.mask([cause]))):
            others = graph.nodes & ~graph.mask([name])
            if name in causes and cause not in graph.named(graph.ancestors(outcome, others)):
                return name
        return cause

    def fixed_values(self) -> dict[str, set[str]]:
        """For each node that the text names, the values at which it is fixed anywhere."""
        vocabulary = self.vocabulary
        if vocabulary.fixed is None:
            vocabulary.fixed = {}
            end = len(self.source.text)
            text = NameParser(self.source, vocabulary, scan(self.source, vocabulary, 0, end), end)
            while text.kind() != "end":
                for name in vocabulary.meanings(text.token.text):
                    vocabulary.fixed.setdefault(name, set())
                for name, value in text._fixed_here():
                    vocabulary.fixed.setdefault(name, set()).add(value)
                text.at += 1
        return vocabulary.fixed

    def _fixed_here(self) -> Iterator[tuple[str, str]]:
        """X=1 fixes X. So does M(1), if M has no other cause."""
        for spelling in self.spellings() if self.kind() in NAMES else ():
            sign, value, braced = self.tokens[spelling.end : spelling.end + 3]
            for name in self.vocabulary.meanings(spelling.text.removesuffix(f"_{UNIT}")):
                if sign.kind == "=" and value.kind in NAMES:
                    yield name, value.text
                elif sign.kind in ("(", "_", "^") and self.token.text[0] == name[0]:
                    number = (braced if value.kind == "{" else value).text.removesuffix(UNIT)
                    if number.isdigit() and len(causes := self._causes(name)) == 1:
                        yield causes.pop(), number


def _both_numeric(value: str, others: set[str]) -> bool:
    return value[0].isdigit() and any(other[:1].isdigit() for other in others)
