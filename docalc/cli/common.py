"""What the commands share: arguments, output and exit statuses."""

from __future__ import annotations

import argparse
import os
import sys
from pathlib import Path

from docalc.commands.result import Result
from docalc.errors import InputError

YES, NO, UNDECIDED = 0, 1, 3
# Every verdict's exit status. There is no default, so a new verdict cannot pass for a yes.
STATUS = {
    "identifiable": YES,
    "not identifiable": NO,
    "not derivable": NO,
    "unknown": UNDECIDED,
    "proved": YES,
    "refuted": NO,
    "unproved": UNDECIDED,
    "valid": YES,
    "invalid": NO,
    "bounded": YES,
    "contradicted": NO,
    "repairable": YES,
    "not repairable": NO,
    "applies": YES,
    "does not apply": NO,
    "agree": YES,
    "disagree": NO,
    "undecided": UNDECIDED,
    "listed": YES,
    "passed": YES,
    "not passed": NO,
}
FORMATS = ("text", "json", "latex", "markdown", "html")
_SUFFIXES = {".json": "json", ".tex": "latex", ".md": "markdown", ".qmd": "markdown"}
_SUFFIXES |= {".html": "html", ".htm": "html"}
_FOREIGN = {".pdf", ".png", ".jpg", ".jpeg", ".csv", ".xlsx", ".docx", ".pptx", ".ipynb"}
# The arguments that name a file.
_WRITTEN = ("output", "save_smt", "records", "plot", "solutions")
_READ = ("graph", "question", "log", "cases", "saved")


def add_graph(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "graph",
        metavar="GRAPH",
        help="a file, - for standard input, an example's name, or text such as 'X -> Y; X <-> Y'",
    )


def add_problem(
    parser: argparse.ArgumentParser,
    question: str = "a term such as 'P(Y | do(X))' (default: from the exposure and outcome)",
) -> None:
    """GRAPH, QUESTION and --data."""
    add_graph(parser)
    parser.add_argument("question", metavar="QUESTION", nargs="?", help=question)
    parser.add_argument(
        "--data",
        metavar="TERM",
        action="append",
        help="a distribution at hand; repeat for each (default: the joint of the observed nodes)",
    )


def add_assume(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--assume",
        metavar="STATEMENT",
        action="append",
        help="what is true of every unit, such as 'X[Z=1] >= X[Z=0]'; repeat for each",
    )


def add_output(parser: argparse.ArgumentParser, csv: bool = False) -> None:
    """--format, -o and the style options. With `csv`, the command can write a table too."""
    formats = (*FORMATS, "csv") if csv else FORMATS
    parser.set_defaults(suffixes={**_SUFFIXES, ".csv": "csv"} if csv else _SUFFIXES)
    group = parser.add_argument_group("output")
    group.add_argument("--format", choices=formats, help="default: by the suffix of FILE, or text")
    group.add_argument("-o", "--output", metavar="FILE", type=Path, help="write to a file")
    group.add_argument(
        "--detail", choices=("auto", "full", "folded"), help="every step, or patterns in one line"
    )
    group.add_argument("--notation", choices=("do", "subscript", "hat"), help="of actions")
    group.add_argument("--lower-case", action="store_const", const=True, help="write p(y | do(x))")
    group.add_argument("--width", type=int, metavar="N", help="columns of text, or points of LaTeX")
    group.add_argument(
        "--standalone",
        action=argparse.BooleanOptionalAction,
        help="a whole document, or a fragment (default: whole for HTML, a fragment for LaTeX)",
    )


def check_files(args: argparse.Namespace) -> None:
    """Refuse, before any work, an output that would replace an input or could not be written."""
    given = vars(args)
    if given.get("graph") == given.get("question") == "-":
        raise InputError("standard input can hold the graph or the question. Put one in a file.")
    written = [path for name in _WRITTEN if (path := given.get(name)) and str(path) != "-"]
    read = [*(given.get(name) or "" for name in _READ), *(given.get("table") or ())]
    read += given.get("files", ())
    files = [os.path.realpath(path) for path in (*written, *filter(os.path.exists, read))]
    for path in written:
        if files.count(os.path.realpath(path)) > 1 and not path.is_char_device():
            raise InputError(f"{path}: the file has two uses here. Give one of them another name.")
        if not path.parent.is_dir():
            raise InputError(f"{path}: there is no folder {path.parent}. Make it first.")
        _refuse_read_only(path)
    foreign = _FOREIGN.difference(given.get("suffixes", ()))
    for path in filter(None, (args.output, given.get("solutions"))):
        if not args.format and path.suffix.lower() in foreign:
            raise InputError(f"{path}: docalc writes no such file. See --format in --help.")


def question_of(args: argparse.Namespace) -> str | None:
    """The text of QUESTION, which may be a file, or - for standard input."""
    from docalc.reading.source import read_text  # `check` must load no forgiving reader.

    question: str | None = args.question
    if question == "-":
        return read_text(0, "stdin")
    return read_text(question) if question and os.path.exists(question) else question


def format_of(args: argparse.Namespace) -> str:
    """The format that was asked for, by name or by the output's suffix."""
    suffix = args.output.suffix.lower() if args.output else ""
    return str(args.format or args.suffixes.get(suffix, "text"))


def show(result: Result, args: argparse.Namespace) -> int:
    """Write the result as `add_output`'s options ask, and return the exit status."""
    form = format_of(args)
    options = ("detail", "notation", "lower_case", "standalone", "width")
    style = {name: value for name in options if (value := getattr(args, name)) is not None}
    text = result.to_json() if form == "json" else getattr(result, f"to_{form}")(**style)
    write(text, args.output)
    return STATUS[result.verdict]


def write(text: str, path: Path | None) -> None:
    """Print the text, or put it in a file."""
    text = text.rstrip("\n") + "\n"
    if path is None or str(path) == "-":
        sys.stdout.write(text)
    else:
        save(text.encode("utf-8", "backslashreplace"), path)


def save(content: bytes, path: Path) -> None:
    """Replace a file in one step, so that a failure leaves the old one whole."""
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(content)  # A device or a pipe cannot be replaced.
            return
        _refuse_read_only(path)
        target = path.resolve()
        draft = target.with_name(f".docalc-{os.getpid()}.tmp")
        try:
            draft.write_bytes(content)
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"{path}: cannot write the file: {error.strerror}.") from None


def _refuse_read_only(path: Path) -> None:
    """Replacing a file needs only its folder's permission, so the file's own is tested here."""
    if os.path.isfile(path) and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
        raise InputError(f"{path}: the file is read-only. Allow writing, or give another name.")
