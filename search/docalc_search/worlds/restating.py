"""Say a proof about an effect's distribution again: about its mean, or in potential outcomes."""

from __future__ import annotations

from collections.abc import Callable

from docalc_rules.checker import Lemma, Step, justify
from docalc_rules.copies import reduced
from docalc_rules.docalculus import RULES
from docalc_rules.expressions import (
    Addition,
    Expression,
    Product,
    Sum,
    Term,
    children,
    rebuilt,
    subexpressions,
    terms,
)
from docalc_rules.premises import Premises, StepError
from docalc_rules.probability import LAWS
from docalc_rules.rewriting import Renaming, free, renamed_atom
from docalc_rules.symbols import MEAN, NONE, Symbol, Symbols, fresh, world_of
from docalc_rules.worlds import Independence, dependence
from docalc_search.equations.trails import Trail
from docalc_search.worlds.graphs import with_subscripts
from docalc_search.worlds.steps import equate


def respelled(lemma: Lemma, taken: Symbols) -> Lemma:
    """The lemma with other symbols for those of `taken` that only its steps bring in."""
    own = free(lemma.left)
    written = (part for step in lemma.steps for part in subexpressions(step.after))
    brought = NONE.union(*[part.symbols for part in written if isinstance(part, Term)]) - own
    if brought.isdisjoint(taken):
        return lemma
    used, renaming = {*taken, *own}, {}
    for symbol in sorted([symbol for symbol in brought if not symbol.value]):
        renaming[symbol] = fresh(symbol.name, used)
        used.add(renaming[symbol])
    return _changed(lemma, lambda expression: _throughout(expression, renaming))


def averaged(lemma: Lemma, y: Symbol) -> Lemma | None:
    """The lemma about the mean of y, if each of its lines is linear in the chance of y."""
    if y not in free(lemma.left):
        return lemma
    sides = (side for step in lemma.steps for side in (step.before, step.after) if y in free(side))
    if not all(_is_linear(side, y) for side in (lemma.left, *sides, lemma.right)):
        return None
    return _changed(lemma, lambda part: _throughout(part, {y: Symbol(y.name, 0, MEAN)}))


def _is_linear(expression: Expression, y: Symbol) -> bool:
    if isinstance(expression, Term):
        return y in expression.outcome
    if isinstance(expression, Product):
        holding = [factor for factor in children(expression) if y in free(factor)]
        above = len(holding) == 1 and holding[0] in expression.factors
        return above and _is_linear(holding[0], y)
    if isinstance(expression, Sum):
        return y not in expression.bound and _is_linear(expression.body, y)
    return isinstance(expression, Addition) and all(_is_linear(e, y) for e in children(expression))


def in_potential_outcomes(premises: Premises, lemma: Lemma) -> Trail | None:
    """A proof by the three rules, in the rules of counterfactuals; None if it has other steps.

    Rule 1 is an independence, rule 2 an independence and then consistency, and rule 3 mostly
    needs no step, as subscripts leave out actions that do not matter (Malinsky, Shpitser and
    Richardson 2019). Terms that only an experiment gives end in `do` again.
    """

    def spelled(expression: Expression) -> Expression:
        if isinstance(expression, Term):
            return with_subscripts(premises.graph, expression)
        return rebuilt(expression, spelled)

    trail = Trail(spelled(lemma.left))
    for step in lemma.steps:
        part, after = Trail(spelled(step.before)), spelled(step.after)
        if step.at or not (step.rule in RULES or step.rule in LAWS):
            return None
        if step.rule == "rule 2":
            assert isinstance(step.before, Term) and isinstance(step.after, Term)
            part = _exchange(premises, step.before, step.after)
        elif part.end != after:
            part.rewrite("independence" if step.rule in RULES else step.rule, after)
        try:
            for new in part.lemma().steps:
                justify(premises, new)
        except StepError:
            return None
        trail.inside(part)
    for term in terms(lemma.right):
        if term.do:
            trail.inside(equate(premises, with_subscripts(premises.graph, term), term))
    return trail if set(terms(trail.end)) == set(terms(lemma.right)) else None


def _exchange(premises: Premises, before: Term, after: Term) -> Trail:
    """Rule 2: the nodes' natural values are independent of the outcome, and then consistent.

    Books take the values that the nodes have with none of them imposed. Where those will not do,
    each is taken with all the others imposed, as in a single-world intervention graph.
    """
    if before.do < after.do:
        return _exchange(premises, after, before).reversed()
    graph, observed = premises.graph, before.do - after.do
    start, end = with_subscripts(graph, before), with_subscripts(graph, after)
    natural = frozenset([reduced(graph, z.within(world_of(after.do))) for z in observed])
    if dependence(graph, Independence((start.outcome, natural), start.given)):
        natural = frozenset([reduced(graph, z.within(world_of(before.do - {z}))) for z in observed])
    middle = start._replace(given=start.given | natural)
    return Trail(start).rewrite("independence", middle).follow(equate(premises, middle, end))


def _changed(lemma: Lemma, change: Callable[[Expression], Expression]) -> Lemma:
    steps = [Step(s.rule, change(s.before), change(s.after), s.at) for s in lemma.steps]
    return Lemma(change(lemma.left), tuple(steps), change(lemma.right), lemma.where)


def _throughout(expression: Expression, renaming: Renaming) -> Expression:
    """Rename symbols wherever they stand, bound ones too."""
    if isinstance(expression, Sum):
        bound = frozenset([renaming.get(symbol, symbol) for symbol in expression.bound])
        return Sum(bound, _throughout(expression.body, renaming))
    if children(expression):
        return rebuilt(expression, lambda part: _throughout(part, renaming))
    return renamed_atom(expression, renaming)
