"""The kernel's finer conditions: what is possible, what has a rule's shape, and limits."""

import pytest

from docalc.language.declarations import read_plain_diagram
from docalc.language.plain import PlainReader
from docalc_rules import algebra, values
from docalc_rules.assumptions import holds
from docalc_rules.checker import Lemma, Step, apply, gives, granting, justify
from docalc_rules.copies import Copies
from docalc_rules.expressions import ZERO, Sum, addition, product, rebuilt
from docalc_rules.forms import Forms
from docalc_rules.policies import unfolded
from docalc_rules.premises import StepError
from docalc_rules.rewriting import same
from docalc_rules.symbols import Symbol

READER = PlainReader(dict.fromkeys([*"MWXYZ", "a b"], 0))
read = READER.expression
TWO = "W [binary]; X [binary]; Y [binary]; Z [binary]; "
TRIAL = TWO + "W -> Z; Z -> X; X -> M; M -> Y"
ONE_SIDED = TRIAL + " | X[Z=0] = 0"
MONOTONE = TRIAL + " | Y[X=1] >= Y[X=0]"
CONTEXTS = TWO + 'W -> Y; Z -> Y; X -> Y [absent="Z=0"]'


def stated(text):
    graph, *assumed = text.split(" | ")
    return read_plain_diagram(graph).premises(tuple(map(READER.assumption, assumed)))


def justified(text, rule, equation):
    return justify(stated(text), Step(rule, *map(read, equation.split(" == "))))


@pytest.mark.parametrize(
    ("text", "condition", "possible"),
    [
        (TRIAL, "Y[X=0], Y[X=1]", True),
        (TRIAL, "Y[X=0], Y'[X=1]", False),
        (TRIAL, "X[X=0], Z", False),
        (MONOTONE, "M, X, Y", True),
        (MONOTONE, "Y[X=0], Y[X=1], X, Z", True),
        (MONOTONE, "M[X=0], M[X=1]", False),
        (MONOTONE, "M[X[Z=0]], W[X[Z=0]]", False),
        (TRIAL + " | Y[X=1] > Y[X=0]", "M", False),
        (TRIAL + " | Y[X=1] > Y[X=0]", "Y", False),
        (TRIAL + " | Y[X=1] > Y[X=0]", "X, Z", True),
        (TRIAL + " | Y >= X", "X", False),
        (TRIAL + " | Y >= X", "Z", True),
        (TRIAL + " | X = X[X=0]", "X", False),
        (ONE_SIDED, "W, Z", True),
        (ONE_SIDED, "X", True),
        (ONE_SIDED, "X, Z=1", True),
        (ONE_SIDED, "X, Z=0", False),
        (ONE_SIDED, "X, Z", False),
        (ONE_SIDED, "do(Z=0), X", False),
        (ONE_SIDED, "X[Z=0], Z=1", False),
        (ONE_SIDED + " | X[Z=1] = 1", "X, Z=1", False),
        (ONE_SIDED + " | Y[X=1] >= Y[X=0]", "X, Z=0", False),
        (TRIAL + " | X[W=0, Z=0] = 0", "X, W=0, Z=1", True),
        (TRIAL + " | X[W=0, Z=0] = 0", "X, W=1, Z=0", False),
        (TRIAL + " | X[Z] = 0", "X", False),
        (TRIAL + " | X[Z=0] > X[Z=1]", "X", False),
        (TRIAL + " | Y[M=0] = 0", "Y", False),
        (CONTEXTS + " | Y[X=0] = 0", "X=1, Y", False),
        (CONTEXTS + " | Y[X=0] = 0", "W", True),
        (CONTEXTS + " | Y[X=1] > Y[X=0]", "Z", False),
        (ONE_SIDED + " | X[Z=1] <= X[Z=0]", "X, Z=1", False),
    ],
)
def test_a_condition_is_possible_only_if_no_premise_can_rule_it_out(text, condition, possible):
    assert stated(text).is_defined(read(f"P(Y''' | {condition})")) == possible


@pytest.mark.parametrize(
    ("assumed", "nodes"), [("Y[X=1] >= Y[X=0]", ""), ("Y[X=0] = 0", "MY"), ("X[Z=1] > X", "XZ")]
)
def test_an_assumption_restricts_the_nodes_that_it_rests_on(assumed, nodes):
    assert READER.assumption(assumed).restricts(stated(TRIAL).graph) == set(nodes)


def test_a_theorem_grants_what_its_own_conditions_imply():
    theorem = read("P(W | Y[X=0]=0, Y[X=1]=1, X=0) + P(W | X) + P(W | Z, Z')")
    granted = granting(stated(TRIAL), Lemma(theorem, (), theorem))
    assert len(granted.granted) == 2
    assert granted.is_defined(read("P(W | X=0, Y=0, Y[X=1]=1)"))
    assert not granted.is_defined(read("P(W | X=0, Y=1, Y[X=1]=0)"))


@pytest.mark.parametrize(
    ("one", "relation", "other", "allowed"),
    [
        ("1", "=", "1.0", True),
        ("10", "<", "9", False),
        ("a", "<", "1", True),
        ("1", "<", "a", True),
        ("a", "=", "a", True),
        ("a", "=", "b", False),
    ],
)
def test_only_numbers_have_an_order(one, relation, other, allowed):
    assert holds(relation, Symbol("X", 0, one), Symbol("X", 0, other)) == allowed


@pytest.mark.parametrize(
    ("text", "rule", "equation", "needs"),
    [
        (TRIAL, "algebra", "P(X) == P(X)", "None"),
        (TRIAL, "independence", "P(Y[M], W) == P(Y[M]) P(W)", "Y[M] _||_ W"),
        (TRIAL, "independence", "P(Y, W | X) == P(Y | X) P(W | X)", "Y _||_ W | X"),
        (MONOTONE, "assumption", "P(Y[X=0]=1, Y[X=1]=0) == 0", "Y[X=1] >= Y[X=0]"),
        (ONE_SIDED, "assumption", "P(X[Z=0]=1) == 0", "X[Z=0] = 0"),
    ],
)
def test_a_step_gives_its_side_condition(text, rule, equation, needs):
    assert str(justified(text, rule, equation).needs) == needs


@pytest.mark.parametrize(
    ("rule", "equation"),
    [
        ("rule 1", "P(Y | do(X), Z) == P(Y | do(X))"),
        ("rule 1", "P(Y | X, Z) == P(Y | X)"),
        ("rule 2", "P(Y | do(X, Z)) == P(Y | do(X), Z)"),
        ("rule 3", "P(Y | do(X, Z), W) == P(Y | do(X), W)"),
        ("rule 3", "P(Y | do(Z), W, X) == P(Y | W, X)"),
    ],
)
def test_both_actions_and_observations_block_a_path(rule, equation):
    assert justified("X -> Y; X -> Z; Z -> W", rule, equation)


def test_only_the_copies_that_events_need_are_made_and_each_once():
    graph = stated(TRIAL).graph
    copies = Copies(graph)
    copies.facts(read("P(W, W[Y], M[M=1], Y[M])").outcome)
    assert [graph.names[copy.node] for copy in copies.numbers] == ["W", "Y"]
    assert copies.worlds == [(), (Symbol("M"),)]
    network = copies.network()
    assert (network.named(network.nodes), network.siblings) == (["0", "1"], [0, 0])


def test_a_condition_that_a_policy_sees_stays_a_condition():
    found = unfolded(stated(TRIAL).graph, read("P(Y | do(X=g(Z)), Z)"))
    assert str(found) == "sum_{X} [X = g(Z)] P(Y | do(X), Z)"


def test_any_one_context_switches_an_edge_off():
    either = stated(CONTEXTS)
    contexts = [frozenset([Symbol(name, 0, "0")]) for name in "WZ"]
    either = either._replace(absent={("X", "Y"): tuple(contexts)})
    assert justify(either, Step("rule 1", read("P(Y | X, Z=0)"), read("P(Y | Z=0)"))).needs


@pytest.mark.parametrize(
    ("text", "rule", "equation", "reason"),
    [
        (TRIAL, "substitute", "P(X) == P(X)", "does not follow"),
        (TRIAL + " | M >= X", "assumption", "P(M=0, X=1) == 0", "does not follow"),
        (TRIAL, "division", "P(Y) == P(Y, Z) / P(X)", "does not follow"),
        (TRIAL, "division", "P(Y | X) == P(X, Y) / P(X)", "does not follow"),
        (TRIAL, "inversion", "P(Y | X) == 1 / (sum_{X'} P(X' | X, Y) / P(Y | X, X'))", "follow"),
        (TRIAL, "division", "P(Y | X) == P(X, Y, Z | X) / P(Z | X, Y)", "does not follow"),
        (TRIAL, "division", "P(Y | Z) == P(Y, Z | Z) / P(Z | Z)", "does not follow"),
        (TRIAL, "marginalisation", "P(Y | Z) == sum_{Z} P(Y, Z[W] | Z)", "does not follow"),
        (TRIAL, "algebra", "E[Y] / E[Y] == 1", "does not follow"),
        (TRIAL, "consistency", "2 == 0", "does not follow"),
        (TRIAL, "consistency", "P(Y) == 1", "does not follow"),
        ('"a b" -> Y', "independence", 'P(Y | "a b") == P(Y)', ": a b -> Y is open"),
        (ONE_SIDED, "policy", "P(Y | do(Z=g()), X) == P(Y | do(Z=g(), X))", "does not follow"),
        (TRIAL, "chain rule", "P(Y) == P(Y | Z) P(Z)", "does not follow"),
        (TRIAL, "subscripts", "2 == P(Y)", "does not follow"),
        (TRIAL, "consistency", "2 == P(Y)", "does not follow"),
        (TRIAL, "exclusion", "P(Y[M] | X) == P(Y | X)", "does not follow"),
        (TRIAL, "exclusion", "P(M[X] | X) == P(M | X)", "does not follow"),
        (TRIAL, "independence", "P(Y) == P(Y)", "does not follow"),
        (TRIAL, "independence", "P(Y, W | X) == P(Y | X) P(W | X) P(Y | X)", "does not follow"),
        ("W -> M; X -> M; M -> Y", "independence", "P(W | X, Y) == P(W | Y)", "is open"),
        (TRIAL, "independence", "P(X | Z) == P(X)", ": Z -> X is open"),
        (TRIAL, "independence", "P(W, X[Z], Y[M] | X'[Z]) == P(W) P(X[Z]) P(Y[M])", r": X\[Z\] is"),
        (TRIAL, "independence", "P(W, Y[M], X[Z] | Y'[M]) == P(W) P(Y[M]) P(X[Z])", r": Y\[M\] is"),
        (TRIAL, "independence", "P(W, X[Z] | X'[Z], Y[M]) == P(W) P(X[Z])", r": X\[Z\] is"),
        (TRIAL, "independence", "P(M[W] | M'[W], X[Z], Y[M]) == P(M[W])", r": M\[W\] is"),
        (TRIAL, "policy", "P(Y | do(X=g())) == P(Y | do(X=g()))", "does not follow"),
        (TRIAL, "policy", "P(Y | do(X=g()), M, X) == P(Y | do(X=g(), M), X)", "does not follow"),
        (ONE_SIDED, "rule 2", "P(Y | do(X), Z) == P(Y | X, Z)", "may rule its condition out"),
        (ONE_SIDED, "rule 2", "P(Y | X, Z) == P(Y | do(X), Z)", "may rule its condition out"),
        (CONTEXTS, "rule 1", "P(Y | W) == P(Y | W, X, Z=0)", "is open"),
        (
            TWO + 'Z -> Y [absent="W=0"]; W -> Y [absent="Z=0"]',
            "rule 1",
            "P(Y) == P(Y | W=0, Z=0)",
            "open",
        ),
    ],
)
def test_a_step_that_is_no_instance_of_its_rule_is_refused(text, rule, equation, reason):
    with pytest.raises(StepError, match=reason):
        justified(text, rule, equation)


@pytest.mark.parametrize(
    "equation",
    [
        "P(Y | do(X=g(), Z), M) == P(Y | do(X=g(), M, Z))",
        "P(Y | do(W=g(M), X), M) == P(Y | do(W=g(M), M, X))",
    ],
)
def test_rule_2_under_a_policy_keeps_the_other_actions(equation):
    assert justified(TRIAL, "policy", equation)


@pytest.mark.parametrize(
    "equation",
    [
        "P(Y | do(X=g()), Z) == sum_{X} [X = g()] P(Y | do(X), Z)",
        "P(Y | do(X ~ P(X | Z))) == sum_{X, Z} P(X | Z) P(Y, Z | do(X))",
        "P(Y | do(X=P(Z))) == sum_{X, Z} [X = P(Z)] P(Y, Z | do(X))",
        "P(Y | do(Z=g(), X)) == P(Y | do(X))",
        "P(Y | do(W=g(Y), X=h())) == sum_{X} [X = h()] P(Y | do(X))",
    ],
)
def test_a_policy_unfolds_in_the_graph_that_it_leaves(equation):
    assert justified(TRIAL, "policy", equation)


@pytest.mark.parametrize(
    ("module", "rule", "equation"),
    [
        (algebra, "algebra", "(P(X) + P(Y)) (P(W) + P(Z)) == (P(W) + P(Z)) (P(X) + P(Y))"),
        (values, "cases", "sum_{X, Y} 2 == 8"),
    ],
)
def test_a_step_may_have_only_so_many_summands(module, rule, equation, monkeypatch):
    monkeypatch.setattr(module, "MOST_MONOMIALS", 4)
    assert justified(TRIAL, rule, equation)
    monkeypatch.setattr(module, "MOST_MONOMIALS", 3)
    with pytest.raises(StepError):
        justified(TRIAL, rule, equation)


def test_a_step_rewrites_the_occurrence_that_it_names():
    step = Step("algebra", read("P(X)"), read("P(Y)"), 1)
    assert str(apply(step, read("P(X) - P(X)"))) == "P(X) - P(Y)"


def test_the_order_of_summands_does_not_matter_but_their_signs_do():
    assert same(read("P(X) - P(Y)"), read("- P(Y) + P(X)"))
    assert not same(read("P(X) - P(Y)"), read("P(Y) - P(X)"))


def test_expressions_are_built_in_their_plainest_form():
    total, term = read("sum_{X} P(X)"), read("P(Y)")
    assert addition([]) == ZERO
    assert str(product([total, term])) == "P(Y) sum_{X} P(X)"
    assert rebuilt(total, lambda _: term) == Sum(total.bound, term)
    assert rebuilt(term, lambda _: total) == term


def test_each_term_may_have_a_mean_of_its_own():
    forms = Forms(stated(TRIAL))
    forms.check(read("E[X] - E[Y]"))
    assert len(forms.means) == 2


@pytest.mark.parametrize(
    ("source", "term", "given"),
    [
        ("E[Y | X]", "E[Y | X=1]", True),
        ("E[Y | X]", "P(Y | X)", False),
        ("P(Y | X)", "E[Y | X]", True),
        ("E[Y; X]", "E[Y | X]", False),
    ],
)
def test_a_mean_follows_from_a_distribution_and_not_the_reverse(source, term, given):
    assert gives(read(source), read(term)) == given


@pytest.mark.parametrize("equation", ["P(W) == P(W | Y[X])", "P(W | Y[X]) == P(W)"])
def test_the_three_rules_bring_in_no_other_world(equation):
    with pytest.raises(StepError, match="in one world"):
        justified("W; X -> Y", "rule 1", equation)


@pytest.mark.parametrize("body", ["P(Y | Z) P(Z)", "P(Z) P(Y | Z)"])
def test_the_weights_of_total_probability_may_come_first(body):
    assert justified("Z -> Y", "total probability", f"P(Y) == sum_{{Z}} {body}")


def test_the_order_of_factors_is_free_at_any_depth():
    assert same(read("P(W) sum_{Z} P(Y | Z) P(Z)"), read("P(W) sum_{Z} P(Z) P(Y | Z)"))
