"""Find the fewest confounders to rule out, and the smallest experiment, that identify a query."""

from __future__ import annotations

import argparse

from docalc.cli import common
from docalc.commands.repair import repair
from docalc.errors import InputError
from docalc.reading.graphs.reader import graph_argument


def configure(parser: argparse.ArgumentParser) -> None:
    common.add_problem(parser)
    parser.add_argument(
        "--cost",
        metavar="CHANGE=COST",
        action="append",
        default=[],
        help="as in 'A <-> B=3' or 'Z=0.5'; inf forbids the change; repeat for each (default: 1)",
    )
    parser.add_argument("--budget", type=int, metavar="HEDGES", help="give up after so many")
    common.add_output(parser)


def run(args: argparse.Namespace) -> int:
    costs: dict[str, str] = {}
    for text in args.cost:
        change, _, amount = (part.strip() for part in text.rpartition("="))
        if not change:
            raise InputError(f"--cost: {text!r} is not CHANGE=COST. Write 'A <-> B=3' or 'Z=0.5'.")
        if costs.setdefault(change, amount) != amount:
            raise InputError(f"--cost: {change} has two costs. Keep one.")
    graph = graph_argument(args.graph)
    found = repair(graph, common.question_of(args), args.data, costs=costs, budget=args.budget)
    return common.show(found, args)
