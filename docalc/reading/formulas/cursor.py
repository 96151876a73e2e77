"""A reader's place in a formula, and the messages that point there."""

from __future__ import annotations

from collections.abc import Iterator

from docalc import limits
from docalc.errors import InputError
from docalc.reading.formulas.signs import CLOSERS, CLOSING
from docalc.reading.formulas.tokens import Token, too_deep
from docalc.reading.formulas.vocabulary import Vocabulary
from docalc.reading.source import Source, shown, too_large

_MENDS = {
    '"': "this quote is never closed. Close it.",
    "“": "this quote is never closed. Close it.",
    "~": "~ is not read as 'not'. Give the value, as in X=0.",
    "∪": "a union of events is out of scope. Add the probabilities up.",
    "^": "a power is out of scope. Write the product or the ratio out.",
}


class Cursor:
    """A place in a list of tokens, whose text stops at `end`."""

    def __init__(
        self, source: Source, vocabulary: Vocabulary, tokens: list[Token], end: int
    ) -> None:
        self.source, self.vocabulary = source, vocabulary
        self.tokens = tokens + [Token("end", "", end)] * 4
        self.at = self.depth = 0

    @property
    def token(self) -> Token:
        return self.tokens[self.at]

    def kind(self, ahead: int = 0) -> str:
        return self.tokens[self.at + ahead].kind

    def advance(self) -> Token:
        token = self.tokens[self.at]
        self.at += token.kind != "end"
        return token

    def take(self, *kinds: str) -> bool:
        found = self.tokens[self.at].kind in kinds
        self.at += found
        return found

    def expect(self, kind: str) -> None:
        if not self.take(kind):
            raise self.unexpected("the end of the formula" if kind == "end" else repr(kind))

    def is_word(self, *words: str) -> bool:
        token = self.tokens[self.at]
        return token.kind == "word" and token.text in words

    def is_call(self, *words: str) -> bool:
        token = self.token
        return token.kind == "word" and token.text.lower() in words and self.kind(1) in ("(", "{")

    def inside(self, opener: int) -> Iterator[tuple[int, int]]:
        """The place of each token in the bracket that opens at `opener`, and its depth there."""
        depth = 0
        for at in range(opener + 1, len(self.tokens) - 4):
            kind = self.tokens[at].kind
            depth -= kind in CLOSING
            if depth < 0:
                return
            yield at, depth
            depth += kind in CLOSERS

    def descend(self) -> None:
        self.depth += 1
        if self.depth > limits.NESTING:
            raise too_deep(self.source, self.token.at)

    def allow_terms(self, count: int) -> None:
        if count > limits.CLAIM_TERMS:
            raise too_large(self.source.place, limits.CLAIM_TERMS, "terms in one formula")

    def error(self, message: str, token: Token | None = None) -> InputError:
        return self.source.error((token or self.token).at, message)

    def unexpected(self, wanted: str) -> InputError:
        kind, text = self.token.kind, self.token.text
        if kind in _MENDS:
            return self.error(_MENDS[kind])
        if kind[0] == "\\" and kind[1:].isalpha():
            return self.error(f"the command {text} is not known. Write it out, or define it.")
        found = "the end of the formula" if kind == "end" else shown(text)
        follows_value = kind == "word" and self.tokens[self.at - 2].kind == "="
        mend = ' Put a value with spaces in quotes, as in X="very high".' if follows_value else ""
        return self.error(f"expected {wanted}, but found {found}.{mend}")
