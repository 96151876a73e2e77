"""Prove an equation of the whole language, by the plainest of several ways that works."""

from __future__ import annotations

from typing import NamedTuple

from docalc_rules.checker import SUBSTITUTE, Lemma, Proof, granting, justify
from docalc_rules.expressions import Expression
from docalc_rules.forms import Forms
from docalc_rules.graph import Graph
from docalc_rules.premises import Premises, StepError
from docalc_rules.rewriting import same
from docalc_search.equations.budget import Budget, OutOfBudget
from docalc_search.equations.links import is_plain
from docalc_search.equations.matching import Equations, Matcher
from docalc_search.equations.products import Products
from docalc_search.equations.steps import single_step
from docalc_search.equations.sums import Folder
from docalc_search.equations.trails import Trail, differences


class Found(NamedTuple):
    """A chain from one side to the other, and the lemmas of its own that it substitutes."""

    lemmas: list[Lemma]
    trail: Trail

    def proof(self, right: Expression | None = None) -> Proof:
        return (*self.lemmas, self.trail.lemma(right))

    def rules(self) -> list[str]:
        """The rules used, in order and each once. Those of a lemma stand for its substitution."""
        used = [hop.rule for hop in self.trail.hops]
        used += [step.rule for lemma in self.lemmas for step in lemma.steps]
        return [rule for rule in dict.fromkeys(used) if not (self.lemmas and rule == "substitute")]


def prove(premises: Premises, left: Expression, right: Expression) -> Found | None:
    """Steps for the kernel to replay as a theorem, or None if none are found within the budget."""
    return Prover(granting(premises, Lemma(left, (), right))).prove(left, right)


class Prover:
    """Proves equations under `premises`, and remembers what it learns about their terms.

    It searches in `graph`, if that is given: the premises' graph less some latent nodes.
    """

    def __init__(
        self, premises: Premises, graph: Graph | None = None, budget: Budget | None = None
    ) -> None:
        self.premises, self.budget = premises, budget or Budget()
        searched = premises if graph in (None, premises.graph) else premises._replace(graph=graph)
        self.products = Products(searched, self.budget)

    def prove(
        self, left: Expression, right: Expression, known: Equations | None = None
    ) -> Found | None:
        """Steps from `left` to `right`, if any are found. They may substitute `known` equations."""
        return self.directly(left, right, known) or self.by_restating(left, right)

    def directly(
        self,
        left: Expression,
        right: Expression,
        known: Equations | None = None,
        hasty: bool = False,
    ) -> Found | None:
        """Prove the equation as it is written. If `hasty`, only where that is quick."""
        self.budget.renew()
        premises = self.premises
        plain = not (premises.absent or premises.assumptions) and is_plain(left, right)
        changed = list(differences(left, right))
        known = known or Equations()
        matcher = Matcher(Folder(self.products, changed[-1], hasty), known, plain)
        try:
            trail = None
            if not (plain or same(left, right) or any(known.give(*pair) for pair in changed)):
                trail = single_step(premises, left, right)
            trail = trail or matcher.between(left, right)
        except OutOfBudget:
            return None
        found = trail and _found(matcher.folder, trail)
        return found if found and (plain or self.accepts(found)) else None

    def by_restating(self, left: Expression, right: Expression) -> Found | None:
        """Prove it by writing means, policies and worlds as effects, and multiplying out."""
        if not self.premises.values and is_plain(left, right):
            return None
        from docalc_search.equations.restating import attempts

        self.budget.renew()
        matcher = Matcher(Folder(self.products, ()), Equations(), plain=False)
        try:
            for trail in attempts(matcher, left, right):
                if self.accepts(found := _found(matcher.folder, trail)):
                    return found
        except OutOfBudget:
            return None
        return None

    def accepts(self, found: Found) -> bool:
        """Would the kernel take the steps? The search forgets that some terms may be 0."""
        steps = [step for lemma in found.lemmas for step in lemma.steps]
        forms = Forms(self.premises)
        try:
            for step in [*steps, *found.trail.lemma().steps]:
                forms.check(step.after)
                if step.rule != SUBSTITUTE:
                    justify(self.premises, step)
        except StepError:
            return False
        return True


def _found(folder: Folder, trail: Trail) -> Found:
    trail = trail.without_loops()
    return Found([lemma.lemma() for lemma in folder.lemmas_of(trail)], trail)
