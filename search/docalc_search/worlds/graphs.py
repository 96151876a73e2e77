"""The counterfactual graph of some events, and the parts of it that fit in one world.

Shpitser and Pearl (2008); Correa, Lee and Bareinboim (2021).
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from docalc_rules.copies import Copies, Input, reduced
from docalc_rules.expressions import Term
from docalc_rules.graph import Graph, Nodes, members
from docalc_rules.premises import Premises
from docalc_rules.symbols import MEAN, NONE, Symbol, Symbols, World, world_of
from docalc_rules.worlds import consistency
from docalc_search.masks import as_mask


class CounterfactualGraph:
    """The copies that the events depend on. A set of copies is a set of nodes of `network`.

    The value of a copy is the symbol that an event states or, if none does, its own number.
    """

    def __init__(self, graph: Graph, events: Symbols) -> None:
        self.graph, found = graph, Copies(graph)
        self.facts = found.facts(events, merge=True)
        self.copies, self.worlds, self.network = list(found.numbers), found.worlds, found.network()
        self.stated: dict[Input, Symbol] = {
            copy: value for copy, value in self.facts.values() if value.value != MEAN
        }

    def copies_of(self, events: Iterable[Symbol]) -> Nodes:
        """The copies that the events are about. One that its own world settles has none."""
        return as_mask(copy for e in events if isinstance(copy := self.facts[e][0], int))

    def name(self, value: Input) -> str:
        if isinstance(value, Symbol):
            return value.name
        return self.graph.names[self.copies[value].node]

    def values(self, part: Nodes) -> list[Input]:
        """The values of the copies in `part`, and of their inputs."""
        found = (
            value
            for copy in members(part)
            for value in (*self.copies[copy].inputs, self.stated.get(copy, copy))
        )
        return list(dict.fromkeys(found))

    def conflict(self, part: Nodes) -> tuple[Input, Input] | None:
        """Two values that `part` needs of one variable, so that it fits in no one world."""
        seen: dict[str, Input] = {}
        for value in self.values(part):
            if seen.setdefault(self.name(value), value) != value:
                return seen[self.name(value)], value
        return None

    def imposed(self, part: Nodes) -> list[Input]:
        """The values that `part` takes in from outside."""
        own = {self.stated.get(copy, copy) for copy in members(part)}
        return [value for value in self.values(part) if value not in own]

    def groups(self, first: Nodes) -> list[Nodes]:
        """Unions of c-components that fit in one world, starting with those that meet `first`.

        A c-component that fits in none is a group by itself.
        """
        network = self.network
        districts = sorted(network.districts(network.nodes), key=lambda part: not part & first)
        # Those that pass unstated values to one another are joined first, as that saves sums.
        blocks: dict[Nodes, list[Nodes]] = {}
        for district in districts:
            known = (block for block in blocks if block & district)
            blocks.setdefault(next(known, 0) or connected(network, district), []).append(district)
        return self._joined(group for block in blocks.values() for group in self._joined(block))

    def _joined(self, parts: Iterable[Nodes]) -> list[Nodes]:
        """Put each part in the group that fits it and already has most of its values."""
        groups: list[Nodes] = []
        worlds: dict[int, dict[str, Input]] = {}  # The values of each group that fits in a world.
        for part in parts:
            values = self.values(part)
            needs = {self.name(value): value for value in values}
            overlaps = {
                place: len(needs.keys() & world.keys())
                for place, world in worlds.items()
                if all(world.get(name, value) == value for name, value in needs.items())
            }
            if len(needs) < len(values):
                groups.append(part)
            elif overlaps:
                place = max(overlaps, key=overlaps.__getitem__)
                groups[place] |= part
                worlds[place] |= needs
            else:
                worlds[len(groups)] = needs
                groups.append(part)
        return groups

    def shared(self, groups: Sequence[Nodes]) -> Nodes:
        """The copies of unstated value that two groups need, or one that fits in no world."""
        twice = [group for group in groups if self.conflict(group)]
        uses = Counter(value for group in (*groups, *twice) for value in self.values(group))
        return as_mask(copy for copy, count in uses.items() if count > 1 and isinstance(copy, int))

    def factor(self, group: Nodes, given: Nodes, symbols: Mapping[Input, Symbol]) -> Term:
        """The events of a group's copies that have symbols, in the world that its inputs make."""

        def world(values: Sequence[Input]) -> World:
            return world_of(v if isinstance(v, Symbol) else symbols[v] for v in values)

        common = None if self.conflict(group) else world(self.imposed(group))

        def events(part: Nodes) -> Symbols:
            named = [copy for copy in members(part) if copy in symbols]
            worlds = [world(self.copies[c].inputs) if common is None else common for c in named]
            pairs = zip(named, worlds, strict=True)
            return frozenset([reduced(self.graph, symbols[c].within(w)) for c, w in pairs])

        return Term(events(group & ~given), NONE, events(group & given))

    def explicit(self, event: Symbol) -> Symbol:
        """The event with every known value that reaches it imposed, if those fit in one world."""
        part = self.network.ancestors(self.copies_of([event]))
        if not part or self.conflict(part):
            return event
        return event.within(world_of(v for v in self.imposed(part) if isinstance(v, Symbol)))


def connected(network: Graph, copies: Nodes) -> Nodes:
    """The copies that any path joins to these."""
    while (wider := network.district(network.descendants(network.ancestors(copies)))) != copies:
        copies = wider
    return copies


def as_effect(graph: Graph, term: Term) -> Term | None:
    """An equal term of the do-calculus, if all the events fit in one world."""
    if term.is_ordinary:
        return term
    whole = CounterfactualGraph(graph, term.outcome | term.given)
    if whole.conflict(whole.network.nodes):
        return None
    outcome, given = (
        frozenset([event.stated for event in side if whole.copies_of([event])])
        for side in (term.outcome, term.given)
    )
    imposed = whole.imposed(whole.network.nodes)
    effect = Term(outcome - given, frozenset([v for v in imposed if isinstance(v, Symbol)]), given)
    fits = effect.outcome and effect.is_ordinary and consistency(term, effect, Premises(graph))
    return effect if fits else None


def with_subscripts(graph: Graph, effect: Term) -> Term:
    """An effect in potential outcomes, each with only the actions that reach it."""
    if not effect.do:
        return effect
    term = effect.in_worlds()
    outcome, given = ([reduced(graph, e) for e in side] for side in (term.outcome, term.given))
    return Term(frozenset(outcome), NONE, frozenset(given))
