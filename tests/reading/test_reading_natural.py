"""A capital in a world, as in Y(A), is a fixed value. Some books mean the value that A has."""

import pytest

import docalc

CONFOUNDED = "A -> Y; Z -> A; Z -> Y"
MEDIATED = "A -> M -> Y; A -> Y"


@pytest.mark.parametrize(
    ("graph", "claim"),
    [
        (CONFOUNDED, "E[Y(A)] = E[Y]"),
        (CONFOUNDED, "P(Y) = P(Y_A)"),
        (CONFOUNDED, "E[Y_i(A_i) - Y_i] = 0"),
        (CONFOUNDED, "E[Y^{A} | A=1] = E[Y(1) | A=1]"),
        (CONFOUNDED, "P(Z | Y(A)=1) = P(Z | Y=1)"),
        (f"{CONFOUNDED}; Y [binary]", "P(Y(A) = Y) = 1"),
        (MEDIATED, "E[Y(A, M(A))] = E[Y]"),
        (MEDIATED, "E[Y(A=1, M(A))] = sum_m E[Y | A=1, m] P(m)"),
    ],
)
def test_what_is_true_of_the_natural_value_is_not_refuted(graph, claim):
    with pytest.raises(docalc.InputError, match="takes of itself"):
        docalc.verify(graph, claim)


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("E[Y(A)] = sum_z E[Y | A, z] P(z)", "proved"),
        ("E[Y(A)] = E[Y | Z]", "refuted"),
        ("E[Y(a)] = E[Y]", "refuted"),
        ("E[Y[A]] = E[Y].", "refuted"),
    ],
)
def test_other_claims_are_about_a_fixed_value(claim, verdict):
    assert docalc.verify(CONFOUNDED, claim).verdict == verdict


def test_a_potential_outcome_may_be_compared_with_the_outcome_itself():
    result = docalc.verify("A -> Y; Y [binary]", "P(Y(A=1) = Y | A=1) = 1")
    assert (result.verdict, "Y[A=1]=0" in str(result.claim[0])) == ("proved", True)
    with pytest.raises(docalc.InputError, match="needs all the values of Y"):
        docalc.verify("A -> Y", "P(Y(A=1) = Y | A=1) = 1")
