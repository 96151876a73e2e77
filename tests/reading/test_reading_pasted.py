"""Queries as they stand in notes and in other tools' output."""

import pytest

import docalc
from docalc.reading.formulas.whole import read_formula

GRAPH = docalc.read_graph("L -> X -> Y; L -> Y")
EFFECT = "E[Y[X=1]] - E[Y[X=0]]"


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        (f"ATE = {EFFECT}", EFFECT),
        (r"$$\tau_{ATE} := E[Y_{X=1} - Y_{X=0}]$$", EFFECT),
        (r"\text{PNS} = P(Y_{x=1} = 1, Y_{x=0} = 0)", "P(Y[X=0]=0, Y[X=1]=1)"),
        ("CATE(l) = E[Y[X=1] | L=l]", "E[Y[X=1] | L]"),
        (r"P(y_{x} /\ x')", "P(X', Y[X])"),
        (r"P(y) /\ P(x)", "P(Y) / P(X)"),
        (r"\sum_{\ell} P(Y | L=\ell) P(L=\ell)", "sum_{L} P(Y | L) P(L)"),
        (r"\sum_kP(Y | L=k) P(L=k)", "sum_{L'} P(Y | L') P(L')"),
        ("sum_kE[Y | L=k] P(L=k)", "sum_{L'} E[Y | L'] P(L')"),
        ("∑₍l₎ P₍x₎(y, l)", "sum_{L} P(L, Y | do(X))"),
        ("Sigma_X' P(Y | X') P(X')", "sum_{X'} P(Y | X') P(X')"),
    ],
)
def test_it_is_read_as_meant(written, plain):
    assert str(read_formula(written, GRAPH)) == plain


def test_a_node_called_sigma_is_no_sum():
    assert str(read_formula(r"\Pr(Sigma_X)", docalc.read_graph("X -> Sigma"))) == "P(Sigma[X])"


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("Y = P(Y | do(X))", "this is an equation"),
        ("ATE = P(Y | do(X)) = P(Y | X)", "this is an equation"),
        ("2 ATE = P(Y | do(X))", "If it names an effect"),
        ("ATT", "If it names an effect"),
        ("P(y | do(1))", "say which variable has the value 1"),
    ],
)
def test_what_cannot_be_read_gets_its_mend(written, message):
    with pytest.raises(docalc.InputError, match=message):
        read_formula(written, GRAPH)


def test_derive_and_steps_take_a_named_query_but_still_go_on_from_a_chain():
    plain = docalc.derive(GRAPH, EFFECT)
    assert str(docalc.derive(GRAPH, f"$ATE = {EFFECT}$")) == str(plain)
    assert docalc.steps(GRAPH, f"ATE = {EFFECT}").line == plain.problem.query
    with pytest.raises(docalc.InputError, match="is false"):
        docalc.derive(GRAPH, f"ATE = {EFFECT} = E[Y | X=1]")


def test_the_font_of_the_next_claim_is_no_reason():
    claims = r"E[Y[X=1]] = E[Y|do(X=1)], \qquad \mathbb{E}[Y[X=0]] = E[Y|do(X=0)]"
    assert [line.written.reason.text for line in docalc.verify(GRAPH, claims).lines] == ["", ""]


def test_the_arguments_of_dagify_are_marks():
    call = """dag <- ggdag::dagify(
      Y ~ X + U + V,  # A comment.
      X ~ U + V,
      coords = list(x = c(X = 0, Y = 2), y = c(X = 0, Y = 0)),
      exposure = "X", outcome = 'Y',
      latent = c("U", "V"),
      labels = c(X = "Drug (daily)")
    )"""
    typed = "X [exposure]; Y [outcome]; U [latent]; V [latent]; {U V} -> {X Y}; X -> Y"
    read, meant = docalc.read_graph(call), docalc.read_graph(typed)
    assert (read.marks(), set(read.edges())) == (meant.marks(), set(meant.edges()))
