"""Turn a kernel proof into the chains that a reader sees."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby

from docalc.rendering.blocks import Block, Chain, Line, Style
from docalc.rendering.folding import ALGEBRA, fold, rules_named
from docalc.rendering.step_tree import Branch, carried_out, is_on_one_term, step_trees
from docalc_rules.checker import (
    SUBSTITUTE,
    Lemma,
    Lemmas,
    Needs,
    Proof,
    Step,
    apply,
    granting,
    justify,
)
from docalc_rules.docalculus import RULES, side_condition, switched_off
from docalc_rules.expressions import Expression, Term, terms
from docalc_rules.premises import Premises
from docalc_rules.rewriting import free
from docalc_rules.surgery import without_edges

LONG_PROOF = 15  # Steps. A longer proof is folded unless the reader asks for every step.
_MOST_UNNAMED = 40  # Variables in one term.
_MOST_REPEATED = 7  # Work on one term is set apart if it would copy more other terms than this.
_MOST_ONE_BY_ONE = 12  # Factors of one line that each get a line of their own.
_CONDITIONAL = {"independence", "assumption"}  # Beside rules 1 to 3, these have a side condition.


def present_proof(premises: Premises, proof: Proof, style: Style) -> list[Block]:
    """A checked proof: the lemmas, numbered and each before its use, and then the theorem."""
    long = sum(len(lemma.steps) for lemma in proof) > LONG_PROOF
    folds = style.detail == "folded" or (long and style.detail == "auto")
    presenter = _Presenter(premises, folds, sets_apart=long)
    for lemma in proof[:-1]:
        title = presenter.add_lemma(lemma.left, presenter.lines(lemma), lemma.where)
        presenter.proved.all.append(lemma)
        presenter.titles.append(title)
    for theorem in proof[-1:]:
        presenter.premises = granting(premises, theorem)
        if lines := presenter.lines(theorem):
            title = "Main derivation" if presenter.chains else ""
            presenter.chains.append(Chain(premises.graph, theorem.left, lines, title))
    return [*presenter.chains]


def justified(
    premises: Premises, formula: Expression, step: Step, needs: Needs | None = None
) -> Line:
    """The line that a step leads to, with its side condition. A false step must bring `needs`."""
    before, after = step.before, step.after
    if step.rule in RULES and isinstance(before, Term) and isinstance(after, Term):
        absent = switched_off(premises, before, after)
        needs = side_condition(without_edges(premises.graph, absent), step.rule, before, after)
        return Line(formula, step.rule, step, needs, absent=absent)
    if needs is None and step.rule in _CONDITIONAL:
        needs = justify(premises, step).needs
    return Line(formula, step.rule, step, needs)


class _Presenter:
    def __init__(self, premises: Premises, folds: bool, sets_apart: bool) -> None:
        self.premises, self.folds, self.sets_apart = premises, folds, sets_apart
        self.chains: list[Chain] = []
        self.proved = Lemmas()
        self.titles: list[str] = []  # One for each of `proved`.

    def add_lemma(self, left: Expression, lines: Sequence[Line], where: bool = False) -> str:
        """Returns what other lines call it."""
        if not lines:
            return "a lemma"
        title = f"Lemma {len(self.chains) + 1}"
        heading = f"{title}, a part of the estimand" if where else title
        self.chains.append(Chain(self.premises.graph, left, lines, heading))
        return title

    def lines(self, lemma: Lemma) -> list[Line]:
        """The lemma's lines. The last is its right side, with the factors in that order."""
        lines: list[Line] = []
        for on_terms, run in groupby(lemma.steps, is_on_one_term):
            start, steps = lines[-1].formula if lines else lemma.left, list(run)
            regroups = on_terms and (self.sets_apart or self.folds)
            if roots := regroups and step_trees(start, steps):
                lines += self.from_trees(start, roots)
            else:
                lines += self.in_order(start, steps)
        lines = _merged(lines, _both_algebra) if self.folds else lines
        return [*lines[:-1], lines[-1]._replace(formula=lemma.right)] if lines else []

    def line(self, formula: Expression, step: Step, inner: Sequence[Step] = ()) -> Line:
        if inner:
            folded = self.replay(step.before, inner) if _brief(inner) else ()
            return Line(formula, step.rule, step, folded=folded)
        if step.rule == SUBSTITUTE:
            place = justify(self.premises, step, self.proved).lemma
            assert place is not None
            return Line(formula, f"{SUBSTITUTE} {self.titles[place]}", step)
        return justified(self.premises, formula, step)

    def replay(self, formula: Expression, steps: Iterable[Step]) -> list[Line]:
        return [self.line(formula := apply(step, formula), step) for step in steps]

    def in_order(self, start: Expression, steps: Iterable[Step]) -> list[Line]:
        """The steps as they come, of which only neighbours can be folded."""
        lines = self.replay(start, steps)
        return _merged(lines, _rules_on_one_term) if self.folds else lines

    def from_trees(self, start: Expression, roots: Sequence[Branch]) -> list[Line]:
        """The lines from `start`, with long work on one term of a long formula made a lemma."""
        lengths: dict[Branch, int] = {}
        for root in roots:
            if self.folds:
                fold(self.premises.graph, root)
            for branch in reversed([*root.walk()]):
                lengths[branch] = 1 + sum(map(lengths.__getitem__, branch.children))
        chains = [_Open(start, roots)]
        while chains[-1].waiting or len(chains) > 1:
            chain = chains[-1]
            if self.folds and chain.take_rules_together():
                continue
            if not chain.waiting:
                chains.pop()
                reason = f"{SUBSTITUTE} {self.add_lemma(chain.left, chain.lines)}"
                step, outer = Step(SUBSTITUTE, chain.left, chain.formula), chains[-1]
                outer.formula = apply(step, outer.formula)
                outer.lines.append(Line(outer.formula, reason, step))
                continue
            branch = chain.waiting.pop()
            copied = (len(terms(chain.formula)) - 1) * (lengths[branch] - 2)
            if self.sets_apart and copied > _MOST_REPEATED:
                chains.append(_Open(branch.step.before, [branch]))
                continue
            chain.waiting += reversed(branch.children)
            chain.formula = apply(branch.step, chain.formula)
            chain.lines.append(self.line(chain.formula, branch.step, branch.inner))
        return chains[0].lines


class _Open:
    """A chain that is being written."""

    def __init__(self, left: Expression, roots: Sequence[Branch]) -> None:
        self.left = self.formula = left
        self.lines: list[Line] = []
        self.waiting = [*reversed(roots)]

    def take_rules_together(self) -> bool:
        """Do-calculus on very many factors takes one line, and not a copy of them all for each."""
        plain = {b: b.inner or [b.step] for b in self.waiting if not b.children}
        plain = {b: steps for b, steps in plain.items() if all(s.rule in RULES for s in steps)}
        if many := len(plain) > _MOST_ONE_BY_ONE:
            self.waiting = [branch for branch in self.waiting if branch not in plain]
            self.formula = carried_out(self.formula, (branch.step for branch in plain))
            reason = rules_named([step for steps in plain.values() for step in steps])
            self.lines.append(Line(self.formula, reason))
        return many


def _brief(steps: Iterable[Step]) -> bool:
    """Folded steps are kept for a reader to open only if they need no names for their sets."""
    return all(len(free(step.before)) <= _MOST_UNNAMED for step in steps)


def _merged(lines: Iterable[Line], alike: Callable[[Step, Step], bool]) -> list[Line]:
    """The lines, with neighbours joined where their steps are `alike`."""
    found: list[Line] = []
    for line in lines:
        last = (found[-1].folded or [found[-1]])[-1].step if found else None
        joins = last and line.step and alike(last, line.step)
        found.append(_joined(found.pop(), line) if joins else line)
    return found


def _both_algebra(first: Step, second: Step) -> bool:
    return first.rule in ALGEBRA and second.rule in ALGEBRA


def _rules_on_one_term(first: Step, second: Step) -> bool:
    return first.rule in RULES and second.rule in RULES and first.after == second.before


def _joined(earlier: Line, later: Line) -> Line:
    singles = [*(earlier.folded or [earlier]), later]
    steps = [line.step for line in singles if line.step]
    if steps[0].rule in ALGEBRA:
        return Line(later.formula, "algebra", folded=singles)
    step = Step(rules_named(steps), steps[0].before, steps[-1].after)
    return Line(later.formula, step.rule, step, folded=singles)
