"""The three rules of do-calculus, on sets and in both directions. Pearl (2009), Theorem 3.4.1.

Each returns the rewritten term and its side condition, as a value for the checker to decide.
"""

from __future__ import annotations

from functools import partial

from docalc_rules.expressions import Expression, Term
from docalc_rules.graph import Edge, Graph
from docalc_rules.premises import Premises, Rule, StepError
from docalc_rules.separation import Names, Separation, open_path, separated
from docalc_rules.surgery import without_edges
from docalc_rules.symbols import Symbols, listed, nodes_of


def rule1(graph: Graph, term: Term, z: Symbols) -> tuple[Term, Separation]:
    """P(y | do(x), z, w) = P(y | do(x), w), if (Y ⊥ Z | X, W) without the edges into X."""
    _require(z <= term.given or _absent(z, term), "rule 1", z, "all observed or all absent", term)
    y, moved, x, w = _nodes(term, z)
    return Term(term.outcome, term.do, term.given ^ z), Separation(y, moved, x | w, x)


def rule2(graph: Graph, term: Term, z: Symbols) -> tuple[Term, Separation]:
    """P(y | do(x), do(z), w) = P(y | do(x), z, w), if so without the edges out of Z as well."""
    _require(z <= term.do or z <= term.given, "rule 2", z, "all acted on or all observed", term)
    y, moved, x, w = _nodes(term, z)
    needs = Separation(y, moved, x | w, cut_into=x, cut_out_of=moved)
    return Term(term.outcome, term.do ^ z, term.given ^ z), needs


def rule3(graph: Graph, term: Term, z: Symbols) -> tuple[Term, Separation]:
    """P(y | do(x), do(z), w) = P(y | do(x), w), if so without the edges into X and Z(W).

    Z(W) = Z − An(W), with ancestors taken once the edges into X are gone. Cutting all of Z is
    unsound: on Z -> W, Z <-> Y it would give P(y | do(z), w) = P(y | w).
    """
    _require(z <= term.do or _absent(z, term), "rule 3", z, "all acted on or all absent", term)
    y, moved, x, w = _nodes(term, z)
    above = graph.ancestors(graph.mask(w), within=~graph.mask(x))
    cut = x | moved.difference(graph.named(above & graph.mask(moved)))
    return Term(term.outcome, term.do ^ z, term.given), Separation(y, moved, x | w, cut)


RULES = {"rule 1": rule1, "rule 2": rule2, "rule 3": rule3}


def side_condition(graph: Graph, rule: str, before: Term, after: Term) -> Separation:
    """The d-separation that `rule` needs to turn `before` into `after`."""
    z = before.given ^ after.given if rule == "rule 1" else before.do ^ after.do
    if z:
        result, needs = RULES[rule](graph, before, z)
        if result == after:
            return needs
    raise StepError(f"{rule} does not turn {before} into {after}")


def switched_off(premises: Premises, one: Term, other: Term) -> list[Edge]:
    """The edges that are absent in a context which both terms observe or impose.

    A model without those edges gives both terms the same values. Tikka, Hyttinen and Karvanen
    (2019).
    """
    if not premises.absent:
        return []
    fixed = (one.do | one.given) & (other.do | other.given)
    return [edge for edge, contexts in premises.absent.items() if any(c <= fixed for c in contexts)]


def _licensed(rule: str, before: Expression, after: Expression, premises: Premises) -> Separation:
    if not (isinstance(before, Term) and isinstance(after, Term)):
        raise StepError(f"{rule} turns one term into one term")
    if not (before.is_ordinary and after.is_ordinary):
        raise StepError(f"{rule} is for terms in one world, with each variable once")
    if premises.assumptions and not (premises.is_defined(before) and premises.is_defined(after)):
        raise StepError(f"{rule} fails for {before}: an assumption may rule its condition out")
    graph = without_edges(premises.graph, switched_off(premises, before, after))
    needs = side_condition(graph, rule, before, after)
    if not separated(graph, needs):
        raise StepError(f"{rule} fails for {before}: {open_path(graph, needs)} is open")
    return needs


STEPS: dict[str, Rule] = {rule: partial(_licensed, rule) for rule in RULES}


def _nodes(term: Term, z: Symbols) -> tuple[Names, Names, Names, Names]:
    """The rules' Y, Z, X and W."""
    (y, x, w), moved = map(nodes_of, term), nodes_of(z)
    return y, moved, x - moved, w - moved


def _absent(z: Symbols, term: Term) -> bool:
    return all(map(nodes_of(z).isdisjoint, map(nodes_of, term)))


def _require(fits: bool, rule: str, z: Symbols, wanted: str, term: Term) -> None:
    if not fits:
        raise StepError(f"{rule} needs {listed(z)} to be {wanted} in {term}")
