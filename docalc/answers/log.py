"""The proof log: an answer as JSON, with all that `check` needs to replay it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from docalc_rules.checker import Proof

if TYPE_CHECKING:
    from docalc.answers.answer import Answer

FORMAT, VERSION = "docalc proof log", 1


def header(verdict: str) -> dict[str, Any]:
    return {"format": FORMAT, "version": VERSION, "verdict": verdict}


def proof_fields(proof: Proof) -> dict[str, Any]:
    """The theorem's steps come first. A step with `"lemma": k` belongs to the k-th lemma."""
    steps = []
    for number, lemma in reversed(list(enumerate(proof, 1))):
        for rule, before, after, at in lemma.steps:
            step: dict[str, Any] = {"rule": rule, "before": str(before), "after": str(after)}
            if at:
                step["at"] = at
            if number < len(proof):
                step["lemma"] = number
            steps.append(step)
    lemmas = [{"left": str(e.left), "right": str(e.right), "where": e.where} for e in proof[:-1]]
    return {"steps": steps, "lemmas": lemmas} if lemmas else {"steps": steps}


def answer_fields(answer: Answer) -> dict[str, Any]:
    fields = header(answer.verdict) | answer.problem.fields()
    if answer.estimand is not None:
        fields["estimand"] = str(answer.estimand)
        if answer.where:
            fields["where"] = [f"{left} = {right}" for left, right in answer.where]
    if answer.proof:
        fields |= proof_fields(answer.proof)
    if answer.evidence:
        fields |= answer.evidence.to_dict()
    return fields | {"notes": _notes(answer)}


def _notes(answer: Answer) -> dict[str, Any]:
    """How the answer came about. `check` does not vouch for these."""
    from docalc.answers.presentation import criterion, traced

    notes: dict[str, Any] = {
        "reason": answer.reason,
        "free": [str(symbol) for symbol in answer.free],
        "criterion": criterion(answer),
    }
    notes = {key: value for key, value in notes.items() if value}
    if answer.guide != "none":
        notes |= {"guide": answer.guide, "shortest": answer.shortest}
        notes |= {"goals_expanded": len(answer.expanded), "id_agrees": answer.id_agrees}
    if "trace" in answer.extras:
        notes["trace"] = [str(term) for term, _ in traced(answer)]
    return notes
