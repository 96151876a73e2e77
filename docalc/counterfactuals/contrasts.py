"""What a query of several terms needs: each distinct term proved once, and a tidy result."""

from __future__ import annotations

from collections.abc import Iterable

from docalc_rules.algebra import algebra
from docalc_rules.expressions import (
    ONE,
    ZERO,
    Addition,
    Expression,
    Indicator,
    Product,
    Sum,
    Term,
    Value,
    addition,
    children,
    number,
    parts,
    product,
    rebuilt,
)
from docalc_rules.premises import Premises
from docalc_rules.rewriting import Renaming, free, renamed_atom, same
from docalc_rules.symbols import Symbol, fresh
from docalc_search.algebra import apart, cancelled
from docalc_search.equations.indicators import sifted
from docalc_search.equations.trails import Summands, Trail
from docalc_search.worlds.steps import AnyTerm


def patterns(found: Iterable[AnyTerm]) -> dict[AnyTerm, tuple[AnyTerm, Renaming]]:
    """For each term that differs from others only in constants: their common form, and its values.

    So E[Y[X=1]] and E[Y[X=0]] are both E[Y[X]].
    """
    alike: dict[Expression, list[tuple[AnyTerm, dict[Symbol, Symbol]]]] = {}
    for term in found:
        used, constants = set(free(term)), {}
        for constant in _constants(term):
            constants[variable := fresh(constant.name, used)] = constant
            used.add(variable)
        general = renamed_atom(term, {value: variable for variable, value in constants.items()})
        alike.setdefault(general, []).append((term, constants))
    common: dict[AnyTerm, tuple[AnyTerm, Renaming]] = {}
    for general, members in alike.items():
        if len(members) > 1:
            shared = dict(set.intersection(*[set(values.items()) for _, values in members]))
            form = renamed_atom(general, shared)
            assert isinstance(form, AnyTerm)
            common |= {term: (form, values) for term, values in members}
    return common


def _constants(term: AnyTerm) -> list[Symbol]:
    """In an order that does not depend on their labels, as far as the term's form allows."""
    plain = term if isinstance(term, Term) else term.term
    waiting = [s for side in (plain.do, plain.outcome, plain.given) for s in sorted(side)]
    found = []
    for symbol in waiting:
        found += [s for s in symbol.world if not s.world] + [symbol.stated]
        waiting += [s for s in symbol.world if s.world]
    return [symbol for symbol in dict.fromkeys(found) if symbol.is_constant]


def tidied(premises: Premises, expression: Expression) -> Trail:
    """Steps that put values where indicators fix them, cancel, and gather like summands."""
    trail = Trail(expression)
    while sifting := _sifting(trail.end):
        trail.replace("indicator", *sifting)
    simpler = _simplified(trail.end)
    if not same(simpler, trail.end) and algebra(trail.end, simpler, premises):
        trail.rewrite("algebra", simpler)
    return trail


def _sifting(expression: Expression) -> tuple[Expression, Expression] | None:
    """The first sum over a symbol that an indicator fixes, and what it comes to."""
    if isinstance(expression, Sum):
        for factor in parts(expression.body).factors:
            if (at_value := sifted(expression, factor)) is not None:
                return expression, at_value
    return next(filter(None, map(_sifting, children(expression))), None)


def _simplified(expression: Expression) -> Expression:
    found = rebuilt(expression, _simplified)
    match found:
        case Value(symbol) if symbol.is_number:
            whole, _, decimals = symbol.value.partition(".")
            return number(int(whole + decimals), 10 ** len(decimals))
        case Indicator(one, other) if one == other or (one.value and other.value):
            return ONE if one == other else ZERO
        case Product(factors):
            return ZERO if ZERO in factors else cancelled(found)
        case Sum(_, body) if body == ZERO:
            return ZERO
        case Addition():
            return _gathered(_summands(found))
    return found


def _summands(expression: Expression, sign: int = 1) -> Summands:
    if isinstance(expression, Addition):
        return [found for s, part in expression.summands for found in _summands(part, s * sign)]
    return [] if expression == ZERO else [(sign, expression)]


def _gathered(summands: Summands) -> Expression:
    """Cancel equal summands. Put sums over the same symbols under one, with shared factors once."""
    kept: Summands = []
    for sign, part in summands:
        opposite = next((e for e in kept if e[0] == -sign and same(e[1], part)), None)
        if opposite:
            kept.remove(opposite)
        else:
            kept.append((sign, part))
    if len(kept) < 2:
        return addition(kept)
    sums = [(sign, part) for sign, part in kept if isinstance(part, Sum)]
    if len(sums) == len(kept) and len({total.bound for _, total in sums}) == 1:
        inside = _gathered([(sign, total.body) for sign, total in sums])
        if not isinstance(inside, Addition):
            return Sum(sums[0][1].bound, inside)
    shared = kept[0][1]
    for _, part in kept[1:]:
        shared = apart(shared, apart(shared, part)[0])[0]
    if shared == ONE:
        return addition(kept)
    varying = _gathered([(sign, apart(part, shared)[0]) for sign, part in kept])
    return product([varying, shared])
