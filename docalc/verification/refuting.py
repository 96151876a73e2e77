"""Find a small model, in simple fractions, in which two expressions differ."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import count, islice
from random import Random
from typing import NamedTuple, TypeVar

from docalc.models import Model, Node, TooLarge, random_model, states_for
from docalc.models.testing import difference, same_function
from docalc.queries import mentioned
from docalc.verification.findings import Refutation
from docalc.verification.trails import apart
from docalc_rules.expressions import ONE, Expression, Sum, Term, product
from docalc_rules.graph import Edge, Graph

MODELS = 8  # Agreement on this many is reported, if there is no proof either.
_TRIALS = 300  # Smaller models tried for one claim.
_CHOICES = 4  # Models to choose the simplest numbers from.

Part = TypeVar("Part")


class _Sketch(NamedTuple):
    """The part of a graph that a model uses. The other variables are constants."""

    nodes: Sequence[str]
    directed: Sequence[Edge]
    bidirected: Sequence[Edge]

    def graph(self, whole: Graph) -> Graph:
        """Numbered as `whole` is, so that no latent cause takes the name of a node left out."""
        parents, children, siblings = ([0] * len(whole.names) for _ in range(3))
        kept = set(self.nodes)
        for edges, heads, tails in (
            (self.directed, children, parents),
            (self.bidirected, siblings, siblings),
        ):
            for a, b in filter(kept.issuperset, edges):
                heads[whole.index[a]] |= 1 << whole.index[b]
                tails[whole.index[b]] |= 1 << whole.index[a]
        return Graph(whole.index, whole.mask(kept), parents, children, siblings)


def refute(graph: Graph, left: Expression, right: Expression) -> Refutation | int:
    """A refutation, or else the number of random models on which the two agreed."""
    sides = apart(left, right)
    for models in (1, MODELS):
        if (agree := same_function(graph, *sides, models=models)) is False:
            small = _shrink(graph, sides, list(states_for([left, right])), models)
            return _in_fractions(small, left, right) or 0
    return MODELS if agree else 0


def _shrink(graph: Graph, sides: Sequence[Expression], valued: list[str], models: int) -> Graph:
    """Drop nodes and edges while the sides still differ. X=1 needs X, so `valued` all stay."""
    trials = count()

    def differs(sketch: _Sketch) -> bool:
        if next(trials) >= _TRIALS:
            return False
        kept = frozenset([*sketch.nodes, *valued])
        left, right = apart(*(_restricted(side, kept) for side in sides))
        part = sketch._replace(nodes=sorted(kept)).graph(graph)
        return left != right and same_function(part, left, right, models=models) is False

    above = graph.ancestors(graph.mask(name for side in sides for name in mentioned(side)))
    nodes = [name for name in graph.named(above) if name not in valued]
    directed, bidirected = graph.directed(), graph.bidirected()
    nodes = _fewest(nodes, lambda some: differs(_Sketch(some, directed, bidirected)))
    part = _Sketch([*nodes, *valued], directed, bidirected).graph(graph)
    directed, bidirected = part.directed(), part.bidirected()
    bidirected = _fewest(bidirected, lambda some: differs(_Sketch(nodes, directed, some)))
    directed = _fewest(directed, lambda some: differs(_Sketch(nodes, some, bidirected)))
    return _Sketch([*nodes, *valued], directed, bidirected).graph(graph)


def _fewest(kept: list[Part], enough: Callable[[list[Part]], bool]) -> list[Part]:
    """Try without each half, each quarter, ... and last without each single part."""
    size = len(kept)
    while size:
        size = (size + 1) // 2 if size > 4 else 1
        for start in reversed(range(0, len(kept), size)):
            if enough(fewer := kept[:start] + kept[start + size :]):
                kept = fewer
        if size == 1:
            break
    return kept


def _restricted(expression: Expression, kept: frozenset[str]) -> Expression:
    """What the expression comes to when each variable outside `kept` has a single state."""
    if isinstance(expression, Term):
        term = Term(*(frozenset([s for s in part if s.name in kept]) for part in expression))
        return term if term.outcome else ONE
    if isinstance(expression, Sum):
        body = _restricted(expression.body, kept)
        bound = frozenset([s for s in expression.bound if s.name in kept])
        return Sum(bound, body) if bound else body
    return product(*([_restricted(f, kept) for f in side] for side in expression))


def _in_fractions(graph: Graph, left: Expression, right: Expression) -> Refutation | None:
    """Of the first few models that tell the sides apart, the one with the simplest numbers."""
    kept = graph.named(graph.nodes)
    sides = [_restricted(side, frozenset(kept)) for side in (left, right)]
    constants = sorted((mentioned(left) | mentioned(right)).difference(kept))
    fixed = [Node(name, (), [[Fraction(1)]]) for name in constants]
    for models in _models(graph, sides):
        try:
            differences = ((model, difference(model, sides[0], sides[1])) for model in models)
            found = list(islice(((model, d) for model, d in differences if d), _CHOICES))
        except TooLarge:
            return None
        if found:
            model, best = min(found, key=lambda f: f[1].left.denominator * f[1].right.denominator)
            return Refutation(Model([*model.nodes, *fixed], model.hidden), *best)
    return None


def _models(graph: Graph, sides: Sequence[Expression]) -> Iterator[Iterator[Model]]:
    """Binary models in quarters come first. Some claims are false only with more states."""
    draw, nodes = Random(0), graph.named(graph.nodes)

    def model(seed: int, sizes: tuple[int, ...], denominator: int) -> Model:
        states: Mapping[str, int | Sequence[str]] = {name: draw.choice(sizes) for name in nodes}
        return random_model(graph, seed, {**states, **states_for(sides, sizes[-1])}, denominator)

    for sizes, denominator in (((2,), 4), ((2,), 10), ((2, 3), 10), ((3,), 100)):
        yield (model(seed, sizes, denominator) for seed in range(4 * _CHOICES))
