"""The linear programs that the checker builds, against models whose units are all written out."""

from collections import Counter
from fractions import Fraction
from itertools import product
from math import prod

import pytest

import docalc
from docalc import limits
from docalc.proof_log.bounds.effects import Estimands
from docalc.proof_log.bounds.formulas import Formulas
from docalc.proof_log.bounds.intervals import LOWER
from docalc.proof_log.bounds.linear import UNWEIGHTED, LinearRatio, times, weight_of
from docalc.proof_log.bounds.obstacles import NotLinear, NoUnit, PastLimit, Undeclared, Unidentified
from docalc.proof_log.bounds.program import build
from docalc.proof_log.bounds.scope import Scope, as_effect, possible_proxies
from docalc.proof_log.bounds.sharpness import factors_of, is_tight
from docalc.proof_log.bounds.tables import Counts, Tables, points
from docalc.reading.formulas.whole import read_formula
from docalc.reading.problems import read_assumptions
from docalc_rules.checker import ProofError
from docalc_rules.expressions import Term
from docalc_rules.symbols import NONE, Symbol
from oracles.discrete import Admg
from oracles.units import Units

BOW = "X -> Y; X <-> Y"
INSTRUMENT = f"Z -> X; {BOW}"
NAPKIN = "W -> Z -> X -> Y; W <-> X; W <-> Y"
ANY = docalc.read_graph("V; W; X; Y; Z; M")


def read(text):
    return read_formula(text, ANY)


def premises_of(graph, binary="", assume=None):
    diagram = docalc.read_graph("; ".join([graph, *(f"{name} [binary]" for name in binary)]))
    return diagram.premises(read_assumptions(diagram, assume))


def tables_of(**counts):
    """Joint tables of binary variables, each named by its columns. The last varies fastest."""
    tables = [
        Counts(
            read(f"P({', '.join(names)})"),
            tuple(names),
            dict(zip(product("01", repeat=len(names)), cells, strict=True)),
        )
        for names, cells in counts.items()
    ]
    return Tables(tables, dict.fromkeys("".join(counts), ("0", "1")))


def program_of(graph, query, kept, unknown, data=None, tables=None, rows=(), assume=None, **more):
    premises = premises_of(graph, kept, assume)
    effects = Estimands(premises, [read(term) for term in data], tables) if data else None
    scope = Scope(tuple(kept), tuple(unknown), constraints=tuple(map(read, rows)), **more)
    return build(premises, read(query), effects, scope)


def true_value(model, function):
    return sum(
        amount
        * prod(Fraction(model.value(factor, {})) ** power for factor, power in weight)
        * (model.value(Term(event), {}) if event else 1)
        for (weight, event), amount in function.items()
    )


ADMG = Admg(list("WZXY"), [("W", "X"), ("Z", "X"), ("X", "Y"), ("W", "Y")], [("X", "Y")])
MODEL = Units(ADMG, 1, declared=dict.fromkeys(ADMG.names, 2))


@pytest.mark.parametrize(
    "data", [None, ["P(W, Z, X, Y)"], ["P(W)", "P(Z)"], ["P(W, X, Y | do(Z))", "P(W, Z)"]]
)
@pytest.mark.parametrize(
    "query",
    [
        "sum_{W} P(Y[X=1]=1, W)",
        "E[Y[X=1]; X=0] - 3 E[Y[X=0]] / 2",
        "P(Y[X=1]=1 | X=0, W=1)",
        "P(Y[X=1]=1 | W=1) / (P(Z=1) + P(W=1))",
        "P(Y[X[Z=0]]=1, Y[X[Z=1]]=1, Y=1)",
        "P(Y[X=1]=1, Y[X[Z=0]]=0)",
        "P(X[X=1]=0, Y=1) + P(X[X=1]=1, Y=1)",
        "P(W=1) P(X[Z=1]=1, Y[Z=0]=1)",
        "P(W=1) P(Y[X[Z=0]]=1)",
        "P(W=1) P(X=1 | X=1)",
        "P(W=1) P(X=1, X=0)",
        "P(W=1) P(Z[Z=1]=1, X[Z=1]=1)",
        "P(Z=1) (P(Y[X=1]=1) / P(Z=1))",
        "P(Y[X=1]=1 | X=1) P(X=1)",
        "P(X=1) P(Y[X=1]=1 | X=1)",
    ],
)
def test_a_program_has_the_value_of_its_query_in_a_model(query, data):
    rows = [term for term in data or () if "Y" in term]
    program = program_of(str(ADMG), query, "WZXY", "XY", data, rows=rows)
    above, below = (true_value(MODEL, side) for side in program.objective)
    assert Fraction(above) / below == MODEL.value(read(query), {})
    assert [true_value(MODEL, row) for row in program.rows.values()] == [0] * 16 * len(rows)
    assert not program.gaps


def unknowns(program):
    return {str(Term(event)) for side in program.objective for _, event in side if event}


def test_a_known_term_is_a_number_only_where_it_must_be():
    def program(query, **more):
        return program_of(BOW, query, "XY", "XY", ["P(X, Y)"], **more)

    assert unknowns(program("2 P(X=1)")) == {"P(X=1)"}
    assert unknowns(program("(2 P(X=1) + 1) P(Y[X=1]=1)")) == {"P(Y[X=1]=1)"}
    assert list(program("P(Y[X=1]=1 | X=0)").objective.below) == [(UNWEIGHTED, NONE)]
    assert not unknowns(program_of(BOW, "P(Y=1)", "XY", "", ["P(Y)"]))
    with pytest.raises(Unidentified):
        program_of(BOW, "P(Y=1)", "XY", "", ["P(X)"])


def test_a_factor_that_is_0_in_the_tables_needs_no_other():
    def program(counts):
        query = "P(Y[W=1]=1, X[W=1]=1, W=1, V=1)"
        data = ["P(W)", "P(V)"]
        return program_of(f"V; W -> X; {BOW}", query, "VWXY", "XY", data, tables_of(**counts))

    assert not program({"W": [5, 0], "V": [1, 1]}).objective.above
    assert program({"W": [5, 1], "V": [1, 1]}).objective.above


def test_only_rows_with_an_unknown_are_kept_and_formulas_use_only_plain_ones():
    graph, data = f"W -> X; W -> Y; {BOW}", ["P(W)", "P(X, Y)", "P(W, X)"]
    program = program_of(graph, "P(Y[X=1]=1)", "WXY", "XY", data, rows=data)
    assert Counter(len(name.outcome) for name in program.rows) == {2: 8}
    assert {name.outcome for name in program.plain_rows()} == {
        read(f"P(W={w}, X={x})").outcome for w in "01" for x in "01"
    }
    weighted = read("P(X=0, Y=0)")
    assert {power for weight, _ in program.rows[weighted] for _, power in weight} == {1}
    with pytest.raises(ProofError, match="depends on the data"):
        Formulas(program, ()).bound(LOWER, [{weighted: 1}] * 2)


def test_a_known_condition_is_a_number_only_in_formulas():
    for tables, plain in ((None, 4), (tables_of(XY=[1, 2, 3, 4]), 0)):
        program = program_of(BOW, "1", "XY", "XY", ["P(X, Y)"], tables, ["P(Y | X)"])
        assert (len(program.rows), len(program.plain_rows())) == (4, plain)


def test_the_known_factors_are_taken_whole_if_the_data_give_them_so():
    def factors(data):
        program = program_of(f"W -> Z; {BOW}", "P(W=1, Z=1, Y[X=1]=1)", "WZXY", "XY", data)
        return {str(factor) for weight, _ in program.objective.above for factor, _ in weight}

    assert factors(["P(W, Z)"]) == {"P(W=1, Z=1)"}
    assert factors(None) == {"P(W=1)", "P(Z=1 | do(W=1))"}


@pytest.mark.parametrize(
    "query", ["P(Y[X=1]=1, Y[X[Z=0]]=0, X[Z=0]=1)", "P(Y[X=1]=1) - P(Y[X=1]=1)"]
)
def test_what_is_0_for_every_unit_has_no_summands(query):
    assert not program_of(INSTRUMENT, query, "ZXY", "XY").objective.above


@pytest.mark.parametrize(
    ("query", "options", "why"),
    [
        ("P(Z=1)", {}, "must keep Z"),
        ("P(Y)", {}, "Y has no value"),
        ("P(Y=1)", {"assume": "X[Z=0] = 0"}, "must keep Z"),
        ("P(Y=1)", {"rows": ["P(Y)"]}, "cannot be a constraint"),
        ("P(Y=1)", {"rows": ["E[Y]"], "data": ["P(Y)"]}, "cannot be a constraint"),
        ("P(Y=1)", {"rows": ["P(Y[X])"], "data": ["P(Y)"]}, "cannot be a constraint"),
        ("[X=1 = g(Y=1)]", {}, "no ratio of linear"),
    ],
)
def test_what_has_no_program(query, options, why):
    with pytest.raises(ProofError, match=why):
        program_of(INSTRUMENT, query, "XY", "XY", **options)


def test_an_assumption_must_rest_on_the_unknown_nodes_alone():
    for assumed in ("X[Z=0] = 0", "X[Z=1] >= X[Z=1]", "Y[X=1] > Y"):
        with pytest.raises(Unidentified, match="factor of X"):
            program_of("Z -> X -> Y", "P(Y=1)", "ZXY", "Y", assume=assumed)


def test_assumptions_delete_types_of_unit():
    program = program_of(BOW, "P(Y[X=0]=1)", "XY", "XY", assume="Y[X=0] = 0")
    assert program.greatest({event: 1 for _, event in program.objective.above}) == 0
    premises = premises_of(BOW, "XY", "Y = 0")
    zero = premises.assumptions[0]
    one = zero._replace(right=Symbol("Y", 0, "1"))
    set_to_1 = zero._replace(left=Symbol("Y", world=(one.right,)))
    for assumed in ((zero, one), (set_to_1,)):
        with pytest.raises(NoUnit):
            build(premises._replace(assumptions=assumed), read("1"), None, Scope(*[("X", "Y")] * 2))


def test_strata_are_linked_only_where_they_are_few(monkeypatch):
    def rows(query="P(Y[X=1]=1)"):
        return len(program_of(INSTRUMENT, query, "ZXY", "XY", strata=("Z",)).rows)

    assert (rows(), rows("P(Y=1)")) == (1, 0)
    monkeypatch.setattr("docalc.proof_log.bounds.program.MOST_LINKED", 1)
    assert rows() == 0


def test_ratios_of_linear_functions():
    a, b = ({(UNWEIGHTED, read(text).outcome): 1} for text in ("P(X=1)", "P(Y=1)"))
    c = {(UNWEIGHTED, NONE): 1} | a
    assert LinearRatio(a, b).times(LinearRatio(c, a)) == (c, b)
    assert LinearRatio(a, b).times(LinearRatio(b, c)) == (a, c)


TABLES = tables_of(XY=[1, 3, 0, 0])


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("P(Y=1) - 2 P(Y=0) / P(Y=1)", Fraction(1, 12)),
        ("sum_{X} P(Y=1 | X) P(X)", Fraction(3, 4)),
        ("sum_{Y} Y P(Y)", Fraction(3, 4)),
        ("sum_{X} P(Y=1 | X)", None),
        ("P(Y=1 | X=1) P(Y=1)", None),
        ("P(Y=1) / P(X=1)", None),
        ("P(Y=1) / P(Y=1 | X=1)", None),
        ("(P(Y=1 | X=1) P(Y=1) + 1) P(X=1) (1 + P(Y=1) / P(Y=0))", 0),
        ("(1 + P(Y=1) / P(X=1)) P(Y=1 | X=1) P(X=1)", None),
    ],
)
def test_estimands_on_a_table_with_empty_cells(formula, value):
    assert TABLES.value(read(formula)) == value


def test_what_a_table_gives_no_number():
    with pytest.raises(NotLinear):
        TABLES.value(read("E[Y]"))
    with pytest.raises(Undeclared, match="Y needs declared numbers as values"):
        Tables([], {"Y": ("a", "b")}).value(read("sum_{Y} Y"))
    with pytest.raises(Undeclared, match="Z needs declared values"):
        TABLES.value(read("sum_{Z} P(Y=1)"))


def _multiplied():
    function = {(weight_of([read(f"P(X={k})")]), NONE): 1 for k in "01"}
    return times(function, function)


@pytest.mark.parametrize(
    ("limit", "needed", "work"),
    [
        ("BOUND_EVENTS", 4, _multiplied),
        ("BOUND_EVENTS", 4, lambda: points([Symbol("X"), Symbol("Y")], TABLES.values)),
        ("BOUND_EVENTS", 1, lambda: tables_of(X=[1, 1]).value(read("P(X=0) + P(X=1)"))),
        ("BOUND_EVENTS", 4, lambda: program_of(BOW, "P(X=1) + P(Y[X=1]=1)", "XY", "XY")),
        ("BOUND_EVENTS", 2, lambda: program_of("X -> Y", "P(Y=1)", "XY", "")),
        ("BOUND_TYPES", 2, lambda: program_of(BOW, "P(X=1)", "XY", "XY")),
    ],
)
def test_the_edges_of_the_limits(monkeypatch, limit, needed, work):
    monkeypatch.setattr(limits, limit, needed)
    assert work()
    monkeypatch.setattr(limits, limit, needed - 1)
    with pytest.raises(PastLimit, match=limit):
        work()


def learnt(graph, binary, query, data):
    """Estimands that know the proof of one query."""
    *lemmas, last = docalc.derive(graph, query, data).proof
    effects = Estimands(premises_of(graph, binary), [read(term) for term in data], None)
    effects.learn((*lemmas, last._replace(where=True)))
    return effects


def test_only_an_identified_effect_is_learnt():
    for query in ("P(Y[X])", "P(Y | do(X)) P(X)"):
        with pytest.raises(ProofError, match="not identified"):
            learnt("X -> Y", "XY", query, ["P(X, Y)"])
    effects = learnt("X -> Y", "XY", "P(Y | do(X=1))", ["P(X, Y)", "P(X)"])
    assert str(effects.estimand(read("P(Y=0 | do(X=1))"))) == "P(Y=0 | X=1)"
    assert effects.estimand(read("P(Y=0 | do(X=0))")) is None
    assert str(effects.estimand(read("P(Y=0)"))) == "P(Y=0)"


def test_a_spare_variable_of_an_estimand_gets_a_declared_value():
    def estimand(binary):
        effects = learnt(NAPKIN, binary, "P(Y | do(X))", ["P(W, Z, X, Y)"])
        return str(effects.estimand(read("P(Y=1 | do(X=1))")))

    assert "Z=0" in estimand("WZXY")
    assert "Z=" not in estimand("WXY")


@pytest.mark.parametrize(
    ("events", "effect"),
    [
        ("P(X=1, Y[X=1]=0)", "P(X=1, Y=0)"),
        ("P(X=0, Y[X=1]=0)", "None"),
        ("P(Y[X=1]=0, Y[Z=1]=0)", "None"),
    ],
)
def test_responses_are_an_effect_only_if_one_world_has_them_all(events, effect):
    assert str(as_effect(read(events).outcome)) == effect


def test_proxies():
    def proxies(graph, query="P(Y[X=1]=1)"):
        return possible_proxies(docalc.read_graph(graph).graph, [read(query)], ())

    assert proxies(f"{BOW}; Z <-> X") == ["Z"]
    assert proxies("X -> Y; W -> Z; W <-> Z") == ["W"]
    with pytest.raises(NotLinear):
        proxies(f"{BOW}; Z <-> X", "P(Y=1) + P(Y=1 | do(X = g(Z)))")


HIDDEN = "W -> X; W -> Y; X -> Y"


@pytest.mark.parametrize(
    ("graph", "kept", "unknown", "data", "tight"),
    [
        (BOW, "XY", "XY", [], True),
        (HIDDEN, "XY", "XY", [], True),
        (f"{HIDDEN}; W [binary]", "XY", "XY", [], False),
        (f"{HIDDEN}; Z -> W; Z [binary]", "XY", "XY", [], False),
        (HIDDEN, "XY", "XY", ["P(W)"], False),
        (f"{INSTRUMENT}; W -> Z; W [binary]", "ZXY", "XY", [], True),
        (f"{BOW}; X -> W -> Y; V -> X; W [binary]", "VXY", "XY", [], False),
        (f'{INSTRUMENT}; W -> X [absent="Z=0"]', "WZXY", "XY", [], False),
        (f'{INSTRUMENT}; Z -> V; W -> V [absent="Z=0"]', "VWZXY", "XY", [], True),
        (BOW, "XY", "XY", ["P(X, Y)"], False),
        ("X -> Y", "XY", "XY", [], False),
        ("X <-> W; W -> Y", "XY", "XY", [], True),
        ("X <-> Y; Y <-> Z; X <-> Z", "XYZ", "XYZ", [], True),
        ("X <-> Y; Y <-> Z", "XYZ", "XYZ", [], False),
        ("W -> {X Y Z}; V", "XYZ", "XYZ", [], True),
        ("W -> {X Y}; Y <-> Z", "XYZ", "XYZ", [], False),
    ],
)
def test_when_every_solution_is_a_model_of_the_graph(graph, kept, unknown, data, tight):
    premises, scope = premises_of(graph), Scope(tuple(kept), tuple(unknown))
    program = build(premises, read("1"), None, scope)
    assert is_tight(premises, [read(term) for term in data], scope, program) == tight


@pytest.mark.parametrize(
    ("graph", "source", "factors"),
    [
        (INSTRUMENT, "P(Z, X, Y)", ["P(X, Y | do(Z))"]),
        (f"W -> Z; {INSTRUMENT}", "P(X, Y | W, Z)", ["P(X, Y | do(Z))"]),
        (f"{INSTRUMENT}; X <-> W", "P(X, Y | do(Z))", ["P(X, Y | do(Z))"]),
        (f"W -> Z; {INSTRUMENT}", "P(X, Y | do(W), Z)", ["P(X, Y | do(Z))"]),
        (f"{BOW}; Y -> W", "P(X, Y | W)", ["P(X, Y | W)"]),
        (INSTRUMENT, "P(Z, X=1, Y)", ["P(X=1, Y, Z)"]),
        (f"{INSTRUMENT}; W", "P(Z=1, W)", []),
        (f"{BOW}; X -> W", "P(W=1 | do(X))", []),
        (f"{BOW}; Y -> W", "P(W)", ["P(W)"]),
        (f"{BOW}; Y -> W -> V", "P(W, V)", ["P(W)"]),
    ],
)
def test_what_a_data_term_tells_of_the_unknown_nodes(graph, source, factors):
    whole = docalc.read_graph(graph).graph
    assert [str(term) for term in factors_of(whole, read(source), whole.mask("XY"))] == factors


@pytest.mark.parametrize("term", ["P(Y[X[Z=0]]=1)", "P(Y[X=1]=1, Y[X=1]=0)", "P(X[X=1]=1)"])
def test_only_an_ordinary_term_is_taken_from_the_data(term):
    effects = learnt("Z -> X -> Y", "ZXY", "P(Y | do(X))", ["P(Z, X, Y)"])
    scope = Scope(("Z", "X", "Y"), ("X", "Y"))
    program = build(effects.premises, read(f"P(Z=1) {term}"), effects, scope)
    factors = {str(factor) for weight, _ in program.objective.above for factor, _ in weight}
    assert factors <= {"P(Z=1)"}
