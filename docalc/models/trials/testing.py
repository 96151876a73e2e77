"""Does a claim hold in random models? Agreement is evidence, and a difference is proof."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from random import Random
from typing import NamedTuple

from docalc.models.cells import UNDEFINED, CellBudget, Cells, variables
from docalc.models.discrete import Model
from docalc.models.evaluation import TooLarge, Where
from docalc.models.faults import as_term, constrained, fault, policies_in
from docalc.models.networks import Network
from docalc.models.trials.gaussian import Gaussian, NoDensity
from docalc.models.trials.residues import Modular
from docalc.models.trials.sampling import Sampler, in_several_worlds, named_values, states_for
from docalc_rules.assumptions import RELATIONS
from docalc_rules.expressions import Expression
from docalc_rules.graph import Graph, neighbours
from docalc_rules.premises import Premises
from docalc_rules.rewriting import canonical, free, mentioned
from docalc_rules.surgery import project
from docalc_rules.symbols import Symbol
from docalc_search.equations.links import is_plain

_WHOLE = 2**14  # With probabilities this fine, two functions seldom agree by chance.
_QUICK = 2**16  # Cells for one model, above which a Gaussian one is faster.
_SLOW = 2**23  # Cells for all the larger models of one claim: about a second.
_POINTS = 32  # The sides are compared at up to so many states of their free variables.


class Conjecture(NamedTuple):
    """That `left` and `right` stand in `relation`, at all values, in each model of the premises."""

    premises: Premises
    left: Expression
    right: Expression
    relation: str = "="
    left_where: Where = ()
    right_where: Where = ()
    whole: tuple[Expression, ...] = ()  # If it is part of a claim, that one's sides.

    @property
    def expressions(self) -> list[Expression]:
        entries = (*self.left_where, *self.right_where)
        return [self.left, self.right, *(side for entry in entries for side in entry)]


class Witness(NamedTuple):
    """A model in which a claim fails where its free variables have the states `at`, as in X'=1."""

    model: Model
    at: tuple[Symbol, ...]


class Tested(NamedTuple):
    """The claim held in `agreed` models. If it then failed in a discrete one, that is `witness`."""

    agreed: int
    failed: bool = False
    witness: Witness | None = None


def same_function(
    graph: Graph | Premises,
    left: Expression,
    right: Expression,
    left_where: Where = (),
    right_where: Where = (),
    *,
    seed: int = 0,
    models: int = 1,
) -> bool | None:
    """Do the two agree, exactly, on `models` random models? None if they are too large to tell."""
    premises = graph if isinstance(graph, Premises) else Premises(graph)
    found = run_trials(
        Conjecture(premises, left, right, "=", left_where, right_where), models, seed
    )
    return False if found.failed else True if found.agreed else None


def run_trials(claim: Conjecture, models: int, seed: int = 0, cells: int = _SLOW) -> Tested:
    """Try up to `models` models, each of the cheapest kind that gives the claim a value.

    `cells` is for all those that are too large to be quick, and that no Gaussian one stands in for.
    """
    claim = claim._replace(premises=needed(claim.premises, claim.expressions))
    nodes = claim.premises.graph.named(claim.premises.graph.nodes)
    draw, slow, agreed, is_small = Random(seed), CellBudget(cells), 0, True
    for number in range(models):
        # Binary variables have identities of their own, so later models have wider ones too.
        wide = [name for name in nodes if number == 1 or (number and draw.random() < 0.5)]
        found = None
        if is_small:
            found = _in_discrete(claim, wide, draw, CellBudget(_QUICK))
            is_small = bool(found or number)
        found = (
            found
            or _in_gaussian(claim, draw)
            or _in_discrete(claim, wide, draw, slow.part(slow.left // 2))
        )
        if not (found or number):
            break  # Wider models would only be larger.
        if found and found.failed:
            return found._replace(agreed=agreed)
        agreed += found.agreed if found else 0
    return Tested(agreed)


def at_a_glance(claim: Conjecture) -> Tested | None:
    """The quickest trial, in one Gaussian model. None if the claim has no value in such."""
    if claim.premises.values:  # A Gaussian variable has more values than any that are declared.
        return None
    claim = claim._replace(premises=needed(claim.premises, claim.expressions))
    return _in_gaussian(claim, Random(0))


def needed(premises: Premises, expressions: Iterable[Expression]) -> Premises:
    """The premises on the fewest nodes that give the expressions all the values they can have.

    A node that nothing is declared about can pass on all that reaches it, as a latent one does.
    """
    graph, about = premises.graph, [*expressions, *map(as_term, premises.assumptions)]
    kept = graph.mask(frozenset[str]().union(*map(mentioned, about)))
    if declared := graph.mask(constrained(premises)):
        heads = graph.mask(head for _, head in premises.absent)
        kept |= (declared | neighbours(graph.parents, heads)) & graph.ancestors(kept)
    return premises._replace(graph=project(graph, kept))


def draw_model(
    claim: Conjecture, wide: Iterable[str], sampler: Sampler, coupled: bool = True
) -> Model | None:
    """A random model for the claim, or None if it misses an assumption. Raises `TooLarge`."""
    premises, expressions = claim.premises, claim.expressions
    states = states_for(premises, named_values(premises, claim.whole or expressions), set(wide))
    noisy = in_several_worlds(premises.graph, expressions) if coupled else ()
    model = sampler.model(states, noisy, [p for side in expressions for p in policies_in(side)])
    return None if premises.assumptions and fault(model, premises) else model


def compare(claim: Conjecture, model: Model, draw: Random, budget: CellBudget) -> Tested:
    """Test the claim in one model, wherever both sides are defined. Raises `TooLarge`."""
    network = (Modular if claim.relation == "=" else Network)(model, budget)
    unbound = variables(sorted(free(claim.left) | free(claim.right)))
    fixed = _fixed(network, unbound, draw)
    sides = (claim.left, claim.left_where), (claim.right, claim.right_where)
    left, right = (
        network.contract(network.evaluate(canonical(side, fixed) if fixed else side, where))
        for side, where in sides
    )
    relation = RELATIONS[claim.relation]
    defined, point = first_point(network, left, right, lambda one, other: not relation(one, other))
    if point is None:
        return Tested(int(defined))
    point = {**point, **{symbol: constant.value for symbol, constant in fixed.items()}}
    at = [s._replace(value=point.get(s) or network.labels[s.name][0]) for s in unbound]
    return Tested(0, True, Witness(model, tuple(at)))


def first_point(
    network: Network, one: Cells, other: Cells, wanted: Callable[[object, object], bool]
) -> tuple[bool, dict[Symbol, str] | None]:
    """Whether both tables are defined anywhere, and the first such states that are `wanted`."""
    symbols = variables([*one.symbols, *other.symbols])
    network.budget.spend(network.size(symbols))
    defined = False
    pairs = zip(network.spread(one, symbols), network.spread(other, symbols), strict=True)
    for labels, (mine, yours) in zip(network.points(symbols), pairs, strict=True):
        if mine is not UNDEFINED and yours is not UNDEFINED:
            defined = True
            if wanted(mine, yours):
                return True, dict(zip(symbols, labels, strict=True))
    return defined, None


def _fixed(network: Network, unbound: tuple[Symbol, ...], draw: Random) -> dict[Symbol, Symbol]:
    """Random states for the variables beyond `_POINTS`. X and X' get different ones."""
    fixed, shifts, points = {}, dict[str, int](), 1
    for symbol in unbound:
        labels = network.labels[symbol.name]
        if points * len(labels) <= _POINTS:
            points *= len(labels)
        else:
            place = shifts.setdefault(symbol.name, draw.randrange(len(labels))) + symbol.primes
            fixed[symbol] = Symbol(symbol.name, 0, labels[place % len(labels)])
    return fixed


def _in_discrete(
    claim: Conjecture, wide: list[str], draw: Random, budget: CellBudget
) -> Tested | None:
    with suppress(TooLarge):
        model = draw_model(claim, wide, Sampler(claim.premises, draw, _WHOLE, budget))
        return compare(claim, model, draw, budget) if model else Tested(0)
    return None


def _in_gaussian(claim: Conjecture, draw: Random) -> Tested | None:
    """Only products and sums of ordinary probabilities have a value there."""
    premises = claim.premises
    if premises.absent or premises.assumptions or claim.relation != "=":
        return None
    if not is_plain(*claim.expressions):
        return None
    model = Gaussian(premises.graph, draw.getrandbits(32))
    with suppress(NoDensity, ZeroDivisionError):
        left = model.evaluate(claim.left, claim.left_where)
        right = model.evaluate(claim.right, claim.right_where)
        return Tested(1) if model.are_equal(left, right) else Tested(0, True)
    return None
