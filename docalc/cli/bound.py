"""Bound a query: by formulas, or with --table by exact numbers. Each end has a certificate."""

from __future__ import annotations

import argparse

from docalc.cli import common
from docalc.cli.tables import add_tables, table_arguments
from docalc.commands.bounding.bound import bound
from docalc.reading.graphs.reader import graph_argument


def configure(parser: argparse.ArgumentParser) -> None:
    common.add_problem(parser, "one number, such as 'E[Y[X=1]] - E[Y[X=0]]'")
    common.add_assume(parser)
    add_tables(parser).add_argument(
        "--level", type=float, default=0.95, help="of the sampling interval (default: 0.95)"
    )
    common.add_output(parser)


def run(args: argparse.Namespace) -> int:
    graph, tables = graph_argument(args.graph), table_arguments(args)
    result = bound(graph, common.question_of(args), assume=args.assume, level=args.level, **tables)
    return common.show(result, args)
