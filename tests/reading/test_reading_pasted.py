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
        ("P(y | do(not x))", "a negation is not read"),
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


ADJUSTED = "P(Y | do(X)) = sum_L P(Y | X, L) P(L)"


@pytest.mark.parametrize(
    "text",
    [
        "$$\nP(Y | X) = P(Y, L=0 | X) $$\n\n$$+ P(Y, L=1 | X)\n$$",
        "$$P(Y | X) = $$\n\n$$P(Y, L=0 | X) + P(Y, L=1 | X)$$",
        "\\[P(Y, L=0 | X) = P(Y | X)\\]\n\n\\[- P(Y, L=1 | X)\\]",
        "$P(Y, L) = P(Y | L)$\n\n$\\times P(L)$",
        "P(Y | X) = P(Y, L=0 | X)\n\n+ P(Y, L=1 | X)",
    ],
)
def test_a_formula_goes_on_at_a_sign_across_a_blank_line(text):
    result = docalc.verify("L [binary]; L -> X -> Y; L -> Y", text)
    assert (result.verdict, list(result.marking.skipped)) == ("proved", [])


def test_a_claim_that_opens_with_a_minus_stands_by_itself():
    result = docalc.verify(GRAPH, f"\\[{ADJUSTED}\\]\n\n\\[- P(L | do(X)) = - P(L)\\]")
    assert (result.verdict, len(result.lines)) == ("proved", 2)


@pytest.mark.parametrize("after", ["***", "* * *", "*P(Y | X)*", "*P(L)* is a weight", "- P(L)"])
def test_markdown_after_a_blank_line_is_no_part_of_the_formula(after):
    assert docalc.verify(GRAPH, f"{ADJUSTED}\n\n{after}").verdict == "proved"


def test_a_summand_after_a_sentence_is_refused():
    with pytest.raises(docalc.InputError, match="joined to nothing"):
        docalc.verify(GRAPH, "\\[P(Y) = P(Y, L=0)\\]\nand the other case is\n\\[+ P(Y, L=1)\\]")


@pytest.mark.parametrize(
    "sentence",
    [
        "- If $P(L | X) = P(L)$, then association is causation",
        "If P(L | X) = P(L), then P(Y | do(X)) = P(Y | X).",
        "If we assume that\n\\[P(L | X) = P(L)\\]\nthen\n\\[P(Y | do(X)) = P(Y | X).\\]",
    ],
)
def test_an_equation_that_is_only_supposed_is_listed_and_not_judged(sentence):
    result = docalc.verify(GRAPH, f"{sentence}\n\nIn general, {ADJUSTED}.")
    assert (result.verdict, len(result.lines)) == ("proved", 1)
    assert result.marking.skipped
    with pytest.raises(docalc.InputError, match="under an 'If'"):
        docalc.verify(GRAPH, sentence)


@pytest.mark.parametrize(
    "text",
    [
        "Check if P(Y | do(X)) = P(Y | X).",
        "If X is a drug, then P(Y | do(X)) = P(Y | X).",
        "If P(L | X) = P(L), all is well. P(Y | do(X)) = P(Y | X)",
    ],
)
def test_other_claims_near_an_if_are_judged(text):
    assert docalc.verify(GRAPH, text).verdict == "refuted"


def test_mermaid_and_values_with_spaces_get_their_mends():
    with pytest.raises(docalc.InputError, match="Mermaid"):
        docalc.read_graph("graph TD\n  X --> Y")
    with pytest.raises(docalc.InputError, match="in quotes"):
        read_formula("P(Y | do(X=1st class))", GRAPH)
