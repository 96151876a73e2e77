"""Choose the reader for a graph's text by how the text begins."""

from __future__ import annotations

import re

from docalc.errors import InputError
from docalc.language.diagram import Diagram
from docalc.reading.graphs.dagitty import read_dagitty
from docalc.reading.source import Source, shown

_START = re.compile(
    r"""\s*+(?:\#.*+\s*+)*+(?:
        (?P<sections><NODES>|<EDGES>)
      | (?P<tetrad>Graph[ ]Nodes:)
      | (?P<graphml><[?!A-Za-z])
      | (?P<gml>(?:(?:Creator|Version)\s.*+\s*+)*+graph\s*+\[\s*+(?:\#|\w++\s*+[^],=]))
      | (?P<mermaid>(?:```mermaid\s++)?(?:graph|flowchart)[ ]++(?:T[BD]|BT|LR|RL)\b(?!\s*+\{))
      | (?P<json>\{\s*+"[^"]*+"\s*+:)
      | (?P<query>[PpE][([][^]|)]*+\|)
      | (?P<pairs>\[|\()
      | (?P<legacy>[^\s>]++[ ]++[1EOAU]++[ ]++@-?\d)
      | (?P<path>[^\s<>;{"]+\.(?:dagitty|dag|txt|dot|gv|gml|graphml|json|cg|csv)\s*+\Z)
    )""",
    re.VERBOSE,
)


def read_any_format(source: Source) -> Diagram:
    start = _START.match(source.text)
    form = start and start.lastgroup
    if form is None:
        return read_dagitty(source)
    if form == "query":
        raise InputError(f"{source.place}: this looks like a query. Give the graph first.")
    if form == "mermaid":
        raise InputError(
            f"{source.place}: this is Mermaid, which is not read. Give the edges alone, "
            "as in X -> Y; X <-> Y."
        )
    if form == "path":
        raise InputError(
            f"{source.place}: {shown(source.text.strip())} looks like a file's name, not a graph. "
            "Check that the file exists; in Python, pass it as a pathlib.Path."
        )
    from docalc.reading.graphs import exchange, listings

    readers = {
        "graphml": exchange.read_graphml,
        "gml": exchange.read_gml,
        "json": listings.read_json,
        "pairs": listings.read_pairs,
        "sections": listings.read_sections,
        "tetrad": listings.read_tetrad,
        "legacy": listings.read_adjacency,
    }
    return readers[form](source)
