"""Prove it yourself: the steps so far, the terms to pick from, and the steps to try on one.

The steps are kept as text in the page's address, so the kernel judges each anew every time.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from docalc.commands.derive import solve
from docalc.commands.result import Result
from docalc.commands.steps import DEAD_END, as_line
from docalc.commands.verify import verify
from docalc.language.plain import PlainReader
from docalc.page.form import Form, button
from docalc.rendering import prose
from docalc.rendering.blocks import Block, Chain, Heading, Line, Paragraph, Picture, Style
from docalc.rendering.html import HTML
from docalc.rendering.markup import text
from docalc.teaching.candidates import Candidate, Occurrence, candidates, judge, places
from docalc.teaching.proposals import joinings
from docalc.teaching.ways import Tutor
from docalc_rules.checker import Step, unavailable
from docalc_rules.expressions import Expression

_HINT = "hint"
_MOST_OFFERED = 120
_NOT_TAKEN = "This is a hint: you have not taken this step yet."


class Practice(Result):
    """A student's derivation of the query, as far as it has got."""

    def __init__(self, form: Form) -> None:
        self.form, self.problem = form, form.problem()
        self.tutor = Tutor(self.problem, solve)
        self.taken: list[Candidate] = []
        self.line = self.problem.query
        for record in form.steps.splitlines():
            candidate = self._judged(record)
            if not (candidate and candidate.legal):
                break
            self.taken.append(candidate)
            self.line = candidate.line
        self.verdict = "done" if self.tutor.is_finished(self.line) else "begun"

    def present(self, style: Style) -> list[Block]:
        return [Picture(self.problem.diagram), self._chain(self.taken)]

    def to_dict(self) -> dict[str, Any]:
        """The log of what `verify` makes of the lines."""
        lines = [self.problem.query, *(candidate.line for candidate in self.taken)]
        form, work = self.form, "\n= ".join(map(str, lines))
        return verify(
            self.problem.diagram, work, form.data_terms, assume=form.assumptions
        ).to_dict()

    def html(self) -> str:
        """The derivation, with any step that was tried or hinted at as its last line."""
        hinted = self.form.tried == _HINT and self.verdict != "done"
        trial = self.tutor.hint(self.line) if hinted else self._judged(self.form.tried)
        blocks = [Picture(self.problem.diagram, hidden=True), *self._opening()]
        blocks.append(self._chain(self.taken, trial))
        if hinted and not trial:
            blocks.append(Paragraph([DEAD_END]))
        actions = self._actions(trial if trial and trial.legal else None)
        if self.verdict == "done":
            done = f"Done, in {prose.counted(len(self.taken), 'step')}: the data give this line."
            return self.form.html([*blocks, Heading(done)]) + actions
        terms = list(places(self.line))
        picked = self._picked(terms)
        offered = self._offered(picked)
        # One writer, so that a big set has the same name in the derivation and on the buttons.
        formulas = [part for candidate in offered for part in _shown_parts(candidate, picked)]
        writer = self.form.writer([*blocks, unshown := Paragraph(formulas)])
        body = "".join(writer.block(b) for b in writer.document.blocks if b is not unshown)
        choices = self._terms(writer, terms, picked) + self._options(writer, offered, picked)
        return f'<div class="docalc practice">{body}{actions}{choices}</div>'

    def _opening(self) -> Iterator[Block]:
        data = prose.listed(self.problem.data)
        yield Paragraph(["Rewrite the query until every term comes from the data, ", *data, "."])
        if lost := len(self.form.steps.splitlines()) - len(self.taken):
            steps = prose.counted(lost, "earlier step")
            yield Paragraph([f"The question has changed, so {steps} no longer can be taken."])

    def _chain(self, steps: Sequence[Candidate], trial: Candidate | None = None) -> Chain:
        premises = self.problem.premises
        lines: list[Line] = [as_line(premises, candidate) for candidate in steps]
        if trial:
            line = as_line(premises, trial)
            lines.append(line._replace(remark=[_NOT_TAKEN]) if trial.legal else line)
        return Chain(premises.graph, self.problem.query, lines)

    def _judged(self, record: str) -> Candidate | None:
        """The step that `_record` wrote, on the current line. None if the text is anything else."""
        reader = PlainReader(self.problem.diagram.graph.index)
        try:
            rule, before, after, at = json.loads(record)
            step = Step(rule, reader.expression(str(before)), reader.expression(str(after)), at)
            return judge(self.problem.premises, step, self.line)
        except (ValueError, TypeError, RecursionError):
            return None

    def _picked(self, terms: Sequence[Occurrence]) -> Occurrence | None:
        """Until the student picks, the first term that the data do not give."""
        numbered = {str(number): place for number, place in enumerate(terms)}
        if self.form.term:
            return numbered.get(self.form.term)
        return next(place for place in terms if unavailable(place.term, self.problem.data))

    def _offered(self, picked: Occurrence | None) -> list[Candidate]:
        """The steps on a term or, with none picked, those that join terms."""
        if picked:
            return candidates(self.problem, self.line, picked.term, picked.at)
        steps = (Step(rule, part, after) for part, (rule, after) in joinings(self.line))
        return list(filter(None, (judge(self.problem.premises, s, self.line) for s in steps)))

    def _after(self, steps: Iterable[Candidate]) -> dict[str, str]:
        return {"steps": "\n".join(map(_record, steps)), "term": "", "tried": ""}

    def _actions(self, hinted: Candidate | None) -> str:
        buttons = []
        if hinted:
            buttons.append(button("Take this step", self._after([*self.taken, hinted])))
        elif self.verdict != "done":
            buttons.append(button("Hint", {"tried": _HINT}, undoable=False))
        if self.taken:
            buttons.append(button("Take back a step", self._after(self.taken[:-1])))
            buttons.append(button("Start again", self._after([])))
        return f'<div class="row actions">{"".join(buttons)}</div>'

    def _terms(self, writer: HTML, terms: Sequence[Occurrence], picked: Occurrence | None) -> str:
        if len(terms) < 2:
            return ""
        labels: list[tuple[str, Occurrence | None]] = [(writer.prose([p.term]), p) for p in terms]
        buttons = (
            button(label, {"term": str(i), "tried": ""}, undoable=False, pressed=place == picked)
            for i, (label, place) in enumerate([*labels, ("several", None)])
        )
        return f'<p class="title">Pick a term</p><div class="row terms">{"".join(buttons)}</div>'

    def _options(
        self, writer: HTML, offered: Sequence[Candidate], picked: Occurrence | None
    ) -> str:
        """Steps that the graph forbids look like the others: finding that out is the exercise."""
        buttons = []
        for candidate in offered[:_MOST_OFFERED]:
            formulas = writer.prose(prose.listed(_shown_parts(candidate, picked), " becomes "))
            label = f"<b>{text(candidate.step.rule)}</b>{formulas}"
            if candidate.legal:
                buttons.append(button(label, self._after([*self.taken, candidate])))
            else:
                buttons.append(button(label, {"tried": _record(candidate)}, undoable=False))
        title = "Pick what it becomes" if offered else "No step applies here"
        if len(offered) > _MOST_OFFERED:
            title += f" (the first {_MOST_OFFERED} of {len(offered):,} steps)"
        return f'<p class="title">{title}</p><div class="options">{"".join(buttons)}</div>'


def _record(candidate: Candidate) -> str:
    step = candidate.step
    return json.dumps([step.rule, str(step.before), str(step.after), step.at])


def _shown_parts(candidate: Candidate, picked: Occurrence | None) -> list[Expression]:
    """What a step rewrites goes without saying if it is the picked term."""
    return [candidate.step.after] if picked else [candidate.step.before, candidate.step.after]
