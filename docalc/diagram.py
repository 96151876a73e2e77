"""A graph together with what its file says about the nodes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from docalc_rules.expressions import Symbol
from docalc_rules.graph import Graph


@dataclass(slots=True)
class Diagram:
    """A causal diagram as the user gave it, latent nodes included.

    `populations` maps the name of another population to its marker nodes, one for each place
    where it differs.
    """

    graph: Graph
    latent: frozenset[str] = frozenset()
    selected: frozenset[str] = frozenset()
    exposure: frozenset[str] = frozenset()
    outcome: frozenset[str] = frozenset()
    populations: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    positions: Mapping[str, tuple[float, float]] = field(default_factory=dict)

    def __str__(self) -> str:
        """The diagram in the dagitty language, on one line."""
        graph = self.graph
        spelled = {name: str(Symbol(name)) for name in graph.names}
        statements = []
        for v, name in enumerate(graph.names):
            roles = ("latent", "selected", "exposure", "outcome")
            if marks := ",".join(role for role in roles if name in getattr(self, role)):
                statements.append(f"{spelled[name]} [{marks}]")
            elif not graph.parents[v] | graph.children[v] | graph.siblings[v]:
                statements.append(spelled[name])
        statements += [f"{spelled[a]} -> {spelled[b]}" for a, b in graph.directed()]
        statements += [f"{spelled[a]} <-> {spelled[b]}" for a, b in graph.bidirected()]
        return "; ".join(statements)

    def _repr_svg_(self) -> str:
        from docalc.rendering import draw

        return draw(self)
