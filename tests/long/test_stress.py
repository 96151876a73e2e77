"""A seeded sample of what stress.py asks."""

import pytest

from long import stress


@pytest.mark.parametrize("kind", stress.KINDS)
def test_answers_hold_in_random_models(kind):
    for seed in range(4):
        counts, faults = stress.batch(kind, seed)
        assert (counts.total(), faults) == (stress.QUESTIONS, [])


def test_a_false_estimand_is_caught(monkeypatch):
    def careless(run, query):
        return query._replace(do=frozenset(), given=query.do | query.given), ()

    monkeypatch.setattr("docalc.identification.formulas.estimand", careless)
    assert any("is false" in fault for fault in stress.batch("observed", 0)[1])
