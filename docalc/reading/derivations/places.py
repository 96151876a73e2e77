"""Where a stretch of mathematics stands: its row, and the words and signs on either side."""

from __future__ import annotations

from collections.abc import Container, Iterator
from typing import NamedTuple

from docalc.reading.derivations import prose
from docalc.reading.derivations.reasons import rules_in
from docalc.reading.derivations.rows import Page, TextRow
from docalc.reading.derivations.stretches import (
    RowLayout,
    Stretch,
    is_set_off,
    is_spaced,
    may_touch,
)
from docalc.reading.formulas.signs import CLOSERS, CLOSING, OPERATORS, RELATIONS
from docalc.reading.formulas.tokens import Token
from docalc.reading.source import shown

JOINING = RELATIONS | OPERATORS


class ReadingFault(NamedTuple):
    """Why a formula cannot be read as it stands, should it prove to be part of a claim."""

    at: int
    message: str


def laid_out(page: Page, names: Container[str]) -> Iterator[tuple[TextRow, RowLayout]]:
    """The rows, joined for as long as a formula's bracket is open."""

    def joined(rows: list[TextRow]) -> tuple[TextRow, RowLayout]:
        tokens = [token for row in rows for token in row.tokens]
        whole = TextRow(tokens, rows[0].start, rows[-1].end, rows[0].display)
        return whole, RowLayout(tokens, page.vocabulary, names)

    waiting, depth = list[TextRow](), 0
    for row in page.rows():
        if waiting and depth > 0 and row.tokens and row.tokens[0].kind not in RELATIONS:
            waiting.append(row)
            depth += sum((token.kind in CLOSERS) - (token.kind in CLOSING) for token in row.tokens)
            continue
        if waiting:
            yield joined(waiting)
        _, layout = joined([row])
        waiting, depth = [], layout.unclosed
        if depth and _is_formula(row, layout):
            waiting = [row]
        else:
            yield row, layout
    if waiting:
        yield joined(waiting)


def _is_formula(row: TextRow, layout: RowLayout) -> bool:
    opens_with_sign = row.tokens[0].kind in JOINING
    return row.display is not None or opens_with_sign or layout.has_quantity(0, layout.count)


class Spot:
    """A stretch in its row. The row's latest formula ends at `done`, which is 0 if it has none.

    `previous` is the place of the stretch before this one, if that was taken for words.
    """

    def __init__(
        self, row: TextRow, layout: RowLayout, stretch: Stretch, done: int, previous: Spot | None
    ) -> None:
        self.row, self.layout, self.stretch, self.done = row, layout, stretch, done
        self.first, self.before, self.after = (
            layout.tokens[at] for at in (stretch.start, stretch.start - 1, stretch.end)
        )
        between = list(
            layout.top_level(previous.stretch.start if previous else done, stretch.start)
        )
        self.signs_before: set[str] = {layout.tokens[at].kind for at in between}
        self.follows_words: bool = any(map(layout.is_prose, between))
        if previous:
            self.signs_before |= previous.signs_before
            self.follows_words |= previous.follows_words
        self.follows_formula = done > 0
        self.precedes_words = layout.is_prose(stretch.end)

    @property
    def tokens(self) -> list[Token]:
        return self.row.tokens[self.stretch.start : self.stretch.end]

    @property
    def kinds(self) -> set[str]:
        """Those of its tokens, and of the one after it."""
        return {token.kind for token in [*self.tokens, self.after]}

    @property
    def is_stopped(self) -> bool:
        """Does punctuation part it from a formula earlier in the row?"""
        return self.follows_formula and not self.signs_before.isdisjoint(",;:.?!⇒")

    @property
    def is_alone(self) -> bool:
        """Does it have its row to itself, but for a label and a reason in brackets?"""
        is_labelled = not self.follows_words or self.before.kind == ":"
        return is_labelled and not (self.follows_formula or self.precedes_words)

    @property
    def is_fragment(self) -> bool:
        """Is it mathematics that cannot stand by itself? In text, * and - may be Markdown's."""
        is_claim = self.stretch.relations and self.first.kind not in ("+", "*", "/")
        is_text = self.row.display is None and "$" not in self.first.gap
        is_markdown = is_text and self.first.text in ("*", "-")
        return self.stretch.has_quantity and self.is_alone and not (is_claim or is_markdown)

    def name(self) -> str:
        """The words of `Total effect = ...`, if they are a name and no reason or sentence."""
        layout, start = self.layout, self.stretch.start
        if self.follows_formula or self.first.kind != "=":
            return ""
        while start and layout.is_prose(start - 1) and not may_touch(layout.tokens[start - 1].text):
            start -= 1
        words = " ".join(token.text for token in layout.tokens[start : self.stretch.start])
        return "" if rules_in(words) or words[-1:].isdigit() else words

    def fault_before(self) -> ReadingFault | None:
        """A word that touches an equation's start must be one that leads up to equations."""
        layout, start, word = self.layout, self.stretch.start, self.before
        if not layout.is_prose(start - 1) or is_set_off(self.first) or self.name():
            return None
        is_doubtful = layout.is_variable(start) and layout.opens_quantity(start + 1)
        if not is_doubtful and (may_touch(word.text) or word.text[:1].isdigit()):
            return None
        mend = "If it is part of a sentence, put a colon before the equation."
        return ReadingFault(
            word.at, f"{shown(word.text)} is not read as part of the equation. {mend}"
        )

    def fault_after(self, text: str) -> ReadingFault | None:
        """A word that touches a formula's end must open a reason or go on with the sentence."""
        layout, end, word = self.layout, self.stretch.end, self.after
        if not self.precedes_words:
            return None
        rest = text[word.at : min(self.row.end, word.at + 80)]
        if scales := prose.SCALES.match(rest):
            return ReadingFault(
                word.at, f"{scales[1]!r} is not read. Join formulas by signs alone."
            )
        follows_factor = layout.tokens[end - 2].kind in ("term", *CLOSING)
        is_doubtful = layout.is_variable(end - 1) and follows_factor
        is_known = may_touch(word.text) or rules_in(rest)
        if is_spaced(word) or (is_known and word.gap and not is_doubtful):
            return None
        mend = "Put a reason in brackets."
        return ReadingFault(word.at, f"{shown(word.text)} is neither a factor nor a reason. {mend}")
