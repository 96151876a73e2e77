"""Tables are read by a few rules, or refused. Each case is seen through `estimate`."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from docalc import InputError, estimate
from oracles.stones import BACK_DOOR, EFFECT, OPEN, STONES


def test_selected_units_need_no_marker_column():
    table = pd.DataFrame({"X": list("aab"), "Y": list("uuu"), "S": [1, 1, 0]})
    data = "P(X, Y | S=1)"
    for frame, expected in ((table, 1), (table[["X", "Y"]], 2 / 3)):
        assert estimate("X -> Y -> S", "P(X=a | Y)", {data: frame}).value(Y="u") == expected


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + STONES.replace("\n", "\r\n"),
        STONES.replace(",", ";"),
        "sep=;\n" + STONES.replace(",", ";") + ";;;\n",
        STONES.replace(",", "\t").replace("\n", "\n\n"),
        STONES.replace(",", " , ").replace("Size", "SIZE"),
        "Stones, by size\n\n" + STONES,
        STONES.replace("\n", ",checked\n"),
        STONES.replace("\n", ",\n").replace("open", '"open"'),
    ],
)
def test_files_as_people_save_them(text, saved):
    assert estimate(BACK_DOOR, EFFECT, saved(text)).value(Treatment="open") == pytest.approx(OPEN)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("small,open,no", "small,,no", r"csv:3: 'Treatment' is missing, in 1 of 8"),
        ("small,open,no", "NA,open,no", r"csv:3: 'Size' is missing \('NA'\)"),
        ("small,open,no", "Small,open,no", "'Small' beside 'small'"),
        ("small,open,no", "small.,open,no", "'small.' beside 'small'"),
        (",81", ",-81", "csv:2: '-81' in 'count' is no count"),
        (",81", ",1.081", "thousands"),
        (",81", ",0.5", "csv:2: this is not a whole count"),
        (",81", ",8,1", "line 2"),
        ("count", "patients", "if column 'patients' counts the rows"),
        ("Size", "Sise", "needs a column 'Size'. Did you mean 'Sise'"),
        ("count", "Size", "two columns"),
        ("yes", "Y", "no row has Cured=yes. The values are 'no', 'Y'"),
        ("Size,Treatment,Cured,count\n", "", "no header"),
        (STONES.partition("\n")[2], "", "there is no row"),
    ],
)
def test_bad_tables_get_a_message(old, new, message, saved):
    with pytest.raises(InputError, match=message):
        estimate(BACK_DOOR, EFFECT, saved(STONES.replace(old, new)))


def test_other_encodings_are_refused(saved):
    with pytest.raises(InputError, match="UTF-8"):
        estimate(BACK_DOOR, EFFECT, saved(STONES, "utf-16"))


def test_missing_cells_go_only_on_request_and_labels_stay(saved):
    table = saved("X,Y,Unused\n007,NA,\n007,=1+1,\n007,,\n")
    result = estimate("X -> Y; Unused", "P(Y | do(X))", table, drop_missing=True, literal=True)
    assert [(row.at["X"], row.at["Y"], row.value) for row in result.rows] == [
        ("007", "=1+1", 0.5),
        ("007", "NA", 0.5),
    ]
    assert "missing cells: 1" in str(result)


def test_fractions_in_a_file_stay_exact(saved):
    table = saved("X,Y,p\n0,0,1/3\n0,1,1/6\n1,0,0.25\n1,1,1/4\n")
    assert estimate("X -> Y", "P(Y=1 | do(X=0))", table).value() == Fraction(1, 3)


def test_whole_numbers_saved_with_a_point_are_whole_numbers(tmp_path):
    path = tmp_path / "gaps.csv"
    pd.DataFrame({"X": [0, 1, 1, 1, None], "Y": [0, 1, 1, 0, 1]}).to_csv(path, index=False)
    assert "1.0" in path.read_text()
    result = estimate("X -> Y", "P(Y=1 | do(X=1))", path, drop_missing=True)
    assert result.value() == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"P(Y=1 | do(X))": {"X": [0, 1], "Y": [1, 1], "p": [0.3, 0.7]}}, "fixes the outcome"),
        ({"P(Y | do(X))": {"X": [0, 1], "Y": [1, 1], "p": [0.4, 0.6]}}, "add up to 0.4"),
        ({"P(Y | do(X=1))": {"X": ["1", "1.0"], "Y": [1, 0]}}, "beside"),
        (
            {"P(X, Y)": {"site": [*"aabb"], "X": 1, "Y": [1, 0, 1, 0], "ill": [90, 10, 80, 20]}},
            "'ill' counts the rows",
        ),
        (
            {"P(X, Y)": {"N": [1, 2, 3, 4], "age": [31, 42, 53, 64], "X": 1, "Y": [1, 1, 0, 0]}},
            "'N' counts the rows",
        ),
        ({"P(X, Y)": {"X": 1, "Y": [0, 1], "n": ["9" * 400 + "/1", "1"]}}, "is no count"),
    ],
)
def test_a_table_that_could_be_misread_is_refused(data, message):
    with pytest.raises(InputError, match=message):
        estimate("X -> Y", "P(Y=1 | do(X=1))", {k: pd.DataFrame(v) for k, v in data.items()})


def test_odd_columns_that_are_not_needed_do_no_harm(saved):
    lists = pd.DataFrame({"X": 1, "Y": [0, 1], "notes": [[1], [2]], "n": [1, 3]})
    for table in (lists, saved('X,Y,"long\nnote",n\n1,0,a,1\n1,1,b,3\n')):
        assert estimate("X -> Y", "P(Y=1 | do(X=1))", table, count="n").value() == 0.75


def test_a_column_for_a_population_keeps_the_populations_apart(saved):
    table = saved("S,X,Y,n\n0,1,1,90\n0,1,0,10\n1,1,1,10\n1,1,0,90\n")
    graph = "X -> Y; S [population]; S -> Y"
    assert estimate(graph, "P*(Y=1 | do(X=1))", {"P(X, Y | S)": table}).value() == 0.1
    assert estimate(graph, "P(Y=1 | do(X=1))", table).value() == 0.9


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("X,Y,year,ill\n1,0,2020,10\n1,1,2020,90\n1,0,2021,15\n1,1,2021,85\n", "counts the rows"),
        ("X,Y,count\n1,no,10\n1,yes,90\n1,All,100\n", "looks like a total"),
        ("X,Y\n1,1\n1,0\n1,None\n", "is missing"),
    ],
)
def test_rows_that_are_no_records_are_not_counted_as_such(saved, text, message):
    with pytest.raises(InputError, match=message):
        estimate("X -> Y", "P(Y=1 | do(X=1))", saved(text))


def test_a_row_of_no_known_population_is_not_dropped_silently(saved):
    question = "X -> Y; S [population]; S -> Y", "P(Y=1 | do(X=1))"
    table = saved("S,X,Y\n0,1,1\n0,1,0\n,1,1\n1,1,1\n")
    with pytest.raises(InputError, match="'S' is missing"):
        estimate(*question, table)
    result = estimate(*question, table, drop_missing=True)
    assert result.value() == 0.5
    assert "missing cells: 1." in result.notes[1]


@pytest.mark.parametrize("cell", ["", '"1,200"', "n/a", "<5"])
@pytest.mark.parametrize("name", ["count", "patients"])
def test_a_bad_count_never_turns_counts_into_records(saved, name, cell):
    table = saved(STONES.replace("count", name).replace(",6\n", f",{cell}\n"))
    with pytest.raises(InputError, match=f"'{name}'"):
        estimate(BACK_DOOR, EFFECT, table)


def test_a_covariate_with_a_counts_name_is_no_count_unless_the_user_says_so():
    table = pd.DataFrame({"id": [*"abcd"], "X": [0, 0, 1, 1], "Y": [0, 1] * 2, "freq": [9, 1] * 2})
    question = "X -> Y", "P(Y=1 | do(X=1))", table
    with pytest.raises(InputError, match="--records"):
        estimate(*question)
    records, counts = estimate(*question, count=False), estimate(*question, count="freq")
    assert (records.value(), counts.value()) == (0.5, 0.1)
    assert "4 records, one to a row" in str(records)
    assert "counts of 20 records, from column 'freq'" in str(counts)


def test_records_with_other_columns_are_read_without_a_question():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.integers(2, size=(300, 2)), columns=["X", "Y"])
    table = table.assign(id=random.permutation(300), age=random.integers(20, 80, 300))
    found = estimate("X -> Y", "P(Y=1 | do(X=1))", table)
    assert found.value() == pytest.approx(table.Y[table.X == 1].mean())


@pytest.mark.parametrize("label", ["both", "either size", "9", ""])
def test_a_stratum_that_totals_the_others_is_refused_by_any_name(saved, label):
    rows = ["open,yes,273", "open,no,77", "closed,yes,289", "closed,no,61"]
    text = STONES.replace("small", "1").replace("large", "2") if label.isdigit() else STONES
    table = saved(text + "".join(f"{label},{row}\n" for row in rows))
    for graph in (BACK_DOOR, "Size; Treatment -> Cured"):
        with pytest.raises(InputError, match=r"csv:10: .* looks like a total"):
            estimate(graph, EFFECT, table, drop_missing=True)


def test_shares_of_one_to_two_to_one_are_no_total():
    rows = [(x, y, (1 + x) * (2 if y == 1 else 1)) for x in (0, 1) for y in (0, 1, 2)]
    table = pd.DataFrame(rows, columns=["X", "Y", "n"])
    assert estimate("X -> Y", "P(Y=1 | do(X=1))", table).value() == 0.5


def test_stata_files_are_read_with_their_value_labels(tmp_path):
    table = pd.DataFrame({"X": pd.Categorical(["on", "on", "off"]), "Y": [1.5, 2, 7]})
    table.to_stata(path := tmp_path / "study.dta", write_index=False)
    assert estimate("X -> Y", "E[Y | do(X=on)]", path).value() == 1.75
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(InputError, match="cannot read this Stata file"):
        estimate("X -> Y", "E[Y | do(X=on)]", path)


@pytest.mark.parametrize(("cell", "message"), [("NA", "is missing"), ("12 kg", "among numbers")])
def test_a_measurement_accounts_for_every_cell(saved, cell, message):
    table = saved("X,Y\n" + "".join(f"1,{i / 4}\n" for i in range(41)) + f"1,{cell}\n")
    with pytest.raises(InputError, match=f"csv:43: 'Y' .*{message}"):
        estimate("X -> Y", "E[Y | do(X=1)]", table)
    if cell == "NA":
        assert estimate("X -> Y", "E[Y | do(X=1)]", table, drop_missing=True).value() == 5


def test_each_term_uses_the_rows_that_it_needs():
    rows = [(0, 0, 0, 30), (0, 0, 1, 10), (1, 0, 0, 5), (1, 0, 1, 15), (1, 1, None, 40)]
    table = pd.DataFrame(rows, columns=["L", "C", "Y", "n"])
    expected = pytest.approx(0.4 * 0.25 + 0.6 * 0.75)
    assert estimate("L -> {C Y}; C -> Y", "P(Y=1 | do(C=0))", table).value() == expected
    with pytest.raises(InputError, match="row 4: 'Y' is missing"):
        estimate("L -> {C Y}; C -> Y", "P(Y=1 | do(C))", table)
    unmarked = table.assign(C=0)
    assert (
        estimate("L -> {C Y}; C -> Y", "P(Y=1 | do(C=0))", unmarked, drop_missing=True).value()
        == expected
    )


def test_indicators_are_read_off_the_empty_cells():
    rows = [(0, 0, 30), (0, 1, 10), (1, 0, 5), (1, 1, 15), (1, None, 40)]
    table = pd.DataFrame(rows, columns=["L", "Y", "n"])
    for mark in ("R=1", "R=0"):
        found = estimate(f'Y [recorded="{mark}"]; L -> {{R Y}}', "P(Y=1)", table)
        assert found.value() == pytest.approx(0.4 * 0.25 + 0.6 * 0.75)
    hidden = estimate('Y [recorded="R=1"]; L -> Y -> R', "P(Y=1)", table)
    assert hidden.verdict != "identifiable" and not hidden.rows


def test_one_indicator_for_two_columns_needs_the_same_gaps():
    table = pd.DataFrame({"X": [0, 1, None, 1], "Y": [0, 1, None, None]})
    graph = 'X [recorded="R=1"]; Y [recorded="R=1"]; R; X -> Y'
    with pytest.raises(InputError, match="row 3: only one of"):
        estimate(graph, "P(Y=1 | X=1)", table)
    assert estimate(graph, "P(Y=1)", table[:3]).value() == 0.5


def test_labels_must_agree_between_tables():
    first = pd.DataFrame({"X": [1, 1], "Z": [0, 1]})
    second = pd.DataFrame({"Z": [1, 1, 2, 2], "Y": [0, 1, 0, 1]})
    data = {"P(Z | do(X))": first, "P(Y | do(Z))": second}
    with pytest.raises(InputError, match="'Z' is '2' only here, and '0' only in"):
        estimate("X -> Z -> Y; X <-> Z", "P(Y=1 | do(X=1))", data)


@pytest.mark.parametrize("numbers", [[0.99, 0.995], [30, 45]])
def test_a_conditional_table_must_list_its_outcomes(numbers):
    table = pd.DataFrame({"X": [0, 1], "Y": 1, "n": numbers})
    with pytest.raises(InputError, match=r"every outcome|other outcomes"):
        estimate("X -> Y", "P(Y=1 | do(X))", {"P(Y | do(X))": table})


def test_rounded_probabilities_are_read():
    table = pd.DataFrame({"X": 1, "Y": [0, 1, 2], "p": 0.33})
    assert estimate("X -> Y", "P(Y=1 | do(X=1))", table).value() == pytest.approx(1 / 3)


@pytest.mark.parametrize("cell", ["#NV", "l", "3+", "inf", '"1,200"'])
def test_a_word_among_numbers_is_refused(saved, cell):
    table = saved(f"X,Y\n1,0\n1,2\n1,{cell}\n1,2\n")
    with pytest.raises(InputError, match=r"csv:4: 'Y' has .* among numbers"):
        estimate("X -> Y", "P(Y=2 | do(X=1))", table)
    assert estimate("X -> Y", "P(Y=2 | do(X=1))", table, literal=True).value() == 0.5


def test_decimal_commas_are_read_where_they_cannot_be_thousands(saved):
    assert estimate(
        "X -> Y", "E[Y | do(X=1)]", saved("X;Y\n1;1,5\n1;2,125\n1;0\n")
    ).value() == pytest.approx(3.625 / 3)
    with pytest.raises(InputError, match="needs numbers"):
        estimate("X -> Y", "E[Y | do(X=1)]", saved("X;Y\n1;1,500\n1;2,125\n"))


def test_declared_values_are_the_only_ones():
    table = pd.DataFrame({"X": [True, True], "Y": [0, 0]})
    found = estimate("X [binary]; Y [binary]; X -> Y", "P(Y | do(X=1))", table)
    assert [(row.at, row.value) for row in found.rows] == [({"Y": "0"}, 1), ({"Y": "1"}, 0)]
    with pytest.raises(InputError, match="row 1: 'Y' is '2', but the graph"):
        estimate("Y [binary]; X -> Y", "P(Y=1 | do(X=1))", table.assign(Y=[0, 2]))


@pytest.mark.parametrize(
    "values",
    [
        [False, True],
        [2, 10],
        [1.0, 2.5],
        np.array([0.1, 0.2], "float32"),
        pd.Categorical(["low", "high"], ["low", "high"]),
        pd.to_datetime(["2020-01-01", "2021-01-01"]),
    ],
)
def test_results_keep_the_users_types_and_order(values):
    table = pd.DataFrame({"X": pd.Series(values)[[1, 0, 1]].array, "Y": [1, 0, 0]})
    found = estimate("X -> Y", "P(Y=1 | do(X))", table)
    assert found.value(X=table.X[0]) == 0.5 and found.value(X=table.X[1]) == 0
    assert list(found.to_frame().index.get_level_values("X")) == list(values)


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr("docalc.reading.tables.options.find_spec", lambda name: None)
    with pytest.raises(InputError, match="pip install pandas"):
        estimate("X -> Y", "P(Y | do(X))", "table.csv")


@pytest.mark.parametrize(
    "stray", ["low\tdose", "low  dose", "lowdose", "lo w dose", "low dose\u200b"]
)
def test_a_stray_space_makes_no_new_category(stray):
    frame = pd.DataFrame({"X": ["low dose", "none", stray], "Y": [0, 1, 1]})
    with pytest.raises(InputError, match="Spell each value one way"):
        estimate("X -> Y", "P(Y | do(X))", frame)


def test_thousands_of_digits_are_no_number(saved):
    with pytest.raises(InputError, match="among numbers"):
        estimate("X -> Y", "P(Y | do(X))", saved(f"X,Y\n0,0\n{'9' * 5000},1\n"))


def test_a_column_with_no_value_at_all_is_refused(saved):
    with pytest.raises(InputError, match="no row has a value of 'Y'"):
        estimate("X -> Y", "E[Y | do(X=1)]", saved("X,Y\n0,\n1,NA\n"), drop_missing=True)
