"""The options that solvers take, and the `Solution` that they return."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from docalc.identification.algorithm import IdRun
from docalc.language.problem import Problem
from docalc.language.verdicts import IDENTIFIABLE
from docalc_rules.checker import SUBSTITUTE, Proof
from docalc_rules.expressions import Expression, Term, terms
from docalc_rules.symbols import Symbol
from docalc_search.terms.loop import Expansion

Entries = tuple[tuple[Term, Expression], ...]  # The `where` entries of an estimand.


class Options(NamedTuple):
    """`budget` counts goals, so it is the same on any machine; `time_limit` is in seconds.

    Without `prove`, ID's formula will do. `progress` is told how a long search is going.
    """

    budget: int | None = None
    time_limit: float | None = None
    unaided: bool = False
    prove: bool = True
    progress: Callable[[str], None] | None = None


class Obstruction(NamedTuple):
    """The part of a query that a theorem puts beyond the data.

    `factor` is the joint of one c-component of the counterfactual graph of `term`. Either it needs
    one variable at two `values` in the same unit, or it is an `effect` that has a hedge.
    """

    term: Expression
    factor: Term
    values: tuple[Symbol, Symbol] | None = None
    effect: Term | None = None


class Solution(NamedTuple):
    """A verdict, with the estimand and its proof or with the reason that there is none.

    `guide` names what led the search, and `expanded` lists the goals that it took up. `shortest`
    says that no proof without lemmas is shorter. `runs` are ID's runs, where the data allow them.
    """

    verdict: str
    estimand: Expression | None = None
    where: Entries = ()
    proof: Proof | None = None
    reason: str = ""
    guide: str = "none"
    shortest: bool = False
    expanded: tuple[Expansion, ...] = ()
    runs: tuple[IdRun, ...] = ()
    obstruction: Obstruction | None = None

    @property
    def terms(self) -> int:
        """The terms written in the estimand and its `where` entries."""
        formulas = [] if self.estimand is None else [self.estimand, *sum(self.where, ())]
        return sum(len(terms(formula)) for formula in formulas)

    @classmethod
    def proved(cls, proof: Proof) -> Solution:
        """The solution whose estimand is the end of `proof`."""
        return cls(IDENTIFIABLE, proof[-1].right, entries_of(proof), proof)


Solver = Callable[[Problem], Solution]


def length(proof: Proof) -> int:
    """Substituting a lemma is no step of its own."""
    return sum(step.rule != SUBSTITUTE for lemma in proof for step in lemma.steps)


def entries_of(proof: Proof) -> Entries:
    return tuple((e.left, e.right) for e in proof[:-1] if e.where and isinstance(e.left, Term))
