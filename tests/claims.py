"""Random true claims, made by wandering from a formula through steps that the kernel accepts."""

import contextlib

from oracles import random_admg, random_roles

from docalc_rules.docalculus import RULES, StepError
from docalc_rules.expressions import Sum, Symbol, Term, names, product, rewrites, terms
from docalc_rules.separation import separated


def random_term(draw, admg, weights=(1, 2, 1, 3)):
    roles = random_roles(draw, admg.names, weights)
    return Term(*(frozenset(map(Symbol, part)) for part in roles))


def _some(draw, symbols):
    symbols = sorted(symbols)
    return frozenset(draw.sample(symbols, min(len(symbols), draw.choice((1, 1, 2)))))


def _equal_to(draw, graph, term):
    y, x, w = term
    unused = [name for name in graph.names if name not in names(term.symbols)]
    new = _some(draw, [Symbol(name, draw.choice((0, 0, 1))) for name in unused])
    kind = draw.choice(["rule"] * 8 + ["total", "total", "margin", "chain", "ratio", "normalise"])
    if kind == "rule":
        z = _some(draw, draw.choice((x, w, new)))
        with contextlib.suppress(StepError):
            result, needs = RULES[draw.choice(sorted(RULES))](graph, term, z)
            if z and separated(graph, needs):
                return result
    elif kind == "total" and new:
        return Sum(new, product([Term(y, x, w | new), Term(new, x, w)]))
    elif kind == "margin" and new:
        return Sum(new, Term(y | new, x, w))
    elif kind == "chain" and (z := _some(draw, y)) < y:
        return product([Term(y - z, x, w | z), Term(z, x, w)])
    elif kind == "ratio" and (z := _some(draw, w)):
        return product([Term(y | z, x, w - z)], [Term(z, x, w - z)])
    elif kind == "normalise" and not any(symbol.value for symbol in y):
        return product([term], [Sum(y, term)])
    return None


def wander(draw, graph, formula, steps):
    """A formula equal to `formula`, up to `steps` steps away."""
    for _ in range(20 * steps):
        term = draw.choice(terms(formula))
        if (other := _equal_to(draw, graph, term)) is not None:
            formula = draw.choice(list(rewrites(formula, term, other)))
            if not (steps := steps - 1):
                break
    return formula


def true_claim(draw, size, steps):
    admg = random_admg(draw, size, min(0.45, 3 / size), min(0.25, 1.5 / size))
    graph, term = admg.kernel(), random_term(draw, admg)
    return admg, wander(draw, graph, term, draw.choice((1, steps))), wander(draw, graph, term, steps)
