"""Fold the usual patterns of steps into one line each."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from docalc.rendering.outline import Branch, carried_out
from docalc_rules.checker import Step
from docalc_rules.docalculus import RULES
from docalc_rules.expressions import Term, terms

BACK_DOOR = "back-door adjustment"
FACTORISATION = "c-component factorisation"
ALGEBRA = frozenset({"algebra", "distributivity", "iterated sum"})


def fold(root: Branch) -> None:
    """Fold in place. What each line claims still follows from a few steps on a single term."""
    for branch in root.walk():
        if branch.step.rule in RULES:
            run, rest = _rule_run(branch)
            _merge(branch, rules_named(run), run, rest)
        elif branch.step.rule == "total probability":
            _fold_adjustment(branch)
        elif branch.step.rule == "chain rule":
            _fold_factorisation(branch)


def rules_named(steps: Iterable[Step]) -> str:
    """Such as "rules 2, 3"."""
    numbers = list(dict.fromkeys(step.rule[-1] for step in steps))
    return f"rules {', '.join(numbers)}" if numbers[1:] else f"rule {numbers[0]}, repeated"


def _rule_run(branch: Branch) -> tuple[list[Step], list[Branch]]:
    """The do-calculus steps that start at `branch`, and what comes after them."""
    run, rest = [], [branch]
    while rest and rest[0].step.rule in RULES:
        run.append(rest[0].step)
        rest = rest[0].children
    return run, rest


def _merge(branch: Branch, reason: str, steps: Sequence[Step], rest: list[Branch]) -> None:
    if len(steps) > 1:
        branch.step = Step(reason, steps[0].before, carried_out(steps))
        branch.inner, branch.children = steps, rest


def _fold_adjustment(branch: Branch) -> None:
    """P(y | do(x), C) = Σz P(y | x, z, C) P(z | C), by rule 2 on one factor and 3 on the other."""
    rules = {child.step.rule: child.step for child in branch.children}
    if rules.keys() != {"rule 2", "rule 3"}:
        return
    query, observed, dropped = branch.step.before, rules["rule 2"].after, rules["rule 3"].after
    assert type(query) is Term and type(observed) is Term and type(dropped) is Term
    if observed.outcome == query.outcome and observed.do == dropped.do < query.do:
        steps = [branch.step, *(child.step for child in branch.children)]
        _merge(branch, BACK_DOOR, steps, [b for child in branch.children for b in child.children])


def _fold_factorisation(branch: Branch) -> None:
    """A chain rule, each of whose factors do-calculus then turns into a c-component's.

    Either each factor becomes Q[C] = P(c | do(pa)), or one Q[C] becomes a product of conditionals
    of a larger one: Tian and Shpitser (2009), Lemmas 1 and 2.
    """
    steps, rest = [branch.step], []
    for child in branch.children:
        run, after = _rule_run(child)
        steps += run
        rest += after
    whole = branch.step.before
    assert type(whole) is Term
    if len(steps) < 2 or whole.given or not whole.do:
        return
    factors = terms(carried_out(steps))
    apart = not any(factor.given for factor in factors)
    if apart or any(factor.do < whole.do and factor.given & whole.do for factor in factors):
        _merge(branch, FACTORISATION, steps, rest)
