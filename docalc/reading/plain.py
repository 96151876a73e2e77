"""The commonest term, read without the full parser: P(A, B | do(C), D), with exact names."""

from __future__ import annotations

import re
from collections.abc import Container

from docalc_rules.expressions import NONE, Symbol, Symbols, Term

PLAIN_TERM = re.compile(
    r"P\(([\w', ]++)(?:\| *+(?:do\(([\w', ]++)\) *+(?:,|(?=\))))?([\w', ]*+))?\)"
)


def whole_term(text: object, nodes: Container[str]) -> Term | None:
    match = PLAIN_TERM.fullmatch(text) if isinstance(text, str) else None
    return plain_term(match, nodes) if match else None


def plain_term(match: re.Match[str], nodes: Container[str]) -> Term | None:
    """None if anything is amiss; the full parser then reads the term, or says why not."""
    parts: list[Symbols] = []
    seen: set[str] = set()
    for listing in match.groups():
        if not listing:
            parts.append(NONE)
            continue
        symbols = []
        for spelling in listing.split(","):
            spelling = spelling.strip()
            name = spelling.rstrip("'")
            if name not in nodes or name in seen or "'" in name:
                return None
            seen.add(name)
            symbols.append(Symbol(name, len(spelling) - len(name)))
        parts.append(frozenset(symbols))
    if match[3] == "" and not match[0].endswith("))"):  # Nothing follows a bar or a comma.
        return None
    return Term(*parts)
