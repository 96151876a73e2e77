"""The result of `derive` and `identify`: its attributes, its proof log and what a reader sees."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

from docalc.commands.result import Result
from docalc.identification.solution import Solution, length
from docalc.language.problem import Problem
from docalc.language.verdicts import IDENTIFIABLE, NOT_IDENTIFIABLE, UNKNOWN
from docalc.reading.problems import read_data
from docalc.rendering import prose
from docalc.rendering.blocks import (
    Block,
    Equation,
    Heading,
    Inline,
    NodeSet,
    Paragraph,
    Picture,
    Style,
    Table,
)
from docalc_rules.expressions import Expression, Indicator, Policy, Term, subexpressions
from docalc_rules.rewriting import free
from docalc_rules.separation import Path
from docalc_rules.symbols import Symbol, names
from docalc_search.terms.naming import Naming

if TYPE_CHECKING:
    from docalc.commands.evidence import Evidence
    from docalc.models.pairs import TwoModels

_MOST_LISTED = 4  # Of the terms that say what is seen of partly recorded variables.
_GUIDES = {
    "exact": "exact distances",
    "closure": "the closure of the data",
    "districts": "ID's outlines",
    "recovery": "the theorems on missing data",
}
_EXHAUSTED = (
    "No steps of do-calculus and probability theory lead from the query to these data. For such "
    "data no theorem says that the rules are complete, so the query may still be identifiable."
)


class Answer(Result):
    """A verdict, with the estimand and its proof or with the reason that there is none.

    `guide` names what led the search: "exact", "closure", "districts", "recovery", or "none" if no
    search ran. `shortest` says that no proof without lemmas is shorter.
    """

    def __init__(
        self,
        problem: Problem,
        solution: Solution,
        trace: bool = False,
        explain: bool = False,
        timed: bool = False,
    ) -> None:
        self.problem, self.solution = problem, solution
        self.estimand, self.where, self.proof = solution.estimand, solution.where, solution.proof
        self.guide, self.shortest = solution.guide, solution.shortest
        self.run = solution.runs[0] if solution.runs else None
        self._trace, self._explain, self._timed = trace, explain, timed

    @cached_property
    def verdict(self) -> str:  # type: ignore[override]
        """Where the solver only failed, two models may show that nothing could succeed."""
        found = self.solution.verdict
        is_settled = found in (IDENTIFIABLE, NOT_IDENTIFIABLE) or (found == UNKNOWN and self._timed)
        return found if is_settled or not self.models else NOT_IDENTIFIABLE

    @property
    def reason(self) -> str:
        """Why the solver found no estimand, unless two models say more."""
        return self.solution.reason if self.verdict == self.solution.verdict else ""

    @property
    def id_agrees(self) -> bool | None:
        """Does ID reach the search's verdict? None unless both ran to an end."""
        runs, verdict = self.solution.runs, self.solution.verdict
        if not runs or self.guide == "none" or verdict == UNKNOWN or not self.problem.effect:
            return None
        return (verdict == IDENTIFIABLE) == runs[0].identifiable

    @property
    def steps(self) -> int:
        """The length of the proof. Substituting a lemma is no step of its own."""
        return length(self.proof or ())

    @property
    def terms(self) -> int:
        """The terms written in the estimand and its `where` entries."""
        return self.solution.terms

    @property
    def free(self) -> list[Symbol]:
        """Variables of the estimand that the query lacks: any value of them will do."""
        symbols = () if self.estimand is None else free(self.estimand) - free(self.problem.query)
        return sorted(symbol for symbol in symbols if not symbol.value)

    @cached_property
    def evidence(self) -> Evidence | None:
        """For "not identifiable", the hedges of an effect and their models. Built on first use."""
        if self.verdict != NOT_IDENTIFIABLE:
            return None
        from docalc.commands.evidence import find_evidence

        return find_evidence(self.problem)

    @property
    def path(self) -> Path | None:
        """The hidden causes that keep a counterfactual from being identified, if such are why."""
        from docalc.commands.refusal import joining_path

        obstruction = self.solution.obstruction
        return joining_path(self.problem, obstruction) if obstruction else None

    @cached_property
    def models(self) -> TwoModels | None:
        """Two models that agree on the data and differ on the query. Looked for on first use."""
        if self.solution.verdict == IDENTIFIABLE:
            return None
        from docalc.evidence.two_models import BUDGET, two_models

        # Where a theorem already says no, the models only illustrate it.
        is_settled = self.solution.obstruction and self.solution.verdict == NOT_IDENTIFIABLE
        return two_models(self.problem, BUDGET // 16 if is_settled else BUDGET)

    def _models_shown(self) -> TwoModels | None:
        """The parity models of a hedge are shown in their place, where there are such."""
        has_parity = self.evidence and self.evidence.parity_models
        return self.models if self.verdict == NOT_IDENTIFIABLE and not has_parity else None

    def to_dict(self) -> dict[str, Any]:
        from docalc.proof_log.writing import estimand_fields, header, proof_fields

        problem = self.problem
        fields = header(
            self.verdict, problem.diagram, problem.data, problem.assumptions, problem.query
        )
        if self.estimand is not None:
            fields |= estimand_fields(self.estimand, self.where)
        if self.proof:
            fields |= proof_fields(self.proof)
        if self.evidence:
            fields |= self.evidence.to_dict()
        if self.solution.obstruction and self.solution.verdict == NOT_IDENTIFIABLE:
            from docalc.commands.refusal import obstruction_fields

            fields |= obstruction_fields(problem, self.solution.obstruction)
        if models := self._models_shown():
            from docalc.proof_log.countermodels import countermodel_fields

            fields |= countermodel_fields(models)
        return fields | {"notes": self._notes()}

    def _notes(self) -> dict[str, Any]:
        """How the answer came about. `check` does not vouch for these."""
        notes: dict[str, Any] = {
            "reason": self.reason,
            "free": [str(symbol) for symbol in self.free],
            "criterion": self._criterion(),
        }
        notes = {key: value for key, value in notes.items() if value}
        if self.guide != "none":
            notes |= {"guide": self.guide, "shortest": self.shortest}
            notes |= {"goals_expanded": len(self.solution.expanded), "id_agrees": self.id_agrees}
        if self._trace:
            notes["trace"] = [str(goal) for goal in self._goals()]
        return notes

    def _criterion(self) -> str | None:
        from docalc.identification.criteria.naming import criterion_of

        if self.estimand is None or self.where:
            return None
        return criterion_of(self.problem, self.estimand)

    def _goals(self) -> list[Term]:
        naming = Naming.of(self.problem.graph)
        return [naming.term(expansion.goal) for expansion in self.solution.expanded]

    def present(self, style: Style) -> list[Block]:
        problem = self.problem
        blocks: list[Block] = [Heading(self.verdict.capitalize()), *self.present_argument(style)]
        if self.verdict == NOT_IDENTIFIABLE:
            from docalc.commands.refusal import present_prospects

            obstruction = self.solution.obstruction
            has_hedge = bool(self.evidence or (obstruction and obstruction.effect))
            blocks.append(present_prospects(problem, has_hedge, style))
        if problem.diagram.adjusted:
            blocks += self._adjusted()
        if self.id_agrees is False:
            blocks.append(Paragraph(["The search and ID disagree. That is a fault in docalc."]))
        if self._explain:
            blocks += self._explanation()
        if self._trace:
            blocks += self._expanded()
        return blocks

    def present_argument(self, style: Style) -> list[Block]:
        """The formula with its derivation, or why there is none."""
        problem = self.problem
        if self.verdict != IDENTIFIABLE:
            asked = Paragraph(["The query is ", problem.query, "."])
            return [asked, *present_data(problem), *self._refusal(style)]
        blocks = [Picture(problem.diagram), *present_data(problem), *self.present_estimand()]
        blocks += [Paragraph([self.reason])] if self.reason else []
        return blocks + self._derivation(style)

    def present_estimand(self) -> list[Block]:
        """The formula with its `where` entries, and what a reader needs to know of it."""
        assert self.estimand is not None
        blocks: list[Block] = [
            Equation(self.problem.query, self.estimand),
            *prose.where(self.where),
        ]
        if loose := self.free:
            opening = f"Any {prose.plural(len(loose), 'value')} of "
            ending = " will do: the result is the same."
            blocks.append(Paragraph([opening, *prose.listed(loose), ending]))
        if any(map(_is_bracket, subexpressions(self.estimand))):
            blocks.append(Paragraph(["A bracket is 1 where its equation holds, and 0 elsewhere."]))
        if name := self._criterion():
            blocks.append(Paragraph([f"This is the formula of the {name}."]))
        return blocks

    def _derivation(self, style: Style) -> list[Block]:
        from docalc.rendering.proofs import present_proof

        if not self.proof:
            return []
        if not any(lemma.steps for lemma in self.proof):
            return [Paragraph(["The data give the query as it stands."])]
        remarks = [prose.kernel_checked(self.steps)]
        if self.shortest:
            remarks.append("No proof without lemmas is shorter.")
        if self.guide in _GUIDES and not style.handout:
            remarks.append(f"Guide: {_GUIDES[self.guide]}.")
        if self.id_agrees and not style.handout:
            remarks.append("ID agrees.")
        chains = present_proof(self.problem.premises, self.proof, style)
        return [Heading("Derivation"), *chains, Paragraph([" ".join(remarks)])]

    def _refusal(self, style: Style) -> list[Block]:
        from docalc.commands import evidence, refusal

        problem, obstruction = self.problem, self.solution.obstruction
        blocks: list[Block] = [Picture(problem.diagram)]
        if self.evidence:
            blocks = [*self.evidence.present(problem.diagram), *self.evidence.present_models()]
        elif obstruction:
            blocks = refusal.present_obstruction(problem, obstruction)
        if self.verdict != NOT_IDENTIFIABLE:
            blocks.append(Paragraph([self.reason or _EXHAUSTED]))
        if models := self._models_shown():
            blocks += evidence.present_two_models(problem, models)
        if self.id_agrees and self.guide != "districts" and not style.handout:
            blocks.append(Paragraph(["The search exhausted the rules without a proof. ID agrees."]))
        return blocks

    def _adjusted(self) -> list[Block]:
        """Whether the nodes that the diagram marks as adjusted would do."""
        from docalc.identification.criteria.backdoor import is_adjustment_set

        diagram = self.problem.diagram
        treatments, outcomes = sorted(diagram.exposure), sorted(diagram.outcome)
        if effect := self.problem.effect:
            treatments, outcomes = sorted(names(effect.do)), sorted(names(effect.outcome))
        marked = sorted(diagram.adjusted)
        words: list[Inline] = ["The diagram marks ", NodeSet(marked), " as adjusted. "]
        if not (treatments and outcomes):
            return [Paragraph([*words, "The query does not condition on them."])]
        valid = diagram.adjusted.isdisjoint(diagram.latent) and is_adjustment_set(
            diagram.graph, treatments, outcomes, marked
        )
        words += ["That is a valid" if valid else "That is no valid", " adjustment set for the "]
        return [
            Paragraph([*words, "effect of ", NodeSet(treatments), " on ", NodeSet(outcomes), "."])
        ]

    def _explanation(self) -> Iterator[Block]:
        from docalc.commands.explanation import explain

        if not self.solution.runs:
            yield Paragraph(["ID did not run, so there is no run to explain."])
        for run in self.solution.runs:
            yield Heading("ID at work")
            yield from explain(run)

    def _expanded(self) -> list[Block]:
        rows: list[list[Inline]] = [
            [str(number), goal, str(done.moves), "none" if done.steps is None else str(done.steps)]
            for number, (goal, done) in enumerate(
                zip(self._goals(), self.solution.expanded, strict=True), 1
            )
        ]
        if not rows:
            return [Paragraph(["The search expanded no goal: its guide settled the question."])]
        return [Heading("Goals expanded"), Table(("Order", "Goal", "Moves", "Best proof"), rows)]


def _is_bracket(part: Expression) -> bool:
    return isinstance(part, Indicator) or (isinstance(part, Policy) and not part.stochastic)


def present_data(problem: Problem) -> list[Block]:
    """Name the data, unless they are the usual joint distribution, and any assumptions."""
    blocks: list[Block] = []
    if problem.data[_MOST_LISTED:] and problem.data == read_data(problem.diagram, None):
        blocks.append(Paragraph(["The data are all that is seen."]))
    elif not problem.observational:
        blocks.append(Paragraph(["The data are ", *prose.listed(problem.data), "."]))
    return blocks + prose.assumed(problem.assumptions)
