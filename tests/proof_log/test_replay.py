"""The checkers of derivations, claims and hedges, on logs that are written by hand."""

import itertools
import json
import re
from pathlib import Path
from random import Random

import networkx as nx
import pytest

import docalc
from docalc import limits
from docalc.proof_log.log import Fields, Log
from docalc.proof_log.replay import replay
from docalc.proof_log.setting import hedges_cover
from docalc.proof_log.writing import estimand_fields, header, proof_fields
from oracles.discrete import random_admg, random_roles
from oracles.logs import checked, fault, log_of, step

EFFECT, TOTAL = "P(Y | do(X))", "sum_{Z} P(Y | do(X), Z) P(Z | do(X))"
BACK_DOOR = "Z -> X; Z -> Y; X -> Y"


def derivation(**changes):
    """The back-door formula, with one lemma that is substituted and one that is a where entry."""
    log = log_of(
        "identifiable",
        BACK_DOOR,
        ["P(X, Y, Z)"],
        query=EFFECT,
        estimand="sum_{Z} P(Y | do(X), Z) P(Z)",
        where=["P(Y | do(X), Z) = P(Y | X, Z)"],
        steps=[
            step("total probability", EFFECT, TOTAL),
            step("substitute", "P(Z | do(X))", "P(Z)"),
            step("rule 3", "P(Z | do(X))", "P(Z)", lemma=2),
            step("rule 2", "P(Y | do(X), Z)", "P(Y | X, Z)", lemma=1),
        ],
        lemmas=[
            {"left": "P(Y | do(X), Z)", "right": "P(Y | X, Z)", "where": True},
            {"left": "P(Z | do(X))", "right": "P(Z)"},
        ],
    )
    return log | changes


def test_a_derivation_shows_what_it_establishes():
    result = checked(derivation())
    assert result.to_dict()["established"] == [
        f"{EFFECT} = sum_{{Z}} P(Y | do(X), Z) P(Z)",
        "P(Y | do(X), Z) = P(Y | X, Z)",
    ]
    assert "\nwhere\n" in str(result)
    assert docalc.check("\ufeff" + json.dumps(derivation(assume=None))).verdict == "valid"


def test_what_is_read_is_written_again_as_it_was():
    twice, once = "P(Y) P(Y)", "P(Y) sum_{X} P(X, Y)"
    steps = [step("marginalisation", "P(Y)", "sum_{X} P(X, Y)", at=1)]
    proved = log_of("proved", "X -> Y", ["P(X)"], claim=f"{twice} = {once}", steps=steps)
    plain = log_of("identifiable", "X -> Y", ["P(Y)"], query="P(Y)", estimand="P(Y)", steps=[])
    rich = derivation(assume=["Y[X=1] >= Y[X=0]"])
    rich["lemmas"][1]["where"] = False
    for logged in (proved, plain, rich):
        log = Log(Fields(json.dumps(logged)))
        (confirmed,) = replay(log)
        question = log.diagram, log.data, log.premises.assumptions, log.query, log.claim
        written = header(log.verdict, *question) | proof_fields(confirmed.proof)
        if log.query:
            entries = [(lemma.left, lemma.right) for lemma in confirmed.proof if lemma.where]
            written |= estimand_fields(confirmed.proof[-1].right, entries)
        assert written == logged


def test_a_log_of_version_1_about_a_copy_is_replayed():
    saved = Path(__file__).parents[1] / "logs" / "v1-treated.json"
    assert docalc.check(saved.read_text(encoding="utf-8")).verdict == "valid"


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"steps": derivation()["steps"][1:]}, "does not occur"),
        ({"steps": derivation()["steps"][:3]}, "end in"),
        ({"steps": [step("rule 4", EFFECT, TOTAL)], "lemmas": []}, "no rule 'rule 4'"),
        ({"steps": [step("total probability", EFFECT, TOTAL, at=1)], "lemmas": []}, "not occur"),
        ({"steps": [step("rule 1", EFFECT, TOTAL, lemma=3)]}, "step 1: there is no lemma 3"),
        ({"steps": [step("rule 1", EFFECT, TOTAL, lemma=-1)]}, "no lemma -1"),
        ({"steps": [step("rule 1", EFFECT, "P(Q)")]}, "step 1: the graph has no variable 'Q'"),
        ({"graph": BACK_DOOR + "; X <-> Y"}, "is open"),
        ({"graph": BACK_DOOR + "; U [latent]; U -> X; U -> Y"}, "is open"),
        ({"data": ["P(X, Z)"]}, "the data do not give"),
        ({"data": []}, "the data do not give"),
        ({"estimand": "P(Y | X)"}, "end in"),
        ({"estimand": r"\sum_z P(y \mid do(x), z) P(z)"}, "not plain notation"),
        ({"query": "P(Y | do(Z))"}, "does not occur"),
        ({"query": None, "claim": "P(Y) = P(Y)"}, "needs a query"),
        ({"where": ["P(Y | do(X), Z) = P(Y)"]}, "`where` entries"),
        ({"where": []}, "`where` entries"),
        ({"verdict": "not identifiable"}, "no hedges"),
        ({"verdict": "proved"}, "claims none"),
        ({"verdict": "unknown"}, "nothing that can be checked"),
        ({"steps": None}, "no steps"),
    ],
)
def test_an_altered_derivation_is_invalid(changes, reason):
    assert reason in fault(derivation(**changes))


@pytest.mark.parametrize(
    ("log", "cause"),
    [
        ([1], "Expected `object`"),
        (derivation(format="other"), "the format is not"),
        (derivation(version=3), "up to 2, not 3"),
        (derivation(graph=None), "`graph` is missing"),
        (derivation(graph="example:back-door"), "in `graph`: this is not plain"),
        (derivation(steps=[{"rule": 1}]), "$[0].rule"),
        (derivation(query=None), "either a query or a claim"),
        (derivation(claim="P(Y) = P(Y)"), "either a query or a claim"),
        (derivation(query="P(Y | do(Y))"), "in `query`"),
        (derivation(data=["P(Y[X])"]), "not a distribution"),
        (derivation(data=["P(Y) P(X)"]), "not a distribution"),
        (derivation(data=["P(X'=1)"]), "in `data`"),
        *((derivation(assume=[text]), "in `assume`") for text in ("X=1 = Y", "X' = 0", "X = Y'")),
        *((derivation(assume=[text]), "in `assume`") for text in ("X = Y=1", "X = X[Z]=1")),
        (derivation(graph="X [binary]; " + BACK_DOOR, assume=["X[Z=0] = 2"]), "declared values"),
        *(
            (derivation(query=None, claim=text), "in `claim`")
            for text in (
                "P(X'=1) = 1",
                "1 = P(X'=1)",
                "X _||_ Y | Z'=1",
                "X'=1 _||_ Y",
                "X _||_ Y'=1",
            )
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_log_is_bad_input(log, cause):
    with pytest.raises(docalc.InputError, match=re.escape(cause)):
        checked(log)


def test_limits(monkeypatch):
    text = json.dumps(derivation())
    for limit, most in (("PROOF_STEPS", 4), ("LOG_BYTES", len(text))):
        with monkeypatch.context() as patch:
            patch.setattr(limits, limit, most)
            assert docalc.check(text).verdict == "valid"
            patch.setattr(limits, limit, most - 1)
            with pytest.raises(docalc.InputError, match="more than"):
                docalc.check(text)
    for other in ("", text.encode(), "[" * 100_000):
        with pytest.raises(docalc.InputError, match="proof log"):
            docalc.check(other)


@pytest.mark.parametrize("estimand", ["sum_{Z} P(Y | do(X), Z) P(Z)", "P(Y)"])
def test_every_premise_is_shown_whatever_the_verdict(estimand):
    others = "; ".join(f"N{i} -> N{i + 1}" for i in range(120))
    graph, data = f"Z [latent]; {BACK_DOOR}; {others}", ["P(X, Y, Z)", "P(N1 | do(N0))"]
    assume = ["N1[N0=1] >= N1[N0=0]", "N2[N1=0] = 0"]
    result = checked(derivation(graph=graph, data=data, assume=assume, estimand=estimand))
    fields, text = json.loads(result.to_json()), " ".join(str(result).split())
    assert result.verdict == ("invalid" if estimand == "P(Y)" else "valid")
    assert (fields["data"], fields["assume"], fields["query"]) == (data, assume, EFFECT)
    assert sorted(fields["graph"].split("; ")) == sorted(graph.split("; "))
    assert all(premise in text for premise in (*graph.split("; "), *data, *assume))


def claim(text, graph=BACK_DOOR, steps=()):
    return log_of("proved", graph, [], claim=text, steps=list(steps))


def test_steps_prove_an_equation_and_no_strict_inequality():
    steps = [step("total probability", EFFECT, TOTAL)]
    assert not fault(claim(f"{EFFECT} = {TOTAL}", steps=steps))
    assert not fault(claim(f"{EFFECT} <= {TOTAL}", steps=steps))
    assert "claims none" in fault(claim(f"{EFFECT} < {TOTAL}", steps=steps))
    assert "end in" in fault(claim(f"{EFFECT} = P(Y | X)", steps=steps))


def test_independences_in_cut_graphs_agree_with_networkx():
    for seed in range(60):
        draw = Random(seed)
        admg = random_admg(draw, 5, 0.4, 0.15)
        y, z = random_roles(draw, admg.names[:4])[0], admg.names[4]
        given = [v for v in admg.names[:4] if v not in y and draw.random() < 0.5]
        into, out_of = draw.sample(admg.names, 2)
        dag = admg.dag()
        dag.remove_edges_from([*dag.in_edges(into), *dag.out_edges(out_of)])
        text = f"{', '.join(y)} _||_ {z}{' | ' if given else ''}{', '.join(given)}"
        log = claim(f"{text} in G cut into {into} and out of {out_of}", str(admg))
        assert (not fault(log)) == nx.is_d_separator(dag, {*y}, {z}, {*given})


LABELLED = 'A -> X; U -> X [absent="A=0"]'


@pytest.mark.parametrize(
    ("text", "graph", "reason"),
    [
        ("Y[X] _||_ X' | Z", BACK_DOOR, ""),
        ("Y[X] _||_ X' | Z in G", BACK_DOOR, ""),
        ("Y[X] _||_ X'", BACK_DOOR, "is open"),
        ("Y[X] _||_ X' | Z in G cut into X", BACK_DOOR, "each node once"),
        ("Y _||_ X | Z[X] in G cut out of X", BACK_DOOR, "each node once"),
        ("Y _||_ Y", BACK_DOOR, "is open"),
        ("Y _||_ X | X in G cut out of X", BACK_DOOR, "each node once"),
        ("X _||_ U | A=0", LABELLED, ""),
        ("X _||_ U | A=1", LABELLED, "is open"),
        ("X _||_ U | A", LABELLED, "is open"),
        ("X _||_ A=0, U", LABELLED, "is open"),
        ("X _||_ U | A=0 in G cut out of A", LABELLED, "is open"),
    ],
)
def test_independences_across_worlds_and_in_contexts(text, graph, reason):
    found = fault(claim(text, graph))
    assert reason in found and bool(found) == bool(reason)


def refusal(graph, *hedges, query=EFFECT, data=None, **more):
    nodes = docalc.read_graph(graph).observed
    listed = [{"inner": list(inner), "outer": list(outer)} for inner, outer in hedges]
    data = data or [f"P({', '.join(nodes)})"]
    return log_of("not identifiable", graph, data, query=query, hedges=listed, **more)


BOW, LONG = "X -> Y; X <-> Y", "Z -> X; X -> Y; Y -> C; X <-> Y; Y <-> C"
TWO = "A -> Y; B -> Y; A <-> Y; B <-> Y"
EACH = {"query": "P(Y | do(A, B))", "data": ["P(A, Y | do(B))", "P(B, Y | do(A))"]}


@pytest.mark.parametrize(
    "log",
    [
        refusal(BOW, ("Y", "XY")),
        refusal(BOW, ("Y", "XY"), query="E[Y | do(X=1)]"),
        refusal("U [latent]; U -> X; U -> Y; X -> Y", ("Y", "XY")),
        refusal(BOW + "; C", ("Y", "XY"), data=["P(X, Y)", "P(C | do(X))"]),
        refusal("X -> Y; U -> X; U -> Y; C", ("Y", "XY"), data=["P(X, Y)", "P(C | U)"]),
        refusal(TWO, ("Y", "AY"), ("Y", "BY"), **EACH),
        refusal("X -> Y; C -> Y", query="P(Y | do(X))", data=["P(X, Y | do(C))"]),
        refusal("X -> Y", data=["P(X | do(Y))"]),
        refusal("X -> C; X <-> C; Y -> C", ("C", "XC"), query="P(Y | do(X), C)"),
        refusal('A -> Y; B -> Y [absent="A=0"]; ' + BOW, ("Y", "XY")),
    ],
)
def test_true_hedges(log):
    assert not fault(log)
    assert "is not identifiable" in str(checked(log))


@pytest.mark.parametrize(
    ("log", "reason"),
    [
        (refusal(LONG, ("Q", "XY")), "no variable 'Q'"),
        (refusal(LONG, ("Y", "X")), "not among"),
        (refusal(LONG, ("", "XY")), "not joined"),
        (refusal(LONG, ("Y", "XYZ")), "not joined"),
        (refusal(LONG, ("Y", "XYC")), "not all of its nodes lead"),
        (refusal(LONG, ("Y", "Y")), "no action"),
        (refusal(LONG, ("YC", "XYC")), "no path"),
        (refusal(LONG, ("XY", "XY")), "no path"),
        (refusal(LONG), "every data term"),
        (refusal(TWO, ("Y", "AY"), **EACH), "every data term"),
        # One c-component is hedged in the first term, and another is acted on in the second.
        (refusal(BOW + "; C -> Y", ("Y", "XY"), data=["P(C, X, Y)", "P(Y | do(C, X))"]), "every"),
        (
            refusal(
                BOW + "; Y -> C",
                ("Y", "XY"),
                query="P(C | do(X))",
                data=["P(X, Y, C)", "P(Y | do(X, C))"],
            ),
            "every",
        ),
        (refusal(BOW, ("Y", "XY"), data=["P(Y | do(X))"]), "every data term"),
        (refusal("U -> X; U -> Y; X -> Y", ("Y", "XY"), data=["P(X, Y | U)"]), "not joined"),
        (refusal("X -> C; X <-> C; C -> Y", ("C", "XC"), query="P(Y | do(X), C)"), "no path"),
        (
            refusal('A -> X; U -> X [absent="A=0"]; U -> Y; X -> Y; U [latent]', ("Y", "XY")),
            "not joined",
        ),
        (refusal(BOW, ("Y", "XY"), assume=["Y[X=1] = Y[X=0]"]), "without assumptions"),
        (refusal(BOW, ("Y", "XY"), query=f"{EFFECT} - {EFFECT}"), "single effect"),
        (refusal(BOW, ("Y", "XY"), query="P(Y[X] | X)"), "single effect"),
        (refusal(BOW, ("Y", "XY"), counterexample={"models": [[], []]}), "The log is rejected"),
    ],
)
def test_false_hedges(log, reason):
    assert reason in fault(log)


def test_no_hedges_pass_for_an_identifiable_effect():
    graph = "X -> Z; Z -> Y; X <-> Y; Z <-> W; W -> Y"
    sets = [c for size in range(1, 5) for c in itertools.combinations("XYZW", size)]
    for inner, outer in itertools.product(sets, sets):
        assert fault(refusal(graph, (inner, outer)))


@pytest.mark.parametrize(("other", "covered"), [("P(C)", True), ("P(C | U)", False)])
def test_hedges_take_a_node_for_latent_if_only_a_useless_term_names_it(other, covered):
    log = Log(Fields(json.dumps(refusal("U -> X; U -> Y; X -> Y; C", data=["P(X, Y)", other]))))
    assert hedges_cover(log.premises.graph, log.query, log.data) == covered


def test_json_without_a_format_is_told_how_to_get_a_log():
    with pytest.raises(docalc.InputError, match="--withhold"):
        docalc.check('{"verdict": "proved"}')
