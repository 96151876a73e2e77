"""The sentences that say what is wrong with a line, or with the work as a whole."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from docalc.marking.findings import Flaw, MarkedIndependence, MarkedLine, Marking, line_number
from docalc.marking.goals import Miss
from docalc.rendering import prose
from docalc.rendering.blocks import Inline
from docalc_rules.expressions import Expression

Marked = MarkedLine | MarkedIndependence
_LISTED = 5


class Captions:
    """What each statement is called: by its line in the text, unless some share a line."""

    def __init__(self, marking: Marking) -> None:
        self.marked: list[Marked] = [*marking.lines, *marking.independences]
        self.marked.sort(key=line_number)
        by_line = len({*map(line_number, self.marked)}) == len(self.marked)
        self._captions = {
            id(each): f"line {line_number(each)}" if by_line else f"step {place}"
            for place, each in enumerate(self.marked, 1)
        }

    def of(self, marked: Marked) -> str:
        return self._captions[id(marked)]

    def listed(self, some: Iterable[Marked]) -> str:
        return ", ".join(map(self.of, some))


def summary(verdict: str, marking: Marking, captions: Captions) -> str:
    """The verdict on a derivation, with the lines that it turns on."""
    if (fault := marking.first_fault) is None:
        if flawed := [line for line in marking.lines if line.flaw]:
            return f"Proved, but not by the stated reason in {captions.listed(flawed)}."
        if marking.circles:
            return "Proved, but not by these lemmas, which rest on one another."
        return "Proved: every step is right."
    text = f"{verdict.capitalize()}: {captions.of(fault)} is {fault.mark}"
    others = [m for m in captions.marked if m.mark == fault.mark and m is not fault]
    # A line that returns to the truth is false only of the bad line above it.
    if others := [m for m in others if not (isinstance(m, MarkedLine) and m.recovers)]:
        text += f", and so {'are' if others[1:] else 'is'} {captions.listed(others)}"
    if marking.conclusion and marking.conclusion.proved and isinstance(fault, MarkedLine):
        return f"{text}. The conclusion is true, but these steps do not show it."
    return text + "."


def on_flaw(flaw: Flaw, line: MarkedLine, label: str, withhold: bool) -> list[Inline]:
    true, named = f"{label.capitalize()} is true, but ", line.written.reason.rules
    if flaw.kind == "rule":
        alone = line.found and any(rule in named for rule in line.found.rules())
        return [f"{true}does not follow by {' and '.join(named)}{' alone' if alone else ''}."]
    if flaw.kind == "criterion":
        criteria = " and ".join(name for name in named if name.endswith(("door", "adjustment")))
        return [f"{true}its sets do not meet the {criteria} criterion."]
    assert flaw.stated
    if flaw.path:
        return [f"{true}its reason is not: ", flaw.stated, " fails, as ", flaw.path, " is open."]
    said: list[Inline] = [true, flaw.stated, " is not the condition that it needs"]
    return [*said, "."] if withhold or not flaw.needs else [*said, ", which is ", flaw.needs, "."]


def on_causes(line: MarkedLine, withhold: bool) -> list[Inline]:
    """A sentence on the slip or the third value that makes a line false, if there is one."""
    if slip := line.slip:
        if withhold:
            return [f"The likely slip is {slip.kind}."]
        return [f"The likely slip is {slip.kind}. It would be true as ", slip.mended, "."]
    nodes = line.causes.binary
    marks = prose.as_binary(nodes)
    if opposites := line.causes.opposites:
        mends = ", and ".join(f"{n}=1 for {n} and {n}=0 for {n}'" for n in opposites)
        declare = f" Add {marks} to the graph." if nodes else ""
        return [
            "A prime marks any second value, which may equal the first. The line is true if it "
            f"marks the opposite of two values: write {mends}.{declare}"
        ]
    if not nodes:
        return []
    return [
        "It fails only because ",
        *prose.listed(nodes),
        f" may have a third value. Declaring {'them' if nodes[1:] else 'it'} binary would do: "
        f"add {marks} to the graph.",
    ]


def on_undecided(marked: Marked, timed_out: bool) -> str:
    if timed_out and not marked.agreed:
        return "The time limit was reached."
    if not marked.agreed:
        return "No proof was found, and no model small enough to show tells the two sides apart."
    return (
        f"No proof was found. It held in {marked.agreed} random models, "
        "which does not show that it always does."
    )


def on_miss(miss: Miss, goal: Expression | None, captions: Captions) -> list[Inline]:
    if miss.line:
        fault = {
            "steps": "does not follow in one step",
            "no reason": "names no rule",
            "wrong reason": "has a wrong reason",
        }
        return [f"{captions.of(miss.line).capitalize()} {fault[miss.kind]}."]
    if miss.kind == "circle":
        return ["Its lemmas rest on one another."]
    assert goal is not None
    if miss.kind == "start":
        return ["No chain starts from the goal, ", goal, "."]
    return ["The chain from the goal stops short: the data do not give ", *some_of(miss.terms), "."]


def some_of(terms: Sequence[Expression]) -> list[Inline]:
    more = len(terms) - _LISTED
    return [*prose.listed(terms[:_LISTED], ", "), *([f" and {more} more"] if more > 0 else [])]
