"""Read whole formulas and lists of names."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import islice

from docalc import limits
from docalc.errors import InputError
from docalc.language.diagram import Diagram
from docalc.language.work import Reading
from docalc.reading.formulas.plain import divides_by_zero
from docalc.reading.formulas.scopes import settled
from docalc.reading.formulas.signs import HEADS, RELATIONS
from docalc.reading.formulas.syntax import FormulaParser
from docalc.reading.formulas.tokens import scan, without_definitions
from docalc.reading.formulas.vocabulary import Vocabulary
from docalc.reading.source import Source, source_of, too_large
from docalc_rules.expressions import (
    Expression,
    PolicyEffect,
    children,
    subexpressions,
)
from docalc_rules.graph import CycleError
from docalc_rules.policies import planned_graph
from docalc_rules.symbols import NONE, Symbols, names

NameList = str | Iterable[str]  # "A, B" or ["A", "B"].
_STEP = re.compile(
    r"""(?: (?:[)\]}]|\\right.)[\s&]*+ | \n[ \t&]*+ )
        (?: [<>]?= | [≤≥] | \\[lg]e | \\overset | \\stackrel )""",
    re.VERBOSE,
)
_PIECE = re.compile(r"P\([\w', |]{1,200000}+|\\?\w++|[\S\n]")  # A plain list is quick to read.
_HEAD = re.compile(r"(?<![a-z])(?:[Pp]r?|[Ef])\}?\s?(?:\\left|\\[bB]ig[a-z]*|\\)?[(\[{_]")


def read_formula(text: str, diagram: Diagram, place: str = "query") -> Expression:
    """One formula in any notation. `str` of the result shows how it was read."""
    parser = parser_for(text, diagram, place)
    _pass_name(parser)
    formula, _ = read_side(parser, NONE)
    if parser.kind() in RELATIONS:
        raise parser.error("expected one formula, but this is an equation. Use verify for those.")
    parser.expect("end")
    return formula


def is_named_formula(text: str, diagram: Diagram) -> bool:
    """Is the only relation here the = after a name, so that nothing is claimed?"""
    parser = parser_for(text, diagram, "query")
    _pass_name(parser)
    rest = (parser.tokens[at] for at, depth in parser.inside(parser.at - 1) if not depth)
    return parser.at > 0 and all(token.kind not in RELATIONS for token in rest)


def _pass_name(parser: FormulaParser) -> None:
    """In `ATE = E[Y(1) - Y(0)]`, the name only labels the formula."""
    kinds = [token.kind for token in parser.tokens]
    if "=" in kinds and parser.kind() == "word" and not parser.is_word(*HEADS, "E"):
        from docalc.reading.derivations.quantities import Quantities

        name = parser.tokens[: kinds.index("=")]
        if Quantities(parser.source, parser.vocabulary).is_new_name(name, is_first=True):
            parser.at = len(name) + 1


def read_side(parser: FormulaParser, outer: Symbols) -> tuple[Expression, list[Reading]]:
    """Read up to a relation or the end. `outer` are the free symbols of the left side."""
    first = parser.token
    formula, readings = settled(parser, parser.group(), outer)
    atoms = [part for part in subexpressions(formula) if not children(part)]
    parser.allow_terms(len(atoms))
    for effect in (atom for atom in atoms if type(atom) is PolicyEffect):
        try:
            planned_graph(parser.vocabulary.diagram.graph, effect)
        except CycleError as cycle:
            message = f"a policy looks at what is not known in time: it closes the cycle {cycle}."
            mend = "Use only inputs that the action does not affect."
            raise parser.error(f"{message} {mend}", first) from None
    if divides_by_zero(formula):
        raise parser.error("this divides by 0. Check the divisor.", first)
    return formula, readings


def read_names(diagram: Diagram, given: NameList, place: str = "variables") -> frozenset[str]:
    """Nodes, from text such as `A, B` or `{a b}`, or from a list of names."""
    if not isinstance(given, str) and isinstance(given, Iterable):
        return frozenset().union(*(read_names(diagram, _one(name, place), place) for name in given))
    if isinstance(given, str) and given in diagram.graph.index:
        return frozenset([given])
    parser, found = parser_for(given, diagram, place), []
    parser.take("∅")
    while parser.kind() != "end":
        if not parser.take(",", ";", "{", "}", "\\{", "\\}"):
            found += parser.mentions(worlds=False)
    return names(mention.symbol for mention in found)


def _one(name: object, place: str) -> str:
    if not isinstance(name, str | int):
        raise InputError(f"{place}: expected a name, not {type(name).__name__}.")
    return str(name)


def parser_for(text: object, diagram: Diagram, place: str) -> FormulaParser:
    """A parser at the start of a text that holds nothing but mathematics."""
    source = formula_source(text, place)
    vocabulary = Vocabulary(diagram, source.text)
    source = without_definitions(source, vocabulary)
    tokens = scan(source, vocabulary, 0, len(source.text))
    while tokens and tokens[-1].kind in (".", ",", ";"):  # The sentence's own.
        tokens.pop()
    return FormulaParser(source, vocabulary, tokens, len(source.text))


def formula_source(text: object, place: str) -> Source:
    """The text, unless a rough count shows at once that it is past a limit."""
    source = source_of(text, place, limits.FORMULA_CHARACTERS)
    if len(source.text) > limits.CLAIM_TERMS:
        formulas = _STEP.split(source.text, limits.PROOF_STEPS + 1)
        if len(formulas) > limits.PROOF_STEPS + 1:
            raise too_large(place, limits.PROOF_STEPS, "steps")
        for long in (formula for formula in formulas if len(formula) > limits.CLAIM_TERMS):
            if _has_more(long, _HEAD, limits.CLAIM_TERMS):
                raise too_large(place, limits.CLAIM_TERMS, "terms in one formula")
            if _has_more(long, _PIECE, limits.FORMULA_PIECES):
                raise too_large(place, limits.FORMULA_PIECES, "words and signs in one step")
    return source


def _has_more(text: str, pattern: re.Pattern[str], most: int) -> bool:
    return len(text) > most and any(islice(pattern.finditer(text), most, None))
