"""Identification and claims under assumptions, against models whose units all meet them."""

import itertools

import pytest

import docalc
from docalc_rules.expressions import terms
from oracles.discrete import Admg
from oracles.units import Units

INSTRUMENT = Admg(["Z", "X", "Y"], [("Z", "X"), ("X", "Y")], [("X", "Y")])
COVARIATE = Admg(
    ["W", *INSTRUMENT.names], [*INSTRUMENT.directed, *(("W", v) for v in "ZXY")], [("X", "Y")]
)
BOW = Admg(["X", "Y"], [("X", "Y")], [("X", "Y")])
FRONT_DOOR = Admg(["Z", "X", "M", "Y"], [("Z", "X"), ("X", "M"), ("M", "Y")], [("X", "Y")])
NO_DEFIERS, ONE_SIDED, NO_HARM = "X[Z=1] >= X[Z=0]", "X[Z=0] = 0", "Y[X=1] >= Y[X=0]"
COMPLIERS = "X[Z=1]=1, X[Z=0]=0"
LOCAL = f"E[Y[X=1] | {COMPLIERS}] - E[Y[X=0] | {COMPLIERS}]"
TREATED = "E[Y[X=1] | X=1] - E[Y[X=0] | X=1]"
BOTH = ["P(X, Y)", "P(Y | do(X))"]


def binary(admg):
    return ["X", "Y"] if admg is BOW else ["Z", "X"]


def text(admg):
    return "; ".join([*(f"{name} [binary]" for name in binary(admg)), str(admg)])


def model(admg, assumption, seed):
    node, parent = binary(admg)[::-1]
    others = [a for a, b in admg.directed if b == node] + admg.bidirected

    def allowed(name, function):
        if name != node or not assumption:
            return True
        rows = itertools.product(range(3), repeat=len(others))
        rows = [dict(zip(others, row, strict=True)) for row in rows]
        rows = [row for row in rows if all(row[arc] < 2 for arc in admg.bidirected)]
        pairs = [[function(row | {parent: k}) for k in (0, 1)] for row in rows]
        return all(off == 0 if assumption == ONE_SIDED else off <= on for off, on in pairs)

    return Units(admg, seed, declared=dict.fromkeys(binary(admg), 2), allowed=allowed)


@pytest.mark.parametrize(
    ("admg", "query", "assumption", "data"),
    [
        (INSTRUMENT, LOCAL, NO_DEFIERS, None),
        (INSTRUMENT, f"P(Y[X=1] | {COMPLIERS})", NO_DEFIERS, None),
        (INSTRUMENT, "E[Y[X=1] | X[Z=1]=1, X[Z=0]=1]", NO_DEFIERS, None),
        (COVARIATE, LOCAL, NO_DEFIERS, None),
        (COVARIATE, LOCAL.replace("0]=0]", "0]=0, W]"), NO_DEFIERS, None),
        (COVARIATE, f"P(W | {COMPLIERS})", NO_DEFIERS, None),
        (INSTRUMENT, TREATED, ONE_SIDED, None),
        (INSTRUMENT, "E[Y[Z=1] | X=1] - E[Y | X=1]", ONE_SIDED, None),
        (COVARIATE, TREATED, ONE_SIDED, None),
        (INSTRUMENT, "P(Y | do(X=0))", ONE_SIDED, None),
        (FRONT_DOOR, "P(Y | do(X))", ONE_SIDED, None),
        (BOW, "P(Y[X=1]=1, Y[X=0]=0)", NO_HARM, BOTH),
        (BOW, "P(Y[X=0]=0 | X=1, Y=1)", NO_HARM, BOTH),
        (BOW, "P(Y[X=1]=1 | X=0, Y=0)", NO_HARM, BOTH),
        (BOW, "P(Y[X=1]=1, Y[X=0]=0) - P(Y[X=1]=0, Y[X=0]=1)", None, BOTH),
    ],
)
def test_estimands_are_true_and_replayed(admg, query, assumption, data):
    answer = docalc.derive(text(admg), query, data, assume=assumption)
    assert answer.verdict == "identifiable"
    assert docalc.check(answer.to_json()).verdict == "valid"
    assert all(term.is_ordinary for term in terms(answer.estimand))
    assert all(model(admg, assumption, seed).confirms(answer) for seed in range(3))


@pytest.mark.parametrize(
    ("query", "assumption", "divisor"),
    [(LOCAL, NO_DEFIERS, "(P(X=1 | Z=1) - P(X=1 | Z=0))"), (TREATED, ONE_SIDED, "P(X=1 | Z=1)")],
)
def test_the_formulas_are_those_of_the_books(query, assumption, divisor):
    answer = docalc.derive(text(INSTRUMENT), query, assume=assumption)
    assert str(answer.estimand) == f"(E[Y | Z=1] - E[Y | Z=0]) / {divisor}"


@pytest.mark.parametrize(
    ("query", "assumption"), [(LOCAL, None), ("E[Y[X=1]] - E[Y[X=0]]", NO_DEFIERS)]
)
def test_too_weak_an_assumption_identifies_nothing(query, assumption):
    assert docalc.derive(text(INSTRUMENT), query, assume=assumption).verdict == "not identifiable"


def test_a_condition_that_an_assumption_rules_out_is_refused():
    with pytest.raises(docalc.InputError, match="rules out the condition"):
        docalc.derive(text(INSTRUMENT), "E[Y | X[Z=1]=0, X[Z=0]=1]", assume=NO_DEFIERS)


def test_an_estimand_that_an_assumption_leaves_undefined_is_not_given():
    graph = "Z [binary]; X [binary]; Z -> X -> Y; Z -> Y"
    assert docalc.derive(graph, "P(Y | do(X=1))", assume=ONE_SIDED).verdict != "identifiable"


@pytest.mark.parametrize(
    ("graph", "claim", "assumption"),
    [
        (
            text(INSTRUMENT),
            f"{LOCAL} = (E[Y | Z=1] - E[Y | Z=0]) / (E[X | Z=1] - E[X | Z=0])",
            NO_DEFIERS,
        ),
        (text(INSTRUMENT), f"E[Y | Z=1] - E[Y | Z=0] = ({LOCAL}) P({COMPLIERS})", NO_DEFIERS),
        (text(INSTRUMENT), f"{TREATED} = (E[Y] - E[Y | Z=0]) / P(X=1)", ONE_SIDED),
        (text(INSTRUMENT), "E[X | Z=1] >= E[X | Z=0]", NO_DEFIERS),
        (text(BOW), "P(Y[X=1]=1 | X=0, Y=0) = (P(Y=1 | do(X=1)) - P(Y=1)) / P(X=0, Y=0)", NO_HARM),
        (str(BOW), "E[Y[X=1]] >= E[Y[X=0]]", NO_HARM),
    ],
)
def test_a_claim_holds_just_under_its_assumption(graph, claim, assumption):
    results = docalc.verify(graph, claim, assume=assumption), docalc.verify(graph, claim)
    assert [result.verdict for result in results] == ["proved", "refuted"]
    assert [docalc.check(result.to_json()).verdict for result in results] == ["valid", "valid"]


@pytest.mark.parametrize(
    "claim", ["P(X, Y | Z) <= P(Y | do(X))", "P(X=0, Y=0 | Z=0) + P(X=0, Y=1 | Z=1) <= 1"]
)
def test_an_inequality_holds_just_for_a_valid_instrument(claim):
    results = [docalc.verify(f"{INSTRUMENT}{extra}", claim) for extra in ("", "; Z -> Y")]
    assert [result.verdict for result in results] == ["proved", "refuted"]
    assert [docalc.check(result.to_json()).verdict for result in results] == ["valid", "valid"]


def test_a_sum_over_cells_captures_no_variable_of_a_world():
    claim = "P(Y[X=1]=1, Y[X=0]=0) = P(Y=1 | do(X=1)) - P(Y=1 | do(X))"
    assert str(docalc.verify(text(BOW), claim, assume=NO_HARM)).startswith("Refuted")
