"""Run the ID algorithm alone: an estimand or a hedge, with no derivation."""

from __future__ import annotations

import argparse

from docalc.cli import common
from docalc.commands.derive import identify
from docalc.reading.graphs.reader import graph_argument


def configure(parser: argparse.ArgumentParser) -> None:
    common.add_problem(parser)
    common.add_assume(parser)
    parser.add_argument("--explain", action="store_true", help="show the run, lemma by lemma")
    common.add_output(parser)


def run(args: argparse.Namespace) -> int:
    graph = graph_argument(args.graph)
    answer = identify(
        graph, common.question_of(args), args.data, assume=args.assume, explain=args.explain
    )
    return common.show(answer, args)
