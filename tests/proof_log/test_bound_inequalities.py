"""The checker of inequalities, on logs written by hand."""

import pytest

from docalc import limits
from oracles.logs import fault, log_of

CHAIN = "X -> Y; Y -> W"
NO_HARM = "Y[X=1] >= Y[X=0]"
GAIN = "E[Y[X=1]] >= E[Y[X=0]]"


def proved(graph, claim, kept="XY", assume=()):
    scope = {"kept": list(kept), "unknown": list(kept)}
    return fault(log_of("proved", graph, ["P(X)"], claim=claim, assume=assume, certificate=scope))


@pytest.mark.parametrize(
    ("graph", "claim", "kept", "assume", "why"),
    [
        (CHAIN, GAIN, "XY", [NO_HARM], ""),
        (CHAIN, GAIN, "XYW", [NO_HARM], "Y needs declared"),
        (CHAIN, GAIN, "XY", ["Y[X=1] > Y[X=0]"], "Y needs declared"),
        (CHAIN, GAIN, "XY", ["Y[X=1] >= 5"], "Y needs declared"),
        (f"{CHAIN}; X [binary]", GAIN, "XY", ["Y[X=1] >= X"], "Y needs declared"),
        (f"{CHAIN}; X [binary]", GAIN, "XY", [NO_HARM, "X = 0"], ""),
        (CHAIN, "E[Y] >= P(X=1)", "XY", [], "Y needs declared"),
        (f"{CHAIN}; X [binary]", "E[Y] >= E[X]", "XY", [], "Y needs declared"),
        (CHAIN, "E[Y[X=1] | Y=2] >= 0", "XY", [], "Y needs declared"),
        (CHAIN, "E[Y[X[Y=2]]] >= 0", "XY", [], "Y needs declared"),
        (CHAIN, "E[Y[X=1]] >= E[Y[X=2]]", "XY", [NO_HARM], "breaks"),
        (CHAIN, "E[Y[X]] >= E[Y[X']]", "XY", ["Y[X=0] >= Y[X=1]"], "breaks"),
        (CHAIN, "E[Y[X=1]] >= E[Y[X=1]]", "XY", [NO_HARM], ""),
        (f"{CHAIN}; X [binary]", "P(X=0) + P(X=1) >= 1", "X", [], ""),
        (
            CHAIN,
            "P(X) + P(X') + P(X'') >= 1 - [X = X'] - [X = X''] - [X' = X'']",
            "X",
            [],
            "breaks",
        ),
        (CHAIN, "P(X) <= 1 - [X = X''] + [X' = X''] + [X = X']", "X", [], "breaks"),
        (CHAIN, "P(X=0, Y=0) / P(X=0) <= 1", "XY", [], ""),
        (CHAIN, "P(X=0, Y=0) / (0 - P(X=0)) <= 0", "XY", [], ""),
        (CHAIN, "P(X=0, Y=0) / (0 - P(X=0)) >= 0", "XY", [], "breaks"),
        (CHAIN, "P(Y=0) / (P(X=0) - P(X=1)) >= 0", "XY", [], "no ratio"),
        (CHAIN, "P(Y=0) / (P(X=0) - P(X=1)) <= 0", "XY", [], "no ratio"),
    ],
)
def test_an_inequality_is_accepted_only_if_every_type_of_unit_is_seen_to_meet_it(
    graph, claim, kept, assume, why
):
    found = proved(graph, claim, kept, assume)
    assert why in found and bool(why) == bool(found)


def test_an_independence_is_no_inequality():
    assert "claims none" in proved("X; Y", "X _||_ Y")


def test_of_the_values_that_nothing_names_one_stands_for_all(monkeypatch):
    monkeypatch.setattr(limits, "BOUND_STRATA", 2)
    assert not proved(CHAIN, "P(X, X') <= 1", "X")
    monkeypatch.setattr(limits, "BOUND_STRATA", 1)
    assert "BOUND_STRATA" in proved(CHAIN, "P(X, X') <= 1", "X")
