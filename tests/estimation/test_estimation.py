"""`estimate` against enumeration and against sums done by hand."""

import contextlib
import itertools
import json
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings

from docalc import InputError, check, estimate
from docalc.cli import main
from docalc_rules.expressions import Term
from docalc_rules.symbols import Symbol
from oracles.discrete import Admg, Enumeration, random_admg, random_roles, seeds, spell
from oracles.stones import BACK_DOOR, EFFECT, OPEN, STONES
from oracles.studies import STUDIES

NAPKIN = Admg(list("WZXY"), [("W", "Z"), ("Z", "X"), ("X", "Y")], [("W", "X"), ("W", "Y")])


def term_of(*roles):
    return Term(*(frozenset(map(Symbol, part)) for part in roles))


def distribution(model, outcome, do=(), given=()):
    names, term = [*outcome, *do, *given], term_of(outcome, do, given)
    rows = [
        [*states, model.value(term, dict(zip(map(Symbol, names), states, strict=True)))]
        for states in itertools.product(range(model.states), repeat=len(names))
    ]
    return pd.DataFrame(rows, columns=[*names, "probability"])


def assert_true_effect(result, model, term):
    assert result.rows
    for row in result.rows:
        at = {symbol: int(row.at.get(symbol.name, 0)) for symbol in term.symbols}
        assert row == (row.at, model.value(term, at), None, None)


def test_the_exact_distribution_gives_the_exact_effect():
    verdicts = set()

    @settings(max_examples=60)
    @given(seeds)
    def run(draw):
        admg = random_admg(draw, draw.choice((4, 5)))
        model, roles = Enumeration(admg, states=7 - len(admg.names)), random_roles(draw, admg.names)
        table = distribution(model, admg.names)
        result = estimate(str(admg), spell(*roles), table)
        verdicts.add(result.verdict)
        if result.verdict == "identifiable":
            assert_true_effect(result, model, term_of(*roles))
            rounded = estimate(str(admg), spell(*roles), table.astype({"probability": float}))
            assert [r.value for r in rounded.rows] == pytest.approx([r.value for r in result.rows])

    run()
    assert verdicts == {"identifiable", "not identifiable"}


def test_where_entries_and_free_variables():
    names = list("ABCDEFGHXY")
    inner = [(names[i], names[min(i + 3, 8)]) for i in range(0, 8, 2)]
    admg = Admg(names, list(itertools.pairwise(names)), inner + [(a, "Y") for a, _ in inner])
    model = Enumeration(admg)
    result = estimate(str(admg), "P(Y | do(X))", distribution(model, names))
    assert len(result.rows) > 4
    assert_true_effect(result, model, term_of("Y", "X"))
    assert "Any value of" in str(result)


def test_a_table_for_each_data_term():
    admg = Admg(list("XZY"), [("X", "Z"), ("Z", "Y")], [("X", "Z")])
    model = Enumeration(admg, states=3)
    data = {
        "P(Z | do(X))": distribution(model, "Z", "X"),
        "P(Y | do(Z))": distribution(model, "Y", "Z"),
    }
    assert_true_effect(estimate(str(admg), "P(Y | do(X))", data), model, term_of("Y", "X"))


def test_effect_on_the_treated(saved):
    result = estimate(BACK_DOOR, "P(Cured[Treatment] | Treatment')", saved(STONES))
    expected = 81 / 87 * 270 / 350 + 192 / 263 * 80 / 350
    assert result.value({"Treatment'": "closed"}, Treatment="open", Cured="yes") == pytest.approx(
        expected
    )


def test_records_and_counts_agree_in_any_order(saved):
    counts = pd.read_csv(saved(STONES))
    records = counts.loc[counts.index.repeat(counts.pop("count"))].sample(frac=1, random_state=0)
    first = estimate(BACK_DOOR, EFFECT, saved(STONES))
    assert first.value(Treatment="open") == pytest.approx(OPEN)
    assert estimate(BACK_DOOR, EFFECT, records).rows == first.rows
    assert estimate(BACK_DOOR, EFFECT, records.value_counts().to_frame()).rows == first.rows
    assert estimate(BACK_DOOR, EFFECT, records, seed=1).rows != first.rows
    assert first.to_frame().loc["open", "value"].item() == pytest.approx(OPEN)


@pytest.mark.parametrize("outcomes", [[0, 0, 1], range(10_000)], ids=["by row", "by group"])
def test_the_interval_has_the_usual_width_on_a_large_sample(outcomes):
    table = pd.DataFrame({"X": 1, "Y": np.resize(outcomes, 10_000)})
    (row,) = estimate("X -> Y", "E[Y | do(X=1)]", table).rows
    assert row.low < row.value == pytest.approx(table.Y.mean()) and row.value < row.high
    assert row.high - row.low == pytest.approx(2 * 1.96 * table.Y.sem(), rel=0.12)


def test_an_empty_stratum_is_named_only_where_it_is_needed(saved):
    table = saved("".join(line for line in STONES.splitlines(True) if "large,closed" not in line))
    with pytest.raises(InputError, match="no data with Size=large, Treatment=closed"):
        estimate(BACK_DOOR, EFFECT, table)
    found = estimate(BACK_DOOR, "P(Cured=yes | do(Treatment=open))", table)
    assert found.value() == pytest.approx(81 / 87 * 357 / 620 + 192 / 620)


def test_a_stratum_of_weight_zero_is_not_needed():
    rows = [(z, z, x, y, 1 + z * y * x) for z, x, y in itertools.product((0, 1), repeat=3)]
    table = pd.DataFrame(rows, columns=[*"ABXY", "n"])
    result = estimate("{A B} -> {X Y}; X -> Y", "P(Y=1 | do(X=1))", table)
    assert result.value() == pytest.approx(1 / 2 * 4 / 9 + 2 / 3 * 5 / 9)


def test_zero_over_zero_is_never_zero():
    rows = [(w, z, x, y) for w, z, x, y in itertools.product((0, 1), repeat=4) if x <= z]
    table = pd.DataFrame(rows, columns=NAPKIN.names)
    result = estimate(str(NAPKIN), "P(Y=1 | do(X=1))", table)
    assert [(row.at, row.value) for row in result.rows] == [({"Z": "1"}, 0.5)]
    assert any(
        "left out: the table has no data with" in note and "Z=0" in note for note in result.notes
    )


def test_an_absent_column_is_done_without():
    admg = Admg(list("ABXY"), [("A", "X"), ("A", "B"), ("B", "Y"), ("X", "Y")], [])
    model = Enumeration(admg)
    for present in ("AXY", "BXY"):
        result = estimate(str(admg), "P(Y | do(X))", distribution(model, present))
        assert_true_effect(result, model, term_of("Y", "X"))


def test_command(saved, capsys):
    table = ["--table", str(saved(STONES))]
    assert main(["estimate", BACK_DOOR, EFFECT, *table, "--format", "json"]) == 0
    assert json.loads(capsys.readouterr().out)["values"][1]["value"] == pytest.approx(OPEN)
    assert main(["estimate", BACK_DOOR + "; Treatment <-> Cured", EFFECT, *table]) == 1
    assert main(["estimate", BACK_DOOR, EFFECT, *table, "--level", "95"]) == 2


def test_labels_keep_to_their_cells():
    table = pd.DataFrame({"X": ["*", "[a]", "b\n| c"], "Y": 1})
    result = estimate("X -> Y", "P(Y | do(X))", table)
    assert "b\\n| c" in str(result)
    assert not re.search(r"tabularnewline\s*[*[]", result.to_latex())


def test_the_json_is_a_log_that_check_accepts(saved):
    for adjust in (None, "Size"):
        result = estimate(BACK_DOOR, EFFECT, saved(STONES), adjust=adjust)
        fields = json.loads(result.to_json())
        assert fields["notes"] == result.answer.to_dict()["notes"]
        assert fields["estimation"]["method"] == "frequencies"
        assert check(result.to_json()).verdict == "valid"


def risks(open_, closed):
    """The adjusted cure rates, for a share of small stones."""
    return [
        small * a + (1 - small) * b
        for small, (a, b) in ((open_, (81 / 87, 192 / 263)), (closed, (234 / 270, 55 / 80)))
    ]


def test_contrasts_have_one_interval(saved):
    table = saved(STONES.replace("yes", "1").replace(",no,", ",0,"))
    one, other = risks(357 / 700, 357 / 700)
    treated = risks(87 / 350, 87 / 350)
    for query, expected in {
        "E[Cured | do(Treatment=open)] - E[Cured | do(Treatment=closed)]": one - other,
        "P(Cured=1 | do(Treatment=open)) / P(Cured=1 | do(Treatment=closed))": one / other,
        "E[Cured[Treatment=open] - Cured[Treatment=closed] | Treatment=open]": treated[0]
        - treated[1],
    }.items():
        (row,) = estimate(BACK_DOOR, query, table).rows
        assert row.value == pytest.approx(expected)
        assert row.low < expected < row.high < row.low + 0.25


def test_a_contrasts_interval_knows_that_its_terms_share_records():
    table = pd.DataFrame({"X": [0, 0, 1, 1], "Y": [0, 1] * 2, "n": [10, 10, 5000, 5000]})
    (alone,) = estimate("X -> Y", "P(Y=1)", table).rows
    (both,) = estimate("X -> Y", "P(Y=1 | do(X=1)) - P(Y=1)", table).rows
    assert both.high - both.low < (alone.high - alone.low) / 10


@pytest.mark.parametrize("method", ["frequencies", "one-step"])
@pytest.mark.parametrize(
    ("query", "is_trivial", "value"),
    [
        ("E[Y[X]] - E[Y[X']]", lambda at: at["X"] == at["X'"], 0),
        ("E[Y[X] | X] - E[Y[X'] | X]", lambda at: at["X"] == at["X'"], 0),
        ("P(Y=1 | do(X)) / P(Y=1 | do(X=0))", lambda at: at["X"] == "0", 1),
    ],
)
def test_a_contrast_of_a_value_with_itself_is_exact(query, is_trivial, value, method):
    table = pd.DataFrame(np.random.default_rng(0).integers(2, size=(200, 3)), columns=[*"ZXY"])
    rows = estimate("X <- Z -> Y <- X", query, table, method=method, resamples=100).rows
    assert {is_trivial(row.at) for row in rows} == {True, False}
    for row in rows:
        if is_trivial(row.at):
            assert (row.value, row.low, row.high) == (value, None, None)
        else:
            assert row.low < row.value < row.high


@pytest.mark.parametrize("kind", [int, bool])
@pytest.mark.parametrize("compliers", ["X[Z=1] > X[Z=0]", "X[Z=1]=1, X[Z=0]=0"])
def test_a_table_declares_values_where_the_answer_needs_them(compliers, kind):
    z, u, noise, age = np.random.default_rng(0).integers(2, size=(4, 400))
    x = (z + u + noise > 1).astype(kind)
    table = pd.DataFrame({"Z": z, "X": x, "Y": x + u + np.linspace(0, 1, 400), "Age": age})
    graph, query = "Z -> X -> Y; X <-> Y; Age", f"E[Y[X=1] - Y[X=0] | {compliers}]"
    result = estimate(graph, query, table, assume="X[Z=1] >= X[Z=0]")
    shifts = table.groupby("Z").mean().diff().loc[1]
    assert result.value() == pytest.approx(shifts["Y"] / shifts["X"])  # Wald's ratio.
    assert "all the values of X and Z." in result.notes[-1]
    assert check(result.to_json()).verdict == "valid"
    assert "all the values" not in estimate(graph, "E[Y | do(Z=1)]", table).notes[-1]


def test_a_policy_is_a_function_or_a_table(saved):
    rule = {"small": "closed", "large": "open"}
    question = BACK_DOOR, "P(Cured=yes | do(Treatment=g(Size)))", saved(STONES)
    expected = 234 / 270 * 357 / 700 + 192 / 263 * 343 / 700
    listed = pd.DataFrame(rule.items(), columns=["Size", "Treatment"])
    for policy in (
        rule.get,
        lambda Size: rule[Size],
        listed,
        {"g": listed},
        {"Treatment": rule.get},
    ):
        assert estimate(*question, policy=policy).value() == pytest.approx(expected)
    for policy, message in [
        (None, "until it is spelled out"),
        (listed[:1], "no row for Size=large"),
        (lambda size: "laser", "picks 'laser'"),
        (lambda: "open", "must take the arguments"),
        (lambda size: {"open": 0.5, "closed": 0.5}, "picks at random"),
        ({"g": rule.get, "h": rule.get}, "no policy called 'h'"),
    ]:
        with pytest.raises(InputError, match=message):
            estimate(*question, policy=policy)


def test_a_random_policy_gives_chances(saved):
    question = BACK_DOOR, "P(Cured=yes | do(Treatment ~ P*(Treatment | Size)))", saved(STONES)
    rows = [("small", "open", "1/4"), ("small", "closed", "3/4"), ("large", "open", "1")]
    expected = (81 / 87 / 4 + 234 / 270 * 3 / 4) * 357 / 700 + 192 / 263 * 343 / 700
    listed = pd.DataFrame(rows, columns=["Size", "Treatment", "p"])
    assert estimate(*question, policy=listed).value() == pytest.approx(expected)
    with pytest.raises(InputError, match="add up to 1"):
        estimate(*question, policy=lambda size: {"open": 0.5})


def test_an_outcome_that_was_never_seen_has_weight():
    table = pd.DataFrame({"X": 0, "Y": [0] * 100})
    for query in ("P(Y=1 | do(X=0))", "E[Y | do(X=0)]"):
        (row,) = estimate("Y [binary]; X -> Y", query, table, resamples=20_000).rows
        assert (row.value, row.low) == (0, 0)
        assert row.high == pytest.approx(0.0247, rel=0.1)  # Jeffreys' interval for 0 of 100.


@pytest.mark.parametrize("name", ["easy-difference", "rare", "low-propensity"])
def test_intervals_hold_the_truth(name):
    study, held = STUDIES[name], []
    for seed in range(40):
        table = study.draw(np.random.default_rng(seed), study.size)
        with contextlib.suppress(InputError):  # No one was treated in some stratum.
            (row,) = estimate(study.graph, study.query, table, resamples=400).rows
            held.append(row.low <= study.truth() <= row.high)
    assert len(held) >= 36 and held.count(False) <= 4


def test_sampling_weights_are_not_counts():
    table = pd.DataFrame({"X": 1, "Y": [0, 1] * 200, "w": [10_000, 30_000] * 200})
    question = "X -> Y", "P(Y=1 | do(X=1))"
    (row,) = estimate(*question, table, weights="w").rows
    assert row.value == pytest.approx(0.75)
    # The weighted mean is 3p / (1 + 2p), whose slope at p = 1/2 is 3/4.
    assert row.high - row.low == pytest.approx(2 * 1.96 * 0.75 * 0.025, rel=0.1)
    assert estimate(*question, table.assign(w=table.w / 7), weights="w").rows[0][
        1:
    ] == pytest.approx(row[1:])
    with pytest.raises(InputError, match="row 0: '-1' in 'w' is no sampling weight"):
        estimate(*question, table.assign(w=-1), weights="w")


def test_many_covariates_cost_no_more_than_their_combinations():
    random, covariates = np.random.default_rng(0), [f"Z{i}" for i in range(40)]
    kinds = pd.DataFrame(random.integers(2, size=(5, 40)), columns=covariates)
    table = kinds.assign(kind=range(5)).sample(300, replace=True, random_state=0)
    table = table.assign(X=random.integers(2, size=300), Y=random.integers(2, size=300))
    means = table[table.X == 1].groupby("kind").Y.mean()
    result = estimate(f"{{{' '.join(covariates)}}} -> {{X Y}}; X -> Y", "P(Y=1 | do(X=1))", table)
    assert result.method == "frequencies"
    assert result.value() == pytest.approx(table.kind.map(means).mean())


def test_a_measured_outcome_has_a_mean_and_no_table_of_chances():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"Z": random.integers(2, size=200), "X": random.integers(2, size=200)})
    table["Y"] = 1e6 + random.normal(size=200)
    means = table[table.X == 1].groupby("Z").Y.mean()
    found = estimate("Z -> X -> Y; Z -> Y", "E[Y | do(X=1)]", table)
    assert found.value() == pytest.approx(table.Z.map(means).mean(), abs=1e-6)
    with pytest.raises(InputError, match="ask for its mean"):
        estimate("Z -> X -> Y; Z -> Y", "P(Y | do(X))", table)


def test_a_division_by_zero_is_refused():
    table = pd.DataFrame({"X": [0, 0, 1, 1], "Y": [0, 0, 0, 1]})
    with pytest.raises(InputError, match="no data with X=0, Y=1"):
        estimate("X -> Y", "P(Y=1 | do(X=1)) / P(Y=1 | do(X=0))", table)


def test_the_command_takes_a_policys_table_and_never_replaces_it(saved, tmp_path, capsys):
    (rule := tmp_path / "rule.csv").write_text("Size,Treatment\nsmall,open\nlarge,open\n")
    query = "P(Cured=yes | do(Treatment=g(Size)))"
    command = [
        "estimate",
        BACK_DOOR,
        query,
        "--table",
        str(saved(STONES)),
        "--policy",
        "g",
        str(rule),
    ]
    assert main(command) == 0
    assert f"{OPEN:.4f}" in capsys.readouterr().out
    assert main([*command, "--format", "text", "-o", str(rule)]) == 2
    assert rule.read_text().startswith("Size")


@pytest.mark.parametrize("drop_missing", [False, True])
def test_censoring_that_affects_nothing_is_still_adjusted_for(drop_missing):
    rows = [(0, 0, 0, 30), (0, 0, 1, 10), (1, 0, 0, 5), (1, 0, 1, 15), (1, 1, None, 40)]
    study = pd.DataFrame(rows, columns=["L", "C", "Y", "n"])
    result = estimate("L -> {C Y}", "E[Y | do(C=0)]", study, drop_missing=drop_missing)
    assert result.value() == pytest.approx(0.4 * 0.25 + 0.6 * 0.75)
    assert check(result.to_json()).verdict == "valid"


def test_the_default_query_for_a_measured_outcome_is_its_mean():
    table = pd.DataFrame({"X": [0, 1] * 20, "pain score": range(40)})
    result = estimate('X [exposure]; "pain score" [outcome]; X -> "pain score"', table=table)
    assert (result.value(X=0), result.value(X=1)) == pytest.approx((19, 20))
