"""The one presentation that every format draws: a result's blocks, with big sets named."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from docalc.language.work import WrittenIndependence
from docalc.rendering import prose
from docalc.rendering.blocks import (
    Block,
    Chain,
    Definitions,
    Equation,
    Extreme,
    Inline,
    NodeSet,
    Paragraph,
    Picture,
    Style,
    Table,
)
from docalc.rendering.sets import SetNames
from docalc_rules import worlds
from docalc_rules.expressions import (
    Expression,
    Policy,
    PolicyEffect,
    Sum,
    Term,
    children,
    subexpressions,
)
from docalc_rules.graph import Graph
from docalc_rules.premises import Assumption
from docalc_rules.rewriting import free
from docalc_rules.separation import Path, Separation
from docalc_rules.symbols import NONE, Symbol, Symbols

STAR = "*"
_MOST_NODES_FIRST = 20
_PARTIAL_MEAN = (
    "A mean with a semicolon is that of the variable before it, times the indicator of the events "
    "after it."
)
Populations = Mapping[str, Symbols]  # The conditions that each superscript of P stands for.


class Document(NamedTuple):
    """Blocks, and what their formulas must agree on."""

    blocks: Sequence[Block]
    style: Style
    sets: SetNames
    symbols: Symbols  # All that are shown, those in subscripts too.
    nodes: frozenset[str]  # Every node that is shown, or is in a graph that is.
    policies: frozenset[str]  # The names of their functions.
    populations: Populations
    events: Mapping[str, Symbol]  # The stops of paths across worlds, which come as text.


def compose(blocks: Sequence[Block], style: Style, superscripts: bool) -> Document:
    """Name the big sets, and define each name just before the block that first uses it.

    With `superscripts`, another population is written P^*, and not by its markers.
    """
    blocks = sorted(blocks, key=_is_appendix)
    pictures = [block for block in blocks if isinstance(block, Picture)]
    graphs = {b.graph: None for b in blocks if isinstance(b, Chain)}
    graphs |= {picture.diagram.graph: None for picture in pictures}
    survey = _Survey(list(graphs), _populations(pictures) if superscripts else {})
    used = [{s: None for part in _inlines(block) for s in survey.sets(part)} for block in blocks]
    every = {members: None for sets in used for members in sets}
    symbols = _with_settings(NONE.union(*every))
    nodes = frozenset(symbol.name for symbol in symbols).union(*(g.names for g in graphs))
    names = SetNames(every, survey.summed, nodes)
    shown: list[Block] = []
    for block, sets in zip(blocks, used, strict=True):
        if new := names.introduce(sets):
            shown.append(Definitions(new))
        shown.append(block)
    shown += _key(survey.has_partial_mean, pictures, symbols)
    populations = survey.populations
    if len(populations) == 1 and f"P{STAR}" not in survey.policies:
        populations = dict.fromkeys([STAR], *populations.values())
    return Document(
        shown, style, names, symbols, nodes, frozenset(survey.policies), populations, survey.events
    )


def population_of(term: Term, populations: Populations) -> tuple[str, Symbols]:
    """The superscript of a term, if it has one, and the conditions that are left to list."""
    for label, markers in populations.items():
        if markers <= term.given:
            return label, term.given - markers
    return "", term.given


_symbol = lru_cache(maxsize=1 << 15)(Symbol)


def variables(names: Iterable[str]) -> Symbols:
    return frozenset(map(_symbol, names))


def _key(has_partial_mean: bool, pictures: Iterable[Picture], shown: Symbols) -> list[Block]:
    """A sentence for each sign that is docalc's own, and that no textbook would explain."""
    sentences: list[list[Inline]] = []
    if has_partial_mean:
        sentences.append([_PARTIAL_MEAN])
    used = {symbol.name for symbol in shown}
    for population, markers in _populations(pictures).items():
        if own := sorted(Symbol(m.name) for m in markers if m.name in used - {population}):
            verb = "marks" if len(own) == 1 else "mark"
            where = f" {verb} where the population {population} differs."
            sentences.append(["Here ", *prose.listed(own), where])
    return [Paragraph(prose.joined(sentences))] if sentences else []


def _is_appendix(block: Block) -> bool:
    """A big drawing that marks nothing goes last, lest it push the answer out of sight."""
    if not isinstance(block, Picture) or block.caption or block.groups:
        return False
    return block.diagram.graph.nodes.bit_count() > _MOST_NODES_FIRST


def _populations(pictures: Iterable[Picture]) -> Populations:
    return {
        name: frozenset(Symbol(marker, value="1") for marker in markers)
        for picture in pictures
        for name, markers in picture.diagram.populations.items()
        if markers
    }


def _with_settings(symbols: Symbols) -> Symbols:
    settings = frozenset(setting for symbol in symbols for setting in symbol.world)
    return symbols | _with_settings(settings) if settings else symbols


def _inlines(block: Block) -> Iterator[Inline]:
    match block:
        case Paragraph():
            yield from block.parts
        case Equation():
            yield from (block.left, block.right)
        case Table():
            yield from (cell for row in block.rows for cell in row)
        case Chain():
            yield block.left
            for line in block.lines:
                yield line.formula
                yield from filter(None, (line.needs, line.open_path))
                yield from line.remark


class _Survey:
    """Goes through all that is shown, for the sets that get listed."""

    def __init__(self, graphs: Sequence[Graph], populations: Populations) -> None:
        self.graphs, self.populations = graphs, populations
        self.summed: set[Symbols] = set()
        self.policies: set[str] = set()
        self.has_partial_mean = False  # Such as E[Y; X=1].
        self.events: dict[str, Symbol] = {}

    def sets(self, part: Inline) -> Iterator[Symbols]:
        match part:
            case str():
                return
            case Separation():
                yield from map(variables, part)
            case worlds.Independence():
                yield from (*part.blocks, part.given)
            case WrittenIndependence():
                yield from (part.left, part.right, part.given, *map(variables, part.cut or ()))
            case NodeSet():
                yield variables(part.names)
            case Symbol():
                yield frozenset([part])
            case Assumption():
                yield frozenset([part.left, part.right])
            case Path():
                yield from (frozenset([self._stop(label)]) for label in part.nodes)
            case Extreme():
                yield from (members for option in part.options for members in self.sets(option))
            case _:
                for found in subexpressions(part):
                    yield from self._own_sets(found)

    def _own_sets(self, part: Expression) -> Iterable[Symbols]:
        if isinstance(part, Term):
            mean = part.mean
            if mean and len(part.outcome) > 1:
                self.has_partial_mean = True
            outcomes = (frozenset([mean]), part.outcome - {mean}) if mean else (part.outcome,)
            return (*outcomes, part.do, population_of(part, self.populations)[1])
        if isinstance(part, Sum):
            self.summed.add(part.bound)
            return (part.bound,)
        if isinstance(part, PolicyEffect):
            inner: list[Expression] = [part.term, *part.policies]
            return [members for one in inner for members in self._own_sets(one)]
        if isinstance(part, Policy):
            self.policies.add(part.function)
        return () if children(part) else [frozenset([symbol]) for symbol in free(part)]

    def _stop(self, label: str) -> Symbol:
        """A path across worlds names its stops in plain notation, as in Y[X=1]."""
        if label.endswith("]") and self.graphs and all(label not in g.index for g in self.graphs):
            from docalc.language.plain import PlainReader

            term = PlainReader({n for g in self.graphs for n in g.names}).expression(f"P({label})")
            assert isinstance(term, Term)
            [self.events[label]] = term.outcome
        return self.events.get(label) or _symbol(label)
