"""Show which graphical criteria apply, with a minimal set for each, or test a set of your own."""

from __future__ import annotations

import argparse

from docalc.cli import common
from docalc.commands.criteria import criteria
from docalc.reading.graphs.reader import graph_argument


def configure(parser: argparse.ArgumentParser) -> None:
    common.add_graph(parser)
    parser.add_argument(
        "question",
        metavar="QUESTION",
        nargs="?",
        help="P(Y | do(X)) or P(Y[X] | X') (default: from the exposure and outcome)",
    )
    parser.add_argument("--test", metavar="SET", help="test this set, such as 'A, B' or ''")
    parser.add_argument(
        "--stage",
        metavar="SET",
        action="append",
        help="test a sequence: give this once for each action, with the set that comes before it",
    )
    parser.add_argument("--order", metavar="ACTIONS", help="the order of the actions: 'X1, X2'")
    parser.add_argument(
        "--instrument", metavar="NODE", help="test this instrument, given the set of --test if any"
    )
    parser.add_argument("--only", metavar="CRITERION", help="try just one, such as front-door")
    parser.add_argument(
        "--limit", metavar="N", type=int, default=1, help="list up to N minimal sets (default: 1)"
    )
    common.add_output(parser)


def run(args: argparse.Namespace) -> int:
    result = criteria(
        graph_argument(args.graph),
        common.question_of(args),
        test=args.test,
        stages=args.stage,
        order=args.order,
        instrument=args.instrument,
        only=args.only,
        limit=args.limit,
    )
    return common.show(result, args)
