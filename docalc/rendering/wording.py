"""The sentences that formats put beside a line."""

from __future__ import annotations

from docalc.rendering.blocks import Inline, Line, NodeSet
from docalc.rendering.prose import joined, listed
from docalc_rules.checker import Step
from docalc_rules.expressions import Term
from docalc_rules.separation import Path, Separation
from docalc_rules.symbols import Symbol

_STATUS = {"right": "Right.", "doubtful": "Doubtful.", "wrong": "Wrong."}
_ADDED, _DROPPED = " can be added", " can be dropped"
_MEANINGS = {
    "subscripts": "An action and a subscript are two ways to write the same term.",
    "exclusion": "A setting that has no directed path left to a variable does not change it.",
    "consistency": "Imposing the value that a variable has anyway changes nothing.",
    "independence": "With a copy of each node for each world, every path between these is blocked.",
    "assumption": "This is assumed of every unit.",
}


def comment(line: Line) -> list[Inline]:
    """What is said of a line of a reader's own work."""
    sentences: list[list[Inline]] = [[_STATUS[line.status]]] if line.status else []
    if line.remark:
        sentences.append([*line.remark])
    if line.open_path:
        sentences.append(["The independence fails: the path ", line.open_path, " is open."])
    return joined(sentences)


def explanation(line: Line) -> list[Inline]:
    """Why a step holds, in a plain sentence."""
    if not isinstance(line.needs, Separation):
        said = line.step and line.status in ("", "right") and _MEANINGS.get(line.step.rule)
        return [said] if said else []
    needs = line.needs
    y, z, given = _named(needs.y), _named(needs.z), _named(needs.given)
    into, out_of = _named(needs.cut_into), _named(needs.cut_out_of)
    move, paths = _move(line), ["every path between ", z, " and ", y]
    if line.open_path or not move:
        parts: list[Inline] = ["This step needs ", *paths, " to be blocked"]
    else:
        parts = [move[0], z, move[1], ", as ", *paths, " is blocked"]
    if needs.given:
        parts += [" given ", given]
    if needs.cut_into and needs.cut_out_of:
        parts += [" once the edges into ", into, " and out of ", out_of, " are cut"]
    elif needs.cut_into:
        parts += [" once the edges into ", into, " are cut"]
    elif needs.cut_out_of:
        parts += [" once the edges out of ", out_of, " are cut"]
    if line.absent:
        edges = listed(Path(edge, ("->",)) for edge in line.absent)
        parts += [", in a context that switches off ", *edges]
    return [*parts, "."]


def _named(names: frozenset[str]) -> Inline:
    return Symbol(min(names)) if len(names) == 1 else NodeSet(tuple(names))


def _move(line: Line) -> tuple[str, str] | None:
    """The words before and after Z."""
    match line.step:
        case Step("rule 1", Term() as before, Term() as after):
            return "The observation of ", _DROPPED if after.given < before.given else _ADDED
        case Step("rule 2", Term() as before, Term() as after) if after.do < before.do:
            return "Acting on ", " can be exchanged for observing"
        case Step("rule 2"):
            return "Observing ", " can be exchanged for acting"
        case Step("rule 3", Term() as before, Term() as after):
            return "The action on ", _DROPPED if after.do < before.do else _ADDED
    return None
