"""The values of expressions in a model, against the enumeration of its units."""

import subprocess
import sys
from fractions import Fraction
from math import prod
from random import Random

import pytest
from hypothesis import given, settings

from docalc.language.plain import PlainReader
from docalc.models.cells import UNDEFINED, CellBudget, Cells
from docalc.models.discrete import Model, Node
from docalc.models.evaluation import TooLarge
from docalc.models.networks import Network, is_positive, value
from docalc.models.trials.sampling import Sampler
from docalc.models.trials.testing import Conjecture, draw_model, same_function
from docalc.proof_log.tables import models_fields
from docalc.reading.formulas.whole import read_formula
from docalc.reading.graphs.reader import read_graph
from docalc_rules.symbols import Symbol
from oracles import questions
from oracles.discrete import Enumeration, random_admg, random_roles, seeds, spell
from oracles.tabled import Tabled
from oracles.units import Undefined

FRONT_DOOR = "X -> Z -> Y; X <-> Y"
NAPKIN = "W -> Z -> X -> Y; W <-> X; W <-> Y"
KINDS = {
    "effect": lambda draw, names: spell(*random_roles(draw, names)),
    "counterfactual": questions.random_counterfactual,
    "mean": questions.random_mean,
    "mediation": questions.random_mediation,
    "contrast": questions.random_contrast,
    "plan": questions.random_plan,
}
either_kind = pytest.mark.parametrize("quick", [0, 2**16], ids=["gaussian", "discrete"])


def read(graph, *formulas):
    diagram = read_graph(graph)
    return diagram.premises(), *map(PlainReader(diagram.graph.index).expression, formulas)


def drawn(premises, expression, draw, wide=()):
    sampler = Sampler(premises, draw, 4, CellBudget(2**20))
    return draw_model(Conjecture(premises, expression, expression), wide, sampler)


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=25)
@given(seeds)
def test_values_match_the_enumeration_of_units(kind, draw):
    admg = random_admg(draw, draw.choice([3, 3, 4]), 0.6, 0.15)
    diagram = read_graph(str(admg))
    expression = read_formula(KINDS[kind](draw, admg.names), diagram)
    model = drawn(diagram.premises(), expression, draw, draw.sample(admg.names, 1))
    fields = models_fields([model], None)
    units = Tabled(fields["models"][0], fields.get("policies"))
    at = {symbol: draw.randrange(units.states[symbol[0]]) for symbol in units.variables(expression)}
    try:
        expected = units.value(expression, at)
    except Undefined:
        expected = None
    assert value(model, expression, [Symbol(*s, str(k)) for s, k in at.items()]) == expected


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("E[X]", Fraction(-1, 4) + Fraction(5, 2) * Fraction(3, 4)),
        ("sum_{X} E[X | X] E[X | X] P(X)", Fraction(1, 4) + Fraction(25, 4) * Fraction(3, 4)),
        ("sum_{X, X'} [X = X'] P(X) P(X')", Fraction(10, 16)),
        ("3 / 2 - sum_{X} (2 - P(X))", Fraction(-3, 2)),
        ("P(Y=b | X=2.5)", 0),
        ("P(X=-1 | Y=b, X=2.5)", None),
        ("P(X=-1) / P(Y=b, X=2.5)", None),
        ("0 (1 / P(Y=b, X=2.5))", None),
        ("1 / (2 + 1 / 0)", None),
        ("P(X[X=-1]=2.5)", 0),
        ("P(X=-1 | X[X=-1]=2.5)", None),
        ("sum_{X} P(X'[X])", 1),
        ("E[Y]", None),
        ("P(Z=0 | X=-1)", 1),
    ],
)
def test_labels_are_the_numbers_and_a_division_by_zero_has_no_value(formula, expected):
    x, y = Node("X", [], [[1, 3]], ["-1", "2.5"]), Node("Y", ["X"], [[1, 1], [2, 0]], "ab")
    assert value(Model([x, y]), read("X -> Y; Z", formula)[1]) == expected


def test_private_noise_ties_the_worlds_in_any_way():
    _, harmed = read("X -> Y", "P(Y[X=0]=1, Y[X=1]=0)")
    x, noise = Node("X", [], [[1, 1]]), Node("N", [], [[1, 1]])
    contrary = Node("Y", ["X", "N"], [[1, 0], [0, 1], [0, 1], [1, 0]])
    assert value(Model([x, Node("Y", ["X"], [[1, 1], [1, 1]])]), harmed) == 0
    assert value(Model([x, noise, contrary]), harmed) == Fraction(1, 2)


def test_a_long_chain_needs_little_work_in_any_worlds():
    chain = " -> ".join(f"V{i}" for i in range(1200))
    premises, treated, plain = read(chain, "P(V1199[V0=1]=1 | V0=0)", "P(V1199=1 | V0=1)")
    model = drawn(premises, plain, Random(0))
    assert 0 < value(model, treated) == value(model, plain) < 1
    with pytest.raises(TooLarge):
        Network(model, CellBudget(1000)).evaluate(plain)


@either_kind
def test_same_function_matches_the_oracle(quick, monkeypatch):
    monkeypatch.setattr("docalc.models.trials.testing._QUICK", quick)
    answers = set()

    @settings(max_examples=60)
    @given(seeds)
    def run(draw):
        admg = random_admg(draw, 5)
        y, x, w = random_roles(draw, admg.names)
        premises, *sides = read(
            str(admg), spell(y, x, w), spell(y, x[1:], w + x[: draw.randrange(2)])
        )
        answers.add(expected := Enumeration(admg).equates(*sides))
        assert same_function(premises.graph, *sides, models=2) is expected

    run()
    assert answers == {True, False}


@either_kind
@pytest.mark.parametrize(
    ("graph", "left", "right", "expected"),
    [
        (FRONT_DOOR, "P(Y | do(X))", "sum_{Z} P(Z | X) sum_{X'} P(Y | X', Z) P(X')", True),
        (FRONT_DOOR, "P(Y | do(X))", "sum_{Z} P(Z | X) P(Y | X, Z)", False),
        (FRONT_DOOR, "P(Z=high | do(X=7))", "P(Z=high | X=7)", True),
        (FRONT_DOOR, "P(Z | do(X=0))", "P(Z | X=1)", False),
        (FRONT_DOOR, "sum_{X} P(Z | X)", "sum_{X} P(Z' | X)", False),
        (FRONT_DOOR, "sum_{X, Z} P(Z)", "sum_{X, Y} P(Y | X)", True),
        (FRONT_DOOR, "sum_{X} P(X)", "1", True),
        (FRONT_DOOR, "sum_{Z} P(Y)", "P(Y)", False),
        (FRONT_DOOR, "sum_{Z} P(Y)", "sum_{X} P(Y)", False),
        (NAPKIN, "P(Y | do(X))", "(sum_{W} P(X, Y | W, Z) P(W)) / sum_{W} P(X | W, Z) P(W)", True),
    ],
)
def test_known_identities(graph, left, right, expected, quick, monkeypatch):
    monkeypatch.setattr("docalc.models.trials.testing._QUICK", quick)
    assert same_function(*read(graph, left, right), models=6) is expected


@either_kind
def test_where_entries_are_used_and_capture_nothing(quick, monkeypatch):
    monkeypatch.setattr("docalc.models.trials.testing._QUICK", quick)
    graph, query, estimand, left, right, wrong, summed = read(
        NAPKIN,
        "P(Y | do(X))",
        "P(Y | do(Z), X)",
        "P(X, Y | do(Z))",
        "sum_{W} P(X, Y | W, Z) P(W)",
        "P(X, Y | Z)",
        "sum_{Z} P(Z) P(Y | do(X))",
    )
    assert same_function(graph, query, estimand, (), [(left, right)])
    assert same_function(graph, query, estimand, (), [(left, wrong)]) is False
    assert same_function(graph, query, summed, (), [(left, right), (query, estimand)])


@pytest.mark.parametrize(
    ("entry", "source", "asked", "expected"),
    [
        ("P(Y, Z | do(X))", "P(Y, Z | X)", "E[Y | do(X)]", "E[Y | X]"),
        ("P(Y, Z | do(X))", "P(Y, Z | X)", "E[Y | do(X), Z]", "E[Y | X, Z]"),
        ("E[Y | do(X)]", "2 E[Y | X]", "E[Y | do(X=1)]", "2 E[Y | X=1]"),
        ("P(Y | do(X))", "2 P(Y | X)", "P(Y | do(X'))", "2 P(Y | X')"),
    ],
)
def test_an_entry_gives_its_marginals_and_means(entry, source, asked, expected):
    premises, left, right, one, other = read(FRONT_DOOR, entry, source, asked, expected)
    assert same_function(premises, one, other, [(left, right)], models=2)


def test_only_a_stochastic_policy_called_p_is_the_populations_own():
    _, drawn_so, chosen = read("C -> X", "P(X=1 | do(X ~ P(X | C)))", "P(X=1 | do(X=P(C)))")
    nodes = [Node("C", [], [[1, 1]]), Node("X", ["C"], [[1, 3], [2, 2]])]
    model = Model(nodes, [Node("X=P(C)", ["C"], [[0, 1], [0, 1]])])
    assert (value(model, drawn_so), value(model, chosen)) == (Fraction(5, 8), 1)
    changed = model.with_node(Node("C", [], [[1, 3]]))
    assert value(changed, drawn_so) == Fraction(9, 16)


def test_a_relative_policy_sees_the_value_that_its_node_would_have_had():
    _, flipped = read("C -> X", "P(X=1 | do(X=f(X)))")
    nodes = [Node("C", [], [[1, 1]]), Node("X", ["C"], [[1, 3], [2, 2]])]
    assert value(Model(nodes, [Node("X=f(X)", ["X"], [[0, 1], [1, 0]])]), flipped) == Fraction(3, 8)


def test_a_part_of_a_budget_spends_the_whole():
    whole = CellBudget(1000)
    whole.part(800).spend(700)
    with pytest.raises(TooLarge):
        whole.part(800).spend(700)


def test_entries_may_each_leave_the_same_variable_free():
    graph, *formulas = read(
        "Z; A -> B",
        *("P(A | do(B))", "P(A | Z)"),
        *("P(B | do(A))", "sum_{A'} P(A' | do(B)) P(B | A, Z) P(A' | Z) / P(A')"),
        "P(B | A)",
    )
    where = [formulas[:2], formulas[2:4]]
    assert same_function(graph, formulas[4], formulas[2], (), where)


def test_gaussian_models_of_a_large_graph():
    chain = " -> ".join(f"V{i}" for i in range(130))
    inner = ", ".join(f"V{i}" for i in range(2, 129))
    graph, effect, plain, summed, adjusted = read(
        f"{chain}; V0 <-> V129",
        "P(V129 | do(V1))",
        "P(V129 | V1)",
        f"sum_{{{inner}}} P(V129, {inner} | V1)",
        f"sum_{{V0, {inner}}} P(V0) P({inner} | V1) P(V129 | V0, V1, {inner})",
    )
    assert same_function(graph, plain, summed)
    assert same_function(graph, effect, adjusted)
    assert same_function(graph, effect, summed) is False


def test_small_claims_need_no_numpy():
    claim = "docalc.verify('X -> Y; X <-> Y', 'E[Y[X=1]] = E[Y | X=1]').to_json()"
    code = f"import sys, docalc; {claim}; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_term_that_is_given_is_looked_up_though_an_entry_defines_it():
    class Given(Network):
        def is_given(self, term):
            return True

    _, term, entry = read("X", "P(X=1)", "7")
    model = Model([Node("X", [], [[1, 3]])])
    for kind, expected in ((Network, 7), (Given, Fraction(3, 4))):
        factors = kind(model, CellBudget(1000)).evaluate(term, [(term, entry)])
        assert prod(factor.values[0] for factor in factors) == expected


def test_a_table_with_an_undefined_cell_is_not_positive():
    tables = [Cells((Symbol("X"),), [1, last]) for last in (2, 0, UNDEFINED)]
    assert list(map(is_positive, tables)) == [True, False, False]
