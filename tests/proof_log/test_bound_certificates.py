"""Each forgery of a bound's certificate is rejected, for its own reason."""

import json
from fractions import Fraction

import pandas as pd
import pytest

import docalc
from docalc import limits
from docalc.language.plain import PlainReader
from docalc.proof_log.bounds.certificates import is_sharp
from docalc.proof_log.bounds.intervals import End
from docalc.proof_log.bounds.tables import at_values
from docalc_rules.symbols import Symbol

GRAPH = "Z [binary]; X [binary]; Y [binary]; Z -> X; X -> Y; X <-> Y"
BOW = "X [binary]; Y [binary]; X -> Y; X <-> Y"
COVARIATE = f"W [binary]; W -> X; W -> Y; {BOW}"
EFFECT = "E[Y[X=1]] - E[Y[X=0]]"
NO_DEFIERS = "X[Z=1] >= X[Z=0]"


def frame(counts):
    cells = [(z, x, y) for z in (0, 1) for x in (0, 1) for y in (0, 1)]
    return pd.DataFrame(cells, columns=list("ZXY")).assign(count=counts)


TRIAL = frame([40, 30, 10, 20, 10, 15, 25, 50])
LOGS = {
    "numbers": lambda: docalc.bound(GRAPH, EFFECT, table=TRIAL),
    "assumed": lambda: docalc.bound(GRAPH, EFFECT, table=TRIAL, assume=NO_DEFIERS),
    "proxy": lambda: docalc.bound(f"{GRAPH}; Z <-> X", EFFECT, table=TRIAL),
    "broken": lambda: docalc.bound(GRAPH, EFFECT, table=frame([9, 0, 1, 0, 0, 9, 0, 1])),
    "formulas": lambda: docalc.bound(GRAPH, EFFECT),
    "local": lambda: docalc.bound(GRAPH, "E[Y[X=1] | X[Z=1]=1, X[Z=0]=0]", assume=NO_DEFIERS),
    "inequality": lambda: docalc.verify("Z -> X -> Y; X <-> Y", "P(X, Y | Z) <= P(Y | do(X))"),
    "means": lambda: docalc.verify("X -> Y", "E[Y[X=1]] >= E[Y[X=0]]", assume="Y[X=1] >= Y[X=0]"),
}
ROW = "P(X=0, Y=0 | do(Z=0))"
DEFIER = ["X[Z=0]=1", "X[Z=1]=0", "Y[X=0]=0", "Y[X=1]=0"]


@pytest.mark.parametrize(
    ("name", "path", "value", "reason"),
    [
        ("numbers", "interval/0", "0", "do not prove"),
        ("numbers", "interval/1", "1", "does not attain"),
        ("numbers", "interval/1", "1e9", "no fraction"),
        ("numbers", "lower", ["1"], "no formulas"),
        ("numbers", "certificate/ends/0/multipliers", {}, "do not prove"),
        ("numbers", "certificate/ends/0/multipliers", {"P(Y)": "1"}, "no row"),
        ("numbers", "certificate/ends/1/model/0/0/share", "2", "no distribution"),
        ("numbers", "certificate/ends/1/model", [], "each of 1 blocks"),
        ("numbers", "certificate/unknown", ["Y"], "latent cause"),
        ("numbers", "certificate/kept", ["X", "Y", "W"], "graph lacks"),
        ("numbers", "certificate/kept", ["X", "Y"], "must keep Z"),
        ("numbers", "certificate/strata", ["Y"], "cycle"),
        ("numbers", "certificate/proxies", ["Z"], "no proxy"),
        ("numbers", "certificate/constraints", ["1"], "cannot be a constraint"),
        ("numbers", "tables/0/rows/0", "0,0,0,41", "does not give"),
        ("numbers", "tables/0/rows/0", "0,0,2,40", "faulty"),
        ("numbers", "tables/0/rows/0", "0,0,0,-40", "faulty"),
        ("numbers", "tables/0/rows/0", "1,1,1,40", "repeated"),
        ("numbers", "tables/0/columns", ["X", "Y", "Y"], "needs a column"),
        ("numbers", "tables/0/rows/0", "0,0,40", "faulty"),
        ("numbers", "tables/0/rows/0", ",0,0,40", "faulty"),
        ("numbers", "tables", [], "one table"),
        ("numbers", "graph", GRAPH.removeprefix("Z [binary]; "), "needs a column"),
        ("numbers", "interval", ["0"], "two ends"),
        ("numbers", "upper", ["1"], "no formulas"),
        ("numbers", "certificate/constraints", ["P(X=7)"], "constraint: "),
        ("formulas", "interval", ["0", "1"], "nothing else"),
        ("numbers", "graph", f"{GRAPH}; Z <-> Y", "rule 2"),
        ("numbers", "graph", "Z [binary]; X [binary]; Y [binary]; Z -> X; X -> Y", "sharp"),
        ("numbers", "verdict", "contradicted", "break"),
        ("assumed", "certificate/ends/0/model/0/0/responses", DEFIER, "no allowed unit"),
        ("proxy", "sharp", True, "sharp"),
        ("proxy", "query", "E[Y[Z=1]]", "no proxy"),
        ("broken", "inequality", "P(X=0, Y=0 | Z=0) <= 0", "break"),
        ("broken", "tables/0/rows/0", "0,0,0,0", "break"),
        ("formulas", "lower/0", "P(Y=1 | X=1)", "multipliers prove"),
        ("formulas", "upper", ["1"], "needs its multipliers"),
        ("formulas", "certificate/formulas/0/0/0", {ROW: "5"}, "multipliers prove"),
        ("formulas", "certificate/formulas/0/0", [], "sets of multipliers"),
        ("formulas", "certificate/formulas", [], "two ends"),
        ("formulas", "verdict", "contradicted", "nothing else"),
        ("formulas", "data", ["P(X, Y)"], "not identified"),
        ("local", "assume", [], "divisor"),
        ("inequality", "claim", "P(X, Y | Z) >= P(Y | do(X))", "breaks"),
        ("inequality", "claim", "P(X, Y | Z) = P(Y | do(X))", "claims none"),
        ("inequality", "claim", "P(Y | do(X)) <= P(Y | do(X')) + [X = X']", "breaks"),
        ("inequality", "claim", "1 <= P(Y=0) + P(Y=1)", "breaks"),
        ("inequality", "claim", "sum_{Y} P(Y | do(X)) <= 1", "declared"),
        ("inequality", "graph", "Z -> X; X -> Y; Z -> Y", "breaks"),
        ("means", "assume", [], "breaks"),
        ("means", "claim", "E[Y[X=1]] <= 1", "declared"),
        ("means", "claim", "E[Y[X=1]] >= 0", "breaks"),
    ],
)
def test_a_forgery_is_rejected(name, path, value, reason):
    log = json.loads(LOGS[name]().to_json())
    assert docalc.check(json.dumps(log)).verdict == "valid"
    *outer, last = (int(key) if key.isdigit() else key for key in path.split("/"))
    part = log
    for key in outer:
        part = part[key]
    part[last] = value
    result = docalc.check(json.dumps(log))
    assert result.verdict == "invalid"
    assert reason in " ".join(str(result).split())


def test_a_negative_share_is_rejected_though_the_model_adds_up():
    log = json.loads(LOGS["numbers"]().to_json())
    block = log["certificate"]["ends"][0]["model"][0]
    block.append(block[0] | {"share": "-1"})
    block[0]["share"] = str(Fraction(block[0]["share"]) + 1)
    assert "no distribution" in " ".join(str(docalc.check(json.dumps(log))).split())


def test_a_sum_hides_its_symbols_from_the_values_put_in():
    formula = PlainReader({"X": 0, "Y": 1}).expression("P(X) sum_{X} P(Y | X) P(X)")
    at = {Symbol(name): Symbol(name, 0, "1") for name in "XY"}
    assert str(at_values(formula, at)) == "P(X=1) sum_{X} P(Y=1 | X) P(X)"


def said(log):
    result = docalc.check(json.dumps(log))
    assert result.verdict == "valid"
    return " ".join(str(result).split())


def test_check_says_what_it_has_confirmed(monkeypatch):
    numbers, formulas = (json.loads(LOGS[name]().to_json()) for name in ("numbers", "formulas"))
    for log, (lower, upper) in (
        (numbers, [end.replace("-", "- ").replace("/", " / ") for end in numbers["interval"]]),
        (formulas, (formulas["lower"][0], formulas["upper"][0])),
    ):
        assert f">= {lower}" in said(log) and f"<= {upper}" in said(log)
    assert "formulas" not in numbers["certificate"]
    for most, has_cells in ((8, True), (7, False)):
        monkeypatch.setattr("docalc.proof_log.bounds.certificates._CELLS_SHOWN", most)
        assert ("X=1, Y=1, Z=1" in said(numbers)) == has_cells


def test_a_formula_may_be_rearranged():
    log = json.loads(LOGS["formulas"]().to_json())
    log["lower"][0] += " + 1 - 1"
    assert "each formula to be a bound" in said(log)


def test_a_contradiction_needs_its_query_only_to_link_strata(monkeypatch):
    log = json.loads(LOGS["broken"]().to_json())
    assert "No model" in said(log | {"query": "E[Y[X=1]] E[Y[X=0]]"})
    monkeypatch.setattr(limits, "BOUND_TYPES", 12)
    log = json.loads(LOGS["broken"]().to_json())
    assert log["certificate"]["strata"] and "No model" in said(log)


@pytest.mark.parametrize(
    ("lower", "upper", "tight", "sharp"),
    [(0, 0, False, True), (0, 1, False, False), (0, 1, True, True), (None, 1, True, False)],
)
def test_sharp_ends_are_finite_and_meet_or_are_attained(lower, upper, tight, sharp):
    assert is_sharp([End(lower, {}, ()), End(upper, {}, ())], tight) == sharp


def test_a_share_may_be_0():
    log = json.loads(LOGS["numbers"]().to_json())
    block = log["certificate"]["ends"][0]["model"][0]
    block.append(block[0] | {"share": "0"})
    assert "these bounds" in said(log)


def test_a_divisor_may_be_negative_but_must_keep_its_sign():
    def bounded(divisor):
        return docalc.bound(GRAPH, f"P(Y[X=1]=1) / ({divisor})", table=TRIAL)

    low, high = bounded("P(Y[X=0]=1)").interval
    assert bounded("0 - P(Y[X=0]=1)").interval == (-high, -low)
    assert bounded("P(Y[X=0]=1) - P(Y[X=0]=0)").verdict == "unknown"


def test_a_model_in_which_the_query_is_undefined_attains_nothing():
    query = "P(Y[X=0]=1 | Y[X=1]=1)"
    log = json.loads(
        docalc.bound(BOW, query, table={"P(X)": TRIAL[["X", "count"]].groupby("X").sum()}).to_json()
    )
    for block in log["certificate"]["ends"][0]["model"]:
        for unit in block:
            unit["responses"] = [r.replace("Y[X=1]=1", "Y[X=1]=0") for r in unit["responses"]]
    assert "does not attain" in docalc.check(json.dumps(log)).reason


@pytest.mark.parametrize(
    ("graph", "query", "lower", "upper"),
    [
        (
            COVARIATE,
            "E[Y[X=1]]",
            "P(X=1, Y=1 | W=0) P(W=0) + P(X=1, Y=1 | W=1) P(W=1)",
            "P(W=0) (1 - P(X=1, Y=0 | W=0)) + P(W=1) (1 - P(X=1, Y=0 | W=1))",
        ),
        (
            COVARIATE,
            "E[Y[X=1] | X=0]",
            "0",
            "(P(W=0) (P(X=0, Y=0 | W=0) + P(X=0, Y=1 | W=0))"
            " + P(W=1) (P(X=0, Y=0 | W=1) + P(X=0, Y=1 | W=1))) / P(X=0)",
        ),
        (BOW, "P(Y[X=0]=0 | X=1, Y=1)", "0", "1"),
        (
            COVARIATE,
            "E[Y[X=1]] / P(X=1)",
            "(P(X=1, Y=1 | W=0) P(W=0) + P(X=1, Y=1 | W=1) P(W=1)) / P(X=1)",
            "(P(W=0) (1 - P(X=1, Y=0 | W=0)) + P(W=1) (1 - P(X=1, Y=0 | W=1))) / P(X=1)",
        ),
        (
            f"W [binary]; {BOW}",
            "E[Y[X=1]] + P(W=1)",
            "P(X=1, Y=1) + P(W=1)",
            "1 + P(W=1) - P(X=1, Y=0)",
        ),
        (BOW, "E[Y[X=1]] - 1", "P(X=1, Y=1) - 1", "- P(X=1, Y=0)"),
        (
            BOW,
            "P(Y[X=0]=0) / (P(X=1) + P(Y=1))",
            "P(X=0, Y=0) / (P(X=1) + P(Y=1))",
            "(1 - P(X=0, Y=1)) / (P(X=1) + P(Y=1))",
        ),
    ],
)
def test_manskis_bounds_are_written_with_their_weights_and_divisors(graph, query, lower, upper):
    result = docalc.bound(graph, query)
    assert (list(map(str, result.lower)), list(map(str, result.upper))) == ([lower], [upper])


def test_formulas_need_a_divisor_that_is_seen_to_be_positive():
    assert docalc.bound(BOW, "P(Y[X=0]=0) / (0 - P(X=1) - P(Y=1))").verdict == "unknown"


def test_bounds_by_a_proxy_are_not_sharp_however_tight_their_program(monkeypatch):
    log = json.loads(LOGS["proxy"]().to_json()) | {"sharp": True}
    monkeypatch.setattr("docalc.proof_log.bounds.certificates.is_tight", lambda *_: True)
    assert "nothing shows" in docalc.check(json.dumps(log)).reason
