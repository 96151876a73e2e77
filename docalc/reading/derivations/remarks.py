"""Which step the words around a formula belong to."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from docalc.reading.derivations import prose
from docalc.reading.derivations.places import ReadingFault
from docalc.reading.derivations.reasons import Span, announces
from docalc.reading.derivations.rows import TextRow
from docalc.reading.formulas.tokens import Token

_OPENS_REASON = re.compile(
    r"[\s&$]*(?:[([{]|\\(?:text\b|quad|tag)|(?:by|since|because|using)\b)|\s+#"
)
_BARE_RULE = re.compile(r"\s*(?:rule|r)\s*[123]\s*", re.IGNORECASE)
_NOTHING = Span(0, 0)


@dataclass(slots=True)
class Statement:
    """The tokens of `a = b = c`, the places of its relations, and the words given for each step.

    `row` has its latest step, and `last_row` its last token. `lead` is the start of its sentence,
    and `name` the words that it is said to equal. `fault` is raised if it proves to be a claim.
    """

    tokens: list[Token]
    relations: list[int]
    row: TextRow
    last_row: TextRow
    name: str = ""
    lead: Span = _NOTHING
    fault: ReadingFault | None = None
    has_quantity: bool = False
    is_denied: bool = False
    is_supposed: bool = False  # Its sentence begins "If a = b", which the graph need not grant.
    is_stray: bool = False  # It stands where a step would, so it must be joined to something.
    has_reasons_above: bool = False
    reasons: dict[int, list[Span]] = field(default_factory=dict)

    def left_side(self) -> list[Token]:
        if self.name:
            return [Token("word", self.name, self.tokens[0].at)]
        return self.tokens[: self.relations[0]]

    def explain(self, span: Span, step: int = 0) -> None:
        """Steps are numbered from 1. The default is the latest."""
        self.reasons.setdefault(step or len(self.relations) or 1, []).append(span)


class Words(NamedTuple):
    """A row with no formula that is read, or a part of a row that has one."""

    span: Span
    row: TextRow
    is_whole: bool


class Remarks:
    """Holds the words since the latest formula. `loose` gathers those that explain no step."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.waiting: list[Words] = []
        self.loose: list[Words] = []

    def text_of(self, span: Span) -> str:
        return self.text[span.start : span.end]

    def are_reasons(self, earlier: Statement, or_blank: bool = False) -> bool:
        """Have only reasons, or else blank lines too, come since the row of that statement?"""
        rows = (words for words in self.waiting if words.row is not earlier.last_row)
        return all(
            (or_blank and not words.row.tokens) or self._is_reason(words, earlier.last_row)
            for words in rows
        )

    def share(
        self, earlier: Statement | None, later: Statement | None, step: int, row: TextRow | None
    ) -> None:
        """Give the waiting words to the step before them, or to `step` of `later`, on `row`."""
        waiting, self.waiting = self.waiting, []
        if earlier and waiting and waiting[0].row is earlier.last_row:
            is_shared = later is not earlier and row is earlier.last_row
            waiting[:1] = self._after(earlier, waiting[0], is_shared)
        if earlier and earlier.relations and not (earlier.has_reasons_above and later is earlier):
            count = 0
            while count < len(waiting) and self._is_reason(waiting[count], earlier.last_row):
                earlier.explain(waiting[count].span)
                count += 1
            del waiting[:count]
        if later and row:
            while waiting and self._is_reason(waiting[-1], row):
                later.explain(waiting.pop().span, step)
                later.has_reasons_above = True
            lead = self._last_sentence(waiting)
            if later is not earlier:
                later.lead = lead
                words = self.text_of(lead)[-200:]
                later.is_denied = bool(prose.DENIES_NEXT.search(words))
                is_hypothesis = bool(later.relations and prose.SUPPOSES.search(words))
                later.is_supposed = is_hypothesis or self._rests_on(earlier, later)
            elif announces(self.text_of(lead)):
                later.explain(lead, step)
        self.loose += waiting

    def _rests_on(self, earlier: Statement | None, later: Statement) -> bool:
        """Is `later` in the same sentence as a supposed equation before it?"""
        if earlier is None or not earlier.is_supposed:
            return False
        between = self.text[earlier.tokens[-1].at : later.tokens[0].at]
        return not prose.ENDS_SUPPOSING.search(between)

    def _after(self, earlier: Statement, words: Words, is_shared: bool) -> list[Words]:
        """A step's own words end with its sentence, or with its clause if a claim follows."""
        text, start = self.text_of(words.span), words.span.start
        end = prose.SENTENCE_END.search(text) or (is_shared and prose.NEW_CLAUSE.match(text))
        cut = start + end.end() if end else words.span.end
        earlier.explain(Span(start, cut))
        earlier.is_denied |= bool(prose.DENIES_LAST.match(text))
        return [words._replace(span=Span(cut, words.span.end))] if cut < words.span.end else []

    def _is_reason(self, words: Words, beside: TextRow) -> bool:
        """Is this row nothing but a reason, for a step on the row `beside`?"""
        text, row = self.text_of(words.span), words.row
        if not (words.is_whole and row.tokens):
            return False
        if row.display is not None:
            return row.display == beside.display
        if prose.leads_on(text):
            return False
        return bool(_OPENS_REASON.match(text) or _BARE_RULE.fullmatch(text))

    def _last_sentence(self, waiting: list[Words]) -> Span:
        if not waiting:
            return _NOTHING
        end = waiting[-1].span.end
        return Span(
            prose.sentence_start(self.text, max(waiting[0].span.start, end - 1000), end), end
        )
