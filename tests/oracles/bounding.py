"""Random questions for `bound`, each with the model that its tables come from."""

import copy
import itertools
import json
from collections import Counter
from fractions import Fraction
from typing import NamedTuple

import pandas as pd

import docalc
from docalc.language.plain import PlainReader
from docalc_rules.graph import Graph
from oracles.discrete import random_admg
from oracles.units import Undefined, Units

QUERIES = (
    "E[{y}[{x}=1]] - E[{y}[{x}=0]]",
    "P({y}=1 | do({x}=0))",
    "P({y}=1 | do({x}=1), {w}=0)",
    "E[{y}[{x}=1] | {x}=1] - E[{y}[{x}=0] | {x}=1]",
    "P({y}[{x}=1]=1, {y}[{x}=0]=0)",
    "P({y}[{x}=0]=0 | {x}=1, {y}=1)",
    "E[{y}[{x}=1]] / E[{y}[{x}=0]]",
    "E[{y}[{x}=1, {w}[{x}=0]]] - E[{y}[{x}=0]]",
    "E[{y}[{x}=1, {w}=0]] - 2 E[{y}[{x}=0, {w}=0]]",
    "E[{y}[{x}=1] | {x}[{w}=1]=1, {x}[{w}=0]=0] - E[{y}[{x}=0] | {x}[{w}=1]=1, {x}[{w}=0]=0]",
)


class Question(NamedTuple):
    graph: str
    query: str
    tables: dict
    assume: list
    model: Units

    def __str__(self):
        return f"{self.graph!r}, {self.query!r}, data={list(self.tables)}, assume={self.assume}"


def read(model, text):
    return PlainReader(Graph.of(model.admg.names, []).index).expression(text)


def random_question(draw):
    """Some models lack some constant responses, so that their tables have empty cells."""
    admg = random_admg(draw, draw.choice([3, 3, 4, 4, 5]), draw.uniform(0.3, 0.7), 0.25)
    states = dict.fromkeys(admg.names, 2) | {draw.choice(admg.names): draw.choice([2, 2, 3])}
    *earlier, y = admg.names if draw.random() < 0.8 else draw.sample(admg.names, len(admg.names))
    x, w = draw.sample(earlier, 2)
    edge = draw.choice([*admg.directed, *[None] * (1 + len(admg.directed))])
    one_sided, sparse = draw.random() < 0.3, draw.random() < 0.3

    def allowed(node, function):
        parents = [a for a, b in admg.directed if b == node]
        parents += [arc for arc in admg.bidirected if node in arc]
        rows = itertools.product(*(range(states.get(parent, 2)) for parent in parents))
        rows = [dict(zip(parents, row, strict=True)) for row in rows]
        if edge and node == edge[1]:
            pairs = [[function(row | {edge[0]: k}) for k in (0, 1)] for row in rows]
            return all(off == 0 if one_sided else off <= on for off, on in pairs)
        return not (sparse and parents and {function(row) for row in rows} == {1})

    model = Units(admg, draw.getrandbits(32), declared=states, allowed=allowed)
    assume = []
    if edge:
        off, on = (f"{edge[1]}[{edge[0]}={k}]" for k in (0, 1))
        values = list(itertools.product(range(states[edge[1]]), repeat=2))
        broken = [(a, b) for a, b in values if (a > 0 if one_sided else a > b)]
        if not any(model.value(read(model, f"P({off}={a}, {on}={b})"), {}) for a, b in broken):
            assume = [f"{off} = 0" if one_sided else f"{on} >= {off}"]
    marks = [f'{v} [values="{",".join(map(str, range(k)))}"]' for v, k in states.items()]
    tables = dict(_table(model, *source) for source in _sources(draw, admg.names, x, y, w))
    query = draw.choice(QUERIES).format(x=x, y=y, w=w)
    return Question("; ".join([*marks, str(admg)]), query, tables, assume, model)


def _sources(draw, names, x, y, w):
    def without(*gone):
        return [name for name in names if name not in gone]

    return draw.choice(
        [
            *[[(names, [], [])]] * 4,
            [(names, [], []), ([y], [x], [])],
            [(without(w), [], [])],
            [(without(w), [w], [])],
            [(without(w), [], [w])],
            [(without(y), [], [y])],
            [(without(x), [], []), (without(y), [], [])],
            [([x, y], [], []), (without(x), [x], [])],
        ]
    )


def _table(model, outcome, do, given):
    columns, rows = [*outcome, *do, *given], []
    for cell in itertools.product(*(range(model.states[name]) for name in columns)):
        at = dict(zip(columns, cell, strict=True))
        world, units = frozenset((name, at[name]) for name in do), model.everyone
        for name in (*outcome, *given):
            units &= model.solve(name, world)[at[name]]
        rows.append([*cell, units.bit_count()])
    conditions = ", ".join([*(f"do({name})" for name in do), *given])
    term = f"P({', '.join(outcome)}{' | ' if conditions else ''}{conditions})"
    return term, pd.DataFrame(rows, columns=[*columns, "count"])


def altered(log):
    """Copies of a log that claim more than it proves, or whose model is none."""

    def changed(change):
        change(other := copy.deepcopy(log))
        return json.dumps(other)

    for place, (field, step) in enumerate([("lower", "+"), ("upper", "-")]):
        if field in log:
            text = f"{log[field][-1]} {step} 1 / 1000"
            yield changed(lambda other, f=field, t=text: other[f].__setitem__(-1, t))
        elif "inf" not in log["interval"][place]:
            end = str(Fraction(log["interval"][place]) + Fraction(f"{step}1/1000000"))
            yield changed(lambda other, k=place, t=end: other["interval"].__setitem__(k, t))
    if "interval" in log and not log["sharp"]:
        yield changed(lambda other: other.update(sharp=True))
    if "interval" in log and log["certificate"]["ends"][0]["model"]:
        yield changed(lambda other: other["certificate"]["ends"][0]["model"][0].pop())


def examine(question, formulas):
    """Assert that the truth is within the bounds, and that only the true log checks."""
    model = question.model
    try:
        truth = model.value(read(model, question.query), {})
    except Undefined:
        return Counter(["undefined in the model"])
    data = {"data": list(question.tables)} if formulas else {"table": question.tables}
    options = {"assume": question.assume, "literal": True, **data}
    result = docalc.bound(question.graph, question.query, **options)
    assert result.verdict != "contradicted", question
    if result.verdict == "unknown":
        return Counter(["unknown"])
    if formulas:
        for sign, side in ((1, result.lower), (-1, result.upper)):
            for formula in side[:: 1 + len(side) // 20]:
                try:
                    assert sign * (truth - model.value(formula, {})) >= 0, question
                except Undefined:
                    continue
    else:
        assert result.interval[0] <= truth <= result.interval[1], question
    assert docalc.check(result.to_json()).verdict == "valid", question
    forgeries = list(altered(json.loads(result.to_json())))
    assert all(docalc.check(text).verdict == "invalid" for text in forgeries), question
    return Counter({"bounded": 1, "sharp": result.sharp, "altered and rejected": len(forgeries)})
