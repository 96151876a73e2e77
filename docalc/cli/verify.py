"""Prove or refute a claim, or mark each line of a worked derivation, or a whole class's."""

from __future__ import annotations

import argparse
import os

from docalc.cli import common
from docalc.commands.verify import verify
from docalc.errors import InputError
from docalc.reading.graphs.reader import graph_argument

_CLAIM_SIGNS = (*"=([|⊥⫫", "\\perp", "\\indep")  # Text with none of these is a file's name.


def configure(parser: argparse.ArgumentParser) -> None:
    common.add_problem(
        parser,
        "an equation such as 'P(Y | do(X)) = P(Y | X)', an independence, a derivation, a file that "
        "holds one, or - for standard input (default: an example's published formula)",
    )
    parser.add_argument("files", metavar="FILE", nargs="*", help="more files, for a class table")
    common.add_assume(parser)
    parser.add_argument(
        "--time-limit", type=float, metavar="SECONDS", help="for each claim or file"
    )
    marking = parser.add_argument_group("marking")
    marking.add_argument("--goal", metavar="QUERY", help="require a chain from it to the data")
    marking.add_argument(
        "--strict", action="store_true", help="require one step a line, and its right reason"
    )
    marking.add_argument(
        "--withhold", action="store_true", help="show no proof, filled-in step or mended line"
    )
    common.add_output(parser, csv=True)


def run(args: argparse.Namespace) -> int:
    graph = graph_argument(args.graph)
    names = ("assume", "goal", "strict", "withhold", "time_limit")
    options = {name: getattr(args, name) for name in names}
    if args.files or common.format_of(args) == "csv":
        from docalc.commands.class_table import verify_class

        files = [args.question, *args.files]
        if not any(file and os.path.exists(file) for file in files):
            raise InputError("a class table is made from files, and none of those given exists.")
        return common.show(verify_class(graph, files, args.data, **options), args)
    result = verify(graph, _claim_of(args), args.data, **options)
    status = common.show(result, args)
    return common.NO if result.misses else status


def _claim_of(args: argparse.Namespace) -> str | None:
    claim = common.question_of(args)
    if claim and claim == args.question and not any(sign in claim for sign in _CLAIM_SIGNS):
        raise InputError(
            f"{claim}: there is no such file. Give a file, or a claim such as "
            "'P(Y | do(X)) = P(Y | X)'."
        )
    return claim
