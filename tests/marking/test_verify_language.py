"""Claims with means, worlds, policies, declared values, contexts and assumptions."""

import pytest
from hypothesis import assume, given, settings

import docalc
from docalc_rules.expressions import terms
from docalc_rules.rewriting import rewrites
from oracles import questions
from oracles.discrete import random_admg, seeds
from oracles.units import Units

BACK_DOOR = "Z -> X -> Y; Z -> Y; X [exposure]"
BOW = "X -> Y; X <-> Y; X [exposure]"
FRONT_DOOR = "X -> Z -> Y; X <-> Y"
MEDIATION = "X -> M -> Y; X -> Y; X [exposure]"
INSTRUMENT = "Z -> X -> Y; X <-> Y"
CONTEXTS = (
    'A [binary]; U [latent]; A -> {X Y}; X -> Y; U -> X [absent="A=0"]; U -> Y [absent="A=1"]'
)
KINDS = (
    questions.random_counterfactual,
    questions.random_mean,
    questions.random_mediation,
    questions.random_contrast,
    questions.random_plan,
)


def binary(graph, *nodes):
    return graph + "".join(f"; {node} [binary]" for node in nodes)


def checked_verdict(graph, claim, **options):
    result = docalc.verify(graph, claim, **options)
    assert docalc.check(result.to_json()).verdict == "valid"
    assert str(result).startswith(result.verdict.capitalize())
    return result.verdict


def identified(draw, size):
    admg = random_admg(draw, size, 0.5, 0.15)
    answer = docalc.derive(str(admg), draw.choice(KINDS)(draw, list(admg.names)))
    assume(answer.estimand is not None and not answer.where)
    return admg, answer


@given(seeds)
@settings(max_examples=35)
def test_every_estimand_that_derive_prints_is_proved(draw):
    admg, answer = identified(draw, draw.randint(3, 6))
    assert checked_verdict(str(admg), f"{answer.problem.query} = {answer.estimand}") == "proved"


@given(seeds)
@settings(max_examples=18)
def test_every_derivation_that_derive_prints_passes_strict_marking(draw):
    admg, answer = identified(draw, draw.randint(3, 5))
    text, goal = answer.to_text(detail="full"), str(answer.problem.query)
    assert docalc.verify(str(admg), text, goal=goal, strict=True).passed


@given(seeds)
@settings(max_examples=18)
def test_an_altered_estimand_is_proved_only_if_all_units_agree(draw):
    admg, answer = identified(draw, 3)
    conditional = [term for term in terms(answer.estimand) if term.given]
    assume(conditional)
    term = draw.choice(conditional)
    altered = term._replace(given=term.given - {draw.choice(sorted(term.given))})
    left, right = answer.problem.query, next(rewrites(answer.estimand, term, altered))
    verdict = checked_verdict(str(admg), f"{left} = {right}")
    if verdict == "proved":
        assert Units(admg, draw.randrange(100)).equates(left, right, most=6)


TRUE = {
    "weighting": (BACK_DOOR, "E[Y(1)] = E[I(X=1) Y / P(X=1 | Z)]"),
    "weighting by a complement": (
        binary(BACK_DOOR, "X"),
        "E[Y(0)] = E[(1 - X) Y / (1 - P(X=1 | Z))]",
    ),
    "doubly robust": (
        BACK_DOOR,
        "E[Y(1)] = E[I(X=1) (Y - E[Y | X=1, Z]) / P(X=1 | Z) + E[Y | X=1, Z]]",
    ),
    "weighting the untreated": (
        BACK_DOOR,
        "E[Y(0) | X=1] = E[I(X=0) Y P(X=1 | Z) / P(X=0 | Z)] / P(X=1)",
    ),
    "treated and untreated": (
        binary(BOW, "X"),
        "E[Y(1) - Y(0)] = P(X=1) E[Y(1) - Y(0) | X=1] + (1 - P(X=1)) E[Y(1) - Y(0) | X=0]",
    ),
    "by subtraction": (
        binary(BOW, "X"),
        "E[Y(0) | X=1] = (E[Y | do(X=0)] - E[Y | X=0] P(X=0)) / P(X=1)",
    ),
    "total effect in parts": (
        MEDIATION + "; M <-> Y",
        "E[Y[X=1]] - E[Y[X=0]] = (E[Y[X=1, M[X=0]]] - E[Y[X=0]]) "
        "- (E[Y[X=1, M[X=0]]] - E[Y[X=1, M[X=1]]])",
    ),
    "product of coefficients": (
        binary(MEDIATION, "M"),
        "E[Y[X=0, M[X=1]]] - E[Y[X=0]] "
        "= (E[Y | X=0, M=1] - E[Y | X=0, M=0]) (E[M | X=1] - E[M | X=0])",
    ),
    "omitted variable": (
        binary(BACK_DOOR, "Z"),
        "E[Y | X=1] - E[Y | do(X=1)] = (E[Y | X=1, Z=1] - E[Y | X=1, Z=0]) (P(Z=1 | X=1) - P(Z=1))",
    ),
    "Bayes written out": (
        binary(BACK_DOOR, "Z"),
        "P(Z=1 | X) = P(X | Z=1) P(Z=1) / (P(X | Z=1) P(Z=1) + P(X | Z=0) (1 - P(Z=1)))",
    ),
    "a free variable by cases": (
        binary(BACK_DOOR, "X"),
        "E[Y | X] = E[Y | X=0] + E[X | X] (E[Y | X=1] - E[Y | X=0])",
    ),
    "ratio of differences": (
        INSTRUMENT,
        "(E[Y | do(Z=1)] - E[Y | do(Z=0)]) / (E[X | do(Z=1)] - E[X | do(Z=0)]) "
        "= (E[Y | Z=0] - E[Y | Z=1]) / (E[X | Z=0] - E[X | Z=1])",
    ),
    "necessity and sufficiency": (
        binary(BOW, "X", "Y"),
        "P(Y(1)=1, Y(0)=0) = P(X=1, Y=1) P(Y(0)=0 | X=1, Y=1) + P(X=0, Y=0) P(Y(1)=1 | X=0, Y=0)",
    ),
    "a sum across worlds": (
        BACK_DOOR,
        "sum_{Y} P(Y[X=1], Y[X=0]=1) = sum_{Z} P(Y=1 | X=0, Z) P(Z)",
    ),
    "a shift, either way round": (
        BACK_DOOR,
        "P(Y | do(X=f(X))) = sum_{X, X', Z} P(Y | X', Z) [X' = f(X)] P(X, Z) "
        "= sum_{X, X', Z} P(Y | X, Z) [X = f(X')] P(X', Z)",
    ),
    "contexts by cases": (CONTEXTS, "P(Y | do(X)) = P(Y | X, A=0) P(A=0) + P(Y | X, A=1) P(A=1)"),
    "a bound": (BOW, "P(Y=1 | do(X=1)) = P(Y[X=1]=1) >= P(Y[X=1]=1, X=1) = P(X=1, Y=1)"),
    "ignorability": (BACK_DOOR, "Y_x ⊥ X | Z"),
    "a separation": (FRONT_DOOR, "Z _||_ X in G cut out of X"),
}
FALSE = {
    "weighting by the margin": (BACK_DOOR, "E[Y(1)] = E[I(X=1) Y / P(X=1)]"),
    "a confounded mediator": (
        MEDIATION + "; M <-> Y",
        "E[Y[X, M[X']]] = sum_{M} E[Y | X, M] P(M | X')",
    ),
    "one context of two": (CONTEXTS, "P(Y | do(X)) = P(Y | X, A=0)"),
    "a bound the wrong way": (BOW, "P(Y=1 | do(X=1)) <= P(X=1, Y=1)"),
    "ignorability without Z": (BACK_DOOR, "Y_x ⊥ X"),
}


@pytest.mark.parametrize("name", TRUE)
def test_true_claims_are_proved(name):
    assert checked_verdict(*TRUE[name]) == "proved"


@pytest.mark.parametrize("name", FALSE)
def test_false_claims_are_refuted(name):
    assert checked_verdict(*FALSE[name]) == "refuted"


def test_a_claim_may_need_an_assumption():
    graph, claim = binary(BOW, "X", "Y"), "P(Y(1)=1, Y(0)=0) = E[Y(1) - Y(0)]"
    assert checked_verdict(graph, claim) == "refuted"
    assert checked_verdict(graph, claim, assume=["Y[X=1] >= Y[X=0]"]) == "proved"
    assert "Y[X=1] >= Y[X=0]" in str(docalc.verify(graph, claim, assume="Y[X=1] >= Y[X=0]"))


def test_a_false_independence_has_its_open_path():
    result = docalc.verify(FRONT_DOOR, "Y _||_ X | Z")
    assert (result.verdict, result.to_dict()["open_path"]) == ("refuted", "X <-> Y")
    assert "The path X <-> Y is open." in str(result)


def test_a_claim_that_fails_only_for_a_third_value_says_so():
    claim = "P(Y | do(X)) = P(Y | X, Z=1) P(Z=1) + P(Y | X, Z=0) P(Z=0)"
    result = docalc.verify(BACK_DOOR, claim)
    assert (result.verdict, result.to_dict()["true_if_binary"]) == ("refuted", ["Z"])
    assert "Z [binary]" in str(result)
    assert "true_if_binary" not in docalc.verify(BACK_DOOR + "; X <-> Y", claim).to_dict()
    assert len(docalc.verify(binary(BACK_DOOR, "Z"), claim).proof[-1].steps) == 4


def test_a_proof_across_worlds_does_not_grow_with_the_nodes_that_it_leaves_out():
    chain = " -> ".join(f"V{i}" for i in range(99)) + "; V0 <-> V98"
    result = docalc.verify(chain, "P(V98[V0] | V0') = sum_{V50} P(V50 | V0) P(V98 | V0', V50)")
    assert result.verdict == "proved"
    assert len(result.proof[-1].steps) <= 10


@pytest.mark.parametrize(
    ("declared", "claim", "opposite", "undeclared"),
    [
        ("XY", "P(y_x, y'_{x'}) >= P(y_x) - P(y_{x'})", ["X", "Y"], None),
        ("X", "P(y_x) = P(y_x | x') P(x') + P(y | x) P(x)", ["X"], None),
        ("", "P(y) = P(y | x) P(x) + P(y | x') P(x')", ["X"], ["X"]),
        ("X", "P(y_x) = P(y | x')", None, None),
    ],
)
def test_a_prime_that_means_not_is_named_as_the_cause(declared, claim, opposite, undeclared):
    result = docalc.verify(binary(BOW, *declared), claim)
    fields = result.to_dict()
    assert result.verdict == "refuted"
    assert (fields.get("true_if_opposite"), fields.get("true_if_binary")) == (opposite, undeclared)
    assert ("X=0 for X'" in " ".join(str(result).split())) == bool(opposite)


@pytest.mark.parametrize(
    "zero",
    [
        "(P(Y=1 | do(X=1)) - P(Y=1 | do(X=0)))",
        "(1 - sum_{Z} P(Z))",
        "(P(Y=0) + P(Y=1) - 1)",
        "P(Y[X=1]=1, Y[X=0]=0)",
        "P(X=1 | Z=0)",
    ],
)
@pytest.mark.parametrize("claim", ["D / D = 0", "P(Y) / D = P(Y) / D", "P(Y) / D >= 0"])
def test_nothing_is_proved_of_a_ratio_that_has_no_value(zero, claim):
    graph = "X [binary]; Y [binary]; Z [binary]; Z -> X; Z -> Y"
    assume = ["X[Z=0] = 0"] if "Z=0" in zero else None
    with pytest.raises(docalc.InputError, match=r"claim: it divides by .* 0 in every model"):
        docalc.verify(graph, claim.replace("D", zero), assume=assume)


def test_one_number_has_one_spelling():
    with pytest.raises(docalc.InputError, match=r"A=1 and A=1\.0 are one number"):
        docalc.verify("A -> Y", "E[Y(A=1.0)] = E[Y(A=1)]")


def test_a_capital_in_a_world_may_be_the_natural_value():
    with pytest.raises(
        docalc.InputError, match=r"E\[Y\[A\]\] <= E\[Y\], but not if A.*leave A out"
    ):
        docalc.verify("A -> Y", "E[Y(A)] <= E[Y]")


@pytest.mark.parametrize(
    ("claim", "assume"),
    [
        ("E[Y[X=5, M[X']]] = sum_{M} E[Y | X, M] P(M | X')", None),
        ("P(Y | do(X)) = P(Y | X')", ["Y[X=5] >= Y[X=0]"]),
    ],
)
def test_a_node_with_another_value_is_not_tried_as_binary(claim, assume):
    found = docalc.verify("Y [binary]; X -> M -> Y; X -> Y", claim, assume=assume)
    assert found.verdict == "refuted" and "X" not in found.first_fault.causes.binary
