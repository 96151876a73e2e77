"""Look for two models that agree on the data and differ on the query, for any problem.

A hedge gives them at once. Otherwise draw a model of a small part of the graph, and change one
table in a way that no data show; or change one freely, and let another make up for it.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import permutations, product
from operator import ne
from random import Random

from docalc.evidence.circuits import uneven_models
from docalc.evidence.fitting import Fitter
from docalc.evidence.hedge_models import effects_in, laid_over, with_room_for
from docalc.evidence.hedges import generous_run, small_hedges
from docalc.evidence.parts import Part, Parts
from docalc.language.problem import Problem
from docalc.models.cells import CellBudget, variables
from docalc.models.discrete import Model
from docalc.models.evaluation import TooLarge
from docalc.models.faults import constrained, policies_in
from docalc.models.networks import value
from docalc.models.pairs import TwoModels, pair_fault
from docalc.models.trials.residues import Modular
from docalc.models.trials.sampling import Sampler, in_several_worlds, named_values, states_for
from docalc.models.trials.shrinking import pinned_nodes, subgraph
from docalc.models.trials.testing import Conjecture, first_point
from docalc_rules.expressions import Term
from docalc_rules.rewriting import free, mentioned
from docalc_rules.surgery import project

BUDGET = 2**23  # Cells of tables: about a second.
_ONE_MODEL = 2**20  # The most for all the changes to one model.
_WHOLE = 10  # Random probabilities are tenths.
_VERY_WIDE = 6  # States enough for one node to outnumber the cells of two binary ones.
_REPEATS = 3  # Models drawn for one part. The later ones have more states.
_PAIRED = 8  # Tables are changed in pairs only in a model of at most so many nodes.

Pair = tuple[Model, Model]


def two_models(problem: Problem, cells: int = BUDGET) -> TwoModels | None:
    """Two models that show the query not to be identifiable, if `cells` of work find them."""
    search = _Search(problem, CellBudget(cells))
    with suppress(TooLarge):
        for first, second in search.candidates():
            with suppress(TooLarge):
                if found := search.confirmed(first, second):
                    return found
    return None


class _Search:
    def __init__(self, problem: Problem, budget: CellBudget) -> None:
        self.query, self.data, self.premises = problem.query, problem.data, problem.premises
        self.budget, self.draw = budget, Random(0)
        self.pinned = pinned_nodes(Conjecture(self.premises, self.query, self.query))
        self.named = named_values(self.premises, [self.query, *self.data])
        whole, seen = self.premises.graph, mentioned(self.query).union(*map(mentioned, self.data))
        self.graph = project(whole, whole.mask(seen | self.pinned | constrained(self.premises)))

    def candidates(self) -> Iterator[Pair]:
        """Pairs that should agree on the data. Raises `TooLarge` once the budget is spent."""
        for effect in dict.fromkeys(effects_in(self.query)):
            with suppress(TooLarge):
                yield from self._from_hedge(effect)
        parts = Parts(self.graph, self.query, self.data, self.pinned, self.budget)
        tried, studied = Counter[Part](), set[Part]()
        for part in parts.proposed():
            tried[part] += 1
            if tried[part] <= _REPEATS and parts.is_open(part):
                wide = [name for name in part.nodes if tried[part] > 1 and self.draw.random() < 0.4]
                yield from self._changed(part, wide)
                if (smallest := parts.smallest(part)) not in studied and parts.effects:
                    studied.add(smallest)
                    yield from self._studied(smallest)

    def confirmed(self, first: Model, second: Model) -> TwoModels | None:
        """The pair, if the query differs and the checker of proof logs would accept it."""
        one, other = (Modular(model, self.budget) for model in (first, second))
        tables = [network.contract(network.evaluate(self.query)) for network in (one, other)]
        _, point = first_point(one, tables[0], tables[1], ne)
        if point is None or pair_fault(
            self.premises, self.query, self.data, first, second, self.budget
        ):
            return None
        unbound = [s for s in variables(sorted(free(self.query))) if s.name in one.parents]
        at = tuple(s._replace(value=point.get(s) or one.labels[s.name][0]) for s in unbound)
        values = value(first, self.query, at), value(second, self.query, at)
        assert values[0] is not None  # Their residues are defined.
        assert values[1] is not None
        return TwoModels(first, second, at, (values[0], values[1]))

    def _from_hedge(self, effect: Term) -> Iterator[Pair]:
        run = generous_run(self.graph, effect, self.data)
        if run.identifiable or len((skeleton := small_hedges(run)).branches) > 1:
            return
        first, second = uneven_models(run.graph, skeleton, self.budget)
        # The nodes whose values matter to the query, but that the hedge lacks, get any table.
        nodes = self.pinned.union(first.states().keys() & self.graph.index.keys())
        sampler = self._sampler(Part(tuple(sorted(nodes)), (), ()))
        wanted = states_for(sampler.premises, self.named)
        if states := with_room_for(first, wanted, self.premises.values):
            rest = sampler.model(states, (), policies_in(self.query))
            yield laid_over(first, rest, self.named), laid_over(second, rest, self.named)

    def _studied(self, part: Part) -> Iterator[Pair]:
        """Try every kind of model on a part from which nothing can be dropped.

        In a random one the data often settle the query by linear algebra. They may not where a
        node has more states than they have cells, or where effects cancel, as in parities.
        """
        yield from self._changed(part, pairs=True)
        for name in part.nodes:
            if name not in self.premises.values:
                yield from self._changed(part, [name], _VERY_WIDE)
        for _ in range(_REPEATS):
            yield from self._changed(part, pairs=True, parities=True)

    def _changed(
        self,
        part: Part,
        wide: Sequence[str] = (),
        width: int = 3,
        *,
        pairs: bool = False,
        parities: bool = False,
    ) -> Iterator[Pair]:
        """A random model of `part` with each of the others that change one table, or two."""
        sampler = self._sampler(part)
        premises, graph = sampler.premises, sampler.premises.graph
        noisy = in_several_worlds(graph, [self.query])
        above = graph.named(graph.ancestors(graph.nodes & graph.mask(mentioned(self.query))))
        with suppress(TooLarge):
            states = states_for(premises, self.named, wide, width)
            first = sampler.model(states, noisy, policies_in(self.query))
            first = _with_parities(first, self.draw) if parities else first
            fitter = Fitter(premises, part.data(self.data), first, sampler.budget)
            causes = [n for n in reversed(first.nodes) if n.name in above or n.name not in states]
            for node in causes:
                if width < _VERY_WIDE or node.name in wide:
                    yield from ((first, second) for second in fitter.changed_alone(node))
            for node, other in permutations(reversed(first.nodes), 2):
                if pairs and len(first.nodes) <= _PAIRED and (node in causes or other in causes):
                    yield from ((first, second) for second in fitter.changed_together(node, other))

    def _sampler(self, part: Part) -> Sampler:
        graph = subgraph(self.graph, self.graph.mask(part.nodes), part.directed, part.bidirected)
        premises = self.premises._replace(graph=graph)
        return Sampler(premises, self.draw, _WHOLE, self.budget.part(_ONE_MODEL))


def _with_parities(model: Model, draw: Random) -> Model:
    """The model in which each node leans to the sum of its parents, but most roots are uniform."""
    sizes, nodes = {name: len(labels) for name, labels in model.states().items()}, []
    for node in model.nodes:
        size, lean = sizes[node.name], 3 if node.parents or draw.random() < 0.3 else 1
        sums = map(sum, product(*(range(sizes[parent]) for parent in node.parents)))
        table = [[lean if k == total % size else 1 for k in range(size)] for total in sums]
        nodes.append(node._replace(table=table))
    return model._replace(nodes=nodes)
