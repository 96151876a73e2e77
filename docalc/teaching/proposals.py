"""Steps that a person might try on a term, right or wrong. The kernel judges them afterwards."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import combinations

from docalc.language.problem import Problem
from docalc_rules.copies import reduced
from docalc_rules.expressions import ONE, Expression, Product, Sum, Term, subexpressions
from docalc_rules.graph import Graph, neighbours
from docalc_rules.rewriting import mentioned
from docalc_rules.symbols import NONE, Symbol, Symbols, fresh, names, world_of

Proposal = tuple[str, Expression]  # A rule, and what it would make of a part.
_ALL_SETS = 3  # Of up to so many symbols every set is tried; of more, each alone and all together.
_NEAREST = 12  # Nodes that are tried as new variables of a term.


def for_term(problem: Problem, term: Term, visible: Symbols) -> Iterator[Proposal]:
    """`visible` holds the symbols that are free in the line or bound around the term."""
    others = _nearest(problem.graph, mentioned(term))
    others = [name for name in others if name not in problem.diagram.markers]
    if term.is_ordinary:
        yield from _by_rules(term, _insertable(problem, term, visible))
    else:
        yield from _across_worlds(problem.graph, term, others, visible)
    yield from _by_laws(term, [fresh(name, visible) for name in others])


def joinings(line: Expression) -> Iterator[tuple[Expression, Proposal]]:
    """Parts of `line` that a law of probability, read backwards, may make into one term."""
    for part in subexpressions(line):
        if isinstance(part, Sum):
            body, bound = part.body, part.bound
            factors = body.factors if isinstance(body, Product) else (body,)
            for term in (factor for factor in factors if isinstance(factor, Term)):
                rest = Term(*(frozenset(s for s in role if s.stated not in bound) for role in term))
                rule = "marginalisation" if term is body else "total probability"
                yield part, (rule, rest if rest.outcome else ONE)
        elif isinstance(part, Product):
            above, below = ([t for t in side if isinstance(t, Term)] for side in part)
            for one, other in combinations(above, 2):
                joint = Term(one.outcome | other.outcome, one.do, one.given & other.given)
                yield Product((one, other)), ("chain rule", joint)
            for one, other in ((one, other) for one in above for other in below):
                ratio = Term(one.outcome - other.outcome, one.do, one.given | other.outcome)
                yield Product((one,), (other,)), ("conditioning", ratio)


def _by_rules(term: Term, insertable: list[Symbol]) -> Iterator[Proposal]:
    """Rules 1 to 3: first those that remove an action, and last those that insert something."""
    for z in _sets(term.do):
        yield "rule 2", Term(term.outcome, term.do - z, term.given | z)
        yield "rule 3", term._replace(do=term.do - z)
    for z in _sets(term.given):
        yield "rule 1", term._replace(given=term.given - z)
        yield "rule 2", Term(term.outcome, term.do | z, term.given - z)
    for z in _sets(insertable):
        if len(names(z)) == len(z):
            yield "rule 1", term._replace(given=term.given | z)
            yield "rule 3", term._replace(do=term.do | z)


def _by_laws(term: Term, summable: list[Symbol]) -> Iterator[Proposal]:
    for z in _sets(summable):
        split = Product((term._replace(given=term.given | z), term._replace(outcome=z)))
        yield "total probability", Sum(z, split)
        if not term.mean:  # It would give E[Y; z], which no textbook writes.
            yield "marginalisation", Sum(z, term._replace(outcome=term.outcome | z))
    for z in _sets(term.outcome - {term.mean}):
        if z != term.outcome:
            first = Term(term.outcome - z, term.do, term.given | z)
            yield "chain rule", Product((first, term._replace(outcome=z)))
    for z in () if term.mean else _sets(term.given):
        joint, margin = (Term(y, term.do, term.given - z) for y in (term.outcome | z, z))
        yield "conditioning", Product((joint,), (margin,))


def _across_worlds(
    graph: Graph, term: Term, others: list[str], visible: Symbols
) -> Iterator[Proposal]:
    """The steps of the calculus of counterfactuals that a textbook takes."""
    events = sorted(term.outcome | term.given)
    settings = sorted({s for event in events for s in event.world if not s.world})
    if len({event.world for event in events}) == 1 and len(settings) == len(events[0].world):
        outcome, given = (frozenset(e.stated for e in side) for side in (term.outcome, term.given))
        yield "subscripts", Term(outcome, frozenset(settings), given)
    for event in events:
        yield "exclusion", _with_event(term, event, reduced(graph, event))
        for z in _sets(event.world):
            shorter = event.within(world_of(set(event.world) - z))
            yield "consistency", _with_event(term, event, shorter)
    for z in _sets(term.given):
        yield "independence", term._replace(given=term.given - z)
    known = [symbol for symbol in sorted(visible) if symbol.name in others]
    for z in _sets({*settings, *known} - term.given):
        yield "independence", term._replace(given=term.given | z)


def _with_event(term: Term, old: Symbol, new: Symbol) -> Term:
    outcome, given = ({new if e == old else e for e in side} for side in (term.outcome, term.given))
    return Term(frozenset(outcome), NONE, frozenset(given))


def _insertable(problem: Problem, term: Term, visible: Symbols) -> list[Symbol]:
    """For each node that the term lacks, the values of it that the line or the question names."""
    constants = {s for source in problem.data for s in source.symbols if s.value}
    constants.update(*(c for contexts in problem.diagram.absent.values() for c in contexts))
    found = []
    for name in _nearest(problem.graph, names(term.symbols)):
        named = [
            s
            for s in sorted(visible | constants)
            if s.name == name and (s.is_constant or not s.value)
        ]
        found += named or [Symbol(name)]
    return found


def _nearest(graph: Graph, taken: frozenset[str]) -> list[str]:
    """The other nodes, or in a large graph those that the fewest edges join to `taken`."""
    found, reached = list[str](), graph.mask(taken)
    while len(found) < _NEAREST and (unseen := graph.nodes & ~reached):
        tables = graph.parents, graph.children, graph.siblings
        parents, children, siblings = (neighbours(table, reached) for table in tables)
        layer = (parents | children | siblings) & unseen or unseen
        found += graph.named(layer)
        reached |= layer
    return found[:_NEAREST]


def _sets(symbols: Iterable[Symbol]) -> list[Symbols]:
    pool = sorted(symbols)
    sizes = range(1, len(pool) + 1) if len(pool) <= _ALL_SETS else (1, len(pool))
    return [frozenset(chosen) for size in sizes for chosen in combinations(pool, size)]
