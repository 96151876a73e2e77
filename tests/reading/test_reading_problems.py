"""Queries, data and assumptions, put together."""

from itertools import product
from operator import eq, ge, gt

import pytest
from hypothesis import given, settings

from docalc import InputError
from docalc.reading.problems import read_problem
from oracles.discrete import seeds

TRIAL = "Z [binary]; X [binary]; Z -> X -> Y; X <-> Y"
GAPS = 'X [recorded="R=1"]; Y [recorded="C=0"]; W -> X -> Y; X -> C; R'


def data(graph, terms=None):
    return [str(term) for term in read_problem(graph, "P(Y)", terms).data]


def test_with_no_data_they_are_all_that_is_seen():
    assert data(GAPS) == [
        "P(C=0, R=1, W, X, Y)",
        "P(C, R=1, W, X)",
        "P(C=0, R, W, Y)",
        "P(C, R, W)",
    ]
    shared = 'X [recorded="R=1"]; Y [recorded="R=1"]; R'
    assert data(shared) == ["P(R=1, X, Y)", "P(R)"]


def test_too_many_indicators_are_refused():
    graph = "Y; " + "; ".join(f'X{k} [recorded="R{k}=1"]; R{k}' for k in range(11))
    with pytest.raises(InputError, match="more than 10 indicators"):
        data(graph)


@pytest.mark.parametrize(
    ("written", "terms"),
    [
        ("p(x*, y*, r, c, w)", None),
        ("p(x*, w | r)", ["P(W, X | R=1)", "P(W | R)"]),
        ("p(x*, R=1)", ["P(R=1, X)"]),
        ("P(W | Y^*, C)", ["P(W | C=0, Y)", "P(W | C=1)"]),
        ("P(Y[X] | W[X]); P(W)", ["P(Y | do(X), W)", "P(W)"]),
    ],
)
def test_data_terms(written, terms):
    assert data(GAPS, written) == (terms or data(GAPS))


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("p(w*, r)", "the graph does not say when"),
        ("p(x*, c)", "beside its indicator, R"),
        ("p(r | x*)", "beside its indicator, R"),
        ("p(x* | R=0)", "nothing is recorded"),
        ("E[Y | X]", "not means"),
        ("P(Y[X] | W)", "not a distribution that data can give"),
        ("P(Y | Y)", "not a distribution that data can give"),
        ("P(Y) - P(X)", "the end of the term"),
    ],
)
def test_data_that_are_refused(written, message):
    with pytest.raises(InputError, match=message):
        data(GAPS, written)


def test_a_recorded_value_in_a_query_needs_its_indicator():
    assert str(read_problem(GAPS, "P(x* | R=1)").query) == "P(X | R=1)"
    with pytest.raises(InputError, match=r"X\* is X only where R=1"):
        read_problem(GAPS, "P(x*)")


@pytest.mark.parametrize("query", ["Y", "2", "E[Y | Y]"])
def test_a_query_asks_about_a_distribution(query):
    with pytest.raises(InputError, match="expected a probability or a mean"):
        read_problem(TRIAL, query)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("X[Z=1] >= X[Z=0]", ["X[Z=1] >= X[Z=0]"]),
        (r"X_{Z=0} \leq X(Z=1)", ["X[Z=0] <= X[Z=1]"]),
        (["0 = X[Z=0]", "X[Z=0] = 0"], ["X[Z=0] = 0"]),
        ("-1 < Y[X=0] <= Y[X=1]; Y <= 2.5", ["Y[X=0] > -1", "Y[X=0] <= Y[X=1]", "Y <= 2.5"]),
        ("Y[X=0] = dead", ["Y[X=0] = dead"]),
    ],
)
def test_assumptions(written, meant):
    assert [str(one) for one in read_problem(TRIAL, "P(Y)", None, written).assumptions] == meant


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("X[Z=1]", "expected =, <="),
        ("X[Z] >= X[Z']", "under fixed values"),
        ("X[Z=2] = 0", "no value of Z"),
        ("X[Z=0] = 2", "no value of X"),
        ("X[Z=1] >= Q[Z=0]", "no variable 'Q'"),
        ("Y >= high", "no order"),
        ("0 = 1", "must name a variable"),
        ("X[Z=1] > X[Z=0] = 1", "no unit can meet"),
        ("Z[X=1] > Z[X=0]", "no unit can meet"),
        ("Y[X=1, Z=1] > Y[X=1, Z=0]", "no unit can meet"),
        ("X = 1; Y[X=1] > Y", "no unit can meet"),
    ],
)
def test_assumptions_that_are_refused(written, message):
    with pytest.raises(InputError, match=message):
        read_problem(TRIAL, "P(Y)", None, written)


@settings(max_examples=100)
@given(seeds)
def test_assumptions_are_refused_just_when_no_unit_meets_them(draw):
    sides = {
        "Z": lambda z, x, y: z,
        "X": lambda z, x, y: x[z],
        "X[Z=0]": lambda z, x, y: x[0],
        "X[Z=1]": lambda z, x, y: x[1],
        "Y": lambda z, x, y: y[x[z]],
        "Y[Z=1]": lambda z, x, y: y[x[1]],
        "Y[X=0]": lambda z, x, y: y[0],
        "Y[X[Z=0]]": lambda z, x, y: y[x[0]],
    }
    relations = {"=": eq, ">=": ge, ">": gt}
    drawn = [
        (draw.choice([*sides]), draw.choice([*relations]), draw.choice([*sides])) for _ in range(3)
    ]
    units = product([0, 1], product([0, 1], repeat=2), product([0, 1], repeat=2))
    possible = any(
        all(relations[r](sides[a](*u), sides[b](*u)) for a, r, b in drawn) for u in units
    )
    try:
        read_problem(f"Y [binary]; {TRIAL}", "P(Y)", None, [" ".join(one) for one in drawn])
    except InputError:
        assert not possible
    else:
        assert possible


@pytest.mark.parametrize(
    ("one", "other"), [("1", "1.0"), ("0.5", "0.50"), ("7", "07"), ("0", "-0")]
)
def test_one_number_in_two_spellings_is_refused(one, other):
    query, seen = f"P(Y | do(X={one}))", f"P(Y | do(X={other}))"
    with pytest.raises(InputError, match="are one number"):
        read_problem("X -> Y", query, seen)
    with pytest.raises(InputError, match="are one number"):
        read_problem("X -> Y", query, assume=f"Y[X={other}] = 0")


def test_different_numbers_and_different_nodes_keep_their_spellings():
    query = "P(Y=1.0 | X=1) + P(Y=10 | X=-1) + P(Y=0.1 | X=1.01)"
    assert str(read_problem("X -> Y", query).query) == query
