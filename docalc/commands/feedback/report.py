"""What a reader sees of a verification."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from docalc.commands.feedback import remarks
from docalc.language.diagram import Diagram
from docalc.marking.findings import MarkedIndependence, MarkedLine, Marking, Obstacle
from docalc.marking.goals import Miss
from docalc.rendering import prose
from docalc.rendering.blocks import (
    Block,
    Chain,
    Equation,
    Heading,
    Inline,
    Line,
    Paragraph,
    Picture,
    Style,
)
from docalc.rendering.proofs import justified, present_proof
from docalc_rules.checker import SUBSTITUTE, Lemma, Step, granting
from docalc_rules.expressions import Expression
from docalc_rules.premises import Premises

_FILLED_STEPS = 100  # More than this are shown only on request.
_EVERY_TYPE = "Exact arithmetic shows that every type of unit meets the inequality."


class Report:
    """The feedback on one piece of work. With `withhold`, it shows no step of docalc's own."""

    def __init__(
        self, marking: Marking, diagram: Diagram, premises: Premises, style: Style, withhold: bool
    ) -> None:
        self.marking, self.diagram, self.premises = marking, diagram, premises
        self.style, self.withhold, self.captions = style, withhold, remarks.Captions(marking)

    def blocks(
        self,
        verdict: str,
        missing: Sequence[Expression] | None,
        goal: Expression | None,
        misses: Sequence[Miss] | None,
    ) -> list[Block]:
        """`misses` is None unless the work is graded."""
        blocks = [] if misses is None else [self._grade(verdict, goal, misses)]
        first, *more = self.captions.marked
        about_data = [*self._identification(missing if goal is None else None)]
        if more or (isinstance(first, MarkedLine) and (first.written.reason.rules or first.flaw)):
            blocks += self._derivation(verdict, about_data)
        elif isinstance(first, MarkedLine):
            blocks += self._claim(verdict, first, about_data, graded=misses is not None)
        else:
            blocks += self._independence_claim(verdict, first)
        if skipped := self.marking.skipped:
            lines = f"{prose.plural(len(skipped), 'line')} {', '.join(map(str, skipped))}"
            note = f"Not checked: formulas that stand in prose or in a reason, on {lines}."
            blocks.append(Paragraph([note]))
        return blocks

    def _grade(self, verdict: str, goal: Expression | None, misses: Sequence[Miss]) -> Block:
        if verdict == "proved" and not misses:
            leads: list[Inline] = [" It leads from ", goal, " to the data."] if goal else []
            return Paragraph(["Passed.", *leads])
        if verdict == "unproved" and not misses:
            return Paragraph(["Not graded: a step is undecided."])
        said = (remarks.on_miss(miss, goal, self.captions) for miss in misses)
        return Paragraph(prose.joined([["Not passed."], *said]))

    def _premises(self) -> Iterator[Block]:
        yield from prose.assumed(self.premises.assumptions)
        yield Picture(self.diagram)

    def _claim(
        self, verdict: str, line: MarkedLine, about_data: list[Block], graded: bool
    ) -> Iterator[Block]:
        yield Paragraph([f"{verdict.capitalize()}. The claim was read as:"])
        yield Equation(line.before, line.written.formula, line.written.relation)
        yield from about_data
        yield from self._premises()
        if line.refutation:
            if causes := remarks.on_causes(line, self.withhold):
                yield Paragraph(causes)
            explains = not (graded or self.withhold or line.slip)
            if (blocked := line.obstacle) and (blocked.written or explains):
                yield Paragraph(["It would take this step, which the graph does not allow:"])
                yield Chain(self.premises.graph, blocked.step.before, [_blocked(blocked)])
            yield from self._counterexample(line)
        elif not line.is_true:
            yield Paragraph([remarks.on_undecided(line, self.marking.timed_out)])
        elif line.certificate:
            yield Paragraph([_EVERY_TYPE])
        elif line.found and not line.found.trail.hops:
            yield Paragraph(["The two sides are the same formula."])
        elif line.found and not self.withhold:
            yield Paragraph(["The kernel checked this proof:"])
            yield from present_proof(self.premises, self.marking.proof, self.style)

    def _independence_claim(self, verdict: str, marked: MarkedIndependence) -> Iterator[Block]:
        yield Paragraph([f"{verdict.capitalize()}. The claim was read as:"])
        yield Paragraph([marked.independence])
        yield from self._premises()
        yield Paragraph(self._on_independence(marked))
        yield from self._counterexample(marked)

    def _on_independence(self, marked: MarkedIndependence) -> list[Inline]:
        if marked.path is None:
            return ["The kernel found every path between the two sides blocked."]
        said: list[Inline] = ["The path ", marked.path, " is open."]
        if not marked.path.edges:
            said = ["Both sides speak of ", marked.path, "."]
        if marked.refutation:
            return said
        return [*said, " ", remarks.on_undecided(marked, self.marking.timed_out)]

    def _derivation(self, verdict: str, about_data: list[Block]) -> Iterator[Block]:
        marking, captions = self.marking, self.captions
        yield Paragraph(
            [remarks.summary(verdict, marking, captions), " The derivation was read as:"]
        )
        for chain in marking.chains:
            premises = granting(self.premises, Lemma(chain.left, (), chain.left))
            yield Chain(premises.graph, chain.left, [self._line(premises, x) for x in chain.lines])
        for marked in marking.independences:
            holds = {"follows": "holds", "false": "is false"}.get(marked.mark, "is undecided")
            label = f"{captions.of(marked).capitalize()}: "
            why = self._on_independence(marked)
            yield Paragraph([label, marked.independence, f" {holds}. ", *why])
        for circle in marking.circles:
            starts = captions.listed(chain.lines[0] for chain in circle)
            yield Paragraph(
                [f"The chains from {starts} rest on one another, so one was checked by itself."]
            )
        yield from about_data
        yield from self._premises()
        for each in captions.marked:
            if each.refutation and not (isinstance(each, MarkedLine) and each.recovers):
                yield Heading(f"Why {captions.of(each)} is false")
                yield from self._counterexample(each)
        if not self.withhold:
            yield from self._filled_in()

    def _filled_in(self) -> Iterator[Block]:
        filled = [
            (chain, line, line.found)
            for chain in self.marking.chains
            for line in chain.lines
            if line.found and (line.found.trail.length > 1 or line.found.lemmas)
        ]
        most = {"full": float("inf"), "auto": _FILLED_STEPS, "folded": 0}[self.style.detail]
        if sum(found.trail.length for *_, found in filled) > most:
            yield Paragraph(["The steps that were filled in are in the JSON, and in full detail."])
            return
        for chain, line, found in filled:
            yield Heading(f"{self.captions.of(line).capitalize()}, filled in")
            premises = granting(self.premises, Lemma(chain.left, (), chain.left))
            yield from present_proof(premises, found.proof(line.written.formula), self.style)

    def _line(self, premises: Premises, line: MarkedLine) -> Line:
        """A wrong reason is shown as the writer gave it, and never replaced by the right one."""
        written, label = line.written, self.captions.of(line)
        shown = Line(written.formula, written.reason.text, status="right", sign=written.relation)
        if not line.is_true:
            return self._faulty(shown, line, label.capitalize())
        if line.certificate:
            return shown._replace(remark=[_EVERY_TYPE])
        if line.restates:
            return shown._replace(remark=["Another chain proves it."])
        hops = line.found.trail.hops if line.found else []
        rules = ", ".join(line.found.rules()) if line.found else ""
        if line.flaw:
            remark = remarks.on_flaw(line.flaw, line, label, self.withhold)
            if line.flaw.kind == "rule" and not self.withhold:
                remark.append(f" It takes {rules or 'no step'}.")
            return shown._replace(status="doubtful", remark=remark)
        if len(hops) > 1:
            count = "several steps" if self.withhold else f"{len(hops)} steps"
            shown = shown._replace(remark=[f"{label.capitalize()} takes {count}."])
        if self.withhold or not hops:
            return shown
        reason = written.reason
        if reason.text and not (reason.rules or reason.independences):
            unread = f"Its reason names no rule, and was not checked. It takes {rules}."
            return shown._replace(remark=[unread])
        step = Step(hops[0].rule, hops[0].before, hops[0].after)
        if len(hops) > 1 or step.rule == SUBSTITUTE:
            return shown._replace(reason=rules)
        premises = granting(premises, Lemma(line.before, (), line.before))
        return justified(premises, written.formula, step)._replace(status="right", sign=shown.sign)

    def _faulty(self, shown: Line, line: MarkedLine, label: str) -> Line:
        if line.refutation is None:
            why = remarks.on_undecided(line, self.marking.timed_out)
            return shown._replace(status="doubtful", remark=[f"{label} is undecided. {why}"])
        if line.recovers:
            back = "does not equal the line above, but it does equal the one the chain began with."
            return shown._replace(status="doubtful", remark=[f"{label} {back}"])
        remark: list[Inline] = [f"{label} is false."]
        if causes := remarks.on_causes(line, self.withhold):
            remark += [" ", *causes]
        shown, blocked = shown._replace(status="wrong", remark=remark), line.obstacle
        if blocked is None or not blocked.written:
            return shown
        step = blocked.step
        if (step.before, step.after) != (line.before, shown.formula):
            remark += [" It turns ", step.before, " into ", step.after, "."]
        if (named := line.written.reason.rules) and step.rule not in named:
            remark.append(f" That would take {step.rule}.")
        return _blocked(blocked)._replace(formula=shown.formula, remark=remark)

    def _identification(self, missing: Sequence[Expression] | None) -> Iterator[Block]:
        main = self.marking.conclusion
        if missing is None or main is None or main.relation != "=":
            return
        side: list[Inline] = ["The right side"]
        if len(self.marking.chains) > 1:
            side += [" for ", main.left]
        if missing:
            lacks = " is not an identification: the data do not give "
            yield Paragraph([*side, lacks, *remarks.some_of(missing), "."])
        else:
            yield Paragraph([*side, " is an identification: it uses only the data."])

    def _counterexample(self, marked: remarks.Marked) -> Iterator[Block]:
        from docalc.commands.models import present_example
        from docalc.proof_log.refutation import as_equation

        if marked.refutation is None:
            return
        if isinstance(marked, MarkedLine):
            sides = [marked.before, marked.written.formula]
        else:
            _, equation = as_equation(self.premises, marked.independence)
            sides = [equation.left, equation.right]
            yield Paragraph(["It would make these two equal: ", *prose.listed(sides), "."])
        if example := marked.refutation.example:
            yield from present_example(example, self.premises.graph, sides)
        else:
            yield Paragraph(["It fails in a linear Gaussian model. No small table shows that."])


def _blocked(obstacle: Obstacle) -> Line:
    step = obstacle.step
    return Line(step.after, step.rule, step, obstacle.needs, obstacle.path, "wrong")
