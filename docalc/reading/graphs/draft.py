"""A diagram under construction. The nodes and edges of every format meet here."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from docalc import limits
from docalc.errors import InputError
from docalc.language.declarations import Declarations
from docalc.language.diagram import Diagram
from docalc.reading.graphs.attributes import (
    DOWHY_LATENT,
    Attributes,
    cleaned,
    edge_arrow,
    is_dashed,
    node_marks,
    position,
)
from docalc.reading.source import shown, too_large
from docalc_rules.graph import Edge


@contextmanager
def placed(place: str) -> Iterator[None]:
    """Put `place` before the message of any `InputError`."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


class Draft(Declarations):
    """Declarations made from attributes. A node is added before its edges."""

    def __init__(self) -> None:
        super().__init__()
        self._dashed: list[Edge] = []  # Those of `directed` that are drawn so.
        # A node marked `bidirected` stands for a <-> between its two children.
        self._stand_ins: dict[str, list[str]] = {}

    def has(self, name: str) -> bool:
        return name in self.names or name in self._stand_ins

    def add_node(self, name: str, attributes: Attributes) -> None:
        if not name.strip():
            raise InputError("a node has no name. Give it one.")
        attributes = attributes and cleaned(attributes)
        marks = node_marks(name, attributes) if attributes or name == DOWHY_LATENT else {}
        if "bidirected" in marks:
            self._stand_ins[name] = []
            return
        self.names[name] = None
        self.check_size()
        for mark, value in marks.items():
            self.mark(name, mark, value)
        if "pos" in attributes and (place := position(attributes)):
            self.positions[name] = place

    def add_edge(self, tail: str, head: str, arrow: str, attributes: Attributes) -> None:
        """`arrow` is one of ->, <-, <-> and --."""
        if attributes:
            attributes = cleaned(attributes)
            arrow = edge_arrow(tail, head, arrow, attributes)
        if arrow == "<-":
            tail, arrow, head = head, "->", tail
        if arrow == "--":
            raise InputError(
                f"the edge between {shown(tail)} and {shown(head)} has no direction. "
                "Write -> for a cause, or <-> for a latent common cause."
            )
        if tail in self._stand_ins or head in self._stand_ins:
            if arrow != "->" or head in self._stand_ins or "absent" in attributes:
                raise _not_a_stand_in(head if head in self._stand_ins else tail)
            self._stand_ins[tail].append(head)
            return
        (self.directed if arrow == "->" else self.bidirected).append((tail, head))
        self.check_size()
        if attributes and arrow == "->" and is_dashed(attributes):
            self._dashed.append((tail, head))
        if "absent" in attributes:
            self.mark_absent(tail, arrow, head, str(attributes["absent"]))

    def finished(self, place: str) -> Diagram:
        try:
            for name, children in self._stand_ins.items():
                if len(children) != 2:
                    raise _not_a_stand_in(name)
                self.bidirected.append((children[0], children[1]))
            if self._dashed:
                self._refuse_doubled_edges()
            self._refuse_near_names()
            for name, values in self.values.items():
                if len(values) > limits.VALUES:
                    raise too_large(shown(name), limits.VALUES, "declared values")
            return self.diagram()
        except InputError as error:  # `placed` would take a tenth of the time on a small graph.
            raise InputError(f"{place}: {error}") from None

    def _refuse_doubled_edges(self) -> None:
        solid = Counter(self.directed) - Counter(self._dashed)
        if doubled := sorted(solid.keys() & self._dashed):
            raise InputError(
                f"a dashed edge doubles {' -> '.join(map(shown, doubled[0]))}. "
                "If it is a latent common cause, give it dir=both; if not, remove it."
            )

    def _refuse_near_names(self) -> None:
        """A slip of the shift key, or a sentence's full stop, would split one node in two."""
        first: dict[str, str] = {}
        for name in self.names:
            other = first.setdefault(name.casefold().rstrip("."), name)
            # Papers do use x beside X, but not if one of them only bears a mark.
            if other != name and (len(other + name) > 2 or self._is_idle(other, name)):
                raise InputError(
                    f"{shown(other)} and {shown(name)} would be two nodes. "
                    "Spell the two alike or, if they are two, rename one."
                )

    def _is_idle(self, *names: str) -> bool:
        marked = {*self.values, *self.recorded}.union(*self.roles.values())
        return bool(marked.intersection(names).difference(*self.directed, *self.bidirected))


def _not_a_stand_in(name: str) -> InputError:
    return InputError(
        f"{shown(name)} is marked bidirected, so it must have two plain edges out and no others. "
        "Mark it latent instead."
    )
