"""Tell a graph's format from its text, and read it."""

from __future__ import annotations

import os
import re

from docalc import limits
from docalc.errors import InputError
from docalc.language.diagram import Diagram
from docalc.language.marks import KEYWORDS
from docalc.reading.graphs.draft import Draft
from docalc.reading.source import Source, read_text, source_of, too_large

EXAMPLE = "example:"


def read_graph(source: object) -> Diagram:
    """Read text in any format, a file's `Path`, a networkx graph or a list of edges."""
    if isinstance(source, Diagram):
        return source
    if isinstance(source, str):
        if source.startswith(EXAMPLE):
            from docalc.language.catalogue import example

            source = example(source.removeprefix(EXAMPLE)).graph
        return read_graph_text(source_of(source, "graph"))
    if isinstance(source, os.PathLike):
        return read_graph_text(Source(read_text(source), str(source)))
    from docalc.reading.graphs.objects import read_object

    return read_object(source, "graph")


def graph_argument(word: str) -> Diagram | str:
    """What a command line means by GRAPH: a file, `-`, an example's name, or the text itself."""
    if word == "-":
        return read_graph_text(Source(read_text(0, "stdin"), "stdin"))
    if os.path.exists(word):
        return read_graph_text(Source(read_text(word), word))
    if re.fullmatch(r"[a-z][a-z0-9-]+", word):
        from docalc.language.catalogue import example

        return EXAMPLE + example(word, "file or example").name
    return word


def read_graph_text(source: Source) -> Diagram:
    if source.text.count("->") > limits.EDGES:  # Reading that many would take seconds.
        raise too_large(source.place, limits.EDGES, "edges")
    if draft := _plain_draft(source.text):
        return draft.finished(source.place)
    from docalc.reading.graphs.formats import read_any_format

    return read_any_format(source)


def _plain_draft(text: str) -> Draft | None:
    """Most graphs are in plain notation, which needs no full parser. That explains any fault."""
    draft = Draft()
    try:
        draft.read_plain(text.strip())
    except InputError:
        return None
    return draft if KEYWORDS.isdisjoint(draft.names) else None
