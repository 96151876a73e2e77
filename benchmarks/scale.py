"""Time and memory on the shapes of graph that are hardest, each in a Linux process of its own."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import docalc
from benchmarks.peers import figure
from docalc.comparison import random_cases

HEADER = ("shape", "nodes", "steps", "identify ms", "derive ms", "save and check ms", "peak MB")
SIZES = (100, 1000)


def _on_chain(n: int, arcs: Sequence[tuple[int, int]], outcomes: Sequence[int]) -> tuple[str, str]:
    edges = [f"V{i} -> V{i + 1}" for i in range(n - 1)] + [f"V{a} <-> V{b}" for a, b in arcs]
    return "; ".join(edges), f"P({', '.join(f'V{i}' for i in outcomes)} | do(V0))"


def _dense(n: int) -> tuple[str, str]:
    edges = (f"V{i} -> V{j}" for j in range(n) for i in range(j))
    return "; ".join(edges), f"P(V{n - 1} | do(V{n // 2}))"


SHAPES: dict[str, Callable[[int], tuple[str, str | None]]] = {
    "a chain, confounded end to end": lambda n: _on_chain(n, [(0, n - 1)], [n - 1]),
    "every directed edge": _dense,
    "one giant c-component": lambda n: _on_chain(
        n, [(0, n - 1), *((i, i + 1) for i in range(2, n - 1))], [n - 1]
    ),
    "every node an outcome": lambda n: _on_chain(
        n, [(i, i + 2) for i in range(0, n - 2, 2)], range(1, n)
    ),
    "nested napkins": lambda n: next(iter(random_cases(1, n, design="nested")))[:2],
}


def row(shape: str, nodes: int) -> Sequence[str]:
    question = SHAPES[shape](nodes)
    docalc.check(docalc.derive("X -> Y", "P(Y | do(X))").to_json())  # Pays for the imports.
    times = [time.thread_time()]
    docalc.identify(*question)
    times.append(time.thread_time())
    answer = docalc.derive(*question)
    times.append(time.thread_time())
    if docalc.check(answer.to_json()).verdict != "valid":
        raise AssertionError(f"the log of {shape} is rejected")
    times.append(time.thread_time())
    spent = (figure(1000 * (times[i + 1] - times[i])) for i in range(3))
    # getrusage would count the parent's peak as well.
    peak = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
    return shape, f"{nodes:,}", f"{answer.steps:,}", *spent, f"{peak:.0f}"


def rows() -> Iterator[Sequence[str]]:
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for shape in SHAPES:
            yield from (pool.submit(row, shape, nodes).result() for nodes in SIZES)
