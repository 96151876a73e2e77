"""Refute a claim: at once by an exact test, and on demand by a small model in simple fractions."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import cycle, islice
from random import Random

from docalc.models.cells import CellBudget
from docalc.models.discrete import FalsifyingModel, Node
from docalc.models.evaluation import TooLarge
from docalc.models.faults import as_term, constrained
from docalc.models.networks import WORK, value
from docalc.models.trials.sampling import Sampler, named_values, states_for
from docalc.models.trials.shrinking import part_of, pinned_nodes, shrink
from docalc.models.trials.testing import (
    Conjecture,
    Tested,
    Witness,
    at_a_glance,
    compare,
    draw_model,
    needed,
    run_trials,
)
from docalc_rules.assumptions import RELATIONS
from docalc_rules.expressions import Expression, parts, terms
from docalc_rules.graph import bit, members, neighbours
from docalc_rules.premises import Premises
from docalc_rules.rewriting import mentioned
from docalc_rules.surgery import project
from docalc_search.algebra import apart

MODELS = 16  # Agreement on this many is reported, if there is no proof either.
_ON_A_PART = 2**18  # Cells for testing one of the many parts of a claim.
_THIN = 7  # A random part has fewer further variables than this.
_CHOICES = 4  # Models to choose the simplest numbers from.
_READABLE = 12  # With more nodes than this, no numbers are simple.
# Binary models in quarters come first. Some claims are false only with more states, or only if a
# node's worlds are tied loosely. Each entry: the share of wide nodes, the denominator, that tie.
_PLAINEST_FIRST = ((0, 4, False), (0, 4, True), (0, 10, True), (0.5, 10, True), (1, 100, True))


class Refutation:
    """A claim is false: exact arithmetic has told the two sides of a `part` of it apart.

    `tested` says how, unless that was `at_a_glance`.
    """

    def __init__(
        self, claim: Conjecture, part: Conjecture, tested: Tested | None, latent: Collection[str]
    ) -> None:
        self._claim, self._part, self._tested, self._latent = claim, part, tested, latent

    @cached_property
    def example(self) -> FalsifyingModel | None:
        """The simplest model that was found. None if even the smallest is too large for tables."""
        claim, part = self._claim, _without_latent(self._part, self._latent)
        tested = self._tested or run_trials(self._part, MODELS)
        small = shrink(
            part, lambda less: run_trials(_core(less), tested.agreed + 1, cells=_ON_A_PART).failed
        )
        choices = _CHOICES if small.premises.graph.nodes.bit_count() <= _READABLE else 1
        with suppress(TooLarge):
            for kind in _PLAINEST_FIRST:
                examples = (_valued(claim, witness) for witness in _witnesses(small, *kind))
                if found := list(islice(filter(None, examples), choices)):
                    return min(found, key=lambda e: e.left.denominator * e.right.denominator)
        with suppress(TooLarge):
            return tested.witness and _valued(claim, tested.witness)
        return None


def refute(
    premises: Premises,
    left: Expression,
    right: Expression,
    relation: str = "=",
    models: int = MODELS,
    latent: Collection[str] = (),
) -> Refutation | int:
    """A refutation, or else the number of random models in which the claim held.

    The example will have a `<->` in place of each `latent` node that the claim does not need.
    """
    claim = Conjecture(premises, left, right, relation)
    if (glance := at_a_glance(claim)) and (glance.failed or models == 1):
        return Refutation(claim, claim, None, latent) if glance.failed else 1
    found = run_trials(claim, models)
    if found.failed:
        refutation = Refutation(claim, claim, found, latent)
        # A Gaussian model has more values than any that are declared, so a table must bear it out.
        return refutation if found.witness or not premises.values or refutation.example else 0
    for part in () if found.agreed else islice(_thinned(claim), models):
        if (tested := run_trials(part, 1, cells=_ON_A_PART)).witness:
            return Refutation(claim, part, tested, latent)
    return found.agreed


def _core(claim: Conjecture) -> Conjecture:
    """An equation without the factors that both of its sides have."""
    if claim.relation != "=" or len(parts(claim.left).factors) < 2:
        return claim
    left, right = apart(claim.left, claim.right)
    return claim._replace(left=left, right=right)


def _thinned(claim: Conjecture) -> Iterator[Conjecture]:
    """The claim where only a few of its variables act, which hang together with one another."""
    graph, draw, pinned = claim.premises.graph, Random(0), pinned_nodes(claim)
    small = needed(claim.premises, claim.expressions).graph
    outcomes = [s.name for term in terms(claim.left)[:1] for s in term.symbols]
    for size in cycle(range(2, _THIN)):
        acting = small.mask(draw.sample(sorted(outcomes), min(len(outcomes), 3)))
        for _ in range(size):
            near = neighbours(small.parents, acting) | neighbours(small.siblings, acting)
            options = members((near | neighbours(small.children, acting)) & ~acting)
            acting |= bit(draw.choice(options)) if options else 0
        idle = set(small.named(small.nodes & ~acting))
        arrows, arcs = (
            [*filter(idle.isdisjoint, e)] for e in (graph.directed(), graph.bidirected())
        )
        yield part_of(claim, set(graph.named(graph.nodes)) - (idle - pinned), arrows, arcs)


def _without_latent(claim: Conjecture, latent: Collection[str]) -> Conjecture:
    premises, graph = claim.premises, claim.premises.graph
    about = [*claim.expressions, *map(as_term, premises.assumptions)]
    gone = set(latent).difference(constrained(premises), *map(mentioned, about))
    return claim._replace(premises=premises._replace(graph=project(graph, ~graph.mask(gone))))


def _witnesses(claim: Conjecture, width: float, whole: int, coupled: bool) -> Iterator[Witness]:
    draw, budget, graph = Random(0), CellBudget(WORK), claim.premises.graph
    sampler = Sampler(claim.premises, draw, whole, budget)
    for _ in range(4 * _CHOICES):
        wide = [name for name in graph.named(graph.nodes) if draw.random() < width]
        model = draw_model(claim, wide, sampler, coupled)
        if model and (witness := compare(claim, model, draw, budget).witness):
            yield witness


def _valued(claim: Conjecture, witness: Witness) -> FalsifyingModel | None:
    """The example for the whole claim, from a witness for a part. None if a side is undefined."""
    model, named = witness.model, mentioned(claim.left) | mentioned(claim.right)
    if lacking := sorted(named - model.states().keys()):
        states = states_for(claim.premises, named_values(claim.premises, claim.expressions))
        pinned = pinned_nodes(claim)
        idle = [
            Node(name, (), [[1] * len(states[name])], states[name])
            if name in pinned
            else Node(name, (), [[1]])
            for name in lacking
        ]
        model = model._replace(nodes=[*model.nodes, *idle])
    left, right = (value(model, side, witness.at) for side in (claim.left, claim.right))
    if left is None or right is None or RELATIONS[claim.relation](left, right):
        return None
    return FalsifyingModel(model, witness.at, left, right)
