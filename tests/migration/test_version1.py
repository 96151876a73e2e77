"""Logs of version 1 gain the evidence that they lack, but an altered one stays invalid."""

import json
from pathlib import Path

import pytest

from oracles.logs import checked, fault, log_of, step

LOGS = Path(__file__).parents[1] / "logs"


def saved(name):
    return json.loads((LOGS / f"v1-{name}.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", ["counterfactual", "plan", "relative", "treated"])
def test_the_kernel_replays_the_way_from_the_query_to_the_logged_estimand(name):
    log = saved(name)
    *lemmas, theorem = checked(log).proof
    assert (str(theorem.left), str(theorem.right)) == (log["query"], log["estimand"])
    replayed = {(s.rule, str(s.before), str(s.after)) for lemma in lemmas for s in lemma.steps}
    own = {(s["rule"], s["before"], s["after"]) for s in log["steps"] if "W" not in s["before"]}
    assert name in ("treated", "relative") or own <= replayed


@pytest.mark.parametrize("name", ["counterfactual", "plan", "relative", "treated"])
def test_each_logged_step_is_needed_as_it_stands(name):
    log = saved(name)
    steps = log["steps"]
    for place, logged in enumerate(steps):
        assert fault(log | {"steps": steps[:place] + steps[place + 1 :]}), logged
        renamed = logged | {"rule": "rule 3" if logged["rule"] == "rule 2" else "rule 2"}
        assert fault(log | {"steps": [*steps[:place], renamed, *steps[place + 1 :]]}), logged
    assert "none of the log's steps" in fault(log | {"steps": [], "lemmas": []})
    assert "no steps" in fault(log | {"steps": None})


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("treated", {"estimand": "sum_{Z} P(Z | X') P(Y | X, Z)"}),
        ("treated", {"graph": "X -> Z; Z -> Y; X <-> Y; X <-> Z"}),
        ("treated", {"data": ["P(X, Y)"]}),
        ("plan", {"estimand": "sum_{C, X} [X = h(C)] P(Y | C, X) P(C)"}),
        ("plan", {"estimand": "sum_{C, X} [X = g(C)] P(Y | C, X)"}),
        ("plan", {"query": "P(C, Y | do(X=g(C)))"}),
        ("counterfactual", {"estimand": "sum_{W} P(Y | W, X, Z) P(W | X')"}),
        ("proved-treated", {"claim": "P(Y[X] | X') = P(Y | X)"}),
        ("proved-treated", {"graph": "X -> Z; Z -> Y; X <-> Y; X <-> Z"}),
        (
            "proved-treated",
            {
                "claim": "P(Y[X] | X') = P(Y | X)",
                "reductions": [{"formula": "P(Y[X] | X')", "equals": "P(Y | X)"}],
            },
        ),
        ("treated-no", {"graph": "X -> Y"}),
        ("counterfactual-no", {"query": "P(Y[X])"}),
        ("refuted-treated", {"graph": "X -> Y"}),
    ],
)
def test_a_log_that_states_something_else_is_invalid(name, changes):
    assert not fault(saved(name))
    assert fault(saved(name) | changes)


def test_the_spellings_that_version_2_dropped():
    steps = [step("rule 2", "P(Y | do(X'=1))", "P(Y | X'=1)")]
    fields = {"query": "P(Y | do(X'=1))", "estimand": "P(Y | X'=1)", "steps": steps}
    result = checked(log_of("identifiable", "X -> Y", ["P(X, Y)"], version=1, **fields))
    assert result.to_dict()["established"] == ["P(Y | do(X=1)) = P(Y | X=1)"]
    seen = 'P(X=1, Y="a b")'
    fields = {"query": 'P(X=1, Y, Y[X=1]="a b")', "estimand": f"[Y = a b] {seen}", "steps": []}
    fields["lemmas"] = [{"left": seen, "right": seen}]
    assert not fault(log_of("identifiable", "X -> Y", ["P(X, Y)"], version=1, **fields))


def test_a_policy_that_is_written_as_a_probability_is_listed_with_the_data():
    effect, query = "P(Y | do(X))", "P(Y | do(X ~ P(X)))"
    fields = {"query": query, "estimand": f"sum_{{X}} P(X) {effect}", "steps": []}
    fields["lemmas"] = [{"left": effect, "right": effect}]
    result = checked(log_of("identifiable", "X -> Y", [effect], version=1, **fields))
    assert (result.verdict, result.to_dict()["data"]) == ("valid", [effect, "P(X)"])


def test_a_no_for_such_a_policy_is_about_any_policy():
    query = "P(Y | do(X ~ P(X)))"
    log = log_of("not identifiable", "X -> Y; X <-> Y", ["P(X, Y)"], version=1, query=query)
    result = checked(log)
    assert (result.verdict, result.to_dict()["query"]) == ("valid", "P(Y | do(X ~ P*(X)))")


def test_a_refutation_is_about_a_policy_with_a_table_of_its_own():
    result = checked(saved("refuted-policy-called-p"))
    assert result.verdict == "valid"
    assert result.to_dict()["claim"].startswith("P(Y | do(X ~ P*(X | C))) = ")
