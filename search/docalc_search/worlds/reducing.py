"""Follow routes until only effects of the do-calculus are left."""

from __future__ import annotations

from collections.abc import Callable

from docalc_rules.expressions import Expression, Term
from docalc_rules.graph import Graph
from docalc_rules.premises import Premises
from docalc_rules.rewriting import free
from docalc_rules.symbols import Symbols
from docalc_search.equations.trails import Trail
from docalc_search.worlds.graphs import as_effect
from docalc_search.worlds.routes import WorldRouter
from docalc_search.worlds.steps import AnyTerm, equate, expanded

# The rest of the way from a term, which is equal to the effect. None if there is none.
Finish = Callable[[Term, Term, Symbols], Trail | None]


class Reducer:
    """Tries the routes of each term in turn, until `finish` takes all the effects of one."""

    def __init__(self, router: WorldRouter, finish: Finish) -> None:
        self.router, self.finish = router, finish
        self._open: set[AnyTerm] = set()  # A subtraction can lead back to where it began.

    def reduce(self, term: AnyTerm, taken: Symbols) -> Trail | None:
        if isinstance(term, Term) and (effect := as_effect(self.router.graph, term)):
            return self.finish(term, effect, taken)
        if term in self._open:
            return None
        self._open.add(term)
        try:
            for route in self.router.routes(term, taken):
                if rest := expanded(route.end, taken, self.reduce):
                    return route.follow(rest)
            return None
        finally:
            self._open.remove(term)


def to_effects(premises: Premises, graph: Graph, expression: Expression) -> Trail:
    """Steps to an equal expression whose terms are ordinary, wherever that can be done.

    `graph` is that of the premises, less any latent nodes. A term that fits in no one world is
    taken apart as far as it goes: what is left are joints of c-components across worlds.
    """
    router = WorldRouter(premises, graph)
    reducer = Reducer(router, lambda term, effect, _: equate(router.premises, term, effect))

    def furthest(term: AnyTerm, visible: Symbols) -> Trail:
        if found := reducer.reduce(term, visible):
            return found
        routes = list(WorldRouter(premises._replace(values={}), graph).routes(term, visible))
        rest = expanded(routes[-1].end, visible, furthest) if routes else None
        return routes[-1].follow(rest) if rest else Trail(term)

    return expanded(expression, free(expression), furthest) or Trail(expression)
