"""What `derive` says of a counterfactual that has no estimand, and what to try after any "no"."""

from __future__ import annotations

from collections import Counter
from typing import Any

from docalc.commands.evidence import Evidence
from docalc.evidence.hedges import generous_run
from docalc.identification.criteria.instruments import quick_instruments
from docalc.identification.solution import Obstruction
from docalc.language.problem import Problem
from docalc.proof_log.factors import generous_data
from docalc.rendering import prose
from docalc.rendering.blocks import Block, Inline, NodeSet, Paragraph, Picture, Style
from docalc_rules.expressions import terms
from docalc_rules.separation import Path, Separation, open_path
from docalc_rules.symbols import Symbol, has_worlds, names

_MOST_SHOWN = 6  # Events. A larger factor is named by its variables.


def obstruction_fields(problem: Problem, found: Obstruction) -> dict[str, Any]:
    fields: dict[str, Any] = {"factor": str(found.factor)}
    if hedges := _hedges(problem, found):
        fields["hedges"] = [{"inner": inner, "outer": outer} for inner, outer in hedges.hedges]
    return {"obstruction": fields}


def present_obstruction(problem: Problem, found: Obstruction) -> list[Block]:
    """The factor that the data cannot give, and why not."""
    subject: list[Inline] = (
        ["The query"] if found.term == problem.query else ["Its term ", found.term]
    )
    if found.effect and (hedges := _hedges(problem, found)):
        own = found.effect == found.term
        needs: list[Block] = [Paragraph([*subject, " needs the effect ", found.effect, "."])]
        return ([] if own else needs) + hedges.present(problem.diagram)
    assert found.values
    one, other = found.values
    events = found.factor.outcome
    joint: list[Inline] = [found.factor]
    if len(events) > _MOST_SHOWN:
        joint = ["the joint distribution of ", NodeSet(sorted(names(events))), " across worlds"]
    words: list[Inline] = [*subject, " needs ", *joint, ", which has both ", one, " and ", other]
    words += [" in one unit. No experiment can show that. ", *_cause(problem, found)]
    return [Picture(problem.diagram), Paragraph([*words, *_advice(problem, found)])]


def _advice(problem: Problem, found: Obstruction) -> list[Inline]:
    """How declaring or fixing values might get round the obstruction."""
    assert found.values
    one, other = found.values
    declared, are_fixed = problem.diagram.values, one.value and other.value
    compared = names(side for a in problem.assumptions for side in (a.left, a.right))
    if undeclared := sorted(compared.difference(declared)):
        return [
            f" Assumptions are used only for declared values: add {prose.as_binary(undeclared)}, "
            "or other values, to the graph."
        ]
    if one.name not in declared and not _twice(found):
        caveat = " This is for variables that may have more than two values. If "
        mend = f" has only two, add {prose.as_binary([one.name])} to the graph."
        return [caveat, Symbol(one.name), mend]
    if problem.assumptions and not are_fixed:
        values = prose.listed(Symbol(one.name, value=value) for value in ("1", "0"))
        opening = " The assumptions may help once each value is fixed: write "
        return [opening, *values, " if a prime means the opposite, and so for the rest."]
    return []


def joining_path(problem: Problem, found: Obstruction) -> Path | None:
    """The hidden causes that join a node which has one of the two values to one with the other."""
    if not found.values or _twice(found):
        return None
    events = found.factor.outcome
    one, other = (
        names(event for event in events if value in (event.stated, *event.world))
        for value in found.values
    )
    graph, _ = generous_data(problem.graph, found.term, problem.data)
    first, last = (other, one) if found.values[0].name in other else (one, other)
    between, everything = names(events) - one - other, frozenset(graph.named(graph.nodes))
    return open_path(graph, Separation(last, first, between, cut_out_of=everything))


def _cause(problem: Problem, found: Obstruction) -> list[Inline]:
    assert found.values
    treatment = Symbol(found.values[0].name)
    nested = any(has_worlds(e.world) for term in terms(found.term) for e in term.symbols)
    if witness := _twice(found):
        if nested:
            carries = (
                " is a recanting witness: it lies both on a path that is to carry one value of "
            )
            return [witness, carries, treatment, " and on a path that is to carry the other."]
        return ["It asks for two potential outcomes of ", witness, " together."]
    if (path := joining_path(problem, found)) is None:
        return []
    ending = ": they form a recanting district." if nested else "."
    return ["Hidden common causes join the variables that see the two values, ", path, ending]


def _twice(found: Obstruction) -> Symbol | None:
    """The variable that the factor has in two worlds. Of several, one that sees both values."""
    counts = Counter(event.name for event in sorted(found.factor.outcome))
    seeing = {e.name for e in found.factor.outcome if found.values and found.values[0] in e.world}
    twice = sorted([name for name in counts if counts[name] > 1], key=lambda n: n not in seeing)
    return Symbol(twice[0]) if twice else None


def _hedges(problem: Problem, found: Obstruction) -> Evidence | None:
    if found.effect is None:
        return None
    graph, data = generous_data(problem.graph, found.term, problem.data)
    return Evidence(generous_run(graph, found.effect, data), found.effect)


def present_prospects(problem: Problem, has_hedge: bool, style: Style) -> Paragraph:
    """One line on what is still to be had: an instrument, bounds, a repair."""

    def command(words: str) -> str:
        return "" if style.handout else f" ({words})"

    options: list[list[Inline]] = []
    if instruments := quick_instruments(problem, most=1):
        given = instruments[0].given
        words: list[Inline] = [Symbol(instruments[0].name), " is an instrument"]
        words += [" given ", NodeSet(given)] if given else []
        local = ", which with monotonicity gives a local effect" + command("derive --assume")
        options.append([*words, local])
    options.append(["discrete variables have bounds" + command("docalc bound")])
    if has_hedge:
        options.append(
            ["ruling out confounders or an experiment may do" + command("docalc repair")]
        )
    return Paragraph(["Still to be had: ", *prose.joined(options, "; "), "."])
