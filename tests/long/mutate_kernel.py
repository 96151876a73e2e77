"""Break the conditions of the trusted code one at a time, and list the changes that tests miss.

    python tests/long/mutate_kernel.py [--part NAME] [--sample N] [--only PATTERN] [--quick]

A mutant exists only in a forked process. The exit status is 1 if one survives that
`equivalent_mutants.txt` does not excuse. It runs on Linux.
"""

from __future__ import annotations

import argparse
import ast
import copy
import gc
import os
import pickle
import random
import re
import resource
import signal
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from pathlib import Path
from types import CodeType, FrameType, FunctionType
from typing import Any, NamedTuple

import hypothesis
import pytest
from _pytest.runner import runtestprotocol

ROOT = Path(__file__).resolve().parents[2]
STRICT_READER = [f"docalc/language/{name}.py" for name in ("plain", "declarations", "marks")]


def found(*patterns: str) -> list[Path]:
    return [file for pattern in patterns for file in sorted(ROOT.glob(pattern))]


# The files of each part of the trusted code, and the tests that must notice a change in them.
PARTS = {
    "kernel": (found("rules/docalc_rules/*.py"), found("tests/kernel/test_*.py")),
    "ring": (found("docalc/proof_log/*.py", *STRICT_READER), found("tests/proof_log/test_*.py")),
    "bounds": (
        found("docalc/proof_log/bounds/*.py"),
        found("tests/proof_log/test_*bound*.py", "tests/bounds/test_*.py"),
    ),
    "models": (
        found("docalc/models/*.py"),
        found("tests/models/test_*.py", "tests/proof_log/test_*.py"),
    ),
}
SOURCES = {file: file.read_bytes() for files, _ in PARTS.values() for file in files}
FUNCTIONS: dict[str, list[FunctionType]] = {}  # Those of each of these files, once imported.
BYTES = 2**31  # A mutant may loop for ever, and fill the memory as it does.
NEAR_MISSES = {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt}
PREDICATES = {"same", "isinstance", "isdisjoint"}


class Mutant(NamedTuple):
    file: Path
    function: str
    old: ast.expr
    new: ast.expr

    def __str__(self) -> str:
        return f"{self.function}: {ast.unparse(self.old)} ==> {ast.unparse(self.new)}"

    def source(self) -> bytes:
        lines = SOURCES[self.file].splitlines(keepends=True)  # Columns count bytes.
        old = self.old
        assert old.end_lineno
        head = [*lines[: old.lineno - 1], lines[old.lineno - 1][: old.col_offset]]
        tail = [lines[old.end_lineno - 1][old.end_col_offset :], *lines[old.end_lineno :]]
        return b"".join([*head, f"({ast.unparse(self.new)})".encode(), *tail])


def changes(node: ast.AST) -> Iterator[tuple[ast.expr, ast.expr]]:
    """Drop an operand, a guard or a check; loosen or tighten a comparison."""
    match node:
        case ast.BoolOp(op, values):
            for i in range(len(values)):
                rest = values[:i] + values[i + 1 :]
                yield node, ast.BoolOp(op, rest) if len(rest) > 1 else rest[0]
        case ast.BinOp(left, ast.BitAnd() | ast.BitOr() | ast.BitXor() | ast.Sub(), right):
            yield from ((node, left), (node, right))
        case ast.Compare(ops=ops):
            for i, relation in enumerate(ops):
                if near := NEAR_MISSES.get(type(relation)):
                    changed = copy.deepcopy(node)
                    changed.ops[i] = near()
                    yield node, changed
        case ast.Call(ast.Name("all" | "any" as name), arguments):
            yield node, ast.Call(ast.Name({"all": "any", "any": "all"}[name]), arguments, [])
        case ast.If(test) | ast.IfExp(test) | ast.match_case(guard=ast.expr() as test):
            yield from ((test, ast.Constant(False)), (test, ast.Constant(True)))
        case ast.comprehension(ifs=tests):
            yield from ((test, ast.Constant(True)) for test in tests)
        case ast.Return(ast.Compare() | ast.Call() as value) if _is_predicate(value):
            yield value, ast.Constant(True)
        case ast.Expr(ast.Call() as call) if _is_check(call):
            yield call, ast.Constant(None)


def _is_predicate(node: ast.expr) -> bool:
    return not isinstance(node, ast.Call) or ast.unparse(node.func).split(".")[-1] in PREDICATES


def _is_check(call: ast.Call) -> bool:
    """A function that is called for no value, or a method whose name says that it tests."""
    method = call.func.attr if isinstance(call.func, ast.Attribute) else "check"
    return bool(re.search("check|expect|require|refuse", method))


def _executed(node: ast.AST) -> Iterator[ast.AST]:
    """The node and all its parts, but for annotations and inner functions."""
    if isinstance(node, ast.FunctionDef):
        return
    yield node
    annotations = getattr(node, "annotation", None), getattr(node, "returns", None)
    for child in ast.iter_child_nodes(node):
        if child not in annotations:
            yield from _executed(child)


def mutants(files: list[Path]) -> Iterator[Mutant]:
    for file in files:
        for function in ast.walk(ast.parse(SOURCES[file])):
            if isinstance(function, ast.FunctionDef):
                for node in (node for part in function.body for node in _executed(part)):
                    yield from (Mutant(file, function.name, *change) for change in changes(node))


def plant(mutant: Mutant) -> None:
    """Give the functions of the mutant's file, which is already imported, the mutant's code."""
    waiting, codes = [compile(mutant.source(), str(mutant.file), "exec")], {}
    while waiting:
        code = waiting.pop()
        codes[code.co_qualname] = code
        waiting += [part for part in code.co_consts if isinstance(part, CodeType)]
    for function in FUNCTIONS[str(mutant.file)]:
        function.__code__ = codes[function.__code__.co_qualname]


def passes(test: pytest.Item, seconds: float) -> bool:
    signal.setitimer(signal.ITIMER_PROF, seconds)  # It ends the process.
    return not any(report.failed for report in runtestprotocol(test, log=False))


def forked(work: Callable[[], object]) -> Any:
    """What `work` returns in a process of its own, or None if that process dies."""
    reading, writing = os.pipe()
    if child := os.fork():
        os.close(writing)
        with open(reading, "rb") as pipe:
            result = pipe.read()
        return None if os.waitpid(child, 0)[1] else pickle.loads(result)
    try:
        resource.setrlimit(resource.RLIMIT_AS, (BYTES, BYTES))
        with open(writing, "wb") as pipe:
            pickle.dump(work(), pipe)
        os._exit(0)
    finally:
        os._exit(1)


class Trace(NamedTuple):
    """A test's CPU time, and the lines that it runs in each file."""

    seconds: float
    lines: dict[str, set[int]]


def traced(test: pytest.Item) -> Trace | None:
    """None if the test fails."""
    lines: dict[str, set[int]] = defaultdict(set)

    def note(frame: FrameType, event: str, _: object) -> Any:
        if frame.f_code.co_filename not in FUNCTIONS:
            return None
        lines[frame.f_code.co_filename].add(frame.f_lineno)
        return note

    sys.settrace(note)
    start, passed = time.process_time(), passes(test, 60)
    return Trace(time.process_time() - start, lines) if passed else None


class Trial:
    """A pytest plugin that runs, for each mutant, the tests that reach it, quickest first."""

    def __init__(self, chosen: list[Mutant], slowest: float) -> None:
        self.chosen, self.slowest, self.killed = chosen, slowest, 0

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        for file in {mutant.file for mutant in self.chosen}:
            parts = file.relative_to(ROOT).with_suffix("").parts
            import_module(".".join(parts).removeprefix("rules."))
        for found in gc.get_objects():
            named = isinstance(found, FunctionType) and "<" not in found.__code__.co_qualname
            if named and Path(found.__code__.co_filename) in SOURCES:
                FUNCTIONS.setdefault(found.__code__.co_filename, []).append(found)
        gc.freeze()
        traces = forked(lambda: list(map(traced, session.items)))
        if session.testsfailed or not traces or None in traces:
            pytest.exit("The tests fail without any mutation.", 1)
        tests = sorted(zip(session.items, traces, strict=True), key=lambda pair: pair[1].seconds)
        tests = [pair for pair in tests if pair[1].seconds <= self.slowest]
        for mutant in self.chosen:
            path, old = str(mutant.file), mutant.old
            lines = set(range(old.lineno, old.end_lineno + 1))
            reaching = [pair for pair in tests if lines & pair[1].lines.get(path, set())]
            killer = forked(partial(first_failure, mutant, reaching))
            if killer == len(reaching):
                print(f"{mutant.file.name} {mutant}", file=sys.stderr, flush=True)
                continue
            self.killed += 1
            if killer and reaching[killer][1].seconds < 0.1:  # It may well kill the next one too.
                tests.sort(key=lambda pair: pair is not reaching[killer])
        return True


def first_failure(mutant: Mutant, tests: list[tuple[pytest.Item, Trace]]) -> int:
    """The number of tests that pass before one does not."""
    plant(mutant)
    failures = (i for i, (test, t) in enumerate(tests) if not passes(test, 1 + 3 * t.seconds))
    return next(failures, len(tests))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--part", choices=PARTS, help="default: all")
    parser.add_argument("--sample", type=int, help="try only this many of each, always the same")
    parser.add_argument("--only", default="", help="a pattern for the file and the description")
    parser.add_argument("--quick", action="store_true", help="leave out tests slower than 0.1 s")
    options = parser.parse_args()
    listed = Path(__file__).with_name("equivalent_mutants.txt").read_text(encoding="utf-8")
    excused = set(listed.splitlines())
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    hypothesis.settings.register_profile(
        "unshrunk",
        derandomize=True,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    hypothesis.settings.load_profile("unshrunk")
    tried = killed = 0
    for part in [options.part] if options.part else PARTS:
        files, tests = PARTS[part]
        chosen = [
            mutant
            for mutant in mutants(files)
            if re.search(options.only, f"{mutant.file.name} {mutant}")
            and str(mutant) not in excused
        ]
        if options.sample:
            chosen = random.Random(0).sample(chosen, min(options.sample, len(chosen)))
        tried += len(chosen)
        trial = Trial(chosen, 0.1 if options.quick else 60)
        flags = ["-qq", "--tb=no", "-pno:cacheprovider", "-s", "--assert=plain", "--noconftest"]
        if chosen:
            pytest.main([*flags, "-oaddopts=", *map(str, tests)], [trial])
        killed += trial.killed
    print(f"{killed} of {tried} mutants killed")
    return int(killed < tried)


if __name__ == "__main__":
    sys.exit(main())
