"""Named quantities, such as `NDE = ...`. Each later use of a name stands for its formula."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from docalc import limits
from docalc.reading.derivations.remarks import Statement
from docalc.reading.formulas.signs import CLOSERS, CLOSING, HEADS
from docalc.reading.formulas.tokens import Token, spelled_out
from docalc.reading.formulas.vocabulary import Vocabulary
from docalc.reading.source import Source, too_large

_GREEK = re.compile("[α-λν-ορ-ωΑ-Ω]")  # But for μ and π, of measures and policies.
_LONGEST_NAME = 40  # Tokens.


class Definition(NamedTuple):
    name: list[Token]
    formula: list[Token]


class Quantities:
    """`unused` has the name of each definition that stands by itself and that no claim has used."""

    def __init__(self, source: Source, vocabulary: Vocabulary) -> None:
        self.source, self.vocabulary = source, vocabulary
        self.definitions: dict[str, Definition] = {}
        self.first_words: set[str] = set()
        self.unused: dict[str, list[Token]] = {}

    def is_new_name(self, side: list[Token], is_first: bool) -> bool:
        """Is the side just a name, with no meaning yet? A bare letter is one only on the left."""
        if not side or len(side) not in _name_ends(side, 0):
            return False
        word, name = side[0].text, spelling(side)
        if word in ("I", "sum", "Sum", "max", "min") or any(
            token.text in (*HEADS, "E") for token in side
        ):
            return False
        if word[0].isdigit() or _key(side) in self.definitions:
            return False
        is_node = any(self.vocabulary.meanings(text) for text in (word, name.partition("(")[0]))
        return not is_node and (is_first or len(name) > 1 or not name.isascii())

    def note_unused(self, name: list[Token]) -> None:
        self.unused[_key(name)] = name

    def has_parameter(self, side: list[Token]) -> bool:
        """Does the side have a Greek letter that nothing here defines, as E[δ | X=1] does?"""
        greek = (t.text for t in side if t.kind == "word" and _GREEK.fullmatch(t.text))
        return any(not (w in self.first_words or self.vocabulary.meanings(w)) for w in greek)

    def notice(self, statement: Statement) -> None:
        """From here on, a name at either end of the statement is no longer a word of prose."""
        if statement.relations and statement.has_quantity:
            last = statement.tokens[
                (start := statement.relations[-1] + 1) : start + _LONGEST_NAME + 1
            ]
            for side, is_first in ((statement.left_side(), True), (last, False)):
                if self.is_new_name(side, is_first):
                    self.first_words.add(side[0].text)

    def define(self, name: list[Token], formula: list[Token]) -> None:
        self.definitions[_key(name)] = Definition(name, self.expanded(formula))

    def knows_all(self, tokens: list[Token]) -> bool:
        """Is this made of names, signs and numbers alone, as `TE = NDE + NIE` is?"""
        rest = [part for part in self._parts(tokens) if isinstance(part, Token)]
        words = (token.text for token in rest if token.kind in ("word", "quoted"))
        return len(rest) < len(tokens) and all(word[:1].isdigit() for word in words)

    def expanded(self, side: list[Token]) -> list[Token]:
        """The side with its formula, in brackets, in place of each name."""
        found: list[Token] = []
        for part in self._parts(side) if self.definitions else side:
            if isinstance(part, Token):
                found.append(part)
                continue
            self.unused.pop(_key(part), None)
            found += [
                Token("{", "{", part[0].at),
                *self._formula(part),
                Token("}", "}", part[0].at),
            ]
            if len(found) > limits.FORMULA_PIECES:
                raise too_large(self.source.place, limits.CLAIM_TERMS, "terms in one formula")
        return found

    def _parts(self, side: list[Token]) -> Iterator[Token | list[Token]]:
        """Each token, but the tokens of a known name together."""
        at = 0
        while at < len(side):
            ends = _name_ends(side, at) if side[at].text in self.first_words else ()
            known = [end for end in ends if _key(side[at:end]) in self.definitions]
            yield side[at : known[-1]] if known else side[at]
            at = known[-1] if known else at + 1

    def _formula(self, name: list[Token]) -> list[Token]:
        """What was defined as e(z) may be used as e(Z), where Z is random."""
        defined = self.definitions[_key(name)]
        pairs = zip(_texts(defined.name), _texts(name), strict=False)
        if not (new := {old: text for old, text in pairs if old != text}):
            return defined.formula
        spelled = (spelled_out(t, self.vocabulary) if t.term else [t] for t in defined.formula)
        return [t._replace(text=new.get(t.text, t.text)) for tokens in spelled for t in tokens]


def _texts(name: list[Token]) -> list[str]:
    return [token.text for token in name if token.kind not in ("{", "}")]


def spelling(name: list[Token]) -> str:
    return "".join(_texts(name))


def _key(name: list[Token]) -> str:
    front, bracket, arguments = spelling(name).partition("(")
    return front + bracket + arguments.lower()


def _name_ends(tokens: list[Token], at: int) -> Iterator[int]:
    """Where a name could end: it is a word, with any scripts, and arguments with no bar."""
    if tokens[at].kind != "word":
        return
    depth, is_script = 0, False
    yield at + 1
    for place in range(at + 1, min(len(tokens), at + _LONGEST_NAME)):
        kind = tokens[place].kind
        if kind in ("|", "term") or not (depth or is_script or kind in ("_", "^", "'", "(")):
            return
        depth += (kind in CLOSERS) - (kind in CLOSING)
        is_script = kind in ("_", "^")
        if not (depth or is_script):
            yield place + 1
