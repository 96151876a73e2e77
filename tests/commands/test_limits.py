"""Input past a stated limit is refused, and a log is not held to the limit of a graph."""

import pytest

import docalc
from docalc import limits
from docalc.cli import main


@pytest.mark.parametrize(
    ("limit", "claim", "things"),
    [
        ("CLAIM_TERMS", "P(Y) = " + "P(Y) " * 4, "terms in one formula"),
        ("PROOF_STEPS", "P(Y)" + " = P(Y)" * 4, "steps"),
    ],
)
def test_a_claim_past_a_limit_is_refused(monkeypatch, limit, claim, things):
    monkeypatch.setattr(limits, limit, 4)
    assert docalc.verify("X -> Y", claim).verdict in ("proved", "refuted")
    monkeypatch.setattr(limits, limit, 3)
    with pytest.raises(docalc.InputError, match=f"more than 3 {things}"):
        docalc.verify("X -> Y", claim)


def test_too_many_gml_nodes_are_refused_before_they_are_parsed(monkeypatch):
    monkeypatch.setattr(limits, "NODES", 2)
    with pytest.raises(docalc.InputError, match="more than 2 nodes"):
        docalc.read_graph("graph [ directed 1 " + "node [ id 0 ] " * 3)


def test_a_log_may_be_larger_than_any_graph(monkeypatch, tmp_path, capsys):
    log = str(tmp_path / "log.json")
    monkeypatch.setattr(limits, "FILE_BYTES", 100)
    assert main(["derive", "X -> Z -> Y; X <-> Y", "P(Y | do(X))", "-o", log]) == 0
    assert main(["check", log]) == 0
    monkeypatch.setattr(limits, "LOG_BYTES", 100)
    assert main(["check", log]) == 2
    assert "more than 100 bytes" in capsys.readouterr().err


@pytest.mark.parametrize("filling", ["1 ", "()", "so it is. ", "\n", "Y, "])
def test_a_long_stretch_with_no_step_is_refused_before_it_is_read(filling):
    with pytest.raises(docalc.InputError, match="250,000 words and signs"):
        docalc.verify("X -> Y", "P(Y) = P(Y) " + filling * limits.FORMULA_PIECES + "P(Y)")


def test_too_many_arrows_are_refused_before_they_are_parsed(monkeypatch):
    monkeypatch.setattr(limits, "EDGES", 2)
    assert docalc.read_graph("A -> B <-> C").observed
    with pytest.raises(docalc.InputError, match="more than 2 edges"):
        docalc.read_graph("A -> B -> C -> ?")


def test_too_many_declared_values_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "VALUES", 2)
    assert docalc.read_graph("X [binary]").values == {"X": ("0", "1")}
    with pytest.raises(docalc.InputError, match="'X': more than 2 declared values"):
        docalc.read_graph('X [values="a,b,c"]')


def test_worlds_nested_too_deep_are_refused():
    query = "P(" + "Y[X[" * limits.NESTING + "Y=1" + "]]" * limits.NESTING + ")"
    with pytest.raises(docalc.InputError, match="nested more than"):
        docalc.derive("X -> Y", query)
