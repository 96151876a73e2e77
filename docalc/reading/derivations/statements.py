"""Gather each chain of formulas from the rows over which it is written."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property

from docalc.reading.derivations import prose
from docalc.reading.derivations.places import JOINING, Spot, laid_out
from docalc.reading.derivations.quantities import Quantities
from docalc.reading.derivations.reasons import Span, rules_in
from docalc.reading.derivations.remarks import Remarks, Statement, Words
from docalc.reading.derivations.rows import Page, TextRow
from docalc.reading.derivations.stretches import RowLayout, Stretch, is_set_off
from docalc.reading.formulas.signs import OPERATORS, RELATIONS

_CHECKED = ("=", "<=", ">=")
_BULLETS = ("-", "*", "+", "•")
_BULLET = re.compile(r"^[^\S\n]*+- ", re.MULTILINE)
_FORMULA = re.compile(r"\b[PpE](?:[(\[_]|\\left)")


class Gatherer:
    """Reads the rows in order. It tells `quantities` of each name at once."""

    def __init__(self, page: Page, quantities: Quantities) -> None:
        self.page, self.quantities, self.error = page, quantities, page.source.error
        self.names = quantities.first_words
        self.remarks = Remarks(page.source.text)
        self.current: Statement | None = None
        self.has_chain = False

    def statements(self) -> Iterator[Statement]:
        for row, layout in laid_out(self.page, self.names):
            yield from self._read(row, layout)
        self.remarks.share(self.current, None, 0, None)
        if self.current:
            yield self.current

    def _read(self, row: TextRow, layout: RowLayout) -> Iterator[Statement]:
        done, passed = 0, None
        for found in layout.stretches():
            stretch = found._replace(start=1) if self._is_bullet(row, layout, found) else found
            if stretch.start == stretch.end:
                continue
            place = Spot(row, layout, stretch, done, passed)
            goes_on = self._goes_on(place)
            if goes_on or self._opens(place):
                yield from self._take(place, goes_on)
                done, passed = stretch.end, None
            else:
                passed = place
        self._add_words(row, layout, done, layout.count)

    def _take(self, place: Spot, goes_on: bool) -> Iterator[Statement]:
        """Make the stretch part of a statement. If that is a new one, the last is finished."""
        stretch, mark, earlier = place.stretch, place.before, self.current
        is_marked = mark.kind == "note" and not mark.text.startswith("\\tag")  # \overset{R2}{=}
        self._add_words(place.row, place.layout, place.done, stretch.start - is_marked)
        self.current = statement = self._go_on(place) if goes_on else self._open(place)
        if earlier and not goes_on:
            yield earlier
        if is_marked:
            step = len(statement.relations) - len(stretch.relations) + 1
            statement.explain(Span(mark.at, place.first.at), step)
            self._pass_over(place.layout, stretch.start - 1, stretch.start)
        statement.fault = statement.fault or place.fault_after(self.page.source.text)
        statement.has_quantity |= stretch.has_quantity or statement.name in self.names
        self.quantities.notice(statement)
        self.has_chain |= bool(stretch.relations)

    def _add_words(self, row: TextRow, layout: RowLayout, start: int, end: int) -> None:
        is_whole = (start, end) == (0, layout.count)
        if start < end or is_whole:
            first = layout.tokens[start].at - len(layout.tokens[start].gap) if start else row.start
            last = layout.tokens[end].at if end < layout.count else row.end
            self.remarks.waiting.append(Words(Span(max(first, row.start), last), row, is_whole))
            self._pass_over(layout, start, end)

    def _pass_over(self, layout: RowLayout, start: int, end: int) -> None:
        """List the formulas among words as not checked."""
        for at in range(start, end):
            token = layout.tokens[at]
            if layout.opens_quantity(at) or (token.kind == "note" and _FORMULA.search(token.text)):
                self.page.skip(token.at)

    def _is_next(self, place: Spot, or_blank: bool = False) -> bool:
        """Have only labels and reasons, or else blank lines too, come since the latest formula?"""
        if self.current is None or place.follows_words:
            return False
        return place.follows_formula or self.remarks.are_reasons(self.current, or_blank)

    def _dangles(self) -> bool:
        return self.current is not None and self.current.tokens[-1].kind in JOINING

    def _is_deeper(self, row: TextRow) -> bool:
        """Is the row indented, as the rest of a long formula is?"""
        assert self.current is not None
        above = self.current.row
        if row.display is not None:
            return row.display == above.display and is_set_off(row.tokens[0])
        return len(row.tokens[0].gap) > len(above.tokens[0].gap) and "$" not in row.tokens[0].gap

    def _is_bullet(self, row: TextRow, layout: RowLayout, stretch: Stretch) -> bool:
        """A - or * that opens a line is a bullet, unless it goes on from the formula above.

        The only dash of a text, before a claim, is a minus.
        """
        first, second = layout.tokens[:2]
        if stretch.start or row.display is not None or first.text not in _BULLETS:
            return False
        if not second.gap or "$" in first.gap or self._dangles():
            return False
        if "$" in second.gap or first.text == "•":
            return True
        is_bare = layout.count == 2 or not (stretch.relations or layout.is_prose(stretch.end))
        is_summand = is_bare and first.text == "+"
        if self.current and self.remarks.are_reasons(self.current, or_blank=is_summand):
            is_listed = self.current.row.tokens[0].text in _BULLETS
            if is_bare or (stretch.end > 1 and self._is_deeper(row) and not is_listed):
                return False
        is_claim = stretch.has_quantity and second.kind not in RELATIONS
        is_whole = stretch.relations or not layout.is_prose(stretch.end)
        return not (first.text == "-" and is_claim and is_whole) or self._has_list

    @cached_property
    def _has_list(self) -> bool:
        return len(_BULLET.findall(self.page.source.text)) > 1

    def _goes_on(self, place: Spot) -> bool:
        """A formula goes on at a sign, on either side of the break, or on an indented row."""
        stretch, kind = place.stretch, place.first.kind
        if self.current is None or place.name():
            return False
        if kind in RELATIONS:
            return not place.follows_words or (stretch.has_quantity and kind in _CHECKED)
        if place.is_stopped:
            return False
        if self._dangles():
            return place.follows_formula or self._is_next(place, or_blank=place.is_fragment)
        if kind in OPERATORS:
            return self._is_next(place, or_blank=place.is_fragment)
        is_factor = stretch.has_quantity or (
            stretch.end == place.layout.count and "⊥" not in place.kinds and place.first.text != "G"
        )
        is_rest = is_factor and not stretch.relations and place.is_alone
        return is_rest and self._is_next(place) and self._is_deeper(place.row)

    def _opens_without_quantity(self, place: Spot) -> bool:
        """Such a stretch is words, unless it is an equation that a later row may go on from."""
        stretch, first, kinds = place.stretch, place.first, place.kinds
        is_remark = bool(kinds & {"⊥", "in"} or {"∀", "\\forall", "="} & place.signs_before)
        if place.before.kind == ",":  # The list of an independence may go on.
            is_remark = is_remark or any(
                t.kind == "⊥" for t in place.layout.tokens[: stretch.start]
            )
        is_edge = "⇒" in {*kinds, place.before.kind} and first.text.isalpha()
        is_adrift = not (place.follows_words or place.precedes_words or is_remark or is_edge)
        if stretch.relations:
            is_whole = place.is_alone or bool(place.name() and not place.precedes_words)
            return is_whole and "⊥" not in kinds
        if is_adrift and place.follows_formula:
            raise self.error(first.at, "this is neither a factor nor a reason.")
        is_label = place.after.kind in (".", ")", ":")
        if is_adrift and not is_label and (kinds & {*OPERATORS, "^"} or first.text[:1].isdigit()):
            self.page.skip(first.at)
        return False

    def _opens(self, place: Spot) -> bool:
        """Is the stretch a claim or a left side, as opposed to a part of a sentence or a reason?"""
        stretch, first, tokens = place.stretch, place.first, place.layout.tokens
        if not stretch.has_quantity:
            return self._opens_without_quantity(place)
        before = self.page.source.text[max(tokens[place.done].at, first.at - 80) : first.at]
        is_adrift = place.follows_formula and not (place.follows_words or place.precedes_words)
        calculates = prose.CALCULATES.search(before)
        if calculates and (place.follows_formula or stretch.relations or self._was_step()):
            raise self.error(
                first.at, f"{calculates[1]!r} is not read. Join formulas by signs alone."
            )
        if stretch.relations:
            is_ground = prose.GROUNDS.search(before) or (
                "&" in first.gap and not place.follows_words
            )
            if is_ground and place.follows_formula and not prose.SENTENCE_END.search(before):
                return not (self.current and self.current.relations)
            return place.is_alone or any(tokens[at].kind in _CHECKED for at in stretch.relations)
        if place.before.kind == "⇒" and self._is_next(place) and self._was_step():
            raise self.error(first.at, "an arrow joins no two formulas. Write = for it.")
        if is_adrift and self.current and self.current.relations:
            raise self.error(first.at, "this is neither a factor nor a reason.")
        rest = place.after
        has_rule = rest.kind == "[" and rules_in(self.page.text_of(Span(rest.at, place.row.end)))
        if has_rule and self._was_step() and not place.is_alone:
            raise self.error(tokens[0].at, "this line gives a rule, but has no =. Add one.")
        return place.is_alone or not self.has_chain

    def _was_step(self) -> bool:
        current = self.current
        return bool(current and current.relations and self.remarks.are_reasons(current))

    def _open(self, place: Spot) -> Statement:
        row, stretch, earlier = place.row, place.stretch, self.current
        relations = [at - stretch.start for at in stretch.relations]
        statement = Statement(place.tokens, relations, row, row, place.name())
        is_under_step = self._was_step() and earlier and earlier.last_row.display == row.display
        self.remarks.share(earlier, statement, 1, row)
        is_promised = prose.CALCULATES.search(self.remarks.text_of(statement.lead)[-80:])
        is_rest = is_promised or (place.is_fragment and place.first.kind in ("+", "*", "/"))
        statement.is_stray = bool(is_under_step or (self.has_chain and is_rest))
        statement.fault = place.fault_before()
        return statement

    def _go_on(self, place: Spot) -> Statement:
        statement, stretch, row = self.current, place.stretch, place.row
        assert statement is not None
        tokens, is_step = place.tokens, place.first.kind in RELATIONS
        if place.first.kind == statement.tokens[-1].kind and self._dangles() and not place.done:
            statement.tokens.pop()  # A sign that ends one row may open the next as well.
            if statement.relations[-1:] == [len(statement.tokens)]:
                statement.relations.pop()
        if is_step or self._dangles():
            self.remarks.share(statement, statement, len(statement.relations) + is_step, row)
        else:
            self.remarks.share(statement, None, 0, None)
        offset = len(statement.tokens) - stretch.start
        statement.relations += [at + offset for at in stretch.relations]
        statement.tokens += tokens
        statement.last_row = row
        if stretch.relations:
            statement.row = row
        return statement
