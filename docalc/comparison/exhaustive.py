"""Every graph up to a size, with every query."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, permutations, product

from docalc.comparison.cases import Case, graph_text, term_text
from docalc.errors import InputError

_NAMES = "ABCDE"
_GRAPHS = (1, 4, 40, 1567)  # Acyclic mixed graphs of 1, 2, ... nodes, up to isomorphism.


def every_case(nodes: int) -> Iterator[Case]:
    """Each graph of 1 to `nodes` nodes, up to isomorphism, with each P(Y | do(X), W)."""
    if not (isinstance(nodes, int) and 1 <= nodes <= len(_NAMES)):
        raise InputError(f"every graph: give 1 to {len(_NAMES)} nodes. Above, use random graphs.")
    return (case for size in range(1, nodes + 1) for case in _cases(size))


def count_cases(nodes: int) -> int | None:
    """How many cases `every_case` gives, where that is known beforehand."""
    if nodes > len(_GRAPHS):
        return None
    return sum(graphs * (4**n - 3**n) for n, graphs in enumerate(_GRAPHS[:nodes], 1))


def _cases(size: int) -> Iterator[Case]:
    names = _NAMES[:size]
    queries = [
        term_text(*([v for v, role in zip(names, roles, strict=True) if role == r] for r in "yxw"))
        for roles in product("-yxw", repeat=size)
        if "y" in roles
    ]
    family = f"every-{size}"
    for number, graph in enumerate(graphs(size)):
        for k, query in enumerate(queries):
            yield Case(graph, query, None, f"{family}-{number}-{k}", family)


def graphs(size: int) -> Iterator[str]:
    """Any acyclic graph can be lettered so that its arrows follow the alphabet."""
    names = _NAMES[:size]
    pairs = list(combinations(names, 2))
    subsets = [edges for k in range(len(pairs) + 1) for edges in combinations(pairs, k)]
    letterings = [dict(zip(names, order, strict=True)) for order in permutations(names)]

    def moved(edges: tuple[tuple[str, str], ...], to: dict[str, str]) -> list[tuple[str, ...]]:
        return sorted(tuple(sorted((to[a], to[b]))) for a, b in edges)

    for directed in subsets:
        forward = [to for to in letterings if all(to[a] < to[b] for a, b in directed)]
        if any(moved(directed, to) < list(directed) for to in forward):
            continue
        symmetries = [to for to in forward if moved(directed, to) == list(directed)]
        for bidirected in subsets:
            if all(moved(bidirected, to) >= list(bidirected) for to in symmetries):
                yield graph_text(names, directed, bidirected)
