"""Write an outline out as a proof for the kernel: chains of equalities, with symbols."""

from __future__ import annotations

from docalc_rules.checker import SUBSTITUTE, Lemma, Proof, Step, apply
from docalc_rules.expressions import ONE, Expression, Product, Sum, Term, addition
from docalc_rules.graph import Graph, Nodes, first
from docalc_search.terms import cases
from docalc_search.terms.constants import NO_CONSTANTS, Constants
from docalc_search.terms.naming import Naming
from docalc_search.terms.outlines import (
    CASES,
    CHAIN,
    COMPLEMENT,
    CONDITIONING,
    DATA,
    DIVISION,
    IN_EACH_CASE,
    INVERSION,
    MARGINALISATION,
    READ,
    TOTAL,
    Goal,
    Outline,
)
from docalc_search.terms.shortcuts import merged

# A longer formula is cut into `where` entries, which keeps lines readable and nesting shallow.
LONGEST_FORMULA = 16

Pending = list[tuple[Outline, Naming]]  # Terms of a line, with the outlines that they wait for.


def write(
    graph: Graph, outline: Outline, query: Term, constants: Constants = NO_CONSTANTS
) -> Proof:
    """The proof of `query` that `outline` describes."""
    order = merged(outline)
    outline, writer, proof = order[-1], _Writer(order, constants), []
    plain = Naming.of(graph, constants=constants.symbols).symbols if writer.set_apart else []
    for part in order:
        if part is outline:
            taken = part.free | constants.nodes(part.goal.nodes)
            naming = Naming.of(graph, query.symbols, taken, constants.symbols)
        elif part in writer.set_apart:
            naming = Naming(plain, part.free | part.goal.nodes)
        else:
            continue
        proof.append(writer.lemma(part, naming))
    if not constants.switches:
        return tuple(proof)
    by_cases = cases.CaseLemmas(graph, constants)
    for part in order:
        if part.rule == IN_EACH_CASE:
            by_cases.prove(part.goal, part.parts[0].goal)
    return (*by_cases.proved.values(), *proof)


def _set_apart(order: list[Outline]) -> tuple[set[Outline], set[Outline]]:
    """The parts that become `where` entries, and those proved once and then substituted."""
    uses = dict.fromkeys(order, 0)
    for parent in order:
        for part in parent.parts:
            uses[part] += 1
    readings = [part for part in order if part.rule == READ]
    entries = {*readings, *[part.parts[0] for part in readings]} - {order[-1]}
    lemmas: set[Outline] = set()
    terms: dict[Outline, int] = {}
    steps: dict[Outline, int] = {}
    for part in order:
        size = sum(map(terms.__getitem__, part.parts)) or 1
        length = sum(map(steps.__getitem__, part.parts)) + bool(part.parts)
        if size > LONGEST_FORMULA:
            largest = max(part.parts, key=terms.__getitem__)
            entries.add(largest)
            size, terms[largest] = size - terms[largest] + 1, 1
        if (uses[part] - 1) * size > uses[part] + 1:
            entries.add(part)
        elif uses[part] > 1 and length > 2:
            lemmas.add(part)
        terms[part], steps[part] = (1, 0) if part in entries else (size, length)
    return entries, lemmas - entries


class _Writer:
    """Writes the chains of one proof.

    `split` gives the free variables that a part takes by cases. A sum over one of those is
    written out, which reads better than indicators do.
    """

    def __init__(self, order: list[Outline], constants: Constants) -> None:
        self.constants = constants
        self.entries, self.lemmas = _set_apart(order)
        self.split: dict[Outline, Nodes] = {}
        if constants.complete:
            for part in order:
                own = cases.case_variable(part) if part.rule == CASES else 0
                if split := own | self._split_below(part) & ~part.bound:
                    self.split[part] = split
            # The chain of such a part depends on the values in hand.
            self.lemmas -= self.split.keys()
        self.set_apart = self.entries | self.lemmas

    def _split_below(self, outline: Outline) -> Nodes:
        found = 0
        for part in outline.parts:
            if part not in self.entries:
                found |= self.split.get(part, 0)
        return found

    def lemma(self, root: Outline, naming: Naming) -> Lemma:
        left = naming.term(root.goal)
        line: Expression = left
        steps: list[Step] = []
        waiting: Pending = [(root, naming)]
        while waiting:
            outline, naming = waiting.pop()
            if outline.rule == DATA or (outline in self.entries and outline is not root):
                continue
            if outline in self.lemmas and outline is not root:
                instance = self.lemma(outline, naming)
                taken = [Step(SUBSTITUTE, instance.left, instance.right)]
            else:
                taken, pending = self._steps(outline, naming)
                waiting += reversed(pending)
            for step in taken:
                line = apply(step, line)
            steps += taken
        return Lemma(left, tuple(steps), line, root in self.entries)

    def _steps(self, outline: Outline, naming: Naming) -> tuple[list[Step], Pending]:
        """The kernel's steps for the first step of an outline, and the terms that they leave."""
        if outline.rule == READ:
            return _read_off(outline, naming, self.constants), []
        if outline.rule == CASES:
            if naming.symbols[first(cases.case_variable(outline))].value:
                term = naming.term(outline.goal)
                return [], [(p, naming) for p in outline.parts if naming.term(p.goal) == term]
            return cases.by_indicators(outline, naming), [(p, naming) for p in outline.parts]
        bound = outline.bound
        inside = naming.inside(bound) if bound else naming
        after = _right_side(outline, inside)
        rule = SUBSTITUTE if outline.rule == IN_EACH_CASE else outline.rule
        steps, namings = [Step(rule, naming.term(outline.goal), after)], [inside]
        if self.split and (split := bound & self._split_below(outline)):
            whole = after.divisors[0] if isinstance(after, Product) else after
            assert isinstance(whole, Sum)
            more, namings = cases.sum_by_cases(whole, split, inside, self.constants)
            steps += more
        # The shorter part goes first, as people write it.
        ordered = sorted(outline.parts, key=lambda part: part.cost[0])
        return steps, [(part, each) for each in namings for part in ordered]


def _read_off(outline: Outline, naming: Naming, constants: Constants) -> list[Step]:
    """The steps from a conditional of a joint to a ratio of sums over that joint."""
    goal, joint = outline.goal, outline.parts[0].goal
    given = goal.w & constants.at_any_value(constants.nodes(joint.w))
    margins, steps = [Goal(goal.y | goal.w & ~given, goal.x, given)], []
    if goal.w != given:
        margins.append(Goal(goal.w & ~given, goal.x, given))
        above, below = map(naming.term, margins)
        steps.append(Step(CONDITIONING, naming.term(goal), Product((above,), (below,))))
    for margin in margins:
        if bound := joint.y & ~constants.at_any_value(constants.nodes(margin.y)):
            inside = Naming(naming.symbols, constants.nodes(goal.nodes)).inside(bound)
            whole = Sum(inside.spell(bound), inside.term(margin._replace(y=margin.y | bound)))
            steps.append(Step(MARGINALISATION, naming.term(margin), whole))
    return steps


def _right_side(outline: Outline, naming: Naming) -> Expression:
    rule, terms = outline.rule, tuple([naming.term(part.goal) for part in outline.parts])
    if rule == TOTAL:
        return Sum(naming.spell(outline.bound), Product(terms))
    if rule == MARGINALISATION:
        return Sum(naming.spell(outline.bound), terms[0])
    if rule == INVERSION:
        return Product((), (Sum(naming.spell(outline.bound), Product(terms[:1], terms[1:])),))
    if rule in (CONDITIONING, DIVISION):
        return Product(terms[:1], terms[1:])
    if rule == COMPLEMENT:
        return addition([(1, ONE), *[(-1, term) for term in terms]])
    return Product(terms) if rule == CHAIN else terms[0]
