"""The factors that back a counterfactual's "not identifiable", on cases worked out by hand."""

import json

import pytest

import docalc
from docalc.language.declarations import read_plain_diagram
from docalc.language.plain import PlainReader
from docalc.proof_log.factors import generous_data, needed_factors
from oracles.logs import checked, fault, log_of

BOW, CAUSE, CHAIN = "X -> Y; X <-> Y", "X -> Y", "X -> M; M -> Y"
PLANNED = "C -> X; C -> Y; X -> Y; X <-> Y"
NAPKIN = "W -> Z; Z -> X; X -> Y; W <-> X; W <-> Y"
TWICE = "A -> Y; B -> Y; C -> A; A <-> Y"


@pytest.mark.parametrize(
    ("graph", "query", "factors"),
    [
        (BOW, "P(Y[X] | X')", ["P(X', Y[X])"]),
        (CAUSE, "P(Y[X] | X')", ["P(Y[X])"]),
        (CAUSE, "P(Y[X], Y'[X'])", ["P(Y'[X'], Y[X])"]),
        (CHAIN, "P(Y[X])", ["P(M[X])", "P(Y[M])"]),
        (CHAIN, "E[Y | do(X)]", ["P(M[X])", "P(Y[M])"]),
        (CHAIN, "E[Y[X] | M'[X]]", ["P(Y[M'])"]),
        (CHAIN, "P(X | Y[M])", ["P(X)"]),
        (CHAIN, "P(X | Y)", ["P(M[X])", "P(X)", "P(Y[M])"]),
        (CHAIN, "P(M | Y)", ["P(M[X])", "P(X)", "P(Y[M])"]),
        (CHAIN, "P(M, X | M)", ["P(M[X])", "P(X)"]),
        ("X -> M; M -> Y; X -> Y", "P(Y[X=1, M[X=0]])", ["P(M[X=0])", "P(Y[M, X=1])"]),
        # Events that clash are compared where their values are equal, or have the chance 0.
        (BOW, "P(X=1, Y, Y[X=1]=0)", ["P(X=1, Y[X=1]=0)"]),
        (BOW, "P(X=1, Y=1, Y[X=1]=0)", []),
        # The value of the outcome X is also imposed on Y, or the mean is of what is known.
        (BOW, "P(X | Y[X])", []),
        (CAUSE, "P(X, Y[X])", ["P(X)", "P(Y[X])"]),
        (CAUSE, "P(Y[X] | Y[X'])", ["P(Y[X'], Y[X])"]),
        (BOW, "E[Y[X] | X, Y]", []),
        (BOW, "E[X[X=1]; Y]", []),
        (BOW, "P(X[X=1], Y)", ["P(X, Y[X])"]),
        ("C; " + BOW, "P(C, X | Y[X])", []),
        (CHAIN, "P(X, M[X] | Y)", ["P(M[X])", "P(X)", "P(Y[M])"]),
        (CHAIN, "P(X, M[X], M'[X'] | Y)", []),
        (CHAIN, "P(M[X] | M[X'], Y[X])", []),
        (CHAIN, "P(X[M] | Y[X, M], M')", ["P(M'[X])", "P(X)"]),
        (CAUSE, "P(Y[X] | X, Y'[X'])", ["P(Y'[X'], Y[X])"]),
        (BOW, "P(X, Y[X] | X)", ["P(X, Y[X])"]),
        (BOW, "P(Y[X=1]=0 | X=1, Y=1)", []),
        (CAUSE + "; C -> X; C -> Y", "E[X | do(C=g(), Y=h(X))]", ["P(X[C])"]),
        ("X -> Y; C -> X", "E[X | do(X=g(C))]", []),
        # Policies must be free to single out each value.
        (PLANNED, "P(Y | do(X=g(C)))", ["P(C)", "P(Y[C, X])"]),
        (PLANNED, "P(Y | do(X=g(C)), C)", []),
        (CHAIN, "P(Y | do(X=g()), M)", ["P(Y[M])"]),
        (CHAIN, "P(Y | do(X=g()), X)", []),
        ("X; Y", "P(Y | do(X=g()), X)", ["P(Y)"]),
        (CHAIN + "; M <-> Y", "P(Y | do(X=g()), M)", []),
        (PLANNED, "P(Y | do(X ~ P(X | C)))", []),
        (PLANNED, "E[C | do(X=g(C))]", ["P(C)"]),
        ("C -> Y; X -> Y", "E[C | do(X=g(C)), Y]", []),
        (TWICE, "P(Y | do(A=g(), B=h()))", ["P(Y[A, B])"]),
        (TWICE, "P(Y | do(A=g(), B=g()))", []),
        (TWICE, "P(Y | do(A ~ P*(A), B ~ P*(B)))", ["P(Y[A, B])"]),
        (TWICE, "P(Y | do(A ~ P*(A), B ~ P(B)))", []),
        (TWICE, "P(Y | do(A=g(), B))", ["P(Y[A, B])"]),
        (BOW, "P(Y | do(X=f(X)))", ["P(X', Y[X])"]),
        (TWICE, "P(Y | do(A=f(A), B))", []),
        (TWICE, "P(Y | do(A=f(A), B=g()))", []),
        (BOW, "P(X | do(X=g()))", []),
        (BOW, "P(Y) P(X)", []),
    ],
)
def test_needed_factors(graph, query, factors):
    graph = read_plain_diagram(graph).graph
    found = needed_factors(graph, PlainReader(graph.index).expression(query), [])
    assert sorted(map(str, found)) == factors


@pytest.mark.parametrize(
    ("graph", "query", "data", "factors"),
    [
        # The data give the joint P(X, Y), so the query would give its condition.
        (BOW, "P(X | Y[X])", ["P(X, Y)"], ["P(Y[X])"]),
        (BOW, "P(X | Y[X])", ["P(Y | do(X))"], ["P(X, Y[X])"]),
        (BOW + "; C -> Y", "P(X | Y[X])", ["P(C, X | do(Y))"], []),
        (BOW, "P(X | Y[X], Y'[X'])", ["P(X, Y)", "P(Y | do(X))"], []),
        (CAUSE, "P(X, Y'[X'] | Y[X])", ["P(X, Y)"], ["P(X)", "P(Y'[X'], Y[X])"]),
        # The condition is given only once the ancestors and the c-component are taken twice.
        (NAPKIN, "P(X, Y'[X'] | Y[X])", ["P(W, X, Y, Z)"], ["P(W, X[Z], Y'[X'], Y[X])", "P(Z[W])"]),
    ],
)
def test_a_ratio_with_one_part_given_needs_the_other(graph, query, data, factors):
    graph = read_plain_diagram(graph).graph
    read = PlainReader(graph.index).expression
    found = needed_factors(graph, read(query), [read(term) for term in data])
    assert sorted(map(str, found)) == factors


def refusal(graph, query, factor, *hedges, data=("P(X, Y)",), **more):
    listed = [{"inner": list(inner), "outer": list(outer)} for inner, outer in hedges]
    obstruction = {"factor": factor, "hedges": listed}
    return log_of("not identifiable", graph, data, query=query, obstruction=obstruction, **more)


TREATED = "P(Y[X] | X')", "P(X', Y[X])"
PLAN = "P(Y | do(X=g()))", "P(Y[X])", ("Y", "XY")


@pytest.mark.parametrize(
    ("log", "reason"),
    [
        (refusal(BOW, *TREATED), "with both X and X'"),
        (refusal("U [latent]; U -> X; U -> Y; X -> Y", *TREATED), "with both X and X'"),
        (refusal("C [binary]; Y -> C; " + BOW, *TREATED), "with both X and X'"),
        (refusal(BOW + "; C -> X", *PLAN, data=["P(X, Y | do(C))"]), "whose hedge"),
        (refusal(BOW, *PLAN), "P(Y | do(X)), whose hedge"),
    ],
)
def test_true_obstructions(log, reason):
    result = checked(log)
    assert result.verdict == "valid" and reason in result.reason


@pytest.mark.parametrize(
    ("log", "reason"),
    [
        (refusal(CAUSE, *TREATED), "not a factor"),
        (refusal(BOW, TREATED[0], "1"), "not a factor"),
        (refusal("U -> X; U -> Y; X -> Y", *TREATED, data=["P(U, X, Y)"]), "not a factor"),
        (refusal("X [binary]; " + BOW, *TREATED), "declared values"),
        (refusal(BOW, *TREATED, assume=["Y[X=1] = Y[X=0]"]), "no assumptions"),
        (refusal('A -> Y; X -> Y [absent="A=0"]; X <-> Y', *TREATED), "contexts"),
        (refusal(BOW, f"{TREATED[0]} - {TREATED[0]}", TREATED[1]), "a single term"),
        (refusal(CAUSE, *PLAN), "not joined"),
        (refusal(BOW, *PLAN, data=["P(Y | do(X))"]), "every data term"),
        (refusal(BOW + "; C", *PLAN, data=["P(C | do(X))"]), "every data term"),
    ],
)
def test_false_obstructions(log, reason):
    assert reason in fault(log)


def test_each_experiment_is_taken_to_record_all_the_other_measured_nodes():
    graph = read_plain_diagram("C -> X; X -> Y; U -> X; U -> Y").graph
    read = PlainReader(graph.index).expression
    _, data = generous_data(graph, read("P(Y[X])"), [read("P(X | do(C=1))"), read("P(Y | X)")])
    assert list(map(str, data)) == ["P(X, Y | do(C))", "P(C, X, Y)"]


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("field", ["query", "claim"])
def test_policies_that_close_a_cycle_are_no_question(version, field):
    asked = "P(Y | do(X=g(Y)))" + (" = P(Y)" if field == "claim" else "")
    log = {"format": "docalc proof log", "version": version, "verdict": "identifiable"}
    log |= {"graph": "X -> Y", "data": ["P(X, Y)"], field: asked}
    with pytest.raises(docalc.InputError, match=f"in `{field}`: the policies close the cycle"):
        docalc.check(json.dumps(log))
