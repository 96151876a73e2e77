"""Answer questions both by the search and by ID, and report where they differ."""

from __future__ import annotations

import argparse
import io
import os
import re
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from multiprocessing import get_context
from pathlib import Path

from docalc.cli import common
from docalc.comparison import (
    Case,
    Comparison,
    Record,
    compare,
    every_case,
    random_cases,
    read_cases,
    read_records,
)
from docalc.comparison.designs import DESIGNS
from docalc.comparison.exhaustive import count_cases
from docalc.comparison.plotting import require_matplotlib
from docalc.comparison.saving import record_file
from docalc.errors import InputError, check_time_limit
from docalc.reading.graphs.reader import graph_argument
from docalc.reading.problems import read_problem

_PICTURES = (".png", ".svg", ".pdf")
_NEEDS = {"question": "graph", "data": "graph", "only": "cases"}
_NEEDS |= dict.fromkeys(("nodes", "seed", "design"), "random")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("graph", metavar="GRAPH", nargs="?", help="as for derive")
    parser.add_argument("question", metavar="QUESTION", nargs="?", help="as for derive")
    parser.add_argument("--data", metavar="TERM", action="append", help="as for derive")
    many = parser.add_argument_group("many cases, in place of GRAPH")
    many.add_argument("--cases", metavar="FILE", type=Path, help="a JSON object a line")
    many.add_argument("--only", metavar="NAMES", help="ids or families of FILE, with commas")
    many.add_argument("--every", metavar="NODES", type=int, help="all graphs and queries up to it")
    many.add_argument("--random", metavar="COUNT", type=int, help="seeded random cases")
    many.add_argument("--nodes", metavar="SIZES", help="their sizes, as 5-8 (default) or 10,20,50")
    many.add_argument("--design", choices=list(DESIGNS), help="their kind (default: mixed)")
    many.add_argument("--seed", type=int, help="default: 0")
    many.add_argument("--saved", metavar="FILE", type=Path, help="the records of an earlier run")
    how = parser.add_argument_group("running")
    how.add_argument("--jobs", metavar="N", type=int, default=1, help="processes; 0 for all cores")
    how.add_argument("--time-limit", metavar="SECONDS", type=float, help="for each search")
    how.add_argument("--records", metavar="FILE", type=Path, help="each case, as .csv or .jsonl")
    how.add_argument("--plot", metavar="FILE", type=Path, help="a plot, as .png, .svg or .pdf")
    common.add_output(parser)


def run(args: argparse.Namespace) -> int:
    _check(args)
    result = read_records(args.saved) if args.saved else _compare(args)
    status = common.show(result, args)
    if args.plot:
        picture = io.BytesIO()
        result.plot().savefig(picture, format=args.plot.suffix[1:].lower(), dpi=150)
        common.save(picture.getvalue(), args.plot)
    return status


def _compare(args: argparse.Namespace) -> Comparison:
    cases, total = _cases(args)
    graph = None if args.graph is None else graph_argument(args.graph)
    question = common.question_of(args)
    if graph is not None:
        read_problem(graph, question, args.data)  # Before the file of records is emptied.
    jobs = args.jobs or os.cpu_count() or 1
    with ExitStack() as stack:
        listeners = [stack.enter_context(record_file(args.records))] if args.records else []
        if cases is not None and sys.stderr.isatty():
            listeners.append(stack.enter_context(_progress(total)))
        return compare(
            graph,
            question,
            args.data,
            cases=cases,
            executor=stack.enter_context(_pool(jobs)) if jobs > 1 else None,
            workers=jobs,
            time_limit=args.time_limit,
            on_record=lambda record: [listen(record) for listen in listeners],
        )


def _pool(jobs: int) -> ProcessPoolExecutor:
    """Workers that ignore Ctrl-C, which is for this process to handle."""
    return ProcessPoolExecutor(
        jobs,
        mp_context=get_context("spawn"),
        initializer=signal.signal,
        initargs=(signal.SIGINT, signal.SIG_IGN),
    )


def _check(args: argparse.Namespace) -> None:
    """Refuse now what would otherwise fail after a long run."""
    given = {name for name, value in vars(args).items() if value is not None}
    if len(given & {"graph", "cases", "every", "random", "saved"}) != 1:
        raise InputError(
            "compare: give exactly one of GRAPH, --cases, --every, --random and --saved."
        )
    for option, needed in _NEEDS.items():
        if option in given and needed not in given:
            partner = "GRAPH" if needed == "graph" else f"--{needed}"
            raise InputError(f"--{option}: it goes with {partner}. Drop it.")
    if args.saved and args.records:
        raise InputError("--records: with --saved no case is run, so there is nothing to write.")
    check_time_limit(args.time_limit)
    if not 0 <= args.jobs <= 1024:
        raise InputError("--jobs: give 1 to 1024 processes, or 0 for one on each core.")
    if args.plot:
        require_matplotlib()
        if args.plot.suffix.lower() not in _PICTURES:
            raise InputError(f"{args.plot}: a plot is saved as {', '.join(_PICTURES)}. Pick one.")


def _cases(args: argparse.Namespace) -> tuple[Iterable[Case] | None, int | None]:
    """The cases, and how many they are."""
    if args.cases:
        cases = read_cases(args.cases, args.only.split(",") if args.only else ())
        return cases, len(cases)
    if args.every is not None:
        return every_case(args.every), count_cases(args.every)
    if args.random is None:
        return None, None
    sizes: list[int] = []
    for part in (args.nodes or "5-8").split(","):
        if not (match := re.fullmatch(r"([0-9]{1,6})(?:-([0-9]{1,6}))?", part.strip())):
            raise InputError(f"--nodes: {part!r} is no size. Write 6, 5-8 or 10,20,50.")
        sizes += range(int(match[1]), int(match[2] or match[1]) + 1)
    return random_cases(args.random, sizes, args.seed or 0, args.design or "mixed"), args.random


@contextmanager
def _progress(total: int | None) -> Iterator[Callable[[Record], object]]:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
        task, failing = progress.add_task("No disagreement", total=total), 0

        def advance(record: Record) -> None:
            nonlocal failing
            failing += record.status == "disagree"
            progress.update(task, advance=1, description=f"{failing} disagree" if failing else None)

        yield advance
