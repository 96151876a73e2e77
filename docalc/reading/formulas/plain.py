"""Short cuts past the full parser, for what is written just as docalc prints it.

Each gives None if anything is amiss. The full parser then reads the text, or says why not.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache

from docalc import limits
from docalc.errors import InputError
from docalc.language.diagram import Diagram
from docalc_rules.algebra import algebra
from docalc_rules.expressions import (
    ZERO,
    Addition,
    Expression,
    Number,
    Product,
    Sum,
    Term,
    children,
    subexpressions,
)
from docalc_rules.forms import Forms
from docalc_rules.premises import StepError
from docalc_rules.rewriting import free
from docalc_rules.symbols import NONE, Symbol, Symbols, names

_LIST = r"[A-Za-z0-9_', ]"
SIMPLE_TERM = re.compile(
    rf"P\(({_LIST}++)(?:\| *+(?:do\(({_LIST}++)\) *+(?:,|(?=\))))?({_LIST}*+))?\)"
)
# No quotes, no function but P and do, no value but a number, no label and no sum after a slash.
_PLAIN = re.compile(
    r"""(?: [\w', |)[\]{};+-]++ | =\d++\b | /\ (?!sum)
          | (?:(?<=\bP)|(?<=\bdo)|(?<![^\s(]))\((?!\d++\)) )++""",
    re.VERBOSE,
)
_LONGEST_PLAIN = 400  # Characters. So the text is far from every limit.


def read_simple_term(text: object, diagram: Diagram) -> Term | None:
    """P(A, B | do(C), D), with exact names."""
    match = SIMPLE_TERM.fullmatch(text) if isinstance(text, str) else None
    if not (term := match and simple_term(match, _as_written)):
        return None
    nodes = names(term.symbols)
    return (
        term
        if nodes <= diagram.graph.index.keys() and nodes.isdisjoint(diagram.populations)
        else None
    )


@lru_cache(maxsize=1 << 12)
def _as_written(spelling: str) -> tuple[Symbol]:
    name = spelling.strip().rstrip("'")
    return (Symbol(name, len(spelling.strip()) - len(name)),)


def simple_term(
    match: re.Match[str], symbols: Callable[[str], Sequence[Symbol] | None]
) -> Term | None:
    """`symbols` says what one entry of a list stands for."""
    if match[3] == "" and not match[0].endswith("))"):  # Nothing follows a bar or a comma.
        return None
    parts: tuple[list[Symbol], ...] = [], [], []
    for part, listing in zip(parts, match.groups(), strict=True):
        for spelling in listing.split(",") if listing else ():
            if (found := symbols(spelling)) is None:
                return None
            part += found
    outcome, do, given = parts
    if len(names(every := outcome + do + given)) < len(every):
        return None
    return Term(frozenset(outcome), frozenset(do), frozenset(given))


def read_plain(text: object, diagram: Diagram, count: int) -> list[Expression] | None:
    """`count` formulas with = between them, if none has a second ordinary reading."""
    longest = min(_LONGEST_PLAIN, limits.CLAIM_TERMS)
    if not isinstance(text, str) or len(text) > longest or diagram.populations:
        return None
    written = text.strip().split(" = ")
    if len(written) != count or not all(map(_PLAIN.fullmatch, written)):
        return None
    from docalc.language.plain import PlainReader

    reader, forms = PlainReader(diagram.graph.index), Forms(diagram.premises())
    try:
        sides = [reader.expression(side) for side in written]
        for side in sides:
            forms.check(side)
    except (InputError, StepError):
        return None
    if "/" in text and any(map(divides_by_zero, sides)):
        return None
    if "sum_" in text:
        outer = NONE.union(*map(free, sides))
        if any(_hides(side, outer) for side in sides):
            return None
    return sides if "P(" in text or "E[" in text else None


def divides_by_zero(formula: Expression) -> bool:
    """Is some divisor 0 by arithmetic alone? Then the formula has no value in any model."""
    products = (part for part in subexpressions(formula) if isinstance(part, Product))
    divisors = [d for part in products for d in part.divisors if isinstance(d, Number | Addition)]
    with suppress(StepError):  # A divisor is too long to multiply out.
        return any(algebra(divisor, ZERO) for divisor in divisors)
    return False


def _hides(expression: Expression, outer: Symbols) -> bool:
    """Does a sum bind a symbol that has a meaning outside it?"""
    if isinstance(expression, Sum):
        bound = expression.bound
        return not bound.isdisjoint(outer) or _hides(expression.body, outer | bound)
    return any(_hides(part, outer) for part in children(expression) if type(part) is not Term)
