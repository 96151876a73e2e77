"""Which graphical criteria apply to a query, with which sets, and why the others do not."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from docalc.commands.result import Result
from docalc.errors import InputError
from docalc.identification.criteria import instruments, sequential
from docalc.identification.criteria.effect import Effect, Fault, Stages, effect_of
from docalc.identification.criteria.instruments import Instrument
from docalc.identification.criteria.trials import (
    CRITERIA,
    SEQUENTIAL,
    Trial,
    applicable,
    try_criterion,
)
from docalc.language.problem import Problem
from docalc.proof_log.writing import question_fields
from docalc.reading.formulas.whole import NameList, read_names
from docalc.reading.problems import read_problem
from docalc.rendering import prose
from docalc.rendering.blocks import Block, Equation, Inline, NodeSet, Paragraph, Picture, Style
from docalc_rules.expressions import Expression
from docalc_rules.graph import Nodes
from docalc_rules.symbols import Symbol

Choice = tuple[str, ...] | tuple[tuple[str, ...], ...]  # A set of names, or one for each action.
ORDERS_TRIED = 120  # All the orders of five actions.
INSTRUMENT = "instrument"

# The words for each kind of fault. NODE, PATH and ACTION stand for its fields.
_REASONS = {
    "no set": ["no set of observed nodes meets it"],
    "no instrument": ["no observed node is one"],
    "after the treatment": ["NODE", " is a descendant of the treatment"],
    "after the outcome": ["NODE", " is a descendant of the outcome"],
    "on a causal path": ["NODE", " lies on a causal path to the outcome, or descends from one"],
    "back door": ["the back-door path ", "PATH", " is open"],
    "non-causal path": ["the non-causal path ", "PATH", " is open"],
    "not intercepted": ["the directed path ", "PATH", " is not intercepted"],
    "back door to set": [
        "the back-door path ",
        "PATH",
        " from the treatment to the set is open",
    ],
    "back door from set": ["the back-door path ", "PATH", " is not blocked by the treatment"],
    "after an action": ["NODE", " is a descendant of ", "ACTION", " or of a later action"],
    "back door at an action": ["at ", "ACTION", ", the back-door path ", "PATH", " is open"],
    "confounded child": ["PATH", " joins the treatment to a child"],
    "bypasses the treatment": ["the path ", "PATH", " is open without the treatment's effect"],
    "separated from the treatment": ["NODE", " is independent of the treatment"],
}


def _reason(fault: Fault | None) -> list[Inline]:
    if fault is None:
        return []
    fields: dict[str, Inline] = {"NODE": Symbol(fault.node), "ACTION": Symbol(fault.action)}
    fields["PATH"] = fault.path or ""
    return [fields.get(words, words) for words in _REASONS[fault.kind]]


class Finding:
    """What one criterion says: whether it applies, with which sets, and its formula."""

    def __init__(self, query: Expression, trial: Trial) -> None:
        self._query, self._trial = query, trial
        self.name, self.applies = trial.name, not trial.fault
        self.reason = "".join(map(str, _reason(trial.fault)))
        self.order = tuple(trial.effect.graph.names[v] for v in trial.effect.order)
        self.sets = [self._choice(stages) for stages in trial.chosen]

    @property
    def estimand(self) -> Expression | None:
        return self._trial.formula(self._query)

    def minimal_sets(self) -> Iterator[Choice]:
        """All the minimal choices, each found only when it is asked for."""
        if self.name in CRITERIA:
            yield from map(self._choice, CRITERIA[self.name].sets(self._trial.effect))

    def to_dict(self) -> dict[str, Any]:
        fields = {"criterion": self.name, "applies": self.applies, "sets": self.sets}
        if self.name == SEQUENTIAL:
            fields["order"] = self.order
        if self.applies:
            return fields | {"estimand": str(self.estimand)}
        return fields | {"reason": self.reason}

    def sentence(self) -> list[Inline]:
        choices = [self._worded(stages) for stages in self._trial.chosen]
        return _sentence(self.name, choices, self._trial.fault)

    def _worded(self, stages: Stages) -> list[Inline]:
        sets = [NodeSet(sorted(self._trial.effect.names(z))) for z in stages]
        if self.name != SEQUENTIAL:
            return [*sets]
        timed = zip(sets, map(Symbol, self.order), strict=True)
        return prose.joined(([z, " before ", action] for z, action in timed), ", then ")

    def _choice(self, stages: Stages) -> Choice:
        sets = tuple(tuple(sorted(self._trial.effect.names(z))) for z in stages)
        return sets if self.name == SEQUENTIAL else sets[0]


class Instruments(NamedTuple):
    """The instruments that were found, or the one that was tested."""

    chosen: Sequence[Instrument] = ()
    fault: Fault | None = None

    def sentence(self) -> list[Inline]:
        choices: list[list[Inline]] = [
            [Symbol(z.name), " given ", NodeSet(z.given)] if z.given else [Symbol(z.name)]
            for z in self.chosen
        ]
        words = _sentence(INSTRUMENT, choices, self.fault)
        if not self.fault:
            words.append(" An instrument does not identify the effect, but narrows its bounds.")
        return words


def _sentence(name: str, choices: Sequence[Sequence[Inline]], fault: Fault | None) -> list[Inline]:
    title = name.capitalize() if name.islower() else f"{name} of {prose.PAPER}"
    words: list[Inline] = [f"{title}: ", "fails" if fault else "holds"]
    for number, choice in enumerate(choices):
        words += ["; also for " if number else " for ", *choice]
    return [*words, ", as ", *_reason(fault), "."] if fault else [*words, "."]


class Criteria(Result):
    """`verdict` is "applies" if any criterion does, else "does not apply". Index it by name.

    `instruments` identify nothing, so they decide the verdict only if nothing else was asked.
    """

    def __init__(self, problem: Problem, findings: Sequence[Finding], tried: Instruments) -> None:
        self.problem, self.findings, self._tried = problem, findings, tried
        self.instruments = [] if tried.fault else list(tried.chosen)
        self.reason = "" if findings else "".join(map(str, _reason(tried.fault)))
        applies = any(f.applies for f in findings) if findings else bool(self.instruments)
        self.verdict = "applies" if applies else "does not apply"

    def __getitem__(self, name: str) -> Finding:
        return {finding.name: finding for finding in self.findings}[name]

    def to_dict(self) -> dict[str, Any]:
        problem = self.problem
        fields: dict[str, Any] = {"verdict": self.verdict}
        fields |= question_fields(problem.diagram, problem.data, query=problem.query)
        fields["criteria"] = [finding.to_dict() for finding in self.findings]
        fields["instruments"] = [instrument._asdict() for instrument in self.instruments]
        return fields | {"reason": self.reason} if self.reason else fields

    def present(self, style: Style) -> list[Block]:
        query = self.problem.query
        blocks: list[Block] = [Paragraph(["Graphical criteria for ", query, "."])]
        blocks.append(Picture(self.problem.diagram))
        for finding in self.findings:
            blocks.append(Paragraph(finding.sentence()))
            if (estimand := finding.estimand) is not None:
                blocks.append(Equation(query, estimand))
        if self.instruments or not self.findings:
            blocks.append(Paragraph(self._tried.sentence()))
        if self.findings and self.verdict != "applies":
            blocks.append(Paragraph(["Whether the query is identifiable is for derive to say."]))
        return blocks


def criteria(
    graph: object,
    query: str | None = None,
    *,
    test: NameList | None = None,
    stages: Sequence[NameList] | None = None,
    order: Sequence[str] | None = None,
    instrument: str | None = None,
    only: str | None = None,
    limit: int = 1,
) -> Criteria:
    """Try each criterion, or `only` one, on an effect or an effect on the treated.

    Find up to `limit` minimal sets and instruments; or `test` a given set; or test `stages`, one
    set before each action, by the sequential criterion; or test an `instrument`, given the set
    `test` if there is one. `order` fixes the order of the actions.
    """
    problem = read_problem(graph, query)
    effect = _effect(problem)
    if not isinstance(limit, int) or limit < 1:
        raise InputError(f"limit: {limit!r} is not a number of sets. Give 1 or more.")
    sets = _read_choice(problem, effect, test, stages)
    offered = [SEQUENTIAL] if stages is not None else applicable(effect, sets is not None)
    if instrument is not None:
        offered = [INSTRUMENT]
    elif sets is None and len(effect.order) == 1:
        offered.append(INSTRUMENT)
    if only is not None and only not in offered:
        raise InputError(f"only: {only!r} is not tried here. Choose from: {', '.join(offered)}.")
    if order is not None:
        orders = [_read_order(problem, effect, order)]
    else:
        orders = list(islice(sequential.orders(effect), 1 if stages else ORDERS_TRIED))
    findings, tried = [], Instruments()
    for name in [only] if only else offered:
        if name != INSTRUMENT:
            trial = try_criterion(name, effect, orders, sets, limit)
            findings.append(Finding(problem.query, trial))
        elif instrument is not None:
            tried = _test_instrument(problem, effect, instrument, sets)
        else:
            found = list(islice(instruments.instruments(effect), limit))
            tried = Instruments(found, None if found else Fault("no instrument"))
    return Criteria(problem, findings, tried)


def _test_instrument(
    problem: Problem, effect: Effect, text: str, sets: Stages | None
) -> Instruments:
    (z,) = _read_sets(problem, effect, [text], "instrument")
    if z.bit_count() != 1 or len(effect.order) != 1:
        raise InputError("instrument: name one node, for a query with one treatment.")
    if sets and sets[0] & z:
        raise InputError("set: it holds the instrument. Leave that out.")
    given = sets[0] if sets else instruments.conditioning_set(effect, z) or 0
    tested = Instrument(effect.graph.named(z)[0], tuple(sorted(effect.names(given))))
    return Instruments([tested], instruments.instrument_fault(effect, z, given))


def _read_choice(
    problem: Problem, effect: Effect, test: NameList | None, stages: Sequence[NameList] | None
) -> Stages | None:
    """The set, or the sequence of sets, that the user wants tested."""
    if stages is None:
        return None if test is None else _read_sets(problem, effect, [test])
    if test is not None:
        raise InputError("stages: give either one set to test or a set for each action, not both.")
    sets = _read_sets(problem, effect, [stages] if isinstance(stages, str) else stages)
    if not len(sets) == len(effect.order) > 1:
        raise InputError("stages: give one set for each of two or more actions. It may be empty.")
    return sets


def _effect(problem: Problem) -> Effect:
    """Latent nodes stay in the graph, so that a path is shown as the user drew it."""
    diagram = problem.diagram
    effect = effect_of(diagram.graph, problem.query)
    if effect is None or effect.term.given:
        raise InputError(
            f"query: the criteria are about P(Y | do(X)) and P(Y[X] | X'), not {problem.query}. "
            "Use derive for it."
        )
    if diagram.selected or diagram.recorded:
        raise InputError("graph: criteria do not allow for selected or recorded nodes. Use derive.")
    observed = diagram.graph.mask(diagram.observed)
    if hidden := diagram.graph.named((effect.x | effect.y) & ~observed):
        raise InputError(f"query: {hidden[0]!r} is not observed, so no criterion can apply.")
    return effect._replace(allowed=effect.allowed & observed)


def _read_sets(
    problem: Problem, effect: Effect, given: Iterable[NameList], place: str = "set"
) -> Stages:
    sets: list[Nodes] = []
    earlier = 0
    for text in given:
        z = effect.graph.mask(read_names(problem.diagram, text))
        for wrong, cause in (
            (effect.x | effect.y, "is in the query"),
            (~effect.allowed, "is not observed"),
            (earlier, "is in an earlier set"),
        ):
            if z & wrong:
                name = effect.graph.named(z & wrong)[0]
                raise InputError(f"{place}: {name!r} {cause}. Leave it out.")
        sets.append(z)
        earlier |= z
    return tuple(sets)


def _read_order(problem: Problem, effect: Effect, order: Sequence[str]) -> tuple[int, ...]:
    graph = effect.graph
    texts = order.split(",") if isinstance(order, str) else order
    names = [name for text in texts for name in sorted(read_names(problem.diagram, [text.strip()]))]
    if sorted(names) != sorted(graph.named(effect.x)):
        actions = ", ".join(graph.named(effect.x))
        raise InputError(f"order: list each of the actions once: {actions}.")
    for k, name in enumerate(names):
        if causes := graph.named(graph.ancestors(graph.mask([name])) & graph.mask(names[k + 1 :])):
            raise InputError(f"order: {causes[0]!r} is a cause of {name!r}. Put it earlier.")
    return tuple(graph.index[name] for name in names)
