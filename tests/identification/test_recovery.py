"""Data with gaps, and sources that make up a joint, against the theorems and enumeration."""

import networkx as nx
import pytest
from hypothesis import given, settings

import docalc
from docalc_search.guides import exact
from oracles import marked
from oracles.discrete import random_admg, random_roles, seeds, spell

ENTANGLED = 'X [recorded="Rx=1"]; Y [recorded="Ry=1"]; X -> Y; X -> Ry; Y -> Rx'


@pytest.mark.parametrize(
    ("graph", "query", "estimand"),
    [
        ('Y [recorded="R=1"]; R; X -> Y', "P(X, Y)", "P(X, Y | R=1)"),
        ('Y [recorded="R=1"]; X -> Y; X -> R', "P(X, Y)", "P(Y | R=1, X) P(X)"),
        ('Y [recorded="R=1"]; X -> Y; X -> R', "P(Y)", "sum_{X} P(Y | R=1, X) P(X)"),
        (ENTANGLED, "P(X, Y)", "P(Rx=1, Ry=1, X, Y) / (P(Rx=1 | Ry=1, Y) P(Ry=1 | Rx=1, X))"),
        (
            'Y [recorded="C=0"]; L -> A; L -> C; L -> Y; A -> C; A -> Y',
            "P(Y | do(A))",
            "sum_{L} P(Y | A, C=0, L) P(L)",
        ),
        ('Y [recorded="R=1"]; X -> Y -> R', "P(X | Y)", "P(X | R=1, Y)"),
        ('Y [recorded="R=1"]; X -> Y -> R', "P(Y)", "None"),
    ],
)
def test_the_textbook_formulas(graph, query, estimand):
    assert str(docalc.derive(graph, query).estimand) == estimand


@pytest.mark.parametrize(
    ("graph", "query", "steps"),
    [
        ('X -> Y; X -> R; Y [recorded="R=0"]', "P(Y | do(X), R=0)", 1),
        ('X [recorded="R=1"]; Z -> R; Z -> Y; X <-> Y', "P(X, Y | do(Z), R=1)", 1),
        ('R [binary]; Y [recorded="R=1"]; X -> R', "P(R=0, X, Y)", 3),
    ],
)
def test_a_proof_takes_no_detour_by_way_of_the_whole_joint(graph, query, steps):
    assert docalc.derive(graph, query).steps == steps


def hides_itself(graph):
    """Does a path of colliders alone join a variable to its own indicator?"""
    moral, joined = nx.moral_graph(graph.admg.dag()), graph.admg.bidirected
    return any(
        nx.has_path(moral.subgraph([v, r, *joined]), v, r) for v, r in graph.recorded.items()
    )


@given(seeds)
@settings(max_examples=60)
def test_the_joint_is_proved_whenever_the_full_law_theorem_gives_it(monkeypatch, draw):
    monkeypatch.setattr(exact, "MOST_VARIABLES", 0)
    size = draw.choice([3, 3, 6, 12])
    graphs = (marked.with_gaps(draw, size, min(size, 5), 1.2 / size) for _ in range(1000))
    graph = next(graph for graph in graphs if not hides_itself(graph))
    answer = docalc.derive(str(graph), spell(graph.observed[: draw.choice([size, None])]))
    assert (answer.verdict, answer.guide) == ("identifiable", "recovery")
    assert size > 3 or graph.model(0).confirms(answer, 3)


@given(seeds)
@settings(max_examples=40)
def test_sources_that_make_up_the_joint_do_as_well_as_the_joint(draw):
    size = draw.choice([12, 20, 40])
    admg = random_admg(draw, size, 4 / size, 1 / size)
    query = spell(*random_roles(draw, admg.names, (1, 2, 1, size)))
    some, few = draw.sample(admg.names, 4), draw.sample(admg.names, 2)
    graph = "; ".join([str(admg), *(f"{v} -> S" for v in few)])
    strata = [spell(sorted(set(admg.names) - set(some)), given=some), spell(some[2:], [], some[:2])]
    data = draw.choice([[*strata, spell(some[:2])], [spell(admg.names, given=["S=1"]), spell(few)]])
    answer = docalc.derive(graph, query, data)
    assert (answer.estimand is None) == (docalc.identify(str(admg), query).estimand is None)
    assert answer.solution.verdict != "unknown"


@given(seeds)
@settings(max_examples=30)
def test_more_data_lose_no_answer_on_large_graphs(draw):
    admg = random_admg(draw, 50, 0.08, 0.025)
    query = spell(*random_roles(draw, admg.names, (1, 3, 1, 40)))
    seen = draw.sample(admg.names, 46)
    data = [spell(sorted({*seen, *admg.names[-1:]} - {x}), [x]) for x in draw.sample(seen, 2)]
    more = [marked.term(draw, admg.names, seen[:2], 0.5, (9, 1, 1, 9)) for _ in range(3)]
    if docalc.identify(str(admg), query, data).estimand is not None:
        assert docalc.derive(str(admg), query, data + more).estimand is not None


def test_loss_to_follow_up_gets_the_textbook_formula():
    answer = docalc.derive('A -> {C Y}; L -> {C Y}; Y [recorded="C=0"]', "E[Y[A]]")
    assert (str(answer.estimand), answer.where) == ("sum_{L} E[Y | A, C=0, L] P(L | A)", ())
