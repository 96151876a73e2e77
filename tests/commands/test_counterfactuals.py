"""Means, contrasts, policies and counterfactuals, against enumeration of a model's units."""

import itertools
import json

import pytest
from hypothesis import given, settings

import docalc
from docalc.identification.criteria.effect import effect_of
from docalc.identification.criteria.singleton import path_to_child
from docalc_rules.checker import ProofError, unavailable
from docalc_rules.expressions import ZERO
from docalc_search.worlds import graphs, restating, routes
from oracles import questions
from oracles.discrete import Admg, random_admg, seeds, spell
from oracles.units import Units

FRONT_DOOR = "X -> Z -> Y; X <-> Y"
BACK_DOOR = "X <- Z -> Y <- X"
BOW = "X -> Y; X <-> Y"
MEDIATION = "X -> M -> Y; X -> Y"
TREATED = "P(Y[X] | X')"
ATE = "E[Y[X=1]] - E[Y[X=0]]"
NATURAL = "E[Y[X=1, M[X=0]]]"


def sound(admg, query, data=None, binary=()):
    """Both calls agree, their estimands are true and over the data, and the log replays."""
    graph = "; ".join([str(admg), *(f"{name} [binary]" for name in binary)])
    derived, identified = (job(graph, query, data) for job in (docalc.derive, docalc.identify))
    assert derived.solution.verdict == identified.solution.verdict != "unknown"
    if derived.estimand is not None:
        model = Units(admg, declared=dict.fromkeys(binary, 2))
        for answer in (derived, identified):
            assert model.confirms(answer, 6), (graph, query, str(answer.estimand))
            sources = [*answer.problem.data, *(left for left, _ in answer.where)]
            assert not unavailable(answer.estimand, sources)
        assert str(derived) and str(identified)
    if derived.solution.verdict != "not derivable":
        assert docalc.check(derived.to_json()).verdict == "valid"
    return derived


def random_data(draw, names):
    """The joint distribution, at times with experiments or with a node unrecorded."""
    acted = [[], *(draw.sample(names[:-1], draw.randint(1, 2)) for _ in range(draw.randrange(3)))]
    seen = names[1:] if draw.random() < 0.1 else names
    return [spell([v for v in seen if v not in x] or names[-1:], x) for x in acted]


@pytest.mark.parametrize(
    "ask",
    [
        questions.random_counterfactual,
        questions.random_plan,
        questions.random_mean,
        questions.random_mediation,
        questions.random_contrast,
    ],
)
@settings(max_examples=50)
@given(seeds)
def test_estimands_are_true(ask, draw):
    admg = random_admg(draw, draw.randint(3, 4), 0.55, 0.2)
    binary = admg.names if draw.random() < 0.25 else ()
    try:
        sound(admg, ask(draw, admg.names), random_data(draw, admg.names), binary)
    except docalc.InputError as error:
        assert "cannot happen" in str(error)


def test_effects_on_the_treated_follow_theorem_9_on_every_small_graph():
    """Tian and Shpitser (2009). Up to the names of the nodes, which follow the causal order."""
    names, verdicts = list("ABCD"), set()
    pairs = list(itertools.combinations(names, 2))
    edge_sets = [c for k in range(7) for c in itertools.combinations(pairs, k)]
    for directed, bidirected in list(itertools.product(edge_sets, repeat=2))[::5]:
        for x in "AB":
            found = docalc.identify(str(Admg(names, directed, bidirected)), f"P(D[{x}] | {x}')")
            blocked = path_to_child(effect_of(found.problem.graph, found.problem.query))
            verdicts.add((found.solution.verdict, bool(blocked)))
    assert verdicts == {("identifiable", False), ("not identifiable", True)}


@settings(max_examples=60)
@given(seeds)
def test_a_spare_world_changes_no_verdict(draw):
    admg = random_admg(draw, 5, 0.5, 0.3)
    x, w, y = *draw.sample(admg.names[:-1], 2), admg.names[-1]
    graph = f"{admg}; A -> B"
    for event in (f"{w}[{x}]", f"{x}'"):
        plain = docalc.identify(graph, f"P({y}[{x}] | {event})")
        spare = docalc.identify(graph, f"P({y}[{x}] | {event}, B[A], B'[A'], A'')")
        assert spare.verdict == plain.verdict


@pytest.mark.parametrize(
    ("graph", "query", "estimand", "steps"),
    [
        (BACK_DOOR, "P(Y[X])", "sum_{Z} P(Y | X, Z) P(Z)", 3),
        (BACK_DOOR, "E[Y | do(X)]", "sum_{Z} E[Y | X, Z] P(Z)", 3),
        (BACK_DOOR, ATE, "sum_{Z} (E[Y | X=1, Z] - E[Y | X=0, Z]) P(Z)", 4),
        (BACK_DOOR, TREATED, "sum_{Z} P(Y | X, Z) P(Z | X')", 4),
        (FRONT_DOOR, TREATED, "sum_{Z} P(Y | X', Z) P(Z | X)", 7),
        (MEDIATION, NATURAL, "sum_{M} E[Y | M, X=1] P(M | X=0)", 7),
        (
            f"{MEDIATION}; C -> {{X M Y}}",
            "E[Y[X, M[X']]]",
            "sum_{C, M} E[Y | C, M, X] P(M | C, X') P(C)",
            8,
        ),
        ("X -> Y; X <-> Z <-> Y", TREATED, "P(Y | X)", 3),
        ("Y -> X", TREATED, "P(Y | X')", 1),
        (BOW, "P(Y[X] | X)", "P(Y | X)", 1),
        (BOW, "P(Y[X=1]=1, Y=0, X=1)", "0", 1),
        (BOW, "P(Y'[X], Y, X)", "[Y' = Y] P(X, Y)", 2),
        (BOW, "E[Y[X=1] | X=1, Y=3]", "3", 6),
        (BACK_DOOR, "P(Y | do(X = g(Z)))", "sum_{X, Z} [X = g(Z)] P(Y | X, Z) P(Z)", 4),
        ("X -> Y", "P(Y | do(X = f(X)))", "sum_{X, X'} [X = f(X')] P(Y | X) P(X')", 4),
        ("X -> Z -> Y; X <-> Z", "P(Y | do(X ~ P*(X)), Z)", "P(Y | Z)", 3),
        ("Y -> X; C", "P(Y | do(X = g(C)))", "P(Y)", 1),
    ],
)
def test_textbook_answers(graph, query, estimand, steps):
    found = docalc.derive(graph, query)
    assert (str(found.estimand), found.steps) == (estimand, steps)
    assert docalc.check(found.to_json(), smt=True).verdict == "valid"
    assert docalc.verify(graph, f"{found.problem.query} = {estimand}").verdict == "proved"
    for page in (str(found), found.to_latex(), found.to_markdown()):
        assert docalc.verify(graph, page).verdict == "proved"


def rules_of(answer):
    return [step.rule for lemma in answer.proof for step in lemma.steps]


def test_a_proof_speaks_the_language_of_its_query():
    assert rules_of(docalc.derive(BACK_DOOR, "E[Y[X]]")) == [
        "total probability",
        "independence",
        "consistency",
    ]
    means = docalc.derive(BACK_DOOR, "E[Y | do(X)]")
    assert sorted(rules_of(means)) == ["rule 2", "rule 3", "total probability"]
    assert all("E[Y" in str(line) for line in means.proof[-1].lines())


def test_a_contrast_proves_its_common_term_once():
    lemma, theorem = docalc.derive(FRONT_DOOR, "P(Y | do(X=1)) / P(Y | do(X=0))").proof
    assert str(lemma.left) == "P(Y | do(X))"
    assert [step.rule for step in theorem.steps] == ["substitute", "substitute"]


def test_each_term_of_a_contrast_may_need_its_own_data():
    data = ["P(Y | do(X=1))", "P(Y, Z | X=0)", "P(Z)"]
    found = docalc.derive(BACK_DOOR, ATE, data)
    assert str(found.estimand) == "E[Y | do(X=1)] - sum_{Z} E[Y | X=0, Z] P(Z)"


@pytest.mark.parametrize(
    ("graph", "query", "data"),
    [
        ("X <-> Y; W -> Y; W <-> Y", "E[Y | do(X=1, W)] - E[Y | do(X=0, W)]", None),
        ("X -> M -> Y; M <-> Y; X <-> M", f"{NATURAL} - E[Y[X=0]]", None),
        ("X; Y", ATE, ["P(X)"]),
    ],
)
def test_a_contrast_is_zero_though_its_parts_are_not_identifiable(graph, query, data):
    assert docalc.derive(graph, query, data).estimand == ZERO


def test_a_mean_given_an_effect_of_its_variable():
    graph = Admg(list("XYW"), [("X", "Y"), ("Y", "W"), ("X", "W")], [])
    by_values = sound(graph, "E[Y | do(X), W]", ["P(W | X, Y)", "P(X, Y)"])
    assert "mean" in rules_of(by_values) and not by_values.where
    by_entry = sound(graph, "E[Y | do(X), W]", ["P(W | X, Y)", "P(Y | X)"])
    assert [str(left) for left, _ in by_entry.where] == ["P(Y | do(X), W)"]


@pytest.mark.parametrize("query", ["E[Y[X=0] | X=1]", TREATED, "P(Y[X=0], W)"])
def test_a_binary_treatment_gives_the_treated_by_subtraction(query):
    admg = Admg(list("XWY"), [("X", "Y"), ("X", "W")], [("X", "Y")])
    data = ["P(W, X, Y)", "P(Y | do(X))"]
    assert "complement" in rules_of(sound(admg, query, data, binary=["X"]))
    assert docalc.derive(str(admg), query, data).verdict == "not identifiable"


@pytest.mark.parametrize(
    ("graph", "query", "data", "verdict"),
    [
        (BOW, TREATED, ["P(X, Y)", "P(Y | do(X))"], "not identifiable"),
        (BOW, ATE, None, "not identifiable"),
        (BOW, "E[Y | do(X)]", None, "not identifiable"),
        ("X -> Y", "P(Y[X], Y'[X'])", None, "not identifiable"),
        (BOW, "P(Y[X] | Y[X'])", None, "not identifiable"),
        ("X -> Y", "P(Y[X=0]=0 | X=1, Y=1)", None, "not identifiable"),
        ("X -> Z -> Y; X <-> Y <-> Z", TREATED, None, "not identifiable"),
        ("X -> Z -> Y; X <-> Y <-> Z", "P(Y[Z] | X)", ["P(X, Y | do(Z))"], "identifiable"),
        (FRONT_DOOR, TREATED, ["P(Z | do(X))", "P(X, Y | do(Z))"], "identifiable"),
        (BACK_DOOR, TREATED, ["P(Y, Z | X)"], "identifiable"),
        (FRONT_DOOR + "; Z <-> Y; X -> A", "P(Y | do(X = f(X)))", None, "not identifiable"),
        # The effect of a fixed X is identifiable here, but not that of one that responds to C.
        ("X -> Y; X <-> C <-> Y", "P(Y | do(X ~ P*(X)))", None, "identifiable"),
        ("X -> Y; X <-> C <-> Y", "P(Y | do(X = g(C)))", None, "not identifiable"),
    ],
)
def test_verdicts(graph, query, data, verdict):
    found = docalc.derive(graph, query, data)
    assert found.verdict == json.loads(found.to_json())["verdict"] == verdict
    assert str(found).startswith(verdict.capitalize())
    assert docalc.check(found.to_json()).verdict == "valid"


@pytest.mark.parametrize(
    ("graph", "query"),
    [
        (BOW, "P(X | Y[X])"),
        ("X -> M -> Y; X -> Y; X -> W; M -> W", "P(X | Y[X], W)"),
        ("X -> M -> Y; X -> Y", "P(M[X] | Y[X'], X[M])"),
        ("X -> M -> Y; M <-> Y", "P(M=1 | Y[M=1], X)"),
        (f"{BOW}; A -> B", "P(Y | do(X, A ~ q(A)), B)"),
    ],
)
def test_the_theorem_settles_a_conditional_without_two_models(graph, query):
    found = docalc.derive(graph, query)
    assert found.solution.verdict == "not identifiable" and found.models
    assert docalc.check(found.to_json()).verdict == "valid"


@pytest.mark.parametrize(
    ("query", "estimand"),
    [
        ("P(M[X=0]=1 | M[X=0], M'[X])", "[M = 1]"),
        ("P(X=1, M[X']=0 | M[X]=1, M'[X'])", "P(X=1) [M' = 0]"),
        ("P(M[X=0] | M[X=1]=1, M, X, X=0)", "[X = 0]"),
        ("P(Y[M=1], M[X] | M[X]=0, M'[X'])", "[M = 0] P(Y | M=1)"),
    ],
)
def test_events_clash_under_a_condition_that_only_the_query_makes_possible(query, estimand):
    assert str(sound(Admg(list("XMY"), [("X", "M"), ("M", "Y")], []), query).estimand) == estimand


def test_a_cause_that_one_factor_alone_needs_is_not_summed_over():
    data = ["P(X, Y)", "P(Y | do(X))", "P(C | do(Y))"]
    found = sound(Admg(list("CXY"), [("C", "Y"), ("X", "Y")], []), "P(Y[X], X')", data)
    assert "sum" not in str(found.estimand)


@pytest.mark.parametrize(
    "chance", ["P(Y={y} | X={x})", "P(Y={y} | do(X={x}))", "P(Y[X={x}]={y})", "P(X={x}, Y={y})"]
)
def test_case_control_data_give_the_odds_ratio_but_not_the_odds(chance):
    def odds(x):
        return f"({chance.format(x=x, y=1)} / {chance.format(x=x, y=0)})"

    edges, data = [("X", "Y"), ("Y", "S")], ["P(X, Y | S=1)"]
    admg, ratio = Admg(list("XYS"), edges, []), f"{odds(1)} / {odds(0)}"
    assert sound(admg, ratio, data).verdict == "identifiable"
    for graph, query in [(admg, odds(1)), (f"{admg}; X -> S", ratio)]:
        assert docalc.derive(str(graph), query, data).estimand is None


def test_a_mean_that_the_data_do_not_give_does_not_cancel():
    assert docalc.derive("X; Y", "E[Y[X=1]] / E[Y[X=0]]", "P(X)").verdict == "not derivable"


def test_the_odds_of_a_binary_outcome_in_a_stratum():
    edges = [("Z", "X"), ("Z", "Y"), ("Z", "S"), ("X", "Y"), ("Y", "S")]
    odds = "(P(Y=1 | do(X={0}), Z) / (1 - P(Y=1 | do(X={0}), Z)))".format
    found = sound(Admg(list("ZXYS"), edges, []), f"{odds(1)} / {odds(0)}", "P(X, Y, Z | S=1)", "Y")
    assert found.verdict == "identifiable"


@pytest.mark.parametrize(
    ("graph", "query", "words"),
    [
        (f"{MEDIATION}; X -> L -> {{M Y}}", NATURAL, "L is a recanting witness"),
        (f"{MEDIATION}; M <-> Y", NATURAL, "M <-> Y: they form a recanting district"),
        (f"{MEDIATION}; M <-> Y", f"{NATURAL} - E[Y[X=0]]", "Its term E[Y[X=1, M[X=0]]] needs"),
        ("X -> Y", "P(Y[X=1]=1, Y[X=0]=0)", "two potential outcomes of Y"),
        ("W -> Z -> X -> Y; X <-> W <-> Y", TREATED, "X <-> W <-> Y"),
        (f"{MEDIATION}; X <-> M", NATURAL, "needs the effect P(M | do(X=0))"),
        (f"Z -> {BOW}", ATE, "Z is an instrument"),
    ],
)
def test_a_no_names_its_cause(graph, query, words):
    assert words in " ".join(str(docalc.derive(graph, query)).split())


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("P(Y | do(X = g(Z)))", "not known in time.*X -> Z -> X. Use only"),
        ("P(Y | do(X = g(A), A = h(Z)))", "the cycle A -> X -> Z -> A"),
        ("P(Y[A] | Z[X=1]=0, Z=1, X=1)", "cannot happen"),
    ],
)
def test_bad_queries(query, message):
    with pytest.raises(docalc.InputError, match=message):
        docalc.derive(FRONT_DOOR + "; A", query)


def test_another_action_may_cut_the_path_to_an_input():
    found = docalc.derive("X -> M -> C -> Y <- X", "P(Y | do(X = g(C), M))")
    assert found.verdict == "identifiable"


@pytest.mark.parametrize("query", [TREATED, "P(Y | do(X = f(X)))", "P(Y[X], X')"])
def test_altered_logs_are_rejected(query):
    log = json.loads(docalc.derive(FRONT_DOOR, query).to_json())
    assert "rests_on" not in log["notes"]
    altered = [
        {"graph": log["graph"] + "; X -> Y"},
        {"graph": log["graph"] + "; Z <-> Y"},
        {"data": ["P(X, Z)"]},
        {"query": log["query"].replace("Y", "Z")},
        {"estimand": log["estimand"].replace("Z | X", "Z | X'")},
        {"where": ["P(Y) = P(Z)"]},
        {"verdict": "not identifiable"},
        *({"steps": log["steps"][:k] + log["steps"][k + 1 :]} for k in range(len(log["steps"]))),
    ]
    for change in altered:
        assert docalc.check(json.dumps(log | change)).verdict == "invalid", change


@pytest.mark.parametrize(
    ("owner", "name", "fault", "graph", "query"),
    [
        (
            graphs.CounterfactualGraph,
            "conflict",
            lambda self, part: None,
            BOW,
            "P(Y[X], Y'[X'])",
        ),
        (routes, "minimal_separator", lambda *_: 0, BOW, TREATED),
        (routes, "dependence", lambda *_: None, FRONT_DOOR + "; D -> Z", "P(Y[X] | Z[D], D)"),
        (restating, "_is_linear", lambda *_: True, "Y -> W", "E[Y | W]"),
    ],
)
def test_a_fault_in_the_solver_gives_no_false_answer(monkeypatch, owner, name, fault, graph, query):
    data = ["P(W | Y)", "P(Y)"] if graph == "Y -> W" else None
    honest = docalc.derive(graph, query, data)
    monkeypatch.setattr(owner, name, fault)
    try:
        found = docalc.derive(graph, query, data)
    except ProofError:
        return
    assert found.estimand in (None, honest.estimand)


def test_a_long_chain_has_a_short_proof():
    chain = " -> ".join(["X", *(f"M{i}" for i in range(1500)), "Y"])
    assert docalc.derive(f"{chain}; X <-> Y", TREATED).steps <= 10
    assert docalc.derive(f"{chain}; X <-> Y", "P(Y[X], X')").terms <= 4


def test_trace_and_explain_cover_the_effects_that_a_query_needs():
    assert "Goals expanded" in str(docalc.derive(FRONT_DOOR, "P(Y | do(X ~ P*(X)))", trace=True))
    assert str(docalc.identify(FRONT_DOOR, TREATED, explain=True)).count("ID at work") == 2


@pytest.mark.parametrize(("marked", "words"), [("Z", "is a valid"), ("M", "is no valid")])
def test_derive_says_whether_the_adjusted_nodes_would_do(marked, words):
    graph = f"{marked} [adjusted]; Z -> X -> M -> Y; Z -> Y"
    assert words in str(docalc.derive(graph, "P(Y | do(X))"))


def test_networks():
    twin = docalc.twin_network("C -> X -> Y", "X").graph
    assert sorted(twin.directed()) == [("C", "X"), ("X", "Y"), ("do(X)", "Y[X]")]
    assert [set(edge) for edge in twin.bidirected()] == [{"Y", "Y[X]"}]
    graph, query = "X -> W -> Y <- Z <- D; X <-> Y", "P(Y[X] | X', Z[D], D)"
    merged = docalc.counterfactual_graph(graph, query).graph
    assert sorted(merged.names) == ["D", "W[X]", "X", "Y[X]", "Z", "do(X)"]


@pytest.mark.parametrize("call", [docalc.derive, docalc.identify])
@pytest.mark.parametrize(
    "query",
    [
        "(E[Y[Z=1]] - E[Y[Z=0]]) / (E[X[Z=1]] - E[X[Z=0]])",
        "E[Y[X=1]] / (E[X[Z=1]] - E[X[Z=0]])",
        "E[Y | do(X)] / 0",
    ],
)
def test_a_divisor_that_is_always_zero_is_refused(call, query):
    with pytest.raises(docalc.InputError, match=r"is 0 in every model|divides by 0"):
        call("Z; X -> Y", query)


@pytest.mark.parametrize("assume", [None, "X[Z=0] = 0"])
def test_a_no_for_want_of_declared_values_names_the_mark(assume):
    graph, query = "Z -> X -> Y; X <-> Y", "E[Y[X=0] | X=1]"
    data = ["P(X, Y, Z)"] + ([] if assume else ["P(Y | do(X))"])
    answer = docalc.derive(graph, query, data, assume=assume)
    assert "add X [binary]" in " ".join(str(answer).split())
    assert docalc.derive(f"{graph}; X [binary]", query, data, assume=assume).estimand


def test_binary_is_advised_only_where_it_could_help():
    assert "[binary]" in str(docalc.derive("X -> Y; X <-> Y", "P(Y[X] | X')"))
    assert "[binary]" not in str(docalc.derive("X -> Y", "P(Y[X], Y'[X'])"))
