"""Small questions about a graph: d-separation, c-components and latent projection."""

from __future__ import annotations

from typing import Any, NamedTuple

from docalc.commands.diagrams import ShownDiagram
from docalc.commands.result import Result, separation_fields
from docalc.errors import InputError
from docalc.identification.formulas import c_factor_terms
from docalc.language.diagram import Diagram
from docalc.language.verdicts import IDENTIFIABLE
from docalc.reading.formulas.whole import NameList, read_names
from docalc.reading.graphs.reader import read_graph
from docalc.reading.problems import working_graph
from docalc.rendering.blocks import Block, Equation, NodeSet, Paragraph, Picture, Style
from docalc_rules.expressions import Expression, Term, product
from docalc_rules.graph import Nodes, neighbours
from docalc_rules.separation import Separation, open_path
from docalc_rules.symbols import NONE, Symbol, Symbols


class Separated(Result):
    """True if the d-separation holds; else `path` is a shortest open path."""

    def __init__(self, diagram: Diagram, claim: Separation) -> None:
        self.diagram, self.claim = diagram, claim
        self.path = open_path(diagram.graph, claim._replace(y=claim.z, z=claim.y))
        self.verdict = "connected" if self.path else "separated"

    def __bool__(self) -> bool:
        return self.path is None

    def to_dict(self) -> dict[str, Any]:
        sets = separation_fields(self.claim)
        path = str(self.path) if self.path else None
        return {"verdict": self.verdict, "graph": str(self.diagram), **sets, "path": path}

    def present(self, style: Style) -> list[Block]:
        if self.path is None:
            return [Paragraph([self.claim, " holds."]), Picture(self.diagram)]
        sentence = Paragraph([self.claim, " fails: ", self.path, " is open."])
        return [sentence, Picture(self.diagram, groups=[("the open path", self.path.nodes)])]


class Component(NamedTuple):
    """Q[nodes] is the effect `term`, and the observed distribution gives it as `estimand`."""

    nodes: tuple[str, ...]
    term: Term
    estimand: Expression


class Components(Result):
    """The c-components of the observed nodes. The product of their Q's is P(V) (Lemma 1)."""

    verdict = IDENTIFIABLE

    def __init__(self, diagram: Diagram, components: list[Component]) -> None:
        self.diagram, self.components = diagram, components

    def to_dict(self) -> dict[str, Any]:
        components = [
            {"nodes": part.nodes, "term": str(part.term), "estimand": str(part.estimand)}
            for part in self.components
        ]
        return {"verdict": self.verdict, "graph": str(self.diagram), "components": components}

    def present(self, style: Style) -> list[Block]:
        blocks: list[Block] = [Picture(self.diagram)]
        for part in self.components:
            blocks.append(Paragraph(["Q of ", NodeSet(part.nodes), ":"]))
            blocks.append(Equation(part.term, part.estimand))
        return blocks


def d_separation(
    graph: object,
    y: NameList,
    z: NameList,
    given: NameList = (),
    *,
    cut_into: NameList = (),
    cut_out_of: NameList = (),
) -> Separated:
    """Is (Y ⊥ Z | given), once the edges into `cut_into` and out of `cut_out_of` are gone?"""
    diagram = read_graph(graph)
    claim = Separation(*(read_names(diagram, s) for s in (y, z, given, cut_into, cut_out_of)))
    if not (claim.y and claim.z):
        raise InputError("d-separation: a side is empty. Name at least one node on each.")
    if both := sorted((claim.y & claim.z) | ((claim.y | claim.z) & claim.given)):
        raise InputError(f"d-separation: {both[0]!r} is in two of the three sets. Keep it in one.")
    return Separated(diagram, claim)


def c_components(graph: object) -> Components:
    """The c-components, after latent nodes are projected out, each with its Q factor."""
    diagram = read_graph(graph)
    if diagram.selected or diagram.recorded:
        raise InputError(
            "graph: Q factors do not allow for selected or recorded nodes. Use derive."
        )
    seen = working_graph(diagram, ())

    def symbols(nodes: Nodes) -> Symbols:
        return frozenset(map(Symbol, seen.named(nodes)))

    components = []
    for district in seen.districts(seen.nodes):
        term = Term(symbols(district), symbols(neighbours(seen.parents, district) & ~district))
        stretches = reversed(c_factor_terms(seen, district, seen.nodes))
        factors = [Term(symbols(part.y), NONE, symbols(part.w)) for part in stretches]
        components.append(Component(tuple(sorted(seen.named(district))), term, product(factors)))
    return Components(diagram, components)


def latent_projection(graph: object, keep: NameList | None = None) -> ShownDiagram:
    """The diagram over `keep`, by default all that is not latent, with the same d-separations."""
    diagram = read_graph(graph)
    whole = diagram.graph
    kept = frozenset(whole.names) - diagram.latent if keep is None else read_names(diagram, keep)
    return ShownDiagram.of(diagram.projected(kept))
