"""The dagitty language, and the ways of typing edges that fit into it.

Those are typeset arrows, igraph's `X -+ Y`, model formulas such as `Y ~ X + Z`, and dosearch's
labelled edges.
"""

from __future__ import annotations

import re
from collections.abc import Container
from itertools import chain, islice
from typing import Any, Literal

from docalc.errors import InputError
from docalc.language.diagram import Diagram
from docalc.language.marks import KEYWORDS, quoted
from docalc.reading.graphs.attributes import STATUSES, answer, drawn_arrow
from docalc.reading.graphs.dot import DotReader
from docalc.reading.graphs.statements import Statements
from docalc.reading.graphs.tokens import ARROWS, Tokens, is_name
from docalc.reading.source import Source, shown

_CALL = re.compile(
    r"""\A\s*+(?:[\w.]++\s*+(?:<-|=)\s*+)?(?:\w++::)?
        (?:(?:graph\.formula|graph_from_literal|dagify)\(|dagitty\(\s*+['"])
      | (?:,\s*+simplify\s*+=\s*+\w++\s*+|(?<=\})\s*+['"]\s*+)?\)\s*+\Z""",
    re.VERBOSE,
)
_MARKS = re.compile(
    r""",(?P<space>\s*+)(?P<mark>exposure|outcome|latent)\s*+=\s*+
        (?: c\((?P<several>[^()]++)\) | (?P<one>"[^"\n]*+"|'[^'\n]*+') )""",
    re.VERBOSE,
)
# The arguments of dagify that only bear on its picture. Their brackets nest two deep.
_DRAWING = re.compile(r",\s*+(?:coords|labels)\s*+=\s*+[\w.:]++(?:\((?:[^()]++|\([^()]*+\))*+\))?")
_KINDS = ("dag", "pdag", "digraph", "graph", "mag", "pag")
StatementKind = Literal["edge", "marked", "name"]  # Of a statement.
# With any other neighbours, a comma could be meant to list more ends of an edge or a mark.
_BESIDE_A_COMMA = {("edge", "edge"), ("marked", "edge"), ("marked", "marked")}


def read_dagitty(source: Source) -> Diagram:
    """The word before the outer braces says whose rules hold: Graphviz's or dagitty's."""
    if "(" in source.text[:200] and _CALL.match(source.text):  # Pasted from R, call and all.
        is_dagify, source = "dagify(" in source.text[:200], source.without(_CALL)
        source = _with_marks(source) if is_dagify else source
    tokens = Tokens(source)
    if "{" not in source.text:
        return _DagittyReader(tokens).read()
    words = [*islice((token.lower() for token in chain(tokens.all, [""] * 2) if token != "\n"), 4)]
    strict = words[0] == "strict"
    kind, *rest = words[1:] if strict else words
    if kind not in _KINDS or not (rest[0] == "{" or (is_name(rest[0]) and rest[1] == "{")):
        return _DagittyReader(tokens).read()
    tokens.ignore_lines()
    if kind in ("mag", "pag"):
        raise tokens.error(
            f"a {kind.upper()} stands for many diagrams, and its edges mean something else. "
            "Give one diagram, as a dag."
        )
    tokens.at = words.index("{") + 1
    if kind in ("digraph", "graph"):
        return DotReader(tokens, strict).read()
    return _DagittyReader(tokens).read()


def _with_marks(source: Source) -> Source:
    """The arguments of dagify as statements: exposure = "X" becomes {"X"} [exposure]."""

    def statement(argument: re.Match[str]) -> str:
        names = (argument["several"] or argument["one"]).replace("'", '"')
        return f";{argument['space']}{{{names}}}[{argument['mark']}]"

    return Source(_MARKS.sub(statement, source.without(_DRAWING).text), source.place)


class _DagittyReader(Statements):
    """Reads what follows `dag {`, or a text without that, in which lines matter."""

    def __init__(self, tokens: Tokens) -> None:
        super().__init__(tokens)
        self.labelled: set[str] = set()  # The nodes that labels of edges name.

    def read(self) -> Diagram:
        tokens = self.tokens
        self._body(0)
        if not tokens.lines_matter:
            tokens.expect("}", "to close the graph")
        for name in self.labelled:
            if "values" not in self.nodes[name].attributes:
                self.nodes[name].attributes["binary"] = True
        return self.diagram({})

    def _body(self, depth: int) -> list[str]:
        """Read up to a closing brace, and return the nodes that were mentioned."""
        tokens = self.tokens
        mentioned: list[str] = []
        previous: StatementKind | None = None  # The statement before a comma.
        tokens.skip(";", "\n")
        while tokens.peek() not in ("}", ""):
            start = tokens.at
            if not self._graph_option():
                shape = self._chain(depth, mentioned)
                listing = depth > 0 and previous == shape == "name"
                if previous and not listing and (previous, shape) not in _BESIDE_A_COMMA:
                    raise tokens.error(
                        f"a comma stands before {shown(tokens.all[start])}, but no arrow joins it. "
                        "For several edges write X -> {A B}; put ; between nodes.",
                        start,
                    )
                if tokens.lines_matter and not depth:
                    self._refuse_spaced_name()
                previous = shape if tokens.peek() == "," else None
            tokens.skip(",", ";", "\n")
        return list(dict.fromkeys(mentioned))

    def _graph_option(self) -> bool:
        """Pass over bb="0,0,1,1", or graph [bb="0,0,1,1"]."""
        tokens, word = self.tokens, self.tokens.peek()
        if tokens.peek(1) == "=" and is_name(word) and (word == "bb" or not tokens.lines_matter):
            tokens.at += 2
            tokens.value()
            return True
        if tokens.peek(1) != "[" or word not in KEYWORDS:
            return False
        at, tokens.at = tokens.at, tokens.at + 1
        if word != "graph" or self.attributes().keys() != {"bb"}:
            raise tokens.error(
                f"{word} [...] sets defaults only in digraph {{ }}. Quote it if it is a name.", at
            )
        return True

    def _chain(self, depth: int, mentioned: list[str]) -> StatementKind:
        tokens = self.tokens
        self.refuse_false_keyword()
        if not self.nodes and tokens.peek(1) == "\n" and tokens.peek(2) == "{":
            raise tokens.error(f"{shown(tokens.peek())} is no keyword. Write dag or digraph.")
        groups, arrows = [self._end(depth)], []
        while self._continues_with(ARROWS):
            arrows.append(tokens.at)
            tokens.at += 1
            groups.append(self._end(depth, formula="~" in tokens.peek(-1)))
        mentioned += [name for group in groups for name in group]
        at, attributes = tokens.at, self.attributes()
        if not arrows:
            for name in groups[0]:
                self._mark(name, attributes, at)
            return "marked" if attributes else "name"
        if tokens.peek() == ":":
            attributes["absent"] = self._labels()
        if tokens.all[arrows[0]] == "~~" and len(groups) == 2:  # X ~~ X is a variance.
            groups[1] = [name for name in groups[1] if [name] != groups[0]]
        if attributes and groups[0] and groups[1]:
            self._refuse_drawing(groups[0][0], groups[1][0], attributes, at)
        self.join(groups, arrows, attributes)
        return "edge"

    def _end(self, depth: int, formula: bool = False) -> list[str]:
        """One end of an edge: the nodes in braces, or nodes with + between."""
        tokens = self.tokens
        if tokens.peek() == "{":
            self.open_group(depth)
            names = self._body(depth + 1)
            tokens.expect("}", "to close the group")
            return names
        names = []
        while True:
            if formula and re.fullmatch(r"[0-9.]+", tokens.peek()):
                if not tokens.take("1"):  # The intercept.
                    raise tokens.error(
                        f"{shown(tokens.peek())} is no node. List the causes by name."
                    )
            else:
                names.append(self.node({}))
            if not self._continues_with(
                ("+", ":") if formula else ("+",)
            ):  # X:Z is an interaction.
                return names
            tokens.at += 1
            tokens.skip("\n")

    def _continues_with(self, signs: Container[str]) -> bool:
        """A statement may go on at the start of the next line."""
        tokens = self.tokens
        if tokens.peek() == "\n" and tokens.peek(1) in signs:
            tokens.at += 1
        return tokens.peek() in signs

    def _mark(self, name: str, attributes: dict[str, Any], at: int) -> None:
        own = self.nodes[name].attributes
        for key, value in attributes.items():
            if key in STATUSES and not answer(value):
                message = f"dagitty reads {key}={shown(value)} as [{key}]. Write that, or drop it."
                raise self.tokens.error(message, at)
            if key in ("values", "recorded") and own.get(key, value) != value:
                raise self.tokens.error(f"{shown(name)} has {key}=... twice. Keep one.", at)
            own[key] = True if key in STATUSES else value

    def _labels(self) -> str:
        """dosearch's `: A = 0, B = 1; A = 1` lists contexts, and its variables are binary."""
        tokens, text = self.tokens, ""
        while tokens.peek() in (",", ";" if text else ":") and (not text or tokens.peek(2) == "="):
            text += {":": "", ",": ",", ";": "|"}[tokens.peek()]
            tokens.at += 1
            name = self.node({})
            tokens.expect("=", "and a value")
            text += f"{quoted(name)}={quoted(tokens.value())}"
            self.labelled.add(name)
        return text

    def _refuse_drawing(self, tail: str, head: str, attributes: dict[str, Any], at: int) -> None:
        try:
            if drawn_arrow(tail, head, attributes) != "->":
                raise InputError(
                    "Graphviz would turn this arrow, but dagitty would not. Write <- or <->."
                )
        except InputError as error:
            raise self.tokens.error(str(error), at) from None

    def _refuse_spaced_name(self) -> None:
        """Inside `dag { }` a space parts two names, which would cut `X -> blood pressure` short."""
        tokens = self.tokens
        if is_name(tokens.peek(-1)) and is_name(tokens.peek()):
            raise tokens.error(
                f"{shown(tokens.peek())} follows another name. Put a name with spaces in quotes, "
                'as in "blood pressure", or ; between statements.'
            )
