"""Replay a proof. Nothing counts as proved until it has passed here."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple

from docalc_rules import assumptions, docalculus, policies, probability, values, worlds
from docalc_rules.expressions import Expression, PolicyEffect, Sum, Term, subexpressions, terms
from docalc_rules.forms import Forms
from docalc_rules.premises import Assumption, Premises, Rule, StepError
from docalc_rules.rewriting import Renaming, canonical, free, rewrites, same
from docalc_rules.separation import Separation
from docalc_rules.symbols import MEAN, NONE, Symbol, names, nodes_of, valued, values_in
from docalc_rules.worlds import Independence

RULES: dict[str, Rule] = {
    **docalculus.STEPS,
    **probability.LAWS,
    **worlds.RULES,
    **values.RULES,
    **policies.RULES,
    **assumptions.RULES,
}
SUBSTITUTE = "substitute"
Needs = Separation | Independence | Assumption  # The side condition of a rule.
_MOST_RENAMINGS = 4096  # Tried for one use of one lemma.


class ProofError(ValueError):
    """A proof is not valid; the message says where and why."""


class Step(NamedTuple):
    """Put `after` in place of occurrence number `at` of `before`."""

    rule: str
    before: Expression
    after: Expression
    at: int = 0


class Lemma(NamedTuple):
    """A chain of steps from `left` to `right`. A `where` lemma is part of the estimand."""

    left: Expression
    steps: tuple[Step, ...]
    right: Expression
    where: bool = False

    def lines(self) -> Iterator[Expression]:
        """The whole expression after each step."""
        line = self.left
        for step in self.steps:
            line = apply(step, line)
            yield line


Proof = tuple[Lemma, ...]  # Each lemma may use those before it. The last is the theorem.


class Lemmas:
    """Lemmas that may be substituted, filed by the nodes that their left sides leave free."""

    def __init__(self, lemmas: Iterable[Lemma] = ()) -> None:
        self.all = list(lemmas)
        self._places: dict[frozenset[str], list[int]] = {}
        self._filed = 0

    def find(self, left: Expression, right: Expression) -> tuple[int, Renaming] | None:
        """The place of the last lemma of which `left = right` is an instance, and the instance."""
        for place in range(self._filed, len(self.all)):
            self._places.setdefault(names(free(self.all[place].left)), []).append(place)
        self._filed = len(self.all)
        for place in reversed(self._places.get(names(free(left)), ())):
            if (found := instance(self.all[place], left, right)) is not None:
                return place, found
        return None


class Justification(NamedTuple):
    """Why a step holds: by `rule`, read from right to left if `backward`, as `needs` holds.

    A substitution is the lemma at the place `lemma`, with its variables at `instance`.
    """

    rule: str
    backward: bool = False
    needs: Needs | None = None
    lemma: int | None = None
    instance: Renaming | None = None


def apply(step: Step, line: Expression) -> Expression:
    for occurrence, result in enumerate(rewrites(line, step.before, step.after)):
        if occurrence == step.at:
            return result
    raise StepError(f"{step.before} does not occur in {line}")


def justify(premises: Premises, step: Step, lemmas: Lemmas | None = None) -> Justification:
    """Say why the well-formed `step.before` equals `step.after`, or raise StepError."""
    rule, before, after = step.rule, step.before, step.after
    directions = ((False, before, after), (True, after, before))
    if rule == SUBSTITUTE:
        for backward, left, right in directions:
            if lemmas and (found := lemmas.find(left, right)):
                return Justification(rule, backward, None, *found)
    elif rule in RULES:
        for backward, left, right in directions:
            if needs := RULES[rule](left, right, premises):
                return Justification(rule, backward, needs if isinstance(needs, Needs) else None)
    else:
        raise StepError(f"there is no rule {rule!r}")
    raise StepError(f"{before} = {after} does not follow by {rule}")


def check_equation(premises: Premises, proof: Proof) -> None:
    """Raise ProofError unless each lemma's sides are equal in every positive model."""
    if not proof:
        raise ProofError("the proof is empty")
    forms, proved = Forms(premises), Lemmas()
    for lemma in proof:
        line, number = lemma.left, 0
        try:
            forms.check(line)
            known = granting(premises, lemma) if len(proved.all) == len(proof) - 1 else premises
            for step in lemma.steps:
                number += 1
                line = apply(step, line)  # So `before` is part of a well-formed line.
                forms.check(step.after)
                justify(known, step, proved)
        except StepError as error:
            raise ProofError(f"step {number} from {lemma.left}: {error}") from None
        except RecursionError:
            raise ProofError(f"step {number} from {lemma.left}: the sums nest too deeply") from None
        if not same(line, lemma.right):
            raise ProofError(f"the steps from {lemma.left} end in {line}, not in {lemma.right}")
        proved.all.append(lemma)


def granting(premises: Premises, theorem: Lemma) -> Premises:
    """The premises, and that the conditions of the theorem's left side can happen.

    Elsewhere the theorem says nothing. This holds only at the values in hand, so not of a
    condition whose symbols a sum hides, and not for a lemma, which is used at other values.
    """
    conditions = [t.in_worlds().given for t in terms(theorem.left) if not premises.is_defined(t)]
    if not conditions:
        return premises
    written = (
        part
        for e in (theorem.left, *(s.after for s in theorem.steps))
        for part in subexpressions(e)
    )
    bound = NONE.union(*(part.bound for part in written if isinstance(part, Sum)))
    return premises._replace(granted=tuple(c for c in conditions if bound.isdisjoint(values_in(c))))


def check_identification(
    premises: Premises, query: Expression, data: Sequence[Term], proof: Proof
) -> None:
    """Raise ProofError unless the proof leads from `query` to an estimand over `data`."""
    check_equation(premises, proof)
    if proof[-1].left != query:
        raise ProofError(f"the proof starts from {proof[-1].left}, not from the query {query}")
    sources = list(data)
    for lemma in proof[:-1]:
        if lemma.where:
            _require_given(lemma.right, sources)
            if not (isinstance(lemma.left, Term) and lemma.left.is_ordinary):
                raise ProofError(f"a where entry must define a single term, not {lemma.left}")
            sources.append(lemma.left)
    _require_given(proof[-1].right, sources)


def _require_given(expression: Expression, sources: Sequence[Term]) -> None:
    if missing := unavailable(expression, sources):
        raise ProofError(f"the data do not give {missing[0]}")


def unavailable(expression: Expression, sources: Sequence[Term]) -> list[Term | PolicyEffect]:
    """The terms of `expression` that no source gives."""
    return [
        part
        for part in subexpressions(expression)
        if isinstance(part, PolicyEffect)
        or (isinstance(part, Term) and not any(gives(s, part) for s in reversed(sources)))
    ]


def gives(source: Term, term: Term) -> bool:
    """Is `term` a marginal, conditional or mean of `source`, at values that it covers?"""
    if len(source.do) != len(term.do):
        return False
    y, x, w = map(nodes_of, term)
    outcome, do, given = map(nodes_of, source)
    if not (x == do and y <= outcome and given <= w and w - given <= outcome):
        return False
    if not (source.is_ordinary and term.is_ordinary):
        return False
    if any(map(valued, source)) and not NONE.union(*map(valued, source)) <= term.symbols:
        return False
    # Conditioning divides by a sum over the outcomes, which needs all their values.
    return valued(source.outcome) <= term.given or w == given


def instance(lemma: Lemma, left: Expression, right: Expression) -> Renaming | None:
    """Values of the lemma's free variables at which it is `left = right`, if there are such."""
    if type(left) is not type(lemma.left) or type(right) is not type(lemma.right):
        return None
    options: dict[str, list[Symbol]] = {}
    for symbol in sorted(free(left) | free(right)):
        if symbol.value != MEAN:
            options.setdefault(symbol.name, []).append(symbol)
    variables = sorted([s for s in free(lemma.left) | free(lemma.right) if not s.value])
    choices = [sorted(options.get(s.name, ()), key=s.__ne__) for s in variables]
    wanted = canonical(left, {}), canonical(right, {})
    for chosen in islice(product(*choices), _MOST_RENAMINGS):
        renaming = {old: new for old, new in zip(variables, chosen, strict=True) if old != new}
        sides = zip((lemma.left, lemma.right), wanted, strict=True)
        if all(same(canonical(side, renaming), special) for side, special in sides):
            return renaming
    return None
